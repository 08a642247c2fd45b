"""Describe a column, and point at a cell in a message."""

import datetime
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError, quoted

Raw = str | int | float | bool | datetime.date | None
"""A cell as stored. Null and NaN are both None."""

Kind = Literal["text", "number", "boolean", "date", "list"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    """Of a text column, what its first rows look like."""
    width: int = 1
    """The numbers in each cell of a list."""
    items: tuple[str, ...] = ()
    """The names of those numbers, if they have any."""
    continuous: bool = False
    """Known to hold many different fractions. Only a shortcut: its levels would tell as well."""
    repeated: bool = False
    """Another column has the same name."""
    joined: bool = False
    """It comes from the labels file."""
    model: str | None = None
    """Where each model has a table of its own, the one that this column belongs to."""
    distinct: bool = False
    """Its first rows hold short texts or whole numbers, no two alike, as ids do."""
    names_samples: bool = False
    """Its first rows hold only words such as train and test."""
    largest_whole: int | None = None
    """The largest magnitude in its first rows, if those are known to hold only whole numbers."""
    top_score: bool = False
    """It is the best of the few scores that each row names, and so a confidence."""
    bfloat16: bool = False
    """It came as such, and is widened to float32."""


Group = tuple[Column, ...]
"""Columns that are read together as numbers, a list counting as its items."""


def width(group: Group) -> int:
    return sum(column.width for column in group)


@dataclass(frozen=True)
class Location:
    place: str
    """Such as `preds.csv, line 41`."""
    column: str
    value: str

    def __str__(self) -> str:
        return f"{self.place}, column {quoted(self.column)}"


def not_a_number(location: Location, why: str = "is not a number") -> InputError:
    return InputError(
        f"{location}: {quoted(location.value)} {why}. Correct the cell or leave it empty. "
        "If this is the wrong column, name the right one with --score, --weight or --count."
    )
