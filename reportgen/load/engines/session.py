"""Open a source in an engine, and plan its reading by the same rules as in memory."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from reportgen.errors import InputError, listing
from reportgen.evaluation import Input
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.profile import EngineSource
from reportgen.load.engines.tables import from_files, from_native
from reportgen.load.hashing import hash_in_background
from reportgen.load.infer import infer_plan
from reportgen.load.plan import Plan
from reportgen.load.read.costs import read_costs
from reportgen.load.read.files import File, find_files
from reportgen.settings import Engine, Settings

TABLE_NAMES = {"duckdb": "DuckDB relation", "spark": "Spark DataFrame"}
MODULES = {"duckdb": "duck", "spark": "spark"}
LONGEST_CAUSE = 500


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
        counted = partial(Input, sha256=counts_sha256, hashed="counts")
        inputs = [counted(name=file.name, role="predictions", size=file.size) for file in self.files]
        inputs = inputs or [counted(name=self.source.name, role="predictions", size=None)]
        inputs += [counted(name=file.name, role="labels", size=file.size) for file in self.labels]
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
    module = importlib.import_module(f"{__package__}.{MODULES[engine]}")
    files = find_files(source) if isinstance(source, list) else []
    labels, costs = (find_files([path] if path else []) for path in (settings.labels, settings.costs))
    name = listing((file.name for file in files), 3) if files else TABLE_NAMES[engine]
    if labels and not files:
        raise InputError(f"Join the labels to the {name} yourself, and leave out --labels.")
    native = None if files else module.as_table(source)
    with module.started(native) as backend:
        try:
            table = from_files(backend, files, settings, "") if files else from_native(backend, name, native)
            joined = from_files(backend, labels, settings, "labels_") if labels else None
            profiled = EngineSource(backend, table, joined, settings.id, shards=max(1, len(files)))
            plan = infer_plan(profiled, settings, read_costs(costs, None))
            yield PlannedTable(plan, profiled, backend, files, labels, costs)
        except backend.errors as error:
            cause = " ".join(backend.cause(error).split())[:LONGEST_CAUSE]
            raise InputError(f"{engine} could not read {name}: {cause}") from error
