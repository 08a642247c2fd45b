"""Seeded data for the tests of measures and findings."""

import numpy as np
from scipy.special import expit, logit, softmax


def binary(rows, seed=0, *, prevalence=0.3, separation=1.5, digits=None):
    """Truth, and probabilities that are calibrated by construction."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(int)
    signal = rng.standard_normal(rows) + separation * truth
    scores = expit(logit(prevalence) + separation * (signal - separation / 2))
    return truth, scores if digits is None else scores.round(digits)


def multiclass(rows, seed=0, *, shares=(0.4, 0.3, 0.2, 0.1), margin=2.0, coarse=False):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), rows, p=shares)
    signal = rng.standard_normal((rows, len(shares)))
    signal[np.arange(rows), truth] += margin
    return truth, softmax(margin * (signal.round() if coarse else signal) + np.log(shares), axis=1)


def values(metrics):
    return {key: estimate.value for key, estimate in metrics.items()}


def numbers(model):
    """Every value and bound of a model, by name."""
    tables = {"": model.metrics, **model.per_class}
    return {
        (label, key, part): getattr(estimate, part)
        for label, table in tables.items()
        for key, estimate in table.items()
        for part in ("value", "low", "high")
        if getattr(estimate, part) is not None
    }
