"""Build the section on thresholds, costs, prevalence and the equivocal zone."""

from dataclasses import replace

from reportgen.evaluation import BestThreshold, Evaluation, Model
from reportgen.formatting import amount, named, number, percent, series
from reportgen.model_options import threshold_text
from reportgen.plots import costs
from reportgen.plots import thresholds as charts
from reportgen.plots.common import detailed_models, of_model, reweighted_note, value_of
from reportgen.render.binning import threshold_caveat
from reportgen.render.differences import DIFFERENCE_COLUMNS, difference_cells
from reportgen.render.measures import (
    family,
    measure_tables,
    metrics_by_model,
    shown,
    title_of,
)
from reportgen.render.parts import Column, Entry, Part, Section, Table, columns, entries, missing
from reportgen.render.text import clipped

BEST_BY = {"youden_j": "Best Youden’s J", "f1": "Best F1", "expected_cost": "Lowest cost"}
MOST_COST_CELLS, MOST_POLICIES = 8, 4


def thresholds_section(evaluation: Evaluation) -> Section:
    model = next((model for model in evaluation.models if model.threshold_table), evaluation.models[0])
    parts: list[Part | None] = [
        *(charts.measures_chart(evaluation, each) for each in detailed_models(evaluation)),
        costs.cost_chart(evaluation),
        costs.cost_curve_chart(evaluation),
        costs.decision_chart(evaluation),
        charts.prevalence_chart(evaluation),
        charts.equivocal_chart(evaluation),
    ]
    parts += [_cut_off_table(evaluation, each) for each in detailed_models(evaluation)]
    parts += [_best_table(evaluation, each) for each in evaluation.models]
    parts += [_policy_table(evaluation), _cost_matrix_table(evaluation), _guessing_table(evaluation)]
    requested = family("Prevalence, costs and equivocal zone")
    parts += measure_tables("Under the stated conditions", metrics_by_model(evaluation), requested)
    parts.append(_what_else(evaluation, model))
    return Section("thresholds", "Thresholds and costs", parts)


def _what_else(evaluation: Evaluation, model: Model) -> Part | None:
    settings, binary = evaluation.provenance.settings, evaluation.task == "binary"
    offers = {
        "--score to see other thresholds": binary and not model.threshold_table,
        f"{'--cost' if binary else '--costs'} to price the errors": not evaluation.costs,
        "--prevalence for a population with another share of positives": binary and not settings.prevalence,
        "--equivocal to leave doubtful rows undecided": bool(model.equivocal_curve)
        and settings.equivocal is None,
    }
    open_offers = [offer for offer, is_open in offers.items() if is_open]
    return missing(f"Give {series(open_offers)}.")[0] if open_offers else None


def _cut_off_table(evaluation: Evaluation, model: Model) -> Table | None:
    if not model.cut_offs:
        return None
    rows = [
        entries(
            threshold_text(each.rounded),
            amount(each.flagged),
            *(
                "undefined" if share is None else percent(share, 2 if share < 0.1 else 1)
                for share in (
                    each.share_passed,
                    each.rate_among_passed,
                    each.recall,
                    each.precision,
                    each.fpr,
                )
            ),
            *([] if each.total_cost is None else [amount(each.total_cost)]),
        )
        for each in model.cut_offs
    ]
    titles = [
        "Rows flagged",
        "Share passed",
        "Rate among passed",
        "Recall",
        "Precision",
        "False-positive rate",
    ]
    widest = max(len(row[0].text) for row in rows)
    heads = columns("Threshold", max(12, widest + 2), *titles, *["Total cost"] * bool(evaluation.costs))
    note = (
        f"Rows with this score or {'less' if model.is_reversed else 'more'} are flagged, and the others are "
        "passed. The rate among the passed is the share of them that are positive."
    )
    if any(entry.text == "undefined" for row in rows for entry in row):
        note += " A share is undefined where there is no row to divide by."
    note += threshold_caveat(model) + reweighted_note(evaluation)
    return Table(of_model("Cut-offs", evaluation, model), heads, rows, note)


def _best_table(evaluation: Evaluation, model: Model) -> Table | None:
    if not model.best_thresholds:
        return None
    keys = ["recall", "precision", "f1", *(["total_cost"] if evaluation.costs else [])]
    rows = []
    if model.confusion:
        positive = evaluation.positive
        cells = {(cell.predicted == positive, cell.truth == positive): cell.count for cell in model.confusion}
        counts = [
            cells.get((flagged, truly), 0) for flagged in (True, False) for truly in (flagged, not flagged)
        ]
        tp, fp, tn, fn = counts
        cut = "column" if model.threshold is None else threshold_text(model.threshold)
        values = [shown(key, value_of(model.metrics, key)) for key in keys]
        rows.append(entries("As evaluated", cut, *map(amount, (tp, fp, fn, tn)), *values))
    for best in model.best_thresholds:
        cut = "flag none" if best.printed is None else threshold_text(best.printed)
        cells_there = map(amount, (best.tp, best.fp, best.fn, best.tn))
        rows.append(
            [*entries(BEST_BY[best.measure], cut, *cells_there), *(_expected(best, key) for key in keys)]
        )
    heads = columns("Choice", 17, "Threshold", "TP", "FP", "FN", "TN", *map(title_of, keys))
    # A long threshold takes its room from the counts first.
    heads[2:6] = [replace(head, share=head.share - 2) for head in heads[2:6]]
    note = "The best thresholds were chosen on these same rows, so they will do worse on others."
    if any(best.cross_fitted for best in model.best_thresholds):
        note = (
            "The best thresholds were chosen on these same rows, which the counts describe. Their measures "
            "are cross-fitted: what to expect on other rows, above the value here."
        )
    note += threshold_caveat(model) + reweighted_note(evaluation)
    if any(entry.text == "undefined" for row in rows for entry in row):
        note += " A measure is undefined where there is no flagged row, or no positive row, to divide by."
    return Table(of_model("Other thresholds", evaluation, model), heads, rows, note)


def _expected(best: BestThreshold, key: str) -> Entry:
    here = shown(key, best.measures.get(key))
    return (
        Entry(shown(key, best.cross_fitted[key]), f"{here} here") if key in best.cross_fitted else Entry(here)
    )


def _guessing_table(evaluation: Evaluation) -> Table | None:
    tests = [model.against_guessing for model in evaluation.models if model.against_guessing]
    if not tests:
        return None
    rows = [
        [
            Entry(
                clipped(each.model, 50) if evaluation.models[1:] else "The model",
                f"against always {named(each.baseline, 30)}",
            ),
            *difference_cells(each),
        ]
        for each in tests
    ]
    title = f"{title_of(tests[0].metric)} against the best fixed decision"
    return Table(title, [Column("Model", 24, False), *DIFFERENCE_COLUMNS], rows)


def _policy_table(evaluation: Evaluation) -> Table | None:
    if evaluation.costs is None:
        return None
    rows = [
        entries(
            clipped(model.name, 50) if len(evaluation.models) > 1 else "The model",
            *(shown(key, value_of(model.metrics, key)) for key in ("total_cost", "expected_cost")),
        )
        for model in evaluation.models
        if "total_cost" in model.metrics
    ]
    policies = evaluation.costs.policies
    for policy in policies[:MOST_POLICIES]:
        rows.append(
            entries(
                f"Always {named(policy.always, 40)}", amount(policy.total_cost), number(policy.expected_cost)
            )
        )
    note = "Below 0 is a gain." + (
        " Only the cheapest fixed answers are listed." if policies[MOST_POLICIES:] else ""
    )
    return Table(
        "Cost against having no model", columns("Policy", 48, "Total cost", "Per row"), rows, note, half=True
    )


def _cost_matrix_table(evaluation: Evaluation) -> Table | None:
    if evaluation.costs is None:
        return None
    prices = sorted(evaluation.costs.prices, key=lambda price: -abs(price.cost))
    rows = [
        entries(clipped(price.predicted, 40), clipped(price.truth, 40), amount(price.cost))
        for price in prices[:MOST_COST_CELLS]
    ]
    note = f"The largest of {len(prices):,} prices; report.json has all." if prices[MOST_COST_CELLS:] else ""
    heads = [Column("Predicted", 38, False), Column("Truth", 38, False), Column("Cost", 24)]
    return Table("Stated costs", heads, rows, note, half=True)
