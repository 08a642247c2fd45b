"""What the catalogue knows about a measure, and the four counts that decision measures work on."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

import numpy as np

from reportgen.arrays import Floats


class Direction(Enum):
    HIGHER = "higher is better"
    LOWER = "lower is better"
    ZERO = "best at 0"
    ONE = "best at 1"
    NONE = "descriptive"


class Quadrants(NamedTuple):
    """One class against the rest. The arrays run over classes, thresholds or bootstrap draws."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @property
    def total(self) -> Floats:
        return self.tp + self.fp + self.fn + self.tn


class Need(NamedTuple):
    """A count that must not be zero for a measure to be defined."""

    amount: Callable[[Quadrants], Floats]
    reason: str


@dataclass(frozen=True, kw_only=True)
class Measure:
    key: str
    title: str
    formula: str
    meaning: str
    aliases: tuple[str, ...] = ()
    range: tuple[float, float] = (0, 1)
    direction: Direction = Direction.HIGHER
    unit: Literal["number", "p_value", "score", "amount"] = "number"
    """Chooses the rounding."""
    share: Callable[[Quadrants], tuple[Floats, Floats]] | None = None
    """For a proportion: the rows that count, and the other rows of its denominator."""
    compute: Callable[[Quadrants], Floats] | None = None
    """For any other function of the four counts."""
    needs: tuple[Need, ...] = ()

    def of(self, counts: Quadrants) -> Floats:
        """The measure at each position, NaN where it is undefined."""
        if self.share is not None:
            hits, misses = self.share(counts)
            return ratio(hits, hits + misses)
        assert self.compute is not None, f"{self.key} is not a function of the four counts"
        return self.compute(counts)


def ratio(above: Floats, below: Floats) -> Floats:
    """Division that gives NaN where the denominator is zero."""
    return above / np.where(below == 0, np.nan, below)
