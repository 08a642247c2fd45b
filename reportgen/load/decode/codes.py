"""Encode a column of labels as a small integer for each row."""

import datetime
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.arrays import Integers
from reportgen.load.columns import Raw
from reportgen.load.decode.cells import (
    TIME_OF_DAY,
    Arrow,
    Cells,
    is_numeric,
    is_text,
    plain,
    to_arrow,
    to_numpy,
    wrap,
)

FEW = 8
MANY = 1000


@dataclass(frozen=True)
class Coded:
    codes: Integers
    cells: list[Raw]
    """A cell may stand twice, or have no row."""

    def rows_by_cell(self) -> Counter[Raw]:
        if len(self.cells) <= FEW:  # bincount would first widen every code to 64 bits
            counts = [int(np.count_nonzero(self.codes == code)) for code in range(len(self.cells))]
        else:
            counts = np.bincount(self.codes, minlength=len(self.cells)).tolist()
        rows: Counter[Raw] = Counter()
        for cell, count in zip(self.cells, counts, strict=True):
            if count:
                rows[cell] += count
        return rows

    def recoded(self, positions: Sequence[int], size: int) -> Integers:
        """Each row's entry of `positions`, all of which are below `size`."""
        if list(positions) == list(range(len(positions))):
            return self.codes.astype(code_type(size), copy=False)
        return np.array(positions, code_type(size))[self.codes]


class TooManyValuesError(Exception):
    def __init__(self, examples: list[Raw]) -> None:
        self.examples = examples


def code_type(size: int) -> type[np.signedinteger[Any]]:
    return np.int8 if size < 2**7 else np.int16 if size < 2**15 else np.int32


def encode(cells: Cells, limit: int, *, days: bool = False) -> Coded:
    if days:
        return _encode_days(to_arrow(cells) if isinstance(cells, np.ndarray) else plain(cells), limit)
    if not isinstance(cells, np.ndarray):
        if cells.null_count or not (is_numeric(cells.type) or pa.types.is_boolean(cells.type)):
            return _encode_arrow(cells, limit)
        cells = to_numpy(cells)
    if cells.dtype == np.bool_:
        return Coded(cells.astype(np.int8), [False, True])
    if cells.dtype.kind == "U":
        return _encode_fixed_text(cells, limit)
    return _encode_small_integers(cells) or _encode_arrow(to_arrow(cells), limit)


def merge(parts: Sequence[Coded]) -> Coded:
    if len(parts) == 1:
        return parts[0]
    # True and 1 are equal as keys, but are not spelled alike.
    known: dict[tuple[type, Raw], int] = {}
    positions = [[known.setdefault((type(cell), cell), len(known)) for cell in part.cells] for part in parts]
    codes = [part.recoded(own, len(known)) for part, own in zip(parts, positions, strict=True)]
    return Coded(np.concatenate(codes), [cell for _, cell in known])


def _encode_small_integers(values: NDArray[Any]) -> Coded | None:
    if not len(values):
        return Coded(np.empty(0, np.int8), [])
    low, high = values.min().item(), values.max().item()
    if not -1000 < low <= high < 3000:
        return None
    codes = values.astype(code_type(int(max(high, 0) - min(low, 0)) + 1))
    if values.dtype.kind == "f" and not np.array_equal(codes, values):
        return None
    if low:
        codes -= int(low)
    return Coded(codes, list(range(int(low), int(high) + 1)))


def _encode_fixed_text(values: NDArray[np.str_], limit: int) -> Coded:
    """Hashing the padded bytes in place is much quicker than converting each string."""
    padded = wrap(values, pa.binary(values.itemsize)).dictionary_encode()
    distinct = padded.dictionary[: limit + 1].to_pylist()
    texts: list[Raw] = np.frombuffer(b"".join(distinct), values.dtype).tolist()
    if len(texts) > limit:
        raise TooManyValuesError(texts)
    return Coded(to_numpy(padded.indices).astype(code_type(len(texts))), texts)


def _encode_arrow(cells: Arrow, limit: int) -> Coded:
    if pa.types.is_null(cells.type) or not len(cells):
        return Coded(np.zeros(len(cells), np.int8), [None])
    cells = unnested(cells)
    if pa.types.is_float16(cells.type):
        cells = cells.cast(pa.float32())
    if pa.types.is_dictionary(cells.type) and any(len(chunk.dictionary) > limit for chunk in cells.chunks):
        cells = plain(cells)  # a categorical may list far more values than it uses
    if not pa.types.is_dictionary(cells.type):
        if len(examples := cells[: 4 * limit].unique()) > limit:
            raise TooManyValuesError(_cells(examples[:limit]))
        cells = cells.dictionary_encode()
    if any(len(chunk.dictionary) > MANY for chunk in cells.chunks):
        cells = pa.chunked_array([cells.combine_chunks()])  # or a long dictionary is converted once a chunk
    parts = []
    for chunk in cells.chunks:
        if len(chunk.dictionary) > limit:
            raise TooManyValuesError(_cells(chunk.dictionary[:limit]))
        own = [*_cells(chunk.dictionary), None]
        indices = chunk.indices.cast(pa.int32()) if chunk.null_count else chunk.indices
        parts.append(Coded(to_numpy(indices, null=len(own) - 1).astype(code_type(len(own))), own))
    return merge(parts)


def unnested(cells: Arrow) -> Arrow:
    """Arrow cannot hash a list. One with a single item is that item, and any other its text."""
    if not pa.types.is_nested(cells.type):
        return cells
    values = [row[0] if isinstance(row, list) and len(row) == 1 else row for row in cells.to_pylist()]
    return pa.chunked_array([["" if value is None else str(value) for value in values]], pa.string())


def _cells(dictionary: Arrow) -> list[Raw]:
    if pa.types.is_float32(dictionary.type):  # as it prints: 0.1, not 0.10000000149
        return [_cell(float(str(value))) for value in to_numpy(dictionary, null=math.nan)]
    return [_cell(value) for value in dictionary.to_pylist()]


def _cell(value: object) -> Raw:
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, str | int) else str(value)


def _encode_days(cells: Arrow, limit: int) -> Coded:
    import pyarrow.compute as pc

    if is_text(cells.type):
        cells = pc.replace_substring_regex(cells, TIME_OF_DAY, "")
    elif pa.types.is_temporal(cells.type):
        cells = cells.cast(pa.date32())
    coded = _encode_arrow(cells, limit)
    return Coded(coded.codes, [_day(cell) for cell in coded.cells])


def _day(cell: Raw) -> Raw:
    try:
        return datetime.date.fromisoformat(str(cell))
    except ValueError:
        return cell
