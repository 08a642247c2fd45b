"""Read the texts of --where, and keep the rows that meet them."""

import datetime
import math
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.load.columns import Column, Raw
from reportgen.load.header import Header
from reportgen.load.infer.dates import read_days
from reportgen.load.labels import is_blank, loose, number, spelling
from reportgen.load.plan import SIGNS, Among, Beyond, Condition
from reportgen.load.profile import Levels, Source
from reportgen.settings import split_list

MOST_VALUES = 100_000
SIGN = re.compile(r">=|<=|!=|==|=|>|<")
AnySource = TypeVar("AnySource", bound=Source)


class Where(NamedTuple):
    text: str
    column: str
    sign: str
    value: str
    other_columns: tuple[str, ...] = ()
    """What other tables call the column."""

    def within(self, source: Source) -> "Where | None":
        """Null if the table lacks the column."""
        header = Header(source.name, source.columns)
        found = (name for name in (self.column, *self.other_columns) if header.matching(name))
        return next((self._replace(column=name) for name in found), None)


def parse_where(text: str, header: Header) -> Where:
    """A column's own name may hold a sign, so it is cut where the start names one."""
    readings = [
        Where(text, text[: sign.start()].strip(), sign[0].replace("==", "="), text[sign.end() :].strip())
        for sign in SIGN.finditer(text)
    ]
    if not readings or not readings[-1].column:
        raise InputError(
            f'--where {quoted(text)} is not of the form "COL=A,B", "COL!=A" or "COL>=X". Put it in quotes, '
            "or the shell takes > for a redirection."
        )
    return next((each for each in readings if header.matching(each.column)), readings[0])


def narrowed(source: AnySource, wheres: Sequence[Where]) -> AnySource:
    if not wheres:
        return source
    kept = source.only([condition(source, where) for where in wheres])
    if not kept.rows:
        raise InputError(f"No row of {source.name} meets {listing(where.text for where in wheres)}.")
    return kept


def condition(source: Source, where: Where) -> Condition:
    column = Header(source.name, source.columns).named((where.within(source) or where).column, "--where")
    start = f"--where {quoted(where.text)}:"
    if column.width > 1:
        raise InputError(f"{start} {quoted(column.name)} has several values a row.")
    if where.sign in SIGNS and column.kind != "date":
        limit = number(where.value)
        if limit is None or not math.isfinite(limit) or "," in where.value:
            raise InputError(f"{start} {where.sign} needs a number such as 0.25, or a column of dates.")
        return Beyond(column, where.sign, limit / 100 if where.value.endswith("%") else limit)
    (levels,) = source.levels([column], MOST_VALUES)
    if not levels.complete:
        raise InputError(f"{start} {quoted(column.name)} has over {MOST_VALUES:,} values. Use >= or <=.")
    if where.sign in SIGNS:
        return _by_day(source, column, levels, where)
    listed = _listed(source, column, levels, where)
    return Among(column, listed if where.sign == "=" else frozenset(levels.rows) - listed)


def _by_day(source: Source, column: Column, levels: Levels, where: Where) -> Among:
    try:
        limit = datetime.date.fromisoformat(where.value)
    except ValueError:
        raise InputError(f"--where {quoted(where.text)}: write the date as 2027-01-31.") from None
    days = read_days(levels.rows, f"{source.name}, column {quoted(column.name)}")
    return Among(column, frozenset(cell for cell, day in days.items() if SIGNS[where.sign](day, limit)))


def _listed(source: Source, column: Column, levels: Levels, where: Where) -> frozenset[Raw]:
    """A value that no row has is refused if it looks mistyped: != would else keep what it should drop."""
    present = levels.commonest_first()
    values = [where.value] if where.value in present else split_list(where.value) or [""]
    cells = {value: {cell for cell in levels.rows if _is(value, spelling(cell))} for value in values}
    for value in values:
        others = [text for text in present[:1000] if text not in values]
        hint = "" if cells[value] or number(value) is not None else near_miss(value, others)
        if where.other_columns:  # a sample's, which was not typed
            break
        if hint or (where.sign == "=" and not any(cells.values())):
            raise InputError(
                f"--where {quoted(where.text)}: no row of {source.name} has {quoted(value)} in "
                f"{quoted(column.name)}.{hint} Its values are {listing(present, 10)}."
            )
    return frozenset().union(*cells.values())


def _is(value: str, text: str) -> bool:
    if not value:
        return is_blank(text)
    return loose(value) == loose(text) or (number(value) is not None and _same_number(value, text))


def _same_number(value: str, text: str) -> bool:
    """0.10 is 0.1, but 007 is a code."""
    return "." in value + text and number(value) == number(text)
