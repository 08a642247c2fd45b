"""How a model on the judged rows differs from the same on other samples, and in earlier reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.evaluation import Comparison, Estimate, Model, Outcome
from reportgen.lazy import lazy
from reportgen.measure.results import MeasuredSample
from reportgen.metrics import stability
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.review import cutoffs
from reportgen.review.evidence.differences import IDEALS, gain, least_that_matters
from reportgen.review.evidence.sample import Sample

# The first that both samples have leads. The class shares move none of them.
LEADING = ("roc_auc", "roc_auc_hand_till", "balanced_accuracy")
IF_BALANCE_HOLDS: tuple[str, ...] = ("balanced_accuracy", "average_precision", "log_loss", "expected_cost")
OF_THRESHOLD = ("balanced_accuracy", "expected_cost")


class Drop(NamedTuple):
    other: MeasuredSample
    comparison: Comparison


@dataclass(frozen=True)
class Against:
    """One model on the judged rows against one other sample or earlier report."""

    own: Model
    sample: Sample
    other: MeasuredSample
    tests: int
    """How many samples the same rule looks at."""

    @property
    def then(self) -> Model:
        return self.other.models[self.own.name]

    @lazy
    def _classes(self) -> list[str]:
        """Those that occur in both."""
        return [label for label in self.sample.sizes if self.other.record.class_counts.get(label)]

    @lazy
    def _has_other_classes(self) -> bool:
        counts = self.other.record.class_counts
        return set(self.sample.sizes) != {label for label in counts if counts[label]}

    @lazy
    def balance_differs(self) -> bool:
        """Rows are taken as independent here, which errs towards a difference and so towards caution."""
        both = self.sample.sizes, self.other.record.class_counts
        sizes = np.array([[each.get(label, 0) for label in {**both[0], **both[1]}] for each in both], float)
        own, other = sizes / sizes.sum(axis=1, keepdims=True)
        rows, other_rows = (max(each.used, each.effective) for each in (self.sample.rows, self.other.rows))
        is_far = np.maximum(own, other) > cutoffs.SAME_BALANCE * np.minimum(own, other)
        return bool(is_far.any()) and stability.alike(own, rows, other, other_rows) < cutoffs.ALPHA

    def change(self, key: str) -> Estimate | None:
        """Null unless both have the measure."""
        return self.between(self.own.metrics.get(key), self.then.metrics.get(key))

    def between(self, own: Estimate | None, then: Estimate | None) -> Estimate | None:
        if own is None or then is None:
            return None
        if self.other.same_rows and own.value is not None and own.value == then.value:
            return Estimate(value=0, low=0, high=0, method="the same value on the same rows")
        return stability.unpaired([own], [then])

    def _tested(self, key: str) -> tuple[Estimate | None, str | None]:
        """The change, and what the reader must know of it."""
        change = self.change(key)
        if change is None or change.value is None or not self._has_other_classes:
            return change, None
        if key == "balanced_accuracy" and len(self._classes) > 1:
            own, then = (
                [model.per_class[label]["recall"] for label in self._classes]
                for model in (self.own, self.then)
            )
            return stability.unpaired(
                own, then
            ), f"over the {len(self._classes):,} classes that occur in both"
        if key.endswith(("_macro", "_hand_till")) or key == "balanced_accuracy":
            return Estimate(value=change.value), "the two samples do not hold the same classes"
        return change, None

    @lazy
    def _leading(self) -> str | None:
        tested = ((key, self._tested(key)[0]) for key in LEADING)
        return next((key for key, change in tested if change and stability.p_value(change) is not None), None)

    @lazy
    def deciding(self) -> list[Comparison]:
        """On the measures that can raise a finding: none that another class balance would explain."""
        by_threshold = self.own.decided_by == "threshold"
        keys = (
            IF_BALANCE_HOLDS if not self.balance_differs else () if by_threshold else ("balanced_accuracy",)
        )
        if by_threshold and self.other.record.name == self.sample.measured.problem.settings.tune_on:
            keys = tuple(key for key in keys if key not in OF_THRESHOLD)  # the choice flatters those there
        found = (self.on(key) for key in dict.fromkeys([self._leading, *keys]) if key)
        return [each for each in found if each and each.outcome != "not tested"]

    def on(self, key: str) -> Comparison | None:
        change, remark = self._tested(key)
        if change is None or CATALOGUE[key].direction is Direction.NONE:
            return None
        p_value = stability.p_value(change)
        return Comparison(
            model=self.own.name,
            baseline=self.other.record.name,
            metric=key,
            value=change.value,
            low=change.low,
            high=change.high,
            p_value=p_value,
            method=change.method,
            reason=remark or change.reason,
            outcome=self._outcome(key, change, p_value),
        )

    def _outcome(self, key: str, change: Estimate, p_value: float | None) -> Outcome:
        reference = self.then.metrics[key].value
        if p_value is None or change.value is None or reference is None:
            return "not tested"
        gained, measure = gain(key, change.value, reference), CATALOGUE[key]
        level = cutoffs.ALPHA if key == self._leading else cutoffs.OTHER_MEASURES_LEVEL
        # On opposite sides of the ideal, two values can differ clearly and be about as good.
        straddles = measure.direction in IDEALS and abs(gained) < abs(change.value) / 2
        if p_value >= level / self.tests or straddles:
            return "no clear difference"
        least = least_that_matters(key, reference, self.sample)
        if measure.direction not in IDEALS:
            least *= cutoffs.BETWEEN_SAMPLES
        if measure.range[1] == 1:
            least = min(max(least, cutoffs.LEAST_DROP), cutoffs.DROP_THAT_ALWAYS_MATTERS)
        if abs(gained) <= least:
            return "negligible difference"
        return "better" if gained > 0 else "worse"

    def comparisons(self, keys: Sequence[str]) -> list[Comparison]:
        every = dict.fromkeys([*(each.metric for each in self.deciding[:1]), *keys])
        every |= dict.fromkeys(each.metric for each in self.deciding)
        return list(filter(None, map(self.on, every)))


@dataclass(frozen=True)
class Stability:
    own: Model
    sample: Sample

    @lazy
    def _others(self) -> list[MeasuredSample]:
        return [each for each in self.sample.measured.samples if each.models and not each.record.judged]

    @lazy
    def _latest(self) -> MeasuredSample | None:
        return next((each for each in reversed(self._others) if each.record.created), None)

    @lazy
    def against(self) -> dict[str, Against]:
        """By the other's name."""
        counted = [each for each in self._others if each is self._latest or not each.record.created]
        tests = {kind: sum(each.record.training == kind for each in counted) for kind in (True, False)}
        return {
            each.record.name: Against(self.own, self.sample, each, max(tests[each.record.training], 1))
            for each in self._others
        }

    def yardsticks(self, *, training: bool) -> list[Against]:
        """Of the earlier reports, only the latest is one."""
        return [
            each
            for each in self.against.values()
            if each.other.record.training == training
            and (each.other is self._latest or not each.other.record.created)
        ]

    def drops(self, *, training: bool) -> Iterator[Drop]:
        for each in self.yardsticks(training=training):
            yield from (Drop(each.other, own) for own in each.deciding if own.outcome == "worse")

    @property
    def judges_training_rows(self) -> bool:
        return any(each.record.judged and each.record.training for each in self.sample.measured.samples)

    @property
    def latest_report(self) -> Against | None:
        return None if self._latest is None else self.against[self._latest.record.name]
