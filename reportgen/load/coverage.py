"""Put together a model's `Coverage` from sums by true class, wherever the rows were summed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.load.plan import MISSING, OFF_LIST, Plan
from reportgen.predictions import Coverage, SliceLoss, Slicing


def by_class(plan: Plan, truth: Integers, amounts: Floats | None = None) -> Floats:
    """Sums at each true class, then at the labels that are no class. Rows without a label add nothing."""
    size = len(plan.problem.classes)
    slots = truth.astype(np.intp)
    slots[truth == OFF_LIST], slots[truth == MISSING] = size, size + 1
    return np.bincount(slots, amounts, size + 2)[:-1].astype(np.float64)


@dataclass(frozen=True)
class Totals:
    """By true class, as `by_class` gives them."""

    rows: Floats
    amounts: Floats

    def mean_amounts(self) -> Floats:
        """A class without rows takes the mean of all."""
        means = np.full(len(self.rows), self.amounts.sum() / self.rows.sum())
        np.divide(self.amounts, self.rows, out=means, where=self.rows > 0)
        return means


def unmatched_amounts(plan: Plan, read: Totals, truth: Integers, rows: Floats, amounts: Floats) -> Floats:
    """What the labels file's rows without a prediction weigh, by true class.

    Each entry is a group of those rows. Its amount is NaN where the labels file does not hold it.
    """
    known = ~np.isnan(amounts)
    return by_class(plan, truth[known], amounts[known]) + read.mean_amounts() * by_class(
        plan, truth[~known], rows[~known]
    )


def slice_losses(
    slicing: Slicing, positions: Integers, rows: Floats | None, lost: Floats
) -> Iterator[SliceLoss]:
    """Each entry is a row, or a group of `rows`."""
    sizes, losses = (np.bincount(positions, part, len(slicing.values)).tolist() for part in (rows, lost))
    for value, size, loss in zip(slicing.values, sizes, losses, strict=True):
        if loss:
            yield SliceLoss(slicing.column, value, int(size), int(loss))


def coverage(
    plan: Plan,
    *,
    read: Floats,
    unmatched: Floats,
    unscored: Floats,
    unanswered: Floats,
    slices: Iterable[SliceLoss],
) -> Coverage | None:
    """`unanswered` is without the rows that are unscored."""
    if not (unmatched.any() or unscored.any() or unanswered.any()):
        return None
    nothing, skip = np.zeros_like(read), plan.problem.settings.unanswered == "skip"
    return Coverage(
        total=read + unmatched,
        unscored=unscored + unmatched,
        skipped=unanswered if skip else nothing,
        counted_wrong=nothing if skip else unanswered,
        slices=tuple(slices),
    )
