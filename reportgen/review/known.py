"""Read an estimate as plain numbers, so that an undefined value or a missing bound is never evidence."""

import math
from typing import NamedTuple

from reportgen.evaluation import Metrics
from reportgen.formatting import number
from reportgen.metrics.significance import two_sided
from reportgen.metrics.variance import Z


class Known(NamedTuple):
    """A missing bound is infinite."""

    value: float
    low: float
    high: float

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    def text(self, digits: int = 3) -> str:
        value, low, high = (number(each, digits) for each in self)
        return f"{value} ({low} to {high})" if self.is_bounded else value

    def within(self, factor: float) -> bool:
        """The whole interval lies within this factor of 1."""
        return 1 / factor <= self.low and self.high <= factor

    def p_value(self, null: float) -> float:
        """Read from the interval, which already allows for weights and clusters."""
        reach = self.value - self.low if null < self.value else self.high - self.value
        return two_sided(Z * (self.value - null) / reach) if reach > 0 else 1.0


def known(metrics: Metrics, key: str) -> Known | None:
    estimate = metrics.get(key)
    if estimate is None or estimate.value is None:
        return None
    low, high = estimate.low, estimate.high
    return Known(estimate.value, -math.inf if low is None else low, math.inf if high is None else high)


def beyond(ratio: float, factor: float) -> bool:
    return not 1 / factor < ratio < factor
