"""The weights by which both counters give two classes the shares that --prevalence states."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError, quoted
from reportgen.predictions import Problem


def reweighting(problem: Problem, class_sizes: Floats) -> tuple[Floats, float]:
    """Each class's factor, which keeps the total weight; and the share of positives in the sample."""
    positive, prevalence = problem.positive, problem.settings.prevalence
    assert positive is not None and prevalence is not None
    if not class_sizes.all():
        absent = quoted(problem.classes[int(class_sizes.argmin())])
        raise InputError(
            f"--prevalence reweights the two classes, but no row is of class {absent}. Leave it out."
        )
    shares = np.array([1 - prevalence, prevalence] if positive else [prevalence, 1 - prevalence])
    return shares * class_sizes.sum() / class_sizes, float(class_sizes[positive] / class_sizes.sum())
