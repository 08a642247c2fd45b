"""How much each row counts for, in measures and in their variances."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Weights:
    """A row that stands for n repeats of weight w has a `sum_w` of n·w and a `sum_w2` of n·w².

    Without sampling weights the two are one array; plain rows have neither.
    """

    sum_w: Floats | None = None
    sum_w2: Floats | None = None

    @classmethod
    def of(cls, weight: Floats | None, count: Floats | None) -> "Weights":
        if weight is None:
            return cls(count, count)
        sum_w = weight if count is None else weight * count
        return cls(sum_w, sum_w * weight)

    def __getitem__(self, rows: Integers | Mask | slice) -> "Weights":
        if self.sum_w is None or self.sum_w2 is None:
            return self
        sum_w = self.sum_w[rows]
        return Weights(sum_w, sum_w if self.sum_w2 is self.sum_w else self.sum_w2[rows])

    def times(self, factor: Floats) -> "Weights":
        if self.sum_w is None or self.sum_w2 is None:
            return Weights(factor, factor * factor)
        return Weights(self.sum_w * factor, self.sum_w2 * factor * factor)

    def repeated(self, times: int) -> "Weights":
        if self.sum_w is None or self.sum_w2 is None:
            return self
        sum_w = np.tile(self.sum_w, times)
        return Weights(sum_w, sum_w if self.sum_w2 is self.sum_w else np.tile(self.sum_w2, times))

    def effective(self, rows: int) -> float:
        """The number of plain rows that would tell as much (Kish 1965)."""
        if self.sum_w is None or self.sum_w2 is None:
            return rows
        return float(self.sum_w.sum() ** 2 / self.sum_w2.sum())

    def sums(self, groups: Integers, size: int, values: Floats | None = None) -> Floats:
        """By group, the sum of w, times `values` if given."""
        return _by_group(self.sum_w, groups, size, values)

    def totals(self, groups: Integers, size: int, values: Floats | None = None) -> tuple[Floats, Floats]:
        """The same, and the sum of w²."""
        sum_w = self.sums(groups, size, values)
        return sum_w, sum_w if self.sum_w2 is self.sum_w else _by_group(self.sum_w2, groups, size, values)


def _by_group(weights: Floats | None, groups: Integers, size: int, values: Floats | None) -> Floats:
    if values is not None:
        weights = values if weights is None else weights * values
    return np.bincount(groups, weights, size).astype(np.float64, copy=False)
