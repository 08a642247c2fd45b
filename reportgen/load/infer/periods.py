"""Name the calendar period of a day, and read a spreadsheet's day numbers as days."""

import datetime
import math
from collections.abc import Callable, Collection

from reportgen.load.columns import Column
from reportgen.load.hints import hint
from reportgen.load.profile import Source

MOST_PERIODS = 24
PERIODS: dict[str, Callable[[datetime.date], str]] = {
    "day": datetime.date.isoformat,
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: f"{day.year}-{day.month:02}",
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}

SERIAL_ZERO = datetime.date(1899, 12, 30)
LIKELY_DAYS = (datetime.date(1927, 1, 1), datetime.date(2100, 1, 1))
DATE_WORDS = frozenset(
    {"date", "datetime", "timestamp", "dt", "dob", "opened", "created", "period", *PERIODS}
)
AMOUNT_WORDS = frozenset({"per", "to", "since", "income", "salary", "sales", "amount", "total", "steps"})


def fitting_period(days: Collection[datetime.date]) -> str:
    if not days or (max(days) - min(days)).days < 31:
        return "day"
    fitting = (name for name in ("month", "quarter") if len(set(map(PERIODS[name], days))) <= MOST_PERIODS)
    return next(fitting, "year")


def serial_of(day: datetime.date) -> int:
    return (day - SERIAL_ZERO).days


def serial_days(source: Source, column: Column, *, asked: bool) -> list[datetime.date]:
    """Every day that a column of serials spans. Salaries have the same range, so the name must say date."""
    words = hint(column.name).words
    named = (words & DATE_WORDS and not words & AMOUNT_WORDS) or column.name.casefold().endswith(
        ("_at", "_on")
    )
    if column.kind != "number" or not (asked or named):
        return []
    (extent,) = source.extents([(column,)])
    if not serial_of(LIKELY_DAYS[0]) <= extent.low <= extent.high < serial_of(LIKELY_DAYS[1]):
        return []
    serials = range(math.floor(extent.low), math.floor(extent.high) + 1)
    return [SERIAL_ZERO + datetime.timedelta(serial) for serial in serials]
