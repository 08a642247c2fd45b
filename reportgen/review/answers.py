"""An evaluation in; the answers to the questions that a review starts from out."""

import math
from typing import Literal, NamedTuple

from reportgen.evaluation import Answer, Comparison, Evaluation, Model, Question
from reportgen.formatting import counted, named, number, percent, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.review.findings import groups
from reportgen.review.findings.calibration import calibration_of, faults, points
from reportgen.review.findings.decisions import accuracy_not_above_baseline, better_threshold
from reportgen.review.findings.rule import (
    ALPHA,
    agrees_beyond_chance,
    auc_of,
    classes_seen,
    pays_off,
    ranks_well,
    threshold_misses_rare_event,
    value_of,
    with_interval,
)
from reportgen.review.findings.scores import too_good
from reportgen.review.headlines import guessing_scores

# With an upper bound on ECE above this, passing the tests shows little.
UNSURE_ECE = 0.1
# While an interval reaches these, a useful model has not been ruled out.
USEFUL_AUC = 0.6
USEFUL_KAPPA = 0.2
# Error rates within this ratio of each other are called alike.
ALIKE = 1.25
SMALL_CLASS = 30


class Reply(NamedTuple):
    verdict: str
    text: str
    tone: Literal["good", "bad", "neutral"] = "neutral"


ONE_CLASS = Reply("Cannot tell", "Only one class occurs in these rows.")


def _skill_facts(evaluation: Evaluation, model: Model, *, with_accuracy: bool) -> str:
    facts = []
    if (auc := auc_of(model)) is not None:
        title = "ROC AUC" if evaluation.task == "binary" else "Macro ROC AUC"
        facts.append(f"{title} is {with_interval(auc)}, where chance is 0.5.")
    if evaluation.costs is not None and (cost := value_of(model, "expected_cost")) is not None:
        policy = evaluation.costs.policies[0]
        facts.append(
            f"Cost per row is {number(cost)}, against {number(policy.expected_cost)} for always predicting "
            f"{named(policy.always)}."
        )
    elif with_accuracy:
        accuracy, baseline = (
            percent(value_of(model, key) or 0) for key in ("accuracy", "no_information_rate")
        )
        facts.append(f"Accuracy is {accuracy}, against {baseline} for the commonest class.")
    return " ".join(facts)


def _without_clear_skill(model: Model) -> str:
    auc = auc_of(model)
    estimate, chance, useful = (auc, 0.5, USEFUL_AUC) if auc else (model.metrics["kappa"], 0, USEFUL_KAPPA)
    if (estimate.low or 0) > chance:
        return "Barely"
    return "Not shown" if (estimate.high or 0) > useful and model.distinct_scores != 1 else "No"


def _not_paying_off(evaluation: Evaluation, model: Model, text: str) -> Reply:
    """For a model with some skill that is not clearly cheaper than a fixed decision."""
    assert evaluation.costs is not None
    guess = evaluation.costs.policies[0].expected_cost
    if (value_of(model, "expected_cost") or 0) < guess:
        return Reply("Unclear on cost", text)
    could_pay = any((best.measures.get("expected_cost") or 0) < guess for best in model.best_thresholds)
    if could_pay and better_threshold(evaluation, model).status == "raised":
        return Reply("Not at this threshold", text, "bad")
    return Reply("Not on cost", text, "bad")


def _beats_guessing(evaluation: Evaluation, model: Model) -> Reply:
    if len(classes_seen(evaluation)) < 2:
        return ONE_CLASS
    status = accuracy_not_above_baseline(evaluation, model).status
    text = _skill_facts(evaluation, model, with_accuracy=status != "not_applicable")
    if too_good(evaluation, model).status == "raised":
        return Reply("Suspiciously so", text)
    decides_well = status == "passed" or (status == "not_applicable" and ranks_well(model))
    if evaluation.costs is not None:
        # Given prices, guessing means the cheapest fixed decision.
        if pays_off(evaluation, model):
            return Reply("Yes", text, "good")
        if decides_well or ranks_well(model) or agrees_beyond_chance(model):
            return _not_paying_off(evaluation, model, text)
    if decides_well:
        auc = auc_of(model)
        return Reply("In part", text) if auc and (auc.high or 0) < 0.5 else Reply("Yes", text, "good")
    if ranks_well(model):
        return Reply("At ranking", text)
    if agrees_beyond_chance(model):
        return Reply(
            "In part", f"{text} Kappa is {with_interval(model.metrics['kappa'])}, where chance is 0."
        )
    return Reply(_without_clear_skill(model), text, "bad")


def _sure_mistakes(evaluation: Evaluation, model: Model) -> str | None:
    """The calibration tests leave out rows at exactly 0 and 1; only the log loss shows their errors."""
    loss, guess = value_of(model, "log_loss"), guessing_scores(evaluation, model)["log_loss"]
    if loss is None or loss <= guess or (model.metrics["brier_skill"].low or 0) <= 0:
        return None
    return f"Near-certain mistakes put log loss at {number(loss)}, against {number(guess)} for guessing."


def _believable(evaluation: Evaluation, model: Model) -> Reply:
    found = calibration_of(model)
    if found is None:
        given = "raw scores, which only rank the rows" if model.score_type else "predicted classes only"
        return Reply("None given", f"The input has {given}.")
    if len(classes_seen(evaluation)) < 2:
        return ONE_CLASS
    ece, ratio = found[0]["ece"], found[0]["observed_expected_ratio"]
    gap = f"miss the observed rate by {points(ece)} on average"
    if evaluation.task == "binary" and ratio.value is not None:
        gap += f"; {number(ratio.value, 2)} positives occur for each one expected"
    if wrong := [fault.brief for fault in faults(evaluation, model, *found)]:
        return Reply("No", f"They {series([*wrong, gap])}.", "bad")
    if sure_mistakes := _sure_mistakes(evaluation, model):
        return Reply("Not near 0 and 1", f"They {gap}. {sure_mistakes}")
    if (ece.high or 0) > UNSURE_ECE or (ratio.high or 0) > 2 * (ratio.low or 0):
        return Reply("Unclear", f"They {gap}. The rows are too few to tell noise from a real gap.")
    return Reply("Yes", f"No gap is both clear and large. They {gap}.", "good")


def _weakest_class(evaluation: Evaluation, model: Model) -> Reply | None:
    recalls = {label: model.per_class[label]["recall"].value or 0 for label in classes_seen(evaluation)}
    worst = min(recalls, key=recalls.__getitem__)
    errors = [cell for cell in model.confusion if cell.truth == worst and cell.predicted != worst]
    if not errors:
        return None
    taken_for = max(errors, key=lambda cell: cell.count).predicted
    rows = round(evaluation.class_effective[worst])
    caveat = f" (only {counted(rows, 'row')})" if rows < SMALL_CLASS else ""
    return Reply(
        f"On {named(worst, 24)}",
        f"It finds {percent(recalls[worst], 0)} of {named(worst)}{caveat}; the rest go most often "
        f"to {named(taken_for)}.",
    )


def _two_errors(evaluation: Evaluation, model: Model) -> Reply | None:
    misses, false_alarms = value_of(model, "fnr"), value_of(model, "fpr")
    if not (misses or false_alarms):
        return None
    negative, positive = sorted(evaluation.classes, key=lambda label: label == evaluation.positive)
    errors = series(
        [
            f"{verb} {percent(rate, 0) if rate else 'none'} of the {named(label, 30)} rows"
            for verb, rate, label in (("misses", misses, positive), ("wrongly flags", false_alarms, negative))
            if rate is not None
        ]
    )
    if threshold_misses_rare_event(evaluation, model):
        return Reply("At its threshold", f"Even odds are too high a bar for a rare event: it {errors}.")
    if (misses or 0) > ALIKE * (false_alarms or 0):
        return Reply("It misses positives", f"It {errors}.")
    return Reply(
        "It raises false alarms" if (false_alarms or 0) > ALIKE * (misses or 0) else "Both ways",
        f"It {errors}.",
    )


def _weak_spot(evaluation: Evaluation, model: Model) -> Reply:
    errors = (_two_errors if evaluation.task == "binary" else _weakest_class)(evaluation, model)
    if weak := groups.weak_slices(model):
        clause = groups.slice_clause(model, *weak[0])
        overall = f" {errors.text}" if errors else ""
        return Reply("In some slices", f"{clause[0].upper()}{clause[1:]}.{overall}", "bad")
    if model.decided_by is None:
        reply = Reply("No decisions", "Raw scores need --threshold before there are errors to count.")
    else:
        reply = errors or Reply("Nowhere here", "It makes no error on these rows.")
    if groups.slice_underperforms(evaluation, model).status == "passed":
        return reply._replace(text=f"{reply.text} No slice is clearly worse than the rest.")
    return reply


def _standing(comparisons: list[Comparison]) -> tuple[bool, int, int, float]:
    """Orders challengers by their clear gains and losses, then by the first measure compared."""
    better, worse = (sum(each.outcome == outcome for each in comparisons) for outcome in ("better", "worse"))
    gains = (
        each.value if CATALOGUE[each.metric].direction is Direction.HIGHER else -each.value
        for each in comparisons
        if each.value is not None
    )
    return better > 0, -worse, better, next(gains, -math.inf)


def _objection(evaluation: Evaluation, challenger: Model) -> str | None:
    """What speaks against a challenger that the paired tests favour."""
    if any(not each.passed for each in evaluation.requirements if each.model == challenger.name):
        return "fails a requirement"
    if too_good(evaluation, challenger).status == "raised":
        return "so near perfect that leakage must be ruled out"
    cost, current = value_of(challenger, "expected_cost"), evaluation.metrics.get("expected_cost")
    if cost is not None and current is not None and current.high is not None and cost > current.high:
        return "its decisions cost more"
    return None


def _replace(evaluation: Evaluation) -> Reply:
    challengers = groups.by_challenger(evaluation)
    best = max(evaluation.models[1:], key=lambda model: _standing(challengers[model.name]))
    comparisons = challengers[best.name]
    subject = named(best.name, 30) if len(challengers) == 1 else f"The strongest, {named(best.name, 30)},"
    better, worse = (groups.difference_clause(comparisons, outcome) for outcome in ("better", "worse"))
    if better and (objection := worse or _objection(evaluation, best)):
        return Reply("It depends", f"{subject} is {better}, but {objection}.")
    if better:
        return Reply("Yes", f"{subject} is {better}, and clearly worse on nothing tested.", "good")
    if worse:
        return Reply("No", f"{subject} is {worse}, and clearly better on nothing tested.")
    tested = [each for each in comparisons if each.outcome != "not tested"]
    if not tested:
        return Reply("Cannot tell", "The models share no measure that can be tested here.")
    measures = series([groups.in_a_sentence(each.metric) for each in tested])
    # Without this, the sentence would seem to deny a p-value that the comparison table shows.
    near = any(each.outcome == "no clear difference" and (each.p_value or 0) < ALPHA for each in tested)
    allowing = ", allowing for the number of tests" if near else ""
    if len(challengers) > 1:
        return Reply("No case for it", f"None is clearly and materially better on {measures}{allowing}.")
    return Reply("No case for it", f"There is no clear difference that matters in {measures}{allowing}.")


def answers(evaluation: Evaluation) -> list[Answer]:
    """About the first model."""
    model, *challengers = evaluation.models
    subject = named(model.name, 30) if challengers else "it"
    replies = {
        f"Is {subject} better than guessing?": _beats_guessing(evaluation, model),
        "Can its probabilities be believed?": _believable(evaluation, model),
        "Where does it fail?": _weak_spot(evaluation, model),
    }
    if challengers:
        rival = named(challengers[0].name, 30) if len(challengers) == 1 else "a challenger"
        replies[f"Should {rival} replace it?"] = _replace(evaluation)
    keys: tuple[Question, ...] = ("skill", "calibration", "weakness", "replace")
    return [
        Answer(
            key=key,
            model=(challengers[0] if key == "replace" else model).name,
            question=question,
            **reply._asdict(),
        )
        for key, (question, reply) in zip(keys, replies.items(), strict=False)
    ]
