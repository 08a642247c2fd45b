"""Profile an engine's table for inference, with one aggregate query for each question."""

import copy
import datetime
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import Self

import narwhals as nw
import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.load.columns import Column, Group, Location, Raw, not_a_number
from reportgen.load.engines import ids
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.binning import binned_key, fit_grid
from reportgen.load.engines.expressions import (
    Frame,
    combined,
    fetched,
    first_of,
    greatest,
    least,
    one_if,
    real,
    summed,
)
from reportgen.load.engines.fields import only_in_memory
from reportgen.load.engines.tables import Table
from reportgen.load.header import Header
from reportgen.load.labels import number as written_number
from reportgen.load.labels import spelling
from reportgen.load.plan import MISSING, SIGNS, Among, Bands, Coding, Condition, Gap
from reportgen.load.profile import Extent, Fault, Levels, Repeats

PARTNER = "partner"


class EngineSource:
    def __init__(self, backend: Backend, table: Table, labels: Table | None, id_name: str | None) -> None:
        self.backend, self.shards = backend, max(1, len(table.shards))
        self.name, self.frame = table.name, table.frame
        self.fields = table.fields | (labels.fields if labels else {})
        self.columns = list(self.fields)
        self.unmatched: Frame | None = None
        """The rows of the labels file that no prediction has."""
        self.unmatched_labels = 0
        self.stored: dict[Column, dict[Raw, Raw]] = {}
        """Each distinct cell as the engine has it, and as inference was told of it. Parts share this."""
        self._forget()
        if labels and id_name:
            self._join(table, labels, id_name)

    def _join(self, table: Table, labels: Table, id_name: str) -> None:
        own, theirs = (
            each.frame.with_columns(
                join_id=ids.id_text(each.fields[Header(each.name, list(each.fields)).named(id_name, "--id")])
            )
            for each in (table, labels)
        )
        again = theirs.drop_nulls("join_id").group_by("join_id").agg(rows=nw.len()).filter(nw.col("rows") > 1)
        (repeated,) = fetched(again.select(nw.col("join_id").min()))["join_id"]
        if repeated is not None:
            raise InputError(
                f"{labels.name}: the id {quoted(repeated)} is repeated. The labels file needs one row "
                "for each --id."
            )
        self.unmatched = theirs.join(own.select("join_id"), on="join_id", how="anti")
        self.unmatched_labels = _length(self.unmatched)
        self.frame = own.join(theirs.with_columns(nw.lit(True).alias(PARTNER)), on="join_id", how="left")

    @property
    def rows(self) -> int:
        return self._rows()

    def _forget(self) -> None:
        """Start afresh with what is remembered of the rows."""
        self._levels, self._rows = cache(self._find_levels), cache(lambda: _length(self.frame))

    def only(self, conditions: Sequence[Condition]) -> Self:
        part, tests = copy.copy(self), [(each.column, self._meets(each)) for each in conditions]
        part.frame = self.frame.filter(*(test for _, test in tests))
        if self.unmatched is not None and (on_labels := [test for column, test in tests if column.joined]):
            part.unmatched = self.unmatched.filter(*on_labels)
            part.unmatched_labels = _length(part.unmatched)
        part._forget()
        return part

    def _meets(self, condition: Condition) -> nw.Expr:
        column = condition.column
        if isinstance(condition, Among):
            cells = [cell for cell, raw in self.stored[column].items() if raw in condition.cells]
            return _is_among(self.label(column), cells)
        field, (number,) = self.fields[column], self.numbers((column,))
        if field.fault():
            self.extents([(column,)])  # refuses a cell that is no number
        kind = np.float16 if field.half_precision else np.float32 if field.single_precision else np.float64
        with np.errstate(over="ignore"):
            met: nw.Expr = SIGNS[condition.sign](number, real(float(kind(condition.limit))))
        return met

    def label(self, column: Column) -> nw.Expr:
        return self.fields[column].label()

    def numbers(self, group: Group) -> list[nw.Expr]:
        for column in group:
            if column.kind == "date":
                raise not_a_number(Location(self.name, column.name, "a date"))
        return [number for column in group for number in self.fields[column].numbers()]

    def is_missing(self, group: Group) -> nw.Expr:
        missing = combined((number.is_null() for number in self.numbers(group)), nw.Expr.__or__)
        # A row without a partner is left out for that, not for lacking the partner's cells.
        return missing & ~nw.col(PARTNER).is_null() if group[0].joined else missing

    def positions(self, coding: Coding) -> nw.Expr:
        label, missing = self.label(coding.column), coding.positions.get(None, MISSING)
        stored = {
            cell: raw
            for cell, raw in self.stored[coding.column].items()
            if cell is not None and raw in coding.positions
        }
        if all(isinstance(raw, datetime.date) and cell == raw.isoformat() for cell, raw in stored.items()):
            # One comparison for each period, not for each day.
            periods = groupby(sorted(stored, key=str), lambda day: coding.positions[stored[day]])
            return first_of(((label <= nw.lit([*days][-1]), at) for at, days in periods), missing)
        # Free text has too many cells to compare with each, so the commonest position is the default.
        usual = Counter(coding.positions[raw] for raw in stored.values()).most_common(1)[0][0]
        others = defaultdict[int, list[Raw]](list, {missing: [None]})
        for cell, raw in stored.items():
            if coding.positions[raw] != usual:
                others[coding.positions[raw]].append(cell)
        return first_of(((_is_among(label, cells), at) for at, cells in others.items()), usual)

    def slices(self, how: Coding | Bands) -> nw.Expr:
        if isinstance(how, Coding):
            return self.positions(how)
        (value,) = self.numbers((how.column,))
        *bands, last, missing = how.pooled or range(len(how.edges) + 2)
        below = ((value <= real(edge), at) for edge, at in zip(how.edges, bands, strict=True))
        return first_of([(value.is_null(), missing), *below], last)

    def slice_sizes(
        self, how: Coding | Bands, gaps: Sequence[Gap], weight: Column | None, count: Column | None
    ) -> Mapping[int, float]:
        rows = self.numbers((count,))[0] if count else real(1)
        rows = rows * one_if(self.numbers((weight,))[0] > 0) if weight else rows
        sliced = self.rows_without(gaps).with_columns(slice=self.slices(how), rows=rows)
        found = summed(sliced, ["slice"], rows=nw.col("rows").sum())
        return dict(zip(map(int, found["slice"]), found["rows"].tolist(), strict=True))

    def has_gap(self, gap: Gap) -> nw.Expr | None:
        """Null if it is known that no row has it."""
        tests = [self.positions(coding).is_in(gap.positions) for coding in gap.lacking]
        tests += [self.is_missing(group) for group in gap.numbers]
        if gap.unmatched:
            tests.append(nw.col(PARTNER).is_null())
        return combined(tests, nw.Expr.__or__) if tests else None

    def rows_without(self, gaps: Sequence[Gap]) -> Frame:
        tests = [test for gap in gaps if (test := self.has_gap(gap)) is not None]
        return self.frame.filter(~combined(tests, nw.Expr.__or__)) if tests else self.frame

    def levels_without(self, columns: Sequence[Column], gaps: Sequence[Gap]) -> list[Levels]:
        kept = self.rows_without(gaps)
        return [self._count_levels(column, kept, len(self.stored[column])) for column in columns]

    def _by_level(
        self, label: Column, frame: Frame, limit: int, **aggregates: nw.Expr
    ) -> tuple[list[Raw], dict[str, list[float]]]:
        found = fetched(
            frame.with_columns(level=self.label(label)).group_by("level").agg(**aggregates).head(limit)
        )
        cells = found.pop("level")
        known = self.stored.setdefault(label, {})
        known |= {cell: _day(cell) if label.kind == "date" else cell for cell in cells}
        return [known[cell] for cell in cells], found

    def levels(self, columns: Sequence[Column], limit: int) -> list[Levels]:
        return [self._levels(column, limit) for column in columns]

    def _find_levels(self, column: Column, limit: int) -> Levels:
        field = self.fields[column]
        if field.dtype.is_float():
            # Grouping a column of scores would hold every row, so look for fractions first.
            (number,) = self.numbers((column,))
            coarse = self.frame.filter(number != number.floor()).select(
                example=number, key=((number - number.floor()) * 4096).floor()
            )
            examples = summed(coarse, ["key"], example=nw.col("example").min())["example"]
            if len(examples) > limit:
                return Levels(dict.fromkeys(examples[:limit].tolist(), 1), complete=False)
        return self._count_levels(column, self.frame, limit)

    def _count_levels(self, column: Column, frame: Frame, limit: int) -> Levels:
        cells, found = self._by_level(column, frame, limit + 1, rows=nw.len())
        rows: Counter[Raw] = Counter()
        for cell, count in zip(cells, found["rows"], strict=True):
            rows[cell] += int(count)
        return Levels(dict(sorted(rows.items(), key=repr)), complete=len(cells) <= limit)

    def extents(self, groups: Sequence[Group]) -> list[Extent]:
        faults = {column: own for group in groups for column in group if (own := self.fields[column].fault())}
        cells = {f"text{at}": cell for at, (cell, _) in enumerate(faults.values())}
        aggregates = {name: nw.col(name).min() for name in cells}
        for at, group in enumerate(groups):
            numbers = self.numbers(group)
            total = combined(numbers).fill_nan(None) if len(numbers) > 1 else numbers[0]
            parts = {
                "low": least(numbers),
                "high": greatest(numbers),
                "lowest_sum": total,
                "highest_sum": total,
                "missing": one_if(self.is_missing(group)),
            }
            for name, part in parts.items():
                key = nw.col(f"{name}{at}")
                cells[f"{name}{at}"] = part
                aggregates[f"{name}{at}"] = (
                    key.sum() if name == "missing" else key.min() if name.startswith("low") else key.max()
                )
        found = {
            name: value for name, (value,) in fetched(self.frame.select(**cells).select(**aggregates)).items()
        }
        for at, (column, (_, why)) in enumerate(faults.items()):
            if (text := found[f"text{at}"]) is None:
                continue
            if written_number(text) is not None:
                raise only_in_memory(self.name, column, f"which writes a number as {quoted(text)}")
            raise not_a_number(Location(self.name, column.name, text), why)

        def bound(name: str) -> float:
            return math.nan if found[name] is None else float(found[name])

        return [
            Extent(
                low=bound(f"low{at}"),
                high=bound(f"high{at}"),
                lowest_sum=bound(f"lowest_sum{at}"),
                highest_sum=bound(f"highest_sum{at}"),
                missing=int(found[f"missing{at}"]),
                single_precision=all(self.fields[column].single_precision for column in group),
                half_precision=all(self.fields[column].half_precision for column in group),
            )
            for at, group in enumerate(groups)
        ]

    def bounds_by_level(self, score: Column, label: Column) -> Mapping[Raw, tuple[float, float]]:
        scored = self.frame.with_columns(score=self.numbers((score,))[0]).drop_nulls("score")
        cells, found = self._by_level(
            label, scored, len(self.stored[label]), low=nw.col("score").min(), high=nw.col("score").max()
        )
        return dict(zip(cells, zip(found["low"], found["high"], strict=True), strict=True))

    def totals_by_level(self, amounts: Group, label: Column) -> Mapping[Raw, float]:
        weighted = self.frame.with_columns(amount=combined(self.numbers(amounts), nw.Expr.__mul__))
        cells, found = self._by_level(label, weighted, len(self.stored[label]), total=nw.col("amount").sum())
        return {cell: total for cell, total in zip(cells, found["total"], strict=True) if total}

    def decimals(self, group: Group, most: int) -> int | None:
        slack = 2e-7 if all(self.fields[column].single_precision for column in group) else 1e-15

        def misfit(places: int) -> nw.Expr:
            scaled = [number * real(10**places) for number in self.numbers(group)]
            return greatest([(each - each.round()).abs() - each.abs() * real(slack) for each in scaled])

        misfits = self.frame.select(**{f"places{places}": misfit(places) for places in range(most + 1)})
        found = summed(misfits, [], **{name: nw.col(name).max() for name in misfits.columns})
        return next((places for places in range(most + 1) if not found[f"places{places}"][0] > 0), None)

    def quantiles(self, column: Column, shares: Sequence[float], count: Column | None) -> list[float]:
        """Exact, in three passes: two find each quantile's narrow bin, and the last looks inside it."""
        amount = self.numbers((count,))[0] if count else real(1)
        rows = (
            self.frame.select(score=self.numbers((column,))[0], amount=amount, side=nw.lit(0))
            .drop_nulls("score")
            .filter(nw.col("amount") > 0)
        )
        score, total = nw.col("score"), nw.col("amount").sum()
        grid = fit_grid(rows, probabilities=False)
        bins = summed(binned_key(rows, grid), ["key"], amount=total, low=score.min(), high=score.max())
        if not len(bins["key"]):
            return []
        reached = np.cumsum(bins["amount"])
        targets = np.array(shares) * reached[-1]
        places = np.searchsorted(reached, targets)
        inside = combined(
            (score.is_between(real(bins["low"][at]), real(bins["high"][at])) for at in places), nw.Expr.__or__
        )
        values = summed(rows.filter(inside), ["score"], amount=total)
        found = []
        for at, target in zip(places, targets, strict=True):
            own = values["score"] >= bins["low"][at]
            before = reached[at] - bins["amount"][at]
            found.append(
                float(
                    values["score"][own][np.searchsorted(before + np.cumsum(values["amount"][own]), target)]
                )
            )
        return found

    def all_distinct(self, column: Column) -> bool:
        values = self.frame.select(value=self.numbers((column,))[0]).drop_nulls()
        return (
            not summed(values.group_by("value").agg(rows=nw.len()), [], most=nw.col("rows").max())["most"][0]
            > 1
        )

    def can_be_ids(self, column: Column) -> bool:
        return not self.fields[column].dtype.is_nested()

    def repeats(self, column: Column, gaps: Sequence[Gap], count: Column | None) -> Repeats:
        return ids.repeats(
            self.rows_without(gaps), self.fields[column], self.numbers((count,))[0] if count else None
        )

    def share_matching(self, column: Column, gaps: Sequence[Gap], pattern: str) -> float:
        return ids.share_matching(self.rows_without(gaps), self.fields[column], pattern)

    def truth_varies(self, column: Column, gaps: Sequence[Gap], truth: Coding) -> bool:
        return ids.varies_within(self.rows_without(gaps), self.fields[column], self.positions(truth))

    def locate(self, group: Group, fault: Fault) -> Location | None:
        """An engine's rows have no order, so this gives the column and the least faulty value, and no
        line."""
        owners = [column for column in group for _ in range(column.width)]
        numbers = self.numbers(group)
        if fault.test in ("sum", "all_minus_infinity"):
            numbers = [combined(numbers) if fault.test == "sum" else greatest(numbers)]

        def faulty(number: nw.Expr, owner: Column) -> nw.Expr:
            if fault.test == "missing":
                return nw.when(self.is_missing((owner,))).then(real(0))
            if fault.test == "fraction":
                return nw.when(number.round() != number).then(number)
            low, high = (
                (np.finfo(np.float64).min, math.inf)
                if fault.test == "all_minus_infinity"
                else (fault.low, fault.high)
            )
            return nw.when((number < real(low)) | (number > real(high))).then(number)

        cells = {
            f"fault{at}": faulty(number, owner)
            for at, (number, owner) in enumerate(zip(numbers, owners, strict=False))
        }
        found = summed(self.frame.select(**cells), [], **{name: nw.col(name).min() for name in cells})
        for owner, (value,) in zip(owners, found.values(), strict=False):
            if not math.isnan(value):
                return Location(
                    self.name, owner.name, "" if fault.test == "missing" else spelling(float(f"{value:.7g}"))
                )
        return None


def _day(cell: Raw) -> Raw:
    with suppress(ValueError):
        return datetime.date.fromisoformat(str(cell))
    return cell


def _length(frame: Frame) -> int:
    return int(summed(frame, [], rows=nw.len())["rows"][0])


def _is_among(label: nw.Expr, cells: Sequence[Raw]) -> nw.Expr:
    given = [cell for cell in cells if cell is not None]
    tests = [label.is_null()] if None in cells else []
    tests += [label == nw.lit(given[0])] if len(given) == 1 else [label.is_in(given)] if given else []
    return combined(tests, nw.Expr.__or__) if tests else label.is_null() & ~label.is_null()
