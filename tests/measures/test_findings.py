"""Planted faults are found, and a sound model is left in peace."""

import numpy as np
import pytest
from generated import answer, binary, finding, multiclass, raised
from scipy.special import expit, logit, softmax

from reportgen import evaluate

TRUTH, SCORES = binary(2000)
MANY, WIDE = multiclass(2000)
GROUP = np.array(["a", "b", "c", "d"] * 500)
NOISE = np.random.default_rng(5).random(2000)
RARE_TRUTH, RARE_SCORES = binary(30_000, prevalence=0.01, separation=1.2)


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
        ("better_threshold", {"score": expit(logit(SCORES) - 2.5)}, "A threshold of 0."),
        ("decision_disagrees_with_score", {"pred": (SCORES > 0.3).astype(int)}, "prediction column"),
        ("slice_underperforms", {"score": np.where(GROUP == "c", NOISE, SCORES), "by": GROUP}, "“c”"),
        ("models_differ", {"score": {"old": SCORES, "new": (SCORES + NOISE) / 2}}, "“new” is worse"),
        ("rows_left_out", {"score": np.where(NOISE < 0.05, np.nan, SCORES)}, "could not be used"),
        ("duplicate_ids", {"id": np.arange(2000) // 2, "cluster": "none"}, "too narrow"),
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
    assert (answer(report, "skill").tone, answer(report, "calibration").tone) == ("good", "good")
    assert answer(report, "weakness").tone == "neutral"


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
    assert answer(report, "skill").verdict == "Yes"


def test_a_slice_that_ranks_as_well_as_the_others_is_weak_if_miscalibrated():
    shifted = np.where(GROUP == "a", expit(logit(SCORES) + 1.5), SCORES)
    slices = {each.value: each for each in evaluate(truth=TRUTH, score=shifted, by=GROUP).models[0].slices}
    assert slices["a"].worse_on == ["observed_expected_ratio"]
    assert [value for value, each in slices.items() if each.worse_on] == ["a"]


def test_a_stated_threshold_is_a_trade_that_accuracy_does_not_fault():
    report = evaluate(truth=TRUTH, score=SCORES, threshold=0.05)
    assert report.metrics["accuracy"].high < report.metrics["no_information_rate"].value
    assert finding(report, "better_threshold").status == "not_applicable"
    assert finding(report, "accuracy_not_above_baseline").status == "not_applicable"
    assert report.models[0].against_guessing.metric == "net_benefit"


def test_the_challenger_is_judged():
    weaker = (SCORES + NOISE) / 2
    assert answer(evaluate(truth=TRUTH, score={"old": weaker, "new": SCORES}), "replace").verdict == "Yes"
    same = evaluate(truth=TRUTH, score={"old": SCORES, "new": SCORES.round(3)})
    assert "no clear difference" in answer(same, "replace").text
