"""When a paired difference is clear, and when it is large enough to matter."""

import math

from reportgen.evaluation import Comparison, Outcome
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.metrics.paired import Difference
from reportgen.metrics.ranking import TOP_SHARE
from reportgen.review.cutoffs import RELATIVE_CHANGE_THAT_MATTERS, SHARE_THAT_MATTERS
from reportgen.review.evidence.sample import Sample

IDEALS = {Direction.ONE: 1, Direction.ZERO: 0}


def gain(key: str, difference: float, reference: float) -> float:
    """The difference from the reference, signed so that more is better."""
    direction = CATALOGUE[key].direction
    if direction in IDEALS:
        return abs(reference - IDEALS[direction]) - abs(reference + difference - IDEALS[direction])
    return difference if direction is Direction.HIGHER else -difference


def least_that_matters(key: str, reference: float, sample: Sample) -> float:
    measure = CATALOGUE[key]
    if measure.direction in IDEALS:
        return RELATIVE_CHANGE_THAT_MATTERS
    flawless = {
        "expected_cost": sample.flawless_cost,
        "total_cost": sample.flawless_cost * sample.rows.total,
        "net_benefit": sample.prevalence,
        "top_decile_lift": 1 / max(sample.prevalence, TOP_SHARE),
    }.get(key, measure.range[measure.direction is Direction.HIGHER])
    relative = RELATIVE_CHANGE_THAT_MATTERS * abs(reference)
    if not math.isfinite(flawless):
        return relative
    of_shortfall = SHARE_THAT_MATTERS * abs(flawless - reference)
    return min(of_shortfall, relative) if measure.range[0] == 0 < flawless else of_shortfall


def outcome_of(key: str, difference: Difference, reference: float, level: float, sample: Sample) -> Outcome:
    p_value = difference.p_value
    if p_value is None and difference.most_p_value is not None and difference.most_p_value < level:
        p_value = difference.most_p_value
    if p_value is None:
        return "not tested"
    gained = gain(key, difference.value, reference)
    if p_value >= level:
        return "no clear difference"
    if CATALOGUE[key].direction in IDEALS and difference.se is not None:
        # On opposite sides of the ideal, two models can differ clearly and be about as good.
        low, high = difference.bounds(level / 2)
        if low is not None and high is not None and abs(gained) < (high - low) / 2:
            return "no clear difference"
    if abs(gained) <= least_that_matters(key, reference, sample):
        return "negligible difference"
    return "better" if gained > 0 else "worse"


def recorded(key: str, difference: Difference, model: str, baseline: str, outcome: Outcome) -> Comparison:
    low, high = difference.bounds()
    least, most = CATALOGUE[key].range
    return Comparison(
        model=model,
        baseline=baseline,
        metric=key,
        value=difference.value,
        low=None if low is None else max(low, least - most),
        high=None if high is None else min(high, most - least),
        p_value=difference.p_value,
        method=difference.method or None,
        reason=difference.reason,
        outcome=outcome,
    )
