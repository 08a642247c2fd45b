"""An evaluation in; the measures that open its report, each with what guessing would score, out."""

import math

from reportgen.evaluation import Evaluation, Headline, Model
from reportgen.review.findings.rule import (
    threshold_misses_rare_event,
    value_of,
)

HEADLINES = 6
# In order of preference; the first few that the input supports are shown.
BINARY = (
    "roc_auc",
    "average_precision",
    "accuracy",
    "recall",
    "precision",
    "brier",
    "specificity",
    "f1",
    "kappa",
    "ks",
    "partial_auc",
    "top_decile_lift",
)
RARE_EVENT = (
    "roc_auc",
    "average_precision",
    "top_decile_lift",
    "brier_skill",
    "observed_expected_ratio",
    "calibration_slope",
)
MULTICLASS = (
    "accuracy",
    "balanced_accuracy",
    "f1_macro",
    "kappa_quadratic",
    "roc_auc_macro",
    "log_loss",
    "kappa",
    "ece",
    "mcc",
    "precision_macro",
)


def guessing_scores(evaluation: Evaluation, model: Model) -> dict[str, float]:
    """What guessing scores.

    Accuracy guesses the commonest class, losses the class shares, and rates flag as often as the model.
    """
    total = evaluation.rows.total
    shares = {label: size / total for label, size in evaluation.class_counts.items() if size}
    baselines = {
        **dict.fromkeys(("roc_auc", "roc_auc_macro", "partial_auc"), 0.5),
        **dict.fromkeys(("kappa", "kappa_quadratic", "mcc", "ks", "brier_skill"), 0.0),
        "top_decile_lift": 1.0,
        "accuracy": max(shares.values()),
        "balanced_accuracy": 1 / len(shares),
        "log_loss": abs(sum(share * math.log(share) for share in shares.values())),
    }
    if evaluation.costs is not None:
        baselines["expected_cost"] = evaluation.costs.policies[0].expected_cost

    def chance_f1(label: str) -> float:
        share, rate = shares.get(label, 0), model.per_class[label]["detection_prevalence"].value or 0
        return 2 * share * rate / (share + rate) if share else 0

    if evaluation.positive is None:
        involved = [label for label, metrics in model.per_class.items() if metrics["f1"].value is not None]
        return baselines | {
            "f1_macro": sum(map(chance_f1, involved)) / len(involved),
            "precision_macro": 1 / len(involved),
        }
    prevalence = shares.get(evaluation.positive, 0.0)
    baselines |= {
        "average_precision": prevalence,
        "precision": prevalence,
        "brier": prevalence * (1 - prevalence),
    }
    if (rate := value_of(model, "detection_prevalence")) is not None:
        baselines |= {"recall": rate, "specificity": 1 - rate, "f1": chance_f1(evaluation.positive)}
    return baselines


def headlines(evaluation: Evaluation) -> list[Headline]:
    model = evaluation.models[0]
    preferred = (
        MULTICLASS
        if evaluation.task == "multiclass"
        else RARE_EVENT
        if threshold_misses_rare_event(evaluation, model)
        else BINARY
    )
    keys = [key for key in preferred if key in model.metrics][:HEADLINES]
    if "expected_cost" in model.metrics:
        keys.append("expected_cost")
    baselines = guessing_scores(evaluation, model)
    return [Headline(metric=key, baseline=baselines.get(key)) for key in keys]
