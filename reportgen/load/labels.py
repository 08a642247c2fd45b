"""Decide which spellings are one class, and which mean that the label is missing."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal

from reportgen.load.columns import Raw

PAIRS = (
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("no", "yes"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("n", "y"),
    ("f", "t"),
)
"""The second of each is the positive class."""

MISSING_SPELLINGS = ("NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "null", "None", "\\N")
MISSING_WORDS = frozenset(word.casefold() for word in MISSING_SPELLINGS)

MISSING_ID = f"(?i)^({'|'.join(map(re.escape, MISSING_SPELLINGS))})$"
WHOLE_ID = r"^-?[0-9]+$"

_TRUTH_VALUES = {"false": "0", "true": "1"}
_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,30})([.,]0+)?")
_SCIENTIFIC = re.compile(r"[+-]?[0-9]\.[0-9]+[eE][+-][0-9]{2}|-?0E-[0-9]{1,2}")
_WRAPPED = re.compile(
    r"""(?:tensor|array)?\((.+?),?\)|\[(.+)\]|\{(.+)\}|b?'(.+)'|"(.+)"|“(.+)”|‘(.+)’|`(.+)`|(.*[^.])[.。]""",
    re.DOTALL,
)
_CLOSING = tuple(")]}'\"”’`.。")
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?")
_NUMBERED = re.compile(r"label_([0-9]+)", re.IGNORECASE)


def spelling(cell: Raw) -> str:
    """A cell as text: 1.0 is "1", while 007 and 1.10 stay as typed. Empty if there is nothing."""
    if cell is None:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = unicodedata.normalize("NFC", str(cell).replace("\xa0", " ").strip())
    signed = text.replace("−", "-")
    # "1,000" is a thousand as often as it is one.
    if (_WHOLE.fullmatch(signed) and not signed.endswith(",000")) or _SCIENTIFIC.fullmatch(signed):
        value = Decimal(signed.replace(",", "."))
        if value == int(value):
            return str(int(value))
    return text


def bare(cell: Raw) -> str:
    """The spelling without the quotes or brackets around it, and without a closing full stop."""
    text = spelling(cell)
    while text.endswith(_CLOSING) and (match := _WRAPPED.fullmatch(text)):
        if not (inner := spelling(match[match.lastindex or 0])):
            break
        text = inner
    return text


def loose(cell: Raw) -> str:
    """Equal for cells that differ only in storage type or letter case. Stored hashes rest on it."""
    text = spelling(cell).casefold()
    return _TRUTH_VALUES.get(text, text)


def akin(cell: Raw) -> str:
    """Equal for any two cells that could be one class."""
    return loose(bare(cell))


def rough(cell: Raw) -> str:
    """Looser still: also equal for LABEL_3 and 3."""
    text = akin(cell)
    return match[1] if (match := _NUMBERED.fullmatch(text)) else text


def is_blank(text: str) -> bool:
    return not text or text.casefold() in MISSING_WORDS


def number(text: str) -> float | None:
    return float(text.replace(",", ".").replace("%", "")) if _NUMBER.fullmatch(text) else None


def is_fraction(text: str) -> bool:
    value = number(text)
    return value is not None and not value.is_integer()


def natural_order(text: str) -> tuple[bool, float, list[str | int], str]:
    """A sort key: numbers by value, then words, with "c2" before "c10"."""
    value = number(text)
    pieces = re.split(r"([0-9]{1,30})", text.casefold())
    runs: list[str | int] = [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]
    return value is None, math.inf if value is None else value, runs, text


def customary_pair(labels: Iterable[str]) -> tuple[str, str] | None:
    folded = {label.casefold() for label in labels}
    if folded & set(_TRUTH_VALUES) and folded & {"0", "1"}:
        folded = {loose(label) for label in folded}
    return next((pair for pair in PAIRS if folded and folded <= set(pair)), None)


@dataclass(frozen=True, kw_only=True)
class Naming:
    """Gives every spelling of a class the same key."""

    missing: frozenset[str]
    keeps_case: bool
    keeps_marks: bool
    """Quotes, brackets and a closing full stop tell classes apart."""
    truth_values: bool
    """True is 1 and False is 0."""
    numbered: bool
    """LABEL_3, a Hugging Face model's name for a class that it has no name for, is 3."""

    def key(self, cell: Raw) -> str | None:
        text = spelling(cell) if self.keeps_marks else bare(cell)
        folded = text.casefold()
        if not text or folded in self.missing:
            return None
        if self.numbered and (match := _NUMBERED.fullmatch(text)):
            return match[1]
        if self.truth_values:
            return _TRUTH_VALUES.get(folded, folded)
        return text if self.keeps_case else folded

    def shown(self, cell: Raw) -> str:
        """What a class is called. The marks of "U.S." belong to it, unlike those of "['hail']" or "Yes."."""
        text, inner = spelling(cell), bare(cell)
        if self.numbered and (match := _NUMBERED.fullmatch(inner)):
            return match[1]
        printed = self.missing or text.startswith(("['", '["', "'", '"'))
        return inner if printed and not self.keeps_marks else text

    def keys(self, cells: Iterable[Raw]) -> set[str]:
        return {key for cell in cells if (key := self.key(cell)) is not None}


def naming_for(
    truth: Iterable[Raw],
    predicted: Iterable[Iterable[Raw]] = (),
    declared: Iterable[Collection[str]] = (),
    *,
    keeps_marks: bool = False,
) -> Naming:
    """`declared` are lists of classes: those of --classes, and those that score columns are named after."""
    lists = [{spelling(name) for name in names} for names in declared]
    models = [{spelling(cell) for cell in cells} for cells in predicted] + lists
    true = {spelling(cell) for cell in truth}
    # A model that says both "Cat" and "cat" makes them two classes only if the truth has both.
    spellings = [own & true for own in models] + lists
    missing = MISSING_WORDS - {name.casefold() for names in lists for name in names}

    def real(form: Callable[[str], str]) -> set[str]:
        return {text for text in map(form, true.union(*models)) if text and text.casefold() not in missing}

    def is_plain(texts: Collection[str]) -> bool:
        return customary_pair(texts) is not None or all(number(loose(text)) is not None for text in texts)

    if not (keeps_marks or is_plain(real(bare))):
        keeps_marks = any(len(set(map(akin, own))) < len(set(map(loose, own))) for own in spellings)
    form = spelling if keeps_marks else bare
    labels = real(form)
    numbered = all(text.isdecimal() for text in set(map(form, true)) & labels)
    if numbered:
        labels = {_NUMBERED.sub(r"\1", text) for text in labels}
    plain = is_plain(labels)
    told_apart = any(len({text.casefold() for text in own}) < len(own) for own in spellings)
    return Naming(
        missing=missing if plain else frozenset(),
        keeps_case=told_apart and not plain,
        keeps_marks=keeps_marks,
        truth_values=customary_pair(labels) in (("0", "1"), ("false", "true")),
        numbered=numbered,
    )
