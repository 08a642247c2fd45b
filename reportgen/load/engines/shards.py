"""Refuse files that an engine is given as shards, but that hold the same rows, as two runs' files do."""

from dataclasses import replace
from pathlib import Path

from pyarrow.parquet import ParquetFile

from reportgen.load import names
from reportgen.load.engines.profile import EngineSource
from reportgen.load.engines.tables import Table
from reportgen.load.header import Header
from reportgen.load.infer.stacked import SAME_ROWS, runs_as_shards
from reportgen.load.memory.frames import Whole
from reportgen.load.memory.shards import check_shards_differ
from reportgen.load.plan import Plan
from reportgen.load.read import table as in_memory
from reportgen.load.read.columnar import Parquet
from reportgen.load.read.values import Held

# Runs are few, so the first files show them.
MOST_SHARDS = 20
HEAD_ROWS = 2**16


def check_not_runs(table: Table, source: EngineSource, plan: Plan) -> None:
    """Memory's test sees the first rows of each file. Ids in another order take a pass in the engine."""
    settings, shards, truth = plan.problem.settings, list(table.shards.values()), plan.truth
    if settings.pool or len(shards) < 2:
        return
    if not truth.column.joined:
        wanted = {names.fold(name) for name in (truth.column.name, settings.id or "", *names.ROW_ID)}
        wanted |= {names.fold(column.name) for column in source.columns if column.distinct}
        heads = [_head(path, shard, wanted) for path, shard in list(table.shards.items())[:MOST_SHARDS]]
        whole = Whole([in_memory.Table(heads)])
        column = Header(whole.name, whole.columns).named(truth.column.name, "--truth")
        check_shards_differ(whole, whole, replace(plan, truth=replace(truth, column=column)))
    if plan.repeated_ids and plan.clustering:
        ids = source.repeats(plan.clustering.column, plan.gaps, None)
        once_in_each = ids.largest <= len(shards) <= ids.lines / (SAME_ROWS * max(ids.distinct, 1))
        if once_in_each and not source.truth_varies(plan.clustering.column, plan.gaps, truth):
            raise runs_as_shards(shards[0].name, shards[1].name, by_id=plan.clustering.column.name)


def _head(path: str, shard: in_memory.Shard, wanted: set[str]) -> in_memory.Shard:
    if not isinstance(shard, Parquet):
        return shard
    with ParquetFile(Path(path)) as file:
        titles = [title for title in file.schema_arrow.names if names.fold(title.strip()) in wanted]
        batch = next(file.iter_batches(HEAD_ROWS, columns=titles))
    return Held(shard.name, list(zip(batch.column_names, batch.columns, strict=True)))
