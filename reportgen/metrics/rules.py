"""Apply a threshold rule to a tally, and find the other thresholds that it might as well have picked."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Integers
from reportgen.metrics import rates
from reportgen.metrics.confusion import Quadrants
from reportgen.metrics.numerics import first_best
from reportgen.metrics.tables import Share
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import goals
from reportgen.metrics.variance import Z
from reportgen.model_options import RuleKind, ThresholdRule
from reportgen.predictions import ModelSpec

HELD_RATES: dict[RuleKind, Share] = {
    "fpr": rates.FPR,
    "recall": rates.RECALL,
    "precision": rates.PRECISION,
    "flagged": rates.SELECTION_RATE,
    "top": rates.SELECTION_RATE,
}
# A sum of weights that meets its target exactly may miss it by this share, through rounding.
ROUNDING = 1e-10


@dataclass(frozen=True)
class Points:
    """What each observed score would give as the threshold, from the one that flags fewest."""

    thresholds: Floats
    """On the user's scale."""
    counts: Quadrants
    counts_w2: Quadrants

    @classmethod
    def of(cls, tally: Tally, spec: ModelSpec) -> "Points":
        scores = np.union1d(tally.positives.scores, tally.negatives.scores)
        thresholds = spec.oriented(scores[np.isfinite(scores)][::-1])
        return cls(thresholds, *tally.at(spec.cuts(thresholds)))

    def share(self, rule: ThresholdRule) -> float:
        """The rule's target as a value of the rate that it holds."""
        assert rule.target is not None
        total = float(self.counts.of_class(0).total)
        return min(rule.target / total, 1) if rule.kind == "top" else rule.target

    def meeting(self, kind: RuleKind, share: float) -> tuple[int, bool]:
        """The rule's pick, and whether it meets the target. If none does, the nearest."""
        held = HELD_RATES[kind].of(self.counts)
        surplus = held - share if kind in ("recall", "precision") else share - held
        (places,) = np.nonzero(surplus >= -ROUNDING * share)
        if not len(places):
            return int(np.nanargmax(surplus)), False
        return int(places[0 if kind == "recall" else -1]), True

    def best(self, rule: ThresholdRule, costs: Quadrants | None) -> int:
        return first_best(goals(costs)[rule.goal](self.counts))

    def nearly_best(self, rule: ThresholdRule, costs: Quadrants | None, cluster_effect: float) -> Integers:
        """The first and the last place that the rows between it and the best do not show to be worse."""
        goal, best = goals(costs)[rule.goal], self.best(rule, costs)
        values, (tp, fp, fn, tn) = goal(self.counts), self.counts.of_class(best)
        step = 1e-7 * (tp + fp + fn + tn)
        by_hit = (goal(Quadrants(tp + step, fp, fn - step, tn)) - values[best]) / step
        by_alarm = (goal(Quadrants(tp, fp + step, fn, tn - step)) - values[best]) / step
        variance = by_hit**2 * self.counts_w2.tp + by_alarm**2 * self.counts_w2.fp
        reach = Z * np.sqrt(cluster_effect * np.abs(variance - variance[best]))
        return np.flatnonzero(values[best] - values <= reach + 1e-13)[[0, -1]]
