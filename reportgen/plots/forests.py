"""Chart class balance and measures by slice, with a named row for each class or slice."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.evaluation import Evaluation, Model, Slice
from reportgen.formatting import named, number, percent, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Chart, Dots, Line, axis_over, segments, vertical_line
from reportgen.plots.common import by_model, detailed_models, label_of, pen_of, value_of

MOST_BARS = 12


def balance_chart(evaluation: Evaluation) -> Chart:
    counts = evaluation.class_counts
    total = sum(counts.values())
    by_size = sorted(counts, key=lambda label: -counts[label])
    shown = (
        list(counts) if len(counts) <= MOST_BARS else by_size[: MOST_BARS // 2] + by_size[-MOST_BARS // 2 :]
    )
    shares = [counts[label] / total for label in shown]
    largest, smallest = by_size[0], by_size[-1]
    caption = (
        f"{named(largest, 30)} makes up {percent(counts[largest] / total)} of the rows and "
        f"{named(smallest, 30)} {percent(counts[smallest] / total)}."
    )
    if counts[largest] == counts[smallest]:
        caption = f"Every class makes up {percent(shares[0])} of the rows."
    if evaluation.rows.sample_prevalence is not None:
        caption += " These are the shares after reweighting."
    if len(shown) < len(counts):
        caption += f" These are the largest and smallest of {len(counts):,} classes."
    rows = _places(shown)
    thick = theme.Pen(theme.BLUE.colour, width=8)
    bars = Line("", segments((0, share) for share in shares), segments((row, row) for row in rows), thick)
    x = axis_over("Share of rows", [0, *shares], percent=True)
    return Chart("Class balance", caption, x, _names(shown), [bars], named_rows=True)


def forest_chart(evaluation: Evaluation, slices: Sequence[Slice], key: str) -> Chart | None:
    """A row for each of these slices, with every model's interval in it."""
    names, column = [each.value for each in slices], slices[0].column
    models = [
        (model, own) for model in detailed_models(evaluation) if (own := _measured(model, column, names, key))
    ]
    if not models:
        return None
    rows, y = dict(zip(names, _places(names), strict=True)), _names(names)
    marks: list[Line | Dots] = []
    flagged: list[tuple[float | None, float]] = []
    for index, (model, own) in enumerate(models):
        pen, label = replace(pen_of(evaluation, model), width=1), label_of(evaluation, model, "Slice")
        shift = ((len(models) - 1) / 2 - index) / (len(models) + 0.6)
        if (overall := value_of(model.metrics, key)) is not None:
            marks.append(
                vertical_line("" if index else "All rows", overall, y, replace(pen, dash="dashed", width=0.6))
            )
        for small in (False, True):
            group = [(each.metrics[key], rows[each.value] + shift) for each in own if each.small == small]
            if group:
                ends = segments((estimate.low, estimate.high) for estimate, _ in group)
                levels = segments((row, row) for _, row in group)
                stroke = replace(pen, dash="dotted" if small else "solid")
                marks.append(Line("Small slice" if small else "", ends, levels, stroke))
        values = [(each.metrics[key].value, rows[each.value] + shift) for each in own]
        marks.append(Dots(label, [x for x, _ in values], [row for _, row in values], pen, 2.4))
        flagged += [place for place, each in zip(values, own, strict=True) if key in each.worse_on]
    if CATALOGUE[key].direction is Direction.ONE:
        marks.append(vertical_line("Ideal", 1, y, theme.SECOND_REFERENCE))
    if flagged:
        marks.append(
            Dots("Clearly weak", [x for x, _ in flagged], [row for _, row in flagged], theme.ALARM, 4.4)
        )
    title = CATALOGUE[key].title
    x = axis_over(f"{title}, with 95% interval", [x for mark in marks for x in mark.x])
    caption = _forest_caption(evaluation, models, key)
    height = 7 + 6 * len(models)
    return Chart(f"{title} by {named(column, 30)}", caption, x, y, marks, named_rows=True, row_height=height)


def _measured(model: Model, column: str, names: Sequence[str], key: str) -> list[Slice]:
    own = (each for each in model.slices if each.column == column and each.value in names)
    return [each for each in own if value_of(each.metrics, key) is not None]


def _forest_caption(evaluation: Evaluation, models: list[tuple[Model, list[Slice]]], key: str) -> str:
    spans = []
    for model, own in models:
        values = [
            (value, named(each.value, 30))
            for each in own
            if (value := value_of(each.metrics, key)) is not None
        ]
        (low, lowest), (high, highest) = min(values), max(values)
        alone = f"{number(low)} in {lowest} to {number(high)} in {highest}"
        spans.append((model, f"{number(low)} to {number(high)}" if evaluation.models[1:] else alone))
    worse = [
        (model, series(marked))
        for model, own in models
        if (marked := [named(each.value, 30) for each in own if key in each.worse_on])
    ]
    caption = f"From {by_model(evaluation, spans)}."
    return f"{caption} Clearly weak: {by_model(evaluation, worse)}." if worse else caption


def _places(names: Sequence[str]) -> list[int]:
    return list(range(len(names), 0, -1))


def _names(names: Sequence[str]) -> Axis:
    return Axis("", 0.5, len(names) + 0.5, tuple(zip(_places(names), names, strict=True)))
