"""An evaluation in; charts with one named row for each class or slice out."""

from collections.abc import Sequence

from reportgen.evaluation import Estimate, Evaluation, Model, Slice
from reportgen.formatting import named, number, percent, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Chart, Dots, Line, Mark, axis_over, segments, upright
from reportgen.plots.reading import value_of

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
    if len(shown) < len(counts):
        caption += f" These are the largest and smallest of {len(counts):,} classes."
    rows = _places(shown)
    thick = theme.Pen(theme.BLUE.colour, width=8)
    bars = Line("", segments((0, share) for share in shares), segments((row, row) for row in rows), thick)
    x = axis_over("Share of rows", [0, *shares], percent=True)
    return Chart("Class balance", caption, x, _names(shown), [bars], named_rows=True)


def forest_chart(model: Model, slices: Sequence[Slice], key: str) -> Chart | None:
    estimates = [each.metrics.get(key, Estimate(value=None)) for each in slices]
    known = [(e.value, each.value) for e, each in zip(estimates, slices, strict=True) if e.value is not None]
    if not known:
        return None
    names = [each.value for each in slices]
    rows, y = _places(names), _names(names)
    overall = value_of(model.metrics, key)
    marks: list[Mark] = [] if overall is None else [upright("All rows", overall, y, theme.REFERENCE)]
    kinds = [
        "Clearly worse" if key in each.worse_on else "Small" if each.small else "Slice" for each in slices
    ]
    for kind, colour in (("Slice", theme.BLUE), ("Small", theme.GREY), ("Clearly worse", theme.ORANGE)):
        if members := [i for i, found in enumerate(kinds) if found == kind]:
            pen = theme.Pen(colour.colour, "dotted" if kind == "Small" else "solid", 1)
            ends = segments((estimates[i].low, estimates[i].high) for i in members)
            values = [estimates[i].value for i in members]
            marks += [
                Line("", ends, segments((rows[i], rows[i]) for i in members), pen),
                Dots(kind, values, [rows[i] for i in members], pen, 3.6 if kind == "Clearly worse" else 2.4),
            ]
    (low, lowest), (high, highest) = min(known), max(known)
    caption = f"From {number(low)} in {named(lowest, 30)} to {number(high)} in {named(highest, 30)}."
    if worse := [named(each.value, 30) for each in slices if key in each.worse_on]:
        caption += f" Clearly worse than the rest: {series(worse)}."
    title = CATALOGUE[key].title
    x = axis_over(
        f"{title}, with 95% interval", [overall, *(v for e in estimates for v in (e.value, e.low, e.high))]
    )
    return Chart(f"{title} by {named(slices[0].column, 30)}", caption, x, y, marks, named_rows=True)


def _places(names: Sequence[str]) -> list[int]:
    return list(range(len(names), 0, -1))


def _names(names: Sequence[str]) -> Axis:
    return Axis("", 0.5, len(names) + 0.5, tuple(zip(_places(names), names, strict=True)))
