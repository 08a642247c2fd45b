"""One model's rows in memory, with the decisions and losses that follow from its scores."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.count.choosing import chosen
from reportgen.lazy import lazy
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import TOP_K, ClassRows, ClassScores, Losses, LossRows, Part, ScoredRows
from reportgen.metrics.intervals import Moments
from reportgen.metrics.losses import binary_losses, row_log_loss, row_losses
from reportgen.metrics.numerics import blocks, sigmoid, softmax
from reportgen.metrics.tally import Side, Steps, Tally
from reportgen.metrics.variance import Design
from reportgen.predictions import ModelSpec, Problem
from reportgen.threads import both, each


@dataclass(frozen=True, kw_only=True)
class ModelRows(ABC):
    spec: ModelSpec
    classes: int
    design: Design
    truth: Integers
    given: Floats | None
    predicted: Integers | None

    def among(self, rows: Integers, design: Design, truth: Integers) -> Self:
        """The models of one slice share its design and its truth."""
        given = None if self.given is None else self.given.take(rows, axis=-1)
        predicted = None if self.predicted is None else self.predicted[rows]
        return replace(self, design=design, truth=truth, given=given, predicted=predicted)

    @property
    def has_probabilities(self) -> bool:
        return self.spec.score_type not in (None, "raw")

    @property
    def decision(self) -> Integers:
        decision = self.top_class() if self.predicted is None else self.predicted
        return np.zeros(len(self.truth), np.int8) if decision is None else decision

    def moments(self, values: Floats | Mask) -> Moments:
        return Moments.of(
            values.astype(np.float64, copy=False), self.truth, self.classes, self.design.weights
        )

    def tally(self, rows: ScoredRows) -> Tally:
        is_positive, weights = rows.truth == rows.positive, rows.design.weights
        positives, negatives = both(
            lambda: Side.of(rows.scores, is_positive, weights),
            lambda: Side.of(rows.scores, ~is_positive, weights),
            size=len(is_positive) // 4,
        )
        return Tally(positives, negatives)

    def overruling(self) -> tuple[float | None, Tally | None]:
        """How often a column overrules the scores; if ever, their tally against its being right."""
        if self.predicted is None or (top_class := self.top_class()) is None:
            return None, None
        disagreement, scores = self.moments(self.predicted != top_class).mean, self.confidence()
        if not disagreement or scores is None:
            return disagreement, None
        return disagreement, self.tally(ScoredRows(self.design, scores, self.truth, self.predicted))

    def class_scores(self) -> ClassScores | None:
        return None

    def with_threshold(self, problem: Problem) -> Self:
        """Apply its rule to these rows, unless it brings a threshold from another sample."""
        return self

    @abstractmethod
    def top_class(self) -> Integers | None:
        """What the scores alone would decide."""

    @abstractmethod
    def confidence(self) -> Floats | None:
        """The score by which the equivocal zone is drawn."""

    @abstractmethod
    def part(self, lines: int, *, ranked: bool, keep_rows: bool) -> Part: ...


@dataclass(frozen=True, kw_only=True)
class BinaryRows(ModelRows):
    positive: int

    def top_class(self) -> Integers | None:
        if self.given is None or self.spec.cut is None:
            return None
        return (self.given >= self.spec.cut if self.positive else self.given < self.spec.cut).view(np.int8)

    def confidence(self) -> Floats | None:
        return self.given

    def with_threshold(self, problem: Problem) -> Self:
        if self.given is None or not self.spec.awaits_threshold:
            return self
        tally = self.tally(ScoredRows(self.design, self.given, self.truth, self.positive))
        return replace(self, spec=chosen(self.spec, tally, problem))

    @lazy
    def _loss_rows(self) -> LossRows:
        assert self.given is not None
        scores = sigmoid(self.given) if self.spec.score_type == "logit" else self.given
        of_truth = scores - (self.truth != self.positive)
        np.abs(of_truth, out=of_truth)
        return LossRows(self.design, self.truth, np.square(1 - of_truth), row_log_loss(of_truth))

    def part(self, lines: int, *, ranked: bool, keep_rows: bool) -> Part:
        if self.given is None:
            return Part(rows=lines, confusion=Confusion.of(self.decision, self.truth, 2, self.design.weights))
        rows = ScoredRows(self.design, self.given, self.truth, self.positive)
        tally = self.tally(rows)
        if self.spec.decided_by == "threshold":
            confusion = Confusion.of_two(*tally.at(np.array([self.spec.cut])), self.positive)
        else:
            confusion = Confusion.of(self.decision, self.truth, 2, self.design.weights)
        losses = None
        if self.has_probabilities:
            probabilities = tally.mapped(sigmoid) if self.spec.score_type == "logit" else tally
            losses = binary_losses(probabilities, self.positive)
        part = Part(rows=lines, confusion=confusion, tallies=(tally,), losses=losses)
        if not keep_rows:
            return part
        return replace(part, scored_rows=(rows,), loss_rows=(lambda: self._loss_rows) if losses else None)


@dataclass(frozen=True, kw_only=True)
class MulticlassRows(ModelRows):
    @lazy
    def by_class(self) -> Floats | None:
        """The scores that rank each class. Null for labels alone, and for a lone confidence."""
        if self.given is None or self.given.ndim == 1:
            return None
        return softmax(self.given) if self.spec.score_type == "logit" else self.given

    @lazy
    def _top_class(self) -> Integers | None:
        if (scores := self.given) is None or scores.ndim == 1:
            return None
        return np.concatenate([scores[:, block].argmax(axis=0) for block in blocks(*scores.shape[::-1])])

    def top_class(self) -> Integers | None:
        return self._top_class

    def confidence(self) -> Floats | None:
        if not self.has_probabilities:
            return None
        return self.given if self.by_class is None else self.by_class.max(axis=0)

    def part(self, lines: int, *, ranked: bool, keep_rows: bool) -> Part:
        design, truth = self.design, self.truth
        by_class = self.by_class if ranked else None
        scored = (
            []
            if by_class is None
            else [ScoredRows(design, own, truth, at) for at, own in enumerate(by_class)]
        )
        top, losses, loss_rows = None, None, None
        if (confidence := self.confidence()) is not None:
            top = ScoredRows(
                design, confidence, truth, self.decision if self._top_class is None else self._top_class
            )
        if self.by_class is not None and self.has_probabilities:
            loss_rows = LossRows(design, truth, *row_losses(self.by_class, truth))
            losses = Losses(self.moments(loss_rows.brier), self.moments(loss_rows.log_loss))
        part = Part(
            rows=lines,
            confusion=Confusion.of(self.decision, truth, self.classes, design.weights),
            tallies=tuple(each(self.tally, scored, size=len(truth))),
            losses=losses,
            top_label=None if top is None else self.tally(top),
        )
        if not keep_rows:
            return part
        kept = None if loss_rows is None else lambda: loss_rows
        return replace(part, scored_rows=tuple(scored), top_label_rows=top, loss_rows=kept)

    def class_scores(self) -> ClassScores | None:
        if (given := self.given) is None or (scores := self.by_class) is None:
            return None
        truth, weights, classes = self.truth, self.design.weights, self.classes
        positions = np.arange(classes)[:, None]
        balancing = weights.times(1 / weights.sums(truth, classes)[truth])

        def balanced(index: int) -> Steps:
            return Tally.of(scores[index], truth == index, balancing).steps()

        def pooled() -> Steps:
            return Tally.of(scores.ravel(), (positions == truth).ravel(), weights.repeated(classes)).steps()

        def rivals(block: slice) -> Integers:
            part, own = given[:, block], truth[block]
            of_truth = part[own, np.arange(len(own))]
            ahead: Integers = ((part > of_truth) | ((part == of_truth) & (positions < own))).sum(axis=0)
            return ahead

        pooled_steps, balanced_steps = both(
            pooled, lambda: each(balanced, range(classes), size=len(truth)), size=scores.size
        )
        rank = np.concatenate([rivals(block) for block in blocks(len(truth), classes)])
        return ClassScores(
            pooled=pooled_steps,
            balanced=tuple(balanced_steps),
            top_k={k: self.moments(rank < k) for k in TOP_K if k < classes},
            score_sums=np.column_stack([weights.sums(truth, classes, column) for column in scores]),
            rows=ClassRows(self.design, truth, given, rank),
        )
