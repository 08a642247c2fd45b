"""Build the Slices section, with a table and forest plots for each column."""

from reportgen.evaluation import Evaluation, Model, Slice
from reportgen.formatting import counted, named, number
from reportgen.plots.common import of_model
from reportgen.plots.forests import forest_chart
from reportgen.render.measures import footnote, stacked, title_of
from reportgen.render.parts import Column, Entry, Heading, Paragraph, Part, Section, Table, columns, entries
from reportgen.render.text import clipped

TABLED = {
    "binary": ("prevalence", "detection_prevalence", "recall", "fpr", "precision", "roc_auc", "accuracy"),
    "multiclass": ("accuracy", "balanced_accuracy", "kappa", "f1_macro", "roc_auc_macro", "log_loss"),
}
PLOTTED = {
    "binary": ("roc_auc", "recall", "fpr", "detection_prevalence", "accuracy"),
    "multiclass": ("accuracy", "kappa"),
}
ENDS = ("Lowest in", "Highest in")
MOST_MEASURES, MOST_FORESTS, MOST_SLICES = 6, 4, 40
MOST_PLOTTED, MOST_OVERLAID = 18, 12


def slices_section(evaluation: Evaluation) -> Section | None:
    if not any(model.slices for model in evaluation.models):
        return None
    parts: list[Part | None] = [
        Paragraph(
            "Each slice is tested against the rest of the rows. A value marked ▼ is clearly worse. "
            "A slice marked small has too few rows, or too few of a class, to say much."
        )
    ]
    for column in dict.fromkeys(each.column for model in evaluation.models for each in model.slices):
        parts.append(Heading(f"By {named(column)}"))
        sliced = [
            (model, own)
            for model in evaluation.models
            if (own := [each for each in model.slices if each.column == column])
        ]
        worse = {each.value for _, own in sliced for each in own if each.worse_on}
        plotted = _most_telling(sliced[0][1], worse, MOST_OVERLAID if sliced[1:] else MOST_PLOTTED)
        forests = [forest_chart(evaluation, plotted, key) for key in PLOTTED[evaluation.task]]
        parts += [forest for forest in forests if forest][:MOST_FORESTS]
        parts += [
            _table(evaluation, m, _most_telling(own, worse, MOST_SLICES), len(own)) for m, own in sliced
        ]
        if left_out := len(sliced[0][1]) - len(plotted):
            parts.append(
                Paragraph(
                    f"The plots show the worse and the largest slices, and leave out {left_out:,}.",
                    muted=True,
                )
            )
        parts.append(_gaps(evaluation, column))
    return Section("slices", "Slices", parts)


def _most_telling(slices: list[Slice], worse: set[str], most: int) -> list[Slice]:
    ranked = sorted(range(len(slices)), key=lambda i: (slices[i].value not in worse, -slices[i].rows))
    return [slices[i] for i in sorted(ranked[:most])]


def _gaps(evaluation: Evaluation, column: str) -> Table | None:
    rows = [
        [
            Entry(of_model(title_of(gap.metric), evaluation, model)),
            Entry(number(gap.gap), tone="value"),
            *entries(clipped(gap.lowest, 60), clipped(gap.highest, 60)),
        ]
        for model in evaluation.models
        for gap in model.slice_gaps
        if gap.column == column
    ]
    heads = [Column("Measure", 36, False), Column("Gap", 10), *(Column(end, 27, False) for end in ENDS)]
    return Table("The widest gaps, small slices aside", heads, rows) if rows else None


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
    return Table(
        of_model("Measures by slice", evaluation, model),
        columns("Slice", 21, *map(title_of, keys)),
        rows,
        note,
    )
