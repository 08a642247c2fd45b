"""Account for the rows in memory: which are left out and why, and what each model covers."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.load.coverage import Totals, by_class, coverage, slice_losses, unmatched_amounts
from reportgen.load.memory.profile import MemorySource
from reportgen.load.plan import MISSING, Plan
from reportgen.predictions import Coverage, SliceLoss


def complete_rows(plan: Plan, source: MemorySource) -> tuple[Mask, dict[str, int]]:
    """The rows that are used, and how many are left out for each cause."""
    kept = np.ones(source.rows, np.bool_)
    left_out: dict[str, int] = {}
    for gap in plan.gaps:
        if (lacking := source.has_gap(gap)) is not None and (rows := int(np.count_nonzero(kept & lacking))):
            left_out[gap.cause] = left_out.get(gap.cause, 0) + rows
            kept &= ~lacking
    return kept, left_out


def coverages(plan: Plan, source: MemorySource, slice_of_row: Sequence[Integers]) -> list[Coverage | None]:
    lost = [(source.has_gap(model.unscored), source.has_gap(model.unanswered)) for model in plan.models]
    if not source.unmatched_labels and all(mask is None for masks in lost for mask in masks):
        return [None] * len(lost)
    truth = source.positions(plan.truth)
    amounts = np.prod(source.numbers(plan.amounts), axis=0, dtype=np.float64) if plan.amounts else None

    def summed(rows: Mask) -> Floats:
        return by_class(plan, truth[rows], None if amounts is None else amounts[rows])

    def in_slices(lost: Mask) -> Iterator[SliceLoss]:
        known = truth != MISSING
        for slicing, positions in zip(plan.problem.slicings, slice_of_row, strict=True):
            yield from slice_losses(slicing, positions[known], None, lost[known].astype(np.float64))

    read, skips = by_class(plan, truth, amounts), plan.problem.settings.unanswered == "skip"
    unmatched = np.zeros_like(read)
    if source.unmatched_labels:
        unmatched = _unmatched(plan, source, Totals(by_class(plan, truth), read))
    no_row = np.zeros(source.rows, np.bool_)
    masks = [[no_row if mask is None else mask for mask in own] for own in lost]
    return [
        coverage(
            plan,
            read=read,
            unmatched=unmatched,
            unscored=summed(unscored),
            unanswered=summed(unanswered & ~unscored),
            slices=in_slices(unscored | unanswered if skips else unscored),
        )
        for unscored, unanswered in masks
    ]


def _unmatched(plan: Plan, source: MemorySource, read: Totals) -> Floats:
    assert source.join is not None and source.labels is not None
    rows = source.join.unmatched
    coded = source.labels.coded(plan.truth.column, source.labels.rows + 1)
    truth = np.array([plan.class_position(cell) for cell in coded.cells])[coded.codes[rows]]
    amounts = np.full(len(truth), np.nan)
    if plan.amounts and all(column.joined for column in plan.amounts):
        own = np.array([source.labels.numbers(column)[0][rows] for column in plan.amounts], np.float64)
        # These rows were not checked when the weights were.
        amounts = np.where(np.isfinite(own) & (own >= 0), own, np.nan).prod(axis=0)
    return unmatched_amounts(plan, read, truth, np.ones(len(truth)), amounts)
