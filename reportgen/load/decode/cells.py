"""Convert between Arrow and NumPy, and tell what kind of values a column holds.

Arrow's own conversions import pandas, which takes longer than reading most files. These do not.
"""

import datetime
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.arrays import Mask
from reportgen.load.columns import Column, Kind
from reportgen.load.decode.named import named_scores
from reportgen.load.labels import MISSING_WORDS, is_fraction
from reportgen.load.names import is_sample

Arrow: TypeAlias = Any
"""An Arrow array, chunked unless said otherwise. Its type is only known at run time."""
Cells: TypeAlias = NDArray[Any] | Arrow
"""A NumPy array holds numbers, booleans or fixed-width text; a 2-D one holds a list a row."""

SAMPLE_ROWS = 200
FEWEST_IDS, LONGEST_ID = 5, 300
SAMPLE_BYTES = 2**18
SPARK_VECTORS = ({"type", "size", "indices", "values"}, {"type", "values"})
"""In JSON, dense vectors lack the fields of sparse ones."""
TIME_OF_DAY = r"[T ]\d\d?:.*"
LIST_PUNCTUATION = r"(np\.float[0-9]+|array|tensor|DenseVector)?[\[({]|[\])}]"

_NUMBER = re.compile(r"[+−-]?((?!0[0-9])[0-9][0-9.,]*|[.,][0-9]+|inf)([eE][+-]?[0-9]+)?\s?%?")
_WHOLE = re.compile(r"-?[0-9]{1,30}(\.0)?")
_DATE = re.compile(
    r"(\d{4}([-/])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4})"
    rf"({TIME_OF_DAY})?"
)


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def _bits(buffer: bytes, chunk: Arrow) -> Mask:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), count=chunk.offset + len(chunk), bitorder="little")
    return bits[chunk.offset :].view(np.bool_)


def _dtype(kind: pa.DataType) -> np.dtype[Any]:
    if pa.types.is_boolean(kind):
        return np.dtype(np.bool_)
    letter = "f" if pa.types.is_floating(kind) else "u" if pa.types.is_unsigned_integer(kind) else "i"
    return np.dtype(f"{letter}{kind.bit_width // 8}")


def to_numpy(array: Arrow, null: float = 0) -> NDArray[Any]:
    """Numbers or booleans, chunked or not, with `null` for each null. One whole chunk is not copied."""
    dtype = _dtype(array.type)
    pieces = []
    for chunk in filter(len, getattr(array, "chunks", [array])):
        validity, data = chunk.buffers()
        if dtype == np.bool_:
            piece = _bits(data, chunk)
        else:
            piece = np.frombuffer(data, dtype, len(chunk), chunk.offset * dtype.itemsize)
        pieces.append(np.where(_bits(validity, chunk), piece, null) if chunk.null_count else piece)
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces or [np.empty(0, dtype)])


def to_arrow(values: NDArray[Any]) -> Arrow:
    if values.dtype.kind not in "iuf":
        return pa.chunked_array([pa.array(values)])
    return pa.chunked_array([wrap(values, pa.from_numpy_dtype(values.dtype))])


def wrap(values: NDArray[Any], kind: pa.DataType) -> Arrow:
    """The same memory as one Arrow array of a type of the same width."""
    buffers: list[Any] = [None, pa.py_buffer(np.ascontiguousarray(values).view(np.uint8).data)]
    return pa.Array.from_buffers(kind, len(values), buffers)


def plain(cells: Arrow) -> Arrow:
    """Without dictionary encoding or string views, which few kernels take."""
    if pa.types.is_dictionary(cells.type):
        if pa.types.is_string_view(cells.type.value_type):
            cells = cells.cast(pa.dictionary(cells.type.index_type, pa.large_string()))
        cells = cells.cast(cells.type.value_type)
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells


def head_of(cells: Cells) -> list[Any]:
    """The first rows, or fewer if they are large."""
    head = cells[:SAMPLE_ROWS]
    if head.ndim > 1 if isinstance(head, np.ndarray) else pa.types.is_nested(head.type):
        head = head[: max(1, SAMPLE_ROWS * SAMPLE_BYTES // max(SAMPLE_BYTES, head.nbytes))]
    rows: list[Any] = head.tolist() if isinstance(head, np.ndarray) else head.to_pylist()
    return rows


def describe(name: str, cells: Cells) -> Column:
    """A column as its first rows show it."""
    if not isinstance(cells, np.ndarray):
        kind = cells.type
        if pa.types.is_temporal(kind) and not (pa.types.is_time(kind) or pa.types.is_duration(kind)):
            return Column(name, "date")
        if cells[:SAMPLE_ROWS].null_count == SAMPLE_ROWS and cells.null_count < len(cells):
            cells = cells.drop_null()
    return describe_values(name, head_of(cells))


def is_vector(cell: Any) -> bool:
    return isinstance(cell, dict) and len(cell) <= 4 and set(cell) in SPARK_VECTORS


def _describe_nested(name: str, values: Sequence[Any]) -> Column:
    first = next(filter(None, values), values[0])
    if is_vector(first):
        return Column(name, "list", width=max(1, first.get("size") or len(first["values"] or ())))
    if items := tuple(named_scores(first)):
        items = tuple(map(str, first)) if isinstance(first, dict) and set(items) <= set(first) else items
    elif isinstance(first, dict):
        items = tuple(map(str, first))
    if items:
        return Column(name, "list", width=len(items), items=items)
    lists = [row for row in values if isinstance(row, list)]
    return Column(name, "text") if _are_labels(lists) else Column(name, "list", width=max(1, len(first)))


def _are_labels(lists: Sequence[list[Any]]) -> bool:
    """Words, or whole numbers of which some rows have more than others, are not scores."""
    items = [item for row in lists for item in row[:10] if item is not None]
    if items and all(isinstance(item, str) for item in items) and not any(map(_NUMBER.fullmatch, items)):
        return True
    return len(set(map(len, lists))) > 1 and all(re.fullmatch(r"[0-9]+", str(item)) for item in items)


def describe_values(name: str, values: Sequence[Any]) -> Column:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, dict | list):
        return _describe_nested(name, [value for value in values if isinstance(value, dict | list)])
    if isinstance(first, bytes):
        values = [value[:100] for value in values if isinstance(value, bytes)]
    if isinstance(first, bool):
        return Column(name, "boolean")
    if isinstance(first, datetime.date):
        return Column(name, "date")
    texts = {str(value).strip() for value in values}
    texts = {text for text in texts if text and text.casefold() not in MISSING_WORDS}
    if texts and all(text[-1] in "])}" for text in texts):
        if items := tuple(named_scores(min(texts))):
            return Column(name, "list", width=len(items), items=items)
        lists = [re.sub(LIST_PUNCTUATION, " ", text).replace(",", " ").split() for text in texts]
        # "[0, 10)" and "(0, 10]" are a class or a slice, as pandas.cut and R write them.
        intervals = any(text[0] + text[-1] in ("[)", "(]") for text in texts)
        if (
            not intervals
            and all(own and _NUMBER.fullmatch(own[0]) for own in lists)
            and not _are_labels(lists)
        ):
            sizes = sorted(map(len, lists))
            return Column(name, "list", width=sizes[len(sizes) // 2])
    kind: Kind = "text"
    if all(map(_NUMBER.fullmatch, texts)):
        kind = "number"
    elif all(map(_DATE.fullmatch, texts)):
        kind = "date"
    many = kind == "number" and len(texts) > 0.9 * SAMPLE_ROWS
    whole = kind == "number" and texts and all(map(_WHOLE.fullmatch, texts))
    largest = max(abs(int(float(text))) for text in texts) if whole else None
    could_be_ids = bool(whole) or (kind == "text" and max(map(len, texts)) <= LONGEST_ID)
    return Column(
        name,
        kind,
        continuous=many and any(map(is_fraction, texts)),
        distinct=could_be_ids and len(texts) == len(values) >= FEWEST_IDS,
        names_samples=kind == "text" and all(map(is_sample, texts)),
        largest_whole=largest,
    )
