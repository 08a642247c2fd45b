"""The little that DuckDB and Spark do differently: reading files, and a few SQL functions.

SQL here is built only from fixed text, the generated names c0, c1, … and the checked name of a time zone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True, kw_only=True)
class TextFormat:
    separator: str
    columns: int
    rows_above: int
    """Of the data: the titles and the header, each of which may take several lines."""
    has_line_breaks: bool
    """Within some cell of the first rows."""
    line_end: str | None
    """Given where an engine would take a break in the header for it, as Excel's differs."""


class Backend(Protocol):
    @property
    def errors(self) -> tuple[type[Exception], ...]: ...

    def cause(self, error: Exception) -> str:
        """What went wrong, without the stack or the advice on options that nobody here can set."""

    def read_parquet(self, paths: Sequence[str]) -> Any: ...

    def read_text(self, paths: Sequence[str], form: TextFormat, *, in_order: bool = False) -> Any:
        """Every column as text."""

    def numbered(self, table: Any) -> Any:
        """With the columns renamed c0, c1, …."""

    def select(self, table: Any, sql: Sequence[str]) -> Any: ...

    def distinct(self, table: Any) -> int:
        """Roughly how many values the column `score` takes."""

    @property
    def row_number(self) -> str:
        """SQL for a number that no other row has. A row may get another in the next query."""

    @property
    def zero(self) -> str:
        """SQL for a 0 whose sum with a number the engine must compute, whatever it believes of the number."""

    def dense(self, vector: str) -> str:
        """SQL for the list of numbers in a Spark ML vector."""

    def by_label(self, pairs: str, label: str, score: str) -> str:
        """SQL for a list of structs in the order of one field, with the two fields called label and score."""

    def local_time(self, instant: str, zone: str) -> str:
        """SQL for what a clock in the zone shows. A zone is a name or an offset such as +05:30."""
