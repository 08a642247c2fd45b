"""Ask a `Source` how its columns' values bear on each other, for roles that names leave in doubt."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from reportgen.errors import InputError
from reportgen.load import hints, names
from reportgen.load.columns import Column, Group, Raw
from reportgen.load.hints import may_hold_classes
from reportgen.load.infer.classes import FEW_CLASSES, MOST_CLASSES
from reportgen.load.infer.score_type import SLACK
from reportgen.load.infer.unanswered import with_free_text
from reportgen.load.labels import is_blank, is_fraction, rough
from reportgen.load.plan import MISSING, Coding, Gap
from reportgen.load.profile import Extent, Levels, Source

MOST_LEVELS = 2 * MOST_CLASSES
"""It leaves room for several spellings of a class."""
CLEARLY = 2.5
"""Standard errors."""
LEAST_V = 0.1
SUM_SLACK = 0.02


class Probe:
    """Each answer costs a pass over the data at most once. Labels are in their `rough` form."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._levels: dict[Column, Levels] = {}
        self.labels, self.extent = cache(self._labels), cache(self._extent)
        self.bounds, self.joint = cache(self._bounds), cache(self._joint)

    def levels(self, columns: Sequence[Column]) -> dict[Column, Levels]:
        if new := [column for column in dict.fromkeys(columns) if column not in self._levels]:
            self._levels |= zip(new, self.source.levels(new, MOST_LEVELS), strict=True)
        return {column: self._levels[column] for column in columns}

    def with_answers(self, columns: Iterable[Column]) -> None:
        """These are predictions, which may hold free text."""
        self._levels = with_free_text(self.source, self._levels, columns)

    def _labels(self, column: Column) -> Counter[str]:
        """The rows of each label. Empty if the column holds no labels."""
        rows: Counter[str] = Counter()
        if may_hold_classes(column) and (levels := self.levels([column])[column]).complete:
            for cell, count in levels.rows.items():
                if not is_blank(label := rough(cell)):
                    rows[label] += count
        return Counter() if 2 * sum(rows[text] for text in rows if is_fraction(text)) > rows.total() else rows

    def holds_classes(self, column: Column) -> bool:
        labels = self.labels(column)
        return 2 <= len(labels) <= max(FEW_CLASSES, labels.total() / 2) and not any(map(is_fraction, labels))

    def answers_in(self, prediction: Column, truth: Column) -> bool:
        """Most predictions are labels of the truth, and they cover its commoner classes."""
        predicted, true = self.labels(prediction), self.labels(truth)
        shared = predicted.keys() & true.keys()
        return all(2 * sum(own[label] for label in shared) > own.total() for own in (predicted, true))

    def _extent(self, group: Group) -> Extent | None:
        try:
            (extent,) = self.source.extents([group])
        except InputError:
            return None
        return None if math.isnan(extent.low) else extent

    def in_unit_range(self, group: Group) -> bool:
        extent = self.extent(group)
        return extent is not None and extent.low >= -SLACK and extent.high <= 1 + SLACK

    def sums_to_one(self, group: Group) -> bool:
        extent = self.extent(group) if self.in_unit_range(group) else None
        return extent is not None and max(1 - extent.lowest_sum, extent.highest_sum - 1) < SUM_SLACK

    def are_logits(self, group: Group) -> bool:
        named = names.are_logits((column.name for column in group), several=len(group) + group[0].width > 2)
        return named and self.extent(group) is not None

    def _bounds(self, score: Column, label: Column) -> dict[str, tuple[float, float]]:
        bounds: dict[str, tuple[float, float]] = {}
        if score.width == 1 and self.labels(label) and self.extent((score,)):
            for cell, (low, high) in self.source.bounds_by_level(score, label).items():
                if not is_blank(key := rough(cell)):
                    known = bounds.get(key, (low, high))
                    bounds[key] = min(low, known[0]), max(high, known[1])
        return bounds

    def upper(self, score: Column, label: Column) -> str | None:
        """The label that a threshold on the score gives to the rows above it, and to no others."""
        bounds = self.bounds(score, label)
        if len(bounds) != 2:
            return None
        lower, upper = sorted(bounds, key=bounds.__getitem__)
        return upper if parted(bounds[lower], bounds[upper]) else None

    def could_be_confidence(self, score: Column, label: Column) -> bool:
        if score.top_score:
            return True
        lows = [low for low, _ in self.bounds(score, label).values()]
        if len(lows) < 2 or not self.in_unit_range((score,)) or self.upper(score, label):
            return False
        if len(lows) == 2 and sum(lows) >= 1 - SUM_SLACK:
            return True
        named = bool(hints.hint(score.name).words & hints.CONFIDENCE)
        return len(lows) > 2 and (named or min(lows) >= 1 / len(lows) - SUM_SLACK)

    def higher(self, score: Column, label: Column) -> str | None:
        """The label whose rows clearly score higher, on average, than those of any other."""
        rows = self.labels(label)
        if len(rows) < 2 or score.width > 1 or not (extent := self.extent((score,))):
            return None
        if extent.missing:
            rows = _by_label(
                self.source.levels_without([label], [Gap(cause="", numbers=((score,),))])[0].rows
            )
        sums, squares = (_by_label(self.source.totals_by_level((score,) * n, label)) for n in (1, 2))
        means = {key: sums[key] / count for key, count in rows.items()}
        if len(means) < 2 or not math.isfinite(squares.total()):
            return None
        first, second = sorted(means, key=means.__getitem__, reverse=True)[:2]
        variance = squares.total() / rows.total() - (sums.total() / rows.total()) ** 2
        error = math.sqrt(max(variance, 0) * (1 / rows[first] + 1 / rows[second]))
        return first if means[first] - means[second] > CLEARLY * error > 0 else None

    def _joint(self, one: Column, other: Column) -> dict[str, Counter[str]]:
        """The other's labels beside each of the commonest labels of the one."""
        cells, joint = self.levels([one])[one].rows, {}
        for label, _ in self.labels(one).most_common(FEW_CLASSES) if self.labels(other) else ():
            rest = Coding(one, {cell: 0 if rough(cell) == label else MISSING for cell in cells})
            (levels,) = self.source.levels_without([other], [Gap(cause="", codings=(rest,))])
            joint[label] = _by_label(levels.rows)
        return joint

    def determines(self, one: Column, other: Column) -> bool:
        joint = self.joint(one, other)
        return bool(joint) and all(len(beside) == 1 for beside in joint.values())

    def twins(self, one: Column, other: Column) -> bool:
        """They part the rows alike, whatever they call the classes."""
        sizes = [sorted(self.labels(column).values()) for column in (one, other)]
        return sizes[0] == sizes[1] and self.determines(one, other)

    def same(self, one: Column, other: Column) -> bool:
        if not self.labels(one) or self.labels(one) != self.labels(other):
            return False
        return all(beside.keys() == {label} for label, beside in self.joint(one, other).items())

    def are_associated(self, one: Column, other: Column) -> bool:
        """Clearly and strongly, by Pearson's statistic and Cramér's V, whatever they call the classes."""
        joint, rows = self.joint(one, other), self.labels(other)
        statistic = sum(
            (beside[label] - expected) ** 2 / expected
            for beside in joint.values()
            for label, count in rows.items()
            if (expected := beside.total() * count / rows.total())
        )
        free = (len(joint) - 1) * (len(rows) - 1)
        return statistic > max(
            free + 3 * CLEARLY * math.sqrt(free), LEAST_V**2 * rows.total() * (len(rows) - 1)
        )

    def agree(self, one: Column, other: Column) -> bool:
        """They have the same label clearly more often than by chance."""
        joint, rows = self.joint(one, other), self.labels(other)
        chances = [(beside.total(), rows[label] / rows.total()) for label, beside in joint.items()]
        excess = sum(beside[label] for label, beside in joint.items()) - sum(n * p for n, p in chances)
        return excess > CLEARLY * math.sqrt(sum(n * p * (1 - p) for n, p in chances))


def parted(lower: tuple[float, float], upper: tuple[float, float]) -> bool:
    (bottom, below), (above, top) = lower, upper
    # Rounding can put both classes on the threshold itself.
    return below < above or bottom < below == above < top


def _by_label(amounts: Mapping[Raw, float]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for cell, amount in amounts.items():
        if not is_blank(label := rough(cell)):
            totals[label] += amount  # type: ignore[assignment]
    return totals
