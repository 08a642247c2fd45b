"""Tally scores in an engine: exactly while the distinct scores are few, and in bins beyond that."""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.evaluation import Binning
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.binning import Grid, binned_key, fit_grid
from reportgen.load.engines.expressions import AMOUNT, Frame, Sums, split_by, summed
from reportgen.metrics.bands import EDGE_TOLERANCE, EQUAL_EDGES
from reportgen.metrics.equivocal import zone_tolerance
from reportgen.metrics.numerics import logit
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import threshold_probability
from reportgen.metrics.weights import Weights
from reportgen.predictions import ModelSpec, Problem

MOST_EXACT_SCORES = 100_000
MOST_EXACT_GROUPS = 2_000_000
# Several classes or slices share the bins of this many whole tallies.
FULL_TALLIES = 12
METHOD = (
    "fine in both tails and wherever the rows crowd; each class stands at the middle of its own scores in "
    "a bin"
)


@dataclass(frozen=True)
class Scores:
    """A long frame with `score`, `side` (1 for a positive row), `amount` and `square`, and how to group
    it."""

    frame: Frame
    grid: Grid | None
    splits: Sequence[float]
    weighted: bool

    @classmethod
    def survey(
        cls,
        frame: Frame,
        backend: Backend,
        problem: Problem,
        spec: ModelSpec,
        *,
        size: int,
        groups: int,
        weighted: bool,
    ) -> "Scores":
        """`size` is the frame's length, and `groups` the most tallies that one query will ask for."""
        frame = frame.filter(AMOUNT > 0)
        distinct = size if size <= MOST_EXACT_SCORES else backend.distinct(frame.to_native())
        is_exact = distinct <= MOST_EXACT_SCORES and min(size, distinct * groups) <= MOST_EXACT_GROUPS
        lone_logit = spec.score_type == "logit" and problem.positive is not None
        grid = (
            None if is_exact else fit_grid(frame, probabilities=spec.score_type != "raw" and not lone_logit)
        )
        edges = _edges(problem, spec)
        if lone_logit:
            edges = logit(np.array([edge for edge in edges if 0 < edge < 1])).tolist()
        splits = edges if spec.cut is None else [*edges, spec.cut]
        return cls(frame, grid, splits, weighted)

    def bins(self, by: Sequence[str], groups: int, **more: nw.Expr) -> Sums:
        score = nw.col("score")
        if self.grid is None:
            keyed = self.frame.with_columns(key=score)
        else:
            keyed = binned_key(
                self.frame, self.grid, fineness=min(1, FULL_TALLIES / groups), splits=self.splits
            )
        squares = {"square": nw.col("square").sum()} if self.weighted else {}
        return summed(
            keyed,
            [*by, "key", "side"],
            amount=nw.col("amount").sum(),
            low=score.min(),
            high=score.max(),
            **squares,
            **more,
        )

    def binning(self, bins: Sums, by: str) -> Binning | None:
        """The bound is the worst over the tallies: every pair that shares a bin could be in the wrong
        order."""
        if self.grid is None:
            return None
        bound = 0.0
        for _, own in split_by(bins, by):
            # A bin's negatives come just before its positives.
            first = np.flatnonzero(own["key"][1:] == own["key"][:-1])
            low, high = (
                np.minimum(own["low"][first], own["low"][first + 1]),
                np.maximum(own["high"][first], own["high"][first + 1]),
            )
            unsure = float((own["amount"][first] * own["amount"][first + 1])[low < high].sum())
            if unsure:
                bound = max(
                    bound, unsure / float(np.prod(np.bincount(own["side"].astype(np.intp), own["amount"])))
                )
        return Binning(method=METHOD, bins=len(np.unique(bins["key"])), auc_error_bound=bound)


def _middles(bins: Sums) -> Floats:
    """Not the means, whose last digits would depend on the order in which the engine adds."""
    low, high = bins["low"], bins["high"]
    return np.where(low == high, low, np.nan_to_num(low) / 2 + np.nan_to_num(high) / 2)


def to_tally(bins: Sums, amount: str = "amount", square: str = "square") -> Tally:
    return Tally.of(_middles(bins), bins["side"] == 1, Weights(bins[amount], bins.get(square, bins[amount])))


def as_tallied(scores: Floats, is_positive: Mask, bins: Sums) -> Floats:
    """Each score as the tally has it: at the middle of its bin."""
    middles, tallied = _middles(bins), np.empty_like(scores)
    for side in (False, True):
        rows, own = is_positive == side, bins["side"] == side
        at = np.searchsorted(bins["low"][own], scores[rows], side="right") - 1
        tallied[rows] = middles[own][at.clip(0)]
    return tallied


def _edges(problem: Problem, spec: ModelSpec) -> list[float]:
    """Of the calibration bins and the equivocal zone, where a measure changes between two scores."""
    edges: list[float] = [] if spec.score_type == "raw" else (EQUAL_EDGES[1:-1] + EDGE_TOLERANCE).tolist()
    if problem.settings.equivocal is None:
        return edges
    reach = problem.settings.equivocal + zone_tolerance(spec)
    if problem.positive is None:
        return [*edges, 1 / len(problem.classes) + reach]
    centre = spec.cut if spec.score_type == "raw" else threshold_probability(spec)
    return edges if centre is None else [*edges, centre - reach, centre + reach]
