"""The table of thresholds, and the best ones with the optimism of choosing them taken off."""

import math
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import BestThreshold, CutOff, ThresholdTable
from reportgen.metrics import curves, rates
from reportgen.metrics.agreement import mcc
from reportgen.metrics.bootstrap import SEED
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.costs import total_cost
from reportgen.metrics.numerics import DUST, first_best, ratio, sigmoid
from reportgen.metrics.tally import Steps, Tally
from reportgen.model_options import Goal
from reportgen.predictions import ModelSpec

GRID_POINTS = 100
FEW_SCORES = 30
FOLDS, REPEATS = 10, 4
# Cross-fitting chooses among at most about this many thresholds, so its cost does not grow with the rows.
CROSS_FITTED_STEPS = 240
TABLED = {
    "recall": rates.RECALL,
    "specificity": rates.SPECIFICITY,
    "fpr": rates.FPR,
    "precision": rates.PRECISION,
    "npv": rates.NPV,
    "f1": rates.F1,
    "accuracy": rates.ACCURACY,
    "youden_j": rates.YOUDEN_J,
    "detection_prevalence": rates.SELECTION_RATE,
}
CUT_OFF_SHARES = np.array([0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8])


def _measures(counts: Quadrants, costs: Quadrants | None) -> dict[str, list[float | None]]:
    columns = {key: rate.of(counts) for key, rate in TABLED.items()}
    columns["mcc"] = mcc(Quadrants(*np.stack([counts, counts[::-1]], axis=-1)))
    for key in ("youden_j", "mcc"):
        columns[key] = np.where(abs(columns[key]) < DUST, 0, columns[key])
    if costs is not None:
        total, gross = total_cost(counts, costs), total_cost(counts, Quadrants(*np.abs(costs)))
        columns["total_cost"] = np.where(abs(total) < DUST * gross, 0, total)
        columns["expected_cost"] = columns["total_cost"] / counts.total
    return {
        key: [None if math.isnan(value) else value for value in column.tolist()]
        for key, column in columns.items()
    }


def goals(costs: Quadrants | None) -> dict[Goal, Callable[[Quadrants], Floats]]:
    """More is better in each."""
    known: dict[Goal, Callable[[Quadrants], Floats]] = {"youden_j": rates.YOUDEN_J.of, "f1": rates.F1.of}
    if costs is not None:
        known["expected_cost"] = lambda counts: -ratio(total_cost(counts, costs), counts.total)
    return known


def _folds(steps: Steps, corners: Integers) -> tuple[Floats, Floats]:
    """Cumulative positives and negatives of seeded folds, as [repeat, fold, threshold]."""
    places = np.arange(len(steps.tp))
    if len(places) > CROSS_FITTED_STEPS:
        shares = np.linspace(0, 1, CROSS_FITTED_STEPS // 2) * (1 - 1e-9)
        spread = [np.searchsorted(part, shares * part[-1]) for part in (steps.tp, steps.fp)]
        places = np.unique(np.concatenate([corners, *spread]))
    random, folds = np.random.default_rng(SEED), []
    for cumulative, cumulative_w2 in ((steps.tp, steps.tp_w2), (steps.fp, steps.fp_w2)):
        sum_w, sum_w2 = np.diff(cumulative[places]), np.diff(cumulative_w2[places])
        rows = np.where(sum_w2 > 0, np.rint(ratio(sum_w * sum_w, sum_w2) + 1e-6), 1).clip(1, 2**53)
        dealt = random.multinomial(rows.astype(np.int64), [1 / FOLDS] * FOLDS, size=(REPEATS, len(rows)))
        weights = np.moveaxis(dealt, -1, 1) * (sum_w / rows)
        folds.append(np.pad(weights.cumsum(axis=-1), [(0, 0), (0, 0), (1, 0)]))
    return folds[0], folds[1]


def _cross_fitted(folds: tuple[Floats, Floats], goal: Callable[[Quadrants], Floats]) -> Floats:
    """The true and false positives when each fold is cut where the other folds are best (Stone 1974)."""
    tp, fp = (part.sum(axis=1, keepdims=True) - part for part in folds)
    values = np.nan_to_num(goal(Quadrants(tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp)), nan=-np.inf)
    best = (values >= values.max(axis=-1, keepdims=True) - 1e-12).argmax(axis=-1)[..., None]
    return np.array([np.take_along_axis(part, best, axis=-1).sum() / REPEATS for part in folds])


def best_thresholds(
    steps: Steps, corners: Integers, costs: Quadrants | None, cluster_effect: float | None
) -> list[BestThreshold]:
    """J, F1 and cost all have straight contours in ROC space, so each is best at a corner of the hull."""
    if not (steps.positives and steps.negatives):
        return []
    folds, best = _folds(steps, corners), []
    for name, goal in goals(costs).items():
        first = int(name == "youden_j")  # flagging nothing has no threshold, and J never needs it
        place = int(corners[first + first_best(goal(steps.quadrants(corners[first:])))])
        threshold = float(steps.scores[place - 1]) if place else None
        if threshold is not None and not math.isfinite(threshold):
            continue
        own = np.array([steps.tp[place], steps.fp[place]])
        # The optimism of a best threshold falls as n^(−2/3) (Kim and Pollard 1990).
        moved = (_cross_fitted(folds, goal) - own) * (cluster_effect or 1) ** (2 / 3)
        totals = np.array([[steps.positives], [steps.negatives]])
        flagged = np.clip(np.column_stack([own, own + moved]), 0, totals)
        counts = Quadrants(*flagged, *(totals - flagged))
        measures, (tp, fp, fn, tn) = _measures(counts, costs), curves.amounts(np.array(counts)[:, 0])
        honest = first_best(-np.nan_to_num(goal(counts)))  # chance must not make it look better still
        best.append(
            BestThreshold(
                measure=name,
                threshold=threshold,
                tp=tp,
                fp=fp,
                fn=fn,
                tn=tn,
                measures={key: column[0] for key, column in measures.items()},
                cross_fitted={}
                if cluster_effect is None
                else {key: column[honest] for key, column in measures.items()},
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
    tally: Tally, thresholds: Floats, cuts: Floats, costs: Quadrants | None
) -> ThresholdTable:
    counts = tally.at(cuts)[0]
    tp, fp, fn, tn = map(curves.amounts, counts)
    return ThresholdTable(
        thresholds=thresholds.tolist(), tp=tp, fp=fp, fn=fn, tn=tn, measures=_measures(counts, costs)
    )


def shortest(threshold: float, tally: Tally, spec: ModelSpec) -> float:
    """An observed score without the digits that widening a float32, or taking it from 1, has added."""
    if spec.precision == "float64" and not spec.complemented:
        return threshold
    tolerance = 1e-11 if spec.precision == "float64" else 2.0**-24
    return rounded_alike(threshold, tally, spec, tolerance)


def rounded_alike(threshold: float, tally: Tally, spec: ModelSpec, tolerance: float = 1e-5) -> float:
    """To the fewest digits, from six up, that flag the same rows and stay within this share of it."""
    ways = ROUND_HALF_EVEN, ROUND_CEILING if spec.is_reversed else ROUND_FLOOR
    contexts = (Context(digits, way) for digits in range(6, 18) for way in ways)
    rounded = np.array([float(context.create_decimal(repr(threshold))) for context in contexts])
    flagged = tally.at(spec.cuts(rounded))[0].flagged
    is_same = (flagged == flagged[-1]) & (abs(rounded - threshold) <= tolerance * abs(threshold))
    return float(rounded[is_same.argmax()])


def cut_offs(tally: Tally, spec: ModelSpec, costs: Quadrants | None) -> list[CutOff]:
    """For each share of the rows, the first score that flags as many. Ties can make two shares one row."""
    scores = np.unique(tally.quantiles(CUT_OFF_SHARES))[::-1]
    thresholds = [shortest(each, tally, spec) for each in spec.oriented(scores[np.isfinite(scores)]).tolist()]
    counts = tally.at(spec.cuts(np.array(thresholds)))[0]
    measures, passed = _measures(counts, costs), counts.fn + counts.tn
    return [
        CutOff(
            threshold=thresholds[at],
            rounded=rounded_alike(thresholds[at], tally, spec),
            flagged=curves.as_amount(float(counts.flagged[at])),
            share_passed=float(passed[at] / counts.total[at]),
            rate_among_passed=float(counts.fn[at] / passed[at]) if passed[at] else None,
            recall=measures["recall"][at],
            precision=measures["precision"][at],
            fpr=measures["fpr"][at],
            total_cost=None if costs is None else measures["total_cost"][at],
        )
        for at in np.unique(counts.flagged, return_index=True)[1].tolist()
    ]


def threshold_probability(spec: ModelSpec) -> float | None:
    if spec.threshold is None or spec.score_type in (None, "raw"):
        return None
    return float(sigmoid(np.array([spec.threshold]))[0]) if spec.score_type == "logit" else spec.threshold
