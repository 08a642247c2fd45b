"""Open a source in an engine, and plan its reading by the same rules as in memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.evaluation import Input
from reportgen.load.engines.backends import Backend, started
from reportgen.load.engines.profile import EngineSource
from reportgen.load.engines.tables import from_files, from_native
from reportgen.load.hashing import hash_in_background
from reportgen.load.infer import infer_plan
from reportgen.load.infer.samples import partition
from reportgen.load.infer.stacked import check_not_stacked
from reportgen.load.plan import Plan
from reportgen.load.read.costs import read_costs
from reportgen.load.read.files import File, find_files
from reportgen.settings import Engine, Settings

TABLE_NAMES = {"duckdb": "DuckDB relation", "spark": "Spark DataFrame"}
LONGEST_REASON = 300


@dataclass(frozen=True)
class PlannedTable:
    plan: Plan
    source: EngineSource
    backend: Backend
    files: list[File]
    labels: list[File]
    costs: list[File]

    def inputs(self, counts_sha256: str) -> list[Input]:
        """The record of what was read. The counts stand for the files, which are too large to hash."""
        size = sum(file.size for file in self.files) or None
        inputs = [
            Input(name=self.source.name, role="predictions", size=size, sha256=counts_sha256, hashed="counts")
        ]
        if self.labels:
            name, size = _common_name(self.labels), sum(file.size for file in self.labels)
            inputs.append(Input(name=name, role="labels", size=size, sha256=counts_sha256, hashed="counts"))
        hashes = hash_in_background([file.content for file in self.costs]).result()
        return inputs + [
            Input(name=file.name, role="costs", size=file.size, sha256=own)
            for file, own in zip(self.costs, hashes, strict=True)
        ]


@contextmanager
def planned(engine: Engine, source: Any, settings: Settings) -> Iterator[PlannedTable]:
    """`source` is a list of paths, or the engine's own table. The engine's errors become refusals."""
    if settings.encoding and settings.encoding.lower().replace("-", "") != "utf8":
        raise InputError("An engine reads only UTF-8. Convert the file, or leave out --engine.")
    files = find_files(source) if isinstance(source, list) else []
    labels, costs = find_files(settings.label_files), find_files([settings.costs] if settings.costs else [])
    if labels and not settings.id:
        raise InputError(
            "An engine keeps no order of rows, so --labels needs --id, the column that joins them."
        )
    settings = replace(
        settings, labels=_common_name(labels) if labels else None, costs=costs[0].name if costs else None
    )
    name = _common_name(files) if files else TABLE_NAMES[engine]
    with started(engine, None if files else source) as backend:
        if labels and not files:
            raise InputError(f"Join the labels to the {name} yourself, and leave out --labels.")
        try:
            table = (
                from_files(backend, name, files, settings, "")
                if files
                else from_native(backend, name, source, settings, "")
            )
            joined = (
                from_files(backend, _common_name(labels), labels, settings, "labels_") if labels else None
            )
            profiled = EngineSource(backend, table, joined, settings.id, shards=max(1, len(files)))
            if len(partition(profiled, settings).samples) > 1 or settings.where:
                profiled.only([])
            plan = infer_plan(profiled, settings, read_costs(costs, None))
            check_not_stacked(profiled, plan)
            yield PlannedTable(plan, profiled, backend, files, labels, costs)
        except backend.errors as error:
            reason = " ".join(str(error).split("\n")[:3])[:LONGEST_REASON]
            raise InputError(f"{engine} could not read {name}: {reason}") from error


def _shared_start(texts: list[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071 (letter by letter is what a glob needs)


def _common_name(files: list[File]) -> str:
    """The file's name, or a glob that matches them all."""
    every = [file.name for file in files]
    if len(set(every)) == 1:
        return every[0]
    start = _shared_start(every)
    return f"{start}*{_shared_start([name[len(start) :][::-1] for name in every])[::-1]}"
