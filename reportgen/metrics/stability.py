"""The population stability index, and differences between samples that share no rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate, ScoreBins
from reportgen.metrics.intervals import between, point, undefined
from reportgen.metrics.measure import Basis
from reportgen.metrics.numerics import LARGEST_SCORE
from reportgen.metrics.significance import two_sided
from reportgen.metrics.tally import Tally
from reportgen.metrics.variance import Z

TENTHS = np.arange(1, 10) / 10
UNPAIRED = "unpaired, from the two intervals (MOVER)"
# An engine's bin at an edge may fall on either side of it. Up to this share of the rows, that is harmless.
MOST_AT_AN_EDGE = 1e-3
NEAR_A_TENTH = 0.01


@dataclass(frozen=True, kw_only=True)
class Shifted(Basis):
    expected: ScoreBins
    actual: ScoreBins
    caveat: str | None = None


def deciles(tally: Tally, *, negated: bool) -> ScoreBins:
    """`negated` is whether the tally holds minus the scores. The bins are on the scores' own scale."""
    # The lowest score that reaches a tenth is the highest one that over nine tenths reach from the top.
    edges = -tally.quantiles(TENTHS) if negated else tally.quantiles((1 - TENTHS) * (1 + 2e-12))
    return binned(tally, np.unique(edges.clip(-LARGEST_SCORE, LARGEST_SCORE)), negated=negated)


def binned(tally: Tally, edges: Floats, *, negated: bool) -> ScoreBins:
    cuts = -edges if negated else np.nextafter(edges, np.inf)
    reached = np.sum([side.reaching(cuts)[0] for side in tally.sides], axis=0) / tally.total
    rows = tally.total**2 / sum(float(side.above_w2[0]) for side in tally.sides)
    return _from_cumulative(edges, reached if negated else 1 - reached, rows)


def near_deciles(cuts: Floats, below: Floats, rows: float) -> ScoreBins | None:
    """From the share of the rows below each of some ascending cuts: those next to the tenths."""
    inside = (below > 1e-12) & (below < 1 - 1e-12)
    if not inside.any():
        return None
    cuts, below = cuts[inside], below[inside]
    chosen = np.unique(np.searchsorted(below, TENTHS - NEAR_A_TENTH).clip(max=len(cuts) - 1))
    return _from_cumulative(np.nextafter(cuts[chosen], -np.inf), below[chosen], rows)


def _from_cumulative(edges: Floats, up_to: Floats, rows: float) -> ScoreBins:
    shares = np.diff(up_to, prepend=0, append=1)
    return ScoreBins(edges=(edges + 0.0).tolist(), shares=(shares * (shares > 1e-13)).tolist(), rows=rows)


def crowds_an_edge(tally: Tally, edges: Floats) -> bool:
    for side in tally.sides:
        near = np.searchsorted(side.scores, edges)[:, None] + np.arange(-1, 2)
        if side.total and side.sum_w.take(near, mode="clip").max() > MOST_AT_AN_EDGE * tally.total:
            return True
    return False


def terms(expected: ScoreBins, actual: ScoreBins) -> Floats:
    """Each bin's part of the index. An empty bin counts half a row."""
    e, a = (np.array([share or 0.5 / each.rows for share in each.shares]) for each in (expected, actual))
    parts: Floats = (a - e) * np.log(a / e)
    return parts


def psi(basis: Shifted) -> Estimate:
    return point(terms(basis.expected, basis.actual).sum(), reason=basis.caveat)


def alike(shares: Floats, rows: float, other_shares: Floats, other_rows: float) -> float:
    """The p-value of Pearson's test that two samples have the same shares. The index itself runs high."""
    pooled = (shares * rows + other_shares * other_rows) / (rows + other_rows)
    held = pooled > 0
    statistic = ((shares - other_shares)[held] ** 2 / pooled[held]).sum() / (1 / rows + 1 / other_rows)
    return float(scipy.special.chdtrc(max(held.sum() - 1, 1), statistic))


def unpaired(own: Sequence[Estimate], other: Sequence[Estimate]) -> Estimate:
    """The mean of `own` less that of `other`, all independent.

    Its bounds are recovered from theirs (Zou and Donner 2008), which allow for weights and clusters.
    """
    value, down, up = 0.0, 0.0, 0.0
    for sign, estimates in ((1 / len(own), own), (-1 / len(other), other)):
        for each in estimates:
            if each.value is None:
                return undefined(each.reason or "it is undefined")
            below = math.inf if each.low is None else each.value - each.low
            above = math.inf if each.high is None else each.high - each.value
            falls, rises = (below, above) if sign > 0 else (above, below)
            value += sign * each.value
            down, up = math.hypot(down, sign * falls), math.hypot(up, sign * rises)
    if math.isinf(down) and math.isinf(up):
        return point(value, reason="one of the two values has no interval")
    return between(value, value - down, value + up, UNPAIRED)


def p_value(change: Estimate) -> float | None:
    """Two-sided, from the side of the interval that faces 0."""
    bound = change.low if (change.value or 0) > 0 else change.high
    if change.value is None or bound is None:
        return None
    reach = abs(change.value - bound)
    return two_sided(Z * change.value / reach) if reach else None if change.value else 1.0
