"""Prepare charts and matrices for the page, with their pictures, labels and shades."""

import base64
from dataclasses import dataclass

from reportgen.plots.chart import Chart, Dots, Line, Mark
from reportgen.plots.draw import Drawing, Frame, draw, draw_strip
from reportgen.plots.matrices import Matrix, Square
from reportgen.render.text import clipped, width

SHADES = 8
MOST_CLASSES_AT_HALF_WIDTH = 5
LONGEST_NAME_AT_HALF_WIDTH = 20


@dataclass(frozen=True)
class Key:
    """One item of a legend."""

    label: str
    shape: str
    colour: str


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    picture: str
    """The SVG as a data URI."""
    x_title: str
    y_title: str
    x_labels: list[tuple[float, str]]
    """Each with its place, in percent of the picture from the left."""
    y_labels: list[tuple[float, str]]
    legend: list[Key]
    named_rows: bool
    frame: Frame
    half: bool


@dataclass(frozen=True)
class Grid:
    """A matrix as a table. Where names would not fit over the columns, numbers stand for them."""

    matrix: Matrix
    half: bool
    dense: bool
    long_numbers: bool
    column_names: list[str]
    rows: list[tuple[str, list[tuple[Square, str]]]]
    """A row's name, then each square with its CSS classes."""


def figure(chart: Chart, *, half: bool = True) -> Figure:
    return _figure(chart, draw(chart, wide=not half), half)


def strip(chart: Chart) -> Figure:
    return _figure(chart, draw_strip(chart), False)


def _key_shape(mark: Mark) -> str:
    if isinstance(mark, Line):
        return mark.pen.dash + " thin" * (mark.pen.width < 1)
    if isinstance(mark, Dots):
        return f"dot {mark.pen.shape}"
    return type(mark).__name__.lower() + " outlined" * (mark.pen.dash != "solid")


def _figure(chart: Chart, drawing: Drawing, half: bool) -> Figure:
    frame = drawing.frame
    legend: dict[str, Key] = {}
    for mark in chart.marks:
        is_empty = isinstance(mark, Line) and all(y is None for y in mark.y)
        if mark.label and not is_empty:
            legend.setdefault(mark.label, Key(clipped(mark.label, 34), _key_shape(mark), mark.pen.colour))
    return Figure(
        title=chart.title,
        caption=chart.caption,
        picture="data:image/svg+xml;base64," + base64.b64encode(drawing.svg).decode(),
        x_title=chart.x.title,
        y_title=chart.y.title,
        x_labels=[(frame.left(place), text) for place, text in chart.x.ticks],
        y_labels=[(frame.top(place), clipped(text, 60)) for place, text in chart.y.ticks],
        legend=list(legend.values()),
        named_rows=chart.named_rows,
        frame=frame,
        half=half,
    )


def grid(matrix: Matrix) -> Grid:
    size = len(matrix.classes)
    longest = max(len(square.text) for row in matrix.squares for square in row)
    names_fit = size == 2 or max(map(width, matrix.classes)) <= LONGEST_NAME_AT_HALF_WIDTH
    half = size <= MOST_CLASSES_AT_HALF_WIDTH and size * longest <= 32 and names_fit
    room = (36 if half else 90) // size
    words_fit = all(width(word) <= room for label in matrix.classes for word in label.split())
    numbered = size > 2 and not (words_fit and max(map(width, matrix.classes)) <= 2 * room)
    names = [clipped(label, 48 if size <= 6 else 26) for label in matrix.classes]
    rows = []
    for place, (name, squares) in enumerate(zip(names, matrix.squares, strict=True), 1):
        label = f"{name}\N{LEFT-TO-RIGHT MARK}\N{NO-BREAK SPACE}({place})" if numbered else name
        rows.append((label, _shaded(squares)))
    if matrix.elsewhere:
        rows.append(("Any other class", _shaded(matrix.elsewhere)))
    if matrix.unanswered:
        rows.append(("No answer", _shaded(matrix.unanswered)))
    column_names = [f"({place})" for place in range(1, size + 1)] if numbered else names
    return Grid(matrix, half, size > 10, longest > 9, column_names, rows)


def _shaded(squares: list[Square]) -> list[tuple[Square, str]]:
    return [(each, f"{_shade(each.share)} {'right' if each.on_diagonal else 'wrong'}") for each in squares]


def _shade(share: float) -> str:
    # The square root keeps errors of a few percent visible beside a diagonal near 100%.
    return f"shade{min(SHADES - 1, int(max(share, 0) ** 0.5 * SHADES))}"
