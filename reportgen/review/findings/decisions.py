"""Rules about the decisions."""

from reportgen.evaluation import BestThreshold, Model
from reportgen.formatting import counted, named, number, p_clause, percent, series
from reportgen.model_options import threshold_text
from reportgen.review import cutoffs, sentences
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.errors import Target
from reportgen.review.evidence.skill import Skill
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised

NO_DECISIONS = not_applicable("There are no decisions: raw scores need --threshold.")
STATED = "The stated threshold is a stated trade between the two errors"


def accuracy_not_above_baseline(evidence: Evidence) -> Outcome:
    skill, sample = evidence.skill, evidence.sample
    if (accuracy := skill.accuracy) is None:
        return NO_DECISIONS
    if sample.has_one_class:
        return not_applicable("Only one class occurs.")
    if accuracy.p_value is None:
        return not_applicable(
            f"It cannot be tested, as {evidence.record.metrics['accuracy_p_value'].reason}."
        )
    own, p = percent(accuracy.own.value), p_clause(accuracy.p_value)
    guess = f"the {percent(accuracy.guess)} of always predicting {named(sample.commonest)}"
    if accuracy.beats_guess:
        return passed(f"Accuracy of {own} is above {guess} ({p}).")
    if skill.threshold_is_stated:
        return not_applicable(f"Accuracy is {own} against {guess}. {STATED}, which accuracy does not judge.")
    if skill.accuracy_says_little:
        return not_applicable(
            f"Accuracy is {own} against {guess}. With so few positives at even odds, that says "
            "little about the model."
        )
    if abs(accuracy.own.value - accuracy.guess) < 1e-12:
        seen = f"Accuracy of {own} only equals {guess}."
    elif accuracy.own.value < accuracy.guess:
        seen = f"Accuracy of {own} is below {guess}."
    else:
        seen = (
            f"Accuracy of {own} is {'barely' if accuracy.is_clearly_above else 'not clearly'} above "
            f"{guess} ({p})."
        )
    advice, serious = _if_no_more_accurate(skill)
    return raised(f"{seen} {advice}", serious=serious)


def _if_no_more_accurate(skill: Skill) -> tuple[str, bool]:
    """What to do, and whether it is serious."""
    if skill.pays_off:
        return "At the given costs the model still beats any fixed guess, so go by cost.", False
    if skill.agrees_beyond_chance:
        return "The model does tell the classes apart; judge it by what each kind of error costs.", False
    if skill.ranks_well:
        return "The scores do rank the classes; check how they are turned into decisions.", False
    if skill.decides_backwards:
        return "The decisions are worse than chance: check that the classes are not swapped.", True
    return "Do not use these decisions until the model beats that guess.", True


def class_never_predicted(evidence: Evidence) -> Outcome:
    record, missed = evidence.record, evidence.errors.never_predicted
    if record.decided_by is None:
        return NO_DECISIONS
    if not missed:
        return passed("Every class that occurs is predicted at least once.")
    if not evidence.errors.neglects_a_class:
        return not_applicable(
            "No row reaches even odds, as is usual with so few positives. The choice of threshold "
            "is judged instead."
        )
    share = percent(min(sum(evidence.sample.shares[label] for label in missed), 1))
    can_move = record.decided_by == "threshold" and record.distinct_scores != 1
    fix = "Move the threshold." if can_move else "Check the class names and the training data."
    return raised(
        f"The model never predicts {series([named(label) for label in missed])} ({share} of the "
        "rows), so every "
        f"such row is an error. {fix}",
        serious=True,
        subjects=missed,
    )


def confused_classes(evidence: Evidence) -> Outcome:
    if evidence.sample.is_binary:
        return not_applicable("It needs more than two classes.")
    if not (found := evidence.errors.confusions):
        share = percent(cutoffs.CONFUSED_SHARE, 0)
        return passed(f"No class clearly loses {share} or more of its rows to one other class in particular.")
    more = f"; {counted(len(found) - 2, 'more pair stands', 'more pairs stand')} out" if found[2:] else ""
    pairs = ", and ".join(map(sentences.of_mistake, found[:2]))
    return raised(f"{pairs}{more}. Check those labels, or add features that tell the classes apart.")


def _suggestion(best: BestThreshold, record: Model) -> str:
    if best.printed is None:
        return "Flagging nothing"
    rates = [
        f"{key} {percent(rate, 0)}"
        for key in ("recall", "precision")
        if (rate := best.measures[key]) is not None
    ]
    side = " or less" if record.is_reversed else ""
    return f"A threshold of {threshold_text(best.printed)}{side} ({', '.join(rates)})"


def _against_target(target: Target, sample: str) -> Outcome:
    name = "share of rows flagged" if target.key == "detection_prevalence" else sentences.measure(target.key)
    seen = (
        f"The threshold was chosen on {named(sample)} for a {name} of {number(target.wanted)}, and gives "
        f"{target.found.text()} here."
    )
    if not target.is_missed:
        return passed(f"{seen} That is not clearly and materially worse.")
    return raised(f"{seen} Choose it on more rows, or on rows more like these.", serious=target.is_far)


def better_threshold(evidence: Evidence) -> Outcome:
    record, skill, other = evidence.record, evidence.skill, evidence.errors.other_threshold
    if record.decided_by is None:
        return NO_DECISIONS
    if (target := evidence.errors.target) and record.chosen and record.chosen.sample:
        return _against_target(target, record.chosen.sample)
    if skill.rule and skill.rule.kind != "cost":
        return not_applicable(f"The rule {skill.rule} is a stated trade between the two errors.")
    if not record.best_thresholds:
        return not_applicable("It needs scores and rows of exactly two classes.")
    if not record.best_thresholds[0].cross_fitted:
        return not_applicable("An engine cannot test it where rows are clustered.")
    if other is None and skill.threshold_is_stated:
        return not_applicable(f"{STATED}. Only costs could show a better one.")
    if other is None:
        return not_applicable("The scores do not clearly rank the classes, so no threshold can help.")
    if other.goal == "expected_cost":
        now, lowest = number(other.now), number(other.expected)
        if not other.is_better:
            return passed(
                f"No threshold is clearly cheaper: on other rows the best would cost about {lowest} "
                f"a row, against {now} now."
            )
        return raised(
            f"{_suggestion(other.best, record)} would cut the cost per row from {now} to about {lowest}, "
            "allowing for its being chosen on these rows."
        )
    if not other.is_better:
        return passed("No other threshold is clearly better on both kinds of error taken together.")
    confirm = "Choose one from the costs of the errors (--cost), and confirm it on other rows."
    if other.goal == "accuracy":
        return raised(
            f"{_suggestion(other.best, record)} would raise accuracy from {percent(other.now)} to about "
            f"{percent(other.expected)}. {confirm}"
        )
    weakest = evidence.errors.weakest_class
    found = percent(evidence.errors.recalls[weakest], 0)
    seen = (
        f"find {found} of the positives"
        if weakest == evidence.sample.positive
        else f"clear {found} of the negatives"
    )
    return raised(
        f"The decisions {seen}. {_suggestion(other.best, record)} balances the two errors. {confirm}"
    )
