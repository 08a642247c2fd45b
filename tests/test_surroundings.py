"""Builds in awkward surroundings: variables, streams, names that are not UTF-8, and crowded folders."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.cli import run

BUILD = [sys.executable, "-m", "reportgen", "build", "p.csv", "-o", "out"]
LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.csv").write_text("y_true,y_score\n1,0.9\n1,0.4\n0,0.6\n0,0.2\n0,0.1\n")


def started(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_an_empty_epoch_and_an_absent_backend_are_no_obstacle():
    done = started([*BUILD, "--title", "😀"], SOURCE_DATE_EPOCH="", MPLBACKEND="not_installed")
    assert done.returncode == 0, done.stderr
    assert not reportgen.read_report("out").provenance.created.startswith("1970")


def test_an_epoch_that_is_no_number_is_refused_before_a_library_reads_it():
    done = started(BUILD, SOURCE_DATE_EPOCH="today")
    assert done.returncode == 2 and "SOURCE_DATE_EPOCH" in done.stderr


@pytest.mark.parametrize(("backend", "left"), [("pdf", "pdf"), ("not_installed", "None")])
def test_python_keeps_the_callers_backend(backend, left):
    script = (
        "import os, reportgen; reportgen.evaluate('p.csv').save(format='html'); import matplotlib; "
        "print(matplotlib.get_backend(auto_select=False), os.environ['MPLBACKEND'])"
    )
    assert started([sys.executable, "-c", script], MPLBACKEND=backend).stdout.split() == [left, backend]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (">&- 2>&- <&-", 0),
        ("--require 'roc_auc>0.9' >&-", 1),
        (">/dev/full", 2),
        ("--truth absent 2>/dev/full", 2),
        ("--absent 2>/dev/full", 2),
    ],
)
def test_a_closed_or_full_stream_leaves_the_status_meaningful(ending, status):
    done = started(["sh", "-c", f"{shlex.join(BUILD)} --format json {ending}"])
    assert done.returncode == status and "Traceback" not in done.stderr


def test_a_glob_of_columns_is_not_expanded_into_files_on_windows(monkeypatch):
    Path("y_scores.txt").touch()
    monkeypatch.setattr(sys, "argv", ["reportgen", *BUILD[3:], "--format", "json", "--score", "y_s*"])
    monkeypatch.setattr("click.core.os", type(os)("os"))
    vars(sys.modules["click.core"].os).update(vars(os), name="nt")
    assert run() == 0


@pytest.mark.parametrize("kind", ["csv", "parquet", "feather"])
def test_bytes_that_are_not_utf8_are_spelt_out_in_the_record(kind):
    name = f"{LATIN_1}.{kind}"
    getattr(pd.read_csv("p.csv"), f"to_{kind}")("saved")
    Path("saved").rename(name)
    flags = ["--title", LATIN_1, "--meta", f"{LATIN_1}={LATIN_1}", "--score", f"{LATIN_1}=y_score"]
    assert run(["build", name, *flags, "-o", LATIN_1, "--format", "html,md"]) == 0
    record = reportgen.read_report(LATIN_1).provenance
    assert (record.settings.title, record.inputs[0].name) == (r"caf\xe9", rf"caf\xe9.{kind}")
    assert reportgen.verify(LATIN_1, data=name).differences == []


@pytest.mark.parametrize("arguments", [[".", "-o", "."], ["*", "-o", "."], ["."]])
def test_a_folder_with_both_the_input_and_its_report_builds_again(arguments):
    for _ in range(2):
        assert run(["build", *arguments, "--format", "md"]) == 0
    (stored,) = Path().rglob("report.json")
    assert [each.name for each in reportgen.read_report(stored).provenance.inputs] == ["p.csv"]
    assert reportgen.verify(stored, data=arguments[0]).differences == []


def test_predictions_that_are_only_called_report_json_are_read():
    Path("report.json").write_text('[{"y_true": 1, "y_score": 0.7}]')
    assert reportgen.evaluate(".").rows.used == 6
