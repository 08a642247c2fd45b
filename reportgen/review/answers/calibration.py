"""Can the probabilities be believed?"""

from reportgen.formatting import number
from reportgen.review import sentences
from reportgen.review.answers import ONE_CLASS, Reply
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.calibration import Calibrated


def believable(evidence: Evidence) -> Reply:
    if not evidence.model.calibration:
        given = (
            "raw scores, which only rank the rows" if evidence.record.score_type else "predicted classes only"
        )
        return Reply("None given", f"The input has {given}.")
    if (found := evidence.calibration) is None:
        return ONE_CLASS
    if found.faults:
        first = found.faults[0]
        text = sentences.of_fault(first, evidence.sample)
        if found.is_grave:
            return Reply("No", text, "bad")
        size = "" if found.differs_by_slice else " The gap is clear, but not large."
        return Reply("Not everywhere" if first.place or first.label else "Roughly", text + size)
    facts = in_numbers(found)
    if found.sure_mistakes:
        loss, guess = map(number, found.sure_mistakes)
        return Reply(
            "Not near 0 and 1",
            f"{facts} Near-certain mistakes put log loss at {loss}, against {guess} for guessing.",
        )
    if found.whole.effective is None:
        return Reply("Cannot tell", f"{facts} An engine cannot test that where rows are clustered.")
    if not found.is_shown_sound:
        why = (
            f"A gap that matters is neither shown nor ruled out: that takes more {evidence.sample.unit}s."
            if found.slope
            else "The calibration slope is undefined."
        )
        return Reply("Unclear", f"{facts} {why}")
    if evidence.sample.is_selected:
        return Reply(
            "On the rows judged", f"{facts} Rows without an answer are left out, and could change that."
        )
    return Reply("Yes", f"{facts} No {places_tested(evidence)} is clearly off by much.", "good")


def in_numbers(found: Calibrated) -> str:
    slope = "" if found.slope is None else f"; the slope is {found.slope.text(2)}"
    return f"The model {sentences.expected_and_observed(found.whole, None, found.sample)}{slope}."


def places_tested(evidence: Evidence) -> str:
    places = [
        "score band",
        *["class"] * (len(evidence.model.calibration) > 1),
        *["slice"] * bool(evidence.slices.columns),
    ]
    return " or ".join(filter(None, [", ".join(places[:-1]), places[-1]]))
