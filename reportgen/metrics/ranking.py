"""Measures of how scores order the rows, from the steps of their tally.

Standard errors add up each row's influence, as DeLong, DeLong and Clarke-Pearson (1988) do for AUC.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate
from reportgen.lazy import lazy
from reportgen.metrics.counts import ScoredRows
from reportgen.metrics.intervals import between, exact_bounds, on_logit_scale, point, rescaled, undefined
from reportgen.metrics.measure import Basis, Of
from reportgen.metrics.numerics import blocks, dot, first_best
from reportgen.metrics.rates import NEGATIVES, POSITIVES
from reportgen.metrics.tally import Steps
from reportgen.metrics.variance import Design, Errors

PARTIAL_FPR = 0.1
TOP_SHARE = 0.1
INFLUENCE = "influence function, logit scale"


class Stretch(NamedTuple):
    """The influence of a positive and of a negative row in some steps: one number each, or one a step."""

    steps: slice
    positive: Floats | float
    negative: Floats | float


Influence = Iterable[Stretch]


class Area(NamedTuple):
    """A value from 0 to 1, and the variance that the positive and the negative rows each give it."""

    value: float
    from_positives: float
    from_negatives: float
    rows: float
    """The effective size of the smaller side."""
    most_bias: float = 0
    least_bias: float = 0
    """How far the value runs high in a small sample."""

    def estimate(self, method: str) -> Estimate:
        se = math.sqrt(self.from_positives + self.from_negatives)
        return on_logit_scale(self.value, se, method, rows=self.rows, bias=(self.most_bias, self.least_bias))


def _variances(steps: Steps, influence: Influence) -> Floats:
    """Of independent rows: the positives' part, and the negatives'."""
    sums = np.zeros(2)
    for stretch in influence:
        window = _with_start(stretch.steps)
        for side, (sum_w2, values) in enumerate(
            ((steps.tp_w2, stretch.positive), (steps.fp_w2, stretch.negative))
        ):
            if isinstance(values, np.ndarray):
                sums[side] += dot(np.diff(sum_w2[window]), values * values)
            else:
                sums[side] += (sum_w2[window][-1] - sum_w2[window][0]) * values**2
    return sums


def _area(steps: Steps, value: float, influence: Influence) -> Area:
    sizes = np.array(steps.effective)
    if sizes.min() < 1.5:
        return Area(value, 0, 0, float(sizes.min()))
    from_positives, from_negatives = (_variances(steps, influence) / (1 - 1 / sizes)).tolist()
    return Area(value, from_positives, from_negatives, float(sizes.min()))


def _with_start(steps: slice) -> slice:
    """The cumulative entries of these steps, and the one before them."""
    return slice(steps.start, steps.stop + 1)


def _midpoints(cumulative: Floats) -> Floats:
    return (cumulative[1:] + cumulative[:-1]) / 2


def by_step(steps: Steps, influence: Influence) -> Floats:
    """A negative's influence in step i at 2i, and a positive's at 2i + 1."""
    values = np.empty((len(steps.scores), 2))
    for stretch in influence:
        values[stretch.steps, 0], values[stretch.steps, 1] = stretch.negative, stretch.positive
    return values.ravel()


def places_in(steps: Steps, rows: ScoredRows) -> Integers:
    """Each row's position in the result of `by_step`."""
    order = np.argsort(rows.scores)
    ordered, last = rows.scores[order], len(steps.scores) - 1
    # In sorted order each step's rows lie together, which is far quicker than a search for each row.
    sizes = np.diff(np.searchsorted(ordered, steps.scores[::-1]), append=len(order))
    places = np.empty(len(order), np.intp)
    places[order] = np.repeat(np.arange(2 * last, -1, -2), sizes)
    places += rows.truth == rows.positive
    return places


@dataclass(frozen=True, kw_only=True)
class Ranked(Basis):
    steps: Steps
    rows: ScoredRows | None = None

    @property
    def lacking(self) -> Estimate | None:
        """The answer of a measure that needs both classes, if one is missing."""
        if self.steps.positives and self.steps.negatives:
            return None
        return undefined((NEGATIVES if self.steps.positives else POSITIVES).reason)

    @property
    def prevalence(self) -> float:
        return self.steps.positives / (self.steps.positives + self.steps.negatives)

    @lazy
    def roc(self) -> Area | None:
        return None if self.lacking else roc_area(self.steps)

    @lazy
    def precision(self) -> Area | None:
        return precision_area(self.steps) if self.steps.positives else None

    @lazy
    def corners(self) -> Integers:
        return hull(self.steps)

    @lazy
    def widest_gaps(self) -> tuple[int, int]:
        """The steps at which recall less the false-positive rate is highest, and is furthest from 0."""
        gap = self.steps.tp[1:] / self.steps.positives
        gap -= self.steps.fp[1:] / self.steps.negatives
        return first_best(gap), first_best(np.abs(gap, out=gap))

    @lazy
    def rows_by_step(self) -> tuple[Design, Integers]:
        assert self.rows is not None
        return self.rows.design.given(self.rows.truth == self.rows.positive), places_in(self.steps, self.rows)

    def errors(self, influence: Influence) -> Errors | None:
        if self.rows is None:
            return None
        design, places = self.rows_by_step
        return design.errors(by_step(self.steps, influence)[places])

    @lazy
    def cluster_effect(self) -> float | None:
        """On the AUC, which stands for the whole curve. Null where the clusters' sums are unknown."""
        if not self.clustered or self.lacking:
            return 1.0
        if self.rows is None:
            return None
        design, places = self.rows_by_step
        if self.roc is not None and self.roc.value in (0, 1):  # no row has any influence
            sizes = design.effective_sizes(places & 1, 2)[0]
            return max(1.0, float((np.array(self.steps.effective) / sizes).max()))
        return design.cluster_effect(by_step(self.steps, auc_influence(self))[places])


def of_ranking(
    estimate: Callable[[Ranked], Estimate],
    influence: Callable[[Ranked], Influence] | None = None,
    *,
    needs_negatives: bool = True,
    paired_method: str = Of.paired_method,
) -> Of[Ranked]:
    """The functions are called only where the classes that they need occur."""

    def checked(ranked: Ranked) -> Estimate:
        lacking = ranked.lacking if needs_negatives or not ranked.steps.positives else None
        return lacking or estimate(ranked)

    def errors(ranked: Ranked) -> Errors | None:
        return None if influence is None else ranked.errors(influence(ranked))

    return Of(Ranked, checked, errors, paired_method=paired_method)


def roc_area(steps: Steps) -> Area:
    windows = map(_with_start, blocks(len(steps.scores)))
    lost = sum(dot(np.diff(steps.tp[window]), _midpoints(steps.fp[window])) for window in windows)
    value = 1 - lost / steps.positives / steps.negatives
    return _area(steps, value, roc_influence(steps, value))


def roc_influence(steps: Steps, value: float) -> Iterator[Stretch]:
    """From the share of negatives that a positive beats, and of positives that beat a negative."""
    for block in blocks(len(steps.scores)):
        beaten = 1 - _midpoints(steps.fp[_with_start(block)]) / steps.negatives
        beating = _midpoints(steps.tp[_with_start(block)]) / steps.positives
        yield Stretch(block, (beaten - value) / steps.positives, (beating - value) / steps.negatives)


def auc(ranked: Ranked) -> Estimate:
    assert ranked.roc is not None
    return ranked.roc.estimate("DeLong, logit scale")


def auc_influence(ranked: Ranked, scale: float = 1) -> Influence:
    assert ranked.roc is not None
    stretches = roc_influence(ranked.steps, ranked.roc.value)
    return stretches if scale == 1 else (Stretch(at, scale * p, scale * n) for at, p, n in stretches)


def precision_area(steps: Steps) -> Area:
    # Sum the steps: a straight line between two points claims precision that no threshold reaches.
    windows = [_with_start(block) for block in blocks(len(steps.scores))]
    value = (
        sum(dot(np.diff(steps.tp[w]), steps.tp[w][1:] / (steps.tp[w][1:] + steps.fp[w][1:])) for w in windows)
        / steps.positives
    )
    most, least = _precision_bias(steps, windows[0])
    return _area(steps, value, precision_influence(steps, value))._replace(most_bias=most, least_bias=least)


def precision_influence(steps: Steps, value: float) -> Iterator[Stretch]:
    """A row moves the precision of every positive at or below it."""
    raised = lowered = 0.0
    for block in reversed(list(blocks(len(steps.scores)))):
        window = _with_start(block)
        tp, fp = steps.tp[window][1:], steps.fp[window][1:]
        flagged = tp + fp
        leverage = np.diff(steps.tp[window]) / (flagged * flagged)
        raises = raised + np.cumsum((leverage * fp)[::-1])[::-1]
        lowers = lowered + np.cumsum((leverage * tp)[::-1])[::-1]
        raised, lowered = raises[0], lowers[0]
        yield Stretch(block, (tp / flagged - value + raises) / steps.positives, lowers / -steps.positives)


def _precision_bias(steps: Steps, top: slice) -> tuple[float, float]:
    """The greater and the lesser of two reckonings of how far average precision runs high.

    Each positive counts itself in its precision. And a sample often lacks the few negatives that score
    highest, for which half a negative is put on top. Only the first block of steps matters to either.
    """
    if not steps.negatives:
        return 0.0, 0.0
    tp, fp = steps.tp[top][1:], steps.fp[top][1:]
    flagged, lent = tp + fp, 0.5 * steps.fp_w2[-1] / steps.negatives
    own = dot(np.diff(steps.tp_w2[top]), fp / flagged / flagged) / steps.positives
    unseen = dot(np.diff(steps.tp[top]), tp / flagged - tp / (flagged + lent)) / steps.positives
    return max(own, unseen), min(own, unseen)


def average_precision(ranked: Ranked) -> Estimate:
    assert ranked.precision is not None
    return ranked.precision.estimate(INFLUENCE)


def average_precision_influence(ranked: Ranked) -> Influence:
    assert ranked.precision is not None
    return precision_influence(ranked.steps, ranked.precision.value)


def _cut(steps: Steps, top: Stretch, share_of_last: float, rest: tuple[float, float]) -> list[Stretch]:
    """The influence of a measure of the top steps, whose cut passes through the last of them."""
    last, inside = top.steps.stop - 1, (top.positive, top.negative)
    before = [part[:-1] if isinstance(part, np.ndarray) else part for part in inside]
    at_cut = []
    for part, outer in zip(inside, rest, strict=True):
        inner = float(part[-1]) if isinstance(part, np.ndarray) else part
        size = math.sqrt(share_of_last * inner**2 + (1 - share_of_last) * outer**2)
        at_cut.append(math.copysign(size, share_of_last * inner + (1 - share_of_last) * outer))
    return [
        Stretch(slice(0, last), *before),
        Stretch(slice(last, last + 1), *at_cut),
        Stretch(slice(last + 1, len(steps.scores)), *rest),
    ]


def _mean_recall(steps: Steps, scale: float = 1) -> tuple[float, Influence]:
    """Over the false-positive rates up to `PARTIAL_FPR`, with its influence times `scale`."""
    limit = PARTIAL_FPR * steps.negatives
    end = int(np.searchsorted(steps.fp, limit))
    tp, fp = steps.tp[: end + 1].copy(), steps.fp[: end + 1].copy()
    inside = float((limit - fp[-2]) / (fp[-1] - fp[-2]))
    for cumulative in (tp, fp):
        cumulative[-1] = cumulative[-2] + inside * (cumulative[-1] - cumulative[-2])
    recall, reached = _midpoints(tp) / steps.positives, float(tp[-1]) / steps.positives
    value = dot(np.diff(fp), recall) / limit
    of_positive, of_negative = scale / steps.positives, scale / steps.negatives
    top = Stretch(
        slice(0, end),
        (1 - _midpoints(fp) / limit - value) * of_positive,
        (reached - value - (reached - recall) / PARTIAL_FPR) * of_negative,
    )
    return value, _cut(steps, top, inside, (-value * of_positive, (reached - value) * of_negative))


# McClish's (1989) scale puts chance at 0.5.
MCCLISH = 0.5 / (1 - PARTIAL_FPR / 2)


def partial_auc(ranked: Ranked) -> Estimate:
    area = _area(ranked.steps, *_mean_recall(ranked.steps))
    return rescaled(area.estimate(INFLUENCE), MCCLISH, 1 - MCCLISH)


def partial_auc_influence(ranked: Ranked) -> Influence:
    return _mean_recall(ranked.steps, MCCLISH)[1]


def _rates_at(steps: Steps, at: int) -> Floats:
    return np.array([steps.tp[at + 1] / steps.positives, steps.fp[at + 1] / steps.negatives])


def ks(ranked: Ranked) -> Estimate:
    """The two rates' exact intervals are combined as Newcombe (1998) combines Wilson's."""
    shares = _rates_at(ranked.steps, ranked.widest_gaps[1])
    lows, highs = exact_bounds(shares, np.array(ranked.steps.effective))
    ahead, behind = (0, 1) if shares[0] >= shares[1] else (1, 0)
    value = shares[ahead] - shares[behind]
    low = value - math.hypot(shares[ahead] - lows[ahead], highs[behind] - shares[behind])
    high = value + math.hypot(highs[ahead] - shares[ahead], shares[behind] - lows[behind])
    return between(value, max(low, 0), min(high, 1), "difference of two rates at the widest gap")


def ks_influence(ranked: Ranked) -> Influence:
    steps, at = ranked.steps, ranked.widest_gaps[1]
    recall, fpr = _rates_at(steps, at).tolist()
    sign = 1 if recall >= fpr else -1
    of_positive, of_negative = sign / steps.positives, -sign / steps.negatives
    top = Stretch(slice(0, at + 1), (1 - recall) * of_positive, (1 - fpr) * of_negative)
    return _cut(steps, top, 1, (-recall * of_positive, -fpr * of_negative))


def youden_threshold(ranked: Ranked) -> Estimate:
    """Youden (1950)."""
    best = float(ranked.steps.scores[ranked.widest_gaps[0]])
    return point(best) if math.isfinite(best) else undefined("the best score is infinite")


def _top_recall(steps: Steps, scale: float = 1) -> tuple[float, Influence]:
    """The recall of the top tenth, with its influence times `scale`. The place of the cut is noisy too."""
    total = steps.positives + steps.negatives
    cuts = TOP_SHARE * total * np.array([0.5, 1, 1.5])
    end = int(np.searchsorted(steps.fp, cuts[-1])) + 1
    flagged = steps.tp[:end] + steps.fp[:end]
    tp = np.interp(cuts, flagged, steps.tp[:end]).tolist()
    recall, rate_at_cut = tp[1] / steps.positives, (tp[2] - tp[0]) / (TOP_SHARE * total)
    last = int(np.searchsorted(flagged, cuts[1]))
    inside = float((cuts[1] - flagged[last - 1]) / (flagged[last] - flagged[last - 1]))
    # Any new row widens the top tenth; one inside it also pushes a row out at the cut.
    widens, unit = rate_at_cut * TOP_SHARE, scale / steps.positives
    top = Stretch(slice(0, last), (1 - recall - rate_at_cut + widens) * unit, (widens - rate_at_cut) * unit)
    return recall, _cut(steps, top, inside, ((widens - recall) * unit, widens * unit))


def top_decile_lift(ranked: Ranked) -> Estimate:
    steps = ranked.steps
    recall, influence = _top_recall(steps)
    se = math.sqrt(_variances(steps, influence).sum()) if steps.negatives else 0
    return rescaled(on_logit_scale(recall, se, INFLUENCE, rows=steps.effective[0]), 1 / TOP_SHARE)


def top_decile_lift_influence(ranked: Ranked) -> Influence:
    return _top_recall(ranked.steps, 1 / TOP_SHARE)[1]


def hull(steps: Steps) -> Integers:
    """The corners of the ROC curve's convex hull.

    Between two of them lies one pool of the isotonic fit (Fawcett and Niculescu-Mizil 2007).
    """
    last = len(steps.tp) - 1
    corners = [0, last]
    # A corner ends a step with positives, and starts one with negatives.
    could_be = 1 + np.flatnonzero((steps.tp[1:-1] > steps.tp[:-2]) & (steps.fp[2:] > steps.fp[1:-1]))
    pending = [(0, last, could_be, steps.tp[could_be], steps.fp[could_be])]
    while pending:
        start, end, between_them, tp, fp = pending.pop()
        if not len(between_them):
            continue
        rise, run = steps.tp[end] - steps.tp[start], steps.fp[end] - steps.fp[start]
        height = (tp - steps.tp[start]) * run - (fp - steps.fp[start]) * rise
        top = int(height.argmax())
        if height[top] > 1e-12 * rise * run:
            corner = int(between_them[top])
            corners.append(corner)
            pending.append((start, corner, between_them[:top], tp[:top], fp[:top]))
            pending.append((corner, end, between_them[top + 1 :], tp[top + 1 :], fp[top + 1 :]))
    return np.sort(corners)
