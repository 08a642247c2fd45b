"""What a rule answers, and the readings of a model that several rules share."""

from typing import NamedTuple

from reportgen.evaluation import Estimate, Evaluation, Model, Status
from reportgen.formatting import number

ALPHA = 0.05
RARE_SHARE = 0.2
LOW_RECALL = 0.3


class Outcome(NamedTuple):
    status: Status
    text: str
    serious: bool = False


def raised(text: str, *, serious: bool = False) -> Outcome:
    return Outcome("raised", text, serious)


def passed(text: str) -> Outcome:
    return Outcome("passed", text)


def not_applicable(text: str) -> Outcome:
    return Outcome("not_applicable", text)


def classes_seen(evaluation: Evaluation) -> list[str]:
    return [label for label, size in evaluation.class_counts.items() if size]


def value_of(model: Model, key: str) -> float | None:
    return model.metrics[key].value if key in model.metrics else None


def auc_of(model: Model) -> Estimate | None:
    """ROC AUC, or its macro average, if it is defined."""
    auc = model.metrics.get("roc_auc") or model.metrics.get("roc_auc_macro")
    return None if auc is None or auc.value is None else auc


def ranks_well(model: Model) -> bool:
    auc = auc_of(model)
    return auc is not None and (auc.low or 0) > 0.5 and (auc.value or 0) >= 0.55


def agrees_beyond_chance(model: Model) -> bool:
    return "kappa" in model.metrics and (model.metrics["kappa"].low or 0) > 0.05


def pays_off(evaluation: Evaluation, model: Model) -> bool:
    """At the given costs, it is clearly cheaper than always predicting any one class."""
    cost = model.metrics.get("expected_cost")
    if evaluation.costs is None or cost is None or cost.high is None:
        return False
    return cost.high < evaluation.costs.policies[0].expected_cost


def with_interval(estimate: Estimate) -> str:
    assert estimate.value is not None
    if estimate.low is None or estimate.high is None:
        return number(estimate.value)
    return f"{number(estimate.value)} ({number(estimate.low)} to {number(estimate.high)})"


def ranks_rare_event_at_even_odds(evaluation: Evaluation, model: Model, *, below: float = RARE_SHARE) -> bool:
    even_odds = 0 if model.score_type == "logit" else 0.5
    return (
        evaluation.task == "binary"
        and model.score_type != "raw"
        and (model.threshold == even_odds or model.disagreement == 0)
        and (value_of(model, "prevalence") or 0) < below
        and ranks_well(model)
    )


def threshold_misses_rare_event(evaluation: Evaluation, model: Model) -> bool:
    """The scores rank well, but positives are so rare that few ever reach even odds."""
    recall = value_of(model, "recall")
    return recall is not None and recall < LOW_RECALL and ranks_rare_event_at_even_odds(evaluation, model)
