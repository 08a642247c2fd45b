"""Group an engine's rows by cluster, truth and every model's outputs, for paired tests and clusters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.count.engine.rows import Scored
from reportgen.count.engine.tallies import as_tallied
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.binning import binned_key, fit_grid
from reportgen.load.engines.expressions import AMOUNT, SQUARE, Frame, Sums, combined, real, split_by
from reportgen.metrics.counts import DecidedRows, Losses, LossRows, ScoredRows
from reportgen.metrics.variance import Design
from reportgen.metrics.weights import Weights
from reportgen.predictions import Problem

# Past this, the groups would be the rows over again. What needs them is then null, with its reason.
MOST_GROUPS = 4_000_000
# Up to this many scores in all the groups together, each group has scores of its own.
MOST_SCORES = 2_000_000
# Beyond it each model gets about 1,000 bins, which the slices of a column share.
FINENESS = 1 / 128


@dataclass(frozen=True)
class Joint:
    sums: Sums
    design: Design
    truth: Integers

    @classmethod
    def of(cls, sums: Sums) -> "Joint":
        clusters = np.unique(sums["cluster"], return_inverse=True)[1] if "cluster" in sums else None
        design = Design(Weights(sums["amount"], sums["square"]), len(sums["amount"]), clusters)
        return cls(sums, design, sums["truth"].astype(np.intp))

    def classes(self, column: str | None) -> Integers:
        """As if a model that makes no decisions always gave the first class."""
        return np.zeros_like(self.truth) if column is None else self.sums[column].astype(np.intp)

    def decided_rows(self, model: Scored) -> DecidedRows:
        return DecidedRows(self.design, self.truth, self.classes(model.decision))

    def loss_rows(self, model: Scored) -> "partial[LossRows] | None":
        """A cluster's sum of losses is all that its interval needs, so each group's mean will do."""
        if model.values.get("brier") not in self.sums:
            return None
        means = (self.sums[model.values[loss]] / self.sums["amount"] for loss in Losses._fields)
        return partial(LossRows, self.design, self.truth, *means)

    def ranked_rows(self, model: Scored, bins: Sums) -> tuple[ScoredRows, ...]:
        """One for each tally of the bins, unless the groups lack the scores."""
        if model.ranked[0] not in self.sums:
            return ()
        tallies = zip(model.ranked, split_by(bins, "label"), strict=True)
        return tuple(self._scored(self.sums[name], label, own) for name, (label, own) in tallies)

    def top_label_rows(self, model: Scored, bins: Sums) -> ScoredRows | None:
        if model.confidence is None or model.confidence not in self.sums:
            return None
        return self._scored(
            self.sums[model.confidence], self.classes(model.top_class or model.decision), bins
        )

    def _scored(self, scores: Floats, positive: int | Integers, bins: Sums) -> ScoredRows:
        return ScoredRows(self.design, as_tallied(scores, self.truth == positive, bins), self.truth, positive)


@dataclass(frozen=True)
class Grouping:
    frame: Frame
    backend: Backend
    problem: Problem
    models: Sequence[Scored]
    rows: int
    clustered: bool

    def joints(self, by: str | None, slices: int) -> dict[int, Joint]:
        """For each value of the column `by`, or under 0 for all rows. Empty if the groups are too many."""
        frame = self.frame.filter(AMOUNT > 0).with_columns(part=nw.col(by) if by else nw.lit(0))
        classes = _names([name for own in self.models for name in (own.decision, own.top_class)])
        scores = _names([name for own in self.models for name in (*own.ranked, own.confidence)])
        keys = ["part", *(["cluster"] if self.clustered else []), "truth", *classes]
        sums = None
        if scores and self._are_few(frame, ["part", *scores], most := MOST_SCORES // len(scores)):
            sums = self._grouped(frame, [*keys, *scores], most)
        if sums is None and scores and self.problem.positive is not None and not self.clustered:
            sums = self._by_bins(frame, keys, FINENESS / math.sqrt(slices))
        sums = sums or self._grouped(frame, keys, MOST_GROUPS)
        return {value: Joint.of(own) for value, own in split_by(sums, "part")} if sums else {}

    def _are_few(self, frame: Frame, columns: Sequence[str], most: int) -> bool:
        """An estimate, which spares the engine a grouping as long as the table."""
        if self.rows <= most:
            return True
        mixed = combined(nw.col(name) * real(math.log(2 + at)) for at, name in enumerate(columns))
        return self.backend.distinct(frame.select(score=mixed).to_native()) <= most

    def _by_bins(self, frame: Frame, keys: list[str], fineness: float) -> Sums | None:
        """Under each model a group stands at the middle of its own scores, not of the bin."""
        frame, middles = frame.with_columns(side=nw.col("truth")), {}
        for own, spec in zip(self.models, self.problem.models, strict=True):
            for name in own.ranked:
                frame = frame.with_columns(score=nw.col(name))
                grid = fit_grid(frame, probabilities=spec.score_type == "probability")
                frame = binned_key(frame, grid, fineness=fineness).rename({"key": f"{name}_bin"})
                middles[name] = nw.col(name).min() / 2 + nw.col(name).max() / 2
        bins = [f"{name}_bin" for name in middles]
        if len(bins) > 2 and not self._are_few(frame, ["part", *bins], MOST_GROUPS):
            return None
        return self._grouped(frame, [*keys, *bins], MOST_GROUPS, middles)

    def _grouped(
        self, frame: Frame, keys: list[str], most: int, more: Mapping[str, nw.Expr] | None = None
    ) -> Sums | None:
        terms = {"amount": AMOUNT, "square": SQUARE}
        if self.clustered:
            losses = _names([own.values.get(loss) for own in self.models for loss in Losses._fields])
            terms |= {name: AMOUNT * nw.col(name) for name in losses}
        totals = {name: nw.col(name).sum() for name in terms}
        groups = frame.with_columns(**terms).group_by(*keys).agg(**totals, **(more or {}))
        table = groups.head(most + 1).collect(backend="pyarrow")
        if len(table) > most:
            return None
        if self.clustered:
            table = table.with_columns(nw.col("cluster").rank("dense"))
        columns = {name: table[name].cast(nw.Float64()).to_numpy() for name in table.columns}
        order = np.lexsort([columns[key] for key in reversed(keys)])
        return {name: column[order] for name, column in columns.items()}


def _names(columns: Sequence[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, columns)))
