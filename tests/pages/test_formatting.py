"""Rounding never shows a false 0 or 1."""

import pytest

from reportgen.formatting import number


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.7754, "0.775"), (0.99996, "0.99996"), (1 - 1e-15, "1.000"), (0.00012, "0.00012"), (-0.25, "−0.250")],
)
def test_number(value, text):
    assert number(value) == text
