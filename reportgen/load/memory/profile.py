"""Profile a frame in memory for inference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.load.columns import Column, Group, Location, Raw
from reportgen.load.decode.codes import Coded, TooManyValuesError, code_type
from reportgen.load.decode.ids import Ids, matching, number_ids
from reportgen.load.decode.numbers import Numbers
from reportgen.load.labels import spelling
from reportgen.load.memory.clusters import repeats_of, varies_within
from reportgen.load.memory.frames import UNREADABLE, Frame, Picked, Whole
from reportgen.load.memory.join import NO_PARTNER, Join
from reportgen.load.plan import SIGNS, Among, Bands, Coding, Condition, Gap
from reportgen.load.profile import Extent, Fault, Levels, Repeats


class MemorySource:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.labels = frame, frame.labels
        self.name, self.shards, self.columns = frame.name, frame.shards, frame.columns
        self._ids: dict[Column, tuple[Sequence[Gap], Ids]] = {}

    @property
    def rows(self) -> int:
        return self.frame.rows

    @property
    def join(self) -> Join | None:
        return self.frame.join

    @property
    def unmatched_labels(self) -> int:
        return int(np.count_nonzero(self.join.unmatched)) if self.join else 0

    def meeting(self, conditions: Sequence[Condition]) -> Mask:
        return reduce(np.logical_and, map(self._meets, conditions))

    def _meets(self, condition: Condition) -> Mask:
        if isinstance(condition, Among):
            coded = self.coded(condition.column)
            return np.array([cell in condition.cells for cell in coded.cells])[coded.codes]
        (values,) = self.numbers((condition.column,))
        with np.errstate(over="ignore"):
            met: Mask = SIGNS[condition.sign](values, values.dtype.type(condition.limit))
        return met

    def only(self, conditions: Sequence[Condition]) -> "MemorySource":
        picked = Picked.of(self.frame, np.flatnonzero(self.meeting(conditions)))
        on_labels = [
            replace(c, column=replace(c.column, joined=False)) for c in conditions if c.column.joined
        ]
        if picked.join and self.labels and on_labels:
            wanted = MemorySource(Whole([self.labels])).meeting(on_labels)
            picked.join = replace(picked.join, unmatched=picked.join.unmatched & wanted)
        return MemorySource(picked)

    def coded(self, column: Column, limit: int = 2**31) -> Coded:
        return self.frame.coded(column, limit)

    def numbers(self, group: Group) -> list[Numbers]:
        """One array of rows for each number of the group."""
        return [row for block in self._blocks(group) for row in block]

    def _blocks(self, group: Group) -> list[Numbers]:
        self.frame.fetch((), group)
        return [self.frame.block(column) for column in group]

    def ids(self, column: Column, gaps: Sequence[Gap]) -> Ids:
        """Of the rows that have none of the gaps."""
        known = self._ids.get(column)
        if known is None or known[0] is not gaps:
            known = self._ids[column] = gaps, number_ids(self.frame.keys(column), self.rows_without(gaps))
        return known[1]

    def can_be_ids(self, column: Column) -> bool:
        try:
            self.frame.keys(column)
        except UNREADABLE:
            return False
        return True

    def repeats(self, column: Column, gaps: Sequence[Gap], count: Column | None) -> Repeats:
        counts = self.numbers((count,))[0][self.rows_without(gaps)] if count else None
        return repeats_of(self.ids(column, gaps), counts)

    def share_matching(self, column: Column, gaps: Sequence[Gap], pattern: str) -> float:
        return float(matching(self.ids(column, gaps).values, pattern).mean())

    def truth_varies(self, column: Column, gaps: Sequence[Gap], truth: Coding) -> bool:
        return varies_within(self.ids(column, gaps), self.positions(truth)[self.rows_without(gaps)])

    def missing(self, group: Group) -> Mask:
        return reduce(np.logical_or, map(np.isnan, self.numbers(group)))

    def levels(self, columns: Sequence[Column], limit: int) -> list[Levels]:
        self.frame.fetch(columns, ())
        return [self._levels(column, limit) for column in columns]

    def _levels(self, column: Column, limit: int) -> Levels:
        try:
            coded = self.coded(column, limit)
        except TooManyValuesError as many:
            return Levels(dict.fromkeys(many.examples, 1), complete=False)
        rows = coded.rows_by_cell()
        return Levels(rows, complete=len(rows) <= limit)

    def levels_without(self, columns: Sequence[Column], gaps: Sequence[Gap]) -> list[Levels]:
        kept = self.rows_without(gaps)
        return [Levels(Coded(own.codes[kept], own.cells).rows_by_cell()) for own in map(self.coded, columns)]

    def positions(self, coding: Coding) -> Integers:
        coded = self.coded(coding.column)
        # A cell that the plan lacks has no rows, so its own code serves and may spare the lookup.
        positions = [coding.positions.get(cell, code) for code, cell in enumerate(coded.cells)]
        return coded.recoded(positions, max(positions) + 1)

    def slices(self, how: Coding | Bands) -> Integers:
        if isinstance(how, Coding):
            return self.positions(how)
        values = self.numbers((how.column,))[0]
        positions = np.zeros(len(values), code_type(len(how.edges) + 2))
        for edge in how.edges:
            positions += values > np.float64(edge)
        positions[np.isnan(values)] = len(how.edges) + 1
        return np.array(how.pooled, positions.dtype)[positions] if how.pooled else positions

    def slice_sizes(
        self, how: Coding | Bands, gaps: Sequence[Gap], weight: Column | None, count: Column | None
    ) -> Mapping[int, float]:
        kept = self.rows_without(gaps)
        rows = self.numbers((count,))[0][kept] if count else None
        if weight:
            rows = np.sign(self.numbers((weight,))[0][kept]) * (1 if rows is None else rows)
        return dict(enumerate(np.bincount(self.slices(how)[kept], rows).tolist()))

    def has_gap(self, gap: Gap) -> Mask | None:
        """Null if it is known that no row has it."""
        masks = [np.isin(self.positions(coding), gap.positions) for coding in gap.lacking]
        masks += [self.missing(group) for group in gap.numbers]
        if gap.absent is not None:
            masks.append(gap.absent)
        if gap.unmatched and self.join:
            masks.append(self.join.partners == NO_PARTNER)
        return reduce(np.logical_or, masks) if masks else None

    def rows_without(self, gaps: Sequence[Gap]) -> Mask | slice:
        masks = [mask for gap in gaps if (mask := self.has_gap(gap)) is not None]
        return ~reduce(np.logical_or, masks) if masks else slice(None)

    def extents(self, groups: Sequence[Group]) -> list[Extent]:
        self.frame.fetch((), [column for group in groups for column in group])
        return [self._extent(group) for group in groups]

    def _extent(self, group: Group) -> Extent:
        blocks = self._blocks(group)
        low, high = float(np.min([b.min() for b in blocks])), float(np.max([b.max() for b in blocks]))
        missing = 0
        if math.isnan(low):
            missing = int(np.count_nonzero(self._gaps(group)))
            low, high = _bounds(np.array([bound for block in blocks for bound in _bounds(block)]))
        several = len(blocks) > 1 or len(blocks[0]) > 1
        sums = _bounds(self._sums(group)) if several else (low, high)
        nearly_one = several and low >= 0 and 1e-3 < max(1 - sums[0], sums[1] - 1) < 0.01
        return Extent(
            low=low,
            high=high,
            lowest_sum=sums[0],
            highest_sum=sums[1],
            missing=missing,
            single_precision=all(block.dtype == np.float32 for block in blocks),
            half_precision=all(block.dtype == np.float16 for block in blocks),
            was_bfloat16=nearly_one and all(map(_fits_bfloat16, blocks)),
        )

    def _gaps(self, group: Group) -> Mask:
        """A row without a partner is left out for that, not for lacking the partner's cells."""
        missing = self.missing(group)
        return missing & (self.join.partners != NO_PARTNER) if group[0].joined and self.join else missing

    def _sums(self, group: Group) -> Floats:
        sums = np.zeros(self.rows)
        with np.errstate(invalid="ignore", over="ignore"):
            for values in self.numbers(group):
                sums += values
        return sums

    def bounds_by_level(self, score: Column, label: Column) -> Mapping[Raw, tuple[float, float]]:
        coded, (values,) = self.coded(label), self.numbers((score,))
        lows, highs = (np.full(len(coded.cells), start, values.dtype) for start in (np.inf, -np.inf))
        np.fmin.at(lows, coded.codes, values)
        np.fmax.at(highs, coded.codes, values)
        bounds = zip(coded.cells, lows.tolist(), highs.tolist(), strict=True)
        return {cell: (low, high) for cell, low, high in bounds if low <= high}

    def totals_by_level(self, amounts: Group, label: Column) -> Mapping[Raw, float]:
        coded = self.coded(label)
        products = np.prod(self.numbers(amounts), axis=0, dtype=np.float64)
        totals = np.bincount(coded.codes, np.where(np.isnan(products), 0, products), len(coded.cells))
        return {cell: total for cell, total in zip(coded.cells, totals.tolist(), strict=True) if total}

    def decimals(self, group: Group, most: int) -> int | None:
        def fits(values: Numbers, places: int) -> bool:
            rounded = values.astype(np.float64).round(places).astype(values.dtype)
            return np.array_equal(rounded, values, equal_nan=True)

        numbers = self.numbers(group)
        return next((places for places in range(most + 1) if all(fits(v, places) for v in numbers)), None)

    def quantiles(self, column: Column, shares: Sequence[float], count: Column | None) -> list[float]:
        (values,) = self.numbers((column,))
        counts = np.nan_to_num(self.numbers((count,))[0]) if count else None
        given = ~np.isnan(values) if counts is None else ~np.isnan(values) & (counts > 0)
        if not given.any():
            return []
        weights = None if counts is None else counts[given]
        return [float(q) for q in np.quantile(values[given], shares, method="inverted_cdf", weights=weights)]

    def all_distinct(self, column: Column) -> bool:
        ordered = np.sort(self.numbers((column,))[0])
        return not (ordered[1:] == ordered[:-1]).any()

    def locate(self, group: Group, fault: Fault) -> Location | None:
        owners = [column for column in group for _ in range(column.width)]
        numbers = self.numbers(group)
        if fault.test == "sum":
            numbers = [self._sums(group)]
        elif fault.test == "all_minus_infinity":
            numbers = [np.maximum.reduce(numbers)]
        found = []
        for at, values in enumerate(numbers):
            faulty = self._gaps((owners[at],)) if fault.test == "missing" else _faulty(values, fault)
            if faulty.any():
                found.append((int(faulty.argmax()), at))
        if not found:
            return None
        row, at = min(found)
        column, value = owners[at], spelling(float(f"{numbers[at][row]:.7g}"))
        return Location(self.frame.place(column, row), column.name, value)


def _bounds(values: Numbers) -> tuple[float, float]:
    return float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))


def _fits_bfloat16(values: Numbers) -> bool:
    """NumPy has no such type, so it arrives widened. It is the upper half of a float32."""
    return not (values.astype(np.float32).view(np.uint32) & 0xFFFF).any()


def _faulty(values: Numbers, fault: Fault) -> Mask:
    if fault.test == "fraction":
        return np.floor(values) < values
    if fault.test == "all_minus_infinity":
        return np.isneginf(values)
    return (values < np.float64(fault.low)) | (values > np.float64(fault.high))
