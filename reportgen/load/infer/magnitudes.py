"""Keep weights, counts and costs to sizes whose squares and sums a float can hold."""

import math

from reportgen.errors import InputError
from reportgen.predictions import Problem

# Variances hold fourth powers of the weights, and squares of weight × count × cost.
LARGEST_WEIGHT = 1e60
LARGEST_COUNT = 1e16
SMALLEST_COST, LARGEST_COST = 1e-9, 1e60
LEAST_PREVALENCE = 1e-15


def weight_scale(heaviest: float) -> float:
    """1, or for weights of an extreme size the power of ten that brings the heaviest near 1."""
    if 1 / LARGEST_WEIGHT <= heaviest <= LARGEST_WEIGHT:
        return 1
    return float(f"1e{min(-math.floor(math.log10(heaviest)), 308)}")


def check_magnitudes(problem: Problem) -> None:
    if (stated := problem.settings.prevalence) is not None and stated < LEAST_PREVALENCE:
        raise InputError(f"--prevalence must be at least {LEAST_PREVALENCE:g}, not {stated:g}.")
    largest = 0 if problem.cost_matrix is None else float(abs(problem.cost_matrix).max())
    if largest and not SMALLEST_COST <= largest <= LARGEST_COST:
        raise InputError(
            f"The largest cost or gain is {largest:g}, and must be from {SMALLEST_COST:g} to "
            f"{LARGEST_COST:g}. State the costs in another unit."
        )
