"""The counts of each slice in; its measures, the gaps between slices and who is worse off out."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.evaluation import Model, Slice, SliceGap
from reportgen.measure import binary, multiclass
from reportgen.metrics.counts import Counts, ModelCounts, Part
from reportgen.metrics.intervals import effective_rows, two_sided
from reportgen.metrics.measure import ratio
from reportgen.metrics.paired import rate_above
from reportgen.predictions import ModelSpec, Problem
from reportgen.threads import each

SMALL_ROWS = 30
SMALL_CLASS = 10
ALPHA = 0.05
GAP_THAT_MATTERS = 0.05
NARROW_GAP = 0.01
GAP_KEYS = ("detection_prevalence", "recall", "fpr")


class Test(NamedTuple):
    slice: int
    metric: str
    p_value: float
    matters: bool


def _is_small(part: Part, problem: Problem) -> bool:
    if part.confusion is None:
        sizes = [side.effective for side in part.tallies[0].sides]
        return sum(sizes) < SMALL_ROWS or min(sizes) < SMALL_CLASS
    counts, squares = part.confusion.quadrants, part.confusion.square_quadrants
    by_class = np.nan_to_num(ratio((counts.tp + counts.fn) ** 2, squares.tp + squares.fn))
    return bool(
        by_class.sum() < SMALL_ROWS - 1e-6
        or (problem.positive is not None and by_class.min() < SMALL_CLASS - 1e-6)
    )


def _error_gap_matters(rate: float, other: float) -> bool:
    # Where errors are rare, twice as many matter even if the gap is narrow.
    return rate - other >= (NARROW_GAP if rate >= 2 * other else GAP_THAT_MATTERS)


def _rate_tests(parts: list[Part], problem: Problem) -> Iterator[Test]:
    confusions = [part.confusion for part in parts if part.confusion is not None]
    if not confusions:
        return
    # As [slice, counts or squares, quadrant, class].
    cells = np.array([[confusion.quadrants, confusion.square_quadrants] for confusion in confusions])
    tp, fp, fn, tn = np.moveaxis(
        cells.sum(axis=-1) if problem.positive is None else cells[..., problem.positive], -1, 0
    )
    errors = {"accuracy": (fn, tp)} if problem.positive is None else {"recall": (fn, tp), "fpr": (fp, tn)}
    for metric, (wrong, right) in errors.items():
        # By slice: errors, right decisions, and the squares of each.
        own = np.array([wrong[:, 0], right[:, 0], wrong[:, 1], right[:, 1]])
        rest = np.maximum(own.sum(axis=1, keepdims=True) - own, 0)
        own_rows, rest_rows = effective_rows(*own), effective_rows(*rest)
        for index in np.flatnonzero((own_rows > 0) & (rest_rows > 0)).tolist():
            rate, other = (side[0, index] / (side[0, index] + side[1, index]) for side in (own, rest))
            p_value = rate_above(
                rate * own_rows[index], own_rows[index], other * rest_rows[index], rest_rows[index]
            )
            yield Test(index, metric, p_value, _error_gap_matters(rate, other))


def _auc_tests(slices: list[Slice], parts: list[Part]) -> Iterator[Test]:
    """Against the other slices' mean AUC: pooled, they would gain from the differences among them."""
    found = {}
    for index, (each_slice, part) in enumerate(zip(slices, parts, strict=True)):
        auc = each_slice.metrics.get("roc_auc")
        if auc is not None and auc.value is not None and auc.se is not None:
            positives, negatives = (side.effective for side in part.tallies[0].sides)
            if min(positives, negatives) >= SMALL_CLASS / 2:
                found[index] = auc.value, auc.se, positives * negatives / (positives + negatives)
    if len(found) < 2:
        return
    values, errors, sizes = np.array(list(found.values())).T
    # Under the hypothesis of no difference, a small slice is as noisy per row as the others.
    floor = np.sqrt((errors**2 * sizes**2).sum() / sizes.sum() / sizes)
    for position, index in enumerate(found):
        shares = np.delete(sizes, position) / np.delete(sizes, position).sum()
        shortfall = (shares * np.delete(values, position)).sum() - values[position]
        se = math.sqrt(
            max(errors[position], floor[position]) ** 2 + ((shares * np.delete(errors, position)) ** 2).sum()
        )
        p_value = two_sided(shortfall / se) / 2 if shortfall > 0 and se > 0 else 1.0
        yield Test(index, "roc_auc", p_value, shortfall >= GAP_THAT_MATTERS)


def _gaps(slices: list[Slice], keys: tuple[str, ...]) -> Iterator[SliceGap]:
    for key in keys:
        values = {
            each.value: value
            for each in slices
            if not each.small and key in each.metrics and (value := each.metrics[key].value) is not None
        }
        if len(values) > 1:
            ordered = sorted(values, key=values.__getitem__)
            yield SliceGap(
                column=slices[0].column,
                metric=key,
                gap=values[ordered[-1]] - values[ordered[0]],
                lowest=ordered[0],
                highest=ordered[-1],
            )


def with_slices(model: Model, counted: ModelCounts, spec: ModelSpec, counts: Counts) -> Model:
    problem = counts.problem
    measure = multiclass.slice_measures if problem.positive is None else binary.slice_measures
    slices: list[Slice] = []
    gaps: list[SliceGap] = []
    tests: list[Test] = []
    for slicing, by_value in zip(problem.slicings, counted.slices, strict=True):
        parts = list(by_value.values())
        tables = each(
            lambda part: measure(part, problem, spec),
            parts,
            size=max(sum(tally.size for tally in part.tallies) for part in parts) // 4,
        )
        column = [
            Slice(
                column=slicing.column,
                value=slicing.values[value],
                rows=part.rows,
                small=_is_small(part, problem),
                metrics=metrics,
            )
            for (value, part), metrics in zip(by_value.items(), tables, strict=True)
        ]
        tests += [
            test._replace(slice=len(slices) + test.slice)
            for test in (*_auc_tests(column, parts), *_rate_tests(parts, problem))
        ]
        gaps += _gaps(column, ("accuracy",) if problem.positive is None else GAP_KEYS)
        slices += column
    level = ALPHA / max(len(tests) * len(problem.models), 1)
    for test in tests:
        if test.matters and test.p_value < level:
            slices[test.slice] = replace(
                slices[test.slice], worse_on=[*slices[test.slice].worse_on, test.metric]
            )
    return replace(model, slices=slices, slice_gaps=gaps)
