"""A release may add to what it computes, and no version in a report's record excuses an edit."""

import dataclasses
import shutil

import pytest
from forging import forge, unpacked
from msgspec.structs import replace

import reportgen
from reportgen import pipeline
from reportgen.archive.formats import FORMATS
from reportgen.cli import run
from reportgen.evaluation import FORMAT, Estimate, Finding, Rows
from reportgen.metrics.catalogue import CATALOGUE

VERSIONS = ["0.0.1", reportgen.__version__, "99.0.0"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    _, data = unpacked("0.1.0/two-models", folder)
    report = reportgen.evaluate(data, score=["old", "new"], by="site", require="recall>=0.99")
    return report.save(folder / "today", format="json"), data


@pytest.fixture
def today(made, tmp_path):
    return shutil.copytree(made[0], tmp_path / "today"), made[1]


def released_as(version):
    return lambda report: report["provenance"]["versions"].update(reportgen=version)


def add_a_measure_and_a_finding(monkeypatch):
    monkeypatch.setitem(CATALOGUE, "charm", dataclasses.replace(CATALOGUE["recall"], key="charm"))
    evaluate, charm = pipeline._evaluate, {"charm": Estimate(value=0.5)}

    def charming(part):
        return replace(part, metrics=charm | part.metrics)

    def later(*arguments, **keywords):
        fresh = evaluate(*arguments, **keywords)
        return replace(
            fresh,
            models=[
                replace(charming(each), slices=list(map(charming, each.slices))) for each in fresh.models
            ],
            comparisons=[replace(fresh.comparisons[0], metric="charm"), *fresh.comparisons],
            findings=[Finding(rule="charmless", status="raised", text="It has none."), *fresh.findings],
        )

    monkeypatch.setattr(pipeline, "_evaluate", later)


@pytest.mark.parametrize("format", [1, FORMAT])
def test_a_later_release_verifies_an_untouched_report(format, today, tmp_path, monkeypatch):
    report, data = unpacked("0.1.0/two-models", tmp_path) if format == 1 else today
    add_a_measure_and_a_finding(monkeypatch)
    result = reportgen.verify(report, data=data)
    assert result.differences == []
    new = result.not_compared[-1]
    assert all(f"{kind} (charm" in new for kind in ("measures", "of slices", "comparisons", "findings"))


def test_a_field_that_a_later_release_adds_is_not_compared(today, monkeypatch):
    fields = FORMATS[FORMAT].fields
    monkeypatch.setitem(fields, Rows, fields[Rows] - {"effective"})
    forge(today[0], lambda report: report["rows"].pop("effective"))
    result = reportgen.verify(today[0], data=today[1])
    assert result.passed
    assert "fields (effective)" in result.not_compared[0]


@pytest.mark.parametrize(
    ("measured", "words"), [(True, "unknown measure"), (False, r"findings\[charmless\]")]
)
def test_a_later_releases_report_asks_for_an_upgrade(today, tmp_path, monkeypatch, measured, words):
    report, data = today
    if measured:
        with monkeypatch.context() as patch:
            add_a_measure_and_a_finding(patch)
            report = reportgen.evaluate(data, score=["old", "new"]).save(tmp_path / "later", format="json")
    else:
        forge(report, lambda r: r["findings"].append({"rule": "charmless", "status": "passed", "text": ""}))
    assert not reportgen.verify(report, data=data)
    forge(report, released_as("10.0.0"))
    with pytest.raises(reportgen.ReportgenError, match=f"{words}.*Upgrade") as refusal:
        reportgen.verify(report, data=data)
    assert "damaged" not in str(refusal.value)


def test_an_unknown_field_asks_for_an_upgrade_unless_the_file_was_changed(today, capsys):
    report, _ = today
    checksums = (report / "report.sha256").read_bytes()
    forge(report, released_as("99.0.0"), lambda r: r["rows"].update(households=3))
    assert run(["verify", str(report)]) == 2
    assert "Upgrade" in capsys.readouterr().err
    (report / "report.sha256").write_bytes(checksums)
    assert run(["verify", str(report)]) == 1


def flip(entry, field, one, other):
    entry[field] = other if entry[field] == one else one


EDITS = {
    ".tone is": lambda r: flip(r["answers"][0], "tone", "good", "bad"),
    ".verdict is": lambda r: r["answers"][0].update(verdict="Always"),
    ".status is": lambda r: flip(r["findings"][0], "status", "passed", "raised"),
    ".serious is": lambda r: flip(r["findings"][0], "serious", True, False),
    ".outcome is": lambda r: flip(r["comparisons"][0], "outcome", "better", "worse"),
    ".passed is true": lambda r: r["requirements"][0].update(passed=True),
    "candidate is": lambda r: flip(r, "candidate", "old", "new"),
    "kappa.value is 0.99": lambda r: r["models"][1]["metrics"]["kappa"].update(value=0.99),
    "kappa is absent": lambda r: r["models"][1]["metrics"].pop("kappa"),
    "findings[too_good] is absent": lambda r: r.update(
        findings=[each for each in r["findings"] if each["rule"] != "too_good"]
    ),
    "is present in the report": lambda r: r["findings"].append(r["findings"][0]),
    "answers[skill": lambda r: r["answers"].pop(0),
    "requirements[old, recall>=0.99] is absent": lambda r: r["requirements"].pop(0),
    "confusion[": lambda r: r["models"][0]["confusion"].pop(),
    "another order": lambda r: r["models"].reverse(),
    "format 1": lambda r: r.update(format=1, answers=[]),
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("words", EDITS)
def test_no_version_excuses_an_edit(today, words, version):
    forge(today[0], EDITS[words], released_as(version))
    assert words in " ".join(reportgen.verify(today[0], data=today[1]).differences)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: r["answers"][0].update(text="All is well."), "].text"),
        (lambda r: r["findings"].reverse(), "the order of findings"),
        (lambda r: r["reading"].append("It was audited."), "It was audited."),
        (lambda r: r["reading"].pop(0), "The truth is in"),
    ],
)
def test_other_words_are_a_difference_or_for_another_release_named(today, edit, words, version):
    forge(today[0], edit, released_as(version))
    result = reportgen.verify(today[0], data=today[1])
    assert result.passed == (version != reportgen.__version__)
    assert words in " ".join(result.not_compared if result.passed else result.differences)
    assert not any("Every number" in line for line in result.confirmed)


def test_another_version_alone_leaves_nothing_out(today):
    forge(today[0], released_as("0.0.1"))
    result = reportgen.verify(today[0], data=today[1])
    assert (result.differences, result.not_compared) == ([], [])
