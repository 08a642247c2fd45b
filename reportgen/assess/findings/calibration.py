"""The rule about whether the probabilities can be believed."""

import math

from reportgen.assess.findings.rule import ALPHA, Outcome, not_applicable, passed, raised
from reportgen.evaluation import Estimate, Evaluation, Metrics, Model, Reliability
from reportgen.formatting import named, number, percent
from reportgen.metrics.intervals import two_sided

TESTS = 4
RATIO_THAT_MATTERS = 1.2
ECE_THAT_MATTERS = 0.04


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


def _class_off(evaluation: Evaluation, model: Model, level: float) -> str | None:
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
    return (
        f"The model expects {percent(share / ratios[label])} of the rows to be {named(label)} and "
        f"{percent(share)} are."
    )


def miscalibrated(evaluation: Evaluation, model: Model) -> Outcome:
    found = calibration_of(model)
    if found is None:
        return not_applicable("It needs probabilities or logits.")
    metrics, reliability = found
    is_binary = evaluation.task == "binary"
    level = ALPHA / ((TESTS if is_binary else TESTS + 1) * len(evaluation.models))
    total = sum(band.rows for band in reliability.bands)
    expected = sum(band.rows * band.mean_score for band in reliability.bands) / total
    observed = sum(band.rows * (band.observed.value or 0) for band in reliability.bands) / total
    slope, ece, z = metrics["calibration_slope"], metrics["ece"], metrics["spiegelhalter_z"].value

    seen = []
    if _level_is_off(metrics, expected, observed, level):
        if is_binary:
            seen.append(
                f"Scores run too {'high' if expected > observed else 'low'}: the model expects "
                f"{percent(expected)} positives and {percent(observed)} occur."
            )
        else:
            seen.append(
                f"The model is {'over' if expected > observed else 'under'}confident: it expects to be "
                f"right on {percent(expected)} of the rows and is on {percent(observed)}."
            )
    if (
        _differs(slope, 1, level)
        and slope.value is not None
        and _far_from_one(slope.value)
        and (is_binary or not seen)
    ):
        how = (
            "run against the outcome"
            if slope.value < 0
            else "are too extreme"
            if slope.value < 1
            else "are too timid"
        )
        seen.append(f"The probabilities {how}: the calibration slope is {number(slope.value, 2)}, not 1.")
    significant = (ece.low or 0) > 0 or (z is not None and two_sided(z) < level)
    if not seen and significant and (ece.value or 0) >= ECE_THAT_MATTERS:
        seen.append(
            f"Stated probabilities miss the observed rate by {number(100 * (ece.value or 0), 1)} "
            "points on average."
        )
    if not seen and (sentence := _class_off(evaluation, model, level)):
        seen.append(sentence)
    if seen:
        return raised(" ".join([*seen, "Recalibrate before using the scores as probabilities."]))
    what = "positives" if is_binary else "right"
    return passed(
        f"No gap is both clear and large: the model expects {percent(expected)} {what} against "
        f"{percent(observed)} observed, and ECE is {number(ece.value or 0)}."
    )
