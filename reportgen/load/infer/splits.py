"""Find what tells training rows from others: a column, or the names of files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.header import Header
from reportgen.load.hints import hint
from reportgen.load.labels import is_blank, loose, natural_order
from reportgen.load.profile import Source
from reportgen.settings import Settings, is_training

SPLIT_COLUMNS = ("split", "sample", "set", "subset", "partition")
SPLIT_WORDS = frozenset({*SPLIT_COLUMNS, "dataset", "phase", "stage", "part", "usage", "train"})
"""A column with one of these in its name is a split only if every value is a customary name of a sample."""
HELD_OUT = re.compile(r"(?i)(?<![a-z])(test|val|dev|eval|hold|oot|oos|out[ _-]of|calib|tun[ei])")
MOST_SAMPLES = 20
NO_SPLIT = "none"


class Split(NamedTuple):
    column: str
    values: list[str]
    """Each sample's commonest spelling, and an empty one for the rows without."""


def possible_splits(header: Header) -> list[Column]:
    plain = (column for column in header.columns if column.kind == "text" and not column.repeated)
    return [c for c in plain if hint(c.name).words & SPLIT_WORDS and not names.looks_like_id(c.name)]


def find_split(source: Source, settings: Settings, also: Sequence[str] = ()) -> Split | None:
    """`also` has the names of the columns that split other tables of the run."""
    if settings.split == NO_SPLIT:
        return None
    header = Header(source.name, source.columns)
    for name in filter(header.matching, filter(None, (settings.split, *also))):
        column = header.named(name, "--split")
        if (values := _values(source, column)) is None:
            raise InputError(
                f"--split {quoted(column.name)} has more than {MOST_SAMPLES} values. It names samples such "
                "as train and test: for groups or dates, use --by."
            )
        return Split(column.name, values)
    taken = {names.fold(name) for name in (settings.truth, *settings.pred, *settings.score) if name}
    found = [
        Split(column.name, values)
        for column in possible_splits(header)
        if names.fold(column.name) not in taken
        and (values := _values(source, column))
        and any(map(is_training, values))
        and (names.fold(column.name) in SPLIT_COLUMNS or _are_customary(values))
    ]
    found = [each for each in found if names.fold(each.column) in SPLIT_COLUMNS] or found
    if len(found) > 1:
        raise header.two_candidates([each.column for each in found], "--split")
    return next(iter(found), None)


def _are_customary(values: Sequence[str]) -> bool:
    others = [value for value in values if value and not is_training(value)]
    return bool(others) and all(map(HELD_OUT.search, others))


def _values(source: Source, column: Column) -> list[str] | None:
    (levels,) = source.levels([column], 5 * MOST_SAMPLES)
    values = distinct(["" if is_blank(text) else text for text in levels.commonest_first()])
    return values if levels.complete and len(values) <= MOST_SAMPLES else None


def distinct(values: Sequence[str]) -> list[str]:
    """The first spelling of each, in natural order."""
    return sorted({loose(text): text for text in reversed(values)}.values(), key=natural_order)


def check_no_training_shard(files: Sequence[str], settings: Settings) -> None:
    """As train.csv beside test.csv is, or a folder split=train beside split=test. `settings` are resolved."""
    training = [name for name in files if is_training(name)]
    if 0 < len(training) < len(files) and not (settings.pool or settings.split):
        raise InputError(
            f"{listing(training, 3)} seems to hold training rows, which would be pooled with the others. "
            "Name the held-out files alone, and the training ones with --sample train=FILE. If all are held "
            "out, give --pool."
        )
