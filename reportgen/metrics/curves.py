"""Reduce a tally to curves and tables whose size does not grow with the rows."""

from collections.abc import Callable, Sequence

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Amount, Curve, Decile, Histogram, Ranking
from reportgen.formatting import round_step
from reportgen.metrics.intervals import effective_rows, exact_bounds, wilson_bounds
from reportgen.metrics.numerics import LARGEST_SCORE
from reportgen.metrics.tally import Steps, Tally

POINTS = 80
BINS = 40


def floats(values: Floats) -> list[float]:
    """Points for drawing need no more than a float32's digits."""
    with np.errstate(divide="ignore"):
        scale = 10.0 ** np.clip(5 - np.floor(np.log10(np.abs(values))), 0, 22)
    rounded: list[float] = (np.rint(values * scale) / scale + 0.0).tolist()
    return rounded


def as_amount(value: float) -> Amount:
    return int(value) if value == round(value) and abs(value) < 2**53 else float(value)


def amounts(values: Floats) -> list[Amount]:
    return [as_amount(value) for value in values.tolist()]


def curve(x: Floats, y: Floats, band: tuple[Floats, Floats] | None = None) -> Curve:
    low, high = (None, None) if band is None else map(floats, band)
    return Curve(x=floats(x), y=floats(y), low=low, high=high)


def _thinned(steps: Steps) -> Integers:
    """Steps spread evenly along both rates, more densely at the top, keeping both ends of a long one."""
    if len(steps.tp) <= 3 * POINTS:
        return np.arange(len(steps.tp))
    shares = np.concatenate([np.linspace(0, 1, POINTS), np.geomspace(1e-4, 0.02, 10)])
    picked = []
    for cumulative in (steps.tp, steps.fp):
        after = np.searchsorted(cumulative, shares * cumulative[-1]).clip(1, len(cumulative) - 1)
        is_long = cumulative[after] - cumulative[after - 1] > cumulative[-1] / (4 * POINTS)
        picked += [after, after[is_long] - 1]
    return np.unique(np.concatenate([[0, len(steps.tp) - 1], *picked]))


def _roc_band(steps: Steps, fpr: Floats, recall: Floats, cluster_effect: float) -> tuple[Floats, Floats]:
    """The outer corners of both rates' Wilson intervals, read off at the curve's own points."""
    positives, negatives = (rows / cluster_effect for rows in steps.effective)
    fpr_low, fpr_high = wilson_bounds(fpr, negatives)
    recall_low, recall_high = wilson_bounds(recall, positives)
    return np.minimum(np.interp(fpr, fpr_high, recall_low, left=0), recall), np.maximum(
        np.interp(fpr, fpr_low, recall_high, right=1), recall
    )


def ranking(steps: Steps, deciles: Sequence[Decile] = (), *, cluster_effect: float | None) -> Ranking | None:
    """Without a known effect of clusters, the ROC curve gets no band."""
    if not (steps.positives and steps.negatives):
        return None
    kept = _thinned(steps)
    tp, fp = steps.tp[kept], steps.fp[kept]
    recall, fpr = tp / steps.positives, fp / steps.negatives
    share = (tp + fp) / (steps.positives + steps.negatives)
    precision = tp[1:] / (tp + fp)[1:]
    if len(kept) == len(steps.tp):
        # Every step is here, so draw the staircase whose area is the average precision.
        stairs = np.column_stack([recall[:-1], recall[1:]]).ravel(), np.repeat(precision, 2)
        is_new = np.append(True, (np.diff(stairs[0]) != 0) | (np.diff(stairs[1]) != 0))
        precision_recall = curve(stairs[0][is_new], stairs[1][is_new])
    else:
        precision_recall = curve(recall, np.append(precision[0], precision))
    lift_at = np.union1d(np.linspace(0.01, 1, 100), [0.005])
    return Ranking(
        roc=curve(
            fpr, recall, None if cluster_effect is None else _roc_band(steps, fpr, recall, cluster_effect)
        ),
        precision_recall=precision_recall,
        gain=curve(share, recall),
        lift=curve(lift_at, np.interp(lift_at, share, recall) / lift_at),
        deciles=list(deciles),
    )


def macro_ranking(rankings: Sequence[Ranking]) -> Ranking:
    """The classes' curves averaged vertically."""
    grid = np.union1d(np.linspace(0, 1, 101), np.geomspace(1e-4, 0.01, 8))

    def mean(name: str, at: Floats) -> Floats:
        parts: list[Curve] = [getattr(each, name) for each in rankings]
        heights: Floats = np.mean([np.interp(at, part.x, part.y) for part in parts], axis=0)
        return heights

    return Ranking(
        roc=curve(np.append(0, grid), np.append(0, mean("roc", grid))),
        precision_recall=curve(grid, mean("precision_recall", grid)),
        gain=curve(grid, mean("gain", grid)),
        lift=curve(grid[grid >= 0.005], mean("lift", grid[grid >= 0.005])),
    )


def deciles(tally: Tally) -> list[Decile]:
    shares = np.arange(1, 11) / 10
    lowest = tally.quantiles(shares)
    if not tally.positives.total or not np.isfinite(lowest[:-1]).all():
        return []
    reached, passed = tally.at(lowest)[0], tally.at(np.nextafter(lowest, np.inf))[0]
    # A tie across a boundary is shared pro rata.
    part = (shares * tally.total - passed.tp - passed.fp) / (reached.tp + reached.fp - passed.tp - passed.fp)
    found = passed.tp + np.clip(part, 0, 1) * (reached.tp - passed.tp)
    gain, within = found / tally.positives.total, np.diff(found, prepend=0)
    lowest[-1] = lowest[-1] if np.isfinite(lowest[-1]) else finite_range(tally)[0]
    rows = tally.total / 10
    return [
        Decile(
            lowest_score=score,
            rows=rows,
            positives=hits,
            rate=min(hits / rows, 1),
            lift=10 * hits / tally.positives.total,
            cumulative_lift=gained / share,
            gain=gained,
        )
        for score, hits, gained, share in np.column_stack([lowest, within, gain, shares]).tolist()
    ]


def finite_range(tally: Tally) -> tuple[float, float]:
    ends = np.concatenate([part for side in tally.sides for part in (side.scores[:2], side.scores[-2:])])
    ends = ends[np.isfinite(ends)].clip(-LARGEST_SCORE, LARGEST_SCORE)
    return (float(ends.min()), float(ends.max())) if len(ends) else (0.0, 0.0)


def round_grid(low: float, high: float, most: int) -> Floats:
    """At most about `most` round numbers that span a range."""
    if high - low <= 1e-12 * max(abs(low), abs(high), 1e-280):
        low, high = low - max(0.5, abs(low) / 2), high + max(0.5, abs(high) / 2)
    factor, power = round_step(high - low, most)
    step = factor * 10.0**power
    multiples = np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1) * factor
    return np.array([float(f"{multiple}e{power}") for multiple in multiples.tolist()])


def shown_range(tally: Tally, *, probabilities: bool) -> tuple[float, float]:
    """All of 0 to 1 for probabilities, unless they crowd near 0, as those of rare events do."""
    low, high = finite_range(tally)
    if not probabilities:
        return low, high
    return 0.0, high if 0 < high < 0.25 else 1.0


def histogram(tally: Tally, *, probabilities: bool) -> Histogram:
    edges = round_grid(*shown_range(tally, probabilities=probabilities), BINS)
    cuts = np.concatenate([[-np.inf], edges[1:-1]])
    positives, negatives = (amounts(-np.diff(side.reaching(cuts)[0], append=0)) for side in tally.sides)
    return Histogram(edges=edges.tolist(), positives=positives, negatives=negatives)


def isotonic(
    probabilities: Tally,
    steps: Steps,
    corners: Integers,
    to_probability: Callable[[Floats], Floats],
    cluster_effect: float | None,
) -> Curve:
    """The reliability curve of Dimitriadis, Gneiting and Jordan (2021). `steps` may hold logits."""
    pools = [np.diff(part[corners])[::-1] for part in (steps.tp, steps.fp, steps.tp_w2, steps.fp_w2)]
    rate = pools[0] / (pools[0] + pools[1])
    starts = to_probability(steps.scores[corners[1:] - 1][::-1])
    ends = np.maximum(probabilities.highest_below(np.append(starts[1:], np.inf)), starts)
    kept = np.unique(np.linspace(0, len(rate) - 1, POINTS).round().astype(np.intp))
    x, y = np.column_stack([starts, ends])[kept].ravel(), np.repeat(rate[kept], 2)
    if cluster_effect is None:
        return curve(x, y)
    low, high = exact_bounds(rate, effective_rows(*pools) / cluster_effect)
    # The true curve rises, so each pool also bounds its neighbours.
    low, high = np.maximum.accumulate(low), np.minimum.accumulate(high[::-1])[::-1]
    return curve(x, y, (np.repeat(low[kept], 2), np.repeat(high[kept], 2)))
