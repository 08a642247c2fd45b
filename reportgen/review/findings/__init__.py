"""An evaluation in, its findings out: every rule, raised, passed or not applicable."""

from collections.abc import Callable
from typing import NamedTuple

from reportgen.evaluation import Evaluation, Finding, Model
from reportgen.formatting import named, series
from reportgen.review.findings import calibration, data, decisions, groups, scores
from reportgen.review.findings.rule import Outcome

STATUS_ORDER = ("raised", "passed", "not_applicable")


class Rule(NamedTuple):
    name: str
    title: str
    judge: Callable[[Evaluation], Outcome]


def _for_each_model(judge: Callable[[Evaluation, Model], Outcome]) -> Callable[[Evaluation], Outcome]:
    """One outcome for all models: the gravest, in the words of the first model that has it."""

    def judge_all(evaluation: Evaluation) -> Outcome:
        outcomes = {model.name: judge(evaluation, model) for model in evaluation.models}
        first = min(
            outcomes, key=lambda name: (STATUS_ORDER.index(outcomes[name].status), not outcomes[name].serious)
        )
        outcome = outcomes[first]
        if len(set(outcomes.values())) == 1:
            return outcome
        others = [
            named(name) for name, each in outcomes.items() if each.status == outcome.status and name != first
        ]
        milder = outcome.serious and not any(each.serious for name, each in outcomes.items() if name != first)
        status = "raised, less gravely," if milder else outcome.status.replace("_", " ")
        also = f" Also {status} for {series(others)}." if others else ""
        return outcome._replace(text=f"{named(first)}: {outcome.text}{also}")

    return judge_all


# Weightiest first.
RULES = (
    Rule("scores_inverted", "Direction of the scores", _for_each_model(scores.scores_inverted)),
    Rule("too_good", "Signs of leakage", _for_each_model(scores.too_good)),
    Rule(
        "accuracy_not_above_baseline",
        "Accuracy against guessing",
        _for_each_model(decisions.accuracy_not_above_baseline),
    ),
    Rule(
        "class_never_predicted", "Classes never predicted", _for_each_model(decisions.class_never_predicted)
    ),
    Rule("slice_underperforms", "Weak slices", _for_each_model(groups.slice_underperforms)),
    Rule("miscalibrated", "Calibration", _for_each_model(calibration.miscalibrated)),
    Rule("models_differ", "Differences between models", groups.models_differ),
    Rule("few_examples", "Amount of data", data.few_examples),
    Rule("duplicate_ids", "Repeated ids", data.duplicate_ids),
    Rule("rows_left_out", "Rows left out", data.rows_left_out),
    Rule("better_threshold", "Choice of threshold", _for_each_model(decisions.better_threshold)),
    Rule("confused_classes", "Confused classes", _for_each_model(decisions.confused_classes)),
    Rule(
        "decision_disagrees_with_score",
        "Predictions against scores",
        _for_each_model(scores.decision_disagrees_with_score),
    ),
    Rule("coarse_scores", "Detail of the scores", _for_each_model(scores.coarse_scores)),
    Rule("imbalanced_classes", "Class balance", data.imbalanced_classes),
)


def find(evaluation: Evaluation) -> list[Finding]:
    findings = [
        Finding(rule=rule.name, title=rule.title, **rule.judge(evaluation)._asdict()) for rule in RULES
    ]
    return sorted(findings, key=lambda finding: (STATUS_ORDER.index(finding.status), not finding.serious))
