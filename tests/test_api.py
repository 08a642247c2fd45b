"""evaluate() and Report: the same report as the command line, from a path, a frame or arrays."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import cli
from reportgen.config import KEYS
from reportgen.evaluation import Evaluation
from reportgen.settings import Settings

VISITS = Path(__file__).parents[1] / "samples" / "frequent_visits.csv"
TRUTH, SCORE = [1, 1, 0, 0, 0], [0.9, 0.4, 0.6, 0.2, 0.1]


@pytest.fixture(scope="module")
def report():
    return reportgen.evaluate(truth=TRUTH, score=SCORE, require="recall>=0.9")


def test_every_setting_is_a_keyword_a_flag_and_a_key():
    settings = set(Settings.__struct_fields__) - {"compare"}
    assert set(inspect.signature(reportgen.evaluate).parameters) == {"data", *settings}
    for command in (cli.build, cli.compare):
        assert {option.name for option in command.params} == {"config", "no_config", *KEYS} - {"compare"}


def test_a_report_mirrors_report_json(report):
    for key in Evaluation.__struct_fields__:
        assert getattr(report, key) is getattr(report.evaluation, key)
    assert report.metrics["roc_auc"].value == pytest.approx(5 / 6)
    assert not report.passed


def test_keywords_and_flags_give_the_same_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    flags = "--truth frequent --score logistic --score boosted --by care --cost fp=1,fn=7 --meta v=2"
    assert cli.run(["build", str(VISITS), *flags.split(), "-o", str(tmp_path), "--format", "json"]) == 0
    report = reportgen.evaluate(
        VISITS,
        truth="frequent",
        score=["logistic", "boosted"],
        by="care",
        cost={"fn": 7, "fp": 1},
        meta={"v": 2},
    )
    assert report.to_json() == (tmp_path / "report.json").read_bytes()


def test_a_path_a_frame_and_arrays_agree():
    frame = pd.read_csv(VISITS)
    untouched = frame.copy()
    from_path = reportgen.evaluate(VISITS, truth="frequent", score="boosted")
    assert reportgen.evaluate(frame, truth="frequent", score="boosted").metrics == from_path.metrics
    assert (
        reportgen.evaluate(truth=frame["frequent"], score=frame["boosted"].to_numpy()).metrics
        == from_path.metrics
    )
    pd.testing.assert_frame_equal(frame, untouched)


def test_predict_proba_goes_in_as_it_comes():
    probabilities = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.5, 0.1, 0.4]])
    report = reportgen.evaluate(truth=["b", "a", "c"], score=probabilities, classes=np.array(["b", "a", "c"]))
    assert report.metrics["accuracy"].value == pytest.approx(2 / 3)


def test_data_in_memory_is_fingerprinted_by_its_content(report):
    same = reportgen.evaluate(truth=list(TRUTH), score=list(SCORE), require="recall>=0.9")
    other = reportgen.evaluate(truth=TRUTH, score=[*SCORE[:-1], 0.11], require="recall>=0.9")
    assert same.provenance.fingerprint == report.provenance.fingerprint != other.provenance.fingerprint


def test_a_saved_report_opens_again(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = report.save(format=["md"])
    assert folder == Path("reports", f"report-{report.provenance.fingerprint}")
    assert {path.name for path in folder.iterdir()} == {"report.md", "report.json", "report.sha256"}
    assert reportgen.read_report(folder).evaluation == report.evaluation


def test_a_report_shows_itself(report):
    assert "0.833" in report._repr_html_()
    assert "0.833" in str(report)
    assert "binary, 5 rows" in repr(report)


def test_bad_input_is_a_value_error_that_names_the_fix():
    with pytest.raises(ValueError, match="score-type"):
        reportgen.evaluate(truth=TRUTH, score=[9, 4, 6, 2, 1])
