"""Planted faults are found, and a sound model is left in peace."""

import numpy as np
import pytest
from generated import binary, multiclass
from scipy.special import expit, logit, softmax

from reportgen import InputError, evaluate

TRUTH, SCORES = binary(2000)
MANY, WIDE = multiclass(2000)
GROUP = np.array(["a", "b", "c", "d"] * 500)
NOISE = np.random.default_rng(5).random(2000)
RARE_TRUTH, RARE_SCORES = binary(30_000, prevalence=0.01, separation=1.2)


def raised(report):
    return {finding.rule: finding.text for finding in report.findings if finding.status == "raised"}


def verdicts(report):
    return [answer.verdict for answer in report.answers]


@pytest.mark.parametrize(
    ("rule", "options", "words"),
    [
        ("scores_inverted", {"score": 1 - SCORES}, "wrong way"),
        ("too_good", {"score": 0.9 * TRUTH + NOISE / 10}, "leak"),
        ("accuracy_not_above_baseline", {"score": NOISE}, "always predicting"),
        ("class_never_predicted", {"score": None, "pred": 0 * TRUTH}, "never predicts “1”"),
        ("miscalibrated", {"score": expit(logit(SCORES) + 0.7)}, "too high"),
        ("miscalibrated", {"score": expit(2 * logit(SCORES))}, "too extreme"),
        ("miscalibrated", {"truth": RARE_TRUTH, "score": np.minimum(3 * RARE_SCORES, 1)}, "too high"),
        ("miscalibrated", {"truth": MANY, "score": softmax(2.5 * np.log(WIDE), axis=1)}, "overconfident"),
        ("coarse_scores", {"score": (SCORES * 4).round() / 4}, "5 distinct"),
        ("few_examples", {"truth": TRUTH[:40], "score": SCORES[:40]}, "Class “1” has only"),
        ("imbalanced_classes", {"truth": RARE_TRUTH, "score": RARE_SCORES}, "accuracy flatters"),
        ("better_threshold", {"cost": "fp=1,fn=10"}, "cut the cost"),
        ("better_threshold", {"threshold": 0.9}, "A threshold of 0."),
        ("decision_disagrees_with_score", {"pred": (SCORES > 0.3).astype(int)}, "prediction column"),
        ("slice_underperforms", {"score": np.where(GROUP == "c", NOISE, SCORES), "by": GROUP}, "“c”"),
        ("models_differ", {"score": {"old": SCORES, "new": (SCORES + NOISE) / 2}}, "“new” is worse"),
        ("rows_left_out", {"score": np.where(NOISE < 0.05, np.nan, SCORES)}, "could not be used"),
        ("duplicate_ids", {"id": np.arange(2000) // 2}, "too narrow"),
        (
            "confused_classes",
            {"truth": MANY, "score": None, "pred": np.where((MANY == 2) & (NOISE < 0.5), 1, MANY)},
            "“2” is taken for “1”",
        ),
    ],
)
def test_a_planted_fault_is_found(rule, options, words):
    assert words in raised(evaluate(**{"truth": TRUTH, "score": SCORES, **options}))[rule]


@pytest.mark.parametrize(("truth", "scores"), [(TRUTH, SCORES), (MANY, WIDE), binary(200_000)])
def test_a_sound_model_raises_nothing_but_its_class_balance(truth, scores):
    report = evaluate(truth=truth, score=scores, by=np.arange(len(truth)) % 4)
    assert set(raised(report)) <= {"imbalanced_classes"}
    assert verdicts(report)[:2] == ["Yes", "Yes"]
    assert len(report.findings) == 15


def test_a_significant_but_tiny_gap_is_not_raised():
    truth, scores = binary(400_000)
    report = evaluate(truth=truth, score=expit(1.04 * logit(scores)))
    assert report.metrics["calibration_slope"].high < 1
    assert "miscalibrated" not in raised(report)


def test_three_classes_with_errors_spread_evenly_are_not_confused():
    # 35 against 15 errors of 50 is p = 0.003 by the exact test; 32 against 18 is p = 0.03.
    def found(to_b, to_c):
        counts = [10, to_b, to_c, 60, 60]
        return raised(evaluate(truth=list("aaabc"), pred=list("abcbc"), count=counts))

    assert "confused_classes" in found(35, 15)
    assert "confused_classes" not in found(32, 18)


def test_a_sound_model_of_a_rare_event_is_not_condemned_for_its_recall():
    report = evaluate(truth=RARE_TRUTH, score=RARE_SCORES)
    assert set(raised(report)) == {"better_threshold", "imbalanced_classes"}
    assert report.models[0].decision_curves["model"].x[0] < report.metrics["prevalence"].value / 2
    assert "recall" not in [headline.metric for headline in report.headlines]
    assert verdicts(report)[0] == "Yes"


def test_slices_with_the_same_auc_can_differ_in_their_errors():
    shifted = np.where(GROUP == "a", expit(logit(SCORES) + 1.5), SCORES)
    slices = {each.value: each for each in evaluate(truth=TRUTH, score=shifted, by=GROUP).models[0].slices}
    assert slices["a"].worse_on == ["fpr"]


def test_the_challenger_is_judged():
    weaker = (SCORES + NOISE) / 2
    assert verdicts(evaluate(truth=TRUTH, score={"old": weaker, "new": SCORES}))[3] == "Yes"
    same = evaluate(truth=TRUTH, score={"old": SCORES, "new": SCORES.round(3)})
    assert "no clear difference" in same.answers[3].text


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("accuracy>=0.77", True),
        ("accuracy>0.77", False),
        ("accuracy.low >= 75%", False),
        ("Sensitivity>=0.4", True),
        ("recall[0]>0.9", True),
        ("recall[0].low>0.9", False),
        ("fpr<=0.1", True),
    ],
)
def test_requirements(text, passes):
    assert (
        evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[24, 10, 36, 130], require=text).passed
        is passes
    )


@pytest.mark.parametrize("text", ["precision>=0", "precision<=1"])
def test_an_undefined_value_meets_no_requirement(text):
    (requirement,) = evaluate(truth=[1, 0], pred=[0, 0], require=text).requirements
    assert (requirement.passed, requirement.reason) == (False, "no row was predicted positive")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("acuracy>0.5", 'Did you mean "accuracy"'),
        ("accuracy", "not of the form"),
        ("accuracy>80", "% sign"),
        ("recall>0.5", "recall_macro"),
        ("recall[z]>0.5", "no class"),
        ("log_loss<1", "not available"),
    ],
)
def test_a_requirement_that_cannot_be_checked_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        evaluate(truth=list("abc"), pred=list("abb"), require=text)
