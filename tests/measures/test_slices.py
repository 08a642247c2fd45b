"""A slice is weak only on evidence that allows for the number of slices, and by a size that matters."""

import numpy as np
import pytest
from generated import answer, binary, finding, measured, raised
from pytest import approx
from scipy import stats

from reportgen import evaluate


def labelled(*slices, **options):
    """Each slice as (tp, fp, fn, tn)."""
    size = len(slices)
    by = np.repeat([f"s{at}" for at in range(size)], 4)
    return evaluate(
        truth=[1, 0, 1, 0] * size, pred=[1, 1, 0, 0] * size, count=np.ravel(slices), by=by, **options
    )


def scored(*slices):
    """Each slice as the positives and negatives at a probability of 0.2, then at 0.6."""
    size = len(slices)
    by = np.repeat([f"s{at}" for at in range(size)], 4)
    return evaluate(
        truth=[1, 0, 1, 0] * size, score=[0.2, 0.2, 0.6, 0.6] * size, count=np.ravel(slices), by=by
    )


def marked(report, mark):
    return {each.value: getattr(each, mark) for each in report.models[0].slices if getattr(each, mark)}


@pytest.mark.parametrize(("others", "weak"), [(1, {"s0": ["balanced_accuracy"]}), (20, {})])
def test_a_lower_accuracy_must_stand_out_among_all_the_slices(others, weak):
    assert 0.002 < stats.binomtest(142, 200, 0.8).pvalue < 0.004
    rest = np.array([8000, 2000, 2000, 8000]) // others
    assert marked(labelled((71, 29, 29, 71), *[rest] * others), "worse_on") == weak


@pytest.mark.parametrize(("others", "disparate"), [(1, {"s0": ["recall"]}), (20, {})])
def test_a_disparity_must_stand_out_among_all_the_slices(others, disparate):
    assert 0.002 < stats.fisher_exact([[68, 32], [800, 200]]).pvalue < 0.01
    report = labelled((68, 20, 32, 80), *[(800, 200, 200, 800)] * others)
    assert marked(report, "disparate_on") == disparate
    assert not finding(report, "slice_disparity").serious


@pytest.mark.parametrize(("others", "off"), [(1, {"s0": ["observed_expected_ratio"]}), (20, {})])
def test_a_miscalibration_must_stand_out_among_all_the_slices(others, off):
    assert 0.0004 < 2 * stats.binom.sf(103, 200, 0.4) < 0.002
    report = scored((30, 70, 74, 26), *[(200, 800, 600, 400)] * others)
    assert marked(report, "miscalibrated_on") == off
    assert (answer(report, "calibration").tone == "good") is not bool(off)


@pytest.mark.parametrize(
    ("right", "weak"), [(77_000, {}), (74_000, {"s0": ["balanced_accuracy"]}), (90_000, None)]
)
def test_a_clear_shortfall_must_also_be_five_points(right, weak):
    report = labelled((right, 100_000 - right, 100_000 - right, right), (80_000, 20_000, 20_000, 80_000))
    assert marked(report, "worse_on") == ({"s1": ["balanced_accuracy"]} if weak is None else weak)


def test_a_clear_but_slight_miscalibration_or_disparity_is_not_marked():
    report = scored((22_000, 78_000, 62_000, 38_000), (40_000, 160_000, 120_000, 80_000))
    assert report.models[0].slices[0].metrics["observed_expected_ratio"].low > 1.03
    assert marked(report, "miscalibrated_on") == marked(report, "disparate_on") == {}


def test_true_probabilities_in_groups_with_other_base_rates_differ_but_are_not_weak():
    truth, scores = np.hstack([binary(6000, prevalence=0.1), binary(5000, 1, prevalence=0.5)])
    report = evaluate(truth=truth, score=scores, by=np.arange(11_000) < 6000)
    assert finding(report, "slice_underperforms").status == "passed"
    assert "can explain that" in finding(report, "slice_disparity").text
    assert answer(report, "calibration").tone == "good"


def test_a_harder_slice_with_sound_probabilities_is_not_serious():
    truth, scores = np.hstack([binary(4000), binary(3000, 1, separation=0.7)])
    found = finding(evaluate(truth=truth, score=scores, by=np.arange(7000) < 4000), "slice_underperforms")
    assert (found.status, found.serious) == ("raised", False)


def test_a_small_heavy_slice_does_not_make_the_others_seem_weak():
    # 18 of 20 is no evidence against 80% (p = 0.4), however much each of those rows weighs.
    slices = (800, 200, 200, 800), (800, 200, 200, 800), (9, 1, 1, 9)
    assert marked(labelled(*slices, weight=np.repeat([1, 1, 1000], 4)), "worse_on") == {}


@pytest.mark.parametrize(("cluster", "status"), [(None, "raised"), (np.arange(4000) // 10, "passed")])
def test_copies_of_a_row_are_no_evidence_against_its_slice(cluster, status):
    rows = 10 * np.array([70, 24, 30, 76, 80, 20, 20, 80])
    truth, pred, by = (np.repeat(each, rows) for each in ([1, 0] * 4, [1, 1, 0, 0] * 2, list("aaaabbbb")))
    report = evaluate(truth=truth, pred=pred, by=by, cluster=cluster)
    assert (
        finding(report, "slice_disparity").status == finding(report, "slice_underperforms").status == status
    )


@pytest.mark.parametrize("clustered", [False, True])
def test_the_aucs_of_two_slices_are_compared_as_two_samples(clustered):
    truth, scores = np.hstack([binary(480, separation=1), binary(480, 1, separation=1.5)])
    cluster = np.arange(960) // 60 if clustered else None
    (model,) = measured(truth=truth, score=scores, by=np.repeat(["a", "b"], 480), cluster=cluster)
    (column,) = model.columns
    harder, easier = (each.metrics["roc_auc"] for each in column.slices)
    z = (easier.value - harder.value) / np.hypot(harder.se, easier.se)
    # Each slice has eight clusters, a little unequal in their positives.
    quantile = stats.t(6.7) if clustered else stats.norm
    assert quantile.isf(column.rankings[0].p_value / 2) == approx(z, rel=0.05)


@pytest.mark.parametrize(("separation", "serious"), [(0.01, True), (0.6, False)])
def test_skill_that_comes_from_telling_slices_apart(separation, serious):
    sites = [
        binary(2000, seed, prevalence=share, separation=separation) for seed, share in enumerate((0.1, 0.6))
    ]
    truth, scores = np.hstack(sites)
    report = evaluate(truth=truth, score=scores, by=np.arange(4000) < 2000)
    found = finding(report, "skill_between_slices")
    assert (found.status, found.serious) == ("raised", serious)
    assert (answer(report, "skill").tone == "good") is not serious


def test_grades_cut_from_sound_scores_raise_nothing():
    truth, scores = binary(6000)
    report = evaluate(truth=truth, score=scores, by=np.digitize(scores, [0.1, 0.2, 0.4, 0.6]))
    assert max(each.metrics["roc_auc"].value for each in report.models[0].slices) < 0.75
    assert raised(report) == {}


def test_a_miscalibration_of_all_the_rows_is_not_blamed_on_their_slices():
    report = scored(*[(300, 700, 720, 280)] * 3)
    assert len(marked(report, "miscalibrated_on")) == 3
    assert (finding(report, "miscalibrated").status, marked(report, "worse_on")) == ("raised", {})
