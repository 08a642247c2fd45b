"""The command line with an engine that it starts itself."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pyspark
import pytest
from pytest import approx

from reportgen import ReportgenError, evaluate


@pytest.fixture
def scores(tmp_path):
    rng = np.random.default_rng(0)
    probabilities = rng.random(2000)
    table = pd.DataFrame({"y_true": (rng.random(2000) < probabilities).astype(int), "y_score": probabilities})
    table.to_parquet(tmp_path / "scores.parquet", row_group_size=500)
    return table


def start(folder, *arguments, **environment):
    # A Spark session in this process must not lend its gateway or its settings to the command.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK_")}
    return psutil.Popen(
        [sys.executable, "-m", "reportgen", *arguments],
        cwd=folder,
        env=inherited | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run(folder, *arguments, **environment):
    command = start(folder, *arguments, **environment)
    output = command.communicate()[0]
    return command.returncode, output


def listening_addresses(command):
    """Of the command's child processes, until it ends."""
    addresses = set()
    while command.poll() is None:
        for process in command.children(recursive=True):
            with suppress(psutil.Error):  # one that has just ended must not hide the others
                addresses |= {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
        time.sleep(0.3)
    return addresses


BUILD = ("build", "scores.parquet", "-o", "out", "--format", "html", "--engine")


def stored_auc(folder):
    return json.loads((folder / "out" / "report.json").read_text())["models"][0]["metrics"]["roc_auc"][
        "value"
    ]


def test_verify_goes_through_the_same_engine(tmp_path, scores):
    assert run(tmp_path, *BUILD, "duckdb")[0] == 0
    scores[::-1].to_parquet(tmp_path / "reordered.parquet")
    assert run(tmp_path, "verify", "out", "--data", "reordered.parquet")[0] == 0
    scores.loc[7, "y_score"] += 1e-11
    scores.to_parquet(tmp_path / "altered.parquet")
    status, output = run(tmp_path, "verify", "out", "--data", "altered.parquet")
    assert status == 1 and "altered.parquet" in output


def test_local_spark_listens_on_loopback_only(tmp_path, scores):
    addresses = listening_addresses(start(tmp_path, *BUILD, "spark"))
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert stored_auc(tmp_path) == approx(evaluate(scores).metrics["roc_auc"].value)


def test_spark_with_separate_executor_processes(tmp_path, scores):
    (tmp_path / "spark-defaults.conf").write_text("spark.master local-cluster[2,1,1024]\n")
    # The workers keep their files under SPARK_HOME, so they get one of their own.
    (tmp_path / "jars").symlink_to(f"{pyspark.__path__[0]}/jars")
    (tmp_path / "bin").symlink_to(f"{pyspark.__path__[0]}/bin")
    settings = {
        "SPARK_CONF_DIR": str(tmp_path),
        "SPARK_HOME": str(tmp_path),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    status, output = run(tmp_path, *BUILD, "spark", **settings)
    assert status == 0, output
    executor_logs = [log.read_text() for log in tmp_path.glob("work/*/*/stderr")]
    assert len(executor_logs) >= 2
    assert any("Finished task" in log for log in executor_logs)
    assert stored_auc(tmp_path) == approx(evaluate(scores).metrics["roc_auc"].value)


def test_missing_java_is_named(tmp_path, scores):
    status, output = run(tmp_path, *BUILD, "spark", PATH="", JAVA_HOME="")
    assert status == 2 and "Java 17" in output


def test_a_missing_extra_is_named(tmp_path, scores, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(ReportgenError, match=r"pip install \"\.\[duckdb\]\""):
        evaluate(tmp_path / "scores.parquet", engine="duckdb")
