"""Read a Parquet, Feather, xlsx or npz file."""

import csv
import io
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, ReportgenError, listing
from reportgen.load.decode.cells import SAMPLE_ROWS, Cells, describe, is_text
from reportgen.load.decode.numbers import DecimalMark
from reportgen.load.read.delimited import Delimited
from reportgen.load.read.values import Held, from_arrow

Content = Path | bytes


@contextmanager
def decoding(name: str, form: str) -> Iterator[None]:
    """Each library has its own errors for damaged bytes, and none lists them all."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} cannot be read as {form}: {str(error).strip().rstrip('.')[:200] or 'damaged'}. "
            "It may be cut off or damaged; write it again."
        ) from error


def _arrow_file(content: Content) -> pa.NativeFile:
    # As bytes, since Arrow takes a path in text for UTF-8, which it need not be.
    return pa.BufferReader(content) if isinstance(content, bytes) else pa.memory_map(bytes(content))  # type: ignore[arg-type]


def whole(content: Content) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


class Parquet:
    decimal_mark: DecimalMark = None

    def __init__(self, name: str, content: Content) -> None:
        self.name, self._content = name, content
        with decoding(name, "Parquet"), self._open() as file:
            self._schema: pa.Schema = file.schema_arrow
            self.rows_to_read: int = file.metadata.num_rows
            first = next(file.iter_batches(SAMPLE_ROWS), None)
            head = pa.Table.from_batches([first] if first else [], self._schema)
            head.validate(full=True)
            self.columns = [
                describe(n.strip(), from_arrow(head[at])) for at, n in enumerate(head.column_names)
            ]

    def _open(self, **options: Any) -> Any:
        from pyarrow.parquet import ParquetFile

        content = self._content
        source = pa.BufferReader(content) if isinstance(content, bytes) else pa.OSFile(bytes(content), "r")  # type: ignore[arg-type]
        return ParquetFile(
            source, page_checksum_verification=True, pre_buffer=False, buffer_size=2**16, **options
        )

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        names = {at: self._schema.names[at] for at in (*labels, *numbers, *ids)}
        coded = [names[at] for at in labels if is_text(self._schema.field(at).type)]
        with decoding(self.name, "Parquet"), self._open(read_dictionary=coded) as file:
            table = file.read(list(names.values()))
            table.validate(full=True)
            return {at: from_arrow(table[table.column_names.index(name)]) for at, name in names.items()}

    def place(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"


def read_arrow(name: str, content: Content, *, stream: bool) -> Held:
    with decoding(name, "Feather"):
        table = (pa.ipc.open_stream if stream else pa.ipc.open_file)(_arrow_file(content)).read_all()
        table.validate(full=True)
        columns = list(zip(table.column_names, table.columns, strict=True))
        return Held(name, columns, rows_to_read=table.num_rows)


def read_npz(name: str, content: Content) -> Held:
    columns = []
    with decoding(name, "npz"), np.load(io.BytesIO(whole(content)), allow_pickle=False) as archive:
        for key in archive.files:
            try:
                columns.append((key, archive[key]))
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                raise InputError(
                    f"{name}: {key} is an array of Python objects, and unpickling it could run code. "
                    "Save it as numbers or text, such as with .astype(str)."
                ) from None
    return Held(name, columns)


def read_workbook(name: str, content: Content, expected: Collection[str]) -> Delimited:
    """The one sheet that has a header. It is read as text, so titles and mixed cells fare as in CSV."""
    import openpyxl

    texts = {}
    with decoding(name, "a workbook"), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(whole(content)), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some writers state them wrongly
            rows = [["" if c is None else " ".join(str(c).splitlines()) for c in row] for row in sheet.values]
            if any(cell.strip() for row in rows for cell in row):
                text, width = io.StringIO(), max(map(len, rows))
                csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows)
                texts[sheet.title] = text.getvalue().encode()
    sheets = {title: Delimited(name, text, expected, sheet=True) for title, text in texts.items()}
    if not sheets:
        raise InputError(f"{name} is empty. Check the step that wrote it.")
    fitting = [title for title, sheet in sheets.items() if sheet.layout.known] or list(sheets)
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several sheets that could be meant: {listing(fitting)}. Save one alone."
        )
    return sheets[fitting[0]]
