"""Keep weights, counts and costs to sizes whose squares and sums a float can hold."""

import math

from reportgen.arrays import Floats
from reportgen.errors import InputError

# Variances hold fourth powers of the weights, and squares of weight × count × cost.
LARGEST_WEIGHT = 1e60
LARGEST_COUNT = 1e15
SMALLEST_COST, LARGEST_COST = 1e-9, 1e60


def weight_scale(heaviest: float) -> float:
    """1, or for weights of an extreme size the power of ten that brings the heaviest near 1."""
    if 1 / LARGEST_WEIGHT <= heaviest <= LARGEST_WEIGHT:
        return 1
    return float(f"1e{min(-math.floor(math.log10(heaviest)), 308)}")


def check_costs(matrix: Floats | None) -> None:
    largest = 0 if matrix is None else float(abs(matrix).max())
    if largest and not SMALLEST_COST <= largest <= LARGEST_COST:
        raise InputError(
            f"The largest cost or gain is {largest:g}, and must be from {SMALLEST_COST:g} to "
            f"{LARGEST_COST:g}. State the costs in another unit."
        )
