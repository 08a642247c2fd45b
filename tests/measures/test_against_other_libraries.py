"""Agreement with scikit-learn, SciPy and definitions computed the slow way, on data with ties."""

import numpy as np
import pytest
from generated import binary, multiclass, values
from pytest import approx
from scipy import optimize, stats
from scipy.special import logit, softmax
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from reportgen import evaluate


def weights_for(rows, weighted):
    return np.random.default_rng(9).lognormal(size=rows) if weighted else None


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("rows", "digits"), [(60, 1), (700, 2), (700, None), (300_000, None)])
def test_binary_measures(rows, digits, weighted):
    truth, scores = binary(rows, rows, digits=digits)
    weight = weights_for(rows, weighted)
    found = values(evaluate(truth=truth, score=scores, weight=weight).metrics)
    decided, by = scores >= 0.5, {"sample_weight": weight}
    fpr, tpr, thresholds = sk.roc_curve(truth, scores, drop_intermediate=False, **by)
    isotonic = IsotonicRegression().fit(scores, truth, **by).predict(scores)
    inner = (scores > 0) & (scores < 1)
    line = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky").fit(
        logit(scores[inner])[:, None], truth[inner], None if weight is None else weight[inner]
    )
    expected = {
        "accuracy": sk.accuracy_score(truth, decided, **by),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, decided, **by),
        "kappa": sk.cohen_kappa_score(truth, decided, **by),
        "mcc": sk.matthews_corrcoef(truth, decided, **by),
        "f2": sk.fbeta_score(truth, decided, beta=2, **by),
        "jaccard": sk.jaccard_score(truth, decided, **by),
        "roc_auc": sk.roc_auc_score(truth, scores, **by),
        "partial_auc": sk.roc_auc_score(truth, scores, max_fpr=0.1, **by),
        "average_precision": sk.average_precision_score(truth, scores, **by),
        "ks": np.abs(tpr - fpr).max(),
        "youden_threshold": thresholds[np.argmax((tpr - fpr).round(13))],
        "brier": sk.brier_score_loss(truth, scores, **by),
        "log_loss": sk.log_loss(truth, scores, **by),
        "brier_miscalibration": sk.brier_score_loss(truth, scores, **by)
        - sk.brier_score_loss(truth, isotonic.clip(0, 1), **by),
        "calibration_slope": line.coef_[0, 0],
    }
    assert {key: found[key] for key in expected} == approx(expected, rel=1e-7)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("rows", "coarse"), [(200, True), (900, False), (70_000, False)])
def test_multiclass_measures(rows, coarse, weighted):
    truth, scores = multiclass(rows, rows, coarse=coarse)
    weight = weights_for(rows, weighted)
    found = values(evaluate(truth=truth, score=scores, weight=weight, ordered=True).metrics)
    decided, one_hot, by = scores.argmax(axis=1), np.eye(4)[truth], {"sample_weight": weight}
    best = optimize.minimize_scalar(
        lambda t: sk.log_loss(truth, softmax(np.log(scores) / t, axis=1), **by),
        bounds=(0.5, 2),
        options={"xatol": 1e-8},
    )
    expected = {
        "mcc": sk.matthews_corrcoef(truth, decided, **by),
        "kappa_linear": sk.cohen_kappa_score(truth, decided, weights="linear", **by),
        "kappa_quadratic": sk.cohen_kappa_score(truth, decided, weights="quadratic", **by),
        "log_loss": sk.log_loss(truth, scores, **by),
        "brier": sk.brier_score_loss(truth, scores, **by),
        "top_2_accuracy": sk.top_k_accuracy_score(truth, scores, k=2, **by),
        "temperature": best.x,
    }
    for way in ("macro", "micro", "weighted"):
        for key, measure in (
            ("precision", sk.precision_score),
            ("recall", sk.recall_score),
            ("f1", sk.f1_score),
            ("jaccard", sk.jaccard_score),
        ):
            expected[f"{key}_{way}"] = measure(truth, decided, average=way, **by)
        expected[f"roc_auc_{way}"] = sk.roc_auc_score(one_hot, scores, average=way, **by)
        expected[f"average_precision_{way}"] = sk.average_precision_score(one_hot, scores, average=way, **by)
    if not weighted:
        expected["roc_auc_hand_till"] = sk.roc_auc_score(truth, scores, multi_class="ovo")
    assert {key: found[key] for key in expected} == approx(expected, rel=1e-6)


def test_exact_intervals_and_test():
    truth, scores = binary(150)
    metrics = evaluate(truth=truth, score=scores).metrics
    right = int(((scores >= 0.5) == truth).sum())
    assert (metrics["accuracy"].low, metrics["accuracy"].high) == approx(
        tuple(stats.binomtest(right, 150).proportion_ci())
    )
    assert metrics["accuracy_p_value"].value == approx(
        stats.binomtest(right, 150, 1 - truth.mean(), "greater").pvalue
    )
    losses = (scores - truth) ** 2
    assert (metrics["brier"].low, metrics["brier"].high) == approx(
        tuple(stats.ttest_1samp(losses, 0).confidence_interval())
    )


def wins(truth, scores):
    return (np.sign(scores[truth == 1, None] - scores[truth == 0]) + 1) / 2


def delong_se(pairs):
    return np.sqrt(sum(pairs.mean(axis=axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1)))


def test_paired_comparisons():
    truth, first = binary(400, digits=2)
    second = (first + np.random.default_rng(1).normal(0, 0.15, 400)).clip(0.01, 0.99).round(1)
    report = evaluate({"y": truth, "a": first, "b": second}, truth="y", score=["a", "b"])
    found = {comparison.metric: comparison for comparison in report.comparisons}
    gap = wins(truth, second) - wins(truth, first)
    assert report.metrics["roc_auc"].se == approx(delong_se(wins(truth, first)))
    assert found["roc_auc"].value == approx(gap.mean())
    assert found["roc_auc"].p_value == approx(2 * stats.norm.sf(abs(gap.mean()) / delong_se(gap)))
    assert found["brier"].p_value == approx(
        stats.ttest_rel((second - truth) ** 2, (first - truth) ** 2).pvalue
    )
    gained = ((second >= 0.5) == truth).astype(int) - ((first >= 0.5) == truth)
    assert found["accuracy"].p_value == approx(
        stats.chi2.sf((abs(gained.sum()) - 1) ** 2 / np.abs(gained).sum(), 1)
    )


def test_best_thresholds_are_best_among_all_scores():
    truth, scores = binary(500, 3, digits=2)
    model = evaluate(truth=truth, score=scores, cost="fp=1,fn=4").models[0]
    best = {choice.measure: choice for choice in model.best_thresholds}
    flagged = [scores >= threshold for threshold in np.unique(scores)]
    assert best["f1"].measures["f1"] == approx(max(sk.f1_score(truth, each) for each in flagged))
    assert best["expected_cost"].measures["total_cost"] == min(
        (each > truth).sum() + 4 * (each < truth).sum() for each in flagged
    )
    table = model.threshold_table
    assert table.tp == [int(truth[scores >= threshold].sum()) for threshold in table.thresholds]


def test_a_slice_is_evaluated_as_its_rows_alone_would_be():
    truth, scores = binary(600, 4, digits=2)
    group = np.array(["north", "south", "east"] * 200)
    for each in evaluate(truth=truth, score=scores, by=group).models[0].slices:
        alone = evaluate(truth=truth[group == each.value], score=scores[group == each.value]).metrics
        assert each.metrics == {key: alone[key] for key in each.metrics}
