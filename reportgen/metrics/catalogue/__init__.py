"""Every measure, declared once. The measuring, the tables, the docs and --require all read this."""

from reportgen.metrics.catalogue import decisions, multiclass, probabilities, ranking, requested, stability
from reportgen.metrics.measure import AnyMeasure

FAMILIES: dict[str, tuple[AnyMeasure, ...]] = {
    "Decisions": decisions.ANY_TASK,
    "Decisions about one class": decisions.ONE_CLASS,
    "Ranking": ranking.MEASURES,
    "Probabilities": probabilities.MEASURES,
    "Averages over classes": multiclass.AVERAGES,
    "Many classes": multiclass.OTHERS,
    "Prevalence, costs and equivocal zone": requested.MEASURES,
    "Stability": stability.MEASURES,
}
CATALOGUE: dict[str, AnyMeasure] = {
    measure.key: measure for family in FAMILIES.values() for measure in family
}
ALIASES = {name: key for key, measure in CATALOGUE.items() for name in (key, *measure.aliases)}

if len(ALIASES) != sum(1 + len(measure.aliases) for family in FAMILIES.values() for measure in family):
    raise ValueError("two measures of the catalogue share a key or an alias")
