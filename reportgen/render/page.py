"""Build the report's sections, draw their figures and arrange their parts in rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.evaluation import Evaluation
from reportgen.plots.chart import Chart
from reportgen.plots.matrices import Matrix
from reportgen.render.figures import Figure, Grid, figure, grid
from reportgen.render.parts import Heading, Paragraph, Part, Table
from reportgen.render.sections.checks import checks_section
from reportgen.render.sections.comparison import comparison_section
from reportgen.render.sections.data import data_section
from reportgen.render.sections.decisions import decisions_section
from reportgen.render.sections.probabilities import probabilities_section
from reportgen.render.sections.ranking import ranking_section
from reportgen.render.sections.record import Record, record
from reportgen.render.sections.slices import slices_section
from reportgen.render.sections.stability import stability_section
from reportgen.render.sections.thresholds import thresholds_section

SECTIONS = (
    data_section,
    decisions_section,
    ranking_section,
    probabilities_section,
    thresholds_section,
    comparison_section,
    stability_section,
    slices_section,
    checks_section,
)
Block = Heading | Paragraph | Table | Figure | Grid
Undrawn = Heading | Paragraph | Table | Chart | Grid
Row = list[tuple[str, Block]]


@dataclass(frozen=True)
class Chapter:
    id: str
    title: str
    rows: list[Row]
    """Each row is one block as wide as the page, or two narrow ones; each block comes with its kind."""


@dataclass(frozen=True)
class Page:
    evaluation: Evaluation
    sections: dict[str, Chapter]
    record: Record


def page(evaluation: Evaluation) -> Page:
    sections = [section for make in SECTIONS if (section := make(evaluation))]
    chapters = {each.id: Chapter(each.id, each.title, _rows(filter(None, each.parts))) for each in sections}
    return Page(evaluation, chapters, record(evaluation))


def _rows(parts: Iterable[Part]) -> list[Row]:
    """Narrow parts stand in pairs. One that finds no partner takes the whole width, and leaves no hole."""
    rows: list[list[Undrawn]] = []
    has_room = False
    for part in parts:
        block = grid(part) if isinstance(part, Matrix) else part
        narrow = isinstance(block, Chart) or (isinstance(block, Table | Grid) and block.half)
        if not (narrow and has_room):
            rows.append([])
        rows[-1].append(block)
        has_room = narrow and len(rows[-1]) == 1
    return [[_block(block, half=len(row) == 2) for block in row] for row in rows]


def _block(part: Undrawn, *, half: bool) -> tuple[str, Block]:
    if isinstance(part, Chart):
        return "figure", figure(part, half=half)
    return type(part).__name__.lower(), replace(part, half=half) if isinstance(part, Table | Grid) else part
