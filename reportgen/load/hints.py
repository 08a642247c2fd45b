"""What the words in a column's name say about it, where the whole name is not a customary one."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from reportgen.load.columns import Column

Role = Literal["truth", "prediction", "score"]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PROBABILITY = _set(
    "prob probs proba probas probab probability probabilities predprob predproba yprob yproba phat softmax"
    " sigmoid posterior"
)
LOGIT = _set("logit logits logodds logprob logprobs rawformulaval")
CONFIDENCE = _set("confidence conf")
SCORE = _set("score scores yscore")
PREDICTION = _set("pred preds predict predicted prediction predictions ypred ypreds yhat hat predlabel")
TRUTH = _set("true truth actual actuals groundtruth gt ytrue truelabel trueclass")
TRUTH_IF_ALONE = _set("gold obs observed real expected reference correct original ytest")
"""Beside plain words only: gold_member and real_estate are features."""
TARGET = _set("label labels target targets")
OUTCOME = _set("y class outcome response category")
PLAIN = _set(
    "label labels target targets y class outcome response category ground model test val valid validation oof"
    " cv final calibrated raw binary id idx index name names value values code encoded enc num numeric int"
    " str text is of the pos positive max top top1 mean avg p flag"
)
"""They name neither a class nor a subject."""
ASIDE = _set(
    "threshold cutoff error err loss rank bin band decile std var margin diff entropy time date ms count"
    " sampling source weight version correct match second top2 top3 top5"
)
"""Beside a customary word, these name something about the output."""
MACHINE = _set("model llm ai machine classifier")
ANOTHERS = _set("prior previous prev old baseline human")
"""Such a column is not paired with a model's other columns, nor is it the truth."""


@dataclass(frozen=True)
class Hint:
    role: Role | None
    words: frozenset[str]
    subject: frozenset[str]
    """The words that are not customary: a class, a model or what is predicted."""
    weak: bool = False
    """Features and other roles go by such names too."""

    @property
    def is_output(self) -> bool:
        return self.role in ("prediction", "score")


@lru_cache(maxsize=4096)
def hint(name: str) -> Hint:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("RawFormulaVal", "rawformulaval"))
    words = frozenset(re.findall(r"[^\W_]+", spaced.casefold()))
    scoring = PROBABILITY | LOGIT | CONFIDENCE
    subject = words - PLAIN - scoring - SCORE - PREDICTION - TRUTH
    is_p = "p" in words and not words & {"value", "values"} and words != {"p", "val"}
    if is_p or ("oof" in words and not words & (TRUTH | TARGET | OUTCOME | PREDICTION)):
        words |= {"prob"}
    if words & (scoring | SCORE | PREDICTION):
        # true_class_prob is worked out from the truth. Ludwig's label_probabilities_True is not.
        if words & ASIDE or (words & (TRUTH | {"gold"}) and not name.casefold().endswith("true")):
            return Hint(None, words, subject)
        if words & (scoring | SCORE):
            return Hint("score", words, subject, weak=bool(subject) and not words & (scoring | PREDICTION))
        return Hint("prediction", words, subject)
    if words & (TARGET | {"class"}) and words & MACHINE and not words & (TRUTH | TRUTH_IF_ALONE | ASIDE):
        return Hint("prediction", words, subject - MACHINE)
    if words & TRUTH_IF_ALONE and subject <= TRUTH_IF_ALONE and words - {"correct", "is"}:
        return Hint(
            "truth", words, frozenset(), weak=not words & {*TARGET, "class", "y", "expected", "ytest"}
        )
    if words & (ASIDE | ANOTHERS) or (
        "true" in words and words & {"is", "positive", "negative"} and len(words) == 2
    ):
        return Hint(None, words, subject)
    if words & TRUTH:
        return Hint("truth", words, subject)
    if words & (TARGET | {"gold"}) or (words & OUTCOME and not subject):
        return Hint("truth", words, subject, weak=True)
    return Hint(None, words, subject)


def may_hold_classes(column: Column) -> bool:
    return column.width == 1 and column.kind != "date" and not (column.continuous or column.repeated)


def may_hold_scores(column: Column) -> bool:
    return column.kind in ("number", "list") and column.largest_whole is None and not column.repeated
