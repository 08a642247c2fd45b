"""Run the stages that turn a source of predictions into an `Evaluation`."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from reportgen.archive.migration import prevalence_reweights, settings_as_meant
from reportgen.archive.provenance import left_to_default, record, software_versions
from reportgen.errors import InputError, quoted
from reportgen.evaluation import Evaluation, Input
from reportgen.load import content_hash, load, split_options
from reportgen.load.engines import engine_for, open_in_engine
from reportgen.review import requirements as gates
from reportgen.review.comparisons import primary_key
from reportgen.settings import Settings, make_settings
from reportgen.threads import ctrl_c_deferred, in_background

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
    with ctrl_c_deferred():
        pending = in_background(work)
        for module in ("scipy.special", "reportgen.measure.models", "reportgen.review.assemble"):
            importlib.import_module(module)
        if not pending.done():
            while_waiting()
    return pending.result()


def recompute(
    stored: Evaluation, files: Sequence[str], *, labels: str | None = None, costs: str | None = None
) -> Evaluation:
    """Evaluate these files with a stored report's settings, and hash them as its inputs were hashed."""
    settings = replace(settings_as_meant(stored), labels=labels, costs=costs)
    in_memory = next((each for each in stored.provenance.inputs if each.hashed == "content"), None)
    reweight = prevalence_reweights(stored)

    def evaluated(settings: Settings) -> Evaluation:
        return _evaluate(list(files), settings, {}, lambda _: None, as_content=in_memory, reweight=reweight)

    # Where `reading` says why a class was taken as positive, infer it again: that checks the reason too.
    if settings.positive and f"The positive class is {quoted(stored.positive)}." not in stored.reading:
        with suppress(InputError):
            if (fresh := evaluated(replace(settings, positive=None))).positive == stored.positive:
                return fresh
    return evaluated(settings)


def _evaluate(
    source: Any,
    settings: Settings,
    arrays: Mapping[str, object],
    on_stage: Stage,
    *,
    as_content: Input | None = None,
    reweight: bool = True,
) -> Evaluation:
    """`reweight` is whether --prevalence reweights the classes."""
    required = [gates.parse(text) for text in settings.require]
    if settings.primary is not None:
        primary_key(settings.primary)
    engine = engine_for(source, settings)
    versions = in_background(lambda: software_versions(engine))
    if engine:
        on_stage(f"Counting in {engine}")
        with open_in_engine(engine, source, settings, arrays) as table:
            from reportgen.count.engine.counting import Counter

            counter = Counter(table.plan, table.source, table.backend, reweight=reweight)
            counts = counter.count()
        inputs = table.inputs(counter.digest.hexdigest())
    else:
        counts, inputs = _count_in_memory(source, settings, arrays, on_stage, as_content, reweight)
    on_stage("Measuring")
    from reportgen.measure.models import measure
    from reportgen.review.assemble import review

    provenance = record(
        inputs, counts.problem.settings, defaulted=left_to_default(settings), versions=versions.result()
    )
    return review(measure(counts), required, provenance)


def _count_in_memory(
    source: Any,
    settings: Settings,
    arrays: Mapping[str, object],
    on_stage: Stage,
    as_content: Input | None,
    reweight: bool,
) -> "tuple[Counts, list[Input]]":
    on_stage("Reading")
    loaded = load(source, settings, arrays=arrays)
    inputs = loaded.inputs
    if as_content is not None:
        others = [each for each in inputs if each.role != "predictions"]
        sha256 = content_hash(loaded.predictions)
        inputs = [replace(as_content, name=inputs[0].name, size=None, sha256=sha256), *others]
    on_stage("Counting")
    from reportgen.count.rows import count

    return count(loaded.predictions, reweight=reweight), inputs
