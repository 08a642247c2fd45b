"""Build the summary, and cut it to fit on page one."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import msgspec

from reportgen.evaluation import Answer, Evaluation, Finding, Model, Requirement
from reportgen.formatting import amount, counted, named, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.plots.common import detailed_models, is_format_1
from reportgen.render.binning import binning_clause
from reportgen.render.measures import DASH, footnote, if_perfect, shown, stacked, title_of
from reportgen.render.operating_point import choosing
from reportgen.render.parts import Entry, Table, columns
from reportgen.render.requirements import close_calls, outcome, remarks, value_with_interval, verdict, whose
from reportgen.render.samples import candidate_of, comparing, judges_training_rows, judging, side_by_side
from reportgen.render.scope import clustering, reweighting, selecting
from reportgen.render.text import clipped, width

PAGE_LINES = 62
"""The lines of small text that an A4 page holds."""
FIXED_LINES = 11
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
    scope: str
    """Which sample is judged, any reweighting or clusters, and how a rule chose the threshold."""
    meta: list[tuple[str, str]]
    verdict: str
    """Empty when nothing was required."""
    passed: bool
    close: bool
    """A requirement that is met is too close to call, or is met only on training rows."""
    requirements: list[Entry]
    answers: list[Answer]
    headlines: Table
    samples: Table | None
    """The candidate on each sample and in each earlier report. Page one has no room for it."""
    roles: list[str]
    """For each model of the headlines: baseline, candidate or nothing."""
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
        for answer in leading_answers(evaluation)
    ]
    title, subject = clipped(report_title(evaluation), 3 * cut.name), _subject(evaluation, cut)
    headlines = _headlines(evaluation, cut)
    sampling = [*selecting(evaluation, cut.name), *judging(evaluation, cut.name), *comparing(evaluation)]
    design = [*reweighting(evaluation), *clustering(evaluation, cut.name), *choosing(evaluation, cut.name)]
    scope = " ".join([*sampling, *design])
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
        + (1.1 * _lines(scope, 112) + 0.5 if scope else 0)
        + _lines(headlines.note, 130)
        + sum(_lines(text, 100) for _, text in meta)
        + (max(3, sum(_lines(each.note, 78) for each in requirements)) + 2 if requirements else 0)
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
        scope=scope,
        meta=meta,
        verdict=verdict(evaluation),
        passed=evaluation.passed,
        close=close_calls(evaluation) > 0 or judges_training_rows(evaluation),
        requirements=requirements,
        answers=answers,
        headlines=headlines,
        samples=side_by_side(evaluation, candidate_of(evaluation)),
        roles=[role_of(evaluation, model) for model in detailed_models(evaluation)],
        findings=findings,
        findings_note=note,
        row_padding=round(0.2 + min(max(left / 14, 0), 0.45), 2),
        setting="airy" if spare > AIR_LINES else "plain" if spare > CONTENTS_LINES else "crowded",
    )


def report_title(evaluation: Evaluation) -> str:
    return evaluation.provenance.settings.title or "Classifier evaluation"


def leading_answers(evaluation: Evaluation) -> list[Answer]:
    """The candidate's. Format 1 has one set of answers, of which the last is about a challenger."""
    return [
        each for each in evaluation.answers if each.model == evaluation.candidate or is_format_1(evaluation)
    ]


def role_of(evaluation: Evaluation, model: Model) -> str:
    if len(evaluation.models) == 1 or is_format_1(evaluation):
        return ""
    if model.name == evaluation.candidate:
        return "candidate"
    return "baseline" if model is evaluation.models[0] else ""


def measure_title(evaluation: Evaluation, key: str) -> str:
    return (
        f"{title_of(key)} (primary)" if key == evaluation.primary and evaluation.models[1:] else title_of(key)
    )


def finding_title(finding: Finding) -> str:
    return finding.title or finding.rule.replace("_", " ").capitalize()


def _title_on_page_one(finding: Finding, evaluation: Evaluation) -> str:
    """The answers above it are about the candidate, so a finding that is not must say so."""
    is_of_others = evaluation.format > 1 and finding.models and evaluation.candidate not in finding.models
    return finding_title(finding) + (" in another model" if is_of_others else "")


def _lines(text: str, per_line: int) -> int:
    return max(1, math.ceil(width(text) / per_line))


def _finding_lines(finding: Finding) -> float:
    return 1.05 * _lines(finding.title + finding.text, 112) + 0.4


def _subject(evaluation: Evaluation, cut: Cut) -> str:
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
    weighted = ", weighted" if evaluation.provenance.settings.weight else ""
    return f"{_who(evaluation, cut)} on {rows}{source}{weighted}. {classes}.{binning_clause(evaluation)}"


def _who(evaluation: Evaluation, cut: Cut) -> str:
    baseline, *challengers = names = [named(model.name, cut.name) for model in evaluation.models]
    if not challengers:  # a lone model's name is only that of its columns, which Data gives
        return "One model"
    if is_format_1(evaluation):
        return f"Models {series(names)}"
    among = f", one of {len(challengers)} challengers," if challengers[1:] else ""
    return f"The candidate {named(evaluation.candidate, cut.name)}{among} against the baseline {baseline},"


def _requirements(evaluation: Evaluation, cut: Cut) -> list[Entry]:
    def gravity(each: Requirement) -> tuple[bool, ...]:
        is_own, is_safe = each.model == evaluation.candidate, each.passed and not each.close
        return is_safe, not is_own, each.passed

    gravest_first = sorted(evaluation.requirements, key=gravity)
    listed = []
    for requirement in gravest_first[: cut.items]:
        value = clipped(value_with_interval(requirement), cut.text // 2)
        asked = clipped(requirement.text, 2 * cut.name) + whose(evaluation, requirement, cut.name)
        listed.append(
            replace(outcome(requirement), note="; ".join([f"{asked}: {value}", *remarks(requirement)]))
        )
    closing = []
    if rest := len(gravest_first) - len(listed):
        closing.append(f"{rest} more under Checks.")
    # The verdict covers every model, while the rest of the page is about one.
    own = [each for each in evaluation.requirements if each.model == evaluation.candidate]
    if not (evaluation.passed or is_format_1(evaluation)) and all(each.passed for each in own):
        closing.append("The candidate meets all of its own.")
    return [*listed, Entry("", " ".join(closing), "muted")] if closing else listed


def _headlines(evaluation: Evaluation, cut: Cut) -> Table:
    """Under each measure's title stands its meaning; where room is short, which way is better."""
    models, rows = detailed_models(evaluation), []
    for headline in evaluation.headlines:
        key, measure = headline.metric, CATALOGUE.get(headline.metric)
        words = "" if measure is None else measure.meaning if len(models) == 1 else measure.direction.value
        values = [_headline_value(key, model, cut) for model in models]
        baseline = Entry(DASH if headline.baseline is None else shown(key, headline.baseline), tone="muted")
        rows.append([Entry(measure_title(evaluation, key), words), *values, baseline])
    names = [clipped(model.name, cut.name) for model in models] if len(models) > 1 else ["Value"]
    return Table(
        "", columns("Measure", 24, *names, "No skill"), rows, _headlines_note(evaluation, models, cut)
    )


def _headline_value(key: str, model: Model, cut: Cut) -> Entry:
    entry = stacked(key, model.metrics.get(key), tone="value")
    bounds = entry.note or ("no interval" if entry.tone == "value" else "")
    notes = [clipped(bounds, cut.text // 3), if_perfect(key, model.metrics)]
    return replace(entry, note="; ".join(filter(None, notes)))


def _headlines_note(evaluation: Evaluation, models: list[Model], cut: Cut) -> str:
    notes = []
    if evaluation.primary and models[1:]:
        notes.append("The primary measure decides between models. The no-skill values are the candidate’s.")
    if rest := len(evaluation.models) - len(models):
        notes.append(f"The sections that follow have {counted(rest, 'more model')}.")
    unbounded = [
        each.metric
        for each in evaluation.headlines
        if any(each.metric in model.metrics and model.metrics[each.metric].low is None for model in models)
    ]
    reasons = footnote({model.name: model.metrics for model in models}, unbounded, undefined=False)
    return " ".join(filter(None, [*notes, clipped(reasons, cut.text)]))


def _findings(evaluation: Evaluation, lines: float, cut: Cut) -> tuple[list[Finding], str]:
    raised = [finding for finding in evaluation.findings if finding.status == "raised"]
    if not raised:
        passed = sum(finding.status == "passed" for finding in evaluation.findings)
        return [], f"No finding was raised; {counted(passed, 'check')} passed."
    fitting: list[Finding] = []
    for finding in raised:
        text = clipped(finding.text, 2 * cut.text)
        shortened = msgspec.structs.replace(finding, title=_title_on_page_one(finding, evaluation), text=text)
        lines -= _finding_lines(shortened)
        if lines < 0 and fitting:
            break
        fitting.append(shortened)
    rest = [_title_on_page_one(finding, evaluation) for finding in raised[len(fitting) :]]
    return (
        fitting,
        f"Also raised, and given in full under Checks: {clipped('; '.join(rest), 170)}." if rest else "",
    )
