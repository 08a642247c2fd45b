"""Put what was measured of negated scores back on the scale that the user knows."""

from msgspec.structs import replace

from reportgen.evaluation import Histogram, Model


def on_own_scale(record: Model) -> Model:
    """Its thresholds are on it already."""
    assert record.view is not None
    ranking, negated = record.view.ranking, record.view.distribution
    if ranking is not None:
        deciles = [replace(each, lowest_score=0 - each.lowest_score) for each in ranking.deciles]
        ranking = replace(ranking, deciles=deciles)
    distribution = Histogram(
        edges=[0 - edge for edge in reversed(negated.edges)],
        positives=negated.positives[::-1],
        negatives=negated.negatives[::-1],
    )
    return replace(record, view=replace(record.view, distribution=distribution, ranking=ranking))
