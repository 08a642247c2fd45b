"""Sum up how rows in memory share their ids, and number the clusters."""

import numpy as np
import pyarrow as pa

from reportgen.arrays import Integers
from reportgen.load.decode.cells import to_numpy
from reportgen.load.decode.ids import NO_ID, Ids, matching
from reportgen.load.decode.numbers import Numbers
from reportgen.load.labels import WHOLE_ID
from reportgen.load.profile import Repeats


def repeats_of(ids: Ids, counts: Numbers | None) -> Repeats:
    missing, distinct = int(np.count_nonzero(ids.codes == NO_ID)), len(ids.values)
    lines = len(ids.codes) - missing
    largest, pairs = float(lines > 0), float(lines)
    if lines > distinct or counts is not None:
        sizes = np.bincount(ids.codes + 1, counts)[1:].astype(np.float64)
        largest, pairs = float(sizes.max(initial=0)), float(np.square(sizes).sum())
    whole = first = False
    if largest > 1 or lines > distinct:
        whole, first = _numbering(ids)
    return Repeats(
        lines=lines,
        distinct=distinct,
        missing=missing,
        repeated_texts=lines - distinct + ids.repeated_words,
        largest=largest,
        pairs=pairs,
        whole_numbers=whole,
        has_first=first,
    )


def _numbering(ids: Ids) -> tuple[bool, bool]:
    """Whether all are whole numbers, and whether 0 or 1 is among them."""
    if ids.values.type == pa.int64():
        values = to_numpy(ids.values)
        return True, bool(((values == 0) | (values == 1)).any())
    if not (matching(ids.values[:1], WHOLE_ID).all() and matching(ids.values, WHOLE_ID).all()):
        return False, False
    return True, bool(matching(ids.values, "^[01]$").any())


def varies_within(ids: Ids, labels: Integers) -> bool:
    given = ids.codes != NO_ID
    codes, labels = ids.codes[given], labels[given]
    some = np.empty(len(ids.values), labels.dtype)
    some[codes] = labels
    return bool((some[codes] != labels).any())


def cluster_codes(ids: Ids) -> Integers:
    """A row without an id is a cluster of its own, after the others."""
    missing = ids.codes == NO_ID
    if not missing.any():
        return ids.codes
    return np.where(missing, len(ids.values) + np.cumsum(missing, dtype=np.int32) - 1, ids.codes)
