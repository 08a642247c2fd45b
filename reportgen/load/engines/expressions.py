"""Small narwhals expressions, and the one way in which results leave an engine."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats

Frame: TypeAlias = "nw.LazyFrame[Any]"
Sums = dict[str, Floats]

AMOUNT, SQUARE = nw.col("amount"), nw.col("square")


def real(value: float | None) -> nw.Expr:
    """A double, where an engine might take a bare literal for a decimal."""
    return nw.lit(value if value is None else float(value), nw.Float64())


def one_if(condition: nw.Expr) -> nw.Expr:
    return nw.when(condition).then(real(1)).otherwise(real(0))


def combined(terms: Iterable[nw.Expr], how: Callable[[nw.Expr, nw.Expr], nw.Expr] = operator.add) -> nw.Expr:
    """Joined pairwise, so that many terms do not nest deeper than an engine allows."""
    level = list(terms)
    while len(level) > 1:
        level = [
            how(*level[at : at + 2]) if at + 1 < len(level) else level[at] for at in range(0, len(level), 2)
        ]
    return level[0]


def greatest(terms: Sequence[nw.Expr]) -> nw.Expr:
    return terms[0] if len(terms) == 1 else nw.max_horizontal(terms)


def least(terms: Sequence[nw.Expr]) -> nw.Expr:
    return terms[0] if len(terms) == 1 else nw.min_horizontal(terms)


def first_of(cases: Iterable[tuple[nw.Expr, int]], default: int) -> nw.Expr:
    """The value of the first condition that holds. A map lookup would take DuckDB gigabytes to plan."""
    found = [nw.when(condition).then(nw.lit(value)) for condition, value in cases]
    return nw.coalesce(*found, nw.lit(default)) if found else nw.lit(default)


def sigmoid(logit: nw.Expr) -> nw.Expr:
    return real(1) / (real(1) + (real(0) - logit).clip(real(-745), real(709)).exp())


def fetched(frame: Frame) -> dict[str, list[Any]]:
    return frame.collect(backend="pyarrow").to_dict(as_series=False)


def summed(frame: Frame, keys: Sequence[str], **aggregates: nw.Expr) -> Sums:
    """One entry for each group, in the order of the keys. A null becomes NaN."""
    named = [aggregate.alias(name) for name, aggregate in aggregates.items()]
    table = (frame.group_by(*keys).agg(*named) if keys else frame.select(*named)).collect(backend="pyarrow")
    columns = {
        name: table[name].cast(nw.Float64()).to_numpy() if len(table) else np.empty(0)
        for name in table.columns
    }
    order = np.lexsort([columns[key] for key in reversed(keys)]) if keys else slice(None)
    return {name: column[order] for name, column in columns.items()}


def split_by(sums: Sums, key: str) -> Iterator[tuple[int, Sums]]:
    """The sums must be in the order of the key."""
    values, starts = np.unique(sums[key], return_index=True)
    for value, start, end in zip(values.tolist(), starts, [*starts[1:], None], strict=False):
        yield int(value), {name: column[start:end] for name, column in sums.items()}
