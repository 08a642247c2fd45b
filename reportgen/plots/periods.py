"""Chart a measure over the slices of a date column."""

from reportgen.evaluation import Evaluation, SlicedBy
from reportgen.formatting import named, number, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.plots.chart import Chart
from reportgen.plots.common import by_model, detailed_models, pen_of, value_of
from reportgen.plots.timeline import Series, timeline_chart


def period_chart(evaluation: Evaluation, by: SlicedBy, key: str) -> Chart | None:
    lines, spans, steps = [], [], []
    weak: dict[str, None] = {}
    of_truth = key == "prevalence"  # the same for every model
    for model in evaluation.models[:1] if of_truth else detailed_models(evaluation):
        periods = [each for each in model.slices if each.column == by.column and each.value not in by.rest]
        known = [
            (each.value, value) for each in periods if (value := value_of(each.metrics, key)) is not None
        ]
        if len(known) < 2:
            continue
        steps = [each.value for each in periods]
        label = model.name if evaluation.models[1:] and not of_truth else ""
        lines.append(Series(label, [each.metrics[key] for each in periods], pen_of(evaluation, model)))
        (first, then), (last, now) = known[0], known[-1]
        spans.append((model, f"{number(then)} in {first} and {number(now)} in {last}"))
        weak |= {each.value: None for each in periods if key in each.worse_on}
    if not lines:
        return None
    title = CATALOGUE[key].title
    caption = f"It is {spans[0][1] if of_truth else by_model(evaluation, spans)}." + (
        f" Clearly weak: {series(list(weak))}." if weak else ""
    )
    return timeline_chart(
        f"{title} by {named(by.column, 30)}",
        caption,
        steps,
        lines,
        x_title="Period",
        y_title="Value, with 95% interval",
    )
