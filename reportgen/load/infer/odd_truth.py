"""Refuse true labels that are no classes: lists of several, and codes for a row without a label."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import Column
from reportgen.load.infer.settling import likely
from reportgen.load.labels import akin, is_blank, number, spelling
from reportgen.load.profile import Levels
from reportgen.settings import Settings

_ITEM = r"""('[^']*'|"[^"]*"|-?[0-9]+|[^\W\d][\w -]*(?=[,\]}]))"""
_LIST = re.compile(rf"[\[({{]\s*{_ITEM}((,\s*|\s+){_ITEM})+\s*[\])}}]")
_INTERVAL = re.compile(r"[\[(]\s*-?[0-9]+,\s*-?[0-9]+[\])]")


def check_one_label_a_row(source: str, column: Column, levels: Levels, settings: Settings) -> None:
    if settings.classes or settings.first_rules:
        return
    texts = {spelling(cell) for cell in levels.rows}
    bands = all(_INTERVAL.fullmatch(text) or is_blank(text) or "inf" in text.casefold() for text in texts)
    lists = [] if bands else [text for text in texts if len(text) < 1000 and _LIST.fullmatch(text)]
    # "Bosnia, Herzegovina" is one class, unless its parts are classes too.
    parts = {text: set(re.split(r"\s*[|;,]\s*" if re.search("[|;,]", text) else " ", text)) for text in texts}
    joined = [text for text, own in parts.items() if len(own) > 1 and own <= texts and number(text) is None]
    if several := lists or (joined if len(joined) > 1 else []):
        raise InputError(
            f"{source}, column {quoted(column.name)} has several labels in a row, such as "
            f"{quoted(min(several))}. Multilabel output cannot be evaluated as one task: give each label a "
            "column of 0 and 1 and a report of its own. If each combination is a class, list them "
            "with --classes."
        )


def negative_codes(labels: Collection[str]) -> list[str]:
    """Those that stand beside two or more other classes."""
    codes = sorted(label for label in labels if re.fullmatch(r"-[1-9][0-9]*", label))
    return codes if len(labels) >= len(codes) + 2 else []


def check_no_unlabelled_code(
    source: str,
    column: Column,
    true: Collection[str],
    predicted: Collection[str],
    scored: Mapping[str, Sequence[str]],
    settings: Settings,
) -> None:
    """`true` has the `akin` form of each true class, and `scored` the classes of each model's scores."""
    codes = [] if settings.classes or settings.first_rules else negative_codes(true)
    if not codes or not set(codes).isdisjoint(map(akin, chain(predicted, *scored.values()))):
        return
    # These are also a scale, whose lower end a poor model may never give.
    scale = set(true) in ({"-1", "0", "1"}, {"-2", "-1", "0", "1", "2"}) and predicted and not scored
    raise likely(
        f"{source}, column {quoted(column.name)} holds {listing(codes)}, which the model never gives and "
        "which often marks a row without a label. Leave such rows out with "
        f'--where "{column.name}!={codes[0]}", or list every class with --classes.',
        {"where": (*settings.where, *(f"{column.name}!={code}" for code in codes))},
        if_=not scale,
    )
