"""A well-typed `Evaluation` read from a file in; the ways in which it contradicts itself out."""

import re
from collections.abc import Iterable, Iterator, Sized
from datetime import datetime

from reportgen.archive.provenance import FINGERPRINT_DIGITS, TIME_FORMAT
from reportgen.errors import listing, quoted
from reportgen.evaluation import Curve, Evaluation, Histogram, Model, Record, ThresholdTable


def contradictions(evaluation: Evaluation) -> Iterator[str]:
    from reportgen.metrics.catalogue import CATALOGUE  # which needs numpy, unlike `import reportgen`

    classes, record = evaluation.classes, evaluation.provenance
    if evaluation.format < 1:
        yield f"there is no report format {evaluation.format}"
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

    compared = [name for pair in evaluation.comparisons for name in (pair.model, pair.baseline)]
    yield from _unknown("model", compared, [model.name for model in evaluation.models])
    yield from _unknown("class", evaluation.class_counts, classes)
    yield from _unknown("measure", _measures_named(evaluation), CATALOGUE)
    for model in evaluation.models:
        yield from _model_contradictions(model, classes)


def _is_time(text: str) -> bool:
    try:
        return datetime.strptime(text, TIME_FORMAT).strftime(TIME_FORMAT) == text
    except ValueError:
        return False


def _unknown(kind: str, used: Iterable[str], known: Iterable[str]) -> Iterator[str]:
    if strangers := sorted(set(used) - set(known)):
        yield f"it refers to an unknown {kind}, {listing(strangers, most=3)}"


def _measures_named(evaluation: Evaluation) -> Iterator[str]:
    yield from (headline.metric for headline in evaluation.headlines)
    yield from (comparison.metric for comparison in evaluation.comparisons)
    for model in evaluation.models:
        for table in (model.metrics, *model.per_class.values(), *(each.metrics for each in model.slices)):
            yield from table


def _model_contradictions(model: Model, classes: list[str]) -> Iterator[str]:
    in_cells = [label for cell in model.confusion for label in (cell.predicted, cell.truth)]
    yield from _unknown(
        "class", [*in_cells, *model.per_class, *model.featured_classes, *model.class_views], classes
    )
    if any(cell.count < 0 for cell in model.confusion):
        yield "a count in the confusion matrix is negative"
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
