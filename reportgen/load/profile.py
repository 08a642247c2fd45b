"""What inference may ask of a table: its columns and a few aggregates, never its rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

from reportgen.load.columns import Column, Group, Location, Raw
from reportgen.load.labels import spelling
from reportgen.load.plan import Bands, Coding, Condition, Gap


@dataclass(frozen=True)
class Levels:
    rows: Mapping[Raw, int]
    """Each distinct cell with its number of rows. Those of a date column lack the time of day."""
    complete: bool = True
    """If not, there are more than were asked for, and `rows` has only examples."""

    def by_spelling(self) -> Counter[str]:
        rows: Counter[str] = Counter()
        for cell, count in self.rows.items():
            rows[spelling(cell)] += count
        return rows

    def commonest_first(self) -> list[str]:
        rows = self.by_spelling()
        return sorted(rows, key=lambda text: (-rows[text], text))


@dataclass(frozen=True, kw_only=True)
class Extent:
    """The numbers of a group. Bounds skip missing cells, and are NaN if there is nothing else."""

    low: float
    high: float
    lowest_sum: float
    """Of a complete row."""
    highest_sum: float
    missing: int
    """Rows with a missing cell."""
    single_precision: bool
    half_precision: bool = False
    was_bfloat16: bool = False
    """Some row does not sum to 1, and no number has more digits than a bfloat16."""

    @property
    def precision(self) -> Literal["float16", "float32", "float64"]:
        return "float16" if self.half_precision else "float32" if self.single_precision else "float64"


@dataclass(frozen=True, kw_only=True)
class Repeats:
    """How lines share the values of a column of ids. An empty cell, NA and the like are no value."""

    lines: int
    """With a value."""
    distinct: int
    missing: int
    """Lines without a value."""
    repeated_texts: int
    """Lines whose cell an earlier one has, where NA is a text like any other."""
    largest: float
    """The most rows with one value. Here a line stands for its count of rows."""
    pairs: float
    """The sum over the values of their rows squared."""
    whole_numbers: bool
    """Like the next, only to be relied on if some value repeats."""
    has_first: bool
    """They are whole numbers, and 0 or 1 is among them."""


@dataclass(frozen=True)
class Fault:
    """What to look for: a cell or a row's sum outside the bounds, or a cell of some sort."""

    test: Literal["cell", "sum", "missing", "fraction", "all_minus_infinity"]
    low: float = 0
    high: float = 0


class Source(Protocol):
    """A call that reads a column as numbers raises `not_a_number` on a cell of other text."""

    @property
    def name(self) -> str:
        """What a message calls the input."""

    @property
    def columns(self) -> Sequence[Column]: ...

    @property
    def shards(self) -> int:
        """How many files the predictions came in."""

    @property
    def rows(self) -> int: ...

    def only(self, conditions: Sequence[Condition]) -> Self:
        """The rows that meet every condition, with the same columns."""

    def levels(self, columns: Sequence[Column], limit: int) -> list[Levels]: ...

    def levels_without(self, columns: Sequence[Column], gaps: Sequence[Gap]) -> list[Levels]:
        """The levels of the rows that have none of the gaps. Some row has one of them."""

    def extents(self, groups: Sequence[Group]) -> list[Extent]: ...

    def bounds_by_level(self, score: Column, label: Column) -> Mapping[Raw, tuple[float, float]]:
        """The lowest and highest score at each distinct cell of the label that has a score."""

    def totals_by_level(self, amounts: Group, label: Column) -> Mapping[Raw, float]:
        """The sum of the product of the amounts at each distinct cell of the label. Missing ones add 0."""

    def decimals(self, group: Group, most: int) -> int | None:
        """The fewest decimal places that write every number; null if `most` do not."""

    def quantiles(self, column: Column, shares: Sequence[float], count: Column | None) -> list[float]:
        """Observed values, each row taken `count` times."""

    def slice_sizes(
        self, how: Coding | Bands, gaps: Sequence[Gap], weight: Column | None, count: Column | None
    ) -> Mapping[int, float]:
        """By position, the rows that have a weight and none of the gaps, each taken `count` times."""

    def all_distinct(self, column: Column) -> bool:
        """No number occurs twice."""

    def can_be_ids(self, column: Column) -> bool:
        """Reading it as ids raises nothing."""

    def repeats(self, column: Column, gaps: Sequence[Gap], count: Column | None) -> Repeats:
        """In the rows that have none of the gaps, as for the next two."""

    def share_matching(self, column: Column, gaps: Sequence[Gap], pattern: str) -> float:
        """Of the distinct ids."""

    def truth_varies(self, column: Column, gaps: Sequence[Gap], truth: Coding) -> bool:
        """Some id has rows of different classes."""

    def locate(self, group: Group, fault: Fault) -> Location | None:
        """A row with the fault, if there is one."""
