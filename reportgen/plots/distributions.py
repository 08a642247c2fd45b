"""Chart the scores of each true class as histograms."""

from collections.abc import Sequence
from itertools import accumulate

from reportgen.evaluation import Amount, Evaluation, Histogram, Model, Reliability
from reportgen.formatting import named, percent, score
from reportgen.plots import theme
from reportgen.plots.chart import Bars, Chart, Mark, axis, axis_over, vertical_line
from reportgen.plots.common import decision_name, of_model, score_name, weakest_classes

MOST_CLASS_HISTOGRAMS = 5  # with the confidence, three rows of figures
BINS_FOR_ROWS = ((150, 10), (1000, 20))
"""Below so many rows, at most so many bins: more would show noise as shape."""


def distribution_chart(evaluation: Evaluation, model: Model, histogram: Histogram) -> Chart:
    positive = evaluation.positive or ""
    negative = next((label for label in evaluation.classes if label != positive), "the rest")
    caption = _medians(histogram, named(positive, 30), named(negative, 30))
    names = (f"Truly {positive}", f"Truly {negative}")
    return _by_class(
        of_model("Scores by true class", evaluation, model),
        caption,
        score_name(model),
        coarsened(histogram, min(filter(None, evaluation.class_effective.values()), default=0)),
        names,
        model,
    )


def class_distribution_charts(evaluation: Evaluation, model: Model) -> list[Chart]:
    """For the classes that the scores separate worst."""
    charts = []
    for label in weakest_classes(model, "roc_auc")[:MOST_CLASS_HISTOGRAMS]:
        histogram = model.class_views[label].distribution
        caption = _medians(histogram, named(label, 30), "the other classes")
        names = (f"Truly {label}", "Other classes")
        histogram = coarsened(histogram, evaluation.class_effective.get(label, 0))
        charts.append(
            _by_class(f"Scores for {named(label, 30)}", caption, score_name(model), histogram, names)
        )
    return charts


def confidence_chart(evaluation: Evaluation, top_label: Reliability) -> Chart:
    histogram = top_label.histogram
    caption = _medians(histogram, "right predictions", "wrong ones")
    names = ("Predicted rightly", "Predicted wrongly")
    rarer = min(sum(histogram.positives), sum(histogram.negatives)) / sum(evaluation.class_counts.values())
    histogram = coarsened(histogram, rarer * evaluation.rows.effective)
    return _by_class("Confidence when right and wrong", caption, "Top probability", histogram, names)


def probability_histogram(evaluation: Evaluation, model: Model, reliability: Reliability) -> Chart:
    histogram = coarsened(reliability.histogram, evaluation.rows.effective)
    rows = _shares([a + b for a, b in zip(histogram.positives, histogram.negatives, strict=True)])
    fullest = rows.index(max(rows))
    caption = (
        f"The fullest bin, {score(histogram.edges[fullest])} to {score(histogram.edges[fullest + 1])}, holds "
        f"{percent(rows[fullest])} of the rows. Where rows are few, the reliability curve says little."
    )
    x = axis("Predicted probability", histogram.edges[0], histogram.edges[-1], widen=False)
    y = axis_over("Share of rows", [0, *rows], percent=True)
    title = "Where the probabilities lie" if model.view else "Where the top probabilities lie"
    return Chart(
        of_model(title, evaluation, model), caption, x, y, [Bars("", histogram.edges, rows, theme.BLUE)]
    )


def coarsened(histogram: Histogram, rows: float) -> Histogram:
    """With neighbouring bins merged as far as this many effective rows call for, all equally."""
    bins = len(histogram.positives)
    most = next((most for below, most in BINS_FOR_ROWS if rows < below), bins)
    step = max((step for step in range(1, bins // max(most, 1) + 1) if bins % step == 0), default=1)
    starts = range(0, bins, step)
    return Histogram(
        edges=histogram.edges[::step],
        positives=[sum(histogram.positives[start : start + step]) for start in starts],
        negatives=[sum(histogram.negatives[start : start + step]) for start in starts],
    )


def _by_class(
    title: str,
    caption: str,
    scale: str,
    histogram: Histogram,
    names: tuple[str, str],
    cut: Model | None = None,
) -> Chart:
    # Each class sums to 100%, or a rare one would be invisible.
    positives, negatives = _shares(histogram.positives), _shares(histogram.negatives)
    x = axis(scale, histogram.edges[0], histogram.edges[-1], widen=False)
    y = axis_over("Share of each group’s rows", [0, *positives, *negatives], percent=True)
    marks: list[Mark] = [
        Bars(names[0], histogram.edges, positives, theme.BLUE),
        Bars(names[1], histogram.edges, negatives, theme.ORANGE),
    ]
    if cut and cut.threshold is not None and x.low <= cut.threshold <= x.high:
        marks.append(vertical_line(decision_name(cut), cut.threshold, y, theme.SECOND_REFERENCE))
    return Chart(title, caption, x, y, marks)


def _shares(counts: Sequence[Amount]) -> list[float]:
    total = sum(counts) or 1
    return [count / total for count in counts]


def _medians(histogram: Histogram, positives: str, negatives: str) -> str:
    clauses = []
    for name, counts in ((positives, histogram.positives), (negatives, histogram.negatives)):
        if total := sum(counts):
            middle = next(i for i, below in enumerate(accumulate(counts)) if below >= total / 2)
            lower, upper = histogram.edges[middle : middle + 2]
            clauses.append(f"between {score(lower)} and {score(upper)} for {name}")
    return f"The median score lies {', and '.join(clauses)}."
