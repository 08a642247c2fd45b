"""Put 95% intervals around values."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from msgspec.structs import replace

from reportgen.arrays import Floats, Integers
from reportgen.evaluation import Estimate
from reportgen.metrics.numerics import ratio, sigmoid
from reportgen.metrics.variance import LEAST_DF, TAIL, Errors, Z, t_quantile
from reportgen.metrics.weights import Weights

EXACT = "Clopper–Pearson"
NEEDS_ROWS = "allowing for clusters takes sums by cluster that are not at hand for it"
TOO_FEW_CLUSTERS = "there are too few clusters to tell how much it would vary"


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
        se=float(se) if se is not None and math.isfinite(se) else None,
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
    reach = se * t_quantile(rows - 1)
    return between(value, max(value - reach, within[0]), min(value + reach, within[1]), method, se=se)


def rescaled(estimate: Estimate, scale: float, shift: float = 0) -> Estimate:
    """The estimate of scale × value + shift, for a positive scale."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return estimate if estimate.value is None else point(scale * estimate.value + shift)
    value, low, high = (scale * each + shift for each in (estimate.value, estimate.low, estimate.high))
    se = None if estimate.se is None else scale * estimate.se
    return between(value, low, high, estimate.method or "", se=se)


def on_logit_scale(
    value: float, se: float, method: str, *, rows: float, bias: tuple[float, float] = (0, 0)
) -> Estimate:
    """For a value from 0 to 1 that runs high: `lean` lowers the centre of each bound.

    Where the data show no spread, it is bounded as a share of `rows`.
    """
    value = min(max(value, 0.0), 1.0)
    if not (1e-12 < value < 1 - 1e-12 and se > 1e-12):
        low, high = exact_bounds(np.array([value]), np.array([rows]))
        return between(value, low[0], high[0], f"{EXACT} on the smaller class", se=se)
    reach = Z * se / (value * (1 - value))
    centres = np.maximum(value - np.array(bias), 1e-12)
    low, high = sigmoid(np.log(centres / (1 - centres)) + np.array([-reach, reach]))
    return between(value, float(low), float(high), method, se=se)


def effective_rows(hits: Floats, misses: Floats, hit_w2: Floats, miss_w2: Floats) -> Floats:
    """How many plain rows would give this proportion the same variance (Korn and Graubard 1998).

    Kish's formula, the fallback at 0% and 100%, is far off when weights depend on the class.
    """
    total = hits + misses
    share = ratio(hits, total)
    rest = ratio(misses, total)
    spread = hit_w2 * rest**2 + miss_w2 * share**2
    kish = ratio(total**2, hit_w2 + miss_w2)
    return np.where(spread > 0, ratio(hits * misses, spread), kish)


def _beta_quantile(a: Floats, b: Floats, level: float) -> Floats:
    # With counts in the hundreds of billions SciPy's search fails, and the normal curve is as exact.
    is_normal = np.minimum(a, b) > 1e9
    mean = a / (a + b)
    by_normal = mean + scipy.special.ndtri(level) * np.sqrt(mean * (1 - mean) / (a + b))
    return np.where(is_normal, by_normal, scipy.special.betaincinv(np.where(is_normal, 1, a), b, level))


def _clopper_pearson(hits: Floats, misses: Floats) -> tuple[Floats, Floats]:
    """Clopper and Pearson (1934)."""
    low = np.where(hits > 0, _beta_quantile(np.maximum(hits, 1e-9), misses + 1, TAIL), 0.0)
    high = np.where(misses > 0, _beta_quantile(hits + 1, np.maximum(misses, 1e-9), 1 - TAIL), 1.0)
    return low, high


def exact_bounds(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    return _clopper_pearson(share * rows, (1 - share) * rows)


def wilson_bounds(share: Floats, rows: float) -> tuple[Floats, Floats]:
    """Wilson (1927)."""
    centre = share + Z * Z / (2 * rows)
    reach = Z * np.sqrt(np.maximum(share * (1 - share), 0) / rows + (Z / (2 * rows)) ** 2)
    shrink = 1 + Z * Z / rows
    return np.clip((centre - reach) / shrink, 0, share), np.clip((centre + reach) / shrink, share, 1)


def _weighted_bounds(sum_w: Floats, sum_w2: Floats, unseen: Floats) -> tuple[Floats, Floats]:
    """Clopper–Pearson with the hits and the misses, along the first axis, each at its own effective size.

    A lower bound allows for one more miss, so it must know what a miss weighs, even if none was seen.
    """
    units = np.where((sum_w > 0) & (sum_w2 > 0), ratio(sum_w2, sum_w), unseen)
    low, high = _clopper_pearson(*(sum_w / units))
    miss_in_hits = units[1] / units[0]
    return ratio(low, low + (1 - low) * miss_in_hits), ratio(high, high + (1 - high) * miss_in_hits)


def proportions(
    hits: Floats,
    misses: Floats,
    hit_w2: Floats,
    miss_w2: Floats,
    *,
    if_empty: str = "there are no rows",
    unseen: Floats | None = None,
) -> list[Estimate]:
    """`unseen` is what a hit, and a miss, would weigh where there is none; by default, as the others do."""
    share = ratio(hits, hits + misses)
    se = np.sqrt(share * (1 - share) / effective_rows(hits, misses, hit_w2, miss_w2))
    typical = ratio(hit_w2 + miss_w2, hits + misses)
    typical = np.where(typical > 0, typical, np.nan)
    bounds = _weighted_bounds(
        np.array([hits, misses]),
        np.array([hit_w2, miss_w2]),
        typical if unseen is None else np.where(unseen > 0, unseen, typical),
    )
    return [
        undefined(if_empty) if math.isnan(value) else between(value, low, high, EXACT, se=spread)
        for value, low, high, spread in np.column_stack([share, *bounds, se]).tolist()
    ]


def proportion(
    hits: float,
    misses: float,
    hit_w2: float,
    miss_w2: float,
    *,
    if_empty: str = "there are no rows",
) -> Estimate:
    sum_w, sum_w2 = np.array([[hits], [misses]]), np.array([[hit_w2], [miss_w2]])
    # A part found by subtracting fractional weights may be rounding error in place of 0.
    is_real = (sum_w > 1e-13 * sum_w.sum()) & (sum_w2 > 0)
    return proportions(*(sum_w * is_real), *(sum_w2 * is_real), if_empty=if_empty)[0]


def ratio_of_rates(rate: Estimate, other: Estimate) -> Estimate:
    """Its bounds are recovered from the two rates' own, on the log scale (Zou and Donner 2008)."""
    if rate.value is None or not other.value:
        return undefined("the rate of the largest slice is 0")
    value, method = rate.value / other.value, "from the two rates’ exact intervals (MOVER)"
    if rate.low is None or rate.high is None or not other.low or other.high is None:
        return point(value)
    if not rate.low:
        return between(value, 0, rate.high / other.low, method)
    down = math.hypot(math.log(rate.value / rate.low), math.log(other.high / other.value))
    up = math.hypot(math.log(rate.high / rate.value), math.log(other.value / other.low))
    return between(value, value / math.exp(down), value * math.exp(min(up, 50)), method)


def korn_graubard_rows(share: float, errors: Errors) -> float:
    """The plain rows that a proportion of clustered rows is worth: at the least, its clusters."""
    clusters = errors.df + 1
    if errors.df < 1 or errors.se < 1e-12 or not 0 < share < 1:
        return clusters
    return max(clusters, share * (1 - share) * (Z / t_quantile(errors.df) / errors.se) ** 2)


def _sandwich_bounds(value: float, errors: Errors, within: tuple[float, float]) -> tuple[float, float] | None:
    """On the scale that keeps them within the measure's range: logit, log or its own."""
    (low, high), reach = within, errors.se * t_quantile(errors.df)
    if math.isfinite(low) and math.isfinite(high):
        share = min(max((value - low) / (high - low), 0), 1)
        found = on_logit_scale(share, reach / Z / (high - low), "", rows=errors.df + 1)
        assert found.low is not None and found.high is not None
        return low + (high - low) * found.low, low + (high - low) * found.high
    if reach <= 1e-12 * abs(value):
        return None
    if low == 0 and value > 0:
        factor = math.exp(min(reach / value, 50))
        return value / factor, value * factor
    return max(value - reach, low), min(value + reach, high)


def widened(plain: Estimate, bounds: tuple[float, float], method: str, se: float | None) -> Estimate:
    """To take in these bounds too. A bound that was open stays so."""
    assert plain.value is not None
    low = -math.inf if plain.low is None else min(plain.low, bounds[0])
    high = math.inf if plain.high is None else max(plain.high, bounds[1])
    return between(plain.value, low, high, method, se=se, reason=plain.reason)


def without_interval(plain: Estimate, why: str) -> Estimate:
    reason = "; ".join(filter(None, [plain.reason, f"it has no interval, as {why}"]))
    return replace(plain, low=None, high=None, se=None, method=None, reason=reason)


def by_sandwich(plain: Estimate, errors: Errors, within: tuple[float, float], method: str) -> Estimate:
    assert plain.value is not None
    bounds = _sandwich_bounds(plain.value, errors._replace(df=max(errors.df, 1)), within)
    return plain if bounds is None else widened(plain, bounds, method, errors.se)


def by_cluster(
    plain: Estimate, errors: Errors | None, within: tuple[float, float], is_proportion: bool
) -> Estimate:
    """The interval of clustered rows, which is never narrower than that of independent ones."""
    assert plain.value is not None
    if errors is None:
        return without_interval(plain, NEEDS_ROWS)
    if errors.df < LEAST_DF:
        return without_interval(plain, TOO_FEW_CLUSTERS)
    if is_proportion:
        low, high = exact_bounds(np.array(plain.value), np.array(korn_graubard_rows(plain.value, errors)))
        return widened(plain, (float(low), float(high)), "Korn–Graubard, by cluster", errors.se)
    found = by_sandwich(plain, errors, within, "sandwich variance by cluster, Student’s t")
    return without_interval(plain, "it does not vary among these clusters") if found is plain else found


@dataclass(frozen=True)
class Moments:
    """Sums of a value v over the rows of each true class, enough for its mean and that mean's variance."""

    sum_w: Floats
    sum_w2: Floats
    sum_wv: Floats
    sum_w2v: Floats
    sum_w2v2: Floats

    @classmethod
    def of(cls, values: Floats, truth: Integers, classes: int, weights: Weights) -> "Moments":
        return cls(
            *weights.totals(truth, classes),
            *weights.totals(truth, classes, values),
            weights.totals(truth, classes, values * values)[1],
        )

    @property
    def mean(self) -> float:
        return float(self.sum_wv.sum() / self.sum_w.sum())

    @property
    def effective(self) -> float:
        return float(self.sum_w.sum() ** 2 / self.sum_w2.sum())

    def standard_error(self, centre: Floats | float) -> float:
        """Of the mean of v − centre, where the centre may differ by class and that mean is 0."""
        spread = float((self.sum_w2v2 - 2 * centre * self.sum_w2v + centre**2 * self.sum_w2).sum())
        rows = self.effective
        return math.sqrt(max(spread, 0) * rows / max(rows - 1, 1e-9)) / float(self.sum_w.sum())

    def estimate(self, within: tuple[float, float] = (-math.inf, math.inf)) -> Estimate:
        return normal(
            self.mean,
            self.standard_error(self.mean),
            "t interval of a mean",
            within=within,
            rows=self.effective,
        )
