"""What `load` hands on: the settled `Problem`, and its rows as arrays in `Predictions`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Recalibration, Rows, SlicingKind
from reportgen.model_options import ScoreType, ThresholdRule
from reportgen.settings import Settings


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    name: str
    score_type: ScoreType | None
    """Null for labels alone. Two classes with a logit each count as one logit, their difference.
    Reversed scores are negated as they are read, and are then raw ones."""
    decided_by: Literal["threshold", "top_score", "column"] | None
    threshold: float | None
    """For two classes with scores, also where a column decides. Null for raw scores without one, and until
    a rule is applied. It is on the user's scale; scores are compared with `cut`."""
    precision: Literal["float16", "float32", "float64"] = "float64"
    """What the scores came as."""
    bfloat16: bool = False
    """Before they were widened to float32."""
    complemented: bool = False
    """Some or all of the probabilities are 1 − p of what was given."""
    is_reversed: bool = False
    rule: ThresholdRule | None = None
    tuned_on: str | None = None
    """The other sample on which the rule was applied and `recalibration` was fitted."""
    recalibration: Recalibration | None = None

    @property
    def given_as(self) -> ScoreType | None:
        return "reversed" if self.is_reversed else self.score_type

    @property
    def awaits_threshold(self) -> bool:
        return self.rule is not None and self.threshold is None

    def oriented(self, scores: Floats) -> Floats:
        """From the scale on which higher means positive to the user's, or back."""
        return 0 - scores if self.is_reversed else scores

    def cuts(self, thresholds: Floats) -> Floats:
        """What a float64 score must reach to meet each threshold in the scores' own precision."""
        cuts = self._rounded(self.oriented(thresholds))
        if self.complemented:
            # 1 − 0.9 falls just short of 0.1, so the threshold takes the same detour.
            mirrored = self._rounded(np.round(1 - thresholds, 15))
            cuts = np.minimum(cuts, 1 - mirrored)
        return cuts

    def _rounded(self, values: Floats) -> Floats:
        if self.bfloat16:  # which has 8 significant bits
            fractions, exponents = np.frexp(values)
            values = np.ldexp(np.round(fractions * 2**8), exponents - 8)
        return values.astype(self.precision).astype(np.float64)

    @property
    def cut(self) -> float | None:
        return None if self.threshold is None else float(self.cuts(np.array([self.threshold]))[0])


@dataclass(frozen=True, kw_only=True)
class Slicing:
    column: str
    values: tuple[str, ...]
    """In the order shown, which for dates is that of time. Missing cells have a value of their own."""
    kind: SlicingKind = "group"
    rest: tuple[str, ...] = ()
    """The values, last in order, that are no single group, band, period or fold: missing or pooled rows."""
    withheld: str | None = None
    """The pool, if it is itself so small that its measures would show single rows."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Everything that was settled about the input, without its rows."""

    classes: tuple[str, ...]
    positive: int | None
    """A position in `classes`; null for more than two classes."""
    models: tuple[ModelSpec, ...]
    slicings: tuple[Slicing, ...]
    cost_matrix: Floats | None
    """The cost of each cell of the confusion matrix, as [predicted, truth]."""
    reading: tuple[str, ...]
    """What was taken as what, a sentence each."""
    settings: Settings
    """As resolved: given again, they settle the same problem."""


@dataclass(frozen=True)
class SliceLoss:
    column: str
    value: str
    rows: int
    """With a true class, left out or not."""
    lost: int


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """What one model made of the rows with a true class, left out or not, as sums of weights by true class.

    A last entry holds the rows whose true label is none of the classes, as it stands only in rows left out.
    """

    total: Floats
    unscored: Floats
    """Left out, as this model gave no score, or as the labels file's row has no prediction at all."""
    skipped: Floats
    """Left out by --unanswered skip, as this model's predicted class is missing or off the list."""
    counted_wrong: Floats
    """The same rows without that flag."""
    slices: tuple[SliceLoss, ...]
    """Those of which this model left some rows out."""


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """One model's scores and predicted classes."""

    scores: Floats | None
    """Shape (rows,) for two classes, higher meaning positive, and for a confidence among more.
    Otherwise (classes, rows), in the order of the classes. Logits are still logits."""
    predicted: Integers | None
    """Class positions, only where a column decides. No answer is the wrong one of two classes; among
    more, it is the position after the last class."""
    coverage: Coverage | None = None
    """Null if the model answered every row that has a true class."""


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """The rows that are complete for every model. Rows of weight or count 0 are still here."""

    problem: Problem
    rows: Rows
    truth: Integers
    outputs: tuple[Outputs, ...]
    weight: Floats | None
    count: Floats | None
    slices: tuple[Integers, ...]
    """For each slicing, the position of each row's value."""
    clusters: Integers | None = None
    """Each row's cluster, from 0 to `rows.clusters` − 1."""
