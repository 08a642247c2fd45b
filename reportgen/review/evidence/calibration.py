"""Whether the probabilities hold: overall, in their spread, and in each band, class and slice."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reportgen.evaluation import Metrics
from reportgen.lazy import lazy
from reportgen.measure.comparison import no_skill
from reportgen.measure.results import Calibration, Column, MeasuredModel, MeasuredSlice
from reportgen.metrics.bands import Band
from reportgen.metrics.significance import on_few_clusters
from reportgen.review import cutoffs
from reportgen.review.evidence.sample import Sample
from reportgen.review.known import Known, beyond, known


class Place(NamedTuple):
    """One slice."""

    column: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Fault:
    """A gap that is both clear and large enough to matter."""

    kind: Literal["level", "slope", "band"]
    band: Band
    slope: Known | None = None
    label: str | None = None
    """Of a class among many."""
    place: Place | None = None
    is_local: bool = False
    """Of a slice: it is not merely the whole model's fault seen again."""

    @property
    def is_far(self) -> bool:
        if self.slope is not None:
            return self.is_local and beyond(self.slope.value, cutoffs.FAR_FACTOR)
        return is_far(self.band)

    @property
    def metric(self) -> str:
        return "observed_expected_ratio" if self.slope is None else "calibration_slope"


def rarer_ratio(observed: float, expected: float) -> float:
    """Observed over expected for the rarer outcome, so that either may be called positive."""
    observed, expected = (observed, expected) if expected <= 0.5 else (1 - observed, 1 - expected)
    return observed / expected if expected > 0 else math.inf if observed > 0 else 1


def _is_off(band: Band, factor: float, gap: float) -> bool:
    return abs(band.observed - band.expected) >= gap or beyond(
        rarer_ratio(band.observed, band.expected), factor
    )


def is_far(band: Band) -> bool:
    return _is_off(band, cutoffs.FAR_FACTOR, cutoffs.FAR_GAP)


def _is_clear(band: Band, level: float) -> bool:
    return (p_value := band.p_value) is not None and p_value < level


def _level_is_off(band: Band, level: float, gap: float = cutoffs.FAR_GAP) -> bool:
    return _is_off(band, cutoffs.OFF_FACTOR, gap) and _is_clear(band, level)


def _bands_off(each: Calibration, level: float) -> list[Fault]:
    """The widest gap first."""
    tested = [*each.bands, *each.tails]
    off = [band for band in tested if is_far(band) and _is_clear(band, level / len(tested))]
    off.sort(key=lambda band: -abs(band.observed - band.expected))
    return [Fault(kind="band", band=band, label=each.label) for band in off]


def _beyond_the_whole(band: Band, whole: Band, level: float) -> bool:
    """The slice is still off, the same way, once its odds are moved as those of all the rows would be."""
    if not (0 < whole.expected < 1 and 0 < whole.observed < 1):
        return False
    shift = whole.observed / (1 - whole.observed) * (1 - whole.expected) / whole.expected
    moved = band._replace(expected=band.expected * shift / (band.expected * shift + 1 - band.expected))
    same_way = (band.observed - band.expected) * (band.observed - moved.expected) > 0
    return same_way and _level_is_off(moved, level)


def slope_differs(slope: Known, null: float, band: Band, level: float, factor: float) -> bool:
    rarer = 0 if band.effective is None else band.effective * min(band.observed, 1 - band.observed)
    if rarer < cutoffs.TOO_FEW / 2:
        return False
    # The slope's standard error rests on the rows of the rarer outcome, and is only as sure as they are many.
    is_clear = on_few_clusters(slope.p_value(null), min(band.df, rarer)) < level
    return is_clear and (null <= 0 or beyond(slope.value / null, factor))


@dataclass(frozen=True)
class Calibrated:
    """Only of a model with probabilities."""

    model: MeasuredModel
    sample: Sample

    @property
    def metrics(self) -> Metrics:
        return self.model.record.top_label_metrics or self.model.metrics

    @property
    def whole(self) -> Band:
        return self.model.calibration[0].whole

    @lazy
    def slope(self) -> Known | None:
        return known(self.metrics, "calibration_slope")

    @lazy
    def ratio(self) -> Known | None:
        """Observed over expected, of the rarer outcome."""
        if (found := known(self.metrics, "observed_expected_ratio")) is None:
            return None
        if self.whole.expected <= 0.5:
            return found
        if self.whole.expected >= 1:
            return None
        value, high, low = ((1 - each * self.whole.expected) / (1 - self.whole.expected) for each in found)
        return Known(max(value, 0), max(low, 0), high)

    @lazy
    def overall(self) -> list[Fault]:
        level, faults = cutoffs.CALIBRATION_LEVEL, []
        if _level_is_off(self.whole, level, cutoffs.OFF_OVERALL_GAP):
            faults.append(Fault(kind="level", band=self.whole))
        if self.slope and slope_differs(self.slope, 1, self.whole, level, cutoffs.OFF_FACTOR):
            faults.append(Fault(kind="slope", band=self.whole, slope=self.slope))
        return faults

    @lazy
    def in_bands(self) -> list[Fault]:
        return _bands_off(self.model.calibration[0], cutoffs.CALIBRATION_LEVEL)

    @lazy
    def in_classes(self) -> list[Fault]:
        classes, faults = self.model.calibration[1:], []
        for each in classes:
            level = cutoffs.CALIBRATION_LEVEL / len(classes) / 2
            if _level_is_off(each.whole, level):
                faults.append(Fault(kind="level", band=each.whole, label=each.label))
            faults += _bands_off(each, level)
        return _widest_first(faults)

    @lazy
    def in_slices(self) -> list[Fault]:
        # Slices of one class each were cut by the outcome, which no calibration survives.
        columns = [
            each for each in self.model.columns if any((own.class_sizes > 0).sum() > 1 for own in each.slices)
        ]
        tests = sum(len(own.calibration) + 1 for each in columns if each.slices[1:] for own in each.slices)
        level = cutoffs.CALIBRATION_LEVEL / max(tests, 1)
        return _widest_first(
            [fault for each in columns if each.slices[1:] for fault in self._in_column(each, level)]
        )

    def _in_column(self, column: Column, level: float) -> Iterator[Fault]:
        wholes = {each.label: each.whole for each in self.model.calibration}
        off_everywhere = {each.label for each in (*self.overall, *self.in_classes) if each.kind == "level"}
        for own, record in zip(column.slices, column.records, strict=True):
            place = Place(column.name, record.value)
            for label, band, *_ in own.calibration:
                if _level_is_off(band, level):
                    is_local = label not in off_everywhere or _beyond_the_whole(band, wholes[label], level)
                    yield Fault(kind="level", band=band, label=label, place=place, is_local=is_local)
            if fault := self.slope_fault(own, place, level):
                yield fault

    def slope_fault(self, own: MeasuredSlice, place: Place, level: float) -> Fault | None:
        slope, band = known(own.metrics, "calibration_slope"), own.calibration[0].whole
        if slope is None or not slope_differs(slope, 1, band, level, cutoffs.BELIEVABLE_FACTOR):
            return None
        shared = next((each.slope.value for each in self.overall if each.slope), None)
        is_local = shared is None or (
            (slope.value - 1) * (slope.value - shared) > 0
            and slope_differs(slope, shared, band, level, cutoffs.BELIEVABLE_FACTOR)
        )
        return Fault(kind="slope", band=band, slope=slope, place=place, is_local=is_local)

    @lazy
    def faults(self) -> list[Fault]:
        """The most telling of each kind, without those that only repeat a fault of the whole."""
        found = [*self.overall, *self.in_bands[:1], *self.in_classes[:1]]
        found += [each for each in self.in_slices if each.is_local][:1]
        if self.is_grave and self.model.recalibration_gain is not None and not self._is_costly:
            found.sort(key=lambda fault: not fault.is_far)
        return found

    @property
    def differs_by_slice(self) -> bool:
        return any(each.place for each in self.faults)

    @property
    def _is_costly(self) -> bool:
        gain = self.model.recalibration_gain
        return bool(self.overall or self.in_bands) and gain is not None and gain >= cutoffs.GAIN_THAT_MATTERS

    @property
    def is_grave(self) -> bool:
        local = (each for each in self.in_slices if each.is_local)
        return self._is_costly or any(
            each.is_far for each in (*self.overall, *self.in_bands, *self.in_classes, *local)
        )

    @property
    def is_shown_sound(self) -> bool:
        """Finding no fault is not enough: the intervals must rule out a large one."""
        bounded = (
            each is not None and each.within(cutoffs.BELIEVABLE_FACTOR) for each in (self.ratio, self.slope)
        )
        return all(bounded) and not self.sample.is_too_small

    @lazy
    def sure_mistakes(self) -> tuple[float, float] | None:
        """The log loss and that of guessing, where errors at exactly 0 or 1 make the first the worse."""
        loss, skill = known(self.model.metrics, "log_loss"), known(self.model.metrics, "brier_skill")
        guess = no_skill("log_loss", self.model)
        if loss is None or skill is None or guess is None or loss.value <= guess or skill.low <= 0:
            return None
        return loss.value, guess


def _widest_first(faults: Sequence[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda each: (not each.is_far, -abs(each.band.observed - each.band.expected)))
