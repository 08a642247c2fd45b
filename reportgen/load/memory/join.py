"""Find each prediction's partner in the labels file."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Integers, Mask
from reportgen.errors import InputError, listing, quoted
from reportgen.load.decode.cells import to_numpy
from reportgen.load.header import Header
from reportgen.load.read.table import Table

NO_PARTNER = -1


@dataclass(frozen=True)
class Join:
    partners: Integers
    """For each prediction, a row of the labels file or `NO_PARTNER`."""
    unmatched: Mask
    """The rows of the labels file that no prediction has."""


def join(predictions: Table, labels: Table, id_name: str) -> Join:
    import pyarrow.compute as pc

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
    return Join(partners, unmatched)
