"""The answers and the advice on page one fit the evidence."""

import numpy as np
import pytest
from generated import answer, binary, compared, finding, multiclass
from scipy.special import expit, logit, softmax

from reportgen import evaluate

TRUTH, SCORES = binary(2000)
NOISE = np.random.default_rng(5).random(2000)
WEAKER = (SCORES + NOISE) / 2
LEAKY = 0.9 * TRUTH + NOISE / 10
SKILL, BELIEF, FAILURE, CHALLENGER = "skill", "calibration", "weakness", "replace"


def report_of(**options):
    return evaluate(**{"truth": TRUTH, "score": SCORES, **options})


def table(tp, fp, fn, tn):
    return {"truth": [1, 0, 1, 0], "pred": [1, 1, 0, 0], "count": [tp, fp, fn, tn], "score": None}


@pytest.mark.parametrize(
    ("options", "question", "verdict", "words"),
    [
        ({"cost": "fp=1,fn=9", "threshold": 0.1}, SKILL, "Yes", "Cost per row"),
        ({"cost": "fp=1,fn=9"}, SKILL, "Not at this threshold", "always predicting “1”"),
        ({**table(24, 10, 36, 130), "cost": "fp=1,fn=9"}, SKILL, "Not on cost", "1.670, against 0.700"),
        ({**table(24, 10, 36, 130), "cost": "fp=2,fn=1"}, SKILL, "Unclear on cost", "0.280, against 0.300"),
        ({"score": LEAKY}, SKILL, "Suspiciously so", "1.000"),
        ({"truth": TRUTH[:100], "score": np.full(100, 0.3)}, SKILL, "No", "0.500"),
        (table(31_000, 66_000, 69_000, 166_000), SKILL, "Barely", "Accuracy"),
        (
            {"score": (1 - SCORES + NOISE) / 2, "pred": (SCORES > 0.5) * 1, "score_type": "probability"},
            SKILL,
            "In part",
            "AUC",
        ),
        ({"score": expit(2 * logit(SCORES))}, BELIEF, "No", "too extreme"),
        (
            {"score": np.where((NOISE < 0.02) & (TRUTH == 1), 0, SCORES)},
            BELIEF,
            "Not near 0 and 1",
            "log loss",
        ),
        ({"truth": [1] * 2000}, BELIEF, "Cannot tell", "one class"),
        ({"truth": [1, 0], "score": [0.2, 0.8]}, BELIEF, "Unclear", "slope is undefined"),
        ({"truth": TRUTH[:150], "score": SCORES[:150]}, BELIEF, "Unclear", "takes more rows"),
        (table(66, 31, 34, 69), FAILURE, "Both ways", "34% of the “1” rows"),
        (table(66, 0, 34, 69), FAILURE, "It misses positives", "flags none of"),
        (
            {"truth": list("aabbcc"), "pred": list("aabbca"), "score": None},
            FAILURE,
            "On “c”",
            "2 rows",
        ),
        ({"score": {"old": SCORES, "new": LEAKY}}, CHALLENGER, "It depends", "leakage"),
        (
            {"score": {"a": SCORES, "b": SCORES, "c": SCORES}},
            CHALLENGER,
            "No case for it",
            "no clear difference",
        ),
        ({"score": {"a": NOISE, "b": WEAKER, "c": SCORES}}, CHALLENGER, "Yes", "allowing for 2 challengers"),
    ],
)
def test_answers(options, question, verdict, words):
    found = answer(report_of(**options), question)
    assert found.verdict == verdict
    assert words in found.text


@pytest.mark.parametrize(
    ("options", "rule", "words"),
    [
        (table(0, 0, 30, 70), "accuracy_not_above_baseline", "only equals"),
        (table(20, 80, 80, 20), "accuracy_not_above_baseline", "not swapped"),
        ({**table(58, 80, 2, 60), "cost": "fp=1,fn=9"}, "accuracy_not_above_baseline", "go by cost"),
        (table(900, 20, 50, 30), "imbalanced_classes", "specificity and NPV"),
        ({"truth": [1] * 2000}, "few_examples", "Every row is of class “1”"),
        ({"score": np.full(2000, 0.3)}, "class_never_predicted", "training data"),
        ({"score": {"a": np.full(2000, 0.3), "b": SCORES.round()}}, "coarse_scores", "more gravely, for “a”"),
        ({"score": {"old": SCORES, "new": NOISE}}, "models_differ", "“new” is worse on ROC AUC"),
        ({"score": {"old": NOISE, "new": SCORES}}, "models_differ", "“new” is better on ROC AUC"),
    ],
)
def test_advice(options, rule, words):
    found = finding(report_of(**options), rule)
    assert found.status == "raised"
    assert words in found.text


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({"score": 1 - SCORES}, "better_threshold"),
        ({"truth": [1] * 2000}, "miscalibrated"),
        ({"truth": TRUTH[:40], "score": SCORES[:40], "by": np.arange(40) % 4}, "slice_underperforms"),
    ],
)
def test_a_rule_without_grounds_does_not_apply(options, rule):
    assert finding(report_of(**options), rule).status == "not_applicable"


def test_a_small_overconfidence_is_told_by_its_errors():
    truth, scores = multiclass(20_000, margin=2.8)
    report = evaluate(truth=truth, score=softmax(1.4 * np.log(scores), axis=1))
    assert report.metrics["ece"].value < 0.02
    assert "overconfident" in answer(report, BELIEF).text
    assert f"wrong on {report.metrics['error_rate'].value:.1%}" in finding(report, "miscalibrated").text


def test_a_rare_event_found_at_even_odds_is_not_held_to_the_baseline():
    report = evaluate(truth=[1, 0, 1, 0, 0], score=[0.6, 0.6, 0.1, 0.1, 0.001], count=[9, 7, 11, 100, 873])
    assert report.metrics["recall"].value > 0.4 and report.metrics["accuracy_p_value"].value > 0.05
    assert finding(report, "accuracy_not_above_baseline").status == "not_applicable"


def test_one_positive_row_cannot_decide_between_models():
    truth, scores = np.arange(200) == 0, np.linspace(0, 1, 200)
    report = evaluate(
        truth=truth, score={"old": np.roll(scores, 100), "new": np.roll(scores, 20)}, score_type="raw"
    )
    comparison = compared(report, "roc_auc")
    assert comparison.p_value < 0.001
    assert (comparison.outcome, answer(report, CHALLENGER).verdict) == ("not tested", "Cannot tell")


def test_a_challenger_that_ranks_better_but_costs_more_is_not_endorsed():
    report = report_of(
        score={"old": 2 * WEAKER - 0.4, "new": SCORES - 0.3},
        score_type="raw",
        threshold=0.2,
        cost="fp=1,fn=30",
    )
    assert (report.primary, compared(report, "roc_auc").outcome) == ("expected_cost", "better")
    assert (answer(report, CHALLENGER).verdict, answer(report, CHALLENGER).tone) == ("No", "bad")
