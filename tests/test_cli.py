"""The command line: what it writes, what it says, and its exit status."""

import os
import pty
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import reportgen
from reportgen.cli import run

SAMPLES = Path(__file__).parents[1] / "samples"
PROGRAM = [sys.executable, "-m", "reportgen"]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.csv").write_text("y_true,y_score\n1,0.9\n1,0.4\n0,0.6\n0,0.2\n0,0.1\n")


def build(*arguments):
    return run(["build", *arguments, "-o", "out", "--format", "json"])


def test_a_plain_build_writes_the_default_files_and_says_where(capsys):
    assert run(["build", "p.csv"]) == 0
    (folder,) = Path("reports").iterdir()
    assert folder.name == f"p-{reportgen.read_report(folder).provenance.fingerprint}"
    names = {path.name for path in folder.iterdir()}
    assert names == {"report.html", "report.pdf", "report.json", "report.sha256"}
    said = capsys.readouterr()
    assert str(folder / "report.pdf") in said.out
    assert "0.833" in said.out  # five of the six pairs are in order
    assert said.err == ""


@pytest.mark.parametrize(("rule", "status"), [("roc_auc>=0.8", 0), ("roc_auc>=0.9", 1)])
def test_a_requirement_sets_the_status_and_the_report_is_written_either_way(rule, status):
    assert build("p.csv", "--require", rule) == status
    assert reportgen.read_report("out").passed == (status == 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "absent.csv"),
        (["p.csv", "--truth", "y_ture"], "y_true"),
        (["p.csv", "--require", "roc_auk>=0.8"], "roc_auc"),
        (["p.csv", "--threshold", "high"], "--threshold"),
        (["p.csv", "--threshold", "0.2", "--threshold", "0.3"], "twice"),
        (["p.csv", "--cost", "fp=1", "--cost", "fp=2"], "twice"),
        (["p.csv", "--format", "htm"], 'Did you mean "html"'),
        (["p.csv", "--template", "absent"], "--template"),
        (["p.csv", "--config", "absent.toml"], "absent.toml"),
        (["p.csv", "--treshold", "0.3"], "--threshold"),
        ([], "reportgen.toml"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(arguments, words, capsys):
    assert build(*arguments) == 2
    assert words in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["p.csv"]


def test_an_error_message_cannot_steer_the_terminal(capsys):
    assert build("p.csv", "--truth", "\x1b]0;title\x07") == 2
    assert not {"\x1b", "\x07"} & set(capsys.readouterr().err)


def test_a_bug_is_not_mistaken_for_a_failed_requirement(monkeypatch, capsys):
    monkeypatch.setattr("reportgen.pipeline.run", lambda *_, **__: 1 / 0)
    assert build("p.csv") == 3
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_costs_given_apart_are_all_kept():
    assert build("p.csv", "--cost", "fp=2", "--cost", "fn=5") == 0
    assert reportgen.read_report("out").metrics["total_cost"].value == 7


def test_the_input_is_never_the_output(capsys):
    records = '[{"y_true": 1, "y_score": 0.8}, {"y_true": 0, "y_score": 0.3}]'
    Path("report.json").write_text(records)
    assert run(["build", "report.json", "-o", ".", "--force", "--format", "json"]) == 2
    assert "never replaced" in capsys.readouterr().err
    assert Path("report.json").read_text() == records


def test_other_settings_need_force():
    assert build("p.csv") == build("p.csv") == 0
    assert build("p.csv", "--threshold", "0.3") == 2
    assert build("p.csv", "--threshold", "0.3", "--force") == 0
    assert reportgen.read_report("out").models[0].threshold == 0.3


def test_the_sample_review_runs_from_its_file():
    assert build("--config", str(SAMPLES / "reportgen.toml"), "--title", "Mine") == 0
    report = reportgen.read_report("out")
    assert all([report.comparisons, report.costs, report.requirements, report.models[1].slices])
    assert report.provenance.settings.title == "Mine"


@pytest.mark.parametrize("arguments", [["p.csv"], ["digits.csv"], ["party.csv"], []], ids=str)
def test_the_recorded_command_repeats_the_run(arguments):
    shutil.copytree(SAMPLES, Path(), dirs_exist_ok=True)
    assert build(*arguments, *["--no-config"] * len(arguments)) == 0
    first = reportgen.read_report("out")
    assert build(*shlex.split(first.provenance.command)[2:]) == 0
    again = reportgen.read_report("out")
    assert (again.provenance.fingerprint, again.models) == (first.provenance.fingerprint, first.models)


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["build", "--help"]], ids=" ".join)
def test_help_and_version_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "reportgen" in done.stdout
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "matplotlib", "jinja2", "pypdf", "rich"}


def test_a_terminal_without_unicode_still_gets_its_summary():
    Path("p.csv").write_text("truth,pred\n猫,猫\n犬,猫\n鳥,鳥\n", "utf-8")
    command = [*PROGRAM, "build", "p.csv", "--format", "json"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_pipe_does_not_fail_the_build():
    with subprocess.Popen(
        [*PROGRAM, "build", "p.csv", "--format", "json"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_progress_shows_on_a_terminal():
    screen, terminal = pty.openpty()
    command = [*PROGRAM, "build", "p.csv", "--format", "json"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux reports the end of a terminal as an error
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    assert b"Writing the report" in shown


def test_piped_data_is_recorded_so_that_it_repeats_and_verifies():
    subprocess.run([*PROGRAM, "build", "-", "-o", "out", "--format=json"], input=Path("p.csv").read_bytes())
    assert reportgen.read_report("out").provenance.command.startswith("reportgen build - --")
    assert run(["verify", "out", "--data", "p.csv"]) == 0
