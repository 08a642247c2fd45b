"""--cost, or the lines of a costs file, in; the cost of each cell of the confusion matrix out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError, quoted
from reportgen.load.settle.classes import Classes
from reportgen.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Price:
    predicted: str
    truth: str
    cost: float
    place: str


def settle_prices(
    classes: Classes, positive: int | None, listed: Sequence[Price], settings: Settings
) -> Floats | None:
    if settings.cost and positive is not None:
        yes, no = positive, 1 - positive
        cells = {"tp": (yes, yes), "fp": (yes, no), "fn": (no, yes), "tn": (no, no)}
        prices = np.zeros((2, 2))
        for outcome, cost in settings.cost.items():
            prices[cells[outcome]] = cost
        return prices
    return _from_list(classes, listed) if settings.costs else None


def _from_list(classes: Classes, listed: Sequence[Price]) -> Floats:
    prices = np.full((len(classes.names),) * 2, np.nan)
    for price in listed:
        cell = classes.named(price.predicted, price.place), classes.named(price.truth, price.place)
        if not np.isnan(prices[cell]):
            raise InputError(
                f"{price.place}: predicting {quoted(price.predicted)} for {quoted(price.truth)} "
                "already has a cost. List it once."
            )
        prices[cell] = price.cost
    np.fill_diagonal(prices, np.nan_to_num(prices.diagonal()))
    unpriced = np.argwhere(np.isnan(prices))
    if len(unpriced):
        predicted, truth = (quoted(classes.names[at]) for at in unpriced[0])
        others = f", nor for {len(unpriced) - 1:,} more" if len(unpriced) > 1 else ""
        raise InputError(
            f"The --costs file has no cost for predicted {predicted} with truth {truth}{others}. "
            "List every error, with 0 if it is free."
        )
    return prices
