"""Stored reports open whole and give the same pages; damaged ones are refused in words."""

import json
from pathlib import Path

import jsonschema
import msgspec
import pytest
from forging import holds

import reportgen
from reportgen.archive.stored import schema
from reportgen.cli import run

FORMAT_1 = Path(__file__).with_name("format-1")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def edited(folder, edit):
    report = json.loads((folder / "report.json").read_bytes())
    edit(report)
    (folder / "report.json").write_text(json.dumps(report))
    return folder / "report.json"


def test_a_format_1_report_opens_whole(tmp_path):
    """Never remake this fixture to get the test to pass: users keep such files for years."""
    report = reportgen.read_report(FORMAT_1)
    assert holds(json.loads((FORMAT_1 / "report.json").read_bytes()), msgspec.to_builtins(report.evaluation))
    assert reportgen.verify(FORMAT_1).differences == []
    page = (report.save(tmp_path, format="html,pdf,md") / "report.html").read_text("utf-8")
    assert report.provenance.fingerprint in page
    assert f"{report.metrics['roc_auc'].value:.3f}" in page


def test_reports_follow_the_schema(built):
    validator = jsonschema.Draft202012Validator(schema())
    validator.validate(json.loads((built / "report.json").read_bytes()))
    assert not validator.is_valid(json.loads(edited(built, lambda report: report.pop("models")).read_bytes()))


@pytest.mark.parametrize("source", ["report.json", "report.pdf"])
def test_render_gives_the_same_bytes(built, tmp_path, source):
    assert run(["render", str(built / source), "-o", str(tmp_path / "again"), "--format", "html,pdf,md"]) == 0
    assert contents(tmp_path / "again") == contents(built)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda r: r.update(format=3, novelty=True), "newer reportgen"),
        (lambda r: r.update(format=0), "no report format 0"),
        (lambda r: r.pop("rows"), "rows"),
        (lambda r: r.update(approved=True), "approved"),
        (lambda r: r.update(models=[]), "no model"),
        (lambda r: r.update(positive="maybe"), "positive class"),
        (lambda r: r["rows"].update(used=0), "0 of 4000 rows"),
        (lambda r: r["provenance"].update(created="today"), "not a time"),
        (lambda r: r["provenance"].update(fingerprint="../../x"), "not a fingerprint"),
        (lambda r: r["models"][0]["metrics"]["mcc"].update(value="<b>"), "metrics"),
        (lambda r: r["models"][0]["metrics"]["mcc"].update(value=float("nan")), "malformed"),
        (lambda r: r["models"][0]["metrics"].update(charm={"value": 1}), "unknown measure"),
        (lambda r: r["models"][0]["confusion"][0].update(truth="maybe"), "unknown class"),
        (lambda r: r["models"][0]["confusion"][0].update(count=-1), "negative"),
        (lambda r: r["models"][0]["view"]["ranking"]["roc"]["x"].pop(), "differ in length"),
        (lambda r: r.pop("candidate"), "candidate"),
        (lambda r: r.update(candidate="other"), "unknown model"),
        (lambda r: r.update(primary="charm"), "unknown measure"),
        (lambda r: r["answers"][0].pop("key"), "key"),
        (lambda r: r["answers"][0].update(model="other"), "unknown model"),
        (lambda r: r["findings"][0].update(models=["other"]), "unknown model"),
        (lambda r: r["models"][0].update(unanswered={"maybe": 1}), "unknown class"),
        (lambda r: r["provenance"].update(defaulted=["title"]), "unknown default"),
        (lambda r: r["provenance"].update(defaulted=["threshold"]), "0.125 is not the default"),
        (lambda r: r["headlines"][0].update(metric="charm"), "damaged"),
    ],
)
def test_an_edited_report_is_refused_in_words(built, tmp_path, capsys, edit, words):
    assert run(["render", str(edited(built, edit)), "-o", str(tmp_path / "out"), "--format", "html"]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b'{"format": 1', b"\xff\xfe", b'{"a":' * 100_000, b"%PDF-1.7\nnothing"],
    ids=["empty", "list", "cut", "binary", "deep", "pdf"],
)
def test_a_file_that_is_no_report_is_refused(tmp_path, content):
    (tmp_path / "report.json").write_bytes(content)
    with pytest.raises(reportgen.ReportgenError, match="damaged"):
        reportgen.read_report(tmp_path)


def test_edited_text_stays_text(built, tmp_path):
    markup = '<img src="x" onerror="1"></script></style>{{ 7 * 191 }}'

    def edit(report):
        report.update(json.loads(json.dumps(report).replace('"logistic"', json.dumps(markup))))
        report["reading"][0] = report["provenance"]["command"] = markup
        report["findings"][0].update(text=markup, title=markup)
        report["provenance"]["settings"].update(title=markup, meta={markup: markup})
        report["provenance"]["inputs"][0]["name"] = markup

    folder = reportgen.read_report(edited(built, edit)).save(tmp_path / "out", format="html")
    page = (folder / "report.html").read_text("utf-8")
    assert '<img src="x"' not in page
    assert "&lt;/script&gt;&lt;/style&gt;{{ 7 * 191 }}" in page
