"""Observed against expected rates in bands of probability: the bins of ECE, and the bands that are tested."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate, ScoreBand
from reportgen.lazy import lazy
from reportgen.metrics.calibration import Probabilities
from reportgen.metrics.curves import as_amount
from reportgen.metrics.intervals import (
    NEEDS_ROWS,
    TOO_FEW_CLUSTERS,
    between,
    exact_bounds,
    point,
    proportions,
    undefined,
    widened,
    without_interval,
)
from reportgen.metrics.measure import Basis
from reportgen.metrics.numerics import dot, ratio
from reportgen.metrics.significance import binomial_test, on_few_clusters
from reportgen.metrics.variance import Errors, Z, leverage, t_quantile

EQUAL_EDGES = np.arange(11) / 10
# 1 − 0.7 is a hair above 0.3, and belongs in the bin that 0.3 closes.
EDGE_TOLERANCE = 1e-12
# A tested band expects at least this many rows of its rarer outcome.
LEAST_EXPECTED = 5
# With this share of the rows, it may end short of a round edge.
CROWDED = 0.2


def _mirrored(low: list[float]) -> Floats:
    return np.unique(np.round([0, *low, *(1 - np.array(low)), 1], 9))


def _decades(*steps: float) -> list[float]:
    return [step * 10.0**power for power in range(-6, -1) for step in steps]


ROUND_EDGES = _mirrored([*_decades(1, 2, 5), 0.1, 0.2, 0.3, 0.4, 0.5])
FINE_EDGES = _mirrored([*_decades(1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), *(np.arange(10, 51) / 100)])
IS_ROUND = np.isin(FINE_EDGES, ROUND_EDGES).tolist()


class Band(NamedTuple):
    """The rows with a probability above `lower` and up to `upper`."""

    lower: float
    upper: float
    rows: float
    expected: float
    observed: float
    """Both are rates."""
    row_weight: float
    """What one independent row's worth of evidence weighs here, before any clusters."""
    cluster_effect: float | None = 1
    """Null where the sums by cluster are unknown."""
    df: float = math.inf

    @property
    def effective(self) -> float | None:
        return None if self.cluster_effect is None else self.rows / self.row_weight / self.cluster_effect

    @property
    def p_value(self) -> float | None:
        """Exact and two-sided. Probabilities that differ only make it err safe (Hoeffding 1956)."""
        if (rows := self.effective) is None:
            return None
        return on_few_clusters(binomial_test(self.observed * rows, rows, self.expected), self.df)


def _cuts(edges: Floats) -> Floats:
    return np.concatenate([[-np.inf], edges[1:-1] + EDGE_TOLERANCE, [np.inf]])


def _class_weights(basis: Probabilities) -> Floats:
    """What a positive row, and a negative one, typically weighs."""
    sum_w, sum_w2 = np.array([(side.total, side.above_w2[0]) for side in basis.tally.sides]).T
    return np.where(sum_w > 0, ratio(sum_w2, sum_w), sum_w2.sum() / sum_w.sum())


@dataclass(frozen=True)
class Banded:
    probabilities: Probabilities
    edges: Floats

    @lazy
    def _sums(self) -> Floats:
        """By band: w and w² of positives, then of negatives; w·p; and w·r² and w²·r² of residuals r."""
        tally, cuts = self.probabilities.tally, _cuts(self.edges)
        sums = np.zeros((7, len(cuts) - 1))
        sums[:4] = [-np.diff(part) for side in tally.sides for part in side.reaching(cuts)]
        for outcome, side in zip((1, 0), tally.sides, strict=True):
            for band, (start, end) in enumerate(pairwise(np.searchsorted(side.scores, cuts).tolist())):
                if end > start:
                    scores, sum_w = side.scores[start:end], side.sum_w[start:end]
                    sums[4, band] += dot(scores, sum_w)
                    if tally.weighted or self.probabilities.clustered:
                        squared = np.square(outcome - scores)
                        sums[5:, band] += dot(squared, sum_w), dot(squared, side.sum_w2[start:end])
        return sums

    @lazy
    def band_of_row(self) -> Integers:
        # For so few edges, comparing with each is quicker than a search.
        probability = self.probabilities.by_row[1]
        band = np.zeros(len(probability), np.uint8)
        for cut in _cuts(self.edges)[1:-1]:
            band += probability >= cut
        return band.astype(np.intp)

    @lazy
    def _by_cluster(self) -> Floats | None:
        """Each cluster's weight and residual, in the bands up to each edge: [edge, which, cluster]."""
        rows = self.probabilities.rows
        if rows is None or (clusters := rows.design.clusters) is None:
            return None
        (outcome, probability), size = self.probabilities.by_row, len(rows.design.cluster_weights)
        slots, weights = (self.band_of_row + 1) * size + clusters, rows.design.weights
        sums = np.empty((len(self.edges), 2, size))
        for which, values in enumerate((None, outcome - probability)):
            sums[:, which] = weights.sums(slots, len(self.edges) * size, values).reshape(-1, size)
        for edge in range(1, len(sums)):
            sums[edge] += sums[edge - 1]
        return sums

    @property
    def has_too_few_clusters(self) -> bool:
        return (rows := self.probabilities.rows) is not None and rows.design.has_too_few_clusters

    def band(self, start: int, end: int) -> Band | None:
        """From one edge to another. Null if it has no rows."""
        hits, hit_w2, misses, miss_w2, expected, r2_w, r2_w2 = self._sums[:, start:end].sum(axis=1).tolist()
        if (rows := hits + misses) <= 0:
            return None
        rate, weight = min(expected / rows, 1), 1.0
        if self.probabilities.tally.weighted:
            # Where a class has no row here, its other rows say what one would have weighed.
            of_hit, of_miss = _class_weights(self.probabilities).tolist()
            of_hit, of_miss = hit_w2 / hits if hits else of_hit, miss_w2 / misses if misses else of_miss
            weight = max(of_hit * (1 - rate) + of_miss * rate, r2_w2 / r2_w if r2_w else 0)
        band = Band(float(self.edges[start]), float(self.edges[end]), rows, rate, hits / rows, weight)
        if not self.probabilities.clustered:
            return band
        if self._by_cluster is None:
            return band._replace(cluster_effect=None)
        totals, residuals = self._by_cluster[end] - self._by_cluster[start]
        if hits and misses and r2_w2:
            # The band's own gap is taken out, or a large one would pass for noise between clusters.
            gap = band.observed - rate
            centred = (residuals - totals * gap) * leverage(totals)[0]
            effect = dot(centred, centred) / max(r2_w2 - gap**2 * (hit_w2 + miss_w2), r2_w2 / 20)
        else:  # all of one outcome, so each cluster counts once
            effect = dot(residuals, residuals) / r2_w2 if r2_w2 else dot(totals, totals) / (hit_w2 + miss_w2)
        return band._replace(cluster_effect=max(1, effect), df=leverage(totals)[1])

    @lazy
    def each(self) -> list[Band | None]:
        return [self.band(at, at + 1) for at in range(len(self.edges) - 1)]

    def tails(self) -> Iterator[Band]:
        """The top two, three or more bands together, and the bottom ones, up to half of the rows."""
        last, half = len(self.edges) - 1, self.probabilities.tally.total / 2
        rows = np.append(0, np.cumsum(self._sums[0] + self._sums[2]))
        spans = [(0, end) for end in range(2, last) if rows[end] <= half]
        spans += [(start, last) for start in range(1, last - 1) if rows[start] >= half]
        return filter(None, (self.band(*span) for span in spans))

    def records(self) -> list[ScoreBand]:
        hits, hit_w2, misses, miss_w2 = self._sums[:4]
        return [
            ScoreBand(
                lower=band.lower,
                upper=band.upper,
                rows=as_amount(band.rows),
                mean_score=band.expected,
                observed=_by_cluster(observed, band, self.has_too_few_clusters)
                if self.probabilities.clustered
                else observed,
            )
            for band, observed in zip(self.each, proportions(hits, misses, hit_w2, miss_w2), strict=True)
            if band is not None
        ]


def _by_cluster(observed: Estimate, band: Band, too_few: bool) -> Estimate:
    if (rows := band.effective) is None:
        return without_interval(observed, NEEDS_ROWS)
    if too_few:
        return without_interval(observed, TOO_FEW_CLUSTERS)
    rows = max(rows * (Z / t_quantile(max(band.df, 1))) ** 2, min(rows, band.df + 1))
    low, high = exact_bounds(np.array(band.observed), np.array(rows))
    se = math.sqrt(band.observed * (1 - band.observed) / rows)
    return widened(observed, (float(low), float(high)), "Korn–Graubard, by cluster", se)


def whole(basis: Probabilities) -> Band:
    band = Banded(basis, np.array([0.0, 1.0])).band(0, 1)
    assert band is not None
    return band


def tested(basis: Probabilities) -> Banded:
    """Bands on round edges that are about even in log odds, merged where they would expect too few rows.

    The edges depend on the probabilities alone, so the outcomes cannot pick their own test.
    """
    cuts, (of_hit, of_miss) = _cuts(FINE_EDGES), _class_weights(basis)
    rows = -np.diff(sum(side.reaching(cuts)[0] for side in basis.tally.sides))
    middle = (FINE_EDGES[1:] + FINE_EDGES[:-1]) / 2
    rarer = rows * np.minimum(middle, 1 - middle) / (of_hit * (1 - middle) + of_miss * middle)
    # Rounded, so that rescaling the weights cannot move an edge.
    rarer_below, share_below = (np.cumsum(part).round(9).tolist() for part in (rarer, rows / rows.sum()))
    edges, rarer_taken, share_taken = [0.0], 0.0, 0.0
    places = zip(FINE_EDGES[1:].tolist(), IS_ROUND[1:], rarer_below, share_below, strict=True)
    for edge, is_round, below, share in places:
        has_enough = min(below - rarer_taken, rarer_below[-1] - below) >= LEAST_EXPECTED
        if has_enough and (is_round or share - share_taken >= CROWDED):
            edges.append(edge)
            rarer_taken, share_taken = below, share
    return Banded(basis, np.array([*edges, 1.0]))


@dataclass(frozen=True, kw_only=True)
class Bins(Basis):
    probabilities: Probabilities

    @lazy
    def banded(self) -> Banded:
        return Banded(self.probabilities, EQUAL_EDGES)

    @lazy
    def bands(self) -> list[Band]:
        return list(filter(None, self.banded.each))

    @lazy
    def records(self) -> list[ScoreBand]:
        return self.banded.records()

    @lazy
    def shares(self) -> Floats:
        return np.array([band.rows / self.probabilities.tally.total for band in self.bands])

    @lazy
    def ece(self) -> float:
        return dot(self.shares, np.array([abs(band.observed - band.expected) for band in self.bands]))


def ece(bins: Bins) -> Estimate:
    """Naeini, Cooper and Hauskrecht (2015)."""
    rates = [record.observed for record in bins.records]
    widths = [rate.high - rate.low for rate in rates if rate.low is not None and rate.high is not None]
    if len(widths) < len(rates):
        return without_interval(
            point(bins.ece), TOO_FEW_CLUSTERS if bins.banded.has_too_few_clusters else NEEDS_ROWS
        )
    # From the width of each bin's interval, since a bin that is all one class still has noise.
    noise = np.array(widths) / (2 * Z)
    se = math.sqrt(dot(bins.shares, bins.shares, noise, noise))
    if bins.clustered and (errors := ece_errors(bins)):  # a cluster can move several bins at once
        se = max(se, errors.se * t_quantile(max(errors.df, 1)) / Z)
    # Noise alone gives every bin a gap, so the value runs high by up to this much.
    bias = math.sqrt(2 / math.pi) * dot(bins.shares, noise)
    low, high = max(bins.ece - bias - Z * se, 0), min(bins.ece + Z * se, 1)
    return between(bins.ece, low, high, "normal, widened for the bins’ noise", se=se)


def ece_errors(bins: Bins) -> Errors | None:
    signs = np.sign([band.observed - band.expected if band else 0 for band in bins.banded.each])
    total = bins.probabilities.tally.total
    return bins.probabilities.errors(
        lambda outcome, probability: (
            (signs[bins.banded.band_of_row] * (outcome - probability) - bins.ece) / total
        )
    )


def ece_if_calibrated(bins: Bins) -> Estimate:
    """From the mean absolute deviation of a binomial count (de Moivre 1730; Diaconis and Zabell 1991)."""
    if any(band.effective is None for band in bins.bands):
        return undefined(NEEDS_ROWS)
    rows, rate = np.array([(band.effective, band.expected) for band in bins.bands], dtype=np.float64).T
    rows, rate = np.maximum(rows, 1), np.minimum(rate, 1 - rate)
    above = np.floor(rows * rate) + 1
    special = scipy.special
    log_chance = special.xlogy(above, rate) + special.xlog1py(rows - above + 1, -rate)
    exact = 2 * np.exp(np.minimum(log_chance - special.betaln(above, rows - above + 1), 50)) / rows
    by_normal = np.sqrt(2 / math.pi * rate * (1 - rate) / rows)
    return point(dot(bins.shares, np.where(rows * rate > 1000, by_normal, exact)))
