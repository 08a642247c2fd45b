"""Open a report of format 1 as today's `Evaluation`, and give its settings the meaning that they had.

The rules below are those of reportgen 0.1.0. They stay as they are when today's rules change.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from reportgen.archive.consistency import is_even_odds
from reportgen.archive.formats import FORMATS
from reportgen.archive.provenance import fingerprint
from reportgen.evaluation import Answer, Evaluation, Finding, Question, Record, Tone
from reportgen.settings import Format1Settings, Settings

QUESTIONS: tuple[Question, ...] = ("skill", "calibration", "weakness", "replace")
RARE = 0.05
ABOUT_THE_ROWS = ("few_examples", "duplicate_ids", "rows_left_out", "imbalanced_classes")


class _Answer(Record, frozen=True):
    question: str
    verdict: str
    tone: Tone
    text: str


class _Answered(msgspec.Struct):
    answers: list[_Answer]


def from_format_1(content: bytes) -> Evaluation:
    """Raises msgspec's errors for what 0.1.0 cannot have written."""
    stored = msgspec.json.decode(content, type=dict[str, Any])
    answers = msgspec.convert(stored, _Answered).answers
    old = msgspec.convert({"candidate": "", **stored, "answers": []}, Evaluation)
    # Less is compared in format 1, so a newer report must not pass for one.
    if later := next(_later_fields(stored, old), None):
        raise msgspec.ValidationError(f"format 1 has no field `{later}`")
    if not old.models:
        raise msgspec.ValidationError("it has no model")
    if len(answers) != (expected := 3 if len(old.models) == 1 else 4):
        raise msgspec.ValidationError(f"it has {len(answers)} answers, not {expected}")

    first, threshold = old.models[0].name, old.provenance.settings.threshold
    positives = old.class_counts.get(old.positive or "", 0)
    defaulted = threshold is None or (isinstance(threshold, float) and is_even_odds(threshold, old.models))
    return replace(
        old,
        candidate=first,
        answers=[
            Answer(
                key=key,
                model=_challenger(old, answer) if key == "replace" else first,
                **msgspec.structs.asdict(answer),
            )
            for key, answer in zip(QUESTIONS, answers, strict=False)
        ],
        findings=[replace(finding, models=_raised_for(old, finding)) for finding in old.findings],
        rare_event=positives > 0 and positives < RARE * sum(old.class_counts.values()),
        provenance=replace(old.provenance, defaulted=["threshold"] if defaulted else []),
    )


def _later_fields(stored: Any, part: object) -> Iterator[str]:
    """Walks the JSON beside the records that it was read into."""
    if isinstance(part, msgspec.Struct):
        for field, value in stored.items():
            if not FORMATS[1].has_field(type(part), field):
                yield field
            yield from _later_fields(value, getattr(part, field))
    elif isinstance(part, dict):
        for key, value in stored.items():
            yield from _later_fields(value, part[key])
    elif isinstance(part, list) and part and isinstance(part[0], msgspec.Struct):
        for value, item in zip(stored, part, strict=True):
            yield from _later_fields(value, item)


def _named(name: str, most: int) -> str:
    return f"“{name if len(name) <= most else name[: most - 1] + '…'}”"


def _challenger(old: Evaluation, answer: _Answer) -> str:
    """The one that the answer names. Where none stood out it names none, and holds for the first too."""
    names = [model.name for model in old.models[1:]]
    return next((n for n in names if answer.text.startswith(f"The strongest, {_named(n, 30)},")), names[0])


def _raised_for(old: Evaluation, finding: Finding) -> list[str]:
    names = [model.name for model in old.models]
    if finding.status != "raised" or finding.rule in ABOUT_THE_ROWS:
        return []
    if finding.rule == "models_differ":
        differing = {each.model for each in old.comparisons if each.outcome in ("better", "worse")}
        return [name for name in names if name in differing]
    # Unless it was the same for all, the text opens with one model and closes with the others.
    leading = [name for name in names if finding.text.startswith(f"{_named(name, 60)}: ")]
    others = finding.text.partition(" Also raised")[2]
    return [name for name in names if not leading or name in leading or _named(name, 60) in others]


def settings_as_meant(stored: Evaluation) -> Settings:
    """The settings under which today's reportgen reads the data as the report's maker did."""
    settings = stored.provenance.settings
    if "threshold" in stored.provenance.defaulted:
        settings = replace(settings, threshold=None)
    if stored.format > 1:
        return settings
    if not settings.classes and _predictions_became_classes(stored):
        settings = replace(settings, classes=tuple(stored.classes))
    settings = Format1Settings(**msgspec.structs.asdict(settings))
    return replace(settings, unanswered="skip", cluster="none", split="none", pool=True)


def _predictions_became_classes(stored: Evaluation) -> bool:
    # With a score for each class they were refused, and --classes could pair those columns anew.
    unscored = (None, "confidence") if stored.task == "multiclass" else (None,)
    return all(model.score_type in unscored for model in stored.models) and 0 in stored.class_counts.values()


def is_same_run(old: Evaluation, new: Evaluation) -> bool:
    """Format 1 filled in no cluster, nor a positive class where an off-list prediction made a third one."""
    settings = replace(new.provenance.settings, cluster=None)
    if new.task == "binary" and old.task == "multiclass" and _predictions_became_classes(old):
        settings = replace(settings_as_meant(new), cluster=None, positive=None)
    return old.format == 1 and fingerprint(new.provenance.inputs, settings) == old.provenance.fingerprint


def prevalence_reweights(stored: Evaluation) -> bool:
    """In format 1, --prevalence only set ppv_at_prevalence, npv_at_prevalence, pcf and nec."""
    return stored.format > 1
