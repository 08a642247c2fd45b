"""A `Plan` and its engine's table in; `Counts` out, from a few grouped sums."""

import hashlib
import json

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import Rows
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.expressions import Frame, Sums, combined, real, summed, where
from reportgen.load.engines.facts import EngineSource
from reportgen.load.engines.rows import USED, Scored, all_rows, with_model
from reportgen.load.engines.tallies import Scores, split_by, to_tally
from reportgen.load.plan import Plan, check_rows_remain
from reportgen.metrics.calibration import BAND_EDGES, EDGE_TOLERANCE, Losses
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import (
    MOST_CLASSES_RANKED_IN_SLICES,
    ClassScores,
    Counts,
    ModelCounts,
    PairCounts,
    Part,
)
from reportgen.metrics.intervals import Moments, undefined
from reportgen.metrics.numerics import logit
from reportgen.metrics.thresholds import threshold_probability, zone_tolerance
from reportgen.metrics.weights import Weights
from reportgen.predictions import ModelSpec

COMPARED = ("accuracy", "brier", "log_loss")
NO_TEMPERATURE = undefined("fitting it takes repeated passes over the rows, which an engine is not asked for")
AMOUNT, SQUARE = nw.col("amount"), nw.col("square")


def _checksum(numbers: list[nw.Expr]) -> nw.Expr:
    """A whole number that any change to a row's numbers would almost surely alter. Whole numbers add up
    the same in any order."""
    spread = combined(
        number.clip(real(-1e6), real(1e6)) * real(1234567.891 + 9876.543 * at)
        for at, number in enumerate(numbers)
    )
    return ((spread - spread.floor()) * real(2**24)).floor().cast(nw.Int64())


class Counter:
    def __init__(self, plan: Plan, source: EngineSource, backend: Backend) -> None:
        self.plan, self.problem, self.source, self.backend = plan, plan.problem, source, backend
        self.classes = len(self.problem.classes)
        self.slices = [f"slice{at}" for at in range(len(plan.slices))]
        self.digest = hashlib.sha256(json.dumps(self.problem.classes).encode())
        everything = all_rows(plan, source)
        self.used = everything.filter(nw.col("gap") == USED)
        self.rows, self.sizes, self.squares = self._account(everything)
        self.frame = self.used
        self.models: list[Scored] = []
        for index in range(len(plan.models)):
            self.frame, scored = with_model(self.frame, index, plan, source)
            self.models.append(scored)

    def _account(self, everything: Frame) -> tuple[Rows, Floats, Floats]:
        found = summed(everything, ["gap", "truth"], rows=nw.len(), amount=AMOUNT.sum(), square=SQUARE.sum())
        left_out = {
            self.plan.gaps[gap].cause: int(own["rows"].sum())
            for gap, own in split_by(found, "gap")
            if gap != USED
        }
        kept = where(found, found["gap"] == USED)
        used = int(kept["rows"].sum())
        check_rows_remain(self.source.name, left_out, used, bool(kept["amount"].any()))
        repeated = None
        if self.plan.id:
            ids = (
                self.used.select(id=self.source.id_text(self.plan.id))
                .drop_nulls()
                .group_by("id")
                .agg(rows=nw.len())
            )
            totals = summed(ids, [], rows=nw.col("rows").sum(), ids=nw.len())
            repeated = int(np.nan_to_num(totals["rows"][0]) - totals["ids"][0])
        rows = Rows(
            read=int(found["rows"].sum()),
            used=used,
            left_out=left_out,
            unmatched_labels=self.source.unmatched_labels,
            repeated_ids=repeated,
        )
        return rows, *self._by_truth(kept, "amount", "square")

    def _by_truth(self, sums: Sums, amount: str, square: str) -> tuple[Floats, Floats]:
        return Weights(sums[amount], sums[square]).totals(sums["truth"].astype(np.intp), self.classes)

    def count(self) -> Counts:
        counted = [
            self._model(scored, spec) for scored, spec in zip(self.models, self.problem.models, strict=True)
        ]
        return Counts(
            problem=self.problem,
            rows=self.rows,
            class_amounts=self.sizes,
            class_squares=self.squares,
            models=tuple(model for model, _ in counted),
            pairs=tuple(pair for _, pair in counted[1:]),
        )

    def _cells(self, scored: Scored, by: list[str]) -> Sums:
        """For each cell of the confusion matrix: the sums behind every measure that is a mean over rows."""
        values = {key: nw.col(name) for key, name in scored.values}
        if not by and scored is not self.models[0]:
            baseline = dict(self.models[0].values)
            values |= {
                f"extra_{key}": values[key] - nw.col(baseline[key])
                for key in COMPARED
                if key in values and key in baseline
            }
        terms = {
            "amount": AMOUNT,
            "square": SQUARE,
            "checksum": _checksum([AMOUNT, *map(nw.col, scored.given)]),
        }
        for key, value in values.items():
            terms |= {
                f"{key}_amount": AMOUNT * value,
                f"{key}_square": SQUARE * value,
                f"{key}_second": SQUARE * value * value,
            }
        if not by and len(scored.ranked) > 1:
            terms |= {f"class{at}": AMOUNT * nw.col(name) for at, name in enumerate(scored.ranked)}
        keys = [*by, "truth", "decision"]
        frame = self.frame.select(
            *by, "truth", decision=nw.col(scored.decision) if scored.decision else nw.lit(0), **terms
        )
        cells = summed(
            frame,
            keys,
            rows=nw.len(),
            **{name: nw.col(name).sum() for name in terms if name != "checksum"},
            checksum=nw.col("checksum").sum(),
        )
        for name in (*keys, "rows", "checksum"):
            self.digest.update(cells[name].astype("<f8").tobytes())
        return cells

    def _moments(self, cells: Sums, key: str) -> Moments:
        second = self._by_truth(cells, f"{key}_second", f"{key}_second")[0]
        return Moments(
            *self._by_truth(cells, "amount", "square"),
            *self._by_truth(cells, f"{key}_amount", f"{key}_square"),
            second,
        )

    def _part(self, scored: Scored, cells: Sums, bins: Sums | None) -> Part:
        decision, truth = (cells[name].astype(np.intp) for name in ("decision", "truth"))
        return Part(
            rows=int(cells["rows"].sum()),
            confusion=Confusion.of(decision, truth, self.classes, Weights(cells["amount"], cells["square"]))
            if scored.decision
            else None,
            tallies=() if bins is None else tuple(to_tally(own) for _, own in split_by(bins, "class")),
            losses=Losses(self._moments(cells, "brier"), self._moments(cells, "log_loss"))
            if "brier_amount" in cells
            else None,
        )

    def _splits(self, spec: ModelSpec) -> list[float]:
        """Where a measure changes from one score to the next: the threshold, the bins of ECE, the
        equivocal zone."""
        edges = [] if spec.score_type == "raw" else (BAND_EDGES[1:-1] + EDGE_TOLERANCE).tolist()
        if (width := self.problem.settings.equivocal) is not None:
            centre = (
                1 / self.classes if self.classes > 2 else threshold_probability(spec) or spec.threshold or 0
            )
            edges += [centre + width + zone_tolerance(spec), centre - width - zone_tolerance(spec)]
        if spec.score_type == "logit" and self.classes == 2:
            edges = logit(np.array([edge for edge in edges if 0 < edge < 1])).tolist()
        return edges if spec.cut is None else [*edges, spec.cut]

    def _survey(self, frame: Frame, spec: ModelSpec, columns: int, groups: int) -> Scores:
        probabilities = spec.score_type != "raw" and not (spec.score_type == "logit" and self.classes == 2)
        return Scores.survey(
            frame.filter(AMOUNT > 0),
            self.backend,
            size=self.rows.used * columns,
            groups=columns * groups,
            probabilities=probabilities,
            splits=self._splits(spec),
            weighted=self.plan.weight is not None,
        )

    def _ranked(self, scored: Scored, spec: ModelSpec) -> Scores:
        kept = ["truth", "amount", "square", *self.slices]
        if len(scored.ranked) == 1:
            frame = self.frame.select(
                *kept, score=nw.col(scored.ranked[0]), **{"class": nw.lit(self.problem.positive)}
            )
        else:
            largest = self.sizes.max()
            factor = nw.coalesce(
                *(
                    nw.when(nw.col("truth") == at).then(real(largest / size))
                    for at, size in enumerate(self.sizes.tolist())
                    if size
                ),
                real(0),
            )
            wide = self.frame.select(
                *kept, factor=factor, **{str(at): nw.col(name) for at, name in enumerate(scored.ranked)}
            )
            frame = wide.unpivot(
                index=[*kept, "factor"], variable_name="class", value_name="score"
            ).with_columns(
                nw.col("class").cast(nw.Int32()),
                balanced=AMOUNT * nw.col("factor"),
                balanced_square=SQUARE * nw.col("factor") * nw.col("factor"),
            )
        most_slices = max((len(slicing.values) for slicing in self.problem.slicings), default=1)
        return self._survey(
            frame.with_columns(side=(nw.col("truth") == nw.col("class")).cast(nw.Int32())),
            spec,
            len(scored.ranked),
            most_slices,
        )

    def _rightness(self, sureness: str, decision: str, spec: ModelSpec) -> Scores:
        frame = self.frame.select(
            "amount",
            "square",
            score=nw.col(sureness),
            side=(nw.col("truth") == nw.col(decision)).cast(nw.Int32()),
            **{"class": nw.lit(0)},
        )
        return self._survey(frame, spec, 1, 1)

    def _slices(self, scored: Scored, ranked: Scores | None, column: str, values: int) -> dict[int, Part]:
        bins = {}
        if ranked is not None and self.classes <= MOST_CLASSES_RANKED_IN_SLICES:
            bins = dict(split_by(ranked.bins([column, "class"], values * len(scored.ranked)), column))
        return {
            value: self._part(scored, cells, bins.get(value))
            for value, cells in split_by(self._cells(scored, [column]), column)
            if cells["amount"].any()
        }

    def _model(self, scored: Scored, spec: ModelSpec) -> tuple[ModelCounts, PairCounts]:
        cells = self._cells(scored, [])
        ranked = self._ranked(scored, spec) if scored.ranked else None
        bins = binning = class_scores = top_label = rightness = None
        if ranked is not None:
            balanced = {
                name: nw.col(name).sum() for name in ("balanced", "balanced_square") if self.classes > 2
            }
            bins = ranked.bins(["class"], len(scored.ranked), **balanced)
            binning = ranked.binning(bins, "class")
            class_scores = self._class_scores(cells, bins, spec) if balanced else None
        disagreement = self._moments(cells, "disagreement").mean if "disagreement_amount" in cells else None
        if scored.sureness and scored.decision:
            if self.classes > 2:
                top = self._rightness(scored.sureness, scored.top_class or scored.decision, spec)
                top_bins = top.bins(["class"], 1)
                top_label, binning = to_tally(top_bins), binning or top.binning(top_bins, "class")
            if disagreement:
                rightness = to_tally(self._rightness(scored.sureness, scored.decision, spec).bins([], 1))
        counts = ModelCounts(
            whole=self._part(scored, cells, bins),
            slices=tuple(
                self._slices(scored, ranked, column, len(slicing.values))
                for column, slicing in zip(self.slices, self.problem.slicings, strict=True)
            ),
            top_label=top_label,
            rightness=rightness,
            disagreement=disagreement,
            class_scores=class_scores,
            binning=binning,
        )
        return counts, PairCounts(
            differences={
                key: self._moments(cells, f"extra_{key}")
                for key in COMPARED
                if f"extra_{key}_amount" in cells
            }
        )

    def _class_scores(self, cells: Sums, bins: Sums, spec: ModelSpec) -> ClassScores:
        top_k = {int(name.split("_")[1]) for name in cells if name.startswith("top_")}
        return ClassScores(
            pooled=to_tally(bins),
            balanced=tuple(
                to_tally(own, "balanced", "balanced_square").steps() for _, own in split_by(bins, "class")
            ),
            top_k={k: self._moments(cells, f"top_{k}") for k in sorted(top_k)},
            score_sums=np.column_stack(
                [self._by_truth(cells, f"class{at}", f"class{at}")[0] for at in range(self.classes)]
            ),
            temperature=None if spec.score_type == "raw" else NO_TEMPERATURE,
        )
