"""Run the catalogue: each measure is computed from the basis that it reads, wherever there is one."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.evaluation import Metrics
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.decisions import Decisions
from reportgen.metrics.measure import AnyMeasure, Basis
from reportgen.metrics.tables import OneClass, Share, Tables


def basis_for(measure: AnyMeasure, bases: Iterable[Basis]) -> Basis | None:
    return next((basis for basis in bases if isinstance(basis, measure.compute.reads)), None)


def _applicable(bases: Sequence[Basis]) -> Iterator[tuple[AnyMeasure, Basis]]:
    by_kind = {kind: basis for basis in reversed(bases) for kind in type(basis).__mro__}
    return (
        (each, by_kind[each.compute.reads]) for each in CATALOGUE.values() if each.compute.reads in by_kind
    )


def measured(*bases: Basis, in_slice: bool = False) -> Metrics:
    wanted = ((each, basis) for each, basis in _applicable(bases) if each.in_slices or not in_slice)
    return {each.key: estimate for each, basis in wanted if (estimate := each.estimate(basis)) is not None}


def in_catalogue_order(metrics: Metrics) -> Metrics:
    return {key: metrics[key] for key in CATALOGUE if key in metrics}


def class_tables(decisions: Decisions, classes: slice) -> list[OneClass]:
    shares = [each.compute for each in CATALOGUE.values() if isinstance(each.compute, Share)]
    return Tables(decisions, classes, shares).each_class()
