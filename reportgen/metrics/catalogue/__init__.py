"""Every measure, declared once. Tables, the glossary, the docs and --require all read this."""

from reportgen.metrics.catalogue import decisions, multiclass, probabilities, ranking, requested
from reportgen.metrics.measure import Measure

FAMILIES: dict[str, tuple[Measure, ...]] = {
    "Decisions": decisions.ANY_TASK,
    "Decisions about one class": decisions.ONE_CLASS,
    "Ranking": ranking.MEASURES,
    "Probabilities": probabilities.MEASURES,
    "Averages over classes": multiclass.AVERAGES,
    "Many classes": multiclass.OTHERS,
    "Prevalence, costs and equivocal zone": requested.MEASURES,
}
CATALOGUE: dict[str, Measure] = {measure.key: measure for family in FAMILIES.values() for measure in family}
