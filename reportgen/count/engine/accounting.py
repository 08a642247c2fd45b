"""Account for an engine's rows: which are used, which are left out and why, and what each model covers."""

from collections import Counter

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats
from reportgen.count.engine.rows import USED
from reportgen.evaluation import Rows
from reportgen.load.coverage import Totals, by_class, coverage, slice_losses, unmatched_amounts
from reportgen.load.engines.expressions import (
    AMOUNT,
    Frame,
    Sums,
    combined,
    fetched,
    one_if,
    real,
    split_by,
    summed,
)
from reportgen.load.engines.profile import EngineSource
from reportgen.load.plan import MISSING, Plan, check_rows_remain
from reportgen.predictions import Coverage, SliceLoss


def account(
    everything: Frame, plan: Plan, source: EngineSource
) -> tuple[Rows, Sums, tuple[Coverage | None, ...]]:
    """`everything` is what `all_rows` gives.

    The sums are `rows`, `amount` and `square` of the used rows, for each `truth` that has any.
    """
    lost = _lost_amounts(plan, source)
    totals = {name: nw.col(name).sum() for name in ("amount", "square", *lost)}
    found = summed(
        everything.with_columns(**lost) if lost else everything, ["gap", "truth"], rows=nw.len(), **totals
    )
    by_gap = dict(split_by(found, "gap"))
    kept = by_gap.pop(USED, None)
    left_out: Counter[str] = Counter()
    for gap, own in by_gap.items():
        left_out[plan.gaps[gap].cause] += int(own["rows"].sum())
    used = int(kept["rows"].sum()) if kept else 0
    check_rows_remain(source.name, left_out, used, bool(kept and kept["amount"].any()))
    assert kept is not None
    rows = Rows(
        read=int(found["rows"].sum()),
        used=used,
        left_out=dict(left_out),
        unmatched_labels=source.unmatched_labels,
        repeated_ids=plan.repeated_ids,
        clusters=plan.clustering.clusters if plan.clustering else None,
    )
    sums = {name: kept[name] for name in ("truth", "rows", "amount", "square")}
    return rows, sums, _coverages(found, _slice_losses(everything, plan, source), plan, source)


def _lost_amounts(plan: Plan, source: EngineSource) -> dict[str, nw.Expr]:
    """A row's amount where a model has no score, and where it has one but no answer. Only what can occur."""
    lost = {}
    for at, model in enumerate(plan.models):
        unscored, unanswered = source.has_gap(model.unscored), source.has_gap(model.unanswered)
        if unscored is not None:
            lost[f"unscored{at}"] = AMOUNT * one_if(unscored)
        if unanswered is not None:
            lost[f"unanswered{at}"] = AMOUNT * one_if(
                unanswered if unscored is None else unanswered & ~unscored
            )
    return lost


def _slice_losses(everything: Frame, plan: Plan, source: EngineSource) -> list[list[SliceLoss]]:
    """By model. It takes a pass for each slice column, but only if some model leaves rows out."""
    skips, lost = plan.problem.settings.unanswered == "skip", {}
    for at, model in enumerate(plan.models):
        gaps = map(source.has_gap, [model.unscored, model.unanswered] if skips else [model.unscored])
        if tests := [test for test in gaps if test is not None]:
            lost[f"lost{at}"] = one_if(combined(tests, nw.Expr.__or__))
    losses: list[list[SliceLoss]] = [[] for _ in plan.models]
    for place, slicing in enumerate(plan.problem.slicings if lost else ()):
        known, key = everything.filter(nw.col("truth") != MISSING).with_columns(**lost), f"slice{place}"
        found = summed(known, [key], rows=nw.len(), **{name: nw.col(name).sum() for name in lost})
        for at, own in enumerate(losses):
            if f"lost{at}" in lost:
                own += slice_losses(slicing, found[key].astype(np.intp), found["rows"], found[f"lost{at}"])
    return losses


def _coverages(
    found: Sums, in_slices: list[list[SliceLoss]], plan: Plan, source: EngineSource
) -> tuple[Coverage | None, ...]:
    truth = found["truth"].astype(np.intp)

    def total(name: str) -> Floats:
        return by_class(plan, truth, found.get(name, np.zeros(len(truth))))

    read = total("amount")
    unmatched = np.zeros_like(read)
    if source.unmatched_labels:
        unmatched = _unmatched(plan, source, Totals(total("rows"), read))
    return tuple(
        coverage(
            plan,
            read=read,
            unmatched=unmatched,
            unscored=total(f"unscored{at}"),
            unanswered=total(f"unanswered{at}"),
            slices=in_slices[at],
        )
        for at in range(len(plan.models))
    )


def _unmatched(plan: Plan, source: EngineSource, read: Totals) -> Floats:
    assert source.unmatched is not None
    amount = real(None)
    if plan.amounts and all(column.joined for column in plan.amounts):
        # These rows were not checked when the weights were.
        sound = [nw.when(own.is_finite() & (own >= 0)).then(own) for own in source.numbers(plan.amounts)]
        amount = combined(sound, nw.Expr.__mul__)
    rows = source.unmatched.select(label=source.label(plan.truth.column), amount=amount)
    groups = rows.with_columns(unknown=AMOUNT.is_null()).group_by("label", "unknown")
    found = fetched(groups.agg(rows=nw.len(), amount=AMOUNT.sum()))
    truth = np.array([plan.class_position(cell) for cell in found["label"]])
    amounts = np.where(found["unknown"], np.nan, np.array(found["amount"], np.float64))
    return unmatched_amounts(plan, read, truth, np.array(found["rows"], np.float64), amounts)
