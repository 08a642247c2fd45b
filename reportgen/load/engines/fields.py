"""Read one column of an engine's table as labels or as numbers, the way that memory does."""

from dataclasses import dataclass
from typing import Any

import narwhals as nw

from reportgen.errors import quoted
from reportgen.load.columns import Column
from reportgen.load.decode.cells import TIME_OF_DAY
from reportgen.load.engines.expressions import combined
from reportgen.load.labels import MISSING_WORDS

ZERO = "zero"


class OnlyInMemoryError(Exception):
    """No `InputError` until inference is over, as that would pass over a column which memory takes."""


def only_in_memory(source: str, column: Column, why: str) -> OnlyInMemoryError:
    return OnlyInMemoryError(
        f"{source}: an engine cannot read {quoted(column.name)}, {why}. Leave out --engine."
    )


@dataclass(frozen=True, kw_only=True)
class Field:
    source: str
    column: Column
    key: str
    """Its generated name in the frame, after the prefix. Text also stands there as a number."""
    prefix: str
    dtype: Any
    half_precision: bool = False
    obstacle: str | None = None
    """Why it cannot be read, which matters only if it is used."""

    @property
    def cell(self) -> nw.Expr:
        if self.obstacle:
            raise only_in_memory(self.source, self.column, self.obstacle)
        return nw.col(self.prefix + self.key)

    @property
    def is_text(self) -> bool:
        """Or a decimal, which only its digits turn into the nearest double."""
        return self.dtype in (nw.String, nw.Categorical, nw.Enum, nw.Decimal)

    @property
    def single_precision(self) -> bool:
        dtype = getattr(self.dtype, "inner", self.dtype)
        parts = [own.dtype for own in dtype.fields] if dtype == nw.Struct else [dtype]
        floats = {own for own in parts if own.is_numeric()}
        return floats == {nw.Float32()} and not self.half_precision

    @property
    def _is_named_list(self) -> bool:
        return bool(self.column.items) and self.dtype in (nw.List, nw.Array)

    def as_double(self, cell: nw.Expr) -> nw.Expr:
        """Null for NaN. Adding 0 also turns -0.0 into 0.0, which must tie with it."""
        return (cell.cast(nw.Float64()) + nw.col(self.prefix + ZERO)).fill_nan(None)

    def label(self) -> nw.Expr:
        cell = self.cell
        if self.dtype.is_nested() or self.column.width > 1:
            raise only_in_memory(self.source, self.column, "whose cells are lists, as classes or slices")
        if self.dtype.is_integer() or self.dtype == nw.Boolean:
            return cell
        if self.dtype.is_float():
            # Through text, so that a float32 0.1 stays 0.1.
            return self.as_double(cell.cast(nw.String()) if self.dtype == nw.Float32 else cell)
        text = cell.cast(nw.String())
        if self.column.kind != "date":
            return text
        return text.str.replace_all(TIME_OF_DAY, "") if self.is_text else text.str.head(10)

    def numbers(self) -> list[nw.Expr]:
        """Null where a number is missing."""
        cell, column = self.cell, self.column
        if self.is_text and column.kind == "list":
            raise only_in_memory(self.source, column, "whose lists are written as text")
        if self.is_text:
            cells = [nw.col(f"{self.prefix}{self.key}_number")]
        elif self.dtype == nw.Struct:
            cells = [cell.struct.field(item) for item in column.items]
        elif self._is_named_list:
            pairs = self._named_pairs()
            cells = [pairs[item].struct.field("score") for item in column.items]
        elif column.kind == "list":
            cells = self._items()
        else:
            cells = [cell]
        return [self.as_double(each) for each in cells]

    def _items(self) -> list[nw.Expr]:
        cell = self.cell
        return [nw.when(cell.list.len() > at).then(cell.list.get(at)) for at in range(self.column.width)]

    def _named_pairs(self) -> dict[str, nw.Expr]:
        return dict(zip(sorted(self.column.items), self._items(), strict=True))

    def fault(self) -> tuple[nw.Expr, str] | None:
        """As text, a cell that `numbers` would misread, or else null; and what is wrong with it."""
        if self.is_text:
            text = self.cell.cast(nw.String()).str.strip_chars()
            is_missing = text.str.to_lowercase().is_in(["", *sorted(MISSING_WORDS)])
            is_unread = nw.col(f"{self.prefix}{self.key}_number").is_null()
            return nw.when(is_unread).then(nw.when(~is_missing).then(text)), "is not a number"
        if self.dtype not in (nw.List, nw.Array):
            return None
        faults, why = (
            [self.cell.list.len() != self.column.width],
            f"does not hold {self.column.width} numbers",
        )
        if self._is_named_list:
            faults += [pair.struct.field("label") != item for item, pair in self._named_pairs().items()]
            why = "does not score the same classes"
        is_faulty = ~self.cell.is_null() & combined(faults, nw.Expr.__or__)
        return nw.when(is_faulty).then(self.cell.cast(nw.String())), f"{why}, as other rows do"
