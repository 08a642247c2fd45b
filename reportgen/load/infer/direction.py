"""Refuse a score that its prediction column shows to run the other way than was said."""

from collections.abc import Sequence

from reportgen.errors import InputError, quoted
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.classes import Classes
from reportgen.load.infer.model_flags import with_score_types
from reportgen.load.infer.models import Model
from reportgen.load.profile import Source
from reportgen.settings import Settings


def check_directions(
    source: Source,
    candidates: Sequence[Candidate],
    models: Sequence[Model],
    classes: Classes,
    positive: int,
    settings: Settings,
) -> None:
    if settings.first_rules:
        return
    wrong = {}
    for each, model in zip(candidates, models, strict=True):
        is_raw = model.spec.score_type == "raw"
        if not each.lone or each.confidence or model.plan.scoring is None or not (is_raw or each.prediction):
            continue
        # Beside several scores, a column that was not paired with one may be another model's.
        for label in [each.prediction] if each.prediction else () if candidates[1:] else each.consulted:
            ranges: dict[int | None, list[float]] = {}
            for cell, bounds in source.bounds_by_level(each.scores[0], label).items():
                ranges.setdefault(classes.position(cell), []).extend(bounds)
            flagged, passed = ranges.get(positive), ranges.get(1 - positive)
            is_negated = model.plan.scoring.step in ("negate", "complement")
            if flagged and passed and _lie_below(*((passed, flagged) if is_negated else (flagged, passed))):
                if not (is_raw or is_negated):
                    raise InputError(
                        f"{source.name}: {quoted(label.name)} predicts {quoted(classes.names[positive])} "
                        f"where {quoted(each.name)} is low, so that seems to score the other class. Name it "
                        f"after it, as in proba_{classes.names[1 - positive]}, or check --positive."
                    )
                wrong[each.model] = (each.name, label.name, is_negated, model.spec.is_reversed)
    if not wrong:
        return
    name, column, is_negated, is_reversed = next(iter(wrong.values()))
    seen = (
        f"{source.name}: {quoted(column)} predicts {quoted(classes.names[positive])} where {quoted(name)} is "
        f"{'high' if is_negated else 'low'}"
    )
    if is_negated and not is_reversed:
        raise InputError(f"{seen}, though that score is named after the other class. Rename it.")
    mended = {model: "raw" if was_reversed else "reversed" for model, (*_, was_reversed) in wrong.items()}
    for_each = with_score_types(mended, [each.model for each in candidates], settings)
    kind = "raw" if is_reversed else "reversed"
    raise InputError(
        f"{seen}, so the score would be read backwards. Give --score-type {kind}, or check --positive.",
        suggestion={"score_type": for_each if models[1:] else kind},
    )


def _lie_below(lower: Sequence[float], upper: Sequence[float]) -> bool:
    """Rounding can put both classes on the threshold itself."""
    return max(lower) < min(upper) or min(lower) < max(lower) == min(upper) < max(upper)
