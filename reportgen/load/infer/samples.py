"""Tell the samples of a table apart, and settle which is judged and which one tunes."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from reportgen.errors import InputError, concerning, listing, near_miss, quoted
from reportgen.formatting import counted
from reportgen.load import names
from reportgen.load.header import Header
from reportgen.load.infer.splits import (
    MOST_SAMPLES,
    NO_SPLIT,
    Split,
    check_no_training_flag,
    distinct,
    find_split,
)
from reportgen.load.infer.where import Where, narrowed, parse_where
from reportgen.load.labels import loose, natural_order
from reportgen.load.profile import Source
from reportgen.predictions import Problem
from reportgen.settings import Settings, is_training, join_list

UNNAMED = "(missing)"
Result = TypeVar("Result")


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

    def each(
        self, work: Callable[[Sample, Settings], Result], problem_of: Callable[[Result], Problem]
    ) -> tuple[dict[str, Result], Problem]:
        """`work` of each sample. Also the judged one's problem, with the sentences on which rows it has."""
        with concerning("The sample", self.judged.name):
            found = {self.judged: work(self.judged, self.settings)}
        problem, dropped = problem_of(found[self.judged]), []
        # The others are read as the judged one was, without slices. Each finds its own clusters.
        alike = with_both_classes(replace(problem.settings, by=(), cluster=self.settings.cluster), problem)
        for sample in (each for each in self.samples if each != self.judged):
            try:
                with concerning("The sample", sample.name):
                    found[sample] = work(sample, alike)
            except InputError:
                if sample.apart or sample.name == self.settings.tune_on:
                    raise
                dropped.append(sample.name)  # as where it has no labels yet, or not every model scored it
            else:
                _check_alike(sample.name, problem_of(found[sample]), problem)
        kept = {sample.name: found[sample] for sample in self.samples if sample in found}
        reading = (*self.reading, *self._told(list(kept), dropped), *problem.reading)
        return kept, dataclasses.replace(problem, reading=reading)

    def _told(self, kept: Sequence[str], dropped: Sequence[str]) -> list[str]:
        if not self.judged.name:
            return []
        column, others = self.settings.split, [name for name in kept if name != self.judged.name]
        told = (
            f"The sample {quoted(self.judged.name)} is judged"
            + ("" if column in (None, NO_SPLIT) else f", as column {quoted(column)} tells")
            + (f". It is set beside {listing(others)}." if others else ".")
        )
        left_out = f"Left out, as their rows cannot be evaluated: {listing(dropped)}. --judge one to see why."
        return [told, left_out] if dropped else [told]


def partition(
    sources: Sequence[Source],
    settings: Settings,
    labels: Source | None,
    apart: Mapping[str, Sequence[Source]] | None = None,
    own_name: str = "",
) -> Partition:
    """`sources` are the models' tables. They are called `own_name` beside the samples that lie `apart`."""
    apart, header = (
        apart or {},
        Header(sources[0].name, list(dict.fromkeys(c for each in sources for c in each.columns))),
    )
    wheres, reading = tuple(parse_where(text, header) for text in settings.where), []
    for where in wheres:
        if not header.matching(where.column):
            raise header.lacking(where.column, "--where")
    kept = [narrowed(each, [where for where in wheres if where.within(each)]) for each in sources]
    if wheres:
        rows, total = min((own.rows, whole.rows) for own, whole in zip(kept, sources, strict=True))
        reading.append(
            f"Only rows that meet {listing(settings.where)} are evaluated: {rows:,} of "
            f"{counted(total, 'row')}."
        )
    # A labels file may hold training rows for which there are no predictions.
    splits = _splits(kept, settings) or _splits([labels] if labels else [], settings)
    for each in () if splits else kept:
        check_no_training_flag(each, settings)
    if splits:
        values = distinct([value for each in splits for value in each.values])
        samples = [Sample(value or UNNAMED, (*wheres, _having(splits, value))) for value in values]
        _check_not_apart(settings.judge, apart)
        judged = _judged(samples, splits[0].column, settings)
    elif settings.split not in (None, NO_SPLIT):
        raise header.lacking(settings.split or "", "--split")
    elif apart:
        _check_not_apart(settings.judge, apart)
        name = settings.judge or next(name for name in (own_name, "judged") if name and name not in apart)
        samples = [judged := Sample(name, wheres)]
    else:
        _check_none_named(settings)
        return Partition([Sample("", wheres)], Sample("", wheres), settings, reading)
    for sample in samples:
        _check_not_apart(sample.name, apart)
    samples += [_apart(name, own, wheres, settings) for name, own in apart.items()]
    if len(samples) > MOST_SAMPLES:
        raise InputError(f"At most {MOST_SAMPLES} samples can stand side by side. For periods, use --by.")
    samples.sort(key=lambda each: (not is_training(each.name), each == judged))
    tuning = None if settings.tune_on is None else _named(settings.tune_on, samples, "--tune-on")
    if tuning == judged:
        raise InputError(
            f"--tune-on names {quoted(judged.name)}, which is the judged sample. Leave it out, or name "
            "another sample with --judge."
        )
    split = splits[0].column if splits else settings.split
    resolved = replace(settings, split=split, judge=judged.name, tune_on=tuning.name if tuning else None)
    return Partition(samples, judged, resolved, reading)


def _splits(sources: Sequence[Source], settings: Settings) -> list[Split]:
    """A column that splits one table splits the others too, even if they hold no training rows."""
    found = [own.column for each in sources if (own := find_split(each, settings))]
    return [own for each in sources if found and (own := find_split(each, settings, found))]


def _having(splits: Sequence[Split], value: str) -> Where:
    columns = tuple(dict.fromkeys(each.column for each in splits))
    return Where(f"{columns[0]}={value}", columns[0], "=", join_list([value]) if value else "", columns)


def _apart(name: str, sources: Sequence[Source], wheres: tuple[Where, ...], settings: Settings) -> Sample:
    """Its file may hold the other samples too."""
    splits = _splits(sources, settings)
    values = distinct([value for each in splits for value in each.values])
    if len(values) < 2:
        return Sample(name, wheres, apart=True)
    if loose(name) not in map(loose, values):
        raise InputError(
            f"--sample {quoted(name)} holds several samples itself: column {quoted(splits[0].column)} has "
            f"{listing(values)}. Name it after the one to take, or give --split none to take them all."
        )
    return Sample(name, (*wheres, _having(splits, name)), apart=True)


def _check_not_apart(name: str | None, apart: Mapping[str, object]) -> None:
    if name is not None and loose(name) in map(loose, apart):
        raise InputError(
            f"--sample {quoted(name)} can be neither the judged sample nor a second one of its name. The "
            "files before the flags are judged: put that one there, or give --sample another name."
        )


def _judged(samples: Sequence[Sample], column: str, settings: Settings) -> Sample:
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
        f"Column {quoted(column)} tells the samples {listing(each.name for each in samples)} apart, and "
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


def with_both_classes(settings: Settings, problem: Problem) -> Settings:
    """Some rows may hold one class only. --classes would also order a score for each class, so not there."""
    in_order = problem.classes == tuple(sorted(problem.classes, key=natural_order))
    if problem.positive is None or settings.classes or not in_order:
        return settings
    return replace(settings, classes=problem.classes)


def _check_alike(name: str, problem: Problem, judged: Problem) -> None:
    own, other = ({loose(label) for label in each.classes} for each in (problem, judged))
    if (problem.positive is None) != (judged.positive is None) or len(own & other) < 2:
        raise InputError(
            f"The sample {quoted(name)} has the classes {listing(problem.classes, 8)}, and the judged one "
            f"{listing(judged.classes, 8)}. Code them alike, or list them all with --classes."
        )
