"""Measures of the confusion matrix."""

from math import inf

import numpy as np

from reportgen.arrays import Floats
from reportgen.metrics.measure import Direction, Measure, Need, Quadrants, ratio

POSITIVES = Need(lambda c: c.tp + c.fn, "no row is truly positive")
NEGATIVES = Need(lambda c: c.fp + c.tn, "no row is truly negative")
FLAGGED = Need(lambda c: c.tp + c.fp, "no row was predicted positive")
CLEARED = Need(lambda c: c.fn + c.tn, "no row was predicted negative")
INVOLVED = Need(lambda c: c.tp + c.fp + c.fn, "no row is truly positive or was predicted so")
FALSE_POSITIVES = Need(lambda c: c.fp, "there are no false positives, so the ratio is infinite")
FALSE_NEGATIVES = Need(lambda c: c.fn, "there are no false negatives, so the ratio is infinite")
TRUE_NEGATIVES = Need(lambda c: c.tn, "there are no true negatives, so the ratio is infinite")


def _prevalence_threshold(c: Quadrants) -> Floats:
    root_fpr = np.sqrt(FPR.of(c))
    return ratio(root_fpr, np.sqrt(RECALL.of(c)) + root_fpr)


ANY_TASK = (
    ACCURACY := Measure(
        key="accuracy",
        title="Accuracy",
        formula="correct / all",
        meaning="The share of rows whose class was predicted rightly.",
        share=lambda c: (c.tp + c.tn, c.fp + c.fn),
    ),
    Measure(
        key="error_rate",
        title="Error rate",
        formula="1 − accuracy",
        direction=Direction.LOWER,
        meaning="The share of rows whose class was predicted wrongly.",
    ),
    Measure(
        key="no_information_rate",
        title="No-information rate",
        aliases=("nir",),
        direction=Direction.NONE,
        formula="largest class / all",
        meaning="The accuracy of always predicting the commonest class.",
    ),
    Measure(
        key="accuracy_p_value",
        title="Accuracy test (p)",
        direction=Direction.LOWER,
        unit="p_value",
        formula="one-sided exact binomial test against the no-information rate",
        meaning="The chance of accuracy this high from a model no better than the no-information rate.",
    ),
    Measure(
        key="kappa",
        title="Cohen’s kappa",
        aliases=("cohen_kappa",),
        range=(-1, 1),
        formula="(accuracy − chance agreement) / (1 − chance agreement)",
        meaning="Agreement with the truth beyond chance: 0 is chance, 1 is perfect.",
    ),
    Measure(
        key="mcc",
        title="Matthews correlation",
        aliases=("matthews_corrcoef", "phi"),
        range=(-1, 1),
        formula="(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN)); Gorodkin’s form for more classes",
        meaning="The correlation of predicted with true classes: 0 is none, 1 is perfect.",
    ),
    Measure(
        key="balanced_accuracy",
        title="Balanced accuracy",
        formula="mean of the classes’ recalls",
        meaning="The accuracy that the model would have if all classes were equally common.",
    ),
)

ONE_CLASS = (
    RECALL := Measure(
        key="recall",
        title="Recall",
        aliases=("sensitivity", "tpr"),
        formula="TP / (TP + FN)",
        meaning="Of the truly positive rows, the share that the model found.",
        share=lambda c: (c.tp, c.fn),
        needs=(POSITIVES,),
    ),
    SPECIFICITY := Measure(
        key="specificity",
        title="Specificity",
        aliases=("tnr",),
        formula="TN / (TN + FP)",
        meaning="Of the truly negative rows, the share that the model cleared.",
        share=lambda c: (c.tn, c.fp),
        needs=(NEGATIVES,),
    ),
    PRECISION := Measure(
        key="precision",
        title="Precision",
        aliases=("ppv",),
        formula="TP / (TP + FP)",
        meaning="When the model says positive, how often it is right.",
        share=lambda c: (c.tp, c.fp),
        needs=(FLAGGED,),
    ),
    NPV := Measure(
        key="npv",
        title="Negative predictive value",
        formula="TN / (TN + FN)",
        meaning="When the model says negative, how often it is right.",
        share=lambda c: (c.tn, c.fn),
        needs=(CLEARED,),
    ),
    FPR := Measure(
        key="fpr",
        title="False-positive rate",
        aliases=("fall_out",),
        formula="FP / (FP + TN)",
        direction=Direction.LOWER,
        meaning="Of the truly negative rows, the share wrongly flagged.",
        share=lambda c: (c.fp, c.tn),
        needs=(NEGATIVES,),
    ),
    FNR := Measure(
        key="fnr",
        title="False-negative rate",
        aliases=("miss_rate",),
        formula="FN / (FN + TP)",
        direction=Direction.LOWER,
        meaning="Of the truly positive rows, the share missed.",
        share=lambda c: (c.fn, c.tp),
        needs=(POSITIVES,),
    ),
    Measure(
        key="fdr",
        title="False-discovery rate",
        formula="FP / (FP + TP)",
        direction=Direction.LOWER,
        meaning="When the model says positive, how often it is wrong.",
        share=lambda c: (c.fp, c.tp),
        needs=(FLAGGED,),
    ),
    Measure(
        key="false_omission_rate",
        title="False-omission rate",
        formula="FN / (FN + TN)",
        direction=Direction.LOWER,
        meaning="When the model says negative, how often it is wrong.",
        share=lambda c: (c.fn, c.tn),
        needs=(CLEARED,),
    ),
    F1 := Measure(
        key="f1",
        title="F1",
        aliases=("f1_score",),
        formula="2TP / (2TP + FP + FN)",
        meaning="The harmonic mean of precision and recall: high only if both are.",
        compute=lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn),
        needs=(INVOLVED,),
    ),
    Measure(
        key="f2",
        title="F2",
        formula="5TP / (5TP + FP + 4FN)",
        meaning="Like F1, with recall counting twice as much as precision.",
        compute=lambda c: ratio(5 * c.tp, 5 * c.tp + c.fp + 4 * c.fn),
        needs=(INVOLVED,),
    ),
    Measure(
        key="fowlkes_mallows",
        title="Fowlkes–Mallows",
        formula="√(precision × recall)",
        meaning="The geometric mean of precision and recall.",
        compute=lambda c: np.sqrt(PRECISION.of(c) * RECALL.of(c)),
        needs=(POSITIVES, FLAGGED),
    ),
    Measure(
        key="g_mean",
        title="G-mean",
        formula="√(recall × specificity)",
        meaning="The geometric mean of recall and specificity: low if either class is neglected.",
        compute=lambda c: np.sqrt(RECALL.of(c) * SPECIFICITY.of(c)),
        needs=(POSITIVES, NEGATIVES),
    ),
    JACCARD := Measure(
        key="jaccard",
        title="Jaccard index",
        aliases=("iou", "threat_score"),
        formula="TP / (TP + FP + FN)",
        meaning="Of the rows that are positive or flagged, the share that are both.",
        share=lambda c: (c.tp, c.fp + c.fn),
        needs=(INVOLVED,),
    ),
    YOUDEN_J := Measure(
        key="youden_j",
        title="Youden’s J",
        aliases=("informedness",),
        formula="recall + specificity − 1",
        range=(-1, 1),
        meaning="How much more often positives are flagged than negatives.",
        compute=lambda c: RECALL.of(c) - FPR.of(c),
        needs=(POSITIVES, NEGATIVES),
    ),
    Measure(
        key="markedness",
        title="Markedness",
        formula="precision + NPV − 1",
        range=(-1, 1),
        meaning="How much more often flagged rows are positive than cleared rows.",
        compute=lambda c: PRECISION.of(c) + NPV.of(c) - 1,
        needs=(FLAGGED, CLEARED),
    ),
    Measure(
        key="lr_positive",
        title="Positive likelihood ratio",
        formula="recall / FPR",
        range=(0, inf),
        meaning="The factor by which a flag multiplies the odds of being positive.",
        compute=lambda c: ratio(RECALL.of(c), FPR.of(c)),
        needs=(POSITIVES, NEGATIVES, FLAGGED, FALSE_POSITIVES),
    ),
    Measure(
        key="lr_negative",
        title="Negative likelihood ratio",
        formula="FNR / specificity",
        range=(0, inf),
        direction=Direction.LOWER,
        meaning="The factor by which being cleared multiplies the odds of being positive.",
        compute=lambda c: ratio(FNR.of(c), SPECIFICITY.of(c)),
        needs=(POSITIVES, NEGATIVES, CLEARED, TRUE_NEGATIVES),
    ),
    Measure(
        key="diagnostic_odds_ratio",
        title="Diagnostic odds ratio",
        aliases=("dor",),
        formula="(TP·TN) / (FP·FN)",
        range=(0, inf),
        meaning="The odds of a flag among positives over the odds among negatives.",
        compute=lambda c: ratio(c.tp * c.tn, c.fp * c.fn),
        needs=(POSITIVES, NEGATIVES, FLAGGED, CLEARED, FALSE_POSITIVES, FALSE_NEGATIVES),
    ),
    PREVALENCE := Measure(
        key="prevalence",
        title="Prevalence",
        formula="(TP + FN) / all",
        direction=Direction.NONE,
        meaning="The share of rows that are truly positive.",
        share=lambda c: (c.tp + c.fn, c.fp + c.tn),
    ),
    Measure(
        key="detection_rate",
        title="Detection rate",
        formula="TP / all",
        direction=Direction.NONE,
        meaning="The share of all rows that are positive and were found.",
        share=lambda c: (c.tp, c.fp + c.fn + c.tn),
    ),
    Measure(
        key="detection_prevalence",
        title="Selection rate",
        aliases=("selection_rate",),
        formula="(TP + FP) / all",
        direction=Direction.NONE,
        meaning="The share of rows flagged positive, also called detection prevalence.",
        share=lambda c: (c.tp + c.fp, c.fn + c.tn),
    ),
    Measure(
        key="prevalence_threshold",
        title="Prevalence threshold",
        formula="√FPR / (√recall + √FPR)",
        direction=Direction.LOWER,
        meaning="The prevalence below which precision falls away steeply.",
        compute=_prevalence_threshold,
        needs=(POSITIVES, NEGATIVES, FLAGGED),
    ),
    Measure(
        key="mcnemar_p_value",
        title="McNemar’s test (p)",
        direction=Direction.NONE,
        unit="p_value",
        formula="χ² test of (|FP − FN| − 1)² / (FP + FN)",
        meaning="Small when one kind of error is clearly commoner than the other.",
    ),
)
