"""Measures of a score for each of three or more classes: averaged rankings, and top-k accuracy."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.arrays import Floats
from reportgen.evaluation import Estimate
from reportgen.lazy import lazy
from reportgen.metrics import ranking
from reportgen.metrics.averages import leaving_out
from reportgen.metrics.counts import ClassScores, Part
from reportgen.metrics.intervals import on_logit_scale, proportion, undefined
from reportgen.metrics.measure import Basis
from reportgen.metrics.numerics import dot
from reportgen.metrics.ranking import Area, Ranked
from reportgen.metrics.tally import Steps
from reportgen.metrics.variance import Errors, pooled_df

Curve = Literal["roc", "precision"]
INFLUENCES: dict[Curve, Callable[[Steps, float], ranking.Influence]] = {
    "roc": ranking.roc_influence,
    "precision": ranking.precision_influence,
}


class Areas(NamedTuple):
    roc: Area | None
    precision: Area | None

    @classmethod
    def of(cls, ranked: Ranked) -> "Areas":
        return cls(ranked.roc, ranked.precision)

    def under(self, curve: Curve) -> Area | None:
        return self.roc if curve == "roc" else self.precision


def mean_area(areas: Sequence[Area | None], weights: Floats, labels: Sequence[str]) -> Estimate:
    """A weighted mean of one-against-the-rest areas.

    A row is a positive for one class and a negative for the others, so the two sides' errors are
    correlated. Adding their standard errors covers any correlation, at no cost in rows.
    """
    kept = [area is not None for area in areas]
    if not any(kept):
        return undefined("only one class occurs")
    shares = weights[kept] / weights[kept].sum()
    value, from_positives, from_negatives, rows, most_bias, least_bias = np.array(list(filter(None, areas))).T
    se = math.sqrt(dot(shares, shares, from_positives)) + math.sqrt(dot(shares, shares, from_negatives))
    estimate = on_logit_scale(
        dot(shares, value),
        se,
        "summed class-wise standard errors, logit scale",
        rows=1 / dot(shares, shares, 1 / rows),
        bias=(dot(shares, most_bias), dot(shares, least_bias)),
    )
    left_out = [label for label, is_kept in zip(labels, kept, strict=True) if not is_kept]
    return replace(estimate, reason=leaving_out(left_out))


@dataclass(frozen=True, kw_only=True)
class RankedClasses(Basis):
    """Each class against the rest."""

    part: Part
    labels: Sequence[str]
    known_areas: Sequence[Areas] | None = None

    def each_class(self) -> Iterator[Ranked]:
        """Made afresh each time: with many classes, all their steps at once would double the memory."""
        return map(self.one_class, range(len(self.part.tallies)))

    def one_class(self, index: int) -> Ranked:
        rows = self.part.scored_rows[index] if self.part.scored_rows else None
        return Ranked(clustered=self.clustered, steps=self.part.tallies[index].steps(), rows=rows)

    @lazy
    def areas(self) -> Sequence[Areas]:
        return self.known_areas or [Areas.of(ranked) for ranked in self.each_class()]

    def _weights(self, by_size: bool) -> Floats:
        return self.part.confusion.quadrants.positives if by_size else np.ones(len(self.labels))

    def average(self, curve: Curve, *, by_size: bool) -> Estimate:
        return mean_area([each.under(curve) for each in self.areas], self._weights(by_size), self.labels)

    def prevalence(self, *, by_size: bool) -> float:
        """Averaged over the classes that occur."""
        sizes = self._weights(by_size=True)
        return float(np.average(sizes / sizes.sum(), weights=self._weights(by_size) * (sizes > 0)))

    @lazy
    def errors(self) -> dict[tuple[Curve, bool], Errors]:
        """Of each average, by its curve and whether it goes by size. One sort a class serves them all."""
        if not self.part.scored_rows:
            return {}
        sums: dict[tuple[Curve, bool], tuple[Floats | float, float]] = {}
        dfs = {}
        for index, (ranked, areas) in enumerate(zip(self.each_class(), self.areas, strict=True)):
            for curve, influence in INFLUENCES.items():
                if (area := areas.under(curve)) and (
                    own := ranked.errors(influence(ranked.steps, area.value))
                ):
                    dfs[index] = own.df
                    for by_size, weight in ((False, 1.0), (True, ranked.steps.positives)):
                        terms, total = sums.get((curve, by_size), (0, 0))
                        sums[curve, by_size] = terms + weight * own.terms, total + weight
        design = self.part.scored_rows[0].design
        df = math.inf if design.clusters is None else min(pooled_df(np.array([*dfs.values()])), design.df)
        truth, sizes = self.part.scored_rows[0].truth, self._weights(by_size=True)
        for curve in (curve for curve in INFLUENCES if (curve, True) in sums):
            # A row also moves an average by size through the size of its class.
            terms, total = sums[curve, True]
            values = np.array([area.value if (area := each.under(curve)) else 0 for each in self.areas])
            of_sizes = design.errors((values - dot(sizes, values) / total)[truth])
            sums[curve, True] = terms + of_sizes.terms, total
        return {key: Errors(np.asarray(terms) / total, df) for key, (terms, total) in sums.items()}


@dataclass(frozen=True, kw_only=True)
class AllScores(Basis):
    """The whole table of scores, which slices do not have."""

    part: Part
    scores: ClassScores
    labels: Sequence[str]

    @lazy
    def pooled(self) -> Areas:
        return Areas.of(Ranked(clustered=False, steps=self.scores.pooled))

    @lazy
    def balanced(self) -> list[Area | None]:
        return [Ranked(clustered=False, steps=steps).roc for steps in self.scores.balanced]

    def micro(self, curve: Curve) -> Estimate:
        return mean_area([self.pooled.under(curve)], np.ones(1), [""])

    def micro_of_shares(self, curve: Curve) -> float:
        """Of a model that always gives the class shares, which already puts common classes first."""
        sizes = self.part.confusion.quadrants.positives
        shares, ties = (part[::-1] for part in np.unique(sizes / sizes.sum(), return_counts=True))
        found, flagged = shares * ties, np.cumsum(ties)
        if curve == "precision":
            return float(found @ (np.cumsum(found) / flagged))
        return float((ties - found) @ (np.cumsum(found) - found / 2)) / (len(sizes) - 1)

    def micro_errors(self, curve: Curve) -> Errors | None:
        steps, area = self.scores.pooled, self.pooled.under(curve)
        if area is None or not self.part.scored_rows:
            return None
        values = ranking.by_step(steps, INFLUENCES[curve](steps, area.value))
        design, influence = self.part.scored_rows[0].design, np.zeros(self.part.scored_rows[0].design.size)
        for rows in self.part.scored_rows:
            step = len(steps.scores) - np.searchsorted(steps.scores[::-1], rows.scores, side="right")
            influence += values[2 * step + (rows.truth == rows.positive)]
        return design.errors(influence)


def hand_till(basis: AllScores) -> Estimate:
    """Hand and Till (2001). With equal class weights, one against the rest is their mean over pairs."""
    return mean_area(basis.balanced, np.ones(len(basis.labels)), basis.labels)


def hand_till_errors(basis: AllScores) -> Errors | None:
    if not basis.part.scored_rows:
        return None
    design, _, truth, _ = basis.part.scored_rows[0]
    sizes = basis.part.confusion.quadrants.positives
    influence, classes = np.zeros(len(truth)), 0
    for steps, area, rows in zip(basis.scores.balanced, basis.balanced, basis.part.scored_rows, strict=True):
        if area is not None:
            values = ranking.by_step(steps, ranking.roc_influence(steps, area.value))
            influence += values[ranking.places_in(steps, rows)]
            classes += 1
    # The class sizes are held fixed, so only a row's distance from its own class's mean counts.
    influence -= design.weights.sums(truth, len(sizes), influence)[truth] / sizes[truth]
    return design.given(truth).errors(influence / sizes[truth] / classes)


def top_k(basis: AllScores, k: int) -> Estimate | None:
    if (hits := basis.scores.top_k.get(k)) is None:
        return None
    return proportion(
        hits.sum_wv.sum(),
        (hits.sum_w - hits.sum_wv).sum(),
        hits.sum_w2v.sum(),
        (hits.sum_w2 - hits.sum_w2v).sum(),
    )


def top_k_errors(basis: AllScores, k: int) -> Errors | None:
    if (rows := basis.scores.rows) is None:
        return None
    hits = basis.scores.top_k[k]
    return rows.design.errors(((rows.rivals < k) - hits.mean) / hits.sum_w.sum())


def commonest_classes(basis: AllScores, k: int) -> float:
    sizes = np.sort(basis.part.confusion.quadrants.positives)
    return float(sizes[-k:].sum() / sizes.sum())
