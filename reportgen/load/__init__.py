"""Load files, data frames or arrays as `Predictions` for each sample, and record what was read."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from reportgen.errors import InputError, quoted
from reportgen.evaluation import Input
from reportgen.load.hashing import content_hash
from reportgen.load.inputs import Given, named_together, recording, side_files, with_recorded_names
from reportgen.load.memory.samples import load_samples
from reportgen.load.read.keywords import split_options
from reportgen.load.read.runs import name_runs
from reportgen.load.read.values import IN_MEMORY
from reportgen.paths import named_path
from reportgen.predictions import Predictions
from reportgen.settings import Settings

__all__ = ["Loaded", "Runs", "load", "split_options"]


@dataclass(frozen=True)
class Runs:
    """A table for each model: paths, texts such as NAME=FILE, or a dict of paths and frames."""

    given: object


@dataclass(frozen=True)
class Loaded:
    samples: Mapping[str, Predictions]
    """In the order shown. The one table of a run without samples has an empty name."""
    judged: str
    inputs: list[Input]

    @property
    def predictions(self) -> Predictions:
        return self.samples[self.judged]

    def content_hash(self) -> str:
        hashes = [content_hash(own) for own in self.samples.values()]
        return hashlib.sha256(" ".join(hashes).encode()).hexdigest() if hashes[1:] else hashes[0]


def load(
    source: object,
    settings: Settings,
    *,
    arrays: Mapping[str, object] | None = None,
    earlier: Sequence[Path] = (),
) -> Loaded:
    """`source` is a path, a glob, "-", several of them, a table, `Runs`, or null if `arrays` hold everything.

    The files of `earlier` reports are only recorded.
    """
    arrays = dict(arrays or {})
    try:
        tables = _tables(source, settings, arrays.pop("sample", None))
        tables = named_together(tables + side_files(settings, earlier))
        with recording(tables) as inputs:
            samples, judged = load_samples(tables, arrays, settings)
    except OSError as error:
        raise InputError(
            f"{error.filename or 'The input'} cannot be read: {error.strerror or error}."
        ) from error
    finally:
        pa.default_memory_pool().release_unused()
    problem = samples[judged].problem
    problem = dataclasses.replace(problem, settings=with_recorded_names(problem.settings, tables))
    loaded = Loaded(samples | {judged: dataclasses.replace(samples[judged], problem=problem)}, judged, inputs)
    if arrays or not all(each.files for each in tables):
        sha256 = loaded.content_hash()
        inputs.insert(
            0, Input(name=IN_MEMORY, role="predictions", size=None, sha256=sha256, hashed="content")
        )
    return loaded


def _tables(source: object, settings: Settings, held: object) -> list[Given]:
    """`held` has the samples, if some of them are frames."""
    if isinstance(source, Runs):
        tables = [Given.of(own, "predictions", name) for name, own in name_runs(source.given).items()]
    else:
        _check_unnamed(source)
        tables = [Given.of(source, "predictions")]
    paths: dict[str, list[str]] = {}
    for name, path in map(named_path, settings.sample):
        if name is None:
            raise InputError(f"--sample takes the form validation={path}. Give the sample a name.")
        paths.setdefault(name, []).append(path)
    samples = held if isinstance(held, Mapping) else paths
    return tables + [Given.of(own, "sample", str(name)) for name, own in samples.items()]


def _check_unnamed(source: object) -> None:
    for text in source if isinstance(source, list) else []:
        if isinstance(text, str) and (found := named_path(text))[0] is not None and Path(found[1]).exists():
            raise InputError(
                f"{quoted(text)} names a model, but build reads its files as one table. Use compare.",
                suggestion={"compare": True},
            )
