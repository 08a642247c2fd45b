"""Measures of whether the probabilities of one outcome can be believed."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate, Recalibration
from reportgen.formatting import counted
from reportgen.lazy import lazy
from reportgen.metrics import logistic
from reportgen.metrics.counts import Losses, ScoredRows
from reportgen.metrics.intervals import (
    NEEDS_ROWS,
    between,
    by_sandwich,
    normal,
    point,
    proportion,
    rescaled,
    undefined,
)
from reportgen.metrics.logistic import Fit, Group
from reportgen.metrics.losses import binary_losses, row_log_loss
from reportgen.metrics.measure import Basis
from reportgen.metrics.numerics import LARGEST_SCORE, blocks, dot, logit, sigmoid
from reportgen.metrics.tally import Steps, Tally
from reportgen.metrics.variance import Errors, Z, of_groups

SANDWICH = "sandwich variance, Student’s t"
NO_CONVERGENCE = undefined("the logistic regression does not converge")
NO_OVERLAP = undefined("it needs rows of both classes with a probability other than 0 and 1")


@dataclass(frozen=True, kw_only=True)
class Probabilities(Basis):
    """Of the positive class, of one class among many, or of the top label being right."""

    given: Tally
    are_logits: bool = False
    rows: ScoredRows | None = None

    @lazy
    def tally(self) -> Tally:
        return self.given.mapped(sigmoid) if self.are_logits else self.given

    @lazy
    def expected(self) -> float:
        return sum(dot(side.scores, side.sum_w) for side in self.tally.sides)

    @lazy
    def by_row(self) -> tuple[Floats, Floats]:
        """Each row's outcome and probability."""
        assert self.rows is not None
        outcome = (self.rows.truth == self.rows.positive).astype(np.float64)
        return outcome, sigmoid(self.rows.scores) if self.are_logits else self.rows.scores

    def errors(self, influence: Callable[[Floats, Floats], Floats]) -> Errors | None:
        """`influence` takes outcomes and probabilities."""
        return None if self.rows is None else self.rows.design.errors(influence(*self.by_row))

    def cluster_effect(self, influence: Callable[[Floats, Floats], Floats]) -> float | None:
        if not self.clustered:
            return 1.0
        return None if self.rows is None else self.rows.design.cluster_effect(influence(*self.by_row))

    @lazy
    def residual_effect(self) -> float | None:
        return self.cluster_effect(np.subtract)


@dataclass(frozen=True, kw_only=True)
class Forecast(Probabilities):
    """Probabilities that are worth a logistic fit."""

    known_losses: Losses | None = None

    @lazy
    def losses(self) -> Losses:
        return self.known_losses or binary_losses(self.tally)

    @lazy
    def logits(self) -> Tally:
        return self.given if self.are_logits else self.given.mapped(logit)

    @lazy
    def finite(self) -> tuple[list[Group], float]:
        return logistic.finite_groups(self.logits)

    @lazy
    def rough(self) -> list[Group]:
        return [group.rough() for group in self.finite[0]]

    @lazy
    def design_effect(self) -> float:
        """The factor by which weights scale the variance of a sum of residuals (Kish 1965)."""
        brier = self.losses.brier
        if brier.sum_wv.sum() > 0:
            return float(brier.sum_w2v.sum() / brier.sum_wv.sum())
        return float(brier.sum_w2.sum() / brier.sum_w.sum())

    @lazy
    def slope(self) -> Fit | Estimate:
        """The fit, or the undefined estimate that says why there is none."""
        positives, negatives = groups = self.finite[0]
        if not (len(positives.logits) and len(negatives.logits)):
            return NO_OVERLAP
        if positives.logits[0] < negatives.logits[-1] and negatives.logits[0] < positives.logits[-1]:
            return logistic.fit_slope(groups, self.rough) or NO_CONVERGENCE
        if min(group.logits[0] for group in groups) == max(group.logits[-1] for group in groups):
            return undefined("every row has the same probability")
        return undefined("the scores separate the classes, so the slope is infinite")

    @lazy
    def intercept(self) -> Fit | Estimate:
        if not all(len(group.logits) for group in self.finite[0]):
            return NO_OVERLAP
        return logistic.fit_intercept(self.finite[0], self.rough) or NO_CONVERGENCE

    @lazy
    def platt(self) -> Recalibration | None:
        return _platt(self)

    @lazy
    def _row_logits(self) -> Floats:
        assert self.rows is not None
        return self.rows.scores if self.are_logits else logit(self.rows.scores)

    def fit_errors(self, fit: Fit | Estimate) -> Errors | None:
        if not isinstance(fit, Fit):
            return None
        return self.errors(lambda outcome, _: fit.influence(outcome, self._row_logits))

    def slope_errors(self) -> Errors | None:
        errors = self.fit_errors(self.slope)
        if errors is None or self.rows is None or self.rows.design.clusters is None:
            return errors
        assert isinstance(self.slope, Fit)
        return self.rows.design.with_leverage(errors, self.slope.leverage(self._row_logits))


def _coefficient(forecast: Forecast, fit: Fit, value: float) -> Estimate:
    groups, left_out = forecast.finite
    rows = counted(left_out / forecast.design_effect, "row")
    note = f"leaves out {rows} with a probability of exactly 0 or 1" if left_out else None
    if forecast.tally.weighted:
        errors = of_groups((fit.influence(own.outcome, own.logits), own.sum_w, own.sum_w2) for own in groups)
        found = normal(value, errors.se, SANDWICH, rows=max(errors.df, 1) + 1)
        assert found.low is not None and found.high is not None
        return between(value, found.low, found.high, SANDWICH, se=errors.se, reason=note)
    se = math.sqrt(fit.variance)
    return between(value, value - Z * se, value + Z * se, "Wald", se=se, reason=note)


def slope(forecast: Forecast) -> Estimate:
    fit = forecast.slope
    return _coefficient(forecast, fit, fit.slope) if isinstance(fit, Fit) else fit


def intercept(forecast: Forecast) -> Estimate:
    fit = forecast.intercept
    return _coefficient(forecast, fit, fit.intercept) if isinstance(fit, Fit) else fit


def mean_score(basis: Probabilities) -> Estimate:
    return point(min(basis.expected / basis.tally.total, 1))


def _ratio_influence(basis: Probabilities) -> Callable[[Floats | int, Floats], Floats]:
    ratio = basis.tally.positives.total / basis.expected
    return lambda outcome, probability: (outcome - ratio * probability) / basis.expected


def observed_over_expected(basis: Probabilities) -> Estimate:
    tally, (positives, negatives) = basis.tally, basis.tally.sides
    if basis.expected < 1e-100 * tally.total:
        return undefined("every probability is 0")
    observed = proportion(positives.total, negatives.total, positives.above_w2[0], negatives.above_w2[0])
    found = rescaled(observed, tally.total / basis.expected)
    if not tally.weighted:
        return found
    # A few heavy negatives can carry much of the expected number, which is then uncertain too.
    influence = _ratio_influence(basis)
    errors = of_groups(
        (influence(outcome, side.scores), side.sum_w, side.sum_w2)
        for outcome, side in ((1, positives), (0, negatives))
    )
    return by_sandwich(found, errors, (0, math.inf), SANDWICH)


def observed_over_expected_errors(basis: Probabilities) -> Errors | None:
    return basis.errors(_ratio_influence(basis))


def spiegelhalter(forecast: Forecast) -> Estimate:
    """Spiegelhalter (1986)."""
    # With v = p(1 − p): the Brier score less its expectation is Σ (y − p)(1 − 2p), and (1 − 2p)² = 1 − 4v.
    expected = variance = 0.0
    for side in forecast.tally.sides:
        for block in blocks(len(side.scores)):
            spread = side.scores[block] * (1 - side.scores[block])
            expected += dot(side.sum_w[block], spread)
            variance += dot(side.sum_w[block], spread * (1 - 4 * spread))
    if variance < 1e-100 * forecast.tally.total:
        return undefined("every probability is 0, 0.5 or 1")
    effect = forecast.cluster_effect(lambda outcome, p: (outcome - p) * (1 - 2 * p))
    if effect is None:
        return undefined(NEEDS_ROWS)
    excess = float(forecast.losses.brier.sum_wv.sum()) - expected
    return point(excess / math.sqrt(variance * forecast.design_effect * effect))


def platt_losses(forecast: Forecast, intercept: float, slope: float) -> tuple[float, float]:
    """The Brier score and the log loss after this correction."""
    total, brier, log_loss = forecast.tally.total, 0.0, 0.0
    for sign, side in zip((1, -1), forecast.logits.sides, strict=True):
        for block in blocks(len(side.scores)):
            logits = np.clip(side.scores[block], -LARGEST_SCORE, LARGEST_SCORE)
            of_truth = sigmoid(sign * intercept + sign * slope * logits)
            brier += dot(side.sum_w[block], (1 - of_truth) ** 2)
            log_loss += dot(side.sum_w[block], row_log_loss(of_truth))
    return brier / total, log_loss / total


def _platt(forecast: Forecast) -> Recalibration | None:
    """Platt (1999), with the optimism of two fitted coefficients (Akaike 1974)."""
    if not isinstance(fit := forecast.slope, Fit):
        return None
    brier, log_loss = platt_losses(forecast, fit.intercept, fit.slope)
    fitted = np.concatenate([sigmoid(fit.intercept + fit.slope * group.logits) for group in forecast.rough])
    spreads = np.concatenate([group.sum_w for group in forecast.rough]) * fitted * (1 - fitted)
    spread, second = float(spreads.sum()), dot(spreads, fitted, 1 - fitted)
    effect = forecast.residual_effect
    optimism = None if effect is None else 2 * forecast.design_effect * effect / forecast.tally.total
    return Recalibration(
        method="platt",
        intercept=fit.intercept,
        slope=fit.slope,
        brier=brier,
        log_loss=log_loss,
        log_loss_optimism=optimism,
        # A small change of probability moves the Brier score by 2p(1 − p) times what it moves the log loss.
        brier_optimism=None if optimism is None or not spread else optimism * 2 * second / spread,
    )


@dataclass(frozen=True, kw_only=True)
class Isotonic(Basis):
    """The parts of the Brier score by isotonic regression (Dimitriadis, Gneiting and Jordan 2021)."""

    steps: Steps
    corners: Integers
    brier: float

    @property
    def recalibrated(self) -> float:
        hits, misses = np.diff(self.steps.tp[self.corners]), np.diff(self.steps.fp[self.corners])
        return float((hits * misses / (hits + misses)).sum()) / (self.steps.positives + self.steps.negatives)

    @property
    def uncertainty(self) -> float:
        return (
            self.steps.positives * self.steps.negatives / (self.steps.positives + self.steps.negatives) ** 2
        )
