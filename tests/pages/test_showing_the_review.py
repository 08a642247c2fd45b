"""Check that the pages show what the review found, and judge nothing themselves."""

import tarfile
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import reportgen
from reportgen.archive.migration import from_format_1
from reportgen.formatting import amount, number
from reportgen.plots import costs, ranking
from reportgen.plots.common import pen_of
from reportgen.plots.forests import forest_chart
from reportgen.plots.matrices import confusion_matrix
from reportgen.plots.reliability import reliability_chart
from reportgen.render import terminal
from reportgen.render.explorer import explorers
from reportgen.render.gauges import gauges
from reportgen.render.outputs import render_files
from reportgen.render.parts import Paragraph, Table
from reportgen.render.sections.comparison import comparison_section
from reportgen.render.sections.data import data_section
from reportgen.render.sections.probabilities import probabilities_section
from reportgen.render.sections.slices import slices_section
from reportgen.render.sections.summary import summary
from reportgen.render.sections.thresholds import thresholds_section
from reportgen.review import cutoffs

ARCHIVE = Path(__file__).parents[1] / "archive"


def sigmoid(logit):
    return 1 / (1 + np.exp(-logit))


def table(section, title):
    return next(part for part in section.parts if isinstance(part, Table) and part.title.startswith(title))


def prose(section):
    return " ".join(part.text for part in section.parts if isinstance(part, Paragraph))


def everywhere(rendered):
    """Page one of the HTML, the Markdown and the terminal summary."""
    markdown = rendered.file("md").decode().replace("\\", "")
    return rendered.html.text.partition("Contents")[0], markdown, terminal.summary(rendered.report.evaluation)


@pytest.fixture(scope="module")
def contest():
    """Six challengers, of which the fifth is the truth and the fourth is at chance in the east."""
    random = np.random.default_rng(1)
    logit, site = random.normal(-1, 1.5, 2000), random.choice(["north", "east"], 2000)
    noise = {"prod": 1, "c1": 2, "c2": 1.5, "c3": 1.2, "c4": 0, "c5": 0, "c6": 1}
    scores = {name: sigmoid(logit + size * random.normal(size=2000)) for name, size in noise.items()}
    scores["c4"] = np.where(site == "east", random.random(2000), scores["c4"])
    data = {"y": (random.random(2000) < sigmoid(logit)).astype(int), "site": site, **scores}
    return reportgen.evaluate(data, truth="y", score=list(scores), by="site").evaluation


@pytest.fixture(scope="module")
def graded():
    """Grade C defaults twice as often as its probabilities say."""
    random = np.random.default_rng(2)
    risk = sigmoid(random.normal(-3, 1.2, 10_000))
    grade = np.array(list("ABCD"))[np.digitize(risk, [0.02, 0.05, 0.1])]
    truth = (random.random(10_000) < risk * np.where(grade == "C", 2, 1)).astype(int)
    return reportgen.evaluate(
        {"y": truth, "p": risk, "grade": grade}, truth="y", score="p", by="grade"
    ).evaluation


@pytest.fixture(scope="module")
def silent():
    """Of the 20 rows of class a, 5 get no answer."""
    pred = ["a"] * 12 + ["b"] * 3 + ["no idea"] * 5 + ["b"] * 20 + ["c"] * 20
    return reportgen.evaluate(truth=[*"a" * 20, *"b" * 20, *"c" * 20], pred=pred)


def test_page_one_is_about_the_candidate_with_the_baseline_beside_it(contest):
    first = summary(contest)
    assert [answer.model for answer in first.answers] == ["c5"] * 4
    assert "candidate “c5”, one of 6 challengers, against the baseline “prod”" in first.subject
    assert [column.title for column in first.headlines.columns[1:-1]] == ["prod", "c1", "c2", "c5"]
    assert first.roles == ["baseline", "", "", "candidate"]
    assert first.headlines.rows[0][0].text == "ROC AUC (primary)"
    assert gauges(contest).keys[-1].colour == pen_of(contest, contest.models[5]).colour
    assert "Is “c5” better than guessing? Yes." in terminal.summary(contest)


def test_the_candidate_is_never_left_out_of_the_detail(contest):
    assert explorers(contest)[0].model == "c5"
    assert "c5" in [mark.label for mark in forest_chart(contest, contest.models[0].slices, "roc_auc").marks]
    assert "for “c5”" in ranking.roc_chart(contest).caption
    assert table(probabilities_section(contest), "Score bands: “c5”")


def test_comparison_has_the_other_answers_the_joint_interval_and_the_losses(contest):
    section = comparison_section(contest)
    others = table(section, "The answers for the other models")
    by_auc = sorted(contest.models, key=lambda model: -model.metrics["roc_auc"].value)
    assert [row[0].text for row in others.rows] == [model.name for model in by_auc if model.name != "c5"]
    primary = table(section, "“c5” against").rows[0]
    joint = next(each for each in contest.comparisons if each.model == "c5").joint_low
    assert primary[0].text == "ROC AUC (primary)"
    assert primary[2].note.startswith(f"joint: {number(joint)} to ")
    losses = [[entry.text for entry in row[:3]] for row in table(section, "Slices in which").rows]
    assert ["c4", "site is “east”", "ROC AUC"] in losses


def test_comparison_quotes_the_cut_offs_of_the_review(contest):
    text = prose(comparison_section(contest))
    assert f"below {cutoffs.ALPHA:g} divided by the 6 challengers" in text
    assert f"any other where p is below {cutoffs.OTHER_MEASURES_LEVEL:g}" in text
    assert f"{cutoffs.SHARE_THAT_MATTERS:.0%} of what the baseline" in text


def test_reweighting_is_declared(review, loans):
    for text in everywhere(review):
        assert f"reweighted from {loans['default'].mean():.1%} positives to 10.0%" in text
        assert "only the class shares are assumed to differ" in text
    assert "describe the population with the stated prevalence" in review.html.text


def test_clusters_are_declared_and_are_the_unit_of_effective_sizes(render, loans):
    data = loans | {"firm": np.arange(600) // 5}
    text = render(reportgen.evaluate(data, truth="default", score="champion", cluster="firm")).html.text
    assert "The rows form 120 clusters by “firm”" in text.partition("Headline measures")[0]
    assert "Effective clusters" in text
    assert "assume independent clusters" in text


def test_conventions_that_a_report_does_not_use_stay_out(render, worked):
    text = render(worked).html.text
    assert [words for words in ("Clusters are", "is weighted so", "No answer") if words in text] == []


def test_a_close_call_is_met_but_not_green(render):
    rendered = render(reportgen.evaluate(truth=[1, 1, 1, 0], pred=[1, 1, 0, 0], require="recall>=0.5"))
    (gate,) = rendered.report.requirements
    for text in everywhere(rendered):
        assert f"0.6667 ({number(gate.low, 4)} to {number(gate.high, 4)}); too close to call" in text
    assert 'class="verdict narrowly-met"' in rendered.html.source


def test_an_implied_requirement_says_why_and_for_which_class(render, loans):
    score = np.where((loans["default"] == 1) & (np.arange(600) < 100), np.nan, loans["champion"])
    rendered = render(reportgen.evaluate(truth=loans["default"], score=score, require="recall>=0.1"))
    for text in everywhere(rendered):
        assert "the worst class is “1”; implied, because rows left unscored" in text


def test_ece_stands_beside_that_of_a_perfect_model(render, loans):
    report = reportgen.evaluate(loans, truth="default", score="champion", primary="ece")
    for text in everywhere(render(report)):
        assert f"{number(report.metrics['ece_if_calibrated'].value)} if perfect" in text


def test_rows_without_an_answer_complete_the_matrix(render, silent):
    matrix = confusion_matrix(silent.evaluation, silent.models[0])
    assert [square.text for square in matrix.unanswered] == ["5", "0", "0"]
    for column in zip(*matrix.squares, matrix.unanswered, strict=True):
        assert sum(square.share for square in column) == pytest.approx(1)
    assert matrix.caption.startswith(silent.models[0].captions["confusion"])
    rows = table(data_section(silent.evaluation), "Coverage by class").rows
    assert [[entry.text for entry in row] for row in rows] == [["a", "75.0%", "25.0%"]]
    assert "It is never a class of its own" in render(silent).html.text


def test_the_bands_shown_are_those_tested_with_the_reviews_marks_and_caption(graded):
    (model,) = graded.models
    bands = model.view.reliability.tested_bands
    chart = reliability_chart(graded, model, model.view.reliability)
    dots = {mark.label: mark.x for mark in chart.marks}
    assert dots["Score bands"] == [band.mean_score for band in bands]
    assert dots["Clearly off"] == [band.mean_score for band in bands if band.off]
    assert chart.caption == model.captions["reliability"]
    rows = table(probabilities_section(graded), "Score bands").rows
    assert [row[-1].tone == "off" for row in rows] == [band.off for band in bands]


@pytest.mark.parametrize(
    ("optimism", "words"),
    [(0.05, "to 0.150, with the optimism"), (9.0, "would gain nothing"), (None, "and perhaps nothing")],
)
def test_recalibration_is_shown_without_its_optimism(graded, optimism, words):
    (model,) = graded.models
    fit = replace(model.recalibration, log_loss=0.1, log_loss_optimism=optimism, brier_optimism=None)
    assert words in prose(probabilities_section(replace(graded, models=[replace(model, recalibration=fit)])))


def test_the_lowest_cost_is_quoted_cross_fitted(review):
    evaluation = review.report.evaluation
    best = next(each for each in evaluation.models[1].best_thresholds if each.measure == "expected_cost")
    expected, here = amount(best.cross_fitted["total_cost"]), amount(best.measures["total_cost"])
    caption = costs.cost_chart(evaluation).caption
    assert expected in caption
    assert here not in caption
    section = thresholds_section(evaluation)
    cell = table(section, "Other thresholds: “challenger”").rows[-1][-1]
    assert (cell.text, cell.note) == (expected, f"{here} here")
    outcomes = [row[-1].text.lower() for row in table(section, "Cost per row against the best").rows]
    assert outcomes == [model.against_guessing.outcome for model in evaluation.models]


def test_grades_read_as_a_back_test(graded):
    rows = {row[0].text: row for row in table(slices_section(graded), "Calibration by slice").rows}
    grade = next(each for each in graded.models[0].slices if each.value == "C")
    assert [entry.text for entry in rows["C"][1:3]] == [amount(grade.rows), amount(grade.events)]
    assert rows["C"][4].text == f"{grade.events / grade.rows:.1%}"
    assert [name for name, row in rows.items() if row[5].tone == "worse"] == ["C"]


def test_every_mark_on_a_slice_is_visible(contest):
    tables = [part for part in slices_section(contest).parts if isinstance(part, Table)]
    tones = [entry.tone for each in tables for row in each.rows for entry in row]
    slices = [each for model in contest.models for each in model.slices]
    assert tones.count("worse") == sum(len(each.worse_on) for each in slices) > 0
    assert tones.count("differs") == sum(len(each.disparate_on) for each in slices) > 0
    assert tones.count("off") == sum(len({*each.miscalibrated_on} - {*each.worse_on}) for each in slices) > 0


def released_reports():
    yield pytest.param((ARCHIVE / "format-1/report.json").read_bytes(), id="sample")
    for path in sorted((ARCHIVE / "released/0.1.0").glob("*.tar.xz")):
        with tarfile.open(path) as packed:
            for member in packed:
                if member.name.endswith("report.json"):
                    yield pytest.param(packed.extractfile(member).read(), id=path.name)


@pytest.mark.parametrize("content", list(released_reports()))
def test_format_1_is_shown_whole_and_in_its_own_terms(content):
    evaluation = from_format_1(content)
    html = render_files(evaluation, content, ["html", "md"])["report.html"].decode()
    text = html.partition("<body>")[2] + terminal.summary(evaluation)
    assert len(summary(evaluation).answers) == len(evaluation.answers)
    later = (
        "candidate",
        "primary",
        "reweighted",
        "cross-fitted",
        "optimism",
        "that were tested",
        "largest slice",
    )
    assert [words for words in later if words in text] == []
    marks = sum(len(each.worse_on) for model in evaluation.models for each in model.slices)
    assert text.count('class="number worse"') == marks
