"""Apply every rule to every model, and tell each rule's outcome once."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from reportgen.evaluation import Finding
from reportgen.formatting import named, series
from reportgen.review.comparisons import Rivalry
from reportgen.review.evidence import Evidence
from reportgen.review.findings import calibration, data, decisions, models, samples, scores, slices
from reportgen.review.findings.rule import Outcome

STATUS_ORDER = ("raised", "passed", "not_applicable")


class Rule(NamedTuple):
    name: str
    title: str
    judge: Callable[[Evidence], Outcome]


# Weightiest first.
MODEL_RULES = (
    Rule("scores_inverted", "Direction of the scores", scores.scores_inverted),
    Rule("too_good", "Signs of leakage", scores.too_good),
    Rule("rows_left_out", "Rows left out", data.rows_left_out),
    Rule("performance_dropped", "Drop in performance", samples.performance_dropped),
    Rule("accuracy_not_above_baseline", "Accuracy against guessing", decisions.accuracy_not_above_baseline),
    Rule("class_never_predicted", "Classes never predicted", decisions.class_never_predicted),
    Rule("slice_underperforms", "Weak slices", slices.slice_underperforms),
    Rule("skill_between_slices", "Skill within slices", slices.skill_between_slices),
    Rule("miscalibrated", "Calibration", calibration.miscalibrated),
    Rule("overfitted", "Overfitting", samples.overfitted),
    Rule("scores_shifted", "Shift in the scores", samples.scores_shifted),
    Rule("unanswered", "Rows without an answer", data.unanswered),
    Rule("few_examples", "Amount of data", data.few_examples),
    Rule("duplicate_ids", "Repeated ids", data.duplicate_ids),
    Rule("better_threshold", "Choice of threshold", decisions.better_threshold),
    Rule("slice_disparity", "Rates by slice", slices.slice_disparity),
    Rule("confused_classes", "Confused classes", decisions.confused_classes),
    Rule("decision_disagrees_with_score", "Predictions against scores", scores.decision_disagrees_with_score),
    Rule("coarse_scores", "Detail of the scores", scores.coarse_scores),
    Rule("imbalanced_classes", "Class balance", data.imbalanced_classes),
)


def outcomes_of(evidence: Evidence) -> dict[str, Outcome]:
    return {rule.name: rule.judge(evidence) for rule in MODEL_RULES}


def findings(
    outcomes: Mapping[str, Mapping[str, Outcome]], rivalries: Sequence[Rivalry], candidate: str
) -> list[Finding]:
    """`outcomes` are by model, then by rule. The candidate's findings come before those of other models."""
    found = [
        _told(rule, {name: own[rule.name] for name, own in outcomes.items()}, candidate)
        for rule in MODEL_RULES
    ]
    found.append(models.models_differ(rivalries, candidate))
    return sorted(
        found,
        key=lambda each: (STATUS_ORDER.index(each.status), candidate not in each.models, not each.serious),
    )


def _told(rule: Rule, outcomes: Mapping[str, Outcome], candidate: str) -> Finding:
    """In the candidate's words where it is raised for the candidate, else in those of the gravest case."""

    def rank(name: str) -> tuple[int, bool, bool]:
        return STATUS_ORDER.index(outcomes[name].status), name != candidate, not outcomes[name].serious

    first = min(outcomes, key=rank)
    outcome, alike = (
        outcomes[first],
        [name for name, each in outcomes.items() if each.status == outcomes[first].status],
    )
    text = outcome.text
    if len({each.text for each in outcomes.values()}) > 1:
        text = f"{named(first, 30)}: {text}"
        for serious in (True, False):
            others = [
                named(name, 30) for name in alike if name != first and outcomes[name].serious == serious
            ]
            how = "" if serious == outcome.serious else ", more gravely," if serious else ", less gravely,"
            text += f" Also {outcome.status.replace('_', ' ')}{how} for {series(others)}." if others else ""
    return Finding(
        rule=rule.name,
        title=rule.title,
        status=outcome.status,
        text=text,
        serious=outcome.serious,
        models=alike if outcome.status == "raised" else [],
    )
