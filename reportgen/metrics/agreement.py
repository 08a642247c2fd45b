"""Agreement between predictions and truth beyond chance: the kappas and the Matthews correlation."""

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.metrics.confusion import Confusion, Quadrants
from reportgen.metrics.numerics import ratio


def _shares(counts: Quadrants) -> tuple[Floats, Floats, Floats, Floats]:
    """The share of errors and of answered rows; each class's share of the answers and of the truth."""
    answers, rows = counts.flagged.sum(axis=-1), counts.positives.sum(axis=-1)
    answered = ratio(answers, rows)
    return (
        ratio(counts.fn.sum(axis=-1), rows),
        np.where(abs(1 - answered) < 1e-14, 1, answered),  # two orders of adding the same cells
        counts.flagged / np.where(answers > 0, answers, 1)[..., None],
        ratio(counts.positives, rows[..., None]),
    )


def _disagreement(first: Floats, second: Floats) -> Floats:
    """The chance that independent draws from two sets of shares differ."""
    chance: Floats = (first * (1 - second)).sum(axis=-1)
    return chance


def kappa(counts: Quadrants) -> Floats:
    """Cohen (1960)."""
    errors, answered, predicted, truth = _shares(counts)
    return 1 - ratio(errors, answered * _disagreement(predicted, truth) + (1 - answered))


def mcc(counts: Quadrants) -> Floats:
    """Matthews (1975), in Gorodkin's (2004) form for any number of classes."""
    errors, answered, predicted, truth = _shares(counts)
    by_chance = answered * _disagreement(predicted, truth) + (1 - answered)
    of_answers = answered**2 * _disagreement(predicted, predicted) + 2 * answered * (1 - answered)
    spread = np.sqrt(np.maximum(of_answers * _disagreement(truth, truth), 0))
    return np.clip(ratio(by_chance - errors, spread), -1, 1)


def with_worst_row(penalties: Floats) -> Floats:
    """Adds to a matrix by [predicted, truth] the row for no answer, which is as bad as the worst one."""
    return np.vstack([penalties, penalties.max(axis=0)])


def _graded(confusion: Confusion, power: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The distances by [predicted, truth], their mean, and the shares of the predictions and of the truth."""
    _, answered, predicted, truth = _shares(confusion.quadrants)
    grades = np.arange(confusion.classes)
    distance = with_worst_row(np.abs(grades[:, None] - grades).astype(np.float64) ** power)
    observed = ratio(
        (confusion.sum_w * distance[confusion.predicted, confusion.truth]).sum(axis=-1),
        confusion.sum_w.sum(axis=-1),
    )
    answered = answered[..., None]
    return distance, observed, np.concatenate([predicted * answered, 1 - answered], axis=-1), truth


def weighted_kappa(confusion: Confusion, power: int) -> Floats:
    """Cohen (1968)."""
    distance, observed, predicted, truth = _graded(confusion, power)
    return 1 - ratio(observed, (np.einsum("...i,ij->...j", predicted, distance) * truth).sum(axis=-1))


def weighted_kappa_influence(
    confusion: Confusion, power: int, predicted: Integers, truth: Integers
) -> Floats:
    """Fleiss, Cohen and Everitt (1969)."""
    distance, observed, predicted_shares, true_shares = _graded(confusion, power)
    of_answer, of_truth = distance @ true_shares, predicted_shares @ distance
    chance = float(predicted_shares @ of_answer)
    moves_chance = of_answer[predicted] + of_truth[truth] - 2 * chance
    influence: Floats = observed * moves_chance / chance - (distance[predicted, truth] - observed)
    return influence / (chance * confusion.total)
