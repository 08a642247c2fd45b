"""A tally in; the table of thresholds, the best ones and the equivocal zone out."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import BestThreshold, Curve, Metrics, ThresholdTable
from reportgen.metrics import curves
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.catalogue.decisions import F1, YOUDEN_J
from reportgen.metrics.confusion import Confusion, mcc
from reportgen.metrics.costs import total_cost
from reportgen.metrics.intervals import proportion
from reportgen.metrics.measure import Quadrants
from reportgen.metrics.numerics import sigmoid
from reportgen.metrics.ranking import first_best
from reportgen.metrics.tally import Steps, Tally
from reportgen.predictions import ModelSpec

GRID_POINTS = 100
FEW_SCORES = 30
TABLE_KEYS = (
    "recall",
    "specificity",
    "fpr",
    "precision",
    "npv",
    "f1",
    "accuracy",
    "youden_j",
    "detection_prevalence",
)
# A score on the zone's very edge is inside it, whatever the rounding of threshold ± width.
ZONE_TOLERANCE = 1e-12


def _measures(counts: Quadrants, prices: Quadrants | None) -> dict[str, list[float | None]]:
    columns = {key: CATALOGUE[key].of(counts) for key in TABLE_KEYS}
    cells = np.stack([counts.tn, counts.fn, counts.fp, counts.tp], axis=-1)
    columns["mcc"] = mcc(Confusion(2, np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), cells, cells))
    if prices is not None:
        columns["total_cost"] = total_cost(counts, prices)
        columns["expected_cost"] = columns["total_cost"] / counts.total
    return {
        key: [None if math.isnan(value) else value for value in column.tolist()]
        for key, column in columns.items()
    }


def best_thresholds(steps: Steps, corners: Integers, prices: Quadrants | None) -> list[BestThreshold]:
    """J, F1 and cost all have straight contours in ROC space, so each is best at a corner of the hull."""
    if not (steps.positives and steps.negatives):
        return []
    counts = steps.quadrants(corners)
    places: dict[Literal["youden_j", "f1", "expected_cost"], int] = {
        "youden_j": int(corners[1 + first_best(YOUDEN_J.of(counts)[1:])]),
        "f1": int(corners[first_best(F1.of(counts))]),
    }
    if prices is not None:
        places["expected_cost"] = int(corners[first_best(-total_cost(counts, prices) / counts.total)])
    best = []
    for measure, place in places.items():
        threshold = float(steps.scores[place - 1]) if place else None
        if threshold is None or math.isfinite(threshold):
            there = steps.quadrants(np.array([place]))
            tp, fp, fn, tn = curves.amounts(np.concatenate(there))
            measures = {key: column[0] for key, column in _measures(there, prices).items()}
            best.append(
                BestThreshold(
                    measure=measure, threshold=threshold, tp=tp, fp=fp, fn=fn, tn=tn, measures=measures
                )
            )
    return best


def candidates(tally: Tally, *, probabilities: bool) -> Floats:
    """Round numbers across the scores and wherever they crowd; the scores themselves if they are few."""
    low, high = curves.shown_range(tally, probabilities=probabilities)
    few = tally.distinct(FEW_SCORES)
    if few is not None and not probabilities and high > low:
        return few[np.isfinite(few)]
    crowded = tally.quantiles(np.append(np.arange(1, 20) / 20, [0.001, 0.005, 0.01, 0.02]))
    rounded = [float(f"{score:.2g}") for score in crowded.tolist() if low <= score <= high]
    return np.union1d(curves.round_grid(low, high, GRID_POINTS), rounded)


def decision_grid(probabilities: Tally) -> Floats:
    """Threshold probabilities. For a rare event they reach below its prevalence, where flagging all pays."""
    grid = curves.round_grid(*curves.shown_range(probabilities, probabilities=True), GRID_POINTS)[1:-1]
    prevalence = probabilities.positives.total / probabilities.total
    if not 0 < prevalence < 5 * grid[0]:
        return grid
    finer = np.geomspace(prevalence / 5, 5 * grid[0], 16)
    return np.union1d(grid, [float(f"{threshold:.2g}") for threshold in finer.tolist()])


def threshold_table(
    tally: Tally, thresholds: Floats, cuts: Floats, prices: Quadrants | None
) -> ThresholdTable:
    counts = tally.at(cuts)[0]
    tp, fp, fn, tn = map(curves.amounts, counts)
    return ThresholdTable(
        thresholds=thresholds.tolist(), tp=tp, fp=fp, fn=fn, tn=tn, measures=_measures(counts, prices)
    )


def threshold_probability(spec: ModelSpec) -> float | None:
    if spec.threshold is None or spec.score_type in (None, "raw"):
        return None
    return float(sigmoid(np.array([spec.threshold]))[0]) if spec.score_type == "logit" else spec.threshold


def zone_tolerance(spec: ModelSpec) -> float:
    return max(float(np.finfo(spec.precision).eps) / 2, ZONE_TOLERANCE)


Outside = Callable[[Floats], Floats]
"""From zones' widths to four rows: the right and wrong decisions outside them, then their squares."""


def outside_two_sided(tally: Tally, centre: float, *, positives_are_right: bool, tolerance: float) -> Outside:
    """For two classes. The tally's positives are the positive rows, or else the rows decided rightly."""

    def outside(widths: Floats) -> Floats:
        above, below = tally.at(centre + widths + tolerance), tally.at(centre - widths - tolerance)
        parts = []
        for high, low in zip(above, below, strict=True):
            right, wrong = (low.fn, low.tn) if positives_are_right else (low.tn, low.fn)
            parts += [high.tp + right, high.fp + wrong]
        return np.array(parts)

    return outside


def outside_one_sided(rightness: Tally, floor: float, *, tolerance: float) -> Outside:
    def outside(widths: Floats) -> Floats:
        counts, squares = rightness.at(floor + widths + tolerance)
        return np.array([counts.tp, counts.fp, squares.tp, squares.fp])

    return outside


def equivocal_measures(outside: Outside, width: float, everything: Confusion) -> Metrics:
    right, wrong, right_squares, wrong_squares = outside(np.array([width]))[:, 0].tolist()
    decided, squares = right + wrong, right_squares + wrong_squares
    return {
        "reportable_rate": proportion(
            decided, everything.amounts.sum() - decided, squares, everything.squares.sum() - squares
        ),
        "reportable_accuracy": proportion(
            right, wrong, right_squares, wrong_squares, if_empty="every row is in the equivocal zone"
        ),
    }


def equivocal_curve(outside: Outside, widest: float, everything: Confusion) -> Curve:
    shares = np.union1d(np.linspace(0, 1, 51), 1 - np.geomspace(1e-5, 0.02, 16))
    right, wrong = outside(widest * shares)[:2]
    total = everything.amounts.sum()
    right, decided = (
        np.append(everything.amounts[everything.is_right].sum(), right),
        np.append(total, right + wrong),
    )
    enough = decided >= total / 50  # the last few rows would only add noise
    reported, first = np.unique((decided[enough] / total).round(9), return_index=True)
    return curves.curve(reported, right[enough][first] / decided[enough][first])
