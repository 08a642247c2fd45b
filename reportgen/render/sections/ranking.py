"""Build the Ranking section, on how well the scores order the rows."""

from reportgen.evaluation import Evaluation, Model, Ranking
from reportgen.formatting import named, number, percent, score
from reportgen.plots import ranking as charts
from reportgen.plots.common import candidate_first, detailed_models, of_model, reweighted_note
from reportgen.render.measures import family, measure_tables, metrics_by_model, scope_note
from reportgen.render.parts import Part, Section, Table, columns, entries, missing

MULTICLASS_KEYS = ("roc_auc_macro", "roc_auc_hand_till", "average_precision_macro")


def ranking_section(evaluation: Evaluation) -> Section:
    parts: list[Part | None] = []
    by_model = metrics_by_model(evaluation)
    if evaluation.task == "multiclass":
        for model in [model for model in candidate_first(evaluation) if model.class_views][:1]:
            parts.append(scope_note(evaluation, f"The curves by class are for {named(model.name)} alone."))
            parts += charts.class_charts(model)
        parts += measure_tables("Measures of ranking", by_model, MULTICLASS_KEYS)
    elif ranked := charts.ranked_models(evaluation):
        makers = (charts.roc_chart, charts.precision_recall_chart, charts.gain_chart, charts.lift_chart)
        parts += [make(evaluation) for make in makers]
        parts += measure_tables("Measures of ranking", by_model, family("Ranking"))
        detailed = {model.name for model in detailed_models(evaluation, (model for model, _ in ranked))}
        parts += [_decile_table(evaluation, model, own) for model, own in ranked if model.name in detailed]
    elif tables := measure_tables("Measures of ranking", by_model, family("Ranking")):
        parts += [*missing("The curves need rows of both classes, and only one class occurs."), *tables]
    if not any(parts):
        needed = "each row" if evaluation.task == "binary" else "each class of each row"
        parts = missing(
            f"ROC, precision–recall, gain and lift need a score for {needed}. Give it with --score."
        )
    return Section("ranking", "Ranking", parts)


def _decile_table(evaluation: Evaluation, model: Model, ranking: Ranking) -> Table | None:
    counts = [count for decile in ranking.deciles for count in (decile.rows, decile.positives)]
    digits = 0 if all(abs(count - round(count)) < 1e-6 or count >= 1000 for count in counts) else 1
    rows = [
        entries(
            str(place),
            score(decile.lowest_score),
            f"{decile.rows:,.{digits}f}",
            f"{decile.positives:,.{digits}f}",
            percent(decile.rate),
            number(decile.lift, 2),
            number(decile.cumulative_lift, 2),
            percent(decile.gain),
        )
        for place, decile in enumerate(ranking.deciles, 1)
    ]
    first, last = ("lowest scores up", "Highest") if model.is_reversed else ("highest scores down", "Lowest")
    heads = columns(
        "Tenth", 8, f"{last} score", "Rows", "Positives", "Rate", "Lift", "Lift so far", "Found so far"
    )
    note = f"From the {first}. Rows tied at a boundary are shared between tenths pro rata."
    note += reweighted_note(evaluation)
    return Table(of_model("Lift by decile", evaluation, model), heads, rows, note) if rows else None
