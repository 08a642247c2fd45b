"""What decisions cost and gain, and what they would be worth at another prevalence."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Curve, Estimate
from reportgen.metrics.agreement import with_worst_row
from reportgen.metrics.confusion import Confusion, Quadrants
from reportgen.metrics.curves import curve
from reportgen.metrics.decisions import BinaryDecisions, Decisions, Formula, of_tables
from reportgen.metrics.intervals import point, undefined
from reportgen.metrics.numerics import ratio
from reportgen.metrics.rates import (
    FNR,
    FPR,
    NEGATIVES,
    NPV,
    POSITIVES,
    PRECISION,
    PREVALENCE,
    RECALL,
    SPECIFICITY,
)
from reportgen.metrics.tables import Share
from reportgen.metrics.tally import Steps, Tally
from reportgen.metrics.variance import Errors

FREE = "no error that can occur costs anything"
PRICED_BELOW = undefined("an error is priced below the right decision")


def quadrant_costs(cost_matrix: Floats, positive: int) -> Quadrants:
    order = [positive, 1 - positive]
    return Quadrants(*cost_matrix[np.ix_(order, order)].ravel())


def total_cost(counts: Quadrants, costs: Quadrants) -> Floats:
    return counts.tp * costs.tp + counts.fp * costs.fp + counts.fn * costs.fn + counts.tn * costs.tn


def _mean_of_cells(decisions: Decisions, by_cell: Floats) -> Formula:
    def mean(confusion: Confusion) -> Floats:
        total = (confusion.sum_w * by_cell[confusion.predicted, confusion.truth]).sum(axis=-1)
        return ratio(total, confusion.sum_w.sum(axis=-1))

    def influence(predicted: Integers, truth: Integers) -> Floats:
        gaps: Floats = by_cell[predicted, truth] - mean(decisions.confusion)
        return gaps / decisions.confusion.total

    return Formula(mean, lambda: influence, within=(-math.inf, math.inf), by_class=False)


def cost(decisions: Decisions, *, per_row: bool) -> Formula | None:
    if decisions.cost_matrix is None:
        return None
    rows = 1 if per_row else decisions.confusion.total
    return _mean_of_cells(decisions, with_worst_row(decisions.cost_matrix) * rows)


def fixed_costs(cost_matrix: Floats, class_sizes: Floats) -> Floats:
    """The total cost of always predicting each class."""
    totals: Floats = (cost_matrix * class_sizes).sum(axis=1)
    return totals


def cheapest_guess(decisions: Decisions, *, per_row: bool) -> float:
    assert decisions.cost_matrix is not None
    cheapest = float(fixed_costs(decisions.cost_matrix, decisions.counts.positives).min())
    return cheapest / decisions.confusion.total if per_row else cheapest


def against_guessing(decisions: Decisions, cost_matrix: Floats) -> tuple[int, Errors | None]:
    """The cheapest fixed decision, and the errors of the model's extra cost per row."""
    always = int(fixed_costs(cost_matrix, decisions.counts.positives).argmin())
    extra = _mean_of_cells(decisions, with_worst_row(cost_matrix) - cost_matrix[always])
    return always, decisions.errors(extra.influence(), by_class=False)


def net_benefit_costs(threshold: float, positive: int) -> Floats:
    """The costs whose mean is the net benefit with its sign turned."""
    cost_matrix = np.zeros((2, 2))
    cost_matrix[positive, positive], cost_matrix[positive, 1 - positive] = -1, threshold / (1 - threshold)
    return cost_matrix


def _of_positive(
    decisions: BinaryDecisions, function: Callable[[Quadrants], Floats], if_undefined: str
) -> Formula:
    counts = decisions.counts.of_class(decisions.positive)
    reason = next((need.reason for need in (POSITIVES, NEGATIVES) if need.total(counts) == 0), if_undefined)
    return of_tables(decisions, lambda tables: function(tables.of_class(decisions.positive)), reason)


def _probability_cost(
    decisions: BinaryDecisions, cost_matrix: Floats
) -> Callable[[Quadrants], Floats] | None:
    """Drummond and Holte (2006). Null if an error costs less than the right decision."""
    costs, stated = quadrant_costs(cost_matrix, decisions.positive), decisions.prevalence
    miss, false_alarm = costs.fn - costs.tp, costs.fp - costs.tn

    def of(counts: Quadrants) -> Floats:
        share = PREVALENCE.of(counts) if stated is None else np.full_like(counts.tp, stated)
        return ratio(share * miss, share * miss + (1 - share) * false_alarm)

    return None if min(float(miss), float(false_alarm)) < 0 else of


def pcf(decisions: BinaryDecisions) -> Estimate | None:
    if decisions.cost_matrix is None:
        return None
    if (of := _probability_cost(decisions, decisions.cost_matrix)) is None:
        return PRICED_BELOW
    value = float(of(decisions.counts.of_class(decisions.positive)))
    return undefined(FREE) if math.isnan(value) else point(value)


def nec(decisions: BinaryDecisions) -> Formula | Estimate | None:
    if decisions.cost_matrix is None:
        return None
    if (of := _probability_cost(decisions, decisions.cost_matrix)) is None:
        return PRICED_BELOW
    return _of_positive(decisions, lambda c: FNR.of(c) * of(c) + FPR.of(c) * (1 - of(c)), FREE)


def nec_of_guessing(decisions: BinaryDecisions) -> float:
    found = pcf(decisions)
    return math.nan if found is None or found.value is None else min(found.value, 1 - found.value)


def _at_prevalence(counts: Quadrants, prevalence: Floats | float) -> Quadrants:
    return Quadrants(
        RECALL.of(counts) * prevalence,
        FPR.of(counts) * (1 - prevalence),
        FNR.of(counts) * prevalence,
        SPECIFICITY.of(counts) * (1 - prevalence),
    )


def at_stated_prevalence(decisions: BinaryDecisions, rate: Share) -> Formula | None:
    if (stated := decisions.prevalence) is None:
        return None
    return _of_positive(
        decisions, lambda counts: rate.of(_at_prevalence(counts, stated)), rate.needs[0].reason
    )


def prevalence_curves(counts: Quadrants) -> dict[Literal["ppv", "npv"], Curve]:
    ends = np.geomspace(0.001, 0.02, 6)
    grid = np.concatenate([ends, np.arange(2, 49) / 50, 1 - ends[::-1]])
    adjusted = _at_prevalence(counts, grid)
    heights: dict[Literal["ppv", "npv"], Floats] = {"ppv": PRECISION.of(adjusted), "npv": NPV.of(adjusted)}
    return {name: curve(grid, values) for name, values in heights.items() if np.isfinite(values).all()}


def net_benefit(counts: Quadrants, threshold: Floats | float) -> Floats:
    """Vickers and Elkin (2006)."""
    return ratio(counts.tp - counts.fp * threshold / (1 - threshold), counts.total)


def net_benefit_at_threshold(decisions: BinaryDecisions) -> Formula | Estimate | None:
    if (threshold := decisions.threshold) is None:
        return None
    if threshold >= 1:
        return undefined("a threshold of 1 puts an infinite price on a false positive")
    formula = _of_positive(decisions, lambda counts: net_benefit(counts, threshold), "")
    return formula._replace(within=(-math.inf, 1), by_class=False)


def net_benefit_of_guessing(decisions: BinaryDecisions) -> float:
    """The better of flagging every row and flagging none."""
    if decisions.threshold is None or decisions.threshold >= 1:
        return math.nan
    costs = fixed_costs(
        net_benefit_costs(decisions.threshold, decisions.positive), decisions.counts.positives
    )
    return 0.0 - float(costs.min()) / decisions.confusion.total


def decision_curves(
    probabilities: Tally, grid: Floats, cuts: Floats
) -> dict[Literal["model", "flag_all"], Curve]:
    everything = probabilities.at(np.full(len(grid), -np.inf))[0]
    return {
        "model": curve(grid, net_benefit(probabilities.at(cuts)[0], grid)),
        "flag_all": curve(grid, net_benefit(everything, grid)),
    }


def cost_curve(steps: Steps, corners: Integers) -> Curve:
    """The lower envelope of the cost lines of the ROC hull's corners (Drummond and Holte 2006)."""
    grid = np.linspace(0, 1, 101)
    counts = steps.quadrants(corners)
    return curve(grid, (np.outer(FNR.of(counts), grid) + np.outer(FPR.of(counts), 1 - grid)).min(axis=0))


def cost_line(counts: Quadrants) -> Curve | None:
    ends = np.array([FPR.of(counts), FNR.of(counts)])
    return curve(np.array([0.0, 1.0]), ends) if np.isfinite(ends).all() else None
