"""Look up the values, labels and pens that several figures and captions share."""

from bisect import bisect_left
from collections.abc import Iterable

from reportgen.evaluation import Curve, Evaluation, Metrics, Model
from reportgen.formatting import named, number, series
from reportgen.model_options import threshold_text
from reportgen.plots import theme

MOST_COLOURED_CLASSES = 5
MOST_DETAILED_MODELS = 4
"""How many models get figures and tables of their own, or share a crowded figure."""
RARE = 0.05


def value_of(metrics: Metrics, key: str) -> float | None:
    return metrics[key].value if key in metrics else None


def is_format_1(evaluation: Evaluation) -> bool:
    """Such a report chose no candidate, and was tested by other rules."""
    return evaluation.format == 1


def candidate_first(evaluation: Evaluation, models: Iterable[Model] | None = None) -> list[Model]:
    """Of these models or of all. The others keep their order, so the baseline comes next."""
    among = evaluation.models if models is None else models
    return sorted(among, key=lambda model: model.name != evaluation.candidate)


def detailed_models(evaluation: Evaluation, models: Iterable[Model] | None = None) -> list[Model]:
    """The few that there is room for, in the report's order: the candidate, the baseline, then the first."""
    chosen = {model.name for model in candidate_first(evaluation, models)[:MOST_DETAILED_MODELS]}
    return [model for model in evaluation.models if model.name in chosen]


def reweighted_note(evaluation: Evaluation) -> str:
    """For a table or figure with counts in it."""
    if evaluation.rows.sample_prevalence is None:
        return ""
    return " Counts are reweighted to the stated prevalence, so they need not be whole."


def by_model(evaluation: Evaluation, phrases: list[tuple[Model, str]]) -> str:
    """A phrase for each model, as "0.7 for “a” and 0.8 for “b”"; for a lone model, the bare phrase."""
    if len(evaluation.models) == 1:
        return phrases[0][1]
    if len(phrases) > MOST_DETAILED_MODELS:  # the end of a long series is cut
        phrases = sorted(phrases, key=lambda pair: pair[0].name != evaluation.candidate)
    return series([f"{phrase} for {named(model.name, 30)}" for model, phrase in phrases])


def with_interval(metrics: Metrics, key: str) -> str:
    estimate = metrics.get(key)
    if estimate is None or estimate.value is None:
        return "undefined"
    if estimate.low is None or estimate.high is None:
        return number(estimate.value)
    return f"{number(estimate.value)} ({number(estimate.low)} to {number(estimate.high)})"


def height_at(curve: Curve, x: float) -> float:
    """The height of a curve whose x ascends; beyond its ends, that of the nearer end."""
    right = bisect_left(curve.x, x)
    if right in (0, len(curve.x)):
        return curve.y[0 if right == 0 else -1]
    share = (x - curve.x[right - 1]) / (curve.x[right] - curve.x[right - 1])
    return curve.y[right - 1] + share * (curve.y[right] - curve.y[right - 1])


def positive_share(evaluation: Evaluation) -> float:
    return evaluation.class_counts.get(evaluation.positive or "", 0) / sum(evaluation.class_counts.values())


def is_rare(evaluation: Evaluation) -> bool:
    return 0 < positive_share(evaluation) < RARE


def pen_of(evaluation: Evaluation, model: Model) -> theme.Pen:
    """A model keeps its colour, dash and shape throughout the report."""
    return theme.series_pen(next(i for i, each in enumerate(evaluation.models) if each is model))


def label_of(evaluation: Evaluation, model: Model, alone: str) -> str:
    """A legend names the model among several, and otherwise says what the line is."""
    return model.name if len(evaluation.models) > 1 else alone


def score_name(model: Model) -> str:
    if model.is_reversed:
        return "Score (low is positive)"
    if model.score_type == "raw":
        return "Score"
    edges = model.view.distribution.edges if model.view else [0, 1]
    return "Logit" if model.score_type == "logit" and (edges[0], edges[-1]) != (0, 1) else "Probability"


def decision_name(model: Model) -> str:
    return (
        "The model’s decisions" if model.threshold is None else f"Threshold {threshold_text(model.threshold)}"
    )


def of_model(title: str, evaluation: Evaluation, model: Model) -> str:
    return f"{title}: {named(model.name, 40)}" if len(evaluation.models) > 1 else title


def weakest_classes(model: Model, key: str) -> list[str]:
    """The classes that have figures and a value of this measure, lowest first."""
    values = {label: value_of(model.per_class.get(label, {}), key) for label in model.class_views}
    known = {label: value for label, value in values.items() if value is not None}
    return sorted(known, key=known.__getitem__)


def coloured_classes(model: Model) -> list[str]:
    """More colours than this cannot be followed, so they go to the classes that rank worst."""
    weakest = weakest_classes(model, "roc_auc")[:MOST_COLOURED_CLASSES]
    return [label for label in model.class_views if label in weakest]
