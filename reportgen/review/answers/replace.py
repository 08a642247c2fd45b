"""Should a challenger replace the baseline?"""

from collections.abc import Iterator, Mapping, Sequence

from reportgen.evaluation import Comparison, Requirement, Tone
from reportgen.formatting import counted, named, number, series
from reportgen.review import cutoffs, sentences
from reportgen.review.answers import ONE_CLASS, Reply
from reportgen.review.comparisons import Rivalry
from reportgen.review.findings import MODEL_RULES
from reportgen.review.findings.rule import Outcome

Outcomes = Mapping[str, Outcome]
# Two models that are both wrong in these ways do not excuse each other.
NEVER_EXCUSED = ("scores_inverted", "too_good")


def should_replace(
    rivalry: Rivalry,
    own: Outcomes,
    baseline: Outcomes,
    requirements: Sequence[Requirement],
    *,
    skill_tone: Tone,
) -> Reply:
    """`skill_tone` is that of the answer on whether the challenger beats guessing."""
    skill, name = rivalry.baseline.skill, named(rivalry.baseline.name, 30)
    if rivalry.baseline.sample.has_one_class:
        return ONE_CLASS
    if skill.runs_backwards:
        return Reply(
            "Cannot tell", f"The outputs of {name} run backwards, so a gain over them shows nothing."
        )
    if rivalry.primary is None or (judged := rivalry.on(rivalry.primary)) is None:
        return Reply(
            "Cannot tell", "The models share no measure that can decide. Give raw scores a threshold."
        )
    primary = judged.comparison
    if primary.outcome == "not tested":
        return Reply(
            "Cannot tell",
            f"The change in {sentences.measure(primary.metric)} cannot be tested: {primary.reason}.",
        )
    seen = _change(primary, rivalry.challengers)
    if primary.outcome == "worse":
        return Reply("No", f"It is worse: {seen}.", "bad")
    if primary.outcome == "negligible difference":
        return Reply("No case for it", f"The difference is too small to matter: {seen}.")
    if primary.outcome == "no clear difference":
        return Reply("No case for it", f"There is no clear difference: {seen}.")
    objections = list(_objections(rivalry, own, baseline, requirements))
    if skill_tone == "bad":
        objections.append("it does not usefully beat guessing either")
    if objections:
        return Reply("It depends", f"It is better: {seen}. But {', and '.join(objections[:2])}.")
    where = (
        "on any other deciding measure, nor in any slice"
        if rivalry.in_slices
        else "on any other deciding measure"
    )
    calibration = rivalry.challenger.calibration
    caveat = " Recalibrate it before using its probabilities." if calibration and calibration.is_grave else ""
    if lost := [named(label, 30) for label in _lost_recall(rivalry)]:
        caveat += f" It does find fewer of {series(lost, 3)}."
    return Reply("Yes", f"It is better: {seen}. It is not clearly worse {where}.{caveat}", "good")


def _change(primary: Comparison, challengers: int) -> str:
    assert primary.value is not None
    text = f"{sentences.measure(primary.metric)} changes by {sentences.signed(primary.value)}"
    low, high = (primary.low, primary.high) if challengers == 1 else (primary.joint_low, primary.joint_high)
    if low is None or high is None:
        return text
    allowing = f", allowing for {challengers} challengers" if challengers > 1 else ""
    return f"{text} ({number(low)} to {number(high)}{allowing})"


def _objections(
    rivalry: Rivalry, own: Outcomes, baseline: Outcomes, requirements: Sequence[Requirement]
) -> Iterator[str]:
    if rivalry.challenger.loss:
        yield "it leaves rows out, which could be the hard ones"
    elif rivalry.challenger.sample.is_selected:
        yield "that is only on the rows that every model answers"

    guards = list(filter(None, map(rivalry.on, rivalry.guards)))
    if worse := [sentences.change(each.comparison) for each in guards if each.comparison.outcome == "worse"]:
        yield f"it is worse on {series(worse, 3)}"
    if doubtful := [sentences.change(each.comparison) for each in guards if each.may_be_worse]:
        yield f"it may be worse on {series(doubtful, 3)}, which could not be tested"

    for label, (then, now) in _lost_recall(rivalry).items():
        if now <= cutoffs.COLLAPSED * then and not rivalry.baseline.sample.costs:
            yield f"its recall of {named(label, 30)} falls from {number(then)} to {number(now)}"
            break

    behind = {
        place: losses[0]
        for place, judged in rivalry.in_slices.items()
        if (losses := [each for each in judged if each.comparison.outcome == "worse" or each.may_be_worse])
    }
    if behind:
        place, first = min(behind.items(), key=lambda pair: pair[1].may_be_worse)
        others = f" and in {counted(len(behind) - 1, 'more slice')}" if len(behind) > 1 else ""
        verb = "may be" if first.may_be_worse else "is"
        yield (
            f"it {verb} worse on {sentences.change(first.comparison)} where {sentences.where(place)}{others}"
        )

    new = [
        rule.title
        for rule in MODEL_RULES
        if rule.name != "rows_left_out" and _is_new(own[rule.name], baseline[rule.name], rule.name)
    ]
    if new:
        yield f"it has a serious finding of its own ({'; '.join(new)})"
    if failed := [
        each.text for each in requirements if each.model == rivalry.challenger.name and not each.passed
    ]:
        yield f"it fails the requirement {failed[0]}"


def _lost_recall(rivalry: Rivalry) -> dict[str, tuple[float, float]]:
    """The baseline's and the challenger's, in the classes where it has clearly fallen."""
    found = {}
    for each in rivalry.in_classes:
        then = rivalry.baseline.record.per_class[each.label]["recall"].value
        if each.recall.outcome == "worse" and then is not None and each.recall.value is not None:
            found[each.label] = then, then + each.recall.value
    return found


def _is_new(own: Outcome, baseline: Outcome, rule: str) -> bool:
    is_shared = baseline.serious and own.subjects <= baseline.subjects and rule not in NEVER_EXCUSED
    return own.serious and not is_shared
