"""Load files, a data frame or arrays as `Predictions`, and record what was read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.evaluation import Input
from reportgen.load import names
from reportgen.load.columns import width
from reportgen.load.hashing import content_hash, hash_in_background
from reportgen.load.header import Header
from reportgen.load.infer import infer_plan
from reportgen.load.infer.roles import find_roles, likely_numbers
from reportgen.load.memory.apply import apply
from reportgen.load.memory.profile import MemorySource
from reportgen.load.read.capacity import check_rows_fit
from reportgen.load.read.costs import read_costs
from reportgen.load.read.files import File, find_files
from reportgen.load.read.keywords import check_aligned, check_series_names, name_arrays, split_options
from reportgen.load.read.onehot import with_plain_truth
from reportgen.load.read.opening import open_shards
from reportgen.load.read.records import record_columns
from reportgen.load.read.table import Shard, Table
from reportgen.load.read.values import IN_MEMORY, Held, is_pandas, table_columns
from reportgen.predictions import Predictions
from reportgen.settings import Settings

__all__ = ["Loaded", "content_hash", "load", "split_options"]

Role = Literal["predictions", "labels", "costs"]


@dataclass(frozen=True)
class Loaded:
    predictions: Predictions
    inputs: list[Input]


def load(source: object, settings: Settings, *, arrays: Mapping[str, object] | None = None) -> Loaded:
    """`source` is a path, a glob, "-", several of them, a table, or null if `arrays` hold everything."""
    paths = _paths(source)
    try:
        files: dict[Role, list[File]] = {
            "predictions": find_files(paths),
            "labels": find_files([settings.labels] if settings.labels else []),
            "costs": find_files([settings.costs] if settings.costs else []),
        }
        listed = [(role, file) for role, own in files.items() for file in own]
        hashes = hash_in_background([file.content for _, file in listed])
        predictions = _predictions(None if paths else source, files, arrays or {}, settings)
        inputs = [
            Input(name=file.name, role=role, size=file.size, sha256=sha256)
            for (role, file), sha256 in zip(listed, hashes.result(), strict=True)
        ]
    except OSError as error:
        raise InputError(
            f"{error.filename or 'The input'} cannot be read: {error.strerror or error}."
        ) from error
    finally:
        pa.default_memory_pool().release_unused()
    if arrays or not paths:
        sha256 = content_hash(predictions)
        inputs.insert(
            0, Input(name=IN_MEMORY, role="predictions", size=None, sha256=sha256, hashed="content")
        )
    return Loaded(predictions, inputs)


def _paths(source: object) -> Sequence[Any]:
    several = source if isinstance(source, list | tuple) else [source]
    return several if all(isinstance(path, str | os.PathLike) for path in several) else []


def _predictions(
    frame: object, files: Mapping[Role, list[File]], arrays: Mapping[str, object], settings: Settings
) -> Predictions:
    expected = names.expected(settings)

    def table_of(shards: Sequence[Shard], *, has_truth: bool = not settings.labels) -> Table:
        return Table([with_plain_truth(shard, settings) if has_truth else shard for shard in shards])

    def opened(role: Role) -> list[Shard]:
        return open_shards(files[role], expected, settings.encoding)

    held = [] if frame is None else _frame_columns(frame)
    tables = [table_of(opened("predictions"))] if files["predictions"] else []
    taken = [column.name for table in tables for column in table.columns] + [name for name, _ in held]
    given, settings = name_arrays(arrays, settings, taken)
    check_aligned(held + given)
    tables += [table_of([Held(IN_MEMORY, columns)]) for columns in (held, given) if columns]
    if not tables:
        raise InputError("There is nothing to evaluate. Give a file, a table or arrays.")
    labels = table_of(opened("labels"), has_truth=True) if files["labels"] else None
    source = MemorySource(tables, labels, settings.id)
    _fetch_likely_columns(source, tables[0], settings)
    plan = infer_plan(source, settings, read_costs(files["costs"], settings.encoding))
    check_series_names(arrays.get("score"), plan.problem)
    return apply(plan, source)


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


def _fetch_likely_columns(source: MemorySource, table: Table, settings: Settings) -> None:
    """Inference would ask for them one after another, and each time a file would be parsed again."""
    roles = find_roles(Header(source.name, source.columns), settings)
    numbers = likely_numbers(roles)
    check_rows_fit(
        table.name, sum(shard.rows_to_read for shard in table.shards), max(1, width(tuple(numbers)))
    )
    labels = [*roles.labels, *(column for column in roles.by if not column.continuous)]
    source.fetch(labels, numbers, [roles.id] if roles.id else [], roles.keys)
