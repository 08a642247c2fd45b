"""Sort a score column once, into the weight of positives and of negatives at each distinct score."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Integers, Mask
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.numerics import blocks
from reportgen.metrics.weights import Weights


def _from_the_top(sum_w: Floats) -> Floats:
    above = np.zeros(len(sum_w) + 1)
    np.cumsum(sum_w[::-1], out=above[:-1][::-1])
    return above


def _selected(values: Floats, member: Mask) -> Floats:
    """values[member], block by block: twice as quick on a random mask, with no index as long as the rows."""
    kept, end = np.empty(np.count_nonzero(member)), 0
    for block in blocks(len(values)):
        piece = values[block].compress(member[block])
        kept[end : end + len(piece)] = piece
        end += len(piece)
    return kept


@dataclass(frozen=True)
class Side:
    """The positive rows, or the negative ones: their weight at each distinct score, ascending."""

    scores: Floats
    sum_w: Floats
    sum_w2: Floats
    above: Floats
    """The weight at each position and beyond it, with a closing 0."""
    above_w2: Floats

    @classmethod
    def of(cls, scores: Floats, member: Mask, weights: Weights) -> "Side":
        if weights.sum_w is None:
            scores = _selected(scores, member)
            scores.sort()
        else:
            rows = np.flatnonzero(member)
            scores, weights = scores[rows], weights[rows]
            order = np.argsort(scores)
            scores, weights = scores[order], weights[order]
        is_first = np.ones(len(scores) + 1, dtype=bool)
        np.not_equal(scores[1:], scores[:-1], out=is_first[1:-1])
        starts = np.flatnonzero(is_first)
        distinct = scores if len(starts) > len(scores) else scores[starts[:-1]]
        del scores
        if weights.sum_w is None or weights.sum_w2 is None:
            above = np.subtract(starts[-1], starts, dtype=np.float64)
            del starts
            sum_w = above[:-1] - above[1:]
            return cls(distinct, sum_w, sum_w, above, above)
        sum_w = np.add.reduceat(weights.sum_w, starts[:-1])
        above = _from_the_top(sum_w)
        if weights.sum_w2 is weights.sum_w:
            return cls(distinct, sum_w, sum_w, above, above)
        sum_w2 = np.add.reduceat(weights.sum_w2, starts[:-1])
        return cls(distinct, sum_w, sum_w2, above, _from_the_top(sum_w2))

    @property
    def total(self) -> float:
        return float(self.above[0])

    @property
    def effective(self) -> float:
        """Kish's effective number of rows."""
        return self.total**2 / float(self.above_w2[0]) if self.total else 0.0

    def reaching(self, cuts: Floats) -> tuple[Floats, Floats]:
        """The sums of w and of w² with a score of at least each cut."""
        position = np.searchsorted(self.scores, cuts)
        return self.above[position], self.above_w2[position]

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Side":
        return Side(rising(self.scores), self.sum_w, self.sum_w2, self.above, self.above_w2)


@dataclass(frozen=True)
class Steps:
    """A tally from the highest score down, with each run of negatives alone made one step.

    No ranking measure can tell the difference, and with few positives it is far shorter.
    """

    scores: Floats
    """The lowest score of each step."""
    tp: Floats
    fp: Floats
    """Cumulative, as are the sums of w². Each starts with the 0 of flagging nothing."""
    tp_w2: Floats
    fp_w2: Floats

    @property
    def positives(self) -> float:
        return float(self.tp[-1])

    @property
    def negatives(self) -> float:
        return float(self.fp[-1])

    def quadrants(self, at: Integers | slice) -> Quadrants:
        tp, fp = self.tp[at], self.fp[at]
        return Quadrants(tp, fp, self.positives - tp, self.negatives - fp)

    @property
    def effective(self) -> tuple[float, float]:
        """The effective numbers of positive and of negative rows; infinite for a side without any."""
        positives, negatives = (
            total**2 / float(sum_w2[-1]) if total else math.inf
            for total, sum_w2 in ((self.positives, self.tp_w2), (self.negatives, self.fp_w2))
        )
        return positives, negatives


@dataclass(frozen=True)
class Tally:
    positives: Side
    negatives: Side

    @classmethod
    def of(cls, scores: Floats, is_positive: Mask, weights: Weights) -> "Tally":
        return cls(Side.of(scores, is_positive, weights), Side.of(scores, ~is_positive, weights))

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.positives, self.negatives

    @property
    def size(self) -> int:
        return len(self.positives.scores) + len(self.negatives.scores)

    @property
    def total(self) -> float:
        return self.positives.total + self.negatives.total

    @property
    def weighted(self) -> bool:
        """By sampling weights, as opposed to counts."""
        return any(side.sum_w2 is not side.sum_w for side in self.sides)

    def mapped(self, rising: Callable[[Floats], Floats]) -> "Tally":
        return Tally(self.positives.mapped(rising), self.negatives.mapped(rising))

    def at(self, cuts: Floats) -> tuple[Quadrants, Quadrants]:
        """The four counts, and their sums of w², when scores from each cut up are flagged."""
        cuts = np.concatenate([[-np.inf], cuts])
        counts, sum_w2 = (
            Quadrants(tp[1:], fp[1:], tp[0] - tp[1:], fp[0] - fp[1:])
            for tp, fp in zip(self.positives.reaching(cuts), self.negatives.reaching(cuts), strict=True)
        )
        return counts, sum_w2

    def quantiles(self, shares: Floats) -> Floats:
        """For each share, the highest observed score that at least this share of the rows reaches."""
        wanted = shares * self.total * (1 - 1e-12)
        best = np.full(len(shares), -np.inf)
        for side, other in (self.sides, self.sides[::-1]):
            low, high = np.full(len(shares), -1), np.full(len(shares), len(side.scores))
            while (unsettled := high - low > 1).any():
                middle = np.where(unsettled, (low + high) // 2, 0)
                enough = side.above[middle] + other.reaching(side.scores[middle])[0] >= wanted
                low, high = (
                    np.where(unsettled & enough, middle, low),
                    np.where(unsettled & ~enough, middle, high),
                )
            found = low >= 0
            best[found] = np.maximum(best[found], side.scores[low[found]])
        return best

    def highest_below(self, cuts: Floats) -> Floats:
        best = np.full(len(cuts), -np.inf)
        for side in self.sides:
            position = np.searchsorted(side.scores, cuts) - 1
            found = position >= 0
            best[found] = np.maximum(best[found], side.scores[position[found]])
        return best

    def distinct(self, most: int) -> Floats | None:
        """The observed scores, unless there are more than `most`."""
        if max(len(side.scores) for side in self.sides) > most:
            return None
        scores = np.union1d(self.positives.scores, self.negatives.scores)
        return scores if len(scores) <= most else None

    def steps(self) -> Steps:
        positives, negatives = self.sides
        levels = len(positives.scores)
        # Places alternate: the run of negatives below a positive's score, then that score.
        bounds: Integers = np.zeros(2 * levels + 2, dtype=np.int32 if self.size < 2**30 else np.int64)
        padded = negatives.scores if len(negatives.scores) else np.array([np.nan])
        below = np.searchsorted(negatives.scores, positives.scores)
        bounds[1:-1:2] = below
        bounds[2:-1:2] = below + (padded.take(below, mode="clip") == positives.scores)
        bounds[-1] = len(negatives.scores)
        del below
        is_kept = np.ones(len(bounds), dtype=bool)
        np.less(bounds[:-1:2], bounds[1::2], out=is_kept[::2])
        places = np.flatnonzero(is_kept)[::-1]
        in_negatives, in_positives = bounds[places].astype(np.intp), places >> 1

        lowest = np.empty(2 * levels + 1)
        lowest[::2] = padded.take(bounds[::2], mode="clip")
        lowest[1::2] = positives.scores
        scores = lowest[places[1:]]
        del lowest, places, bounds
        tp, fp = positives.above[in_positives], negatives.above[in_negatives]
        if not self.weighted:
            return Steps(scores, tp, fp, tp, fp)
        return Steps(scores, tp, fp, positives.above_w2[in_positives], negatives.above_w2[in_negatives])
