"""What an engine takes from its caller, and how it fails."""

import os
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from reportgen import InputError, evaluate
from reportgen.load.engines import duck

ROWS = "y_true,y_score\n0,0.2\n1,0.7\n0,0.6\n1,0.4\n"
QUERY = "SELECT range % 2 AS y_true, range / 10 AS y_score FROM range(4)"


def test_the_result_of_execute_is_counted():
    with duckdb.connect() as connection:
        with pytest.raises(InputError, match=r"connection\.sql"):
            evaluate(connection)
        assert evaluate(connection.execute(QUERY)).metrics["roc_auc"].value == 0.75


@pytest.mark.parametrize(
    ("text", "raised"), [("Query interrupted", KeyboardInterrupt), ("A bug", RuntimeError)]
)
def test_what_duckdb_makes_of_ctrl_c_is_an_interrupt_again(text, raised):
    with pytest.raises(raised), duck.started(None):
        raise RuntimeError(text)


def test_duckdb_stays_within_the_free_memory(monkeypatch):
    monkeypatch.setattr(duck, "available_memory", lambda: 10**9)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    with duck.started(None) as backend:
        query = "SELECT current_setting('memory_limit'), current_setting('threads')"
        assert backend._connection.sql(query).fetchall() == [("476.8 MiB", 2)]


def test_a_worker_thread_leaves_the_spark_session_running(spark, tmp_path):
    (tmp_path / "p.csv").write_text(ROWS)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(evaluate, tmp_path / "p.csv", engine="spark").result().rows.used == 4
    assert spark.range(3).count() == 3


def test_spark_is_never_asked_to_add_no_columns(spark, monkeypatch):
    """Spark Connect fails on that."""
    frame = spark.sql(QUERY.replace("range %", "id %").replace("range /", "id /"))
    usual = type(frame).withColumns

    def strict(self, columns):
        assert columns
        return usual(self, columns)

    monkeypatch.setattr(type(frame), "withColumns", strict)
    assert evaluate(frame).metrics["roc_auc"].value == 0.75


def test_a_file_that_spark_would_pass_over_is_refused(spark, tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "_b.csv"]
    for path in paths:
        path.write_text(ROWS)
    with pytest.raises(InputError, match=r"_b\.csv for a hidden file"):
        evaluate(paths, engine="spark")


def test_an_error_reaches_its_cause(engine, tmp_path):
    (tmp_path / "p.csv").write_text(ROWS + "0,0.125\n" * 50_000 + "1,0.5,surplus\n")
    with pytest.raises(InputError, match="surplus"):
        evaluate(tmp_path / "p.csv", engine=engine)
