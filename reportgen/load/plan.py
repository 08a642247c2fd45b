"""The result of inference: the `Problem`, and how each column becomes an array."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.arrays import Mask
from reportgen.errors import InputError
from reportgen.load.columns import Column, Group, Raw
from reportgen.predictions import Problem

MISSING = -1
OFF_LIST = -2
"""The position of a label that is none of the classes."""
NO_ANSWER = (MISSING, OFF_LIST)

LEAST_WEIGHT = 1e-140
"""A weight under this, once scaled, counts as 0: its square would."""

NO_OPINION = 0.5
"""A confidence without its class says nothing about either of two classes."""

Step = Literal["keep", "complement", "negate", "subtract", "confidence"]


SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Among:
    """The rows whose cell is one of these, as `Source.levels` gave them."""

    column: Column
    cells: frozenset[Raw]


@dataclass(frozen=True)
class Beyond:
    """The rows whose number stands so to the limit, in its own precision. A missing one never does."""

    column: Column
    sign: str
    limit: float


Condition = Among | Beyond


@dataclass(frozen=True)
class Coding:
    column: Column
    positions: Mapping[Raw, int]
    """For every distinct cell, the position of its class or slice value, or `MISSING` or `OFF_LIST`."""


@dataclass(frozen=True)
class Bands:
    """A number's band is how many edges lie below it. A missing one comes after the last band."""

    column: Column
    edges: tuple[float, ...]
    pooled: tuple[int, ...] = ()
    """Where some are pooled, the position of each band's slice, and then that of the missing numbers."""


@dataclass(frozen=True, kw_only=True)
class Scoring:
    group: Group
    picks: tuple[int, ...]
    """Positions among the group's numbers: one, one a class in class order, or two to subtract."""
    clip: bool
    """Some probabilities lie a hair outside 0 to 1. Clipping comes before the step."""
    step: Step
    """`subtract` is the first pick less the second. `confidence` complements the rows whose
    predicted class is the negative one, and gives `NO_OPINION` to those without an answer."""


@dataclass(frozen=True, kw_only=True)
class Gap:
    """What a row may lack. It has the gap if one of the codings or numbers is missing in it."""

    cause: str
    codings: tuple[Coding, ...] = ()
    positions: tuple[int, ...] = (MISSING,)
    """Those that count as missing in a coding."""
    numbers: tuple[Group, ...] = ()
    unmatched: bool = False
    """Or if it has no partner in the labels file."""
    absent: Mask | None = field(default=None, compare=False)
    """Or if it is among these, which a model's own table lacks."""

    @property
    def lacking(self) -> list[Coding]:
        """The codings in which some row has the gap."""
        return [c for c in self.codings if not set(self.positions).isdisjoint(c.positions.values())]


@dataclass(frozen=True, kw_only=True)
class ModelPlan:
    scoring: Scoring | None
    predicted: Coding | None
    """Also given where it does not decide but says whose confidence the score is."""
    unscored: Gap
    """The rows that are left out because this model has no score for them."""
    unanswered: Gap
    """The rows whose predicted class is missing or off the list."""


@dataclass(frozen=True, kw_only=True)
class Clustering:
    column: Column
    clusters: int
    """Among the rows that are used."""
    missing: int
    """Lines without a value, each a cluster of its own."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    problem: Problem
    truth: Coding
    class_position: Callable[[Raw], int]
    """Codes a true label that the table lacks, as one in the labels file may be."""
    models: tuple[ModelPlan, ...]
    weight: Column | None
    weight_scale: float = 1
    count: Column | None
    repeated_ids: int | None
    clustering: Clustering | None
    slices: tuple[Coding | Bands, ...]
    gaps: tuple[Gap, ...]
    """Why rows are left out. A row counts under the first gap that it has."""

    @property
    def amounts(self) -> Group:
        """The columns whose product is what a row weighs."""
        return tuple(column for column in (self.weight, self.count) if column)


def check_rows_remain(name: str, left_out: Mapping[str, int], used: int, weighty: bool) -> None:
    """`weighty` says that some used row has neither a weight nor a count of 0."""
    if used == 0:
        causes = "; ".join(f"{cause}: {rows:,}" for cause, rows in left_out.items())
        raise InputError(
            f"{name}: every row would be left out ({causes}). "
            "Check that --truth, --score and --pred name the right columns."
        )
    if not weighty:
        raise InputError(f"{name}: every usable row has a weight or count of 0. Check --weight and --count.")
