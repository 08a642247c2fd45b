"""Paired differences on the same rows: between two models, and between a model and guessing."""

from reportgen.measure.measures import basis_for
from reportgen.measure.results import MeasuredPart
from reportgen.metrics import costs
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.decisions import BinaryDecisions, Decisions
from reportgen.metrics.numerics import without_dust
from reportgen.metrics.paired import Difference
from reportgen.metrics.significance import two_sided

NOT_PAIRED = "a paired test of it needs each row’s part in it under both models, which is not known here"


def difference(key: str, model: MeasuredPart, baseline: MeasuredPart) -> Difference | str | None:
    """Null unless both models have the measure; the reason, where it is undefined for one."""
    if key not in model.metrics or key not in baseline.metrics:
        return None
    own, other, measure = model.metrics[key], baseline.metrics[key], CATALOGUE[key]
    if own.value is None or other.value is None:
        return (own if own.value is None else other).reason or "it is undefined"
    value = without_dust(own.value - other.value, abs(other.value))
    bases = [basis_for(measure, each.bases) for each in (model, baseline)]
    tested = measure.compute.difference(value, *bases) if all(bases) else None
    if tested is not None:
        return tested
    most = None
    if own.se and other.se and not any(basis and basis.clustered for basis in bases):
        most = two_sided(value / (own.se + other.se))
    return Difference(value, None, "", reason=NOT_PAIRED, most_p_value=most)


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
    always, extra_cost = costs.against_guessing(decisions, cost_matrix)
    untested = Difference(0, None, "", reason=NOT_PAIRED)
    return always, (extra_cost or untested)._replace(value=without_dust(value - guessed, abs(guessed)))
