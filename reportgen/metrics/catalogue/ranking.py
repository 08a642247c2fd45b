"""Measures of how the scores order the rows, whatever the threshold."""

from math import inf

from reportgen.metrics.measure import Direction, Measure

MEASURES = (
    ROC_AUC := Measure(
        key="roc_auc",
        title="ROC AUC",
        aliases=("auc", "auroc", "c_statistic"),
        formula="P(a positive outscores a negative), ties counting half",
        meaning="How often a positive row outscores a negative one: 0.5 is chance.",
    ),
    Measure(
        key="gini",
        title="Gini coefficient",
        aliases=("somers_d",),
        formula="2 × AUC − 1",
        range=(-1, 1),
        meaning="ROC AUC rescaled so that 0 is chance and 1 is perfect.",
    ),
    Measure(
        key="partial_auc",
        title="Partial AUC",
        aliases=("pauc",),
        formula="area for FPR ≤ 0.1, McClish-standardised",
        meaning="ROC AUC where at most 10% of negatives are flagged: 0.5 is chance.",
    ),
    Measure(
        key="ks",
        title="Kolmogorov–Smirnov",
        formula="max |recall − FPR|",
        meaning="The widest gap between the score distributions of the two classes.",
    ),
    AVERAGE_PRECISION := Measure(
        key="average_precision",
        title="Average precision",
        aliases=("ap", "pr_auc", "auprc"),
        formula="Σ (step in recall) × precision",
        meaning="Precision averaged over all levels of recall: chance is the prevalence.",
    ),
    Measure(
        key="top_decile_lift",
        title="Top-decile lift",
        formula="precision in the top 10% / prevalence",
        range=(0, 10),
        meaning="How many times richer in positives the top-scoring tenth is than the whole.",
    ),
    Measure(
        key="youden_threshold",
        title="Youden threshold",
        formula="the observed score that maximises J; the highest if tied",
        range=(-inf, inf),
        direction=Direction.NONE,
        unit="score",
        meaning="The threshold with the greatest sum of recall and specificity on these rows.",
    ),
)
