"""Open files or an engine's own table as a lazy frame with generated column names."""

import gzip
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import narwhals as nw

from reportgen.errors import InputError
from reportgen.load import names
from reportgen.load.columns import Column, Kind
from reportgen.load.decode.cells import describe_values
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.expressions import Frame, combined, fetched, real, summed
from reportgen.load.labels import MISSING_WORDS
from reportgen.load.read.delimited import Delimited
from reportgen.load.read.files import File
from reportgen.settings import Settings

HEAD_BYTES = 2**20


@dataclass(frozen=True)
class Field:
    """A column's generated name in the frame. Text also stands there as a number, under `number_name`."""

    name: str
    dtype: Any

    @property
    def number_name(self) -> str:
        return f"{self.name}_number"

    @property
    def is_text(self) -> bool:
        return self.dtype in (nw.String, nw.Categorical, nw.Enum)

    def label(self, kind: Kind) -> nw.Expr:
        cell = nw.col(self.name)
        if self.dtype.is_integer() or self.dtype == nw.Boolean:
            return cell
        if self.dtype.is_numeric():
            # Through text, so that a float32 0.1 stays 0.1.
            return (
                (cell.cast(nw.String()) if self.dtype == nw.Float32 else cell)
                .cast(nw.Float64())
                .fill_nan(None)
            )
        text = cell.cast(nw.String())
        return text.str.strip_chars().str.head(10) if kind == "date" else text

    def numbers(self, column: Column) -> list[nw.Expr]:
        """Null where a number is missing."""
        if self.is_text:
            cells = [nw.col(self.number_name)]
        elif self.dtype == nw.Struct:
            cells = [nw.col(self.name).struct.field(item) for item in column.items]
        elif column.kind == "list":
            whole = nw.col(self.name)
            cells = [nw.when(whole.list.len() > at).then(whole.list.get(at)) for at in range(column.width)]
        else:
            cells = [nw.col(self.name)]
        # Adding 0 turns -0.0 into 0.0, which must tie with it.
        return [cell.cast(nw.Float64()).fill_nan(None) + real(0) for cell in cells]

    @property
    def single_precision(self) -> bool:
        return bool(getattr(self.dtype, "inner", self.dtype) == nw.Float32)


@dataclass(frozen=True)
class Table:
    name: str
    frame: Frame
    fields: dict[Column, Field]


def from_files(backend: Backend, name: str, files: Sequence[File], settings: Settings, prefix: str) -> Table:
    paths = [file.content for file in files if isinstance(file.content, Path)]
    if len(paths) < len(files):
        raise InputError(
            "An engine reads its input several times, so it cannot take a pipe. Save it to a file."
        )
    if _start(paths[0], 4) == b"PAR1":
        return from_native(backend, name, backend.read_parquet(list(map(str, paths))), settings, prefix)
    first, *others = (_text_head(path, names.expected(settings)) for path in paths)
    for other in others:
        if (other.layout.names, other.layout.header_end, other.layout.separator) != (
            first.layout.names,
            first.layout.header_end,
            first.layout.separator,
        ):
            raise InputError(
                f"{other.name} has another header than {first.name}. An engine needs text shards "
                "alike; Parquet ones may differ."
            )
    native = backend.numbered(backend.read_text(list(map(str, paths)), first.layout))
    columns = [
        replace(column, kind="text", width=1) if column.kind == "list" else column for column in first.columns
    ]
    rows = _without_stray_rows(nw.from_native(native), first.layout.names).to_native()
    return _table(backend, name, rows, columns, prefix, decimal_comma=first.decimal_mark == ",")


def _without_stray_rows(frame: Frame, header: Sequence[str]) -> Frame:
    """Blank rows, and headers that concatenation has repeated."""
    cells = [nw.col(key).fill_null("").str.strip_chars() for key in frame.columns]
    is_blank = combined((cell == "" for cell in cells), nw.Expr.__and__)
    # The first name may carry a byte-order mark.
    is_header = (
        combined(
            (cell == title for cell, title in list(zip(cells, header, strict=True))[1:][:3]), nw.Expr.__and__
        )
        if len(cells) > 1
        else is_blank
    )
    return frame.filter(~(is_blank | is_header))


def _start(path: Path, size: int) -> bytes:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return file.read(size)


def _text_head(path: Path, expected: Collection[str]) -> Delimited:
    try:
        head = _start(path, HEAD_BYTES)
    except (OSError, EOFError) as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from error
    if b"\0" in head or head.lstrip().startswith((b"{", b"[")):
        raise InputError(
            f"{path.name} is neither Parquet nor UTF-8 CSV, which is what an engine reads. Convert it, "
            "or leave out --engine."
        )
    return Delimited(path.name, head if len(head) < HEAD_BYTES else head[: head.rfind(b"\n") + 1], expected)


def from_native(backend: Backend, name: str, table: Any, settings: Settings, prefix: str) -> Table:
    native = backend.numbered(table)
    frame: Frame = nw.from_native(native)
    schema = frame.collect_schema()
    lists = {
        key: nw.col(key).list.len().max()
        for key, dtype in schema.items()
        if isinstance(dtype, nw.List | nw.Array) and dtype.inner.is_numeric()
    }
    widths = (
        {key: int(max(0, found[0])) for key, found in summed(frame, [], **lists).items()} if lists else {}
    )
    columns = [
        _described(title.strip(), dtype, widths.get(key))
        for title, (key, dtype) in zip(table.columns, schema.items(), strict=True)
    ]
    sliced = {names.fold(title) for spec in settings.by for title in (spec, names.with_period(spec)[0])}
    columns = [
        _sharpened(column, frame, key)
        if column.kind == "text" and names.fold(column.name) in sliced
        else column
        for column, key in zip(columns, schema, strict=True)
    ]
    return _table(backend, name, native, columns, prefix)


def _sharpened(column: Column, frame: Frame, key: str) -> Column:
    """Dates and numbers stored as text slice as such. The least and greatest cell show what they are."""
    text = nw.col(key).cast(nw.String())
    filled = frame.filter(~text.str.to_lowercase().is_in(["", *sorted(MISSING_WORDS)]))
    ends = fetched(filled.select(least=text.min(), greatest=text.max()))
    kind = describe_values(column.name, ends["least"] + ends["greatest"]).kind
    return replace(column, kind=kind) if kind in ("date", "number") else column


def _described(name: str, dtype: Any, width: int | None) -> Column:
    if width:
        return Column(name, "list", width=width)
    if dtype == nw.Struct:
        return Column(
            name, "list", width=len(dtype.fields), items=tuple(field.name for field in dtype.fields)
        )
    if dtype.is_integer():
        return Column(name, "number", largest_whole=1)  # at least: finding out would take a pass
    if dtype in (nw.Date, nw.Datetime):
        return Column(name, "date")
    return Column(name, "boolean" if dtype == nw.Boolean else "number" if dtype.is_numeric() else "text")


def _table(
    backend: Backend,
    name: str,
    native: Any,
    columns: list[Column],
    prefix: str,
    *,
    decimal_comma: bool = False,
) -> Table:
    fields = [Field(key, dtype) for key, dtype in nw.from_native(native).collect_schema().items()]

    def as_number(field: Field) -> str:
        text = f"replace(trim(cast({field.name} AS STRING)), '%', 'e-2')"
        swapped = f"translate({text}, ',.', '.,')"
        return f"try_cast({swapped if decimal_comma else text} AS DOUBLE) AS {field.number_name}"

    frame: Frame = nw.from_native(
        backend.with_columns(native, [as_number(field) for field in fields if field.is_text])
    )
    if prefix:
        frame = frame.rename({key: prefix + key for key in frame.columns})
    titles = [column.name for column in columns]
    described = [
        replace(column, repeated=titles.count(column.name) > 1, joined=bool(prefix)) for column in columns
    ]
    return Table(
        name,
        frame,
        {
            column: Field(prefix + field.name, field.dtype)
            for column, field in zip(described, fields, strict=True)
        },
    )
