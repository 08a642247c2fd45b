"""Build the Stability section, which sets the judged sample beside the others and the earlier reports."""

from reportgen.evaluation import Evaluation, Model, Sample, Shift
from reportgen.formatting import named, percent, score, series
from reportgen.plots import stability as charts
from reportgen.plots.common import by_model, candidate_first, detailed_models, of_model, value_of
from reportgen.render.differences import difference_cells
from reportgen.render.measures import footnote, metrics_by_model, scope_note, shown, title_of
from reportgen.render.parts import Column, Entry, Heading, Paragraph, Part, Section, Table, entries
from reportgen.render.samples import candidate_of, leading_measures, side_by_side

OPENING = (
    "A difference is the judged sample’s measure less the other’s. It is unpaired, as the rows are not the "
    "same. The first measure of a table is tested at 5% and the others at 1%, divided among the samples of "
    "that kind. A clear difference is negligible unless it is large enough to matter: as a rule, 10% of what "
    "the model got wrong in the other sample."
)


def stability_section(evaluation: Evaluation) -> Section | None:
    if len(evaluation.samples) < 2:
        return None
    model = candidate_of(evaluation)
    parts: list[Part | None] = [
        side_by_side(evaluation, each) for each in candidate_first(evaluation, detailed_models(evaluation))
    ]
    if aside := [each for each in evaluation.samples if each.reason]:
        names = series([named(each.name) for each in aside])
        parts.append(Paragraph(f"Set aside: {names}. {(aside[0].reason or '').capitalize()}.", muted=True))
    if not (yardsticks := charts.yardsticks(evaluation, model)):
        return Section("stability", "Stability", parts)
    keys = leading_measures(evaluation, model)[: None if charts.earlier_reports(evaluation)[2:] else 2]
    parts += [charts.over_reports(evaluation, key) for key in keys]
    parts += [
        Paragraph(OPENING),
        scope_note(evaluation, "These differences are the candidate’s; report.json has every model’s."),
        *(_differences(evaluation, model, each) for each in yardsticks),
        charts.roc_by_sample(evaluation, model),
        charts.reliability_by_sample(evaluation, model),
        charts.balance_by_sample(evaluation, model),
    ]
    if any(each.score_type for each in evaluation.models):
        parts += [Heading("Shift in the scores"), Paragraph(_index(evaluation))]
    if model.shift is not None:
        parts += [_bands(evaluation, model, model.shift), charts.shift_chart(evaluation, model, model.shift)]
    return Section("stability", "Stability", parts)


def _differences(evaluation: Evaluation, model: Model, sample: Sample) -> Table | None:
    own, rows = charts.own_in(sample, model), []
    for each in own.differences:
        *cells, outcome = difference_cells(each)
        values = (shown(each.metric, table[each.metric].value) for table in (model.metrics, own.metrics))
        rows.append(
            [
                *entries(title_of(each.metric), *values),
                *cells,
                Entry(outcome.text, each.reason or "", outcome.tone),
            ]
        )
    heads = [
        Column("Measure", 21, False),
        Column("Judged", 9),
        Column("Earlier" if sample.created else "Other", 9),
        Column("Difference", 11),
        Column("95% interval", 18),
        Column("p", 9),
        Column("Outcome", 23, False),
    ]
    note = ""
    if sample.balance_differs:
        note = "The class balance differs. A measure that this alone would move raises no finding."
    title = f"{named(charts.judged_sample(evaluation).name, 40)} against {named(sample.name, 40)}"
    return Table(title, heads, rows, note) if rows else None


def _index(evaluation: Evaluation) -> str:
    values = by_model(
        evaluation, [(each, shown("psi", value_of(each.metrics, "psi"))) for each in evaluation.models]
    )
    sentences = [
        f"The population stability index is {values}. By custom, under 0.1 is little and over 0.25 much.",
        footnote(metrics_by_model(evaluation), ["psi"]),
    ]
    return " ".join(sentences).strip()


def _bands(evaluation: Evaluation, model: Model, shift: Shift) -> Table:
    limits = [*(f"up to {score(edge)}" for edge in shift.edges), f"above {score(shift.edges[-1])}"]
    rows = [
        entries(f"{band}: {limit}", percent(expected), percent(actual), f"{term:.4f}")
        for band, (limit, expected, actual, term) in enumerate(
            zip(limits, shift.expected, shift.actual, shift.terms, strict=True), 1
        )
    ]
    heads = [Column("Band", 38, False), Column("Reference", 24), Column("Judged", 19), Column("Adds", 19)]
    of_what = "score" if evaluation.positive is not None else "top probability"
    note = f"The reference is {named(shift.reference, 40)}, and the bands follow its {of_what}."
    return Table(of_model("The index by band", evaluation, model), heads, rows, note, half=True)
