"""Read arrays, lists, tensors and data frames that the caller holds."""

import json
import math
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.load.columns import Column
from reportgen.load.decode.cells import (
    SAMPLE_BYTES,
    SAMPLE_ROWS,
    Arrow,
    Cells,
    describe,
    describe_values,
    head_of,
    to_numpy,
    wrap,
)
from reportgen.load.decode.numbers import DecimalMark
from reportgen.load.read.stored import as_arrow

IN_MEMORY = "in-memory data"


@dataclass(frozen=True)
class Deferred:
    """A column whose values are worked out only if it is used."""

    column: Column
    load: Callable[[], Any]


@dataclass
class Held:
    """A shard that is in memory already. A column is converted only when it is used."""

    name: str
    values: Sequence[tuple[str, Any]]
    where: Callable[[int], str] = lambda row: f"row {row + 1}"
    decimal_mark: DecimalMark = None
    rows_to_read: int = 0
    columns: list[Column] = field(init=False)

    def __post_init__(self) -> None:
        self.columns = [describe_held(name.strip(), values) for name, values in self.values]
        if not self.columns:
            raise InputError(f"{self.name} has no rows or no columns.")

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        return {at: to_cells(self.values[at][0], self.stored(at)) for at in (*labels, *numbers, *ids)}

    def head(self, at: int) -> list[Any]:
        return first_rows(self.values[at][1])

    def stored(self, at: int, path: Sequence[str] = ()) -> Any:
        values = self.values[at][1]
        return values.load() if isinstance(values, Deferred) else values

    def place(self, row: int) -> str:
        return f"{self.name}, {self.where(row)}"


def first_rows(values: Any) -> list[Any]:
    """As Python values, and fewer if they are large. Empty for what is not a column of cells."""
    if isinstance(values, Deferred) or table_columns(values) is not None:
        return []
    try:
        head = values.iloc[:SAMPLE_ROWS] if is_pandas(values) else values[:SAMPLE_ROWS]
        if (cells := as_arrow(head)) is not None:
            return head_of(from_arrow(cells))
        rows, size = [], 0
        for cell in head:
            size += 8 * math.prod(getattr(cell, "shape", [len(cell) if isinstance(cell, list | dict) else 0]))
            rows.append(
                cell.tolist() if hasattr(cell, "tolist") else list(cell) if isinstance(cell, tuple) else cell
            )
            if size > SAMPLE_BYTES:
                break
    except (TypeError, IndexError, ValueError, pa.ArrowException):
        return []
    return rows


def describe_held(name: str, values: Any) -> Column:
    if isinstance(values, Deferred):
        return values.column
    if isinstance(values, Mapping):
        return describe(name, to_cells(name, values))
    try:
        head = values.iloc[:SAMPLE_ROWS] if is_pandas(values) else values[:SAMPLE_ROWS]
        if isinstance(head, list | tuple) or str(getattr(head, "dtype", "")) == "object":
            # Arrow would give every row of a column of dicts the keys of all the others.
            rows = [row for row in first_rows(head) if isinstance(row, list | dict)]
            if rows:
                return describe_values(name, rows)
        cells = to_cells(name, head)
        empty = not isinstance(cells, np.ndarray) and cells.null_count == len(cells)
        column = describe(name, to_cells(name, values) if empty else cells)
        return replace(column, bfloat16="bfloat16" in str(getattr(values, "dtype", "")))
    except (TypeError, IndexError, ValueError, pa.ArrowException):
        return Column(name, "text")  # it may never be used; if it is, converting it says what is wrong


def is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def table_columns(table: Any) -> list[tuple[str, Any]] | None:
    """The columns of a pandas, Polars or Arrow table, or of a dict; null for anything else."""
    if isinstance(table, Mapping) or (is_pandas(table) and table.ndim == 2):
        return [(str(name), values) for name, values in table.items()]
    if isinstance(table, pa.Table | pa.RecordBatch):
        return list(zip(table.column_names, table.columns, strict=True))
    if hasattr(table, "get_columns"):
        return [(series.name, series) for series in table.get_columns()]
    if isinstance(table, np.ndarray) and table.dtype.names:
        return [(name, table[name]) for name in table.dtype.names]
    return None


def to_cells(name: str, values: Any) -> Cells:
    if (columns := table_columns(values)) is not None:
        return _named_scores(name, columns)
    if (cells := as_arrow(values)) is not None:
        return from_arrow(cells)
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = (values.float() if "bfloat" in str(values.dtype) else values).numpy()
    if isinstance(values, list | tuple | range):
        return from_objects(values)
    if not isinstance(getattr(values, "dtype", None), np.dtype) and type(values).__module__.startswith(
        "pandas"
    ):
        try:
            return from_arrow(pa.array(values))
        except pa.ArrowException:  # categories of mixed types
            return from_objects(list(values))
    return _from_numpy(name, values if isinstance(values, np.ma.MaskedArray) else np.asarray(values))


def _named_scores(name: str, columns: list[tuple[str, Any]]) -> Cells:
    if len(columns) == 1 and columns[0][0] == "0":
        return to_cells(name, columns[0][1])  # pandas' default name says nothing about a class
    items = [item for item, _ in columns]
    if len(set(items)) < len(items) or not items:
        raise InputError(f"The columns of {quoted(name)} need a name each, and no name twice.")
    cells = [to_cells(item, values) for item, values in columns]
    arrays: list[Arrow] = [pa.array(c) if isinstance(c, np.ndarray) else c.combine_chunks() for c in cells]
    # Among named scores, a null is a class that the row does not name, and NaN a missing score.
    arrays = [
        own.fill_null(math.nan) if pa.types.is_floating(own.type) and own.null_count else own
        for own in arrays
    ]
    if len(set(map(len, arrays))) > 1:
        raise InputError(f"The columns of {quoted(name)} differ in length. Give one value for each row.")
    return from_arrow(pa.StructArray.from_arrays(arrays, items))


def _from_numpy(name: str, array: Any) -> Cells:
    if array.dtype.name.startswith(("bfloat", "float8")):  # of ml_dtypes, which JAX and TensorFlow use
        array = array.astype(np.float32)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2) or array.dtype.kind in "cV":
        raise InputError(
            f"{quoted(name)} needs a value or a list of scores for each row, "
            f"but is {array.dtype} of shape {array.shape}."
        )
    if array.dtype.kind == "O" and array.ndim == 1:
        return from_objects(array)
    if isinstance(array, np.ma.MaskedArray) or (array.ndim == 2 and array.dtype.kind not in "biuf"):
        return from_objects(array.tolist())
    if array.dtype.kind in "biufU":
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind == "M":
        return from_arrow(pa.array(array.astype("datetime64[us]")))
    return from_objects(array.tolist())


def from_objects(values: Any) -> Arrow:
    if len(values) and hasattr(values[0], "detach"):
        values = [value.tolist() for value in values]
    try:
        return from_arrow(pa.array(values, from_pandas=True))
    except (pa.ArrowException, OverflowError, UnicodeError):  # mixed types, such as 1 beside "1"
        return pa.chunked_array([pa.array([_text(value) for value in values], pa.large_string())])


def _text(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)) or str(value) in ("<NA>", "NaT"):
        return None
    text = json.dumps(value, default=_plain) if isinstance(value, list) else str(value)
    return text.encode(errors="backslashreplace").decode()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def from_arrow(array: Arrow) -> Arrow:
    """In the types that decoding knows."""
    array = array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
    kind: Any = array.type
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):  # intervals and periods, stored as numbers
            return from_objects([_text(value) for value in array.to_pandas()])
        return from_arrow(array.combine_chunks().storage)
    if pa.types.is_dictionary(kind) and isinstance(kind.value_type, pa.BaseExtensionType):
        chunks = [from_arrow(chunk.dictionary).combine_chunks().take(chunk.indices) for chunk in array.chunks]
        return pa.chunked_array(chunks)
    if pa.types.is_decimal(kind):
        return _from_decimals(array)
    if pa.types.is_string_view(kind):
        return array.cast(pa.large_string())
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        return pa.chunked_array([_from_list_view(chunk) for chunk in array.chunks or [pa.array([], kind)]])
    return array


def _from_decimals(cells: Arrow) -> Arrow:
    """A decimal prints with all its places, and 0 as 0E-18."""
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        texts = cells.cast(pa.large_string())  # a direct cast may miss the nearest float
        return texts.cast(pa.float64()) if cells.type.scale > 0 else texts


def _from_list_view(views: Arrow) -> Arrow:
    """Arrow's own cast takes the views to lie one after another."""
    ends = np.cumsum([0, *to_numpy(views.value_lengths())], dtype=np.int64)
    return pa.LargeListArray.from_arrays(wrap(ends, pa.int64()), views.flatten(), mask=views.is_null())
