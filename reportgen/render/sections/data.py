"""Build the Data section, on the rows, the classes and the scores."""

from reportgen.evaluation import Evaluation
from reportgen.formatting import amount, counted, named, percent
from reportgen.plots.distributions import class_distribution_charts, confidence_chart, distribution_chart
from reportgen.plots.forests import MOST_BARS, balance_chart
from reportgen.render.binning import binning_notes
from reportgen.render.measures import scope_note
from reportgen.render.parts import Paragraph, Part, Section, Table, columns, entries
from reportgen.render.text import clipped


def data_section(evaluation: Evaluation) -> Section:
    parts: list[Part | None] = [_rows_table(evaluation)]
    scored = [model for model in evaluation.models if model.view]
    parts += [
        distribution_chart(evaluation, model, model.view.distribution) for model in scored if model.view
    ]
    # The table gives the balance in numbers; its chart is for when it completes a pair.
    if len(scored) % 2 == 0:
        parts.insert(1, balance_chart(evaluation))
    for model in [model for model in evaluation.models if model.class_views or model.top_label][:1]:
        parts.append(scope_note(evaluation, f"The score distributions are for {named(model.name)} alone."))
        charts = class_distribution_charts(evaluation, model)
        parts += [confidence_chart(evaluation, model.top_label), *charts] if model.top_label else charts
        if 0 < len(charts) < len(evaluation.classes):
            shown = counted(len(charts), "class", "classes")
            parts.append(
                Paragraph(f"The scores are shown for the {shown} on which they do worst.", muted=True)
            )
    return Section("data", "Data", [*binning_notes(evaluation), *parts])


def _rows_table(evaluation: Evaluation) -> Table:
    rows, settings = evaluation.rows, evaluation.provenance.settings
    lines = [entries("Read", amount(rows.read), "")]
    for cause, count in rows.left_out.items():
        lines.append(entries(f"Left out: {cause}", amount(count), percent(count / rows.read)))
    lines.append(entries("Used", amount(rows.used), percent(rows.used / rows.read)))
    if settings.weight or settings.count:
        lines.append(entries(f"Sum of {'weights' if settings.weight else 'counts'}", amount(rows.total), ""))
    if settings.weight:
        lines.append(entries("Effective sample size", amount(rows.effective), ""))
    total = sum(evaluation.class_counts.values())
    if len(evaluation.classes) <= MOST_BARS // 2:
        for label, size in evaluation.class_counts.items():
            name = f"Truly {clipped(label, 60)}{' (positive)' if label == evaluation.positive else ''}"
            lines.append(entries(name, amount(size), percent(size / total)))
    notes = [clipped(line, 400) for line in evaluation.reading]
    if rows.unmatched_labels:
        notes.append(f"{counted(rows.unmatched_labels, 'row')} of the labels file had no prediction.")
    if rows.repeated_ids is not None:
        notes.append(f"Rows that repeat an earlier id: {amount(rows.repeated_ids)}.")
    return Table("What was read", columns("Rows", 52, "Number", "Share"), lines, " ".join(notes), half=True)
