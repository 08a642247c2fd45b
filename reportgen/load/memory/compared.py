"""Load models that each have a table of their own, as one table with a set of columns for each model."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from msgspec.structs import replace

from reportgen.arrays import Floats, Integers
from reportgen.errors import InputError, concerning, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.cost_entry import CostEntry
from reportgen.load.coverage import Totals, by_class, unmatched_amounts
from reportgen.load.header import Header
from reportgen.load.infer import infer_plan
from reportgen.load.infer.runs import merged_plan, settings_of_run
from reportgen.load.infer.stacked import check_not_stacked
from reportgen.load.infer.where import Where, condition, narrowed
from reportgen.load.labels import spelling
from reportgen.load.memory.apply import apply
from reportgen.load.memory.frames import Frame, Origin, Picked
from reportgen.load.memory.pairing import ABSENT, INDEX, Pairing, disagreeing, own_header, pair
from reportgen.load.memory.profile import MemorySource
from reportgen.load.plan import OFF_LIST, Coding, Plan
from reportgen.predictions import Coverage, Predictions
from reportgen.settings import Settings

SORTED_BY_CHANCE = 5
"""So many rows of a class may rise in their scores by chance."""
NOT_FOR_ALL = "not given for every model"


@contextmanager
def _reading(model: str, *, alike: bool) -> Iterator[None]:
    """What fits one model's columns is suggested for the others only if they may be `alike`."""
    try:
        with concerning("The model", model):
            yield
    except InputError as error:
        own = error.suggestion
        several = any(
            isinstance(texts, tuple) and len(texts) > 1 for texts in map(own.get, ("score", "pred"))
        )
        for_one = not own.keys().isdisjoint(("score", "pred", "score_type", "classes")) and not alike
        if several or for_one or not own:
            alone = f'\nFor this model alone, write --score-type "{model}: TYPE".'
            raise InputError(str(error) + alone * ("--score-type" in str(error))) from error
        raise


def load_compared(
    sources: Mapping[str, MemorySource],
    wheres: Sequence[Where],
    settings: Settings,
    costs: Sequence[CostEntry],
    *,
    by_index: bool = True,
) -> Predictions:
    """The first source is the baseline's, and gives the truth, the weights and the slices."""
    models = list(sources)
    frames, pairing = _paired(list(sources.values()), wheres, settings, by_index=by_index)
    base = _with_borrowed_columns(frames, pairing, settings)
    with _reading(models[0], alike=len({tuple(c.name for c in f.columns) for f in frames}) == 1):
        plans = [infer_plan(MemorySource(base), settings_of_run(settings, models, 0), costs)]
        check_not_stacked(MemorySource(base), plans[0])
    origins, absent = {column: Origin(base, column, None) for column in base.columns}, []
    twins: list[Column | None] = []
    for at in range(1, len(models)):
        rows = pairing.rows[at][: base.rows]
        stated = settings_of_run(settings, models, at, plans[0].problem)
        twins.append(twin := _twin(plans[0].truth.column, frames[at], stated))
        try:
            _check_same_truth(base, plans[0].truth.column, frames[at], twin, rows, pairing.on)
        except InputError:
            if pairing.on != INDEX:
                raise
            return load_compared(sources, wheres, settings, costs, by_index=False)  # one was counted anew
        # An absent row is left out, so it may point anywhere.
        picks = None if pairing.in_step else np.maximum(rows, 0)
        truth = plans[0].truth.column
        shared = {column: origins[column] for column in (truth, *plans[0].amounts)}
        if twin is None and not truth.joined and own_header(frames[at]).matching(truth.name):
            # Its prediction has the name that the baseline gives the truth.
            stated = replace(stated, truth=f"{truth.name} of {models[0]}")
            shared[dataclasses.replace(truth, name=f"{truth.name} of {models[0]}")] = shared.pop(truth)
        taken = {names.fold(column.name) for column in shared if not column.joined}
        own = {
            dataclasses.replace(column, model=models[at]): Origin(frames[at], column, picks)
            for column in own_header(frames[at]).without(twin).columns
            if names.fold(column.name) not in taken
        }
        view = Picked(frames[at], shared | own, base.rows, base.join)
        absent.append(rows == ABSENT)
        source = MemorySource(Picked.of(view, np.flatnonzero(~absent[-1])) if absent[-1].any() else view)
        with _reading(models[at], alike=False):
            plans.append(infer_plan(source, stated, costs))
        origins |= own
        if pairing.on is None:
            _check_in_step(base, plans[0], frames[at], rows, source, plans[-1])
    for at, lacking in enumerate(absent, 1):
        if lacking.any():
            (model,) = plans[at].models
            gap = dataclasses.replace(model.unscored, cause=NOT_FOR_ALL, absent=lacking)
            plans[at] = dataclasses.replace(plans[at], models=(dataclasses.replace(model, unscored=gap),))
    merged = MemorySource(Picked(base, origins, base.rows, base.join))
    how = {None: "by position", INDEX: "on their index"}.get(pairing.on, f"on {quoted(pairing.on)}")
    plan = merged_plan(dict(zip(models, plans, strict=True)), MemorySource(base), merged, settings, how)
    return _with_rows_beyond_the_baseline(apply(plan, merged), plan, merged, frames, twins, pairing)


def _paired(
    sources: Sequence[MemorySource], wheres: Sequence[Where], settings: Settings, *, by_index: bool
) -> tuple[list[Frame], Pairing]:
    """A condition on a column that some table lacks is met after the pairing, by the tables that have it."""
    for_all = [where for where in wheres if all(map(where.within, sources))]
    kept = [narrowed(source, for_all) for source in sources]
    frames: list[Frame] = [source.frame for source in kept]
    pairing = pair(frames, settings, by_index=by_index)
    if not (others := [where for where in wheres if where not in for_all]):
        return frames, pairing
    meets = np.ones(len(pairing.rows[0]), np.bool_)
    for source, rows in zip(kept, pairing.rows, strict=True):
        if conditions := [condition(source, where) for where in others if where.within(source)]:
            meets &= source.meeting(conditions)[rows] | (rows == ABSENT)
    if not len(own := np.flatnonzero(meets[: frames[0].rows])):
        raise InputError(f"No row of {frames[0].name} meets {listing(where.text for where in others)}.")
    first = np.where(pairing.rows[0][meets] == ABSENT, ABSENT, np.arange(np.count_nonzero(meets)))
    paired = Pairing(pairing.on, [first, *(each[meets] for each in pairing.rows[1:])], in_step=False)
    return [Picked.of(frames[0], own), *frames[1:]], paired


def _with_borrowed_columns(frames: Sequence[Frame], pairing: Pairing, settings: Settings) -> Picked:
    """The baseline's file may lack a column of clusters, or one that a flag names, which another file has."""
    base = frames[0]
    origins = {column: Origin(base, column, None) for column in base.columns}
    by = [name for text in settings.by for name in (text, text.rpartition(":")[0])]
    people = [c.name for frame in frames for c in own_header(frame).columns if names.person(c.name)]
    named = (settings.truth, settings.weight, settings.count, settings.cluster, *by, *people)
    for name in filter(None, named):
        for frame, rows in zip(frames[1:], pairing.rows[1:], strict=True):
            found, own = own_header(frame).matching(name), rows[: base.rows]
            if found and not Header("", list(origins)).matching(name):
                origins[found[0]] = Origin(frame, found[0], np.maximum(own, 0))
    joined = base.join
    for frame in frames[1:]:
        if joined and frame.join:  # else it counts as a row that only the baseline lacks
            joined = dataclasses.replace(joined, unmatched=joined.unmatched & frame.join.unmatched)
    return Picked(base, origins, base.rows, joined)


def _twin(truth: Column, frame: Frame, settings: Settings) -> Column | None:
    """A challenger's own column of true classes."""
    if truth.joined:
        return truth if truth in frame.columns else None
    header = own_header(frame)
    header = header.without(*(column for name in settings.pred for column in header.matching(name)))
    found = header.matching(truth.name) or header.customary(names.TRUTH)
    return found[0] if len(found) == 1 else None


def _check_same_truth(
    base: Frame, truth: Column, frame: Frame, twin: Column | None, rows: Integers, key: str | None
) -> None:
    """`key` is the id on which the rows were paired."""
    if twin is None:
        if key is None:
            raise InputError(
                f"{frame.name} has neither the true class nor an id, so nothing shows that its rows are "
                f"those of {base.name}. Name the column that identifies a row with --id."
            )
    elif (differ := disagreeing(base, truth, frame, twin, rows)).any():
        row = int(differ.argmax())
        cells = [
            f"{quoted(spelling((coded := each.coded(column, 2**31)).cells[coded.codes[at]]))} at "
            f"{each.place(column, at)}"
            for each, column, at in ((base, truth, row), (frame, twin, int(rows[row])))
        ]
        fix = (
            "If they are in another order, name the column that identifies a row with --id."
            if key is None
            else f"They were paired on {quoted(key)}: check --id. If {quoted(twin.name)} is a prediction, "
            f"name it with --pred MODEL={twin.name}."
        )
        raise InputError(
            f"The models disagree on the true class of {np.count_nonzero(differ):,} of {len(rows):,} rows: "
            f"it is {cells[0]}, but {cells[1]}. {fix}",
        )


def _check_in_step(
    base: Frame, plan: Plan, frame: Frame, rows: Integers, source: MemorySource, own: Plan
) -> None:
    """Tables that were each sorted by class agree in their truth whatever the order of their rows."""
    header, why = own_header(frame), None
    for column in (how.column for how in plan.slices if isinstance(how, Coding) and not how.column.joined):
        if any(disagreeing(base, column, frame, twin, rows).any() for twin in header.matching(column.name)):
            why = f"differs from {base.name} in {quoted(column.name)} row for row"
    if _is_sorted(MemorySource(base), plan) and _is_sorted(source, own):
        why = f"and {base.name} are each sorted by class and by their own score"
    if why:
        raise InputError(
            f"{frame.name} {why}, so their rows cannot be paired by position. Name the column that "
            "identifies a row with --id."
        )


def _is_sorted(source: MemorySource, plan: Plan) -> bool:
    classes, scoring = len(plan.problem.classes), plan.models[0].scoring
    if scoring is None or np.count_nonzero(np.diff(source.positions(plan.truth))) >= classes:
        return False
    steps = np.diff(source.numbers(scoring.group)[scoring.picks[0]])
    fewer, more = sorted([np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)])
    return bool(fewer < classes and more > SORTED_BY_CHANCE * classes)


def _with_rows_beyond_the_baseline(
    predictions: Predictions,
    plan: Plan,
    merged: MemorySource,
    frames: Sequence[Frame],
    twins: Sequence[Column | None],
    pairing: Pairing,
) -> Predictions:
    """Rows that only other models have are left out, and lower the coverage of those that lack them."""
    beyond = np.array([own[merged.rows :] for own in pairing.rows])
    if not beyond.size:
        return predictions
    truth = np.full(beyond.shape[1], OFF_LIST)
    for frame, twin, rows in zip(frames[1:], twins, beyond[1:], strict=True):
        if twin is not None:
            coded = frame.coded(twin, 2**31)
            codes = np.array([plan.class_position(cell) for cell in coded.cells])[coded.codes[rows]]
            truth = np.where(rows == ABSENT, truth, codes)
    positions = merged.positions(plan.truth)
    amounts = np.prod(merged.numbers(plan.amounts), axis=0, dtype=np.float64) if plan.amounts else None
    read = Totals(by_class(plan, positions), by_class(plan, positions, amounts))

    def weigh(own: Integers) -> Floats:
        return unmatched_amounts(plan, read, own, np.ones(len(own)), np.full(len(own), np.nan))

    none, outputs = np.zeros_like(read.amounts), []
    whole = Coverage(total=read.amounts, unscored=none, skipped=none, counted_wrong=none, slices=())
    for each, rows in zip(predictions.outputs, beyond, strict=True):
        own = each.coverage or whole
        total, unscored = own.total + weigh(truth), own.unscored + weigh(truth[rows == ABSENT])
        covered = dataclasses.replace(own, total=total, unscored=unscored)
        outputs.append(dataclasses.replace(each, coverage=covered))
    left_out = Counter(predictions.rows.left_out) + Counter({NOT_FOR_ALL: len(truth)})
    counted = replace(predictions.rows, read=predictions.rows.read + len(truth), left_out=dict(left_out))
    return dataclasses.replace(predictions, rows=counted, outputs=tuple(outputs))
