"""A `Plan` and its engine's table in; `Counts` and a hash of them out, from a few grouped sums."""

import hashlib
import json

import narwhals as nw

from reportgen.count.engine.accounting import account
from reportgen.count.engine.cells import Cells
from reportgen.count.engine.rows import (
    USED,
    Scored,
    all_rows,
    class_against_rest,
    correct_against_wrong,
    with_model,
)
from reportgen.count.engine.tallies import Scores, to_tally
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.expressions import Frame, Sums, split_by
from reportgen.load.engines.profile import EngineSource
from reportgen.load.plan import Plan
from reportgen.metrics.catalogue.multiclass import TOP_K
from reportgen.metrics.counts import (
    MOST_CLASSES_RANKED_IN_SLICES,
    ClassScores,
    Counts,
    ModelCounts,
    PairCounts,
    Part,
)
from reportgen.metrics.intervals import undefined
from reportgen.predictions import ModelSpec

COMPARED = ("accuracy", "brier", "log_loss")
NO_TEMPERATURE = undefined("fitting it takes repeated passes over the rows, which an engine is not asked for")


def _part(scored: Scored, cells: Cells, bins: Sums | None) -> Part:
    return Part(
        rows=int(cells.sums["rows"].sum()),
        confusion=cells.confusion() if scored.decision else None,
        tallies=() if bins is None else tuple(to_tally(own) for _, own in split_by(bins, "label")),
        losses=cells.losses(),
    )


def _class_scores(cells: Cells, bins: Sums, spec: ModelSpec) -> ClassScores:
    return ClassScores(
        pooled=to_tally(bins).steps(),
        balanced=tuple(
            to_tally(own, "balanced", "balanced_square").steps() for _, own in split_by(bins, "label")
        ),
        top_k={k: hits for k in TOP_K if (hits := cells.moments(f"top_{k}"))},
        score_sums=cells.score_sums(),
        temperature=None if spec.score_type == "raw" else NO_TEMPERATURE,
    )


class Counter:
    def __init__(self, plan: Plan, source: EngineSource, backend: Backend) -> None:
        self.problem, self.backend = plan.problem, backend
        self.classes = len(self.problem.classes)
        self.slices = {f"slice{at}": len(each.values) for at, each in enumerate(self.problem.slicings)}
        self.digest = hashlib.sha256(json.dumps(self.problem.classes).encode())
        everything = all_rows(plan, source)
        self.rows, used, self.coverages = account(everything, plan, source)
        self.by_class = Cells(used, self.classes)
        self.frame = everything.filter(nw.col("gap") == USED)
        self.models: list[Scored] = []
        for index in range(len(plan.models)):
            self.frame, scored = with_model(self.frame, index, plan, source)
            self.models.append(scored)

    def count(self) -> Counts:
        cells = [self._cells(scored, self._differences(scored)) for scored in self.models]
        return Counts(
            problem=self.problem,
            rows=self.rows,
            class_amounts=self.by_class.by_truth("amount"),
            class_squares=self.by_class.by_truth("square"),
            models=tuple(map(self._model, self.models, self.problem.models, cells)),
            pairs=tuple(
                PairCounts(differences={key: gap for key in COMPARED if (gap := own.moments(f"extra_{key}"))})
                for own in cells[1:]
            ),
        )

    def _differences(self, scored: Scored) -> dict[str, nw.Expr]:
        baseline = self.models[0]
        shared = [
            key
            for key in COMPARED
            if scored is not baseline and key in scored.values and key in baseline.values
        ]
        return {f"extra_{key}": nw.col(scored.values[key]) - nw.col(baseline.values[key]) for key in shared}

    def _cells(self, scored: Scored, more: dict[str, nw.Expr], *by: str) -> Cells:
        means = {key: nw.col(name) for key, name in scored.values.items()} | more
        cells = Cells.of(self.frame, scored, self.classes, means=means, by=by)
        self.digest.update(cells.identity())
        return cells

    def _slices(self, scored: Scored, ranked: Scores | None, column: str) -> dict[int, Part]:
        bins = {}
        if ranked is not None and self.classes <= MOST_CLASSES_RANKED_IN_SLICES:
            bins = dict(
                split_by(ranked.bins([column, "label"], self.slices[column] * len(scored.ranked)), column)
            )
        return {
            value: _part(scored, cells, bins.get(value))
            for value, cells in self._cells(scored, {}, column).split_by(column)
            if cells.sums["amount"].any()
        }

    def _model(self, scored: Scored, spec: ModelSpec, cells: Cells) -> ModelCounts:
        def survey(frame: Frame, columns: int = 1, slices: int = 1) -> Scores:
            return Scores.survey(
                frame,
                self.backend,
                self.problem,
                spec,
                size=self.rows.used * columns,
                groups=columns * slices,
            )

        ranked = bins = binning = class_scores = top_label = overruled = None
        if scored.ranked:
            long = class_against_rest(
                self.frame, scored, self.problem.positive, self.by_class.by_truth("amount"), list(self.slices)
            )
            ranked = survey(long, len(scored.ranked), max(self.slices.values(), default=1))
            balanced = {
                name: nw.col(name).sum() for name in ("balanced", "balanced_square") if self.classes > 2
            }
            bins = ranked.bins(["label"], len(scored.ranked), **balanced)
            binning = ranked.binning(bins, "label")
            class_scores = _class_scores(cells, bins, spec) if balanced else None
        disagreement = differing.mean if (differing := cells.moments("disagreement")) else None
        if scored.confidence and scored.decision and self.classes > 2:
            top = survey(
                correct_against_wrong(self.frame, scored.confidence, scored.top_class or scored.decision)
            )
            top_bins = top.bins(["label"], 1)
            top_label, binning = to_tally(top_bins), binning or top.binning(top_bins, "label")
        if scored.confidence and scored.decision and disagreement:
            overruled = to_tally(
                survey(correct_against_wrong(self.frame, scored.confidence, scored.decision)).bins([], 1)
            )
        return ModelCounts(
            whole=_part(scored, cells, bins),
            slices=tuple(self._slices(scored, ranked, column) for column in self.slices),
            top_label=top_label,
            rightness=overruled,
            disagreement=disagreement,
            class_scores=class_scores,
            binning=binning,
        )
