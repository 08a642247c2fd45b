"""Run the stages that turn a source of predictions into an `Evaluation`."""

import dataclasses
import importlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from reportgen.archive.data import Datum
from reportgen.archive.earlier import Earlier, read_earlier
from reportgen.archive.migration import prevalence_reweights, settings_as_meant
from reportgen.archive.provenance import left_to_default, record, software_versions
from reportgen.archive.unicode import in_unicode
from reportgen.environment import pinned_time
from reportgen.errors import InputError, quoted
from reportgen.evaluation import Evaluation, Input, Role
from reportgen.load import Loaded, Runs, load, split_options
from reportgen.load.engines import engine_for, open_in_engine
from reportgen.load.infer.class_names import as_labelled, names_of_classes, with_names
from reportgen.naming import as_stored, relabelled
from reportgen.review import gates
from reportgen.review.comparisons import primary_key
from reportgen.settings import Engine, Settings, make_settings
from reportgen.threads import ctrl_c_deferred, in_background

# The measuring stages are imported where they start, so that reading need not wait for SciPy.
if TYPE_CHECKING:
    from reportgen.metrics.counts import Counts

Stage = Callable[[str], None]


def run(
    source: Any,
    options: Mapping[str, Any],
    *,
    compare: bool = False,
    while_waiting: Callable[[], None] | None = None,
    on_stage: Stage | None = None,
) -> Evaluation:
    """With `compare`, `source` has a table for each model. `while_waiting` runs beside the work."""
    pinned_time()
    plain, arrays = split_options(options)
    settings = make_settings(plain)
    source = Runs(source) if compare and settings.model is None else source

    def work() -> Evaluation:
        return _evaluate(source, settings, arrays, on_stage or (lambda stage: None))

    if while_waiting is None:
        return work()
    with ctrl_c_deferred():
        pending = in_background(work)
        for module in ("scipy.special", "reportgen.measure.samples", "reportgen.review.assemble"):
            importlib.import_module(module)
        if not pending.done():
            while_waiting()
    return pending.result()


def recompute(stored: Evaluation, data: Sequence[Datum]) -> Evaluation:
    """Evaluate these files with a stored report's settings, and hash them as its inputs were hashed."""
    pinned_time()

    def paths(role: Role, part: str | None = None) -> tuple[str, ...]:
        return tuple(each.path for each in data if (each.role, each.part) == (role, part))

    settings = replace(
        settings_as_meant(stored),
        labels=paths("labels") or None,
        costs=next(iter(paths("costs")), None),
        earlier=paths("earlier"),
        sample=tuple(f"{each.part}={each.path}" for each in data if each.role == "sample"),
    )
    runs = {name: paths("predictions", name) for name in settings.compare}
    source = Runs(runs) if runs else list(paths("predictions"))

    def evaluated(settings: Settings) -> Evaluation:
        return _evaluate(source, settings, {}, lambda _: None, stored=stored)

    # Where `reading` says why a class was taken as positive, infer it again: that checks the reason too.
    if settings.positive and f"The positive class is {quoted(stored.positive)}." not in stored.reading:
        with suppress(InputError):
            if (fresh := evaluated(replace(settings, positive=None))).positive == stored.positive:
                return fresh
    return evaluated(settings)


class Counted(NamedTuple):
    samples: "dict[str, Counts]"
    """In the order shown. The one table of a run without samples has an empty name."""
    judged: str
    inputs: list[Input]


def _evaluate(
    source: Any,
    settings: Settings,
    arrays: Mapping[str, object],
    on_stage: Stage,
    *,
    stored: Evaluation | None = None,
) -> Evaluation:
    """`stored` is the report that is being recomputed."""
    required = [gates.parse(text) for text in settings.require]
    if settings.primary is not None:
        primary_key(settings.primary)
    engine = engine_for(source, settings)
    versions = in_background(lambda: software_versions(engine))
    earlier = read_earlier(settings.earlier)
    files = [each.file for each in earlier]
    if engine:
        on_stage(f"Counting in {engine}")
        counted = _count_in_engine(engine, source, settings, arrays, files, stored)
    else:
        counted = _count_in_memory(source, settings, arrays, files, stored, on_stage)
    unnamed = counted.samples[counted.judged].problem
    labels, names = unnamed.classes, names_of_classes(unnamed)
    samples = {
        name: dataclasses.replace(own, problem=with_names(own.problem, names))
        for name, own in counted.samples.items()
    }
    required = [gate._replace(scope=names.get(gate.scope or "", gate.scope)) for gate in required]
    counts = samples[counted.judged]
    inputs, resolved, earlier = _without_own_builds(counted.inputs, counts.problem.settings, earlier)
    on_stage("Measuring")
    from reportgen.measure.models import measure
    from reportgen.measure.samples import beside_others
    from reportgen.review.assemble import review

    provenance = record(inputs, resolved, defaulted=left_to_default(settings), versions=versions.result())
    reports = [
        (
            _known_as(each, stored),
            relabelled(each.evaluation, as_labelled(each.evaluation.classes, labels, names)),
        )
        for each in earlier
    ]
    measured = beside_others(measure(counts), samples, counted.judged, reports, inputs)
    return in_unicode(as_stored(review(measured, required, provenance), names))


def _known_as(earlier: Earlier, stored: Evaluation | None) -> str:
    """A report that has been moved since keeps the name that it had."""
    made = earlier.evaluation.provenance
    sources = {(each.created, each.fingerprint): each.source for each in stored.samples} if stored else {}
    return sources.get((made.created, made.fingerprint)) or earlier.name


def _without_own_builds(
    inputs: list[Input], settings: Settings, earlier: Sequence[Earlier]
) -> tuple[list[Input], Settings, list[Earlier]]:
    if not earlier:
        return inputs, settings, []
    if {each.sha256 for each in earlier} != {each.sha256 for each in inputs if each.role == "earlier"}:
        raise InputError("An earlier report changed while it was being read. Run again once it is written.")
    own = {each.sha256 for each in earlier if each.is_build_of(inputs, settings)}
    if len(own) == len(earlier):  # the same outputs as last time, which is no change
        return inputs, settings, list(earlier)
    inputs = [each for each in inputs if each.sha256 not in own]
    names = tuple(each.name for each in inputs if each.role == "earlier")
    return inputs, replace(settings, earlier=names), [each for each in earlier if each.sha256 not in own]


def _count_in_engine(
    engine: Engine,
    source: Any,
    settings: Settings,
    arrays: Mapping[str, object],
    earlier: Sequence[Path],
    stored: Evaluation | None,
) -> Counted:
    if isinstance(source, Runs) or settings.model or settings.sample or "sample" in arrays:
        raise InputError(
            "An engine counts one table, with each model in columns of its own. Join the files there and "
            "name the columns with --score and --split, or leave out --engine."
        )
    with open_in_engine(engine, source, settings, arrays, earlier) as table:
        from reportgen.count.engine.counting import count_samples

        samples, sha256 = count_samples(table, reweight=_reweights(stored))
    return Counted(samples, table.judged, table.inputs(sha256))


def _count_in_memory(
    source: Any,
    settings: Settings,
    arrays: Mapping[str, object],
    earlier: Sequence[Path],
    stored: Evaluation | None,
    on_stage: Stage,
) -> Counted:
    on_stage("Reading")
    loaded = load(source, settings, arrays=arrays, earlier=earlier)
    inputs = _hashed_as(stored, loaded) if stored else loaded.inputs
    on_stage("Counting")
    from reportgen.count.rows import count_samples

    samples = count_samples(loaded.samples, loaded.judged, reweight=_reweights(stored))
    return Counted(samples, loaded.judged, inputs)


def _reweights(stored: Evaluation | None) -> bool:
    return stored is None or prevalence_reweights(stored)


def _hashed_as(stored: Evaluation, loaded: Loaded) -> list[Input]:
    """Files that stand for data in memory are hashed by their values, as that was."""
    recorded = stored.provenance.inputs
    if (held := next((each for each in recorded if each.hashed == "content"), None)) is None:
        return loaded.inputs
    in_files = {(each.role, each.part) for each in recorded if each.hashed == "bytes"}
    content = replace(held, name=loaded.inputs[0].name, size=None, sha256=loaded.content_hash())
    return [content, *(each for each in loaded.inputs if (each.role, each.part) in in_files)]
