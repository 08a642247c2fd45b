"""The p-values of the tests that measures, slices and findings share."""

import math

import numpy as np
import scipy


def two_sided(z: float, df: float = math.inf) -> float:
    if math.isinf(df):
        return math.erfc(abs(z) / math.sqrt(2))
    return float(2 * scipy.special.stdtr(df, -abs(z)))


def on_few_clusters(p_value: float, df: float) -> float:
    """A two-sided p-value whose variance was estimated, with Student's t in place of the normal curve."""
    if math.isinf(df):
        return p_value
    return two_sided(float(scipy.special.ndtri(max(p_value, 1e-300) / 2)), df) if df >= 1 else 1.0


def binomial_tail(hits: float, rows: float, share: float) -> float:
    """The chance of this many hits or more. Effective numbers of rows need not be whole."""
    if min(hits, rows - hits) > 1e12 and 0 < share < 1:  # where SciPy's exact tail can be NaN
        return float(scipy.special.ndtr((rows * share - hits) / math.sqrt(rows * share * (1 - share))))
    return float(scipy.special.betainc(hits, max(rows - hits, 0) + 1, share)) if hits > 0 else 1.0


def binomial_test(hits: float, rows: float, share: float) -> float:
    """Exact and two-sided, by doubling the smaller tail."""
    return min(1.0, 2 * binomial_tail(hits, rows, share), 2 * binomial_tail(rows - hits, rows, 1 - share))


def mcnemar(excess: float, variance: float, one_row: float) -> float:
    """That two kinds of discordant row are equally common (McNemar 1947), with the continuity correction."""
    return two_sided(max(abs(excess) - one_row, 0) / math.sqrt(variance)) if variance else 1.0


def rates_differ(rate: float, rows: float, other_rate: float, other_rows: float) -> float:
    """Two-sided, by a continuity-corrected likelihood ratio."""
    if rate < other_rate:
        return rates_differ(other_rate, other_rows, rate, rows)
    total, hits = rows + other_rows, rate * rows + other_rate * other_rows
    expected = np.outer([rows, other_rows], [hits, max(total - hits, 0)]) / total
    excess = rate * rows - expected[0, 0] - 0.5
    if excess <= 0:
        return 1.0
    observed = np.maximum(expected + excess * np.array([[1, -1], [-1, 1]]), 0)
    return two_sided(math.sqrt(max(2 * float(scipy.special.rel_entr(observed, expected).sum()), 0)))
