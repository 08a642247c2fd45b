"""The logistic fit behind the calibration slope, against statsmodels."""

import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from generated import binary
from pytest import approx
from scipy.special import expit, logit

from reportgen import evaluate
from reportgen.metrics.calibration import Forecast, slope
from reportgen.metrics.tally import Tally
from reportgen.metrics.weights import Weights


def models_of(truth, scores, **options):
    binomial = sm.families.Binomial()
    return {
        "calibration_slope": sm.GLM(truth, sm.add_constant(logit(scores)), binomial, **options),
        "calibration_intercept": sm.GLM(truth, np.ones(len(truth)), binomial, logit(scores), **options),
    }


@pytest.mark.parametrize("rows", [200, 20_000])
def test_wald_intervals(rows):
    truth, scores = binary(rows)
    scores = expit(1.3 * logit(scores) + 0.4)
    metrics = evaluate(truth=truth, score=scores).metrics
    for key, model in models_of(truth, scores).items():
        fit, found = model.fit(tol=1e-12), metrics[key]
        assert (found.value, found.se, found.low, found.high) == approx(
            (fit.params[-1], fit.bse[-1], *fit.conf_int()[-1]), rel=1e-4
        )


@pytest.mark.parametrize("rows", [300, 5000])
def test_weighted_rows_get_the_sandwich_error_and_a_wider_quantile(rows):
    truth, scores = binary(rows)
    weight = np.random.default_rng(1).lognormal(0, 0.7, rows) * np.where(truth, 1, 10)
    metrics = evaluate(truth=truth, score=scores, weight=weight).metrics
    for key, model in models_of(truth, scores, var_weights=weight).items():
        fit, found = model.fit(cov_type="HC0", tol=1e-12), metrics[key]
        assert (found.value, found.se) == approx((fit.params[-1], fit.bse[-1]), rel=1e-4)
        assert 1.961 < (found.high - found.value) / found.se < 3


def heavy_tailed(kind, seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([40, 200, 1000, 12_000], p=[0.3, 0.4, 0.25, 0.05])
    logits = rng.standard_t(2 if kind == "student" else 1, rows) * rng.choice([0.3, 1, 5])
    truth = rng.random(rows) < expit(rng.uniform(0.1, 2) * logits + rng.normal())
    if kind == "wrong-signed":
        truth[np.argsort(-np.abs(logits))[: rng.integers(1, 4)]] ^= True
    return truth, logits


@pytest.mark.parametrize("kind", ["cauchy", "student", "wrong-signed"])
def test_the_fit_converges_on_heavy_tails_wherever_statsmodels_does(kind):
    found, expected = {}, {}
    for seed in range(120):
        truth, logits = heavy_tailed(kind, seed)
        if truth.all() or not truth.any() or logits[truth].min() >= logits[~truth].max():
            continue
        with warnings.catch_warnings(action="ignore"):
            try:
                fit = sm.Logit(1 * truth, sm.add_constant(logits)).fit(disp=0, maxiter=200)
            except np.linalg.LinAlgError:
                continue
        if fit.mle_retvals["converged"]:
            expected[seed] = fit.params[1]
            given = Tally.of(logits, truth, Weights())
            found[seed] = slope(Forecast(clustered=False, given=given, are_logits=True)).value
    assert len(expected) > 90
    assert found == approx(expected, rel=1e-5)
