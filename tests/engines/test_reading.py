"""Files that an engine, left to itself, reads otherwise than memory does."""

import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from alike import assert_same

from reportgen import InputError, evaluate, verify

TRUTH = [0, 1, 0, 1, 1, 0, 0, 1] * 3
SCORES = [(7 * at % 24 + 10 * true) / 40 for at, true in enumerate(TRUTH)]
NAN = float("nan")


def saved(path, **columns):
    pq.write_table(pa.table({"y_true": TRUTH} | columns), path, row_group_size=8)
    return path


def alike(engine, path, **options):
    found = evaluate(path, engine=engine, **options)
    assert_same(found, evaluate(path, **options))
    return found


@pytest.mark.parametrize("scores", [SCORES, [0.25] * 24], ids=["varied", "constant"])
def test_nan_hides_behind_no_statistics(tmp_path, scores):
    import duckdb

    scores = [NAN if at in (1, 10, 23) else score for at, score in enumerate(scores)]
    path = saved(tmp_path / "p.parquet", y_score=scores, site=[1.0] * 23 + [NAN])
    assert alike("duckdb", path, by="site").rows.used == 21
    with duckdb.connect() as connection:
        before = connection.sql("FROM duckdb_settings()").fetchall()
        assert_same(evaluate(connection.read_parquet(str(path)), by="site"), evaluate(path, by="site"))
        assert connection.sql("FROM duckdb_settings()").fetchall() == before


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_line_breaks_in_the_header_and_in_cells(engine, tmp_path, ending):
    rows = [f'{true},{score},"one\ntwo"' for true, score in zip(TRUTH, SCORES, strict=True)]
    (tmp_path / "p.csv").write_bytes(ending.join(['y_true,y_score,"a\nnote"', *rows, ""]).encode())
    assert evaluate(tmp_path / "p.csv", engine=engine).rows.used == 24


def test_a_title_that_would_swallow_rows_is_refused(tmp_path):
    rows = [f"{true},{score},x" for true, score in zip(TRUTH, SCORES, strict=True)]
    rows[5] = '0,0.5,"x"'
    (tmp_path / "p.csv").write_text("\n".join(['"Final" scores', "y_true,y_score,note", *rows]))
    with pytest.raises(InputError, match="would misread"):
        evaluate(tmp_path / "p.csv", engine="duckdb")


def test_times_are_sliced_in_their_own_zone(engine, tmp_path):
    instants = [datetime.datetime(2026, 3, 1, hour) for hour in range(24)]
    zones = {"west": "America/Los_Angeles", "east": "+05:30", "nowhere": None}
    unit = "ns" if engine == "duckdb" else "us"
    columns = {name: pa.array(instants, pa.timestamp(unit, zone)) for name, zone in zones.items()}
    report = alike(engine, saved(tmp_path / "p.parquet", y_score=SCORES, **columns), by=list(zones))
    assert [each.rows for each in report.models[0].slices] == [8, 16, 19, 5, 24]


def test_dates_in_words(engine, tmp_path):
    days = ["9 March 2026 10:30", "10 June 2026 11:00"] * 12
    report = alike(engine, saved(tmp_path / "p.parquet", y_score=SCORES, day=days), by="day")
    assert [each.value for each in report.models[0].slices] == ["2026-03", "2026-06"]


def test_names_that_differ_only_by_case(tmp_path):
    path = saved(tmp_path / "p.parquet", Risk=SCORES[::-1], risk=SCORES)
    alike("duckdb", path, score="risk")


def test_vectors_and_named_scores(engine, tmp_path):
    scores = [0.0, *SCORES[1:]]
    dense = [{"type": 1, "size": None, "indices": None, "values": [1 - p, p]} for p in scores]
    vectors = [{"type": 0, "size": 2, "indices": [0], "values": [1.0]}, *dense[1:]]
    pairs = [
        [{"label": "1", "score": p}, {"label": "0", "score": 1 - p}][:: 1 if p > 0.5 else -1] for p in scores
    ]
    path = saved(tmp_path / "p.parquet", vector=vectors, pairs=pairs, plain=scores)
    report = evaluate(path, score=["plain", "vector", "pairs"], engine=engine)
    expected = evaluate(path, score="plain").metrics["brier"].value
    assert [model.metrics["brier"].value for model in report.models] == pytest.approx([expected] * 3)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"y_score": [[1 - p, p] for p in SCORES[1:]] + [[0.2, 0.3, 0.5]]}, "does not hold 2 numbers"),
        ({"y_score": [str([1 - p, p]) for p in SCORES]}, "written as text"),
        ({"y_score": [*map(str, SCORES[1:]), "0_1"]}, "not a number"),
        ({"y_score": SCORES, "y_true": np.eye(2)[TRUTH].tolist()}, "one-hot"),
        ({"y_score": [[0.75, 0.25]] * 24, "labels": [["1", "0"], ["0", "1"]] * 12}, "their own classes"),
        ({"y_score": [{"0": 0.75, "1": 0.25}, {"1": 0.625}] * 12}, "their own classes"),
    ],
    ids=[
        "ragged lists",
        "lists as text",
        "underscores",
        "one-hot truth",
        "names beside scores",
        "top scores",
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, columns, words):
    with pytest.raises(InputError, match=words):
        evaluate(saved(tmp_path / "p.parquet", **columns), engine="duckdb")


@pytest.mark.parametrize(
    "text",
    [
        'y_true,y_score,note\n0,0.2,"a \\"b\\", c"\n1,0.7,d\n0,0.6,e\n',
        "y_true   y_score\n     0       0.2\n     1       0.7\n     0       0.6\n",
        '{"y_true": 0, "out": {"score": 0.2}}\n{"y_true": 1, "out": {"score": 0.7}}\n',
    ],
    ids=["backslash quotes", "aligned", "JSON"],
)
def test_text_that_only_memory_reads_is_refused(tmp_path, text):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(InputError, match=r"leave out --engine|duckdb could not read"):
        evaluate(tmp_path / "p.txt", engine="duckdb")


def test_a_field_of_a_record_is_refused(tmp_path):
    path = saved(tmp_path / "p.parquet", reply=[{"choice": true, "text": "a"} for true in TRUTH])
    with pytest.raises(InputError, match=r'cannot read "reply\.choice"'):
        evaluate(path, pred="reply.choice", engine="duckdb")


def test_scores_that_only_memory_reads_are_not_passed_over(tmp_path):
    path = saved(tmp_path / "p.parquet", y_pred=TRUTH[::-1], y_score=[str([1 - p, p]) for p in SCORES])
    with pytest.raises(InputError, match="written as text"):
        evaluate(path, pred="y_pred", engine="duckdb")


def test_a_shard_without_a_used_column_is_refused(tmp_path):
    paths = [saved(tmp_path / "a.parquet", y_score=SCORES), saved(tmp_path / "b.parquet", other=SCORES)]
    with pytest.raises(InputError, match=r"b\.parquet lacks"):
        evaluate(paths, engine="duckdb")


@pytest.mark.parametrize("head_rows", [100, 4], ids=["by position", "by id, beyond the first rows"])
def test_runs_are_not_pooled_unasked(tmp_path, monkeypatch, head_rows):
    monkeypatch.setattr("reportgen.load.engines.shards.HEAD_ROWS", head_rows)
    ids, order = ({"id": range(24)}, -1) if head_rows < 24 else ({}, 1)
    first = {"y_true": TRUTH, "y_score": SCORES, **ids}
    paths = [
        saved(tmp_path / "a.parquet", **first),
        saved(tmp_path / "b.parquet", **{name: cells[::order] for name, cells in first.items()}),
    ]
    with pytest.raises(InputError, match="--pool"):
        evaluate(paths, engine="duckdb")
    assert evaluate(paths, engine="duckdb", pool=True).rows.used == 48


def test_part_of_the_rows(engine, tmp_path):
    path = saved(
        tmp_path / "p.parquet",
        y_score=SCORES,
        split=["train"] * 8 + ["test"] * 16,
        size=pa.array([0.1, 0.2, 0.2, None] * 6, pa.float32()),
    )
    assert alike(engine, path, where="size>0.1").rows.used == 8


def test_a_threshold_is_tuned_on_another_sample(tmp_path):
    path = saved(tmp_path / "p.parquet", y_score=SCORES, split=["validation"] * 12 + ["test"] * 12)
    options = {"split": "split", "threshold": "recall=1", "tune_on": "validation"}
    lowest = min(score for score, true in zip(SCORES[:12], TRUTH, strict=False) if true)
    assert alike("duckdb", path, **options).models[0].threshold == pytest.approx(lowest)


def test_the_record_names_every_file(tmp_path):
    table, names = pa.table({"y_true": TRUTH, "y_score": SCORES}), ["a/part-0.parquet", "b/part-0.parquet"]
    for name, shard in zip(names, (table[:10], table[10:]), strict=True):
        (tmp_path / name).parent.mkdir()
        pq.write_table(shard, tmp_path / name)
    report = evaluate([tmp_path / name for name in names], engine="duckdb")
    assert [each.name for each in report.provenance.inputs] == names
    assert report.provenance.command.startswith(f"reportgen build {' '.join(names)} ")
    folder = report.save(tmp_path / "out", format="json")
    assert verify(folder, data=[tmp_path / name for name in names])
    assert verify(folder, data=saved(tmp_path / "whole.parquet", y_score=SCORES))
    assert not verify(folder, data=tmp_path / names[0])
