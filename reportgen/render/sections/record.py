"""List the report's glossary, the methods of its intervals and its provenance."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from reportgen.evaluation import Estimate, Evaluation
from reportgen.formatting import amount, counted, named
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.catalogue.multiclass import AVERAGES
from reportgen.metrics.measure import AnyMeasure, Direction
from reportgen.plots.reliability import reliability_of, shown_bands
from reportgen.render.measures import title_of
from reportgen.render.parts import Column, Entry, Table
from reportgen.render.text import clipped

HASHED = {"bytes": "the file", "content": "the values used", "counts": "the engine’s counts"}
COUNTS_HASH = (
    "The row counts and checksums of the values used, as the engine computed them, and not the file’s bytes. "
    "It will not match sha256sum; “reportgen verify --data” recomputes it."
)
MOST_INPUTS = 20
LONGEST_SETTING = 600


@dataclass(frozen=True)
class Record:
    methods: Table
    glossary: Table
    provenance: list[tuple[str, str]]


def record(evaluation: Evaluation) -> Record:
    methods: dict[str, dict[str, None]] = {}
    keys = set()
    for key, estimate in _estimates(evaluation):
        keys.add(key)
        if estimate.method:
            methods.setdefault(estimate.method, {})[title_of(key)] = None
    guesses = [model.against_guessing for model in evaluation.models if model.against_guessing]
    for each in (*evaluation.comparisons, *guesses):
        if each.method:
            methods.setdefault(each.method, {})[f"Difference in {title_of(each.metric)}"] = None
    rows = [[Entry(method), Entry("; ".join(titles), tone="meaning")] for method, titles in methods.items()]
    heads = [Column("Method", 32, False), Column("Used in this report for", 68, False)]
    # The averages are explained once, among the conventions, instead of three times for each measure.
    keys -= {measure.key for measure in AVERAGES}
    return Record(
        Table("Where each interval and test comes from", heads, rows),
        _glossary(keys),
        _provenance(evaluation),
    )


def _glossary(keys: set[str]) -> Table:
    rows = [
        [Entry(measure.title), Entry(key, tone="meaning"), Entry(_formula(measure), tone="meaning")]
        for key, measure in CATALOGUE.items()
        if key in keys
    ]
    heads = [Column("Measure", 23, False), Column("Key", 22, False), Column("Formula", 55, False)]
    note = (
        "Higher is better, unless it says otherwise. The key is the name in report.json and for --require. "
        "TP, FP, FN and TN are the true and false positives and negatives; y is an outcome, 0 or 1, and p "
        "its probability or the prevalence."
    )
    return Table("Formulas", heads, rows, note)


def _formula(measure: AnyMeasure) -> str:
    usual = measure.direction is Direction.HIGHER
    return measure.formula if usual else f"{measure.formula}; {measure.direction.value}"


def _estimates(evaluation: Evaluation) -> Iterator[tuple[str, Estimate]]:
    for model in evaluation.models:
        for metrics in (model.metrics, model.top_label_metrics, *model.per_class.values()):
            yield from metrics.items()
        for each in model.slices:
            yield from each.metrics.items()
            yield from (("Ratios between slices", ratio) for ratio in each.ratios.values())
        if reliability := reliability_of(model):
            yield from (("Rates in score bands", band.observed) for band in shown_bands(reliability))


def _provenance(evaluation: Evaluation) -> list[tuple[str, str]]:
    provenance, rows = evaluation.provenance, evaluation.rows
    fields = [("Made", provenance.created), ("Fingerprint", provenance.fingerprint)]
    for each in provenance.inputs[:MOST_INPUTS]:
        size = "" if each.size is None else f", {counted(each.size, 'byte')}"
        part = "" if each.part is None else f"{named(each.part)}: "
        fields.append(
            (
                each.role.capitalize(),
                f"{part}{each.name}{size}\nSHA-256 of {HASHED[each.hashed]}: {each.sha256}",
            )
        )
    if any(each.hashed == "counts" for each in provenance.inputs):
        fields.append(("Hash covers", COUNTS_HASH))
    if rest := provenance.inputs[MOST_INPUTS:]:
        fields.append(("More inputs", f"{len(rest):,}, listed in report.json"))
    left_out = "".join(f"; {amount(count)} left out ({cause})" for cause, count in rows.left_out.items())
    of_which = ", of those that are judged" if provenance.settings.judge or provenance.settings.where else ""
    fields.append(("Rows", f"{amount(rows.read)} read; {amount(rows.used)} used{left_out}{of_which}"))
    settings = msgspec.structs.asdict(provenance.settings)
    del settings["meta"]
    stated = [
        f"{name.replace('_', ' ')}: {_setting(value)}"
        for name, value in settings.items()
        if value is not None and value is not False and value not in ((), {})
    ]
    fields.append(("Settings", " · ".join(stated)))
    fields += provenance.settings.meta.items()
    command = provenance.command or "The data were in memory, so no command repeats this run."
    fields.append(("To repeat", command if len(command) < 2000 else "The command is in report.json."))
    fields.append(
        ("Versions", ", ".join(f"{name} {version}" for name, version in provenance.versions.items()))
    )
    return fields


def _setting(value: object) -> str:
    if isinstance(value, dict):
        value = ",".join(f"{key}={item}" for key, item in value.items())
    elif isinstance(value, tuple):
        value = ", ".join(value)
    return "yes" if value is True else clipped(str(value), LONGEST_SETTING)
