"""Build the Probabilities section, on how well the probabilities are calibrated."""

from reportgen.evaluation import Evaluation, Model, Reliability, ScoreBand
from reportgen.formatting import amount, named, number, percent, score
from reportgen.plots.common import candidate_first, detailed_models, of_model, reweighted_note, value_of
from reportgen.plots.distributions import probability_histogram
from reportgen.plots.matrices import mean_probability_matrix
from reportgen.plots.reliability import (
    class_reliability_chart,
    overlaid_reliability_chart,
    reliability_chart,
    reliability_of,
    shown_bands,
)
from reportgen.render.figures import MOST_CLASSES_AT_HALF_WIDTH
from reportgen.render.measures import DASH, family, measure_tables, metrics_by_model
from reportgen.render.parts import Entry, Paragraph, Part, Section, Table, columns, entries, missing


def probabilities_section(evaluation: Evaluation) -> Section:
    calibrated = [(model, found) for model in evaluation.models if (found := reliability_of(model))]
    if not calibrated:
        text = (
            "Calibration needs probabilities or logits. Give them with --score, and --score-type if need be."
        )
        return Section("probabilities", "Probabilities", missing(text))
    reliabilities = {each.name: found for each, found in calibrated}
    models = detailed_models(evaluation, (each for each, _ in calibrated))
    detailed = [(each, reliabilities[each.name]) for each in models]
    model = candidate_first(evaluation, models)[0]
    reliability = reliabilities[model.name]
    figures: list[Part | None] = [
        overlaid_reliability_chart(evaluation),
        *(reliability_chart(evaluation, *each) for each in detailed),
        class_reliability_chart(evaluation, model),
    ]
    means = mean_probability_matrix(evaluation, model, model.class_means) if model.class_means else None
    small_means = means if len(evaluation.classes) <= MOST_CLASSES_AT_HALF_WIDTH else None
    parts: list[Part | None] = [*filter(None, [*figures, small_means])]
    if len(parts) % 2:  # otherwise the histograms under Data stand for it
        parts.append(probability_histogram(evaluation, model, reliability))
    parts += [
        None if small_means else means,
        *measure_tables(
            "Measures of the probabilities", metrics_by_model(evaluation), family("Probabilities")
        ),
        *(_recalibration(evaluation, each) for each, _ in calibrated),
        *(_band_table(evaluation, *each) for each in detailed),
    ]
    top_label = {each.name: each.top_label_metrics for each, _ in calibrated}
    top_keys = ("calibration_slope", "calibration_intercept", "observed_expected_ratio", "spiegelhalter_z")
    parts += measure_tables("The top probability against being right", top_label, top_keys)
    return Section("probabilities", "Probabilities", parts)


def _recalibration(evaluation: Evaluation, model: Model) -> Paragraph | None:
    fit = model.recalibration
    log_loss, brier = value_of(model.metrics, "log_loss"), value_of(model.metrics, "brier")
    whom = f" {named(model.name, 40)}" if len(evaluation.models) > 1 else ""
    if log_loss is None or brier is None:
        return None
    if fit is None:
        sample = evaluation.provenance.settings.tune_on
        whose = whom and f" of{whom}"
        return (
            Paragraph(f"No recalibration{whose} could be fitted on {named(sample, 40)}.") if sample else None
        )
    if fit.temperature is not None:
        how = f"dividing the logits by a temperature of {number(fit.temperature)}"
    elif fit.slope is not None and fit.intercept is not None:
        sign = "−" if fit.slope < 0 else "+"
        how = f"Platt scaling, sigmoid({number(fit.intercept)} {sign} {number(abs(fit.slope))} × logit),"
    else:
        return None
    opening = f"Recalibrating{whom} by {how}"
    if fit.fitted_on is not None:
        return Paragraph(
            f"{opening} takes the log loss from {number(log_loss)} to {number(fit.log_loss)} and the Brier "
            f"score from {number(brier)} to {number(fit.brier)}. It was fitted on the sample "
            f"{named(fit.fitted_on, 40)} and is judged on these rows, so there is no optimism to take off."
        )
    if fit.log_loss_optimism is None:
        if number(log_loss) == number(fit.log_loss):
            return Paragraph(f"{opening} would gain next to nothing, even on these same rows.")
        return Paragraph(
            f"{opening} takes the log loss from {number(log_loss)} to {number(fit.log_loss)} on the rows "
            "that it was fitted on. On other rows it would gain less, and perhaps nothing."
        )
    expected = fit.log_loss + fit.log_loss_optimism
    if not _gains(log_loss, expected):
        gain = "nothing" if expected >= log_loss else "next to nothing"
        return Paragraph(
            f"{opening} would gain {gain}, once the optimism of fitting it on these rows is taken off."
        )
    change = f"the log loss from {number(log_loss)} to {number(expected)}"
    if fit.brier_optimism is not None and _gains(brier, after := fit.brier + fit.brier_optimism):
        change += f" and the Brier score from {number(brier)} to {number(after)}"
    return Paragraph(
        f"{opening} would take {change}, with the optimism of fitting it on these rows taken off."
    )


def _gains(loss: float, after: float) -> bool:
    return after < loss and number(after) != number(loss)


def _band_table(evaluation: Evaluation, model: Model, reliability: Reliability) -> Table:
    bands, is_tested = shown_bands(reliability), bool(reliability.tested_bands)
    observed = "Truly positive" if evaluation.task == "binary" else "Predicted rightly"
    heads = columns(
        "Probability", 16, "Rows", "Mean probability", observed, "95% interval", "Observed / expected"
    )
    note = "These are the ten equal bins of ECE, without the empty ones."
    if is_tested:
        note = "These are the bands that were tested. They follow the rows, and are not the bins of ECE."
    if any(band.off for band in bands):
        note += " A band marked * is clearly and materially off, alone or as part of a tail."
    reasons = dict.fromkeys(band.observed.reason for band in bands if band.observed.low is None)
    note += "".join(f" Where an interval is missing: {reason.rstrip('.')}." for reason in reasons if reason)
    rows = [_band_row(band) for band in bands]
    return Table(of_model("Score bands", evaluation, model), heads, rows, note + reweighted_note(evaluation))


def _band_row(band: ScoreBand) -> list[Entry]:
    seen, digits = band.observed, 2 if band.mean_score < 0.02 else 1
    rate = "undefined" if seen.value is None else percent(seen.value, digits)
    bounds = DASH
    if seen.low is not None and seen.high is not None:
        bounds = f"{percent(seen.low, digits)} to {percent(seen.high, digits)}"
    ratio = (
        "undefined" if seen.value is None or not band.mean_score else number(seen.value / band.mean_score, 2)
    )
    span = f"{score(band.lower)} to {score(band.upper)}"
    return [
        *entries(span, amount(band.rows), percent(band.mean_score, digits), rate, bounds),
        Entry(ratio, tone="off" if band.off else ""),
    ]
