"""An evaluation in; reliability diagrams out."""

from reportgen.evaluation import Evaluation, Model, Reliability, ScoreBand
from reportgen.formatting import counted, named, percent
from reportgen.plots import theme
from reportgen.plots.chart import Band, Chart, Dots, Line, Mark, axis, segments
from reportgen.plots.reading import about, coloured_classes, sentence

PERFECT = Line("Perfect", [0, 1], [0, 1], theme.REFERENCE)


def reliability_of(model: Model) -> Reliability | None:
    return model.view.reliability if model.view else model.top_label


def reliability_chart(evaluation: Evaluation, model: Model, reliability: Reliability) -> Chart:
    """One model's isotonic curve with its band and binned points, beside the other models' curves."""
    curve, bands = reliability.curve, reliability.bands
    several = len(evaluation.models) > 1
    pen = theme.series_pen(evaluation.models.index(model))
    marks: list[Mark] = []
    if curve.low and curve.high:
        marks.append(Band("95% band", curve.x, curve.low, curve.high, pen))
    for index, each in enumerate(evaluation.models):
        if own := reliability_of(each):
            label = each.name if several else "Isotonic fit"
            marks.append(Line(label, own.curve.x, own.curve.y, theme.series_pen(index)))
    means = [band.mean_score for band in bands]
    intervals = segments((band.observed.low, band.observed.high) for band in bands)
    marks += [
        PERFECT,
        Line("", segments(zip(means, means, strict=True)), intervals, theme.Pen(theme.INK.colour, width=0.5)),
        Dots("Score bands", means, [band.observed.value for band in bands], theme.INK, 2.2),
    ]
    binary = evaluation.task == "binary"
    return Chart(
        "Reliability diagram" if binary else "Reliability of the top probability",
        sentence(about(evaluation, model) + _band_caption(bands, "positive" if binary else "right")),
        axis("Predicted probability"),
        axis("Observed share of positives" if binary else "Share predicted rightly"),
        marks,
    )


def class_reliability_chart(model: Model) -> Chart | None:
    views = {label: view.reliability for label, view in model.class_views.items() if view.reliability}
    shown = [label for label in coloured_classes(model) if label in views]
    if not shown:
        return None
    lines = [
        Line(label, views[label].curve.x, views[label].curve.y, theme.series_pen(index))
        for index, label in enumerate(shown)
    ]
    # Squared, or the crowd of rows near 0 that every class has would always win.
    label, band = max(
        ((label, band) for label in shown for band in views[label].bands),
        key=lambda pair: pair[1].rows * _gap(pair[1]) ** 2,
    )
    caption = (
        f"The weightiest gap is in {named(label, 30)}: where its probability averages "
        f"{percent(band.mean_score)}, it is the true class in {percent(band.observed.value or 0)} of rows."
    )
    x, y = axis("Predicted probability of the class"), axis("Observed share of the class")
    return Chart("Reliability by class", caption, x, y, [*lines, PERFECT])


def _gap(band: ScoreBand) -> float:
    return 0 if band.observed.value is None else abs(band.observed.value - band.mean_score)


def _band_caption(bands: list[ScoreBand], outcome: str) -> str:
    off = [
        band
        for band in bands
        if band.observed.low is not None
        and band.observed.high is not None
        and not band.observed.low <= band.mean_score <= band.observed.high
    ]
    if not off:
        return "in every score band, the interval of the observed rate reaches the diagonal."
    worst = max(off, key=lambda band: band.rows * _gap(band))
    return (
        f"the interval misses the diagonal in {len(off)} of {counted(len(bands), 'score band')}. Where the "
        f"model says {percent(worst.mean_score)}, {percent(worst.observed.value or 0)} are {outcome}."
    )
