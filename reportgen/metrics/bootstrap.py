"""Intervals from seeded redraws of the confusion matrix's cells, at a cost that the rows do not affect."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.intervals import TAIL
from reportgen.metrics.measure import Quadrants

METHOD = "bootstrap of the confusion cells"
DRAWS = 1000
SEED = 11
# Lent to each cell of a two-by-two table, as in Jeffreys' prior. Without it a model with no errors would
# seem certain to make none, and a cell of a few rows would be drawn too small.
LENT_ROWS = 0.5


def _redraw(amounts: Floats, squares: Floats, lent_rows: Floats | float) -> Floats:
    """Draws, along a new first axis, of the cells along the last axis."""
    filled = (amounts > 0) & (squares > 0)
    typical = squares.sum(axis=-1, keepdims=True) / amounts.sum(axis=-1, keepdims=True)
    unit = np.where(filled, squares / np.where(filled, amounts, 1), typical)
    rows = np.maximum(np.rint((amounts / unit).sum(axis=-1)), 1).astype(np.int64)
    # Rounded, so that rescaling the weights cannot change a draw.
    expected = (np.where(filled, amounts / unit, 0) + lent_rows).astype(np.float32).astype(np.float64)
    shares = expected / expected.sum(axis=-1, keepdims=True)
    drawn = np.random.default_rng(SEED).multinomial(rows, shares, size=(DRAWS, *rows.shape))
    redrawn_amounts: Floats = unit * drawn
    return redrawn_amounts


def redrawn_quadrants(counts: Quadrants, squares: Quadrants) -> Quadrants:
    """Each class's own two-by-two table, drawn anew. A class with no true rows gets none."""
    positives, negatives = counts.tp + counts.fn > 0, counts.fp + counts.tn > 0
    possible = np.stack([positives, negatives, positives, negatives], axis=-1)
    drawn = _redraw(np.stack(counts, axis=-1), np.stack(squares, axis=-1), np.where(possible, LENT_ROWS, 0.0))
    return Quadrants(*np.moveaxis(drawn, -1, 0))


def redrawn(confusion: Confusion) -> Confusion:
    """The whole matrix, drawn anew. Past two classes only empty cells are lent rows, a row in all."""
    size = confusion.classes
    present = np.unique(confusion.truth)
    filled = confusion.predicted * size + confusion.truth
    # Each class that occurs can be predicted rightly, and can be taken for its neighbour.
    flawless = np.setdiff1d(present, confusion.truth[~confusion.is_right])
    needed = np.concatenate([present * size + present, (flawless + 1) % size * size + flawless])
    empty = np.setdiff1d(needed, filled)
    cells = np.concatenate([filled, empty])
    amounts, squares = (np.pad(part, (0, len(empty))) for part in (confusion.amounts, confusion.squares))
    lent = LENT_ROWS if size == 2 else np.where(amounts > 0, 0, LENT_ROWS * 2 / size)
    drawn = _redraw(amounts, squares, lent)
    return Confusion(size, cells // size, cells % size, drawn, squares)


def percentiles(draws: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower bound, median and upper bound along the first axis, without the undefined draws."""
    ordered = np.sort(draws, axis=0)
    last = np.maximum((~np.isnan(draws)).sum(axis=0) - 1, 0)
    places = np.rint(np.multiply.outer([TAIL, 0.5, 1 - TAIL], last)).astype(np.intp)
    low, median, high = np.take_along_axis(ordered, places, axis=0)
    return low, median, high
