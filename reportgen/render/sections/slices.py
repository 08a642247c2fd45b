"""An evaluation in; the section on subgroups out: a table and forest plots for each column."""

from reportgen.evaluation import Evaluation, Model, Slice
from reportgen.formatting import counted, named, number
from reportgen.plots.forests import forest_chart
from reportgen.plots.reading import of_model
from reportgen.render.measures import footnote, stacked, title_of
from reportgen.render.parts import Entry, Heading, Paragraph, Part, Section, Table, columns
from reportgen.render.text import clipped

TABLED = {
    "binary": ("prevalence", "detection_prevalence", "recall", "fpr", "precision", "roc_auc", "accuracy"),
    "multiclass": ("accuracy", "balanced_accuracy", "kappa", "f1_macro", "roc_auc_macro", "log_loss"),
}
PLOTTED = {
    "binary": ("roc_auc", "recall", "fpr", "detection_prevalence", "accuracy"),
    "multiclass": ("accuracy", "kappa"),
}
MOST_MEASURES, MOST_FORESTS, MOST_SLICES = 6, 4, 40


def slices_section(evaluation: Evaluation) -> Section | None:
    if not any(model.slices for model in evaluation.models):
        return None
    parts: list[Part | None] = [
        Paragraph(
            "Each slice is tested against the rest of the rows. A value marked ▼ is clearly worse. "
            "A slice marked small has too few rows, or too few of a class, to say much."
        )
    ]
    for model in evaluation.models:
        for column in dict.fromkeys(each.column for each in model.slices):
            every = [each for each in model.slices if each.column == column]
            slices = _most_telling(every)
            parts += [Heading(of_model(f"By {named(column)}", evaluation, model)), _gaps(model, column)]
            parts.append(_table(evaluation, model, slices, len(every)))
            if model is evaluation.models[0]:
                forests = [forest_chart(model, slices, key) for key in PLOTTED[evaluation.task]]
                parts += [forest for forest in forests if forest][:MOST_FORESTS]
    return Section("slices", "Slices", parts)


def _most_telling(slices: list[Slice]) -> list[Slice]:
    ranked = sorted(range(len(slices)), key=lambda i: (not slices[i].worse_on, -slices[i].rows))
    return [slices[i] for i in sorted(ranked[:MOST_SLICES])]


def _gaps(model: Model, column: str) -> Paragraph | None:
    gaps = [
        f"{title_of(gap.metric)}: {number(gap.gap)}, from {named(gap.lowest)} up to {named(gap.highest)}."
        for gap in model.slice_gaps
        if gap.column == column
    ]
    return Paragraph(" ".join(["The widest gaps, small slices aside.", *gaps])) if gaps else None


def _table(evaluation: Evaluation, model: Model, slices: list[Slice], total: int) -> Table:
    keys = [key for key in TABLED[evaluation.task] if key in slices[0].metrics][:MOST_MEASURES]
    everyone = Entry("All rows", counted(evaluation.rows.used, "row"), "value")
    rows = [[everyone, *(stacked(key, model.metrics.get(key), reason=False) for key in keys)]]
    for each in slices:
        row = [Entry(clipped(each.value, 120), counted(each.rows, "row") + (", small" if each.small else ""))]
        for key in keys:
            tone = "worse" if key in each.worse_on else "muted" if each.small else ""
            row.append(stacked(key, each.metrics.get(key), reason=False, tone=tone))
        rows.append(row)
    note = footnote({each.value: each.metrics for each in slices}, keys)
    if total > len(slices):
        note += f" Shown are the worse and the largest of {total:,} slices; report.json has all."
    return Table("", columns("Slice", 21, *map(title_of, keys)), rows, note)
