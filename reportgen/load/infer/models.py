"""Work out how each model scores and decides, and say so in sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import Column
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.classes import FEW_CLASSES, Classes
from reportgen.load.infer.gaps import NO_PREDICTION, NO_SCORE
from reportgen.load.infer.positive import scored_class
from reportgen.load.plan import NO_ANSWER, Gap, ModelPlan, Scoring, Step
from reportgen.load.profile import Extent, Levels
from reportgen.model_options import ScoreType, ThresholdRule
from reportgen.predictions import ModelSpec
from reportgen.settings import Settings

Decider = Literal["threshold", "top_score", "column"] | None

DEFAULT_THRESHOLDS = {"probability": 0.5, "confidence": 0.5, "logit": 0.0}
NOUNS = {"probability": "probability", "logit": "logit", "raw": "raw score", "confidence": "confidence"}


@dataclass(frozen=True)
class Model:
    spec: ModelSpec
    plan: ModelPlan
    reading: list[str]


@dataclass(frozen=True)
class Scores:
    kind: ScoreType
    extent: Extent
    classes: Sequence[str]
    """The class of each score; empty for a lone one."""


@dataclass(frozen=True)
class Scored:
    """How a model's scores are read, and the sentence that says so."""

    scores: Scores
    sentence: str
    picks: tuple[int, ...] = (0,)
    step: Step = "keep"


def check_lone_score(source: str, model: Candidate, classes: Classes) -> None:
    if model.lone and not model.confidence and len(classes.names) > 2:
        regression = " A regression cannot be evaluated." if len(classes.names) > FEW_CLASSES else ""
        raise InputError(
            f"{source}: there are {len(classes.names):,} classes ({listing(classes.names, 8)}), but "
            f"{quoted(model.name)} is a single score. Give a column for each class with --score, or, if it "
            f"is the probability of the predicted class, --score-type confidence with --pred.{regression}"
        )


def binary_model(
    model: Candidate,
    scores: Scores | None,
    classes: Classes,
    positive: int,
    levels: Mapping[Column, Levels],
    settings: Settings,
) -> Model:
    if scores is None:
        return _model(model, classes, levels, decided_by="column")
    stated = settings.threshold_of(model.model)
    threshold = DEFAULT_THRESHOLDS.get(scores.kind) if stated is None else stated
    scored = _binary_scoring(model, scores, classes, positive)
    if isinstance(stated, ThresholdRule) and model.decides and model.prediction:
        overruled = f"The rule {stated} makes the decisions, not column {quoted(model.prediction.name)}."
        scored = replace(scored, sentence=f"{scored.sentence} {overruled}")
        model = replace(model, decides=False, prediction=model.prediction if model.confidence else None)
    decided_by: Decider = "column" if model.decides else None if threshold is None else "threshold"
    found = _model(model, classes, levels, decided_by=decided_by, scored=scored, threshold=threshold)
    if model.confidence and not model.decides and settings.unanswered != "skip":
        # A threshold on `NO_OPINION` would turn no answer into a right one half of the time.
        unscored = replace(found.plan.unanswered, cause=NO_SCORE, numbers=found.plan.unscored.numbers)
        return replace(found, plan=replace(found.plan, unscored=unscored))
    return found


def multiclass_model(
    model: Candidate, scores: Scores | None, classes: Classes, levels: Mapping[Column, Levels]
) -> Model:
    if scores is None:
        return _model(model, classes, levels, decided_by="column")
    scored = _confidence(model, scores, "keep") if model.confidence else _each_class(model, scores, classes)
    decided_by: Decider = "column" if model.prediction else "top_score"
    return _model(model, classes, levels, decided_by=decided_by, scored=scored)


def _binary_scoring(model: Candidate, scores: Scores, classes: Classes, positive: int) -> Scored:
    if model.confidence:
        return _confidence(model, scores, "confidence")
    if scores.kind == "reversed":
        marks = f"low values mark {quoted(classes.names[positive])}"
        return Scored(scores, f"Column {quoted(model.name)} is a raw score on which {marks}.", step="negate")
    if not model.lone:
        both = _each_class(model, scores, classes)
        yes, no = both.picks[positive], both.picks[1 - positive]
        if scores.kind == "logit":
            return replace(both, picks=(yes, no), step="subtract")
        return replace(both, picks=(yes,))
    named = scored_class(model, classes)
    own = positive if named is None else named
    start = f"Column {quoted(model.name)} is the {NOUNS[scores.kind]} of {quoted(classes.names[own])}"
    if own == positive:
        return Scored(scores, f"{start}.")
    if scores.kind == "probability":
        return Scored(scores, f"{start}, so it is taken from 1.", step="complement")
    return Scored(scores, f"{start}, so it is negated.", step="negate")


def _confidence(model: Candidate, scores: Scores, step: Step) -> Scored:
    assert model.prediction is not None
    sentence = (
        f"Column {quoted(model.name)} is the confidence: the probability of the class in "
        f"{quoted(model.prediction.name)}."
    )
    return Scored(scores, sentence, step=step)


def _each_class(model: Candidate, scores: Scores, classes: Classes) -> Scored:
    place = {classes.position(own): at for at, own in enumerate(scores.classes)}
    sentence = (
        f"{quoted(model.name)} has a {NOUNS[scores.kind]} for each class, in the order "
        f"{listing(scores.classes, 6)}."
    )
    return Scored(scores, sentence, picks=tuple(place[position] for position in range(len(classes.names))))


def _model(
    model: Candidate,
    classes: Classes,
    levels: Mapping[Column, Levels],
    *,
    decided_by: Decider,
    scored: Scored | None = None,
    threshold: float | ThresholdRule | None = None,
) -> Model:
    rule, number = (threshold, None) if isinstance(threshold, ThresholdRule) else (None, threshold)
    spec = ModelSpec(name=model.model, score_type=None, decided_by=decided_by, threshold=number, rule=rule)
    scoring, predicted, reading = None, None, []
    if scored:
        kind, extent = scored.scores.kind, scored.scores.extent
        clip = kind in ("probability", "confidence") and (extent.low < 0 or extent.high > 1)
        scoring = Scoring(group=model.scores, picks=scored.picks, clip=clip, step=scored.step)
        spec = replace(
            spec,
            score_type="raw" if kind == "reversed" else kind,
            is_reversed=kind == "reversed",
            precision="float64" if scored.step == "subtract" else extent.precision,
            bfloat16=scored.step != "subtract" and all(column.bfloat16 for column in model.scores),
            complemented=scored.step in ("complement", "confidence"),
        )
        reading.append(scored.sentence)
    if model.prediction:
        predicted = classes.coding(model.prediction, levels[model.prediction])
        if decided_by == "column":
            reading.append(f"The prediction is in column {quoted(model.prediction.name)}.")
    plan = ModelPlan(
        scoring=scoring,
        predicted=predicted,
        unscored=Gap(
            cause=NO_SCORE, numbers=(model.scores,) if scored and scored.scores.extent.missing else ()
        ),
        unanswered=Gap(cause=NO_PREDICTION, codings=(predicted,) if predicted else (), positions=NO_ANSWER),
    )
    return Model(spec, plan, reading)
