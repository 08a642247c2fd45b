"""Format estimates as table cells and tables, rounded as the catalogue says."""

from collections.abc import Iterable, Mapping, Sequence

from reportgen import formatting
from reportgen.evaluation import Estimate, Evaluation, Metrics
from reportgen.formatting import named, series
from reportgen.metrics.catalogue import CATALOGUE, FAMILIES
from reportgen.model_options import threshold_text
from reportgen.render.parts import Column, Entry, Paragraph, Part, Table, columns
from reportgen.render.text import clipped

MOST_MODEL_COLUMNS = 4
MOST_REASONS = 6
DASH = "–"
ROUNDINGS = {"p_value": formatting.p_value, "score": threshold_text, "amount": formatting.amount}


def title_of(key: str) -> str:
    return CATALOGUE[key].title if key in CATALOGUE else key


def family(*names: str) -> list[str]:
    return [measure.key for name in names for measure in FAMILIES[name]]


def shown(key: str, value: float | None) -> str:
    if value is None:
        return "undefined"
    unit = CATALOGUE[key].unit if key in CATALOGUE else "number"
    return ROUNDINGS.get(unit, formatting.number)(value)


def interval(key: str, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    if key in CATALOGUE and CATALOGUE[key].unit == "amount" and high - low >= 20:
        low, high = round(low), round(high)
    # "to", because a dash between negative numbers cannot be read.
    return f"{shown(key, low)} to {shown(key, high)}"


def stacked(key: str, estimate: Estimate | None, *, reason: bool = True, tone: str = "") -> Entry:
    """The value with its interval beneath. Without `reason`, the caller owes the reader a footnote."""
    if estimate is None:
        return Entry(DASH, tone="muted")
    if estimate.value is None:
        return Entry(
            "undefined", (estimate.reason or "") if reason else "", "worse" if tone == "worse" else "muted"
        )
    return Entry(shown(key, estimate.value), interval(key, estimate.low, estimate.high), tone)


def inline(estimate: Estimate | None, *, tone: str = "") -> Entry:
    """A ratio with its interval on one line. The caller owes the reader a footnote."""
    if estimate is None:
        return Entry(DASH, tone="muted")
    if estimate.value is None:
        return Entry("undefined", tone=tone or "muted")
    text = formatting.number(estimate.value, 2)
    if estimate.low is not None and estimate.high is not None:
        text += f" ({formatting.number(estimate.low, 2)} to {formatting.number(estimate.high, 2)})"
    return Entry(text, tone=tone)


def if_perfect(key: str, metrics: Metrics) -> str:
    """Chance alone gives every model some ECE, so that never stands without what a perfect one scores."""
    perfect = metrics.get("ece_if_calibrated") if key == "ece" else None
    return "" if perfect is None or perfect.value is None else f"{shown(key, perfect.value)} if perfect"


def footnote(rows: Mapping[str, Metrics], keys: Iterable[str], *, undefined: bool = True) -> str:
    """Why values in a table are undefined, or what the defined ones left out: each reason once."""
    groups: dict[tuple[str, bool], tuple[dict[str, None], dict[str, None]]] = {}
    for key in keys:
        for name, metrics in rows.items():
            estimate = metrics.get(key)
            if estimate and estimate.reason and (undefined or estimate.value is not None):
                titles, names = groups.setdefault((estimate.reason, estimate.value is None), ({}, {}))
                titles[title_of(key)] = names[named(name, 30)] = None
    notes = []
    for (reason, is_undefined), (titles, names) in groups.items():
        where = f" for {series(list(names))}" if len(rows) > 1 else ""
        state = "Undefined" if is_undefined else "Note"
        notes.append(f"{state}{where} ({'; '.join(titles)}): {reason.rstrip('.')}.")
    rest = ["The other reasons are in report.json."] if len(notes) > MOST_REASONS else []
    return " ".join(notes[:MOST_REASONS] + rest)


def measure_tables(title: str, by_model: Mapping[str, Metrics], keys: Iterable[str]) -> list[Table]:
    """These measures with their meanings, for one model or for several side by side."""
    present = [key for key in keys if any(key in metrics for metrics in by_model.values())]
    if not present:
        return []
    if len(by_model) == 1:
        (metrics,) = by_model.values()
        heads = [Column("Measure", 21, False), Column("Value", 7), Column("95% interval", 14)]
        rows = [[Entry(title_of(key)), *_value_cells(key, metrics[key])] for key in present]
        note = footnote(by_model, present, undefined=False)
        return [Table(title, [*heads, Column("Meaning", 58, False)], rows, note)]
    names = list(by_model)
    groups = [names[i : i + MOST_MODEL_COLUMNS] for i in range(0, len(names), MOST_MODEL_COLUMNS)]
    return [_side_by_side(title, {name: by_model[name] for name in group}, present) for group in groups]


def metrics_by_model(evaluation: Evaluation) -> dict[str, Metrics]:
    return {model.name: model.metrics for model in evaluation.models}


def scope_note(evaluation: Evaluation, text: str) -> Part | None:
    """A note on which model the next figures show. With one model there is no doubt, and no note."""
    return Paragraph(text, muted=True) if len(evaluation.models) > 1 else None


def _meaning(key: str) -> Entry:
    return Entry(CATALOGUE[key].meaning, tone="meaning")


def _value_cells(key: str, estimate: Estimate) -> Sequence[Entry]:
    if estimate.value is None:
        reason = f"Undefined: {(estimate.reason or 'no reason recorded').rstrip('.')}."
        return [Entry(DASH, tone="muted"), Entry(""), Entry(reason, CATALOGUE[key].meaning, "reason")]
    bounds = Entry(interval(key, estimate.low, estimate.high), tone="muted")
    return [Entry(shown(key, estimate.value), tone="value"), bounds, _meaning(key)]


def _side_by_side(title: str, by_model: Mapping[str, Metrics], keys: Sequence[str]) -> Table:
    heads = columns("Measure", 100 - min(22 * len(by_model), 54), *(clipped(name, 40) for name in by_model))
    rows = [
        [
            Entry(title_of(key), CATALOGUE[key].meaning),
            *(stacked(key, metrics.get(key)) for metrics in by_model.values()),
        ]
        for key in keys
    ]
    return Table(title, heads, rows, footnote(by_model, keys, undefined=False))
