"""Read the text of a --require."""

import math
import operator
import re
from decimal import Decimal
from typing import NamedTuple

from reportgen.errors import InputError, near_miss, quoted
from reportgen.evaluation import Estimate
from reportgen.metrics.catalogue import ALIASES, CATALOGUE

FORM = re.compile(
    r"\s*(?:(?P<model>.+?)\s*:\s*)??(?P<key>\w+)(?P<early>(?:\s*\.\w+)*)\s*(?:\[(?P<scope>.*)\])?"
    r"(?P<late>(?:\s*\.\w+)*)\s*(?P<sign>>=|<=|≥|≤|>|<)"
    r"\s*(?P<limit>[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*(?P<percent>%?)\s*",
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
EVERY = "*"
LONGEST = 2000


class Gate(NamedTuple):
    text: str
    model: str | None
    key: str
    scope: str | None
    """A class, COL=VALUE, or either with `EVERY`."""
    change: bool
    bound: str
    sign: str
    limit: float
    implied: bool = False

    def holds(self, value: float | None) -> bool:
        # To 12 digits, so that a Gini of exactly 0.55 meets 0.55 whatever the rounding on the way.
        if value is not None and self.change and abs(value) < 1:
            value = round(value, 12)
        return value is not None and bool(SIGNS[self.sign](float(f"{value:.12g}"), self.limit))

    def read(self, estimate: Estimate) -> float | None:
        value: float | None = getattr(estimate, self.bound)
        return value

    def margin(self, estimate: Estimate) -> float:
        """More is safer."""
        value = self.read(estimate)
        return -math.inf if value is None else value if SIGNS[self.sign](1, 0) else -value

    def refusal(self, why: str, **suggestion: object) -> InputError:
        return InputError(f"--require {quoted(self.text)}: {why}", suggestion=suggestion)


def parse(text: str) -> Gate:
    match = FORM.fullmatch(text) if len(text) < LONGEST else None
    if match is None:
        raise InputError(
            f'--require {quoted(text)} is not of the form "roc_auc>=0.8", "roc_auc.change.low>=-0.01", '
            '"recall[CLASS]>0.6" or "MODEL: recall[COL=*]>0.6". '
            "Put it in quotes, or the shell takes > for a redirection."
        )
    name, suffixes = match["key"].lower(), re.findall(r"\w+", (match["early"] + match["late"]).lower())
    change = suffixes[:1] == ["change"]
    bound, *more = suffixes[change:] or ["value"]
    limit = float(Decimal(match["limit"].replace("−", "-")) / (100 if match["percent"] else 1))
    scope = match["scope"] and match["scope"].strip()
    gate = Gate(
        text.strip(), match["model"], ALIASES.get(name, name), scope, change, bound, match["sign"], limit
    )
    if name not in ALIASES:
        raise gate.refusal(f"there is no measure called {quoted(name)}.{near_miss(name, ALIASES)}")
    if more or bound not in ("value", "low", "high"):
        raise gate.refusal(
            "after the measure may come .change, and then .low or .high for the bounds of an interval, not "
            f"{quoted('.'.join(suffixes))}."
        )
    low, high = CATALOGUE[gate.key].range
    low, high = (low - high, high - low) if change else (low, high)
    if not low <= limit <= high:
        what = f"a change in {gate.key}" if change else gate.key
        raise gate.refusal(f"{what} runs from {low:g} to {high:g}. For a percentage, add the % sign.")
    return gate
