"""A measure is one entry of the catalogue, and carries all that it needs."""

import numpy as np
import pytest
from generated import binary, blurred, compared, multiclass
from pytest import approx
from sklearn import metrics as sk

from reportgen import evaluate
from reportgen.metrics.calibration import Probabilities
from reportgen.metrics.catalogue import ALIASES, CATALOGUE
from reportgen.metrics.decisions import Decisions, OfMatrix, of_tables
from reportgen.metrics.intervals import point, undefined
from reportgen.metrics.measure import AT_RANDOM, Measure, Of
from reportgen.metrics.numerics import ratio
from reportgen.metrics.ranking import of_ranking
from reportgen.metrics.tables import OfTable

WORDS = {"key": "novel", "title": "Novel", "formula": "a formula", "meaning": "What it means."}
TRUTH, SCORES = binary(500)
F_HALF = OfTable(lambda c: ratio(5 * c.tp, 5 * c.tp + 4 * c.fp + c.fn))


def worst_recall(decisions):
    return of_tables(decisions, lambda c: ratio(c.tp, c.positives).min(axis=-1))


def recall_at_low_fpr(ranked):
    steps = ranked.steps
    return point(steps.tp[steps.fp <= 0.01 * steps.negatives].max() / steps.positives)


def mean_among_positives(basis):
    side = basis.tally.positives
    return point(side.scores @ side.sum_w / side.total)


FPR, TPR, _ = sk.roc_curve(TRUTH, SCORES, drop_intermediate=False)
FAMILIES = {
    "table": (F_HALF, sk.fbeta_score(TRUTH, SCORES >= 0.5, beta=0.5)),
    "matrix": (OfMatrix(Decisions, worst_recall), sk.recall_score(TRUTH, SCORES >= 0.5, average=None).min()),
    "ranking": (of_ranking(recall_at_low_fpr), TPR[FPR <= 0.01].max()),
    "probabilities": (Of(Probabilities, mean_among_positives), SCORES[TRUTH == 1].mean()),
}


@pytest.fixture
def declare(monkeypatch):
    def add(compute):
        monkeypatch.setitem(CATALOGUE, "novel", Measure(**WORDS, compute=compute, no_skill=0.125))
        monkeypatch.setitem(ALIASES, "novel", "novel")

    return add


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"no_skill": 0}, "compute"),
        ({"compute": F_HALF}, "no_skill"),
        ({"compute": None, "no_skill": 0}, "needs a computation"),
        ({"compute": recall_at_low_fpr, "no_skill": 0}, "needs a computation"),
        ({"compute": Of(dict, point), "no_skill": 0}, "reads a basis"),
        ({"compute": of_ranking(recall_at_low_fpr), "no_skill": AT_RANDOM}, "its own no_skill"),
    ],
)
def test_an_incomplete_measure_fails_where_it_is_declared(parts, words):
    with pytest.raises(TypeError, match=words):
        Measure(**WORDS, **parts)


@pytest.mark.parametrize("family", FAMILIES)
def test_one_entry_is_reported_sliced_and_can_be_required(declare, family):
    compute, expected = FAMILIES[family]
    declare(compute)
    gates = [f"novel>={expected - 0.001}", f"novel>={expected + 0.001}"]
    report = evaluate(truth=TRUTH, score=SCORES, by=np.zeros(500, int), require=gates, primary="novel")
    assert report.metrics["novel"].value == approx(expected)
    assert report.models[0].slices[0].metrics["novel"].value == approx(expected)
    assert [each.passed for each in report.requirements] == [True, False]
    assert {each.metric: each.baseline for each in report.headlines}["novel"] == 0.125


@pytest.mark.parametrize(
    ("family", "is_tested"), [("table", True), ("matrix", True), ("ranking", False), ("probabilities", False)]
)
def test_a_new_measure_has_its_own_paired_test_or_none(declare, family, is_tested):
    declare(FAMILIES[family][0])
    report = evaluate(truth=TRUTH, score={"old": blurred(SCORES, 1), "new": SCORES}, primary="novel")
    found = compared(report, "novel")
    assert found.value == approx(FAMILIES[family][1] - report.metrics["novel"].value)
    assert (found.p_value is not None, found.outcome != "not tested") == (is_tested, is_tested)


def test_a_measure_that_is_undefined_or_absent_takes_no_other_value(declare):
    declare(of_ranking(lambda _: undefined("it is never known")))
    report = evaluate(truth=TRUTH, score=SCORES, require="novel>=0")
    assert (report.metrics["novel"].value, report.passed) == (None, False)
    assert "novel" not in evaluate(truth=TRUTH, pred=(SCORES > 0.5) * 1).metrics


def test_a_new_measure_of_the_table_is_given_for_each_of_many_classes(declare):
    declare(F_HALF)
    truth, scores = multiclass(400)
    per_class = evaluate(truth=truth, score=scores).models[0].per_class
    expected = sk.fbeta_score(truth, scores.argmax(axis=1), beta=0.5, average=None)
    assert [own["novel"].value for own in per_class.values()] == approx(expected)
