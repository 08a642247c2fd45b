"""Infer the type of a model's scores from their range, and refuse impossible scores and weights."""

import math
import sys

from reportgen.errors import InputError, quoted
from reportgen.load import names
from reportgen.load.columns import Group, Location, width
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.magnitudes import LARGEST_COUNT
from reportgen.load.profile import Extent, Fault, Source
from reportgen.model_options import ScoreType
from reportgen.settings import Settings

SLACK = 1e-4
SUM_SLACK = 1e-3
STORAGE_SLACK = {"float16": 1e-3, "float32": 1e-6, "float64": 1e-9}
BFLOAT16_ROUNDING = 2**-7
LARGEST = sys.float_info.max


def score_type(source: Source, model: Candidate, extent: Extent, settings: Settings) -> ScoreType:
    group = model.scores
    kind = settings.score_type_of(model.model) or _inferred(source, model, extent)
    if kind == "reversed" and not model.lone:
        raise InputError(
            f"--score-type reversed is for two classes and one score column, which {quoted(model.name)} is "
            "not. Name the one column with --score, or negate the scores and give --score-type raw."
        )
    if kind in ("raw", "reversed"):
        _check_finite(source, group, extent, low=-LARGEST)
    elif kind == "logit":
        if not model.lone:
            _check_softmax(source, group, extent)
    else:
        _check_unit_range(source, group, extent)
        if not model.lone:
            _check_sums(source, model, extent)
    return "confidence" if model.confidence else kind


def _inferred(source: Source, model: Candidate, extent: Extent) -> ScoreType:
    if not names.are_logits((column.name for column in model.scores), several=not model.lone):
        return "probability"
    if not (extent.low >= 0 and extent.high <= 1):
        return "logit"
    # A logistic regression is often called "logit", and its probabilities after it.
    raise InputError(
        f"{source.name}: {quoted(model.name)} is named like logits but lies between 0 and 1, like "
        "probabilities. Say which with --score-type logit or --score-type probability."
    )


def _first(source: Source, group: Group, fault: Fault) -> Location:
    return source.locate(group, fault) or Location(source.name, group[0].name, "a value")


def _check_finite(source: Source, group: Group, extent: Extent, *, low: float) -> None:
    if extent.low < low or extent.high > LARGEST:
        at = _first(source, group, Fault("cell", low, LARGEST))
        raise InputError(f"{at}: {at.value} cannot be used as a score. Correct the cell or leave it empty.")


def _check_softmax(source: Source, group: Group, extent: Extent) -> None:
    _check_finite(source, group, extent, low=-math.inf)
    if extent.low == -math.inf and (at := source.locate(group, Fault("all_minus_infinity"))):
        raise InputError(f"{at.place}: every logit is -inf, so no class is possible. Correct the row.")


def _check_unit_range(source: Source, group: Group, extent: Extent) -> None:
    if extent.low < -SLACK or extent.high > 1 + SLACK:
        at = _first(source, group, Fault("cell", -SLACK, 1 + SLACK))
        percent = extent.low >= 0 and 2 < extent.high <= 100
        raise InputError(
            f"{at}: {at.value} is not a probability; the scores run from {extent.low:g} to {extent.high:g}. "
            "Give --score-type logit for log-odds, or --score-type raw for scores that only rank."
            + (
                " If low scores mark the positive class, give --score-type reversed."
                if len(group) == 1
                else ""
            )
            + (" If they are percentages, write them as 83% or 0.83." if percent else "")
        )


def _check_sums(source: Source, model: Candidate, extent: Extent) -> None:
    error = max(1 - extent.lowest_sum, extent.highest_sum - 1)
    if not error > SUM_SLACK:
        return
    # Zeros and ones are not a rounding: a row of them must have a single one.
    places = source.decimals(model.scores, most=6)
    rounding = width(model.scores) * 0.5 * 10.0**-places if places else 0
    rounding = max(rounding, BFLOAT16_ROUNDING if extent.was_bfloat16 else 0)
    slack = max(SUM_SLACK, rounding) + STORAGE_SLACK[extent.precision]
    if error > slack:
        at = _first(source, model.scores, Fault("sum", 1 - slack, 1 + slack))
        raise InputError(
            f"{at.place}: the scores {quoted(model.name)} sum to {at.value}, not 1. If a class's column is "
            "missing, list them all in --score. If they are not probabilities of exclusive classes, give "
            "--score-type raw or --score-type logit. To compare models, repeat --score."
        )


def check_weights(source: Source, group: Group, extent: Extent, *, whole: bool) -> None:
    """Sampling weights, or with `whole` row counts."""
    noun = "count" if whole else "weight"
    if extent.missing:
        at = _first(source, group, Fault("missing"))
        raise InputError(f"{at}: the {noun} is missing. Fill it in; 0 leaves the row without effect.")
    if extent.low < 0 or extent.high > LARGEST:
        at = _first(source, group, Fault("cell", 0, LARGEST))
        raise InputError(
            f"{at}: a {noun} cannot be negative or infinite, but this is {at.value}. Correct it."
        )
    if whole and extent.high > LARGEST_COUNT:
        at = _first(source, group, Fault("cell", 0, LARGEST_COUNT))
        raise InputError(
            f"{at}: a line can stand for at most {LARGEST_COUNT:g} rows, but this is {at.value}. "
            "For sampling weights, use --weight in place of --count."
        )
    if extent.high == 0:
        raise InputError(f"{source.name}: every {noun} in {quoted(group[0].name)} is 0. Check --{noun}.")
    if whole and (fraction := source.locate(group, Fault("fraction"))):
        raise InputError(
            f"{fraction}: {fraction.value} is not a whole number of rows. "
            "For sampling weights, use --weight in place of --count."
        )
