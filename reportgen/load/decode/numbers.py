"""Parse a column as numbers, however they are spelled: 0,83 or 83% or "[0.2, 0.8]"."""

import math
import re
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen.arrays import Mask
from reportgen.load.columns import Column
from reportgen.load.decode.cells import (
    LIST_PUNCTUATION,
    SPARK_VECTORS,
    Arrow,
    Cells,
    is_list,
    is_numeric,
    is_text,
    plain,
    to_arrow,
    to_numpy,
)
from reportgen.load.decode.named import named_scores
from reportgen.load.labels import MISSING_WORDS

Numbers = NDArray[np.floating[Any]]
"""NaN where missing. float16 and float32 stay as they are."""
DecimalMark = Literal[".", ","] | None

EITHER_MARK = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
"""1,234 and 1.234 are each a fraction in one country and over a thousand in another."""
DECIMAL_POINT = r"^[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)\.\d+([eE][+-]?\d+)?%?$"
DECIMAL_COMMA = r"^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][+-]?\d+)?%?$"
_GROUPED = r"^[+-]?[1-9]\d{0,2}((,\d{3}){2,}|(\.\d{3}){2,})$"
_PLAIN = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity|nan)$"


class BadCellError(Exception):
    def __init__(self, row: int, value: object, why: str = "is not a number") -> None:
        self.row, self.value, self.why = row, str(value), why


def to_numbers(cells: Cells, column: Column, mark: DecimalMark) -> Numbers:
    """Shape (the column's width, rows)."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind != "U":
        numbers = _floats(cells).T if cells.ndim == 2 else _floats(cells)[np.newaxis]
        if len(numbers) != column.width:
            raise BadCellError(0, cells[0], f"does not hold {column.width} numbers, as other rows do")
        return numbers
    cells = to_arrow(cells) if isinstance(cells, np.ndarray) else plain(cells)
    if pa.types.is_null(cells.type) or not len(cells):
        return np.full((column.width, len(cells)), np.nan)
    if pa.types.is_struct(cells.type):
        fields = dict(zip(cells.type.names, cells.flatten(), strict=True))
        if set(fields) in SPARK_VECTORS:
            dense = "indices" not in fields or fields["indices"].null_count == len(cells)
            return _lists(fields["values"], column.width) if dense else _vectors(cells, column.width)
        if set(fields) == set(column.items):
            return np.stack([_scalars(fields[item], mark) for item in column.items])
    if column.items:
        return _by_name(_blank_out_missing(cells) if is_text(cells.type) else cells, column.items)
    return _lists(cells, column.width) if column.kind == "list" else _scalars(cells, mark)[np.newaxis]


def _floats(values: NDArray[Any]) -> Numbers:
    return values if values.dtype in (np.float16, np.float32) else values.astype(np.float64, copy=False)


def _scalars(cells: Arrow, mark: DecimalMark) -> Numbers:
    if is_numeric(cells.type) or pa.types.is_boolean(cells.type):
        return _floats(to_numpy(cells, null=math.nan))
    if cells.null_count == len(cells):
        return np.full(len(cells), np.nan)
    if is_text(cells.type) or pa.types.is_decimal(cells.type):
        return _parse(cells.cast(pa.large_string()), mark)
    row = int(to_numpy(cells.is_valid()).argmax())
    raise BadCellError(row, cells[row])


def _matches(texts: Arrow, pattern: str) -> Mask:
    import pyarrow.compute as pc

    return to_numpy(pc.match_substring_regex(texts, pattern), null=False)


def _blank_out_missing(texts: Arrow) -> Arrow:
    import pyarrow.compute as pc

    words = "|".join(map(re.escape, sorted(MISSING_WORDS)))
    missing = pc.match_substring_regex(texts, rf"(?i)^\s*({words}|)\s*$")
    return pc.if_else(missing, pa.nulls(1, texts.type)[0], texts)


def _parse(original: Arrow, mark: DecimalMark) -> Numbers:
    import pyarrow.compute as pc

    texts = _blank_out_missing(pc.utf8_trim_whitespace(original))
    given = to_numpy(texts.is_valid())
    if mark == "," or (given & ~_matches(texts, _PLAIN)).any():
        texts = pc.replace_substring(texts, "−", "-")
        texts = pc.replace_substring_regex(texts, r"(\d)[\pZ'’](\d{3}\b|%)", r"\1\2")
        texts = pc.replace_substring_regex(texts, r"(\d)[\pZ'’](\d{3}\b)", r"\1\2")
        # Shifting the exponent gives the very number that 0.831 does; dividing 83.1 by 100 does not.
        texts = pc.replace_substring_regex(_with_decimal_points(texts, mark), "%$", "e-2")
        if (bad := given & ~_matches(texts, _PLAIN)).any():
            raise BadCellError(int(bad.argmax()), original[int(bad.argmax())])
    return to_numpy(texts.cast(pa.float64()), null=math.nan)


def _with_decimal_points(texts: Arrow, mark: DecimalMark) -> Arrow:
    """Doubtful cells follow the rest of the column or, failing that, the rest of the file."""
    import pyarrow.compute as pc

    doubtful = _matches(texts, EITHER_MARK)
    points, commas = (_matches(texts, form) & ~doubtful for form in (DECIMAL_POINT, DECIMAL_COMMA))
    if points.any() or commas.any():
        mark = None if points.any() and commas.any() else "." if points.any() else ","
    unsure = doubtful & _matches(texts, "," if not commas.any() else "[.,]")
    if mark is None and unsure.any():
        row = int(unsure.argmax())
        raise BadCellError(row, texts[row], "could be a fraction or thousands; write it as 1234 or 1.234")
    (commas if mark == "," else points)[doubtful] = True
    for rows, marks in ((points, ","), (commas, r"\."), (_matches(texts, _GROUPED), "[.,]")):
        chosen = to_arrow(rows.view(np.int8)).cast(pa.bool_())
        texts = pc.if_else(chosen, pc.replace_substring_regex(texts, marks, ""), texts)
    return pc.replace_substring(texts, ",", ".")


def _by_name(cells: Arrow, items: tuple[str, ...]) -> Numbers:
    numbers = np.full((len(items), len(cells)), np.nan)
    for row, cell in enumerate(cells.to_pylist()):
        if cell:
            scores = named_scores(cell)
            if set(scores) != set(items):
                raise BadCellError(row, cell, "does not score the same classes as other rows")
            numbers[:, row] = [scores[item] for item in items]
    return numbers


def _vectors(cells: Arrow, width: int) -> Numbers:
    """Spark ML's, of which the sparse ones list only what is not 0."""
    numbers = np.full((width, len(cells)), np.nan)
    for row, vector in enumerate(cells.to_pylist()):
        if vector is not None:
            values, indices = vector["values"] or [], vector.get("indices")
            dense = indices is None
            fits = len(values) == width if dense else vector["size"] == width and len(values) == len(indices)
            if not fits or not (dense or all(0 <= at < width for at in indices)):
                raise BadCellError(row, vector, f"does not hold {width} numbers, as other rows do")
            numbers[:, row] = 0
            numbers[slice(None) if dense else indices, row] = values
    return numbers


def _lists(original: Arrow, width: int) -> Numbers:
    import pyarrow.compute as pc

    cells = original
    if is_text(cells.type):
        bare = pc.replace_substring_regex(_blank_out_missing(cells), f"{LIST_PUNCTUATION}|,", " ")
        cells = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(bare))
    if not is_list(cells.type):
        raise BadCellError(0, original[0], f"is not a list of {width} numbers")
    given = to_numpy(cells.is_valid())
    if (bad := given & (to_numpy(pc.list_value_length(cells)) != width)).any():
        row = int(bad.argmax())
        raise BadCellError(row, original[row], f"does not hold {width} numbers, as other rows do")
    try:
        flat = _scalars(pc.list_flatten(cells), ".")
    except BadCellError as error:
        raise BadCellError(int(np.flatnonzero(given)[error.row // width]), error.value) from None
    numbers = np.full((width, len(cells)), np.nan, flat.dtype)
    numbers[:, given] = flat.reshape(-1, width).T
    return numbers
