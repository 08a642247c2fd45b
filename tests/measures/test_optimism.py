"""What chance alone gives, and what is fitted on the rows that judge it, against fresh rows."""

import numpy as np
import pytest
from generated import binary, finding, measured, multiclass
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk

from reportgen import evaluate


@pytest.mark.parametrize(("rows", "prevalence"), [(100, 0.3), (1000, 0.3), (2000, 0.01), (30_000, 0.3)])
def test_the_ece_of_a_perfect_model_matches_outcomes_drawn_from_the_probabilities(rows, prevalence):
    truth, scores = binary(rows, prevalence=prevalence)
    rng, bins = np.random.default_rng(1), np.ceil(scores * 10).astype(int)
    gaps = [np.abs(np.bincount(bins, (rng.random(rows) < scores) - scores)).sum() / rows for _ in range(600)]
    report = evaluate(truth=truth, score=scores, require="ece<=0.02")
    assert report.metrics["ece_if_calibrated"].value == approx(np.mean(gaps), rel=0.06)
    assert "a perfect model would score" in report.requirements[0].note


def test_the_ece_of_a_perfect_model_of_one_probability_is_a_binomials_mean_deviation():
    report = evaluate(truth=[1, 0], score=[0.27, 0.27], count=[3, 9])
    expected = stats.binom(12, 0.27).expect(lambda events: abs(events / 12 - 0.27))
    assert report.metrics["ece_if_calibrated"].value == approx(expected)


def test_a_cross_fitted_cost_is_about_what_the_threshold_costs_on_new_rows():
    seen, crossed, true = [], [], []
    for seed in range(100):
        truth, scores = binary(120, seed)
        (model,) = measured(truth=truth, score=scores, cost="fp=1,fn=4")
        (best,) = (each for each in model.record.best_thresholds if each.measure == "expected_cost")
        signal, share = (logit(best.threshold) - logit(0.3)) / 1.5 + 0.75, truth.mean()
        true.append((1 - share) * stats.norm.sf(signal) + 4 * share * stats.norm.cdf(signal - 1.5))
        seen.append(best.measures["expected_cost"])
        crossed.append(best.cross_fitted["expected_cost"])
    optimism = np.mean(true) - np.mean(seen)
    assert optimism > 0.04
    assert np.mean(crossed) - np.mean(seen) == approx(optimism, rel=0.3)
    assert min(np.subtract(crossed, seen)) >= 0


def test_the_advice_quotes_the_cross_fitted_cost():
    truth, scores = binary(400)
    report = evaluate(truth=truth, score=scores, cost="fp=1,fn=10")
    (best,) = (each for each in report.models[0].best_thresholds if each.measure == "expected_cost")
    assert best.cross_fitted["expected_cost"] > best.measures["expected_cost"] + 0.002
    assert f"about {best.cross_fitted['expected_cost']:.3f}" in finding(report, "better_threshold").text


@pytest.mark.parametrize("repeats", [1, 5])
def test_platt_scaling_runs_high_by_two_over_the_independent_rows(repeats):
    truth, scores = binary(500)
    scores, rows = expit(1.5 * logit(scores)), np.arange(500).repeat(repeats)
    (model,) = measured(truth=truth[rows], score=scores[rows], cluster=rows if repeats > 1 else None)
    platt = model.record.recalibration
    fitted = sk.log_loss(truth, expit(platt.intercept + platt.slope * logit(scores)))
    assert (platt.log_loss, platt.log_loss_optimism) == (approx(fitted), approx(2 / 500, rel=0.02))
    assert model.recalibration_gain == approx(1 - (fitted + 2 / 500) / sk.log_loss(truth, scores), abs=2e-4)


def test_the_optimism_of_the_brier_score_is_twice_the_covariance_of_fit_and_outcome():
    truth, scores = binary(800)
    platt = evaluate(truth=truth, score=scores).models[0].recalibration
    # Efron (2004): each row adds its variance times its leverage.
    design = np.column_stack([np.ones(800), logit(scores)])
    variance = scores * (1 - scores)
    leverage = variance * np.einsum(
        "ij,jk,ik->i", design, np.linalg.inv(design.T * variance @ design), design
    )
    assert platt.brier_optimism == approx(2 * np.mean(variance * leverage), rel=0.25)


def test_one_fitted_temperature_runs_high_by_about_one_over_the_rows():
    truth, scores = multiclass(4000)
    assert evaluate(truth=truth, score=scores).models[0].recalibration.log_loss_optimism == approx(
        1 / 4000, rel=0.15
    )
