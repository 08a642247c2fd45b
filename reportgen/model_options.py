"""The values of --threshold and --score-type, which "MODEL: " limits to one model."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from reportgen.errors import InputError, listing, near_miss, quoted

ScoreType = Literal["probability", "logit", "raw", "reversed", "confidence"]
RuleKind = Literal["fpr", "recall", "precision", "flagged", "top", "cost", "f1", "youden"]
BEST: tuple[RuleKind, ...] = ("cost", "f1", "youden")


class ThresholdRule(NamedTuple):
    kind: RuleKind
    target: float | None = None
    """Null for the rules that seek the best value."""

    def __str__(self) -> str:
        return self.kind if self.target is None else f"{self.kind}={self.target:.15g}"


def scope(text: str) -> tuple[str | None, str]:
    """The model, whose name may hold colons of its own, and the value."""
    model, colon, value = text.rpartition(":")
    return model.strip() if colon else None, value.strip()


def scoped(model: str | None, value: object) -> str:
    return str(value) if model is None else f"{model}: {value}"


def value_for(model: str, texts: Sequence[str]) -> str | None:
    """The model's own value, or else the one for all."""
    values = dict(map(scope, texts))
    return values.get(model, values.get(None))


def parse_score_type(text: str) -> ScoreType:
    kinds: tuple[ScoreType, ...] = get_args(ScoreType)
    for kind in kinds:
        if kind == text.lower():
            return kind
    raise InputError(f"--score-type is one of {listing(kinds)}, not {quoted(text)}.{near_miss(text, kinds)}")


def parse_threshold(text: str) -> float | ThresholdRule:
    word, equals, target = (part.strip() for part in text.lower().partition("="))
    kinds: tuple[RuleKind, ...] = get_args(RuleKind)
    kind = next((each for each in kinds if each == word), None)
    if kind is None:
        if not math.isfinite(number := _number(text)):
            raise InputError(
                "--threshold needs a number such as 0.25, or one of the rules fpr=F, recall=R, precision=P, "
                f"flagged=S, top=N, cost, f1 and youden, not {quoted(text)}."
                + near_miss(word.rstrip("<> "), kinds)
            )
        return number
    if kind in BEST:
        if equals:
            raise InputError(f"--threshold {kind} seeks the best value, and takes no number.")
        return ThresholdRule(kind)
    number = float(f"{_number(target[:-1]) / 100:.15g}") if target.endswith("%") else _number(target)
    if kind == "top":
        if not (number >= 1 and number.is_integer()) or target.endswith("%"):
            raise InputError(
                f"--threshold top= needs a whole number of rows, not {quoted(target)}. For a share of the "
                "rows, give flagged=0.01."
            )
    elif not 0 <= number <= 1:
        raise InputError(
            f"--threshold {kind}= needs a share from 0 to 1, such as {kind}=0.05 or {kind}=5%, not "
            f"{quoted(target)}."
        )
    return ThresholdRule(kind, number)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
