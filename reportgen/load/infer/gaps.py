"""List the causes for leaving a row out, and find the labels of the rows that remain."""

from collections.abc import Iterable, Mapping, Sequence

from reportgen.load.columns import Column, Group
from reportgen.load.labels import Naming
from reportgen.load.plan import MISSING, Coding, Gap
from reportgen.load.profile import Extent, Levels, Source


def score_gap(groups: Iterable[Group], extents: Mapping[Group, Extent]) -> Gap:
    return Gap(cause="no score", numbers=tuple(group for group in groups if extents[group].missing))


def all_gaps(truth: Column, levels: Mapping[Column, Levels], naming: Naming, scores: Gap) -> tuple[Gap, ...]:
    """`levels` has the truth and the predictions in use."""

    def presence(column: Column) -> Coding:
        cells = levels[column].rows
        return Coding(column, {cell: MISSING if naming.key(cell) is None else 0 for cell in cells})

    return (
        *([Gap(cause="no partner in the labels file", unmatched=True)] if truth.joined else []),
        Gap(cause="no true class", codings=(presence(truth),)),
        scores,
        Gap(cause="no predicted class", codings=tuple(presence(c) for c in levels if c != truth)),
    )


def remaining(source: Source, levels: Mapping[Column, Levels], gaps: Sequence[Gap]) -> dict[Column, Levels]:
    """A label that stands only in rows that are left out must not become a class."""
    losing = any(gap.numbers or any(MISSING in c.positions.values() for c in gap.codings) for gap in gaps)
    if not losing:
        return dict(levels)
    columns = [column for column, own in levels.items() if own.complete]
    kept = zip(columns, source.levels_without(columns, gaps), strict=True)
    # If no row remains, applying the plan says so, with the causes.
    return {**levels, **{column: own for column, own in kept if own.rows}}
