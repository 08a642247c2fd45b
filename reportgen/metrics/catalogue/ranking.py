"""Measures of how the scores order the rows, whatever the threshold."""

from math import inf

from reportgen.metrics import ranking
from reportgen.metrics.intervals import rescaled
from reportgen.metrics.measure import Direction, Measure
from reportgen.metrics.ranking import Ranked, of_ranking

MEASURES: tuple[Measure[Ranked], ...] = (
    Measure(
        key="roc_auc",
        title="ROC AUC",
        aliases=("auc", "auroc", "c_statistic"),
        formula="P(a positive outscores a negative), ties counting half",
        meaning="How often a positive row outscores a negative one: 0.5 is chance.",
        compute=of_ranking(ranking.auc, ranking.auc_influence, paired_method="DeLong, paired"),
        no_skill=0.5,
        phrase="ROC AUC",
    ),
    Measure(
        key="gini",
        title="Gini coefficient",
        aliases=("somers_d",),
        formula="2 × AUC − 1",
        range=(-1, 1),
        meaning="ROC AUC rescaled so that 0 is chance and 1 is perfect.",
        compute=of_ranking(
            lambda ranked: rescaled(ranking.auc(ranked), 2, -1),
            lambda ranked: ranking.auc_influence(ranked, 2),
            paired_method="DeLong, paired",
        ),
        no_skill=0,
        in_slices=False,
        phrase="the Gini coefficient",
    ),
    Measure(
        key="partial_auc",
        title="Partial AUC",
        aliases=("pauc",),
        formula="area for FPR ≤ 0.1, McClish-standardised",
        meaning="ROC AUC where at most 10% of negatives are flagged: 0.5 is chance.",
        compute=of_ranking(ranking.partial_auc, ranking.partial_auc_influence),
        no_skill=0.5,
        in_slices=False,
    ),
    Measure(
        key="ks",
        title="Kolmogorov–Smirnov",
        formula="max |recall − FPR|",
        meaning="The widest gap between the score distributions of the two classes.",
        compute=of_ranking(ranking.ks, ranking.ks_influence),
        no_skill=0,
        in_slices=False,
        phrase="KS",
    ),
    Measure(
        key="average_precision",
        title="Average precision",
        aliases=("ap", "pr_auc", "auprc"),
        formula="Σ (step in recall) × precision",
        meaning="Precision averaged over all levels of recall: chance is the prevalence.",
        compute=of_ranking(
            ranking.average_precision, ranking.average_precision_influence, needs_negatives=False
        ),
        no_skill=lambda ranked: ranked.prevalence,
    ),
    Measure(
        key="top_decile_lift",
        title="Top-decile lift",
        formula="precision in the top 10% / prevalence",
        range=(0, 10),
        meaning="How many times richer in positives the top-scoring tenth is than the whole.",
        compute=of_ranking(ranking.top_decile_lift, ranking.top_decile_lift_influence, needs_negatives=False),
        no_skill=1,
        in_slices=False,
    ),
    Measure(
        key="youden_threshold",
        title="Youden threshold",
        formula="the observed score that maximises J; the highest if tied",
        range=(-inf, inf),
        direction=Direction.NONE,
        unit="score",
        meaning="The threshold with the greatest sum of recall and specificity on these rows.",
        compute=of_ranking(ranking.youden_threshold),
        no_skill=None,
        in_slices=False,
    ),
)
