"""An evaluation in; what stands on page one out, cut to the room there is."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.evaluation import Answer, Evaluation, Finding, Requirement
from reportgen.formatting import amount, counted, named, number, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.render.measures import DASH, MOST_MODELS_ABREAST, interval, shown, stacked, title_of
from reportgen.render.parts import Column, Entry, Table, columns
from reportgen.render.text import clipped, width

PAGE_LINES = 56
"""The lines of small text that an A4 page holds."""


class Cut(NamedTuple):
    """The most that page one shows: items of a list, characters of a name, characters of a text."""

    items: int
    name: int
    text: int


UNCUT, TRIMMED, TIGHT, BAREST = Cut(50, 80, 4000), Cut(6, 40, 420), Cut(3, 24, 240), Cut(1, 14, 110)


@dataclass(frozen=True)
class Summary:
    title: str
    date: str
    subject: str
    meta: list[tuple[str, str]]
    verdict: str
    """Empty when nothing was required."""
    passed: bool
    requirements: list[Entry]
    answers: list[Answer]
    headlines: Table
    findings: list[Finding]
    findings_note: str


def summary(evaluation: Evaluation, lines: float = math.inf) -> Summary:
    """With fewer `lines`, findings go first, from the lightest up; on a very full page, texts are cut too."""
    cut = (
        UNCUT if math.isinf(lines) else TRIMMED if lines > PAGE_LINES - 10 else TIGHT if lines > 1 else BAREST
    )
    meta = list(evaluation.provenance.settings.meta.items())[: cut.items]
    meta = [(clipped(key, cut.name), clipped(text, cut.text // 2)) for key, text in meta]
    requirements = _requirements(evaluation, cut)
    answers = [
        Answer(
            question=clipped(answer.question, 70),
            verdict=clipped(answer.verdict, 60),
            tone=answer.tone,
            text=clipped(answer.text, cut.text),
        )
        for answer in evaluation.answers
    ]
    title, subject = clipped(report_title(evaluation), 3 * cut.name), _subject(evaluation, cut)
    headlines = _headlines(evaluation, cut)
    taken = (
        8
        + 2 * _lines(title, 55)
        + _lines(subject, 110)
        + sum(_lines(text, 100) for _, text in meta)
        + (len(requirements) + 2.5 if requirements else 0)
        + sum(max(2, _lines(answer.text, 88)) + 0.5 for answer in answers)
        + len(headlines.rows) * (1.2 if len(evaluation.models) == 1 else 2)
    )
    findings, note = _findings(evaluation, lines - taken, cut)
    return Summary(
        title=title,
        date=evaluation.provenance.created.replace("T", " ").replace("Z", " UTC"),
        subject=subject,
        meta=meta,
        verdict=verdict(evaluation),
        passed=evaluation.passed,
        requirements=requirements,
        answers=answers,
        headlines=headlines,
        findings=findings,
        findings_note=note,
    )


def report_title(evaluation: Evaluation) -> str:
    return evaluation.provenance.settings.title or "Classifier evaluation"


def verdict(evaluation: Evaluation) -> str:
    total = len(evaluation.requirements)
    failed = sum(not requirement.passed for requirement in evaluation.requirements)
    if total <= 1:
        return "" if not total else "The requirement is not met" if failed else "The requirement is met"
    if failed:
        return f"{failed} of {total} requirements {'is' if failed == 1 else 'are'} not met"
    return "Both requirements are met" if total == 2 else f"All {total} requirements are met"


def requirement_value(requirement: Requirement) -> str:
    if requirement.value is None:
        return f"undefined ({requirement.reason})" if requirement.reason else "undefined"
    return number(requirement.value, 4)


def finding_title(finding: Finding) -> str:
    return finding.title or finding.rule.replace("_", " ").capitalize()


def _lines(text: str, per_line: int) -> int:
    return max(1, math.ceil(width(text) / per_line))


def _subject(evaluation: Evaluation, cut: Cut) -> str:
    models = series([named(model.name, cut.name) for model in evaluation.models])
    files = [
        clipped(each.name, cut.name) for each in evaluation.provenance.inputs if each.role == "predictions"
    ]
    rows = counted(evaluation.rows.used, "row")
    if evaluation.provenance.settings.count:
        rows = f"{amount(evaluation.rows.total)} cases in {rows}"
    classes = f"There are {len(evaluation.classes):,} classes"
    if evaluation.positive is not None:
        classes = f"The positive class is {named(evaluation.positive, cut.name)}"
    source = f" of {series(files, 2)}" if files else ""
    return f"{'Model' if len(evaluation.models) == 1 else 'Models'} {models} on {rows}{source}. {classes}."


def _requirements(evaluation: Evaluation, cut: Cut) -> list[Entry]:
    failed_first = sorted(evaluation.requirements, key=lambda requirement: requirement.passed)
    listed = []
    for requirement in failed_first[: cut.items]:
        whose = f" for {named(requirement.model, cut.name)}" if len(evaluation.models) > 1 else ""
        value = clipped(requirement_value(requirement), cut.text // 2)
        text = f"{clipped(requirement.text, 2 * cut.name)}{whose}: the value is {value}"
        listed.append(Entry("Met", text, "good") if requirement.passed else Entry("Not met", text, "bad"))
    if rest := len(failed_first) - len(listed):
        listed.append(Entry("", f"{rest} more under Checks.", "muted"))
    return listed


def _headlines(evaluation: Evaluation, cut: Cut) -> Table:
    models = evaluation.models[:MOST_MODELS_ABREAST]
    rows = []
    for headline in evaluation.headlines:
        key = headline.metric
        measure = CATALOGUE.get(key)
        baseline = Entry(DASH if headline.baseline is None else shown(key, headline.baseline), tone="muted")
        if len(models) > 1:
            heading = Entry(title_of(key), measure.direction.value if measure else "")
            rows.append([heading, *(stacked(key, model.metrics.get(key)) for model in models), baseline])
        elif estimate := models[0].metrics.get(key):
            words = Entry(measure.meaning if measure else "", tone="meaning")
            if estimate.value is None:
                words = Entry(clipped(f"Undefined: {estimate.reason}.", 140), tone="reason")
            value = Entry(DASH if estimate.value is None else shown(key, estimate.value), tone="value")
            bounds = Entry(interval(key, estimate.low, estimate.high), tone="muted")
            rows.append([Entry(title_of(key)), value, bounds, baseline, words])
    if len(models) == 1:
        heads = [Column("Measure", 18, False), Column("Value", 7), Column("95% interval", 14)]
        return Table("", [*heads, Column("No skill", 8), Column("Meaning", 53, False)], rows)
    note = "Under each value is its 95% interval."
    if rest := len(evaluation.models) - len(models):
        note += f" The sections that follow have {counted(rest, 'more model')}."
    return Table(
        "", columns("Measure", 24, *(clipped(m.name, cut.name) for m in models), "No skill"), rows, note
    )


def _findings(evaluation: Evaluation, lines: float, cut: Cut) -> tuple[list[Finding], str]:
    raised = [finding for finding in evaluation.findings if finding.status == "raised"]
    if not raised:
        passed = sum(finding.status == "passed" for finding in evaluation.findings)
        return [], f"No finding was raised; {counted(passed, 'check')} passed."
    fitting: list[Finding] = []
    for finding in raised:
        text = clipped(finding.text, 2 * cut.text)
        lines -= _lines(finding_title(finding) + text, 112) + 0.4
        if lines < 0 and fitting:
            break
        title = finding_title(finding)
        fitting.append(
            Finding(rule=finding.rule, status="raised", text=text, title=title, serious=finding.serious)
        )
    rest = [finding_title(finding) for finding in raised[len(fitting) :]]
    return (
        fitting,
        f"Also raised, and given in full under Checks: {clipped('; '.join(rest), 170)}." if rest else "",
    )
