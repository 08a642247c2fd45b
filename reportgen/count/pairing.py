"""Several models on the same rows in; the sums behind each paired test out."""

import math

import numpy as np

from reportgen.arrays import Floats
from reportgen.count.scored import Scored
from reportgen.metrics.counts import (
    ModelCounts,
    PairCounts,
)
from reportgen.metrics.intervals import Moments
from reportgen.metrics.numerics import dot
from reportgen.metrics.paired import auc_influence
from reportgen.metrics.ranking import roc_area
from reportgen.metrics.weights import Weights
from reportgen.threads import each


def _auc_influence(model: Scored, counted: ModelCounts) -> Floats | None:
    """Of each row on the AUC; for more classes, on the macro AUC."""
    total, classes = np.zeros(len(model.truth)), 0
    for (index, scores), tally in zip(model.ranked(), counted.whole.tallies, strict=True):
        if tally.positives.total and tally.negatives.total:
            steps = tally.steps()
            total += auc_influence(steps, scores, model.truth == index, roc_area(steps).value)
            classes += 1
    return total / classes if classes else None


def _differences(model: Scored, baseline: Scored) -> dict[str, Moments]:
    gaps = {}
    if model.decision is not None and baseline.decision is not None:
        gaps["accuracy"] = np.subtract(
            model.decision == model.truth, baseline.decision == model.truth, dtype=np.float64
        )
    if model.row_losses is not None and baseline.row_losses is not None:
        for key, own, other in zip(("brier", "log_loss"), model.row_losses, baseline.row_losses, strict=True):
            gaps[key] = own - other
    return {key: _pooled_moments(gap, model.weights) for key, gap in gaps.items()}


def _pooled_moments(values: Floats, weights: Weights) -> Moments:
    """Without telling the true classes apart, which is much quicker."""
    if weights.amount is None or weights.square is None:
        sums = [len(values), len(values), values.sum(), values.sum(), dot(values, values)]
    else:
        sums = [
            weights.amount.sum(),
            weights.square.sum(),
            dot(weights.amount, values),
            dot(weights.square, values),
            dot(weights.square, values * values),
        ]
    return Moments(*np.array(sums, dtype=np.float64)[:, None])


def count_pairs(models: list[Scored], counted: list[ModelCounts]) -> tuple[PairCounts, ...]:
    if len(models) == 1:
        return ()
    baseline = models[0]
    influences = each(
        lambda pair: _auc_influence(*pair), zip(models, counted, strict=True), size=len(baseline.truth)
    )
    pairs = []
    for model, influence in zip(models[1:], influences[1:], strict=True):
        auc_se = None
        if influence is not None and influences[0] is not None:
            gap = influence - influences[0]
            auc_se = math.sqrt(
                dot(gap, gap) if model.weights.square is None else dot(model.weights.square, gap * gap)
            )
        pairs.append(PairCounts(differences=_differences(model, baseline), auc_se=auc_se))
    return tuple(pairs)
