"""Find each prediction's partner in the labels file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow as pa

from reportgen.arrays import Integers, Mask
from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.decode.cells import Arrow, to_numpy
from reportgen.load.decode.ids import number_ids
from reportgen.load.header import Header
from reportgen.load.read.table import Table

NO_PARTNER = -1
MOST_TRIED = 6
UNNAMED = re.compile(r"|Unnamed: 0|__index_level_0__")


@dataclass(frozen=True)
class Join:
    partners: Integers
    """For each prediction, a row of the labels file or `NO_PARTNER`."""
    unmatched: Mask
    """The rows of the labels file that no prediction has."""
    on: str | None
    """The id column; null if the rows were paired by position."""


def shared_id(headers: Sequence[Header]) -> str | None:
    """The first customary name for an id that every table has."""
    return next((name for name in names.ROW_ID if all(len(h.customary([name])) == 1 for h in headers)), None)


def id_like(headers: Sequence[Header]) -> list[str]:
    """Columns of every table that would differ row for row if their rows were in another order."""
    found = [c.name for c in headers[0].columns if names.looks_like_id(c.name) or names.person(c.name)]
    return [name for name in found if all(is_key(each.matching(name)) for each in headers)]


def possible_ids(header: Header) -> list[Column]:
    return [column for column in header.columns if column.distinct and not column.repeated][:MOST_TRIED]


def is_key(columns: Sequence[Column]) -> bool:
    return len(columns) == 1 and columns[0].kind in ("text", "number") and not columns[0].repeated


def same_ids(first: Arrow, second: Arrow) -> bool:
    if first.type != second.type:
        first, second = first.cast(pa.large_string()), second.cast(pa.large_string())
    return bool(first.equals(second))


def numbered(every: Sequence[Arrow]) -> list[Integers]:
    """The same number for the same id in each table, counted in the order in which they first appear."""
    kind = every[0].type if len({own.type for own in every}) == 1 else pa.large_string()
    together = pa.chunked_array([chunk for own in every for chunk in own.cast(kind).chunks], kind)
    return np.split(number_ids(together, slice(None)).codes, np.cumsum([len(own) for own in every])[:-1])


def indexes(headers: Sequence[Header]) -> list[Column]:
    """The row names that pandas or R wrote without a header, if every table has them."""
    found = [[column for column in each.columns if UNNAMED.fullmatch(column.name)] for each in headers]
    return [own[0] for own in found] if all(map(is_key, found)) else []


def are_the_same_set(every: Sequence[Arrow]) -> bool:
    return all(np.array_equal(np.sort(own), np.arange(len(own))) for own in numbered(every))


def are_reordered(every: Sequence[Arrow]) -> bool:
    """Indexes of other values say nothing of the order of the rows: one may have been counted anew."""
    return not all(same_ids(every[0], own) for own in every[1:]) and are_the_same_set(every)


def _by_position(predictions: Table, labels: Table, headers: Sequence[Header]) -> Join:
    if predictions.rows != labels.rows:
        raise InputError(
            f"{predictions.name} has {predictions.rows:,} rows and {labels.name} has {labels.rows:,}, so "
            "they cannot be paired by position. Name the column that joins them with --id."
            + (" The first line of a file is its header." if abs(predictions.rows - labels.rows) == 1 else "")
        )
    for name in id_like(headers):
        ids = (t.ids(h.named(name, "--id")) for t, h in zip((predictions, labels), headers, strict=True))
        if not same_ids(*ids):
            raise InputError(
                f"{predictions.name} and {labels.name} differ in {quoted(name)} row for row. Name the column "
                "that joins them with --id.",
                suggestion={"id": name},
            )
    for own, theirs in product(*map(possible_ids, headers)):
        if are_reordered([predictions.keys(own), labels.keys(theirs)]):
            shared = own.name == theirs.name != ""
            raise InputError(
                f"{labels.name} has its rows in another order than {predictions.name}, as its column "
                f"{quoted(theirs.name)} shows. Give it one name in both files, and join them with --id.",
                suggestion={"id": own.name} if shared else None,
            )
    return Join(np.arange(labels.rows), np.zeros(labels.rows, np.bool_), None)


def join(predictions: Table, labels: Table, id_name: str | None) -> Join:
    import pyarrow.compute as pc

    headers = [Header(table.name, table.columns) for table in (predictions, labels)]
    if (id_name := id_name or shared_id(headers)) is None:
        return _by_position(predictions, labels, headers)
    own, theirs = (
        table.ids(Header(table.name, table.columns).named(id_name, "--id")) for table in (predictions, labels)
    )
    theirs = theirs.combine_chunks()
    first = to_numpy(pc.index_in(theirs, value_set=theirs, skip_nulls=True), null=NO_PARTNER)
    if (again := (first != np.arange(len(first))) & (first != NO_PARTNER)).any():
        row = int(again.argmax())
        raise InputError(
            f"{labels.place(row)}: the id {quoted(theirs[row])} is repeated (first at "
            f"{labels.place(int(first[row]))}). The labels file needs one row for each --id."
        )
    partners = to_numpy(pc.index_in(own, value_set=theirs, skip_nulls=True), null=NO_PARTNER)
    unmatched = np.bincount(partners[partners != NO_PARTNER], minlength=len(theirs)) == 0
    if unmatched.all():
        raise InputError(
            f"No id of {predictions.name} ({listing(own[:3])}, …) is in {labels.name} "
            f"({listing(theirs[:3])}, …). Check --id and --labels."
        )
    return Join(partners, unmatched, headers[0].named(id_name, "--id").name)
