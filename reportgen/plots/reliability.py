"""Chart observed rates against predicted probabilities, as reliability diagrams."""

from reportgen.evaluation import Evaluation, Model, Reliability, ScoreBand
from reportgen.formatting import number
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Band, Chart, Dots, Line, Mark, axis, probability_axis, segments
from reportgen.plots.common import (
    MOST_COLOURED_CLASSES,
    by_model,
    is_rare,
    of_model,
    pen_of,
    value_of,
    weakest_classes,
)

PERFECT = Line("Perfect", [0, 1], [0, 1], theme.REFERENCE)


def reliability_of(model: Model) -> Reliability | None:
    return model.view.reliability if model.view else model.top_label


def shown_bands(reliability: Reliability) -> list[ScoreBand]:
    """Those that were tested. Format 1 has only the bins of ECE."""
    return reliability.tested_bands or reliability.bands


def reliability_chart(evaluation: Evaluation, model: Model, reliability: Reliability) -> Chart:
    """One model's isotonic curve with its band and binned points."""
    curve, bands, pen = reliability.curve, shown_bands(reliability), pen_of(evaluation, model)
    marks: list[Mark] = []
    if curve.low and curve.high:
        marks.append(Band("95% band", curve.x, curve.low, curve.high, pen))
    means = [band.mean_score for band in bands]
    intervals = segments((band.observed.low, band.observed.high) for band in bands)
    marks += [
        Line("Isotonic fit", curve.x, curve.y, pen),
        PERFECT,
        Line("", segments(zip(means, means, strict=True)), intervals, theme.Pen(theme.INK.colour, width=0.5)),
        Dots("Score bands", means, [band.observed.value for band in bands], theme.INK, 2.2),
        *_rings(bands),
    ]
    binary = evaluation.task == "binary"
    title = of_model(
        "Reliability diagram" if binary else "Reliability of the top probability", evaluation, model
    )
    caption = model.captions.get(
        "reliability", "Each dot is a score band. Below the diagonal, the probabilities run too high."
    )
    return Chart(title, caption, *reliability_axes(evaluation), marks)


def overlaid_reliability_chart(evaluation: Evaluation) -> Chart | None:
    curves = [(model, own.curve) for model in evaluation.models if (own := reliability_of(model))]
    if len(curves) < 2:
        return None
    lines = [Line(model.name, curve.x, curve.y, pen_of(evaluation, model)) for model, curve in curves]
    errors = [(m, _ece(m, ece)) for m, _ in curves if (ece := value_of(m.metrics, "ece")) is not None]
    caption = f"The calibration error (ECE) is {by_model(evaluation, errors) or 'undefined'}."
    return Chart("Reliability of the models", caption, *reliability_axes(evaluation), [*lines, PERFECT])


def _ece(model: Model, ece: float) -> str:
    perfect = value_of(model.metrics, "ece_if_calibrated")
    return number(ece) if perfect is None else f"{number(ece)} ({number(perfect)} if perfect)"


def _rings(bands: list[ScoreBand]) -> list[Dots]:
    off = [band for band in bands if band.off]
    x, y = [band.mean_score for band in off], [band.observed.value for band in off]
    return [Dots("Clearly off", x, y, theme.ALARM, 4.8)] if off else []


def reliability_axes(evaluation: Evaluation) -> tuple[Axis, Axis]:
    observed = "Observed share of positives" if evaluation.task == "binary" else "Share predicted rightly"
    rare = is_rare(evaluation)
    return probability_axis("Predicted probability", rare=rare), probability_axis(observed, rare=rare)


def class_reliability_chart(evaluation: Evaluation, model: Model) -> Chart | None:
    views = {label: view.reliability for label, view in model.class_views.items() if view.reliability}
    if not views:
        return None
    # The colours go first to the classes that the caption can be about.
    off = [label for label, own in views.items() if any(band.off for band in own.tested_bands)]
    by_need = dict.fromkeys([*off, *(label for label in weakest_classes(model, "roc_auc") if label in views)])
    coloured = [label for label in views if label in list(by_need)[:MOST_COLOURED_CLASSES]]
    marks: list[Mark] = [
        Line("Other classes", own.curve.x, own.curve.y, theme.BACKGROUND)
        for label, own in views.items()
        if label not in coloured
    ]
    marks += [
        Line(label, views[label].curve.x, views[label].curve.y, theme.series_pen(index))
        for index, label in enumerate(coloured)
    ]
    marks += [PERFECT, *_rings([band for own in views.values() for band in own.tested_bands])]
    caption = model.captions.get(
        "class_reliability",
        "Each curve is one class against the rest. Below the diagonal, it is expected too often.",
    )
    x, y = axis("Predicted probability of the class"), axis("Observed share of the class")
    return Chart(of_model("Reliability by class", evaluation, model), caption, x, y, marks)
