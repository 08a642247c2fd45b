"""Build the Comparison section, on the paired differences between models."""

from reportgen.evaluation import Comparison, Evaluation
from reportgen.formatting import named, p_value
from reportgen.plots.ranking import macro_charts, ranked_models
from reportgen.render.measures import DASH, interval, shown, title_of
from reportgen.render.parts import Column, Entry, Paragraph, Part, Section, Table

TONES = {"better": "good", "worse": "bad"}
COLUMNS = (
    Column("Measure", 22, False),
    Column("Difference", 12),
    Column("95% interval", 20),
    Column("p", 10),
    Column("Outcome", 36, False),
)


def comparison_section(evaluation: Evaluation) -> Section | None:
    baseline, *challengers = evaluation.models
    if not challengers:
        return None
    parts: list[Part | None] = [
        Paragraph(
            f"Each model is compared with {named(baseline.name)} on the same rows, and a difference is the "
            "model’s measure less that one’s. Pairing can show a difference even where the two models’ own "
            "intervals overlap. For the Brier score and log loss, a negative difference is better. An "
            "outcome allows for the number of tests, so it can be unclear even where p is below 0.05."
        )
    ]
    for model in challengers:
        rows = [_row(each) for each in evaluation.comparisons if each.model == model.name]
        title = f"{named(model.name, 40)} against {named(baseline.name, 40)}"
        parts.append(Table(title, COLUMNS, rows) if rows else None)
    if evaluation.task == "multiclass" and len(ranked_models(evaluation)) > 1:
        parts += macro_charts(evaluation)
    return Section("comparison", "Comparison", parts)


def _row(comparison: Comparison) -> list[Entry]:
    key, value = comparison.metric, comparison.value
    return [
        Entry(title_of(key)),
        Entry(("+" if value and value > 0 else "") + shown(key, value), tone="value"),
        Entry(interval(key, comparison.low, comparison.high) or DASH, tone="muted"),
        Entry(DASH if comparison.p_value is None else p_value(comparison.p_value)),
        Entry(
            comparison.outcome.capitalize(),
            comparison.reason or comparison.method or "",
            TONES.get(comparison.outcome, ""),
        ),
    ]
