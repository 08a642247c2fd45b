"""Seeded data for the tests of measures and findings, and ways to look things up in a report."""

import numpy as np
from scipy.special import expit, logit, softmax

from reportgen.count.rows import count
from reportgen.load import load, split_options
from reportgen.measure.models import measure
from reportgen.settings import make_settings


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


def blurred(scores, spread, seed=1):
    """A weaker model of the same rows: its logits have noise added."""
    noise = np.random.default_rng(seed).normal(0, spread, scores.shape)
    return expit(logit(scores) + noise) if scores.ndim == 1 else softmax(np.log(scores) + noise, axis=1)


def patients(clusters, seed=0, *, classes=2, sizes=(4, 16)):
    """Truth, probabilities and ids. A patient's rows lean to one class and share part of their error."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(clusters), rng.integers(sizes[0], sizes[1] + 1, clusters))
    shares = np.linspace(2, 1, classes) / (1.5 * classes)
    usual, other = rng.choice(classes, clusters, p=shares), rng.choice(classes, len(patient), p=shares)
    truth = np.where(rng.random(len(patient)) < 0.4, usual[patient], other)
    signal = 0.6 * rng.standard_normal((clusters, classes))[patient]
    signal += 0.8 * rng.standard_normal(signal.shape) + 1.1 * np.eye(classes)[truth]
    scores = softmax(1.1 * signal + np.log(shares), axis=1)
    return truth, scores[:, 1] if classes == 2 else scores, patient


def two_models(*, both, only_new, only_old, neither):
    """Labels of two models, from the rows of each of two equal classes that they get right."""
    truth = np.repeat([0, 1], 4)
    old, new = np.tile([1, 0, 1, 0], 2), np.tile([1, 1, 0, 0], 2)
    return {
        "truth": truth,
        "pred": {"old": np.where(old, truth, 1 - truth), "new": np.where(new, truth, 1 - truth)},
        "count": np.tile([both, only_new, only_old, neither], 2),
    }


def measured(**options):
    """The models as `measure` hands them on, which can give the paired test of any measure."""
    plain, arrays = split_options(options)
    return measure(count(load(None, make_settings(plain), arrays=arrays).predictions)).models


def answer(report, key, model=None):
    (found,) = (each for each in report.answers if (each.key, each.model) == (key, model or report.candidate))
    return found


def finding(report, rule):
    (found,) = (each for each in report.findings if each.rule == rule)
    return found


def raised(report):
    return {each.rule: each.text for each in report.findings if each.status == "raised"}


def compared(report, key, model=None):
    (found,) = (e for e in report.comparisons if (e.metric, e.model) == (key, model or report.candidate))
    return found
