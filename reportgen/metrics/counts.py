"""The tallies, cells and sums that an evaluation needs. Rows in memory and engines both reduce to these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Binning, Rows
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.intervals import Moments
from reportgen.metrics.tally import Steps, Tally
from reportgen.metrics.variance import Design
from reportgen.metrics.weights import Weights
from reportgen.predictions import Coverage, Problem

# Past this many classes, a slice gets no tally for each of them.
MOST_CLASSES_RANKED_IN_SLICES = 20
TOP_K = (2, 5)


class Losses(NamedTuple):
    brier: Moments
    log_loss: Moments


# Paired tests and clusters need more than sums: these are the rows themselves, or groups of alike rows,
# in the same order for every model. They are kept only where there are several models or clusters.


class DecidedRows(NamedTuple):
    design: Design
    truth: Integers
    predicted: Integers

    @classmethod
    def of(cls, cells: Confusion) -> "DecidedRows":
        """For a lone model of independent rows, its own cells will do."""
        return cls(Design(Weights(cells.sum_w, cells.sum_w2), len(cells.truth)), cells.truth, cells.predicted)


class ScoredRows(NamedTuple):
    """Behind one tally, whose positives are the rows where `truth` equals `positive`."""

    design: Design
    scores: Floats
    truth: Integers
    positive: int | Integers


class LossRows(NamedTuple):
    design: Design
    truth: Integers
    brier: Floats
    log_loss: Floats


@dataclass(frozen=True, kw_only=True)
class Part:
    """One model on all the rows, or on one slice."""

    rows: int
    confusion: Confusion
    """Of a model that makes no decisions, as if it always predicted the first class."""
    tallies: tuple[Tally, ...] = ()
    """Of the positive class's scores as they came, or of each class against the rest."""
    losses: Losses | None = None
    top_label: Tally | None = None
    """More than two classes: the top probability, with the rows where that class is true as positives."""

    decided_rows: DecidedRows | None = None
    scored_rows: tuple[ScoredRows, ...] = ()
    top_label_rows: ScoredRows | None = None
    loss_rows: Callable[[], LossRows] | None = None
    loss_gaps: dict[str, Moments] = field(default_factory=dict)
    """In place of `loss_rows`: the sums of each row's brier and log_loss less the baseline's."""


class ClassRows(NamedTuple):
    """The scores as they came, with one row of the array for each class."""

    design: Design
    truth: Integers
    scores: Floats
    rivals: Integers
    """How many classes rank above the true one."""


@dataclass(frozen=True, kw_only=True)
class ClassScores:
    """What a score for each of three or more classes adds."""

    pooled: Steps
    """Every class's scores together, for the micro averages."""
    balanced: tuple[Steps, ...]
    """Each class against the rest with every true class weighing the same, for Hand and Till's AUC."""
    top_k: dict[int, Moments]
    """Of 1 where the true class is among the top k, else 0."""
    score_sums: Floats
    """The sum of weight × probability, as [true class, scored class]."""
    rows: ClassRows | None = None


@dataclass(frozen=True, kw_only=True)
class ModelCounts:
    whole: Part
    slices: tuple[dict[int, Part], ...] = ()
    """For each slicing, by the position of the value."""
    correct: Tally | None = None
    """Where a column overrules the scores: the (top) score, with the rows decided rightly as positives."""
    disagreement: float | None = None
    class_scores: ClassScores | None = None
    binning: Binning | None = None
    coverage: Coverage | None = None


@dataclass(frozen=True, kw_only=True)
class Counts:
    problem: Problem
    rows: Rows
    models: tuple[ModelCounts, ...]

    @property
    def clustered(self) -> bool:
        return self.rows.clusters is not None
