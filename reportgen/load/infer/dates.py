"""Read the day of each cell in a date column, unless day and month cannot be told apart."""

import datetime
import re
from collections.abc import Collection

from reportgen.errors import InputError, quoted
from reportgen.load.columns import Raw

DAY_FIRST, MONTH_FIRST = "%d %m %Y", "%m %d %Y"
FORMS = ("%Y %m %d", DAY_FIRST, MONTH_FIRST, "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def read_days(cells: Collection[Raw], where: str) -> dict[Raw, datetime.date]:
    """Text is read in the one form that fits most of it. What is no date is left out."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    readings = {form: {text: day for text in texts if (day := _parse(text, form))} for form in FORMS}
    best = max(readings.values(), key=len)
    if len(readings[DAY_FIRST]) == len(readings[MONTH_FIRST]) == len(best):
        for text, day in readings[DAY_FIRST].items():
            if readings[MONTH_FIRST].get(text) != day:
                raise InputError(
                    f"{where}: {quoted(text)} could have the day or the month first. "
                    "Write the dates as 2027-01-31."
                )
    return {cell: cell for cell in cells if isinstance(cell, datetime.date)} | dict(best.items())


def _parse(text: str, form: str) -> datetime.date | None:
    try:
        return datetime.datetime.strptime(re.sub(r"[-/., ]+", " ", text.strip()), form).date()
    except ValueError:
        return None
