"""Give the fields inside records a column each, named with dots: reply.parsed.choice."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import pyarrow as pa

from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.decode.cells import SAMPLE_ROWS, is_vector
from reportgen.load.decode.named import named_scores, parsed
from reportgen.load.read.stored import Stored, as_arrow, rows_of
from reportgen.load.read.values import describe_held, first_rows

MOST_FIELDS = 100
"""A record with more is a mapping, such as of words to counts. Its fields are reached only by name."""
DEEPEST = 8

_ROLES = {*names.SCORE, *names.PREDICTION, "label", "y_true"}


@dataclass(frozen=True)
class Field:
    """A column of a shard, or with a `path` something inside it."""

    column: Column
    shard: Stored
    at: int
    path: tuple[str, ...] = ()
    inner_head: list[Any] | None = None

    @property
    def folded(self) -> str:
        return names.fold(self.column.name)

    @cached_property
    def head(self) -> list[Any]:
        rows = self.shard.head(self.at) if self.inner_head is None else self.inner_head
        if rows and all(cell is None for cell in rows) and not self.path:
            rows = list(islice((cell for cell in rows_of(self.values()) if cell is not None), SAMPLE_ROWS))
        return [parsed(cell) for cell in rows]

    def values(self) -> Any:
        values = self.shard.stored(self.at, self.path)
        for key in self.path:
            cells = as_arrow(values)
            if cells is not None and pa.types.is_struct(cells.type) and key in cells.type.names:
                values = cells.flatten()[cells.type.names.index(key)]
            else:
                values = [_inside(cell, key) for cell in rows_of(values)]
        return values


def fields_of(shard: Stored, named: Collection[str]) -> list[Field]:
    """`named` has the column names that the settings give, which may also reach into lists and mappings."""
    own = [Field(column, shard, at) for at, column in enumerate(shard.columns)]
    folded = set(map(names.fold, named))
    taken = {column.name for column in shard.columns}
    fields = [
        each
        for field in own
        for each in _opened(field, folded)
        if not each.path or each.column.name not in taken
    ]
    for name in named:
        holders = [field for field in own if field.column.name and name.startswith(f"{field.column.name}.")]
        if holders and all(field.folded != names.fold(name) for field in fields):
            fields += _reached(holders[0], name)
    return fields


def _opened(field: Field, named: Collection[str]) -> Iterator[Field]:
    """The fields of a record stand in its place. Scores by class, and a vector, stay one column."""
    column = field.column
    head = field.head if column.kind == "text" or column.items else []
    records = [cell for cell in head if isinstance(cell, dict)]
    keys = dict.fromkeys(str(key) for record in records for key in record)
    is_record = 0 < len(keys) <= MOST_FIELDS and len(field.path) < DEEPEST and not _are_scores(records)
    if not is_record or field.folded in named or any(isinstance(cell, str) and cell for cell in head):
        yield field
    for key in keys if is_record else ():
        cells = [_inside(cell, key) for cell in head]
        inner = describe_held(f"{column.name}.{key}", cells)
        yield from _opened(Field(inner, field.shard, field.at, (*field.path, key), cells), named)


def _are_scores(records: Sequence[dict[Any, Any]]) -> bool:
    first = next(filter(None, records))
    scores = next(filter(None, map(named_scores, records)), {})
    return is_vector(first) or (bool(scores) and _ROLES.isdisjoint(map(names.fold, scores)))


def _reached(holder: Field, name: str) -> list[Field]:
    """Nothing if no row has it."""
    field = replace(holder, path=tuple(name.removeprefix(f"{holder.column.name}.").split(".")))
    values = field.values()
    if all(cell is None for cell in rows_of(values)):
        return []
    return [replace(field, column=describe_held(name, values), inner_head=first_rows(values))]


def _inside(cell: Any, key: str) -> Any:
    value = parsed(cell)
    if isinstance(value, list):
        if value and isinstance(value[0], tuple):  # Arrow's map
            value = dict(value)
        else:
            return value[int(key)] if key.isdecimal() and int(key) < len(value) else None
    if not isinstance(value, dict):
        return None
    return value[key] if key in value else value.get(int(key)) if key.isdecimal() else None
