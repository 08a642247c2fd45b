"""Turn a shard's nested cells into the plain columns that inference knows.

Records become their fields. Scores that come with the names of their classes become a score for each
class, or the predicted class and its confidence if only the top few are given.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.load import names
from reportgen.load.columns import Column, Location
from reportgen.load.decode.cells import Cells
from reportgen.load.decode.named import named_scores, parsed
from reportgen.load.decode.numbers import BadCellError
from reportgen.load.labels import is_fraction, rough
from reportgen.load.read.class_lists import is_as_long, names_beside
from reportgen.load.read.fields import Field, fields_of
from reportgen.load.read.ranked import Ranked, is_empty, rank
from reportgen.load.read.stored import Stored, as_arrow, rows_of
from reportgen.load.read.table import Shard
from reportgen.load.read.values import describe_held, to_cells
from reportgen.settings import Settings, split_list

TOP_CLASS = "predicted_label"
ROUNDING = 1e-4
_OUTPUT_WORD = re.compile(r"score|prob|logit|conf|pred|top(?!ic)|softmax|posterior|output|answer|response")


@dataclass(frozen=True)
class Derived:
    column: Column
    cells: Any

    def values(self) -> Any:
        return self.cells


class Reshaped:
    def __init__(self, shard: Stored, fields: Sequence[Field | Derived]) -> None:
        self.name, self.decimal_mark, self.rows_to_read = shard.name, shard.decimal_mark, shard.rows_to_read
        self.columns = [field.column for field in fields]
        self._shard, self._fields = shard, fields

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        fields = {at: self._fields[at] for at in (*labels, *numbers, *ids)}
        own = {at: field.at for at, field in fields.items() if isinstance(field, Field) and not field.path}
        kinds = ([own[at] for at in kind if at in own] for kind in (labels, numbers, ids))
        cells = self._shard.read(*kinds) if own else {}
        return {
            at: cells[own[at]] if at in own else to_cells(field.column.name, field.values())
            for at, field in fields.items()
        }

    def place(self, row: int) -> str:
        return self._shard.place(row)


def reshaped(shard: Stored, settings: Settings) -> Shard:
    fields = fields_of(shard, _named_columns(settings))
    result: list[Field | Derived] = list(fields)
    for field in _scores_in_use(fields, settings):
        listed = None if field.column.items else names_beside(field, fields, settings)
        if listed or (field.column.items and not _is_complete(field)):
            result = [each for each in result if each is not field and each is not listed]
            try:
                ranked = _ranked(field, listed)
            except InputError:
                if _is_among(field, (*settings.score, *settings.pred, *names.SCORE, *names.PREDICTION)):
                    raise
                continue  # nothing says that it is wanted
            if ranked.only_the_top:
                result += _top_class(field, listed, ranked, result, settings)
            else:
                result += _by_class(field, listed, ranked, settings)
    return Reshaped(shard, result)


def needing_reshaping(shard: Stored, settings: Settings) -> list[Column]:
    """The scores that would be misread as they are stored, as far as the first rows show."""
    fields = [Field(column, shard, at) for at, column in enumerate(shard.columns)]
    return [
        field.column
        for field in _scores_in_use(fields, settings)
        if any(is_as_long(other, field) for other in fields)
        or (field.column.items and rank(filter(named_scores, field.head)).only_the_top)
    ]


def _named_columns(settings: Settings) -> list[str]:
    single = (settings.truth, settings.weight, settings.count, settings.id, settings.cluster)
    tested = [re.split(r"[!<>]?=|[<>]", test)[0] for test in settings.where]
    sliced = [name for text in settings.by for name in (text, text.rpartition(":")[0])]
    outputs = _specified(settings.score + settings.pred)
    return list(
        dict.fromkeys(filter(None, (*single, settings.model, settings.split, *tested, *sliced, *outputs)))
    )


def _specified(specs: Iterable[str]) -> list[str]:
    return [
        name
        for text in specs
        for spec in (text, text.partition("=")[2])
        for name in (spec, *split_list(spec))
    ]


def _is_among(field: Field | Derived, specs: Iterable[str]) -> bool:
    return names.fold(field.column.name) in map(names.fold, filter(None, _specified(specs)))


def _scores_in_use(fields: Sequence[Field], settings: Settings) -> list[Field]:
    """The columns of lists that inference could take for scores. Others are not looked into."""
    lists = [
        field
        for field in fields
        if field.column.kind == "list" and not _is_among(field, [settings.truth or ""])
    ]
    named = [field for field in lists if _is_among(field, settings.score + settings.pred)]
    if settings.score:
        return named
    scored = any(names.fold(field.column.name) in names.SCORE for field in fields)
    return [
        field
        for field in lists
        if field in named
        or names.fold(field.column.name) in names.SCORE + names.PREDICTION
        or (
            not scored
            and (_OUTPUT_WORD.search(field.folded) if field.column.items else _has_fractions(field))
        )
    ]


def _has_fractions(field: Field) -> bool:
    return any(is_fraction(str(item)) for row in field.head if isinstance(row, list) for item in row[:10])


def _is_complete(field: Field) -> bool:
    """Known without going through its rows: a struct of numbers with no null is read as it is."""
    head = field.head
    if head and not all(isinstance(cell, dict) and named_scores(cell).keys() == cell.keys() for cell in head):
        return not any(map(named_scores, head))
    cells = as_arrow(field.values())
    if cells is None or not pa.types.is_struct(cells.type):
        return not head
    return all(own.null_count == cells.null_count for own in cells.flatten())


def _ranked(field: Field, listed: Field | None) -> Ranked:
    cells = rows_of(field.values())
    if listed:
        pairs = zip(rows_of(listed.values()), cells, strict=False)
        cells = (
            None if is_empty(own) else {"labels": parsed(labels), "scores": parsed(own)}
            for labels, own in pairs
        )
    try:
        return rank(cells)
    except BadCellError as bad:
        at = Location(field.shard.place(bad.row), field.column.name, bad.value)
        raise InputError(
            f"{at}: {quoted(bad.value)} {bad.why}. Correct the cell or leave it empty."
        ) from None


def _by_class(field: Field, listed: Field | None, ranked: Ranked, settings: Settings) -> list[Derived]:
    cells = ranked.by_class(in_order=bool(listed or settings.classes))
    items = tuple(cells.type.names)
    scores = Derived(Column(field.column.name, "list", width=len(items), items=items), cells)
    if listed and _is_among(listed, settings.pred):
        return [scores, _derived(listed.column.name, ranked.top()[0])]
    return [scores]


def _top_class(
    field: Field, listed: Field | None, ranked: Ranked, others: Sequence[Field | Derived], settings: Settings
) -> list[Derived]:
    """The best class and its score. The column's own name goes to the score, unless --pred asks for it."""
    labels, best = ranked.top()
    name, stated = field.column.name, _is_among(field, settings.score)
    rivals = [each for each in others if _is_among(each, settings.pred or names.PREDICTION)]
    label, score = f"{name}.label", name
    # The top logit says nothing of how sure the model is.
    is_probability = not ((best < 0) | (best > 1 + ROUNDING)).any()
    alone = is_probability and not any(_OUTPUT_WORD.search(each.column.name.casefold()) for each in others)
    paired = label in _specified(settings.pred) or len(settings.score) > 1
    if _is_among(field, settings.pred) and not stated:
        label, score = name, "confidence" if len(settings.pred) == 1 else f"{name}.score"
    elif listed and _is_among(listed, settings.pred):
        label = listed.column.name
    elif not paired and len(rivals) == 1 and not _agrees(rivals[0], labels):
        if not stated:
            return []
        raise InputError(
            f"{field.shard.name}: {quoted(name)} scores only the top few classes, and "
            f"{quoted(rivals[0].column.name)} is not always the best of them. Leave out --score, or give "
            f"--pred {quoted(label)}."
        )
    elif not (paired or rivals) and (stated or alone or _is_among(field, names.SCORE + names.PREDICTION)):
        label = TOP_CLASS
    confidence = Derived(replace(describe_held(score, best), top_score=True), best)
    return [_derived(label, labels), *([confidence] if is_probability or stated else [])]


def _derived(name: str, labels: list[str | None]) -> Derived:
    return Derived(describe_held(name, labels), labels)


def _agrees(prediction: Field | Derived, labels: Sequence[str | None]) -> bool:
    pairs = set(zip(map(str, rows_of(prediction.values())), labels, strict=False))
    return all(label is None or rough(own) == rough(label) for own, label in pairs)
