"""Find the labels of prediction columns, free text and all, and say which rows have no answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from reportgen.errors import listing, quoted
from reportgen.load.columns import Column
from reportgen.load.labels import customary_pair, is_blank, number, rough, spelling
from reportgen.load.plan import MISSING, OFF_LIST, ModelPlan
from reportgen.load.profile import Levels, Source
from reportgen.settings import Settings

MOST_ANSWERS = 1_000_000
"""Different cells in a prediction column that holds free text."""
LONGEST_LABEL = 24
LEAST_ROWS_QUOTED = 3
"""With `LONGEST_LABEL`, keeps what a model wrote about a single row out of the report."""


def with_free_text(
    source: Source, levels: Mapping[Column, Levels], predictions: Iterable[Column]
) -> dict[Column, Levels]:
    """Too many numbers are no classes, but among too many words the classes may still be."""
    wordy = [c for c in predictions if c in levels and not levels[c].complete and _mostly_words(levels[c])]
    return {**levels, **dict(zip(wordy, source.levels(wordy, MOST_ANSWERS), strict=True))}


def _mostly_words(levels: Levels) -> bool:
    return 2 * sum(number(spelling(cell)) is None for cell in levels.rows) > len(levels.rows)


def second_class(only: str, predicted: Iterable[Levels], settings: Settings) -> str | None:
    """The rough form of the class that the predictions supply, if clear, where the truth has `only` one."""
    rows: Counter[str] = Counter()
    for levels in predicted:
        for text, count in levels.by_spelling().items():
            if not is_blank(text):
                rows[rough(text)] += count
    seen = rows.pop(only, None) is not None
    if partners := [label for label, _ in rows.most_common() if customary_pair([only, label])]:
        return partners[0]
    if not seen:
        return None
    if settings.positive is not None and rough(settings.positive) in rows:
        return rough(settings.positive)
    likely = [(label, count) for label, count in rows.most_common() if _could_pair(only, label, count)]
    tied = len(likely) > 1 and likely[0][1] == likely[1][1]
    return likely[0][0] if likely and not tied else None


def _could_pair(only: str, label: str, rows: int) -> bool:
    if number(only) is not None:
        return number(label) is not None
    return only not in ("yes", "no") and (len(label) <= LONGEST_LABEL or rows >= LEAST_ROWS_QUOTED)


def among(levels: Levels, labels: Collection[str]) -> Levels:
    """The cells whose rough form is one of the labels."""
    return Levels({cell: rows for cell, rows in levels.rows.items() if rough(cell) in labels})


def unanswered_sentences(model: ModelPlan, levels: Mapping[Column, Levels], settings: Settings) -> list[str]:
    """`levels` are those of the rows that have a true class and a score."""
    if model.predicted is None:
        return []
    column, positions = model.predicted.column, model.predicted.positions
    cells = levels[column].rows
    missing = sum(rows for cell, rows in cells.items() if positions[cell] == MISSING)
    strange = Levels(
        {cell: rows for cell, rows in cells.items() if positions[cell] == OFF_LIST}
    ).by_spelling()
    unanswered = missing + strange.total()
    if not unanswered:
        return []
    kinds = [f"{missing:,} missing"] if missing else []
    if strange:
        kinds.append(f"{strange.total():,} not among the classes{_examples(strange)}")
    unit = ("line" if settings.count else "row") + ("" if unanswered == 1 else "s")
    found = f"{quoted(column.name)} gives no answer in {unanswered:,} {unit} ({'; '.join(kinds)})."
    return [f"{found} {_treatment(model, settings)}"]


def _examples(strange: Counter[str]) -> str:
    fit = [text for text, rows in strange.items() if rows >= LEAST_ROWS_QUOTED and len(text) <= LONGEST_LABEL]
    fit.sort(key=lambda text: (-strange[text], text))
    return f", such as {listing(fit[:2])}" if fit else ""


def _treatment(model: ModelPlan, settings: Settings) -> str:
    if settings.unanswered == "skip":
        return "Such rows are left out for every model."
    if model.unscored.codings:
        return "Such rows are left out, as a confidence without its class is no score."
    if model.scoring and model.scoring.step == "confidence":
        return "Such rows count as wrong, with a probability of 0.5; --unanswered skip leaves them out."
    return "Such rows count as wrong; --unanswered skip leaves them out."
