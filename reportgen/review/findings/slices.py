"""Rules that set slices against each other."""

from reportgen.formatting import counted, percent
from reportgen.review import sentences
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.slices import Disparity
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised

NO_SLICES = not_applicable("It needs --by with a column of two or more values.")
ALL_SMALL = not_applicable("Every slice is too small to show a difference.")
CAUSES = {
    "base rates": "The base rates ({}) can explain that: the probabilities show no fault in either slice.",
    "perhaps base rates": "The base rates ({}) may explain part of that.",
    "not base rates": "The base rates ({}) do not explain that.",
}


def slice_underperforms(evidence: Evidence) -> Outcome:
    slices = evidence.slices
    if not slices.columns:
        return NO_SLICES
    if not (weak := slices.weaknesses):
        fault = (
            "ranked worse than the rest, or miscalibrated on its own"
            if evidence.calibration
            else "worse than the rest"
        )
        return (
            ALL_SMALL
            if slices.are_all_small
            else passed(f"None of the {slices.count} slices is clearly and materially {fault}.")
        )
    by_place = {each.place: each for each in reversed(weak)}
    first, *others = (by_place[place] for place in dict.fromkeys(each.place for each in weak))
    told = [sentences.of_weakness(each, evidence.sample) for each in (first, *others[:1])]
    if others[1:]:
        told.append(f"{counted(len(others) - 1, 'more slice is', 'more slices are')} marked under Slices.")
    if not first.is_serious:
        return raised(
            " ".join([*told, "The probabilities show no fault there: those rows are harder to tell apart."])
        )
    places = (each.place for each in weak if each.is_serious)
    return raised(
        " ".join([*told, "Find the cause before using the model there."]), serious=True, subjects=places
    )


def slice_disparity(evidence: Evidence) -> Outcome:
    slices = evidence.slices
    if not slices.columns:
        return NO_SLICES
    if evidence.record.decided_by is None:
        return not_applicable("There are no decisions: raw scores need --threshold.")
    if not slices.ranked_columns:
        return not_applicable("The slices are cut from the score, so their rates differ by construction.")
    if not (found := slices.disparities):
        return (
            ALL_SMALL
            if slices.are_all_small
            else passed("No slice’s rates differ clearly and materially from the largest slice’s.")
        )
    told = [sentences.of_disparity(found[0]), _cause(found[0])]
    if found[1:]:
        told.append(f"{counted(len(found) - 1, 'more ratio is', 'more ratios are')} marked under Slices.")
    return raised(" ".join(filter(None, [*told, "Decide whether that is acceptable for this use."])))


def _cause(disparity: Disparity) -> str:
    if (base := disparity.base_rates) is None:
        return ""
    return CAUSES[disparity.cause].format(f"{percent(base.value)} against {percent(base.against)}")


def skill_between_slices(evidence: Evidence) -> Outcome:
    slices = evidence.slices
    if not slices.columns:
        return NO_SLICES
    if not slices.ranked_columns:
        return not_applicable(
            "The slices are cut from the score, so it ranks little within them by construction."
        )
    if not any(column.within for column in slices.ranked_columns):
        return not_applicable("It needs scores, and two slices with enough rows of each class.")
    if not slices.confoundings:
        return passed("The AUC of all rows is not clearly and materially above every slice’s.")
    first = slices.confoundings[0]
    if first.has_no_skill:
        advice = f"The model tells the values of {first.column} apart, and shows no skill beyond that."
        columns = (each.column for each in slices.confoundings if each.has_no_skill)
        return raised(f"{sentences.of_confounding(first)} {advice}", serious=True, subjects=columns)
    return raised(
        f"{sentences.of_confounding(first)} Where the model is used within one of them, expect the "
        "lower figure."
    )
