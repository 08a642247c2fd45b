"""Refuse files that are given as shards of one table, but hold the same rows, as two runs' files do."""

import numpy as np

from reportgen.arrays import Integers
from reportgen.load.decode.ids import NO_ID
from reportgen.load.infer.stacked import runs_as_shards
from reportgen.load.memory.frames import UNREADABLE, Frame, Picked, Whole
from reportgen.load.memory.join import numbered, shared_id
from reportgen.load.memory.pairing import own_header
from reportgen.load.plan import Plan

BY_CHANCE = 1e-3


def check_shards_differ(whole: Whole, frame: Frame, plan: Plan) -> None:
    """`frame` is `whole`, or the rows of it that are evaluated."""
    settings, table = plan.problem.settings, whole.tables[0]
    if settings.pool or len(table.shards) == 1:
        return
    ends = np.cumsum(table.shard_rows())[:-1]
    if isinstance(frame, Picked) and (rows := frame.origins[plan.truth.column].rows) is not None:
        ends = np.searchsorted(rows, ends)
    coded = frame.coded(plan.truth.column, 2**31)
    codes = coded.recoded([plan.class_position(cell) for cell in coded.cells], len(plan.problem.classes))
    truths, ids = np.split(codes, ends), _ids(frame, settings.id)
    for at, shard in enumerate(table.shards[1:], 1):
        first, own = truths[0], truths[at]
        if ids is not None and len(first):
            first, own = _shared(ids[: len(first)], ids[ends[at - 1] :][: len(own)], first, own)
        if _agree(first, own):
            raise runs_as_shards(table.shards[0].name, shard.name, by_id=ids is not None)


def _ids(frame: Frame, id_name: str | None) -> Integers | None:
    header = own_header(frame)
    if (name := id_name or shared_id([header])) is None:
        return None
    try:
        return numbered([frame.keys(header.named(name, "--id"))])[0]
    except UNREADABLE:
        return None


def _shared(first_ids: Integers, ids: Integers, first: Integers, own: Integers) -> tuple[Integers, Integers]:
    """The truth of the ids that both have, if those are most of them."""
    if np.array_equal(first_ids, ids):
        return first, own
    # Ids are numbered as they first appear, so the first shard's are the lowest.
    both = (ids <= first_ids.max()) & (ids != NO_ID)
    if 2 * np.count_nonzero(both) <= min(len(first), len(own)):
        return first[:0], own[:0]
    truth_of = np.empty(first_ids.max() + 2, first.dtype)
    truth_of[first_ids] = first
    return truth_of[ids[both]], own[both]


def _agree(first: Integers, second: Integers) -> bool:
    """Row for row, and more than chance would: two shards of a rare event may both hold none."""
    if not (len(first) and np.array_equal(first, second)):
        return False
    shares = np.unique(first, return_counts=True)[1] / len(first)
    return bool(len(first) * (shares * np.log(shares)).sum() < np.log(BY_CHANCE))
