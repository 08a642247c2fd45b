"""Logits in; the logistic and temperature fits that measure and correct miscalibration out."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate, Metrics, Recalibration
from reportgen.formatting import counted
from reportgen.metrics.calibration import surprise
from reportgen.metrics.intervals import Z, between, undefined
from reportgen.metrics.numerics import (
    EPSILON,
    LARGEST_SCORE,
    below_the_top,
    blocks,
    dot,
    root_of_increasing,
    sigmoid,
    softmax,
)
from reportgen.metrics.tally import Tally
from reportgen.metrics.weights import Weights
from reportgen.threads import both, each

# A fit starts from one on this many groups of rows, and then needs only a pass or two over all of them.
ROUGH_SIZE = 8192


class Group(NamedTuple):
    """The finite logits, ascending, of the rows with one outcome."""

    outcome: int
    logits: Floats
    amounts: Floats

    def rough(self) -> "Group":
        if len(self.logits) <= 2 * ROUGH_SIZE:
            return self
        # Cosine spacing keeps the groups small in the tails, where scores are far apart.
        starts = np.unique(
            ((1 - np.cos(np.linspace(0, np.pi, ROUGH_SIZE, endpoint=False))) / 2 * len(self.logits)).astype(
                np.intp
            )
        )
        amounts = np.add.reduceat(self.amounts, starts)
        return Group(self.outcome, np.add.reduceat(self.logits * self.amounts, starts) / amounts, amounts)


def _derivatives(groups: Sequence[Group], intercept: float, slope: float) -> tuple[Floats, Floats]:
    """The gradient and the Hessian of the log loss in (intercept, slope)."""
    sums = np.zeros(5)
    for outcome, logits, amounts in groups:
        for block in blocks(len(logits)):
            x = logits[block]
            fitted = sigmoid(intercept + slope * x)
            rest = 1 - fitted
            residual = amounts[block] * (rest if outcome else fitted)
            curvature = residual * (fitted if outcome else rest)
            sign = -1 if outcome else 1
            sums += (
                sign * residual.sum(),
                sign * dot(residual, x),
                curvature.sum(),
                dot(curvature, x),
                dot(curvature * x, x),
            )
    return sums[:2], sums[[[2, 3], [3, 4]]]


def _fit_line(groups: Sequence[Group], start: Floats) -> tuple[Floats, float] | None:
    """Newton's method: (intercept, slope) and the slope's variance."""
    line = start
    for _ in range(100):
        gradient, ((a, b), (_, c)) = _derivatives(groups, *line)
        determinant = a * c - b * b
        if not determinant > 1e-14 * a * c:
            return None
        step = np.array([c * gradient[0] - b * gradient[1], a * gradient[1] - b * gradient[0]]) / determinant
        line = line - step
        if abs(step[0]) < 1e-5 and abs(step[1]) < 1e-5 * max(abs(line[1]), 1e-3):
            return line, a / determinant
    return None


def _fit_intercept(groups: Sequence[Group], start: float) -> tuple[float, float] | None:
    information = [0.0]

    def residual(intercept: float) -> tuple[float, float]:
        gradient, hessian = _derivatives(groups, intercept, 1)
        information[0] = hessian[0, 0]
        return gradient[0], hessian[0, 0]

    intercept = root_of_increasing(residual, start, -750, 750)
    return None if intercept is None or information[0] < 1e-100 else (intercept, 1 / information[0])


def logistic(logits: Tally, design_effect: float) -> tuple[Metrics, tuple[float, float] | None]:
    """The calibration slope and intercept, and Platt's (intercept, slope)."""
    groups, left_out = [], 0.0
    for outcome, side in ((1, logits.positives), (0, logits.negatives)):
        start, end = np.searchsorted(side.scores, -np.inf, "right"), np.searchsorted(side.scores, np.inf)
        finite = side.scores[start:end]
        if len(finite) and max(-finite[0], finite[-1]) > LARGEST_SCORE:
            finite = finite.clip(-LARGEST_SCORE, LARGEST_SCORE)
        groups.append(Group(outcome, finite, side.amounts[start:end]))
        left_out += side.total - side.above[start] + side.above[end]
    positives, negatives = groups
    if not (len(positives.logits) and len(negatives.logits)):
        missing = undefined("it needs rows of both classes with a probability other than 0 and 1")
        return {"calibration_slope": missing, "calibration_intercept": missing}, None

    note = (
        f"leaves out {counted(left_out / design_effect, 'row')} with a probability of exactly 0 or 1"
        if left_out
        else None
    )
    rough = [group.rough() for group in groups]
    overlap = positives.logits[0] < negatives.logits[-1] and negatives.logits[0] < positives.logits[-1]

    def fit_line() -> tuple[Floats, float] | None:
        flat = np.array([math.log(rough[0].amounts.sum() / rough[1].amounts.sum()), 0])
        first = _fit_line(rough, flat) or _fit_line(rough, np.array([0.0, 1.0]))
        return _fit_line(groups, flat if first is None else first[0])

    def fit_intercept() -> tuple[float, float] | None:
        first = _fit_intercept(rough, 0)
        return _fit_intercept(groups, 0 if first is None else first[0])

    def wald(value: float, variance: float) -> Estimate:
        se = math.sqrt(variance * design_effect)
        return between(value, value - Z * se, value + Z * se, "Wald", se=se, reason=note)

    line, intercept = both(fit_line if overlap else lambda: None, fit_intercept, size=logits.size)
    unsettled = undefined("the logistic regression does not converge")
    if line is not None:
        slope = wald(line[0][1], line[1])
    elif overlap:
        slope = unsettled
    elif min(group.logits[0] for group in groups) == max(group.logits[-1] for group in groups):
        slope = undefined("every row has the same probability")
    else:
        slope = undefined("the scores separate the classes, so the slope is infinite")
    metrics = {
        "calibration_slope": slope,
        "calibration_intercept": unsettled if intercept is None else wald(*intercept),
    }
    return metrics, None if line is None else (float(line[0][0]), float(line[0][1]))


def platt(logits: Tally, intercept: float, slope: float) -> Recalibration:
    brier = log_loss = 0.0
    for sign, side in ((1, logits.positives), (-1, logits.negatives)):
        for block in blocks(len(side.scores)):
            of_truth = sigmoid(
                sign * intercept + sign * slope * np.clip(side.scores[block], -LARGEST_SCORE, LARGEST_SCORE)
            )
            brier += dot(side.amounts[block], (1 - of_truth) ** 2)
            log_loss += dot(side.amounts[block], surprise(of_truth))
    return Recalibration(
        method="platt",
        intercept=intercept,
        slope=slope,
        brier=brier / logits.total,
        log_loss=log_loss / logits.total,
    )


def row_losses(probabilities: Floats, truth: Integers) -> tuple[Floats, Floats]:
    """The Brier score and log loss of each row, from an array with one row a class."""
    of_truth = probabilities[truth, np.arange(len(truth))]
    return np.maximum(np.einsum("ki,ki->i", probabilities, probabilities) - 2 * of_truth + 1, 0), surprise(
        of_truth
    )


def clipped_logits(scores: Floats, *, are_logits: bool) -> Floats:
    """Finite logits whose highest is 0 in each row of data."""
    if not are_logits:
        logits = np.maximum(scores, EPSILON)
        return below_the_top(np.log(logits, out=logits), out=logits)
    logits = below_the_top(scores)
    logits[logits < -LARGEST_SCORE] = math.log(EPSILON)
    return logits


def temperature(logits: Floats, truth: Integers, weights: Weights) -> tuple[Estimate, Recalibration | None]:
    classes, rows = logits.shape
    amounts = np.ones(rows) if weights.amount is None else weights.amount
    squares = amounts if weights.square is None else weights.square
    of_truth = logits[truth, np.arange(rows)]
    if not of_truth.any():
        return undefined("every row is predicted rightly, so a lower temperature is always better"), None
    sums = np.zeros(3)

    def derivatives(sharpness: float, stride: int) -> tuple[float, float]:
        def of_block(block: slice) -> tuple[float, float, float]:
            block = slice(block.start * stride, block.stop * stride, stride)
            z = logits[:, block]
            odds = np.exp(sharpness * z)
            total = odds.sum(axis=0)
            odds *= z
            mean = odds.sum(axis=0) / total
            spread = np.einsum("ki,ki->i", odds, z) / total - mean * mean
            excess = mean - of_truth[block]
            return (
                dot(amounts[block], excess),
                dot(amounts[block], spread),
                dot(squares[block], excess * excess),
            )

        sums[:] = np.sum(
            each(of_block, blocks(-(-rows // stride), classes), size=logits.size // stride // 8), axis=0
        )
        return sums[0], sums[1]

    stride = max(1, rows // (4 * ROUGH_SIZE))
    rough = (
        root_of_increasing(lambda sharpness: derivatives(sharpness, stride), 1, 0, 1e4)
        if stride > 1
        else None
    )
    sharpness = root_of_increasing(lambda sharpness: derivatives(sharpness, 1), rough or 1, 0, 1e4)
    if sharpness is None or sharpness < 1e-6:
        return undefined("no finite temperature is best: the scores do not favour the true class"), None

    def losses(block: slice) -> list[float]:
        return [
            dot(amounts[block], loss)
            for loss in row_losses(softmax(sharpness * logits[:, block]), truth[block])
        ]

    brier, log_loss = (
        np.sum(each(losses, blocks(rows, classes), size=logits.size // 8), axis=0) / amounts.sum()
    ).tolist()
    value = float(1 / sharpness)
    relative_se = math.sqrt(sums[2]) / sums[1] / sharpness
    reach = math.exp(min(Z * relative_se, 50))
    estimate = between(
        value, value / reach, value * reach, "sandwich variance, log scale", se=value * relative_se
    )
    return estimate, Recalibration(method="temperature", temperature=value, brier=brier, log_loss=log_loss)
