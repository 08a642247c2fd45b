"""Chart each model's interval for a headline measure against the no-skill value."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.evaluation import Estimate, Evaluation, Headline, Model
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Band, Chart, Dots, Line, Mark, axis_over, vertical_line
from reportgen.plots.common import pen_of

IDEALS = {Direction.ONE: 1, Direction.ZERO: 0}


def gauge(evaluation: Evaluation, headline: Headline, models: Sequence[Model]) -> Chart | None:
    measure, baseline = CATALOGUE.get(headline.metric), headline.baseline
    estimates = [model.metrics.get(headline.metric, Estimate(value=None)) for model in models]
    if measure is None or all(each.value is None for each in estimates):
        return None
    ideal = IDEALS.get(measure.direction)
    values = [0, baseline, ideal, *(end for each in estimates for end in (each.value, each.low, each.high))]
    # A score is shown out of 1, unless it would vanish there. A loss has a scale of its own.
    largest = max(value for value in values if value is not None)
    if measure.direction is Direction.HIGHER and measure.range[1] == 1 and not 0 < largest < 0.2:
        values.append(1)
    x = axis_over("", values)
    x = replace(x, ticks=(x.ticks[0], x.ticks[-1]))
    y = Axis("", 0, max(len(models), 2), ())

    marks: list[Mark] = []
    worst = {Direction.HIGHER: x.low, Direction.LOWER: x.high}.get(measure.direction)
    if baseline is not None and worst is not None:
        marks.append(Band("", [worst, baseline], [y.low] * 2, [y.high] * 2, theme.INK))
        marks.append(vertical_line("", baseline, y, replace(theme.INK, width=0.7)))
    elif ideal is not None:
        marks.append(vertical_line("Ideal", ideal, y, theme.SECOND_REFERENCE))
    for index, (model, estimate) in enumerate(zip(models, estimates, strict=True)):
        row, pen = (
            (y.high + len(models) - 1) / 2 - index,
            replace(pen_of(evaluation, model), dash="solid", width=1.6),
        )
        marks.append(Line("", [x.low, x.high], [row, row], theme.BACKGROUND))
        marks.append(Line("", [estimate.low, estimate.high], [row, row], pen))
        marks.append(Dots("", [estimate.value], [row], pen, 3.2 if len(models) == 1 else 2.5))
    return Chart(measure.title, "", x, y, marks)
