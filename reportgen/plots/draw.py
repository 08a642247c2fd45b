"""Draw a chart's shapes as SVG, and work out where its labels go.

This goes straight to matplotlib's SVG renderer: a figure with axes takes some fifty times as long.
The SVG holds no text. The page sets the labels over it, because WeasyPrint lays out SVG text a
letter at a time, which is slow and takes Arabic and Hebrew apart.
"""

# matplotlib has no type hints for its SVG backend.
# mypy: disallow-untyped-calls=False
# ruff: noqa: E402

import io
from dataclasses import dataclass

from reportgen.plots.backend import import_matplotlib

import_matplotlib()

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from reportgen.arrays import Floats
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Band, Bars, Chart, Dots, Line, Mark, Values, segments

# Sizes are in points, as printed.
WIDTH, HEIGHT = 214, 130
WIDE, NAMES_WIDTH = 474, 64
STRIP_WIDTH, NARROW_STRIP_WIDTH, STRIP_ROW = 110, 75, 5
MARGIN = 4
DASH_PATTERNS = {"solid": None, "dashed": [4, 2], "dotted": [1.2, 1.6]}
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@dataclass(frozen=True)
class Frame:
    """Turns data into points from the picture's lower left corner, or into percentages of it."""

    x: Axis
    y: Axis
    width: float
    height: float

    def left(self, x: float) -> float:
        return round(100 * _along(self.x, self.width, [x]).item() / self.width, 2)

    def top(self, y: float) -> float:
        return round(100 - 100 * _along(self.y, self.height, [y]).item() / self.height, 2)

    def points(self, x: Values, y: Values) -> Floats:
        return np.column_stack([_along(self.x, self.width, x), _along(self.y, self.height, y)])


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    frame: Frame


def draw(chart: Chart, *, wide: bool = False) -> Drawing:
    """For half of the page's width, or for all of it."""
    width = WIDE if wide else WIDTH
    if chart.named_rows:
        return _draw(chart, width - NAMES_WIDTH, chart.row_height * len(chart.y.ticks) + 2 * MARGIN)
    return _draw(chart, width, HEIGHT)


def draw_strip(chart: Chart) -> Drawing:
    """For a table cell. Each unit of the y axis is one thin row."""
    rows = chart.y.high - chart.y.low
    return _draw(chart, STRIP_WIDTH if rows <= 3 else NARROW_STRIP_WIDTH, STRIP_ROW * rows + 2 * MARGIN)


def _draw(chart: Chart, width: float, height: float) -> Drawing:
    frame = Frame(chart.x, chart.y, width, height)
    text = io.StringIO()
    with rc_context({"svg.id": None}):  # the one setting of a user's matplotlibrc that would reach the file
        renderer = RendererSVG(width, height, text, metadata=NO_METADATA)
    for mark in (_grid(chart), *chart.marks):
        _draw_mark(renderer, frame, mark)
    renderer.finalize()
    svg = text.getvalue()
    return Drawing(svg[svg.index("<svg") :].encode(), frame)


def _along(axis: Axis, length: float, values: Values) -> Floats:
    halves = np.array(values, dtype=float).clip(axis.low, axis.high) / 2
    fractions = (halves - axis.low / 2) / (axis.high / 2 - axis.low / 2)
    if axis.sqrt_scale:
        fractions = np.sqrt(fractions)
    places: Floats = np.round(MARGIN + fractions * (length - 2 * MARGIN), 1)
    return places


def _grid(chart: Chart) -> Line:
    x, y = chart.x, chart.y
    across = [((x.low, x.high), (place, place)) for place, _ in y.ticks]
    upward = [((place, place), (y.low, y.high)) for place, _ in x.ticks]
    xs, ys = zip(*across, *upward, strict=True)
    return Line("", segments(xs), segments(ys), theme.GRID)


def _draw_mark(renderer: RendererSVG, frame: Frame, mark: Mark) -> None:
    pen = mark.pen
    fill: tuple[float, float, float, float] | None = None
    colour, width, dashes = pen.colour, pen.width, None
    match mark:
        case Line():
            path, dashes = _strokes(frame.points(mark.x, mark.y)), DASH_PATTERNS[pen.dash]
        case Band():
            outline = frame.points([*mark.x, *mark.x[::-1]], [*mark.low, *mark.high[::-1]])
            path, width, fill = _strokes(outline), 0, (*to_rgb(colour), 0.16)
        case Bars():
            heights = [0, *np.repeat(mark.heights, 2), 0]
            path = _strokes(frame.points(np.repeat(mark.edges, 2).tolist(), heights))
            # Of two overlaid histograms one is dark and one pale, or grey would merge them.
            opacity = 0.35 if pen.dash == "solid" else 0.08
            width, dashes, fill = 1, DASH_PATTERNS[pen.dash], (*to_rgb(colour), opacity)
        case Dots() if pen.shape == "ring":
            path, width, fill = _dots(frame.points(mark.x, mark.y), mark.radius - 0.5, pen), 1.1, None
        case Dots():
            path = _dots(frame.points(mark.x, mark.y), mark.radius, pen)
            colour, width, fill = "#ffffff", 0.6, (*to_rgb(colour), 1)
    if not len(path):
        return
    path.should_simplify = False
    context = renderer.new_gc()
    context.set_foreground(colour)
    context.set_linewidth(width)
    context.set_dashes(0, dashes)
    renderer.draw_path(context, path, IdentityTransform(), fill)


def _strokes(points: Floats) -> Path:
    points = _thinned(points)
    known = ~np.isnan(points).any(axis=1)
    continues = np.concatenate([[False], known])[:-1]
    return Path(points[known], np.where(continues, Path.LINETO, Path.MOVETO)[known])


def _thinned(points: Floats) -> Floats:
    """Without the points that lie within half a point of the one before, or inside a level or upright run."""
    if len(points) < 3:
        return points
    cells = np.round(points * 2)
    points = points[np.concatenate([[True], (cells[1:-1] != cells[:-2]).any(axis=1), [True]])]
    before, after = points[1:-1] - points[:-2], points[2:] - points[1:-1]
    inside_run = ((before == 0) & (after == 0)).any(axis=1) & ((before * after).sum(axis=1) > 0)
    kept: Floats = points[np.concatenate([[True], ~inside_run, [True]])]
    return kept


def _dots(centres: Floats, radius: float, pen: theme.Pen) -> Path:
    centres = centres[~np.isnan(centres).any(axis=1)]
    # One quarter of the outline, turned four times. A Bézier arc is round enough at this size.
    corner = {"square": 0.9 + 0.9j, "diamond": 1.3}.get(pen.shape)
    quarter = np.array([corner] if corner else [1 + 0.552j, 0.552 + 1j, 1j])
    turns = np.concatenate([quarter * 1j**turn for turn in range(4)])
    outline = radius * np.concatenate([turns[-1:], turns])
    vertices = centres[:, None, :] + np.column_stack([outline.real, outline.imag])
    codes = [Path.MOVETO, *[Path.LINETO if corner else Path.CURVE4] * len(turns)] * len(centres)
    return Path(vertices.reshape(-1, 2).round(2), codes)
