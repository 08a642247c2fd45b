"""The one variance mechanism: weights, counts and clusters are ways of adding up each row's influence.

A row's influence is how far one unit of its weight moves a measure (Hampel 1974). Independent rows add
their squared influences. Clusters first add theirs up, and the sums are squared (Liang and Zeger 1986).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from reportgen.arrays import Floats, Integers, Mask
from reportgen.lazy import lazy
from reportgen.metrics.numerics import dot
from reportgen.metrics.weights import Weights

TAIL = 0.025
Z = 1.959963984540054
# A cluster that holds nearly a whole class would otherwise have its sum divided by 0.
LARGEST_SHARE = 0.9
# With fewer, clusters that happen to agree would make any estimate look certain.
FEWEST_CLUSTERS = 5
# Below this, one cluster holds nearly all that a measure rests on.
LEAST_DF = 0.1
# An average over classes has no interval if more of them than this lie in one cluster each.
MOST_LONE_CLASSES = 0.1


def t_quantile(df: float, tail: float = TAIL) -> float:
    if math.isinf(df):
        return Z if tail == TAIL else -float(scipy.special.ndtri(tail))
    return float(scipy.special.stdtrit(df, 1 - tail))


class Errors(NamedTuple):
    """What each independent unit, a row or a cluster, adds to the error of an estimate."""

    terms: Floats
    df: float
    unseen: float = 0
    """The variance of one more row, of the kind that a small sample may lack."""

    @property
    def se(self) -> float:
        return math.sqrt(dot(self.terms, self.terms))

    def times(self, factor: float) -> "Errors":
        return Errors(self.terms * factor, self.df, self.unseen * factor**2)

    def minus(self, other: "Errors") -> "Errors":
        """Of the difference between two estimates from the same units."""
        return Errors(self.terms - other.terms, min(self.df, other.df), self.unseen + other.unseen)


def of_groups(groups: Iterable[tuple[Floats, Floats, Floats]]) -> Errors:
    """Of weighted, independent rows, from the influence, `sum_w` and `sum_w2` of groups of alike ones.

    A few heavy rows can carry the variance, so its degrees of freedom are Satterthwaite's (1946).
    """
    variance = unevenness = 0.0
    for influence, sum_w, sum_w2 in groups:
        parts = sum_w2 * influence * influence
        variance += float(parts.sum())
        unevenness += dot(parts, parts, sum_w2 / sum_w / sum_w)
    return Errors(np.array([math.sqrt(variance)]), variance**2 / unevenness if unevenness else math.inf)


def leverage(totals: Floats) -> tuple[Floats, float]:
    """From each cluster's weight: the factor for its sum, and the degrees of freedom.

    A large cluster pulls the estimate towards itself, so its sum is too small (Mancl and DeRouen 2001).
    """
    total = float(totals.sum())
    if not total:
        return np.ones(len(totals)), math.inf
    shares = totals / total
    return _inflation(shares), 1 / dot(shares, shares) - 1


def _inflation(shares: Floats) -> Floats:
    factors: Floats = 1 / (1 - np.minimum(shares, LARGEST_SHARE))
    return factors


def pooled_df(by_class: Floats) -> float:
    """Of a measure that conditions on the class: the smaller class's, or a pooled one of many."""
    if len(by_class) <= 2:
        return float(by_class.min())
    if np.mean(by_class < 1) > MOST_LONE_CLASSES:
        return 0.0
    return len(by_class) / float(np.mean(1 / np.maximum(by_class, 1)))


@dataclass(frozen=True)
class Design:
    """How the rows would vary from one sample to the next. Alike rows may stand together as one."""

    weights: Weights
    size: int
    clusters: Integers | None = None
    """Each row's cluster, numbered from 0."""
    classes: Integers | None = None
    """Each row's class, for measures that condition on it."""

    def __getitem__(self, rows: Integers) -> "Design":
        clusters = None if self.clusters is None else np.unique(self.clusters[rows], return_inverse=True)[1]
        return Design(self.weights[rows], len(rows), clusters)

    def given(self, classes: Integers | Mask) -> "Design":
        return replace(self, classes=classes.view(f"i{classes.itemsize}"))

    @lazy
    def cluster_weights(self) -> Floats:
        assert self.clusters is not None
        return np.bincount(self.clusters, self.weights.sum_w).astype(np.float64, copy=False)

    @property
    def has_too_few_clusters(self) -> bool:
        return self.clusters is not None and len(self.cluster_weights) < FEWEST_CLUSTERS

    @property
    def df(self) -> float:
        return self._scaling[1]

    def errors(self, influence: Floats) -> Errors:
        factor, df = self._scaling
        terms = influence * factor
        return Errors(
            terms if self.clusters is None else np.asarray(np.bincount(self.clusters, terms), np.float64), df
        )

    def with_leverage(self, errors: Errors, of_rows: Floats) -> Errors:
        """For a second coefficient, on which a cluster can pull harder than its weight alone would."""
        assert self.clusters is not None
        inflation, df = leverage(self.weights.sums(self.clusters, len(errors.terms), of_rows))
        return Errors(errors.terms * inflation, min(errors.df, df))

    def cluster_effect(self, influence: Floats) -> float:
        """The factor, from 1 up, by which clusters and their few degrees of freedom widen a variance."""
        sum_w2 = self.weights.sum_w2
        plain = dot(influence, influence) if sum_w2 is None else dot(sum_w2, influence, influence)
        errors = self.errors(influence)
        if self.clusters is None or not plain:
            return 1.0
        return max(1.0, errors.se**2 / plain) * (t_quantile(max(errors.df, 1)) / Z) ** 2

    def effective_sizes(self, truth: Integers, classes: int) -> tuple[Floats, float]:
        """The effective number of clusters (Kish 1965) in each class, and in all."""
        _, class_of, weight = self._cells(truth, classes)
        totals, squares = (np.bincount(class_of, part, classes) for part in (weight, weight * weight))
        return totals**2 / np.where(squares > 0, squares, 1), leverage(self.cluster_weights)[1] + 1

    def _cells(self, truth: Integers, classes: int) -> tuple[Integers, Integers, Floats]:
        """Each row's cell of clusters by classes, and each cell's class and weight."""
        assert self.clusters is not None
        cell = self.clusters.astype(np.intp) * classes + truth
        size = len(self.cluster_weights) * classes
        if size > 4 * self.size:
            cells, cell = np.unique(cell, return_inverse=True)
        else:
            cells = np.arange(size)
        return cell, cells % classes, np.bincount(cell, self.weights.sum_w, len(cells)).astype(np.float64)

    @lazy
    def _scaling(self) -> tuple[Floats | float, float]:
        """What multiplies each row's influence, and the degrees of freedom."""
        if self.clusters is None:
            return self._of_independent_rows()
        sum_w = 1.0 if self.weights.sum_w is None else self.weights.sum_w
        inflation, df = leverage(self.cluster_weights)
        df = 0 if self.has_too_few_clusters else df
        if self.classes is None:
            return sum_w * inflation[self.clusters], df
        cell, class_of, weight = self._cells(self.classes, int(self.classes.max()) + 1)
        totals = np.bincount(class_of, weight)
        shares = weight / np.where(totals > 0, totals, 1)[class_of]
        by_class = 1 / np.bincount(class_of, shares * shares)[totals > 0] - 1
        return sum_w * _inflation(shares)[cell], min(pooled_df(by_class), df)

    def _of_independent_rows(self) -> tuple[Floats | float, float]:
        """With the n / (n − 1) of a t test, or of DeLong's method in each class."""
        root = 1.0 if self.weights.sum_w2 is None else np.sqrt(self.weights.sum_w2)
        if self.classes is None:
            rows = self.weights.effective(self.size)
            return root * math.sqrt(rows / max(rows - 1, 1e-9)), rows - 1
        sum_w, sum_w2 = self.weights.totals(self.classes, int(self.classes.max()) + 1)
        correction = 1 / np.sqrt(np.maximum(1 - sum_w2 / np.where(sum_w > 0, sum_w, 1) ** 2, 0.5))
        return root * correction[self.classes], math.inf
