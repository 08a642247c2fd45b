"""The result of inference: the `Problem`, and how each column becomes an array."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.load.columns import Column, Group, Raw
from reportgen.predictions import Problem

MISSING = -1

Step = Literal["keep", "complement", "negate", "subtract", "confidence"]


@dataclass(frozen=True)
class Coding:
    column: Column
    positions: Mapping[Raw, int]
    """For every distinct cell, the position of its class or slice value, or `MISSING`."""


@dataclass(frozen=True)
class Bands:
    """A number's band is how many edges lie below it. A missing one comes after the last band."""

    column: Column
    edges: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Scoring:
    group: Group
    picks: tuple[int, ...]
    """Positions among the group's numbers: one, one a class in class order, or two to subtract."""
    clip: bool
    """Some probabilities lie a hair outside 0 to 1. Clipping comes before the step."""
    step: Step
    """`subtract` is the first pick less the second. `confidence` complements the rows whose
    predicted class is not the positive one."""


@dataclass(frozen=True, kw_only=True)
class ModelPlan:
    scoring: Scoring | None
    predicted: Coding | None
    """Also given where it does not decide but says whose confidence the score is."""


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A row is left out if one of the codings or numbers is missing in it."""

    cause: str
    codings: tuple[Coding, ...] = ()
    numbers: tuple[Group, ...] = ()
    unmatched: bool = False
    """Or if it has no partner in the labels file."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    problem: Problem
    truth: Coding
    models: tuple[ModelPlan, ...]
    weight: Column | None
    count: Column | None
    id: Column | None
    slices: tuple[Coding | Bands, ...]
    gaps: tuple[Gap, ...]
    """A row counts under the first gap that it has."""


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
