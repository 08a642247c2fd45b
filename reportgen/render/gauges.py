"""Prepare the small pictures beside the headline measures, and their legend."""

from dataclasses import dataclass

from reportgen.evaluation import Evaluation
from reportgen.plots.common import detailed_models, pen_of
from reportgen.plots.gauges import gauge
from reportgen.render.figures import Figure, Key, strip


@dataclass(frozen=True)
class Gauges:
    strips: list[Figure | None]
    """One for each headline; null where no model has a value."""
    keys: list[Key]
    """One for each model."""

    @property
    def mark_an_ideal(self) -> bool:
        return any(each and each.legend for each in self.strips)


def gauges(evaluation: Evaluation) -> Gauges:
    models = detailed_models(evaluation)
    charts = [gauge(evaluation, headline, models) for headline in evaluation.headlines]
    pens = [pen_of(evaluation, model) for model in models]
    return Gauges(
        strips=[strip(chart) if chart else None for chart in charts],
        keys=[Key("", f"dot {pen.shape}", pen.colour) for pen in pens],
    )
