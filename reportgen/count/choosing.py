"""Turn each model's threshold rule into a number, and carry what was tuned on one sample over to others."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError, concerning, quoted
from reportgen.metrics.costs import quadrant_costs
from reportgen.metrics.counts import Counts
from reportgen.metrics.recalibration import fitted
from reportgen.metrics.rules import HELD_RATES, Points
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import shortest
from reportgen.predictions import ModelSpec, Problem


def chosen(spec: ModelSpec, tally: Tally, problem: Problem) -> ModelSpec:
    rule, positive = spec.rule, problem.positive
    assert rule is not None and positive is not None
    refusal = f"--threshold {rule} cannot be met for {quoted(spec.name)}"
    needed = {"fpr": [1 - positive], "recall": [positive], "flagged": [], "top": []}.get(rule.kind, [0, 1])
    for at in needed:
        if not tally.sides[at != positive].total:
            raise InputError(
                f"{refusal}: none of the rows that it is chosen on is of class "
                f"{quoted(problem.classes[at])}. Give the threshold as a number."
            )
    points = Points.of(tally, spec)
    if not len(points.thresholds):
        raise InputError(f"{refusal}: every score is infinite. Give the threshold as a number.")
    if rule.target is None:
        matrix = problem.cost_matrix
        place = points.best(rule, None if matrix is None else quadrant_costs(matrix, positive))
    else:
        place, is_met = points.meeting(rule.kind, points.share(rule))
        if not is_met:
            raise InputError(
                f"{refusal}: the nearest that any threshold gives is {_near(points, place, spec)}."
            )
    return replace(spec, threshold=shortest(float(points.thresholds[place]), tally, spec))


def _near(points: Points, place: int, spec: ModelSpec) -> str:
    """Rounded to the side on which it can be met."""
    assert spec.rule is not None
    kind, counts = spec.rule.kind, points.counts.of_class(place)
    if kind == "top":
        return f"top={np.ceil(counts.flagged):.0f}"
    value = float(HELD_RATES[kind].of(counts))
    scale = 10 ** (3 - np.floor(np.log10(value))) if value else 1
    towards = np.floor if kind in ("recall", "precision") else np.ceil
    return f"{kind}={towards(round(value * scale, 8)) / scale:.4g}"


def chosen_in_engine(counts: Counts) -> Problem:
    """From a first count, which made no decisions for the models that await a threshold."""
    specs = []
    for spec, counted in zip(counts.problem.models, counts.models, strict=True):
        if spec.awaits_threshold and counted.binning:
            raise InputError(
                f"--threshold {spec.rule} picks an observed score, but {quoted(spec.name)} has too many "
                "distinct scores for an engine to count one by one. Give the threshold as a number, round "
                "the scores, or leave out --engine."
            )
        specs.append(
            chosen(spec, counted.whole.tallies[0], counts.problem) if spec.awaits_threshold else spec
        )
    return replace(counts.problem, models=tuple(specs))


def counted_alike(
    problems: Mapping[str, Problem], judged: str, count: Callable[[str, Problem], Counts]
) -> dict[str, Counts]:
    """Count the tuning sample first, and every other one at its thresholds. `count` counts one sample."""
    problem = problems[judged]
    tuning = problem.settings.tune_on or judged
    if tuning != judged and all(
        not spec.rule and spec.score_type in (None, "raw") for spec in problem.models
    ):
        raise InputError(
            "--tune-on has nothing to tune: there are no probabilities to recalibrate, and no rule such as "
            "--threshold fpr=0.01. Give a rule, or leave it out."
        )

    def counted(name: str, own: Problem) -> Counts:
        with concerning("The sample", "" if name == judged else name):
            return count(name, own)

    first = counted(tuning, problems[tuning])
    return {
        name: first if name == tuning else counted(name, _tuned_on(first, tuning, own))
        for name, own in problems.items()
    }


def _tuned_on(tuning: Counts, sample: str, problem: Problem) -> Problem:
    """Another sample's problem, with the thresholds and the recalibrations that `tuning` gave."""
    specs = (
        replace(
            spec,
            threshold=tuned.threshold if spec.rule else spec.threshold,
            tuned_on=sample,
            recalibration=fitted(counted, tuned, tuning) if problem.settings.tune_on else None,
        )
        for spec, tuned, counted in zip(problem.models, tuning.problem.models, tuning.models, strict=True)
    )
    return replace(problem, models=tuple(specs))
