"""The share of the rows with a true class that a model answered."""

from dataclasses import dataclass

from reportgen.evaluation import Estimate
from reportgen.metrics.intervals import point, undefined
from reportgen.metrics.measure import Basis


@dataclass(frozen=True, kw_only=True)
class Answered(Basis):
    total: float
    unanswered: float


def coverage(basis: Answered) -> Estimate:
    """It has no interval: it says what became of these rows, and estimates nothing."""
    return (
        point(max(1 - basis.unanswered / basis.total, 0))
        if basis.total
        else undefined("the class has no rows")
    )
