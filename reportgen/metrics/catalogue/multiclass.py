"""Measures that exist only for more than two classes, or for ordered ones."""

from reportgen.metrics.catalogue.decisions import F1, JACCARD, NPV, PRECISION, RECALL, SPECIFICITY
from reportgen.metrics.catalogue.ranking import AVERAGE_PRECISION, ROC_AUC
from reportgen.metrics.measure import Measure

AVERAGED_DECISIONS = (PRECISION, RECALL, SPECIFICITY, NPV, F1, JACCARD)
AVERAGED_RANKINGS = (ROC_AUC, AVERAGE_PRECISION)
TOP_K = (2, 5)
WAYS_TO_AVERAGE = {
    "macro": ("mean over classes", "averaged with every class counting the same"),
    "micro": (
        "on the pooled one-against-the-rest cells",
        "with all classes pooled, so that every row counts the same",
    ),
    "weighted": ("mean over classes, weighted by true size", "averaged with each class counting by its size"),
}

AVERAGES = tuple(
    Measure(
        key=f"{base.key}_{way}",
        title=f"{base.title}, {way}",
        aliases=tuple(f"{alias}_{way}" for alias in base.aliases),
        formula=formula,
        meaning=f"{base.title}, {meaning}.",
    )
    for base in AVERAGED_DECISIONS + AVERAGED_RANKINGS
    for way, (formula, meaning) in WAYS_TO_AVERAGE.items()
)

OTHERS = (
    Measure(
        key="roc_auc_hand_till",
        title="ROC AUC, Hand–Till",
        formula="mean AUC over all ordered pairs of classes",
        meaning="How well the scores tell two classes apart, averaged over every pair.",
    ),
    *(
        Measure(
            key=f"top_{k}_accuracy",
            title=f"Top-{k} accuracy",
            formula=f"true class among the {k} highest scores, ties to the earlier class",
            meaning=f"The share of rows whose true class is among the model’s best {k} guesses.",
        )
        for k in TOP_K
    ),
    Measure(
        key="kappa_linear",
        title="Kappa, linear weights",
        range=(-1, 1),
        formula="1 − mean |i − j| / the same by chance",
        meaning="Kappa for ordered classes: an error counts by how many grades it is off.",
    ),
    Measure(
        key="kappa_quadratic",
        title="Kappa, quadratic weights",
        aliases=("qwk",),
        range=(-1, 1),
        formula="1 − mean (i − j)² / the same by chance",
        meaning="Kappa for ordered classes: an error counts by the square of its distance.",
    ),
)
