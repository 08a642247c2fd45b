"""Clusters widen intervals and temper tests by the right amount, and move no value."""

from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from generated import answer, binary, blurred, compared, finding, multiclass, patients, raised
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from reportgen import evaluate

# Tests, and what chance would give, rightly depend on the clusters.
OF_CHANCE = {"accuracy_p_value", "mcnemar_p_value", "spiegelhalter_z", "ece_if_calibrated"}
# The plain intervals of these err wide, so the sandwich's may be narrower. The jackknife checks their errors.
WIDE_WHEN_PLAIN = ("observed_expected_ratio", "roc_auc_", "average_precision")
every_design = pytest.mark.parametrize(
    ("classes", "weighted"), [(2, False), (2, True), (4, False), (4, True)], ids=str
)


@cache
def report_of(classes, weighted, repeats):
    """Of independent rows; with `repeats`, each is a cluster of that many copies."""
    truth, scores = binary(1200) if classes == 2 else multiclass(1200, margin=1.2)
    rows = np.arange(1200).repeat(repeats or 1)
    return evaluate(
        truth=truth[rows],
        score={"old": blurred(scores, 0.35)[rows], "new": scores[rows]},
        weight=np.random.default_rng(3).lognormal(0, 0.5, 1200)[rows] if weighted else None,
        cluster=rows if repeats else None,
        by=rows % 2,
        ordered=True,
        equivocal=0.1,
        cost="fp=1,fn=2" if classes == 2 else None,
    )


def estimates(report):
    model = report.models[-1]
    tables = {
        "": model.metrics,
        **model.per_class,
        **{f"slice {each.value}": each.metrics for each in model.slices},
    }
    return {
        (key, label): estimate
        for label, table in tables.items()
        for key, estimate in table.items()
        if key != "total_cost"
    }


def width_ratios(report, plain):
    found = estimates(report)
    return {
        name: round((found[name].high - found[name].low) / (each.high - each.low), 3)
        for name, each in estimates(plain).items()
        if each.low is not None and each.high is not None
    }


@every_design
@pytest.mark.parametrize("repeats", [1, 5])
def test_clusters_move_no_value(classes, weighted, repeats):
    plain, clustered = (
        {
            name: each.value
            for name, each in estimates(report_of(classes, weighted, own)).items()
            if name[0] not in OF_CHANCE
        }
        for own in (None, repeats)
    )
    assert clustered == approx(plain, rel=1e-6, abs=1e-9)


@every_design
def test_a_cluster_for_each_row_gives_about_the_plain_intervals(classes, weighted):
    ratios = width_ratios(report_of(classes, weighted, 1), report_of(classes, weighted, None))
    assert len(ratios) > 100
    assert {name: ratio for name, ratio in ratios.items() if not 0.99 <= ratio <= 1.25} == {}


@every_design
def test_repeating_each_row_within_its_cluster_narrows_no_interval(classes, weighted):
    ratios = width_ratios(report_of(classes, weighted, 5), report_of(classes, weighted, None))
    least = {name: 0.65 if name[0].startswith(WIDE_WHEN_PLAIN) else 0.85 for name in ratios}
    assert {name: ratio for name, ratio in ratios.items() if not least[name] <= ratio <= 1.25} == {}


@every_design
def test_repeating_each_row_within_its_cluster_leaves_the_tests_as_they_were(classes, weighted):
    def z_values(report):
        p_values = {each.metric: each.p_value for each in report.comparisons}
        p_values |= {key: report.metrics[key].value for key in report.metrics if key.endswith("p_value")}
        metrics = report.models[0].top_label_metrics or report.metrics
        z = {key: stats.norm.isf(p / 2) for key, p in p_values.items()}
        return z | {
            "spiegelhalter": metrics["spiegelhalter_z"].value,
            "ece": 100 * metrics["ece_if_calibrated"].value,
        }

    plain, repeated = report_of(classes, weighted, None), report_of(classes, weighted, 5)
    assert z_values(repeated) == approx(z_values(plain), rel=0.08, abs=0.15)
    assert repeated.class_effective == approx(plain.class_effective)
    assert set(raised(repeated)) == set(raised(plain))


def test_errors_agree_with_the_cluster_robust_ones_of_statsmodels():
    truth, scores, patient = patients(400, sizes=(6, 6))
    metrics = evaluate(truth=truth, score=scores, cluster=patient).metrics
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": patient, "use_correction": False}}
    ones, binomial = np.ones(len(truth)), sm.families.Binomial()
    expected = {
        "accuracy": sm.OLS(1.0 * ((scores >= 0.5) == truth), ones),
        "brier": sm.OLS((scores - truth) ** 2, ones),
        "calibration_slope": sm.GLM(truth, sm.add_constant(logit(scores)), binomial),
        "calibration_intercept": sm.GLM(truth, ones, binomial, offset=logit(scores)),
    }
    # Each sum is divided by 1 less its cluster's share of the rows.
    errors = {key: model.fit(**robust).bse[-1] / (1 - 1 / 400) for key, model in expected.items()}
    # The slope's is divided again, by 1 less the cluster's share of the information: 1/400 on average.
    assert 1 + 1 / 800 < metrics["calibration_slope"].se / errors.pop("calibration_slope") < 1 + 1 / 200
    assert {key: metrics[key].se for key in errors} == approx(errors, rel=1e-4)


def test_few_unequal_clusters_get_their_leverage_and_students_t():
    truth, scores, patient = patients(9, 1, sizes=(10, 200))
    old = blurred(scores, 1)
    report = evaluate(truth=truth, score={"old": old, "new": scores}, cluster=patient)
    df = 1 / np.square(np.bincount(patient) / len(patient)).sum() - 1
    t = stats.t.ppf(0.975, df)

    def jackknife(rows):
        return np.hypot.reduce([rows[patient != each].mean() - rows.mean() for each in range(9)])

    gaps, found = (scores - truth) ** 2 - (old - truth) ** 2, compared(report, "brier")
    assert (found.low, found.high) == approx(gaps.mean() + np.array([-t, t]) * jackknife(gaps))
    assert found.p_value == approx(2 * stats.t.sf(abs(gaps.mean()) / jackknife(gaps), df))

    right, metrics = (scores >= 0.5) == truth, report.models[1].metrics
    rows = right.var() / jackknife(right) ** 2 * (stats.norm.ppf(0.975) / t) ** 2
    hits, misses = rows * right.mean(), rows * (1 - right.mean())
    assert (metrics["accuracy"].low, metrics["accuracy"].high) == approx(
        (stats.beta.ppf(0.025, hits, misses + 1), stats.beta.ppf(0.975, hits + 1, misses))
    )


def test_auc_takes_the_degrees_of_freedom_and_the_leverage_of_the_class_in_fewer_clusters():
    truth, scores = binary(3000, prevalence=0.2)
    # The positives fall into six clusters that differ in difficulty; each negative stands alone.
    cluster = np.where(truth == 1, np.arange(3000) % 6, 6 + np.arange(3000))
    scores = np.where(truth == 1, expit(logit(scores) + (cluster % 6 - 2.5) / 2), scores)
    auc = evaluate(truth=truth, score=scores, cluster=cluster).metrics["roc_auc"]
    beaten = (scores[truth == 1, None] > scores[truth == 0]).mean(axis=1)
    moves = [beaten[cluster[truth == 1] != each].mean() - beaten.mean() for each in range(6)]
    assert auc.se == approx(np.hypot.reduce(moves), rel=0.02)
    reach = stats.t.ppf(0.975, 5) * auc.se / (auc.value * (1 - auc.value))
    assert logit([auc.low, auc.high]) - logit(auc.value) == approx([-reach, reach], rel=0.02)


@pytest.mark.parametrize("classes", [2, 4])
def test_too_few_clusters_give_no_interval_and_a_serious_finding(classes):
    truth, scores = binary(600) if classes == 2 else multiclass(600)
    report = evaluate(
        truth=truth, score={"old": blurred(scores, 2), "new": scores}, cluster=np.arange(600) < 60
    )
    for key in ("roc_auc" if classes == 2 else "roc_auc_macro", "brier", "kappa", "balanced_accuracy"):
        estimate = report.metrics[key]
        assert (estimate.value is None, estimate.low, estimate.high) == (False, None, None), key
        assert "too few clusters" in estimate.reason
    accuracy = report.metrics["accuracy"]
    assert accuracy.low is None or accuracy.high - accuracy.low > 0.8
    assert finding(report, "few_examples").serious
    assert [each.key for each in report.answers if each.tone == "good"] == []


def test_many_clusters_are_not_called_too_few_when_the_model_makes_no_error():
    truth = np.arange(1000) % 2
    report = evaluate(truth=truth, pred=truth, cost="fp=1,fn=3", cluster=np.arange(1000) // 4)
    assert [key for key, each in report.metrics.items() if "too few clusters" in (each.reason or "")] == []


def test_a_gross_miscalibration_in_every_one_of_ten_clusters_is_found():
    truth, scores = binary(5000)
    report = evaluate(truth=truth, score=expit(logit(scores) + 1.2), cluster=np.arange(5000) % 10)
    assert report.metrics["observed_expected_ratio"].high < 0.7
    assert answer(report, "calibration").tone == "bad"


def test_what_a_perfect_model_would_score_does_not_grow_with_this_models_bias():
    truth, scores = binary(6000)
    options = {"truth": truth, "score": expit(logit(scores) + 1.5)}
    # These clusters mean nothing, so they should change little.
    plain, clustered = (evaluate(**options, cluster=own).metrics for own in (None, np.arange(6000) % 30))
    assert clustered["ece_if_calibrated"].value == approx(plain["ece_if_calibrated"].value, rel=0.3)


def test_a_thousand_classes_with_clusters():
    rng, classes = np.random.default_rng(0), 1000
    truth, cluster = np.arange(6000) % classes, np.arange(6000) // 3
    right = rng.random(2000)[cluster] < 0.7
    pred = np.where(right, truth, (truth + rng.integers(1, classes, 6000)) % classes)
    metrics = evaluate(truth=truth, pred=pred, cluster=cluster).metrics
    assert metrics["accuracy"].se == approx(stats.sem(right[::3]), rel=1e-3)
    # Each class's sums are inflated by its few clusters' leverage.
    assert 1 <= metrics["balanced_accuracy"].se / metrics["accuracy"].se < 1.25


def test_four_clusters_give_no_interval_and_no_verdict_on_skill():
    truth, scores = binary(1000)
    report = evaluate(truth=truth, score=scores, cluster=np.arange(1000) % 4, require="ece.high<=0.9")
    assert [key for key, each in report.metrics.items() if each.high is not None] == []
    assert not report.passed
    assert report.answers[0].verdict == "Cannot tell"
    assert finding(report, "accuracy_not_above_baseline").status == "not_applicable"
