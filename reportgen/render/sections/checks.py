"""Build the Checks section, which lists every requirement and rule with its outcome."""

from reportgen.evaluation import Evaluation
from reportgen.render.parts import Column, Entry, Part, Section, Table, entries
from reportgen.render.sections.summary import finding_title, requirement_value, whose

STATUSES = {
    "raised": ("Raised", "bad"),
    "passed": ("Passed", "good"),
    "not_applicable": ("Not applicable", "muted"),
}


def checks_section(evaluation: Evaluation) -> Section:
    parts: list[Part | None] = []
    if evaluation.requirements:
        heads = [Column("Requirement", 62, False), Column("Value", 24)]
        rows = [
            [
                *entries(each.text + whose(evaluation, each), requirement_value(each)),
                Entry("Met", tone="good") if each.passed else Entry("Not met", tone="bad"),
            ]
            for each in evaluation.requirements
        ]
        parts.append(Table("Requirements", [*heads, Column("Outcome", 14, False)], rows))
    rows = []
    for finding in evaluation.findings:
        status, tone = STATUSES[finding.status]
        rows.append(
            [Entry(finding_title(finding)), Entry(status, tone=tone), Entry(finding.text, tone="meaning")]
        )
    heads = [Column("Rule", 24, False), Column("Outcome", 15, False), Column("What was seen", 61, False)]
    parts.append(Table("Rules applied to every report", heads, rows))
    return Section("checks", "Checks", parts)
