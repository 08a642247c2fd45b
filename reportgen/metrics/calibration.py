"""A tally of probabilities in; losses, reliability and the measures of calibration out."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate, Metrics, Reliability, ScoreBand
from reportgen.metrics import curves
from reportgen.metrics.intervals import (
    Moments,
    Z,
    between,
    effective_rows,
    exact_bounds,
    normal,
    point,
    proportion,
    proportions,
    rescaled,
    undefined,
)
from reportgen.metrics.numerics import EPSILON, blocks, dot
from reportgen.metrics.tally import Side, Steps, Tally

BAND_EDGES = np.arange(11) / 10
# 1 − 0.7 is a hair above 0.3, and belongs in the bin that 0.3 closes.
EDGE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Losses:
    brier: Moments
    log_loss: Moments


def surprise(probability_of_truth: Floats) -> Floats:
    losses = np.clip(probability_of_truth, EPSILON, 1 - EPSILON)
    return np.negative(np.log(losses, out=losses), out=losses)


def binary_losses(tally: Tally) -> Losses:
    """Negatives first, then positives."""

    def sums(side: Side, outcome: int) -> Floats:
        found = np.zeros((2, 5))
        found[:, :2] = side.total, side.squares_above[0]
        for block in blocks(len(side.scores)):
            scores, amounts, squares = side.scores[block], side.amounts[block], side.squares[block]
            rest = 1 - scores
            gap, of_truth = (rest, scores) if outcome else (scores, rest)
            for row, loss in zip(found, (gap * gap, surprise(of_truth)), strict=True):
                total = dot(amounts, loss)
                row[2:] += (
                    total,
                    total if side.squares is side.amounts else dot(squares, loss),
                    dot(squares, loss * loss),
                )
        return found

    brier, log_loss = np.stack([sums(tally.negatives, 0), sums(tally.positives, 1)], axis=-1)
    return Losses(Moments(*brier), Moments(*log_loss))


def loss_measures(losses: Losses) -> Metrics:
    brier = losses.brier
    is_binary = len(brier.amount) == 2
    shares = brier.amount / brier.amount.sum()
    # The loss, for a row of each class, of always giving the class shares.
    naive = (1 - 2 * shares + dot(shares, shares)) / (2 if is_binary else 1)
    if (shares > 0).sum() < 2:
        skill = undefined("only one class occurs")
    else:
        baseline = dot(shares, naive)
        kept = brier.mean / baseline
        skill = normal(
            1 - kept,
            brier.standard_error(kept * naive) / baseline,
            "delta method",
            within=(-math.inf, 1),
            rows=brier.effective,
        )
    return {
        "brier": brier.estimate((0, 1 if is_binary else 2)),
        "brier_skill": skill,
        "log_loss": losses.log_loss.estimate((0, math.inf)),
    }


def design_effect(losses: Losses) -> float:
    """The factor by which weights scale the variance of a sum of residuals; 1 without weights."""
    brier = losses.brier
    if brier.amount_v.sum() > 0:
        return float(brier.square_v.sum() / brier.amount_v.sum())
    return float(brier.square.sum() / brier.amount.sum())


def score_bands(tally: Tally) -> list[ScoreBand]:
    cuts = np.concatenate([[-np.inf], BAND_EDGES[1:-1] + EDGE_TOLERANCE, [np.inf]])
    expected = np.zeros(10)
    for side in tally.sides:
        ends = np.searchsorted(side.scores, cuts).tolist()
        expected += [dot(side.scores[a:b], side.amounts[a:b]) if b > a else 0 for a, b in pairwise(ends)]
    (hits, hit_squares), (misses, miss_squares) = (-np.diff(side.reaching(cuts)) for side in tally.sides)
    observed = proportions(hits, misses, hit_squares, miss_squares)
    return [
        ScoreBand(
            lower=band / 10,
            upper=(band + 1) / 10,
            rows=curves.as_amount(rows),
            mean_score=float(expected[band]) / rows,
            observed=observed[band],
        )
        for band, rows in enumerate((hits + misses).tolist())
        if rows > 0
    ]


def ece(bands: list[ScoreBand]) -> Estimate:
    shares = np.array([band.rows for band in bands], dtype=np.float64)
    shares /= shares.sum()
    value = dot(shares, np.array([abs((band.observed.value or 0) - band.mean_score) for band in bands]))
    # From the width of each band's interval, since a band that is all one class still has noise.
    noise = np.array([((band.observed.high or 0) - (band.observed.low or 0)) / (2 * Z) for band in bands])
    se = math.sqrt(dot(shares, shares, noise, noise))
    # Noise alone gives every band a gap, so the value leans high by up to this much.
    lean = math.sqrt(2 / math.pi) * dot(shares, noise)
    return between(
        value,
        max(value - lean - Z * se, 0),
        min(value + Z * se, 1),
        "normal, widened for the bins’ noise",
        se=se,
    )


def observed_over_expected(tally: Tally) -> Estimate:
    expected = sum(dot(side.scores, side.amounts) for side in tally.sides)
    if expected < 1e-100 * tally.total:
        return undefined("every probability is 0")
    positives, negatives = tally.sides
    observed = proportion(
        positives.total, negatives.total, positives.squares_above[0], negatives.squares_above[0]
    )
    return rescaled(observed, tally.total / expected)


def spiegelhalter(tally: Tally, losses: Losses) -> Estimate:
    # With v = p(1 − p): the Brier score less its expectation is Σ (y − p)(1 − 2p), and (1 − 2p)² = 1 − 4v.
    expected = variance = 0.0
    for side in tally.sides:
        for block in blocks(len(side.scores)):
            spread = side.scores[block] * (1 - side.scores[block])
            expected += dot(side.amounts[block], spread)
            variance += dot(side.amounts[block], spread * (1 - 4 * spread))
    if variance < 1e-100 * tally.total:
        return undefined("every probability is 0, 0.5 or 1")
    excess = float(losses.brier.amount_v.sum()) - expected
    return point(excess / math.sqrt(variance * design_effect(losses)))


def hull(steps: Steps) -> Integers:
    """The corners of the ROC curve's convex hull. Between two of them lies one pool of the isotonic fit."""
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


def decomposition(steps: Steps, corners: Integers, brier: float) -> Metrics:
    hits, misses = np.diff(steps.tp[corners]), np.diff(steps.fp[corners])
    total = steps.positives + steps.negatives
    recalibrated = float((hits * misses / (hits + misses)).sum()) / total
    uncertainty = steps.positives * steps.negatives / total**2
    return {
        "brier_miscalibration": point(max(brier - recalibrated, 0)),
        "brier_discrimination": point(max(uncertainty - recalibrated, 0)),
        "brier_uncertainty": point(uncertainty),
    }


def reliability(
    tally: Tally, steps: Steps, corners: Integers, to_probability: Callable[[Floats], Floats] = np.asarray
) -> Reliability:
    """`tally` holds probabilities; `steps` may hold the logits that they came from."""
    pools = [
        np.diff(part[corners])[::-1] for part in (steps.tp, steps.fp, steps.tp_squares, steps.fp_squares)
    ]
    rate = pools[0] / (pools[0] + pools[1])
    low, high = exact_bounds(rate, effective_rows(*pools))
    # The true curve rises, so each pool also bounds its neighbours.
    low, high = np.maximum.accumulate(low), np.minimum.accumulate(high[::-1])[::-1]
    starts = to_probability(steps.scores[corners[1:] - 1][::-1])
    ends = np.maximum(tally.highest_below(np.append(starts[1:], np.inf)), starts)
    kept = np.unique(np.linspace(0, len(rate) - 1, curves.POINTS).round().astype(np.intp))
    x = np.column_stack([starts, ends])[kept].ravel()
    y, low, high = (np.repeat(part[kept], 2) for part in (rate, low, high))
    return Reliability(
        curve=curves.curve(x, y, (low, high)),
        bands=score_bands(tally),
        histogram=curves.histogram(tally, probabilities=True),
    )
