"""Group nearly equal scores under one key, for rows with a `score`, a `side` and an `amount`.

Scores are first stretched (by the logit, or a signed logarithm) so that both tails are resolved. A coarse
pass then finds where each side's rows lie, and the key gains extra bins there, in proportion to the rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats
from reportgen.load.engines.expressions import Frame, combined, one_if, real, summed

COARSE_PER_UNIT = 32
FINE_PER_UNIT = 512
CROWD_BINS = 2**17
CROWDS = 6
TINY = 1e-300
HUGE = 1e300


@dataclass(frozen=True)
class Grid:
    probabilities: bool
    knots: tuple[float, ...]
    shares: tuple[float, ...]
    """Of the rows between each knot and the next."""


def _stretched(probabilities: bool) -> nw.Expr:
    score = nw.col("score")
    if probabilities:
        return (score.clip(real(TINY)) / (real(1) - score).clip(real(1e-17))).log()
    size = score.abs().clip(real(TINY), real(HUGE)).log() - real(math.log(TINY))
    return nw.when(score < 0).then(real(0) - size).otherwise(size)


def fit_grid(rows: Frame, *, probabilities: bool) -> Grid:
    axis = nw.col("axis")
    keyed = rows.with_columns(axis=_stretched(probabilities)).with_columns(
        key=(axis * COARSE_PER_UNIT).floor()
    )
    coarse = summed(keyed, ["key", "side"], amount=nw.col("amount").sum(), low=axis.min(), high=axis.max())
    if not len(coarse["key"]):
        return Grid(probabilities, (), ())
    side = coarse["side"].astype(np.intp)
    # Each side counts the same, or rare positives would get few bins.
    mass = coarse["amount"] / np.bincount(side, coarse["amount"])[side]
    starts = np.flatnonzero(np.diff(coarse["key"], prepend=-np.inf))
    lows, highs = np.minimum.reduceat(coarse["low"], starts), np.maximum.reduceat(coarse["high"], starts)
    # Rounded, so that the order in which an engine adds cannot move a knot.
    reached = np.append(0, np.cumsum(np.add.reduceat(mass, starts)) / mass.sum()).round(9)
    held = np.searchsorted(reached[1:], np.linspace(0.001, 0.999, CROWDS + 1))
    # A bin that holds many of the rows gets a knot at each end.
    crowded = held[np.diff(reached)[held] > 1 / (4 * CROWDS)]
    before = dict(zip(lows[held].tolist(), reached[held].tolist(), strict=True))
    for at in (*crowded, held[-1]):
        before.setdefault(float(highs[at]), float(reached[at + 1]))
    knots = sorted(before)
    shares: Floats = np.diff([before[knot] for knot in knots])
    return Grid(probabilities, tuple(knots), tuple(shares.tolist()))


def binned_key(rows: Frame, grid: Grid, *, fineness: float = 1, splits: Sequence[float] = ()) -> Frame:
    """Adds a `key` that rises with the score. No bin holds scores from both sides of a split."""
    axis = nw.col("axis")
    crowds = [
        (axis.clip(real(low), real(high)) - real(low)) * real(fineness * CROWD_BINS * share / (high - low))
        for (low, high), share in zip(pairwise(grid.knots), grid.shares, strict=True)
    ]
    key = combined([axis * real(fineness * FINE_PER_UNIT), *crowds]).floor()
    steps = [one_if(nw.col("score") >= real(split)) for split in splits]
    return rows.with_columns(axis=_stretched(grid.probabilities)).with_columns(key=combined([key, *steps]))
