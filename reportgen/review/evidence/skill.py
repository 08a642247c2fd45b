"""Whether a model does better than guessing, by its ranking, its accuracy or what its errors cost."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.evaluation import Comparison, Model
from reportgen.lazy import lazy
from reportgen.measure.comparison import against_guessing
from reportgen.measure.results import MeasuredModel
from reportgen.model_options import ThresholdRule
from reportgen.review import cutoffs
from reportgen.review.evidence.differences import gain, least_that_matters, outcome_of, recorded
from reportgen.review.evidence.sample import Sample
from reportgen.review.known import Known, known


class Accuracy(NamedTuple):
    own: Known
    guess: float
    p_value: float | None

    @property
    def is_clearly_above(self) -> bool:
        return self.p_value is not None and self.p_value < cutoffs.ALPHA

    @property
    def beats_guess(self) -> bool:
        """With enough rows any sliver is significant, so it must also remove some of the guess's errors."""
        removed = self.own.value - self.guess
        return self.is_clearly_above and removed >= cutoffs.SHARE_THAT_MATTERS * (1 - self.guess)


class Trade(NamedTuple):
    """The decisions against the best fixed one, where costs or a stated threshold price the errors."""

    comparison: Comparison
    own: float
    guess: float
    gain: float
    could_matter: bool
    """The interval still reaches a gain that matters."""


@dataclass(frozen=True)
class Skill:
    model: MeasuredModel
    sample: Sample

    @property
    def _record(self) -> Model:
        return self.model.record

    @property
    def auc_key(self) -> str:
        return "roc_auc" if self.sample.is_binary else "roc_auc_macro"

    @lazy
    def auc(self) -> Known | None:
        return known(self.model.metrics, self.auc_key)

    @lazy
    def kappa(self) -> Known | None:
        return known(self.model.metrics, "kappa")

    @lazy
    def accuracy(self) -> Accuracy | None:
        if (own := known(self.model.metrics, "accuracy")) is None:
            return None
        p_value = self.model.metrics["accuracy_p_value"].value
        return Accuracy(own, self.sample.shares[self.sample.commonest], p_value)

    @property
    def ranks_well(self) -> bool:
        return self.auc is not None and self.auc.low > 0.5 and self.auc.value >= cutoffs.RANKING_AUC

    @property
    def ranks_backwards(self) -> bool:
        return self.auc is not None and self.auc.high < 0.5 and self.auc.value <= cutoffs.INVERTED_AUC

    @lazy
    def balanced_accuracy(self) -> Known | None:
        return known(self.model.metrics, "balanced_accuracy")

    @lazy
    def agreements(self) -> list[Known]:
        """From 0 for chance to 1. A rare class keeps kappa low, and many small ones balanced accuracy."""
        if self.kappa is None or self.balanced_accuracy is None or self.sample.has_one_class:
            return []
        chance = 1 / len(self.sample.sizes)
        return [self.kappa, Known(*((each - chance) / (1 - chance) for each in self.balanced_accuracy))]

    @property
    def agrees_beyond_chance(self) -> bool:
        return any(each.low > cutoffs.AGREEMENT for each in self.agreements)

    @property
    def runs_backwards(self) -> bool:
        """A gain over such a model shows nothing."""
        return self.ranks_backwards or (self.decides_backwards and not self.ranks_well)

    @property
    def decides_backwards(self) -> bool:
        return any(each.high < -cutoffs.AGREEMENT for each in self.agreements[:1])

    @lazy
    def separation(self) -> tuple[str, Known] | None:
        """With many classes a macro AUC near 1 is ordinary, so there the decisions are judged."""
        key = "roc_auc" if "roc_auc" in self.model.metrics else "balanced_accuracy"
        found = known(self.model.metrics, key)
        return None if found is None or self.sample.has_one_class else (key, found)

    @property
    def is_too_good(self) -> bool:
        if self.separation is None:
            return False
        found = self.separation[1]
        return found.value >= cutoffs.TOO_GOOD and (
            found.low > cutoffs.TOO_GOOD_BOUND or not found.is_bounded
        )

    @lazy
    def _stated(self) -> float | ThresholdRule | None:
        return self.sample.stated_threshold(self._record.name)

    @property
    def threshold_is_stated(self) -> bool:
        """As a number or by a rule. Either is a deliberate trade between the errors."""
        return self._stated is not None and self._record.decided_by == "threshold"

    @property
    def rule(self) -> ThresholdRule | None:
        return self._stated if isinstance(self._stated, ThresholdRule) else None

    @property
    def flags_better_than_chance(self) -> bool:
        """A rule that flags very few rows, or nearly all, keeps agreement low however good the scores."""
        youden = known(self.model.metrics, "youden_j")
        return self.rule is not None and self.ranks_well and youden is not None and youden.low > 0

    @property
    def _ranks_minority_at_even_odds(self) -> bool:
        record, sample = self._record, self.sample
        by_default = self._stated is None and (record.decided_by == "threshold" or record.disagreement == 0)
        is_minority = sample.is_imbalanced and sample.rarest == sample.positive
        return by_default and is_minority and record.score_type not in ("raw", "reversed") and self.ranks_well

    @lazy
    def even_odds_are_too_high(self) -> bool:
        """The scores rank well, but positives are so few that they seldom reach the default threshold."""
        recall = known(self.model.metrics, "recall")
        return recall is not None and recall.value < cutoffs.LOW_RECALL and self._ranks_minority_at_even_odds

    @property
    def accuracy_says_little(self) -> bool:
        """At even odds a sound model of a rare event can do little better than the guess, but no worse."""
        accuracy, is_rare = self.accuracy, self.sample.is_rare and self._ranks_minority_at_even_odds
        return self.even_odds_are_too_high or (
            is_rare and accuracy is not None and accuracy.own.high >= accuracy.guess
        )

    @lazy
    def trade(self) -> Trade | None:
        key = "expected_cost" if self.sample.costs else "net_benefit" if self.threshold_is_stated else None
        own = None if key is None else known(self.model.metrics, key)
        if key is None or own is None or (found := against_guessing(key, self.model)) is None:
            return None
        always, difference = found
        guess = own.value - difference.value
        outcome = outcome_of(key, difference, guess, cutoffs.ALPHA, self.sample)
        comparison = recorded(key, difference, self._record.name, self.sample.classes[always], outcome)
        gains = [gain(key, bound, guess) for bound in difference.bounds() if bound is not None]
        could_matter = not gains or max(gains) > least_that_matters(key, guess, self.sample)
        return Trade(comparison, own.value, guess, gain(key, difference.value, guess), could_matter)

    @property
    def pays_off(self) -> bool:
        return self.trade is not None and self.trade.comparison.outcome == "better"
