"""Read CSV or TSV shards in an engine, if it cuts their first rows into the same cells as memory does."""

import gzip
import io
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import narwhals as nw

from reportgen.errors import InputError
from reportgen.load.decode.cells import SAMPLE_ROWS
from reportgen.load.engines.backends import Backend, TextFormat
from reportgen.load.engines.expressions import Frame, combined, fetched
from reportgen.load.read.delimited import Delimited
from reportgen.load.read.files import File
from reportgen.load.read.layout import PADDING

HEAD_BYTES = 2**18
LEAST_HEAD_LINES = 20
# These tell a repeated header from a row.
HEADER_CELLS = 4


def _opened(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _line_end(path: Path, line: int) -> str:
    with _opened(path) as stream:
        return "\r\n" if [*islice(stream, line)][-1].endswith(b"\r\n") else "\n"


def head_of(file: File) -> File:
    """A Parquet file itself, or the first whole rows of a text."""
    path = file.content
    assert isinstance(path, Path)
    try:
        with _opened(path) as stream:
            head = stream.read(HEAD_BYTES)
            if head.startswith(b"PAR1") and path.suffix != ".gz":
                return file
            head += b"".join(stream.readline(2**24) for _ in range(LEAST_HEAD_LINES))
            while head.count(b'"') % 2 and len(head) < 2 * HEAD_BYTES and (line := stream.readline(2**24)):
                head += line
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{file.name} cannot be read: {error}.") from error
    if b"\0" in head:
        raise InputError(
            f"{file.name} is neither Parquet nor UTF-8 CSV, which is what an engine reads. Convert it, "
            "or leave out --engine."
        )
    return replace(file, content=head)


def read_texts(backend: Backend, paths: Sequence[str], heads: Sequence[Delimited]) -> Any:
    first, layout = heads[0], heads[0].layout
    for path, head in zip(paths, heads, strict=True):
        own = head.layout
        if (own.names, own.header_end, own.separator) != (layout.names, layout.header_end, layout.separator):
            raise InputError(
                f"{head.name} has another header than {first.name}. An engine needs text shards "
                "alike; Parquet ones may differ."
            )
        if not own.sample:
            raise InputError(f"{head.name} has no rows. Check the step that wrote it.")
        if not path.endswith(".gz") and Path(path).stat().st_size > HEAD_BYTES:
            Delimited(head.name, Path(path), layout.names)  # refuses a last line of totals
    rows = [layout.names, *(row for head in heads for row in head.layout.sample)]
    breaks = "".join(layout.names).count("\n")
    form = TextFormat(
        separator=layout.separator,
        columns=len(layout.names),
        rows_above=layout.header_end - breaks,
        line_end=_line_end(Path(paths[0]), layout.header_end) if breaks else None,
        has_line_breaks=any("\n" in cell for row in rows for cell in row),
    )

    def read(paths: Sequence[str], *, in_order: bool = False) -> Frame:
        native = backend.numbered(backend.read_text(paths, form, in_order=in_order))
        return _without_stray_rows(nw.from_native(native), layout.names)

    # An engine counts the lines that it skips in its own way, and titles may differ between the files.
    for path, head in zip(paths if layout.header_end > 1 else paths[:1], heads, strict=False):
        _check_same_cells(head, read([path], in_order=True))
    return read(paths).to_native()


def _check_same_cells(head: Delimited, frame: Frame) -> None:
    """Memory reads more dialects than an engine does, and an engine does not always say so."""
    expected: Any = head.read((), (), range(len(head.columns)))
    rows = min(len(expected[0]), SAMPLE_ROWS)
    for at, cells in enumerate(fetched(frame.head(rows)).values()):
        for own, other in zip_longest(cells, expected[at][:rows].to_pylist(), fillvalue="\0"):
            if (own or "").strip(PADDING).split() != (other or "").strip(PADDING).split():
                raise InputError(
                    f"{head.name} has quotes or spacing that an engine would misread. Save it as plain CSV "
                    "or Parquet, or leave out --engine."
                )


def _without_stray_rows(frame: Frame, header: Sequence[str]) -> Frame:
    """Blank rows, and headers that concatenation has repeated."""
    cells = [nw.col(key).fill_null("").str.strip_chars(PADDING) for key in frame.columns]
    is_blank = combined((cell == "" for cell in cells), nw.Expr.__and__)
    # Last the first, which a byte-order mark can part from its quotes.
    titled = [
        *zip(cells[1:HEADER_CELLS], header[1:], strict=False),
        (cells[0].str.strip_chars('"'), header[0]),
    ]
    is_header = combined(
        (cell.str.to_lowercase() == title.lower() for cell, title in titled), nw.Expr.__and__
    )
    return frame.filter(~(is_blank | is_header))
