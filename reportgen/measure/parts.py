"""What binary and multiclass models, and their slices, measure alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation import Amount, Cell, Reliability
from reportgen.measure.results import Calibration, Sizes
from reportgen.metrics import bands, curves
from reportgen.metrics.calibration import Forecast, Probabilities
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import Counts, Part
from reportgen.metrics.coverage import Answered
from reportgen.metrics.equivocal import Outside, Zone
from reportgen.metrics.losses import Scoring
from reportgen.metrics.numerics import ratio, sigmoid
from reportgen.metrics.ranking import Ranked
from reportgen.predictions import Coverage


def effective_sizes(part: Part, counts: Counts) -> Sizes:
    confusion, rows = part.confusion, part.decided_rows
    by_class = np.nan_to_num(ratio(confusion.quadrants.positives**2, confusion.quadrants_w2.positives))
    sizes = Sizes(by_class, confusion.total**2 / float(confusion.sum_w2.sum()))
    if (clusters := counts.rows.clusters) is None:
        return sizes
    most = (
        (clusters, clusters) if rows is None else rows.design.effective_sizes(rows.truth, confusion.classes)
    )
    return Sizes(np.minimum(sizes.by_class, most[0]), min(sizes.total, most[1]))


def scoring(part: Part, counts: Counts) -> list[Scoring]:
    if part.losses is None:
        return []
    return [Scoring(clustered=counts.clustered, losses=part.losses, rows=part.loss_rows, gaps=part.loss_gaps)]


def answered(coverage: Coverage | None, part: Part, counts: Counts) -> tuple[Answered, list[Answered]]:
    """Of all the rows, and of each class."""
    sizes = part.confusion.quadrants.positives
    total, lost = np.append(sizes, 0), np.zeros(len(sizes) + 1)
    if coverage is not None:
        total, lost = coverage.total, coverage.unscored + coverage.skipped + coverage.counted_wrong
    if counts.rows.sample_prevalence is not None:
        total, lost = np.append(sizes, 0), np.append(sizes * lost[:-1] / total[:-1], 0)
    return Answered(clustered=False, total=float(total.sum()), unanswered=float(lost.sum())), [
        Answered(clustered=False, total=size, unanswered=own)
        for size, own in zip(total[:-1].tolist(), lost[:-1].tolist(), strict=True)
    ]


def cells(confusion: Confusion, classes: Sequence[str]) -> tuple[list[Cell], dict[str, Amount]]:
    """The answered cells, and by true class the rows without an answer."""
    every = list(
        zip(
            confusion.predicted.tolist(),
            confusion.truth.tolist(),
            curves.amounts(confusion.sum_w),
            strict=True,
        )
    )
    return (
        [
            Cell(predicted=classes[call], truth=classes[truth], count=size)
            for call, truth, size in every
            if call < len(classes)
        ],
        {classes[truth]: size for call, truth, size in every if call == len(classes)},
    )


def calibration_of(basis: Probabilities, label: str | None = None) -> tuple[Calibration, bands.Banded]:
    tested = bands.tested(basis)
    whole = tested.band(0, len(tested.edges) - 1)
    assert whole is not None
    return Calibration(label, whole, list(filter(None, tested.each)), list(tested.tails())), tested


def reliability(bins: bands.Bins, tested: bands.Banded, ranked: Ranked) -> Reliability:
    basis = bins.probabilities
    return Reliability(
        curve=curves.isotonic(
            basis.tally,
            ranked.steps,
            ranked.corners,
            sigmoid if basis.are_logits else np.asarray,
            basis.residual_effect,
        ),
        bands=bins.records,
        histogram=curves.histogram(basis.tally, probabilities=True),
        tested_bands=tested.records(),
    )


def recalibration_gain(forecast: Forecast) -> float | None:
    if (platt := forecast.platt) is None or platt.log_loss_optimism is None:
        return None
    return 1 - (platt.log_loss + platt.log_loss_optimism) / forecast.losses.log_loss.mean


def zone(part: Part, counts: Counts, outside: Outside, width: float, distances: Iterator[Floats]) -> Zone:
    """`distances` yields each row's from the zone's centre, if the rows are at hand."""
    known = next(distances, None) if counts.clustered else None
    return Zone(
        clustered=counts.clustered,
        sums=outside(np.array([width]))[:, 0],
        everything=part.confusion,
        rows=part.decided_rows,
        is_outside=None if known is None else (known >= width).astype(np.float64),
    )
