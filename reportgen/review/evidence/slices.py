"""Where a model is weak, as opposed to where its rates merely differ."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from reportgen.lazy import lazy
from reportgen.measure.results import Column, Contrast, MeasuredModel
from reportgen.metrics.variance import Z, t_quantile
from reportgen.review import cutoffs
from reportgen.review.evidence.calibration import Calibrated, Fault, Place
from reportgen.review.evidence.sample import Sample
from reportgen.review.known import Known, beyond, known

GRADE_NAME = re.compile(r"grade|rating|band|bucket|decile|quintile|quantile|tier|risk|score", re.IGNORECASE)


class Weakness(NamedTuple):
    place: Place
    seen: Contrast | Fault
    is_serious: bool


class Disparity(NamedTuple):
    place: Place
    largest: str
    rates: Contrast
    ratio: Known | None
    base_rates: Contrast | None
    cause: Literal["base rates", "perhaps base rates", "not base rates", "unknown"]


class Confounding(NamedTuple):
    """The AUC of all the rows owes much to differences between one column's slices."""

    column: str
    pooled: Known
    within: Known
    has_no_skill: bool


class Marks(NamedTuple):
    small: bool
    worse_on: list[str]
    miscalibrated_on: list[str]
    disparate_on: list[str]


def is_cut_from_the_score(column: Column) -> bool:
    """As rating grades are. Sites with a score each can look alike, so only a name tells those apart."""
    ranges = sorted(own.score_range for own in column.slices if own.score_range)
    if len(ranges) < 2 or any(below[1] > above[0] for below, above in pairwise(ranges)):
        return False
    touching = (
        above[0] - below[1] < cutoffs.GRADE_GAP * max(below[1] - below[0], above[1] - above[0])
        for below, above in pairwise(ranges)
    )
    return bool(GRADE_NAME.search(column.name)) or all(touching)


def _shortfall_matters(contrast: Contrast) -> bool:
    doubles_errors = contrast.metric == "balanced_accuracy" and 1 - contrast.value >= 2 * (
        1 - contrast.against
    )
    return contrast.against - contrast.value >= (
        cutoffs.NARROW_GAP if doubles_errors else cutoffs.GAP_THAT_MATTERS
    )


def _rates_differ_enough(contrast: Contrast) -> bool:
    own, other = contrast.value, contrast.against
    if contrast.metric != "detection_prevalence" and abs(own - other) >= cutoffs.GAP_THAT_MATTERS:
        return True
    return any(
        beyond(a / b if b else math.inf, cutoffs.ALIKE) for a, b in ((own, other), (1 - own, 1 - other))
    ) and (abs(own - other) >= cutoffs.NARROW_GAP or own + other < 1)


@dataclass(frozen=True)
class Sliced:
    model: MeasuredModel
    sample: Sample
    calibrated: Calibrated | None

    @lazy
    def columns(self) -> list[Column]:
        return [column for column in self.model.columns if len(column.slices) > 1]

    @lazy
    def ranked_columns(self) -> list[Column]:
        """Within a grade the scores are alike by construction, so their ranking there says nothing."""
        return [column for column in self.columns if not is_cut_from_the_score(column)]

    @property
    def count(self) -> int:
        return sum(len(column.slices) for column in self.columns)

    @property
    def are_all_small(self) -> bool:
        return all(self.sample.is_small(own.sizes) for column in self.columns for own in column.slices)

    @lazy
    def weaknesses(self) -> list[Weakness]:
        """The serious ones first."""
        faults = (
            [] if self.calibrated is None else [each for each in self.calibrated.in_slices if each.is_local]
        )
        found = [*self._ranked_worse(), *(Weakness(each.place, each, True) for each in faults if each.place)]
        return sorted(found, key=lambda each: not each.is_serious)

    def _ranked_worse(self) -> Iterator[Weakness]:
        tests = [(column, at, each) for column in self.ranked_columns for at, each in column.rankings.items()]
        worse = [
            (column, at, contrast)
            for column, at, contrast in tests
            if contrast.p_value < cutoffs.RANKING_LEVEL / len(tests) and _shortfall_matters(contrast)
        ]
        for column, at, contrast in sorted(worse, key=lambda each: each[2].value - each[2].against):
            place, own = Place(column.name, column.records[at].value), column.slices[at]
            is_sound = (
                self.calibrated is not None
                and contrast.metric != "balanced_accuracy"
                and not any(each.place == place for each in self.calibrated.in_slices)
                and not self.calibrated.slope_fault(own, place, cutoffs.ALPHA / len(worse))
                and not self.calibrated.faults
            )
            yield Weakness(place, contrast, is_serious=not is_sound)

    @lazy
    def too_good(self) -> list[tuple[Place, Contrast]]:
        """A leak can reach one source of rows alone."""
        return [
            (Place(column.name, column.records[at].value), contrast)
            for column in self.ranked_columns
            for at, contrast in column.rankings.items()
            if contrast.value >= cutoffs.TOO_GOOD
            and contrast.metric != "roc_auc_macro"
            and contrast.against < cutoffs.ORDINARY_AUC
            and (own := known(column.slices[at].metrics, contrast.metric))
            and own.low > cutoffs.ORDINARY_AUC
        ]

    @lazy
    def disparities(self) -> list[Disparity]:
        """Those that the base rates do not explain come first, and among equals the clearest."""
        tests = [
            (column, at, contrast)
            for column in self.ranked_columns
            for at, contrasts in column.rates.items()
            for contrast in contrasts
            if contrast.metric != "prevalence"
        ]
        found = [
            self._disparity(column, at, contrast)
            for column, at, contrast in tests
            if contrast.p_value < cutoffs.ALPHA / len(tests) and _rates_differ_enough(contrast)
        ]
        return sorted(found, key=lambda each: (each.cause != "not base rates", each.rates.p_value))

    def _disparity(self, column: Column, at: int, rates: Contrast) -> Disparity:
        record, largest = column.records[at], column.records[column.largest].value
        base = next((each for each in column.rates[at] if each.metric == "prevalence"), None)
        cause: Literal["base rates", "perhaps base rates", "not base rates", "unknown"] = "unknown"
        if base is not None:
            # Where the event is commoner, a sound model flags more rows of both classes.
            same_way = (
                base.p_value < cutoffs.ALPHA
                and (base.value - base.against) * (rates.value - rates.against) > 0
            )
            places = {Place(column.name, record.value), Place(column.name, largest)}
            is_weak = any(each.is_serious and each.place in places for each in self.weaknesses)
            is_sound = (
                self.calibrated is not None
                and not self.calibrated.faults
                and not is_weak
                and 0 < base.value < 1
            )
            cause = "not base rates" if not same_way else "base rates" if is_sound else "perhaps base rates"
        return Disparity(
            Place(column.name, record.value), largest, rates, known(record.ratios, rates.metric), base, cause
        )

    @lazy
    def marks(self) -> dict[Place, Marks]:
        marks = {
            Place(column.name, record.value): Marks(self.sample.is_small(own.sizes), [], [], [])
            for column in self.model.columns
            for own, record in zip(column.slices, column.records, strict=True)
        }
        faults = [] if self.calibrated is None else self.calibrated.in_slices
        for place, key in dict.fromkeys((each.place, each.seen.metric) for each in self.weaknesses):
            marks[place].worse_on.append(key)
        for place, key in dict.fromkeys((each.place, each.metric) for each in faults if each.place):
            marks[place].miscalibrated_on.append(key)
        for each in self.disparities:
            marks[each.place].disparate_on.append(each.rates.metric)
        return marks

    @lazy
    def confoundings(self) -> list[Confounding]:
        """The gravest first."""
        found = filter(None, map(self._confounding, self.ranked_columns))
        return sorted(found, key=lambda each: (not each.has_no_skill, each.within.value))

    def _confounding(self, column: Column) -> Confounding | None:
        if column.within is None or (pooled := known(self.model.metrics, column.within.metric)) is None:
            return None
        key, value, se = column.within
        within, reached = (
            Known(value, max(value - Z * se, 0), min(value + Z * se, 1)),
            pooled.value - cutoffs.GAP_THAT_MATTERS,
        )
        aucs = [auc for at in column.rankings if (auc := known(column.slices[at].metrics, key))]
        # The best of many slices is high by chance, by about this share of its interval's reach.
        luck = t_quantile(math.inf, 0.25 / len(aucs)) / Z
        if (
            value > reached
            or within.high >= pooled.value
            or any(a.value - luck * (a.value - a.low) > reached for a in aucs)
        ):
            return None
        level = cutoffs.ALPHA / len(aucs)
        has_skill = any(
            auc.value >= cutoffs.RANKING_AUC and auc.p_value(0.5) < level for auc in [within, *aucs]
        )
        return Confounding(column.name, pooled, within, has_no_skill=not has_skill)
