"""The little that DuckDB and Spark do differently: starting, reading files, and a few SQL functions.

SQL here is built only from fixed text and the generated names c0, c1, ….
"""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from reportgen.errors import ReportgenError
from reportgen.load.read.layout import Layout
from reportgen.settings import Engine

# Far more than the tallies need; DuckDB spills what a join or a count of ids takes beyond it.
DUCKDB_MEMORY_PER_THREAD_MB = 600
LOOPBACK = "127.0.0.1"


class Backend(Protocol):
    @property
    def errors(self) -> tuple[type[Exception], ...]: ...

    def read_parquet(self, paths: Sequence[str]) -> Any: ...

    def read_text(self, paths: Sequence[str], layout: Layout) -> Any:
        """Every column as text."""

    def numbered(self, table: Any) -> Any:
        """With the columns renamed c0, c1, …."""

    def with_columns(self, table: Any, sql: Sequence[str]) -> Any: ...

    @property
    def row_number(self) -> str:
        """SQL for a number that no other row has. A row may get another in the next query."""

    def distinct(self, table: Any) -> int:
        """Roughly how many values the column `score` takes."""


class DuckDB:
    row_number = "row_number() OVER ()"

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    @property
    def errors(self) -> tuple[type[Exception], ...]:
        import duckdb

        return (duckdb.Error,)

    def read_parquet(self, paths: Sequence[str]) -> Any:
        return self._connection.read_parquet(
            [glob.escape(path) for path in paths], union_by_name=True, hive_partitioning=False
        )

    def read_text(self, paths: Sequence[str], layout: Layout) -> Any:
        columns = {f"c{at}": "VARCHAR" for at in range(len(layout.names))}
        return self._connection.read_csv(
            [glob.escape(path) for path in paths],
            auto_detect=False,
            header=False,
            skiprows=layout.header_end,
            sep=layout.separator,
            quotechar='"',
            escapechar='"',
            columns=columns,
            hive_partitioning=False,
        )

    def numbered(self, table: Any) -> Any:
        return table.project(", ".join(f"#{at + 1} AS c{at}" for at in range(len(table.columns))))

    def with_columns(self, table: Any, sql: Sequence[str]) -> Any:
        return table.project(", ".join(["*", *sql]))

    def distinct(self, table: Any) -> int:
        return int(table.aggregate("approx_count_distinct(score)").fetchall()[0][0])


class Spark:
    row_number = "monotonically_increasing_id()"

    def __init__(self, session: Any) -> None:
        self._session = session

    @property
    def errors(self) -> tuple[type[Exception], ...]:
        from py4j.protocol import Py4JError  # type: ignore[import-untyped]
        from pyspark.errors import PySparkException

        return PySparkException, Py4JError

    @staticmethod
    def _literal(paths: Sequence[str]) -> list[str]:
        """Spark would take a bare path for a glob, on the cluster's default file system."""
        absolute = (Path(path).absolute().as_posix() for path in paths)
        return ["file:" + re.sub(r"([*?\[\]{}\\])", r"\\\1", path) for path in absolute]

    def read_parquet(self, paths: Sequence[str]) -> Any:
        return self._session.read.option("mergeSchema", True).parquet(*self._literal(paths))

    def read_text(self, paths: Sequence[str], layout: Layout) -> Any:
        if layout.header_end > 1:
            raise ReportgenError(
                "Spark cannot skip lines above the header. Remove them, or use --engine duckdb."
            )
        schema = ", ".join(f"c{at} STRING" for at in range(len(layout.names)))
        return self._session.read.csv(
            self._literal(paths), schema, sep=layout.separator, header=True, escape='"', mode="FAILFAST"
        )

    def numbered(self, table: Any) -> Any:
        from pyspark.ml.functions import vector_to_array
        from pyspark.ml.linalg import VectorUDT

        table = table.toDF(*(f"c{at}" for at in range(len(table.columns))))
        vectors = [field.name for field in table.schema if isinstance(field.dataType, VectorUDT)]
        return table.withColumns({name: vector_to_array(table[name]) for name in vectors})

    def with_columns(self, table: Any, sql: Sequence[str]) -> Any:
        return table.selectExpr("*", *sql)

    def distinct(self, table: Any) -> int:
        return int(table.selectExpr("approx_count_distinct(score)").first()[0])


@contextmanager
def started(engine: Engine, table: Any = None) -> Iterator[Backend]:
    """The engine of the caller's `table`, or else one that runs for as long as it is needed."""
    with _duckdb() if engine == "duckdb" else _spark(table) as backend:
        yield backend


@contextmanager
def _duckdb() -> Iterator[Backend]:
    import duckdb

    with tempfile.TemporaryDirectory(prefix="reportgen-") as spill:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "preserve_insertion_order": False,
            "temp_directory": spill,
            "memory_limit": f"{DUCKDB_MEMORY_PER_THREAD_MB * max(os.cpu_count() or 2, 2)}MB",
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            yield DuckDB(connection)


@contextmanager
def _spark(table: Any) -> Iterator[Backend]:
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    running = table.sparkSession if table is not None else SparkSession.getActiveSession()
    if running is not None:
        yield Spark(running)
        return
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise ReportgenError(
            "--engine spark needs Java 17 or later: apt install openjdk-17-jre-headless, or brew "
            "install openjdk@17."
        )
    # Only the JVM reads spark-defaults.conf and the submit arguments. It listens on loopback so far.
    SparkContext._ensure_initialized()
    conf = SparkConf().setIfMissing("spark.app.name", "reportgen").setIfMissing("spark.log.level", "OFF")
    conf.set("spark.ui.showConsoleProgress", "false").setIfMissing("spark.sql.session.timeZone", "UTC")
    if (conf.get("spark.master") or "local").startswith("local"):
        conf.setAll(
            [
                ("spark.driver.bindAddress", LOOPBACK),
                ("spark.driver.host", LOOPBACK),
                ("spark.ui.enabled", "false"),
            ]
        )
        conf.setIfMissing("spark.sql.shuffle.partitions", str(2 * (os.cpu_count() or 2)))
    session = SparkSession.builder.config(conf=conf).getOrCreate()
    try:
        yield Spark(session)
    finally:
        session.stop()
