"""Read a CSV or TSV file.

Arrow reads a tidy file on every core. Any other goes through `csv`, which knows the line numbers.
"""

import codecs
import csv
import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import InputError, quoted
from reportgen.load.decode.cells import SAMPLE_ROWS, Arrow, Cells, describe_values, is_text, plain, to_numpy
from reportgen.load.labels import MISSING_SPELLINGS
from reportgen.load.names import fold
from reportgen.load.read.content import Content, arrow_file, size_of, stream_of
from reportgen.load.read.layout import PADDING, SEPARATORS, find_layout, records, tab_records

HEAD_BYTES = 2**16
BATCH_CELLS = 2**16
TOTALS = ("total", "totals", "grand total", "sum")
NULLS = ["", *MISSING_SPELLINGS, *(word.upper() for word in MISSING_SPELLINGS)]


class EmptyFileError(InputError):
    pass


def not_utf8(name: str) -> InputError:
    return InputError(
        f"{name} is not UTF-8 text. Name its encoding with --encoding, such as cp1252 or utf-16, "
        "or save it as UTF-8."
    )


class Delimited:
    def __init__(
        self, name: str, content: Content, expected: Collection[str], *, sheet: bool = False
    ) -> None:
        """`content` is UTF-8. That of a `sheet` has commas, and a line for each of the sheet's rows."""
        self.name, self._content, self._unit = name, content, "row" if sheet else "line"
        self._size = size_of(content)
        head = self._head()
        layout = find_layout(head, expected, "," if sheet else SEPARATORS)
        if layout is None:
            raise EmptyFileError(f"{name} is empty. Check the step that wrote it.")
        if layout.data_above:
            raise InputError(
                f"{self._at(layout.data_above)} looks like data, but stands above the header on "
                f"{self._unit} {layout.header_end}. Put the header first."
            )
        self.layout = layout
        self.decimal_mark = layout.decimal_mark
        self.rows_to_read = self._size * head.count("\n") // len(head)
        self._folded = [fold(name) for name in layout.names]
        self._is_numbered = all(name.isdecimal() for name in filter(None, layout.names))
        rows = [
            cells for cells in layout.sample if len(cells) == len(layout.names) and not self._is_header(cells)
        ]
        # Kinds only steer the reading, so a very wide file makes do with fewer rows.
        rows = rows[: max(5, min(SAMPLE_ROWS, 20_000 // len(layout.names)))]
        self._sample = rows
        self.columns = [
            describe_values(name, [row[at] for row in rows]) for at, name in enumerate(layout.names)
        ]
        self._check_no_totals()
        padded_quotes = f'{layout.separator} "' in head
        self._tidy = layout.separator != " " and not padded_quotes and bool(layout.sample)

    def _check_no_totals(self) -> None:
        """The sum of a column of 0 and 1 would pass for one more class."""
        with stream_of(self._content) as file:
            file.seek(max(0, self._size - HEAD_BYTES))
            last = file.read().rstrip(b" \t\r\n,;").rpartition(b"\n")[2].decode(errors="replace")
        word = last.split(self.layout.separator)[0].strip(PADDING + '":').casefold()
        if word in TOTALS and all(row[0].strip().casefold() != word for row in self.layout.sample[:-1]):
            raise InputError(f"{self.name} ends in a line of totals: {quoted(last)}. Remove that line.")

    def _head(self) -> str:
        with stream_of(self._content) as file:
            head = file.read(HEAD_BYTES)
            while len(head) < min(self._size, 2**24) and head.count(b"\n") + head.count(b"\r") < 20:
                head += file.read(len(head))
        if len(head) < self._size:
            head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1] or head
        try:
            text = head.removeprefix(codecs.BOM_UTF8).decode()
        except UnicodeDecodeError:
            raise not_utf8(self.name) from None
        if "\0" in text:
            raise InputError(f"{self.name} holds NUL bytes. It is damaged, or needs --encoding utf-16.")
        return text

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        text = dict.fromkeys([*labels, *numbers, *ids], pa.string())
        coded = text | dict.fromkeys(labels, pa.dictionary(pa.int32(), pa.string()))
        typed = coded | {at: pa.float64() for at in numbers if self.columns[at].kind == "number"}
        if self._tidy:
            cells = self._read_tidy(typed) or (self._read_tidy(coded) if typed != coded else None)
            if cells and not self._has_stray_rows(cells) and self._quotes_agree(cells):
                return cells
        untidy = self._read_untidy(list(text))
        self._tidy = False
        return untidy

    def head(self, at: int) -> list[Any]:
        return [row[at] for row in self._sample]

    def stored(self, at: int, path: Sequence[str] = ()) -> Any:
        return self.read((), (), [at])[at]

    def _read_tidy(self, types: Mapping[int, pa.DataType]) -> dict[int, Arrow] | None:
        content = self._content
        # A path would be unpacked according to its suffix, whatever its bytes are.
        file = arrow_file(content)
        width = len(self.columns)
        try:
            with file:
                table = pyarrow.csv.read_csv(
                    file,
                    pyarrow.csv.ReadOptions(
                        column_names=[str(at) for at in range(width)],
                        skip_rows=self.layout.header_end,
                        block_size=max(2**20, width * 2**13),
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=self.layout.separator, newlines_in_values=self.has_quotes
                    ),
                    pyarrow.csv.ConvertOptions(
                        column_types={str(at): kind for at, kind in types.items()},
                        include_columns=[str(at) for at in types],
                        null_values=NULLS,
                        decimal_point=self.decimal_mark or ".",
                    ),
                )
        except pa.ArrowInvalid:
            return None
        return {at: table[str(at)] for at in types}

    def blocks(self) -> Iterator[bytes]:
        with stream_of(self._content) as file:
            yield from iter(lambda: file.read(2**18), b"")

    @cached_property
    def has_quotes(self) -> bool:
        return any(b'"' in block for block in self.blocks())

    @cached_property
    def _has_row_a_line(self) -> bool:
        """Text is often joined with tabs and not quoted, so a cell may start with a quote of its own."""
        if self.layout.separator != "\t":
            return False
        with stream_of(self._content) as file:
            lines = filter(bytes.strip, islice(file, self.layout.header_end, None))
            return all(line.count(b"\t") == len(self.columns) - 1 and line.endswith(b"\n") for line in lines)

    def _quotes_agree(self, cells: Mapping[int, Arrow]) -> bool:
        """Arrow lets a quote that is never closed swallow the lines after it."""
        if not self.has_quotes:
            return True
        rows = len(next(iter(cells.values())))
        breaks = quotes = 0
        for block in self.blocks():
            codes = np.frombuffer(block, np.uint8)
            breaks += int(np.count_nonzero(codes == ord("\n")))
            quotes += int(np.count_nonzero(codes == ord('"')))
        if quotes % 2 or breaks + (not block.endswith(b"\n")) != self.layout.header_end + rows:
            return sum(1 for _ in self._rows()) == rows
        return True

    def _has_stray_rows(self, cells: Mapping[int, Arrow]) -> bool:
        """Whether a row might be blank or a repeated header, as far as these columns show."""
        header = {self._folded[at] for at, column in cells.items() if not pa.types.is_floating(column.type)}
        empty = []
        for at, column in cells.items():
            if pa.types.is_floating(column.type):
                empty.append(column.null_count > 0)
            elif is_text(column.type):
                if _rows_holding(column, self.columns[at].name).any():
                    return True
                empty.append(True)
            else:
                texts = {t for chunk in column.chunks for t in chunk.dictionary[:5000].to_pylist()}
                if any(fold(text.strip(PADDING)) in header - {""} for text in texts):
                    return True
                empty.append(any(not text.strip(PADDING) for text in texts))
        return all(empty) and bool(
            np.all([_rows_holding(column, "") for column in cells.values()], axis=0).any()
        )

    def _is_header(self, cells: list[str]) -> bool:
        if self._is_numbered:  # as pandas calls a column without a name, and as a row may well be
            return False
        folded = [fold(cell.strip(PADDING)) for cell in cells]
        return [name for name in folded if name] == [name for name in self._folded if name]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        width = len(self.columns)
        spellings = {
            form(name) for name in self.layout.names for form in (str, str.lower, str.upper, str.title)
        }
        spellings.discard("")
        with io.TextIOWrapper(stream_of(self._content), "utf-8-sig", newline="") as lines:
            skipped = self.layout.header_end
            try:
                for _ in islice(lines, skipped):  # a title may hold any quotes it likes
                    pass
                strict = records(lines, self.layout.separator, strict=True)
                for start, _, cells in tab_records(lines) if self._has_row_a_line else strict:
                    line = skipped + start
                    if (cells[-1] or cells[len(cells) > 1]).strip(PADDING) in spellings:
                        if self._is_header(cells):
                            continue
                        self._check_not_reordered(line, cells)
                    if len(cells) != width:
                        if cells[0].startswith("#") and len(cells) == 1:
                            continue
                        cells = self._fitted(line, cells)
                    yield line, cells
            except UnicodeDecodeError:
                raise not_utf8(self.name) from None
            except csv.Error as error:
                raise InputError(
                    f"{self._at(skipped + error.args[0])}: a quote is not closed where its cell ends. "
                    "The file may be cut off or damaged; write it again."
                ) from None

    def _check_not_reordered(self, line: int, cells: list[str]) -> None:
        if not self._is_numbered and sorted(fold(cell.strip(PADDING)) for cell in cells) == sorted(
            self._folded
        ):
            raise InputError(
                f"{self._at(line)} repeats the header in another order. "
                "Give the pieces as separate files, which are aligned by column name."
            )

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        """Separators at the end of a line may come and go, but no cell may."""
        names = self.layout.names
        if not "".join(cells[len(names) :] + names[len(cells) :]).strip(PADDING):
            return cells + [""] * (len(names) - len(cells))
        fix = (
            "The file may be cut off; write it again or remove the line."
            if len(cells) < len(names)
            else "Put cells that hold the separator in double quotes."
        )
        text = quoted(self.layout.separator.join(cells))
        raise InputError(f"{self._at(line)} does not have the header's {len(names)} cells: {text}. {fix}")

    def _read_untidy(self, wanted: list[int]) -> dict[int, Arrow]:
        chunks: dict[int, list[Any]] = {at: [] for at in wanted}
        rows = self._rows()
        size = max(100, BATCH_CELLS // len(self.columns))
        while batch := [cells for _, cells in islice(rows, size)]:
            for at in wanted:
                chunks[at].append(pa.array([cells[at] for cells in batch], pa.large_string()))
        return {at: pa.chunked_array(chunks[at], pa.large_string()) for at in wanted}

    def _at(self, line: int) -> str:
        return f"{self.name}, {self._unit} {line}"

    def place(self, row: int) -> str:
        return self._at(next(islice(self._rows(), row, None))[0])


def _rows_holding(column: Arrow, text: str) -> Any:
    """Which cells are this text, but for padding and letter case. A null counts as empty."""
    import pyarrow.compute as pc

    if pa.types.is_floating(column.type):
        return to_numpy(column.is_null())
    trimmed = pc.utf8_trim(plain(column), PADDING)
    same_length = to_numpy(pc.utf8_length(trimmed)) == len(text)
    if not (text and same_length.any()):
        return same_length & (not text)
    return same_length & to_numpy(pc.starts_with(trimmed, text, ignore_case=True))
