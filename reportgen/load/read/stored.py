"""A shard that also gives a column as it is stored, and the rows of such a column as Python values."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import pyarrow as pa

from reportgen.load.decode.cells import Arrow
from reportgen.load.read.table import Shard

BATCH_ROWS = 1000


class Stored(Shard, Protocol):
    def head(self, at: int) -> list[Any]:
        """The first cells of a column: fewer if they are large."""

    def stored(self, at: int, path: Sequence[str] = ()) -> Any:
        """Arrow, or any sequence. Records may lack the fields that are not on the path."""


def as_arrow(values: Any) -> Arrow | None:
    """Null unless that takes no conversion."""
    values = values.to_arrow() if hasattr(values, "to_arrow") else values
    if isinstance(values, pa.Array):
        return pa.chunked_array([values])
    return values if isinstance(values, pa.ChunkedArray) else None


def rows_of(values: Any) -> Iterator[Any]:
    if (cells := as_arrow(values)) is None:
        yield from values
    else:
        for start in range(0, len(cells), BATCH_ROWS):
            yield from cells[start : start + BATCH_ROWS].to_pylist()
