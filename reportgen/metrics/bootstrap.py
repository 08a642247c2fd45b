"""Bootstrap the confusion matrix (Efron 1979) by redrawing its cells, at a cost that no row adds to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.lazy import lazy
from reportgen.metrics.confusion import Confusion, Quadrants
from reportgen.metrics.numerics import blocks
from reportgen.metrics.variance import TAIL

METHOD = "bootstrap of the confusion cells"
DRAWS = 1000
SEED = 11
MOST_ROWS = 2.0**62  # that numpy can draw; by then an interval has no width to show
# Lent to each cell of a two-by-two table, as in Jeffreys' prior. Without it a model with no errors would
# seem certain to make none, and a cell of a few rows would be drawn too small.
LENT_ROWS = 0.5
# The draws of more cells than this are not kept: a measure that needs them draws them again from the seed.
MOST_CELLS_KEPT = 5000


def _redraw(sum_w: Floats, sum_w2: Floats, lent_rows: Floats | float) -> Iterator[Floats]:
    """Draws, along a new first axis, of the cells along the last axis; a few at a time."""
    filled = (sum_w > 0) & (sum_w2 > 0)
    typical = sum_w2.sum(axis=-1, keepdims=True) / sum_w.sum(axis=-1, keepdims=True)
    unit = np.where(filled, sum_w2 / np.where(filled, sum_w, 1), typical)
    rows = np.rint((sum_w / unit).sum(axis=-1)).clip(1, MOST_ROWS).astype(np.int64)
    # Rounded, so that rescaling the weights cannot change a draw.
    expected = (np.where(filled, sum_w / unit, 0) + lent_rows).astype(np.float32).astype(np.float64)
    shares = expected / expected.sum(axis=-1, keepdims=True)
    random = np.random.default_rng(SEED)
    for block in blocks(DRAWS, shares.size):
        yield unit * random.multinomial(rows, shares, size=(len(range(DRAWS)[block]), *rows.shape))


def redrawn_quadrants(counts: Quadrants, sum_w2: Quadrants) -> Quadrants:
    """Each class's own two-by-two table, drawn anew. A class with no true rows gets none."""
    positives, negatives = counts.tp + counts.fn > 0, counts.fp + counts.tn > 0
    possible = np.stack([positives, negatives, positives, negatives], axis=-1)
    drawn = _redraw(np.stack(counts, axis=-1), np.stack(sum_w2, axis=-1), np.where(possible, LENT_ROWS, 0.0))
    return Quadrants(*np.moveaxis(np.concatenate(list(drawn)), -1, 0))


@dataclass(frozen=True)
class Draws:
    """The whole matrix, drawn anew. Past two classes only empty cells are lent rows, a row in all."""

    confusion: Confusion

    def _matrices(self) -> Iterator[Confusion]:
        cells = self.confusion.with_unseen_cells
        lent = (
            LENT_ROWS if cells.classes == 2 else np.where(cells.sum_w > 0, 0, LENT_ROWS * 2 / cells.classes)
        )
        return (replace(cells, sum_w=drawn) for drawn in _redraw(cells.sum_w, cells.sum_w2, lent))

    @lazy
    def _kept(self) -> list[Confusion]:
        return list(self._matrices()) if len(self.confusion.truth) <= MOST_CELLS_KEPT else []

    @lazy
    def _tables(self) -> list[Quadrants]:
        involved = self.confusion.among_involved
        return [replace(involved, sum_w=drawn.sum_w).quadrants for drawn in self._kept or self._matrices()]

    def of_cells(self, function: Callable[[Confusion], Floats]) -> Floats:
        return np.concatenate([function(drawn) for drawn in self._kept or self._matrices()])

    def of_tables(self, function: Callable[[Quadrants], Floats]) -> Floats:
        """`function` is given the tables of the involved classes alone."""
        return np.concatenate([function(drawn) for drawn in self._tables])


def percentiles(draws: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower bound, median and upper bound along the first axis, without the undefined draws."""
    ordered = np.sort(draws, axis=0)
    last = np.maximum((~np.isnan(draws)).sum(axis=0) - 1, 0)
    places = np.rint(np.multiply.outer([TAIL, 0.5, 1 - TAIL], last)).astype(np.intp)
    low, median, high = np.take_along_axis(ordered, places, axis=0)
    return low, median, high
