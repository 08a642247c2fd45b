"""Published tables and sums small enough to do by hand."""

import math

import pytest
from generated import values
from pytest import approx

from reportgen import evaluate


def table(tp, fp, fn, tn, **options):
    return evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[tp, fp, fn, tn], **options)


def test_the_credit_table_of_kuhn_and_johnson():
    metrics = table(24, 10, 36, 130).metrics
    expected = {
        "accuracy": 0.77,
        "kappa": 0.375,
        "no_information_rate": 0.7,
        "recall": 0.4,
        "specificity": 13 / 14,
        "precision": 12 / 17,
        "f1": 48 / 94,
        "lr_positive": 5.6,
        "diagnostic_odds_ratio": 26 / 3,
    }
    assert {key: metrics[key].value for key in expected} == approx(expected)
    assert (metrics["accuracy"].low, metrics["accuracy"].high) == approx((0.7054, 0.8264), abs=1e-4)
    assert metrics["accuracy_p_value"].value == approx(0.01687, abs=1e-5)
    assert metrics["mcnemar_p_value"].value == approx(0.0002278, abs=1e-7)


@pytest.mark.parametrize(("prevalence", "positives"), [(None, 60), (0.1, 20)])
def test_costs_at_the_prevalence_of_the_sample_and_at_another(prevalence, positives):
    report = table(24, 10, 36, 130, cost="fp=2,fn=10,tp=-5", prevalence=prevalence)
    found, negatives = values(report.metrics), 200 - positives
    total = 2 * negatives / 14 + 10 * 0.6 * positives - 5 * 0.4 * positives
    pcf = 15 * positives / (15 * positives + 2 * negatives)
    assert (found["total_cost"], found["expected_cost"]) == approx((total, total / 200))
    assert found["pcf"] == approx(pcf)
    assert found["nec"] == approx(0.6 * pcf + (1 - pcf) / 14)
    assert {policy.always: policy.total_cost for policy in report.costs.policies} == approx(
        {"1": 2 * negatives - 5 * positives, "0": 10 * positives}
    )


def test_net_benefit_prices_a_false_alarm_at_the_odds_of_the_threshold():
    report = evaluate(truth=[1, 0, 1, 0], score=[0.6, 0.6, 0.1, 0.1], count=[45, 20, 15, 120], threshold=0.2)
    model, flag_all = report.models[0], (60 - 140 / 4) / 200
    assert model.metrics["net_benefit"].value == approx((45 - 20 / 4) / 200)
    assert (model.against_guessing.baseline, model.against_guessing.value) == ("1", approx(0.2 - flag_all))
    at_threshold = {name: curve.y[curve.x.index(0.2)] for name, curve in model.decision_curves.items()}
    assert at_threshold == approx({"model": 0.2, "flag_all": flag_all})
    # Against flagging all, it gains 1/4 on 120 rows and loses 1 on 15.
    se = math.sqrt((120 / 16 + 15) / 200 - 0.075**2) / math.sqrt(199)
    assert model.against_guessing.high - 0.075 == approx(1.972 * se, rel=0.02)


@pytest.mark.parametrize(("events", "z"), [(30, 2.5), (12, -2.0)])
def test_spiegelhalters_z_is_positive_where_the_brier_score_is_worse_than_promised(events, z):
    # At one probability below a half it is (observed − expected) / √(n p (1 − p)), here (events − 20) / 4.
    report = evaluate(truth=[1, 0], score=[0.2, 0.2], count=[events, 100 - events])
    assert report.metrics["spiegelhalter_z"].value == approx(z)


def test_counts_in_the_billions_only_narrow_the_intervals():
    small, large = table(24, 10, 36, 130), table(*(n * 10**10 for n in (24, 10, 36, 130)))
    for key in ("mcc", "kappa", "f1", "accuracy"):
        assert large.metrics[key].value == approx(small.metrics[key].value)
        assert 0 < large.metrics[key].high - large.metrics[key].low < 1e-5


@pytest.mark.parametrize("scale", [10**9, 10**11, 10**13])
def test_the_interval_of_a_vast_count_is_the_normal_one(scale):
    accuracy = table(*(n * scale for n in (24, 10, 36, 130))).metrics["accuracy"]
    assert accuracy.high - accuracy.low == approx(2 * 1.96 * math.sqrt(0.77 * 0.23 / (200 * scale)), rel=1e-3)


def test_a_tie_is_one_step():
    report = evaluate(truth=[1, 1, 0, 1, 0, 0], score=[0.9, 0.6, 0.6, 0.3, 0.3, 0.1])
    found = values(report.metrics)
    assert found["roc_auc"] == approx((3 + 2.5 + 1.5) / 9)
    assert found["average_precision"] == approx((1 + 2 / 3 + 3 / 5) / 3)
    assert found["youden_threshold"] == 0.9  # J is 1/3 at three scores; the highest wins
    assert report.models[0].view.ranking.roc.x == approx([0, 0, 1 / 3, 2 / 3, 1], abs=1e-6)


def test_lift_shares_a_tie_across_deciles():
    report = evaluate(truth=[1, 0, 1, 0], score=[0.8, 0.8, 0.2, 0.2], count=[15, 5, 10, 70])
    deciles = report.models[0].view.ranking.deciles
    assert [decile.positives for decile in deciles] == approx([7.5, 7.5] + [1.25] * 8)
    assert report.metrics["top_decile_lift"].value == approx(3)


def test_calibration_bins_are_closed_on_the_right():
    report = evaluate(truth=[0, 1, 0, 1], score=[0.0, 0.1, 0.3, 1.0])
    assert [(band.upper, band.rows) for band in report.models[0].view.reliability.bands] == [
        (0.1, 2),
        (0.3, 1),
        (1.0, 1),
    ]
    assert report.metrics["ece"].value == approx((0.9 + 0.3) / 4)


def test_the_edge_of_the_equivocal_zone_is_inside_it():
    found = values(
        evaluate(truth=[0, 1, 0, 0, 1, 1], score=[0.1, 0.39, 0.4, 0.6, 0.61, 0.9], equivocal=0.1).metrics
    )
    assert (found["reportable_rate"], found["reportable_accuracy"]) == approx((4 / 6, 3 / 4))


def test_the_equivocal_zone_judges_the_prediction_column():
    found = values(
        evaluate(
            truth=[0, 1, 1, 1],
            score=[0.1, 0.3, 0.5, 0.9],
            pred=[0, 1, 1, 1],
            equivocal=0.1,
            score_type="probability",
        ).metrics
    )
    assert (found["reportable_rate"], found["reportable_accuracy"]) == (0.75, 1)


def test_a_class_that_is_never_predicted_counts_as_zero_in_the_average():
    model = evaluate(truth=list("aabbc"), pred=list("aabbb")).models[0]
    assert model.per_class["c"]["precision"].value is None
    assert model.metrics["precision_macro"].value == approx((1 + 2 / 3 + 0) / 3)
    assert "“c”" in model.metrics["precision_macro"].reason


def test_a_class_that_never_occurs_is_left_out_of_the_average():
    metrics = evaluate(truth=list("aabb"), pred=list("acbb"), classes=list("abc")).metrics
    assert metrics["recall_macro"].value == approx(0.75)
    assert "leaves out “c”" in metrics["recall_macro"].reason


def test_a_sure_mistake_has_a_clipped_log_loss():
    assert evaluate(truth=[1, 0], score=[0.0, 0.0]).metrics["log_loss"].value == approx(52 * math.log(2) / 2)


@pytest.mark.parametrize("key", ["roc_auc", "average_precision", "f1", "kappa", "mcc", "accuracy"])
def test_a_flawless_model_still_has_an_interval(key):
    estimate = evaluate(truth=[0] * 20 + [1] * 20, score=[0.2] * 20 + [0.8] * 20).metrics[key]
    assert estimate.value == approx(1)
    assert 0.7 < estimate.low < 0.96


def test_weights_that_undo_downsampling_leave_the_interval_of_recall_alone():
    options = {"truth": [1, 0, 1, 0], "pred": [1, 1, 0, 0], "count": [24, 10, 36, 130]}
    plain, weighted = (
        evaluate(**options).metrics["recall"],
        evaluate(**options, weight=[1, 100, 1, 100]).metrics["recall"],
    )
    assert (weighted.low, weighted.high) == approx((plain.low, plain.high))
