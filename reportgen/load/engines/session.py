"""Opens the source in an engine, settles it by the same rules as in memory, and has it counted."""

import os
from typing import Any

from reportgen.errors import InputError
from reportgen.evaluation import Input
from reportgen.load.engines.backends import Backend, started
from reportgen.load.engines.counting import Counter
from reportgen.load.engines.facts import EngineSource
from reportgen.load.engines.tables import from_files, from_native
from reportgen.load.hashing import hash_in_background
from reportgen.load.read.costs import read_prices
from reportgen.load.read.files import File, find_files
from reportgen.load.settle import settle
from reportgen.metrics.counts import Counts
from reportgen.settings import Engine, Settings

TABLE_NAMES = {"duckdb": "DuckDB relation", "spark": "Spark DataFrame"}
LONGEST_REASON = 300


def count_source(engine: Engine, source: Any, settings: Settings) -> tuple[Counts, list[Input]]:
    """`source` is a list of paths, or the engine's own table."""
    if settings.encoding and settings.encoding.lower().replace("-", "") != "utf8":
        raise InputError("An engine reads only UTF-8. Convert the file, or leave out --engine.")
    files = find_files(source) if isinstance(source, list) else []
    labels, costs = (find_files([path] if path else []) for path in (settings.labels, settings.costs))
    name = _common_name(files) if files else TABLE_NAMES[engine]
    with started(engine, None if files else source) as backend:
        if labels and not files:
            raise InputError(f"Join the labels to the {name} yourself, and leave out --labels.")
        try:
            counter = _counter(backend, name, files or source, labels, costs, settings)
            counts = counter.count()
        except backend.errors as error:
            reason = " ".join(str(error).split("\n")[:3])[:LONGEST_REASON]
            raise InputError(f"{engine} could not read {name}: {reason}") from error
    sha256 = counter.digest.hexdigest()
    inputs = [
        Input(
            name=name,
            role="predictions",
            size=sum(file.size for file in files) or None,
            sha256=sha256,
            hashed="counts",
        )
    ]
    inputs += (
        [
            Input(
                name=_common_name(labels),
                role="labels",
                size=sum(file.size for file in labels),
                sha256=sha256,
                hashed="counts",
            )
        ]
        if labels
        else []
    )
    hashes = hash_in_background([file.content for file in costs]).result()
    return counts, inputs + [
        Input(name=file.name, role="costs", size=file.size, sha256=own)
        for file, own in zip(costs, hashes, strict=True)
    ]


def _counter(
    backend: Backend, name: str, source: Any, labels: list[File], costs: list[File], settings: Settings
) -> Counter:
    table = (
        from_files(backend, name, source, settings, "")
        if isinstance(source, list)
        else from_native(backend, name, source, settings, "")
    )
    joined = from_files(backend, _common_name(labels), labels, settings, "labels_") if labels else None
    facts = EngineSource(table, joined, settings.id)
    return Counter(settle(facts, settings, read_prices(costs, None)), facts, backend)


def _shared_start(texts: list[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071 (letter by letter is what a glob needs)


def _common_name(files: list[File]) -> str:
    """The file's name, or a glob that matches them all."""
    every = [file.name for file in files]
    if len(set(every)) == 1:
        return every[0]
    start = _shared_start(every)
    return f"{start}*{_shared_start([name[len(start) :][::-1] for name in every])[::-1]}"
