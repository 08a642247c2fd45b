"""Build the cost matrix from --cost or from the lines of a costs file."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError, quoted
from reportgen.load.cost_entry import CostEntry
from reportgen.load.infer.classes import Classes
from reportgen.settings import Settings


def cost_matrix(
    classes: Classes, positive: int | None, listed: Sequence[CostEntry], settings: Settings
) -> Floats | None:
    if settings.cost and positive is not None:
        yes, no = positive, 1 - positive
        cells = {"tp": (yes, yes), "fp": (yes, no), "fn": (no, yes), "tn": (no, no)}
        matrix = np.zeros((2, 2))
        for outcome, cost in settings.cost.items():
            matrix[cells[outcome]] = cost
        return matrix
    return _from_list(classes, listed) if settings.costs else None


def _from_list(classes: Classes, listed: Sequence[CostEntry]) -> Floats:
    matrix = np.full((len(classes.names),) * 2, np.nan)
    for entry in listed:
        cell = classes.named(entry.predicted, entry.place), classes.named(entry.truth, entry.place)
        if not np.isnan(matrix[cell]):
            raise InputError(
                f"{entry.place}: predicting {quoted(entry.predicted)} for {quoted(entry.truth)} "
                "already has a cost. List it once."
            )
        matrix[cell] = entry.cost
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
    unlisted = np.argwhere(np.isnan(matrix))
    if len(unlisted):
        predicted, truth = (quoted(classes.names[at]) for at in unlisted[0])
        others = f", nor for {len(unlisted) - 1:,} more" if len(unlisted) > 1 else ""
        raise InputError(
            f"The --costs file has no cost for predicted {predicted} with truth {truth}{others}. "
            "List every error, with 0 if it is free."
        )
    return matrix
