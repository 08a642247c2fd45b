"""A confusion matrix in; the measures of the decisions, with those asked for by flags, out."""

from reportgen.evaluation import Cell, Metrics
from reportgen.metrics import costs, decisions
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.curves import amounts
from reportgen.metrics.measure import Quadrants
from reportgen.metrics.thresholds import threshold_probability
from reportgen.predictions import ModelSpec, Problem


def cells(confusion: Confusion | None, classes: tuple[str, ...]) -> list[Cell]:
    if confusion is None:
        return []
    return [
        Cell(predicted=classes[predicted], truth=classes[truth], count=count)
        for predicted, truth, count in zip(
            confusion.predicted.tolist(), confusion.truth.tolist(), amounts(confusion.amounts), strict=True
        )
    ]


def of_one_class(counts: Quadrants, index: int) -> Quadrants:
    return Quadrants(*(part[index : index + 1] for part in counts))


def class_measures(confusion: Confusion, index: int) -> Metrics:
    return decisions.one_against_rest(
        of_one_class(confusion.quadrants, index), of_one_class(confusion.square_quadrants, index)
    )[0]


def decision_measures(confusion: Confusion | None, problem: Problem, spec: ModelSpec) -> Metrics:
    if confusion is None:
        return {}
    settings, positive = problem.settings, problem.positive
    resampled = decisions.Resampled(confusion)
    metrics = decisions.overall(resampled, problem.classes, ordered=settings.ordered)
    if problem.prices is not None:
        metrics |= costs.cost_measures(resampled, problem.prices)
    if positive is None:
        return metrics | decisions.averages(resampled, problem.classes)

    metrics |= class_measures(confusion, positive)
    if problem.prices is not None:
        metrics |= costs.normalised_cost(resampled, problem.prices, positive, settings.prevalence)
    if settings.prevalence is not None:
        metrics |= costs.prevalence_measures(resampled, positive, settings.prevalence)
    if (threshold := threshold_probability(spec)) is not None:
        metrics["net_benefit"] = costs.net_benefit_measure(resampled, positive, threshold)
    return metrics


def in_catalogue_order(metrics: Metrics) -> Metrics:
    return {key: metrics[key] for key in CATALOGUE if key in metrics}
