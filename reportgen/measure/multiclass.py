"""One model's counts for three or more classes in, its `Model` out."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import ClassMeans, Estimate, Metrics, Model, Ranking, ScoreView
from reportgen.formatting import named, number, percent
from reportgen.measure.binary import Fields, calibration_fit
from reportgen.measure.decided import cells, decision_measures, in_catalogue_order
from reportgen.metrics import calibration, curves, decisions, ranking, thresholds
from reportgen.metrics.catalogue.multiclass import AVERAGED_RANKINGS
from reportgen.metrics.counts import ClassScores, ModelCounts, Part
from reportgen.metrics.intervals import Moments, proportion, undefined
from reportgen.metrics.numerics import logit
from reportgen.metrics.ranking import Area
from reportgen.metrics.tally import Steps, Tally
from reportgen.predictions import ModelSpec, Problem
from reportgen.threads import both, each

ALL_FEATURED_UP_TO = 20
WORST_FEATURED = 12


def _mean_area(areas: Sequence[Area | None], weights: Sequence[float], labels: Sequence[str]) -> Estimate:
    kept = [(area, weight) for area, weight in zip(areas, weights, strict=True) if area is not None]
    if not kept:
        return undefined("only one class occurs")
    note = decisions.leaving_out([label for label, area in zip(labels, areas, strict=True) if area is None])
    return ranking.mean_area([area for area, _ in kept], [weight for _, weight in kept], note=note)


def _ranking_averages(
    areas: Sequence[dict[str, Area]], tallies: Sequence[Tally], labels: Sequence[str]
) -> Metrics:
    ways = {"macro": [1.0] * len(labels), "weighted": [tally.positives.total for tally in tallies]}
    return {
        f"{measure.key}_{way}": _mean_area([by_key.get(measure.key) for by_key in areas], weights, labels)
        for measure in AVERAGED_RANKINGS
        for way, weights in ways.items()
    }


def slice_measures(part: Part, problem: Problem, spec: ModelSpec) -> Metrics:
    metrics = decision_measures(part.confusion, problem, spec)
    if part.tallies:
        metrics |= _ranking_averages(
            [ranking.areas(tally.steps()) for tally in part.tallies], part.tallies, problem.classes
        )
    if part.losses is not None:
        metrics |= calibration.loss_measures(part.losses)
    return in_catalogue_order(metrics)


def _featured(per_class: Sequence[Metrics]) -> list[int]:
    if len(per_class) <= ALL_FEATURED_UP_TO:
        return list(range(len(per_class)))
    occurring = [index for index, metrics in enumerate(per_class) if metrics["recall"].value is not None]
    return sorted(occurring, key=lambda index: per_class[index]["f1"].value or 0)[:WORST_FEATURED]


def assess_multiclass(counts: ModelCounts, problem: Problem, spec: ModelSpec) -> Model:
    confusion, labels = counts.whole.confusion, problem.classes
    assert confusion is not None
    metrics = decision_measures(confusion, problem, spec)
    per_class = decisions.one_against_rest(confusion.quadrants, confusion.square_quadrants)
    featured = _featured(per_class)
    sizes = confusion.quadrants.tp + confusion.quadrants.fn
    fields: Fields = {}
    if counts.class_scores is not None:
        score_metrics, fields = _class_scores(counts.whole, counts.class_scores, labels, featured, per_class)
        metrics |= score_metrics
        if counts.whole.losses is not None:
            metrics |= calibration.loss_measures(counts.whole.losses)
            fields["class_means"] = _class_means(counts.class_scores.score_sums, sizes, labels, featured)
    if counts.top_label is not None:
        fields |= _top_label(counts.top_label)
        metrics["ece"] = fields["top_label_metrics"]["ece"]
        floor = 1 / len(labels)
        outside = thresholds.outside_one_sided(
            counts.rightness or counts.top_label, floor, tolerance=thresholds.zone_tolerance(spec)
        )
        fields["equivocal_curve"] = thresholds.equivocal_curve(outside, 1 - floor, confusion)
        if problem.settings.equivocal is not None:
            metrics |= thresholds.equivocal_measures(outside, problem.settings.equivocal, confusion)
    return Model(
        name=spec.name,
        score_type=spec.score_type,
        decided_by=spec.decided_by,
        threshold=None,
        confusion=cells(confusion, labels),
        metrics=in_catalogue_order(metrics),
        per_class={label: in_catalogue_order(table) for label, table in zip(labels, per_class, strict=True)},
        disagreement=counts.disagreement,
        binning=counts.binning,
        featured_classes=[labels[index] for index in featured],
        averages_text=_explain_averages(metrics, per_class, sizes, labels),
        **fields,
    )


def _view(tally: Tally, steps: Steps, ranked: Ranking | None, *, probabilities: bool) -> ScoreView:
    reliability = calibration.reliability(tally, steps, calibration.hull(steps)) if probabilities else None
    return ScoreView(
        distribution=curves.histogram(tally, probabilities=probabilities),
        ranking=ranked,
        reliability=reliability,
    )


def _class_scores(
    whole: Part, scores: ClassScores, labels: Sequence[str], featured: list[int], per_class: list[Metrics]
) -> tuple[Metrics, Fields]:
    """Also adds the ranking measures to `per_class`."""
    probabilities = whole.losses is not None

    def of_class(index: int) -> tuple[dict[str, Area], Ranking | None, ScoreView | None]:
        tally = whole.tallies[index]
        steps = tally.steps()
        areas, ranked = ranking.areas(steps), curves.ranking(steps)
        per_class[index] |= ranking.measures(steps, areas)
        if probabilities:
            per_class[index]["observed_expected_ratio"] = calibration.observed_over_expected(tally)
        return (
            areas,
            ranked,
            _view(tally, steps, ranked, probabilities=probabilities) if index in featured else None,
        )

    def pooled() -> tuple[dict[str, Area], Ranking | None]:
        return ranking.areas(scores.pooled), curves.ranking(scores.pooled)

    classes, of_pool = both(
        lambda: [of_class(index) for index in range(len(labels))], pooled, size=len(scores.pooled.tp)
    )
    pooled_areas, micro = of_pool
    metrics = _ranking_averages([areas for areas, _, _ in classes], whole.tallies, labels)
    metrics |= {f"{key}_micro": ranking.mean_area([area], [1]) for key, area in pooled_areas.items()}
    balanced = each(
        lambda steps: ranking.roc_area(steps) if steps.positives and steps.negatives else None,
        scores.balanced,
        size=len(scores.balanced[0].tp),
    )
    metrics["roc_auc_hand_till"] = _mean_area(balanced, [1] * len(labels), labels)
    metrics |= {f"top_{k}_accuracy": _share(hits) for k, hits in scores.top_k.items()}
    if scores.temperature is not None:
        metrics["temperature"] = scores.temperature

    averaged: dict[Literal["macro", "micro"], Ranking] = {}
    if rankings := [ranked for _, ranked, _ in classes if ranked is not None]:
        averaged["macro"] = curves.macro_ranking(rankings)
    if micro is not None:
        averaged["micro"] = micro
    views = {labels[index]: classes[index][2] for index in featured}
    return metrics, {
        "class_views": views,
        "averaged_rankings": averaged,
        "recalibration": scores.recalibration,
    }


def _share(hits: Moments) -> Estimate:
    return proportion(
        hits.amount_v.sum(),
        (hits.amount - hits.amount_v).sum(),
        hits.square_v.sum(),
        (hits.square - hits.square_v).sum(),
    )


def _class_means(sums: Floats, sizes: Floats, labels: Sequence[str], featured: list[int]) -> ClassMeans:
    return ClassMeans(
        classes=[labels[index] for index in featured],
        values=[
            [float(sums[truth, scored] / sizes[truth]) if sizes[truth] else None for scored in featured]
            for truth in featured
        ],
    )


def _top_label(tally: Tally) -> Fields:
    steps = tally.steps()
    reliability = calibration.reliability(tally, steps, calibration.hull(steps))
    metrics, _ = calibration_fit(tally, tally.mapped(logit), calibration.binary_losses(tally))
    return {
        "top_label": reliability,
        "top_label_metrics": in_catalogue_order(metrics | {"ece": calibration.ece(reliability.bands)}),
    }


def _explain_averages(
    metrics: Metrics, per_class: Sequence[Metrics], sizes: Floats, labels: Sequence[str]
) -> str:
    macro, micro = metrics["recall_macro"].value or 0, metrics["recall_micro"].value or 0
    opening = (
        f"Macro recall ({number(macro)}) gives every class one vote; micro recall ({number(micro)}), which "
        "is the accuracy, gives every row one."
    )
    occurring = np.flatnonzero(sizes)
    shares = sizes[occurring] / sizes.sum()
    if abs(macro - micro) < 0.005:
        even = shares.max() < 1.25 * shares.min()
        return f"{opening} They agree here because " + (
            "the classes are about the same size."
            if even
            else "the model does about as well on small classes as on large ones."
        )
    recalls = np.array([per_class[index]["recall"].value for index in occurring.tolist()])
    # Each class's part in micro − macro.
    pull = (shares - 1 / len(shares)) * (recalls - macro) * np.sign(micro - macro)
    is_large = shares > 1 / len(shares)

    def example(among: Floats) -> str:
        at = int(among.argmax())
        return (
            f"{named(labels[occurring[at]])} has {percent(shares[at])} of the rows and a recall of "
            f"{number(recalls[at])}"
        )

    side, better = (
        ("lower", "large classes than on small")
        if macro < micro
        else ("higher", "small classes than on large")
    )
    return (
        f"{opening} Macro is {side} because the model does better on {better} ones: "
        f"{example(np.where(is_large, pull, -np.inf))}, while {example(np.where(is_large, -np.inf, pull))}."
    )
