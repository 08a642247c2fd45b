"""Fit the logistic regression of outcomes on logits that measures their calibration (Cox 1958)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.metrics.numerics import LARGEST_SCORE, blocks, dot, root_of_increasing, sigmoid
from reportgen.metrics.tally import Tally

# A fit starts from one on groups of rows, and then needs only a pass or two over all of them.
FEWEST_GROUPS, MOST_GROUPS = 1024, 8192
MOST_STEPS = 600
MOST_HALVINGS = 1100
TOLERANCE = 1e-5


class Group(NamedTuple):
    """The finite logits, ascending, of the rows with one outcome."""

    outcome: int
    logits: Floats
    sum_w: Floats
    sum_w2: Floats

    def rough(self) -> "Group":
        size = min(max(len(self.logits) // 16, FEWEST_GROUPS), MOST_GROUPS)
        if len(self.logits) <= 2 * size:
            return self
        # Cosine spacing keeps the groups small in the tails, where scores are far apart.
        places = (1 - np.cos(np.linspace(0, np.pi, size, endpoint=False))) / 2
        starts = np.unique((places * len(self.logits)).astype(np.intp))
        sum_w = np.add.reduceat(self.sum_w, starts)
        return Group(self.outcome, np.add.reduceat(self.logits * self.sum_w, starts) / sum_w, sum_w, sum_w)


class Fit(NamedTuple):
    intercept: float
    slope: float
    covariance: Floats
    """Of the measured coefficient with the intercept and with the slope, were the rows unweighted."""
    variance: float

    def influence(self, outcome: Floats | int, logits: Floats) -> Floats:
        """On the coefficient that is measured. A row at exactly 0 or 1 has none."""
        is_finite = np.isfinite(logits)
        x = np.where(is_finite, logits, 0).clip(-LARGEST_SCORE, LARGEST_SCORE)
        residual = outcome - sigmoid(self.intercept + self.slope * x)
        influence: Floats = residual * (self.covariance[0] + self.covariance[1] * x) * is_finite
        return influence

    def leverage(self, logits: Floats) -> Floats:
        """In proportion to how far one unit of each row's weight holds the measured coefficient in place."""
        is_finite = np.isfinite(logits)
        x = np.where(is_finite, logits, 0).clip(-LARGEST_SCORE, LARGEST_SCORE)
        fitted = sigmoid(self.intercept + self.slope * x)
        shares: Floats = (
            fitted * (1 - fitted) * (self.covariance[0] + self.covariance[1] * x) ** 2 * is_finite
        )
        return shares


def finite_groups(logits: Tally) -> tuple[list[Group], float]:
    """The positives and the negatives, and the weight of the rows at exactly 0 or 1 that they leave out."""
    groups, left_out = [], 0.0
    for outcome, side in ((1, logits.positives), (0, logits.negatives)):
        start, end = np.searchsorted(side.scores, -np.inf, "right"), np.searchsorted(side.scores, np.inf)
        finite = side.scores[start:end]
        if len(finite) and max(-finite[0], finite[-1]) > LARGEST_SCORE:
            finite = finite.clip(-LARGEST_SCORE, LARGEST_SCORE)
        groups.append(Group(outcome, finite, side.sum_w[start:end], side.sum_w2[start:end]))
        left_out += side.total - side.above[start] + side.above[end]
    return groups, left_out


def _derivatives(groups: Sequence[Group], intercept: float, slope: float) -> tuple[Floats, Floats]:
    """The gradient and the Hessian of the log loss in (intercept, slope)."""
    sums = np.zeros(5)
    for outcome, logits, sum_w, _ in groups:
        sign = -1 if outcome else 1
        for block in blocks(len(logits)):
            x = logits[block]
            # The chance of the other outcome, taken directly: 1 − p would lose it in the far tails.
            other = sigmoid(sign * intercept + sign * slope * x)
            residual = sum_w[block] * other
            curvature = residual * (1 - other)
            sums += (
                sign * residual.sum(),
                sign * dot(residual, x),
                curvature.sum(),
                dot(curvature, x),
                dot(curvature * x, x),
            )
    return sums[:2], sums[[[2, 3], [3, 4]]]


def _newton(groups: Sequence[Group], line: Floats) -> Fit | None:
    """With steps halved until they cannot have raised the loss. Whole steps diverge on heavy tails."""
    ends = np.array([min(group.logits[0] for group in groups), max(group.logits[-1] for group in groups)])
    gradient, hessian = _derivatives(groups, *line)
    for _ in range(MOST_STEPS):
        (a, b), (_, c) = hessian.tolist()
        if not (a > 1e-200 and (spread := c - b / a * b) > max(1e-14 * c, 1e-200)):
            return None
        of_slope = (gradient[1] - b / a * gradient[0]) / spread
        step = np.array([gradient[0] / a - b / a * of_slope, of_slope])
        reach = float(np.abs(step[0] + step[1] * ends).max())
        if reach < 1e-7 or (abs(step[0]) < TOLERANCE and abs(step[1]) < TOLERANCE * abs(line[1])):
            intercept, slope = (line - step).tolist()
            return Fit(intercept, slope, np.array([-b / a, 1]) / spread, 1 / spread)
        for _ in range(MOST_HALVINGS):
            gradient, hessian = _derivatives(groups, *(line - step))
            # The loss is convex, and nearly quadratic while no row's logit moves by more than 1.
            if reach <= 1 or gradient[0] * step[0] + gradient[1] * step[1] >= 0:
                break
            step, reach = step / 2, reach / 2
        line = line - step
    return None


def fit_slope(groups: Sequence[Group], rough: Sequence[Group]) -> Fit | None:
    flat = np.array([math.log(groups[0].sum_w.sum() / groups[1].sum_w.sum()), 0])
    first = _newton(rough, np.array([0.0, 1.0])) or _newton(rough, flat)
    if all(own is whole for own, whole in zip(rough, groups, strict=True)):
        return first
    return (first and _newton(groups, np.array([first.intercept, first.slope]))) or _newton(groups, flat)


def fit_intercept(groups: Sequence[Group], rough: Sequence[Group]) -> Fit | None:
    """With the slope held at 1."""
    information = 0.0

    def solved(among: Sequence[Group], start: float | None) -> float | None:
        def residual(intercept: float) -> tuple[float, float]:
            nonlocal information
            gradient, hessian = _derivatives(among, intercept, 1)
            information = hessian[0, 0]
            return gradient[0], information

        return root_of_increasing(residual, 0 if start is None else start, -750, 750)

    intercept = solved(groups, solved(rough, 0))
    if intercept is None or information < 1e-100:
        return None
    return Fit(intercept, 1, np.array([1 / information, 0]), 1 / information)
