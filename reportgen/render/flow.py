"""The sections in; the same sections out, with tables moved up where figures would leave a hole.

A figure cannot be split, so one that just misses the foot of a page leaves a third of it empty.
A table can. A wrong estimate, as on other paper, only changes the order within a section.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportgen.render.heights import GAP, PAGE_HEIGHT, SECTION_HEADING, row_height, table_pieces
from reportgen.render.page import Chapter, Row
from reportgen.render.parts import Heading, Paragraph, Table

CONTENTS_HEIGHT = 7.5
MOVE_COST = 100
"""A hole costs the square of its height, so a table is moved only to save one of ten lines or more."""
DRAFTS_KEPT = 12


@dataclass(frozen=True)
class Item:
    row: Row
    pieces: list[float]
    """The heights of the stretches that cannot be split."""
    gap: float = 0
    """The space after it, which may hang over the foot of a page."""
    head: float = 0
    """What is repeated at the top of each new page."""
    leads: bool = False
    """It goes to the same page as what follows it."""

    @property
    def is_table(self) -> bool:
        return len(self.row) == 1 and isinstance(self.row[0][1], Table)


class Draft(NamedTuple):
    """One way to order the rows so far."""

    cost: float
    used: float
    """Of the current page."""
    waiting: float
    """Headings that are not yet on a page."""
    placed: tuple[Row, ...]
    left: tuple[Item, ...]


def flowed(sections: dict[str, Chapter], *, after_contents: bool) -> dict[str, Chapter]:
    drafts = [Draft(0, CONTENTS_HEIGHT if after_contents else 0, 0, (), ())]
    for chapter in sections.values():
        items = tuple(_item(row, opens=not i and len(chapter.rows) > 1) for i, row in enumerate(chapter.rows))
        drafts = [draft._replace(waiting=SECTION_HEADING, left=items) for draft in drafts]
        for _ in items:
            longer = (_place(draft, place) for draft in drafts for place in _choices(draft.left))
            drafts = sorted(longer, key=lambda draft: draft.cost)[:DRAFTS_KEPT]
    rows = iter(drafts[0].placed)
    return {name: replace(each, rows=[next(rows) for _ in each.rows]) for name, each in sections.items()}


def _item(row: Row, *, opens: bool) -> Item:
    block = row[0][1]
    if isinstance(block, Heading | Paragraph):
        return Item(row, [row_height(row)], leads=opens or isinstance(block, Heading))
    if isinstance(block, Table) and len(row) == 1 and not block.short:
        # Two rows stay together at each end, as report.css asks.
        title, head, first, second, *middle, last_but_one, last, note = table_pieces(block)
        return Item(row, [title + head + first + second, *middle, last_but_one + last + note], GAP, head)
    return Item(row, [row_height(row) - GAP], GAP)


def _choices(items: tuple[Item, ...]) -> Iterator[int]:
    """The next row; or in place of a figure, the next table under the same heading."""
    yield 0
    if items[0].is_table or not items[0].gap:
        return
    for place, item in enumerate(items):
        if item.is_table:
            yield place
        if item.is_table or item.leads:
            return


def _place(draft: Draft, place: int) -> Draft:
    item, cost, used, waiting = (
        draft.left[place],
        draft.cost + MOVE_COST * bool(place),
        draft.used,
        draft.waiting,
    )
    for index, height in enumerate(item.pieces):
        waiting += height
        if item.leads:
            break
        if used + waiting > PAGE_HEIGHT:
            cost += max(0, PAGE_HEIGHT - used) ** 2
            used = item.head if index else 0
        used, waiting = used + waiting, 0
    left = draft.left[:place] + draft.left[place + 1 :]
    return Draft(cost, used + item.gap, waiting, (*draft.placed, item.row), left)
