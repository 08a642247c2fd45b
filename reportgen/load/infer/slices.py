"""Cut a --by column into slices: its own values, quantile bands or calendar periods."""

import datetime
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from reportgen.errors import InputError, quoted
from reportgen.evaluation import SlicingKind
from reportgen.load import names
from reportgen.load.columns import Column, Raw
from reportgen.load.hints import hint
from reportgen.load.infer.dates import read_days
from reportgen.load.infer.periods import PERIODS, fitting_period, serial_days, serial_of
from reportgen.load.infer.pooling import POOLING, Cut, pooled
from reportgen.load.infer.probe import MOST_LEVELS
from reportgen.load.infer.roles import Roles
from reportgen.load.labels import MISSING_WORDS, is_fraction, naming_for, natural_order, spelling
from reportgen.load.plan import Bands, Coding, Gap, Plan
from reportgen.load.profile import Levels, Source
from reportgen.predictions import Slicing
from reportgen.settings import Settings

MOST_VALUES = 500
MOST_DAYS = 100_000
MOST_WHOLE_NUMBERS = 50
MOST_FRACTIONS = 10
FEWEST_IDS = 5
QUARTILES = (0.25, 0.5, 0.75)
MISSING_VALUE = "(missing)"

_FOLD_NAME = re.compile(r"(k|cv)?folds?[0-9]*|resample|cv")
_FOLD = re.compile(r"(fold|resample|bootstrap|cv)[ _.-]*[0-9].*", re.IGNORECASE)
_PERIOD = re.compile(r"(19|20)[0-9]{2}(-(0[1-9]|1[0-2])|[ -]?(Q[1-4]|H[12]|W[0-9]{2}))")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


def with_slices(plan: Plan, source: Source, roles: Roles) -> Plan:
    """A slice's size counts the rows that are used, so this is done again whenever a plan's gaps change."""
    cuts = _cuts(source, roles, plan.gaps, plan.problem.settings)
    new = tuple(sentence for cut in cuts for sentence in cut.reading)
    reading = (*(old for old in plan.problem.reading if not (POOLING in old or old.endswith(new))), *new)
    problem = replace(plan.problem, slicings=tuple(cut.slicing for cut in cuts), reading=reading)
    return replace(plan, problem=problem, slices=tuple(cut.plan for cut in cuts))


def _cuts(source: Source, roles: Roles, gaps: Sequence[Gap], settings: Settings) -> list[Cut]:
    listed = [column for column in roles.by if not column.continuous]
    limit = MOST_DAYS if any(column.kind == "date" for column in listed) else 2 * MOST_VALUES
    levels = dict(zip(listed, source.levels(listed, limit), strict=True)) if listed else {}
    cuts = []
    for column, period in zip(roles.by, roles.periods, strict=True):
        if column.kind == "date":
            cut = _periods(source, column, levels[column], period)
        elif not settings.first_rules and (span := serial_days(source, column, asked=period is not None)):
            cut = _serial_periods(source, column, span, period)
        elif period:
            raise InputError(
                f"{source.name}: --by {quoted(column.name)} cannot be sliced by {period}, as it holds no "
                f"dates. Write them as 2027-01-31, or leave out :{period}."
            )
        elif column.continuous or (column.kind == "number" and _too_many_numbers(levels[column])):
            cut = _bands(source, column, roles)
        else:
            cut = _categories(source, column, levels[column])
        if not settings.first_rules:
            sizes = source.slice_sizes(cut.plan, gaps, roles.weight, roles.count)
            _check_no_id(source, column, cut.slicing, sizes)
            cut = pooled(cut, sizes)
        cuts.append(cut)
    return cuts


def _check_no_id(source: Source, column: Column, slicing: Slicing, sizes: Mapping[int, float]) -> None:
    own = [size for at, size in sizes.items() if size and slicing.values[at] not in slicing.rest]
    single = own.count(1)
    # A long tail of rare groups beside large ones is pooled instead.
    if slicing.kind != "date" and single > max(len(own) / 2, FEWEST_IDS - 1, sum(own) / 20):
        raise _too_many(source, column, f"has {single:,} values that stand in a single row, like an id")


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
    shown = sorted(set(values.values()) - {""}, key=natural_order)
    return Cut(*_coded(source, column, levels, values, shown, _kind(column, shown)))


def _kind(column: Column, values: Sequence[str]) -> SlicingKind:
    words = hint(column.name).words
    if values and (
        all(map(_PERIOD.fullmatch, values)) or ("year" in words and all(map(_YEAR.fullmatch, values)))
    ):
        return "date"
    named = any(map(_FOLD_NAME.fullmatch, words)) and all(re.search(r"[0-9]", value) for value in values)
    return "fold" if values and (named or all(map(_FOLD.fullmatch, values))) else "group"


def _periods(source: Source, column: Column, levels: Levels, asked: str | None) -> Cut:
    days = read_days(levels.rows, f"{source.name}, column {quoted(column.name)}")
    period = asked or fitting_period(days.values())

    def value(cell: Raw) -> str:
        if cell in days:
            return PERIODS[period](days[cell])
        return "" if spelling(cell).casefold() in MISSING_WORDS else spelling(cell)

    shown = _in_time_order(source, column, days.values(), period)
    slicing, coding = _coded(source, column, levels, {c: value(c) for c in levels.rows}, shown, "date")
    return Cut(slicing, coding, (f"{quoted(column.name)} is sliced by {period}.",))


def _in_time_order(source: Source, column: Column, days: Iterable[datetime.date], period: str) -> list[str]:
    shown = list(dict.fromkeys(map(PERIODS[period], sorted(days))))
    if len(shown) > MOST_VALUES:
        raise InputError(
            f"{source.name}: --by {quoted(column.name)} has more than {MOST_VALUES} {period}s. "
            "Slice it by a longer period."
        )
    return shown


def _serial_periods(source: Source, column: Column, days: Sequence[datetime.date], asked: str | None) -> Cut:
    period = asked or fitting_period(days)
    shown, name = _in_time_order(source, column, days, period), PERIODS[period]
    starts = (serial_of(day) for before, day in pairwise(days) if name(before) != name(day))
    edges = tuple(math.nextafter(start, 0) for start in starts)
    slicing = Slicing(column=column.name, values=(*shown, MISSING_VALUE), kind="date", rest=(MISSING_VALUE,))
    reading = f"{quoted(column.name)} is read as a spreadsheet's day numbers, and sliced by {period}."
    return Cut(slicing, Bands(column, edges), (reading,))


def _coded(
    source: Source,
    column: Column,
    levels: Levels,
    values: Mapping[Raw, str],
    shown: Sequence[str],
    kind: SlicingKind,
) -> tuple[Slicing, Coding]:
    """Values that are not among those `shown` follow them, and the missing ones come last."""
    rest = sorted(set(values.values()) - {"", *shown}, key=natural_order)
    if not levels.complete or len(shown) + len(rest) > MOST_VALUES:
        raise _too_many(source, column, f"has more than {MOST_VALUES} different values")
    position = {value: at for at, value in enumerate([*shown, *rest, ""])}
    if "" in values.values():
        rest.append("(empty cell)" if MISSING_VALUE in position else MISSING_VALUE)
    coding = Coding(column, {cell: position[value] for cell, value in values.items()})
    return Slicing(column=column.name, values=(*shown, *rest), kind=kind, rest=tuple(rest)), coding


def _bands(source: Source, column: Column, roles: Roles) -> Cut:
    rows = sum(source.levels([roles.truth], MOST_LEVELS)[0].rows.values())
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
    rest = (MISSING_VALUE,) if extent.missing else ()
    slicing = Slicing(column=column.name, values=(*values, *rest), kind="band", rest=rest)
    reading = f"{quoted(column.name)} is cut into bands at its quartiles."
    return Cut(slicing, Bands(column, edges), (reading,))


def _rounded(edges: Sequence[float], low: float, high: float) -> tuple[float, ...]:
    """Edges short enough to print in full, so that a band's name says exactly what it holds."""
    gaps = [b - a for a, b in pairwise([low, *edges, high]) if 0 < b - a < math.inf]
    places = max(0, 3 - math.floor(math.log10(min(gaps, default=1))))
    return tuple(max(round(edge, places), low) for edge in edges)
