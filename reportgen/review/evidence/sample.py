"""What the rows themselves are like, whatever the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.evaluation import Costs, Rows
from reportgen.lazy import lazy
from reportgen.measure.results import Measured, MeasuredModel, Sizes
from reportgen.model_options import ThresholdRule
from reportgen.predictions import SliceLoss
from reportgen.review.cutoffs import FEW, IMBALANCE, MANY_LEFT_OUT, MOST_UNSCORED, RARE, TOO_FEW


class Loss(NamedTuple):
    """The class, or else the slice, that lost the most rows because one model did not answer them."""

    label: str | None
    """Null for a slice, and for rows of a class that is not even known without them."""
    share: float
    unscored: bool
    """For want of scores, as opposed to --unanswered skip."""
    slice: SliceLoss | None = None


@dataclass(frozen=True)
class Sample:
    measured: Measured
    threshold_stated: bool
    """For some model. If not, a threshold in the settings is only the default, spelt out."""

    def stated_threshold(self, model: str) -> float | ThresholdRule | None:
        return self.measured.problem.settings.threshold_of(model) if self.threshold_stated else None

    @property
    def rows(self) -> Rows:
        return self.measured.rows

    @property
    def costs(self) -> Costs | None:
        return self.measured.costs

    @property
    def classes(self) -> Sequence[str]:
        return self.measured.problem.classes

    @lazy
    def positive(self) -> str | None:
        index = self.measured.problem.positive
        return None if index is None else self.classes[index]

    @lazy
    def is_binary(self) -> bool:
        return self.positive is not None

    @lazy
    def sizes(self) -> Mapping[str, float]:
        """Of the classes that occur."""
        return {
            label: size
            for label, size in zip(self.classes, self.measured.class_sizes.tolist(), strict=True)
            if size
        }

    @lazy
    def shares(self) -> Mapping[str, float]:
        total = sum(self.sizes.values())
        return {label: size / total for label, size in self.sizes.items()}

    @lazy
    def effective(self) -> Mapping[str, float]:
        return dict(zip(self.classes, self.measured.models[0].sizes.by_class.tolist(), strict=True))

    @property
    def is_weighted(self) -> bool:
        return self.measured.problem.settings.weight is not None or self.rows.sample_prevalence is not None

    @property
    def unit(self) -> str:
        """What an effective size counts."""
        if self.rows.clusters is not None:
            return "effective cluster"
        return "effective row" if self.is_weighted else "row"

    @property
    def has_one_class(self) -> bool:
        return len(self.sizes) < 2

    @property
    def commonest(self) -> str:
        return max(self.shares, key=self.shares.__getitem__)

    @property
    def rarest(self) -> str:
        return min(self.shares, key=self.shares.__getitem__)

    @property
    def is_imbalanced(self) -> bool:
        return self.shares[self.commonest] > IMBALANCE * self.shares[self.rarest] * (1 + 1e-9)

    @property
    def prevalence(self) -> float:
        """Of two classes."""
        return self.shares.get(self.positive, 0.0) if self.positive is not None else float("nan")

    @property
    def is_rare(self) -> bool:
        return 0 < round(self.prevalence, 12) < RARE

    @property
    def is_too_small(self) -> bool:
        return self.too_few_to_test(self.measured.models[0].sizes)

    def too_few_to_test(self, sizes: Sizes) -> bool:
        return round(float(sizes.by_class.min()) if self.is_binary else sizes.total) < TOO_FEW

    def is_small(self, sizes: Sizes) -> bool:
        """Of a slice."""
        return self.too_few_to_test(sizes) or float(sizes.by_class.sum()) < FEW - 1e-6

    @lazy
    def flawless_cost(self) -> float:
        """Per row."""
        prices = [] if self.costs is None else self.costs.prices
        return sum(
            each.cost * self.shares.get(each.truth, 0) for each in prices if each.predicted == each.truth
        )

    def loss(self, model: MeasuredModel) -> Loss | None:
        """Null unless it is enough to flatter the model."""
        if (coverage := model.coverage) is None:
            return None
        totals = np.append(coverage.total[:-1], coverage.total.sum())
        for lost, unscored in ((coverage.unscored, True), (coverage.unscored + coverage.skipped, False)):
            shares = (lost / np.where(totals > 0, totals, 1)).round(12)
            if shares[worst := int(shares.argmax())] > MOST_UNSCORED:
                return Loss([*self.classes, None][worst], float(shares[worst]), unscored)
        # Too few to show in any class, they can still be all that is known of a small slice.
        deserted = [each for each in coverage.slices if each.lost >= max(TOO_FEW, MANY_LEFT_OUT * each.rows)]
        if most := max(deserted, key=lambda each: each.lost / each.rows, default=None):
            return Loss(None, most.lost / most.rows, unscored=not coverage.skipped.any(), slice=most)
        return None

    @lazy
    def is_selected(self) -> bool:
        """Some model's silence chose which rows are judged, and all models are judged on those."""
        return any(map(self.loss, self.measured.models))
