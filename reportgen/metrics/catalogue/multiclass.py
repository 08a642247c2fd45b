"""Measures that exist only for more than two classes, or for ordered ones."""

from collections.abc import Callable
from functools import partial
from typing import Any

from reportgen.metrics import averages, class_scores, decisions
from reportgen.metrics.catalogue.decisions import ONE_CLASS
from reportgen.metrics.catalogue.ranking import MEASURES as RANKING
from reportgen.metrics.class_scores import AllScores, Curve, RankedClasses
from reportgen.metrics.counts import TOP_K
from reportgen.metrics.decisions import Decisions, MulticlassDecisions, OfMatrix
from reportgen.metrics.measure import AnyMeasure, Computation, Measure, Of
from reportgen.metrics.tables import OfTable

_BASES: dict[str, AnyMeasure] = {each.key: each for each in ONE_CLASS}
_BASES |= {each.key: each for each in RANKING}
_CURVES: dict[str, Curve] = {"roc_auc": "roc", "average_precision": "precision"}
AVERAGED_DECISIONS = tuple(
    _BASES[key] for key in ("precision", "recall", "specificity", "npv", "f1", "jaccard")
)
AVERAGED_RANKINGS = tuple(_BASES[key] for key in _CURVES)
WAYS_TO_AVERAGE = {
    "macro": ("mean over classes", "averaged with every class counting the same"),
    "micro": (
        "on the pooled one-against-the-rest cells",
        "with all classes pooled, so that every row counts the same",
    ),
    "weighted": ("mean over classes, weighted by true size", "averaged with each class counting by its size"),
}


def _of_decisions(base: AnyMeasure, way: str) -> tuple[Computation[Any], Callable[[Any], float]]:
    rate = base.compute
    assert isinstance(rate, OfTable)
    no_skill = partial(averages.at_random, rate=rate, way=way)
    if way == "micro":
        return averages.Micro(rate), no_skill
    # Macro F1 guards a change of model for two classes as for more.
    reads = Decisions if (base.key, way) == ("f1", "macro") else MulticlassDecisions
    return OfMatrix(reads, partial(averages.over_classes, rate=rate, by_size=way == "weighted")), no_skill


def _of_ranking(base: AnyMeasure, way: str) -> tuple[Computation[Any], Callable[[Any], float]]:
    curve, by_size = _CURVES[base.key], way == "weighted"
    if way == "micro":
        pooled = Of(AllScores, lambda basis: basis.micro(curve), lambda basis: basis.micro_errors(curve))
        return pooled, lambda basis: basis.micro_of_shares(curve)
    by_class = Of(
        RankedClasses,
        lambda basis: basis.average(curve, by_size=by_size),
        lambda basis: basis.errors.get((curve, by_size)),
        paired_method=base.compute.paired_method,
    )
    return by_class, lambda basis: 0.5 if curve == "roc" else basis.prevalence(by_size=by_size)


def _averaged(base: AnyMeasure, way: str) -> AnyMeasure:
    formula, meaning = WAYS_TO_AVERAGE[way]
    compute, no_skill = (_of_ranking if base in AVERAGED_RANKINGS else _of_decisions)(base, way)
    return Measure(
        key=f"{base.key}_{way}",
        title=f"{base.title}, {way}",
        phrase=f"{way} {base.in_a_sentence.removeprefix('the ')}",
        aliases=tuple(f"{alias}_{way}" for alias in base.aliases),
        formula=formula,
        meaning=f"{base.title}, {meaning}.",
        compute=compute,
        no_skill=no_skill,
    )


AVERAGES = tuple(
    _averaged(base, way) for base in AVERAGED_DECISIONS + AVERAGED_RANKINGS for way in WAYS_TO_AVERAGE
)

OTHERS: tuple[AnyMeasure, ...] = (
    Measure(
        key="roc_auc_hand_till",
        title="ROC AUC, Hand–Till",
        formula="mean AUC over all ordered pairs of classes",
        meaning="How well the scores tell two classes apart, averaged over every pair.",
        compute=Of(AllScores, class_scores.hand_till, class_scores.hand_till_errors),
        no_skill=0.5,
        phrase="Hand and Till’s AUC",
    ),
    *(
        Measure(
            key=f"top_{k}_accuracy",
            title=f"Top-{k} accuracy",
            formula=f"true class among the {k} highest scores, ties to the earlier class",
            meaning=f"The share of rows whose true class is among the model’s best {k} guesses.",
            compute=Of(
                AllScores,
                partial(class_scores.top_k, k=k),
                partial(class_scores.top_k_errors, k=k),
                is_proportion=True,
            ),
            no_skill=partial(class_scores.commonest_classes, k=k),
        )
        for k in TOP_K
    ),
    Measure(
        key="kappa_linear",
        title="Kappa, linear weights",
        range=(-1, 1),
        formula="1 − mean |i − j| / the same by chance",
        meaning="Kappa for ordered classes: an error counts by how many grades it is off.",
        compute=OfMatrix(Decisions, partial(decisions.weighted_kappa, power=1)),
        no_skill=0,
        phrase="linear kappa",
    ),
    Measure(
        key="kappa_quadratic",
        title="Kappa, quadratic weights",
        aliases=("qwk",),
        range=(-1, 1),
        formula="1 − mean (i − j)² / the same by chance",
        meaning="Kappa for ordered classes: an error counts by the square of its distance.",
        compute=OfMatrix(Decisions, partial(decisions.weighted_kappa, power=2)),
        no_skill=0,
        phrase="quadratic kappa",
    ),
)
