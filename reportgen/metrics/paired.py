"""The difference between two models on the same rows, with its interval and its test."""

import math
from typing import NamedTuple

from reportgen.metrics.intervals import Moments
from reportgen.metrics.significance import mcnemar, two_sided
from reportgen.metrics.variance import LEAST_DF, TAIL, Errors, t_quantile

PAIRED_T = "paired t test"
# Below this, a standard error is the dust of arithmetic.
NO_SPREAD = 1e-13


class Difference(NamedTuple):
    value: float
    p_value: float | None
    method: str
    se: float | None = None
    df: float = math.inf
    shift: float = 0
    """Of the interval's centre from the value."""
    reason: str | None = None
    """Why there is no test."""
    most_p_value: float | None = None
    """Without a paired test: the highest p-value that one could give, however the models are correlated."""

    def bounds(self, tail: float = TAIL) -> tuple[float, float] | tuple[None, None]:
        if self.se is None:
            return None, None
        reach = self.se * t_quantile(self.df, tail)
        return self.value + min(self.shift - reach, 0), self.value + max(self.shift + reach, 0)


def from_se(value: float, se: float, df: float, method: str) -> Difference:
    if df < LEAST_DF:
        return Difference(value, None, method, reason="there are too few independent rows or clusters")
    if se >= NO_SPREAD:
        return Difference(value, two_sided(value / se, max(df, 1)), method, se, max(df, 1))
    if abs(value) < NO_SPREAD:
        return Difference(value, 1.0, method)
    return Difference(value, None, method, reason="the difference is the same on every row")


def from_errors(value: float, errors: Errors, method: str) -> Difference:
    return from_se(value, math.sqrt(errors.se**2 + errors.unseen), errors.df, method)


def of_mean(gaps: Moments) -> Difference:
    """From the sums of each row's difference, where the rows themselves are not at hand."""
    return from_se(gaps.mean, gaps.standard_error(gaps.mean), gaps.effective - 1, PAIRED_T)


def of_accuracy(gained: Moments) -> Difference:
    """`gained` is 1 where only the model is right, −1 where only the baseline is, else 0."""
    total = float(gained.sum_w.sum())
    one_row = float(gained.sum_w2.sum()) / total
    net, variance = float(gained.sum_wv.sum()), float(gained.sum_w2v2.sum())
    # Half a row in each cell keeps the interval open when the models agree (Agresti and Min 2005).
    padded = total + 2 * one_row
    se = math.sqrt(max(variance + one_row**2 - net**2 * one_row / padded, 0)) / padded
    method = "McNemar’s test; Agresti–Min interval"
    return Difference(
        net / total, mcnemar(net, variance, one_row), method, se, shift=net / padded - net / total
    )
