"""Table many models by the primary measure, and the classes that a challenger gains and loses."""

import math

from reportgen.evaluation import Comparison, Evaluation, Model
from reportgen.formatting import amount, named
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.plots.common import value_of
from reportgen.render.differences import TONES, difference_cells
from reportgen.render.measures import DASH, shown, stacked, title_of
from reportgen.render.parts import Column, Entry, Table
from reportgen.render.sections.summary import role_of
from reportgen.render.text import clipped


def _shortfall(evaluation: Evaluation, model: Model) -> float:
    if (key := evaluation.primary) is None or (value := value_of(model.metrics, key)) is None:
        return math.inf
    return round(-value if CATALOGUE[key].direction is Direction.HIGHER else value, 12)


def ranked(evaluation: Evaluation) -> list[Model]:
    return sorted(evaluation.models, key=lambda model: _shortfall(evaluation, model))


def standings(evaluation: Evaluation) -> Table | None:
    key, baseline = evaluation.primary, evaluation.models[0]
    if key is None or len(evaluation.models) < 3:
        return None
    changes = {each.model: each for each in evaluation.comparisons if each.metric == key}
    shortfalls = sorted(_shortfall(evaluation, model) for model in evaluation.models)
    rows = []
    for model in ranked(evaluation):
        cells = [Entry(DASH, tone="muted")] * 3
        if change := changes.get(model.name):
            value, bounds, _, outcome = difference_cells(change)
            cells = [value, bounds, Entry(outcome.text, tone=outcome.tone)]
        place = Entry(str(shortfalls.index(_shortfall(evaluation, model)) + 1))
        name = Entry(clipped(model.name, 60), role_of(evaluation, model))
        rows.append([name, place, stacked(key, model.metrics.get(key), tone="value"), *cells])
    heads = [
        Column("Model", 26, False),
        Column("Rank", 6),
        Column(title_of(key), 17),
        Column("Difference", 11),
        Column("95% interval", 21),
        Column("Outcome", 19, False),
    ]
    note = (
        f"Differences are from {named(baseline.name, 40)}. Challengers are not tested against each other, so "
        "neighbours in rank may not differ. The other differences of every challenger are in report.json."
    )
    return Table(f"The models, ranked by {title_of(key)}", heads, rows, note)


def classes_gained_and_lost(evaluation: Evaluation, model: Model) -> Table | None:
    if not model.class_changes:
        return None
    baseline = evaluation.models[0]

    def cells(label: str, change: Comparison) -> list[Entry]:
        key, (value, bounds, _, _) = change.metric, difference_cells(change)
        then, now = (shown(key, value_of(each.per_class[label], key)) for each in (baseline, model))
        word = {"better": "Gain ", "worse": "Loss "}.get(change.outcome, "")
        return [
            Entry(now, f"was {then}"),
            Entry(word + value.text, bounds.text, TONES.get(change.outcome, "")),
        ]

    rows = [
        [
            Entry(clipped(each.label, 40)),
            Entry(amount(evaluation.class_counts[each.label])),
            *cells(each.label, each.recall),
            *cells(each.label, each.precision),
        ]
        for each in model.class_changes
    ]
    heads = [Column("Class", 20, False), Column("Rows", 8)]
    heads += [Column(title, 18) for title in ("Recall", "Its change", "Precision", "Its change")]
    note = "A gain or a loss is clear, allowing for the number of classes, and large enough to matter."
    if len(rows) < sum(map(bool, evaluation.class_counts.values())):
        note += f" Of {len(evaluation.classes):,} classes, these have the clearest changes in recall."
    title = f"Classes that {named(model.name, 40)} loses and gains against {named(baseline.name, 40)}"
    return Table(title, heads, rows, note)
