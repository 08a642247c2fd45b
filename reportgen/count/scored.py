"""One model's rows in; its decisions, ranked scores and per-row losses out, each computed once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.metrics import recalibration
from reportgen.metrics.calibration import surprise
from reportgen.metrics.intervals import Moments
from reportgen.metrics.numerics import blocks, sigmoid, softmax
from reportgen.metrics.weights import Weights
from reportgen.predictions import ModelSpec, Problem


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
        of_truth = scores - (self.truth != self.problem.positive)
        np.abs(of_truth, out=of_truth)
        return np.square(1 - of_truth), surprise(of_truth)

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
