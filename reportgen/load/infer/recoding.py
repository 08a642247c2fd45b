"""Tell a few answers off the list from a prediction column that is coded otherwise than the truth.

An answer off the list counts as wrong, so a recoding that got through would read as a bad model.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import Column
from reportgen.load.labels import Naming, customary_pair, is_blank, natural_order, number
from reportgen.load.profile import Levels
from reportgen.settings import Settings

FEW_LABELS = 20
LEAST_ROWS_RENAMED = 3


@dataclass(frozen=True)
class Answers:
    """The rows of each label, under the key of its class."""

    classes: Collection[str]
    true: Counter[str]
    predicted: Counter[str]

    @cached_property
    def strange(self) -> Counter[str]:
        return Counter({key: rows for key, rows in self.predicted.items() if key not in self.classes})

    @cached_property
    def strange_numbers(self) -> Counter[str]:
        return Counter({key: rows for key, rows in self.strange.items() if number(key) is not None})

    @property
    def never_predicted(self) -> list[str]:
        return [key for key in self.true if key not in self.predicted]

    @property
    def is_other_pair(self) -> bool:
        return len(self.classes) == len(self.true) == len(self.predicted) == 2

    def are_recoded(self) -> bool:
        other_code = self.is_other_pair and bool(self.strange_numbers or customary_pair(self.strange))
        return len(self.strange) == len(self.predicted) or other_code or self._shifted() or self._quantities()

    def may_be_recoded(self) -> bool:
        """A model that often declines, or that never names some class, looks the same."""
        one_word = len(self.strange) == 1 and not self.never_predicted
        mostly_strange = 2 * self.strange.total() > self.predicted.total() and not one_word
        return self.is_other_pair or mostly_strange or self._renamed()

    def _shifted(self) -> bool:
        """Counted from 0 on one side and from 1 on the other."""
        codes = {int(key) for key in self.predicted if key.removeprefix("-").isdecimal() and len(key) < 10}
        if not self.strange_numbers or 2 * len(codes) <= len(self.true):
            return False
        return any({str(code + step) for code in codes} <= set(self.true) for step in (-1, 1))

    def _quantities(self) -> bool:
        """Points on a scale, or a regression's output."""
        most = 2 if len(self.classes) == 2 else max(FEW_LABELS, len(self.predicted) / 2)
        return len(self.strange_numbers) > most and 2 * self.strange_numbers.total() > self.strange.total()

    def _renamed(self) -> bool:
        """A class is never predicted, and another label is, about as often as the class occurs."""
        common = [rows for rows in self.strange.values() if rows >= LEAST_ROWS_RENAMED]
        return len(self.classes) <= FEW_LABELS and any(
            self.true[key] / 2 <= rows <= 2 * self.true[key]
            for key in self.never_predicted
            for rows in common
        )


def check_same_coding(
    source: str,
    truth: Column,
    prediction: Column,
    levels: Mapping[Column, Levels],
    naming: Naming,
    classes: Collection[str],
    settings: Settings,
) -> None:
    keys = naming.keys(classes)
    true, predicted = (_rows_by_key(levels[column], naming, keys) for column in (truth, prediction))
    if not predicted:
        raise InputError(
            f"{source}, column {quoted(prediction.name)}: no row has a predicted class. Check the step that "
            "wrote it, or name another column with --pred or --score."
        )
    answers = Answers(keys, true, predicted)
    if not answers.strange:
        return
    certain = answers.are_recoded()
    if certain or (settings.unanswered is None and answers.may_be_recoded()):
        raise InputError(
            f"{source}: {quoted(truth.name)} holds {_labels(levels[truth])} but {quoted(prediction.name)} "
            f"holds {_labels(levels[prediction])}. Write both in the same labels. If these really are all "
            "classes and not scores or a regression's output, list them with --classes."
            + ("" if certain else " If the others are no answer, say so with --unanswered wrong or skip.")
        )


def _rows_by_key(levels: Levels, naming: Naming, classes: Collection[str]) -> Counter[str]:
    rows: Counter[str] = Counter()
    for cell, count in levels.rows.items():
        key = naming.key(cell)
        if key is not None and (key in classes or not is_blank(key)):
            rows[key] += count
    return rows


def _labels(levels: Levels) -> str:
    commonest = [text for text in levels.commonest_first() if text]
    return listing([*sorted(commonest[:8], key=natural_order), *commonest[8:]], 8)
