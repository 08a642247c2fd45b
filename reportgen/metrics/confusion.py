"""The confusion matrix as its filled cells, and the measures of the whole matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.metrics.measure import Quadrants, ratio
from reportgen.metrics.weights import Weights

DENSE_UP_TO = 1 << 22


@dataclass(frozen=True)
class Confusion:
    """Cells in the order of their predicted, then their true class."""

    classes: int
    predicted: Integers
    truth: Integers
    amounts: Floats
    """One a cell; bootstrap draws add a leading axis."""
    squares: Floats

    @classmethod
    def of(cls, predicted: Integers | Mask, truth: Integers, classes: int, weights: Weights) -> "Confusion":
        cell: Integers = predicted.astype(np.min_scalar_type(-classes * classes))
        cell *= classes
        cell += truth
        if classes * classes <= DENSE_UP_TO:
            cells: Integers = np.arange(classes * classes)
        else:
            cells, cell = np.unique(cell, return_inverse=True)
        amounts, squares = weights.totals(cell, len(cells))
        filled = amounts > 0
        return cls(
            classes, cells[filled] // classes, cells[filled] % classes, amounts[filled], squares[filled]
        )

    @classmethod
    def of_two(cls, counts: Quadrants, squares: Quadrants, positive: int) -> "Confusion":
        negative = 1 - positive
        predicted = np.array([positive, positive, negative, negative])
        truth = np.array([positive, negative, positive, negative])
        return cls.of(predicted, truth, 2, Weights(np.concatenate(counts), np.concatenate(squares)))

    def with_amounts(self, amounts: Floats) -> "Confusion":
        return Confusion(self.classes, self.predicted, self.truth, amounts, self.squares)

    @property
    def is_right(self) -> Mask:
        right: Mask = self.predicted == self.truth
        return right

    def _by_class(self, keys: Integers, among: Mask) -> Floats:
        amounts = np.atleast_2d(self.amounts[..., among])
        slots = keys[among] + self.classes * np.arange(len(amounts))[:, None]
        sums = np.bincount(slots.ravel(), amounts.ravel(), len(amounts) * self.classes)
        return sums.astype(np.float64, copy=False).reshape(*self.amounts.shape[:-1], self.classes)

    @cached_property
    def quadrants(self) -> Quadrants:
        """Each class against the rest, along the last axis."""
        right = self.is_right
        tp, fp, fn = (
            self._by_class(self.truth, right),
            self._by_class(self.predicted, ~right),
            self._by_class(self.truth, ~right),
        )
        if self.classes == 2:
            return Quadrants(tp, fp, fn, tp[..., ::-1])
        total = self.amounts.sum(axis=-1, keepdims=True)
        tn = total - tp - fp - fn
        # With fractional weights an empty cell would otherwise hold rounding error.
        return Quadrants(tp, fp, fn, np.where(tn > 1e-14 * total, tn, 0))

    @cached_property
    def square_quadrants(self) -> Quadrants:
        return self.with_amounts(self.squares).quadrants


def _shares(counts: Quadrants) -> tuple[Floats, Floats, Floats]:
    """The share of errors, and each class's share of the predictions and of the truth."""
    predicted, truth = counts.tp + counts.fp, counts.tp + counts.fn
    return (
        ratio(counts.fn.sum(axis=-1), truth.sum(axis=-1)),
        ratio(predicted, predicted.sum(axis=-1, keepdims=True)),
        ratio(truth, truth.sum(axis=-1, keepdims=True)),
    )


def _disagreement(first: Floats, second: Floats) -> Floats:
    """The chance that independent draws from two sets of shares differ."""
    chance: Floats = (first * (1 - second)).sum(axis=-1)
    return chance


def kappa(confusion: Confusion) -> Floats:
    errors, predicted, truth = _shares(confusion.quadrants)
    return 1 - ratio(errors, _disagreement(predicted, truth))


def mcc(confusion: Confusion) -> Floats:
    errors, predicted, truth = _shares(confusion.quadrants)
    spread = np.sqrt(_disagreement(predicted, predicted) * _disagreement(truth, truth))
    return np.clip(ratio(_disagreement(predicted, truth) - errors, spread), -1, 1)


def weighted_kappa(confusion: Confusion, power: int) -> Floats:
    _, predicted, truth = _shares(confusion.quadrants)
    grades = np.arange(confusion.classes)
    distance = np.abs(grades[:, None] - grades).astype(np.float64) ** power
    observed = ratio(
        (confusion.amounts * distance[confusion.predicted, confusion.truth]).sum(axis=-1),
        confusion.amounts.sum(axis=-1),
    )
    return 1 - ratio(observed, (np.einsum("...i,ij->...j", predicted, distance) * truth).sum(axis=-1))
