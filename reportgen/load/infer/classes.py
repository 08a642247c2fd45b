"""Infer the classes and their order from the labels and the names of score columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.load.columns import Column, Raw
from reportgen.load.infer.recoding import check_same_coding
from reportgen.load.infer.unanswered import among, second_class
from reportgen.load.labels import (
    Naming,
    customary_pair,
    is_fraction,
    naming_for,
    natural_order,
    number,
    rough,
    spelling,
)
from reportgen.load.plan import MISSING, OFF_LIST, Coding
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

    def code(self, cell: Raw) -> int:
        key = self.naming.key(cell)
        return MISSING if key is None else self._positions.get(key, OFF_LIST)

    def coding(self, column: Column, levels: Levels) -> Coding:
        return Coding(column, {cell: self.code(cell) for cell in levels.rows})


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


@dataclass(frozen=True)
class Labels:
    """The labels that may be classes. Answers off the list have no say in the naming."""

    naming: Naming
    predicted: list[Levels]
    second: str | None
    """The class that the predictions supply, where the truth has only one."""


def find_labels(
    truth: Column,
    levels: Mapping[Column, Levels],
    every_true: Levels,
    scored: Mapping[str, Sequence[str]],
    settings: Settings,
) -> Labels:
    """`levels` has the truth and the predictions in the rows that remain; `every_true` the truth in all."""
    lists = [own for own in (settings.classes, *scored.values()) if own]
    true, predicted = levels[truth].rows, [own for column, own in levels.items() if column != truth]
    known = {rough(name) for name in (chain(*lists) if lists else every_true.rows)}
    present = {rough(key) for key in naming_for(true).keys(true)}
    second = None
    if not lists and len(present) == 1:
        second = second_class(min(present), predicted, settings)
    listed = [among(own, known if second is None else {*known, second}) for own in predicted]
    naming = naming_for(true, [own.rows for own in listed], lists, keeps_marks=settings.first_rules)
    return Labels(naming, listed, second)


def infer_classes(
    source: str,
    truth: Column,
    levels: Mapping[Column, Levels],
    every_true: Levels,
    scored: Mapping[str, Sequence[str]],
    settings: Settings,
) -> Classes:
    """`scored` has the classes of each model's scores. The rest is as for `find_labels`."""
    predictions = [column for column in levels if column != truth]
    for column in predictions:
        _check_limit(source, column, levels[column], "--pred")
    lists: dict[str, Sequence[str]] = {"--classes": settings.classes} if settings.classes else {}
    lists |= {f"the scores {quoted(model)}": own for model, own in scored.items()}
    labels = find_labels(truth, levels, every_true, scored, settings)
    naming = labels.naming
    listed = naming.keys(chain(*lists.values()) if lists else every_true.rows)
    answers = [text for own in labels.predicted for text in own.commonest_first()]
    answers = [text for text in answers if naming.key(text) in listed or rough(text) == labels.second]

    shown: dict[str, str] = {}
    for cell in chain(settings.classes, levels[truth].commonest_first(), answers, *lists.values()):
        if (key := naming.key(cell)) is not None:
            shown.setdefault(key, naming.shown(cell))
    for where, own in lists.items():
        _check_list(source, where, own, naming, shown)

    if lists:
        ordered = [shown[key] for name in next(iter(lists.values())) if (key := naming.key(name))]
    else:
        _check_not_ids(source, truth, levels[truth], settings)
        ordered = sorted(_with_partner(source, list(shown.values()), naming, settings), key=natural_order)
    for column in predictions:
        check_same_coding(source, truth, column, levels, naming, ordered, settings)
    if not 2 <= len(ordered) <= MOST_CLASSES:
        raise InputError(
            f"There must be 2 to {MOST_CLASSES:,} classes, not {len(ordered):,}. Check --classes."
        )
    if settings.ordered and not settings.classes:
        if any(number(name) is None for name in ordered):
            raise InputError(f"--ordered needs the order of {listing(ordered)}. List them with --classes.")
        ordered.sort(key=natural_order)
    return Classes(tuple(ordered), naming)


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
