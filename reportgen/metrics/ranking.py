"""The steps of a tally in, the ranking measures out.

Standard errors add up each row's influence on the measure, as DeLong's method does for AUC.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate, Metrics
from reportgen.metrics.catalogue.decisions import NEGATIVES, POSITIVES
from reportgen.metrics.catalogue.ranking import MEASURES
from reportgen.metrics.intervals import (
    between,
    exact_bounds,
    on_logit_scale,
    point,
    rescaled,
    undefined,
)
from reportgen.metrics.numerics import blocks, dot
from reportgen.metrics.tally import Steps

PARTIAL_FPR = 0.1
TOP_SHARE = 0.1


class Area(NamedTuple):
    """A value from 0 to 1, and the variance that the positive and the negative rows each give it."""

    value: float
    from_positives: float
    from_negatives: float
    rows: float
    """The effective size of the smaller side."""
    most_lean: float = 0
    least_lean: float = 0
    """How far the value runs high in a small sample."""

    def estimate(self, method: str) -> Estimate:
        se = math.sqrt(self.from_positives + self.from_negatives)
        return on_logit_scale(self.value, se, method, rows=self.rows, lean=(self.most_lean, self.least_lean))


def _effective(total: float, squares: float) -> float:
    return total**2 / squares if squares else math.inf


def _area(steps: Steps, value: float, positive_spread: float, negative_spread: float) -> Area:
    """Each spread is the sum of squares × influence² over one side."""
    sizes = (
        _effective(steps.positives, steps.tp_squares[-1]),
        _effective(steps.negatives, steps.fp_squares[-1]),
    )
    if min(sizes) < 1.5:
        return Area(value, 0, 0, min(sizes))
    from_positives, from_negatives = (
        spread / (1 - 1 / size)
        for spread, size in zip((positive_spread, negative_spread), sizes, strict=True)
    )
    return Area(value, from_positives, from_negatives, min(sizes))


def _windows(steps: Steps) -> list[slice]:
    """Blocks of steps, each with the cumulative entry before it."""
    return [slice(block.start, block.stop + 1) for block in blocks(len(steps.scores))]


def _midpoints(cumulative: Floats) -> Floats:
    return (cumulative[1:] + cumulative[:-1]) / 2


def placements(steps: Steps, window: slice = slice(None)) -> tuple[Floats, Floats]:
    """At each step: the share of negatives that a positive beats, and of positives that beat a negative."""
    return 1 - _midpoints(steps.fp[window]) / steps.negatives, _midpoints(steps.tp[window]) / steps.positives


def _spread(cumulative_squares: Floats, influence: Floats) -> float:
    return dot(np.diff(cumulative_squares), influence * influence)


def roc_area(steps: Steps) -> Area:
    windows = _windows(steps)
    lost = sum(dot(np.diff(steps.tp[window]), _midpoints(steps.fp[window])) for window in windows)
    value = 1 - lost / steps.positives / steps.negatives
    positive_spread = negative_spread = 0.0
    for window in windows:
        beaten, beating = placements(steps, window)
        positive_spread += _spread(steps.tp_squares[window], beaten - value)
        negative_spread += _spread(steps.fp_squares[window], beating - value)
    return _area(steps, value, positive_spread / steps.positives**2, negative_spread / steps.negatives**2)


def precision_area(steps: Steps) -> Area:
    # Sum the steps: a straight line between two points claims precision that no threshold reaches.
    windows = _windows(steps)
    value = (
        sum(dot(np.diff(steps.tp[w]), steps.tp[w][1:] / (steps.tp[w][1:] + steps.fp[w][1:])) for w in windows)
        / steps.positives
    )
    positive_spread = negative_spread = raised = lowered = 0.0
    for window in reversed(windows):
        # A row moves the precision of every positive at or below it.
        tp, fp = steps.tp[window][1:], steps.fp[window][1:]
        flagged = tp + fp
        leverage = np.diff(steps.tp[window]) / (flagged * flagged)
        raises = raised + np.cumsum((leverage * fp)[::-1])[::-1]
        lowers = lowered + np.cumsum((leverage * tp)[::-1])[::-1]
        raised, lowered = raises[0], lowers[0]
        positive_spread += _spread(steps.tp_squares[window], tp / flagged - value + raises)
        negative_spread += _spread(steps.fp_squares[window], lowers)
    area = _area(steps, value, positive_spread / steps.positives**2, negative_spread / steps.positives**2)
    most, least = _precision_lean(steps, windows[0])
    return area._replace(most_lean=most, least_lean=least)


def _precision_lean(steps: Steps, top: slice) -> tuple[float, float]:
    """The greater and the lesser of two reckonings of how far average precision runs high.

    Each positive counts itself in its precision. And a sample often lacks the few negatives that score
    highest, for which half a negative is put on top. Only the first block of steps matters to either.
    """
    if not steps.negatives:
        return 0.0, 0.0
    tp, fp = steps.tp[top][1:], steps.fp[top][1:]
    flagged, lent = tp + fp, 0.5 * steps.fp_squares[-1] / steps.negatives
    own = dot(np.diff(steps.tp_squares[top]), fp / flagged / flagged) / steps.positives
    unseen = dot(np.diff(steps.tp[top]), tp / flagged - tp / (flagged + lent)) / steps.positives
    return max(own, unseen), min(own, unseen)


def _partial_auc(steps: Steps) -> Estimate:
    limit = PARTIAL_FPR * steps.negatives
    end = int(np.searchsorted(steps.fp, limit)) + 1
    tp, fp = steps.tp[:end].copy(), steps.fp[:end].copy()
    tp_squares, fp_squares = steps.tp_squares[:end].copy(), steps.fp_squares[:end].copy()
    inside = (limit - fp[-2]) / (fp[-1] - fp[-2])
    for cumulative in (tp, fp, tp_squares, fp_squares):
        cumulative[-1] = cumulative[-2] + inside * (cumulative[-1] - cumulative[-2])
    recall = _midpoints(tp) / steps.positives
    mean_recall = dot(np.diff(fp), recall) / limit
    forgone = (tp[-1] / steps.positives - recall) / PARTIAL_FPR
    mean_forgone = tp[-1] / steps.positives - mean_recall
    positive_spread = (
        _spread(tp_squares, 1 - _midpoints(fp) / limit - mean_recall)
        + (steps.tp_squares[-1] - tp_squares[-1]) * mean_recall**2
    )
    negative_spread = (
        _spread(fp_squares, forgone - mean_forgone)
        + (steps.fp_squares[-1] - fp_squares[-1]) * mean_forgone**2
    )
    area = _area(
        steps, mean_recall, positive_spread / steps.positives**2, negative_spread / steps.negatives**2
    )
    chance = PARTIAL_FPR / 2
    scale = 0.5 / (1 - chance)
    return rescaled(area.estimate("influence function, logit scale"), scale, 1 - scale)


def first_best(values: Floats) -> int:
    """The first position of the greatest value, taking rounding error for a tie."""
    return int(np.argmax(values >= values.max() - 1e-13 * max(1, abs(values.max()))))


def youden_j(steps: Steps) -> Floats:
    gap = steps.tp[1:] / steps.positives
    gap -= steps.fp[1:] / steps.negatives
    return gap


def _ks(steps: Steps, gap: Floats) -> Estimate:
    at = first_best(np.abs(gap))
    shares = np.array([steps.tp[at + 1] / steps.positives, steps.fp[at + 1] / steps.negatives])
    rows = np.array(
        [_effective(steps.positives, steps.tp_squares[-1]), _effective(steps.negatives, steps.fp_squares[-1])]
    )
    lows, highs = exact_bounds(shares, rows)
    ahead, behind = (0, 1) if gap[at] >= 0 else (1, 0)
    value = abs(gap[at])
    low = value - math.hypot(shares[ahead] - lows[ahead], highs[behind] - shares[behind])
    high = value + math.hypot(highs[ahead] - shares[ahead], shares[behind] - lows[behind])
    return between(value, max(low, 0), min(high, 1), "difference of two rates at the widest gap")


def _top_decile_lift(steps: Steps) -> Estimate:
    """Lift is the recall of the top tenth over that tenth; the place of the cut is noisy too."""
    total = steps.positives + steps.negatives
    shares = TOP_SHARE * np.array([0.5, 1, 1.5])
    end = int(np.searchsorted(steps.fp, shares[-1] * total)) + 1
    flagged = steps.tp[:end] + steps.fp[:end]
    tp, tp_squares, fp_squares = (
        np.interp(shares * total, flagged, part[:end]).tolist()
        for part in (steps.tp, steps.tp_squares, steps.fp_squares)
    )
    recall, rate_at_cut = tp[1] / steps.positives, (tp[2] - tp[0]) / (TOP_SHARE * total)
    # Any new row widens the top tenth; one inside it also pushes a row out at the cut.
    widens = rate_at_cut * TOP_SHARE
    spread = (
        tp_squares[1] * (1 - recall - rate_at_cut + widens) ** 2
        + (steps.tp_squares[-1] - tp_squares[1]) * (widens - recall) ** 2
        + fp_squares[1] * (widens - rate_at_cut) ** 2
        + (steps.fp_squares[-1] - fp_squares[1]) * widens**2
    )
    se = math.sqrt(max(spread, 0)) / steps.positives if steps.negatives else 0
    rows = _effective(steps.positives, steps.tp_squares[-1])
    return rescaled(on_logit_scale(recall, se, "influence function, logit scale", rows=rows), 1 / TOP_SHARE)


def areas(steps: Steps) -> dict[str, Area]:
    """AUC and average precision, where they are defined."""
    if not steps.positives:
        return {}
    by_key = {"roc_auc": roc_area(steps)} if steps.negatives else {}
    return by_key | {"average_precision": precision_area(steps)}


def area_measures(steps: Steps, by_key: dict[str, Area]) -> Metrics:
    missing = undefined((NEGATIVES if steps.positives else POSITIVES).reason)
    methods = {"roc_auc": "DeLong, logit scale", "average_precision": "influence function, logit scale"}
    return {
        key: by_key[key].estimate(method) if key in by_key else missing for key, method in methods.items()
    }


def measures(steps: Steps, by_key: dict[str, Area]) -> Metrics:
    found = area_measures(steps, by_key)
    if steps.positives:
        found["top_decile_lift"] = _top_decile_lift(steps)
    if steps.positives and steps.negatives:
        gap = youden_j(steps)
        best = float(steps.scores[first_best(gap)])
        found |= {
            "gini": rescaled(found["roc_auc"], 2, -1),
            "partial_auc": _partial_auc(steps),
            "ks": _ks(steps, gap),
            "youden_threshold": point(best)
            if math.isfinite(best)
            else undefined("the best score is infinite"),
        }
    return {measure.key: found.get(measure.key, found["roc_auc"]) for measure in MEASURES}


def mean_area(parts: Sequence[Area], weights: Sequence[float], *, note: str | None = None) -> Estimate:
    """A weighted mean of one-against-the-rest areas.

    A row is a positive for one class and a negative for the others, so the two sides' errors are
    correlated. Adding their standard errors covers any correlation, at no cost in rows.
    """
    shares = np.array(weights) / sum(weights)
    value, from_positives, from_negatives, rows, most_lean, least_lean = np.array(parts).T
    se = math.sqrt(dot(shares, shares, from_positives)) + math.sqrt(dot(shares, shares, from_negatives))
    estimate = on_logit_scale(
        dot(shares, value),
        se,
        "summed class-wise standard errors, logit scale",
        rows=1 / dot(shares, shares, 1 / rows),
        lean=(dot(shares, most_lean), dot(shares, least_lean)),
    )
    return replace(estimate, reason=note)
