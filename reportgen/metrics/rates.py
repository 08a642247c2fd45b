"""The rates of a two-by-two table on which other measures, curves and averages build."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.numerics import ratio
from reportgen.metrics.tables import Need, OfTable, Share

POSITIVES = Need(lambda c: c.tp + c.fn, "no row is truly positive")
NEGATIVES = Need(lambda c: c.fp + c.tn, "no row is truly negative")
FLAGGED = Need(lambda c: c.tp + c.fp, "no row was predicted positive")
CLEARED = Need(lambda c: c.fn + c.tn, "no row was predicted negative")
INVOLVED = Need(lambda c: c.tp + c.fp + c.fn, "no row is truly positive or was predicted so")
FALSE_POSITIVES = Need(lambda c: c.fp, "there are no false positives, so the ratio is infinite")
FALSE_NEGATIVES = Need(lambda c: c.fn, "there are no false negatives, so the ratio is infinite")
TRUE_NEGATIVES = Need(lambda c: c.tn, "there are no true negatives, so the ratio is infinite")

ACCURACY = Share(lambda c: (c.tp + c.tn, c.fp + c.fn))
RECALL = Share(lambda c: (c.tp, c.fn), POSITIVES)
SPECIFICITY = Share(lambda c: (c.tn, c.fp), NEGATIVES)
PRECISION = Share(lambda c: (c.tp, c.fp), FLAGGED)
NPV = Share(lambda c: (c.tn, c.fn), CLEARED)
FPR = Share(lambda c: (c.fp, c.tn), NEGATIVES)
FNR = Share(lambda c: (c.fn, c.tp), POSITIVES)
JACCARD = Share(lambda c: (c.tp, c.fp + c.fn), INVOLVED)
PREVALENCE = Share(lambda c: (c.tp + c.fn, c.fp + c.tn))
SELECTION_RATE = Share(lambda c: (c.tp + c.fp, c.fn + c.tn))
F1 = OfTable(lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn), INVOLVED)
YOUDEN_J = OfTable(lambda c: RECALL.of(c) - FPR.of(c), POSITIVES, NEGATIVES)


def prevalence_threshold(counts: Quadrants) -> Floats:
    """Balayla (2020)."""
    root_fpr = np.sqrt(FPR.of(counts))
    return ratio(root_fpr, np.sqrt(RECALL.of(counts)) + root_fpr)
