"""A chart or a matrix in; what the page needs to set it out: a picture, placed labels, shades."""

import base64
from dataclasses import dataclass

from reportgen.plots.chart import Chart, Line
from reportgen.plots.draw import Frame, draw
from reportgen.plots.matrices import Matrix
from reportgen.render.text import clipped, width

SHADES = 8
MOST_CLASSES_AT_HALF_WIDTH = 5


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


@dataclass(frozen=True)
class Grid:
    """A matrix as a table. Where names would not fit over the columns, numbers stand for them."""

    matrix: Matrix
    half: bool
    dense: bool
    column_names: list[str]
    rows: list[tuple[str, list[tuple[str, str, str]]]]
    """A row's name, then the text, the note and the CSS classes of each square."""


def figure(chart: Chart) -> Figure:
    drawing = draw(chart)
    frame = drawing.frame
    legend = []
    for mark in chart.marks:
        if mark.label:
            shape = mark.pen.dash if isinstance(mark, Line) else type(mark).__name__.lower()
            dashed = shape == "bars" and mark.pen.dash != "solid"
            legend.append(Key(clipped(mark.label, 34), shape + " outlined" * dashed, mark.pen.colour))
    return Figure(
        title=chart.title,
        caption=chart.caption,
        picture="data:image/svg+xml;base64," + base64.b64encode(drawing.svg).decode(),
        x_title=chart.x.title,
        y_title=chart.y.title,
        x_labels=[(frame.left(place), text) for place, text in chart.x.ticks],
        y_labels=[(frame.top(place), clipped(text, 60)) for place, text in chart.y.ticks],
        legend=legend,
        named_rows=chart.named_rows,
        frame=frame,
    )


def grid(matrix: Matrix) -> Grid:
    size = len(matrix.classes)
    longest = max(len(square.text) for row in matrix.squares for square in row)
    half = size <= MOST_CLASSES_AT_HALF_WIDTH and size * longest <= 32
    room = (36 if half else 90) // size
    words_fit = all(width(word) <= room for label in matrix.classes for word in label.split())
    numbered = size > 2 and not (words_fit and max(map(width, matrix.classes)) <= 2 * room)
    names = [clipped(label, 48 if size <= 6 else 26) for label in matrix.classes]
    rows = []
    for place, (name, squares) in enumerate(zip(names, matrix.squares, strict=True), 1):
        cells = [
            (each.text, each.note, _shade(each.share) + " diagonal" * each.on_diagonal) for each in squares
        ]
        rows.append((f"{name}\N{LEFT-TO-RIGHT MARK}\N{NO-BREAK SPACE}({place})" if numbered else name, cells))
    column_names = [f"({place})" for place in range(1, size + 1)] if numbered else names
    return Grid(matrix, half, size > 10, column_names, rows)


def _shade(share: float) -> str:
    # The square root keeps errors of a few percent visible beside a diagonal near 100%.
    return f"shade{min(SHADES - 1, int(max(share, 0) ** 0.5 * SHADES))}"
