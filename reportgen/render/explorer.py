"""Prepare the threshold explorer's figures, and its text for each stop of the slider.

The script only looks up a stop and shows it, so the browser can never disagree with report.json.
"""

from dataclasses import dataclass, replace

from reportgen.evaluation import Evaluation, Model, ThresholdTable
from reportgen.formatting import amount
from reportgen.model_options import threshold_text
from reportgen.plots import theme
from reportgen.plots.chart import Chart, Line
from reportgen.plots.common import candidate_first
from reportgen.plots.distributions import distribution_chart
from reportgen.plots.ranking import DIAGONAL, FPR, PRECISION, RECALL
from reportgen.render.binning import threshold_caveat
from reportgen.render.figures import Figure, figure
from reportgen.render.measures import shown, title_of
from reportgen.render.text import clipped

MOST_MODELS = 4
"""Each takes some 50 kB of a page that should stay under 1 MB."""
COUNTS = ("tp", "fp", "fn", "tn")
Place = tuple[float, float] | None


@dataclass(frozen=True)
class Explorer:
    model: str
    caveat: str
    figures: list[Figure]
    measures: list[tuple[str, str]]
    start: int
    last: int
    texts: dict[str, list[str]]
    """By field, what it reads at each stop of the slider."""
    places: list[list[Place]]
    """By figure, where its marker stands at each stop, in percent from the left and the top."""


def explorers(evaluation: Evaluation) -> list[Explorer]:
    ranked = [model for model in candidate_first(evaluation) if model.threshold_table][:MOST_MODELS]
    return [found for model in ranked if (found := _explorer(evaluation, model))]


def _explorer(evaluation: Evaluation, model: Model) -> Explorer | None:
    if not (model.threshold_table and model.view and model.view.ranking):
        return None
    table, ranking = model.threshold_table, model.view.ranking
    scores = distribution_chart(evaluation, model, model.view.distribution)
    roc = Line("", ranking.roc.x, ranking.roc.y, theme.BLUE)
    precision_recall = Line("", ranking.precision_recall.x, ranking.precision_recall.y, theme.BLUE)
    charts = [
        replace(
            scores,
            title="Scores by true class",
            caption=f"Rows at or to the {'left' if model.is_reversed else 'right'} of the line are flagged.",
            marks=scores.marks[:2],
        ),
        Chart("ROC", "The dot is the chosen threshold.", FPR, RECALL, [roc, replace(DIAGONAL, label="")]),
        Chart("Precision–recall", "The dot is the chosen threshold.", RECALL, PRECISION, [precision_recall]),
    ]
    figures = [figure(chart) for chart in charts]
    measures = table.measures
    points: list[list[tuple[float | None, float | None]]] = [
        [(threshold, scores.y.high) for threshold in table.thresholds],
        list(zip(measures["fpr"], measures["recall"], strict=True)),
        list(zip(measures["recall"], measures["precision"], strict=True)),
    ]
    places = [
        [None if x is None or y is None else (each.frame.left(x), each.frame.top(y)) for x, y in stops]
        for each, stops in zip(figures, points, strict=True)
    ]
    texts = {"threshold": [threshold_text(threshold) for threshold in table.thresholds]}
    texts |= {name: [amount(count) for count in getattr(table, name)] for name in COUNTS}
    texts |= {key: [shown(key, value) for value in values] for key, values in measures.items()}
    return Explorer(
        model=clipped(model.name, 40),
        caveat=threshold_caveat(model),
        figures=figures,
        measures=[(key, title_of(key)) for key in measures],
        start=_start(model, table),
        last=len(table.thresholds) - 1,
        texts=texts,
        places=places,
    )


def _start(model: Model, table: ThresholdTable) -> int:
    """The model's own threshold; without one, the first of the best."""
    own = [model.threshold, *(best.threshold for best in model.best_thresholds), table.thresholds[0]]
    target = next(threshold for threshold in own if threshold is not None)
    return min(range(len(table.thresholds)), key=lambda stop: abs(table.thresholds[stop] - target))
