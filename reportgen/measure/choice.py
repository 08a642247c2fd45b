"""Allow, in a model's measures, for its threshold having been chosen by a rule."""

from collections.abc import Sequence

from msgspec.structs import replace

from reportgen.evaluation import BestThreshold, Estimate, Metrics
from reportgen.measure.measures import basis_for
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.choice import ALLOWING, Choice, for_best, for_target
from reportgen.metrics.counts import Part
from reportgen.metrics.decisions import BinaryDecisions
from reportgen.metrics.intervals import NEEDS_ROWS, undefined
from reportgen.metrics.measure import Basis
from reportgen.metrics.ranking import Ranked
from reportgen.metrics.rules import Points
from reportgen.metrics.significance import two_sided
from reportgen.metrics.tables import OneClass
from reportgen.metrics.variance import Z
from reportgen.predictions import ModelSpec


def choice_of(
    spec: ModelSpec,
    part: Part,
    decisions: BinaryDecisions,
    table: OneClass,
    ranked: Ranked | None,
    best: Sequence[BestThreshold],
) -> Choice | None:
    rule, is_evaluated = spec.rule, spec.tuned_on is None
    if rule is None or ranked is None or (rule.target is None and not is_evaluated):
        return None
    if not len((points := Points.of(part.tallies[0], spec)).thresholds):
        return None
    if rule.target is None:
        return for_best(rule, points, decisions, best, ranked.cluster_effect)
    return for_target(rule, points, decisions, table, is_evaluated=is_evaluated)


def allowed_for(choice: Choice | None, metrics: Metrics, bases: Sequence[Basis]) -> Metrics:
    """`bases` are those that depend on the threshold."""
    if choice is None or not choice.is_evaluated:
        return metrics
    metrics = metrics | {
        key: choice.widened(CATALOGUE[key], basis, plain)
        for key, plain in metrics.items()
        if (basis := basis_for(CATALOGUE[key], bases))
    }
    if "accuracy_p_value" in metrics:
        metrics["accuracy_p_value"] = _accuracy_p_value(metrics)
    return metrics


def _accuracy_p_value(metrics: Metrics) -> Estimate:
    """No lower than the widened interval of the accuracy implies."""
    plain, accuracy = metrics["accuracy_p_value"], metrics["accuracy"]
    if (
        plain.value is None
        or accuracy.value is None
        or (guess := metrics["no_information_rate"].value) is None
    ):
        return plain
    if accuracy.low is None:
        return undefined(NEEDS_ROWS)
    if accuracy.value <= max(guess, accuracy.low):
        return plain
    implied = two_sided(Z * (accuracy.value - guess) / (accuracy.value - accuracy.low)) / 2
    return replace(plain, value=max(plain.value, implied), method=f"{plain.method}, {ALLOWING}")
