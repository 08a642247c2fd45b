"""Is the model better than guessing?"""

from reportgen.formatting import named, number, percent
from reportgen.review import cutoffs, sentences
from reportgen.review.answers import ONE_CLASS, Reply
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.skill import Skill, Trade


def beats_guessing(evidence: Evidence) -> Reply:
    skill, sample = evidence.skill, evidence.sample
    if sample.has_one_class:
        return ONE_CLASS
    text = _facts(evidence)
    if skill.is_too_good:
        return Reply("Suspiciously so", text)
    if evidence.slices.too_good:
        return Reply("Suspiciously so", sentences.of_contrast(*evidence.slices.too_good[0]))
    reply = _on_trade(evidence, skill.trade, text) if skill.trade else _without_trade(skill, text)
    if reply.tone != "good":
        return reply
    if skill.ranks_backwards:
        return Reply("In part", text)
    if confounded := [each for each in evidence.slices.confoundings if each.has_no_skill]:
        return Reply("Only between slices", sentences.of_confounding(confounded[0]))
    if sample.is_selected:
        why = (
            sentences.of_loss(evidence.loss)
            if evidence.loss
            else "Rows that another model did not answer are left out."
        )
        return Reply("On the rows judged", f"{text} {why}")
    if sample.is_too_small:
        return Reply("It seems so", f"{text} There are too few {sample.unit}s to be sure.")
    return reply


def _facts(evidence: Evidence) -> str:
    skill, facts = evidence.skill, []
    if skill.auc is not None:
        title = "ROC AUC" if evidence.sample.is_binary else "Macro ROC AUC"
        facts.append(f"{title} is {skill.auc.text()}, where chance is 0.5.")
    if (trade := skill.trade) is not None:
        title = "Cost per row" if evidence.sample.costs else "Net benefit at the stated threshold"
        always = named(trade.comparison.baseline, 30)
        facts.append(
            f"{title} is {number(trade.own)}, against {number(trade.guess)} for always predicting {always}."
        )
    elif skill.accuracy is not None and not (skill.accuracy_says_little or skill.threshold_is_stated):
        own, guess = percent(skill.accuracy.own.value), percent(skill.accuracy.guess)
        facts.append(f"Accuracy is {own}, against {guess} for the commonest class.")
    is_told = (
        skill.trade
        or skill.accuracy_says_little
        or (skill.accuracy and skill.accuracy.beats_guess and not skill.threshold_is_stated)
    )
    if (
        skill.balanced_accuracy is not None
        and not is_told
        and (skill.auc is None or skill.threshold_is_stated)
    ):
        chance = number(1 / len(evidence.sample.sizes), 2)
        facts.append(f"Balanced accuracy is {skill.balanced_accuracy.text()}, where chance is {chance}.")
    return " ".join(facts)


def _on_trade(evidence: Evidence, trade: Trade, text: str) -> Reply:
    skill, other = evidence.skill, evidence.errors.other_threshold
    if skill.pays_off:
        return Reply("Yes", text, "good")
    is_ruled_out = trade.comparison.outcome == "worse" or not trade.could_matter
    if not (skill.ranks_well or skill.agrees_beyond_chance):
        return Reply("No", text, "bad") if is_ruled_out else Reply("Not shown", text)
    if not evidence.sample.costs:
        return (
            Reply("Not at this threshold", text, "bad")
            if is_ruled_out
            else Reply("Unclear at this threshold", text)
        )
    if not is_ruled_out:
        return Reply("Unclear on cost", text)
    could_pay = other is not None and other.is_better and other.expected < trade.guess
    return Reply("Not at this threshold" if could_pay else "Not on cost", text, "bad")


def _without_trade(skill: Skill, text: str) -> Reply:
    tells_apart = skill.ranks_well or skill.agrees_beyond_chance
    if skill.accuracy is None:  # raw scores, which decide nothing
        decides_well = skill.ranks_well
    elif skill.threshold_is_stated:  # on raw scores or by a rule: no odds, so no net benefit to judge it by
        decides_well = skill.agrees_beyond_chance or skill.flags_better_than_chance
    else:
        decides_well = skill.accuracy_says_little or (skill.accuracy.beats_guess and tells_apart)
    if decides_well:
        return Reply("Yes", text, "good")
    if skill.ranks_well:
        return Reply("At ranking", text)
    if skill.agrees_beyond_chance:
        return Reply("In part", text)
    return _without_clear_skill(skill, text)


def _without_clear_skill(skill: Skill, text: str) -> Reply:
    record, auc = skill.model.record, skill.auc
    if record.distinct_scores == 1 or (
        auc is None and len({cell.predicted for cell in record.confusion}) <= 1
    ):
        return Reply("No", text, "bad")
    found, chance, useful = (
        ([auc], 0.5, cutoffs.USEFUL_AUC) if auc else (skill.agreements, 0, cutoffs.USEFUL_AGREEMENT)
    )
    if found and not any(each.is_bounded for each in found):
        why = f"The {skill.sample.unit}s are too few" if skill.sample.is_too_small else "There is no interval"
        return Reply("Cannot tell", f"{text} {why} to tell that from chance.")
    if any(each.high > useful for each in found):
        return Reply("Not shown", f"{text} The intervals neither show useful skill nor rule it out.")
    return Reply("Barely" if any(each.low > chance for each in found) else "No", text, "bad")
