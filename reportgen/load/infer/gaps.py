"""List the causes for leaving a row out, and find the labels of the rows that remain."""

from collections.abc import Iterable, Mapping, Sequence

from reportgen.load.columns import Column, Group
from reportgen.load.labels import Naming
from reportgen.load.plan import MISSING, OFF_LIST, Coding, Gap, ModelPlan
from reportgen.load.profile import Extent, Levels, Source

NO_SCORE = "no score"
NO_PREDICTION = "no predicted class"


def score_gap(groups: Iterable[Group], extents: Mapping[Group, Extent]) -> Gap:
    return Gap(cause=NO_SCORE, numbers=tuple(group for group in groups if extents[group].missing))


def presence(column: Column, levels: Levels, naming: Naming) -> Coding:
    """Tells only which cells are missing, for use before the classes are known."""
    return Coding(column, {cell: MISSING if naming.key(cell) is None else 0 for cell in levels.rows})


def truth_gaps(truth: Coding) -> list[Gap]:
    unmatched = [Gap(cause="no partner in the labels file", unmatched=True)] if truth.column.joined else []
    return [*unmatched, Gap(cause="no true class", codings=(truth,))]


def all_gaps(truth: Coding, models: Sequence[ModelPlan], *, skip: bool) -> tuple[Gap, ...]:
    """`skip` also leaves out the rows that some model did not answer."""
    predicted = tuple(model.predicted for model in models if model.predicted)
    unanswered = [
        Gap(cause=NO_PREDICTION, codings=predicted),
        Gap(cause="a prediction that is no class", codings=predicted, positions=(OFF_LIST,)),
    ]
    return (*truth_gaps(truth), *(model.unscored for model in models), *(unanswered if skip else []))


def remaining(source: Source, levels: Mapping[Column, Levels], gaps: Sequence[Gap]) -> dict[Column, Levels]:
    """A label that stands only in rows that are left out must not become a class."""
    if not any(gap.numbers or gap.lacking for gap in gaps):
        return dict(levels)
    columns = [column for column, own in levels.items() if own.complete]
    kept = zip(columns, source.levels_without(columns, gaps), strict=True)
    # If no row remains, applying the plan says so, with the causes.
    return {**levels, **{column: own for column, own in kept if own.rows}}
