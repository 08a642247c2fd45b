"""Among many classes, find those that a challenger gains and loses."""

import math

from reportgen.evaluation import ClassChange, Comparison
from reportgen.measure.classes import of_class
from reportgen.measure.comparison import difference
from reportgen.review import cutoffs
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.differences import outcome_of, recorded
from reportgen.review.known import known

AT_EACH_END = 6


def class_changes(own: Evidence, other: Evidence) -> list[ClassChange]:
    """`other` is the baseline."""
    sample = other.sample
    if sample.is_binary:
        return []
    gains = {
        label: (now.value - then.value, sample.effective[label])
        for label in sample.sizes
        if (now := known(own.record.per_class[label], "recall"))
        and (then := known(other.record.per_class[label], "recall"))
    }
    # By the evidence, or a class of three rows would lead every list.
    shown = sorted(gains, key=lambda label: gains[label][0] * math.sqrt(gains[label][1]))
    if len(shown) > 2 * AT_EACH_END:
        shown = [*shown[:AT_EACH_END], *shown[-AT_EACH_END:]]

    def compared(label: str, key: str) -> Comparison:
        found = difference(key, of_class(own.model, label), of_class(other.model, label))
        reference = known(other.record.per_class[label], key)
        if found is None or isinstance(found, str) or reference is None:
            return Comparison(model=own.name, baseline=other.name, metric=key, value=None, reason=str(found))
        outcome = outcome_of(key, found, reference.value, cutoffs.ALPHA / (2 * len(gains)), sample)
        return recorded(key, found, own.name, other.name, outcome)

    return [
        ClassChange(label=label, recall=compared(label, "recall"), precision=compared(label, "precision"))
        for label in sorted(shown, key=lambda label: gains[label][0])
    ]
