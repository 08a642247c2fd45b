"""Find the rows that several tables share, by their ids or else by position."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Integers, Mask
from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.decode.cells import Arrow
from reportgen.load.decode.ids import NO_ID
from reportgen.load.header import Header
from reportgen.load.labels import is_blank, rough, spelling
from reportgen.load.memory.frames import Frame
from reportgen.load.memory.join import (
    UNNAMED,
    are_reordered,
    id_like,
    indexes,
    is_key,
    numbered,
    possible_ids,
    same_ids,
    shared_id,
)
from reportgen.settings import Settings

ABSENT = -1
INDEX = "the index"


@dataclass(frozen=True)
class Pairing:
    on: str | None
    """The id column; null if the rows are paired by position."""
    rows: Sequence[Integers]
    """Each table's row, or `ABSENT`, for the first table's rows and then for those that only others have."""
    in_step: bool
    """Every table has the same rows in the same order."""


def own_header(frame: Frame) -> Header:
    return Header(frame.name, [column for column in frame.columns if not column.joined])


def pair(frames: Sequence[Frame], settings: Settings, *, by_index: bool) -> Pairing:
    id_name, parting = settings.id, names.fold(settings.model or "")
    headers = [own_header(frame) for frame in frames]
    headers = [each.without(*each.customary([parting] if parting else [])) for each in headers]

    def ids(name: str) -> list[Arrow]:
        return [f.keys(header.named(name, "--id")) for f, header in zip(frames, headers, strict=True)]

    def in_step(every: list[Arrow]) -> bool:
        return all(same_ids(every[0], own) for own in every[1:])

    if (name := id_name or shared_id(headers)) is not None:
        name, every = headers[0].named(name, "--id").name, ids(name)
        if not in_step(every):
            return Pairing(name, _by_id(frames, name, every), in_step=False)
    elif odd := next((frame for frame in frames if frame.rows != frames[0].rows), None):
        raise InputError(
            f"{frames[0].name} has {frames[0].rows:,} rows and {odd.name} has {odd.rows:,}, so they cannot "
            "be paired by position. Name the column that identifies a row with --id.",
            suggestion={"id": likely[0]} if len(likely := id_like(headers)) == 1 else None,
        )
    elif by_index and are_reordered(
        own := [f.keys(c) for f, c in zip(frames, indexes(headers), strict=False)]
    ):
        return Pairing(INDEX, _by_id(frames, INDEX, own), in_step=False)
    elif differing := [name for name in id_like(headers) if not in_step(ids(name))] or [
        name
        for name in (column.name for column in possible_ids(headers[0]) if not UNNAMED.fullmatch(column.name))
        if all(is_key(each.matching(name)) for each in headers) and are_reordered(ids(name))
    ]:
        raise InputError(
            f"The models' tables differ in {listing(differing)} row for row. Name the column that identifies "
            "a row with --id.",
            suggestion={"id": differing[0]} if len(differing) == 1 else None,
        )
    return Pairing(name, [np.arange(frames[0].rows)] * len(frames), in_step=True)


def _by_id(frames: Sequence[Frame], name: str, every: Sequence[Arrow]) -> list[Integers]:
    codes = numbered(every)
    for frame, own in zip(frames, codes, strict=True):
        if (own == NO_ID).any():
            place = frame.place(own_header(frame).named(name, "--id"), int((own == NO_ID).argmax()))
            raise InputError(f"{place}: {quoted(name)} is empty, so the row cannot be paired. Fill it in.")
    size = max(int(own.max()) for own in codes) + 1
    times = np.array([np.bincount(own, minlength=size) for own in codes])
    most = times.max(axis=0)
    if (uneven := ((times != most) & (times > 0)).any(axis=1)).any():
        raise InputError(
            f"{quoted(name)} repeats, and not as often in {frames[int(uneven.argmax())].name} as for another "
            "model, so the rows cannot be paired. Name a column that identifies a row with --id."
        )
    # A repeated id, as in repeated cross-validation, pairs its rows in the order in which they stand.
    starts, rows = np.cumsum(most) - most, np.full((len(codes), int(most.sum())), ABSENT)
    for own, counts, found in zip(codes, times, rows, strict=True):
        if len(found) == size:
            found[own] = np.arange(len(own))
        else:
            order = np.argsort(own, kind="stable")
            found[(starts - np.cumsum(counts) + counts)[own[order]] + np.arange(len(own))] = order
    for frame, found in zip(frames[1:], rows[1:], strict=True):
        if not ((found != ABSENT) & (rows[0] != ABSENT)).any():
            raise InputError(
                f"No {quoted(name)} of {frame.name} is in {frames[0].name}. Models are compared on the same "
                "rows. For other rows of one model, use build with --sample."
            )
    first = np.empty(len(codes[0]), np.intp)
    first[rows[0][rows[0] != ABSENT]] = np.flatnonzero(rows[0] != ABSENT)
    return list(rows[:, np.concatenate([first, np.flatnonzero(rows[0] == ABSENT)])])


def disagreeing(one: Frame, column: Column, other: Frame, twin: Column, rows: Integers) -> Mask:
    """The rows of `one` whose cell is not that in `rows` of `other`. A blank agrees with anything."""
    known: dict[str, int] = {}

    def keyed(frame: Frame, own: Column) -> Integers:
        coded = frame.coded(own, 2**31)
        keys = [-1 if is_blank(spelling(c)) else known.setdefault(rough(c), len(known)) for c in coded.cells]
        return coded.recoded(keys, len(known) + 1)

    mine, theirs = keyed(one, column), keyed(other, twin)[rows]
    differ: Mask = (mine != theirs) & (mine >= 0) & (theirs >= 0) & (rows != ABSENT)
    return differ
