"""Find each prediction's partner in the labels file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.arrays import Integers, Mask
from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.decode.cells import Arrow, to_numpy
from reportgen.load.header import Header
from reportgen.load.read.table import Table

NO_PARTNER = -1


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
    return [name for name in found if all(_is_key(each.matching(name)) for each in headers)]


def _is_key(columns: Sequence[Column]) -> bool:
    return len(columns) == 1 and columns[0].kind in ("text", "number") and not columns[0].repeated


def same_ids(first: Arrow, second: Arrow) -> bool:
    if first.type != second.type:
        first, second = first.cast(pa.large_string()), second.cast(pa.large_string())
    return bool(first.equals(second))


def _by_position(predictions: Table, labels: Table, headers: Sequence[Header]) -> Join:
    if predictions.rows != labels.rows:
        raise InputError(
            f"{predictions.name} has {predictions.rows:,} rows and {labels.name} has {labels.rows:,}, so "
            "they cannot be paired by position. Name the column that joins them with --id."
        )
    for name in id_like(headers):
        own, theirs = (
            t.ids(h.named(name, "--id")) for t, h in zip((predictions, labels), headers, strict=True)
        )
        if not same_ids(own, theirs):
            raise InputError(
                f"{predictions.name} and {labels.name} differ in {quoted(name)} row for row. Name the column "
                "that joins them with --id.",
                suggestion={"id": name},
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
