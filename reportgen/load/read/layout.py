"""Find the separator, header and decimal mark of a delimited file from its first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from reportgen.load.decode.cells import SAMPLE_ROWS
from reportgen.load.decode.numbers import DECIMAL_COMMA, DECIMAL_POINT, EITHER_MARK, DecimalMark
from reportgen.load.labels import is_fraction, number
from reportgen.load.names import fold

# The comma comes late because it also stands in 0,83 and in prose.
SEPARATORS = ("\t", ";", "|", ",", " ")
MOST_TITLE_LINES = 50
PADDING = " \t\ufeff\xa0"

_QUOTED = re.compile(r'"([^"]|"")*"')

Record = tuple[int, int, list[str]]
"""The first and last physical line of a row, and its cells."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    separator: str
    names: list[str]
    header_end: int
    """The physical line on which the header ends."""
    sample: list[list[str]]
    data_above: int | None
    """The line of a row above the header that looks like those below it, and so is no title."""
    known: int
    """How many of the names are expected ones."""
    regularity: float
    """The share of the first rows that have the usual number of cells."""

    @property
    def decimal_mark(self) -> DecimalMark:
        cells = {cell.strip() for row in self.sample[:20] for cell in row[:200]}
        sure = [cell for cell in cells if not re.match(EITHER_MARK, cell)]
        point, comma = (any(re.match(form, cell) for cell in sure) for form in (DECIMAL_POINT, DECIMAL_COMMA))
        return None if point == comma else "." if point else ","


def records(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[Record]:
    """The rows that are not blank. A `csv.Error` holds the line on which the faulty row starts."""
    csv.field_size_limit(2**31 - 1)
    if separator == " ":  # or a space at the end of a short row would stand for its missing cell
        lines = (line.rstrip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            if "".join(cells).strip(PADDING):
                yield start, reader.line_num, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(start) from error


def tab_records(lines: Iterable[str]) -> Iterator[Record]:
    """A row a line. A quote is text unless it stands at both ends of its cell."""
    for line, text in enumerate(lines, 1):
        if text.strip(PADDING + "\r\n"):
            cells = [cell.strip(" \r\n") for cell in text.split("\t")]
            yield line, line, [c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells]


def find_layout(
    head: str, expected: Collection[str], separators: Iterable[str] = SEPARATORS
) -> Layout | None:
    """Null if there is nothing but blank lines."""
    layouts = [
        layout
        for separator in separators
        if (separator in head or separator == ",") and (layout := _layout(head, separator, expected))
    ]
    # Words in a title can look like names between spaces, so spaces are the last resort.
    marked = [layout for layout in layouts if layout.separator != " " and len(layout.names) > 1]
    if not any(layout.known or layout.regularity > 0.9 for layout in marked):
        marked = layouts
    return max(marked, key=lambda each: (len(each.names) > 1, each.known, each.regularity), default=None)


def _layout(head: str, separator: str, expected: Collection[str]) -> Layout | None:
    rows = list(islice(records(io.StringIO(head, newline=""), separator), SAMPLE_ROWS + MOST_TITLE_LINES))
    if not rows:
        return None
    widths = Counter(len(cells) for _, _, cells in reversed(rows))
    usual, regular = widths.most_common(1)[0]

    def merit(at: int) -> tuple[int, bool]:
        cells = rows[at][2]
        filled = [cell for cell in cells if cell.strip(PADDING)]
        # pandas writes a lone column beside an index without a name.
        named = len(filled) + (len(cells) == usual == 2 and not cells[0].strip(PADDING))
        known = len(
            {fold(cell.strip(PADDING + "#")) for cell in filled[:100] + filled[-100:]} & set(expected)
        )
        # A row of data may have classes called "gold" or "target", but a header has no fractions.
        plausible = (named > 1 or usual == 1) and not (at and known and any(map(is_fraction, filled)))
        return known * plausible, named > max(1, usual / 2) and not any(map(is_fraction, filled))

    # A line that is too short, or has one cell filled, is a title whatever it says.
    wide = [at for at in range(min(len(rows), MOST_TITLE_LINES)) if len(rows[at][2]) >= usual - 1]
    header = max(wide, key=merit, default=0)
    sample = [cells for _, _, cells in rows[header + 1 :]]
    return Layout(
        separator=separator,
        names=_aligned([cell.strip(PADDING) for cell in rows[header][2]], sample, usual),
        header_end=rows[header][1],
        sample=sample,
        data_above=next((line for line, _, cells in rows[:header] if _resembles(cells, sample)), None),
        known=merit(header)[0],
        regularity=regular / len(rows),
    )


def _resembles(cells: list[str], sample: list[list[str]]) -> bool:
    alike = [row for row in sample if len(row) == len(cells) > 1]
    return bool(alike) and all(
        cell in below or (number(cell) is not None and number(below[0]) is not None)
        for cell, below in zip(cells, zip(*alike, strict=True), strict=True)
    )


def _aligned(names: list[str], sample: list[list[str]], usual: int) -> list[str]:
    # numpy.savetxt writes its header as a comment.
    names = names[1:] if names[0] == "#" and len(names) == usual + 1 else names
    names[0] = names[0].removeprefix("# ")
    while len(names) > usual and not names[-1]:
        names.pop()
    full = [cells for cells in sample if len(cells) == usual]
    if len(names) == usual - 1 and full:
        if not any(cells[-1].strip() for cells in full):
            return [*names, ""]
        # R's write.table gives the row names no header. Nothing else is told apart by being unique.
        if len(full) == len(sample) > 2 and len({cells[0] for cells in full}) == len(full):
            return ["", *names]
    return names
