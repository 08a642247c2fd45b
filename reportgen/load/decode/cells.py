"""Convert between Arrow and NumPy, and tell what kind of values a column holds.

Arrow's own conversions import pandas, which takes longer than reading most files. These do not.
"""

import ast
import datetime
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.arrays import Mask
from reportgen.load.columns import Column, Kind
from reportgen.load.labels import MISSING_WORDS, is_fraction

Arrow: TypeAlias = Any
"""An Arrow array, chunked unless said otherwise. Its type is only known at run time."""
Cells: TypeAlias = NDArray[Any] | Arrow
"""A NumPy array holds numbers, booleans or fixed-width text; a 2-D one holds a list a row."""

SAMPLE_ROWS = 200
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


def named_scores(text: str) -> dict[str, float]:
    """Of a printed {'cat': 0.2, …} or [{'label': 'cat', 'score': 0.2}, …]; empty for other text."""
    if not text.lstrip().startswith(("{", "[{")):
        return {}
    try:
        value = ast.literal_eval(text.strip())
        pairs = value.items() if isinstance(value, dict) else [(own["label"], own["score"]) for own in value]
        return {str(label): float(score) for label, score in pairs}
    except (SyntaxError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return {}


def describe(name: str, cells: Cells) -> Column:
    """A column as its first rows show it."""
    if isinstance(cells, np.ndarray):
        return describe_values(name, cells[:SAMPLE_ROWS].tolist())
    head = cells[:SAMPLE_ROWS]
    if pa.types.is_temporal(head.type) and not (
        pa.types.is_time(head.type) or pa.types.is_duration(head.type)
    ):
        return Column(name, "date")
    if head.null_count == len(head):
        head = cells.drop_null()[:SAMPLE_ROWS] if cells.null_count < len(cells) else head
    return describe_values(name, head.to_pylist())


def describe_values(name: str, values: Sequence[Any]) -> Column:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, dict):
        return Column(name, "list", width=max(1, len(first)), items=tuple(first))
    if isinstance(first, list):
        return Column(name, "list", width=max(1, len(first)))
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
        if not intervals and all(own and _NUMBER.fullmatch(own[0]) for own in lists):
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
    return Column(name, kind, continuous=many and any(map(is_fraction, texts)), largest_whole=largest)
