"""The value shown for guessing is what a model that knows nothing does score."""

import numpy as np
import pytest
from generated import binary, measured, multiclass
from pytest import approx
from sklearn import metrics as sk

from reportgen.measure.comparison import no_skill
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction

# These are set against the best fixed answer, which a shuffled model falls short of.
AGAINST_A_CONSTANT = {
    "accuracy",
    "error_rate",
    "brier",
    "brier_skill",
    "brier_miscalibration",
    "log_loss",
    "net_benefit",
    "total_cost",
    "expected_cost",
    "nec",
    "top_2_accuracy",
    "top_5_accuracy",
}
# Pooled over the classes, knowing their shares is already worth something.
MICRO = {"roc_auc_micro", "average_precision_micro"}
BINARY = {"cost": "fp=1,fn=3", "threshold": 0.2}
SHARES = (0.1, 0.3, 0.05, 0.25, 0.18, 0.12)


def declared(model):
    return {key: value for key in model.metrics if (value := no_skill(key, model)) is not None}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 6])
def test_a_shuffled_model_scores_the_no_skill_value(classes, weighted):
    truth, scores = binary(100_000) if classes == 2 else multiclass(60_000, shares=SHARES)
    options = BINARY | {"prevalence": 0.2 if weighted else None} if classes == 2 else {}
    shuffled = np.random.default_rng(1).permutation(scores)
    (model,) = measured(
        truth=truth, score=shuffled, weight=1 + truth % 2 if weighted else None, ordered=True, **options
    )
    expected = {key: value for key, value in declared(model).items() if key not in AGAINST_A_CONSTANT | MICRO}
    assert len(expected) > 25
    assert {key: model.metrics[key].value for key in expected} == approx(expected, rel=0.05, abs=0.012)


@pytest.mark.parametrize("classes", [2, 6])
def test_the_best_constant_model_scores_the_no_skill_value(classes):
    truth, scores = binary(900) if classes == 2 else multiclass(900, shares=SHARES)
    weight, options = 1 + (truth == 0) / 4, BINARY if classes == 2 else {}
    shares = np.bincount(truth, weight) / weight.sum()
    constant = np.full(900, shares[1]) if classes == 2 else np.tile(shares, (900, 1))
    (model,) = measured(truth=truth, score=scores, weight=weight, **options)
    guesses = measured(truth=truth, score=constant, weight=weight, **options)
    if classes == 2:
        guesses += measured(truth=truth, pred=0 * truth, weight=weight, cost=BINARY["cost"])
    expected = {key: value for key, value in declared(model).items() if key in AGAINST_A_CONSTANT}
    best = {
        key: (max if CATALOGUE[key].direction is Direction.HIGHER else min)(
            guess.metrics[key].value for guess in guesses if key in guess.metrics
        )
        for key in expected
    }
    assert len(expected) >= 7
    assert expected == approx(best, abs=1e-9)


def test_micro_averaged_rankings_are_set_against_always_giving_the_class_shares():
    truth, scores = multiclass(900, shares=SHARES)
    (model,), constant = measured(truth=truth, score=scores), np.tile(np.bincount(truth) / 900, 900)
    outcomes = np.eye(6)[truth].ravel()
    assert {key: no_skill(key, model) for key in MICRO} == approx(
        {
            "roc_auc_micro": sk.roc_auc_score(outcomes, constant),
            "average_precision_micro": sk.average_precision_score(outcomes, constant),
        }
    )
