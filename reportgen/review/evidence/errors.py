"""Which errors a model makes, and whether another threshold would make fewer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reportgen.evaluation import BestThreshold, Model
from reportgen.lazy import lazy
from reportgen.metrics.significance import binomial_tail
from reportgen.review import cutoffs
from reportgen.review.evidence.sample import Sample
from reportgen.review.evidence.skill import Skill
from reportgen.review.known import Known, known


class Mistake(NamedTuple):
    share: float
    """Of the true class."""
    truth: str
    predicted: str


class OtherThreshold(NamedTuple):
    """The best one for a goal, and what it would give on other rows."""

    goal: Literal["expected_cost", "youden_j", "accuracy"]
    best: BestThreshold
    now: float
    expected: float
    is_better: bool


class Target(NamedTuple):
    """What a rule held on another sample, and what its threshold gives here."""

    key: str
    wanted: float
    found: Known
    is_missed: bool
    is_far: bool


@dataclass(frozen=True)
class Errors:
    record: Model
    sample: Sample
    skill: Skill

    @lazy
    def recalls(self) -> Mapping[str, float]:
        """Of the classes that occur. Empty without decisions."""
        found = {label: known(self.record.per_class[label], "recall") for label in self.sample.sizes}
        return {label: recall.value for label, recall in found.items() if recall is not None}

    @property
    def weakest_class(self) -> str:
        return min(self.recalls, key=self.recalls.__getitem__)

    @lazy
    def never_predicted(self) -> list[str]:
        predicted = {cell.predicted for cell in self.record.confusion}
        return [label for label in self.recalls if label not in predicted]

    @property
    def neglects_a_class(self) -> bool:
        return bool(self.never_predicted) and not self.skill.even_odds_are_too_high

    @property
    def telling_mistake(self) -> Mistake | None:
        """The first that stands out; else the weakest class's commonest."""
        return next(iter(self.confusions or self.mistakes), None)

    @lazy
    def mistakes(self) -> list[Mistake]:
        """The weakest class's first, then by their share of the true class."""
        found = [
            Mistake(cell.count / self.sample.sizes[cell.truth], cell.truth, cell.predicted)
            for cell in self.record.confusion
            if cell.predicted != cell.truth
        ]
        weakest = self.weakest_class if found else None
        return sorted(found, key=lambda each: (each.truth != weakest, -each.share))

    @lazy
    def confusions(self) -> list[Mistake]:
        """The mistakes that stand out from their class's others, were those to fall evenly."""
        others = len(self.sample.classes) - 1
        if others < 2:
            return []

        def stands_out(mistake: Mistake) -> bool:
            rows, truth = self.sample.effective[mistake.truth], mistake.truth
            lost = 1 - self.recalls[truth] - self.record.unanswered.get(truth, 0) / self.sample.sizes[truth]
            elsewhere = max(lost - mistake.share, 0) / (others - 1)
            p_value = binomial_tail(mistake.share * rows, lost * rows, 1 / others)
            is_clear = p_value < cutoffs.ALPHA / (others * (others + 1))
            return is_clear and mistake.share >= cutoffs.CONFUSED_RATIO * elsewhere

        return [each for each in self.mistakes if each.share >= cutoffs.CONFUSED_SHARE and stands_out(each)]

    @lazy
    def target(self) -> Target | None:
        """Null also for top=, whose number of rows holds for the tuning sample alone."""
        rule, chosen = self.skill.rule, self.record.chosen
        if rule is None or rule.target is None or rule.kind == "top" or not chosen or chosen.sample is None:
            return None
        if (found := known(self.record.metrics, rule.held)) is None:
            return None
        is_floor, wanted = rule.kind in ("recall", "precision"), rule.target
        is_clear = found.high < wanted if is_floor else found.low > wanted
        lower, higher = sorted([found.value, wanted])

        def is_off_by(factor: float) -> bool:
            return is_clear and (higher >= factor * lower or 1 - lower >= factor * (1 - higher))

        return Target(rule.held, wanted, found, is_off_by(cutoffs.OFF_FACTOR), is_off_by(cutoffs.FAR_FACTOR))

    @lazy
    def other_threshold(self) -> OtherThreshold | None:
        """Null where there is no ground for a suggestion: without costs, a stated threshold is the trade."""
        best = {choice.measure: choice for choice in self.record.best_thresholds if choice.cross_fitted}
        if "expected_cost" in best and (cost := known(self.record.metrics, "expected_cost")):
            lowest = _expected(best["expected_cost"], "expected_cost")
            enough = cutoffs.COST_SAVING * (cost.value - self.sample.flawless_cost)
            is_better = lowest < cost.low and cost.value - lowest >= enough
            return OtherThreshold("expected_cost", best["expected_cost"], cost.value, lowest, is_better)
        youden, accuracy = (known(self.record.metrics, key) for key in ("youden_j", "accuracy"))
        if not ("youden_j" in best and youden and accuracy) or self.skill.threshold_is_stated:
            return None
        return self._without_costs(best["youden_j"], youden, accuracy) if self.skill.ranks_well else None

    def _without_costs(self, best: BestThreshold, youden: Known, accuracy: Known) -> OtherThreshold:
        balanced = _expected(best, "youden_j")
        gains = balanced > youden.high and balanced - youden.value >= cutoffs.YOUDEN_GAIN
        if self.skill.even_odds_are_too_high or (gains and min(self.recalls.values()) < cutoffs.LOW_RECALL):
            return OtherThreshold("youden_j", best, youden.value, balanced, is_better=True)
        # A threshold that loses in J gains its accuracy only by moving towards the guess.
        highest, choice = max(
            (
                (_expected(each, "accuracy"), each)
                for each in self.record.best_thresholds
                if _expected(each, "youden_j") >= youden.value
            ),
            key=lambda pair: pair[0],
            default=(accuracy.value, best),
        )
        is_better = highest > accuracy.high and highest - accuracy.value >= cutoffs.ACCURACY_GAIN
        return OtherThreshold("accuracy", choice, accuracy.value, highest, is_better)


def _expected(best: BestThreshold, key: str) -> float:
    value = best.cross_fitted[key]
    assert value is not None, "both classes occur wherever there is a best threshold"
    return value
