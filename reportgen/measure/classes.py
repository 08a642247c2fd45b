"""One class of a measured model, as a part that can be paired with the same class of another."""

from reportgen.measure.measures import class_tables
from reportgen.measure.results import MeasuredModel, MeasuredPart
from reportgen.metrics.class_scores import RankedClasses
from reportgen.metrics.decisions import BinaryDecisions, Decisions
from reportgen.metrics.measure import Basis


def of_class(model: MeasuredModel, label: str) -> MeasuredPart:
    decisions = next(basis for basis in model.bases if isinstance(basis, Decisions))
    at = decisions.labels.index(label)
    bases: list[Basis] = [*class_tables(decisions, slice(at, at + 1))]
    if isinstance(decisions, BinaryDecisions) and at == decisions.positive:
        bases = list(model.bases)
    bases += [basis.one_class(at) for basis in model.bases if isinstance(basis, RankedClasses)]
    return MeasuredPart(metrics=model.record.per_class[label], bases=bases, sizes=model.sizes)
