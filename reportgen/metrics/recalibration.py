"""Fit a recalibration on one sample, and judge it on another."""

from msgspec.structs import replace

from reportgen.evaluation import Recalibration
from reportgen.metrics.calibration import Forecast, platt_losses
from reportgen.metrics.counts import Counts, ModelCounts
from reportgen.metrics.temperature import Logits
from reportgen.predictions import ModelSpec


def _basis(counted: ModelCounts, spec: ModelSpec, counts: Counts) -> Forecast | Logits | None:
    are_logits = spec.score_type == "logit"
    if counted.whole.losses is None:
        return None
    if counts.problem.positive is not None:
        return Forecast(clustered=False, given=counted.whole.tallies[0], are_logits=are_logits)
    rows = counted.class_scores.rows if counted.class_scores else None
    return None if rows is None else Logits(clustered=False, rows=rows, are_logits=are_logits)


def fitted(counted: ModelCounts, spec: ModelSpec, counts: Counts) -> Recalibration | None:
    if (basis := _basis(counted, spec, counts)) is None:
        return None
    return basis.platt if isinstance(basis, Forecast) else basis.recalibration


def judged(counted: ModelCounts, spec: ModelSpec, counts: Counts) -> Recalibration | None:
    """What the fit that the spec carries gives on these rows, which played no part in it."""
    if (fit := spec.recalibration) is None or (basis := _basis(counted, spec, counts)) is None:
        return None
    if isinstance(basis, Forecast):
        assert fit.intercept is not None and fit.slope is not None
        brier, log_loss = platt_losses(basis, fit.intercept, fit.slope)
    else:
        assert fit.temperature is not None
        brier, log_loss = basis.losses_at(fit.temperature)
    return replace(
        fit,
        brier=brier,
        log_loss=log_loss,
        log_loss_optimism=None,
        brier_optimism=None,
        fitted_on=spec.tuned_on,
    )
