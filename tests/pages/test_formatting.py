"""Rounding never shows a false 0 or 1, and steps are round."""

import pytest

from reportgen.formatting import number, round_step


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.7754, "0.775"), (0.99996, "0.99996"), (1 - 1e-15, "1.000"), (0.00012, "0.00012"), (-0.25, "−0.250")],
)
def test_number(value, text):
    assert number(value) == text


@pytest.mark.parametrize(
    ("span", "most", "step"),
    [(1, 5, (2, -1)), (1, 40, (2.5, -2)), (1.01, 4, (5, -1)), (300, 5, (10, 1)), (0.1 + 0.2, 3, (1, -1))],
)
def test_round_step(span, most, step):
    assert round_step(span, most) == step
