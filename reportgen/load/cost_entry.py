"""One line of a costs file, as it is read before the classes are known."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CostEntry:
    predicted: str
    truth: str
    cost: float
    place: str
