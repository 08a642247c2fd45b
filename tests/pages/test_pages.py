"""Check the text of the finished HTML, PDF, Markdown and terminal summary."""

import os
import re
import subprocess
import sys
import time

import msgspec
import pytest

import reportgen
from reportgen.errors import ReportgenError
from reportgen.evaluation import Binning
from reportgen.formatting import number
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.render import terminal
from reportgen.render.notebook import notebook_html


def test_page_one_holds_the_whole_summary(review):
    report, first = review.report, review.pages[0]
    expected = [
        "Loan review",
        "Credit risk",
        "2 of 2 requirements are not met",
        report.provenance.created[:10],
    ]
    expected += [answer.verdict for answer in report.answers if answer.model == report.evaluation.candidate]
    expected += [finding.title for finding in report.findings if finding.status == "raised"]
    for headline in report.headlines:
        estimate = report.metrics[headline.metric]
        expected += [f"{number(estimate.low)} to {number(estimate.high)}", number(headline.baseline)]
    assert [text for text in expected if text not in first] == []


def test_page_one_holds_when_everything_is_long(render, loans):
    names = ["W" * 90 + letter for letter in "abcde"]
    report = reportgen.evaluate(
        {"y": loans["default"]} | {name: loans["challenger"] ** (i + 2) for i, name in enumerate(names)},
        truth="y",
        score=names,
        title="WIDE TITLE " * 30,
        meta={f"KEY {i}": "MANY WORDS " * 40 for i in range(12)},
        require=[f"recall>=0.9{i}" for i in range(3)],
    )
    first = render(report).pages[0]
    assert "15 of 15 requirements are not met" in first
    assert report.findings[0].title in first
    assert "Also raised, and given in full under Checks" in first


def test_every_page_has_the_fingerprint_and_its_number(review):
    for place, page in enumerate(review.pages, 1):
        assert review.report.provenance.fingerprint in page
        assert f"Page {place} of {len(review.pages)}" in page


def test_contents_and_bookmarks_lead_to_the_sections(review):
    marks = {
        mark.title: review.pdf.get_destination_page_number(mark) + 1
        for mark in review.pdf.outline[1]
        if not isinstance(mark, list)
    }
    for title in ("Data", "Decisions", "Ranking", "Probabilities", "Comparison", "Slices", "Method"):
        assert re.search(rf"{title} ?{marks[title]}\b", " ".join(review.pages[:2]))
    assert "Signature" in review.pages[-1]


def test_every_picture_is_drawn_in_the_pdf(review):
    # WeasyPrint sets the alternative text in place of a picture that it cannot load.
    alternatives = {each["alt"] for tag, each in review.html.tags if tag == "img"}
    assert len(alternatives) > 10
    assert [text for text in alternatives if text in " ".join(review.pages)] == []


def test_the_pdf_carries_report_json(review):
    assert review.pdf.attachments["report.json"] == [review.report.to_json()]


def test_the_pdf_repeats_byte_for_byte_at_another_time(render, worked, monkeypatch):
    first = render(worked).file("pdf")
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert render(worked).file("pdf") == first


def test_fonts_that_fonttools_rewrites_carry_no_time(render, worked, monkeypatch):
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    changed = []
    monkeypatch.setattr(os, "putenv", lambda name, value: changed.append(name))
    first = render(worked).file("pdf")
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert render(worked).file("pdf") == first
    assert b"SOURCE_DATE_EPOCH" not in changed


def test_a_lone_model_is_not_called_by_its_columns(render, loans):
    report = reportgen.evaluate(loans, truth="default", score="champion", require="recall>=0.1")
    text = render(report).html.text
    assert "One model on 600 rows" in text
    assert "“champion”" not in text.replace(" ".join(report.reading), "")


def test_binned_scores_are_declared_with_a_bound_that_is_rounded_up(render, worked):
    binning = Binning(method="evenly", bins=4096, auc_error_bound=0.001201)
    models = [msgspec.structs.replace(worked.models[0], binning=binning)]
    text = render(reportgen.Report(msgspec.structs.replace(worked.evaluation, models=models))).html.text
    assert "at most 0.0013." in text.partition("Headline measures")[0]
    assert "counted in 4,096 bins" in text
    assert "results away from the evaluated threshold are approximate" in text
    assert "binned" not in render(worked).html.text


def test_every_measure_is_on_the_page_with_its_meaning_and_method(review):
    for key, estimate in review.report.metrics.items():
        assert CATALOGUE[key].meaning in review.html.text
        assert (estimate.method or "") in review.html.text


def test_every_figure_has_a_caption(review):
    tags = [tag for tag, _ in review.html.tags]
    assert tags.count("figure") == tags.count("figcaption") > 15


def test_labels_alone_say_which_input_would_fill_the_rest(render):
    text = render(reportgen.evaluate(truth=[0, 1, 1, 0], pred=[0, 1, 0, 0])).html.text
    assert "Give it with --score" in text
    assert "Calibration needs probabilities or logits" in text


@pytest.mark.parametrize(
    ("truth", "score"),
    [([1, 1, 1], [0.2, 0.3, 0.4]), ([0, 1, 0, 1], [0.3] * 4), ([0, 1], [0.0, 1.0]), ([0, 0], [0.0, 0.0])],
    ids=["one class", "constant", "perfect", "nothing"],
)
def test_an_undefined_measure_shows_its_reason(render, truth, score):
    report = reportgen.evaluate(truth=truth, score=score)
    reasons = {estimate.reason for estimate in report.metrics.values() if estimate.value is None}
    text = render(report).html.text
    assert reasons
    assert [reason for reason in reasons if reason not in text] == []
    assert not re.search(r"\b(nan|inf)\b", text)


def test_counts_in_the_billions_are_not_split_over_lines(render):
    table = {"truth": [1, 1, 0, 0], "pred": [1, 0, 1, 0], "n": [4_123_456_789, 5, 1_000_000_000, 7]}
    text = " ".join(render(reportgen.evaluate(table, count="n", cost="fp=30,fn=1")).pages)
    assert "(TP) 4,123,456,789 " in text
    assert "Total cost 30,000,000,005 " in text


def test_the_largest_raw_scores_are_shown_briefly(render):
    report = reportgen.evaluate(truth=[0, 1], score=[1e305, 2e305], score_type="raw")
    assert "Youden threshold 2e+305" in render(report).html.text


def test_macro_and_micro_are_explained(render, many_classes):
    report = many_classes(["cat", "dog", "fox"])
    assert report.models[0].averages_text in render(report).html.text


def test_many_classes_give_a_short_report(render, many_classes):
    html = render(many_classes([f"kind{i}" for i in range(150)], rows=900)).html
    assert re.search(r"Only the \d\d weakest of 150 classes are shown", html.text)
    assert len(html.tags) < 4000


def test_markdown_is_the_summary_with_a_table(review):
    markdown = review.file("md").decode()
    assert markdown.startswith("## Loan review\n")
    assert "| Measure | champion | challenger | No skill |\n| :-- | --: | --: | --: |\n| ROC AUC" in markdown


def test_the_terminal_says_what_was_read_and_what_failed(review):
    text = terminal.summary(review.report.evaluation)
    assert review.report.reading[0] in text
    assert "NOT MET  roc_auc>=0.99 for champion" in text
    assert f"({number(review.report.metrics['roc_auc'].low)} to " in text


def test_the_notebook_view_is_one_sandboxed_frame(worked):
    view = notebook_html(worked.evaluation)
    assert re.findall(r"<(\w+)", view) == ["iframe"]
    assert 'sandbox="allow-scripts"' in view
    assert "Headline measures" in view


def test_without_pango_the_message_says_what_to_do(render, worked, monkeypatch):
    class NoPango:
        def find_spec(self, name, *_):
            if name == "weasyprint":
                raise OSError("cannot load library 'libpango-1.0-0'")

    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(sys, "meta_path", [NoPango(), *sys.meta_path])
    with pytest.raises(ReportgenError, match=r"apt install libpango.*--format html works"):
        render(worked).file("pdf")
    assert render(worked).file("html")


def test_text_formats_load_no_drawing_library():
    script = (
        "import sys, reportgen.render.outputs, reportgen.render.terminal, reportgen.render.templating;"
        "print([name for name in ('matplotlib', 'weasyprint') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
