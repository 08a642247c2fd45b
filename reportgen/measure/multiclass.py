"""Measure a model of three or more classes."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reportgen.evaluation import ClassMeans, Metrics, Model, Ranking, ScoreView
from reportgen.measure import parts
from reportgen.measure.measures import class_tables, in_catalogue_order, measured
from reportgen.measure.results import Calibration, MeasuredModel, MeasuredSlice, Rate
from reportgen.metrics import bands, curves, equivocal, rates
from reportgen.metrics.calibration import Forecast, Probabilities
from reportgen.metrics.class_scores import AllScores, Areas, RankedClasses
from reportgen.metrics.counts import ClassScores, Counts, ModelCounts, Part
from reportgen.metrics.decisions import MulticlassDecisions, effective_accuracy_rows
from reportgen.metrics.measure import Basis
from reportgen.metrics.ranking import Ranked
from reportgen.metrics.tally import Tally
from reportgen.metrics.temperature import Logits
from reportgen.predictions import ModelSpec
from reportgen.threads import both

ALL_FEATURED_UP_TO = 20
WORST_FEATURED = 12


class MeasuredClass(NamedTuple):
    metrics: Metrics
    areas: Areas
    ranking: Ranking | None
    view: ScoreView | None
    calibration: Calibration | None


def _featured(per_class: Sequence[Metrics]) -> list[int]:
    if len(per_class) <= ALL_FEATURED_UP_TO:
        return list(range(len(per_class)))
    f1 = {at: own["f1"].value for at, own in enumerate(per_class) if own["recall"].value is not None}
    return sorted(f1, key=lambda at: math.inf if (value := f1[at]) is None else value)[:WORST_FEATURED]


@dataclasses.dataclass(frozen=True)
class Multiclass:
    counts: Counts
    spec: ModelSpec

    @property
    def _labels(self) -> Sequence[str]:
        return self.counts.problem.classes

    def _decisions(self, part: Part) -> MulticlassDecisions:
        problem = self.counts.problem
        return MulticlassDecisions(
            clustered=self.counts.clustered,
            confusion=part.confusion,
            labels=problem.classes,
            rows=part.decided_rows,
            cost_matrix=problem.cost_matrix,
            ordered=problem.settings.ordered,
        )

    def _of_class(self, part: Part, index: int) -> Probabilities | None:
        if part.losses is None:
            return None
        rows = part.scored_rows[index] if part.scored_rows else None
        return Probabilities(clustered=self.counts.clustered, given=part.tallies[index], rows=rows)

    def _top_label(self, part: Part, tally: Tally) -> Forecast:
        return Forecast(clustered=self.counts.clustered, given=tally, rows=part.top_label_rows)

    def slice(self, part: Part) -> MeasuredSlice:
        decisions = self._decisions(part)
        scored: list[Basis] = [*parts.scoring(part, self.counts)]
        if part.tallies:
            scored.append(RankedClasses(clustered=self.counts.clustered, part=part, labels=self._labels))
        checked = []
        if part.top_label is not None:
            scored.append(top := self._top_label(part, part.top_label))
            checked.append(Calibration(None, bands.whole(top)))
        for index in range(len(part.tallies)):
            if of_class := self._of_class(part, index):
                checked.append(Calibration(self._labels[index], bands.whole(of_class)))
        metrics = measured(decisions, *scored, in_slice=True)
        accuracy = metrics["accuracy"].value
        assert accuracy is not None
        return MeasuredSlice(
            metrics=metrics,
            # The decisions are made afresh, since their draws are most of a model's memory.
            bases=[self._decisions(part), *scored] if self.counts.models[1:] else [],
            sizes=parts.effective_sizes(part, self.counts),
            calibration=checked,
            class_sizes=decisions.counts.positives,
            recalls=rates.RECALL.of(decisions.counts),
            rates={"accuracy": Rate(accuracy, effective_accuracy_rows(decisions))},
        )

    def model(self, counted: ModelCounts) -> MeasuredModel:
        spec, part, labels = self.spec, counted.whole, self._labels
        decisions = self._decisions(part)
        everyone, by_class = parts.answered(counted.coverage, part, self.counts)
        tables = class_tables(decisions, slice(None))
        per_class = [measured(table, answered) for table, answered in zip(tables, by_class, strict=True)]
        cells, unanswered = parts.cells(part.confusion, labels)
        found = MeasuredModel(
            metrics=measured(decisions, everyone),
            bases=[self._decisions(part)],
            sizes=parts.effective_sizes(part, self.counts),
            coverage=counted.coverage,
            record=Model(
                name=spec.name,
                score_type=spec.score_type,
                decided_by=spec.decided_by,
                threshold=None,
                confusion=cells,
                unanswered=unanswered,
                metrics={},
                per_class=dict(zip(labels, per_class, strict=True)),
                disagreement=counted.disagreement,
                binning=counted.binning,
                featured_classes=[labels[index] for index in _featured(per_class)],
            ),
        )
        del decisions, tables
        if part.top_label is not None:
            found = self._with_top_label(found, counted, part.top_label)
        if counted.class_scores is not None:
            found = self._with_class_scores(found, part, counted.class_scores)
        metrics = in_catalogue_order(found.metrics)
        return dataclasses.replace(found, metrics=metrics, record=replace(found.record, metrics=metrics))

    def _with_top_label(self, found: MeasuredModel, counted: ModelCounts, tally: Tally) -> MeasuredModel:
        part, clustered, floor = counted.whole, self.counts.clustered, 1 / len(self._labels)
        forecast = self._top_label(part, tally)
        bins, ranked = (
            bands.Bins(clustered=clustered, probabilities=forecast),
            Ranked(clustered=False, steps=tally.steps()),
        )
        checked, tested = parts.calibration_of(forecast)
        tolerance, binned = equivocal.zone_tolerance(self.spec), measured(bins)
        outside = equivocal.outside_one_sided(counted.correct or tally, floor, tolerance=tolerance)
        zone: Metrics = {}
        if (width := self.counts.problem.settings.equivocal) is not None:
            distances = (rows.scores - floor - tolerance for rows in filter(None, [part.top_label_rows]))
            zone = measured(parts.zone(part, self.counts, outside, width, distances))
        return dataclasses.replace(
            found,
            metrics=found.metrics | binned | zone,
            bases=[*found.bases, bins],
            calibration=[checked],
            recalibration_gain=parts.recalibration_gain(forecast),
            record=replace(
                found.record,
                top_label=parts.reliability(bins, tested, ranked),
                top_label_metrics=in_catalogue_order(measured(forecast) | binned),
                equivocal_curve=equivocal.equivocal_curve(outside, 1 - floor, part.confusion),
            ),
        )

    def _class(self, part: Part, index: int, ranked: Ranked, *, featured: bool) -> MeasuredClass:
        probabilities, checked, reliability = self._of_class(part, index), None, None
        curve = curves.ranking(ranked.steps, cluster_effect=ranked.cluster_effect if featured else None)
        if probabilities is not None:
            checked, tested = parts.calibration_of(probabilities, self._labels[index])
            if featured:
                bins = bands.Bins(clustered=ranked.clustered, probabilities=probabilities)
                reliability = parts.reliability(bins, tested, ranked)
        view = None
        if featured:
            distribution = curves.histogram(part.tallies[index], probabilities=probabilities is not None)
            view = ScoreView(distribution=distribution, ranking=curve, reliability=reliability)
        metrics = measured(ranked, *filter(None, [probabilities]))
        return MeasuredClass(metrics, Areas.of(ranked), curve, view, checked)

    def _with_class_scores(self, found: MeasuredModel, part: Part, scores: ClassScores) -> MeasuredModel:
        labels, clustered, record = self._labels, self.counts.clustered, found.record
        featured = [labels.index(label) for label in record.featured_classes]
        everything: list[Basis] = [AllScores(clustered=clustered, part=part, scores=scores, labels=labels)]
        logits = Logits(clustered=clustered, rows=scores.rows, are_logits=self.spec.score_type == "logit")
        if part.losses is not None:
            everything += [logits, *parts.scoring(part, self.counts)]

        def each_class() -> list[MeasuredClass]:
            ranked = RankedClasses(clustered=clustered, part=part, labels=labels).each_class()
            return [
                self._class(part, index, own, featured=index in featured) for index, own in enumerate(ranked)
            ]

        classes, overall = both(each_class, lambda: measured(*everything), size=len(scores.pooled.tp))
        averaged = RankedClasses(
            clustered=clustered, part=part, labels=labels, known_areas=[own.areas for own in classes]
        )
        rankings: dict[Literal["macro", "micro"], Ranking] = {}
        if by_class := [own.ranking for own in classes if own.ranking is not None]:
            rankings["macro"] = curves.macro_ranking(by_class)
        if micro := curves.ranking(scores.pooled, cluster_effect=None if clustered else 1):
            rankings["micro"] = micro
        return dataclasses.replace(
            found,
            metrics=found.metrics | overall | measured(averaged),
            bases=[*found.bases, averaged, *everything],
            calibration=[*found.calibration, *(own.calibration for own in classes if own.calibration)],
            record=replace(
                record,
                per_class={
                    label: in_catalogue_order(record.per_class[label] | own.metrics)
                    for label, own in zip(labels, classes, strict=True)
                },
                class_views={labels[index]: view for index in featured if (view := classes[index].view)},
                averaged_rankings=rankings,
                recalibration=None if part.losses is None else logits.recalibration,
                class_means=None if part.losses is None else self._class_means(part, scores, featured),
            ),
        )

    def _class_means(self, part: Part, scores: ClassScores, featured: list[int]) -> ClassMeans:
        sums, sizes = scores.score_sums, part.confusion.quadrants.positives
        return ClassMeans(
            classes=[self._labels[index] for index in featured],
            values=[
                [float(sums[truth, scored] / sizes[truth]) if sizes[truth] else None for scored in featured]
                for truth in featured
            ],
        )
