"""Two models' results on the same rows in, their difference with its interval and test out."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Mask
from reportgen.evaluation import Estimate
from reportgen.metrics.decisions import mcnemar
from reportgen.metrics.intervals import Moments, Z, between, normal, two_sided
from reportgen.metrics.ranking import placements
from reportgen.metrics.tally import Steps


class Difference(NamedTuple):
    estimate: Estimate
    p_value: float | None


def auc_influence(steps: Steps, scores: Floats, is_positive: Mask, auc: float) -> Floats:
    """How far each row, per unit of weight, pulls the AUC, with DeLong's small-sample correction."""
    order = np.argsort(scores)
    # In sorted order each step's rows lie together, which is far quicker than a search a row.
    sizes = np.diff(np.searchsorted(scores[order], steps.scores[::-1]), append=len(scores))
    pulls = []
    for placement, total, squares in zip(
        placements(steps),
        (steps.positives, steps.negatives),
        (steps.tp_squares[-1], steps.fp_squares[-1]),
        strict=True,
    ):
        correction = math.sqrt(1 / max(1 - squares / total**2, 0.5))
        pulls.append(np.repeat(((placement - auc) * correction / total)[::-1], sizes))
    influence = np.empty(len(scores))
    influence[order] = np.where(is_positive[order], *pulls)
    return influence


def auc_difference(value: float, se: float) -> Difference:
    if se < 1e-12:
        return Difference(Estimate(value=value, method="DeLong, paired"), 1.0 if abs(value) < 1e-12 else None)
    return Difference(normal(value, se, "DeLong, paired", within=(-1, 1)), two_sided(value / se))


def accuracy_difference(gained: Moments) -> Difference:
    """`gained` is 1 where only the model is right, −1 where only the baseline is, else 0."""
    total = float(gained.amount.sum())
    one_row = float(gained.square.sum()) / total
    net, squares = float(gained.amount_v.sum()), float(gained.square_vv.sum())
    # Agresti and Min's half a row in each cell keeps the interval open when the models agree.
    padded = total + 2 * one_row
    se = math.sqrt(max(squares + one_row**2 - net**2 * one_row / padded, 0)) / padded
    estimate = between(
        net / total,
        max(net / padded - Z * se, -1),
        min(net / padded + Z * se, 1),
        "McNemar’s test; Agresti–Min interval",
        se=se,
    )
    return Difference(estimate, mcnemar(net, squares, one_row))


def loss_difference(extra_loss: Moments) -> Difference:
    value, rows = extra_loss.mean, extra_loss.effective
    se = extra_loss.standard_error(value)
    estimate = normal(value, se, "paired t test", rows=rows)
    if rows < 1.5 or se < 1e-15:
        return Difference(estimate, 1.0 if abs(value) < 1e-15 else None)
    return Difference(estimate, float(2 * special.stdtr(rows - 1, -abs(value / se))))


def share_above(hits: float, rows: float, share: float) -> float:
    """The one-sided exact binomial p-value that the hits come from more than this share."""
    return float(special.betainc(hits, max(rows - hits, 0) + 1, share)) if hits > 0 else 1.0


def rate_above(hits: float, rows: float, other_hits: float, other_rows: float) -> float:
    """The one-sided p-value that a rate exceeds another, by a continuity-corrected likelihood ratio."""
    total, all_hits = rows + other_rows, hits + other_hits
    expected = np.outer([rows, other_rows], [all_hits, max(total - all_hits, 0)]) / total
    excess = hits - expected[0, 0] - 0.5
    if excess <= 0:
        return 1.0
    observed = np.maximum(expected + excess * np.array([[1, -1], [-1, 1]]), 0)
    return two_sided(math.sqrt(max(2 * float(special.rel_entr(observed, expected).sum()), 0))) / 2
