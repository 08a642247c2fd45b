"""The confusion matrix as its filled cells, and each class's two-by-two table."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.lazy import lazy
from reportgen.metrics.weights import Weights

DENSE_UP_TO = 1 << 22


class Quadrants(NamedTuple):
    """One class against the rest. The arrays run over classes, thresholds or bootstrap draws."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @property
    def total(self) -> Floats:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def positives(self) -> Floats:
        return self.tp + self.fn

    @property
    def flagged(self) -> Floats:
        return self.tp + self.fp

    def of_class(self, index: int | slice | Integers) -> "Quadrants":
        return Quadrants(*(part[..., index] for part in self))

    def at_random(self) -> "Quadrants":
        """The tables of a model that flags as many rows, whatever their class."""
        rate, negatives = self.flagged / self.total, self.fp + self.tn
        return Quadrants(
            self.positives * rate, negatives * rate, self.positives * (1 - rate), negatives * (1 - rate)
        )


@dataclass(frozen=True)
class Confusion:
    """Cells in the order of their predicted, then their true class.

    A predicted class of `classes` stands for no answer: a miss of the true class, and no false alarm.
    """

    classes: int
    predicted: Integers
    truth: Integers
    sum_w: Floats
    """One a cell; bootstrap draws add a leading axis."""
    sum_w2: Floats

    @classmethod
    def of(cls, predicted: Integers, truth: Integers, classes: int, weights: Weights) -> "Confusion":
        size = (classes + 1) * classes
        cell: Integers = predicted.astype(np.min_scalar_type(-size))
        cell *= classes
        cell += truth
        if size <= min(DENSE_UP_TO, 100 * len(cell)):
            cells: Integers = np.arange(size)
        else:
            cells, cell = np.unique(cell, return_inverse=True)
        sum_w, sum_w2 = weights.totals(cell, len(cells))
        filled = sum_w > 0
        return cls(classes, cells[filled] // classes, cells[filled] % classes, sum_w[filled], sum_w2[filled])

    @classmethod
    def of_two(cls, counts: Quadrants, counts_w2: Quadrants, positive: int) -> "Confusion":
        negative = 1 - positive
        predicted = np.array([positive, positive, negative, negative])
        truth = np.array([positive, negative, positive, negative])
        return cls.of(predicted, truth, 2, Weights(np.concatenate(counts), np.concatenate(counts_w2)))

    @property
    def is_right(self) -> Mask:
        right: Mask = self.predicted == self.truth
        return right

    @property
    def is_answered(self) -> Mask:
        return self.predicted < self.classes

    @property
    def total(self) -> float:
        return float(self.sum_w.sum())

    def _by_class(self, keys: Integers, among: Mask) -> Floats:
        sum_w = np.atleast_2d(self.sum_w[..., among])
        slots = keys[among] + self.classes * np.arange(len(sum_w))[:, None]
        sums = np.bincount(slots.ravel(), sum_w.ravel(), len(sum_w) * self.classes)
        return sums.astype(np.float64, copy=False).reshape(*self.sum_w.shape[:-1], self.classes)

    @lazy
    def quadrants(self) -> Quadrants:
        """Each class against the rest, along the last axis."""
        right = self.is_right
        tp, fp, fn = (
            self._by_class(self.truth, right),
            self._by_class(self.predicted, ~right & self.is_answered),
            self._by_class(self.truth, ~right),
        )
        if self.classes == 2:
            return Quadrants(tp, fp, fn, tp[..., ::-1])
        total = self.sum_w.sum(axis=-1, keepdims=True)
        tn = total - tp - fp - fn
        # With fractional weights an empty cell would otherwise hold rounding error.
        return Quadrants(tp, fp, fn, np.where(tn > 1e-14 * total, tn, 0))

    @lazy
    def quadrants_w2(self) -> Quadrants:
        return replace(self, sum_w=self.sum_w2).quadrants

    def unseen_cells(self) -> tuple[Integers, Integers]:
        """The empty cells that a larger sample would surely fill, as their predicted and true classes.

        Each class that occurs can be predicted rightly, and can be taken for its neighbour.
        """
        size, present = self.classes, np.unique(self.truth)
        flawless = np.setdiff1d(present, self.truth[~self.is_right])
        needed = np.concatenate([present * size + present, (flawless + 1) % size * size + flawless])
        empty = np.setdiff1d(needed, self.predicted * size + self.truth)
        return empty // size, empty % size

    @lazy
    def with_unseen_cells(self) -> "Confusion":
        """They come last, and so out of order."""
        predicted, truth = self.unseen_cells()
        sums = (np.pad(part, (0, len(truth))) for part in (self.sum_w, self.sum_w2))
        return Confusion(
            self.classes, np.append(self.predicted, predicted), np.append(self.truth, truth), *sums
        )

    @lazy
    def involved(self) -> Integers:
        """The classes of those cells: in a small slice, few. Three at least, as two are a special case."""
        cells = self.with_unseen_cells
        found = np.unique(np.concatenate([cells.predicted, cells.truth, np.arange(3)]))
        return found[found < self.classes]

    @lazy
    def among_involved(self) -> "Confusion":
        """Those cells, with the involved classes numbered from 0."""
        cells, place = self.with_unseen_cells, self.involved.searchsorted
        return Confusion(
            len(self.involved), place(cells.predicted), place(cells.truth), cells.sum_w, cells.sum_w2
        )
