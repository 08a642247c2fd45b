"""Averages of a two-by-two measure over the classes: macro, weighted and micro."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate
from reportgen.formatting import named, series
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.decisions import ACCURACY, Decisions, Formula, MulticlassDecisions, OfMatrix, of_tables
from reportgen.metrics.intervals import between
from reportgen.metrics.numerics import ratio
from reportgen.metrics.rates import NPV, PRECISION
from reportgen.metrics.tables import OfTable

UNDEFINED = "it is undefined for every class that occurs"


def _class_values(rate: OfTable, counts: Quadrants) -> Floats:
    """NaN for the classes that an average leaves out."""
    values = rate.of(counts)
    if rate in (PRECISION, NPV):
        # Leaving out a class that occurs would flatter the model.
        return np.where(np.isnan(values) & (counts.positives > 0), 0.0, values)
    return values


def _mean(rate: OfTable, counts: Quadrants, *, by_size: bool) -> Floats:
    values = _class_values(rate, counts)
    weights = ~np.isnan(values) * (counts.positives if by_size else 1.0)
    return ratio(np.nansum(values * weights, axis=-1), weights.sum(axis=-1))


def _pooled(rate: OfTable, counts: Quadrants) -> Floats:
    return rate.of(Quadrants(*(part.sum(axis=-1) for part in counts)))


def leaving_out(labels: Sequence[str]) -> str | None:
    return (
        f"leaves out {series([named(label) for label in labels])}, where it is undefined" if labels else None
    )


def over_classes(decisions: Decisions, rate: OfTable, *, by_size: bool = False) -> Formula:
    counts, labels = decisions.counts, decisions.labels
    left_out = np.isnan(_class_values(rate, counts))
    zeroed = [named(labels[at]) for at in np.flatnonzero(np.isnan(rate.of(counts)) & ~left_out).tolist()]
    notes = [
        leaving_out([labels[at] for at in np.flatnonzero(left_out).tolist()]),
        f"counts 0 for {series(zeroed)}, {'never' if rate is PRECISION else 'always'} predicted"
        if zeroed
        else "",
    ]
    note = "; ".join(filter(None, notes)) or None
    formula = of_tables(decisions, lambda tables: _mean(rate, tables, by_size=by_size), UNDEFINED, note=note)
    return formula._replace(by_class=not by_size)


def at_random(decisions: Decisions, rate: OfTable, way: str) -> float:
    """The no-skill value: that of predicting each class as often, at random."""
    guessed = decisions.counts.at_random()
    return float(
        _pooled(rate, guessed) if way == "micro" else _mean(rate, guessed, by_size=way == "weighted")
    )


class Micro(OfMatrix[MulticlassDecisions]):
    def __init__(self, rate: OfTable) -> None:
        def formula(decisions: Decisions) -> Formula:
            pooled = of_tables(decisions, lambda tables: _pooled(rate, tables), "no row was answered")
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
