"""Count in DuckDB, in a connection of our own or in that of the caller's relation."""

import glob
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb

from reportgen.errors import InputError
from reportgen.load.engines.backends import Backend, TextFormat
from reportgen.load.read.capacity import available_memory

# Far more than the tallies need; DuckDB spills what a join or a count of ids takes beyond it.
MB_PER_THREAD = 600
LEAST_MB_PER_THREAD = 200
# DuckDB overshoots its limit, and the sums that it returns need room too.
SHARE_OF_FREE_MEMORY = 0.5
LINE_ENDS = {"\n": r"\n", "\r\n": r"\r\n"}


class DuckDB:
    errors: tuple[type[Exception], ...] = (duckdb.Error,)
    row_number = "row_number() OVER ()"
    # Parquet's statistics leave NaN out, and DuckDB settles tests from them. It cannot see past random().
    zero = "floor(random() / 2)"

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def cause(self, error: Exception) -> str:
        return str(error).partition("Possible ")[0].partition("\n\n")[0]

    def read_parquet(self, paths: Sequence[str]) -> Any:
        return self._connection.read_parquet(
            [glob.escape(path) for path in paths], union_by_name=True, hive_partitioning=False
        )

    def read_text(self, paths: Sequence[str], form: TextFormat, *, in_order: bool = False) -> Any:
        return self._connection.read_csv(
            [glob.escape(path) for path in paths],
            auto_detect=False,
            header=False,
            skiprows=form.rows_above,
            sep=form.separator,
            quotechar='"',
            escapechar='"',
            columns={f"c{at}": "VARCHAR" for at in range(form.columns)},
            hive_partitioning=False,
            parallel=not in_order,
            **({"lineterminator": LINE_ENDS[form.line_end]} if form.line_end else {}),
        )

    def numbered(self, table: Any) -> Any:
        return self.select(table, [f"#{at + 1} AS c{at}" for at in range(len(table.columns))])

    def select(self, table: Any, sql: Sequence[str]) -> Any:
        return table.project(", ".join(sql))

    def distinct(self, table: Any) -> int:
        return int(table.aggregate("approx_count_distinct(score)").fetchall()[0][0])

    def dense(self, vector: str) -> str:
        number = f"coalesce({vector}.values[list_position({vector}.indices, place)], 0)"
        spread = f"list_transform(range({vector}.size), lambda place: {number})"
        return f"CASE WHEN {vector}.indices IS NULL THEN {vector}.values ELSE {spread} END"

    def by_label(self, pairs: str, label: str, score: str) -> str:
        pair = f"struct_pack(label := pair.{label}::VARCHAR, score := pair.{score})"
        return f"list_sort(list_transform({pairs}, lambda pair: {pair}), 'ASC')"

    def local_time(self, instant: str, zone: str) -> str:
        if zone[0] in "+-":
            return f"timezone('UTC', {instant}::TIMESTAMPTZ) + INTERVAL '{zone.lstrip('+')}:00'"
        return f"timezone('{zone}', {instant}::TIMESTAMPTZ)"


def as_table(source: Any) -> Any:
    if isinstance(source, duckdb.DuckDBPyRelation):
        return source
    if isinstance(source, duckdb.DuckDBPyConnection) and source.description:
        # What execute() returns can be read only once, so its rows are fetched.
        return source.from_arrow(source.to_arrow_table())
    raise InputError(
        f'A {type(source).__name__} is not a table. Give connection.table("name") or connection.sql("…").'
    )


def _limits() -> dict[str, Any]:
    cores, free = os.cpu_count() or 2, available_memory()
    megabytes = MB_PER_THREAD * max(cores, 2)
    if free is not None:
        megabytes = max(LEAST_MB_PER_THREAD, min(megabytes, int(SHARE_OF_FREE_MEMORY * free / 1e6)))
    threads = megabytes // LEAST_MB_PER_THREAD
    return {"memory_limit": f"{megabytes}MB", **({"threads": threads} if threads < cores else {})}


@contextmanager
def started(table: Any) -> Iterator[Backend]:
    """A relation of the caller's brings its own connection, and then this one stays idle."""
    with tempfile.TemporaryDirectory(prefix="reportgen-") as spill:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "preserve_insertion_order": False,
            "temp_directory": spill,
            **_limits(),
        }
        try:
            with duckdb.connect(config=config) as connection:
                connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
                yield DuckDB(connection)
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl-C
                raise KeyboardInterrupt from None
            raise
