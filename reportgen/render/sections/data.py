"""Build the Data section, on the rows, the classes and the scores."""

from reportgen.evaluation import Evaluation
from reportgen.formatting import amount, counted, named, percent
from reportgen.plots.common import candidate_first, reweighted_note, value_of
from reportgen.plots.distributions import class_distribution_charts, confidence_chart, distribution_chart
from reportgen.plots.forests import MOST_BARS, balance_chart
from reportgen.render.binning import binning_notes
from reportgen.render.measures import scope_note
from reportgen.render.parts import Column, Paragraph, Part, Section, Table, columns, entries
from reportgen.render.text import clipped

MOST_UNCOVERED = 12


def data_section(evaluation: Evaluation) -> Section:
    parts: list[Part | None] = [_rows_table(evaluation)]
    scored = [model for model in evaluation.models if model.view]
    parts += [
        distribution_chart(evaluation, model, model.view.distribution) for model in scored if model.view
    ]
    # The table gives the balance in numbers; its chart is for when it completes a pair.
    if len(scored) % 2 == 0:
        parts.insert(1, balance_chart(evaluation))
    for model in [each for each in candidate_first(evaluation) if each.class_views or each.top_label][:1]:
        parts.append(scope_note(evaluation, f"The score distributions are for {named(model.name)} alone."))
        charts = class_distribution_charts(evaluation, model)
        parts += [confidence_chart(evaluation, model.top_label), *charts] if model.top_label else charts
        if 0 < len(charts) < len(evaluation.classes):
            shown = counted(len(charts), "class", "classes")
            parts.append(Paragraph(f"The scores are shown for the {shown} with the lowest AUC.", muted=True))
    return Section("data", "Data", [*binning_notes(evaluation), *parts, _coverage_table(evaluation)])


def _rows_table(evaluation: Evaluation) -> Table:
    rows, settings = evaluation.rows, evaluation.provenance.settings
    lines = [entries("Read", amount(rows.read), "")]
    for cause, count in rows.left_out.items():
        lines.append(entries(f"Left out: {cause}", amount(count), percent(count / rows.read)))
    lines.append(entries("Used", amount(rows.used), percent(rows.used / rows.read)))
    if settings.weight or settings.count:
        lines.append(entries(f"Sum of {'weights' if settings.weight else 'counts'}", amount(rows.total), ""))
    if rows.clusters is not None:
        by = "" if settings.cluster is None else f" by {named(settings.cluster, 30)}"
        lines.append(entries(f"Clusters{by}", amount(rows.clusters), ""))
    if rows.sample_prevalence is not None:
        lines.append(entries("Positive before reweighting", "", percent(rows.sample_prevalence)))
    total = sum(evaluation.class_counts.values())
    if len(evaluation.classes) <= MOST_BARS // 2:
        for label, size in evaluation.class_counts.items():
            name = f"Truly {clipped(label, 60)}{' (positive)' if label == evaluation.positive else ''}"
            name += "" if rows.sample_prevalence is None else ", reweighted"
            lines.append(entries(name, amount(size), percent(size / total)))
    lines += [entries(name, amount(size), "") for name, size in _effective_sizes(evaluation)]
    notes = [clipped(line, 400) for line in evaluation.reading]
    if reweighted := reweighted_note(evaluation):
        notes.append(reweighted.strip())
    if rows.unmatched_labels:
        notes.append(f"{counted(rows.unmatched_labels, 'row')} of the labels file had no prediction.")
    if rows.repeated_ids is not None:
        notes.append(f"Rows that repeat an earlier id: {amount(rows.repeated_ids)}.")
    return Table("What was read", columns("Rows", 52, "Number", "Share"), lines, " ".join(notes), half=True)


def _effective_sizes(evaluation: Evaluation) -> list[tuple[str, float]]:
    rows = evaluation.rows
    if rows.clusters is None and rows.sample_prevalence is None and not evaluation.provenance.settings.weight:
        return []
    unit = "Effective rows" if rows.clusters is None else "Effective clusters"
    by_class = evaluation.class_effective if evaluation.task == "binary" else {}
    return [
        (unit, rows.effective),
        *((f"{unit}, truly {clipped(label, 40)}", size) for label, size in by_class.items()),
    ]


def _coverage_table(evaluation: Evaluation) -> Table | None:
    short = [
        (model, label, share)
        for model in evaluation.models
        for label, metrics in model.per_class.items()
        if (share := value_of(metrics, "coverage")) is not None and share < 1
    ]
    if not short:
        return None
    short.sort(key=lambda each: (each[0].name != evaluation.candidate, each[2]))
    several = len(evaluation.models) > 1
    rows = [
        entries(clipped(label, 60), *[clipped(model.name, 40)] * several, percent(share), percent(1 - share))
        for model, label, share in short[:MOST_UNCOVERED]
    ]
    heads = [
        Column("True class", 30 if several else 60, False),
        *[Column("Model", 30, False)] * several,
        Column("Coverage", 20),
        Column("No answer", 20),
    ]
    note = "The share of a class’s rows that got a score, or a class on the list, where it is below 100%."
    if short[MOST_UNCOVERED:]:
        note += f" These are {MOST_UNCOVERED} of {len(short):,}; report.json has all."
    return Table("Coverage by class", heads, rows, note)
