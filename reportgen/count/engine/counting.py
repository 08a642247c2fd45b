"""Count a planned table in its engine, by a few grouped sums, and hash what was counted."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping

import narwhals as nw
from msgspec.structs import replace

from reportgen.count.choosing import chosen_in_engine, counted_alike
from reportgen.count.engine.accounting import account
from reportgen.count.engine.cells import Cells
from reportgen.count.engine.joint import MOST_GROUPS, Grouping, Joint
from reportgen.count.engine.rows import USED, all_rows, class_against_rest, correct_against_wrong, with_model
from reportgen.count.engine.tallies import Scores, to_tally
from reportgen.count.prevalence import reweighting
from reportgen.load.engines.expressions import AMOUNT, SQUARE, Frame, Sums, real, split_by
from reportgen.load.engines.profile import EngineSource
from reportgen.load.engines.session import PlannedTable
from reportgen.load.plan import Plan
from reportgen.metrics.counts import (
    MOST_CLASSES_RANKED_IN_SLICES,
    TOP_K,
    ClassScores,
    Counts,
    DecidedRows,
    Losses,
    ModelCounts,
    Part,
)
from reportgen.predictions import Problem


def count_samples(table: PlannedTable, *, reweight: bool) -> tuple[dict[str, Counts], str]:
    """Also the hash of what was counted.

    `reweight` is false only to recompute a report from before --prevalence reweighted the classes.
    """
    counters: dict[str, Counter] = {}

    def count(name: str, problem: Problem) -> Counts:
        plan, source = table.samples[name]
        counters[name] = Counter(dataclasses.replace(plan, problem=problem), source, reweight=reweight)
        return counters[name].count()

    samples = counted_alike(
        {name: own.plan.problem for name, own in table.samples.items()}, table.judged, count
    )
    hashes = [counters[name].digest.hexdigest() for name in samples]
    return samples, hashlib.sha256(" ".join(hashes).encode()).hexdigest() if hashes[1:] else hashes[0]


def _class_scores(cells: Cells, bins: Sums) -> ClassScores:
    return ClassScores(
        pooled=to_tally(bins).steps(),
        balanced=tuple(
            to_tally(own, "balanced", "balanced_square").steps() for _, own in split_by(bins, "label")
        ),
        top_k={k: hits for k in TOP_K if (hits := cells.moments(f"top_{k}"))},
        score_sums=cells.score_sums(),
    )


class Counter:
    def __init__(self, plan: Plan, source: EngineSource, *, reweight: bool) -> None:
        self.problem, self.backend = plan.problem, source.backend
        self.classes = len(self.problem.classes)
        self.slices = {f"slice{at}": len(each.values) for at, each in enumerate(self.problem.slicings)}
        self.digest = hashlib.sha256(json.dumps(self.problem.classes).encode())
        everything = all_rows(plan, source)
        self.rows, used, self.coverages = account(everything, plan, source)
        self.class_sizes = Cells(used, self.classes).by_truth("amount")
        self.frame = everything.filter(nw.col("gap") == USED).with_columns(amount_read=AMOUNT)
        self.weighted = self.problem.settings.weight is not None
        if reweight and self.problem.settings.prevalence is not None:
            self._reweight()
        self.plan, self.source = plan, source
        self._add_models()

    def _add_models(self) -> None:
        self.models, plan = [], dataclasses.replace(self.plan, problem=self.problem)
        for index in range(len(plan.models)):
            self.frame, scored = with_model(self.frame, index, plan, self.source)
            self.models.append(scored)

    def _reweight(self) -> None:
        factors, share = reweighting(self.problem, self.class_sizes)
        factor = nw.when(nw.col("truth") == 0).then(real(factors[0])).otherwise(real(factors[1]))
        self.frame = self.frame.with_columns(amount=AMOUNT * factor, square=SQUARE * factor * factor)
        self.rows, self.weighted = replace(self.rows, sample_prevalence=share), True

    def count(self) -> Counts:
        if any(spec.awaits_threshold for spec in self.problem.models):
            self.problem = chosen_in_engine(self._counted())
            self._add_models()
        return self._counted()

    def _counted(self) -> Counts:
        cells = [self._cells(index) for index in range(len(self.models))]
        joint = {column: self._joints(column) for column in (None, *self.slices)}
        models = tuple(self._model(index, own, joint) for index, own in enumerate(cells))
        return Counts(problem=self.problem, rows=self.rows, models=models)

    def _joints(self, by: str | None) -> dict[int, Joint]:
        clusters = self.rows.clusters
        is_needed = len(self.models) > 1 if clusters is None else clusters <= MOST_GROUPS
        grouping = Grouping(
            self.frame, self.backend, self.problem, self.models, self.rows.used, bool(clusters)
        )
        return grouping.joints(by, self.slices[by] if by else 1) if is_needed else {}

    def _cells(self, index: int, *by: str) -> Cells:
        scored, baseline = self.models[index], self.models[0]
        means = {key: nw.col(name) for key, name in scored.values.items()}
        for loss in Losses._fields:
            if index and loss in scored.values and loss in baseline.values:
                means[f"extra_{loss}"] = means[loss] - nw.col(baseline.values[loss])
        cells = Cells.of(self.frame, scored, self.classes, means=means, by=by)
        self.digest.update(cells.identity())
        return cells

    def _survey(self, index: int, frame: Frame, columns: int = 1, slices: int = 1) -> Scores:
        return Scores.survey(
            frame,
            self.backend,
            self.problem,
            self.problem.models[index],
            size=self.rows.used * columns,
            groups=columns * slices,
            weighted=self.weighted,
        )

    def _part(
        self, index: int, cells: Cells, bins: Sums | None, top: Sums | None, joint: Joint | None
    ) -> Part:
        scored, confusion, decided_rows = self.models[index], cells.confusion(), None
        if joint is not None:
            decided_rows = joint.decided_rows(scored)
        elif len(self.models) == 1 and self.rows.clusters is None:
            decided_rows = DecidedRows.of(confusion)
        return Part(
            rows=int(cells.sums["rows"].sum()),
            confusion=confusion,
            tallies=() if bins is None else tuple(to_tally(own) for _, own in split_by(bins, "label")),
            losses=cells.losses(),
            top_label=None if top is None else to_tally(top),
            decided_rows=decided_rows,
            loss_rows=None if joint is None else joint.loss_rows(scored),
            scored_rows=joint.ranked_rows(scored, bins) if joint and bins else (),
            top_label_rows=joint.top_label_rows(scored, top) if joint and top else None,
            loss_gaps={loss: gap for loss in Losses._fields if (gap := cells.moments(f"extra_{loss}"))},
        )

    def _slices(
        self, index: int, column: str, ranked: Scores | None, top: "Frame | None", joint: Mapping[int, Joint]
    ) -> dict[int, Part]:
        bins, top_bins, size = {}, {}, self.slices[column]
        if ranked is not None and self.classes <= MOST_CLASSES_RANKED_IN_SLICES:
            bins = dict(
                split_by(ranked.bins([column, "label"], size * len(self.models[index].ranked)), column)
            )
        if top is not None:
            top_bins = dict(split_by(self._survey(index, top, slices=size).bins([column], size), column))
        return {
            value: self._part(index, cells, bins.get(value), top_bins.get(value), joint.get(value))
            for value, cells in self._cells(index, column).split_by(column)
            if cells.sums["amount"].any()
        }

    def _model(
        self, index: int, cells: Cells, joint: Mapping[str | None, Mapping[int, Joint]]
    ) -> ModelCounts:
        scored, slices = self.models[index], list(self.slices)
        ranked = bins = binning = class_scores = top = top_bins = correct = None
        if scored.ranked:
            long = class_against_rest(self.frame, scored, self.problem.positive, self.class_sizes, slices)
            ranked = self._survey(index, long, len(scored.ranked), max(self.slices.values(), default=1))
            balanced = {
                name: nw.col(name).sum() for name in ("balanced", "balanced_square") if self.classes > 2
            }
            bins = ranked.bins(["label"], len(scored.ranked), **balanced)
            binning = ranked.binning(bins, "label")
            class_scores = _class_scores(cells, bins) if balanced else None
        disagreement = differing.mean if (differing := cells.moments("disagreement")) else None
        if scored.confidence and scored.decision and self.classes > 2:
            top = correct_against_wrong(
                self.frame, scored.confidence, scored.top_class or scored.decision, slices
            )
            surveyed = self._survey(index, top)
            top_bins = surveyed.bins(["label"], 1)
            binning = binning or surveyed.binning(top_bins, "label")
        if scored.confidence and scored.decision and disagreement:
            overruled = correct_against_wrong(self.frame, scored.confidence, scored.decision, [])
            correct = to_tally(self._survey(index, overruled).bins([], 1))
        return ModelCounts(
            whole=self._part(index, cells, bins, top_bins, joint[None].get(0)),
            slices=tuple(self._slices(index, column, ranked, top, joint[column]) for column in slices),
            correct=correct,
            disagreement=disagreement,
            class_scores=class_scores,
            binning=binning,
            coverage=self.coverages[index],
        )
