"""Choose the measure that decides between models, and judge a challenger's differences from the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.evaluation import ClassChange, Comparison
from reportgen.lazy import lazy
from reportgen.measure.comparison import difference, rechosen_difference
from reportgen.measure.results import Measured, MeasuredPart
from reportgen.metrics.catalogue import ALIASES, CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.metrics.paired import Difference
from reportgen.metrics.ranking import Ranked
from reportgen.metrics.variance import TAIL
from reportgen.model_options import ThresholdRule
from reportgen.review import cutoffs
from reportgen.review.class_changes import class_changes
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.calibration import Place
from reportgen.review.evidence.differences import gain, least_that_matters, outcome_of, recorded
from reportgen.review.known import known

# Without costs, a challenger must not lose on these while it wins on the primary measure.
GUARDS = (
    "average_precision",
    "average_precision_macro",
    "log_loss",
    "balanced_accuracy",
    "f1_macro",
    "net_benefit",
)
ALWAYS_COMPARED = (
    "roc_auc",
    "roc_auc_macro",
    "accuracy",
    "recall",
    "precision",
    "f1",
    "brier",
    "expected_cost",
)
OTHER_OPERATING_POINTS = (
    "the two thresholds land at different points on these rows, and with both held to the rule here the "
    "difference is not clear"
)


def primary_key(text: str) -> str:
    name = text.strip().lower()
    if name not in ALIASES:
        raise InputError(f"--primary: there is no measure called {quoted(text)}.{near_miss(name, ALIASES)}")
    measure = CATALOGUE[ALIASES[name]]
    if measure.direction not in (Direction.HIGHER, Direction.LOWER) or measure.unit == "p_value":
        raise InputError(
            f"--primary needs a measure of which more, or less, is better. {measure.key} is not one."
        )
    return measure.key


def shared_rule(measured: Measured) -> ThresholdRule | None:
    """Under different rules, more recall or precision would only show a different trade."""
    rules = {spec.rule for spec in measured.problem.models}
    return rules.pop() if len(rules) == 1 else None


def primary_of(measured: Measured) -> str | None:
    """Null if the models share none of the usual measures."""
    shared = [
        key for key in measured.models[0].metrics if all(key in model.metrics for model in measured.models)
    ]
    if (stated := measured.problem.settings.primary) is None:
        rule = shared_rule(measured)
        usual = ("expected_cost", rule and rule.free, "roc_auc", "balanced_accuracy")
        return next((key for key in usual if key in shared), None)
    if (key := primary_key(stated)) not in shared:
        raise InputError(
            f"--primary {key} is not available for every model on this input. Available: "
            f"{listing(shared, 100)}."
        )
    return key


class Judged(NamedTuple):
    comparison: Comparison
    may_be_worse: bool
    """It could not be tested, and its value is materially worse."""


@dataclass(frozen=True)
class Rivalry:
    """One challenger against the baseline."""

    challenger: Evidence
    baseline: Evidence
    primary: str | None
    challengers: int
    _judged: dict[str, Judged | None] = field(default_factory=dict)

    @property
    def guards(self) -> Sequence[str]:
        return [
            key
            for key in (("expected_cost",) if self.baseline.sample.costs else GUARDS)
            if key != self.primary
        ]

    def on(self, key: str) -> Judged | None:
        """Null unless both models have the measure. Its level depends on no other measure."""
        if key not in self._judged:
            is_primary = key == self.primary
            level = cutoffs.ALPHA / self.challengers if is_primary else cutoffs.OTHER_MEASURES_LEVEL
            joint = TAIL / self.challengers if is_primary and self.challengers > 1 else None
            self._judged[key] = self._judge(key, self.challenger.model, self.baseline.model, level, joint)
        return self._judged[key]

    def comparisons(self, headlines: Sequence[str]) -> list[Comparison]:
        """The primary measure first."""
        wanted = {*ALWAYS_COMPARED, *GUARDS, *headlines} - {"coverage"}
        keys = sorted(
            (key for key in CATALOGUE if key in wanted or key == self.primary),
            key=lambda key: key != self.primary,
        )
        return [judged.comparison for judged in map(self.on, keys) if judged]

    @lazy
    def in_classes(self) -> list[ClassChange]:
        return class_changes(self.challenger, self.baseline)

    @lazy
    def in_slices(self) -> dict[Place, list[Judged]]:
        """Balanced accuracy only stands in for log loss: a sound model's varies with the base rate."""
        own, other, keys = self.challenger.slices, self.baseline.slices, [self.primary]
        if not self.baseline.sample.costs:
            has_losses = all("log_loss" in each.model.metrics for each in (own, other))
            keys += [self.baseline.skill.auc_key, "log_loss" if has_losses else "balanced_accuracy"]
        # Only a loss counts here, so the two-sided level is doubled.
        level = 2 * cutoffs.ALPHA / max(own.count * cutoffs.SLICE_MEASURES, 1)
        return {
            Place(column.name, record.value): [
                judged
                for key in dict.fromkeys(filter(None, keys))
                if (judged := self._judge(key, mine, theirs, level))
            ]
            for column, twin in zip(own.columns, other.columns, strict=True)
            for record, mine, theirs in zip(column.records, column.slices, twin.slices, strict=True)
        }

    def _judge(
        self, key: str, own: MeasuredPart, other: MeasuredPart, level: float, joint: float | None = None
    ) -> Judged | None:
        names, sample = (self.challenger.name, self.baseline.name), self.baseline.sample
        found, reference = difference(key, own, other), known(other.metrics, key)
        if found is None:
            return None
        if isinstance(found, str) or reference is None:
            return Judged(
                Comparison(model=names[0], baseline=names[1], metric=key, value=None, reason=str(found)),
                False,
            )
        outcome = outcome_of(key, found, reference.value, level, sample)
        comparison = recorded(key, found, *names, outcome)
        if joint is not None:
            low, high = found.bounds(joint)
            comparison = replace(comparison, joint_low=low, joint_high=high)
        if sample.too_few_to_test(own.sizes) and (
            outcome == "better" or CATALOGUE[key].compute.reads is Ranked
        ):
            reason = (
                f"there are under {cutoffs.TOO_FEW} {sample.unit}s{' of a class' * sample.is_binary}, "
                "too few for the test"
            )
            return Judged(replace(comparison, outcome="not tested", reason=reason), False)
        if (
            key == self.primary
            and outcome in ("better", "worse")
            and self._comes_from_tuning(found, own, other)
        ):
            return Judged(replace(comparison, outcome="not tested", reason=OTHER_OPERATING_POINTS), False)
        lost = -gain(key, found.value, reference.value)
        return Judged(
            comparison, outcome == "not tested" and lost > least_that_matters(key, reference.value, sample)
        )

    def _comes_from_tuning(self, found: Difference, own: MeasuredPart, other: MeasuredPart) -> bool:
        """A threshold from another sample may land looser than its rival's, which looks like more recall."""
        rule = shared_rule(self.baseline.sample.measured)
        if rule is None or rule.free is None or rule.free != self.primary:
            return False
        if (matched := rechosen_difference(rule.free, own, other)) is None:
            return False
        is_clear = matched.p_value is not None and matched.p_value < 2 * cutoffs.ALPHA  # one side counts
        return not (is_clear and matched.value * found.value > 0)
