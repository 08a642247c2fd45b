"""Intervals in the cases where the obvious method covers too seldom."""

import numpy as np
import pytest
from generated import binary, compared, two_models
from pytest import approx
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from reportgen import evaluate


def test_precision_allows_for_the_weight_of_a_false_alarm_that_was_not_sampled():
    report = evaluate(truth=[1, 1, 0], pred=[1, 0, 0], count=[8, 20, 300], weight=[1, 1, 10])
    sampled = stats.binomtest(8, 8).proportion_ci().low
    assert report.metrics["precision"].low == approx(sampled / (sampled + 10 * (1 - sampled)))


def test_average_precision_allows_for_a_heavy_negative_at_the_top():
    options = {"truth": [1, 0, 1, 0], "score": [0.9, 0.5, 0.5, 0.1], "count": [10, 3, 10, 300]}
    estimate = evaluate(**options, weight=[1, 10, 1, 10]).metrics["average_precision"]
    assert estimate.value == approx(0.7)
    symmetric = stats.logistic.cdf(stats.logistic.ppf(0.7) - 1.96 * estimate.se / 0.21)
    assert estimate.low < symmetric - 0.1


def test_the_error_of_lift_includes_the_noise_of_the_prevalence():
    # The top tenth is all positive, so the lift is 1 / prevalence.
    truth, scores = binary(2000, separation=4)
    metrics = evaluate(truth=truth, score=scores).metrics
    lift, prevalence = metrics["top_decile_lift"], metrics["prevalence"]
    assert lift.value == approx(1 / prevalence.value)
    assert lift.se == approx(prevalence.se / prevalence.value**2, rel=0.01)


def test_the_error_of_lift_matches_its_spread_over_samples():
    def lift(truth, scores):
        return truth[np.argsort(scores)[-300:]].mean() / truth.mean()

    spread = np.std([lift(*binary(3000, seed, prevalence=0.1)) for seed in range(400)])
    truth, scores = binary(3000, prevalence=0.1)
    assert evaluate(truth=truth, score=scores).metrics["top_decile_lift"].se == approx(spread, rel=0.12)


def test_f1_of_a_few_hits_reaches_as_high_as_the_jeffreys_interval():
    f1 = evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[1, 2, 27, 270]).metrics["f1"]
    jaccard = stats.beta.ppf(0.975, 1.5, 30)
    assert f1.high == approx(2 * jaccard / (1 + jaccard), rel=0.08)


def test_the_upper_bound_of_a_near_perfect_average_precision_stays_above_it():
    report = evaluate(truth=[1, 0, 1, 0], score=[0.9, 0.5, 0.4, 0.1], count=[28, 2, 2, 270])
    estimate = report.metrics["average_precision"]
    assert estimate.high > (estimate.value + 1) / 2


@pytest.mark.parametrize("repeats", [1, 5])
def test_the_roc_band_reaches_the_outer_corners_of_both_wilson_intervals(repeats):
    truth, scores = binary(300, digits=1)
    cluster = np.repeat(np.arange(300), repeats) if repeats > 1 else None
    report = evaluate(truth=truth.repeat(repeats), score=scores.repeat(repeats), cluster=cluster)
    roc, positives, negatives = report.models[0].view.ranking.roc, truth.sum(), 300 - truth.sum()
    left, right = proportion_confint(np.multiply(roc.x, negatives).round(), negatives, method="wilson")
    bottom, top = proportion_confint(np.multiply(roc.y, positives).round(), positives, method="wilson")
    tolerance = 1e-4 if repeats == 1 else 0.015
    assert roc.low[4:-1] == approx(np.interp(roc.x, right, bottom, left=0)[4:-1], abs=tolerance)
    assert roc.high[4:-1] == approx(np.interp(roc.x, left, top, right=1)[4:-1], abs=tolerance)


def test_the_ratio_of_two_slices_rates_has_about_the_interval_of_a_risk_ratio():
    report = evaluate(
        truth=[1, 1, 0] * 2, pred=[1, 0, 0] * 2, by=list("aaabbb"), count=[1600, 400, 900, 300, 300, 500]
    )
    ratio = next(each for each in report.models[0].slices if each.value == "b").ratios["recall"]
    reference = stats.contingency.relative_risk(300, 600, 1600, 2000)
    assert ratio.value == approx(0.625)
    assert (ratio.low, ratio.high) == approx(tuple(reference.confidence_interval()), abs=0.004)


def test_the_bootstrap_of_kappa_agrees_with_its_large_sample_interval():
    kappa = evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[240, 100, 360, 1300]).metrics["kappa"]
    reference = cohens_kappa(np.array([[240, 100], [360, 1300]]))
    assert kappa.high - kappa.low == approx(reference.kappa_upp - reference.kappa_low, rel=0.07)


def test_the_interval_of_ece_reaches_zero_where_every_bin_is_within_chance():
    scores = np.arange(5, 100, 10) / 100
    positives = (400 * scores + np.tile([1, -1], 5) * np.sqrt(400 * scores * (1 - scores))).round()
    ece = evaluate(
        truth=np.repeat([1, 0], 10), score=np.tile(scores, 2), count=np.r_[positives, 400 - positives]
    ).metrics["ece"]
    assert ece.value > 2 * ece.se
    assert ece.low == 0


def test_a_difference_in_accuracy_has_the_interval_of_agresti_and_min():
    found = compared(evaluate(**two_models(both=30, only_new=9, only_old=3, neither=8)), "accuracy")
    gained, lost, rows = 18.5, 6.5, 102
    reach = stats.norm.ppf(0.975) * np.sqrt(gained + lost - (gained - lost) ** 2 / rows)
    assert (found.low, found.high) == approx(((12 - reach) / rows, (12 + reach) / rows))
