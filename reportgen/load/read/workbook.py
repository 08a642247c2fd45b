"""Read the table of an xlsx file. It goes on as text, so titles and mixed cells fare as in CSV."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from reportgen.errors import InputError, listing, quoted
from reportgen.load.decode.cells import Cells
from reportgen.load.read.capacity import check_fits
from reportgen.load.read.content import Content, decoding, whole
from reportgen.load.read.delimited import Delimited

Grid = list[list[str]]
"""A sheet's rows, each without the empty cells at its end."""

_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!)")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z0-9:]+)""")
_FORMULA = re.compile(rb"<(\w+:)?f[\s>/]")
_AWAITS_CALCULATION = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
"""Libraries ask for it, and a spreadsheet that has computed the formulas takes the request out."""


class Sheet(Delimited):
    """A fault in a cell is refused only if its column is used."""

    def __init__(self, name: str, grid: Grid, expected: Collection[str]) -> None:
        text, width = io.StringIO(), max(map(len, grid))
        csv.writer(text).writerows(row and row + [""] * (width - len(row)) for row in grid)
        super().__init__(name, text.getvalue().encode(), expected, sheet=True)
        self.never_computed: dict[int, int] = {}
        """The first such row of each column."""
        self.errors: dict[int, tuple[int, str]] = {}

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        for at in self.never_computed.keys() & {*labels, *numbers, *ids}:
            raise InputError(
                f"{self._cell(self.never_computed[at], at)} holds a formula that no spreadsheet has "
                "computed. Open the file in one, recalculate and save it, or write the values instead."
            )
        for at in self.errors.keys() & set(numbers):
            row, error = self.errors[at]
            raise InputError(
                f"{self._cell(row, at)}: {quoted(error)} is not a number. Correct the cell or leave it empty."
            )
        return super().read(labels, numbers, ids)

    def _cell(self, row: int, at: int) -> str:
        return f"{self.name}, row {row + 1}, column {quoted(self.columns[at].name)}"


def read_workbook(name: str, content: Content, expected: Collection[str]) -> Sheet:
    """The one visible sheet that has a header."""
    data = whole(content)
    with decoding(name, "a workbook"), warnings.catch_warnings(action="ignore"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_fits(name, 2 * sum(member.file_size for member in archive.infolist()), packed=True)
        book = _book(data, values=True)
        grids = {own.title: _grid(own) for own in book.worksheets if own.sheet_state == "visible"}
        sheets = {title: Sheet(name, grid, expected) for title, grid in grids.items() if any(grid)}
        title = _choose(name, sheets)
        sheet, grid, header_end = sheets[title], grids[title], sheets[title].layout.header_end
        # In its streaming mode, openpyxl passes over the merged ranges.
        xml = archive.read(book[title]._worksheet_path)
        merged = [cells.decode() for cells in _MERGED.findall(xml)]
        _repeat_merged(grid, merged, header_end)
        errors = _blank_out_errors(grid, header_end)
        if merged or errors:
            sheet = Sheet(name, grid, expected)
        sheet.errors = {at: first for at, own in errors.items() for first in own if first[1] != "#N/A"}
        if _FORMULA.search(xml):
            awaited = bool(_AWAITS_CALCULATION.search(archive.read("xl/workbook.xml")))
            formulas = _book(data, values=False)[title]
            sheet.never_computed = _never_computed(book[title], formulas, header_end, awaited=awaited)
        return sheet


def _book(data: bytes, *, values: bool) -> Any:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some writers state them wrongly
    return book


def _grid(sheet: Any) -> Grid:
    grid = [
        ["" if cell is None else " ".join(str(cell).splitlines()) for cell in row] for row in sheet.values
    ]
    for row in grid:
        while row and not row[-1].strip():
            row.pop()
    return grid


def _choose(name: str, sheets: Mapping[str, Sheet]) -> str:
    fitting = [title for title, sheet in sheets.items() if sheet.layout.known] or list(sheets)
    if not fitting:
        raise InputError(f"{name} is empty, or its table is on a hidden sheet. Check the step that wrote it.")
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several sheets that could be meant: {listing(fitting)}. Save one alone."
        )
    return fitting[0]


def _repeat_merged(grid: Grid, merged: list[str], header_end: int) -> None:
    """Only into rows that have a value of their own. Others are notes, or the lower part of a tall row."""
    from openpyxl.utils import range_boundaries

    width = max(map(len, grid))
    bounds: list[Any] = [range_boundaries(cells) for cells in merged]
    for left, top, right, bottom in bounds:
        if header_end < top <= len(grid) and left <= len(grid[top - 1]):
            value, right = grid[top - 1][left - 1], min(right, width)
            for row in grid[top - 1 : bottom]:
                if any(row[: left - 1] + row[right:]):
                    row += [""] * (right - len(row))
                    row[left - 1 : right] = [value] * (right - left + 1)


def _blank_out_errors(grid: Grid, header_end: int) -> dict[int, list[tuple[int, str]]]:
    """Gives the rows and texts of each column's errors, the last first."""
    errors = defaultdict(list)
    for row in reversed(range(header_end, len(grid))):
        for at, cell in enumerate(grid[row]):
            if _ERROR.fullmatch(cell):
                errors[at].append((row, cell))
                grid[row][at] = ""
    return errors


def _never_computed(values: Any, formulas: Any, header_end: int, *, awaited: bool) -> dict[int, int]:
    """For a formula's result, openpyxl stores nothing and XlsxWriter 0."""
    empty: dict[int, int] = {}
    doubtful: dict[int, int] = {}
    computed = set()
    rows = zip(*(sheet.iter_rows(min_row=header_end + 1) for sheet in (values, formulas)), strict=True)
    for row, (results, cells) in enumerate(rows, header_end):
        for at, (result, cell) in enumerate(zip(results, cells, strict=True)):
            if cell.data_type != "f":
                continue
            if result.value is None and result.data_type != "str":  # else it gave ""
                empty.setdefault(at, row)
            elif awaited and (not result.value or result.value == datetime.time()):
                doubtful.setdefault(at, row)
            else:
                computed.add(at)
    return {at: row for at, row in doubtful.items() if at not in computed} | empty
