"""Paired counts in, each challenger's differences from the first model out."""

from collections.abc import Iterator

from msgspec.structs import replace

from reportgen.evaluation import Comparison, Estimate, Model
from reportgen.metrics import paired
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.counts import PairCounts
from reportgen.metrics.intervals import undefined
from reportgen.metrics.measure import Direction

ALPHA = 0.05
# A difference matters from this share of what the baseline still gets wrong.
SHARE_THAT_MATTERS = 0.02
# With fewer rows in a class, DeLong's test finds differences that are not there.
ROWS_FOR_DELONG = 10


def _differences(model: Model, baseline: Model, pair: PairCounts) -> Iterator[tuple[str, paired.Difference]]:
    for key in ("roc_auc", "roc_auc_macro"):
        if key in model.metrics and key in baseline.metrics:
            own, other = model.metrics[key], baseline.metrics[key]
            if own.value is None or other.value is None:
                yield key, paired.Difference(undefined(own.reason or other.reason or ""), None)
            elif pair.auc_se is None:
                reason = (
                    "DeLong’s paired test needs each row’s rank under both models, which an engine’s sums "
                    "do not give"
                )
                yield key, paired.Difference(Estimate(value=own.value - other.value, reason=reason), None)
            else:
                yield key, paired.auc_difference(own.value - other.value, pair.auc_se)
    for key, moments in pair.differences.items():
        yield key, (paired.accuracy_difference if key == "accuracy" else paired.loss_difference)(moments)


def _smaller_class(model: Model) -> float:
    """Its effective number of rows, read from the noise of the prevalence."""
    prevalence = model.metrics["prevalence"]
    share = min(prevalence.value or 0, 1 - (prevalence.value or 0))
    return share**2 * (1 - share) / prevalence.se**2 if prevalence.se else 0


def _judged(comparison: Comparison, baseline: Model, level: float) -> Comparison:
    if comparison.p_value is None or comparison.value is None:
        return replace(
            comparison,
            reason=comparison.reason or "the difference is the same on every row, so it cannot be tested",
        )
    if comparison.metric == "roc_auc" and round(_smaller_class(baseline)) < ROWS_FOR_DELONG:
        return replace(comparison, reason=f"a class has under {ROWS_FOR_DELONG} rows, too few for the test")
    if comparison.p_value >= level:
        return replace(comparison, outcome="no clear difference")
    higher_is_better = CATALOGUE[comparison.metric].direction is Direction.HIGHER
    reference = baseline.metrics[comparison.metric].value or 0
    if abs(comparison.value) < SHARE_THAT_MATTERS * (1 - reference if higher_is_better else reference):
        return replace(comparison, outcome="negligible difference")
    return replace(comparison, outcome="better" if (comparison.value > 0) == higher_is_better else "worse")


def compare(models: list[Model], pairs: tuple[PairCounts, ...]) -> list[Comparison]:
    baseline = models[0]
    comparisons = [
        Comparison(
            model=model.name,
            baseline=baseline.name,
            metric=key,
            value=found.value,
            low=found.low,
            high=found.high,
            p_value=p_value,
            method=found.method,
            reason=found.reason,
        )
        for model, pair in zip(models[1:], pairs, strict=True)
        for key, (found, p_value) in _differences(model, baseline, pair)
    ]
    tests = sum(comparison.p_value is not None for comparison in comparisons)
    return [_judged(comparison, baseline, ALPHA / max(tests, 1)) for comparison in comparisons]
