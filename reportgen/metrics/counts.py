"""The tallies, cells and sums that an evaluation needs. Rows in memory and engines both reduce to these."""

from dataclasses import dataclass, field

from reportgen.arrays import Floats
from reportgen.evaluation import Binning, Estimate, Recalibration, Rows
from reportgen.metrics.calibration import Losses
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.intervals import Moments
from reportgen.metrics.tally import Steps, Tally
from reportgen.predictions import Problem

# Past this many classes, a slice gets no tally for each of them.
MOST_CLASSES_RANKED_IN_SLICES = 20


@dataclass(frozen=True, kw_only=True)
class Part:
    """One model on all the rows, or on one slice."""

    rows: int
    confusion: Confusion | None
    tallies: tuple[Tally, ...] = ()
    """Of the positive class's scores as they came, or of each class against the rest."""
    losses: Losses | None = None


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
    """The sum of amount × probability, as [true class, scored class]."""
    temperature: Estimate | None = None
    recalibration: Recalibration | None = None


@dataclass(frozen=True, kw_only=True)
class ModelCounts:
    whole: Part
    slices: tuple[dict[int, Part], ...] = ()
    """For each slicing, by the position of the value."""
    top_label: Tally | None = None
    """More than two classes: the top probability, with the rows where that class is true as positives."""
    rightness: Tally | None = None
    """Where a column overrules the scores: the (top) score, with the rows decided rightly as positives."""
    disagreement: float | None = None
    class_scores: ClassScores | None = None
    binning: Binning | None = None


@dataclass(frozen=True, kw_only=True)
class PairCounts:
    """One model against the first, row by row."""

    differences: dict[str, Moments] = field(default_factory=dict)
    """Of the model's value less the baseline's, for accuracy, brier and log_loss."""
    auc_se: float | None = None
    """DeLong's paired standard error. It needs each row's rank, which sums do not give."""


@dataclass(frozen=True, kw_only=True)
class Counts:
    problem: Problem
    rows: Rows
    class_amounts: Floats
    class_squares: Floats
    models: tuple[ModelCounts, ...]
    pairs: tuple[PairCounts, ...]
    """For each model after the first."""
