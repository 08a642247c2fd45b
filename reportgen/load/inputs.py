"""Find every input of a run, each with its role, and record its name and hash."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from reportgen.errors import InputError
from reportgen.evaluation import Input, Role
from reportgen.load.hashing import hash_in_background
from reportgen.load.read.files import File, find_files, told_apart
from reportgen.settings import Settings


@dataclass(frozen=True)
class Given:
    """One table: in files, or held by the caller."""

    role: Role
    part: str | None = None
    """The name of its model, or of its sample."""
    files: Sequence[File] = ()
    frame: object = field(default=None, compare=False)

    @classmethod
    def of(cls, source: object, role: Role, part: str | None = None) -> "Given":
        several: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
        if several and all(isinstance(path, str | PathLike) for path in several):
            return cls(role, part, find_files(several))
        return cls(role, part, frame=source)


def side_files(settings: Settings, earlier: Sequence[Path]) -> list[Given]:
    paths: dict[Role, Sequence[str | Path]] = {
        "labels": settings.label_files,
        "costs": [settings.costs] if settings.costs else [],
        "earlier": earlier,
    }
    return [Given.of(list(own), role) for role, own in paths.items() if own]


def files_of(tables: Sequence[Given], role: Role) -> list[File]:
    return [file for each in tables if each.role == role for file in each.files]


def named_together(tables: Sequence[Given]) -> list[Given]:
    files = [file for each in tables for file in each.files]
    rows = [file.content for each in tables if each.role in ("predictions", "sample") for file in each.files]
    paths = [content for content in rows if isinstance(content, Path)]
    if len(set(paths)) < len(paths):
        twice = next(path for path in paths if paths.count(path) > 1)
        raise InputError(f"{twice.name} is given twice, for two models or samples. Give each its own file.")
    renamed = iter(told_apart(files))
    return [replace(each, files=[next(renamed) for _ in each.files]) for each in tables]


@contextmanager
def unchanged(files: Sequence[File]) -> Iterator[None]:
    """Also after an error, which a half-written file would explain."""
    try:
        yield
    except Exception:
        for file in files:
            file.check_unchanged()
        raise
    for file in files:
        file.check_unchanged()


@contextmanager
def recording(tables: Sequence[Given]) -> Iterator[list[Input]]:
    """Hash the files while they are read. The list is filled on leaving."""
    listed = [(each, file) for each in tables for file in each.files]
    inputs: list[Input] = []
    with unchanged([file for _, file in listed]):
        hashes = hash_in_background([file.content for _, file in listed])
        yield inputs
        inputs += [
            Input(name=file.name, role=each.role, part=each.part, size=file.size, sha256=sha256)
            for (each, file), sha256 in zip(listed, hashes.result(), strict=True)
        ]


def with_recorded_names(settings: Settings, tables: Sequence[Given]) -> Settings:
    """Paths and globs give way to the names of the files that they found."""

    def names(role: Role) -> tuple[str, ...]:
        return tuple("-" if f.name == "standard input" else f.name for f in files_of(tables, role))

    labels, samples = names("labels"), [each for each in tables if each.role == "sample"]
    return msgspec.structs.replace(
        settings,
        labels=labels[0] if len(labels) == 1 else labels or None,
        costs=next(iter(names("costs")), None),
        earlier=names("earlier"),
        compare=tuple(each.part for each in tables if each.role == "predictions" and each.part is not None),
        sample=tuple(
            f"{each.part}={name}" for each in samples for name in [file.name for file in each.files] or [""]
        ),
    )
