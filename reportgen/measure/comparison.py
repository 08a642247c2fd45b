"""Paired differences on the same rows: between two models, and between a model and guessing."""

import math

from reportgen.measure.measures import basis_for
from reportgen.measure.results import MeasuredPart
from reportgen.metrics import costs
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.choice import Allowance, Choice, allowing, depends_on_threshold, errors_of
from reportgen.metrics.decisions import BinaryDecisions, Decisions, OfMatrix
from reportgen.metrics.numerics import without_dust
from reportgen.metrics.paired import Difference, from_errors
from reportgen.metrics.significance import two_sided
from reportgen.metrics.variance import Errors

NOT_PAIRED = "a paired test of it needs each row’s part in it under both models, which is not known here"
OTHER_ODDS = "the models’ thresholds put different prices on a false positive"


def difference(key: str, model: MeasuredPart, baseline: MeasuredPart) -> Difference | str | None:
    """Null unless both models have the measure; the reason, where it is undefined for one."""
    if key not in model.metrics or key not in baseline.metrics:
        return None
    own, other, measure = model.metrics[key], baseline.metrics[key], CATALOGUE[key]
    if own.value is None or other.value is None:
        return (own if own.value is None else other).reason or "it is undefined"
    value = without_dust(own.value - other.value, abs(other.value))
    bases = [basis_for(measure, each.bases) for each in (model, baseline)]
    odds = [basis.threshold or 0 for basis in bases if isinstance(basis, BinaryDecisions)]
    if key == "net_benefit" and odds and not math.isclose(min(odds), max(odds), rel_tol=1e-3):
        return OTHER_ODDS
    tested = measure.compute.difference(value, *bases) if all(bases) else None
    choices = [_choice(key, each) for each in (model, baseline)]
    if tested is not None and any(choices):
        mine, theirs = map(_allowance, [key] * 2, (model, baseline), choices)
        tested = allowing(tested, mine, theirs) if mine and theirs else None
    if tested is not None:
        return tested
    most = None
    if own.se and other.se and not any(choices) and not any(basis and basis.clustered for basis in bases):
        most = two_sided(value / (own.se + other.se))
    return Difference(value, None, "", reason=NOT_PAIRED, most_p_value=most)


def _choice(key: str, model: MeasuredPart, *, evaluated: bool = True) -> Choice | None:
    """Null unless the measure depends on a threshold that a rule chose: on these rows, or else on others."""
    if not depends_on_threshold(basis_for(CATALOGUE[key], model.bases)):
        return None
    return next((b for b in model.bases if isinstance(b, Choice) and b.is_evaluated == evaluated), None)


def _allowance(
    key: str, model: MeasuredPart, choice: Choice | None, errors: Errors | None = None
) -> Allowance | None:
    measure = CATALOGUE[key]
    basis = basis_for(measure, model.bases)
    if basis is None or (errors := errors or errors_of(measure.compute, basis)) is None:
        return None
    return choice.allowance(measure, basis, errors) if choice else Allowance(errors)


def rechosen_difference(key: str, model: MeasuredPart, baseline: MeasuredPart) -> Difference | None:
    """For thresholds from another sample: the difference, were their rule applied to these rows instead."""
    measure, sides = CATALOGUE[key], []
    for each in (model, baseline):
        choice, basis = _choice(key, each, evaluated=False), basis_for(measure, each.bases)
        if choice is None or basis is None:
            return None
        if (allowance := _allowance(key, each, choice)) is None:
            return Difference(0, None, "", reason=NOT_PAIRED)
        sides.append((choice.value(measure, basis), allowance.errors))
    return from_errors(sides[0][0] - sides[1][0], sides[0][1].minus(sides[1][1]), "")


def no_skill(key: str, model: MeasuredPart) -> float | None:
    measure = CATALOGUE[key]
    basis = basis_for(measure, model.bases)
    return None if basis is None else measure.without_skill(basis)


def against_guessing(key: str, model: MeasuredPart) -> tuple[int, Difference] | None:
    """Of expected_cost or net_benefit: the best fixed decision, and the model's measure less that one's."""
    decisions = basis_for(CATALOGUE[key], model.bases)
    value, guessed = model.metrics[key].value, no_skill(key, model)
    if value is None or guessed is None or not isinstance(decisions, Decisions):
        return None
    cost_matrix = decisions.cost_matrix
    if key == "net_benefit" and isinstance(decisions, BinaryDecisions) and decisions.threshold is not None:
        cost_matrix = costs.net_benefit_costs(decisions.threshold, decisions.positive)
    assert cost_matrix is not None
    always, errors = costs.against_guessing(decisions, cost_matrix)
    gap = without_dust(value - guessed, abs(guessed))
    untested = Difference(gap, None, "", reason=NOT_PAIRED)
    if errors is None:
        return always, untested
    tested = from_errors(gap, errors, OfMatrix.paired_method)
    if (choice := _choice(key, model)) is None:
        return always, tested
    allowance = _allowance(key, model, choice, errors)
    return always, allowing(tested, allowance) if allowance else untested
