"""The Stability section, and what page one and the summaries say of samples."""

import numpy as np
import pytest

import reportgen
from reportgen.evaluation import Estimate
from reportgen.formatting import number
from reportgen.plots import theme
from reportgen.plots.chart import Dots
from reportgen.plots.timeline import Series, timeline_chart

HOSTILE = "<b>val</b> | *x*"
OPTIONS = {"truth": "default", "score": ["challenger", "champion"]}


@pytest.fixture(scope="module")
def sampled(loans, render, tmp_path_factory):
    earlier = reportgen.evaluate({key: own[:300] for key, own in loans.items()}, **OPTIONS)
    report = reportgen.evaluate(
        loans | {"part": np.repeat(["train", HOSTILE, "test"], 200)},
        split="part",
        earlier=earlier.save(tmp_path_factory.mktemp("archive") / "last", format="json"),
        **OPTIONS,
    )
    return render(report)


def test_there_is_no_section_without_other_samples(review):
    assert ("section", {"id": "stability"}) not in review.html.tags


def test_page_one_names_the_judged_sample(sampled):
    assert "The sample “test” is judged" in sampled.pages[0]
    assert "compared with an earlier report" in sampled.pages[0]


def test_the_section_has_every_part(sampled):
    titles = ("ROC AUC over time", "“test” against “train”", "ROC by sample", "Reliability by sample")
    for title in (*titles, "Class balance by sample", "The index by band", HOSTILE):
        assert title in sampled.html.text


def test_every_summary_gives_the_other_samples(sampled):
    train = next(each for each in sampled.report.samples if each.name == "train")
    auc, markdown = number(train.models[1].metrics["roc_auc"].value), sampled.file("md").decode()
    for text, start in ((str(sampled.report), "train "), (markdown, "| train ")):
        assert auc in next(line for line in text.splitlines() if line.startswith(start))
    assert HOSTILE not in markdown


def test_a_timeline_breaks_at_a_gap_and_labels_its_last_step():
    estimates = [Estimate(0.8, 0.7, 0.9), None, *[Estimate(0.6)] * 11]
    steps = [f"week {at}" for at in range(13)]
    chart = timeline_chart("", "", steps, [Series("", estimates, theme.BLUE)], x_title="", y_title="")
    assert next(mark.y[:3] for mark in chart.marks if isinstance(mark, Dots)) == [0.8, None, 0.6]
    assert [label for _, label in chart.x.ticks] == ["week 0", "week 4", "week 8", "week 12"]
    assert chart.y.high >= 0.9
