"""Build the Checks section, which lists every requirement and rule with its outcome."""

from reportgen.evaluation import Evaluation
from reportgen.render.measures import DASH
from reportgen.render.parts import Column, Entry, Part, Section, Table
from reportgen.render.requirements import outcome, remarks, requirement_interval, requirement_value, whose
from reportgen.render.sections.summary import finding_title

STATUSES = {
    "raised": ("Raised", "bad"),
    "passed": ("Passed", "good"),
    "not_applicable": ("Not applicable", "muted"),
}


def checks_section(evaluation: Evaluation) -> Section:
    parts: list[Part | None] = []
    if evaluation.requirements:
        parts.append(_requirements(evaluation))
    rows = []
    for finding in evaluation.findings:
        status, tone = STATUSES[finding.status]
        rows.append(
            [Entry(finding_title(finding)), Entry(status, tone=tone), Entry(finding.text, tone="meaning")]
        )
    heads = [Column("Rule", 24, False), Column("Outcome", 15, False), Column("What was seen", 61, False)]
    parts.append(Table("Rules applied to every report", heads, rows))
    return Section("checks", "Checks", parts)


def _requirements(evaluation: Evaluation) -> Table:
    heads = [
        Column("Requirement", 55, False),
        Column("Value", 15),
        Column("95% interval", 18),
        Column("Outcome", 12, False),
    ]
    rows = [
        [
            Entry(each.text + whose(evaluation, each), "; ".join(remarks(each))),
            Entry(requirement_value(each)),
            Entry(requirement_interval(each) or DASH, tone="muted"),
            outcome(each),
        ]
        for each in evaluation.requirements
    ]
    note = ""
    if any(each.close for each in evaluation.requirements):
        note = (
            "A requirement is too close to call when its limit lies inside the interval: another sample "
            "could give the other outcome. One on .low or .high asks for evidence."
        )
    return Table("Requirements", heads, rows, note)
