"""Where does the model fail?"""

from reportgen.formatting import counted, named, percent, series
from reportgen.review import cutoffs, sentences
from reportgen.review.answers import Reply
from reportgen.review.evidence import Evidence
from reportgen.review.findings.samples import of_drop


def weak_spot(evidence: Evidence) -> Reply:
    sample, slices, errors = evidence.sample, evidence.slices, _errors(evidence)
    if evidence.loss is not None:
        return Reply("It leaves rows out", sentences.of_loss(evidence.loss), "bad")
    if drop := next(evidence.stability.drops(training=False), None):
        verdict = "It has got worse" if drop.other.record.created else "On this sample"
        also = " Some slices are weak too." if any(each.is_serious for each in slices.weaknesses) else ""
        return Reply(verdict, of_drop(drop, evidence) + also, "bad")
    if slices.weaknesses:
        first = slices.weaknesses[0]
        text = sentences.of_weakness(first, sample)
        if first.is_serious:
            return Reply("In some slices", f"{text} {errors.text}", "bad")
        return Reply("Some slices are harder", f"{text} Its probabilities show no fault there. {errors.text}")
    if unexplained := [each for each in slices.disparities if each.cause == "not base rates"]:
        return errors._replace(text=f"{errors.text} {sentences.of_disparity(unexplained[0])}")
    if slices.disparities:
        column = slices.disparities[0].place.column
        return errors._replace(
            text=f"{errors.text} No slice is clearly weak, but its rates differ by {column}."
        )
    if slices.columns and not slices.are_all_small:
        return errors._replace(text=f"{errors.text} No slice is clearly weak.")
    return errors


def _errors(evidence: Evidence) -> Reply:
    if evidence.record.decided_by is None:
        return Reply("No decisions", "Raw scores need --threshold before there are errors to count.")
    if min(evidence.errors.recalls.values()) == 1:
        return Reply("Nowhere here", "It makes no error on these rows.")
    reply = _two_errors(evidence) if evidence.sample.is_binary else _weakest_class(evidence)
    return reply._replace(tone="bad") if evidence.errors.neglects_a_class else reply


def _weakest_class(evidence: Evidence) -> Reply:
    errors, worst = evidence.errors, evidence.errors.weakest_class
    rows = round(evidence.sample.effective[worst])
    caveat = f" (only {counted(rows, evidence.sample.unit)})" if rows < cutoffs.FEW else ""
    text = f"It finds {percent(errors.recalls[worst], 0)} of {named(worst, 30)}{caveat}."
    if errors.never_predicted:
        text += f" It never predicts {series([named(label, 30) for label in errors.never_predicted])}."
    elif mistake := errors.telling_mistake:
        text += f" {'' if mistake.truth == worst else 'Elsewhere, '}{sentences.of_mistake(mistake)}."
    return Reply(f"On {named(worst, 24)}", text)


def _two_errors(evidence: Evidence) -> Reply:
    rates = {
        label == evidence.sample.positive: (label, 1 - recall)
        for label, recall in evidence.errors.recalls.items()
    }
    errors = series(
        [
            f"{verb} {percent(rates[side][1], 0) if rates[side][1] else 'none'} of the "
            f"{named(rates[side][0], 30)} rows"
            for side, verb in ((True, "misses"), (False, "wrongly flags"))
            if side in rates
        ]
    )
    if evidence.skill.even_odds_are_too_high:
        return Reply("At its threshold", f"Even odds are too high a bar for so few positives: it {errors}.")
    misses, false_alarms = (rates[side][1] if side in rates else 0 for side in (True, False))
    if misses > cutoffs.ALIKE * false_alarms:
        return Reply("It misses positives", f"It {errors}.")
    return Reply(
        "It raises false alarms" if false_alarms > cutoffs.ALIKE * misses else "Both ways", f"It {errors}."
    )
