"""Summarise an evaluation in a few lines of plain text for the terminal."""

from collections.abc import Sequence

from reportgen.evaluation import Evaluation
from reportgen.render.measures import if_perfect, interval, shown
from reportgen.render.operating_point import choosing
from reportgen.render.requirements import remarks, value_with_interval, verdict
from reportgen.render.samples import candidate_of, comparing, side_by_side
from reportgen.render.scope import reweighting
from reportgen.render.sections.summary import finding_title, leading_answers, measure_title
from reportgen.render.text import clipped, one_line, visible, width


def safe(text: str) -> str:
    """Control characters but line feeds are spelt out, so that the text cannot steer the terminal."""
    return visible(text)


def summary(evaluation: Evaluation) -> str:
    blocks = [
        [clipped(line, 400) for line in evaluation.reading],
        # The reading tells of samples and clusters.
        [*comparing(evaluation), *reweighting(evaluation), *choosing(evaluation)],
        _requirements(evaluation),
        _answers(evaluation),
        _headlines(evaluation),
        _samples(evaluation),
        _findings(evaluation),
    ]
    return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block)


def _requirements(evaluation: Evaluation) -> list[str]:
    lines = [f"{verdict(evaluation)}:"] if evaluation.requirements else []
    for each in evaluation.requirements:
        whose = f" for {each.model}" if len(evaluation.models) > 1 else ""
        line = f"  {'met    ' if each.passed else 'NOT MET'}  {each.text}{whose}: {value_with_interval(each)}"
        lines.append("; ".join([line, *remarks(each)]))
    return lines


def _answers(evaluation: Evaluation) -> list[str]:
    """The findings below give the grounds of the others."""
    return [
        f"{each.question} {each.verdict}." + (f" {each.text}" if each.key == "replace" else "")
        for each in leading_answers(evaluation)
    ]


def _headlines(evaluation: Evaluation) -> list[str]:
    names = [f"{one_line(clipped(model.name, 30))} (95% interval)" for model in evaluation.models]
    rows = [["", *names, "No skill"]]
    for headline in evaluation.headlines:
        key, row = headline.metric, [measure_title(evaluation, headline.metric)]
        for model in evaluation.models:
            estimate = model.metrics.get(key)
            if estimate is None:
                row.append("")
            else:
                detail = (
                    estimate.reason if estimate.value is None else interval(key, estimate.low, estimate.high)
                )
                detail = "; ".join(filter(None, [detail, if_perfect(key, model.metrics)]))
                row.append(shown(key, estimate.value) + (f" ({detail})" if detail else ""))
        rows.append([*row, "" if headline.baseline is None else shown(key, headline.baseline)])
    return _aligned(rows)


def _samples(evaluation: Evaluation) -> list[str]:
    if (table := side_by_side(evaluation, candidate_of(evaluation))) is None:
        return []
    rows = [[one_line(entry.text) for entry in row] for row in table.rows]
    return _aligned([[one_line(table.title), *(column.title for column in table.columns[1:])], *rows])


def _findings(evaluation: Evaluation) -> list[str]:
    raised = [
        f"- {finding_title(each)}: {each.text}" for each in evaluation.findings if each.status == "raised"
    ]
    return ["Findings:", *raised] if raised else ["No finding was raised."]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        "   ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
