"""Describe what a figure shows in plain numbers and words, ready for `draw`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.formatting import MINUS, round_step
from reportgen.plots.theme import Pen

Values = Sequence[float | None]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    sqrt_scale: bool = False
    """Distances follow the square root, which spreads out what lies near the low end."""


@dataclass(frozen=True)
class Line:
    """A null breaks the line. A mark without a label stays out of the legend."""

    label: str
    x: Values
    y: Values
    pen: Pen


@dataclass(frozen=True)
class Band:
    label: str
    x: Values
    low: Values
    high: Values
    pen: Pen


@dataclass(frozen=True)
class Bars:
    label: str
    edges: Sequence[float]
    heights: Sequence[float]
    pen: Pen


@dataclass(frozen=True)
class Dots:
    label: str
    x: Values
    y: Values
    pen: Pen
    radius: float = 2.8


Mark = Line | Band | Bars | Dots


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    named_rows: bool = False
    """The y ticks are names, one a row, as in a forest plot."""
    row_height: float = 13
    """Of a named row, in points."""


def axis(title: str, low: float = 0, high: float = 1, *, percent: bool = False, widen: bool = True) -> Axis:
    """An axis with at most six round ticks; `widen` moves its ends out to the nearest of them."""
    low, high = (min(max(end, -1e300), 1e300) for end in (low, high))  # so that their distance is finite
    if high - low <= max(1e-12 * max(abs(low), abs(high)), 1e-300):
        margin = abs(low) / 10 if abs(low) > 1e-290 else 1
        low, high = (low - margin if low else 0), high + margin
    factor, exponent = round_step(high - low, 5)
    step = factor * 10.0**exponent
    if widen:
        low, high = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    places = [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return Axis(title, low, high, tuple((place, _tick_text(place, percent)) for place in places))


def probability_axis(title: str, *, rare: bool, percent: bool = False) -> Axis:
    """From 0 to 1. On an even scale, all that matters for a rare event would lie in the first millimetres."""
    if not rare:
        return axis(title, percent=percent)
    ticks = tuple((place, _tick_text(place, percent)) for place in (0, 0.01, 0.05, 0.2, 0.5, 1))
    return Axis(f"{title} (square-root scale)", 0, 1, ticks, sqrt_scale=True)


def axis_over(title: str, values: Iterable[float | None], *, percent: bool = False) -> Axis:
    known = [value for value in values if value is not None] or [0, 1]
    return axis(title, min(known), max(known), percent=percent)


def _tick_text(value: float, percent: bool) -> str:
    if percent:
        return f"{value * 100:.6g}%".replace("-", MINUS)
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < size * 1000:
            return f"{value / size:.6g}{suffix}".replace("-", MINUS)
    return f"{value:.6g}".replace("-", MINUS)


def vertical_line(label: str, x: float, across: Axis, pen: Pen) -> Line:
    return Line(label, [x, x], [across.low, across.high], pen)


def segments(ends: Iterable[tuple[float | None, float | None]]) -> list[float | None]:
    """One coordinate of many separate strokes, so that they cost a single path."""
    return [value for start, end in ends for value in (start, end, None)]
