"""Read a Parquet or Feather file, one column at a time."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from reportgen.load.columns import Column
from reportgen.load.decode.cells import (
    SAMPLE_ROWS,
    Arrow,
    Cells,
    describe,
    head_of,
    is_list,
    is_numeric,
    is_text,
)
from reportgen.load.decode.numbers import DecimalMark
from reportgen.load.names import fold
from reportgen.load.read.content import Content, arrow_file, decoding
from reportgen.load.read.values import from_arrow

BULKY = 2**16
"""The bytes, or values, of a cell that is no label and no list of scores, but an image or the like."""
OUTPUT_WORD = re.compile(r"score|prob|logit|conf|pred|out|top|label|class|indices|true|truth|target")


class Columnar(ABC):
    decimal_mark: DecimalMark = None
    form: str
    rows_to_read: int

    def __init__(self, name: str, content: Content) -> None:
        self.name, self._content = name, content
        with decoding(name, self.form):
            self._schema, first = self._first_rows()
            self._heads = {at: _checked(cells[:SAMPLE_ROWS]) for at, cells in first}
            self.columns = [
                describe(title.strip(), self._heads[at])
                if at in self._heads
                else Column(title.strip(), "text")
                for at, title in enumerate(self._schema.names)
            ]

    @abstractmethod
    def _first_rows(self) -> tuple[pa.Schema, Iterator[tuple[int, Arrow]]]: ...

    @abstractmethod
    def _read(
        self, positions: Sequence[int], labels: Collection[int], path: Sequence[str]
    ) -> list[Arrow]: ...

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        positions = sorted({*labels, *numbers, *ids})
        with decoding(self.name, self.form):
            return dict(zip(positions, map(_checked, self._read(positions, labels, ())), strict=True))

    def head(self, at: int) -> list[Any]:
        return head_of(self._heads[at]) if at in self._heads else []

    def stored(self, at: int, path: Sequence[str] = ()) -> Any:
        with decoding(self.name, self.form):
            return _checked(self._read([at], (), path)[0])

    def place(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"


def _checked(cells: Arrow) -> Arrow:
    cells.validate(full=True)
    return from_arrow(cells)


class Parquet(Columnar):
    form = "Parquet"

    def _open(self, **options: Any) -> Any:
        from pyarrow.parquet import ParquetFile

        source = arrow_file(self._content)
        return ParquetFile(
            source, page_checksum_verification=True, pre_buffer=False, buffer_size=2**16, **options
        )

    def _first_rows(self) -> tuple[pa.Schema, Iterator[tuple[int, Arrow]]]:
        with self._open() as file:
            schema, self.rows_to_read = file.schema_arrow, file.metadata.num_rows
            self._leaves: list[list[str]] = file.reader.column_paths
            bulky = self._bulky(file.metadata)
            light = [".".join(leaf) for at, leaf in enumerate(self._leaves) if at not in bulky]
            first = next(file.iter_batches(SAMPLE_ROWS, columns=light if bulky else None), None)
        head = first or schema.empty_table()
        if not bulky:
            return schema, enumerate(head.columns)
        return schema, zip(map(schema.names.index, head.column_names), head.columns, strict=True)

    def _bulky(self, metadata: Any) -> set[int]:
        if not metadata.num_row_groups:
            return set()
        group = metadata.row_group(0)
        sizes = (
            max(c.num_values, c.total_uncompressed_size) for c in map(group.column, range(group.num_columns))
        )
        return {at for at, size in enumerate(sizes) if size > BULKY * max(1, group.num_rows)}

    def _read(self, positions: Sequence[int], labels: Collection[int], path: Sequence[str]) -> list[Arrow]:
        names = [self._schema.names[at] for at in positions]
        coded = [self._schema.names[at] for at in labels if is_text(self._schema.field(at).type)]
        leaf = [names[0], *path]
        with self._open(read_dictionary=coded) as file:
            table = file.read([".".join(leaf)] if path and leaf in self._leaves else names)
        return [table[table.column_names.index(name)] for name in names]


class Feather(Columnar):
    form = "Feather"

    def __init__(self, name: str, content: Content, expected: Collection[str], *, stream: bool) -> None:
        self._expected, self._stream = expected, stream
        super().__init__(name, content)

    def _open(self, positions: Sequence[int]) -> Any:
        content = self._content
        source = arrow_file(content, mapped=True)
        options = pa.ipc.IpcReadOptions(included_fields=list(positions))
        return (pa.ipc.open_stream if self._stream else pa.ipc.open_file)(source, options=options)

    def _batches(self, positions: Sequence[int]) -> Iterator[Any]:
        file = self._open(positions)
        return iter(file) if self._stream else map(file.get_batch, range(file.num_record_batches))

    def _first_rows(self) -> tuple[pa.Schema, Iterator[tuple[int, Arrow]]]:
        schema = self._open(()).schema
        flat = [at for at, kind in enumerate(schema.types) if not pa.types.is_nested(kind)]
        self.rows_to_read = sum(map(len, self._batches(flat[:1] or [0])))
        # A batch is unpacked whole, so large columns are held one at a time, and embeddings not at all.
        nested = [
            [at]
            for at, field in enumerate(schema)
            if pa.types.is_nested(field.type) and self._may_be_used(field)
        ]
        groups = [flat, *nested]
        return schema, (found for group in filter(None, groups) for found in self._sample(group))

    def _may_be_used(self, field: Any) -> bool:
        name, of_numbers = fold(field.name), is_list(field.type) and is_numeric(field.type.value_type)
        return not of_numbers or name in self._expected or bool(OUTPUT_WORD.search(name))

    def _sample(self, positions: list[int]) -> Iterator[tuple[int, Arrow]]:
        first = next(filter(len, self._batches(positions)), None)
        if first is not None:
            yield from zip(
                positions, [pa.concat_arrays([own]) for own in first[:SAMPLE_ROWS].columns], strict=True
            )

    def _read(self, positions: Sequence[int], labels: Collection[int], path: Sequence[str]) -> list[Arrow]:
        columns: list[Arrow] = self._open(positions).read_all().columns
        return columns
