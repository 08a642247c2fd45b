"""Open a source in an engine, and plan the reading of each sample by the same rules as in memory."""

import dataclasses
import importlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from reportgen.errors import InputError, listing
from reportgen.evaluation import Input
from reportgen.load.cost_entry import CostEntry
from reportgen.load.engines.backends import Backend
from reportgen.load.engines.fields import OnlyInMemoryError
from reportgen.load.engines.profile import EngineSource
from reportgen.load.engines.shards import check_not_runs
from reportgen.load.engines.tables import Table, from_files, from_native
from reportgen.load.infer import infer_plan
from reportgen.load.infer.samples import Sample, partition
from reportgen.load.infer.splits import check_no_training_shard
from reportgen.load.infer.stacked import check_not_stacked
from reportgen.load.infer.where import narrowed
from reportgen.load.inputs import (
    Given,
    files_of,
    named_together,
    recording,
    side_files,
    unchanged,
    with_recorded_names,
)
from reportgen.load.plan import Plan
from reportgen.load.read.costs import read_costs
from reportgen.settings import Engine, Settings

TABLE_NAMES = {"duckdb": "DuckDB relation", "spark": "Spark DataFrame"}
MODULES = {"duckdb": "duck", "spark": "spark"}
COUNTED = ("predictions", "labels")
LONGEST_CAUSE = 500


class PlannedSample(NamedTuple):
    plan: Plan
    source: EngineSource


@dataclass(frozen=True)
class PlannedTable:
    samples: Mapping[str, PlannedSample]
    """In the order shown. The one table of a run without samples has an empty name."""
    judged: str
    counted: Sequence[Input]
    """As yet without a hash."""
    hashed: Sequence[Input]
    """Filled once the engine is left."""

    def inputs(self, counts_sha256: str) -> list[Input]:
        """The record of what was read. The counts stand for the files, which are too large to hash."""
        return [*(structs.replace(each, sha256=counts_sha256) for each in self.counted), *self.hashed]


@contextmanager
def planned(
    engine: Engine, source: object, settings: Settings, earlier: Sequence[Path]
) -> Iterator[PlannedTable]:
    """`source` is a list of paths, or the engine's own table. The engine's errors become refusals."""
    given = named_together([Given.of(source, "predictions"), *side_files(settings, earlier)])
    files, labels = files_of(given, "predictions"), files_of(given, "labels")
    name = listing((file.name for file in files), 3) if files else TABLE_NAMES[engine]
    _check_settings(settings, None if files else name)
    settings = with_recorded_names(settings, given)
    counted = [
        Input(name=file.name, role=each.role, size=file.size, sha256="", hashed="counts")
        for each in given
        if each.role in COUNTED
        for file in each.files
    ] or [Input(name=name, role="predictions", size=None, sha256="", hashed="counts")]
    module = importlib.import_module(f"{__package__}.{MODULES[engine]}")
    native = None if files else module.as_table(source)
    with (
        recording([each for each in given if each.role not in COUNTED]) as hashed,
        unchanged([*files, *labels]),
        module.started(native) as backend,
        _refusing(backend, f"{engine} could not read {name}"),
    ):
        table = (
            from_files(backend, files, settings, "")
            if files
            else from_native(backend, name, native, settings)
        )
        joined = from_files(backend, labels, settings, "labels_") if labels else None
        whole = EngineSource(backend, table, joined, settings.id)
        costs = read_costs(files_of(given, "costs"), None)
        truths = None if joined is None else EngineSource(backend, joined, None, None)
        yield PlannedTable(*_samples(table, whole, truths, settings, costs), counted, hashed)


def _check_settings(settings: Settings, own_table: str | None) -> None:
    if settings.encoding and settings.encoding.lower().replace("-", "") != "utf8":
        raise InputError("An engine reads only UTF-8. Convert the file, or leave out --engine.")
    if settings.labels and own_table:
        raise InputError(f"Join the labels to the {own_table} yourself, and leave out --labels.")
    if settings.labels and not settings.id:
        raise InputError(
            "An engine keeps no order of rows, so --labels needs --id, the column that joins them."
        )


@contextmanager
def _refusing(backend: Backend, start: str) -> Iterator[None]:
    try:
        yield
    except OnlyInMemoryError as error:
        raise InputError(str(error)) from None
    except backend.errors as error:
        raise InputError(f"{start}: {' '.join(backend.cause(error).split())[:LONGEST_CAUSE]}") from error


def _samples(
    table: Table,
    whole: EngineSource,
    labels: EngineSource | None,
    settings: Settings,
    costs: Sequence[CostEntry],
) -> tuple[dict[str, PlannedSample], str]:
    def planned_as(sample: Sample, settings: Settings) -> PlannedSample:
        source = narrowed(whole, sample.wheres)
        plan = infer_plan(source, settings, costs)
        check_not_stacked(source, plan)
        return PlannedSample(plan, source)

    parts = partition([whole], settings, labels)
    check_no_training_shard([shard.name for shard in table.shards.values()], parts.settings)
    found, problem = parts.each(planned_as, lambda own: own.plan.problem)
    plan, source = found[parts.judged.name]
    check_not_runs(table, source, plan)
    noted = PlannedSample(dataclasses.replace(plan, problem=problem), source)
    return found | {parts.judged.name: noted}, parts.judged.name
