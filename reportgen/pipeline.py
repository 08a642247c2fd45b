"""Run the stages that turn a source of predictions into an `Evaluation`."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reportgen.archive.provenance import record
from reportgen.evaluation import Evaluation, Input
from reportgen.load import content_hash, load, split_options
from reportgen.load.engines import engine_for, open_in_engine
from reportgen.review import requirements as gates
from reportgen.settings import Settings, make_settings
from reportgen.threads import in_background

# The measuring stages are imported where they start, so that reading need not wait for SciPy.
if TYPE_CHECKING:
    from reportgen.metrics.counts import Counts

Stage = Callable[[str], None]


def run(
    source: Any,
    options: Mapping[str, Any],
    *,
    while_waiting: Callable[[], None] | None = None,
    on_stage: Stage | None = None,
) -> Evaluation:
    """`while_waiting` runs on this thread while another does the work."""
    plain, arrays = split_options(options)
    settings = make_settings(plain)

    def work() -> Evaluation:
        return _evaluate(source, settings, arrays, on_stage or (lambda stage: None))

    if while_waiting is None:
        return work()
    pending = in_background(work)
    importlib.import_module("reportgen.review.assemble")
    if not pending.done():
        while_waiting()
    return pending.result()


def recompute(
    stored: Evaluation, files: Sequence[str], *, labels: str | None = None, costs: str | None = None
) -> Evaluation:
    """Evaluate these files with a stored report's settings, and hash them as its inputs were hashed."""
    settings = replace(stored.provenance.settings, labels=labels, costs=costs)
    in_memory = [each for each in stored.provenance.inputs if each.hashed == "content"]
    return _evaluate(list(files), settings, {}, lambda stage: None, as_content=next(iter(in_memory), None))


def _evaluate(
    source: Any,
    settings: Settings,
    arrays: Mapping[str, object],
    on_stage: Stage,
    *,
    as_content: Input | None = None,
) -> Evaluation:
    required = [gates.parse(text) for text in settings.require]
    if engine := engine_for(source, settings):
        on_stage(f"Counting in {engine}")
        with open_in_engine(engine, source, settings, arrays) as table:
            from reportgen.count.engine.counting import Counter

            counter = Counter(table.plan, table.source, table.backend)
            counts = counter.count()
        inputs = table.inputs(counter.digest.hexdigest())
    else:
        counts, inputs = _count_in_memory(source, settings, arrays, on_stage, as_content)
    on_stage("Measuring")
    from reportgen.review.assemble import assess

    return assess(counts, required, record(inputs, counts.problem.settings))


def _count_in_memory(
    source: Any, settings: Settings, arrays: Mapping[str, object], on_stage: Stage, as_content: Input | None
) -> "tuple[Counts, list[Input]]":
    on_stage("Reading")
    loaded = load(source, settings, arrays=arrays)
    inputs = loaded.inputs
    if as_content is not None:
        others = [each for each in inputs if each.role != "predictions"]
        inputs = [replace(as_content, sha256=content_hash(loaded.predictions)), *others]
    on_stage("Counting")
    from reportgen.count.rows import count

    return count(loaded.predictions), inputs
