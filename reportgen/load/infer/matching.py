"""Match each of a model's score columns to its class."""

import re
from collections.abc import Collection, Iterator, Sequence

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import width
from reportgen.load.header import Header
from reportgen.load.infer.candidates import Candidate
from reportgen.load.labels import akin, natural_order, rough, spelling
from reportgen.load.names import classes_named, common_start, fold
from reportgen.settings import Settings, split_list

MOST_WORDS = 12
_BY_POSITION = "Give the classes in the order of the scores with --classes."


def splits(name: str) -> Iterator[tuple[str, str, str]]:
    """Each run of whole words in the name, as a `rough` label, with what stands before and after it."""
    marks = [match.start() for match in re.finditer(r"[_.:= (\[\])]", name)][:MOST_WORDS]
    for start in (0, *(at + 1 for at in marks)):
        for end in (*marks, len(name)):
            if start < end:
                yield name[:start], rough(name[start:end]), name[end:]


def class_in(name: str, labels: Collection[str]) -> str | None:
    """The longest of the `rough` labels that the name holds."""
    readings = [*map(rough, classes_named(name)), *(label for _, label, _ in splits(name))]
    return max((reading for reading in readings if reading in labels), key=len, default=None)


def match_scores(model: Candidate, true: Collection[str], spare: Header, settings: Settings) -> list[str]:
    """The class of each of several scores. `true` has the `akin` form of each true class."""
    first, size = model.scores[0], width(model.scores)
    listed = [spelling(name) for name in settings.classes]
    if first.width > 1 and not first.items:
        _check_one_order(model, spare)
        if listed:
            return _counted(model, listed)
        if set(true) <= {str(position) for position in range(size)}:
            return [str(position) for position in range(size)]
        raise InputError(f"{quoted(model.name)} has {size} scores a row and no class names. {_BY_POSITION}")

    columns = list(first.items) or [column.name for column in model.scores]
    known = {akin(name) for name in listed} or set(true)
    own = max(_readings(columns), key=lambda reading: len(known.intersection(map(akin, reading))))
    matched = [name for name in own if akin(name) in known]
    if not listed:
        if not matched:
            raise InputError(
                f"The score columns {listing(columns)} are not named after the classes "
                f"{listing(sorted(true, key=natural_order))}. {_BY_POSITION} "
                "To compare models, repeat --score."
            )
        return own
    if len(matched) == size:
        return own
    return _by_position(model, columns, own, _counted(model, listed))


def _check_one_order(model: Candidate, spare: Header) -> None:
    """A zero-shot pipeline sorts each row's scores, and lists their classes in another column."""
    for column in spare.customary(("labels", "classes")):
        if column.width == width(model.scores) or (column.kind == "text" and fold(model.name) == "scores"):
            raise InputError(
                f"{spare.source}: {quoted(column.name)} may give each row of {quoted(model.name)} its own "
                "order of classes. Save dict(zip(labels, scores)) for each row and name it with --score, "
                f"or remove {quoted(column.name)} if the order is always the same."
            )


def _counted(model: Candidate, listed: list[str]) -> list[str]:
    if len(listed) != width(model.scores):
        raise InputError(
            f"--classes lists {len(listed)} classes, but {quoted(model.name)} has {width(model.scores)} "
            "scores a row. List one class for each score, in their order."
        )
    return listed


def _by_position(model: Candidate, columns: list[str], own: list[str], listed: list[str]) -> list[str]:
    if len({re.sub(r"[0-9]+", "#", name) for name in columns}) == 1:
        if model.scores[0].items or split_list(model.name) == columns:
            return listed
        # A glob keeps the file's order, where out_10 may stand before out_2.
        class_of = dict(zip(sorted(columns, key=natural_order), listed, strict=True))
        return [class_of[name] for name in columns]
    known = {akin(name) for name in listed}
    for column, named, placed in zip(columns, own, listed, strict=True):
        if akin(named) in known and akin(named) != akin(placed):
            raise InputError(
                f"By its name {quoted(column)} scores {quoted(named)}, but by its place in --classes "
                f"{quoted(placed)}. Name every column after its class, or correct --classes."
            )
    return listed


def _readings(columns: Sequence[str]) -> Iterator[list[str]]:
    """The names less each part of their common start and end. "Class1" may itself be a class."""
    folded = [name.lower() if len(name.lower()) == len(name) else name for name in columns]
    start = len(common_start(folded))
    end = len(common_start([name[::-1] for name in folded]))
    for tail in range(end + 1):
        for head in range(start + 1):
            if any(_splits_number(name, head) or _splits_number(name, len(name) - tail) for name in columns):
                continue
            reading = [spelling(name[head : len(name) - tail]) for name in columns]
            if all(reading) or head == tail == 0:
                yield reading


def _splits_number(name: str, at: int) -> bool:
    return at > 0 and bool(re.fullmatch(r"[0-9][0-9]|[0-9]\.", name[at - 1 : at + 1]))
