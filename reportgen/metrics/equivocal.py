"""What is gained by making no call on the rows whose score lies near the threshold."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import Curve, Estimate
from reportgen.metrics import curves
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import DecidedRows
from reportgen.metrics.intervals import proportion
from reportgen.metrics.measure import Basis
from reportgen.metrics.tally import Tally
from reportgen.metrics.variance import Errors, leverage
from reportgen.predictions import ModelSpec

# A score on the zone's very edge is inside it, whatever the rounding of threshold ± width.
ZONE_TOLERANCE = 1e-12

Outside = Callable[[Floats], Floats]
"""From zones' widths to four rows: the right and wrong decisions outside them, then their sums of w²."""


def zone_tolerance(spec: ModelSpec) -> float:
    return max(float(np.finfo(spec.precision).eps) / 2, ZONE_TOLERANCE)


def outside_two_sided(tally: Tally, centre: float, *, positives_are_right: bool, tolerance: float) -> Outside:
    """For two classes. The tally's positives are the positive rows, or else the rows decided rightly."""

    def outside(widths: Floats) -> Floats:
        above, below = tally.at(centre + widths + tolerance), tally.at(centre - widths - tolerance)
        parts = []
        for high, low in zip(above, below, strict=True):
            right, wrong = (low.fn, low.tn) if positives_are_right else (low.tn, low.fn)
            parts += [high.tp + right, high.fp + wrong]
        return np.array(parts)

    return outside


def outside_one_sided(correct: Tally, floor: float, *, tolerance: float) -> Outside:
    def outside(widths: Floats) -> Floats:
        counts, counts_w2 = correct.at(floor + widths + tolerance)
        return np.array([counts.tp, counts.fp, counts_w2.tp, counts_w2.fp])

    return outside


@dataclass(frozen=True, kw_only=True)
class Zone(Basis):
    sums: Floats
    """One column of an `Outside`."""
    everything: Confusion
    rows: DecidedRows | None = None
    is_outside: Floats | None = None
    """1 or 0 for each of those rows."""


def reportable_rate(zone: Zone) -> Estimate:
    decided, decided_w2 = zone.sums[:2].sum(), zone.sums[2:].sum()
    return proportion(
        decided, zone.everything.total - decided, decided_w2, zone.everything.sum_w2.sum() - decided_w2
    )


def reportable_rate_errors(zone: Zone) -> Errors | None:
    if zone.rows is None or zone.is_outside is None:
        return None
    total = zone.everything.total
    return zone.rows.design.errors((zone.is_outside - zone.sums[:2].sum() / total) / total)


def reportable_accuracy(zone: Zone) -> Estimate:
    return proportion(*zone.sums, if_empty="every row is in the equivocal zone")


def reportable_accuracy_errors(zone: Zone) -> Errors | None:
    if zone.rows is None or zone.is_outside is None:
        return None
    (design, truth, predicted), decided = zone.rows, zone.sums[:2].sum()
    errors = design.errors(zone.is_outside * ((predicted == truth) - zone.sums[0] / decided) / decided)
    if design.clusters is None:
        return errors
    return errors._replace(df=leverage(design.weights.sums(design.clusters, 0, zone.is_outside))[1])


def equivocal_curve(outside: Outside, widest: float, everything: Confusion) -> Curve:
    shares = np.union1d(np.linspace(0, 1, 51), 1 - np.geomspace(1e-5, 0.02, 16))
    right, wrong = outside(widest * shares)[:2]
    total = everything.total
    right, decided = (
        np.append(everything.sum_w[everything.is_right].sum(), right),
        np.append(total, right + wrong),
    )
    enough = decided >= total / 50  # the last few rows would only add noise
    reported, first = np.unique((decided[enough] / total).round(9), return_index=True)
    return curves.curve(reported, right[enough][first] / decided[enough][first])
