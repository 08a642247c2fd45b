"""Unite shards as one table, whose columns are aligned by name and read when first needed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import Column, Location, not_a_number
from reportgen.load.decode.cells import Arrow, Cells
from reportgen.load.decode.codes import Coded, encode, merge
from reportgen.load.decode.ids import LARGEST_EXACT, id_texts, id_values
from reportgen.load.decode.numbers import BadCellError, DecimalMark, Numbers, to_numbers
from reportgen.load.names import fold


class Shard(Protocol):
    name: str
    columns: list[Column]
    decimal_mark: DecimalMark
    rows_to_read: int
    """An estimate; 0 for a table that the caller holds."""

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        """The columns at these positions. Only `numbers` may lose their spelling."""

    def place(self, row: int) -> str:
        """Where a row is, such as `preds.csv, line 41`."""


class Table:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards
        self.name = shards[0].name + (f" and {len(shards) - 1:,} more" if len(shards) > 1 else "")
        self.columns = _united(shards)
        self._sizes: list[int] = []
        self._spelled: dict[str, list[Cells]] = {}
        self._numeric: dict[str, list[Cells]] = {}
        self._keys: dict[str, list[Cells]] = {}

    @property
    def rows(self) -> int:
        return sum(self.shard_rows())

    def shard_rows(self) -> list[int]:
        if not self._sizes:
            self.fetch(labels=self.columns[:1])
        return self._sizes

    def fetch(
        self,
        *,
        labels: Iterable[Column] = (),
        numbers: Iterable[Column] = (),
        ids: Iterable[Column] = (),
        keys: Iterable[Column] = (),
    ) -> None:
        """Read the columns that are not at hand, in one pass over each shard.

        `keys` are ids that join nothing: whole ones are read as numbers, and a shard may lack them.
        """
        as_labels = {column.name for column in labels} - set(self._spelled)
        as_ids = {column.name for column in ids} - set(self._spelled) - as_labels
        as_numbers = {c.name for c in numbers} - {*self._spelled, *self._numeric} - as_labels - as_ids
        needed = as_labels | as_numbers | as_ids
        as_keys = [c for c in keys if c.name not in {*self._spelled, *self._keys, *needed}]
        if not (needed or as_keys):
            return
        whole = {column.name for column in as_keys if _is_short_whole(column)}
        kinds = (as_labels, as_numbers | whole, as_ids | {column.name for column in as_keys} - whole)
        read: dict[str, list[Cells]] = {name: [] for name in (*sorted(needed), *(c.name for c in as_keys))}
        for index, shard in enumerate(self.shards):
            at = _positions(shard, list(read), needed)
            cells = shard.read(*([at[name] for name in kind if name in at] for kind in kinds)) if at else {}
            size = len(next(iter(cells.values()))) if cells else self.shard_rows()[index]
            for name, pieces in read.items():
                pieces.append(cells[at[name]] if name in at else pa.chunked_array([pa.nulls(size)]))
        self._sizes = self._checked_sizes(read)
        for name, pieces in read.items():
            home = self._numeric if name in as_numbers else self._spelled if name in needed else self._keys
            home[name] = pieces

    def _checked_sizes(self, read: Mapping[str, list[Cells]]) -> list[int]:
        known = self._sizes
        for name, pieces in read.items():
            sizes = [len(piece) for piece in pieces]
            if 0 in sizes:
                empty = self.shards[sizes.index(0)]
                raise InputError(f"{empty.name} has no rows. Check the step that wrote it.")
            if known and sizes != known:
                raise InputError(
                    f"{self.name}: {quoted(name)} has {sum(sizes):,} rows, but other columns have "
                    f"{sum(known):,}. Give one value for each row."
                )
            known = sizes
        return known

    def keys(self, column: Column) -> Arrow:
        """As `id_values` gives them."""
        self.fetch(keys=[column])
        values = id_values(self._spelled.get(column.name) or self._keys[column.name])
        if column.name in self._keys and _is_short_whole(column) and values.type != pa.int64():
            # Later rows belie the first ones, and a float may have lost their digits.
            del self._keys[column.name]
            return self.keys(replace(column, largest_whole=None))
        return values

    def coded(self, column: Column, limit: int) -> Coded:
        self.fetch(labels=[column])
        return merge(
            [encode(cells, limit, days=column.kind == "date") for cells in self._spelled[column.name]]
        )

    def ids(self, column: Column) -> Arrow:
        self.fetch(ids=[column])
        chunks = [chunk for cells in self._spelled[column.name] for chunk in id_texts(cells).chunks]
        return pa.chunked_array(chunks, pa.large_string())

    def numbers(self, column: Column) -> Numbers:
        """Shape (width, rows). The cells are let go, so the caller keeps the result."""
        self.fetch(numbers=[column])
        pieces = []
        read = self._numeric.pop(column.name, None) or self._spelled[column.name]
        for shard, cells in zip(self.shards, read, strict=True):
            try:
                pieces.append(to_numbers(cells, column, shard.decimal_mark))
            except BadCellError as bad:
                raise not_a_number(Location(shard.place(bad.row), column.name, bad.value), bad.why) from None
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)

    def place(self, row: int) -> str:
        shard = int(np.searchsorted(np.cumsum(self._sizes), row, side="right"))
        return self.shards[shard].place(row - sum(self._sizes[:shard]))


def _is_short_whole(column: Column) -> bool:
    return column.largest_whole is not None and column.largest_whole < LARGEST_EXACT


def _united(shards: Sequence[Shard]) -> list[Column]:
    """Every shard's columns. One that some shard lacks is refused only if it is used."""
    united: dict[str, Column] = {}
    for shard in shards:
        earlier = {fold(name): name for name in united}
        times = Counter(column.name for column in shard.columns)
        for column in shard.columns:
            name = column.name if column.name in united else earlier.get(fold(column.name), column.name)
            known = united.setdefault(name, column)
            # An empty column looks like numbers, so any other kind knows better.
            kept = replace(column, name=name) if known.kind == "number" != column.kind else known
            united[name] = replace(kept, repeated=known.repeated or times[column.name] > 1)
    return list(united.values())


def _positions(shard: Shard, wanted: Sequence[str], needed: Collection[str]) -> dict[str, int]:
    exact = {column.name: at for at, column in enumerate(shard.columns)}
    folded = {fold(name): at for name, at in exact.items()}
    positions = {}
    for name in wanted:
        at = exact.get(name, folded.get(fold(name)))
        if at is not None:
            positions[name] = at
        elif name in needed:
            raise InputError(
                f"{shard.name} has no column {quoted(name)}, which another file has. Several files are read "
                f"as shards of one table; true classes in a file of their own go in --labels, and "
                f"a file for each model in `reportgen compare`. Its columns are {listing(exact)}."
            )
    return positions
