"""Check what the figures show, as numbers."""

import itertools
import re

import matplotlib
import pytest
from msgspec.structs import replace

from reportgen.evaluation import Estimate, Histogram
from reportgen.plots import costs, ranking, theme
from reportgen.plots.chart import Band, Chart, Dots, Line, axis, probability_axis
from reportgen.plots.distributions import coarsened, distribution_chart
from reportgen.plots.draw import HEIGHT, MARGIN, WIDTH, draw
from reportgen.plots.forests import forest_chart
from reportgen.plots.gauges import gauge
from reportgen.plots.matrices import confusion_matrix, mean_probability_matrix


def mark(chart, label):
    return next(each for each in chart.marks if each.label == label)


def drawn_points(x, y):
    svg = draw(Chart("", "", axis(""), axis(""), [Line("", x, y, theme.BLUE)])).svg.decode()
    path = re.findall(r'd="([^"]*)"', svg)[-1]
    return [(verb, float(left), float(top)) for verb, left, top in re.findall(r"([ML]) (\S+) (\S+)", path)]


def test_the_roc_curve_encloses_the_auc_and_marks_the_decision(worked):
    chart = ranking.roc_chart(worked.evaluation)
    curve, dot = mark(chart, "Model"), mark(chart, "Threshold 0.5")
    area = sum(
        (curve.x[i] - curve.x[i - 1]) * (curve.y[i] + curve.y[i - 1]) / 2 for i in range(1, len(curve.x))
    )
    assert area == pytest.approx(13 / 16)
    assert (dot.x, dot.y) == ([2 / 4], [3 / 4])
    assert "finds 75.0% of positives and flags 50.0% of negatives" in chart.caption


def test_chance_on_the_precision_recall_curve_is_the_stated_prevalence(review):
    chart = ranking.precision_recall_chart(review.report.evaluation)
    assert mark(chart, "Chance").y == pytest.approx([0.1] * 2)
    assert mark(chart, "champion").pen != mark(chart, "challenger").pen


def test_the_confusion_matrix_has_predictions_in_rows(worked):
    matrix = confusion_matrix(worked.evaluation, worked.models[0])
    assert (matrix.rows_title, matrix.classes) == ("Predicted", ["1", "0"])
    assert [[square.text for square in row] for row in matrix.squares] == [["3", "2"], ["1", "2"]]
    assert [square.outcome for square in matrix.squares[0]] == ["Found (TP)", "False alarms (FP)"]
    assert [square.share for square in matrix.squares[0]] == [3 / 4, 2 / 4]


def test_a_matrix_of_the_weakest_classes_accounts_for_all_their_rows(many_classes):
    report = many_classes([f"kind{i}" for i in range(30)])
    matrix = confusion_matrix(report.evaluation, report.models[0])
    for column in zip(*matrix.squares, matrix.elsewhere, strict=True):
        assert sum(square.share for square in column) == pytest.approx(1)


def test_the_heat_map_has_truth_in_columns(many_classes):
    report = many_classes(["a", "b", "c"])
    matrix = mean_probability_matrix(report.evaluation, report.models[0], report.models[0].class_means)
    for column in zip(*matrix.squares, strict=True):
        assert sum(square.share for square in column) == pytest.approx(1, abs=1e-4)


def test_each_class_of_the_histogram_sums_to_one(review):
    model = review.report.models[0]
    chart = distribution_chart(review.report.evaluation, model, model.view.distribution)
    assert [sum(mark(chart, f"Truly {label}").heights) for label in "01"] == pytest.approx([1, 1])


def test_the_cheapest_threshold_is_the_lowest_point_of_the_cost_line(review):
    chart = costs.cost_chart(review.report.evaluation)
    lowest = [min(mark(chart, name).y) for name in ("champion", "challenger")]
    assert [each.y[0] for each in chart.marks if isinstance(each, Dots)] == lowest


def test_a_forest_puts_each_models_value_beside_its_slice(review):
    chart = forest_chart(review.report.evaluation, review.report.models[0].slices, "roc_auc")
    names = dict(chart.y.ticks)
    for model in review.report.models:
        dots = mark(chart, model.name)
        assert {names[round(y)]: x for x, y in zip(dots.x, dots.y, strict=True)} == {
            each.value: each.metrics["roc_auc"].value for each in model.slices
        }


@pytest.mark.parametrize("make", [costs.cost_curve_chart, costs.decision_chart])
def test_models_are_overlaid(review, make):
    chart = make(review.report.evaluation)
    assert mark(chart, "champion").y != mark(chart, "challenger").y
    assert "for “challenger”" in chart.caption


@pytest.mark.parametrize(("key", "zone"), [("roc_auc", (0, 0.5)), ("brier", (0.25, 1))])
def test_a_gauge_shades_the_side_that_is_worse_than_no_skill(worked, key, zone):
    chart = gauge(
        worked.evaluation, next(each for each in worked.headlines if each.metric == key), worked.models
    )
    band, dot = (next(each for each in chart.marks if isinstance(each, kind)) for kind in (Band, Dots))
    assert sorted(band.x) == [zone[0], min(zone[1], chart.x.high)]
    assert dot.x == [worked.metrics[key].value]


@pytest.mark.parametrize(("rows", "bins"), [(60, 10), (500, 20), (5000, 40)])
def test_few_rows_get_fewer_bins(rows, bins):
    fine = Histogram(edges=list(range(41)), positives=[1] * 40, negatives=[2] * 40)
    merged = coarsened(fine, rows)
    assert merged.edges == list(range(0, 41, 40 // bins))
    assert (merged.positives, merged.negatives) == ([40 // bins] * bins, [80 // bins] * bins)


def test_a_rare_events_axis_spreads_out_the_small_probabilities():
    frame = draw(Chart("", "", probability_axis("", rare=True), axis(""), [])).frame
    assert frame.left(0.25) == 50


def test_series_of_one_dash_differ_in_grey():
    def grey(pen):
        red, green, blue = bytes.fromhex(pen.colour[1:])
        return 0.3 * red + 0.59 * green + 0.11 * blue

    for one, other in itertools.combinations(theme.SERIES, 2):
        assert one.dash != other.dash or abs(grey(one) - grey(other)) > 30


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (0, 1, "0 0.2 0.4 0.6 0.8 1"),
        (-130, 260, "−200 −100 0 100 200 300"),
        (0, 4e9, "0 1B 2B 3B 4B"),
        (0, 0, "0 0.2 0.4 0.6 0.8 1"),
    ],
)
def test_ticks_are_round(low, high, labels):
    assert [text for _, text in axis("", low, high).ticks] == labels.split()


def test_a_line_is_drawn_upwards_broken_at_nulls_and_without_idle_points():
    left, right, top, bottom = MARGIN, WIDTH - MARGIN, MARGIN, HEIGHT - MARGIN
    assert drawn_points([0, 0, 0, None, 1, 1], [0, 0.5, 1, None, 1, 0]) == [
        ("M", left, bottom),
        ("L", left, top),
        ("M", right, top),
        ("L", right, bottom),
    ]


def test_the_users_matplotlib_settings_change_nothing(worked):
    chart = ranking.roc_chart(worked.evaluation)
    with matplotlib.rc_context({"svg.id": "mine", "path.simplify_threshold": 1, "lines.linewidth": 9}):
        theirs = draw(chart).svg
    assert theirs == draw(chart).svg


@pytest.mark.parametrize("undefined", ["a", "abc"])
def test_an_undefined_lift_is_not_quoted_as_zero(many_classes, undefined):
    model = many_classes(["a", "b", "c"]).models[0]
    no_lift = {"top_decile_lift": Estimate(value=None, reason="too few rows")}
    per_class = model.per_class | {label: model.per_class[label] | no_lift for label in undefined}
    *_, lift = ranking.class_charts(replace(model, per_class=per_class))
    assert "“a”" not in lift.caption
    assert "0.00" not in lift.caption


def test_no_model_is_called_highest_on_an_undefined_measure(many_classes):
    evaluation = many_classes(["a", "b", "c"]).evaluation
    model = replace(evaluation.models[0], metrics={"roc_auc_macro": Estimate(value=None)})
    roc, _ = ranking.macro_charts(replace(evaluation, models=[model]))
    assert roc.caption == "The macro AUC is undefined for every model."
