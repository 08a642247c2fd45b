"""Answers turn on evidence and on size: tables just short of a claim, and just past it."""

import numpy as np
import pytest
from generated import answer, binary, finding, measured
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from reportgen import evaluate


def at_scores(scores, positives, negatives, **options):
    return evaluate(
        truth=np.repeat([1, 0], len(scores)),
        score=np.tile(scores, 2),
        count=np.r_[positives, negatives],
        **options,
    )


@pytest.mark.parametrize(
    ("rows", "events", "status"),
    [
        (200, 111, "passed"),  # p = 0.004, but in one band of many
        (200, 120, "raised"),
        (200, 60, "raised"),
        (20_000, 10_000, "passed"),  # clear, but only five points
    ],
)
def test_a_band_is_off_if_it_stands_out_among_the_bands_and_is_far(rows, events, status):
    scores = np.arange(15, 90, 10) / 100
    positives = np.where(scores == 0.45, events, (scores * rows).round())
    assert finding(at_scores(scores, positives, rows - positives), "miscalibrated").status == status


@pytest.mark.parametrize(("times", "status"), [(1, "passed"), (3, "raised")])
def test_a_class_is_off_if_it_stands_out_among_the_classes(times, status):
    assert 0.003 < stats.binomtest(182, 1000, 0.15).pvalue < 0.008
    scores, count = np.tile([0.4, 0.15, 0.15, 0.15, 0.15], (5, 1)), np.array([400, 182, 140, 139, 139])
    report = evaluate(truth=np.arange(5), score=scores, count=times * count)
    assert finding(report, "miscalibrated").status == status


@pytest.mark.parametrize(("times", "verdict"), [(1, "Unclear"), (3, "Yes")])
def test_forty_events_pin_down_the_slope_but_not_the_level(times, verdict):
    report = at_scores([0.0001, 0.1], [20 * times] * 2, [199_980 * times, 180 * times])
    assert 0.85 < report.metrics["calibration_slope"].low < report.metrics["calibration_slope"].high < 1.15
    assert answer(report, "calibration").verdict == verdict


@pytest.mark.parametrize(("times", "verdict"), [(1, "Not shown"), (10, "Yes")])
def test_an_auc_above_chance_is_skill_only_if_its_interval_is(times, verdict):
    report = at_scores([-3, 5], [12 * times, 18 * times], [18 * times, 12 * times], score_type="raw")
    assert answer(report, "skill").verdict == verdict


@pytest.mark.parametrize(("found", "status"), [(31_000, "raised"), (33_000, "passed")])
def test_accuracy_must_remove_a_fiftieth_of_the_errors_of_guessing(found, status):
    report = evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[found, 30_000, 100_000 - found, 870_000])
    assert report.metrics["accuracy_p_value"].value < 0.001
    assert finding(report, "accuracy_not_above_baseline").status == status


@pytest.mark.parametrize(("times", "status"), [(1, "passed"), (20, "raised")])
def test_another_threshold_is_advised_only_if_clearly_cheaper(times, status):
    report = at_scores(
        [0.6, 0.3, 0.05], times * np.array([12, 6, 1]), times * np.array([4, 12, 40]), cost="fp=1,fn=4"
    )
    (best,) = (each for each in report.models[0].best_thresholds if each.measure == "expected_cost")
    assert best.cross_fitted["expected_cost"] < 0.8 * report.metrics["expected_cost"].value
    assert finding(report, "better_threshold").status == status


def test_calibration_in_six_clusters_is_tested_with_students_t():
    truth, scores = binary(1200)
    (model,) = measured(truth=truth, score=expit(logit(scores) + 0.4), cluster=np.arange(1200) % 6)
    band = model.calibration[0].whole
    z = stats.norm.isf(band._replace(df=np.inf).p_value / 2)
    assert z > 1
    assert band.p_value == approx(2 * stats.t.sf(z, 5))


@pytest.mark.parametrize(("times", "verdict"), [(1, "Unclear"), (3, "Yes")])
def test_the_level_of_a_common_event_is_judged_by_the_rarer_outcome(times, verdict):
    report = at_scores([0.9999, 0.9], [199_980 * times, 180 * times], [20 * times] * 2)
    assert answer(report, "calibration").verdict == verdict


@pytest.mark.parametrize(("positives", "tone"), [([3500, 6500], "neutral"), ([4200, 7200], "bad")])
def test_a_clear_fault_of_calibration_is_red_only_if_it_is_large(positives, tone):
    report = at_scores([0.3, 0.6], positives, 10_000 - np.array(positives))
    assert (finding(report, "miscalibrated").status, answer(report, "calibration").tone) == ("raised", tone)
