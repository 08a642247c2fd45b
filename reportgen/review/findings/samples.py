"""Rules that set the judged sample against other samples and earlier reports."""

from collections.abc import Sequence

from reportgen.evaluation import Sample
from reportgen.formatting import named, number, series
from reportgen.review import cutoffs, sentences
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.stability import Against, Drop
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised


def _called(sample: Sample) -> str:
    return f"the {'earlier report' if sample.created else 'sample'} {named(sample.name, 40)}"


def of_drop(drop: Drop, evidence: Evidence) -> str:
    seen, then = drop.comparison, drop.other.models[evidence.name]
    now, before = (model.metrics[seen.metric].value for model in (evidence.record, then))
    assert now is not None and before is not None and seen.value is not None
    measure = sentences.measure(seen.metric)
    whose = "" if then.name == evidence.name else f" for {named(then.name, 30)}"
    bounds = "" if seen.low is None or seen.high is None else f" ({number(seen.low)} to {number(seen.high)})"
    return (
        f"Here, {measure} is {number(now)}, against {number(before)}{whose} in {_called(drop.other.record)}: "
        f"a change of {sentences.signed(seen.value)}{bounds}{f' {seen.reason}' if seen.reason else ''}."
    )


def _told(drops: Sequence[Drop], evidence: Evidence) -> str:
    first = drops[0]
    measures = [sentences.measure(each.comparison.metric) for each in drops[1:] if each.other is first.other]
    others = {_called(each.other.record): None for each in drops if each.other is not first.other}
    also = f" It is also worse on {series(measures)}." if measures else ""
    return (
        of_drop(first, evidence) + also + (f" It is behind {series(list(others), 3)} too." if others else "")
    )


def _without_drop(yardsticks: Sequence[Against]) -> Outcome:
    tested = [each for each in yardsticks if each.deciding]
    untested = series([_called(each.other.record) for each in yardsticks if not each.deciding], 3)
    rest = f"No measure that decides could be tested against {untested}." if untested else ""
    if not tested:
        return not_applicable(rest)
    measures = dict.fromkeys(sentences.measure(own.metric) for each in tested for own in each.deciding)
    text = (
        f"Against {series([_called(each.other.record) for each in tested], 3)}, there is no clear and "
        f"material loss. Tested: {series(list(measures), 6)}."
    )
    if any(each.balance_differs for each in tested):
        text += " Where the class balance differs, the measures that it moves do not count."
    return passed(f"{text} {rest}".strip())


def overfitted(evidence: Evidence) -> Outcome:
    stability = evidence.stability
    if stability.judges_training_rows:
        return not_applicable("The training rows are themselves judged.")
    if not (yardsticks := stability.yardsticks(training=True)):
        return not_applicable("It needs a training sample, from --split or --sample.")
    if drops := list(stability.drops(training=True)):
        return raised(f"{_told(drops, evidence)} The training figures overstate what new rows will get.")
    return _without_drop(yardsticks)


def performance_dropped(evidence: Evidence) -> Outcome:
    stability = evidence.stability
    if not (yardsticks := stability.yardsticks(training=False)):
        return not_applicable("It needs another held-out sample, or --earlier.")
    if drops := list(stability.drops(training=False)):
        subjects = (each.other.record.name for each in drops)
        text = f"{_told(drops, evidence)} Find the cause before relying on the model."
        return raised(text, serious=True, subjects=subjects)
    if stability.judges_training_rows:
        return not_applicable("The training rows are judged, and they could hide a drop.")
    return _without_drop(yardsticks)


def scores_shifted(evidence: Evidence) -> Outcome:
    psi, shift = evidence.record.metrics.get("psi"), evidence.record.shift
    if psi is None:
        return not_applicable("It needs another sample, or --earlier.")
    if psi.value is None or shift is None:
        return not_applicable(f"The population stability index is undefined: {psi.reason}.")
    reference = evidence.stability.against[shift.reference]
    whose = "" if reference.then.name == evidence.name else f"{named(reference.then.name, 30)} in "
    text = (
        f"The population stability index is {number(psi.value)} against {whose}"
        f"{_called(reference.other.record)}"
    )
    if round(psi.value, 12) < cutoffs.SHIFTED:
        return passed(f"{text}, under {cutoffs.SHIFTED}.")
    if shift.p_value >= cutoffs.ALPHA:
        return passed(f"{text}, which chance can give with so few {evidence.sample.unit}s.")
    size = "a large" if psi.value >= cutoffs.FAR_SHIFTED else "a moderate"
    return raised(f"{text}: {size} shift in the scores. Check the inputs, and that thresholds still fit.")
