"""Labels, names and a hand-edited report.json are shown as text, never acted on."""

import json

import msgspec
import pytest

import reportgen
from reportgen.evaluation import Evaluation
from reportgen.render import terminal

LABELS = ["$5-$10", "_other", "<b>", "{{ x }}", "[red]", "Ünï & Ωμέγα", 'a"b\\c']
MARKUP = '</style></script>"><blink>'


@pytest.fixture(scope="module")
def awkward(render, many_classes):
    return render(many_classes(LABELS, title=MARKUP, meta={"note": "a|b *c* <i> @team"}))


def test_labels_come_out_as_typed(awkward):
    for text in [*LABELS, MARKUP]:
        assert text in awkward.html.text
        assert text in " ".join(awkward.pages)


def test_markdown_syntax_is_escaped(awkward):
    assert r"a\|b \*c\* \<i\> \@team" in awkward.file("md").decode()


def test_no_string_of_a_stored_report_becomes_markup(render, review):
    fixed = {"task", "status", "tone", "outcome", "role", "hashed", "score_type", "decided_by"}
    fixed |= {"measure", "key", "kind"}
    labels = {"0", "1", "platt"}

    def marked(node):
        if isinstance(node, dict):
            return {key: value if key in fixed else marked(value) for key, value in node.items()}
        if isinstance(node, list):
            return [marked(value) for value in node]
        return MARKUP + node if isinstance(node, str) and node not in labels else node

    edited = msgspec.convert(marked(json.loads(review.report.to_json())), Evaluation)
    html = render(reportgen.Report(edited)).html
    assert "<blink" not in html.source
    assert html.text.count(MARKUP) > 50


def test_control_characters_are_spelt_out(render):
    report = reportgen.evaluate({"truth": ["a\x1b[2J", "b"], "pred": ["b", "b"]}, positive="a\x1b[2J")
    for text in (terminal.summary(report.evaluation), render(report).html.text):
        assert "\x1b" not in text
        assert "a\\x1b[2J" in text
    assert terminal.safe("one\ntwo\r\u202e") == "one\ntwo\\r\\u202e"


def test_a_right_to_left_label_does_not_capture_the_number_after_it(render):
    report = reportgen.evaluate(truth=["שלום", "b", "b"], pred=["b", "b", "שלום"], positive="שלום")
    assert "“שלום”\u200e" in render(report).html.source
