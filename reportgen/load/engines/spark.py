"""Count in Spark: in the session that is running, or else in one that lasts as long as it is needed."""

import os
import re
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException, PySparkRuntimeError
from pyspark.sql import SparkSession, functions
from pyspark.sql.types import UserDefinedType

from reportgen.errors import InputError, ReportgenError
from reportgen.load.engines.backends import Backend, TextFormat

LOOPBACK = "127.0.0.1"
# Held for the life of a session of ours, so that no other thread borrows one that is about to stop.
_OWN_SESSION = threading.Lock()


class Spark:
    errors: tuple[type[Exception], ...] = (PySparkException, Py4JError)
    row_number = "monotonically_increasing_id()"
    zero = "0D"

    def __init__(self, session: Any) -> None:
        self._session = session

    def cause(self, error: Exception) -> str:
        """Each layer wraps the error of the one below, so the last says most."""
        stack = getattr(error, "_stackTrace", None) or ""
        causes = re.findall(r"^(?:Caused by)?: (?:[\w.$]+: )?(.+)", f"{error}\n{stack}", re.MULTILINE)
        return str(causes[-1] if causes else str(error).strip().partition("\n")[0])

    @staticmethod
    def _literal(paths: Sequence[str]) -> list[str]:
        """Spark would take a bare path for a glob, on the cluster's default file system."""
        for path in map(Path, paths):
            if path.name.startswith(("_", ".")) or path.name.endswith("._COPYING_"):
                raise InputError(
                    f"Spark takes {path.name} for a hidden file, and would pass over its rows. Rename it, "
                    "or use --engine duckdb."
                )
        absolute = (Path(path).absolute().as_posix() for path in paths)
        return ["file:" + re.sub(r"([*?\[\]{}\\])", r"\\\1", path) for path in absolute]

    def read_parquet(self, paths: Sequence[str]) -> Any:
        reader = self._session.read.options(mergeSchema=True, ignoreCorruptFiles=False)
        return reader.parquet(*self._literal(paths))

    def read_text(self, paths: Sequence[str], form: TextFormat, *, in_order: bool = False) -> Any:
        if form.rows_above > 1:
            raise InputError("Spark cannot skip lines above the header. Remove them, or use --engine duckdb.")
        return self._session.read.option("ignoreCorruptFiles", False).csv(
            self._literal(paths),
            ", ".join(f"c{at} STRING" for at in range(form.columns)),
            sep=form.separator,
            header=True,
            escape='"',
            mode="FAILFAST",
            unescapedQuoteHandling="RAISE_ERROR",
            lineSep=form.line_end,
            multiLine=form.has_line_breaks,  # only then, since one task must read the whole file
        )

    def numbered(self, table: Any) -> Any:
        table = table.toDF(*(f"c{at}" for at in range(len(table.columns))))
        wrapped = [field.name for field in table.schema if isinstance(field.dataType, UserDefinedType)]
        # Spark Connect fails on a call without columns.
        return table.withColumns({name: functions.unwrap_udt(name) for name in wrapped}) if wrapped else table

    def select(self, table: Any, sql: Sequence[str]) -> Any:
        return table.selectExpr(*sql)

    def distinct(self, table: Any) -> int:
        return int(table.selectExpr("approx_count_distinct(score)").first()[0])

    def dense(self, vector: str) -> str:
        number = f"coalesce(get({vector}.values, int(array_position({vector}.indices, place)) - 1), 0D)"
        spread = f"transform(sequence(0, {vector}.size - 1), place -> {number})"
        return f"CASE WHEN {vector}.indices IS NULL THEN {vector}.values ELSE {spread} END"

    def by_label(self, pairs: str, label: str, score: str) -> str:
        pair = f"named_struct('label', string(pair.{label}), 'score', pair.{score})"
        return f"array_sort(transform({pairs}, pair -> {pair}))"

    def local_time(self, instant: str, zone: str) -> str:
        in_utc = f"timestampadd(MICROSECOND, unix_micros({instant}), TIMESTAMP_NTZ '1970-01-01 00:00:00')"
        return f"convert_timezone('UTC', '{zone}', {in_utc})"


def as_table(source: Any) -> Any:
    if not hasattr(type(source), "selectExpr"):
        raise InputError(
            f'A {type(source).__name__} is not a Spark DataFrame. Give spark.table("name"), or call '
            "to_spark() on a frame of pandas on Spark."
        )
    return source


def _running() -> Any:
    """Also one that another thread has started."""
    with suppress(PySparkRuntimeError):
        return SparkSession.active()
    return SparkSession.builder.getOrCreate() if SparkContext._active_spark_context else None


@contextmanager
def started(table: Any) -> Iterator[Backend]:
    if table is not None:
        yield Spark(table.sparkSession)
        return
    with _OWN_SESSION:
        if (running := _running()) is None:
            with _new_session() as session:
                yield Spark(session)
            return
    yield Spark(running)


def _new_session() -> SparkSession:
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
    return SparkSession.builder.config(conf=conf).getOrCreate()
