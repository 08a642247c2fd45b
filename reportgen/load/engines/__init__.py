"""Files, a DuckDB relation or a Spark DataFrame in; `Counts` out, without any row leaving the engine."""

import importlib.util
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reportgen.errors import InputError, ReportgenError
from reportgen.evaluation import Input
from reportgen.settings import Engine, Settings

if TYPE_CHECKING:
    from reportgen.metrics.counts import Counts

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


def count_in_engine(
    engine: Engine, source: object, settings: Settings, arrays: Mapping[str, object]
) -> "tuple[Counts, list[Input]]":
    if not all(importlib.util.find_spec(package) for package in (PACKAGES[engine], "narwhals")):
        raise ReportgenError(
            f'--engine {engine} needs an extra. In a clone of reportgen, run: pip install ".[{engine}]"'
        )
    paths: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    from_files = all(isinstance(path, str | os.PathLike) for path in paths)
    if arrays or not (from_files or engine_for(source, Settings())):
        raise InputError(
            f"--engine {engine} counts files or its own tables, by column name. For data in memory, "
            "leave it out."
        )

    from reportgen.load.engines.session import count_source

    return count_source(
        engine,
        [os.fspath(path) for path in paths] if from_files else source,
        replace(settings, engine=engine),
    )
