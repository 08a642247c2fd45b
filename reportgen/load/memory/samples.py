"""Load each sample of a run as `Predictions`: of one table's models, or of a table for each model."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from reportgen.errors import InputError, listing, quoted
from reportgen.load.cost_entry import CostEntry
from reportgen.load.header import Header
from reportgen.load.infer import infer_plan
from reportgen.load.infer.roles import glob
from reportgen.load.infer.runs import check_models, in_stated_order, models_in_column, settings_of_run
from reportgen.load.infer.samples import Sample, partition
from reportgen.load.infer.splits import check_no_training_shard
from reportgen.load.infer.stacked import check_not_stacked
from reportgen.load.infer.where import narrowed
from reportgen.load.inputs import Given, files_of
from reportgen.load.memory.apply import apply
from reportgen.load.memory.compared import load_compared
from reportgen.load.memory.frames import Whole
from reportgen.load.memory.opening import fetch_likely_columns, open_frame, open_labels
from reportgen.load.memory.profile import MemorySource
from reportgen.load.memory.shards import check_shards_differ
from reportgen.load.read.costs import read_costs
from reportgen.load.read.keywords import check_series_names
from reportgen.model_options import scope
from reportgen.paths import stem
from reportgen.predictions import Predictions
from reportgen.settings import Settings, split_list

ALL_MODELS = ""
Frames = dict[str, Whole]
"""By model, or one for `ALL_MODELS`."""


def load_samples(
    tables: Sequence[Given], arrays: Mapping[str, object], settings: Settings
) -> tuple[dict[str, Predictions], str]:
    """Also the name of the judged one."""
    own, apart, settings = _open(tables, arrays, settings)
    costs = read_costs(files_of(tables, "costs"), settings.encoding)
    files = tables[0].files
    name = stem(files[0].name) if len(files) == 1 and files[0].path and ALL_MODELS in own else "test"
    labels = next(iter(own.values())).labels
    parts = partition(
        _sources(own),
        settings,
        None if labels is None else MemorySource(Whole([labels])),
        {sample: _sources(frames) for sample, frames in apart.items()},
        name,
    )
    for each in (each for each in tables if each.role == "predictions"):
        check_no_training_shard([file.name for file in each.files], parts.settings)

    def work(sample: Sample, alike: Settings) -> Predictions:
        if not sample.apart:
            return _load(own, sample, alike, costs)
        frames = apart[sample.name]
        return _load(
            frames, sample, _finding_own_columns(next(iter(frames.values())), alike, settings), costs
        )

    found, problem = parts.each(work, lambda each: each.problem)
    judged = dataclasses.replace(found[parts.judged.name], problem=problem)
    check_series_names(arrays.get("score"), problem)
    if parts.settings.tune_on is not None:
        _check_other_rows(found[parts.settings.tune_on], judged)
    return {
        sample: judged if sample == parts.judged.name else _with_models_of(judged, each, sample)
        for sample, each in found.items()
    }, parts.judged.name


def _sources(frames: Frames) -> list[MemorySource]:
    return [MemorySource(frame) for frame in frames.values()]


def _finding_own_columns(frame: Whole, alike: Settings, given: Settings) -> Settings:
    """A sample's file may call its columns otherwise than the judged one, unless a flag names them."""
    header = Header(frame.name, frame.columns)
    if alike.truth and not header.matching(alike.truth):
        alike = replace(alike, truth=given.truth)
    outputs = [item for spec in (*alike.score, *alike.pred) for item in split_list(spec)]
    if not all(header.matching(name) or glob(name, header) for name in outputs):
        alike = replace(alike, score=given.score, pred=given.pred)
    return alike


def _check_other_rows(tuning: Predictions, judged: Predictions) -> None:
    own, other = (each.outputs[0].scores for each in (tuning, judged))
    if own is None or other is None or own.shape != other.shape or tuning.count is not None:
        return
    # Coarse scores, or lines with counts, can be alike in two samples.
    scores = np.sort(own, axis=None)
    if 2 * np.count_nonzero(np.diff(scores)) > own.size and np.array_equal(scores, np.sort(other, axis=None)):
        raise InputError("--tune-on names a copy of the judged rows. Give other rows, or leave it out.")


def _open(
    tables: Sequence[Given], arrays: Mapping[str, object], settings: Settings
) -> tuple[Frames, dict[str, Frames], Settings]:
    runs = [each for each in tables if each.role == "predictions"]
    others = [each for each in tables if each.role == "sample"]
    models = [each.part for each in runs if each.part is not None]
    if models:
        check_models(models, settings)
    if arrays and (models or others):
        raise InputError(
            f"With several tables, {next(iter(arrays))}= names a column. Put the values in them."
        )
    labels = open_labels(files_of(tables, "labels"), settings)
    own: Frames = {}
    apart: dict[str, Frames] = {}
    for each in (*runs, *others):
        frame, settings = open_frame(each, labels, arrays, settings)
        model, sample = (each.part, None) if each in runs else scope(each.part or "")
        if sample is not None and (model not in models if models else model is not None):
            raise InputError(
                f'Give each model its own file of a sample: --sample "{models[0]}: {sample}=FILE".'
                if models
                else f"--sample {quoted(each.part)} names a model, which only a file for each model needs."
            )
        (own if sample is None else apart.setdefault(sample, {}))[model or ALL_MODELS] = frame
        fetch_likely_columns(
            frame, settings_of_run(settings, models, models.index(model)) if model else settings
        )
    for name, frames in apart.items():
        if lacking := [model for model in own if model not in frames]:
            raise InputError(f"The sample {quoted(name)} is not given for {listing(lacking)}.")
        apart[name] = {model: frames[model] for model in own}
    _share_labels([own, *apart.values()])
    return own, apart, settings


def _share_labels(samples: Sequence[Frames]) -> None:
    """One labels file may serve every sample. The rows of one sample are then no loss to another."""
    for frames in zip(*(each.values() for each in samples), strict=True):
        if joins := [frame.join for frame in frames if frame.join and frames[1:]]:
            unmatched = np.logical_and.reduce([each.unmatched for each in joins])
            for frame, joined in zip(frames, joins, strict=True):
                frame.join = dataclasses.replace(joined, unmatched=unmatched)


def _load(frames: Frames, sample: Sample, settings: Settings, costs: Sequence[CostEntry]) -> Predictions:
    sources = {model: MemorySource(frame) for model, frame in frames.items()}
    if ALL_MODELS not in sources:
        return _noting_labels(load_compared(sources, sample.wheres, settings, costs), frames)
    source = narrowed(sources[ALL_MODELS], sample.wheres)
    if settings.model is not None:
        return _noting_labels(load_compared(_by_model(source, settings), (), settings, costs), frames)
    plan = infer_plan(source, settings, costs)
    check_shards_differ(frames[ALL_MODELS], source.frame, plan)
    check_not_stacked(source, plan)
    return _noting_labels(apply(plan, source), frames)


def _by_model(source: MemorySource, settings: Settings) -> dict[str, MemorySource]:
    found = models_in_column(source, settings)
    check_models(list(found), settings)
    first_rows = {name: int(source.meeting([rows]).argmax()) for name, rows in found.items()}
    models = in_stated_order(sorted(found, key=first_rows.__getitem__), settings)
    return {name: source.only([found[name]]) for name in models}


def _noting_labels(predictions: Predictions, frames: Frames) -> Predictions:
    problem, joined = predictions.problem, next(iter(frames.values())).join
    if joined is None or problem.settings.id is not None:
        return predictions
    how = "by position" if joined.on is None else f"on {quoted(joined.on)}"
    reading = (*problem.reading, f"The labels are paired with the predictions {how}.")
    return dataclasses.replace(predictions, problem=dataclasses.replace(problem, reading=reading))


def _with_models_of(judged: Predictions, found: Predictions, sample: str) -> Predictions:
    """A column of models may hold them in another order in each sample."""
    wanted, own = ([spec.name for spec in each.problem.models] for each in (judged, found))
    if len(own) == len(wanted) == 1:  # named after its column, which another file may call otherwise
        specs = (dataclasses.replace(found.problem.models[0], name=wanted[0]),)
        return dataclasses.replace(found, problem=dataclasses.replace(found.problem, models=specs))
    if sorted(own) != sorted(wanted):
        raise InputError(
            f"The sample {quoted(sample)} has the models {listing(own)}, and the judged one "
            f"{listing(wanted)}."
        )
    order = [own.index(name) for name in wanted]
    problem = dataclasses.replace(found.problem, models=tuple(found.problem.models[at] for at in order))
    return dataclasses.replace(found, problem=problem, outputs=tuple(found.outputs[at] for at in order))
