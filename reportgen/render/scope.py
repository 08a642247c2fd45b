"""Tell the reader when the classes were reweighted, or the rows selected or taken in clusters."""

from reportgen.evaluation import Evaluation
from reportgen.formatting import counted, named, percent, series
from reportgen.plots.common import positive_share


def reweighting(evaluation: Evaluation) -> list[str]:
    if (before := evaluation.rows.sample_prevalence) is None:
        return []
    return [
        f"The classes were reweighted from {percent(before)} positives to "
        f"{percent(positive_share(evaluation))}. Every figure is for that population, and only the class "
        "shares are assumed to differ."
    ]


def clustering(evaluation: Evaluation, longest_name: int) -> list[str]:
    clusters, column = evaluation.rows.clusters, evaluation.provenance.settings.cluster
    if clusters is None:
        return []
    by = "" if column is None else f" by {named(column, longest_name)}"
    return [f"The rows form {counted(clusters, 'cluster')}{by}, and the intervals and tests allow for that."]


def selecting(evaluation: Evaluation, longest_name: int) -> list[str]:
    conditions = [named(text, longest_name) for text in evaluation.provenance.settings.where]
    return [f"Only rows that meet {series(conditions)} are evaluated."] if conditions else []
