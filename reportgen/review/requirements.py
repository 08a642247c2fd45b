"""Read the texts of --require, and check every model against them."""

import math
import operator
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.evaluation import Estimate, Requirement
from reportgen.formatting import named, number
from reportgen.metrics.catalogue import ALIASES, CATALOGUE
from reportgen.review.cutoffs import MOST_UNSCORED
from reportgen.review.evidence import Evidence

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
EVERY_CLASS = "*"


class Gate(NamedTuple):
    text: str
    key: str
    label: str | None
    bound: str
    sign: str
    limit: float
    implied: bool = False

    def holds(self, value: float | None) -> bool:
        # To 12 digits, so that a Gini of exactly 0.55 meets 0.55 whatever the rounding on the way.
        return value is not None and bool(SIGNS[self.sign](float(f"{value:.12g}"), self.limit))

    def read(self, estimate: Estimate) -> float | None:
        value: float | None = getattr(estimate, self.bound)
        return value

    def margin(self, estimate: Estimate) -> float:
        """More is safer."""
        value = self.read(estimate)
        return -math.inf if value is None else value if SIGNS[self.sign](1, 0) else -value


def parse(text: str) -> Gate:
    match = FORM.fullmatch(text)
    if match is None or (match["early"] and match["late"]):
        raise InputError(
            f'--require {quoted(text)} is not of the form "roc_auc>=0.8", "roc_auc.low>=0.75" '
            'or "recall[CLASS]>0.6". '
            "Put it in quotes, or the shell takes > for a redirection."
        )
    name, bound = match["key"].lower(), (match["early"] or match["late"] or "value").lower()
    if name not in ALIASES:
        raise InputError(
            f"--require {quoted(text)}: there is no measure called {quoted(name)}.{near_miss(name, ALIASES)}"
        )
    if bound not in ("value", "low", "high"):
        raise InputError(
            f"--require {quoted(text)}: the bounds of an interval are .low and .high, not {quoted(bound)}."
        )
    limit = float(Decimal(match["limit"]) / (100 if match["percent"] else 1))
    low, high = CATALOGUE[ALIASES[name]].range
    if not low <= limit <= high:
        raise InputError(
            f"--require {quoted(text)}: {ALIASES[name]} runs from {low:g} to {high:g}. For a percentage, "
            "add the % sign."
        )
    return Gate(
        text.strip(), ALIASES[name], match["label"] and match["label"].strip(), bound, match["sign"], limit
    )


def _worst_class(gate: Gate, evidence: Evidence) -> tuple[str | None, Estimate] | None:
    """Of the classes that occur and have the measure."""
    record = evidence.record
    found: dict[str | None, Estimate] = {
        label: metrics[gate.key]
        for label, metrics in record.per_class.items()
        if gate.key in metrics and (label in evidence.sample.sizes or metrics[gate.key].value is not None)
    }
    if gate.key == "coverage":  # a class whose rows were all left out may not be known as one
        found[None] = record.metrics["coverage"]
    return min(found.items(), key=lambda pair: gate.margin(pair[1]), default=None)


def _class_named(gate: Gate, name: str, classes: Sequence[str]) -> str:
    matches = [label for label in classes if label == name]
    matches = matches or [label for label in classes if label.casefold() == name.casefold()]
    if len(matches) != 1:
        raise InputError(
            f"--require {quoted(gate.text)}: there is no class {quoted(name)}.{near_miss(name, classes)} The "
            f"classes are {listing(classes)}."
        )
    return matches[0]


def _estimate(gate: Gate, evidence: Evidence) -> tuple[Estimate, str | None]:
    """With a note for the reader, if one is due."""
    record, classes, start = evidence.record, evidence.sample.classes, f"--require {quoted(gate.text)}:"
    metrics = record.metrics
    if gate.label == EVERY_CLASS and (gate.implied or EVERY_CLASS not in classes):
        if worst := _worst_class(gate, evidence):
            return worst[1], None if worst[0] is None else f"the worst class is {named(worst[0], 30)}"
        metrics = record.per_class[classes[0]]
    elif gate.label is not None:
        metrics = record.per_class[_class_named(gate, gate.label, classes)]
    if gate.key in metrics:
        perfect = metrics["ece_if_calibrated"].value if gate.key == "ece" else None
        return metrics[
            gate.key
        ], None if perfect is None else f"a perfect model would score about {number(perfect)}"
    if gate.label is None and not evidence.sample.is_binary and gate.key in record.per_class[classes[0]]:
        average = f", or an average such as {gate.key}_macro" if f"{gate.key}_macro" in metrics else ""
        raise InputError(
            f"{start} with more than two classes, name one, as in {gate.key}[{classes[0]}]{average}."
        )
    raise InputError(
        f"{start} {gate.key} is not available for model {quoted(record.name)} on this input. Available: "
        f"{listing(metrics, 100)}."
    )


def _checked(gate: Gate, evidence: Evidence) -> Requirement:
    estimate, note = _estimate(gate, evidence)
    value, reason = gate.read(estimate), None
    if value is None:
        reason = estimate.reason if estimate.value is None or estimate.method is None else None
    ends = [gate.holds(end) for end in (estimate.low, estimate.high) if end is not None]
    return Requirement(
        text=gate.text,
        model=evidence.name,
        value=value,
        passed=gate.holds(value),
        reason=(reason or "it has no such bound") if value is None else None,
        low=estimate.low,
        high=estimate.high,
        close=gate.bound == "value" and len({gate.holds(value), *ends}) > 1,
        implied=gate.implied,
        note=note,
    )


def check(gates: Sequence[Gate], models: Sequence[Evidence]) -> list[Requirement]:
    """Leaving the hard rows unscored must not lift a model over a requirement, so that implies one more."""
    losing = [each for each in models if each.loss is not None and each.loss.unscored]
    # A requirement on the coverage of another class says nothing of the rows that are lost.
    covered = {(gate.label or EVERY_CLASS).casefold() for gate in gates if gate.key == "coverage"}
    lost = {(each.loss.label or EVERY_CLASS).casefold() for each in losing if each.loss}
    needs_more = bool(gates) and EVERY_CLASS not in covered and not lost <= covered
    implied = (
        parse(f"coverage[{EVERY_CLASS}]>={1 - MOST_UNSCORED:g}")._replace(implied=True)
        if needs_more
        else None
    )
    requirements = []
    for model in models:
        requirements += [_checked(gate, model) for gate in gates]
        # Rows that count as wrong have lifted nobody, so they alone do not fail it.
        if implied and ((extra := _checked(implied, model)).passed or model in losing):
            requirements.append(extra)
    return requirements
