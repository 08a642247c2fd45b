"""Infer the classes and their order from the labels and the names of score columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.load.columns import Column, Raw
from reportgen.load.labels import (
    Naming,
    customary_pair,
    is_fraction,
    loose,
    naming_for,
    natural_order,
    number,
    spelling,
)
from reportgen.load.plan import MISSING, Coding
from reportgen.load.profile import Levels
from reportgen.settings import Settings

MOST_CLASSES = 2000
FEW_CLASSES = 20


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    naming: Naming

    @cached_property
    def _positions(self) -> dict[str | None, int]:
        return {self.naming.key(name): position for position, name in enumerate(self.names)}

    def position(self, cell: Raw) -> int | None:
        return self._positions.get(self.naming.key(cell))

    def named(self, name: str, where: str) -> int:
        position = self.position(name)
        if position is None:
            hint = near_miss(name, self.names)
            raise InputError(f"{where}: {quoted(name)} is not among the classes {listing(self.names)}.{hint}")
        return position

    def coding(self, column: Column, levels: Levels) -> Coding:
        """A label that is no class stands only in rows that are left out, so any position serves."""
        keys = {cell: self.naming.key(cell) for cell in levels.rows}
        return Coding(
            column,
            {cell: MISSING if key is None else self._positions.get(key, 0) for cell, key in keys.items()},
        )


def check_truth(source: str, column: Column, levels: Levels, settings: Settings) -> None:
    """Refuse an empty column, a regression's target and too many classes."""
    texts = {spelling(cell) for cell in levels.rows} - {""}
    where = f"{source}, column {quoted(column.name)}"
    if not naming_for(texts).keys(texts):
        raise InputError(f"{where}: no row has a true class. Name the column that does with --truth.")
    many = not levels.complete or len(texts) > min(FEW_CLASSES, max(2, sum(levels.rows.values()) / 2))
    fractions = sorted(filter(is_fraction, texts))
    if many and len(fractions) > max(2, len(texts) / 4) and not settings.classes:
        raise InputError(
            f"{where} is continuous ({listing(fractions[:3])}, …), like the target of a regression. Only "
            "classifiers can be evaluated. Name the true class with --truth, or list the classes "
            "with --classes."
        )
    _check_limit(source, column, levels, "--truth")


def _check_limit(source: str, column: Column, levels: Levels, flag: str) -> None:
    if not levels.complete:
        raise InputError(
            f"{source}, column {quoted(column.name)} has more than {MOST_CLASSES:,} different values, the "
            f"limit for classes. If it is an id or a regression's output, name the class with {flag}."
        )


def class_naming(
    truth: Column, levels: Mapping[Column, Levels], scored: Mapping[str, Sequence[str]], settings: Settings
) -> Naming:
    predicted = [own.rows for column, own in levels.items() if column != truth]
    return naming_for(levels[truth].rows, predicted, [settings.classes, *scored.values()])


def infer_classes(
    source: str,
    truth: Column,
    levels: Mapping[Column, Levels],
    scored: Mapping[str, Sequence[str]],
    settings: Settings,
) -> Classes:
    """`levels` has the truth and the predictions in use; `scored` the classes of each model's scores."""
    predictions = [column for column in levels if column != truth]
    for column in predictions:
        _check_limit(source, column, levels[column], "--pred")
    lists: dict[str, Sequence[str]] = {"--classes": settings.classes} if settings.classes else {}
    lists |= {f"the scores {quoted(model)}": own for model, own in scored.items()}
    naming = class_naming(truth, levels, scored, settings)

    shown: dict[str, str] = {}
    for cells in (
        settings.classes,
        *(_commonest_first(levels[c]) for c in (truth, *predictions)),
        *lists.values(),
    ):
        for cell in cells:
            if (key := naming.key(cell)) is not None:
                shown.setdefault(
                    key, key if naming.numbered and loose(cell) != loose(key) else spelling(cell)
                )
    for where, own in lists.items():
        _check_list(source, where, own, naming, shown)

    if lists:
        ordered = [shown[key] for name in next(iter(lists.values())) if (key := naming.key(name))]
    else:
        _check_not_ids(source, truth, levels[truth], settings)
        for column in predictions:
            _check_same_coding(source, truth, column, levels, naming)
        ordered = sorted(_with_partner(source, list(shown.values()), naming, settings), key=natural_order)
    if not 2 <= len(ordered) <= MOST_CLASSES:
        raise InputError(
            f"There must be 2 to {MOST_CLASSES:,} classes, not {len(ordered):,}. Check --classes."
        )
    if settings.ordered and not settings.classes:
        if any(number(name) is None for name in ordered):
            raise InputError(f"--ordered needs the order of {listing(ordered)}. List them with --classes.")
        ordered.sort(key=natural_order)
    return Classes(tuple(ordered), naming)


def _commonest_first(levels: Levels) -> list[str]:
    rows: Counter[str] = Counter()
    for cell, count in levels.rows.items():
        rows[spelling(cell)] += count
    return sorted(rows, key=lambda text: (-rows[text], text))


def _check_list(
    source: str, where: str, own: Sequence[str], naming: Naming, shown: Mapping[str, str]
) -> None:
    keys = naming.keys(own)
    if len(keys) < len(own):
        raise InputError(f"A class is empty or stands twice in {where}: {listing(own)}.")
    if absent := sorted((name for key, name in shown.items() if key not in keys), key=natural_order):
        fix = (
            "List every class."
            if where == "--classes"
            else "Add the column, with zeros if the model never predicts the class, or match the columns "
            "to the classes by position with --classes."
        )
        raise InputError(
            f"{source}: the class {listing(absent)} is missing from {where} ({listing(own)})."
            f"{near_miss(absent[0], own)} {fix}"
        )


def _check_not_ids(source: str, truth: Column, levels: Levels, settings: Settings) -> None:
    distinct, rows = len(levels.rows), sum(levels.rows.values())
    if distinct > FEW_CLASSES and distinct > 0.9 * rows and not settings.count:
        raise InputError(
            f"{source}, column {quoted(truth.name)} has {distinct:,} different values in {rows:,} rows, "
            "like an id or a regression's target. Name the true class with --truth, or list the classes "
            "with --classes."
        )


def _check_same_coding(
    source: str, truth: Column, prediction: Column, levels: Mapping[Column, Levels], naming: Naming
) -> None:
    """Predictions coded otherwise than the truth would read as a model that is always wrong."""
    true, predicted = naming.keys(levels[truth].rows), naming.keys(levels[prediction].rows)
    strange = predicted - true
    if not strange or customary_pair(true | predicted):
        return
    shifted = all(key.isdecimal() for key in true | predicted) and any(
        {str(int(key) + step) for key in predicted} == true for step in (-1, 1)
    )
    recoded_pair = len(true) == len(predicted) == 2
    mostly_strange = len(strange) > max(FEW_CLASSES, len(predicted) / 2)
    points = len(true) == 2 < len(strange) and all(number(key) is not None for key in strange)
    if strange == predicted or shifted or recoded_pair or mostly_strange or points:
        true_shown, shown = (
            sorted(filter(None, _commonest_first(levels[c])), key=natural_order) for c in (truth, prediction)
        )
        raise InputError(
            f"{source}: {quoted(truth.name)} holds {listing(true_shown, 8)} but {quoted(prediction.name)} "
            f"holds {listing(shown, 8)}. Write both in the same labels. If these really are all classes and "
            "not scores or a regression's output, list them with --classes."
        )


def _with_partner(source: str, seen: list[str], naming: Naming, settings: Settings) -> list[str]:
    """A lone class implies the other of its customary pair."""
    if len(seen) != 1:
        return seen
    only = seen[0]
    positive = None if settings.positive is None else spelling(settings.positive)
    if positive and naming.key(positive) == naming.key(only):
        positive = None
    if pair := (positive and customary_pair([only, positive])) or customary_pair(seen):
        partner = next(name for name in pair if naming.key(name) != naming.key(only))
        return [only, partner.upper() if only.isupper() else partner.title() if only.istitle() else partner]
    if positive:
        return [only, positive]
    raise InputError(f"{source}: only the class {quoted(only)} occurs. List both classes with --classes.")
