"""Tell the samples of a table apart, and settle which is judged and which one tunes."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.formatting import counted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.header import Header
from reportgen.load.infer.where import Where, narrowed, parse_where
from reportgen.load.labels import is_blank, loose, natural_order
from reportgen.load.profile import Source
from reportgen.predictions import Problem
from reportgen.settings import Settings, is_training, join_list

SPLIT_COLUMNS = ("split", "sample", "set", "subset", "partition")
MOST_SAMPLES = 20
UNNAMED = "(missing)"
NO_SPLIT = "none"


class Sample(NamedTuple):
    name: str
    """Empty for the one table of a run without samples."""
    wheres: tuple[Where, ...]
    apart: bool = False
    """It has a file of its own."""


@dataclass(frozen=True)
class Partition:
    samples: Sequence[Sample]
    judged: Sample
    settings: Settings
    """With the split, the judged sample and the one that tunes filled in."""
    reading: Sequence[str]

    @property
    def others(self) -> list[Sample]:
        return [sample for sample in self.samples if sample != self.judged]

    def noted(self, problem: Problem) -> Problem:
        """The judged sample's problem, with the sentences on which rows it has."""
        return dataclasses.replace(problem, reading=(*self.reading, *problem.reading))


def partition(source: Source, settings: Settings, apart: Sequence[str] = (), own_name: str = "") -> Partition:
    """`apart` names the samples in files of their own, and `own_name` is what `source` is then called."""
    header = Header(source.name, source.columns)
    wheres = tuple(parse_where(text, header) for text in settings.where)
    kept, reading = narrowed(source, wheres), []
    if wheres:
        reading.append(
            f"Only rows that meet {listing(settings.where)} are evaluated: {kept.rows:,} of "
            f"{counted(source.rows, 'row')}."
        )
    column, values = _split(kept, header, settings)
    if column is None and apart:
        name = settings.judge or next(name for name in (own_name, "judged") if name and name not in apart)
        samples = [Sample(name, wheres)]
    elif column is None:
        _check_none_named(settings)
        whole = Sample("", wheres)
        return Partition([whole], whole, settings, reading)
    else:
        samples = [Sample(value or UNNAMED, (*wheres, _having(column, value))) for value in values]
    judged = samples[0] if column is None else _judged(samples, column, settings)
    if twice := {loose(name) for name in apart} & {loose(sample.name) for sample in samples}:
        raise InputError(
            f"Two samples are called {listing(twice)}. The files before --sample are the judged one: give "
            "--sample another name."
        )
    samples += [Sample(name, wheres, apart=True) for name in apart]
    if len(samples) > MOST_SAMPLES:
        raise InputError(f"At most {MOST_SAMPLES} samples can stand side by side. For periods, use --by.")
    samples.sort(key=lambda each: (not is_training(each.name), each == judged))
    tuning = None if settings.tune_on is None else _named(settings.tune_on, samples, "--tune-on")
    if tuning == judged:
        raise InputError(
            f"--tune-on names {quoted(judged.name)}, which is the judged sample. Leave it out, or name "
            "another sample with --judge."
        )
    others = [sample.name for sample in samples if sample != judged]
    reading.append(
        f"The sample {quoted(judged.name)} is judged"
        + (f", as column {quoted(column.name)} tells" if column else "")
        + (f". It is set beside {listing(others)}." if others else ".")
    )
    resolved = replace(
        settings,
        split=column.name if column else settings.split,
        judge=judged.name,
        tune_on=tuning.name if tuning else None,
    )
    return Partition(samples, judged, resolved, reading)


def _having(column: Column, value: str) -> Where:
    return Where(f"{column.name}={value}", column.name, "=", join_list([value]) if value else "")


def _split(source: Source, header: Header, settings: Settings) -> tuple[Column | None, list[str]]:
    if settings.split == NO_SPLIT:
        return None, []
    if settings.split is not None:
        column = header.named(settings.split, "--split")
        if (values := _values(source, column)) is None:
            raise InputError(
                f"--split {quoted(column.name)} has more than {MOST_SAMPLES} values. It names samples such "
                "as train and test: for groups or dates, use --by."
            )
        return column, values
    taken = {names.fold(name) for name in (settings.truth, *settings.pred, *settings.score) if name}
    found = {}
    for column in header.customary([name for name in SPLIT_COLUMNS if name not in taken]):
        values = _values(source, column) if column.kind == "text" and not column.repeated else None
        if values and any(map(is_training, values)):
            found[column] = values
    if len(found) > 1:
        raise header.two_candidates([column.name for column in found], "--split")
    return next(iter(found.items()), (None, []))


def _values(source: Source, column: Column) -> list[str] | None:
    """Each sample's commonest spelling, and an empty one for the rows without."""
    (levels,) = source.levels([column], 5 * MOST_SAMPLES)
    texts = ["" if is_blank(text) else text for text in levels.commonest_first()]
    values = {loose(text): text for text in reversed(texts)}.values()
    return sorted(values, key=natural_order) if levels.complete and len(values) <= MOST_SAMPLES else None


def _judged(samples: Sequence[Sample], column: Column, settings: Settings) -> Sample:
    if settings.judge is not None:
        return _named(settings.judge, samples, "--judge")
    held_out = [each for each in samples if not is_training(each.name) and each.name != UNNAMED]
    likely = (
        [each for each in held_out if loose(each.name) == "test"] or held_out or samples[: len(samples) == 1]
    )
    if len(likely) == 1:
        return likely[0]
    latest = [each for each in held_out if names.fold(each.name) in ("oot", "holdout", "hold_out", "testing")]
    raise InputError(
        f"Column {quoted(column.name)} tells the samples {listing(each.name for each in samples)} apart, and "
        "none is called test. Name the one that the report is about with --judge.",
        suggestion={"judge": latest[0].name} if len(latest) == 1 else None,
    )


def _named(name: str, samples: Sequence[Sample], flag: str) -> Sample:
    for sample in samples:
        if loose(sample.name) == loose(name):
            return sample
    every = [sample.name for sample in samples]
    raise InputError(
        f"{flag}: there is no sample {quoted(name)}.{near_miss(name, every)} The samples are "
        f"{listing(every)}."
    )


def _check_none_named(settings: Settings) -> None:
    for flag, name in (("--judge", settings.judge), ("--tune-on", settings.tune_on)):
        if name is not None:
            raise InputError(
                f"{flag} {quoted(name)} needs samples. Name the column that tells them apart with --split, "
                f"or give its file with --sample {name}=FILE."
            )


def settings_for_others(judged: Problem, given: Settings) -> Settings:
    """The other samples are read as the judged one was, without slices. Each finds its own clusters."""
    resolved = replace(judged.settings, by=(), cluster=given.cluster)
    return with_both_classes(resolved, judged)


def with_both_classes(settings: Settings, problem: Problem) -> Settings:
    """Some rows may hold one class only. --classes would also order a score for each class, so not there."""
    in_order = problem.classes == tuple(sorted(problem.classes, key=natural_order))
    if problem.positive is None or settings.classes or not in_order:
        return settings
    return replace(settings, classes=problem.classes)


def check_alike(name: str, problem: Problem, judged: Problem) -> None:
    own, other = ({loose(label) for label in each.classes} for each in (problem, judged))
    if (problem.positive is None) != (judged.positive is None) or len(own & other) < 2:
        raise InputError(
            f"The sample {quoted(name)} has the classes {listing(problem.classes, 8)}, and the judged one "
            f"{listing(judged.classes, 8)}. Code them alike, or list them all with --classes."
        )
