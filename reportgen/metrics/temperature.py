"""Fit the one temperature that best rescales the logits of many classes (Guo and others 2017)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate, Recalibration
from reportgen.lazy import lazy
from reportgen.metrics.counts import ClassRows
from reportgen.metrics.intervals import between, undefined
from reportgen.metrics.losses import row_losses
from reportgen.metrics.measure import Basis
from reportgen.metrics.numerics import (
    EPSILON,
    LARGEST_SCORE,
    below_the_top,
    blocks,
    dot,
    root_of_increasing,
    softmax,
)
from reportgen.metrics.variance import Errors, Z

# The fit starts from one on about this many rows, and then needs only a pass or two over all of them.
ROUGH_ROWS = 32_768
NO_ROWS = undefined("fitting it takes repeated passes over the rows, which an engine is not asked for")


class Fit(NamedTuple):
    temperature: float
    residuals: Floats
    """Each row's part in the slope of the log loss."""
    information: float

    @property
    def influence(self) -> Floats:
        return self.residuals * (self.temperature**2 / self.information)


@dataclass(frozen=True, kw_only=True)
class Logits(Basis):
    rows: ClassRows | None
    are_logits: bool

    def _clipped(self, scores: Floats) -> Floats:
        """Finite logits whose highest is 0 in each row of data."""
        if not self.are_logits:
            logits = np.maximum(scores, EPSILON)
            return below_the_top(np.log(logits, out=logits), out=logits)
        logits = below_the_top(scores)
        logits[logits < -LARGEST_SCORE] = math.log(EPSILON)
        return logits

    @lazy
    def fitted(self) -> tuple[Fit, Recalibration] | Estimate:
        """The fit, or the undefined estimate that says why there is none."""
        if self.rows is None:
            return NO_ROWS
        logits = self._clipped(self.rows.scores)
        fit = _fit(logits, self.rows)
        return (fit, _recalibration(logits, self.rows, fit)) if isinstance(fit, Fit) else fit

    @property
    def recalibration(self) -> Recalibration | None:
        return None if isinstance(self.fitted, Estimate) else self.fitted[1]

    def losses_at(self, temperature: float) -> tuple[float, float]:
        assert self.rows is not None
        return _losses(self._clipped(self.rows.scores), self.rows, temperature)


def _sum_w(rows: ClassRows) -> Floats:
    sum_w = rows.design.weights.sum_w
    return np.ones(len(rows.truth)) if sum_w is None else sum_w


def _fit(logits: Floats, rows: ClassRows) -> Fit | Estimate:
    (classes, size), sum_w = logits.shape, _sum_w(rows)
    of_truth = logits[rows.truth, np.arange(size)]
    if not of_truth.any():
        return undefined("every row is predicted rightly, so a lower temperature is always better")
    residuals, information = np.empty(size), 0.0

    def derivatives(sharpness: float, stride: int) -> tuple[float, float]:
        nonlocal information
        gradient = information = 0.0
        for block in blocks(-(-size // stride), classes):
            block = slice(block.start * stride, block.stop * stride, stride)
            z = logits[:, block]
            odds = np.exp(sharpness * z)
            total = odds.sum(axis=0)
            odds *= z
            mean = odds.sum(axis=0) / total
            residuals[block] = mean - of_truth[block]
            gradient += dot(sum_w[block], residuals[block])
            information += dot(sum_w[block], np.einsum("ki,ki->i", odds, z) / total - mean * mean)
        return gradient, information

    stride = size // ROUGH_ROWS
    rough = root_of_increasing(lambda at: derivatives(at, stride), 1, 0, 1e4) if stride > 1 else None
    sharpness = root_of_increasing(lambda at: derivatives(at, 1), rough or 1, 0, 1e4)
    if sharpness is None or sharpness < 1e-6:
        return undefined("no finite temperature is best: the scores do not favour the true class")
    return Fit(float(1 / sharpness), residuals, information)


def _losses(logits: Floats, rows: ClassRows, temperature: float) -> tuple[float, float]:
    """The Brier score and the log loss."""
    sum_w, sums = _sum_w(rows), np.zeros(2)
    for block in blocks(*logits.shape[::-1]):
        losses = row_losses(softmax(logits[:, block] / temperature), rows.truth[block])
        sums += [dot(sum_w[block], loss) for loss in losses]
    brier, log_loss = (sums / sum_w.sum()).tolist()
    return brier, log_loss


def _recalibration(logits: Floats, rows: ClassRows, fit: Fit) -> Recalibration:
    sum_w, (brier, log_loss) = _sum_w(rows), _losses(logits, rows, fit.temperature)
    # Takeuchi's (1976) form of Akaike's optimism, which holds under weights and clusters too.
    optimism = rows.design.errors(fit.residuals).se ** 2 / fit.information / float(sum_w.sum())
    return Recalibration(
        method="temperature",
        temperature=fit.temperature,
        brier=brier,
        log_loss=log_loss,
        log_loss_optimism=optimism,
    )


def temperature(basis: Logits) -> Estimate:
    if isinstance(basis.fitted, Estimate):
        return basis.fitted
    assert basis.rows is not None
    fit, sum_w2 = basis.fitted[0], basis.rows.design.weights.sum_w2
    squared = np.square(fit.influence)
    se = math.sqrt(squared.sum() if sum_w2 is None else dot(sum_w2, squared))
    value, reach = fit.temperature, math.exp(min(Z * se / fit.temperature, 50))
    return between(value, value / reach, value * reach, "sandwich variance, log scale", se=se)


def temperature_errors(basis: Logits) -> Errors | None:
    if isinstance(basis.fitted, Estimate) or basis.rows is None:
        return None
    return basis.rows.design.errors(basis.fitted[0].influence)
