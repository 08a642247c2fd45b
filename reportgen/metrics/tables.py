"""Measures of one class against the rest, computed for all the classes' two-by-two tables at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate
from reportgen.lazy import lazy
from reportgen.metrics import bootstrap, paired
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.decisions import CellInfluence, Decisions, OfMatrix
from reportgen.metrics.intervals import (
    NEEDS_ROWS,
    between,
    effective_rows,
    korn_graubard_rows,
    point,
    proportions,
    undefined,
)
from reportgen.metrics.measure import Basis, Computation
from reportgen.metrics.numerics import NUDGE, ratio
from reportgen.metrics.significance import mcnemar, on_few_clusters
from reportgen.metrics.variance import Errors, leverage


class Need(NamedTuple):
    """A count that must not be zero for a measure to be defined."""

    total: Callable[[Quadrants], Floats]
    reason: str


@dataclass(frozen=True)
class Tables:
    """The tables of some classes. Each measure is worked out for all of them when the first asks."""

    decisions: Decisions
    classes: slice
    shares: Sequence["Share"] = ()
    """These are bounded in one call: with many slices, the calls are what costs."""
    _estimates: dict["OfTable", list[Estimate]] = field(default_factory=dict)

    @lazy
    def counts(self) -> Quadrants:
        return self.decisions.counts.of_class(self.classes)

    @lazy
    def counts_w2(self) -> Quadrants:
        return self.decisions.confusion.quadrants_w2.of_class(self.classes)

    @lazy
    def draws(self) -> Quadrants:
        return bootstrap.redrawn_quadrants(self.counts, self.counts_w2)

    def each_class(self) -> list["OneClass"]:
        indices = range(self.decisions.confusion.classes)[self.classes]
        clustered = self.decisions.clustered
        return [OneClass(clustered=clustered, tables=self, place=at, index=i) for at, i in enumerate(indices)]

    def estimates(self, computation: "OfTable") -> list[Estimate]:
        if computation not in self._estimates:
            if isinstance(computation, Share):
                self._estimates.update(self._proportions(list(dict.fromkeys([computation, *self.shares]))))
            else:
                self._estimates[computation] = self._bootstrapped(computation)
        return self._estimates[computation]

    def _proportions(self, shares: Sequence["Share"]) -> dict["OfTable", list[Estimate]]:
        def hits_and_misses(cells: Quadrants) -> Floats:
            return np.concatenate([share.hits_and_misses(cells) for share in shares], axis=1)

        def by_truth(cells: Quadrants) -> Floats:
            negatives = cells.fp + cells.tn
            return hits_and_misses(Quadrants(cells.positives, negatives, cells.positives, negatives))

        # Where there is no hit or no miss, the rows of its true class say what one would weigh.
        unseen = ratio(by_truth(self.counts_w2), by_truth(self.counts))
        (hits, misses), (hit_w2, miss_w2) = hits_and_misses(self.counts), hits_and_misses(self.counts_w2)
        found = iter(proportions(hits, misses, hit_w2, miss_w2, unseen=unseen))
        return {share: list(islice(found, len(self.counts.tp))) for share in shares}

    def _bootstrapped(self, computation: "OfTable") -> list[Estimate]:
        drawn = computation.of(self.draws)
        if computation.unbounded:  # a draw with an empty denominator has no upper bound
            drawn = np.where(np.isnan(drawn), np.inf, drawn)
        lows, _, highs = bootstrap.percentiles(drawn)
        return [
            undefined("") if math.isnan(value) else between(value, low, high, bootstrap.METHOD)
            for value, low, high in np.column_stack([computation.of(self.counts), lows, highs]).tolist()
        ]


class ClusterSums(NamedTuple):
    """Matrices with a column for each quadrant and the same inner products as the clusters' own sums."""

    plain: Floats
    inflated: Floats
    positive_df: float
    negative_df: float
    are_too_few: bool


@dataclass(frozen=True, kw_only=True)
class OneClass(Basis):
    tables: Tables
    place: int
    index: int
    """Among all the classes."""

    @lazy
    def counts(self) -> Quadrants:
        return self.tables.counts.of_class(self.place)

    def slopes(self, function: Callable[[Quadrants], Floats]) -> Floats:
        """The influence of a row in each quadrant."""
        counts = np.array(self.counts)
        nudges = NUDGE * np.maximum(
            counts, max(self.tables.decisions.row_weights.max(), NUDGE * counts.sum())
        )
        nudged = function(Quadrants(*(counts + np.diag(nudges)).T))
        slopes: Floats = np.nan_to_num((nudged - function(self.counts)) / nudges)
        return slopes

    def by_cell(self, by_quadrant: Floats) -> CellInfluence:
        return lambda predicted, truth: by_quadrant[2 * (predicted != self.index) + (truth != self.index)]

    @lazy
    def cluster_sums(self) -> ClusterSums | None:
        """Only the rows that involve the class are summed, so many classes cost little more than two."""
        rows = self.tables.decisions.rows
        if rows is None or rows.design.clusters is None:
            return None
        totals = rows.design.cluster_weights
        involved = np.flatnonzero((rows.predicted == self.index) | (rows.truth == self.index))
        quadrant = 2 * (rows.predicted[involved] != self.index) + (rows.truth[involved] != self.index)
        slots = quadrant * len(totals) + rows.design.clusters[involved]
        sums = rows.design.weights[involved].sums(slots, 4 * len(totals)).reshape(4, -1)
        rest = totals - sums.sum(axis=0)
        sums[3] = np.where(rest > 1e-12 * totals, rest, 0)
        (of_positives, positive_df), (of_negatives, negative_df) = (
            leverage(sums[side] + sums[side + 2]) for side in (0, 1)
        )
        inflated = sums * np.array([of_positives, of_negatives] * 2)
        return ClusterSums(
            _condensed(sums), _condensed(inflated), positive_df, negative_df, rows.design.has_too_few_clusters
        )


def _condensed(sums: Floats) -> Floats:
    values, vectors = np.linalg.eigh(np.einsum("ic,jc->ij", sums, sums))
    root: Floats = vectors * np.sqrt(np.maximum(values, 0))
    return root.T


class OfTable(Computation[OneClass]):
    """Any function of the four counts."""

    reads = OneClass
    paired_method = OfMatrix.paired_method

    def __init__(self, of: Callable[[Quadrants], Floats], *needs: Need, unbounded: bool = False) -> None:
        self.of, self.needs, self.unbounded = of, needs, unbounded

    def estimate(self, basis: OneClass) -> Estimate:
        estimate = basis.tables.estimates(self)[basis.place]
        if estimate.value is not None:
            return estimate
        lacking = (need.reason for need in self.needs if need.total(basis.counts) == 0)
        return undefined(next(lacking, "its denominator is 0"))

    def errors(self, basis: OneClass) -> Errors | None:
        if (sums := basis.cluster_sums) is None:
            return None
        slopes = basis.slopes(self.of)
        return Errors(sums.inflated @ slopes, 0 if sums.are_too_few else self._df(basis, sums))

    def _df(self, basis: OneClass, sums: ClusterSums) -> float:
        return min(sums.positive_df, sums.negative_df)

    def difference(self, value: float, basis: OneClass, baseline: OneClass) -> paired.Difference | None:
        own, other = (
            side.tables.decisions.errors(side.by_cell(side.slopes(self.of)), by_class=True)
            for side in (basis, baseline)
        )
        if own is None or other is None:
            return None
        return paired.from_errors(value, own.minus(other), self.paired_method)

    def at_random(self, basis: OneClass) -> float:
        return float(self.of(basis.counts.at_random()))


class Share(OfTable):
    """A proportion: the rows that count, and the other rows of its denominator."""

    is_proportion = True

    def __init__(self, hits_and_misses: Callable[[Quadrants], tuple[Floats, Floats]], *needs: Need) -> None:
        self.hits_and_misses = hits_and_misses
        super().__init__(self._share, *needs)

    def _share(self, counts: Quadrants) -> Floats:
        hits, misses = self.hits_and_misses(counts)
        return ratio(hits, hits + misses)

    def effective_rows(self, basis: OneClass) -> float | None:
        """How many independent, unweighted rows would tell as much. Null where the clusters are unknown."""
        counts_w2 = basis.tables.counts_w2.of_class(basis.place)
        sums = np.array([*self.hits_and_misses(basis.counts), *self.hits_and_misses(counts_w2)])
        if not sums.any():
            return 0.0
        share, rows = float(self.of(basis.counts)), float(effective_rows(*sums))
        if not basis.clustered:
            return rows
        errors = self.errors(basis)
        return None if errors is None else min(rows, korn_graubard_rows(share, errors))

    def _df(self, basis: OneClass, sums: ClusterSums) -> float:
        """Of the clusters that make up the denominator."""
        members = sum(self.hits_and_misses(Quadrants(*np.eye(4))))
        spread = float(np.square(sums.plain @ members).sum())
        return float(np.array(basis.counts) @ members) ** 2 / spread - 1 if spread else 0


def errors_are_balanced(basis: OneClass) -> Estimate:
    counts, counts_w2 = basis.counts, basis.tables.counts_w2.of_class(basis.place)
    errors, variance, df = float(counts.fp + counts.fn), float(counts_w2.fp + counts_w2.fn), math.inf
    if basis.clustered:
        if (sums := basis.cluster_sums) is None:
            return undefined(NEEDS_ROWS)
        variance = max(variance, float(np.square(sums.plain @ np.array([0, 1, -1, 0])).sum()))
        df = min(sums.positive_df, sums.negative_df)
    p_value = mcnemar(float(counts.fp - counts.fn), variance, variance / errors if errors else 0)
    return point(on_few_clusters(p_value, df), method="McNemar’s test, continuity-corrected")
