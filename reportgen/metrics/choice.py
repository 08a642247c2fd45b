"""Widen intervals and paired tests for a threshold that a rule chose on the rows that judge it.

The rule might as well have picked any threshold between two ends. How far a measure moves between them is
added to its own error (Woodruff 1952), and the optimism of a best threshold is added on its side.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.evaluation import BestThreshold, Estimate
from reportgen.metrics.confusion import Confusion, Quadrants
from reportgen.metrics.costs import quadrant_costs
from reportgen.metrics.decisions import BinaryDecisions, Decisions
from reportgen.metrics.intervals import NEEDS_ROWS, between, exact_bounds, without_interval
from reportgen.metrics.measure import AnyMeasure, Basis, Computation
from reportgen.metrics.numerics import dot
from reportgen.metrics.paired import Difference
from reportgen.metrics.rules import HELD_RATES, Points
from reportgen.metrics.significance import two_sided
from reportgen.metrics.tables import OfTable, OneClass
from reportgen.metrics.variance import Errors, Z, t_quantile
from reportgen.model_options import ThresholdRule

ALLOWING = "allowing for the choice of threshold"


class End(NamedTuple):
    decisions: BinaryDecisions
    step: float = 0
    """How far the held rate was moved from its target to get here."""


class Allowance(NamedTuple):
    """What the choice adds to one model's side of a paired test."""

    errors: Errors
    optimism: float = 0
    """Add this to the value for what to expect on other rows."""


def errors_of(compute: Computation[Basis], basis: Basis) -> Errors | None:
    """By row or cluster, so that those of two measures, or of two models, can be set against each other."""
    if isinstance(compute, OfTable) and isinstance(basis, OneClass):
        return basis.tables.decisions.errors(basis.by_cell(basis.slopes(compute.of)), by_class=True)
    return compute.errors(basis)


def depends_on_threshold(basis: Basis | None) -> bool:
    return isinstance(basis, Decisions | OneClass)


def _value(measure: AnyMeasure, basis: Basis, decisions: BinaryDecisions) -> float:
    """NaN where it is undefined."""
    if isinstance(measure.compute, OfTable) and isinstance(basis, OneClass):
        return float(measure.compute.of(decisions.counts.of_class(basis.index)))
    found = measure.compute.estimate(decisions)
    return math.nan if found is None or found.value is None else found.value


@dataclass(frozen=True, kw_only=True)
class Choice(Basis):
    """A rule applied to these rows."""

    picked: BinaryDecisions
    is_evaluated: bool
    """If not, the model decides by a threshold from another sample."""
    ends: Sequence[End] = ()
    """Empty where the sums by cluster are not at hand."""
    held: Errors | None = None
    """Of the rate that the rule holds at its target."""
    elsewhere: BinaryDecisions | None = None
    """For a best threshold: the decisions with its optimism taken off."""

    def value(self, measure: AnyMeasure, basis: Basis) -> float:
        return _value(measure, basis, self.picked)

    def _moves(self, measure: AnyMeasure, basis: Basis) -> tuple[list[float], float]:
        """To each end, and to other rows."""
        value = self.value(measure, basis)
        elsewhere = value if self.elsewhere is None else _value(measure, basis, self.elsewhere)
        return [_value(measure, basis, end.decisions) - value for end in self.ends], elsewhere - value

    def widened(self, measure: AnyMeasure, basis: Basis, plain: Estimate) -> Estimate:
        """Never narrower than `plain`, which is the interval for new rows at this very threshold."""
        if plain.value is None or (plain.low is None and plain.high is None):
            return plain
        if not self.ends or (errors := errors_of(measure.compute, basis)) is None:
            return without_interval(plain, NEEDS_ROWS)
        moves, optimism = self._moves(measure, basis)
        if all(abs(move) <= 1e-12 * abs(plain.value) for move in (*moves, optimism)):
            return plain
        spread = errors.se * self.held.se if self.held else 0
        correlation = dot(errors.terms, self.held.terms) / spread if self.held and spread else 0
        bounds = []
        for side, bound in ((-1, plain.low), (1, plain.high)):
            reach = own = math.inf if bound is None else abs(bound - plain.value)
            for end, move in zip(self.ends, moves, strict=True):
                if move * side > 0 and math.isfinite(own):
                    shared = 2 * correlation * np.sign(end.step) * own * move
                    reach = max(reach, math.sqrt(max(own * own + move * move - shared, 0)))
                elif math.isnan(move) and side > 0 and math.isinf(measure.range[1]):
                    reach = math.inf  # a ratio that loses its denominator there
            reach += optimism * side if optimism * side > 0 else 0
            bounds.append(float(np.clip(plain.value + side * reach, *measure.range)))
        se = plain.se
        if se and plain.low is not None and plain.high is not None and plain.high > plain.low:
            se *= (bounds[1] - bounds[0]) / (plain.high - plain.low)
        method = f"{plain.method}, {ALLOWING}"
        return between(plain.value, bounds[0], bounds[1], method, se=se, reason=plain.reason)

    def allowance(self, measure: AnyMeasure, basis: Basis, errors: Errors) -> Allowance | None:
        """`errors` are the measure's at a fixed threshold."""
        moves, optimism = self._moves(measure, basis)
        if not moves or not math.isfinite(sum(moves) + optimism):
            return None
        if self.held is None:
            swing = (moves[1] - moves[0]) / (2 * Z)
            return Allowance(errors._replace(unseen=errors.unseen + swing * swing), optimism)
        # The steeper side, since a block of tied scores lies on one side only.
        slopes = (move / end.step for end, move in zip(self.ends, moves, strict=True) if end.step)
        return Allowance(errors.minus(self.held.times(max(slopes, key=abs, default=0))))


def allowing(plain: Difference, own: Allowance, other: Allowance | None = None) -> Difference:
    """The paired test whose interval holds the plain one, and that one with the optimism taken off."""
    if plain.p_value is None:
        return plain._replace(most_p_value=None)
    errors = own.errors if other is None else own.errors.minus(other.errors)
    optimism = own.optimism - (other.optimism if other else 0)
    df = max(min(errors.df, plain.df), 1)
    se = max(math.sqrt(errors.se**2 + errors.unseen), plain.se or 0) + abs(optimism) / 2 / t_quantile(df)
    if not se:
        return plain
    return plain._replace(
        p_value=max(plain.p_value, two_sided((plain.value + optimism / 2) / se, df)),
        method=f"{plain.method}, {ALLOWING}",
        se=se,
        df=df,
        shift=plain.shift + optimism / 2,
    )


def _recounted(decisions: BinaryDecisions) -> Callable[[Quadrants], BinaryDecisions]:
    """Only their values are read, so the sums of w² need only be of the right size."""
    unit = float(decisions.confusion.sum_w2.sum()) / decisions.confusion.total

    def recounted(counts: Quadrants) -> BinaryDecisions:
        cells = np.array(counts)[:, None]
        confusion = Confusion.of_two(Quadrants(*cells), Quadrants(*cells * unit), decisions.positive)
        return replace(decisions, clustered=False, confusion=confusion, rows=None)

    return recounted


def for_target(
    rule: ThresholdRule, points: Points, decisions: BinaryDecisions, table: OneClass, *, is_evaluated: bool
) -> Choice | None:
    """The ends are the rule's picks for the two bounds of an interval around its target."""
    rate, target, recounted = HELD_RATES[rule.kind], points.share(rule), _recounted(decisions)
    if (rows := rate.effective_rows(table)) == 0:
        return None

    def pick(share: float) -> BinaryDecisions:
        return recounted(points.counts.of_class(points.meeting(rule.kind, share)[0]))

    bounds = () if rows is None else map(float, exact_bounds(np.array(target), np.array(rows)))
    return Choice(
        clustered=decisions.clustered,
        picked=pick(target),
        is_evaluated=is_evaluated,
        ends=[End(pick(bound), bound - target) for bound in bounds],
        held=errors_of(rate, table),  # type: ignore[arg-type]
    )


def for_best(
    rule: ThresholdRule,
    points: Points,
    decisions: BinaryDecisions,
    best: Sequence[BestThreshold],
    cluster_effect: float | None,
) -> Choice:
    choice = Choice(clustered=decisions.clustered, picked=decisions, is_evaluated=True)
    if cluster_effect is None:
        return choice
    matrix, recounted = decisions.cost_matrix, _recounted(decisions)
    costs = None if matrix is None else quadrant_costs(matrix, decisions.positive)
    tp, fp, fn, tn = decisions.counts.of_class(decisions.positive)
    totals, moved = np.array([tp + fn, fp + tn]), np.zeros(2)
    for each in best:
        if each.measure == rule.goal:
            there, here = ([own["recall"], own["fpr"]] for own in (each.cross_fitted, each.measures))
            moved = (np.array(there) - np.array(here)) * totals
    flagged = np.clip(np.array([tp, fp]) + moved, 0, totals)
    places = points.nearly_best(rule, costs, cluster_effect).tolist()
    return replace(
        choice,
        ends=[End(recounted(points.counts.of_class(place))) for place in places],
        elsewhere=recounted(Quadrants(*flagged, *(totals - flagged))),
    )
