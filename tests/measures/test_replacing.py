"""Which challenger page one is about, and when it may replace the baseline."""

import numpy as np
import pytest
from generated import answer, binary, blurred, compared, finding, multiclass, two_models
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from reportgen import InputError, evaluate

TRUTH, SCORES = binary(6000)
WEAK, FAIR = blurred(SCORES, 1.6), blurred(SCORES, 0.7, 2)
# It ranks as the sound scores do, with odds that are far too extreme.
BRASH = expit(5 * logit(SCORES))


def report_of(new, **options):
    return evaluate(truth=TRUTH, score={"old": WEAK, "new": new}, **options)


@pytest.mark.parametrize(
    ("options", "primary"),
    [
        ({"score": {"old": WEAK, "new": SCORES}}, "roc_auc"),
        ({"score": {"old": WEAK, "new": SCORES}, "cost": "fp=1,fn=2"}, "expected_cost"),
        ({"score": {"old": WEAK, "new": SCORES}, "cost": "fp=1,fn=2", "primary": " LogLoss"}, "log_loss"),
        ({"pred": {"old": 1 * (WEAK > 0.5), "new": 1 * (SCORES > 0.5)}}, "balanced_accuracy"),
        (
            {
                "truth": multiclass(900)[0],
                "score": {"old": blurred(multiclass(900)[1], 3), "new": multiclass(900)[1]},
            },
            "balanced_accuracy",
        ),
    ],
)
def test_one_measure_decides(options, primary):
    report = evaluate(**{"truth": TRUTH} | options)
    assert (report.primary, report.comparisons[0].metric) == (primary, primary)
    assert (report.candidate, answer(report, "replace").verdict) == ("new", "Yes")


@pytest.mark.parametrize(
    ("primary", "words"),
    [
        ("roc_acu", 'Did you mean "roc_auc"'),
        ("prevalence", "more, or less, is better"),
        ("calibration_slope", "more, or less, is better"),
        ("accuracy_p_value", "more, or less, is better"),
        ("expected_cost", "not available"),
        ("roc_auc_macro", "not available"),
    ],
)
def test_a_primary_measure_that_cannot_decide_is_refused(primary, words):
    with pytest.raises(InputError, match=words):
        report_of(SCORES, primary=primary)


@pytest.mark.parametrize(
    ("challengers", "options", "candidate"),
    [
        ({"fair": FAIR, "sound": SCORES}, {}, "sound"),
        ({"fair": FAIR, "sound": SCORES}, {"primary": "brier"}, "sound"),
        ({"brash": BRASH, "fair": FAIR}, {}, "fair"),
        ({"worst": blurred(WEAK, 3, 3), "worse": blurred(WEAK, 1, 4)}, {}, "worse"),
    ],
)
def test_the_candidate_is_the_best_that_earns_a_yes_or_else_the_best(challengers, options, candidate):
    report = evaluate(truth=TRUTH, score={"old": WEAK, **challengers}, **options)
    assert (report.candidate, report.answers[0].model) == (candidate, candidate)
    assert {(each.model, each.key) for each in report.answers} == {
        (name, key)
        for name in ("old", *challengers)
        for key in ("skill", "calibration", "weakness", "replace")
    } - {("old", "replace")}


@pytest.mark.parametrize(("challengers", "outcome"), [(1, "better"), (4, "no clear difference")])
def test_a_narrow_win_does_not_count_as_the_best_of_four(challengers, outcome):
    options = two_models(both=300, only_new=50, only_old=34, neither=116)
    options["pred"] |= {f"copy {at}": options["pred"]["old"] for at in range(challengers - 1)}
    report = evaluate(**options)
    found = compared(report, "balanced_accuracy", "new")
    assert 0.05 / 4 < found.p_value < 0.05 / 3
    assert found.outcome == outcome
    assert (answer(report, "replace", "new").tone == "good") is (challengers == 1)


def test_joint_intervals_are_bonferronis():
    report = evaluate(truth=TRUTH, score={"old": WEAK, "a": FAIR, "b": SCORES, "c": BRASH}, primary="brier")
    found, paired = compared(report, "brier", "a"), stats.ttest_rel((FAIR - TRUTH) ** 2, (WEAK - TRUTH) ** 2)
    assert (found.low, found.high) == approx(tuple(paired.confidence_interval(0.95)))
    assert (found.joint_low, found.joint_high) == approx(tuple(paired.confidence_interval(1 - 0.05 / 3)))
    assert compared(report, "roc_auc", "a").joint_low is None
    assert compared(report_of(SCORES), "roc_auc").joint_low is None


@pytest.mark.parametrize(
    ("only_new", "outcome", "verdict"),
    [
        (13_000, "negligible difference", "No case for it"),
        (7_000, "negligible difference", "No case for it"),
        (15_000, "better", "Yes"),
        (5_000, "worse", "No"),
    ],
)
def test_a_clear_difference_must_also_be_a_fiftieth_of_the_baselines_errors(only_new, outcome, verdict):
    report = evaluate(
        **two_models(both=790_000, only_new=only_new, only_old=10_000, neither=200_000 - only_new)
    )
    found = compared(report, "balanced_accuracy")
    assert found.p_value < 1e-9
    assert (found.outcome, answer(report, "replace").verdict) == (outcome, verdict)
    assert (finding(report, "models_differ").status == "raised") is (outcome != "negligible difference")


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        (BRASH, {}, "log loss"),
        (expit(logit(SCORES) - 2), {"score_type": "raw", "threshold": 0.5}, "balanced accuracy"),
        (expit(logit(SCORES) - 2), {"cost": "fp=1,fn=5", "primary": "auc"}, "worse on cost"),
        (SCORES, {"require": "roc_auc>=0.95"}, "fails the requirement roc_auc>=0.95"),
        (0.98 * TRUTH + SCORES / 50, {}, "serious finding of its own"),
        (np.where((TRUTH == 1) & (SCORES < 0.1), np.nan, SCORES), {}, "leaves out rows"),
    ],
)
def test_one_objection_withholds_the_yes(new, options, words):
    report = report_of(new, **options)
    assert compared(report, "roc_auc").outcome == "better"
    assert (answer(report, "replace").verdict, answer(report, "replace").tone) == ("It depends", "neutral")
    assert words in answer(report, "replace").text


def test_losing_in_a_slice_where_the_baseline_excelled_withholds_the_yes():
    group = np.where(np.arange(6000) < 900, "child", "adult")
    old = np.where(group == "child", SCORES, blurred(SCORES, 3))
    report = evaluate(truth=TRUTH, score={"old": old, "new": FAIR}, by=group, score_type="raw")
    assert not finding(report, "slice_underperforms").serious or finding(
        report, "slice_underperforms"
    ).models == ["old"]
    assert answer(report, "replace").verdict == "It depends"
    assert "“child”" in answer(report, "replace").text


def test_nothing_is_said_against_a_baseline_that_runs_backwards():
    report = evaluate(truth=TRUTH, score={"old": 1 - SCORES, "new": WEAK})
    assert (compared(report, "roc_auc").outcome, answer(report, "replace").verdict) == (
        "better",
        "Cannot tell",
    )
