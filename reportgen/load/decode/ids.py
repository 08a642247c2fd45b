"""Decode a column of ids, and number the rows that share one. Whole numbers are never made text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Integers, Mask
from reportgen.load.decode.cells import Arrow, Cells, is_numeric, plain, to_arrow, to_numpy, wrap
from reportgen.load.decode.codes import unnested
from reportgen.load.labels import MISSING_ID, MISSING_SPELLINGS

LARGEST_EXACT = 2**53
NO_ID = -1
ODD_MULTIPLIER = 0x2545F4914F6CDD1D


@dataclass(frozen=True)
class Ids:
    """Numbered in the order in which they first appear, so that their spelling does not matter."""

    codes: Integers
    """`NO_ID` for an empty cell, NA and the like."""
    values: Arrow
    """The distinct ids, as integers or as text."""
    repeated_words: int = 0
    """Rows that say NA, or the like, as an earlier row does."""


def id_texts(cells: Cells) -> Arrow:
    """Ids as text, so that 7, 7.0 and "7" are one id and "007" another. An empty id is null."""
    import pyarrow.compute as pc

    cells = to_arrow(cells) if isinstance(cells, np.ndarray) else unnested(plain(cells))
    if pa.types.is_floating(cells.type):
        values = to_numpy(cells, null=math.nan).tolist()
        cells = pa.chunked_array([["" if math.isnan(v) else f"{v:.17g}" for v in values]], pa.string())
    texts: Arrow = pc.utf8_trim_whitespace(cells.cast(pa.large_string()))
    if pc.any(pc.ends_with(texts, ".0")).as_py():
        texts = pc.replace_substring_regex(texts, r"^(-?\d+)\.0$", r"\1")
    present = pc.binary_length(texts).cast(pa.bool_())
    return pc.if_else(present, texts, pa.nulls(1, pa.large_string())[0])


def id_values(pieces: Sequence[Cells]) -> Arrow:
    """Integers if every shard holds whole numbers, else text. An empty id is null."""
    arrays = [to_arrow(cells) if isinstance(cells, np.ndarray) else plain(cells) for cells in pieces]
    whole = [_integers(cells) for cells in arrays]
    if all(own is not None for own in whole):
        return pa.chunked_array([chunk for own in whole for chunk in own.chunks], pa.int64())
    texts = [id_texts(_printable(cells)) for cells in arrays]
    return pa.chunked_array([chunk for own in texts for chunk in own.chunks], pa.large_string())


def _integers(cells: Arrow) -> Arrow:
    """Null unless all are whole numbers that fit."""
    if cells.type == pa.int64():
        return cells
    if not (is_numeric(cells.type) or pa.types.is_null(cells.type)):
        return None
    if pa.types.is_floating(cells.type):
        values = to_numpy(cells, null=math.nan).astype(np.float64, copy=False)
        missing = np.isnan(values)
        values = np.where(missing, 0, values) if missing.any() else values
        if not len(values) or not -LARGEST_EXACT < values.min() <= values.max() < LARGEST_EXACT:
            return None
        whole = values.astype(np.int64)
        if (whole != values).any():
            return None
        valid = pa.py_buffer(np.packbits(~missing, bitorder="little").data)
        buffers: list[Any] = [valid, pa.py_buffer(whole.data)]
        return pa.chunked_array([pa.Array.from_buffers(pa.int64(), len(whole), buffers)])
    if cells.type == pa.uint64() and (to_numpy(cells) >= 2**63).any():
        return None
    return cells.cast(pa.int64())


def _printable(cells: Arrow) -> Arrow:
    """A UUID or a hash may be stored as bytes that are no text."""
    kind = cells.type
    if not (
        pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)
    ):
        return cells
    texts = [None if cell is None else repr(cell)[2:-1] for cell in cells.to_pylist()]
    return pa.chunked_array([texts], pa.large_string())


def number_ids(ids: Arrow, kept: Mask | slice) -> Ids:
    """`ids` are what `id_values` gives."""
    if not isinstance(kept, slice):
        ids = _where(ids, kept)
    ids = ids.combine_chunks()
    integers = ids.type == pa.int64()
    if not ids.null_count and _all_distinct(to_numpy(ids) if integers else _fingerprints(ids)):
        codes, values = np.arange(len(ids), dtype=np.int32), ids
    else:
        encoded = ids.dictionary_encode()
        codes, values = to_numpy(encoded.indices, null=NO_ID), encoded.dictionary
    if integers:
        return Ids(codes, values)
    is_word = _missing_words(values)
    if not is_word.any():
        return Ids(codes, values)
    renumbered = np.append(np.where(is_word, NO_ID, np.cumsum(~is_word) - 1), NO_ID).astype(np.int32)[codes]
    repeated = int(np.count_nonzero(renumbered == NO_ID)) - ids.null_count - int(is_word.sum())
    return Ids(renumbered, _where(values, ~is_word), repeated)


def _text_ends(texts: Arrow) -> Integers:
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)


def _fingerprints(texts: Arrow) -> Integers:
    """A number from the first and last eight bytes of each text. Different numbers prove different texts."""
    if not len(texts):
        return np.empty(0, np.int64)
    ends = _text_ends(texts)
    padding = np.zeros(8, np.uint8)
    data = np.concatenate([np.frombuffer(texts.buffers()[2], np.uint8), padding])
    words: Integers = np.ndarray(len(data) - 7, "<i8", data, strides=1)
    beyond = 8 * np.maximum(8 - np.diff(ends), 0)
    first, last = (words[at] << beyond for at in (ends[:-1], np.maximum(ends[1:] - 8, ends[:-1])))
    mixed: Integers = first ^ (first >> 29) ^ ((last ^ (last >> 32)) * ODD_MULTIPLIER)
    return mixed


def _missing_words(texts: Arrow) -> Mask:
    is_word = np.diff(_text_ends(texts)) <= max(map(len, MISSING_SPELLINGS))
    is_word[is_word] = matching(_where(texts, is_word), MISSING_ID)
    return is_word


def _where(values: Arrow, chosen: Mask) -> Arrow:
    return values.filter(wrap(chosen.view(np.int8), pa.int8()).cast(pa.bool_()))


def _all_distinct(values: Integers) -> bool:
    """Several times as quick as hashing them."""
    if (values[1:] > values[:-1]).all():
        return True
    if int(values.max()) - int(values.min()) + 1 < len(values):
        return False
    ordered = np.sort(values)
    return bool((ordered[1:] != ordered[:-1]).all())


def matching(values: Arrow, pattern: str) -> Mask:
    import pyarrow.compute as pc

    return to_numpy(pc.match_substring_regex(values.cast(pa.large_string()), pattern), null=False)
