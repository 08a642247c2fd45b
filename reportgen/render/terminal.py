"""Summarise an evaluation in a few lines of plain text for the terminal."""

from collections.abc import Sequence

from reportgen.evaluation import Evaluation
from reportgen.render.measures import interval, shown, title_of
from reportgen.render.sections.summary import finding_title, requirement_value, verdict
from reportgen.render.text import clipped, one_line, visible, width


def safe(text: str) -> str:
    """Control characters but line feeds are spelt out, so that the text cannot steer the terminal."""
    return visible(text)


def summary(evaluation: Evaluation) -> str:
    blocks = [
        [clipped(line, 400) for line in evaluation.reading],
        _requirements(evaluation),
        _headlines(evaluation),
        _findings(evaluation),
    ]
    return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block)


def _requirements(evaluation: Evaluation) -> list[str]:
    lines = [f"{verdict(evaluation)}:"] if evaluation.requirements else []
    for each in evaluation.requirements:
        whose = f" for {each.model}" if len(evaluation.models) > 1 else ""
        lines.append(
            f"  {'met    ' if each.passed else 'NOT MET'}  {each.text}{whose}: {requirement_value(each)}"
        )
    return lines


def _headlines(evaluation: Evaluation) -> list[str]:
    names = [f"{one_line(clipped(model.name, 30))} (95% interval)" for model in evaluation.models]
    rows = [["", *names, "No skill"]]
    for headline in evaluation.headlines:
        key, row = headline.metric, [title_of(headline.metric)]
        for model in evaluation.models:
            estimate = model.metrics.get(key)
            if estimate is None:
                row.append("")
            else:
                detail = (
                    estimate.reason if estimate.value is None else interval(key, estimate.low, estimate.high)
                )
                row.append(shown(key, estimate.value) + (f" ({detail})" if detail else ""))
        rows.append([*row, "" if headline.baseline is None else shown(key, headline.baseline)])
    return _aligned(rows)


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
