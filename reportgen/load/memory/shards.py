"""Refuse files that are given as shards of one table, but hold the same rows, as two runs' files do."""

import re
from functools import cache

import numpy as np

from reportgen.arrays import Integers
from reportgen.load import names
from reportgen.load.decode.ids import NO_ID
from reportgen.load.infer.stacked import check_not_partitioned_by_model, runs_as_shards
from reportgen.load.memory.frames import UNREADABLE, Frame, Picked, Whole
from reportgen.load.memory.join import numbered, possible_ids, shared_id
from reportgen.load.memory.pairing import own_header
from reportgen.load.plan import Plan

BY_CHANCE = 1e-3
FOLD = re.compile(r"(?i)(fold|part|shard|split|cv)[ _.=-]?[0-9]")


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
    truths, header = np.split(codes, ends), own_header(frame)
    customary = settings.id or shared_id([header])
    loose = [c.name for c in possible_ids(header) if c.kind == "text" or names.looks_like_id(c.name)]
    numbers = cache(lambda name: _ids(frame, name))
    for at, shard in enumerate(table.shards[1:], 1):
        first, own, titles = truths[0], truths[at], (table.shards[0].name, shard.name)
        # Stratified folds of rows that were sorted by class agree row for row.
        is_sorted = np.count_nonzero(np.diff(first)) < len(plan.problem.classes)
        are_folds = all(map(FOLD.search, titles))
        same_counts = np.array_equal(np.bincount(first[first >= 0]), np.bincount(own[own >= 0]))
        if same_counts and len(first):
            check_not_partitioned_by_model(*titles)
        if not len(first) or (is_sorted and are_folds):
            continue
        # Another column is read only if the class counts give a reason to.
        key = customary or (loose[0] if loose and same_counts else None)
        if key and (ids := numbers(key)) is not None:
            if _agree(*_shared(ids[: len(first)], ids[ends[at - 1] :][: len(own)], first, own)):
                raise runs_as_shards(*titles, by_id=key)
            if customary or is_sorted or are_folds:
                continue
        if _agree(first, own):
            raise runs_as_shards(*titles, by_id=None)


def _ids(frame: Frame, name: str) -> Integers | None:
    try:
        return numbered([frame.keys(own_header(frame).named(name, "--id"))])[0]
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
