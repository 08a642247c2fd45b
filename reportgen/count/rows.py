"""Count rows that are held in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from reportgen.arrays import Integers
from reportgen.count.choosing import counted_alike
from reportgen.count.outputs import BinaryRows, ModelRows, MulticlassRows
from reportgen.count.prevalence import reweighting
from reportgen.metrics.confusion import DENSE_UP_TO
from reportgen.metrics.counts import MOST_CLASSES_RANKED_IN_SLICES, Counts, DecidedRows, ModelCounts, Part
from reportgen.metrics.variance import Design
from reportgen.metrics.weights import Weights
from reportgen.predictions import Predictions
from reportgen.threads import each


def count_samples(samples: Mapping[str, Predictions], judged: str, *, reweight: bool) -> dict[str, Counts]:
    return counted_alike(
        {name: own.problem for name, own in samples.items()},
        judged,
        lambda name, problem: count(replace(samples[name], problem=problem), reweight=reweight),
    )


def count(predictions: Predictions, *, reweight: bool = True) -> Counts:
    """`reweight` is false only to recompute a report from before --prevalence reweighted the classes."""
    problem, rows, truth = predictions.problem, predictions.rows, predictions.truth
    weights = Weights.of(predictions.weight, predictions.count)
    if reweight and problem.settings.prevalence is not None:
        factors, share = reweighting(problem, weights.sums(truth, 2))
        weights, rows = weights.times(factors[truth]), msgspec.structs.replace(rows, sample_prevalence=share)

    design = Design(weights, len(truth), predictions.clusters)
    of_task = MulticlassRows if problem.positive is None else partial(BinaryRows, positive=problem.positive)
    models: Sequence[ModelRows] = [
        of_task(
            spec=spec,
            classes=len(problem.classes),
            design=design,
            truth=truth,
            given=outputs.scores,
            predicted=outputs.predicted,
        )
        for spec, outputs in zip(problem.models, predictions.outputs, strict=True)
    ]
    slices = predictions.slices
    if weights.sum_w is not None and not weights.sum_w.all():
        # A row of no weight must not even offer its score as a threshold.
        kept = np.flatnonzero(weights.sum_w)
        models, slices = _among(models, kept), tuple(codes[kept] for codes in slices)
    models = [model.with_threshold(problem) for model in models]
    problem = replace(problem, models=tuple(model.spec for model in models))

    # First, so that their large temporaries are gone before the classes' tallies are made.
    class_scores = [model.class_scores() for model in models]
    wholes = _parts(models, len(models[0].truth), ranked=True)
    sliced = [
        _sliced(models, codes, np.bincount(every))
        for codes, every in zip(slices, predictions.slices, strict=True)
    ]
    counted = []
    for at, (model, outputs) in enumerate(zip(models, predictions.outputs, strict=True)):
        disagreement, correct = model.overruling()
        counted.append(
            ModelCounts(
                whole=wholes[at],
                slices=tuple({value: parts[at] for value, parts in column.items()} for column in sliced),
                correct=correct,
                disagreement=disagreement,
                class_scores=class_scores[at],
                coverage=outputs.coverage,
            )
        )
    return Counts(problem=problem, rows=rows, models=tuple(counted))


def _among(models: Sequence[ModelRows], rows: Integers) -> list[ModelRows]:
    design, truth = models[0].design[rows], models[0].truth[rows]
    return [model.among(rows, design, truth) for model in models]


def _sliced(models: Sequence[ModelRows], codes: Integers, lines: Integers) -> dict[int, list[Part]]:
    order = np.argsort(codes.astype(np.int16), kind="stable")  # a radix sort, at this width
    groups = {
        value: rows
        for value, rows in enumerate(np.split(order, np.cumsum(np.bincount(codes))[:-1]))
        if len(rows)
    }
    ranked = models[0].classes <= MOST_CLASSES_RANKED_IN_SLICES
    parts = each(
        lambda value: _parts(_among(models, groups[value]), int(lines[value]), ranked=ranked),
        groups,
        size=len(codes) // len(groups),
    )
    return dict(zip(groups, parts, strict=True))


def _parts(models: Sequence[ModelRows], lines: int, *, ranked: bool) -> list[Part]:
    keep_rows = len(models) > 1 or models[0].design.clusters is not None
    parts = [model.part(lines, ranked=ranked, keep_rows=keep_rows) for model in models]
    decided = _decided_rows(models) if keep_rows else [DecidedRows.of(parts[0].confusion)]
    return [replace(part, decided_rows=rows) for part, rows in zip(parts, decided, strict=True)]


def _decided_rows(models: Sequence[ModelRows]) -> list[DecidedRows]:
    """Independent rows on which the truth and every model's decision are alike stand together."""
    design, truth, base = models[0].design, models[0].truth, models[0].classes + 1
    shape = (base,) * (len(models) + 1)
    if design.clusters is not None or base ** len(shape) > min(DENSE_UP_TO, 10 * len(truth)):
        return [DecidedRows(design, truth, model.decision) for model in models]
    pattern = truth.astype(np.int32)
    for model in models:
        pattern *= base
        pattern += model.decision
    sum_w, sum_w2 = design.weights.totals(pattern, base ** len(shape))
    filled = np.flatnonzero(sum_w)
    grouped = Design(Weights(sum_w[filled], sum_w2[filled]), len(filled))
    true_class, *decisions = np.unravel_index(filled, shape)
    return [DecidedRows(grouped, true_class, decision) for decision in decisions]
