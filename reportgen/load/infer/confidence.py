"""Tell whether a lone score is the confidence of the predicted class."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reportgen.errors import InputError, quoted
from reportgen.load import hints, names
from reportgen.load.columns import Column
from reportgen.load.hints import hint
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.probe import parted
from reportgen.load.infer.roles import Roles
from reportgen.load.infer.score_type import SLACK
from reportgen.load.infer.settling import likely
from reportgen.load.infer.unanswered import among, second_class
from reportgen.load.labels import akin, customary_pair, naming_for, rough
from reportgen.load.plan import NO_OPINION
from reportgen.load.profile import Extent, Levels, Source
from reportgen.settings import Settings

ROUNDING = 0.005
"""A confidence of 1/3 may have been saved as 0.33."""
LOWEST_THRESHOLD = 0.001
"""A score below it is no confidence, which spares most inputs a pass."""
TOP_WORDS = hints.CONFIDENCE | {"max", "top", "top1"}


@dataclass(frozen=True)
class ConfidenceTest:
    source: Source
    roles: Roles
    levels: Mapping[Column, Levels]
    settings: Settings

    def apply(self, model: Candidate, extent: Extent) -> Candidate:
        stated = self.settings.score_type_of(model.model)
        if stated == "confidence" or model.scores[0].top_score:
            return self._declared(model)
        if not model.lone or stated or not self._could_be(model.scores[0], extent):
            return model
        score = model.scores[0]
        by_name = names.fold(score.name) in names.CONFIDENCE or bool(hint(score.name).words & TOP_WORDS)
        constant = extent.low == extent.high
        if constant and extent.low == NO_OPINION and not by_name:
            return model
        high = [
            label
            for label in model.consulted
            if self._never_below_chance(self._low(score, extent, label), label)
        ]
        for label in high:
            if by_name or self._unordered(score, label):
                return self._of(model, label)
        for label in model.consulted:
            if extent.low > LOWEST_THRESHOLD and self._is_of_tuned_decision(score, label):
                why = f"is high for both classes of {quoted(label.name)}, as after a tuned threshold"
                raise self._unsure(score, why, likely_confidence=True)
            if by_name and self._unordered(score, label):
                why = f"is named like a confidence of {quoted(label.name)} but falls low"
                # Among more than two classes, a lone score can be nothing else.
                raise self._unsure(score, why, likely_confidence=len(self._classes(self.roles.truth)) > 2)
        for label in high:
            # One predicted class shows no order. Only if it is the positive do both readings agree.
            predicted = self._classes(label)
            if len(predicted) == 1 and predicted != {self._positive(label)}:
                raise self._unsure(score, f"is always high, while {quoted(label.name)} is always one class")
        truth = self.roles.truth
        if self._never_below_chance(extent.low, truth) and not (high or constant):
            if self.settings.truth is None and self._unordered(score, truth):
                raise InputError(
                    f"{self.source.name}: {quoted(score.name)} is high for every class of "
                    f"{quoted(truth.name)}, which may therefore be the predicted class, with its confidence. "
                    "Name the true class with --truth, and any predicted class with --pred."
                )
            if by_name:
                raise self._unsure(score, "looks like a confidence, but no column has the predicted class")
        return model

    def _could_be(self, score: Column, extent: Extent) -> bool:
        classes = {akin(cell) for cell in self.levels[self.roles.truth].rows}
        after_class = any(akin(reading) in classes for reading in names.classes_named(score.name))
        logit = names.are_logits([score.name], several=False)
        return extent.high <= 1 + SLACK and not after_class and not logit

    def _declared(self, model: Candidate) -> Candidate:
        if not model.lone:
            raise InputError(
                f"--score-type confidence needs one score column, which {quoted(model.name)} is not."
            )
        if not model.consulted:
            raise InputError(
                "--score-type confidence needs the predicted class that the score belongs to. "
                "Name it with --pred, and the true class with --truth."
            )
        return self._of(model, model.prediction or model.consulted[0])

    def _of(self, model: Candidate, label: Column) -> Candidate:
        if len(self.settings.score) > 1 and not self.settings.pred:
            raise InputError(
                f"{quoted(model.name)} reads as the confidence of a predicted class. Give each --score "
                "its --pred, or say with --score-type probability that it is no confidence."
            )
        if not self.settings.pred and len(set(model.consulted) - {self.roles.pipeline_label}) > 1:
            raise self.roles.spare.two_candidates([column.name for column in model.consulted], "--pred")
        found_decides = not self.settings.score and self.settings.threshold_of(model.model) is None
        return replace(model, prediction=label, decides=model.decides or found_decides, confidence=True)

    def _unsure(self, score: Column, why: str, *, likely_confidence: bool = False) -> InputError:
        return likely(
            f"{self.source.name}: {quoted(score.name)} {why}. Say what it is: --score-type probability for "
            "that of the positive class, or --score-type confidence, with --pred, for that of the "
            "predicted class.",
            {"score_type": "confidence" if likely_confidence else "probability"},
            if_=likely_confidence and len(self.settings.score) < 2,
        )

    def _classes(self, label: Column) -> set[str]:
        """Without the answers off the list, each of which would lower what chance is."""
        levels = self.levels[label]
        if label != self.roles.truth:
            known = set(map(rough, self.settings.classes or self._classes(self.roles.truth)))
            if len(known) == 1 and (second := second_class(min(known), [levels], self.settings)):
                known.add(second)
            listed = among(levels, known)
            levels = listed if listed.rows else levels
        return {akin(key) for key in naming_for(levels.rows, [levels.rows]).keys(levels.rows)}

    def _positive(self, label: Column) -> str | None:
        if self.settings.positive is not None:
            return akin(self.settings.positive)
        pair = customary_pair(self._classes(label))
        return pair[1] if pair else None

    def _low(self, score: Column, extent: Extent, label: Column) -> float:
        """The lowest score beside an answer. A failed call is often saved with a confidence of 0."""
        classes = self._classes(label)
        if all(akin(cell) in classes for cell in self.levels[label].rows):
            return extent.low
        bounds = self.source.bounds_by_level(score, label)
        return min((low for cell, (low, _) in bounds.items() if akin(cell) in classes), default=extent.low)

    def _never_below_chance(self, low: float, label: Column) -> bool:
        true, predicted = self._classes(self.roles.truth), self._classes(label)
        seen = len(true | predicted) if true & predicted else max(len(true), len(predicted))
        classes = max(2, seen, len(self.settings.classes))
        return low >= 1 / classes - (SLACK if classes == 2 else ROUNDING)

    def _bounds(self, score: Column, label: Column) -> dict[str, tuple[float, float]]:
        classes = set(map(rough, self._classes(label)))
        bounds: dict[str, tuple[float, float]] = {}
        for cell, (low, high) in self.source.bounds_by_level(score, label).items():
            if rough(cell) in classes:
                known = bounds.get(akin(cell), (low, high))
                bounds[akin(cell)] = min(low, known[0]), max(high, known[1])
        return bounds

    def _is_of_tuned_decision(self, score: Column, label: Column) -> bool:
        """With a threshold of t, one class has a confidence of t or more, and the other of 1 − t or more."""
        bounds = sorted(self._bounds(score, label).values())
        two = len(bounds) == 2 and len(self._classes(self.roles.truth)) <= 2
        return two and bounds[0][0] + bounds[1][0] >= 1 - 2 * ROUNDING and not parted(*bounds)

    def _unordered(self, score: Column, label: Column) -> bool:
        """The class varies, and no threshold on the score gives it."""
        bounds = self._bounds(score, label)
        if len(bounds) < 2:
            return False
        if len(bounds) > 2 or len(self._classes(self.roles.truth)) > 2:
            return True
        lower, upper = sorted(bounds, key=bounds.__getitem__)
        return not parted(bounds[lower], bounds[upper]) or lower == self._positive(label)
