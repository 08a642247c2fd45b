"""Find the column that lists, for each row, the classes of a list of scores."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.decode.named import parsed
from reportgen.load.labels import rough
from reportgen.load.read.fields import Field
from reportgen.load.read.ranked import is_empty
from reportgen.load.read.stored import rows_of
from reportgen.settings import Settings

_CLASS_WORD = re.compile(r"(?!.*hot).*(label|class|categor|name|tag|indices|pred|top)")


def names_beside(scores: Field, fields: Sequence[Field], settings: Settings) -> Field | None:
    stated = names.fold(settings.truth) if settings.truth else None
    truths = (field.head for field in fields if field.folded in ([stated] if stated else names.TRUTH))
    true = next((head for head in truths if not any(isinstance(cell, list) for cell in head)), [])
    found = [
        field
        for field in fields
        if field.folded != stated
        and is_as_long(field, scores)
        and _names_classes(field, scores, true)
        and not _is_ranking(field, scores)
    ]
    # With several models, each has a list that is named like its scores.
    found = [field for field in found if _owner(field) == _owner(scores)] or found
    # Of names and numbers side by side, those in which the truth is written.
    found = [field for field in found if _shares_labels(field, true)] or found
    if len(found) > 1:
        raise InputError(
            f"{scores.shard.name}: each of {listing(field.column.name for field in found)} could name the "
            f"classes of {quoted(scores.column.name)}. Keep only one of them."
        )
    return found[0] if found else None


def _owner(field: Field) -> str:
    return re.sub(r"(score|prob|logit|confidence|label|class|name|indices)[a-z]*", "", field.folded)


def _lists(cells: Iterable[Any]) -> Iterable[list[Any]]:
    return (row for row in map(parsed, cells) if isinstance(row, list) and row)


def is_as_long(field: Field, scores: Field) -> bool:
    """Most of the first rows have a name of its own for each score. The others are then refused."""
    if field is scores or field.column.kind not in ("text", "list"):
        return False
    rows = zip(field.head, scores.head, strict=False)
    fitting = [
        isinstance(own, list)
        and len(own) == len(scored)
        and all(
            isinstance(item, str | int) or (isinstance(item, float) and item.is_integer()) for item in own
        )
        and len(set(own)) == len(own)
        for own, scored in rows
        if isinstance(scored, list) and not is_empty(scored)
    ]
    return sum(fitting) > len(fitting) / 2


def _shares_labels(field: Field, true: Iterable[Any]) -> bool:
    return not {rough(item) for row in _lists(field.head) for item in row}.isdisjoint(map(rough, true))


def _names_classes(field: Field, scores: Field, true: Sequence[Any]) -> bool:
    items = [item for row in _lists(field.head) for item in row]
    hinted = bool(_CLASS_WORD.match(field.folded))
    if any(isinstance(item, str) for item in items):
        # The options of a multiple-choice question name no class where the truth is their position.
        return _shares_labels(field, true) or (hinted and _order_varies(field))
    if set(items) == {0, 1}:
        return hinted and _are_sorted(scores) and _order_varies(field) and not _is_one_hot(field, true)
    if _are_sorted(scores):
        return hinted or _order_varies(field)
    return hinted and "rank" not in field.folded


def _is_ranking(field: Field, scores: Field) -> bool:
    """The classes from best to worst, or the reverse, beside scores that stay in one order of classes."""
    if _are_sorted(scores) or not _order_varies(field):
        return False
    orders: dict[bool, set[tuple[Any, ...]]] = {True: set(), False: set()}
    for own, scored in zip(*(map(parsed, rows_of(each.values())) for each in (field, scores)), strict=False):
        if isinstance(own, list) and _are_numbers(scored) and len(own) == len(set(scored)) == len(scored) > 0:
            for falling, seen in orders.items():
                class_of = dict(zip(sorted(scored, reverse=falling), own, strict=True))
                seen.add(tuple(str(class_of[score]) for score in scored))
            if all(len(seen) > 1 for seen in orders.values()):
                return False
    return bool(orders[True])


def _are_numbers(cell: Any) -> bool:
    return isinstance(cell, list) and all(isinstance(item, int | float) for item in cell)


def _is_one_hot(field: Field, true: Sequence[Any]) -> bool:
    """[0, 1] and [1, 0] are two orders of the classes, or the truth: itself, or a copy of it."""
    if not true:
        return field.folded in names.TRUTH
    rows = list(zip(field.head, true, strict=False))
    return all(rough(own[-1]) == rough(cell) for own, cell in rows if isinstance(own, list) and own)


def _are_sorted(scores: Field) -> bool:
    rows = filter(_are_numbers, _lists(rows_of(scores.values())))
    return all(row == sorted(row, reverse=True) for row in rows)


def _order_varies(field: Field) -> bool:
    orders = iter(_lists(rows_of(field.values())))
    first = next(orders, None)
    return any(order != first for order in orders)
