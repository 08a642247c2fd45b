"""The decoded columns behind a `MemorySource`: those of whole tables, or some rows of other frames."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from reportgen.arrays import Integers
from reportgen.errors import InputError
from reportgen.load.columns import Column
from reportgen.load.decode.cells import Arrow, to_arrow
from reportgen.load.decode.codes import Coded
from reportgen.load.decode.numbers import Numbers
from reportgen.load.memory.join import NO_PARTNER, Join, join
from reportgen.load.read.table import Table

UNREADABLE = (InputError, pa.ArrowException)
ALL_VALUES = 100_000
"""Some rows may have few values of a column that has this many in all."""


class Frame(Protocol):
    name: str
    shards: int
    columns: list[Column]
    labels: Table | None

    @property
    def rows(self) -> int: ...

    @property
    def join(self) -> Join | None: ...

    def fetch(self, labels: Iterable[Column], numbers: Iterable[Column]) -> None: ...

    def coded(self, column: Column, limit: int) -> Coded: ...

    def block(self, column: Column) -> Numbers:
        """Shape (width, rows)."""

    def keys(self, column: Column) -> Arrow: ...

    def place(self, column: Column, row: int) -> str: ...


class Whole:
    def __init__(
        self, tables: Sequence[Table], labels: Table | None = None, id_name: str | None = None
    ) -> None:
        """`tables` stand side by side, row for row; `labels` is joined to them."""
        self.name, self.shards = tables[0].name, len(tables[0].shards)
        self.tables, self.labels, self._id_name = tables, labels, id_name
        self._homes = {column: table for table in tables for column in table.columns}
        if labels:
            self._homes |= {replace(column, joined=True): labels for column in labels.columns}
        self.columns = list(self._homes)
        self._coded: dict[Column, Coded] = {}
        self._blocks: dict[Column, Numbers] = {}
        self._keys: dict[Column, Arrow] = {}

    @property
    def rows(self) -> int:
        return self.tables[0].rows

    @cached_property
    def join(self) -> Join | None:
        if self.labels is None:
            return None
        holders = (t for t in self.tables if any(column.name == self._id_name for column in t.columns))
        return join(next(holders, self.tables[0]), self.labels, self._id_name)

    def fetch(
        self,
        labels: Iterable[Column],
        numbers: Iterable[Column],
        ids: Iterable[Column] = (),
        keys: Sequence[Column] = (),
    ) -> None:
        wanted = [list(labels), [c for c in numbers if c not in self._blocks], list(ids), keys]
        for table in dict.fromkeys(self._homes.values()):
            own = [[column for column in columns if self._homes[column] is table] for columns in wanted]
            if own[3]:
                # Keys only ride along to save a pass. If the fault is another column's, it recurs below.
                with suppress(*UNREADABLE):
                    table.fetch(labels=own[0], numbers=own[1], ids=own[2], keys=own[3])
            table.fetch(labels=own[0], numbers=own[1], ids=own[2])
        for table in self.tables[1:]:
            if table.rows != self.rows:
                raise InputError(f"{self.name} has {self.rows:,} rows, but the arrays have {table.rows:,}.")

    def coded(self, column: Column, limit: int) -> Coded:
        if column not in self._coded:
            coded = self._homes[column].coded(column, limit)
            if column.joined and self.join:
                # NO_PARTNER is -1, so it picks the appended code.
                codes = np.append(coded.codes, np.int32(len(coded.cells)))[self.join.partners]
                coded = Coded(codes, [*coded.cells, None])
            self._coded[column] = coded
        return self._coded[column]

    def block(self, column: Column) -> Numbers:
        if column not in self._blocks:
            block = self._homes[column].numbers(column)
            if column.joined and self.join:
                block = np.where(self.join.partners == NO_PARTNER, np.nan, block[:, self.join.partners])
            self._blocks[column] = np.ascontiguousarray(block)
        return self._blocks[column]

    def keys(self, column: Column) -> Arrow:
        if column not in self._keys:
            keys = self._homes[column].keys(column)
            if column.joined and self.join:
                partners = self.join.partners
                keys = pa.chunked_array([*keys.chunks, pa.nulls(1, keys.type)]).take(
                    to_arrow(np.where(partners == NO_PARTNER, len(keys), partners))
                )
            self._keys[column] = keys
        return self._keys[column]

    def place(self, column: Column, row: int) -> str:
        return self._homes[column].place(int(self.join.partners[row]) if column.joined and self.join else row)


class Origin(NamedTuple):
    frame: Frame
    column: Column
    rows: Integers | None
    """Null for all of them, in their order."""


class Picked:
    """Each column is some rows of a column in another frame."""

    def __init__(self, like: Frame, origins: Mapping[Column, Origin], rows: int, joined: Join | None) -> None:
        self.name, self.shards, self.labels = like.name, like.shards, like.labels
        self.columns, self.origins, self.rows, self.join = list(origins), origins, rows, joined
        self._coded: dict[Column, Coded] = {}
        self._blocks: dict[Column, Numbers] = {}

    @classmethod
    def of(cls, frame: Frame, rows: Integers) -> "Picked":
        joined = frame.join and replace(frame.join, partners=frame.join.partners[rows])
        return cls(
            frame, {column: Origin(frame, column, rows) for column in frame.columns}, len(rows), joined
        )

    def fetch(self, labels: Iterable[Column], numbers: Iterable[Column]) -> None:
        wanted = [[self.origins[column] for column in columns] for columns in (labels, numbers)]
        for frame in dict.fromkeys(origin.frame for own in wanted for origin in own):
            frame.fetch(*([origin.column for origin in own if origin.frame is frame] for own in wanted))

    def coded(self, column: Column, limit: int) -> Coded:
        if column not in self._coded:
            frame, own, rows = self.origins[column]
            coded = frame.coded(own, limit if rows is None else max(limit, ALL_VALUES))
            self._coded[column] = coded if rows is None else Coded(coded.codes[rows], coded.cells)
        return self._coded[column]

    def block(self, column: Column) -> Numbers:
        if column not in self._blocks:
            frame, own, rows = self.origins[column]
            self._blocks[column] = frame.block(own) if rows is None else frame.block(own).take(rows, axis=1)
        return self._blocks[column]

    def keys(self, column: Column) -> Arrow:
        frame, own, rows = self.origins[column]
        return frame.keys(own) if rows is None else frame.keys(own).take(to_arrow(rows))

    def place(self, column: Column, row: int) -> str:
        frame, own, rows = self.origins[column]
        return frame.place(own, row if rows is None else int(rows[row]))
