"""Chart estimates that follow each other in time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from reportgen.evaluation import Estimate
from reportgen.plots.chart import Axis, Chart, Dots, Line, Mark, axis_over, segments
from reportgen.plots.theme import Pen

MOST_LABELS = 4


class Series(NamedTuple):
    label: str
    estimates: Sequence[Estimate | None]
    """One for each step. A null, or an undefined value, breaks the line."""
    pen: Pen


def timeline_chart(
    title: str, caption: str, steps: Sequence[str], series: Sequence[Series], *, x_title: str, y_title: str
) -> Chart:
    """The steps are evenly spaced, and their labels short, as dates are. The last always has its label."""
    marks: list[Mark] = []
    heights: list[float | None] = []
    for index, (label, estimates, pen) in enumerate(series):
        x = [at + (index - (len(series) - 1) / 2) * 0.08 for at in range(len(steps))]
        filled = [each or Estimate(value=None) for each in estimates]
        values, bounds = [each.value for each in filled], segments((each.low, each.high) for each in filled)
        marks += [
            Line("", x, values, replace(pen, width=1)),
            Line("", segments(zip(x, x, strict=True)), bounds, replace(pen, dash="solid", width=0.6)),
            Dots(label, x, values, pen, 2.8 if len(steps) <= 24 else 1.8),
        ]
        heights += [*values, *bounds]
    labelled = range(len(steps) - 1, -1, -math.ceil(len(steps) / MOST_LABELS))
    margin = max(0.5, len(steps) / 10)  # room for half a label
    across = Axis(x_title, -margin, len(steps) - 1 + margin, tuple((at, steps[at]) for at in labelled[::-1]))
    return Chart(title, caption, across, axis_over(y_title, heights), marks)
