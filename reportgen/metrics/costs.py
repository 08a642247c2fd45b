"""Decisions and their prices in; costs, net benefit and the effect of prevalence out."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Curve, Estimate, Metrics
from reportgen.metrics.catalogue.decisions import (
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
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.curves import curve
from reportgen.metrics.decisions import Resampled
from reportgen.metrics.intervals import point, rescaled, undefined
from reportgen.metrics.measure import Quadrants, ratio
from reportgen.metrics.tally import Steps, Tally

ANY_NUMBER = (-math.inf, math.inf)


def of_class(measure: Callable[[Quadrants], Floats], positive: int) -> Callable[[Confusion], Floats]:
    return lambda confusion: measure(confusion.quadrants)[..., positive]


def quadrant_prices(prices: Floats, positive: int) -> Quadrants:
    negative = 1 - positive
    return Quadrants(
        prices[positive, positive],
        prices[positive, negative],
        prices[negative, positive],
        prices[negative, negative],
    )


def total_cost(counts: Quadrants, prices: Quadrants) -> Floats:
    return counts.tp * prices.tp + counts.fp * prices.fp + counts.fn * prices.fn + counts.tn * prices.tn


def cost_measures(resampled: Resampled, prices: Floats) -> Metrics:
    def per_row(confusion: Confusion) -> Floats:
        return ratio(
            (confusion.amounts * prices[confusion.predicted, confusion.truth]).sum(axis=-1),
            confusion.amounts.sum(axis=-1),
        )

    expected = resampled.estimate(per_row, within=ANY_NUMBER)
    return {
        "total_cost": rescaled(expected, float(resampled.confusion.amounts.sum())),
        "expected_cost": expected,
    }


def _missing_class(resampled: Resampled, positive: int) -> str | None:
    return next(
        (
            need.reason
            for need in (POSITIVES, NEGATIVES)
            if need.amount(resampled.confusion.quadrants)[positive] == 0
        ),
        None,
    )


def normalised_cost(resampled: Resampled, prices: Floats, positive: int, prevalence: float | None) -> Metrics:
    price = quadrant_prices(prices, positive)
    miss, false_alarm = price.fn - price.tp, price.fp - price.tn
    if min(float(miss), float(false_alarm)) < 0:
        return dict.fromkeys(("pcf", "nec"), undefined("an error is priced below the right decision"))

    def pcf(counts: Quadrants) -> Floats:
        share = PREVALENCE.of(counts) if prevalence is None else np.full_like(counts.tp, prevalence)
        return ratio(share * miss, share * miss + (1 - share) * false_alarm)

    def nec(counts: Quadrants) -> Floats:
        return FNR.of(counts) * pcf(counts) + FPR.of(counts) * (1 - pcf(counts))

    free = "no error that can occur costs anything"
    value = float(of_class(pcf, positive)(resampled.confusion))
    return {
        "pcf": undefined(free) if math.isnan(value) else point(value),
        "nec": resampled.estimate(of_class(nec, positive), _missing_class(resampled, positive) or free),
    }


def _at_prevalence(counts: Quadrants, prevalence: Floats | float) -> Quadrants:
    return Quadrants(
        RECALL.of(counts) * prevalence,
        FPR.of(counts) * (1 - prevalence),
        FNR.of(counts) * prevalence,
        SPECIFICITY.of(counts) * (1 - prevalence),
    )


def prevalence_measures(resampled: Resampled, positive: int, prevalence: float) -> Metrics:
    def estimate(measure: Callable[[Quadrants], Floats], if_undefined: str) -> Estimate:
        adjusted = of_class(lambda counts: measure(_at_prevalence(counts, prevalence)), positive)
        return resampled.estimate(adjusted, _missing_class(resampled, positive) or if_undefined)

    return {
        "ppv_at_prevalence": estimate(PRECISION.of, PRECISION.needs[0].reason),
        "npv_at_prevalence": estimate(NPV.of, NPV.needs[0].reason),
    }


def prevalence_curves(counts: Quadrants) -> dict[Literal["ppv", "npv"], Curve]:
    ends = np.geomspace(0.001, 0.02, 6)
    grid = np.concatenate([ends, np.arange(2, 49) / 50, 1 - ends[::-1]])
    adjusted = _at_prevalence(counts, grid)
    heights: dict[Literal["ppv", "npv"], Floats] = {"ppv": PRECISION.of(adjusted), "npv": NPV.of(adjusted)}
    return {name: curve(grid, values) for name, values in heights.items() if np.isfinite(values).all()}


def net_benefit(counts: Quadrants, threshold: Floats | float) -> Floats:
    return ratio(counts.tp - counts.fp * threshold / (1 - threshold), counts.total)


def net_benefit_measure(resampled: Resampled, positive: int, threshold: float) -> Estimate:
    if threshold >= 1:
        return undefined("a threshold of 1 puts an infinite price on a false positive")
    return resampled.estimate(
        of_class(lambda counts: net_benefit(counts, threshold), positive), within=(-math.inf, 1)
    )


def decision_curves(
    probabilities: Tally, grid: Floats, cuts: Floats
) -> dict[Literal["model", "flag_all"], Curve]:
    everything = probabilities.at(np.full(len(grid), -np.inf))[0]
    return {
        "model": curve(grid, net_benefit(probabilities.at(cuts)[0], grid)),
        "flag_all": curve(grid, net_benefit(everything, grid)),
    }


def cost_curve(steps: Steps, corners: Integers) -> Curve:
    """The lower envelope of the cost lines of the ROC hull's corners."""
    pcf = np.linspace(0, 1, 101)
    counts = steps.quadrants(corners)
    return curve(pcf, (np.outer(FNR.of(counts), pcf) + np.outer(FPR.of(counts), 1 - pcf)).min(axis=0))


def cost_line(counts: Quadrants) -> Curve | None:
    ends = np.concatenate([FPR.of(counts), FNR.of(counts)])
    return curve(np.array([0.0, 1.0]), ends) if np.isfinite(ends).all() else None
