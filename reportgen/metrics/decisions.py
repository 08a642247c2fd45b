"""Measures of the whole confusion matrix: their bootstrap intervals, and each cell's influence on them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate
from reportgen.lazy import lazy
from reportgen.metrics import agreement, bootstrap, paired
from reportgen.metrics.confusion import Confusion, Quadrants
from reportgen.metrics.counts import DecidedRows
from reportgen.metrics.intervals import (
    NEEDS_ROWS,
    TOO_FEW_CLUSTERS,
    Moments,
    between,
    effective_rows,
    korn_graubard_rows,
    point,
    proportion,
    undefined,
)
from reportgen.metrics.measure import Basis, Computation
from reportgen.metrics.numerics import NUDGE, blocks, ratio
from reportgen.metrics.significance import binomial_tail
from reportgen.metrics.variance import LEAST_DF, Design, Errors

CellInfluence = Callable[[Integers, Integers], Floats]
"""The influence of a row with each of these predicted and true classes."""
ONE_AND_THE_SAME = "truth and predictions hold one and the same class"


@dataclass(frozen=True, kw_only=True)
class Decisions(Basis):
    confusion: Confusion
    labels: Sequence[str]
    rows: DecidedRows | None = None
    cost_matrix: Floats | None = None
    ordered: bool = False

    @property
    def counts(self) -> Quadrants:
        return self.confusion.quadrants

    @lazy
    def draws(self) -> bootstrap.Draws:
        return bootstrap.Draws(self.confusion)

    @lazy
    def row_weights(self) -> Floats:
        """What one row of each true class typically weighs."""
        return np.nan_to_num(ratio(self.confusion.quadrants_w2.positives, self.counts.positives))

    @lazy
    def _cell_of_row(self) -> Integers:
        assert self.rows is not None
        cells, classes = self.confusion, self.confusion.classes
        code = self.rows.predicted.astype(np.intp) * classes + self.rows.truth
        return np.searchsorted(cells.predicted * classes + cells.truth, code)

    @lazy
    def _design_by_class(self) -> Design:
        assert self.rows is not None
        return self.rows.design.given(self.rows.truth)

    def errors(self, influence: CellInfluence, *, by_class: bool) -> Errors | None:
        if self.rows is None:
            return None
        cells, (predicted, truth) = self.confusion, self.confusion.unseen_cells()
        seen = influence(cells.predicted, cells.truth)
        # One row, shared among the true classes, moved between their most and least influential cells.
        every, true_class = np.append(seen, influence(predicted, truth)), np.append(cells.truth, truth)
        least, most = np.full(cells.classes, np.inf), np.full(cells.classes, -np.inf)
        np.minimum.at(least, true_class, every)
        np.maximum.at(most, true_class, every)
        moves = np.maximum(most - least, 0) * self.row_weights
        design = self._design_by_class if by_class else self.rows.design
        return design.errors(seen[self._cell_of_row])._replace(unseen=float(moves @ moves) / cells.classes)


@dataclass(frozen=True, kw_only=True)
class BinaryDecisions(Decisions):
    positive: int
    prevalence: float | None = None
    """As stated."""
    threshold: float | None = None
    """As a probability."""


@dataclass(frozen=True, kw_only=True)
class MulticlassDecisions(Decisions):
    pass


D = TypeVar("D", bound=Decisions)


class Formula(NamedTuple):
    """A function of the matrix, and of its bootstrap draws alike."""

    of: Callable[[Confusion], Floats]
    influence: Callable[[], CellInfluence]
    if_undefined: str = ""
    within: tuple[float, float] = (0, 1)
    note: str | None = None
    by_class: bool = True
    """It conditions on the true class."""
    of_tables: Callable[[Quadrants], Floats] | None = None
    """The same function, where the classes' tables are all that it needs."""

    def estimate(self, decisions: Decisions) -> Estimate:
        value = float(self.of(decisions.confusion))
        if math.isnan(value):
            return undefined(self.if_undefined)
        draws = decisions.draws
        drawn = draws.of_tables(self.of_tables) if self.of_tables else draws.of_cells(self.of)
        low, median, high = map(float, bootstrap.percentiles(drawn))
        # Averaged over many small classes, the draws' bias outgrows their spread.
        bias = median - value if decisions.confusion.classes > 2 and 0 < value < 1 else 0
        low, high = max(low - bias, self.within[0]), min(high - bias, self.within[1])
        return between(value, low, high, bootstrap.METHOD, reason=self.note)


def of_tables(
    decisions: Decisions,
    function: Callable[[Quadrants], Floats],
    if_undefined: str = "",
    *,
    within: tuple[float, float] = (0, 1),
    note: str | None = None,
) -> Formula:
    """For any function of the classes' two-by-two tables. Its influence is found numerically.

    Of more than three classes, those that no row involves may be missing from the tables that it is given.
    """
    influence = partial(_numerical_influence, decisions, function)
    return Formula(
        lambda confusion: function(confusion.quadrants),
        influence,
        if_undefined,
        within,
        note,
        of_tables=function,
    )


def _numerical_influence(decisions: Decisions, function: Callable[[Quadrants], Floats]) -> CellInfluence:
    """A row adds to tp of one class, or to fp of one and fn of another, so 3 × classes slopes tell all."""
    involved = decisions.confusion.involved
    counts, classes = decisions.counts.of_class(involved), len(involved)
    start = np.concatenate(counts[:3])
    nudges = NUDGE * np.maximum(start, max(decisions.row_weights.max(), NUDGE * decisions.confusion.total))

    def after(added: Floats) -> Floats:
        tp, fp, fn = np.split(added, 3, axis=-1)
        tn = (tp + fn).sum(axis=-1, keepdims=True) - tp - fp - fn
        return function(Quadrants(counts.tp + tp, counts.fp + fp, counts.fn + fn, counts.tn + tn))

    places = np.arange(len(start))
    nudged = [after((places[block, None] == places) * nudges) for block in blocks(len(places), classes)]
    on_tp, on_fp, on_fn = np.split(np.nan_to_num((np.concatenate(nudged) - function(counts)) / nudges), 3)
    on_fp = np.append(on_fp, 0)  # no answer
    place = involved.searchsorted
    return lambda predicted, truth: np.where(
        predicted == truth, on_tp[place(truth)], on_fp[place(predicted)] + on_fn[place(truth)]
    )


class OfMatrix(Computation[D]):
    """`formula` gives null if the input has no such measure, or an estimate that needs no formula."""

    paired_method = "delta method, paired"

    def __init__(self, reads: type[D], formula: Callable[[D], Formula | Estimate | None]) -> None:
        self.reads, self.formula = reads, formula

    def estimate(self, basis: D) -> Estimate | None:
        formula = self.formula(basis)
        return formula.estimate(basis) if isinstance(formula, Formula) else formula

    def errors(self, basis: D) -> Errors | None:
        formula = self.formula(basis)
        if basis.rows is None or not isinstance(formula, Formula):
            return None
        return basis.errors(formula.influence(), by_class=formula.by_class)


def kappa(decisions: Decisions) -> Formula:
    return of_tables(decisions, agreement.kappa, ONE_AND_THE_SAME, within=(-1, 1))


def mcc(decisions: Decisions) -> Formula:
    lone_class = (decisions.counts.positives > 0).sum() == 1
    reason = "only one class occurs" if lone_class else "only one class was predicted"
    return of_tables(decisions, agreement.mcc, reason, within=(-1, 1))


def weighted_kappa(decisions: Decisions, power: int) -> Formula | None:
    if not decisions.ordered:
        return None
    influence = partial(agreement.weighted_kappa_influence, decisions.confusion, power)
    return Formula(
        partial(agreement.weighted_kappa, power=power), lambda: influence, ONE_AND_THE_SAME, (-1, 1)
    )


class ShareOfRows(Computation[Decisions]):
    """The share of all rows that lie in some of the cells."""

    reads = Decisions
    is_proportion = True
    paired_method = OfMatrix.paired_method

    def __init__(self, counts_in: Callable[[Decisions, Integers, Integers], Floats]) -> None:
        """`counts_in` gives 1 or 0 for each predicted and true class."""
        self._counts_in = counts_in

    def sums(self, decisions: Decisions) -> Floats:
        cells = decisions.confusion
        hit = self._counts_in(decisions, cells.predicted, cells.truth) == 1
        return np.array([part[among].sum() for part in (cells.sum_w, cells.sum_w2) for among in (hit, ~hit)])

    def influence(self, decisions: Decisions) -> CellInfluence:
        total = decisions.confusion.total
        share = float(self.sums(decisions)[0]) / total
        return lambda predicted, truth: (self._counts_in(decisions, predicted, truth) - share) / total

    def estimate(self, basis: Decisions) -> Estimate:
        return proportion(*self.sums(basis))

    def errors(self, basis: Decisions) -> Errors | None:
        return basis.errors(self.influence(basis), by_class=False)

    def difference(self, value: float, basis: Decisions, baseline: Decisions) -> paired.Difference | None:
        if basis.clustered or basis.rows is None or baseline.rows is None:
            return super().difference(value, basis, baseline)
        own, other = (
            self._counts_in(basis, rows.predicted, rows.truth) for rows in (basis.rows, baseline.rows)
        )
        everyone = np.zeros(len(own), np.int8)
        return paired.of_accuracy(Moments.of(own - other, everyone, 1, basis.rows.design.weights))


ACCURACY = ShareOfRows(lambda _, predicted, truth: 1.0 * (predicted == truth))
ERROR_RATE = ShareOfRows(lambda _, predicted, truth: 1.0 * (predicted != truth))
COMMONEST_CLASS = ShareOfRows(
    lambda decisions, _, truth: 1.0 * (truth == decisions.counts.positives.argmax())
)


def commonest_share(decisions: Decisions) -> float:
    sizes = decisions.counts.positives
    return float(sizes.max() / sizes.sum())


def effective_accuracy_rows(decisions: Decisions) -> float | None:
    """How many independent, unweighted rows would tell as much. Null where the clusters' sums are unknown."""
    right = ACCURACY.sums(decisions)
    rows = float(effective_rows(*right))
    if not decisions.clustered:
        return rows
    errors = ACCURACY.errors(decisions)
    return None if errors is None else min(rows, korn_graubard_rows(right[0] / right[:2].sum(), errors))


def accuracy_p_value(decisions: Decisions) -> Estimate:
    if (rows := effective_accuracy_rows(decisions)) is None:
        return undefined(NEEDS_ROWS)
    if decisions.clustered and (errors := ACCURACY.errors(decisions)) and errors.df < LEAST_DF:
        return undefined(TOO_FEW_CLUSTERS)
    right = ACCURACY.sums(decisions)
    chance = binomial_tail(rows * right[0] / right[:2].sum(), rows, commonest_share(decisions))
    return point(chance, method="exact binomial test, one-sided")
