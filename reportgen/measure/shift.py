"""Measure how far a model's scores have moved from those of the reference."""

import numpy as np
from msgspec.structs import replace

from reportgen.evaluation import Estimate, Model, ScoreBins, Shift
from reportgen.measure.measures import measured
from reportgen.metrics import stability
from reportgen.metrics.counts import ModelCounts
from reportgen.metrics.intervals import undefined
from reportgen.metrics.numerics import sigmoid
from reportgen.metrics.tally import Tally

UNBOUNDED = ("raw", "reversed")
TOO_COARSE = "the engine grouped the scores, and many rows lie at the edge of a band"
GROUPED = "the engine grouped the scores, so it is approximate"
NEAR_DECILES = (
    "the earlier report does not hold its deciles, so the bands are the nearest that it has counts for, "
    "closed on the left"
)


def _tally(counted: ModelCounts) -> Tally | None:
    """Of the positive class's score, or of the top probability among more classes."""
    part = counted.whole
    return part.tallies[0] if len(part.tallies) == 1 else part.top_label


def _is_too_coarse(counted: ModelCounts, tally: Tally, bins: ScoreBins, *, negated: bool) -> bool:
    edges = np.array(bins.edges)
    return counted.binning is not None and stability.crowds_an_edge(tally, -edges if negated else edges)


def deciles(counted: ModelCounts, record: Model) -> ScoreBins | None:
    if (tally := _tally(counted)) is None:
        return None
    negated = record.score_type == "reversed"
    bins = stability.deciles(tally, negated=negated)
    return None if _is_too_coarse(counted, tally, bins, negated=negated) else bins


def shift(
    counted: ModelCounts, own: Model, then: Model, *, reference: str, rows: tuple[float, float], exact: bool
) -> tuple[Estimate, Shift | None]:
    """`rows` are the two effective sizes. `exact` is whether the reference's bins are its deciles."""
    tally, expected, negated = _tally(counted), then.deciles, own.score_type == "reversed"
    if tally is None:
        return undefined("it needs scores, and among more than two classes probabilities"), None
    if expected is None:
        why = TOO_COARSE if then.binning else "the reference does not hold the spread of its scores"
        return undefined(why), None
    if own.score_type != then.score_type and {own.score_type, then.score_type} & set(UNBOUNDED):
        return undefined(f"the scores were of type {then.score_type}, and are {own.score_type} now"), None
    was_logit, is_logit = (model.score_type == "logit" and model.view is not None for model in (then, own))
    if was_logit and not is_logit:
        expected = replace(expected, edges=sigmoid(np.array(expected.edges)).tolist())
    if is_logit and not was_logit:
        tally = tally.mapped(sigmoid)
    if _is_too_coarse(counted, tally, expected, negated=negated):
        return undefined(TOO_COARSE), None
    actual = stability.binned(tally, np.array(expected.edges), negated=negated)
    caveat = NEAR_DECILES if not exact else GROUPED if own.binning or then.binning else None
    basis = stability.Shifted(clustered=False, expected=expected, actual=actual, caveat=caveat)
    return measured(basis)["psi"], Shift(
        reference=reference,
        edges=expected.edges,
        expected=expected.shares,
        actual=actual.shares,
        terms=stability.terms(expected, actual).tolist(),
        p_value=stability.alike(np.array(actual.shares), rows[0], np.array(expected.shares), rows[1]),
    )
