"""Averages of a two-by-two measure over the classes: macro, weighted and micro."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.evaluation import Estimate
from reportgen.formatting import named, series
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.decisions import ACCURACY, Decisions, Formula, MulticlassDecisions, OfMatrix, of_tables
from reportgen.metrics.intervals import between
from reportgen.metrics.numerics import ratio
from reportgen.metrics.rates import NPV, PRECISION
from reportgen.metrics.tables import OfTable

UNDEFINED = "it is undefined for every class that occurs"
MOST_NAMED = 4
# The table of a class that no row involves.
ONLY_TRUE_NEGATIVES = Quadrants(*np.array([0.0, 0.0, 0.0, 1.0]))


def _class_values(rate: OfTable, counts: Quadrants) -> tuple[Floats, Mask]:
    """The values, with 0 where they are undefined, and which classes an average counts."""
    values = rate.of(counts)
    counted = ~np.isnan(values)
    if rate in (PRECISION, NPV):
        counted |= counts.positives > 0  # leaving out a class that occurs would flatter the model
    return np.fmax(values, 0) + np.fmin(values, 0), counted


def _mean(rate: OfTable, counts: Quadrants, classes: int, *, by_size: bool) -> Floats:
    values, is_counted = _class_values(rate, counts)
    if by_size:
        weights = counts.positives * is_counted
        return ratio((values * weights).sum(axis=-1), weights.sum(axis=-1))
    total, counted = values.sum(axis=-1), is_counted.sum(axis=-1)
    missing = classes - values.shape[-1]
    if missing and not np.isnan(of_missing := rate.of(ONLY_TRUE_NEGATIVES)):
        return ratio(total + missing * of_missing, counted + missing)
    return ratio(total, counted)


def _pooled(rate: OfTable, counts: Quadrants, classes: int) -> Floats:
    tp, fp, fn, tn = (part.sum(axis=-1) for part in counts)
    return rate.of(Quadrants(tp, fp, fn, tn + (classes - counts.tp.shape[-1]) * (tp + fn)))


def _some_of(labels: Sequence[str]) -> str:
    return series([*map(named, labels[:MOST_NAMED]), *labels[MOST_NAMED:]], MOST_NAMED)


def leaving_out(labels: Sequence[str]) -> str | None:
    return f"leaves out {_some_of(labels)}, where it is undefined" if labels else None


def over_classes(decisions: Decisions, rate: OfTable, *, by_size: bool = False) -> Formula:
    counts, labels = decisions.counts, decisions.labels
    left_out = ~_class_values(rate, counts)[1]
    zeroed = [labels[at] for at in np.flatnonzero(np.isnan(rate.of(counts)) & ~left_out).tolist()]
    notes = [
        leaving_out([labels[at] for at in np.flatnonzero(left_out).tolist()]),
        f"counts 0 for {_some_of(zeroed)}, {'never' if rate is PRECISION else 'always'} predicted"
        if zeroed
        else "",
    ]
    note = "; ".join(filter(None, notes)) or None
    formula = of_tables(
        decisions, lambda tables: _mean(rate, tables, len(labels), by_size=by_size), UNDEFINED, note=note
    )
    return formula._replace(by_class=not by_size)


def at_random(decisions: Decisions, rate: OfTable, way: str) -> float:
    """The no-skill value: that of predicting each class as often, at random."""
    guessed, classes = decisions.counts.at_random(), len(decisions.labels)
    return float(
        _pooled(rate, guessed, classes)
        if way == "micro"
        else _mean(rate, guessed, classes, by_size=way == "weighted")
    )


class Micro(OfMatrix[MulticlassDecisions]):
    def __init__(self, rate: OfTable) -> None:
        def formula(decisions: Decisions) -> Formula:
            pooled = of_tables(
                decisions, lambda tables: _pooled(rate, tables, len(decisions.labels)), "no row was answered"
            )
            return pooled._replace(by_class=False)

        super().__init__(MulticlassDecisions, formula)
        self._rate = rate

    def estimate(self, basis: MulticlassDecisions) -> Estimate | None:
        if not basis.confusion.is_answered.all():
            return super().estimate(basis)
        # The pooled cells then depend on the accuracy alone, so its exact interval carries over.
        accuracy = ACCURACY.estimate(basis)
        right = np.array([accuracy.value, accuracy.low, accuracy.high])
        pooled = Quadrants(right, 1 - right, 1 - right, len(basis.labels) - 2 + right)
        value, low, high = self._rate.of(pooled).tolist()
        return between(value, low, high, accuracy.method or "")
