"""Measure a model of two classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.evaluation import BestThreshold, Chosen, Curve, Metrics, Model, ScoreView
from reportgen.measure import parts
from reportgen.measure.choice import allowed_for, choice_of
from reportgen.measure.measures import class_tables, in_catalogue_order, measured
from reportgen.measure.results import Calibration, MeasuredModel, MeasuredSlice, Rate
from reportgen.measure.reversing import on_own_scale
from reportgen.metrics import bands, costs, curves, equivocal, rates, thresholds
from reportgen.metrics.calibration import Forecast, Isotonic
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.choice import Choice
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


class MeasuredProbabilities(NamedTuple):
    """All that is measured of a model's probabilities."""

    forecast: Forecast
    bins: bands.Bins
    calibration: Calibration
    tested: bands.Banded
    bases: list[Basis]
    metrics: Metrics


@dataclass(frozen=True)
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
            # A rule's threshold states no odds, so it has no net benefit.
            threshold=None if self.spec.rule else thresholds.threshold_probability(self.spec),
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
        table, forecast = self._table(decisions, self.positive), self._forecast(part)
        size = sum(tally.size for tally in part.tallies)
        ranking, fitted = both(
            lambda: self._ranking(part, decisions, table),
            lambda: None if forecast is None else self._calibration(part, forecast),
            size=size,
        )
        ranked, of_ranking = ranking
        everyone, by_class = parts.answered(counted.coverage, part, self.counts)
        metrics, bases = of_ranking | measured(everyone), [decisions, table, *filter(None, [ranked])]
        record = Model(
            name=spec.name,
            score_type=spec.given_as,
            decided_by=spec.decided_by,
            threshold=spec.threshold if spec.decided_by == "threshold" else None,
            chosen=Chosen(rule=str(spec.rule), sample=spec.tuned_on) if spec.rule else None,
            confusion=parts.cells(part.confusion, classes)[0] if decides else [],
            metrics={},
            disagreement=counted.disagreement,
            binning=counted.binning,
            prevalence_curves=costs.prevalence_curves(table.counts) if decides else {},
            cost_line=costs.cost_line(table.counts) if decides else None,
        )
        if ranked is not None:
            record = self._with_curves(record, part, ranked, fitted)
        if ranked is not None and fitted is not None:
            brier = fitted.forecast.losses.brier.mean
            isotonic = Isotonic(
                clustered=ranked.clustered, steps=ranked.steps, corners=ranked.corners, brier=brier
            )
            metrics, bases = metrics | fitted.metrics | measured(isotonic), [*bases, *fitted.bases, isotonic]
        if ranked is not None and spec.threshold is not None:
            zone, curve = self._equivocal(counted, spec.threshold)
            metrics, record = metrics | zone, replace(record, equivocal_curve=curve)
        choice = choice_of(spec, part, decisions, table, ranked, record.best_thresholds)
        metrics = in_catalogue_order(allowed_for(choice, metrics, [decisions, table]))
        if spec.is_reversed:
            record = on_own_scale(record)
        of_classes = self._of_classes(metrics, decisions, choice)
        per_class = {label: measured(by_class[at]) | of_classes[at] for at, label in enumerate(classes)}
        return MeasuredModel(
            record=replace(record, metrics=metrics, per_class=per_class),
            metrics=metrics,
            bases=[*bases, *filter(None, [choice])],
            sizes=parts.effective_sizes(part, self.counts),
            calibration=[fitted.calibration] if fitted else [],
            recalibration_gain=parts.recalibration_gain(fitted.forecast) if fitted else None,
            coverage=counted.coverage,
        )

    def _ranking(
        self, part: Part, decisions: BinaryDecisions, table: OneClass
    ) -> tuple[Ranked | None, Metrics]:
        """With the measures of the decisions: half of the work, for one thread."""
        if not part.tallies:
            return None, self._decided(decisions, table)
        ranked = self._ranked(part)
        _ = ranked.corners, ranked.rows and ranked.rows_by_step
        metrics = measured(ranked)
        for key, each in metrics.items():
            if CATALOGUE[key].unit == "score":
                metrics[key] = replace(each, value=self._as_given(each.value, part))
        return ranked, self._decided(decisions, table) | metrics

    def _as_given(self, score: float | None, part: Part) -> float | None:
        """An observed score as a threshold: on the user's scale, and with no needless digits."""
        if score is None:
            return None
        return thresholds.shortest(float(self.spec.oriented(np.array(score))), part.tallies[0], self.spec)

    def _calibration(self, part: Part, forecast: Forecast) -> MeasuredProbabilities:
        """The other half."""
        _ = forecast.rough
        both(lambda: forecast.platt, lambda: forecast.intercept, size=forecast.given.size)
        bins = bands.Bins(clustered=forecast.clustered, probabilities=forecast)
        bases = [forecast, bins, *parts.scoring(part, self.counts)]
        return MeasuredProbabilities(forecast, bins, *parts.calibration_of(forecast), bases, measured(*bases))

    def _of_classes(
        self, metrics: Metrics, decisions: BinaryDecisions, choice: Choice | None
    ) -> dict[int, Metrics]:
        """Each class is taken as the positive one, so that a requirement can name either."""
        negative = self._table(decisions, 1 - self.positive)
        return {
            self.positive: {
                key: each
                for key, each in metrics.items()
                if CATALOGUE[key].compute.reads in (OneClass, Ranked)
            },
            negative.index: allowed_for(choice, measured(negative), [negative])
            if self.spec.decided_by
            else {},
        }

    def _with_curves(
        self, record: Model, part: Part, ranked: Ranked, fitted: MeasuredProbabilities | None
    ) -> Model:
        (tally,), on_unit_scale = part.tallies, fitted is not None and not fitted.forecast.are_logits
        distinct = tally.distinct(MOST_DISTINCT_COUNTED)
        record = replace(
            self._with_thresholds(record, part, ranked, on_unit_scale=on_unit_scale),
            distinct_scores=None if distinct is None else len(distinct),
            view=ScoreView(
                distribution=curves.histogram(tally, probabilities=on_unit_scale),
                ranking=curves.ranking(
                    ranked.steps, curves.deciles(tally), cluster_effect=ranked.cluster_effect
                ),
                reliability=None if fitted is None else parts.reliability(fitted.bins, fitted.tested, ranked),
            ),
        )
        if fitted is None:
            return record
        grid = thresholds.decision_grid(fitted.forecast.tally)
        cuts = self.spec.cuts(grid) if on_unit_scale else grid
        decision_curves = costs.decision_curves(fitted.forecast.tally, grid, cuts)
        return replace(record, recalibration=fitted.forecast.platt, decision_curves=decision_curves)

    def _with_thresholds(self, record: Model, part: Part, ranked: Ranked, *, on_unit_scale: bool) -> Model:
        (tally,), matrix, spec = part.tallies, self.counts.problem.cost_matrix, self.spec
        of_quadrants = None if matrix is None else costs.quadrant_costs(matrix, self.positive)
        best = thresholds.best_thresholds(ranked.steps, ranked.corners, of_quadrants, ranked.cluster_effect)
        found = np.array([each.threshold for each in best if each.threshold is not None])
        listed = spec.oriented(np.append(thresholds.candidates(tally, probabilities=on_unit_scale), found))
        listed = np.union1d(listed, [] if spec.threshold is None else [spec.threshold])
        return replace(
            record,
            best_thresholds=[self._on_own_scale(each, part) for each in best],
            cut_offs=thresholds.cut_offs(tally, spec, of_quadrants),
            threshold_table=thresholds.threshold_table(tally, listed, spec.cuts(listed), of_quadrants),
            cost_curve=costs.cost_curve(ranked.steps, ranked.corners) if best else None,
        )

    def _on_own_scale(self, best: BestThreshold, part: Part) -> BestThreshold:
        if (threshold := self._as_given(best.threshold, part)) is None:
            return best
        rounded = thresholds.rounded_alike(threshold, part.tallies[0], self.spec)
        return replace(best, threshold=threshold, rounded=rounded)

    def _equivocal(self, counted: ModelCounts, threshold: float) -> tuple[Metrics, Curve]:
        """The zone is in probability where there is one, else in the raw score's own units."""
        part, tolerance = counted.whole, equivocal.zone_tolerance(self.spec)
        tally, to_scale = (
            counted.correct or part.tallies[0],
            sigmoid if self.spec.score_type == "logit" else np.asarray,
        )
        centre, (low, high) = thresholds.threshold_probability(self.spec), (0.0, 1.0)
        if centre is None:
            centre, (low, high) = float(self.spec.oriented(np.array(threshold))), curves.finite_range(tally)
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
