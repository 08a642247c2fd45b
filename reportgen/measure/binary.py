"""Measure a model of two classes."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from reportgen.evaluation import Curve, Metrics, Model, ScoreView
from reportgen.measure import parts
from reportgen.measure.measures import class_tables, in_catalogue_order, measured
from reportgen.measure.results import Calibration, MeasuredModel, MeasuredSlice, Rate
from reportgen.metrics import bands, costs, curves, equivocal, rates, thresholds
from reportgen.metrics.calibration import Forecast, Isotonic
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.counts import Counts, ModelCounts, Part
from reportgen.metrics.decisions import BinaryDecisions
from reportgen.metrics.measure import Basis
from reportgen.metrics.numerics import sigmoid
from reportgen.metrics.ranking import Ranked
from reportgen.metrics.tables import OneClass
from reportgen.predictions import ModelSpec
from reportgen.threads import both

MOST_DISTINCT_COUNTED = 1000
COMPARED_RATES = {
    "detection_prevalence": rates.SELECTION_RATE,
    "recall": rates.RECALL,
    "fpr": rates.FPR,
    "prevalence": rates.PREVALENCE,
}


@dataclasses.dataclass(frozen=True)
class Binary:
    counts: Counts
    spec: ModelSpec
    positive: int

    def _decisions(self, part: Part) -> BinaryDecisions:
        problem = self.counts.problem
        return BinaryDecisions(
            clustered=self.counts.clustered,
            confusion=part.confusion,
            labels=problem.classes,
            rows=part.decided_rows,
            cost_matrix=problem.cost_matrix,
            ordered=problem.settings.ordered,
            positive=self.positive,
            prevalence=problem.settings.prevalence,
            threshold=thresholds.threshold_probability(self.spec),
        )

    @staticmethod
    def _table(decisions: BinaryDecisions, index: int) -> OneClass:
        return class_tables(decisions, slice(index, index + 1))[0]

    def _decided(self, decisions: BinaryDecisions, table: OneClass, *, in_slice: bool = False) -> Metrics:
        if self.spec.decided_by is not None:
            return measured(decisions, table, in_slice=in_slice)
        prevalence = CATALOGUE["prevalence"].estimate(table)
        assert prevalence is not None
        return {"prevalence": prevalence}

    def _ranked(self, part: Part) -> Ranked:
        rows = next(iter(part.scored_rows), None)
        return Ranked(clustered=self.counts.clustered, steps=part.tallies[0].steps(), rows=rows)

    def _forecast(self, part: Part) -> Forecast | None:
        if part.losses is None:
            return None
        return Forecast(
            clustered=self.counts.clustered,
            given=part.tallies[0],
            are_logits=self.spec.score_type == "logit",
            rows=next(iter(part.scored_rows), None),
            known_losses=part.losses,
        )

    def slice(self, part: Part) -> MeasuredSlice:
        decisions, forecast = self._decisions(part), self._forecast(part)
        table = self._table(decisions, self.positive)
        scored: list[Basis] = [self._ranked(part)] if part.tallies else []
        scored += [*parts.scoring(part, self.counts), *([forecast] if forecast else [])]
        metrics = in_catalogue_order(
            self._decided(decisions, table, in_slice=True) | measured(*scored, in_slice=True)
        )
        return MeasuredSlice(
            metrics=metrics,
            bases=[decisions, table, *scored] if self.counts.models[1:] else [],
            sizes=parts.effective_sizes(part, self.counts),
            calibration=[Calibration(None, bands.whole(forecast))] if forecast else [],
            class_sizes=decisions.counts.positives,
            recalls=rates.RECALL.of(decisions.counts),
            rates={
                key: Rate(value, rate.effective_rows(table))
                for key, rate in COMPARED_RATES.items()
                if key in metrics and (value := metrics[key].value) is not None
            },
            score_range=curves.finite_range(part.tallies[0]) if part.tallies else None,
        )

    def model(self, counted: ModelCounts) -> MeasuredModel:
        spec, part, classes = self.spec, counted.whole, self.counts.problem.classes
        decisions, decides = self._decisions(part), spec.decided_by is not None
        table = self._table(decisions, self.positive)
        everyone, by_class = parts.answered(counted.coverage, part, self.counts)
        found = MeasuredModel(
            metrics=self._decided(decisions, table) | measured(everyone),
            bases=[decisions, table],
            sizes=parts.effective_sizes(part, self.counts),
            coverage=counted.coverage,
            record=Model(
                name=spec.name,
                score_type=spec.score_type,
                decided_by=spec.decided_by,
                threshold=spec.threshold if spec.decided_by == "threshold" else None,
                confusion=parts.cells(part.confusion, classes)[0] if decides else [],
                metrics={},
                disagreement=counted.disagreement,
                binning=counted.binning,
                prevalence_curves=costs.prevalence_curves(table.counts) if decides else {},
                cost_line=costs.cost_line(table.counts) if decides else None,
            ),
        )
        if part.tallies:
            found = self._with_scores(found, counted)
        metrics = in_catalogue_order(found.metrics)
        # Each class is taken as the positive one, so that a requirement can name either.
        of_class = {
            self.positive: {
                key: each
                for key, each in metrics.items()
                if CATALOGUE[key].compute.reads in (OneClass, Ranked)
            },
            1 - self.positive: measured(self._table(decisions, 1 - self.positive)) if decides else {},
        }
        per_class = {
            label: measured(by_class[index]) | of_class[index] for index, label in enumerate(classes)
        }
        return dataclasses.replace(
            found, metrics=metrics, record=replace(found.record, metrics=metrics, per_class=per_class)
        )

    def _with_scores(self, found: MeasuredModel, counted: ModelCounts) -> MeasuredModel:
        part, forecast = counted.whole, self._forecast(counted.whole)
        (tally,), spec = part.tallies, self.spec
        on_unit_scale = forecast is not None and not forecast.are_logits

        def rank() -> tuple[Ranked, Metrics]:
            ranked = self._ranked(part)
            _ = ranked.corners, ranked.rows and ranked.rows_by_step
            return ranked, measured(ranked)

        def fit() -> Metrics:
            if forecast is None:
                return {}
            _ = forecast.finite
            both(lambda: forecast.platt, lambda: forecast.intercept, size=tally.size)
            return measured(forecast)

        of_ranking, fitted = both(rank, fit, size=tally.size)
        ranked, ranking = of_ranking
        distinct = tally.distinct(MOST_DISTINCT_COUNTED)
        view = ScoreView(
            distribution=curves.histogram(tally, probabilities=on_unit_scale),
            ranking=curves.ranking(ranked.steps, curves.deciles(tally), cluster_effect=ranked.cluster_effect),
            reliability=None,
        )
        record = replace(found.record, view=view, distinct_scores=None if distinct is None else len(distinct))
        found = dataclasses.replace(
            found,
            metrics=found.metrics | ranking | fitted,
            bases=[*found.bases, ranked],
            record=self._with_thresholds(record, part, ranked, on_unit_scale=on_unit_scale),
        )
        if spec.threshold is not None:
            zone, curve = self._equivocal(counted, spec.threshold)
            record = replace(found.record, equivocal_curve=curve)
            found = dataclasses.replace(found, metrics=found.metrics | zone, record=record)
        return found if forecast is None else self._with_probabilities(found, part, view, ranked, forecast)

    def _with_thresholds(self, record: Model, part: Part, ranked: Ranked, *, on_unit_scale: bool) -> Model:
        (tally,), matrix, spec = part.tallies, self.counts.problem.cost_matrix, self.spec
        of_quadrants = None if matrix is None else costs.quadrant_costs(matrix, self.positive)
        best = thresholds.best_thresholds(ranked.steps, ranked.corners, of_quadrants, ranked.cluster_effect)
        marked = [
            each for each in (spec.threshold, *(choice.threshold for choice in best)) if each is not None
        ]
        listed = np.union1d(thresholds.candidates(tally, probabilities=on_unit_scale), marked)
        return replace(
            record,
            best_thresholds=best,
            threshold_table=thresholds.threshold_table(tally, listed, spec.cuts(listed), of_quadrants),
            cost_curve=costs.cost_curve(ranked.steps, ranked.corners) if best else None,
        )

    def _with_probabilities(
        self, found: MeasuredModel, part: Part, view: ScoreView, ranked: Ranked, forecast: Forecast
    ) -> MeasuredModel:
        clustered, grid = self.counts.clustered, thresholds.decision_grid(forecast.tally)
        bins = bands.Bins(clustered=clustered, probabilities=forecast)
        isotonic = Isotonic(
            clustered=clustered, steps=ranked.steps, corners=ranked.corners, brier=forecast.losses.brier.mean
        )
        bases = [*parts.scoring(part, self.counts), bins, isotonic]
        checked, tested = parts.calibration_of(forecast)
        cuts = grid if forecast.are_logits else self.spec.cuts(grid)
        return dataclasses.replace(
            found,
            metrics=found.metrics | measured(*bases),
            bases=[*found.bases, forecast, *bases],
            calibration=[checked],
            recalibration_gain=parts.recalibration_gain(forecast),
            record=replace(
                found.record,
                view=replace(view, reliability=parts.reliability(bins, tested, ranked)),
                recalibration=forecast.platt,
                decision_curves=costs.decision_curves(forecast.tally, grid, cuts),
            ),
        )

    def _equivocal(self, counted: ModelCounts, threshold: float) -> tuple[Metrics, Curve]:
        """The zone is in probability where there is one, else in the raw score's own units."""
        part, tolerance = counted.whole, equivocal.zone_tolerance(self.spec)
        tally, to_scale = (
            counted.correct or part.tallies[0],
            sigmoid if self.spec.score_type == "logit" else np.asarray,
        )
        centre, (low, high) = thresholds.threshold_probability(self.spec), (0.0, 1.0)
        if centre is None:
            centre, (low, high) = threshold, curves.finite_range(tally)
        outside = equivocal.outside_two_sided(
            tally.mapped(to_scale),
            centre,
            positives_are_right=counted.correct is not None,
            tolerance=tolerance,
        )
        curve = equivocal.equivocal_curve(outside, max(high - centre, centre - low), part.confusion)
        if (width := self.counts.problem.settings.equivocal) is None:
            return {}, curve
        distances = (abs(to_scale(rows.scores) - centre) - tolerance for rows in part.scored_rows)
        return measured(parts.zone(part, self.counts, outside, width, distances)), curve
