"""Rows in memory in, `Counts` out."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.metrics import recalibration
from reportgen.metrics.calibration import Losses, binary_losses, surprise
from reportgen.metrics.catalogue.multiclass import TOP_K
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import (
    MOST_CLASSES_RANKED_IN_SLICES,
    ClassScores,
    Counts,
    ModelCounts,
    PairCounts,
    Part,
)
from reportgen.metrics.intervals import Moments
from reportgen.metrics.numerics import blocks, dot, sigmoid, softmax
from reportgen.metrics.paired import auc_influence
from reportgen.metrics.ranking import roc_area
from reportgen.metrics.tally import Steps, Tally
from reportgen.metrics.weights import Weights
from reportgen.predictions import ModelSpec, Outputs, Predictions, Problem
from reportgen.threads import both, each


@dataclass(frozen=True)
class Scored:
    """One model's outputs beside the truth."""

    problem: Problem
    spec: ModelSpec
    truth: Integers
    weights: Weights
    given: Floats | None
    predicted: Integers | None

    def __getitem__(self, rows: Integers) -> "Scored":
        given = None if self.given is None else self.given.take(rows, axis=-1)
        predicted = None if self.predicted is None else self.predicted[rows]
        return Scored(self.problem, self.spec, self.truth[rows], self.weights[rows], given, predicted)

    @property
    def classes(self) -> int:
        return len(self.problem.classes)

    @cached_property
    def by_class(self) -> Floats | None:
        """The scores that rank each of three or more classes."""
        if self.given is None or self.given.ndim == 1:
            return None
        return softmax(self.given) if self.spec.score_type == "logit" else self.given

    @cached_property
    def top_class(self) -> Integers | None:
        """What the scores alone would decide."""
        scores, positive = self.given, self.problem.positive
        if scores is not None and scores.ndim == 2:
            return np.concatenate(
                [scores[:, block].argmax(axis=0) for block in blocks(len(self.truth), self.classes)]
            )
        if scores is None or positive is None or self.spec.cut is None:
            return None
        return (scores >= self.spec.cut if positive else scores < self.spec.cut).view(np.int8)

    @property
    def decision(self) -> Integers | None:
        return self.top_class if self.predicted is None else self.predicted

    @cached_property
    def row_losses(self) -> tuple[Floats, Floats] | None:
        if self.given is None or self.spec.score_type == "raw":
            return None
        if self.by_class is not None:
            return recalibration.row_losses(self.by_class, self.truth)
        if self.problem.positive is None:
            return None
        scores = sigmoid(self.given) if self.spec.score_type == "logit" else self.given
        of_truth = np.where(self.truth == self.problem.positive, scores, 1 - scores)
        return (1 - of_truth) ** 2, surprise(of_truth)

    def ranked(self) -> list[tuple[int, Floats]]:
        """Each class that is ranked against the rest, with its scores."""
        if self.by_class is not None:
            return list(enumerate(self.by_class))
        return (
            []
            if self.given is None or self.problem.positive is None
            else [(self.problem.positive, self.given)]
        )

    def moments(self, values: Floats | Mask) -> Moments:
        return Moments.of(values.astype(np.float64, copy=False), self.truth, self.classes, self.weights)


def count(predictions: Predictions) -> Counts:
    problem = predictions.problem
    weights = Weights.of(predictions.weight, predictions.count)
    slices = predictions.slices
    models = [
        _scored(predictions, spec, outputs, weights)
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
        pairs=_pairs(models, counted),
    )


def _scored(predictions: Predictions, spec: ModelSpec, outputs: Outputs, weights: Weights) -> Scored:
    return Scored(predictions.problem, spec, predictions.truth, weights, outputs.scores, outputs.predicted)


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
        class_scores=None if model.by_class is None else _class_scores(model, model.given, model.by_class),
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

    def pooled() -> Tally:
        return Tally.of(scores.ravel(), (positions == truth).ravel(), weights.repeated(classes))

    pooled_tally, balanced_steps = both(
        pooled, lambda: each(balanced, range(classes), size=len(truth)), size=scores.size
    )
    rank = np.concatenate([rivals(block) for block in blocks(len(truth), classes)])
    temperature = correction = None
    if model.spec.score_type != "raw":
        logits = recalibration.clipped_logits(given, are_logits=model.spec.score_type == "logit")
        temperature, correction = recalibration.temperature(logits, truth, weights)
    return ClassScores(
        pooled=pooled_tally,
        balanced=tuple(balanced_steps),
        top_k={k: model.moments(rank < k) for k in TOP_K if k < classes},
        score_sums=np.column_stack([weights.totals(truth, classes, column)[0] for column in scores]),
        temperature=temperature,
        recalibration=correction,
    )


def _auc_influence(model: Scored, counted: ModelCounts) -> Floats | None:
    """Of each row on the AUC; for more classes, on the macro AUC."""
    total, classes = np.zeros(len(model.truth)), 0
    for (index, scores), tally in zip(model.ranked(), counted.whole.tallies, strict=True):
        if tally.positives.total and tally.negatives.total:
            steps = tally.steps()
            total += auc_influence(steps, scores, model.truth == index, roc_area(steps).value)
            classes += 1
    return total / classes if classes else None


def _pairs(models: list[Scored], counted: list[ModelCounts]) -> tuple[PairCounts, ...]:
    if len(models) == 1:
        return ()
    baseline = models[0]
    influences = each(
        lambda pair: _auc_influence(*pair), zip(models, counted, strict=True), size=len(baseline.truth)
    )
    pairs = []
    for model, influence in zip(models[1:], influences[1:], strict=True):
        differences = {}
        if model.decision is not None and baseline.decision is not None:
            differences["accuracy"] = model.moments(
                (model.decision == model.truth).astype(np.float64) - (baseline.decision == model.truth)
            )
        if model.row_losses is not None and baseline.row_losses is not None:
            for key, own, other in zip(
                ("brier", "log_loss"), model.row_losses, baseline.row_losses, strict=True
            ):
                differences[key] = model.moments(own - other)
        auc_se = None
        if influence is not None and influences[0] is not None:
            gap = influence - influences[0]
            auc_se = math.sqrt(
                dot(gap, gap) if model.weights.square is None else dot(model.weights.square, gap * gap)
            )
        pairs.append(PairCounts(differences=differences, auc_se=auc_se))
    return tuple(pairs)
