"""A confusion matrix in, the estimates of every decision measure out."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import numpy as np
from scipy import special

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate, Metrics
from reportgen.formatting import named, series
from reportgen.metrics import bootstrap
from reportgen.metrics.catalogue.decisions import NPV, ONE_CLASS, PRECISION, RECALL
from reportgen.metrics.catalogue.multiclass import AVERAGED_DECISIONS
from reportgen.metrics.confusion import Confusion, kappa, mcc, weighted_kappa
from reportgen.metrics.intervals import (
    between,
    effective_rows,
    point,
    proportion,
    proportions,
    two_sided,
    undefined,
)
from reportgen.metrics.measure import Measure, Quadrants, ratio


class Resampled:
    """A confusion matrix beside its bootstrap draws."""

    def __init__(self, confusion: Confusion) -> None:
        self.confusion = confusion
        self.draws = bootstrap.redrawn(confusion)

    def estimate(
        self,
        measure: Callable[[Confusion], Floats],
        if_undefined: str = "",
        *,
        within: tuple[float, float] = (0, 1),
        note: str | None = None,
    ) -> Estimate:
        value = float(measure(self.confusion))
        if math.isnan(value):
            return undefined(if_undefined)
        low, median, high = map(float, bootstrap.percentiles(measure(self.draws)))
        # Averaged over many small classes, the draws' bias outgrows their spread.
        bias = median - value if self.confusion.classes > 2 and 0 < value < 1 else 0
        return between(
            value, max(low - bias, within[0]), min(high - bias, within[1]), bootstrap.METHOD, reason=note
        )


def mcnemar(excess: float, squares: float, one_row: float) -> float:
    """The p-value that two kinds of discordant row are equally common, with the continuity correction."""
    return two_sided(max(abs(excess) - one_row, 0) / math.sqrt(squares)) if squares else 1.0


def one_against_rest(counts: Quadrants, squares: Quadrants) -> list[Metrics]:
    """The measures of each two-by-two table."""
    draws = bootstrap.redrawn_quadrants(counts, squares)
    shares = _proportions(counts, squares)
    tables: list[Metrics] = [{} for _ in counts.tp]
    for measure in ONE_CLASS:
        for index, estimate in enumerate(
            shares.get(measure.key) or _estimates(measure, counts, squares, draws)
        ):
            if estimate.value is None:
                estimate = undefined(
                    next(need.reason for need in measure.needs if need.amount(counts)[index] == 0)
                )
            tables[index][measure.key] = estimate
    return tables


def _by_truth(cells: Quadrants) -> Quadrants:
    positives, negatives = cells.tp + cells.fn, cells.fp + cells.tn
    return Quadrants(positives, negatives, positives, negatives)


def _proportions(counts: Quadrants, squares: Quadrants) -> dict[str, list[Estimate]]:
    """Every measure that is a proportion, in one call: with many slices the calls are what costs."""
    shares = {measure.key: measure.share for measure in ONE_CLASS if measure.share is not None}

    def hits_and_misses(cells: Quadrants) -> Floats:
        return np.concatenate([share(cells) for share in shares.values()], axis=1)

    # Where there is no hit or no miss, the rows of its true class say what one would weigh.
    unseen = ratio(hits_and_misses(_by_truth(squares)), hits_and_misses(_by_truth(counts)))
    (hits, misses), (hit_squares, miss_squares) = hits_and_misses(counts), hits_and_misses(squares)
    found = iter(proportions(hits, misses, hit_squares, miss_squares, unseen=unseen))
    return {key: list(islice(found, len(counts.tp))) for key in shares}


def _estimates(measure: Measure, counts: Quadrants, squares: Quadrants, draws: Quadrants) -> list[Estimate]:
    if measure.compute is None:
        discordant = zip(
            counts.fp - counts.fn,
            squares.fp + squares.fn,
            ratio(squares.fp + squares.fn, counts.fp + counts.fn),
            strict=True,
        )
        return [point(mcnemar(*pair), method="McNemar’s test, continuity-corrected") for pair in discordant]
    drawn = measure.of(draws)
    if math.isinf(measure.range[1]):
        # A draw with an empty denominator has no upper bound.
        drawn = np.where(np.isnan(drawn), np.inf, drawn)
    lows, _, highs = bootstrap.percentiles(drawn)
    return [
        undefined("") if math.isnan(value) else between(value, low, high, bootstrap.METHOD)
        for value, low, high in np.column_stack([measure.of(counts), lows, highs]).tolist()
    ]


def overall(resampled: Resampled, labels: Sequence[str], *, ordered: bool) -> Metrics:
    """The measures of the whole matrix, for any number of classes."""
    counts, squares = resampled.confusion.quadrants, resampled.confusion.square_quadrants
    right = (counts.tp.sum(), counts.fn.sum(), squares.tp.sum(), squares.fn.sum())
    sizes, size_squares = counts.tp + counts.fn, squares.tp + squares.fn
    largest = int(sizes.argmax())
    baseline = proportion(
        sizes[largest],
        np.delete(sizes, largest).sum(),
        size_squares[largest],
        np.delete(size_squares, largest).sum(),
    )
    one_class = "truth and predictions hold one and the same class"
    metrics = {
        "accuracy": proportion(*right),
        "error_rate": proportion(right[1], right[0], right[3], right[2]),
        "no_information_rate": baseline,
        "accuracy_p_value": _above_baseline(np.array(right), float(sizes[largest] / sizes.sum())),
        "kappa": resampled.estimate(kappa, one_class, within=(-1, 1)),
        "mcc": resampled.estimate(
            mcc,
            "only one class occurs" if (sizes > 0).sum() == 1 else "only one class was predicted",
            within=(-1, 1),
        ),
        "balanced_accuracy": _average(resampled, RECALL, labels, by_size=False),
    }
    if ordered:
        for key, power in (("kappa_linear", 1), ("kappa_quadratic", 2)):
            metrics[key] = resampled.estimate(partial(weighted_kappa, power=power), one_class, within=(-1, 1))
    return metrics


def _above_baseline(right: Floats, baseline: float) -> Estimate:
    rows = float(effective_rows(*right[:, None])[0])
    hits = rows * right[0] / (right[0] + right[1])
    chance = special.betainc(hits, max(rows - hits, 0) + 1, baseline) if hits > 0 else 1
    return point(chance, method="exact binomial test, one-sided")


def _class_values(measure: Measure, counts: Quadrants) -> Floats:
    """NaN for the classes that an average leaves out."""
    values = measure.of(counts)
    if measure in (PRECISION, NPV):
        # Leaving out a class that occurs would flatter the model.
        return np.where(np.isnan(values) & (counts.tp + counts.fn > 0), 0.0, values)
    return values


def _average(resampled: Resampled, measure: Measure, labels: Sequence[str], *, by_size: bool) -> Estimate:
    def mean(confusion: Confusion) -> Floats:
        counts = confusion.quadrants
        values = _class_values(measure, counts)
        weights = ~np.isnan(values) * (counts.tp + counts.fn if by_size else 1.0)
        return ratio(np.nansum(values * weights, axis=-1), weights.sum(axis=-1))

    counts = resampled.confusion.quadrants
    left_out = np.isnan(_class_values(measure, counts))
    zeroed = np.isnan(measure.of(counts)) & ~left_out
    counted_as_zero = [named(labels[index]) for index in np.flatnonzero(zeroed).tolist()]
    how = "never" if measure is PRECISION else "always"
    notes = [
        leaving_out([labels[index] for index in np.flatnonzero(left_out).tolist()]),
        f"counts 0 for {series(counted_as_zero)}, {how} predicted" if zeroed.any() else None,
    ]
    return resampled.estimate(
        mean, "it is undefined for every class that occurs", note="; ".join(filter(None, notes)) or None
    )


def leaving_out(labels: Sequence[str]) -> str | None:
    return (
        f"leaves out {series([named(label) for label in labels])}, where it is undefined" if labels else None
    )


def averages(resampled: Resampled, labels: Sequence[str]) -> Metrics:
    metrics = {}
    counts, squares = resampled.confusion.quadrants, resampled.confusion.square_quadrants
    accuracy = proportion(counts.tp.sum(), counts.fn.sum(), squares.tp.sum(), squares.fn.sum())
    assert accuracy.low is not None and accuracy.high is not None
    # Pooled cells depend on the accuracy alone, so its exact interval carries over.
    right = np.array([accuracy.value, accuracy.low, accuracy.high])
    pooled = Quadrants(right, 1 - right, 1 - right, len(labels) - 2 + right)
    for measure in AVERAGED_DECISIONS:
        value, low, high = measure.of(pooled).tolist()
        metrics[f"{measure.key}_macro"] = _average(resampled, measure, labels, by_size=False)
        metrics[f"{measure.key}_micro"] = between(value, low, high, accuracy.method or "")
        metrics[f"{measure.key}_weighted"] = _average(resampled, measure, labels, by_size=True)
    return metrics
