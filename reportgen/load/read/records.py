"""Read JSON, JSON Lines or a list of dicts."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, listing
from reportgen.load.decode.cells import to_numpy
from reportgen.load.read.values import Deferred, Held, describe_held

MOST_KEYS = 500

_LINE = re.compile(r".+")
_KEY = re.compile(r'"([^"\\]*)":')


def read_json(name: str, text: str) -> Held:
    """One document of records or columns, or a record on each line."""
    decoder = json.JSONDecoder(object_pairs_hook=lambda pairs: _object(name, pairs))
    line = 0
    try:
        document, end = decoder.raw_decode(text, len(text) - len(text.lstrip()))
        if not text[end:].strip():
            return _from_document(name, document)
        columns = None if _has_scattered_keys(text) else _tidy_lines(text.encode())
        if columns is None:
            records = []
            for line, record in enumerate(text.split("\n")):  # noqa: B007  # the message below needs it
                if record.strip():
                    records.append(decoder.decode(record))
            columns = record_columns(name, records)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.lineno} is not JSON: {error.msg}. "
            "The file may be cut off or damaged; write it again."
        ) from None
    return Held(name, columns, lambda row: _place(text, row))


def _has_scattered_keys(text: str) -> bool:
    """Arrow gives every row the keys of all the others, which for word counts takes gigabytes."""
    starts = {text.rfind("\n", 0, at) + 1 for at in range(0, len(text), len(text) // (4 * MOST_KEYS) + 1)}
    lines = (_LINE.match(text, start) for start in starts)
    return len({key for line in lines if line for key in _KEY.findall(line[0])}) > MOST_KEYS


def _tidy_lines(data: bytes) -> list[tuple[str, Any]] | None:
    """Arrow is ten times as fast as `json`. Null where it fails or would alter a value."""
    from pyarrow import json as arrow_json

    stream: Any = pa.BufferReader(data)
    try:
        table = arrow_json.read_json(stream)
        # It takes text for times and moves them to UTC, which may be another day.
        if times := [(f.name, pa.string()) for f in table.schema if pa.types.is_timestamp(f.type)]:
            stream.seek(0)
            options = arrow_json.ParseOptions(explicit_schema=pa.schema(times))
            table = arrow_json.read_json(stream, parse_options=options)
        table.validate(full=True)
    except pa.ArrowException:
        return None
    floats = (to_numpy(column) for column in table.columns if pa.types.is_floating(column.type))
    if any((np.abs(values) > 2**53).any() for values in floats):
        return None  # long ids were rounded
    return list(zip(table.column_names, table.columns, strict=True))


def _place(text: str, row: int) -> str:
    lines = [line for line, record in enumerate(text.split("\n"), 1) if record.strip()]
    return f"line {lines[row]}" if row < len(lines) else f"record {row + 1}"


def _object(name: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise InputError(
            f"{name} has a record with a key twice: {listing(key for key, _ in pairs)}. Rename one."
        )
    return record


def _from_document(name: str, document: Any) -> Held:
    if isinstance(document, dict):
        tables = [value for value in document.values() if isinstance(value, list)]
        if isinstance(document.get("columns"), list) and "data" in document:
            names = [str(column) for column in document["columns"]]
            document = [_object(name, list(zip(names, row, strict=True))) for row in document["data"]]
        elif len(tables) == 1 and tables[0] and isinstance(tables[0][0], dict):
            document = tables[0]
        elif len(tables) > 1:
            return Held(name, [(key, value) for key, value in document.items() if isinstance(value, list)])
        elif document and all(isinstance(value, dict) for value in document.values()):
            # pandas' default: each column maps the index to its cells.
            index = dict.fromkeys(key for column in document.values() for key in column)
            return Held(name, [(key, [cells.get(at) for at in index]) for key, cells in document.items()])
        else:
            document = [document]
    return Held(name, record_columns(name, document), lambda row: f"record {row + 1}")


def record_columns(name: str, records: Any) -> list[tuple[str, Any]]:
    if not isinstance(records, list | tuple) or not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} does not hold records such as {{"y_true": 1, "y_score": 0.8}}.')
    keys = dict.fromkeys(key for record in records for key in record)
    if len(keys) <= MOST_KEYS:
        return [(str(key), _cells(records, key)) for key in keys]
    given = defaultdict(list)
    for record in records:
        for key, cell in record.items():
            given[key].append(cell)
    return [
        (str(key), cells if len(cells) == len(records) else _sparse(records, key, cells))
        for key, cells in given.items()
    ]


def _cells(records: Sequence[dict[Any, Any]], key: Any) -> list[Any]:
    return [record.get(key) for record in records]


def _sparse(records: Sequence[dict[Any, Any]], key: Any, given: list[Any]) -> Deferred:
    return Deferred(describe_held(str(key).strip(), given), partial(_cells, records, key))
