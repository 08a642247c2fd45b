"""Measure every model of an evaluation, on all the rows and in each slice."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from reportgen.arrays import Floats
from reportgen.evaluation import Costs, Policy, Price
from reportgen.measure import shift, slices
from reportgen.measure.binary import Binary
from reportgen.measure.multiclass import Multiclass
from reportgen.measure.results import Measured, MeasuredModel
from reportgen.metrics.costs import fixed_costs
from reportgen.metrics.counts import Counts, ModelCounts
from reportgen.metrics.curves import as_amount
from reportgen.metrics.recalibration import judged
from reportgen.predictions import ModelSpec
from reportgen.threads import each


def measure(counts: Counts) -> Measured:
    problem = counts.problem
    models = [
        _model(counts, counted, spec) for counted, spec in zip(counts.models, problem.models, strict=True)
    ]
    sizes = counts.models[0].whole.confusion.quadrants.positives
    total = float(sizes.sum())
    if counts.rows.sample_prevalence is not None:  # reweighting keeps the total, but for rounding
        total = float(f"{total:.12g}")
    return Measured(
        problem=problem,
        rows=replace(counts.rows, total=as_amount(total), effective=models[0].sizes.total),
        class_sizes=sizes,
        costs=None if problem.cost_matrix is None else _costs(problem.cost_matrix, sizes, problem.classes),
        models=models,
    )


def _model(counts: Counts, counted: ModelCounts, spec: ModelSpec) -> MeasuredModel:
    positive = counts.problem.positive
    task = Multiclass(counts, spec) if positive is None else Binary(counts, spec, positive)
    columns = []
    for slicing, parts in zip(counts.problem.slicings, counted.slices, strict=True):
        size = max(sum(tally.size for tally in part.tallies) for part in parts.values())
        columns.append(slices.column(slicing, parts, each(task.slice, parts.values(), size=size), counts))
    model = task.model(counted)
    pairs = zip(counts.problem.slicings, columns, strict=True)
    spreads = [own for slicing, column in pairs for own in slices.fold_spreads(slicing, column.records)]
    record = replace(model.record, deciles=shift.deciles(counted, model.record), fold_spreads=spreads)
    if spec.tuned_on is not None:
        record = replace(record, recalibration=judged(counted, spec, counts))
    return dataclasses.replace(model, record=record, columns=columns)


def _costs(cost_matrix: Floats, sizes: Floats, classes: Sequence[str]) -> Costs:
    policies = [
        Policy(always=label, total_cost=total, expected_cost=total / float(sizes.sum()))
        for label, total in zip(classes, fixed_costs(cost_matrix, sizes).tolist(), strict=True)
    ]
    return Costs(
        prices=[
            Price(
                predicted=classes[predicted], truth=classes[truth], cost=float(cost_matrix[predicted, truth])
            )
            for predicted, truth in zip(*cost_matrix.nonzero(), strict=True)
        ],
        policies=sorted(policies, key=lambda policy: policy.total_cost),
    )
