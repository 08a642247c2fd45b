"""Find what tells training rows from others: a column, or the names of files."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.header import Header
from reportgen.load.hints import hint
from reportgen.load.labels import is_blank, loose, natural_order
from reportgen.load.profile import Source
from reportgen.paths import stem
from reportgen.settings import Settings, is_training

SPLIT_COLUMNS = ("split", "sample", "set", "subset", "partition")
"""A column of any other name is a split only if every value is a customary name of a sample."""
FLAGS = {"is_train": False, "is_training": False, "in_train": False, "is_test": True, "is_holdout": True}
"""Each with its value in the held-out rows."""
MOST_SAMPLES = 20
NO_SPLIT = "none"


class Split(NamedTuple):
    column: str
    values: list[str]
    """Each sample's commonest spelling, and an empty one for the rows without."""


def possible_splits(header: Header) -> list[Column]:
    plain = (column for column in header.columns if column.kind == "text" and not column.repeated)
    return [
        column
        for column in plain
        if names.fold(column.name) in SPLIT_COLUMNS or (column.names_samples and not hint(column.name).role)
    ]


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
        and (
            _are_customary(values)
            or (names.fold(column.name) in SPLIT_COLUMNS and any(map(is_training, values)))
        )
    ]
    found = [each for each in found if names.fold(each.column) in SPLIT_COLUMNS] or found
    if len(found) > 1:
        raise header.two_candidates([each.column for each in found], "--split")
    return next(iter(found), None)


def _are_customary(values: Sequence[str]) -> bool:
    """Beside an out-of-time sample, dev is the one that the model was fitted on."""
    named, folded = list(filter(None, values)), set(map(loose, values))
    has_training = any(map(is_training, named)) or bool("dev" in folded and folded & {"oot", "oos"})
    return len(named) > 1 and has_training and all(map(names.is_sample, named))


def check_no_training_flag(source: Source, settings: Settings) -> None:
    if settings.split or settings.pool:
        return
    for column in Header(source.name, source.columns).customary(list(FLAGS)):
        is_truth = names.fold(settings.truth or "") == names.fold(column.name)
        if not is_truth and set(map(loose, values := _values(source, column) or [])) == {"0", "1"}:
            held_out = next(own for own in values if (loose(own) == "1") == FLAGS[names.fold(column.name)])
            where = f"{column.name}={held_out}"
            raise InputError(
                f"{source.name}: {quoted(column.name)} marks training rows, which would be pooled with the "
                f'others. Keep the held-out ones with --where "{where}", or all with --split none.',
                suggestion={"where": (where,)},
            )


def _values(source: Source, column: Column) -> list[str] | None:
    (levels,) = source.levels([column], 5 * MOST_SAMPLES)
    values = distinct(["" if is_blank(text) else text for text in levels.commonest_first()])
    return values if levels.complete and len(values) <= MOST_SAMPLES else None


def distinct(values: Sequence[str]) -> list[str]:
    """The first spelling of each, in natural order."""
    return sorted({loose(text): text for text in reversed(values)}.values(), key=natural_order)


def check_no_training_shard(files: Sequence[str], settings: Settings) -> None:
    """As train.csv beside test.csv is, or a folder split=train beside split=test. `settings` are resolved."""
    training = [name for name in files if any(map(is_training, map(stem, name.split("/"))))]
    if 0 < len(training) < len(files) and not (settings.pool or settings.split):
        raise InputError(
            f"{listing(training, 3)} seems to hold training rows, which would be pooled with the others. "
            "Name the held-out files alone, and the training ones with --sample train=FILE. If all are held "
            "out, give --pool."
        )
