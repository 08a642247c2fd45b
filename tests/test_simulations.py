"""A quick, seeded part of simulations/. The docs have the full tables."""

from collections import Counter

import alarms
import intervals
import numpy as np
import pytest
import reviews
from populations import COMMON, FOUR


@pytest.mark.parametrize("review", reviews.REVIEWS, ids=lambda review: review.title)
def test_page_one_gives_the_known_answer(review):
    assert reviews.share_right(review, 12) >= 10 / 12


@pytest.mark.parametrize(
    "case",
    [
        intervals.Case(COMMON),
        intervals.Case(COMMON, design="lognormal"),
        intervals.Case(COMMON, 100, "unequal clusters"),
        intervals.Case(FOUR, 100, "equal clusters"),
    ],
    ids=lambda case: case.title,
)
def test_intervals_hold_the_true_value_about_as_often_as_they_claim(case):
    covered = intervals.coverage(case, 150, true_scores=1_000_000)
    assert min(covered.values()) >= 0.88, covered
    assert 0.935 <= np.mean(list(covered.values())) <= 0.98, covered


@pytest.mark.parametrize("clustered", [False, True])
def test_sound_models_seldom_raise_a_finding(clustered):
    rng = np.random.default_rng(3)
    samples = (
        alarms.clustered(300, rng) if clustered else alarms.sound(COMMON, 1000, rng, weighted=False)
        for _ in range(60)
    )
    raised = Counter(rule for sample in samples for rule in alarms.raised(sample) if rule in alarms.RULES)
    assert max(raised.values(), default=0) <= 7, raised


@pytest.mark.parametrize("rule", alarms.RULES)
def test_a_planted_fault_is_found(rule):
    rng = np.random.default_rng(4)
    assert sum(rule in alarms.raised(alarms.planted(rule, 2000, rng)) for _ in range(10)) >= 8
