"""Gather the scores that each row gives by name, into a score for each class or the top class alone."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.arrays import Floats, Integers
from reportgen.load.decode.cells import Arrow, wrap
from reportgen.load.decode.named import named_scores, parsed
from reportgen.load.decode.numbers import BadCellError
from reportgen.load.labels import is_blank, natural_order, spelling

STRAY_SHARE = 0.01
"""So many rows may lack a class, and be left out as unscored, in a column that scores every class."""


@dataclass(frozen=True)
class Ranked:
    """The entries of all rows, one after another."""

    classes: list[str]
    sizes: Integers
    """The entries of each row."""
    codes: Integers
    scores: Floats

    @property
    def rows(self) -> Integers:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @property
    def only_the_top(self) -> bool:
        if len(self.classes) == 1:  # a sigmoid's one class may be unlikely, and the top class is not
            return not (self.scores < 0.5).any()
        partial = (self.sizes > 0) & (self.sizes < len(self.classes))
        return bool(np.count_nonzero(partial) > STRAY_SHARE * np.count_nonzero(self.sizes))

    def by_class(self, *, in_order: bool) -> Arrow:
        """In the order of the first row, or else, if the rows differ in theirs, in that of the names."""
        scores = np.full((len(self.classes), len(self.sizes)), np.nan)
        scores[self.codes, self.rows] = self.scores
        own = {name: wrap(row, pa.float64()) for name, row in zip(self.classes, scores, strict=True)}
        varies = (self.codes != np.arange(len(self.codes)) % len(self.classes)).any()
        order = sorted(own, key=natural_order) if in_order and varies else list(own)
        return pa.StructArray.from_arrays([own[name] for name in order], order)

    def top(self) -> tuple[list[str | None], Floats]:
        """Each row's best class, the first listed if they tie, and its score."""
        best = np.full(len(self.sizes), np.nan)
        np.fmax.at(best, self.rows, self.scores)
        entries = np.flatnonzero(self.scores == best[self.rows])
        rows, first = np.unique(self.rows[entries], return_index=True)
        labels = np.full(len(best), None, object)
        labels[rows] = np.array(self.classes, object)[self.codes[entries[first]]]
        return labels.tolist(), best


def rank(cells: Iterable[Any]) -> Ranked:
    known: dict[str, int] = {}
    sizes, codes, scores = array("q"), array("q"), array("d")
    for row, cell in enumerate(cells):
        named = named_scores(cell)
        if not named and not is_empty(cell):
            raise BadCellError(row, cell, "does not give one score for each class that it names")
        sizes.append(len(named))
        codes.extend([known.setdefault(name, len(known)) for name in named])
        scores.extend(named.values())
    return Ranked(list(map(spelling, known)), np.array(sizes), np.array(codes), np.array(scores))


def is_empty(cell: Any) -> bool:
    value = parsed(cell)
    if isinstance(value, dict | list):
        return all(map(is_empty, value.values() if isinstance(value, dict) else value))
    return is_blank(str(value).strip())
