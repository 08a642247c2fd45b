"""What measuring hands to the review: the report's numbers, and the tests that its judgements rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reportgen.arrays import Floats
from reportgen.evaluation import Costs, Metrics, Model, Rows, Sample, Slice
from reportgen.metrics.bands import Band
from reportgen.metrics.measure import Basis
from reportgen.predictions import Coverage, Problem


class Sizes(NamedTuple):
    """Effective numbers of rows or, where rows are clustered, of clusters."""

    by_class: Floats
    total: float


class Rate(NamedTuple):
    value: float
    rows: float | None
    """Effective. Null where the clusters' sums are unknown."""


class Calibration(NamedTuple):
    """Observed against expected, for one kind of probability."""

    label: str | None
    """A class among many. Null for the positive class, and for the top probability."""
    whole: Band
    bands: Sequence[Band] = ()
    tails: Sequence[Band] = ()


class Contrast(NamedTuple):
    """A slice's value beside the one that it was tested against. The p-value is two-sided."""

    metric: str
    value: float
    against: float
    p_value: float


@dataclass(frozen=True, kw_only=True)
class MeasuredPart:
    """One model on all the rows, or on one slice."""

    metrics: Metrics
    bases: Sequence[Basis]
    sizes: Sizes
    calibration: Sequence[Calibration] = ()
    """That of the positive class or the top probability comes first."""


@dataclass(frozen=True, kw_only=True)
class MeasuredSlice(MeasuredPart):
    class_sizes: Floats
    recalls: Floats
    rates: Mapping[str, Rate] = field(default_factory=dict)
    score_range: tuple[float, float] | None = None


class Within(NamedTuple):
    """The mean AUC inside a column's slices."""

    metric: str
    value: float
    se: float


@dataclass(frozen=True, kw_only=True)
class Column:
    name: str
    slices: Sequence[MeasuredSlice]
    records: Sequence[Slice]
    largest: int
    """A position among the slices, as are the keys below."""
    rankings: Mapping[int, Contrast]
    """AUC against the other slices; for labels alone, balanced accuracy."""
    rates: Mapping[int, Sequence[Contrast]]
    """Against the largest slice."""
    within: Within | None


@dataclass(frozen=True, kw_only=True)
class MeasuredModel(MeasuredPart):
    record: Model
    """Without the review's marks and words, and without its slices."""
    columns: Sequence[Column] = ()
    recalibration_gain: float | None = None
    """The share of the log loss that Platt scaling would save on other rows; of the top label among many."""
    coverage: Coverage | None = None


@dataclass(frozen=True, kw_only=True)
class MeasuredSample:
    record: Sample
    rows: Rows
    models: Mapping[str, Model]
    """By the name of the judged model that each stands beside."""
    same_rows: bool = False
    """An earlier report of the judged rows themselves."""


@dataclass(frozen=True, kw_only=True)
class Measured:
    problem: Problem
    rows: Rows
    class_sizes: Floats
    costs: Costs | None
    models: Sequence[MeasuredModel]
    samples: Sequence[MeasuredSample] = ()
