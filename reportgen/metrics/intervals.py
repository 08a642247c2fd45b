"""Values and their spread in, 95% `Estimate`s out."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate
from reportgen.metrics.measure import ratio
from reportgen.metrics.numerics import sigmoid
from reportgen.metrics.weights import Weights

TAIL = 0.025
Z = 1.959963984540054
EXACT = "Clopper–Pearson"


def undefined(reason: str) -> Estimate:
    return Estimate(value=None, reason=reason)


def point(value: float, *, method: str | None = None, reason: str | None = None) -> Estimate:
    return Estimate(value=float(value), method=method, reason=reason)


def between(
    value: float, low: float, high: float, method: str, *, se: float | None = None, reason: str | None = None
) -> Estimate:
    """An interval always holds its value. A bound that is infinite or unknown is null."""
    return Estimate(
        value=float(value),
        low=float(min(low, value)) if math.isfinite(low) else None,
        high=float(max(high, value)) if math.isfinite(high) else None,
        se=None if se is None else float(se),
        method=method,
        reason=reason,
    )


def normal(
    value: float,
    se: float,
    method: str,
    *,
    within: tuple[float, float] = (-math.inf, math.inf),
    rows: float = math.inf,
) -> Estimate:
    """With `rows`, Student's t takes the place of the normal quantile."""
    if rows < 1.5:
        return point(value)
    reach = se * (Z if math.isinf(rows) else float(special.stdtrit(rows - 1, 1 - TAIL)))
    return between(value, max(value - reach, within[0]), min(value + reach, within[1]), method, se=se)


def rescaled(estimate: Estimate, scale: float, shift: float = 0) -> Estimate:
    """The estimate of scale × value + shift, for a positive scale."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return estimate if estimate.value is None else point(scale * estimate.value + shift)
    value, low, high = (scale * each + shift for each in (estimate.value, estimate.low, estimate.high))
    se = None if estimate.se is None else scale * estimate.se
    return between(value, low, high, estimate.method or "", se=se)


def on_logit_scale(
    value: float, se: float, method: str, *, rows: float, lean: tuple[float, float] = (0, 0)
) -> Estimate:
    """For a value from 0 to 1 that runs high: `lean` lowers the centre of each bound.

    Where the data show no spread, it is bounded as a share of `rows`.
    """
    value = min(max(value, 0.0), 1.0)
    if not (1e-12 < value < 1 - 1e-12 and se > 1e-12):
        low, high = exact_bounds(np.array([value]), np.array([rows]))
        return between(value, low[0], high[0], f"{EXACT} on the smaller class", se=se)
    reach = Z * se / (value * (1 - value))
    centres = np.maximum(value - np.array(lean), 1e-12)
    low, high = sigmoid(np.log(centres / (1 - centres)) + np.array([-reach, reach]))
    return between(value, float(low), float(high), method, se=se)


def effective_rows(hits: Floats, misses: Floats, hit_squares: Floats, miss_squares: Floats) -> Floats:
    """How many plain rows would give this proportion the same variance (Korn and Graubard).

    Kish's formula, the fallback at 0% and 100%, is far off when weights depend on the class.
    """
    total = hits + misses
    share = ratio(hits, total)
    rest = ratio(misses, total)
    spread = hit_squares * rest**2 + miss_squares * share**2
    kish = ratio(total**2, hit_squares + miss_squares)
    return np.where(spread > 0, ratio(hits * misses, spread), kish)


def _beta_quantile(a: Floats, b: Floats, level: float) -> Floats:
    # With counts in the hundreds of billions SciPy's search fails, and the normal curve is as exact.
    is_normal = np.minimum(a, b) > 1e9
    mean = a / (a + b)
    by_normal = mean + special.ndtri(level) * np.sqrt(mean * (1 - mean) / (a + b))
    return np.where(is_normal, by_normal, special.betaincinv(np.where(is_normal, 1, a), b, level))


def _clopper_pearson(hits: Floats, misses: Floats) -> tuple[Floats, Floats]:
    low = np.where(hits > 0, _beta_quantile(np.maximum(hits, 1e-9), misses + 1, TAIL), 0.0)
    high = np.where(misses > 0, _beta_quantile(hits + 1, np.maximum(misses, 1e-9), 1 - TAIL), 1.0)
    return low, high


def exact_bounds(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    return _clopper_pearson(share * rows, (1 - share) * rows)


def wilson_bounds(share: Floats, rows: float) -> tuple[Floats, Floats]:
    centre = share + Z * Z / (2 * rows)
    reach = Z * np.sqrt(np.maximum(share * (1 - share), 0) / rows + (Z / (2 * rows)) ** 2)
    shrink = 1 + Z * Z / rows
    return np.clip((centre - reach) / shrink, 0, share), np.clip((centre + reach) / shrink, share, 1)


def _weighted_bounds(amounts: Floats, squares: Floats, unseen: Floats) -> tuple[Floats, Floats]:
    """Clopper–Pearson with the hits and the misses, along the first axis, each at its own effective size.

    A lower bound allows for one more miss, so it must know what a miss weighs, even if none was seen.
    """
    units = np.where((amounts > 0) & (squares > 0), ratio(squares, amounts), unseen)
    low, high = _clopper_pearson(*(amounts / units))
    miss_in_hits = units[1] / units[0]
    return ratio(low, low + (1 - low) * miss_in_hits), ratio(high, high + (1 - high) * miss_in_hits)


def proportions(
    hits: Floats,
    misses: Floats,
    hit_squares: Floats,
    miss_squares: Floats,
    *,
    if_empty: str = "there are no rows",
    unseen: Floats | None = None,
) -> list[Estimate]:
    """`unseen` is what a hit, and a miss, would weigh where there is none; by default, as the others do."""
    share = ratio(hits, hits + misses)
    se = np.sqrt(share * (1 - share) / effective_rows(hits, misses, hit_squares, miss_squares))
    typical = ratio(hit_squares + miss_squares, hits + misses)
    bounds = _weighted_bounds(
        np.array([hits, misses]),
        np.array([hit_squares, miss_squares]),
        np.where(typical > 0, typical, np.nan) if unseen is None else np.where(unseen > 0, unseen, typical),
    )
    return [
        undefined(if_empty) if math.isnan(value) else between(value, low, high, EXACT, se=spread)
        for value, low, high, spread in np.column_stack([share, *bounds, se]).tolist()
    ]


def proportion(
    hits: float,
    misses: float,
    hit_squares: float,
    miss_squares: float,
    *,
    if_empty: str = "there are no rows",
) -> Estimate:
    amounts, squares = np.array([[hits], [misses]]), np.array([[hit_squares], [miss_squares]])
    # A part found by subtracting fractional weights may be rounding error in place of 0.
    is_real = (amounts > 1e-13 * amounts.sum()) & (squares > 0)
    return proportions(*(amounts * is_real), *(squares * is_real), if_empty=if_empty)[0]


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


@dataclass(frozen=True)
class Moments:
    """Sums of a value v over the rows of each true class, enough for its mean and that mean's variance."""

    amount: Floats
    square: Floats
    amount_v: Floats
    square_v: Floats
    square_vv: Floats

    @classmethod
    def of(cls, values: Floats, truth: Integers, classes: int, weights: Weights) -> "Moments":
        return cls(
            *weights.totals(truth, classes),
            *weights.totals(truth, classes, values),
            weights.totals(truth, classes, values * values)[1],
        )

    @property
    def mean(self) -> float:
        return float(self.amount_v.sum() / self.amount.sum())

    @property
    def effective(self) -> float:
        return float(self.amount.sum() ** 2 / self.square.sum())

    def standard_error(self, centre: Floats | float) -> float:
        """Of the mean of v − centre, where the centre may differ by class and that mean is 0."""
        spread = float((self.square_vv - 2 * centre * self.square_v + centre**2 * self.square).sum())
        rows = self.effective
        return math.sqrt(max(spread, 0) * rows / max(rows - 1, 1e-9)) / float(self.amount.sum())

    def estimate(self, within: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
        return normal(
            self.mean,
            self.standard_error(self.mean),
            "t interval of a mean",
            within=within,
            rows=self.effective,
        )
