"""The rule about whether the probabilities can be believed."""

import math
from typing import NamedTuple

from reportgen.evaluation import Estimate, Evaluation, Metrics, Model, Reliability
from reportgen.formatting import named, number, percent
from reportgen.metrics.intervals import two_sided
from reportgen.review.findings.rule import ALPHA, Outcome, classes_seen, not_applicable, passed, raised

TESTS = 4
RATIO_THAT_MATTERS = 1.2
ECE_THAT_MATTERS = 0.04
# ECE and Spiegelhalter's z are far from normal on fewer rows.
ROWS_FOR_SHAPE = 20


class Fault(NamedTuple):
    brief: str
    """Completes "The probabilities …"."""
    sentence: str


def calibration_of(model: Model) -> tuple[Metrics, Reliability] | None:
    """The binary measures, or those of the top label."""
    if model.top_label is not None:
        return model.top_label_metrics, model.top_label
    if model.view is not None and model.view.reliability is not None:
        return model.metrics, model.view.reliability
    return None


def _differs(estimate: Estimate, expected: float, level: float) -> bool:
    return (
        estimate.value is not None
        and bool(estimate.se)
        and two_sided((estimate.value - expected) / (estimate.se or 1)) < level
    )


def _far_from_one(ratio: float) -> bool:
    return not 1 / RATIO_THAT_MATTERS < ratio < RATIO_THAT_MATTERS


def _level_is_off(metrics: Metrics, expected: float, observed: float, level: float) -> bool:
    intercept, ratio = metrics["calibration_intercept"], metrics["observed_expected_ratio"]
    if intercept.value is not None:
        significant = _differs(intercept, 0, level)
    else:
        significant = (
            ratio.low is not None and ratio.high is not None and not ratio.low / 1.1 < 1 < ratio.high * 1.1
        )
    rarer = (observed, expected) if expected < 0.5 else (1 - observed, 1 - expected)
    return significant and (
        abs(observed - expected) >= ECE_THAT_MATTERS or _far_from_one(rarer[0] / max(rarer[1], 1e-300))
    )


def _class_off(evaluation: Evaluation, model: Model, level: float) -> Fault | None:
    ratios = {}
    for label, metrics in model.per_class.items():
        ratio, rows = metrics.get("observed_expected_ratio"), evaluation.class_effective[label]
        # On the log scale a count's standard error is 1 / √count.
        if (
            ratio is not None
            and ratio.value
            and _far_from_one(ratio.value)
            and two_sided(math.log(ratio.value) * math.sqrt(rows)) < level / len(model.per_class)
        ):
            ratios[label] = ratio.value
    if not ratios:
        return None
    label = max(ratios, key=lambda each: abs(math.log(ratios[each])))
    share = evaluation.class_counts[label] / evaluation.rows.total
    return Fault(
        f"run too {'high' if ratios[label] < 1 else 'low'} for {named(label)}",
        f"The model expects {percent(share / ratios[label])} of the rows to be {named(label)} and "
        f"{percent(share)} are.",
    )


def _rates(reliability: Reliability) -> tuple[float, float]:
    """The expected and the observed rate."""
    total = sum(band.rows for band in reliability.bands)
    return (
        sum(band.rows * band.mean_score for band in reliability.bands) / total,
        sum(band.rows * (band.observed.value or 0) for band in reliability.bands) / total,
    )


def _level_fault(expected: float, observed: float, *, is_binary: bool) -> Fault:
    if is_binary:
        brief = f"run too {'high' if expected > observed else 'low'}"
        return Fault(
            brief,
            f"Scores {brief}: the model expects {percent(expected)} positives and {percent(observed)} occur.",
        )
    how = "overconfident" if expected > observed else "underconfident"
    return Fault(
        f"are {how}",
        f"The model is {how}: it expects to be wrong on {percent(max(1 - expected, 0))} of the rows and is "
        f"wrong on {percent(max(1 - observed, 0))}.",
    )


def _slope_fault(slope: Estimate, level: float) -> Fault | None:
    if slope.value is None or not (_differs(slope, 1, level) and _far_from_one(slope.value)):
        return None
    if (slope.high or 0) < 0:
        brief = "run against the outcome"
    else:
        brief = "are too extreme" if slope.value < 1 else "are too timid"
    return Fault(
        brief, f"The probabilities {brief}: the calibration slope is {number(slope.value, 2)}, not 1."
    )


def _shape_fault(metrics: Metrics, rows: float, level: float) -> Fault | None:
    ece, z = metrics["ece"], metrics["spiegelhalter_z"].value
    significant = (ece.low or 0) > 0 or (z is not None and two_sided(z) < level)
    if rows < ROWS_FOR_SHAPE or not significant or (ece.value or 0) < ECE_THAT_MATTERS:
        return None
    return Fault(
        "are clearly off",
        f"Stated probabilities miss the observed rate by {points(ece)} on average.",
    )


def points(ece: Estimate) -> str:
    return f"{number(100 * (ece.value or 0), 1)} points"


def faults(evaluation: Evaluation, model: Model, metrics: Metrics, reliability: Reliability) -> list[Fault]:
    """The most telling first. A fault that only repeats an earlier one is left out."""
    is_binary = evaluation.task == "binary"
    level = ALPHA / ((TESTS if is_binary else TESTS + 1) * len(evaluation.models))
    expected, observed = _rates(reliability)
    found = []
    if _level_is_off(metrics, expected, observed, level):
        found.append(_level_fault(expected, observed, is_binary=is_binary))
    if (is_binary or not found) and (fault := _slope_fault(metrics["calibration_slope"], level)):
        found.append(fault)
    if found:
        return found
    fault = _shape_fault(metrics, evaluation.rows.effective, level) or _class_off(evaluation, model, level)
    return [fault] if fault else []


def miscalibrated(evaluation: Evaluation, model: Model) -> Outcome:
    found = calibration_of(model)
    if found is None:
        return not_applicable("It needs probabilities or logits.")
    if len(classes_seen(evaluation)) < 2:
        # Such rows were most likely picked by their outcome, which no calibration survives.
        return not_applicable("Only one class occurs.")
    if sentences := [fault.sentence for fault in faults(evaluation, model, *found)]:
        return raised(" ".join([*sentences, "Recalibrate before using the scores as probabilities."]))
    metrics, reliability = found
    expected, observed = _rates(reliability)
    what = "positives" if evaluation.task == "binary" else "right"
    return passed(
        f"No gap is both clear and large: the model expects {percent(expected)} {what} against "
        f"{percent(observed)} observed, and ECE is {number(metrics['ece'].value or 0)}."
    )
