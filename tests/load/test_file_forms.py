"""Archives, NumPy files, workbooks, and text that is aligned or escapes its quotes."""

import bz2
import datetime
import gzip
import io
import lzma
import re
import tarfile
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from reportgen.load.read import capacity, packing

TEXT = b"y_true,y_score\n1,0.75\n0,0.25\n"
CLUTTER = {
    "run/.DS_Store": b"\0",
    "run/._p.csv": b"\0",
    "__MACOSX/run/._p.csv": b"\0",
    "run/README.md": b"Hi",
}


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


PACKINGS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
    "zip": lambda data: zipped({**CLUTTER, "run/p.csv": data}),
    "tar": lambda data: tarred({**CLUTTER, "run/p.csv": data}),
    "tar.gz": lambda data: gzip.compress(tarred({"p.csv": data})),
    "gzip in zip": lambda data: zipped({"p.csv.gz": gzip.compress(data)}),
}


def scores(predictions):
    return predictions.outputs[0].scores.tolist()


@pytest.mark.parametrize("form", PACKINGS)
def test_one_packed_table(read, form):
    assert scores(read(PACKINGS[form](TEXT))) == [0.75, 0.25]


@pytest.mark.parametrize("form", PACKINGS)
def test_what_unpacks_beyond_memory_is_refused(refusal, monkeypatch, form):
    monkeypatch.setattr(capacity, "available_memory", lambda: 2**20)
    monkeypatch.setattr(packing, "STEP", 2**16)
    assert "Unpack it" in refusal(PACKINGS[form](TEXT + b"1,0.5\n" * 2**17))


def test_a_bomb_is_refused_long_before_its_end(refusal):
    bomb = pa.compress(b"1,0.5\n" * 2**22, "zstd", asbytes=True) * 10_000 + b"damaged"
    assert "of memory" in refusal(bomb)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_needs_exactly_one_table(refusal, pack):
    assert "several files" in refusal(pack({"a.csv": TEXT, "b.csv": TEXT}))
    assert "no table" in refusal(pack(CLUTTER))


@pytest.fixture
def save(tmp_path):
    def save(name, array):
        np.save(tmp_path / name, array)
        return tmp_path / f"{name}.npy"

    return save


@pytest.mark.parametrize("truth", [[1, 0], [1.0, 0.0], [[1], [0]], [[0, 1], [1, 0]], ["yes", "no"]])
@pytest.mark.parametrize("output", [[0.75, 0.25], [[0.75], [0.25]]])
def test_lone_arrays_are_the_scores_and_the_truth(read, save, truth, output):
    predictions = read(save("p", output), labels=save("t", truth))
    assert (predictions.truth.tolist(), scores(predictions)) == ([1, 0], [0.75, 0.25])


def test_a_lone_array_of_classes_or_of_logits(read, save):
    truth = save("t", [1, 0])
    assert read(save("p", [0.0, 1.0]), labels=truth).outputs[0].predicted.tolist() == [0, 1]
    assert scores(read(save("logits", np.asfortranarray([[1.0, 3], [2, -1]])), labels=truth)) == [2, -3]


def test_arrays_that_are_no_column(refusal, save):
    assert "unpickling" in refusal(save("p", np.array([1, "a"], object)))
    assert "shape" in refusal(save("p", np.zeros((2, 2, 2))))
    assert "cut off" in refusal(save("p", np.zeros(9)).read_bytes()[:-9])


def test_an_unused_array_is_not_loaded(read, tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "available_memory", lambda: 2**20)
    unused = {"features": np.zeros((2, 2**18)), "config": np.array({}, object), "seed": 7}
    np.savez_compressed(tmp_path / "a.npz", y_true=[1, 0], y_score=[0.75, 0.25], **unused)
    assert scores(read(tmp_path / "a.npz")) == [0.75, 0.25]


@pytest.mark.parametrize(
    "text",
    [
        "Run 4 /  /   actual  error   prob /        1         0.75  / "
        "       0    +    0.25  /        1    +    0.5 ",
        "actual error prob / 1            0.75 / 0            0.25 / 1            0.5",
        "actual  site      prob / ------  --------  ---- / 1       New York  0.75 / "
        "0                 0.25 / 1       Oslo      0.5",
        "actual note prob / 1  0.75 / 0 x 0.25 / 1  0.5",
        "actual prob note / 1 0.75  / 0 0.25 x / 1 0.5 ",
        "actual prob /  1 0.75 /  0 0.25 /  1 0.5",
        pd.DataFrame({"note": ["", "", ""], "actual": [1, 0, 1], "prob": [0.75, 0.25, 0.5]}).to_string(),
    ],
)
def test_a_blank_cell_between_spaces_shifts_nothing(read, text):
    predictions = read(text)
    assert (predictions.truth.tolist(), scores(predictions)) == ([1, 0, 1], [0.75, 0.25, 0.5])


def test_a_short_row_that_is_not_aligned_is_refused(refusal):
    assert "line 3 does not have the header's 3 cells" in refusal(
        "actual n prob / 1 5 0.75  / 0 0.25  / 1 7 0.5 "
    )


@pytest.mark.parametrize("rows_before", [0, 20_000])
@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        (r'"say \"no\", twice"', 'say "no", twice'),
        (r'"5\""', '5"'),
        (r'"a\",\"b"', 'a","b'),
        (r'"c:\\, \"d\""', 'c:\\, "d"'),
        (r'"c:\dir\"', "c:\\dir\\"),
        (r'"{""a"": ""\""""}"', r'{"a": "\""}'),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_nothing_else_fits(read, cell, meant, rows_before):
    text = "truth,pred,n\n" + "x,x,1\n" * rows_before + f"{cell},{cell},1\n" + "\\N,x,1\nx,x,1\n"
    assert set(read(text).problem.classes) == {meant, "x", "\\N"}


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, *, merged=(), edit=lambda xml: xml):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        hidden = book.create_sheet()
        hidden.sheet_state = "hidden"
        for row in (["truth", "pred"], ["old", "old"]):
            hidden.append(row)
        book.save(saved := io.BytesIO())
        with zipfile.ZipFile(saved) as archive:
            return zipped({name: edit(archive.read(name).decode()) for name in archive.namelist()})

    return workbook


def test_merged_cells_repeat_their_value_but_titles_and_notes_do_not(read, workbook):
    rows = [
        ["Predictions"],
        ["site", "actual", "prob"],
        ["x", 1, 0.75],
        [None, None, 0.5],
        ["y", 0, 0.25],
        ["Note"],
    ]
    predictions = read(workbook(rows, merged=["A1:C1", "A3:A4", "B3:B4", "A6:C6"]), by="site")
    assert predictions.truth.tolist() == [1, 1, 0]
    assert predictions.slices[0].tolist()[:2] == [0, 0]


def test_a_row_that_is_merged_with_the_next_counts_once(read, workbook):
    rows = [["actual", "prob"], [1, 0.75], [], [0, 0.25]]
    assert read(workbook(rows, merged=["A2:A3", "B2:B3"])).rows.read == 2


def test_an_error_cell_is_no_class(read, workbook):
    predictions = read(workbook([["truth", "pred"], ["a", "a"], ["#N/A", "b"], ["#REF!", "a"], ["b", "b"]]))
    assert (predictions.problem.classes, predictions.rows.used) == (("a", "b"), 2)


def test_a_date_is_no_serial_number(read, workbook):
    rows = [[at % 2, 0.25, datetime.date(2026, 3, 1 + at // 5)] for at in range(10)]
    predictions = read(workbook([["truth", "prob", "day"], *rows]), by="day")
    assert predictions.problem.slicings[0].values == ("2026-03-01", "2026-03-02")


FORMULAS = [["truth", "prob", "call"], [1, 0.75, "=1*(B2>0.8)"], [0, 0.25, "=1*(B3>0.8)"]]


def zeros(xml):
    return re.sub(r"</f><v ?/>|</f><v></v>", "</f><v>0</v>", xml)


@pytest.mark.parametrize("edit", [str, zeros])
def test_a_formula_that_was_never_computed_is_refused_if_used(read, refusal, workbook, edit):
    book = workbook(FORMULAS, edit=edit)
    assert 'row 2, column "call" holds a formula' in refusal(book, pred="call")
    assert scores(read(book)) == [0.75, 0.25]


def test_a_formula_may_have_been_computed_as_zero(read, workbook):
    book = workbook(FORMULAS, edit=lambda xml: zeros(xml).replace('fullCalcOnLoad="1"', ""))
    assert read(book, pred="call").outputs[0].predicted.tolist() == [0, 0]
