"""Build the summary, and cut it to fit on page one."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import msgspec

from reportgen.evaluation import Answer, Evaluation, Finding, Requirement
from reportgen.formatting import amount, counted, named, number, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.render.binning import binning_clause
from reportgen.render.measures import DASH, MOST_MODEL_COLUMNS, shown, stacked, title_of
from reportgen.render.parts import Entry, Table, columns
from reportgen.render.text import clipped, width

PAGE_LINES = 62
"""The lines of small text that an A4 page holds."""
FIXED_LINES = 12
"""What headings, margins and notes take of them."""
CONTENTS_LINES, AIR_LINES = 7, 16
"""What must be spare for the contents, and for a generous setting as well."""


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
    setting: Literal["airy", "plain", "crowded"]
    """How generously the page is set. A crowded one sends the contents to page two."""
    row_padding: float
    """In rem. The headline measures take up some of the room that is left."""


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
            key=answer.key,
            model=answer.model,
            question=clipped(answer.question, 70),
            verdict=clipped(answer.verdict, 60),
            tone=answer.tone,
            text=clipped(answer.text, cut.text),
        )
        for answer in evaluation.answers
    ]
    title, subject = clipped(report_title(evaluation), 3 * cut.name), _subject(evaluation, cut)
    headlines = _headlines(evaluation, cut)
    card_width = 114 // max(len(answers), 1)
    card_lines = [
        _lines(each.question, card_width)
        + 1.8 * _lines(each.verdict, card_width // 2)
        + _lines(each.text, card_width)
        for each in answers
    ]
    taken = (
        FIXED_LINES
        + 2.3 * _lines(title, 44)
        + 1.2 * _lines(subject, 105)
        + sum(_lines(text, 100) for _, text in meta)
        + (max(3, sum(_lines(each.note, 70) for each in requirements)) + 2 if requirements else 0)
        + max(card_lines, default=0)
        + len(headlines.rows) * (2.4 if len(evaluation.models) < 3 else 2.7)
    )
    findings, note = _findings(evaluation, lines - taken, cut)
    spare = lines - taken - sum(map(_finding_lines, findings))
    left = spare - (AIR_LINES if spare > AIR_LINES else CONTENTS_LINES)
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
        row_padding=round(0.2 + min(max(left / 14, 0), 0.45), 2),
        setting="airy" if spare > AIR_LINES else "plain" if spare > CONTENTS_LINES else "crowded",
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


def whose(evaluation: Evaluation, requirement: Requirement, most: int = 200) -> str:
    return f" for {named(requirement.model, most)}" if len(evaluation.models) > 1 else ""


def finding_title(finding: Finding) -> str:
    return finding.title or finding.rule.replace("_", " ").capitalize()


def _lines(text: str, per_line: int) -> int:
    return max(1, math.ceil(width(text) / per_line))


def _finding_lines(finding: Finding) -> float:
    return 1.05 * _lines(finding.title + finding.text, 112) + 0.4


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
    # A lone model's name is only that of its columns, which Data gives.
    who = "One model" if len(evaluation.models) == 1 else f"Models {models}"
    weighted = ", weighted" if evaluation.provenance.settings.weight else ""
    return f"{who} on {rows}{source}{weighted}. {classes}.{binning_clause(evaluation)}"


def _requirements(evaluation: Evaluation, cut: Cut) -> list[Entry]:
    failed_first = sorted(evaluation.requirements, key=lambda requirement: requirement.passed)
    listed = []
    for requirement in failed_first[: cut.items]:
        value = clipped(requirement_value(requirement), cut.text // 2)
        asked = clipped(requirement.text, 2 * cut.name) + whose(evaluation, requirement, cut.name)
        text = f"{asked}: the value is {value}"
        listed.append(Entry("Met", text, "good") if requirement.passed else Entry("Not met", text, "bad"))
    if rest := len(failed_first) - len(listed):
        listed.append(Entry("", f"{rest} more under Checks.", "muted"))
    return listed


def _headlines(evaluation: Evaluation, cut: Cut) -> Table:
    """Under each measure's title stands its meaning; where room is short, which way is better."""
    models = evaluation.models[:MOST_MODEL_COLUMNS]
    rows = []
    for headline in evaluation.headlines:
        key, measure = headline.metric, CATALOGUE.get(headline.metric)
        words = "" if measure is None else measure.meaning if len(models) == 1 else measure.direction.value
        values = [stacked(key, model.metrics.get(key), tone="value") for model in models]
        values = [replace(value, note=clipped(value.note, cut.text // 3)) for value in values]
        baseline = Entry(DASH if headline.baseline is None else shown(key, headline.baseline), tone="muted")
        rows.append([Entry(title_of(key), words), *values, baseline])
    names = [clipped(model.name, cut.name) for model in models] if len(models) > 1 else ["Value"]
    rest = len(evaluation.models) - len(models)
    note = f"The sections that follow have {counted(rest, 'more model')}." if rest else ""
    return Table("", columns("Measure", 24, *names, "No skill"), rows, note)


def _findings(evaluation: Evaluation, lines: float, cut: Cut) -> tuple[list[Finding], str]:
    raised = [finding for finding in evaluation.findings if finding.status == "raised"]
    if not raised:
        passed = sum(finding.status == "passed" for finding in evaluation.findings)
        return [], f"No finding was raised; {counted(passed, 'check')} passed."
    fitting: list[Finding] = []
    for finding in raised:
        text = clipped(finding.text, 2 * cut.text)
        shortened = msgspec.structs.replace(finding, title=finding_title(finding), text=text)
        lines -= _finding_lines(shortened)
        if lines < 0 and fitting:
            break
        fitting.append(shortened)
    rest = [finding_title(finding) for finding in raised[len(fitting) :]]
    return (
        fitting,
        f"Also raised, and given in full under Checks: {clipped('; '.join(rest), 170)}." if rest else "",
    )
