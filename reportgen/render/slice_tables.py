"""Tabulate one column's slices: their measures, their calibration, and the ratios of their rates."""

from reportgen.evaluation import Amount, Evaluation, FoldSpread, Metrics, Model, Slice
from reportgen.formatting import amount, counted, named, number, percent
from reportgen.plots.common import is_format_1, of_model, value_of
from reportgen.render.measures import DASH, footnote, inline, interval, shown, stacked, title_of
from reportgen.render.parts import Column, Entry, Table, columns, entries
from reportgen.render.text import clipped

TABLED = {
    "binary": ("prevalence", "detection_prevalence", "recall", "fpr", "precision", "roc_auc", "accuracy"),
    "multiclass": ("accuracy", "balanced_accuracy", "kappa", "f1_macro", "roc_auc_macro", "log_loss"),
}
CALIBRATION = ("observed_expected_ratio", "calibration_slope")
MOST_MEASURES = 6


def measures_table(evaluation: Evaluation, model: Model, slices: list[Slice]) -> Table:
    keys = [key for key in TABLED[evaluation.task] if key in slices[0].metrics]
    if not is_format_1(evaluation) and "roc_auc" not in keys:  # it is what labels alone are tested on
        keys = [*keys[: MOST_MEASURES - 1], "balanced_accuracy"] if evaluation.task == "binary" else keys
    marked = [key for each in slices for key in each.worse_on if key not in CALIBRATION]
    keys = list(dict.fromkeys([*keys[:MOST_MEASURES], *marked]))
    everyone = Entry("All rows", counted(evaluation.rows.used, "row"), "value")
    rows = [[everyone, *(stacked(key, model.metrics.get(key), reason=False) for key in keys)]]
    for each in slices:
        heading = Entry(
            clipped(each.value, 120), counted(each.rows, "row") + (", small" if each.small else "")
        )
        rows.append(
            [
                heading,
                *(stacked(key, each.metrics.get(key), reason=False, tone=_tone(each, key)) for key in keys),
            ]
        )
    heads = columns("Slice", 21, *map(title_of, keys))
    note = footnote({each.value: each.metrics for each in slices}, keys)
    return Table(of_model("Measures by slice", evaluation, model), heads, rows, note)


def calibration_table(evaluation: Evaluation, model: Model, slices: list[Slice]) -> Table | None:
    slices = [each for each in slices if any(own.value is not None for own in each.metrics.values())]
    if not slices or not any(key in slices[0].metrics for key in CALIBRATION):
        return None
    is_binary, whole = evaluation.task == "binary", model.top_label_metrics or model.metrics
    positives = evaluation.class_counts.get(evaluation.positive or "")
    rows = [
        [
            Entry("All rows", tone="value"),
            *_back_test(evaluation.rows.used, positives if is_binary else None, whole),
            *(inline(whole.get(key)) for key in CALIBRATION),
        ]
    ]
    rows += [
        [
            _heading(each),
            *_back_test(each.rows, each.events, each.metrics),
            *(inline(each.metrics.get(key), tone=_tone(each, key)) for key in CALIBRATION),
        ]
        for each in slices
    ]
    counts = ("Rows", "Positives") if is_binary else ("Rows",)
    rates = ("Mean score", "Observed") if is_binary else ("Mean score", "Right")
    heads = [
        Column("Slice", 20 if is_binary else 30, False),
        *(Column(title, 10) for title in (*counts, *rates)),
        *(Column(title_of(key), 20) for key in CALIBRATION),
    ]
    settings, notes = evaluation.provenance.settings, []
    if not is_binary:
        notes.append(
            "These are of the top probability against being right. A mark on observed / expected can also be "
            "for the probability of one class."
        )
    elif settings.weight or settings.count or evaluation.rows.sample_prevalence is not None:
        notes.append("Rows are lines of data, while positives and rates are weighted.")
    notes.append(footnote({each.value: each.metrics for each in slices}, CALIBRATION))
    return Table(of_model("Calibration by slice", evaluation, model), heads, rows, " ".join(notes).strip())


def _back_test(rows: int, events: Amount | None, metrics: Metrics) -> list[Entry]:
    expected, observed = value_of(metrics, "mean_score"), value_of(metrics, "prevalence")
    if observed is None and expected is not None:
        # Not the accuracy, since a prediction column can overrule the top probability.
        ratio = value_of(metrics, "observed_expected_ratio")
        observed = None if ratio is None else min(round(ratio * expected, 12), 1)
    digits = 2 if expected is not None and expected < 0.02 else 1
    counts = [amount(count) for count in (rows, events) if count is not None]
    return entries(
        *counts, *(DASH if rate is None else percent(rate, digits) for rate in (expected, observed))
    )


def ratios_table(evaluation: Evaluation, model: Model, slices: list[Slice]) -> Table | None:
    compared = [each for each in slices if each.ratios]
    if not any(
        each.disparate_on or any(r.value is not None for r in each.ratios.values()) for each in compared
    ):
        return None
    largest = next(each for each in model.slices if each.column == slices[0].column and not each.ratios)
    keys = list(dict.fromkeys(key for each in compared for key in (*each.ratios, *each.disparate_on)))
    rows = [
        [
            _heading(each),
            *(
                inline(
                    each.ratios.get(key), tone="differs" if key in each.disparate_on else "muted" * each.small
                )
                for key in keys
            ),
        ]
        for each in compared
    ]
    title = of_model(f"Ratios to the largest slice, {named(largest.value, 30)}", evaluation, model)
    note = footnote({each.value: each.ratios for each in compared}, keys)
    return Table(title, columns("Slice", 28, *map(title_of, keys)), rows, note)


def gaps_table(evaluation: Evaluation, column: str) -> Table | None:
    """For format 1, which has no ratios."""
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
    ends = [Column("Lowest in", 27, False), Column("Highest in", 27, False)]
    heads = [Column("Measure", 36, False), Column("Gap", 10), *ends]
    return Table("The widest gaps, small slices aside", heads, rows) if rows else None


def _heading(each: Slice) -> Entry:
    return Entry(clipped(each.value, 120) + (" (small)" if each.small else ""))


def _tone(each: Slice, key: str) -> str:
    if key in each.worse_on:
        return "worse"
    return "off" if key in each.miscalibrated_on else "muted" if each.small else ""


def folds_table(evaluation: Evaluation, column: str) -> Table | None:
    spreads = {
        model.name: {each.metric: each for each in model.fold_spreads if each.column == column}
        for model in evaluation.models
    }
    wanted = (*(each.metric for each in evaluation.headlines), *TABLED[evaluation.task])
    keys = [key for key in dict.fromkeys(wanted) if any(key in own for own in spreads.values())]
    if not (keys := keys[: MOST_MEASURES - 1]):
        return None

    folds = max(each.folds for own in spreads.values() for each in own.values())

    def cell(key: str, spread: FoldSpread | None) -> Entry:
        if spread is None:
            return Entry(DASH, tone="muted")
        text = f"{shown(key, spread.mean)} ± {shown(key, spread.sd)}"
        some = f" ({spread.folds} folds)" if spread.folds < folds else ""
        return Entry(text, interval(key, spread.lowest, spread.highest) + some)

    rows = [
        [Entry(clipped(name, 40)), *(cell(key, own.get(key)) for key in keys)]
        for name, own in spreads.items()
    ]
    note = (
        "The mean ± the standard deviation, and beneath them the range. Folds share training "
        "rows, so the spread is no standard error."
    )
    return Table(
        f"Mean and spread over {folds} folds", columns("Model", 13, *map(title_of, keys)), rows, note
    )
