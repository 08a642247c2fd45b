"""Measure the other samples, and set them and the earlier reports beside the judged one."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from reportgen.evaluation import Curve, Estimate, Evaluation, Input, Model, Sample, SampleModel, Shift
from reportgen.measure import earlier as reports
from reportgen.measure.measures import in_catalogue_order
from reportgen.measure.models import measure
from reportgen.measure.results import Measured, MeasuredModel, MeasuredSample
from reportgen.measure.shift import shift
from reportgen.metrics.counts import Counts
from reportgen.metrics.curves import amounts
from reportgen.metrics.intervals import undefined
from reportgen.settings import is_training

UNNAMED = "this report"
SAME_ROWS = "it is of these same rows, so it can show no change over time"


def beside_others(
    now: Measured,
    samples: Mapping[str, Counts],
    judged: str,
    earlier: Sequence[tuple[str, Evaluation]],
    inputs: Sequence[Input],
) -> Measured:
    """`now` is the judged sample, whose name is empty if it is a lone table without one."""
    if not (judged or earlier):
        return now
    counts = samples[judged]
    present = [
        _sample(name or UNNAMED, now if name == judged else measure(own), judged=name == judged)
        for name, own in samples.items()
    ]
    ordered = list(reports.in_order(earlier, now.problem, samples))
    stored = {name: report for name, _, report in ordered}
    repeats = {name for name, _, report in ordered if reports.is_of_the_same_rows(report, now, inputs)}
    # Alone, they hide nothing: a model that has not changed since its last report passes on that.
    aside = repeats if len(repeats) < len(ordered) else set()
    past = [_earlier(*each, now, aside=each[0] in aside) for each in ordered]
    past = [dataclasses.replace(each, same_rows=each.record.name in repeats) for each in past]
    latest = next((each for each in reversed(past) if each.models), None)
    past = [each if each is latest else _without_curves(each) for each in past]
    now = dataclasses.replace(now, samples=[*past, *present])
    others = [each for each in present if not each.record.judged]
    if not (others or past):
        return now
    reference = min(others, key=_is_not_train) if others else latest
    assert reference is not None
    report = stored.get(reference.record.name)
    return dataclasses.replace(
        now,
        models=[
            _with_shift(model, *_shift(now, counts, at, reference, report))
            for at, model in enumerate(now.models)
        ],
    )


def _is_not_train(sample: MeasuredSample) -> tuple[bool, bool]:
    return sample.record.name.casefold() != "train", not sample.record.training


def _sample(name: str, measured: Measured, *, judged: bool) -> MeasuredSample:
    models = {model.record.name: model.record for model in measured.models}
    record = Sample(
        name=name,
        judged=judged,
        rows=measured.rows.used,
        models=_shown(models),
        training=is_training(name),
        class_counts=dict(zip(measured.problem.classes, amounts(measured.class_sizes), strict=True)),
    )
    return MeasuredSample(record=record, rows=measured.rows, models=models)


def _earlier(name: str, source: str, report: Evaluation, now: Measured, *, aside: bool) -> MeasuredSample:
    models = {
        own.name: reports.comparable(reports.counterpart(own.name, report), report, own, now)
        for own in (() if aside else (model.record for model in now.models))
    }
    record = Sample(
        name=name,
        judged=False,
        rows=report.rows.used,
        models=_shown(models),
        training=any(each.judged and each.training for each in report.samples),
        class_counts=report.class_counts,
        created=report.provenance.created,
        fingerprint=report.provenance.fingerprint,
        source=source,
        reason=SAME_ROWS if aside else None,
    )
    return MeasuredSample(record=record, rows=report.rows, models=models)


def _shown(models: Mapping[str, Model]) -> list[SampleModel]:
    return [
        SampleModel(
            name=name,
            metrics={key: each for key, each in model.metrics.items() if key != "psi"},
            known_as=None if model.name == name else model.name,
            roc=_bare(
                each.roc
                for each in (model.view and model.view.ranking, model.averaged_rankings.get("macro"))
                if each
            ),
            reliability=_bare(
                each.curve for each in (model.view and model.view.reliability, model.top_label) if each
            ),
        )
        for name, model in models.items()
    ]


def _without_curves(sample: MeasuredSample) -> MeasuredSample:
    models = [replace(each, roc=None, reliability=None) for each in sample.record.models]
    return dataclasses.replace(sample, record=replace(sample.record, models=models))


def _bare(curves: Iterable[Curve]) -> Curve | None:
    return next((Curve(x=curve.x, y=curve.y) for curve in curves), None)


def _shift(
    now: Measured, counts: Counts, at: int, reference: MeasuredSample, report: Evaluation | None
) -> tuple[Estimate, Shift | None]:
    own, name = now.models[at].record, reference.record.name
    then = reference.models[own.name]
    if report is not None and not reports.reweights_alike(report, now):
        return undefined(reports.REWEIGHTED), None
    is_old = report is not None and report.format == 1
    if is_old:
        then = replace(then, deciles=reports.stored_bins(then, reference.rows, now.problem.models[at]))
    rows = now.rows.effective, reference.rows.effective
    return shift(counts.models[at], own, then, reference=name, rows=rows, exact=not is_old)


def _with_shift(model: MeasuredModel, psi: Estimate, bands: Shift | None) -> MeasuredModel:
    metrics = in_catalogue_order(model.metrics | {"psi": psi})
    return dataclasses.replace(
        model, metrics=metrics, record=replace(model.record, metrics=metrics, shift=bands)
    )
