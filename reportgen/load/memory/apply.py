"""Apply a `Plan` to the table that it was inferred from, which gives `Predictions`."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.evaluation import Rows
from reportgen.load.columns import Column
from reportgen.load.decode.codes import code_type
from reportgen.load.decode.numbers import Numbers
from reportgen.load.memory.accounting import complete_rows, coverages
from reportgen.load.memory.clusters import cluster_codes
from reportgen.load.memory.profile import MemorySource
from reportgen.load.plan import (
    LEAST_WEIGHT,
    NO_OPINION,
    Bands,
    Coding,
    ModelPlan,
    Plan,
    Scoring,
    check_rows_remain,
)
from reportgen.predictions import ModelSpec, Outputs, Predictions, Problem, Slicing

Kept = Mask | slice
EVERY_ROW = slice(None)


def apply(plan: Plan, source: MemorySource) -> Predictions:
    problem = plan.problem
    complete, left_out = complete_rows(plan, source)
    kept: Kept = complete if left_out else EVERY_ROW
    truth = source.positions(plan.truth)[kept]
    weight, count = (_amounts(column, source, kept) for column in (plan.weight, plan.count))
    if weight is not None:
        weight *= plan.weight_scale
        weight *= weight >= LEAST_WEIGHT
    amounts = [values > 0 for values in (weight, count) if values is not None]
    check_rows_remain(source.name, left_out, len(truth), bool(np.all(amounts, axis=0).any()))
    slice_of_row = [source.slices(how) for how in plan.slices]
    slices = [_slice(*each, kept) for each in zip(plan.slices, problem.slicings, slice_of_row, strict=True)]
    rows = Rows(
        read=source.rows,
        used=len(truth),
        left_out=left_out,
        unmatched_labels=source.unmatched_labels,
        repeated_ids=plan.repeated_ids,
        clusters=plan.clustering.clusters if plan.clustering else None,
    )
    return Predictions(
        problem=replace(problem, slicings=tuple(slicing for slicing, _ in slices)),
        rows=rows,
        truth=truth,
        outputs=tuple(
            replace(_outputs(model, spec, problem, truth, source, kept), coverage=covered)
            for model, spec, covered in zip(
                plan.models, problem.models, coverages(plan, source, slice_of_row), strict=True
            )
        ),
        weight=weight,
        count=count,
        slices=tuple(positions for _, positions in slices),
        clusters=cluster_codes(source.ids(plan.clustering.column, plan.gaps)) if plan.clustering else None,
    )


def _amounts(column: Column | None, source: MemorySource, kept: Kept) -> Floats | None:
    return source.numbers((column,))[0][kept].astype(np.float64) if column else None


def _outputs(
    model: ModelPlan, spec: ModelSpec, problem: Problem, truth: Integers, source: MemorySource, kept: Kept
) -> Outputs:
    predicted = source.positions(model.predicted)[kept] if model.predicted else None
    decision = None
    if predicted is not None and spec.decided_by == "column":
        decision = _no_answer_as_wrong(predicted, truth, problem) if model.unanswered.lacking else predicted
    if model.scoring is None:
        return Outputs(scores=None, predicted=decision)
    numbers = source.numbers(model.scoring.group)
    first = numbers[model.scoring.picks[0]]
    if kept is EVERY_ROW and _usable_as_it_is(first, model.scoring):
        # It may be the caller's own array.
        first.flags.writeable = False
        return Outputs(scores=first.astype(np.float64, copy=False), predicted=decision)
    rows = source.rows if isinstance(kept, slice) else int(np.count_nonzero(kept))
    scores = np.empty((len(model.scoring.picks), rows))
    for row, pick in zip(scores, model.scoring.picks, strict=True):
        # Adding 0 turns -0.0 into 0.0, which must tie with it.
        np.add(numbers[pick][kept], 0.0, out=row)
    if model.scoring.clip:
        np.clip(scores, 0, 1, out=scores)
    match model.scoring.step:
        case "complement":
            np.subtract(1, scores, out=scores)
        case "negate":
            np.subtract(0, scores, out=scores)
        case "confidence":
            assert predicted is not None
            np.subtract(1, scores, out=scores, where=predicted != problem.positive)
            scores[:, predicted < 0] = NO_OPINION
        case "subtract":
            with np.errstate(over="ignore"):
                scores = scores[:1] - scores[1:]
    return Outputs(scores=scores[0] if len(scores) == 1 else scores, predicted=decision)


def _no_answer_as_wrong(predicted: Integers, truth: Integers, problem: Problem) -> Integers:
    size = len(problem.classes)
    wrong = 1 - truth if size == 2 else np.array(size)
    return np.where(predicted < 0, wrong, predicted).astype(code_type(size))


def _usable_as_it_is(values: Numbers, scoring: Scoring) -> bool:
    return (
        len(scoring.picks) == 1 and scoring.step == "keep" and not (scoring.clip or np.signbit(values).any())
    )


def _slice(
    how: Coding | Bands, slicing: Slicing, positions: Integers, kept: Kept
) -> tuple[Slicing, Integers]:
    positions = positions[kept]
    if isinstance(how, Coding) and kept is EVERY_ROW:
        return slicing, positions
    # A value whose rows were all left out is no slice.
    present = np.bincount(positions, minlength=len(slicing.values)) > 0
    shown = tuple(value for value, has_rows in zip(slicing.values, present, strict=True) if has_rows)
    return replace(slicing, values=shown), (np.cumsum(present) - 1).astype(code_type(len(shown)))[positions]
