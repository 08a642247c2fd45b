"""Chart how the measures change with the threshold, the prevalence and an equivocal zone."""

from reportgen.evaluation import Evaluation, Model
from reportgen.formatting import number, percent
from reportgen.model_options import threshold_text
from reportgen.plots import theme
from reportgen.plots.chart import (
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    axis,
    axis_over,
    probability_axis,
    vertical_line,
)
from reportgen.plots.common import (
    by_model,
    decision_name,
    is_rare,
    label_of,
    of_model,
    pen_of,
    positive_share,
    score_name,
    value_of,
)

PLOTTED_MEASURES = {"recall": "Recall", "precision": "Precision", "specificity": "Specificity", "f1": "F1"}


def measures_chart(evaluation: Evaluation, model: Model) -> Chart | None:
    table = model.threshold_table
    if table is None or not table.thresholds:
        return None
    y = axis("Value of the measure")
    marks: list[Mark] = [
        Line(title, table.thresholds, table.measures[key], theme.series_pen(index))
        for index, (key, title) in enumerate(PLOTTED_MEASURES.items())
    ]
    caption = f"A {'lower' if model.is_reversed else 'higher'} threshold gives up recall for specificity."
    best = next((best for best in model.best_thresholds if best.measure == "f1"), None)
    if best and best.printed is not None:
        caption = f"On these rows F1 peaks at a threshold of {threshold_text(best.printed)}."
        if (expected := best.cross_fitted.get("f1")) is not None:
            caption += f" On other rows, expect {number(expected)} there."
        if (own := value_of(model.metrics, "f1")) is not None:
            caption += f" The model’s own decisions give {number(own)}."
    title = of_model("Measures against threshold", evaluation, model)
    x = threshold_axis(evaluation, model, table.thresholds)
    return Chart(title, caption, x, y, [*marks, *own_threshold(model, y)])


def prevalence_chart(evaluation: Evaluation) -> Chart | None:
    """With several models, PPV and NPV share each model's pen: one rises and the other falls."""
    models = [m for m in evaluation.models if any(curve.x for curve in m.prevalence_curves.values())]
    if not models:
        return None
    stated, several = evaluation.provenance.settings.prevalence, len(evaluation.models) > 1
    marks: list[Mark] = []
    for model in models:
        for place, (key, curve) in enumerate(each for each in model.prevalence_curves.items() if each[1].x):
            label = ("" if place else model.name) if several else key.upper()
            pen = pen_of(evaluation, model) if several or key == "ppv" else theme.ORANGE
            marks.append(Line(label, curve.x, curve.y, pen))
    y = axis("Predictive value", percent=True)
    before = evaluation.rows.sample_prevalence
    sampled = positive_share(evaluation) if before is None else before
    marks.append(vertical_line("This sample", sampled, y, theme.REFERENCE))
    if stated is not None:
        marks.append(vertical_line("Stated", stated, y, theme.SECOND_REFERENCE))
    x = probability_axis("Prevalence", rare=is_rare(evaluation), percent=True)
    return Chart("Predictive values against prevalence", _prevalence_caption(evaluation, models), x, y, marks)


def _prevalence_caption(evaluation: Evaluation, models: list[Model]) -> str:
    stated = evaluation.provenance.settings.prevalence
    at = positive_share(evaluation) if stated is None else stated
    ppv, npv = ("precision", "npv") if stated is None else ("ppv_at_prevalence", "npv_at_prevalence")

    def values(key: str) -> str:
        found = [(model, value_of(model.metrics, key)) for model in models]
        return by_model(evaluation, [(m, "undefined" if v is None else percent(v)) for m, v in found])

    caption = f"At the {'sample’s' if stated is None else 'stated'} prevalence of {percent(at)}, "
    if len(evaluation.models) > 1:
        return f"{caption}precision (PPV, rising) is {values(ppv)}. NPV falls."
    caption += f"precision (PPV) is {values(ppv)} and NPV is {values(npv)}."
    return f"{caption} Rarer positives make a flag less trustworthy."


def equivocal_chart(evaluation: Evaluation) -> Chart | None:
    marks: list[Line | Dots] = []
    phrases = []
    for model in evaluation.models:
        curve, pen = model.equivocal_curve, pen_of(evaluation, model)
        if curve is None or len(curve.x) < 2:
            continue
        marks.append(Line(label_of(evaluation, model, "As the zone widens"), curve.x, curve.y, pen))
        points = list(zip(curve.x, curve.y, strict=True))
        rate, accuracy = (value_of(model.metrics, f"reportable_{key}") for key in ("rate", "accuracy"))
        if rate is None or accuracy is None:
            rate, accuracy = min(points, key=lambda point: abs(point[0] - 0.8))
        elif len(evaluation.models) > 1:
            marks.append(Dots("", [rate], [accuracy], pen))
        else:
            marks.append(Dots("Stated zone", [rate], [accuracy], theme.INK))
        phrases.append((model, f"{percent(accuracy)} on the surest {percent(rate)} of rows"))
    if not phrases:
        return None
    stated = all(value_of(model.metrics, "reportable_accuracy") is not None for model, _ in phrases)
    accuracies = by_model(evaluation, phrases)
    caption = f"Outside the stated zone, accuracy is {accuracies}" if stated else f"Accuracy is {accuracies}"
    if len(evaluation.models) == 1:
        widest, overall = max(points)
        caption += f", against {percent(overall)} on {'all' if widest == 1 else percent(widest)}"
    lowest = min(value for mark in marks for value in mark.y if value is not None)
    y = axis_over("Accuracy on those rows", [lowest * 0.99, 1], percent=True)
    return Chart("Equivocal zone", caption + ".", axis("Share of rows decided", percent=True), y, marks)


def threshold_axis(evaluation: Evaluation, model: Model, thresholds: list[float]) -> Axis:
    scale = score_name(model)
    if scale == "Probability":
        return probability_axis("Threshold", rare=is_rare(evaluation))
    if model.is_reversed:
        return axis_over("Threshold (this score or less is flagged)", thresholds)
    return axis_over("Threshold (logit)" if scale == "Logit" else "Threshold (score)", thresholds)


def own_threshold(model: Model, across: Axis) -> list[Line]:
    if model.threshold is None:
        return []
    return [vertical_line(decision_name(model), model.threshold, across, theme.SECOND_REFERENCE)]
