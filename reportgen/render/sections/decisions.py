"""Build the Decisions section, with the confusion matrices and their measures."""

from collections.abc import Sequence

from reportgen.evaluation import Evaluation, Model
from reportgen.formatting import amount, counted, named, percent
from reportgen.metrics.catalogue.multiclass import AVERAGED_DECISIONS, AVERAGED_RANKINGS, WAYS_TO_AVERAGE
from reportgen.plots.common import of_model
from reportgen.plots.matrices import MOST_CLASSES, OUTCOMES, commonest_errors, confusion_matrix, shown_classes
from reportgen.render.figures import MOST_CLASSES_AT_HALF_WIDTH
from reportgen.render.measures import (
    family,
    footnote,
    measure_tables,
    metrics_by_model,
    stacked,
    title_of,
)
from reportgen.render.operating_point import choosing, flagged_scores
from reportgen.render.parts import Column, Entry, Paragraph, Part, Section, Table, columns, entries, missing
from reportgen.render.text import clipped

PER_CLASS_KEYS = ("recall", "precision", "specificity", "f1", "roc_auc", "average_precision")


def decisions_section(evaluation: Evaluation) -> Section:
    deciding = [model for model in evaluation.models if model.confusion or model.unanswered]
    if not deciding:
        text = "Raw scores make no decisions by themselves. Give --threshold or --pred to fill this section."
        coverage = measure_tables("Rows answered", metrics_by_model(evaluation), ["coverage"])
        return Section("decisions", "Decisions", [*missing(text), *coverage])
    parts: list[Part | None] = [
        Paragraph(" ".join([_rules(evaluation, deciding), *choosing(evaluation, most=None)]))
    ]
    by_model = metrics_by_model(evaluation)
    keys = family("Decisions") + [key for key in family("Many classes") if key != "roc_auc_hand_till"]
    if evaluation.task == "binary":  # more classes have a table of averages
        keys.insert(keys.index("coverage"), "f1_macro")
    overall = measure_tables("Measures of all decisions", by_model, keys)
    for model in deciding:
        parts.append(confusion_matrix(evaluation, model))
        if evaluation.task == "multiclass":
            parts.append(_errors_table(evaluation, model))
        elif len(deciding) % 2 and model is deciding[-1]:
            parts.append(_outcomes_table(evaluation, model))
    parts += overall
    positive = named(evaluation.positive or "", 40)
    parts += measure_tables(
        f"Measures with {positive} as positive", by_model, family("Decisions about one class")
    )
    for model in deciding:
        if model.per_class and evaluation.task == "multiclass":
            parts += [_class_table(evaluation, model), _averages_table(evaluation, model)]
            parts.append(Paragraph(model.averages_text) if model.averages_text else None)
    return Section("decisions", "Decisions", parts)


def _rules(evaluation: Evaluation, deciding: list[Model]) -> str:
    if len(evaluation.models) == 1:
        return _rule(evaluation, deciding[0], "The model")
    shared = {_rule(evaluation, model, "Each model") for model in deciding}
    if len(shared) == 1 and len(deciding) == len(evaluation.models):
        return shared.pop()
    return " ".join(_rule(evaluation, model, named(model.name, 40)) for model in deciding)


def _rule(evaluation: Evaluation, model: Model, who: str) -> str:
    if model.threshold is not None:
        positive = named(evaluation.positive or "", 40)
        return f"{who} predicts {positive} when its score is {flagged_scores(model)}."
    if model.decided_by == "top_score":
        return f"{who} predicts the class with the highest score."
    rule = f"{who} is judged on the classes in its prediction column."
    if model.disagreement:
        rule += f" Its scores would decide otherwise on {percent(model.disagreement)} of the rows."
    return rule


def _outcomes_table(evaluation: Evaluation, model: Model) -> Table:
    counts = {
        (c.predicted == evaluation.positive, c.truth == evaluation.positive): c.count for c in model.confusion
    }
    total = sum(counts.values())
    positive = evaluation.positive or ""
    negative = next((label for label in evaluation.classes if label != positive), "")
    classes = {True: named(positive, 20), False: named(negative, 20)}
    rows = []
    for (flagged, truly), (name, _) in OUTCOMES.items():
        count = counts.get((flagged, truly), 0)
        kind = f"{'true' if flagged == truly else 'false'} {'positives' if flagged else 'negatives'}"
        heading = Entry(f"{name}: {kind}", f"Truly {classes[truly]}, predicted {classes[flagged]}")
        rows.append([heading, Entry(amount(count), tone="value"), Entry(percent(count / total))])
    return Table(
        of_model("The four outcomes", evaluation, model),
        columns("Outcome", 64, "Rows", "Of all"),
        rows,
        half=True,
    )


def _errors_table(evaluation: Evaluation, model: Model) -> Table | None:
    classes = len(evaluation.classes)
    errors = commonest_errors(model)[: 15 if classes > MOST_CLASSES else 6]
    rows = [
        entries(
            clipped(cell.truth, 60),
            clipped(cell.predicted, 60),
            amount(cell.count),
            percent(cell.count / evaluation.class_counts[cell.truth]),
        )
        for cell in errors
    ]
    heads = [
        Column("Truth", 30, False),
        Column("Taken for", 30, False),
        Column("Rows", 20),
        Column("Of the class", 20),
    ]
    title = of_model("The errors with the most rows", evaluation, model)
    return Table(title, heads, rows, half=classes <= MOST_CLASSES_AT_HALF_WIDTH) if rows else None


def _class_table(evaluation: Evaluation, model: Model) -> Table:
    shown = {
        label: model.per_class[label]
        for label in shown_classes(evaluation, model)
        if label in model.per_class
    }
    keys = [key for key in PER_CLASS_KEYS if any(key in metrics for metrics in shown.values())]
    rows = [
        [
            Entry(clipped(label, 120), counted(evaluation.class_counts.get(label, 0), "row")),
            *(stacked(key, metrics.get(key), reason=False) for key in keys),
        ]
        for label, metrics in shown.items()
    ]
    note = "Each class against the rest, with 95% intervals. "
    if len(shown) < len(model.per_class):
        note += f"These are the {len(shown)} weakest; report.json has all {len(model.per_class):,} classes. "
    heads = columns("Class", 21, *map(title_of, keys))
    return Table(of_model("Measures by class", evaluation, model), heads, rows, note + footnote(shown, keys))


def _averages_table(evaluation: Evaluation, model: Model) -> Table:
    bases = [base for base in AVERAGED_DECISIONS + AVERAGED_RANKINGS if f"{base.key}_macro" in model.metrics]
    rows: list[Sequence[Entry]] = [
        [
            Entry(base.title, base.meaning),
            *(stacked(base.key, model.metrics.get(f"{base.key}_{way}")) for way in WAYS_TO_AVERAGE),
        ]
        for base in bases
    ]
    keys = [f"{base.key}_{way}" for base in bases for way in WAYS_TO_AVERAGE]
    note = " ".join(f"{way.title()}: {words}." for way, (_, words) in WAYS_TO_AVERAGE.items())
    note += " " + footnote({model.name: model.metrics}, keys, undefined=False)
    heads = columns("Measure", 52, *(way.title() for way in WAYS_TO_AVERAGE))
    return Table(of_model("Averages over classes", evaluation, model), heads, rows, note)
