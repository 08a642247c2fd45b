"""--require texts in; whether each model meets each of them out."""

import operator
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.evaluation import Estimate, Model, Requirement
from reportgen.metrics.catalogue import CATALOGUE

FORM = re.compile(
    r"\s*(?P<key>\w+)\s*(?:\.(?P<early>\w+))?\s*(?:\[(?P<label>.*)\])?\s*(?:\.(?P<late>\w+))?"
    r"\s*(?P<sign>>=|<=|≥|≤|>|<)\s*(?P<limit>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(?P<percent>%?)\s*",
    re.DOTALL,
)
SIGNS = {
    ">=": operator.ge,
    "≥": operator.ge,
    "<=": operator.le,
    "≤": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
NAMES = {name: key for key, measure in CATALOGUE.items() for name in (key, *measure.aliases)}


class Gate(NamedTuple):
    text: str
    key: str
    label: str | None
    bound: str
    sign: str
    limit: float


def parse(text: str) -> Gate:
    match = FORM.fullmatch(text)
    if match is None or (match["early"] and match["late"]):
        raise InputError(
            f'--require {quoted(text)} is not of the form "roc_auc>=0.8", "roc_auc.low>=0.75" '
            'or "recall[CLASS]>0.6". '
            "Put it in quotes, or the shell takes > for a redirection."
        )
    name, bound = match["key"].lower(), (match["early"] or match["late"] or "value").lower()
    if name not in NAMES:
        raise InputError(
            f"--require {quoted(text)}: there is no measure called {quoted(name)}.{near_miss(name, NAMES)}"
        )
    if bound not in ("value", "low", "high"):
        raise InputError(
            f"--require {quoted(text)}: the bounds of an interval are .low and .high, not {quoted(bound)}."
        )
    limit = float(Decimal(match["limit"]) / (100 if match["percent"] else 1))
    low, high = CATALOGUE[NAMES[name]].range
    if not low <= limit <= high:
        raise InputError(
            f"--require {quoted(text)}: {NAMES[name]} runs from {low:g} to {high:g}. For a percentage, "
            "add the % sign."
        )
    return Gate(
        text.strip(), NAMES[name], match["label"] and match["label"].strip(), bound, match["sign"], limit
    )


def _estimate(gate: Gate, model: Model, classes: Sequence[str], positive: str | None) -> Estimate:
    start = f"--require {quoted(gate.text)}:"
    metrics = model.metrics
    if gate.label is not None:
        matches = [label for label in classes if label == gate.label] or [
            label for label in classes if label.casefold() == gate.label.casefold()
        ]
        if len(matches) != 1:
            raise InputError(
                f"{start} there is no class {quoted(gate.label)}.{near_miss(gate.label, classes)} The "
                f"classes are {listing(classes)}."
            )
        metrics = model.per_class[matches[0]]
    if gate.key in metrics:
        return metrics[gate.key]
    if gate.label is None and positive is None and gate.key in model.per_class[classes[0]]:
        average = f", or an average such as {gate.key}_macro" if f"{gate.key}_macro" in metrics else ""
        raise InputError(
            f"{start} with more than two classes, name one, as in {gate.key}[{classes[0]}]{average}."
        )
    raise InputError(
        f"{start} {gate.key} is not available for model {quoted(model.name)} on this input. Available: "
        f"{listing(metrics, 100)}."
    )


def check(
    gates: Sequence[Gate], models: Sequence[Model], classes: Sequence[str], positive: str | None
) -> list[Requirement]:
    requirements = []
    for model in models:
        for gate in gates:
            estimate = _estimate(gate, model, classes, positive)
            value: float | None = getattr(estimate, gate.bound)
            # To 12 digits, so that a Gini of exactly 0.55 meets 0.55 whatever the rounding on the way.
            passed = value is not None and SIGNS[gate.sign](float(f"{value:.12g}"), gate.limit)
            reason = None
            if value is None:
                reason = estimate.reason if estimate.value is None else "it has no such bound"
            requirements.append(
                Requirement(text=gate.text, model=model.name, value=value, passed=passed, reason=reason)
            )
    return requirements
