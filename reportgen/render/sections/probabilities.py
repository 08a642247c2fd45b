"""Build the Probabilities section, on how well the probabilities are calibrated."""

from reportgen.evaluation import Evaluation, Model, Reliability
from reportgen.formatting import amount, named, number, percent, score
from reportgen.plots.common import MOST_DETAILED_MODELS, of_model, value_of
from reportgen.plots.distributions import probability_histogram
from reportgen.plots.matrices import mean_probability_matrix
from reportgen.plots.reliability import (
    class_reliability_chart,
    overlaid_reliability_chart,
    reliability_chart,
    reliability_of,
)
from reportgen.render.figures import MOST_CLASSES_AT_HALF_WIDTH
from reportgen.render.measures import family, measure_tables, metrics_by_model
from reportgen.render.parts import Paragraph, Part, Section, Table, columns, entries, missing


def probabilities_section(evaluation: Evaluation) -> Section:
    calibrated = [(model, found) for model in evaluation.models if (found := reliability_of(model))]
    if not calibrated:
        text = (
            "Calibration needs probabilities or logits. Give them with --score, and --score-type if need be."
        )
        return Section("probabilities", "Probabilities", missing(text))
    detailed = calibrated[:MOST_DETAILED_MODELS]
    model, reliability = detailed[0]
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
    if fit is None or log_loss is None or brier is None:
        return None
    if fit.temperature is not None:
        how = f"dividing the logits by a temperature of {number(fit.temperature)}"
    elif fit.slope is not None and fit.intercept is not None:
        sign = "−" if fit.slope < 0 else "+"
        how = f"Platt scaling, sigmoid({number(fit.intercept)} {sign} {number(abs(fit.slope))} × logit),"
    else:
        return None
    whom = f" {named(model.name, 40)}" if len(evaluation.models) > 1 else ""
    if (number(log_loss), number(brier)) == (number(fit.log_loss), number(fit.brier)):
        return Paragraph(f"Recalibrating{whom} by {how} would gain next to nothing, even on these same rows.")
    return Paragraph(
        f"Recalibrating{whom} by {how} would take the log loss from {number(log_loss)} to "
        f"{number(fit.log_loss)} and the Brier score from {number(brier)} to {number(fit.brier)}. "
        "The correction was fitted on these same rows, so confirm the gain on others."
    )


def _band_table(evaluation: Evaluation, model: Model, reliability: Reliability) -> Table:
    rows = []
    for band in reliability.bands:
        seen, digits = band.observed, 2 if band.mean_score < 0.02 else 1
        rate = f"undefined: {seen.reason}" if seen.value is None else percent(seen.value, digits)
        bounds = (
            ""
            if seen.low is None or seen.high is None
            else f"{percent(seen.low, digits)} to {percent(seen.high, digits)}"
        )
        span = f"{score(band.lower)} to {score(band.upper)}"
        rows.append(entries(span, amount(band.rows), percent(band.mean_score, digits), rate, bounds))
    observed = "Truly positive" if evaluation.task == "binary" else "Predicted rightly"
    heads = columns("Probability", 20, "Rows", "Mean probability", observed, "95% interval")
    return Table(of_model("Score bands", evaluation, model), heads, rows)
