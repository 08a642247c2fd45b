"""An evaluation in; the headline measures and the answers that open the report out."""

import math

from reportgen.assess.findings import groups
from reportgen.assess.findings.calibration import calibration_of, miscalibrated
from reportgen.assess.findings.decisions import accuracy_not_above_baseline
from reportgen.assess.findings.rule import (
    auc_of,
    ranks_well,
    threshold_misses_rare_event,
    value_of,
    with_interval,
)
from reportgen.evaluation import Answer, Evaluation, Headline, Model
from reportgen.formatting import named, number, percent, series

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
# With an upper bound on ECE above this, passing the tests shows little.
UNSURE_ECE = 0.1


def _baselines(evaluation: Evaluation, model: Model) -> dict[str, float]:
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
    baselines = _baselines(evaluation, model)
    return [Headline(metric=key, baseline=baselines.get(key)) for key in keys]


def _beats_guessing(evaluation: Evaluation, model: Model, subject: str) -> Answer:
    question = f"Is {subject} better than guessing?"
    auc, accuracy, baseline = (
        auc_of(model),
        value_of(model, "accuracy"),
        value_of(model, "no_information_rate"),
    )
    if sum(map(bool, evaluation.class_counts.values())) < 2:
        return Answer(
            question=question,
            verdict="Cannot tell",
            tone="neutral",
            text="Only one class occurs in these rows.",
        )
    facts = [] if auc is None else [f"ROC AUC is {with_interval(auc)}, where chance is 0.5."]
    status = accuracy_not_above_baseline(evaluation, model).status
    if accuracy is not None and baseline is not None and status != "not_applicable":
        facts.append(f"Accuracy is {percent(accuracy)}, against {percent(baseline)} for the commonest class.")
    text = " ".join(facts)
    if status == "passed" or (status == "not_applicable" and ranks_well(model)):
        return Answer(question=question, verdict="Yes", tone="good", text=text)
    if ranks_well(model):
        return Answer(question=question, verdict="At ranking", tone="neutral", text=text)
    if "kappa" in model.metrics and (model.metrics["kappa"].low or 0) > 0.05:
        return Answer(
            question=question,
            verdict="In part",
            tone="neutral",
            text=f"{text} Kappa is {with_interval(model.metrics['kappa'])}, where chance is 0.",
        )
    return Answer(
        question=question,
        verdict="Not shown"
        if (auc.high or 0 if auc else model.metrics["kappa"].high or 0) > (0.6 if auc else 0.2)
        else "No",
        tone="bad",
        text=text,
    )


def _believable(evaluation: Evaluation, model: Model) -> Answer:
    question = "Can its probabilities be believed?"
    found = calibration_of(model)
    if found is None:
        given = (
            "predicted classes only" if model.score_type is None else "raw scores, which only rank the rows"
        )
        return Answer(question=question, verdict="None given", tone="neutral", text=f"The input has {given}.")
    ece = found[0]["ece"]
    gap = f"They miss the observed rate by {number(100 * (ece.value or 0), 1)} points on average"
    ratio = found[0]["observed_expected_ratio"]
    if evaluation.task == "binary" and ratio.value is not None:
        gap += f"; {number(ratio.value, 2)} positives occur for each one expected"
    if miscalibrated(evaluation, model).status == "raised":
        return Answer(question=question, verdict="No", tone="bad", text=f"{gap}.")
    if (ece.high or 0) > UNSURE_ECE or (ratio.high or 0) > 2 * (ratio.low or 0):
        return Answer(
            question=question,
            verdict="Unclear",
            tone="neutral",
            text=f"{gap}. With this many rows, that could be noise or a real gap.",
        )
    return Answer(question=question, verdict="Yes", tone="good", text=f"{gap}.")


def _weak_spot(evaluation: Evaluation, model: Model) -> Answer:
    question = "Where does it fail?"
    verdict, facts = "", []
    if evaluation.task == "multiclass":
        recalls = {
            label: value
            for label, metrics in model.per_class.items()
            if (value := metrics["recall"].value) is not None
        }
        worst = min(recalls, key=recalls.__getitem__)
        errors = [cell for cell in model.confusion if cell.truth == worst and cell.predicted != worst]
        if errors:
            taken_for = max(errors, key=lambda cell: cell.count).predicted
            verdict = "Weakest class"
            facts.append(
                f"It finds {percent(recalls[worst], 0)} of {named(worst)}, which it most often takes "
                f"for {named(taken_for)}."
            )
    elif model.decided_by is not None:
        misses, false_alarms = value_of(model, "fnr"), value_of(model, "fpr")
        parts = [
            f"{verb} {percent(rate, 0)} of the {side}"
            for verb, rate, side in (
                ("misses", misses, "positives"),
                ("wrongly flags", false_alarms, "negatives"),
            )
            if rate is not None
        ]
        if misses or false_alarms:
            verdict = (
                "Threshold"
                if threshold_misses_rare_event(evaluation, model)
                else "Misses"
                if (misses or 0) >= (false_alarms or 0)
                else "False alarms"
            )
            facts.append(
                f"{'At even odds, too high a bar for a rare event, it' if verdict == 'Threshold' else 'It'} "
                f"{series(parts)}."
            )
    if weak := groups.weak_slices(model):
        clause = groups.slice_clause(model, *weak[0])
        return Answer(
            question=question,
            verdict="Some slices",
            tone="bad",
            text=" ".join([f"{clause[0].upper()}{clause[1:]}.", *facts]),
        )
    if not facts:
        verdict = "Nowhere here" if model.decided_by else "No decisions"
        facts.append(
            "It makes no error on these rows."
            if model.decided_by
            else "Raw scores need --threshold before there are errors to count."
        )
    if len(model.slices) > 1:
        facts.append("No slice is clearly worse than the rest.")
    return Answer(question=question, verdict=verdict, tone="neutral", text=" ".join(facts))


def _replace(evaluation: Evaluation) -> Answer:
    challengers = groups.by_challenger(evaluation)
    question = (
        f"Should {named(next(iter(challengers)), 30) if len(challengers) == 1 else 'a challenger'} replace "
        "it?"
    )
    tallies = {
        name: [sum(each.outcome == outcome for each in comparisons) for outcome in ("better", "worse")]
        for name, comparisons in challengers.items()
    }
    best = max(tallies, key=lambda name: (tallies[name][0] > 0, -tallies[name][1], tallies[name][0]))
    subject = "It" if len(challengers) == 1 else f"The strongest, {named(best)},"
    better, worse = (groups.difference_clause(challengers[best], outcome) for outcome in ("better", "worse"))
    unmet = any(not each.passed for each in evaluation.requirements if each.model == best)
    if better and (worse or unmet):
        return Answer(
            question=question,
            verdict="It depends",
            tone="neutral",
            text=f"{subject} is {better} but {worse or 'fails a requirement'}.",
        )
    if better:
        return Answer(
            question=question,
            verdict="Yes",
            tone="good",
            text=f"{subject} is {better}, and clearly worse on nothing tested.",
        )
    if worse:
        return Answer(
            question=question,
            verdict="No",
            tone="neutral",
            text=f"{subject} is {worse}, and clearly better on nothing tested.",
        )
    tested = [groups.in_a_sentence(each.metric) for each in challengers[best] if each.p_value is not None]
    if not tested:
        return Answer(
            question=question,
            verdict="Cannot tell",
            tone="neutral",
            text="The models share no measure that can be tested here.",
        )
    return Answer(
        question=question,
        verdict="No case for it",
        tone="neutral",
        text=f"{subject} shows no clear difference that matters in {series(tested)}.",
    )


def answers(evaluation: Evaluation) -> list[Answer]:
    """About the first model."""
    model, compared = evaluation.models[0], len(evaluation.models) > 1
    found = [
        _beats_guessing(evaluation, model, named(model.name, 30) if compared else "it"),
        _believable(evaluation, model),
        _weak_spot(evaluation, model),
    ]
    return [*found, _replace(evaluation)] if compared else found
