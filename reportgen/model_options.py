"""The values of --threshold and --score-type, which "MODEL: " limits to one model."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.formatting import MINUS

ScoreType = Literal["probability", "logit", "raw", "reversed", "confidence"]
RuleKind = Literal["fpr", "recall", "precision", "flagged", "top", "cost", "f1", "youden"]
Goal = Literal["youden_j", "f1", "expected_cost"]
GOALS: dict[RuleKind, Goal] = {"cost": "expected_cost", "f1": "f1", "youden": "youden_j"}


class ThresholdRule(NamedTuple):
    kind: RuleKind
    target: float | None = None
    """Null for the rules that seek the best value."""

    def __str__(self) -> str:
        return self.kind if self.target is None else f"{self.kind}={self.target:.15g}"

    @property
    def goal(self) -> Goal:
        """Of a rule without a target: the key of the measure whose best value it seeks."""
        return GOALS[self.kind]

    @property
    def held(self) -> str:
        """Of a rule with a target: the key of the measure that it holds there."""
        return "detection_prevalence" if self.kind in ("flagged", "top") else self.kind

    @property
    def free(self) -> str | None:
        """The key of the measure in which models differ once each meets the target."""
        return None if self.target is None else "precision" if self.kind == "recall" else "recall"


def threshold_text(threshold: float) -> str:
    """With every digit, so that --threshold flags the same rows when it is given this."""
    text = repr(threshold + 0.0).removesuffix(".0")
    return MINUS + text[1:] if threshold < 0 else text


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
    if kind in GOALS:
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
        return float(text.replace(MINUS, "-"))
    except ValueError:
        return math.nan
