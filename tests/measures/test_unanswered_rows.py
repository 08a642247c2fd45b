"""A missing or off-list prediction is wrong, and is no class of its own."""

import numpy as np
import pytest
from generated import binary, finding, multiclass, numbers, values
from pytest import approx
from sklearn import metrics as sk

from reportgen import evaluate

TRUTH, SCORES = multiclass(600)
SILENT = np.random.default_rng(1).random(600) < np.where(TRUTH == 2, 0.3, 0.08)
CODES = np.where(SILENT, 4, SCORES.argmax(axis=1))
NAMES = np.array(["ant", "bee", "cat", "dog", "no idea"])
LABELS = {"truth": NAMES[TRUTH], "pred": NAMES[CODES], "classes": NAMES[:4]}
either_way = pytest.mark.parametrize("weight", [np.ones(600), np.random.default_rng(2).lognormal(size=600)])


@either_way
def test_measures_agree_with_scikit_learn_on_the_listed_classes(weight):
    model, by = evaluate(**LABELS, weight=weight).models[0], {"sample_weight": weight}
    expected = {
        "accuracy": sk.accuracy_score(TRUTH, CODES, **by),
        "kappa": sk.cohen_kappa_score(TRUTH, CODES, **by),
        "mcc": sk.matthews_corrcoef(TRUTH, CODES, **by),
        "balanced_accuracy": sk.recall_score(TRUTH, CODES, labels=range(4), average="macro", **by),
        "coverage": np.average(~SILENT, weights=weight),
    }
    for way in ("macro", "micro", "weighted"):
        for key in ("precision", "recall", "f1", "jaccard"):
            score = getattr(sk, f"{key}_score")
            expected[f"{key}_{way}"] = score(TRUTH, CODES, labels=range(4), average=way, **by)
    assert {key: model.metrics[key].value for key in expected} == approx(expected)
    assert {label: own["coverage"].value for label, own in model.per_class.items()} == approx(
        {NAMES[at]: np.average(~SILENT, weights=weight * (at == TRUTH)) for at in range(4)}
    )


@either_way
@pytest.mark.parametrize(("key", "power"), [("kappa_linear", 1), ("kappa_quadratic", 2)])
def test_no_answer_is_as_far_off_as_the_farthest_grade(weight, key, power):
    table = sk.confusion_matrix(TRUTH, CODES, labels=range(5), sample_weight=weight)[:4] / weight.sum()
    distance = np.array([[0, 1, 2, 3, 3], [1, 0, 1, 2, 2], [2, 1, 0, 1, 2], [3, 2, 1, 0, 3]]) ** power
    by_chance = np.outer(table.sum(axis=1), table.sum(axis=0))
    found = evaluate(**LABELS, weight=weight, ordered=True).metrics[key]
    assert found.value == approx(1 - (distance * table).sum() / (distance * by_chance).sum())


def test_no_answer_costs_as_much_as_the_dearest_error(tmp_path):
    costs = tmp_path / "costs.csv"
    costs.write_text("truth,predicted,cost\na,b,1\na,c,2\nb,a,7\nb,c,3\nc,a,4\nc,b,5\n")
    report = evaluate(
        truth=list("aabbcc"), pred=["a", None, "c", None, "c", None], count=[9, 1, 2, 3, 8, 4], costs=costs
    )
    assert report.metrics["total_cost"].value == approx(1 * 2 + 2 * 3 + 3 * 7 + 4 * 5)


def test_skipping_measures_the_answered_rows_alone_and_says_so():
    report = evaluate(**LABELS, unanswered="skip")
    alone = evaluate(truth=NAMES[TRUTH[~SILENT]], pred=NAMES[CODES[~SILENT]])
    assert values(report.metrics) == approx(values(alone.metrics) | {"coverage": 1 - SILENT.mean()})
    assert "“cat”" in finding(report, "rows_left_out").text


def test_of_two_classes_no_answer_is_the_wrong_one():
    truth, scores = binary(600)
    pred = (scores > 0.5) * 1
    found, expected = (
        {
            name: value
            for name, value in numbers(evaluate(truth=truth, pred=own).models[0]).items()
            if name[1] != "coverage"
        }
        for own in (np.where(SILENT, np.nan, pred), np.where(SILENT, 1 - truth, pred))
    )
    assert found == approx(expected)


def answer(report, key):
    return next(each for each in report.answers if each.key == key and each.model == report.candidate)


def test_rows_that_the_baseline_leaves_out_do_not_excuse_the_challengers():
    truth, scores = binary(4000)
    rng = np.random.default_rng(3)
    worse = np.clip(scores + rng.normal(0, 0.05, 4000), 0.001, 0.999)
    hard = (truth == 1) & (worse < np.quantile(worse[truth == 1], 0.2))
    old = np.where((truth == 0) & (rng.random(4000) < 0.25), np.nan, scores)
    old = np.where(rng.random(4000) < 0.3, rng.permutation(scores), old)
    report = evaluate(truth=truth, score={"old": old, "new": np.where(hard, np.nan, worse)})
    assert (answer(report, "replace").verdict, answer(report, "replace").tone) == ("It depends", "neutral")
    assert "leaves rows out" in answer(report, "replace").text


def test_a_small_slice_left_unscored_blocks_green_answers():
    truth, scores = binary(6000)
    small = np.arange(6000) < 30
    report = evaluate(truth=truth, score=np.where(small, np.nan, scores), by=np.where(small, "annex", "main"))
    assert finding(report, "rows_left_out").serious
    assert "no score for 100% of the rows where by is “annex”" in finding(report, "rows_left_out").text
    assert "good" not in {each.tone for each in report.answers}


def test_a_few_rows_unscored_at_random_block_nothing():
    truth, scores = binary(6000)
    report = evaluate(
        truth=truth, score=np.where(np.arange(6000) < 30, np.nan, scores), by=np.arange(6000) % 3
    )
    assert answer(report, "skill").tone == "good"


@pytest.mark.parametrize(
    ("own", "passes"), [("coverage[0]>=0.99", False), ("coverage[1]>=0.5", True), ("coverage>=0.5", True)]
)
def test_only_a_requirement_on_the_lost_rows_replaces_the_implied_one(own, passes):
    truth, scores = binary(2000)
    blanked = np.where((truth == 1) & (scores < 0.3), np.nan, scores)
    assert evaluate(truth=truth, score=blanked, require=["recall>=0.3", own]).passed is passes
