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
        (np.where((TRUTH == 1) & (SCORES < 0.1), np.nan, SCORES), {}, "leaves rows out"),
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


def test_a_loss_in_average_precision_withholds_the_yes():
    truth, scores = binary(6000, prevalence=0.1, separation=1.1)
    # The baseline is sure of two positives in five, and guesses on the rest.
    noise = np.random.default_rng(1).random((2, 6000))
    report = evaluate(
        truth=truth, score={"old": noise[0] + truth * (noise[1] < 0.4), "new": scores}, score_type="raw"
    )
    assert answer(report, "replace").verdict == "It depends"
    assert "worse on average precision" in answer(report, "replace").text


def test_a_loss_in_net_benefit_withholds_the_yes():
    (truth, timid), (_, sharp) = (binary(6000, prevalence=0.5, separation=each) for each in (0.5, 1.5))
    report = evaluate(truth=truth, score={"old": timid, "new": expit(2.2 * logit(sharp))}, threshold=0.05)
    assert answer(report, "replace").verdict == "It depends"
    assert "worse on net benefit" in answer(report, "replace").text


def test_measures_beside_the_primary_one_are_tested_at_a_stricter_level():
    found = compared(evaluate(**two_models(both=300, only_new=50, only_old=34, neither=116)), "accuracy")
    assert 0.01 < found.p_value < 0.02
    assert found.outcome == "no clear difference"


@pytest.mark.parametrize(("others", "outcome"), [(1, "worse"), (20, "no clear difference")])
def test_a_loss_in_one_slice_must_stand_out_among_all_the_slices(others, outcome):
    losing = two_models(both=60, only_new=8, only_old=18, neither=14)
    count = np.r_[losing["count"], np.tile([600, 150, 50, 200], 2 * others)]
    report = evaluate(
        truth=np.tile(losing["truth"], others + 1),
        pred={name: np.tile(pred, others + 1) for name, pred in losing["pred"].items()},
        count=count,
        by=np.repeat([f"s{at}" for at in range(others + 1)], 8),
    )
    (found,) = next(each for each in report.models[1].slices if each.value == "s0").against_baseline
    assert 0.003 < found.p_value < 0.01
    assert found.outcome == outcome


def test_the_baselines_failed_requirement_is_no_objection():
    report = report_of(SCORES, require="roc_auc>=0.8")
    assert {each.model: each.passed for each in report.requirements} == {"old": False, "new": True}
    assert answer(report, "replace").verdict == "Yes"


@pytest.mark.parametrize(("old", "verdict"), [("aabbab", "Yes"), ("cabbac", "It depends")])
def test_a_serious_finding_objects_only_if_the_baseline_lacks_it(old, verdict):
    truth, count = list("aabbcc"), [500, 500, 500, 500, 50, 50]
    # The baseline takes half of “b” for “a”; the challenger is right on both, and never says “c”.
    report = evaluate(
        truth=truth, pred={"old": [*old[:3], "a", *old[4:]], "new": list("aabbaa")}, count=count
    )
    assert "new" in finding(report, "class_never_predicted").models
    assert answer(report, "replace").verdict == verdict


def test_four_rows_gained_and_none_lost_show_nothing():
    assert stats.binomtest(4, 4).pvalue == 0.125
    report = evaluate(**two_models(both=40, only_new=2, only_old=0, neither=8))
    assert compared(report, "balanced_accuracy").p_value == approx(0.125, abs=0.04)


def test_a_loss_in_macro_f1_withholds_the_yes():
    # Recall rises from 50% to 90%, at the price of fifty times the false alarms.
    pred = {"old": [1, 0, 0, 1, 0, 0], "new": [1, 1, 0, 1, 1, 0]}
    report = evaluate(truth=[1, 1, 1, 0, 0, 0], pred=pred, count=[100, 80, 20, 20, 980, 3000])
    assert answer(report, "replace").verdict == "It depends"
    assert "worse on macro F1" in answer(report, "replace").text


def test_among_many_classes_a_loss_in_average_precision_withholds_the_yes():
    truth, scores = multiclass(2000)
    # The baseline ranks each class well, but its top score is too often the first class's.
    models = {"old": np.log(scores) + np.array([6, 0, 0, 0]), "new": np.log(blurred(scores, 1.5))}
    found = answer(evaluate(truth=truth, score=models, score_type="raw"), "replace")
    assert (found.verdict, "worse on macro average precision" in found.text) == ("It depends", True)


def test_a_leak_in_the_baseline_does_not_excuse_one_in_the_challenger():
    old, new = (binary(6000, separation=each)[1] for each in (3.9, 5))
    report = evaluate(truth=TRUTH, score={"old": old, "new": new})
    assert finding(report, "too_good").models == ["old", "new"]
    assert (answer(report, "replace").verdict, "leakage" in answer(report, "replace").text) == (
        "It depends",
        True,
    )
