"""Cut a --by column into slices: its own values, quantile bands or calendar periods."""

import datetime
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from reportgen.errors import InputError, quoted
from reportgen.load import names
from reportgen.load.columns import Column, Raw
from reportgen.load.infer.dates import read_days
from reportgen.load.infer.roles import Roles
from reportgen.load.labels import MISSING_WORDS, is_fraction, naming_for, natural_order, spelling
from reportgen.load.plan import Bands, Coding
from reportgen.load.profile import Levels, Source
from reportgen.predictions import Slicing

MOST_VALUES = 500
MOST_DAYS = 100_000
MOST_WHOLE_NUMBERS = 50
MOST_FRACTIONS = 10
MOST_PERIODS = 24
QUARTILES = (0.25, 0.5, 0.75)
MISSING_VALUE = "(missing)"

PERIODS: dict[str, Callable[[datetime.date], str]] = {
    "day": datetime.date.isoformat,
    "month": lambda day: f"{day.year}-{day.month:02}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


@dataclass(frozen=True)
class Cut:
    slicing: Slicing
    plan: Coding | Bands
    reading: tuple[str, ...] = ()


def infer_slices(source: Source, roles: Roles, rows: int) -> list[Cut]:
    listed = [column for column in roles.by if not column.continuous]
    limit = MOST_DAYS if any(column.kind == "date" for column in listed) else 2 * MOST_VALUES
    levels = dict(zip(listed, source.levels(listed, limit), strict=True)) if listed else {}
    cuts = []
    for column in roles.by:
        if column.continuous or (column.kind == "number" and _too_many_numbers(levels[column])):
            cuts.append(_bands(source, column, roles, rows))
        elif column.kind == "date":
            cuts.append(_periods(source, column, levels[column]))
        else:
            cuts.append(_categories(source, column, levels[column]))
    return cuts


def _too_many_numbers(levels: Levels) -> bool:
    texts = {spelling(cell) for cell in levels.rows} - {""}
    most = MOST_FRACTIONS if any(map(is_fraction, texts)) else MOST_WHOLE_NUMBERS
    return not levels.complete or len(texts) > most


def _too_many(source: Source, column: Column, why: str) -> InputError:
    return InputError(
        f"{source.name}: --by {quoted(column.name)} {why}. Slice by a column of at most {MOST_VALUES} "
        "groups, a quantity, or dates written as 2027-01-31. An id goes in --id."
    )


def _categories(source: Source, column: Column, levels: Levels) -> Cut:
    naming = naming_for(levels.rows)
    values = {cell: spelling(cell) if naming.key(cell) else "" for cell in levels.rows}
    if column.kind != "number" and len(values) > MOST_WHOLE_NUMBERS and max(levels.rows.values()) == 1:
        raise _too_many(source, column, "has another value in every row, like an id")
    return Cut(*_coded(source, column, levels, values))


def _periods(source: Source, column: Column, levels: Levels) -> Cut:
    days = read_days(levels.rows, f"{source.name}, column {quoted(column.name)}")
    period = _period(days.values())

    def value(cell: Raw) -> str:
        if cell in days:
            return PERIODS[period](days[cell])
        return "" if spelling(cell).casefold() in MISSING_WORDS else spelling(cell)

    slicing, coding = _coded(source, column, levels, {cell: value(cell) for cell in levels.rows})
    return Cut(slicing, coding, (f"{quoted(column.name)} is sliced by {period}.",))


def _period(days: Collection[datetime.date]) -> str:
    if not days or (max(days) - min(days)).days < 31:
        return "day"
    fitting = (name for name in ("month", "quarter") if len(set(map(PERIODS[name], days))) <= MOST_PERIODS)
    return next(fitting, "year")


def _coded(source: Source, column: Column, levels: Levels, values: dict[Raw, str]) -> tuple[Slicing, Coding]:
    shown = sorted(set(values.values()) - {""}, key=natural_order)
    if not levels.complete or len(shown) > MOST_VALUES:
        raise _too_many(source, column, f"has more than {MOST_VALUES} different values")
    position = {value: at for at, value in enumerate([*shown, ""])}
    if "" in values.values():
        shown.append("(empty cell)" if MISSING_VALUE in shown else MISSING_VALUE)
    coding = Coding(column, {cell: position[value] for cell, value in values.items()})
    return Slicing(column=column.name, values=tuple(shown)), coding


def _bands(source: Source, column: Column, roles: Roles, rows: int) -> Cut:
    (extent,) = source.extents([(column,)])
    # Amounts can differ in every row too, but not in very many rows, nor without gaps between them.
    crowded = rows >= 100_000 or extent.high - extent.low < 2 * rows
    serial = not column.continuous and crowded and source.decimals((column,), most=0) == 0
    if column == roles.id or names.looks_like_id(column.name) or (serial and source.all_distinct(column)):
        raise _too_many(source, column, "looks like an id")
    quartiles = [edge for edge in source.quantiles(column, QUARTILES, roles.count) if math.isfinite(edge)]
    edges = _rounded(sorted({edge for edge in quartiles if edge < extent.high}), extent.low, extent.high)
    texts = [spelling(edge) for edge in edges]
    values = ["all values"]
    if texts:
        values = [f"≤ {texts[0]}", *(f"> {a}, ≤ {b}" for a, b in pairwise(texts)), f"> {texts[-1]}"]
    if extent.missing:
        values.append(MISSING_VALUE)
    reading = f"{quoted(column.name)} is cut into bands at its quartiles."
    return Cut(Slicing(column=column.name, values=tuple(values)), Bands(column, edges), (reading,))


def _rounded(edges: Sequence[float], low: float, high: float) -> tuple[float, ...]:
    """Edges short enough to print in full, so that a band's name says exactly what it holds."""
    gaps = [b - a for a, b in pairwise([low, *edges, high]) if 0 < b - a < math.inf]
    places = max(0, 3 - math.floor(math.log10(min(gaps, default=1))))
    return tuple(max(round(edge, places), low) for edge in edges)
