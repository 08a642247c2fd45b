"""Open files or an engine's own table as a lazy frame with generated column names.

The readers of memory describe the columns from the first rows, so inference starts from the same facts.
"""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import narwhals as nw
import pyarrow as pa
from pyarrow.parquet import read_schema

from reportgen.errors import InputError
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.decode.cells import SAMPLE_ROWS
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.expressions import Frame
from reportgen.load.engines.fields import ZERO, Field, only_in_memory
from reportgen.load.engines.texts import head_of, read_texts
from reportgen.load.read import table as in_memory
from reportgen.load.read.columnar import Parquet
from reportgen.load.read.delimited import Delimited
from reportgen.load.read.fields import fields_of
from reportgen.load.read.files import File
from reportgen.load.read.opening import open_shards
from reportgen.load.read.reshaping import needing_reshaping
from reportgen.load.read.stored import Stored
from reportgen.load.read.values import Held
from reportgen.settings import Settings

VECTOR = {"type", "size", "indices", "values"}
ZONE = re.compile(r"[A-Za-z][A-Za-z0-9_/+-]*|[+-][0-9]{2}:[0-9]{2}")


@dataclass(frozen=True)
class Table:
    name: str
    frame: Frame
    fields: dict[Column, Field]
    shards: Mapping[str, in_memory.Shard] = dataclasses.field(default_factory=dict)
    """By path, as memory opens them; of a text, only its first rows."""


@dataclass(frozen=True)
class Place:
    """A column's generated name, empty if the engine lacks it, and what else the files say of it."""

    key: str
    zone: str | None = None
    half_precision: bool = False
    obstacle: str | None = None


def from_files(backend: Backend, files: Sequence[File], settings: Settings, prefix: str) -> Table:
    if not all(isinstance(file.content, Path) for file in files):
        raise InputError(
            "An engine reads its input several times, so it cannot take a pipe. Save it to a file."
        )
    heads = [head_of(file) for file in files]
    shards = open_shards(heads, names.expected(settings), None)
    described, filled = in_memory.Table(shards), {shard.name for shard in shards}
    kept = dict(zip((str(file.content) for file in files if file.name in filled), shards, strict=True))
    columns = _as_memory_has_them(described.columns, shards[0], settings)
    if all(isinstance(shard, Parquet) for shard in shards):
        native = backend.read_parquet(list(kept))
        stored = _in_parquet(native.columns, kept, columns)
        return replace(_table(backend, described.name, backend.numbered(native), stored, prefix), shards=kept)
    texts = [shard for shard in shards if isinstance(shard, Delimited)]
    if len(texts) < len(shards):
        raise InputError(
            f"{described.name}: an engine reads files that are all Parquet or all UTF-8 CSV. Convert the "
            "others, or leave out --engine."
        )
    keys = {title: f"c{at}" for at, title in enumerate(texts[0].layout.names)}
    stored = {column: Place(keys.get(column.name, "")) for column in columns}
    native = read_texts(backend, list(kept), texts)
    table = _table(
        backend, described.name, native, stored, prefix, decimal_comma=texts[0].decimal_mark == ","
    )
    return replace(table, shards=kept)


def _as_memory_has_them(columns: Sequence[Column], first: Stored, settings: Settings) -> list[Column]:
    """With a record's fields in its place, so that one which inference would take is refused, not missed."""
    for column in needing_reshaping(first, settings):
        raise only_in_memory(first.name, column, "whose rows may each score their own classes")
    fields = fields_of(first, [name for name in settings.score if "." not in name])
    opened = {column.name for column in first.columns} - {field.column.name for field in fields}
    return [*(each for each in columns if each.name not in opened), *(f.column for f in fields if f.path)]


def _in_parquet(
    titles: Sequence[str], shards: Mapping[str, in_memory.Shard], columns: Sequence[Column]
) -> dict[Column, Place]:
    """`titles` are the engine's, which ignores letter case and renames the second of Score and score."""
    schemas = {shard.name: read_schema(path) for path, shard in shards.items()}
    first = next(iter(schemas.values()))
    if all(schema.names == first.names for schema in schemas.values()):
        titles = first.names
    elif any(len({title.lower() for title in each.names}) < len(each) for each in schemas.values()):
        raise InputError("Some column names differ only by letter case. Rename them, or leave out --engine.")
    if empty := next((shard for shard in shards.values() if not shard.rows_to_read), None):
        raise InputError(f"{empty.name} has no rows. Check the step that wrote it.")
    places = {title.strip(): at for at, title in enumerate(titles)}
    types = {name: dict(zip(schema.names, schema.types, strict=True)) for name, schema in schemas.items()}

    def stored(at: int) -> Place:
        title = titles[at]
        if lacking := next((name for name, own in types.items() if title not in own), None):
            return Place(f"c{at}", obstacle=f"which {lacking} lacks or spells otherwise")
        kinds = {own[title] for own in types.values()}
        zones = {getattr(kind, "tz", None) or "UTC" for kind in kinds}
        if len(zones) > 1 or not ZONE.fullmatch(min(zones)):
            return Place(f"c{at}", obstacle="whose time zone is unknown or differs between the files")
        numbers = {getattr(kind, "value_type", kind) for kind in kinds}
        return Place(f"c{at}", zone=min(zones), half_precision=numbers == {pa.float16()})

    return {column: stored(places[column.name]) if column.name in places else Place("") for column in columns}


def from_native(backend: Backend, name: str, table: Any, settings: Settings) -> Table:
    native = backend.numbered(table)
    frame: Frame = nw.from_native(native)
    schema = frame.collect_schema()
    known = [key for key, dtype in schema.items() if dtype != nw.Unknown]
    head = frame.select(*known).head(SAMPLE_ROWS).collect(backend="pyarrow").to_native()

    def described(title: str, key: str) -> Column:
        if key not in known:
            return Column(title.strip(), "text")
        cells = head[key]
        if cells.null_count == SAMPLE_ROWS:
            cells = frame.select(key).drop_nulls().head(SAMPLE_ROWS).collect("pyarrow").to_native()[key]
        return Held(name, [(title, cells)]).columns[0]

    columns = [described(title, key) for title, key in zip(table.columns, schema, strict=True)]
    titles = [column.name for column in columns]
    keys = {
        replace(column, repeated=titles.count(column.name) > 1): key
        for column, key in zip(columns, schema, strict=True)
    }
    first = Held(name, [(column.name, head[key]) for column, key in keys.items() if key in known])
    stored = {each: Place(keys.get(each, "")) for each in _as_memory_has_them(list(keys), first, settings)}
    return _table(backend, name, native, stored, "")


def _unwrapped(backend: Backend, column: Column, stored: Place, dtype: Any) -> str:
    """SQL for the cell, with scores out of their container and times as their own zone has them."""
    key, inner = stored.key, getattr(dtype, "inner", None)
    if dtype == nw.Struct and {field.name for field in dtype.fields} == VECTOR:
        return backend.dense(key)
    if column.items and inner == nw.Struct and {field.name for field in inner.fields} == {"label", "score"}:
        return backend.by_label(key, "label", "score")
    if column.items and dtype == nw.Unknown:  # a map
        return backend.by_label(f"map_entries({key})", "key", "value")
    # narwhals has no type for DuckDB's instants in nanoseconds.
    if stored.zone and column.kind == "date" and (dtype == nw.Unknown or getattr(dtype, "time_zone", None)):
        return backend.local_time(key, stored.zone)
    return key


def _as_number(key: str, *, decimal_comma: bool) -> str:
    # An engine would read 1_000 as a number.
    text = f"replace(replace(replace(trim(cast({key} AS STRING)), '%', 'e-2'), '−', '-'), '_', '?')"
    swapped = f"translate({text}, ',.', '.,')"
    return f"try_cast({swapped if decimal_comma else text} AS DOUBLE) AS {key}_number"


def _fits(column: Column, dtype: Any) -> bool:
    """Whether the engine holds what memory has found in the column."""
    if dtype == nw.Struct:
        return set(column.items) == {field.name for field in dtype.fields}
    if dtype in (nw.List, nw.Array):
        pair = [field.name for field in getattr(dtype.inner, "fields", ())]
        is_sound = pair == ["label", "score"] if column.items else dtype.inner.is_numeric()
        return column.kind == "list" and is_sound
    return column.kind == "number" or not (dtype.is_integer() or dtype.is_float())


def _table(
    backend: Backend,
    name: str,
    native: Any,
    stored: Mapping[Column, Place],
    prefix: str,
    *,
    decimal_comma: bool = False,
) -> Table:
    schema = nw.from_native(native).collect_schema()
    cells = {
        own.key: _unwrapped(backend, column, own, schema[own.key])
        for column, own in stored.items()
        if own.key
    }
    native = backend.select(native, [f"{cells.get(key, key)} AS {key}" for key in schema])
    schema = nw.from_native(native).collect_schema()
    fields = {}
    for column, own in stored.items():
        is_readable = own.key and _fits(column, schema[own.key])
        joined = replace(column, joined=bool(prefix))
        fields[joined] = Field(
            source=name,
            column=joined,
            key=own.key,
            prefix=prefix,
            dtype=schema.get(own.key, nw.Unknown()),
            half_precision=own.half_precision,
            obstacle=own.obstacle if is_readable else "as it is stored",
        )
    texts = dict.fromkeys(field.key for field in fields.values() if field.is_text)
    numbers = [_as_number(key, decimal_comma=decimal_comma) for key in texts]
    frame: Frame = nw.from_native(backend.select(native, ["*", f"{backend.zero} AS {ZERO}", *numbers]))
    return Table(
        name, frame.rename({key: prefix + key for key in frame.columns}) if prefix else frame, fields
    )
