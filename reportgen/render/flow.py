"""The sections in; the same sections out, with tables moved up where figures would leave a hole.

A figure cannot be split, so one that just misses the foot of a page leaves a third of it empty.
A table can. A wrong estimate, as on other paper, only changes the order within a section.
"""

from dataclasses import dataclass, replace

from reportgen.render.heights import GAP, PAGE_HEIGHT, SECTION_HEADING, row_height, table_pieces
from reportgen.render.page import Chapter, Row
from reportgen.render.parts import Heading, Paragraph, Table

TOLERATED_HOLE = 8
CONTENTS_HEIGHT = 7.5


@dataclass
class Cursor:
    """How far down its page the text has come."""

    used: float
    waiting: float = 0
    """Headings and lead-ins, which go to the same page as what follows them."""

    def leaves_hole(self, height: float) -> bool:
        left = PAGE_HEIGHT - self.used
        return TOLERATED_HOLE < left < self.waiting + height - GAP

    def place(self, height: float, carried: float = 0) -> None:
        """`carried` is repeated at the top of a new page: a table's column heads."""
        height, self.waiting = height + self.waiting, 0
        self.used = self.used + height if self.used + height <= PAGE_HEIGHT else carried + height


def flowed(sections: dict[str, Chapter], *, after_contents: bool) -> dict[str, Chapter]:
    cursor = Cursor(CONTENTS_HEIGHT if after_contents else 0)
    return {name: replace(chapter, rows=_flow(chapter.rows, cursor)) for name, chapter in sections.items()}


def _flow(rows: list[Row], cursor: Cursor) -> list[Row]:
    cursor.waiting += SECTION_HEADING
    remaining, placed = list(rows), list[Row]()
    while remaining:
        row = remaining.pop(_next(remaining, cursor))
        block = row[0][1]
        is_lead_in = isinstance(block, Paragraph) and not placed and bool(remaining)
        if isinstance(block, Heading) or is_lead_in:
            cursor.waiting += row_height(row)
        elif isinstance(block, Table) and len(row) == 1 and not block.short:
            _place_table(block, cursor)
        else:
            cursor.place(row_height(row) - GAP)
            cursor.used += GAP
        placed.append(row)
    return placed


def _next(rows: list[Row], cursor: Cursor) -> int:
    """The first row; or where that would leave a hole, the first table under the same heading."""
    if _is_text(rows[0]) or not cursor.leaves_hole(row_height(rows[0])):
        return 0
    for place, row in enumerate(rows):
        block = row[0][1]
        if isinstance(block, Heading):
            break
        if isinstance(block, Table) and len(row) == 1:
            return 0 if block.short and cursor.leaves_hole(row_height(row)) else place
    return 0


def _is_text(row: Row) -> bool:
    return isinstance(row[0][1], Heading | Paragraph)


def _place_table(table: Table, cursor: Cursor) -> None:
    """Two rows stay together at each end, as report.css asks."""
    title, head, first, second, *middle, last_but_one, last, note = table_pieces(table)
    cursor.place(title + head + first + second)
    for height in (*middle, last_but_one + last + note):
        cursor.place(height, carried=head)
    cursor.used += GAP
