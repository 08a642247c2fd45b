"""Define the sections, paragraphs and tables that the templates receive as finished text."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.plots.chart import Chart
from reportgen.plots.matrices import Matrix

LONGEST_INTERVAL = 19
DIGIT_SHARE = 0.94
"""The width of a digit in a table, in percent of the page's."""


@dataclass(frozen=True)
class Entry:
    """A table cell. The note stands under the text, smaller."""

    text: str
    note: str = ""
    tone: str = ""
    """A CSS class: good, bad, close, worse, off, differs, muted, value, meaning or reason."""


@dataclass(frozen=True)
class Column:
    title: str
    share: float
    """Of the table's width, in percent. Fixed widths spare WeasyPrint from measuring every cell twice."""
    numeric: bool = True


@dataclass(frozen=True)
class Table:
    """The first entry of each row is its heading."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Entry]]
    note: str = ""
    half: bool = False
    """Half as wide as the page, to stand beside a figure."""

    @property
    def short(self) -> bool:
        """Short enough to keep on one page without leaving a hole on the one before."""
        return len(self.rows) <= 4

    @property
    def widths(self) -> list[float]:
        """In percent. A column of long numbers takes room from the others, so that no number is split."""
        digit = DIGIT_SHARE * (2.1 if self.half else 1)
        needs = [
            digit * (1 + max((_unbroken(row[i].text) for row in self.rows), default=0))
            if column.numeric
            else column.share / 2
            for i, column in enumerate(self.columns)
        ]
        spare = [max(0, column.share - need) for column, need in zip(self.columns, needs, strict=True)]
        kept = max(0, 100 - sum(needs)) / (sum(spare) or 1)
        widths = [need + room * kept for need, room in zip(needs, spare, strict=True)]
        return [round(100 * width / sum(widths), 1) for width in widths]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    muted: bool = False


Part = Heading | Paragraph | Chart | Matrix | Table


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    parts: Sequence[Part | None]
    """A null is a figure or table that these data cannot support."""


def _unbroken(text: str) -> int:
    """The characters that should share a line: an interval whole, of anything longer its longest word."""
    return len(text) if len(text) <= LONGEST_INTERVAL else max(map(len, text.split()), default=0)


def columns(first: str, share: float, *numeric: str) -> list[Column]:
    """A column of headings, then columns of numbers that share the rest of the width evenly."""
    return [Column(first, share, False), *(Column(title, (100 - share) / len(numeric)) for title in numeric)]


def entries(*texts: str) -> list[Entry]:
    return [Entry(text) for text in texts]


def missing(text: str) -> list[Part | None]:
    return [Paragraph(text, muted=True)]
