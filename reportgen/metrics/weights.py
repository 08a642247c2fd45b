"""How much each row counts for, in measures and in their variances."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Weights:
    """A row that stands for n repeats of weight w has the amount n·w and the square n·w².

    Without sampling weights the two are one array; plain rows have neither.
    """

    amount: Floats | None = None
    square: Floats | None = None

    @classmethod
    def of(cls, weight: Floats | None, count: Floats | None) -> "Weights":
        if weight is None:
            return cls(count, count)
        amount = weight if count is None else weight * count
        return cls(amount, amount * weight)

    def __getitem__(self, rows: Integers | Mask | slice) -> "Weights":
        if self.amount is None or self.square is None:
            return self
        amount = self.amount[rows]
        return Weights(amount, amount if self.square is self.amount else self.square[rows])

    def times(self, factor: Floats) -> "Weights":
        if self.amount is None or self.square is None:
            return Weights(factor, factor * factor)
        return Weights(self.amount * factor, self.square * factor * factor)

    def repeated(self, times: int) -> "Weights":
        if self.amount is None or self.square is None:
            return self
        amount = np.tile(self.amount, times)
        return Weights(amount, amount if self.square is self.amount else np.tile(self.square, times))

    def totals(self, groups: Integers, size: int, values: Floats | None = None) -> tuple[Floats, Floats]:
        """By group: the sum of amounts and the sum of squares, each times `values` if given."""

        def total(weights: Floats | None) -> Floats:
            if values is not None:
                weights = values if weights is None else weights * values
            return np.bincount(groups, weights, size).astype(np.float64, copy=False)

        amounts = total(self.amount)
        return amounts, amounts if self.square is self.amount else total(self.square)
