"""A quick, seeded part of simulations/thresholds.py. docs/thresholds.md has the full table."""

import pytest
import thresholds


@pytest.mark.parametrize("rule", ["fpr=0.05", "precision=0.5", "cost"])
def test_intervals_allow_for_the_choice_of_threshold(rule):
    found = thresholds.shares(thresholds.CASES[0], rule, 60)
    assert found.pop(("yes", "")) <= 0.05
    assert min(found.values()) >= 0.88, found
