"""The Brier (1950) score and the log loss, as means of each row's loss."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate
from reportgen.metrics import paired
from reportgen.metrics.counts import Losses, LossRows
from reportgen.metrics.intervals import Moments, normal, undefined
from reportgen.metrics.measure import Basis, Computation
from reportgen.metrics.numerics import EPSILON, blocks, dot
from reportgen.metrics.tally import Side, Tally
from reportgen.metrics.variance import Errors


def row_log_loss(probability_of_truth: Floats) -> Floats:
    losses = np.clip(probability_of_truth, EPSILON, 1 - EPSILON)
    return np.negative(np.log(losses, out=losses), out=losses)


def row_losses(probabilities: Floats, truth: Integers) -> tuple[Floats, Floats]:
    """The Brier score and log loss of each row, from an array with one row a class."""
    of_truth = probabilities[truth, np.arange(len(truth))]
    brier = np.maximum(np.einsum("ki,ki->i", probabilities, probabilities) - 2 * of_truth + 1, 0)
    return brier, row_log_loss(of_truth)


def binary_losses(tally: Tally, positive: int = 1) -> Losses:
    def sums(side: Side, outcome: int) -> Floats:
        found = np.zeros((2, 5))
        found[:, :2] = side.total, side.above_w2[0]
        for block in blocks(len(side.scores)):
            scores, sum_w, sum_w2 = side.scores[block], side.sum_w[block], side.sum_w2[block]
            rest = 1 - scores
            gap, of_truth = (rest, scores) if outcome else (scores, rest)
            for row, loss in zip(found, (gap * gap, row_log_loss(of_truth)), strict=True):
                total = dot(sum_w, loss)
                row[2:] += (total, dot(sum_w2, loss) if tally.weighted else total, dot(sum_w2, loss * loss))
        return found

    by_class = [sums(tally.negatives, 0), sums(tally.positives, 1)]
    brier, log_loss = np.stack(by_class if positive else by_class[::-1], axis=-1)
    return Losses(Moments(*brier), Moments(*log_loss))


@dataclass(frozen=True, kw_only=True)
class Scoring(Basis):
    losses: Losses
    rows: Callable[[], LossRows] | None
    gaps: Mapping[str, Moments]
    """From the baseline, where the rows are not at hand."""

    @property
    def class_shares(self) -> Floats:
        shares: Floats = self.losses.brier.sum_w / self.losses.brier.sum_w.sum()
        return shares

    @property
    def guessed_briers(self) -> Floats:
        """The loss, for a row of each class, of always giving the class shares."""
        shares = self.class_shares
        return (1 - 2 * shares + dot(shares, shares)) / (2 if len(shares) == 2 else 1)


class MeanLoss(Computation[Scoring]):
    reads = Scoring
    paired_method = paired.PAIRED_T

    def __init__(self, loss: Literal["brier", "log_loss"]) -> None:
        self._loss = loss

    def estimate(self, basis: Scoring) -> Estimate:
        moments: Moments = getattr(basis.losses, self._loss)
        largest = math.inf if self._loss == "log_loss" else 1 if len(moments.sum_w) == 2 else 2
        return moments.estimate((0, largest))

    def errors(self, basis: Scoring) -> Errors | None:
        if basis.rows is None:
            return None
        rows, moments = basis.rows(), getattr(basis.losses, self._loss)
        return rows.design.errors((getattr(rows, self._loss) - moments.mean) / moments.sum_w.sum())

    def difference(self, value: float, basis: Scoring, baseline: Scoring) -> paired.Difference | None:
        if self._loss in basis.gaps and not basis.clustered:
            return paired.of_mean(basis.gaps[self._loss])
        return super().difference(value, basis, baseline)


def brier_of_guessing(basis: Scoring) -> float:
    return dot(basis.class_shares, basis.guessed_briers)


def log_loss_of_guessing(basis: Scoring) -> float:
    shares = basis.class_shares[basis.class_shares > 0]
    return abs(dot(shares, np.log(shares)))


def brier_skill(basis: Scoring) -> Estimate:
    if (basis.class_shares > 0).sum() < 2:
        return undefined("only one class occurs")
    brier, guessed = basis.losses.brier, brier_of_guessing(basis)
    kept = brier.mean / guessed
    se = brier.standard_error(kept * basis.guessed_briers) / guessed
    return normal(1 - kept, se, "delta method", within=(-math.inf, 1), rows=brier.effective)


def brier_skill_errors(basis: Scoring) -> Errors | None:
    if basis.rows is None:
        return None
    rows, brier, guessed = basis.rows(), basis.losses.brier, brier_of_guessing(basis)
    expected = (brier.mean / guessed * basis.guessed_briers)[rows.truth]
    return rows.design.errors((expected - rows.brier) / (guessed * brier.sum_w.sum()))
