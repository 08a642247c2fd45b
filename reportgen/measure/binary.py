"""One model's counts for two classes in, its `Model` out."""

from typing import Any

import numpy as np

from reportgen.arrays import Integers
from reportgen.evaluation import Curve, Metrics, Model, Recalibration, ScoreView
from reportgen.measure.decided import (
    cells,
    class_measures,
    decision_measures,
    in_catalogue_order,
    of_one_class,
)
from reportgen.metrics import calibration, costs, curves, ranking, recalibration, thresholds
from reportgen.metrics.calibration import Losses
from reportgen.metrics.catalogue.decisions import ONE_CLASS
from reportgen.metrics.catalogue.ranking import MEASURES as RANKING
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import ModelCounts, Part
from reportgen.metrics.intervals import proportion
from reportgen.metrics.numerics import logit, sigmoid
from reportgen.metrics.tally import Steps, Tally
from reportgen.predictions import ModelSpec, Problem
from reportgen.threads import both

MOST_DISTINCT_COUNTED = 1000
Fields = dict[str, Any]


def _probabilities(tally: Tally, spec: ModelSpec) -> Tally:
    return tally.mapped(sigmoid) if spec.score_type == "logit" else tally


def _prevalence(tally: Tally) -> Metrics:
    positives, negatives = tally.sides
    return {
        "prevalence": proportion(
            positives.total, negatives.total, positives.squares_above[0], negatives.squares_above[0]
        )
    }


def slice_measures(part: Part, problem: Problem, spec: ModelSpec) -> Metrics:
    metrics = decision_measures(part.confusion, problem, spec)
    for tally in part.tallies:
        steps = tally.steps()
        metrics = _prevalence(tally) | metrics | ranking.area_measures(steps, ranking.areas(steps))
        if part.losses is not None:
            metrics |= calibration.loss_measures(part.losses)
            metrics["observed_expected_ratio"] = calibration.observed_over_expected(
                _probabilities(tally, spec)
            )
    return in_catalogue_order(metrics)


def calibration_fit(
    probabilities: Tally, logits: Tally, losses: Losses
) -> tuple[Metrics, Recalibration | None]:
    metrics, line = recalibration.logistic(logits, calibration.design_effect(losses))
    metrics["observed_expected_ratio"] = calibration.observed_over_expected(probabilities)
    metrics["spiegelhalter_z"] = calibration.spiegelhalter(probabilities, losses)
    return metrics, None if line is None else recalibration.platt(logits, *line)


def assess_binary(counts: ModelCounts, problem: Problem, spec: ModelSpec) -> Model:
    whole = counts.whole
    assert problem.positive is not None
    metrics = decision_measures(whole.confusion, problem, spec)
    fields: Fields = {}
    if whole.confusion is not None:
        decided = of_one_class(whole.confusion.quadrants, problem.positive)
        fields |= {
            "prevalence_curves": costs.prevalence_curves(decided),
            "cost_line": costs.cost_line(decided),
        }
    for tally in whole.tallies:
        score_metrics, score_fields = _scores(tally, whole.losses, problem, spec)
        metrics = _prevalence(tally) | metrics | score_metrics
        fields |= score_fields
        if whole.confusion is not None and spec.threshold is not None:
            zone_metrics, fields["equivocal_curve"] = _equivocal(
                counts.rightness or tally, counts.rightness is not None, whole.confusion, problem, spec
            )
            metrics |= zone_metrics
    return Model(
        per_class=_per_class(whole.confusion, metrics, problem),
        name=spec.name,
        score_type=spec.score_type,
        decided_by=spec.decided_by,
        threshold=spec.threshold if spec.decided_by == "threshold" else None,
        confusion=cells(whole.confusion, problem.classes),
        metrics=in_catalogue_order(metrics),
        disagreement=counts.disagreement,
        binning=counts.binning,
        **fields,
    )


def _per_class(confusion: Confusion | None, metrics: Metrics, problem: Problem) -> dict[str, Metrics]:
    """Each class taken as the positive one, so that a requirement can name either."""
    assert problem.positive is not None
    negative = 1 - problem.positive
    tables = {
        problem.positive: {
            each.key: metrics[each.key] for each in (*ONE_CLASS, *RANKING) if each.key in metrics
        },
        negative: {},
    }
    if confusion is not None:
        tables[negative] = class_measures(confusion, negative)
    return {label: tables[index] for index, label in enumerate(problem.classes)}


def _scores(tally: Tally, losses: Losses | None, problem: Problem, spec: ModelSpec) -> tuple[Metrics, Fields]:
    is_logit = spec.score_type == "logit"
    probabilities = _probabilities(tally, spec)

    def ranked() -> tuple[Steps, Integers, Metrics]:
        steps = tally.steps()
        return steps, calibration.hull(steps), ranking.measures(steps, ranking.areas(steps))

    def fitted() -> tuple[Metrics, Recalibration | None]:
        return (
            ({}, None)
            if losses is None
            else calibration_fit(probabilities, tally if is_logit else tally.mapped(logit), losses)
        )

    (steps, corners, metrics), (fit, correction) = both(ranked, fitted, size=tally.size)
    on_unit_scale = losses is not None and not is_logit
    fields = _thresholds(tally, steps, corners, problem, spec, on_unit_scale=on_unit_scale)
    reliability = None
    if losses is not None:
        reliability = calibration.reliability(
            probabilities, steps, corners, sigmoid if is_logit else np.asarray
        )
        metrics |= (
            fit
            | calibration.loss_measures(losses)
            | calibration.decomposition(steps, corners, losses.brier.mean)
        )
        metrics["ece"] = calibration.ece(reliability.bands)
        grid = thresholds.decision_grid(probabilities)
        fields["decision_curves"] = costs.decision_curves(
            probabilities, grid, grid if is_logit else spec.cuts(grid)
        )
    distinct = tally.distinct(MOST_DISTINCT_COUNTED)
    view = ScoreView(
        distribution=curves.histogram(tally, probabilities=on_unit_scale),
        ranking=curves.ranking(steps, curves.deciles(tally)),
        reliability=reliability,
    )
    return metrics, fields | {
        "view": view,
        "recalibration": correction,
        "distinct_scores": None if distinct is None else len(distinct),
    }


def _thresholds(
    tally: Tally, steps: Steps, corners: Integers, problem: Problem, spec: ModelSpec, *, on_unit_scale: bool
) -> Fields:
    assert problem.positive is not None
    prices = None if problem.prices is None else costs.quadrant_prices(problem.prices, problem.positive)
    best = thresholds.best_thresholds(steps, corners, prices)
    marked = [each for each in (spec.threshold, *(choice.threshold for choice in best)) if each is not None]
    listed = np.union1d(thresholds.candidates(tally, probabilities=on_unit_scale), marked)
    return {
        "best_thresholds": best,
        "threshold_table": thresholds.threshold_table(tally, listed, spec.cuts(listed), prices),
        "cost_curve": costs.cost_curve(steps, corners) if best else None,
    }


def _equivocal(
    tally: Tally, positives_are_right: bool, confusion: Confusion, problem: Problem, spec: ModelSpec
) -> tuple[Metrics, Curve]:
    """The zone is in probability where there is one, else in the raw score's own units."""
    centre = thresholds.threshold_probability(spec)
    if centre is None:
        centre, (low, high) = spec.threshold or 0.0, curves.finite_range(tally)
    else:
        low, high = 0, 1
    outside = thresholds.outside_two_sided(
        _probabilities(tally, spec),
        centre,
        positives_are_right=positives_are_right,
        tolerance=thresholds.zone_tolerance(spec),
    )
    width = problem.settings.equivocal
    metrics = {} if width is None else thresholds.equivocal_measures(outside, width, confusion)
    return metrics, thresholds.equivocal_curve(outside, max(high - centre, centre - low), confusion)
