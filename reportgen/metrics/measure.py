"""What a measure is: its description, its computation, its no-skill value and its paired test."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final, Generic, Literal, TypeVar

from msgspec.structs import replace

from reportgen.evaluation import Estimate
from reportgen.metrics.intervals import by_cluster
from reportgen.metrics.numerics import without_dust
from reportgen.metrics.paired import Difference, from_errors
from reportgen.metrics.variance import Errors


class Direction(Enum):
    HIGHER = "higher is better"
    LOWER = "lower is better"
    ZERO = "best at 0"
    ONE = "best at 1"
    NONE = "descriptive"


@dataclass(frozen=True, kw_only=True)
class Basis:
    """What a family of measures is computed from, such as a confusion matrix or the steps of a ROC curve."""

    clustered: bool


AT_RANDOM: Final = "at random"
"""As a no-skill value: what the measure's own formula gives for decisions that ignore the rows."""
B = TypeVar("B", bound=Basis)


class Computation(ABC, Generic[B]):
    reads: type[B]
    """A measure is reported wherever the input gives such a basis."""
    is_proportion = False
    allows_for_clusters = False
    """If not, its interval is widened by its `errors`, or dropped where there are none."""
    paired_method = "influence functions, paired"

    @abstractmethod
    def estimate(self, basis: B) -> Estimate | None:
        """Null if this input has no such measure at all."""

    def errors(self, basis: B) -> Errors | None:
        """Null if the measure has no influence function, or the counts do not reach down to the rows."""
        return None

    def at_random(self, basis: B) -> float:
        """The value for a model that decides as often for each class, but at random."""
        raise NotImplementedError

    def difference(self, value: float, basis: B, baseline: B) -> Difference | None:
        """The paired test of a difference between two models on the same rows."""
        own, other = self.errors(basis), self.errors(baseline)
        return (
            None if own is None or other is None else from_errors(value, own.minus(other), self.paired_method)
        )


class Of(Computation[B]):
    """A computation made of plain functions."""

    def __init__(
        self,
        reads: type[B],
        estimate: Callable[[B], Estimate | None],
        errors: Callable[[B], Errors | None] | None = None,
        *,
        is_proportion: bool = False,
        allows_for_clusters: bool = False,
        paired_method: str = Computation.paired_method,
    ) -> None:
        self.reads, self._estimate, self._errors = reads, estimate, errors
        self.is_proportion, self.allows_for_clusters = is_proportion, allows_for_clusters
        self.paired_method = paired_method

    def estimate(self, basis: B) -> Estimate | None:
        return self._estimate(basis)

    def errors(self, basis: B) -> Errors | None:
        return None if self._errors is None else self._errors(basis)


@dataclass(frozen=True, kw_only=True, eq=False)
class Measure(Generic[B]):
    key: str
    title: str
    formula: str
    meaning: str
    compute: Computation[B]
    no_skill: float | Callable[[B], float] | Literal["at random"] | None
    """What a model that knows only the class shares would score. Null where that has no meaning."""
    aliases: tuple[str, ...] = ()
    range: tuple[float, float] = (0, 1)
    direction: Direction = Direction.HIGHER
    unit: Literal["number", "p_value", "score", "amount"] = "number"
    """Chooses the rounding."""
    in_slices: bool = True
    phrase: str = ""
    """The title as it stands inside a sentence, where lowering its first letter would not do."""

    def __post_init__(self) -> None:
        if not (isinstance(self.compute, Computation) and issubclass(self.compute.reads, Basis)):
            raise TypeError(f"{self.key} needs a computation that reads a basis")
        if self.no_skill == AT_RANDOM and type(self.compute).at_random is Computation.at_random:
            raise TypeError(f"{self.key} is no function of a two-by-two table, so it needs its own no_skill")

    @property
    def in_a_sentence(self) -> str:
        return self.phrase or self.title[0].lower() + self.title[1:]

    def estimate(self, basis: B) -> Estimate | None:
        found = self.compute.estimate(basis)
        if found is None or found.value is None:
            return found
        has_interval = found.low is not None or found.high is not None
        if has_interval and basis.clustered and not self.compute.allows_for_clusters:
            found = by_cluster(found, self.compute.errors(basis), self.range, self.compute.is_proportion)
        return (
            found if self.compute.is_proportion or self.unit in ("p_value", "score") else self._dusted(found)
        )

    def _dusted(self, found: Estimate) -> Estimate:
        """A constant prediction has a kappa of 0, not 2.2e-16. A cost's only scale is its own interval."""
        numbers = {"value": found.value, "low": found.low, "high": found.high}
        is_unbounded = self.range == (-math.inf, math.inf)
        scale = max(abs(found.low), abs(found.high)) if is_unbounded and found.low and found.high else 1
        zeros = {name: 0.0 for name, own in numbers.items() if own and not without_dust(own, scale)}
        return replace(found, **zeros) if zeros else found

    def without_skill(self, basis: B) -> float | None:
        if isinstance(self.no_skill, str):
            value: float | None = without_dust(self.compute.at_random(basis))
        else:
            value = self.no_skill(basis) if callable(self.no_skill) else self.no_skill
        return None if value is None or math.isnan(value) else float(value)


AnyMeasure = Measure[Any]
