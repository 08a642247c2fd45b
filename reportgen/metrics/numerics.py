"""Small numerical tools that the measures share."""

from collections.abc import Callable, Iterator

import numpy as np

from reportgen.arrays import Floats

EPSILON = float(np.finfo(np.float64).eps)
# Scores beyond this are masks or sentinels. They rank as they are, but sums and axes stop here.
LARGEST_SCORE = 1e100
CACHE_SIZED = 1 << 16
# The relative step of a numerical derivative.
NUDGE = 1e-7
# What rounding can leave of a difference that is 0, as a share of its terms.
DUST = 1e-12


def ratio(above: Floats, below: Floats) -> Floats:
    """Division that gives NaN where the denominator is zero."""
    # 0 / 0 is NaN. Where the zeros are scattered, np.where would take five times as long.
    with np.errstate(invalid="ignore"):
        quotient: Floats = np.divide(above * (below != 0), below)
    return quotient


def without_dust(value: float, scale: float = 1) -> float:
    """0 for a value that only rounding keeps from it. `scale` is the size of the terms that it came from."""
    return 0.0 if abs(value) < DUST * scale else value


def dot(*arrays: Floats) -> float:
    """The sum of the product. Unlike BLAS, einsum adds in the same order on any number of cores."""
    return float(np.einsum(",".join("i" * len(arrays)) + "->", *arrays))


def blocks(length: int, width: int = 1) -> Iterator[slice]:
    """Ranges of rows short enough that their temporaries stay in the cache."""
    step = max(1, CACHE_SIZED // width)
    return (slice(start, start + step) for start in range(0, length, step))


def sigmoid(logits: Floats) -> Floats:
    with np.errstate(over="ignore"):
        result = np.exp(-logits)
    result += 1
    return np.reciprocal(result, out=result)


def logit(probabilities: Floats) -> Floats:
    odds = 1 - probabilities
    with np.errstate(divide="ignore"):
        return np.log(np.divide(probabilities, odds, out=odds), out=odds)


def below_the_top(logits: Floats, out: Floats | None = None) -> Floats:
    """Each logit less the highest of its row of data, from an array with one row a class."""
    with np.errstate(over="ignore"):
        gaps: Floats = np.subtract(logits, logits.max(axis=0), out=out)
    return gaps


def softmax(logits: Floats) -> Floats:
    """Of an array with one row a class."""
    result = below_the_top(logits)
    np.exp(result, out=result)
    result /= result.sum(axis=0)
    return result


def root_of_increasing(
    value_and_slope: Callable[[float], tuple[float, float]], start: float, low: float, high: float
) -> float | None:
    """Newton's method, bisecting where a step leaves the bracket. Null if there is no root inside."""
    point, limits = start, (low, high)
    for _ in range(200):
        value, slope = value_and_slope(point)
        low, high = (low, point) if value > 0 else (point, high)
        step = value / slope if slope > 1e-300 else np.inf
        if abs(step) < 1e-5 * min(1, max(abs(point), 1e-3)):
            return point - step  # convergence is quadratic, so this is good to about 1e-10
        if high - low < 1e-9:
            return None if low in limits or high in limits else point
        point = point - step if low < point - step < high else (low + high) / 2
    return None


def first_best(values: Floats) -> int:
    """The first position of the greatest value, taking rounding error for a tie."""
    return int(np.argmax(values >= values.max() - 1e-13 * max(1, abs(values.max()))))
