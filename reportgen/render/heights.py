"""A row of blocks in; about how tall report.css sets it on A4 paper out, in rem.

Laying the pages out twice to measure them would double the time that the PDF takes.
"""

import math

from reportgen.render.figures import Figure, Grid
from reportgen.render.page import Block, Row
from reportgen.render.parts import Heading, Paragraph, Table
from reportgen.render.text import width

PAGE_HEIGHT, PAGE_WIDTH, HALF_WIDTH = 74.5, 49.9, 23.9
SECTION_HEADING, GROUP_HEADING, TITLE, GAP = 3.9, 2.2, 1.67, 1.2
CHARACTER = 0.42
"""The mean width of a character, as a share of its type size."""


def row_height(row: Row) -> float:
    room = HALF_WIDTH if len(row) == 2 else PAGE_WIDTH
    return max(_height(block, room) for _, block in row)


def table_pieces(table: Table, room: float = PAGE_WIDTH) -> list[float]:
    """The title, the column heads, each row, and the note."""
    cells = [
        room * share / 100 - (1 if not column.numeric else 0.3) * bool(place)
        for place, (column, share) in enumerate(zip(table.columns, table.widths, strict=True))
    ]
    head = max(
        _text(column.title, 0.85, cell - 0.5) for column, cell in zip(table.columns, cells, strict=True)
    )
    rows = [
        max(
            _text(entry.text, 0.88 if entry.tone == "meaning" else 0.93, cell) + _text(entry.note, 0.82, cell)
            for entry, cell in zip(row, cells, strict=True)
        )
        for row in table.rows
    ]
    padded = [height + 0.46 for height in (head, *rows)]
    return [TITLE * bool(table.title), *padded, _note(table.note, room)]


def _height(block: Block, room: float) -> float:
    match block:
        case Heading():
            return GROUP_HEADING
        case Paragraph():
            return _text(block.text, 1, room, leading=1.35) + 0.8
        case Table():
            return sum(table_pieces(block, room)) + GAP
        case Figure():
            picture = (room - (8.9 if block.named_rows else 2.5)) * block.frame.height / block.frame.width
            axes = 2.3 + 1.3 * bool(block.y_title)
            legend = _text("".join(f"(key) {key.label} " for key in block.legend), 0.85, room, leading=1.45)
            return TITLE + picture + axes + legend + _note(block.caption, room) + GAP
        case Grid():
            square = block.rows[0][1][0][0]
            line = 1.48 if block.dense else 4.6 if square.outcome else 3.17 if square.note else 2.16
            return TITLE + 2.8 + line * len(block.rows) + _note(block.matrix.caption, room) + GAP


def _note(text: str, room: float) -> float:
    return 0.35 + _text(text, 0.9, room, leading=1.3) if text else 0


def _text(text: str, size: float, room: float, leading: float = 1.25) -> float:
    return math.ceil(width(text) * CHARACTER * size / max(room, 1)) * size * leading
