"""Any table in any form gives one evaluation; any bytes give a report or a refusal."""

import contextlib
import tempfile
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.errors import InputError

CLASSES = [
    [0, 1],
    [False, True],
    ["no", "yes"],
    [3, 10, 200],
    ["007", "1.10", "x"],
    ["NA", "None", "mild"],
    ["a, b", 'say "c"', "d;e", "猫"],
]


def _with_title(frame, path):
    path.write_text("\ufeffHeld-out rows\r\n\r\n" + frame.to_csv(lineterminator="\r\n"), "utf-8", newline="")


def _to_npz(frame, path):
    np.savez(path, **{name: np.array(values.tolist()) for name, values in frame.items()})


WRITERS = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "tabs.tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "continental.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
    "titled.csv": _with_title,
    "packed.csv.gz": pd.DataFrame.to_csv,
    "packed.csv.bz2": pd.DataFrame.to_csv,
    "table.parquet": pd.DataFrame.to_parquet,
    "table.feather": pd.DataFrame.to_feather,
    "records.json": lambda frame, path: frame.to_json(path, orient="records"),
    "lines.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "book.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "arrays.npz": _to_npz,
}


@st.composite
def tables(draw):
    classes = draw(st.sampled_from(CLASSES))
    truth = classes + draw(st.lists(st.sampled_from(classes), max_size=12))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    shares = rng.multinomial(1000, np.ones(len(classes)) / len(classes), len(truth)) / 1000
    if draw(st.booleans()):
        shares[-1] = np.nan
    scores = {f"proba_{name}": column for name, column in zip(classes, shares.T, strict=True)}
    extras = {"w": rng.integers(1, 9, len(truth)) / 4, "site": rng.choice(["east", "west"], len(truth))}
    return pd.DataFrame({"y_true": truth, **scores, **extras})


def evaluation(source):
    content = msgspec.json.decode(reportgen.evaluate(source, weight="w", by="site").to_json())
    del content["provenance"]
    return content


@settings(derandomize=True, deadline=None, database=None, max_examples=12)
@given(tables())
def test_every_form_gives_the_same_evaluation(frame):
    expected = evaluation(frame)
    assert evaluation(pl.from_pandas(frame)) == expected
    assert evaluation(pa.Table.from_pandas(frame)) == expected
    with tempfile.TemporaryDirectory() as folder:
        for name, save in WRITERS.items():
            save(frame, Path(folder, name))
            assert evaluation(Path(folder, name)) == expected, name


EDITS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 3) | st.just(10**6),
    st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\r", b"-", b"e9", b"[", b"{", b"%", b" "]),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(tables(), st.sampled_from(list(WRITERS)), st.lists(EDITS, min_size=1, max_size=3))
def test_mangled_bytes_give_a_report_or_a_refusal(frame, name, edits):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        WRITERS[name](frame, path)
        content = bytearray(path.read_bytes())
        for share, removed, inserted in edits:
            at = int(share * len(content))
            content[at : at + removed] = inserted
        path.write_bytes(content)
        with contextlib.suppress(InputError):
            assert evaluation(path)["rows"]["used"] > 0
