"""Files, shards, a labels file, tables and arrays."""

import hashlib
import io
import json
import pickle
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.load import content_hash, load
from reportgen.load.read import capacity
from reportgen.settings import Settings

COLUMNS = {"y_true": ["yes", "no", "yes"], "y_score": [0.75, 0.25, 0.5]}
TEXT = "y_true,y_score / yes,0.75 / no,0.25 / yes,0.5"


class Tensor:
    """Like a torch tensor that requires gradients: it converts only once detached."""

    dtype = "float64"

    def __init__(self, values):
        self.values = values

    def __len__(self):
        return len(self.values)

    def __getitem__(self, rows):
        return Tensor(self.values[rows])

    def detach(self):
        return self

    cpu = detach

    def numpy(self):
        return np.array(self.values)


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).astype({"y_true": "category", "y_score": "Float64"}),
        pd.DataFrame(COLUMNS).astype(object).set_index("y_true"),
        pd.DataFrame(COLUMNS).to_dict("records"),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"y_true": pl.Categorical}),
        pa.table(COLUMNS),
    ],
)
def test_a_table_hashes_like_its_file(read, table):
    assert content_hash(read(table)) == content_hash(read(TEXT))


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series, pa.array, Tensor])
def test_arrays_hash_like_their_file(read, container):
    predictions = read(truth=container(COLUMNS["y_true"]), score=container(COLUMNS["y_score"]))
    assert content_hash(predictions) == content_hash(read(TEXT))


def test_the_hash_tells_one_changed_value(read):
    assert content_hash(read(TEXT)) != content_hash(read(TEXT.replace("0.25", "0.26")))


def test_the_callers_array_is_left_alone(read):
    scores = np.array([0.25, 1.00001])
    read(truth=[0, 1], score=scores)
    read(truth=[0, 0], score=scores, score_type="raw")
    assert scores.tolist() == [0.25, 1.00001]
    assert scores.flags.writeable


def test_arrays_beside_a_table_and_several_models(read):
    predictions = read(pd.DataFrame(COLUMNS), score={"old": [0.1, 0.2, 0.3], "y_score": [0.4, 0.5, 0.6]})
    assert [outputs.scores[0] for outputs in predictions.outputs] == [0.1, 0.4]


def test_a_frame_of_scores_is_matched_by_name(read):
    scores = pd.DataFrame({"yes": [0.75, 0.25], "no": [0.25, 0.75]})
    assert read(truth=["yes", "no"], score=scores).outputs[0].scores.tolist() == [0.75, 0.25]


def test_arrays_that_do_not_line_up_are_refused(read, refusal):
    truth, scores = pd.Series([0, 1, 1]), pd.Series([0.1, 0.8, 0.9])
    assert "indexes" in refusal(truth=truth, score=scores[::-1])
    assert "indexes" in refusal(truth=truth.set_axis([4, 7, 9]), score=scores.set_axis([9, 4, 7]))
    assert "rows" in refusal(truth=truth, score=[0.1, 0.8])
    assert "rows" in refusal(TEXT, score=[0.1, 0.8])
    assert "dict" in refusal(truth=truth, score=[scores, scores])
    assert read(truth=truth.set_axis([9, 4, 7]), score=scores).rows.used == 3


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_each_json_layout_of_pandas(read, orient):
    assert content_hash(read(pd.DataFrame(COLUMNS).to_json(orient=orient))) == content_hash(read(TEXT))


def test_json_lines_are_numbered(refusal):
    assert "line 3" in refusal('{"y_true": 1, "y_score": 0.5} /  / {"y_true": 0, "y_score": "x"}')
    assert "line 2" in refusal('{"y_true": 1, "y_score": 0.5} / {"y_true": 0, "y_sc')


def test_json_lines_keep_long_ids_and_local_days(read):
    days = ["2026-03-01T01:00:00+09:00", "2026-03-02T01:00:00+09:00"]
    for first_id in (1, 2**63 + 1):
        rows = [{"id": first_id + at, "day": day, "truth": at, "pred": 1} for at, day in enumerate(days)]
        predictions = read("\n".join(map(json.dumps, rows)), id="id", by="day", count=np.array([5, 5]))
        assert predictions.rows.repeated_ids == 0
        assert predictions.problem.slicings[0].values == ("2026-03-01", "2026-03-02")


def test_every_score_of_a_pipeline(read):
    ranked = [[("b", 0.75), ("a", 0.25)], [("a", 0.875), ("b", 0.125)]]
    rows = [{"truth": own[0][0], "scores": [{"label": c, "score": p} for c, p in own]} for own in ranked]
    assert read(json.dumps(rows), positive="a").outputs[0].scores.tolist() == [0.25, 0.875]


def test_spark_vectors_in_a_folder(read, tmp_path, write):
    dense = {"type": 1, "size": None, "indices": None, "values": [0.25, 0.75]}
    sparse = {"type": 0, "size": 2, "indices": [0], "values": [1.0]}
    pq.write_table(pa.table({"label": [1.0, 0.0], "probability": [dense, sparse]}), tmp_path / "part-0")
    write("", "_SUCCESS")
    assert read(tmp_path).outputs[0].scores.tolist() == [0.75, 0]


def test_a_workbook_with_notes_a_title_and_mixed_cells(read, refusal, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet()
    for row in (["Results"], [], ["actual", "prob"], [1, 0.75], ["0", "0.25"], [True, 0.5]):
        sheet.append(row)
    book.save(path)
    assert read(path).truth.tolist() == [1, 0, 1]
    sheet.append([0, "#DIV/0!"])
    book.save(path)
    assert "row 7" in refusal(path)
    book.copy_worksheet(sheet)
    book.save(path)
    assert "several sheets" in refusal(path)


def test_nothing_is_unpickled(refusal, tmp_path):
    np.savez(tmp_path / "a.npz", y_true=np.array(["a", 1], object), y_score=[0.1, 0.2])
    assert "unpickling" in refusal(tmp_path / "a.npz")
    assert "pickle" in refusal(pickle.dumps(COLUMNS))


@pytest.mark.parametrize("name", ["a.parquet", "a.feather", "a.csv.gz", "a.csv.xz", "a.csv.zip"])
def test_a_cut_off_file_is_refused(refusal, tmp_path, name):
    path = tmp_path / name
    getattr(pd.DataFrame(COLUMNS), "to_" + name.split(".")[1])(path)
    assert "cut off" in refusal(path.read_bytes()[:-9])


def test_shards_are_aligned_by_name(read, refusal, write, tmp_path):
    first = write("y_true,y_score / yes,0.75", "part2.csv")
    write("Y_SCORE;Y_TRUE / 0,25;no / 0,5;yes", "part10.csv")
    assert content_hash(read(tmp_path / "part*.csv")) == content_hash(read(TEXT))
    assert "twice" in refusal([first, first])
    assert "b.csv has no column" in refusal([first, write("y_true,p / no,0.1", "b.csv")])
    assert "b.csv, line 3" in refusal([first, write("y_true,y_score / no,0.1 / no,x", "b.csv")])
    assert 'Did you mean "part2.csv"' in refusal(tmp_path / "prt2.csv")


def test_standard_input_and_the_record_of_inputs(monkeypatch, write):
    data, costs = b"truth,pred\n0,1\n1,1\n", write("predicted,truth,cost / 0,1,5 / 1,0,1", "costs.csv")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    loaded = load("-", Settings(costs=str(costs)))
    assert [(each.name, each.role, each.size, each.sha256) for each in loaded.inputs] == [
        ("standard input", "predictions", len(data), hashlib.sha256(data).hexdigest()),
        ("costs.csv", "costs", costs.stat().st_size, hashlib.sha256(costs.read_bytes()).hexdigest()),
    ]
    assert loaded.predictions.problem.settings.costs == "costs.csv"


def test_a_labels_file_is_joined_on_the_id(read, write):
    labels = write("id,target,site / 3.0,1,x / 007,0,x / 1,0,y / 4,,y", "truth.csv")
    scores = "id,target / 1,0.1 / 7,0.2 / 3,0.3 / 3,0.4 / 4,0.5 / ,0.6"
    predictions = read(scores, labels=labels, id="id", score="target", by="site", count=np.full(6, 5))
    assert predictions.truth.tolist() == [0, 1, 1]
    assert predictions.outputs[0].scores.tolist() == [0.1, 0.3, 0.4]
    assert predictions.problem.slicings[0].values == ("x", "y")
    rows = predictions.rows
    assert rows.left_out == {"no partner in the labels file": 2, "no true class": 1}
    assert (rows.read, rows.unmatched_labels, rows.repeated_ids) == (6, 1, 1)


@pytest.mark.parametrize(("labels", "word"), [("1,0 / 2,1 / 1,1", "line 4"), ("8,0 / 9,1", "No id")])
def test_a_labels_file_that_cannot_be_joined(refusal, write, labels, word):
    assert word in refusal("id,prob / 1,0.1 / 2,0.9", labels=write(f"id,truth / {labels}", "t.csv"), id="id")


def test_an_input_beyond_memory_names_the_engines(refusal, monkeypatch):
    monkeypatch.setattr(capacity, "available_memory", lambda: 100)
    assert "--engine" in refusal(TEXT)


@pytest.mark.parametrize("form", ["csv", "parquet", "feather"])
def test_a_tidy_file_does_not_wait_for_pandas(tmp_path, form):
    frame = pd.DataFrame({**COLUMNS, "y_score": [0.75, None, 0.5], "id": [1, 2, 3]})
    getattr(frame, f"to_{form}")(tmp_path / "a")
    script = (
        "import sys; from reportgen.load import load; from reportgen.settings import Settings\n"
        "load('a', Settings(id='id')); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
