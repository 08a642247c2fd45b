"""Reports of earlier releases open whole, render, and verify against their data.

Never remake a fixture to get a test to pass: users keep such files for years.
"""

import json
from contextlib import nullcontext

import msgspec
import pytest
from forging import RELEASED, forge, holds, unpacked
from msgspec.structs import replace

import reportgen
from reportgen import pipeline
from reportgen.archive import provenance
from reportgen.archive.data import Datum
from reportgen.archive.formats import FORMATS
from reportgen.archive.migration import settings_as_meant
from reportgen.cli import run
from reportgen.evaluation import FORMAT, Requirement

EVERY = sorted(f"{path.parent.name}/{path.name.split('.')[0]}" for path in RELEASED.glob("*/*.tar.xz"))
IN_MEMORY = [name for name in EVERY if not name.endswith("/duckdb")]


def opened(name, folder):
    return reportgen.read_report(unpacked(f"0.1.0/{name}", folder)[0]).evaluation


@pytest.mark.parametrize("name", IN_MEMORY)
def test_it_verifies_against_its_data(name, tmp_path):
    report, data = unpacked(name, tmp_path)
    result = reportgen.verify(report, data=data)
    assert result.differences == []
    assert "recomputes from the data" in result.confirmed[-1]


@pytest.mark.parametrize("name", EVERY)
def test_it_opens_whole_and_renders(name, tmp_path):
    report = reportgen.read_report(unpacked(name, tmp_path)[0])
    assert holds(json.loads(report.to_json()), msgspec.to_builtins(report.evaluation))
    folder = report.save(tmp_path / "out", format="html,pdf,md" if name.endswith("-models") else "html,md")
    assert report.provenance.fingerprint in (folder / "report.html").read_text("utf-8")
    assert report.answers[0].verdict in (folder / "report.md").read_text("utf-8")
    assert report.reading[0] in str(report)
    assert reportgen.verify(folder).differences == []


@pytest.mark.parametrize("name", [name for name in EVERY if name.split("/")[0] in ("0.1.0", "0.2.0")])
def test_the_first_release_of_a_format_holds_only_what_its_table_lists(name, tmp_path):
    """What the table lacks could be deleted from a report, and pass for the novelty of a later release."""
    report = reportgen.read_report(unpacked(name, tmp_path)[0])
    names = {finding.rule for finding in report.findings}.union(*(model.metrics for model in report.models))
    assert names - FORMATS[report.format].names == set()


@pytest.mark.parametrize("name", [name for name in IN_MEMORY if not name.endswith(("/frame", "/lone-pdf"))])
def test_the_same_build_replaces_it_without_force(name, tmp_path, monkeypatch):
    report, _ = unpacked(name, tmp_path)
    monkeypatch.chdir(tmp_path / "data")
    arguments = json.loads((tmp_path / "arguments.json").read_text())
    assert run(["build", *arguments, "-o", str(report), "--format", "json"]) in (0, 1)
    assert reportgen.read_report(report).format == FORMAT


@pytest.mark.parametrize("title", [None, "Another review"])
def test_so_does_a_build_that_no_longer_finds_a_third_class(title, tmp_path):
    folder, _ = unpacked("0.1.0/two-class-labels", tmp_path)
    record = reportgen.read_report(folder).provenance
    settings = replace(record.settings, positive="yes", title=title)
    binary = reportgen.evaluate(truth=["no", "yes"], pred=["no", "yes"]).evaluation
    report = reportgen.Report(replace(binary, provenance=provenance.record(record.inputs, settings)))
    with pytest.raises(reportgen.ReportgenError, match="other data or settings") if title else nullcontext():
        report.save(folder, format="json")


def test_format_1_gains_the_fields_of_format_2(tmp_path):
    report = opened("three-models", tmp_path)
    assert (report.format, report.candidate, report.rare_event) == (1, "old", False)
    assert [(answer.key, answer.model) for answer in report.answers] == [
        ("skill", "old"),
        ("calibration", "old"),
        ("weakness", "old"),
        ("replace", "new"),
    ]
    assert {finding.rule: finding.models for finding in report.findings if finding.models} == {
        "accuracy_not_above_baseline": ["coin"],
        "miscalibrated": ["old", "coin"],
        "models_differ": ["coin", "new"],
    }


def test_format_1_is_of_a_rare_event_below_one_in_twenty(tmp_path):
    assert opened("lone-pdf", tmp_path).rare_event


@pytest.mark.parametrize(
    ("name", "stored", "meant"), [("two-models", 0.3, 0.3), ("weights", 0.5, None), ("heavy-tailed", 0, None)]
)
def test_even_odds_count_as_the_default(name, stored, meant, tmp_path):
    report = opened(name, tmp_path)
    assert (report.provenance.settings.threshold, settings_as_meant(report).threshold) == (stored, meant)
    assert report.provenance.defaulted == (["threshold"] if meant is None else [])


@pytest.mark.parametrize(("name", "classes"), [("labels-alone", "cat dog fox unsure"), ("confidence", "")])
def test_old_settings_keep_their_old_meaning(name, classes, tmp_path):
    meant = settings_as_meant(opened(name, tmp_path))
    assert (meant.unanswered, meant.cluster, meant.classes) == ("skip", "none", tuple(classes.split()))


def test_prevalence_did_not_reweight_in_format_1(tmp_path):
    folder, files = unpacked("0.1.0/prevalence", tmp_path)
    old, data = reportgen.read_report(folder).evaluation, [Datum(str(file), "predictions") for file in files]
    shares = [pipeline.recompute(replace(old, format=n), data).metrics["prevalence"].value for n in (1, 2)]
    assert shares == pytest.approx([old.metrics["prevalence"].value, old.provenance.settings.prevalence])


def finding(report, rule):
    return next(each for each in report["findings"] if each["rule"] == rule)


def slope(report):
    return report["models"][0]["metrics"]["calibration_slope"]


@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        ("two-models", lambda r: slope(r).update(low=0.01), "calibration_slope.low is 0.01"),
        ("weights", lambda r: slope(r).update(value=1), "calibration_slope.value is 1"),
        (
            "two-models",
            lambda r: r["comparisons"][0].update(p_value=0.5),
            "comparisons[new, roc_auc].p_value",
        ),
        ("two-models", lambda r: r["comparisons"].pop(0), "comparisons[new, roc_auc] is absent"),
        ("two-models", lambda r: r["requirements"][1].update(passed=True), "recall[yes]>=0.99].passed"),
        ("two-models", lambda r: r["requirements"].pop(1), "recall[yes]>=0.99] is absent"),
        ("two-models", lambda r: r["models"][1].pop("slices"), "models[new].slices[site, north] is absent"),
        ("two-models", lambda r: r["models"][1]["slices"][0]["metrics"].pop("recall"), "recall is absent"),
        ("two-models", lambda r: r["answers"].pop(1), "3 answers, not 4"),
        ("frame", lambda r: finding(r, "too_good").update(status="raised"), "findings[too_good].status"),
        ("frame", lambda r: finding(r, "too_good").update(serious=True), "findings[too_good].serious"),
        ("frame", lambda r: r["findings"].remove(finding(r, "miscalibrated")), "[miscalibrated] is absent"),
        ("frame", lambda r: r["provenance"]["inputs"][0].update(size=9), "misstates the size"),
        ("frame", lambda r: r["models"][0].update(captions={"confusion": "Fine."}), "no field `captions`"),
        ("weights", lambda r: r["provenance"].update(command="reportgen build q.csv"), "repeat command"),
    ],
)
def test_an_edit_to_format_1_shows(name, edit, words, tmp_path):
    report, data = unpacked(f"0.1.0/{name}", tmp_path)
    forge(report, edit)
    assert words in " ".join(reportgen.verify(report, data=data).differences)


@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        ("weights", lambda r: slope(r).update(low=0.01), "ratio under weights"),
        ("weights", lambda r: r["requirements"][0].update(value=0.01), "ratio under weights"),
        ("heavy-tailed", lambda r: slope(r).update(value=0.3), "did not converge"),
        ("frame", lambda r: r["answers"][0].update(verdict="Always"), "the answers"),
        ("frame", lambda r: finding(r, "miscalibrated").update(serious=True), "miscalibrated"),
        ("frame", lambda r: finding(r, "too_good").update(text="Fine."), "The wording in"),
        ("frame", lambda r: r["reading"].append("It was audited."), "It was audited."),
    ],
)
def test_what_cannot_be_compared_is_named(name, edit, words, tmp_path, capsys):
    report, data = unpacked(f"0.1.0/{name}", tmp_path)
    forge(report, edit)
    assert run(["verify", str(report), "--data", *map(str, data)]) == 0
    output = capsys.readouterr().out
    assert any(line.startswith("SKIPPED") and words in line for line in output.splitlines())
    assert output.endswith("Verified, except for what was not compared.\n")
    assert "Every number" not in output


def test_where_todays_rules_judge_otherwise_that_is_a_note(tmp_path, monkeypatch):
    report, data = unpacked("0.1.0/unscored", tmp_path)
    evaluate = pipeline._evaluate

    def stricter(*arguments, **keywords):
        fresh = evaluate(*arguments, **keywords)
        answers = [replace(each, verdict="Never", tone="bad") for each in fresh.answers]
        implied = Requirement(text="coverage>=1", model="y_score", value=0.9, passed=False, implied=True)
        return replace(fresh, answers=answers, requirements=[*fresh.requirements, implied])

    monkeypatch.setattr(pipeline, "_evaluate", stricter)
    result = reportgen.verify(report, data=data)
    notes = " ".join(result.notes)
    assert result.passed
    assert 'better than guessing? The report says "Yes" (favourable), but today\'s rules say "Never"' in notes
    assert "be believed" not in notes  # which was unfavourable already
    assert '"coverage>=1", which "y_score" fails' in notes
