"""Open files, a DuckDB relation or a Spark DataFrame as a planned table that stays in its engine."""

import importlib.util
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reportgen.errors import InputError, ReportgenError
from reportgen.settings import Engine, Settings

if TYPE_CHECKING:
    from reportgen.load.engines.session import PlannedTable

PACKAGES: dict[Engine, str] = {"duckdb": "duckdb", "spark": "pyspark"}


def engine_for(source: object, settings: Settings) -> Engine | None:
    """The engine that holds the source, or else the one that was asked for."""
    package = type(source).__module__.lstrip("_").partition(".")[0]
    own = next((engine for engine, name in PACKAGES.items() if name == package), None)
    if own and settings.engine not in (None, own):
        raise InputError(
            f"The table is held by {own}, so --engine {settings.engine} cannot count it. Leave the flag out."
        )
    return own or settings.engine


def open_in_engine(
    engine: Engine, source: object, settings: Settings, arrays: Mapping[str, object], earlier: Sequence[Path]
) -> "AbstractContextManager[PlannedTable]":
    if not all(importlib.util.find_spec(package) for package in (PACKAGES[engine], "narwhals")):
        raise ReportgenError(
            f'--engine {engine} needs an extra. In a clone of reportgen, run: pip install ".[{engine}]"'
        )
    paths: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    from_files = bool(paths) and all(isinstance(path, str | os.PathLike) for path in paths)
    if arrays or not (from_files or engine_for(source, Settings())):
        raise InputError(
            f"--engine {engine} counts files or its own tables, by column name. For data in memory, "
            "leave it out."
        )

    from reportgen.load.engines.session import planned

    return planned(engine, source, replace(settings, engine=engine), earlier)
