"""Chart observed rates against predicted probabilities, as reliability diagrams."""

from reportgen.evaluation import Evaluation, Model, Reliability, ScoreBand
from reportgen.formatting import counted, named, number, percent
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Band, Chart, Dots, Line, Mark, axis, probability_axis, segments
from reportgen.plots.common import by_model, coloured_classes, is_rare, of_model, pen_of, sentence, value_of

PERFECT = Line("Perfect", [0, 1], [0, 1], theme.REFERENCE)


def reliability_of(model: Model) -> Reliability | None:
    return model.view.reliability if model.view else model.top_label


def reliability_chart(evaluation: Evaluation, model: Model, reliability: Reliability) -> Chart:
    """One model's isotonic curve with its band and binned points."""
    curve, bands, pen = reliability.curve, reliability.bands, pen_of(evaluation, model)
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
    ]
    binary = evaluation.task == "binary"
    title = of_model(
        "Reliability diagram" if binary else "Reliability of the top probability", evaluation, model
    )
    caption = sentence(_band_caption(bands, "positive" if binary else "right"))
    return Chart(title, caption, *_axes(evaluation), marks)


def overlaid_reliability_chart(evaluation: Evaluation) -> Chart | None:
    curves = [(model, own.curve) for model in evaluation.models if (own := reliability_of(model))]
    if len(curves) < 2:
        return None
    lines = [Line(model.name, curve.x, curve.y, pen_of(evaluation, model)) for model, curve in curves]
    errors = [(m, number(ece)) for m, _ in curves if (ece := value_of(m.metrics, "ece")) is not None]
    caption = f"The calibration error (ECE) is {by_model(evaluation, errors) or 'undefined'}."
    return Chart("Reliability of the models", caption, *_axes(evaluation), [*lines, PERFECT])


def _axes(evaluation: Evaluation) -> tuple[Axis, Axis]:
    observed = "Observed share of positives" if evaluation.task == "binary" else "Share predicted rightly"
    rare = is_rare(evaluation)
    return probability_axis("Predicted probability", rare=rare), probability_axis(observed, rare=rare)


def class_reliability_chart(evaluation: Evaluation, model: Model) -> Chart | None:
    views = {label: view.reliability for label, view in model.class_views.items() if view.reliability}
    shown = [label for label in coloured_classes(model) if label in views]
    if not shown:
        return None
    lines = [
        Line(label, views[label].curve.x, views[label].curve.y, theme.series_pen(index))
        for index, label in enumerate(shown)
    ]
    observed = [
        (label, band, rate)
        for label in shown
        for band in views[label].bands
        if (rate := band.observed.value) is not None
    ]
    caption = ""
    if observed:
        # Squared, or the crowd of rows near 0 that every class has would always win.
        label, band, rate = max(observed, key=lambda each: each[1].rows * _gap(*each[1:]) ** 2)
        caption = (
            f"The weightiest gap is in {named(label, 30)}: where its probability averages "
            f"{percent(band.mean_score)}, it is the true class in {percent(rate)} of rows."
        )
    x, y = axis("Predicted probability of the class"), axis("Observed share of the class")
    return Chart(of_model("Reliability by class", evaluation, model), caption, x, y, [*lines, PERFECT])


def _gap(band: ScoreBand, rate: float) -> float:
    return abs(rate - band.mean_score)


def _band_caption(bands: list[ScoreBand], outcome: str) -> str:
    off = [
        (band, band.observed.value)
        for band in bands
        if band.observed.value is not None
        and band.observed.low is not None
        and band.observed.high is not None
        and not band.observed.low <= band.mean_score <= band.observed.high
    ]
    if not off:
        return "in every score band, the interval of the observed rate reaches the diagonal."
    worst, rate = max(off, key=lambda each: each[0].rows * _gap(*each))
    return (
        f"the interval misses the diagonal in {len(off)} of {counted(len(bands), 'score band')}. Where the "
        f"model says {percent(worst.mean_score)}, {percent(rate)} are {outcome}."
    )
