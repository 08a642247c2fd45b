"""Find the ways in which a stored report contradicts itself."""

import re
from collections.abc import Iterable, Iterator, Sized
from datetime import datetime

from reportgen.archive.provenance import FINGERPRINT_DIGITS, MEAN_MORE_IF_STATED, TIME_FORMAT
from reportgen.errors import InputError, listing, quoted
from reportgen.evaluation import Comparison, Curve, Evaluation, Histogram, Model, Record, ThresholdTable
from reportgen.model_options import ThresholdRule, parse_threshold

EVEN_ODDS: dict[str | None, float] = {"probability": 0.5, "confidence": 0.5, "logit": 0.0}


def contradictions(evaluation: Evaluation) -> Iterator[str]:
    classes, record = evaluation.classes, evaluation.provenance
    if not evaluation.models:
        yield "it has no model"
    if len(set(classes)) != len(classes) or len(classes) < 2:
        yield "it does not list two or more distinct classes"
    if evaluation.task == "binary" and (len(classes) != 2 or evaluation.positive not in classes):
        yield "a binary task needs two classes, one of them the positive class"
    if not 0 < evaluation.rows.used <= evaluation.rows.read:
        yield f"it claims to use {evaluation.rows.used} of {evaluation.rows.read} rows"
    if not _is_time(record.created):
        yield f"{quoted(record.created)} is not a time in UTC"
    if not re.fullmatch(f"[0-9a-f]{{{FINGERPRINT_DIGITS}}}", record.fingerprint):
        yield f"{quoted(record.fingerprint)} is not a fingerprint"

    yield from _unknown("default", record.defaulted, MEAN_MORE_IF_STATED)
    threshold = record.settings.threshold
    if "threshold" in record.defaulted and not (
        threshold is None or (isinstance(threshold, float) and is_even_odds(threshold, evaluation.models))
    ):
        yield f"a threshold of {threshold} is not the default"

    names = [model.name for model in evaluation.models]
    if len(set(names)) < len(names):
        yield "two models have the same name"
    yield from _unknown("model", _models_named(evaluation), names)
    yield from _unknown("class", evaluation.class_counts, classes)
    yield from _unknown("class", evaluation.names, classes)
    if len({evaluation.names.get(label, label) for label in classes}) < len(set(classes)):
        yield "two classes have the same name"
    yield from unknown_measures(evaluation)
    for model in evaluation.models:
        yield from _model_contradictions(model, classes)
    yield from _sample_contradictions(evaluation)


def _sample_contradictions(evaluation: Evaluation) -> Iterator[str]:
    samples, names = evaluation.samples, [model.name for model in evaluation.models]
    if samples and sum(each.judged for each in samples) != 1:
        yield "it does not judge exactly one of its samples"
    for each in samples:
        if [model.name for model in each.models] != ([] if each.reason else names):
            yield f"the sample {quoted(each.name)} does not have the report's models"
        if not sum(each.class_counts.values()) > 0:
            yield f"the sample {quoted(each.name)} has no rows"
        if not all(map(_columns_align, each.models)):
            yield f"the columns of a curve of the sample {quoted(each.name)} differ in length"
    for model in evaluation.models:
        if (bins := model.deciles) and not (len(bins.shares) == len(bins.edges) + 1 and bins.rows > 0):
            yield f"the deciles of {quoted(model.name)} do not fit their shares"
        if shift := model.shift:
            yield from _unknown("sample", [shift.reference], (each.name for each in samples))
            if not (
                shift.edges and _same_length([*shift.edges, 0], shift.expected, shift.actual, shift.terms)
            ):
                yield f"the bands of the stability index of {quoted(model.name)} differ in length"


def unknown_measures(evaluation: Evaluation) -> Iterator[str]:
    from reportgen.metrics.catalogue import CATALOGUE  # which needs numpy, unlike `import reportgen`

    yield from _unknown("measure", _measures_named(evaluation), CATALOGUE)


def is_even_odds(threshold: float, models: Iterable[Model]) -> bool:
    return all(threshold == EVEN_ODDS.get(model.score_type) for model in models)


def _is_time(text: str) -> bool:
    try:
        return datetime.strptime(text, TIME_FORMAT).strftime(TIME_FORMAT) == text
    except ValueError:
        return False


def _is_rule(text: str) -> bool:
    try:
        return isinstance(parse_threshold(text), ThresholdRule)
    except InputError:
        return False


def _unknown(kind: str, used: Iterable[str], known: Iterable[str]) -> Iterator[str]:
    if strangers := sorted(set(used) - set(known)):
        yield f"it refers to an unknown {kind}, {listing(strangers, most=3)}"


def _comparisons(evaluation: Evaluation) -> Iterator[Comparison]:
    yield from evaluation.comparisons
    for model in evaluation.models:
        yield from (pair for each in model.slices for pair in each.against_baseline)


def _models_named(evaluation: Evaluation) -> Iterator[str]:
    yield evaluation.candidate
    yield from (name for pair in _comparisons(evaluation) for name in (pair.model, pair.baseline))
    yield from (answer.model for answer in evaluation.answers)
    yield from (requirement.model for requirement in evaluation.requirements)
    yield from (name for finding in evaluation.findings for name in finding.models)
    # The baseline of this one is a fixed decision.
    yield from (model.against_guessing.model for model in evaluation.models if model.against_guessing)


def _measures_named(evaluation: Evaluation) -> Iterator[str]:
    yield from [evaluation.primary] if evaluation.primary is not None else []
    yield from (headline.metric for headline in evaluation.headlines)
    yield from (comparison.metric for comparison in _comparisons(evaluation))
    for own in (model for sample in evaluation.samples for model in sample.models):
        yield from (*own.metrics, *(each.metric for each in own.differences))
    for model in evaluation.models:
        yield from [model.against_guessing.metric] if model.against_guessing else []
        for table in (model.metrics, model.top_label_metrics, *model.per_class.values()):
            yield from table
        for each in model.slices:
            yield from (
                *each.metrics,
                *each.ratios,
                *each.worse_on,
                *each.miscalibrated_on,
                *each.disparate_on,
            )
        for best in model.best_thresholds:
            yield from (*best.measures, *best.cross_fitted)
        yield from model.threshold_table.measures if model.threshold_table else ()


def _model_contradictions(model: Model, classes: list[str]) -> Iterator[str]:
    in_cells = [label for cell in model.confusion for label in (cell.predicted, cell.truth)]
    by_class = [*model.per_class, *model.featured_classes, *model.class_views, *model.unanswered]
    by_class += [each.label for each in model.class_changes]
    yield from _unknown("class", [*in_cells, *by_class], classes)
    if any(amount < 0 for amount in model.unanswered.values()):
        yield "a count of unanswered rows is negative"
    if any(cell.count < 0 for cell in model.confusion):
        yield "a count in the confusion matrix is negative"
    if model.chosen and (model.threshold is None or not _is_rule(model.chosen.rule)):
        yield f"{quoted(model.chosen.rule)} is no rule that chose a threshold for {quoted(model.name)}"
    figures = [model.view, model.threshold_table, model.top_label, model.equivocal_curve, model.cost_curve]
    groups = [model.class_views, model.averaged_rankings, model.decision_curves, model.prevalence_curves]
    if not all(map(_columns_align, [*figures, model.cost_line, *groups])):
        yield f"the columns of a curve or table of {quoted(model.name)} differ in length"


def _columns_align(part: object) -> bool:
    match part:
        case Curve():
            return _same_length(part.x, part.y, part.low, part.high)
        case Histogram():
            return _same_length(part.edges[1:], part.positives, part.negatives)
        case ThresholdTable():
            return _same_length(part.thresholds, part.tp, part.fp, part.fn, part.tn, *part.measures.values())
        case Record():
            return all(_columns_align(getattr(part, field)) for field in part.__struct_fields__)
        case dict():
            return all(map(_columns_align, part.values()))
    return True


def _same_length(*columns: Sized | None) -> bool:
    return len({len(column) for column in columns if column is not None}) == 1
