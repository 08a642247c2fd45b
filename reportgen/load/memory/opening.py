"""Open the given tables as a source for inference, and fetch the columns that it will probably read."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.load import names
from reportgen.load.columns import width
from reportgen.load.header import Header
from reportgen.load.infer.roles import find_roles, likely_numbers
from reportgen.load.infer.splits import possible_splits
from reportgen.load.inputs import Given
from reportgen.load.memory.frames import Whole
from reportgen.load.read.capacity import check_rows_fit
from reportgen.load.read.files import File
from reportgen.load.read.keywords import check_aligned, name_arrays
from reportgen.load.read.onehot import with_plain_truth
from reportgen.load.read.opening import open_shards
from reportgen.load.read.records import record_columns
from reportgen.load.read.reshaping import reshaped
from reportgen.load.read.stored import Stored
from reportgen.load.read.table import Table
from reportgen.load.read.values import IN_MEMORY, Held, is_pandas, table_columns
from reportgen.settings import Settings


def open_labels(files: Sequence[File], settings: Settings) -> Table | None:
    return _table(_shards(files, settings, truth=True), settings, has_truth=True) if files else None


def open_frame(
    given: Given, labels: Table | None, arrays: Mapping[str, object], settings: Settings
) -> tuple[Whole, Settings]:
    """Also the settings with the arrays' names in them."""
    held = [] if given.frame is None else _frame_columns(given.frame)
    if given.role == "predictions" and given.part and is_pandas(given.frame):
        index = given.frame.index  # type: ignore[attr-defined]
        held += [("", index)] if index.names == [None] and index.dtype.kind in "iuO" else []
    shards = [_shards(given.files, settings)] if given.files else []
    taken = [column.name for own in shards for shard in own for column in shard.columns]
    named, settings = name_arrays(arrays, settings, taken + [name for name, _ in held])
    check_aligned(held + named)
    shards += [[Held(given.part or IN_MEMORY, columns)] for columns in (held, named) if columns]
    if not shards:
        raise InputError("There is nothing to evaluate. Give a file, a table or arrays.")
    tables = [_table(own, settings, has_truth=labels is None) for own in shards]
    return Whole(tables, labels, settings.id), settings


def _shards(files: Sequence[File], settings: Settings, *, truth: bool = False) -> list[Stored]:
    return open_shards(files, names.expected(settings), settings.encoding, truth=truth)


def _table(stored: Sequence[Stored], settings: Settings, *, has_truth: bool) -> Table:
    shards = [reshaped(shard, settings) for shard in stored]
    return Table([with_plain_truth(shard, settings) if has_truth else shard for shard in shards])


def _frame_columns(frame: Any) -> list[tuple[str, Any]]:
    if hasattr(frame, "sink_parquet"):  # a Polars LazyFrame
        frame = frame.collect()
    columns = record_columns(IN_MEMORY, frame) if isinstance(frame, list | tuple) else table_columns(frame)
    if columns is None and hasattr(frame, "__arrow_c_stream__") and not is_pandas(frame):
        columns = table_columns(pa.table(frame))
    if columns is None:
        raise InputError(
            f"A {type(frame).__name__} is not a table. Give a path, a pandas, Polars or Arrow table or a "
            "dict of columns, or give arrays by keyword: truth=…, score=…."
        )
    if is_pandas(frame):
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        columns += [(str(name), frame.index.get_level_values(name)) for name in levels]
    return columns


def fetch_likely_columns(frame: Whole, settings: Settings) -> None:
    """Inference would ask for them one after another, and each time a file would be parsed again."""
    header, table, roles = Header(frame.name, frame.columns), frame.tables[0], None
    with suppress(InputError):  # inference says it better, or another model's table has what is lacking
        roles = find_roles(header, settings)
    numbers = likely_numbers(roles) if roles else []
    rows = sum(shard.rows_to_read for shard in table.shards)
    check_rows_fit(table.name, rows, max(1, width(tuple(numbers))))
    if roles is None:
        return
    parting = [c for name in (settings.split, settings.model) if name for c in header.matching(name)]
    parting += possible_splits(header)
    labels = [*roles.labels, *(c for c in (*roles.by, *parting) if not (c.continuous or c.repeated))]
    frame.fetch(labels, numbers, [roles.id] if roles.id else [], roles.keys)
