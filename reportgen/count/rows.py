"""Rows in memory in, `Counts` out."""

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.count.pairing import count_pairs
from reportgen.count.scored import Scored
from reportgen.metrics import recalibration
from reportgen.metrics.calibration import Losses, binary_losses
from reportgen.metrics.catalogue.multiclass import TOP_K
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import (
    MOST_CLASSES_RANKED_IN_SLICES,
    ClassScores,
    Counts,
    ModelCounts,
    Part,
)
from reportgen.metrics.numerics import blocks, sigmoid
from reportgen.metrics.tally import Steps, Tally
from reportgen.metrics.weights import Weights
from reportgen.predictions import Predictions
from reportgen.threads import both, each


def count(predictions: Predictions) -> Counts:
    problem = predictions.problem
    weights = Weights.of(predictions.weight, predictions.count)
    slices = predictions.slices
    models = [
        Scored(problem, spec, predictions.truth, weights, outputs.scores, outputs.predicted)
        for spec, outputs in zip(problem.models, predictions.outputs, strict=True)
    ]
    if weights.amount is not None and not weights.amount.all():
        # A row of no weight must not even offer its score as a threshold.
        kept = np.flatnonzero(weights.amount)
        models, slices = [model[kept] for model in models], tuple(codes[kept] for codes in slices)
    groups = [_groups(codes) for codes in slices]
    lines = [np.bincount(codes) for codes in predictions.slices]
    counted = [_model(model, groups, lines) for model in models]
    amounts, squares = _class_totals(models[0], counted[0].whole)
    return Counts(
        problem=problem,
        rows=predictions.rows,
        class_amounts=amounts,
        class_squares=squares,
        models=tuple(counted),
        pairs=count_pairs(models, counted),
    )


def _class_totals(model: Scored, whole: Part) -> tuple[Floats, Floats]:
    if whole.confusion is None:
        return model.weights.totals(model.truth, model.classes)
    return Weights(whole.confusion.amounts, whole.confusion.squares).totals(
        whole.confusion.truth, model.classes
    )


def _groups(codes: Integers) -> dict[int, Integers]:
    order = np.argsort(codes.astype(np.int16), kind="stable")  # a radix sort, at this width
    return {
        value: rows
        for value, rows in enumerate(np.split(order, np.cumsum(np.bincount(codes))[:-1]))
        if len(rows)
    }


def _part(model: Scored, rows: int, *, ranked: bool = True) -> Part:
    tallies = each(
        lambda pair: Tally.of(pair[1], model.truth == pair[0], model.weights),
        model.ranked() if ranked else [],
        size=len(model.truth) * (model.classes > 2),
    )
    spec, positive = model.spec, model.problem.positive
    confusion: Confusion | None
    losses: Losses | None
    if positive is not None and spec.decided_by == "threshold":
        confusion = Confusion.of_two(*tallies[0].at(np.array([spec.cut])), positive)
    else:
        confusion = (
            None
            if model.decision is None
            else Confusion.of(model.decision, model.truth, model.classes, model.weights)
        )
    if positive is not None and spec.score_type not in (None, "raw"):
        losses = binary_losses(tallies[0].mapped(sigmoid) if spec.score_type == "logit" else tallies[0])
    else:
        losses = None if model.row_losses is None else Losses(*map(model.moments, model.row_losses))
    return Part(rows=rows, confusion=confusion, tallies=tuple(tallies), losses=losses)


def _model(model: Scored, groups: list[dict[int, Integers]], lines: list[Integers]) -> ModelCounts:
    size = len(model.truth)
    ranked = model.classes <= MOST_CLASSES_RANKED_IN_SLICES

    def slices_of(group: dict[int, Integers], sizes: Integers) -> dict[int, Part]:
        parts = each(
            lambda value: _part(model[group[value]], int(sizes[value]), ranked=ranked),
            group,
            size=size // len(group),
        )
        return dict(zip(group, parts, strict=True))

    # First, so that its large temporaries are gone before the classes' tallies are made.
    class_scores = None
    if model.given is not None and model.by_class is not None:
        class_scores = _class_scores(model, model.given, model.by_class)
    whole = _part(model, size)
    slices = tuple(map(slices_of, groups, lines))
    if model.given is None:
        return ModelCounts(whole=whole, slices=slices)

    sureness = model.given if model.by_class is None else model.by_class.max(axis=0)
    has_scale = model.classes == 2 or model.spec.score_type != "raw"
    top_label = rightness = disagreement = None
    if model.predicted is not None and model.top_class is not None:
        disagreement = model.moments(model.predicted != model.top_class).mean
    if model.classes > 2 and has_scale:
        top_label = Tally.of(
            sureness,
            model.truth == (model.predicted if model.top_class is None else model.top_class),
            model.weights,
        )
    if disagreement and has_scale:
        rightness = Tally.of(sureness, model.truth == model.predicted, model.weights)
    return ModelCounts(
        whole=whole,
        slices=slices,
        top_label=top_label,
        rightness=rightness,
        disagreement=disagreement,
        class_scores=class_scores,
    )


def _class_scores(model: Scored, given: Floats, scores: Floats) -> ClassScores:
    truth, weights, classes = model.truth, model.weights, model.classes
    positions = np.arange(classes)[:, None]
    balancing = weights.times(1 / weights.totals(truth, classes)[0][truth])

    def balanced(index: int) -> Steps:
        return Tally.of(scores[index], truth == index, balancing).steps()

    def rivals(block: slice) -> Integers:
        part, own = given[:, block], truth[block]
        of_truth = part[own, np.arange(len(own))]
        ahead: Integers = ((part > of_truth) | ((part == of_truth) & (positions < own))).sum(axis=0)
        return ahead

    def pooled() -> Steps:
        return Tally.of(scores.ravel(), (positions == truth).ravel(), weights.repeated(classes)).steps()

    pooled_steps, balanced_steps = both(
        pooled, lambda: each(balanced, range(classes), size=len(truth)), size=scores.size
    )
    rank = np.concatenate([rivals(block) for block in blocks(len(truth), classes)])
    temperature = correction = None
    if model.spec.score_type != "raw":
        logits = recalibration.clipped_logits(given, are_logits=model.spec.score_type == "logit")
        temperature, correction = recalibration.temperature(logits, truth, weights)
    return ClassScores(
        pooled=pooled_steps,
        balanced=tuple(balanced_steps),
        top_k={k: model.moments(rank < k) for k in TOP_K if k < classes},
        score_sums=np.column_stack([weights.totals(truth, classes, column)[0] for column in scores]),
        temperature=temperature,
        recalibration=correction,
    )
