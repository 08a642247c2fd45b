"""Work out how each model scores and decides, and say so in sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import Column
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.classes import FEW_CLASSES, Classes
from reportgen.load.infer.positive import scored_class
from reportgen.load.plan import ModelPlan, Scoring
from reportgen.load.profile import Extent, Levels
from reportgen.predictions import ModelSpec
from reportgen.settings import ScoreType, Settings, flag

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


def check_lone_score(source: str, model: Candidate, classes: Classes) -> None:
    if model.lone and not model.confidence and len(classes.names) > 2:
        regression = " A regression cannot be evaluated." if len(classes.names) > FEW_CLASSES else ""
        raise InputError(
            f"{source}: there are {len(classes.names):,} classes ({listing(classes.names, 8)}), but "
            f"{quoted(model.name)} is a single score. Give a column for each class with --score, or, if it "
            f"is the probability of the predicted class, --score-type confidence with --pred.{regression}"
        )


def infer_model(
    model: Candidate,
    scores: Scores | None,
    classes: Classes,
    positive: int | None,
    levels: Mapping[Column, Levels],
    settings: Settings,
) -> Model:
    scoring, threshold, reading = None, None, []
    if scores:
        scoring, sentence = _scoring(model, scores, classes, positive)
        reading.append(sentence)
        if positive is not None:
            threshold = (
                DEFAULT_THRESHOLDS.get(scores.kind) if settings.threshold is None else settings.threshold
            )
    decided_by: Literal["threshold", "top_score", "column"] | None = None
    if model.prediction and (model.decides or positive is None):
        decided_by = "column"
        reading.append(f"The prediction is in column {quoted(model.prediction.name)}.")
    elif positive is None:
        decided_by = "top_score"
    elif threshold is not None:
        decided_by = "threshold"
    spec = ModelSpec(
        name=model.title or model.name,
        score_type=scores.kind if scores else None,
        decided_by=decided_by,
        threshold=threshold,
        precision=scores.extent.precision if scores and scoring and scoring.step != "subtract" else "float64",
        complemented=bool(scoring and scoring.step in ("complement", "confidence")),
    )
    predicted = classes.coding(model.prediction, levels[model.prediction]) if model.prediction else None
    return Model(spec, ModelPlan(scoring=scoring, predicted=predicted), reading)


def _scoring(model: Candidate, scores: Scores, classes: Classes, positive: int | None) -> tuple[Scoring, str]:
    name, noun = quoted(model.name), NOUNS[scores.kind]
    step: Literal["keep", "complement", "negate", "subtract", "confidence"] = "keep"
    picks: tuple[int, ...] = (0,)
    if model.confidence and model.prediction:
        step = "keep" if positive is None else "confidence"
        sentence = (
            f"Column {name} is the confidence: the probability of the class in "
            f"{quoted(model.prediction.name)}."
        )
    elif model.lone and positive is not None:
        scored = scored_class(model, classes)
        sentence = (
            f"Column {name} is the {noun} of {quoted(classes.names[positive if scored is None else scored])}"
        )
        if scored not in (None, positive):
            step = "complement" if scores.kind == "probability" else "negate"
            sentence += ", so it is taken from 1" if step == "complement" else ", so it is negated"
        sentence += "."
    else:
        place = {classes.position(own): at for at, own in enumerate(scores.classes)}
        picks = tuple(place[position] for position in range(len(classes.names)))
        sentence = f"{name} has a {noun} for each class, in the order {listing(scores.classes, 6)}."
        if positive is not None and scores.kind == "logit":
            step, picks = "subtract", (picks[positive], picks[1 - positive])
        elif positive is not None:
            picks = (picks[positive],)
    bounded = scores.kind in ("probability", "confidence")
    clip = bounded and (scores.extent.low < 0 or scores.extent.high > 1)
    return Scoring(group=model.scores, picks=picks, clip=clip, step=step), sentence


def check_flags_apply(specs: Sequence[ModelSpec], classes: Classes, settings: Settings) -> None:
    """A flag that would be ignored is refused, so that nobody believes that it took effect."""

    def refuse(fields: Sequence[str], why: str) -> None:
        for field in fields:
            if getattr(settings, field) not in (None, {}):
                raise InputError(f"{flag(field)} {why}")

    models = [spec.name for spec in specs]
    if len(set(models)) < len(models):
        raise InputError(f"Two models have the same name: {listing(models)}. Give each column once.")
    binary = len(classes.names) == 2
    if not binary:
        many = f"is for two classes, but there are {len(classes.names):,}: {listing(classes.names, 8)}."
        refuse(["cost"], f"{many} Price each error in a file, with --costs.")
        refuse(["positive", "threshold", "prevalence"], f"{many} Leave it out.")
    kinds = {spec.score_type for spec in specs}
    if None in kinds:
        refuse(["threshold", "equivocal", "score_type"], "needs scores. Name them with --score.")
    if any(spec.decided_by is None for spec in specs):
        refuse(
            ["cost", "costs", "prevalence"], "needs decisions, and raw scores make none. Give --threshold."
        )
    if "raw" in kinds and settings.threshold is None:
        why = (
            "needs a --threshold for raw scores."
            if binary
            else "needs probabilities or logits, not raw scores."
        )
        refuse(["equivocal"], why)
    if settings.threshold is not None and kinds & {"probability", "confidence"}:
        if "logit" in kinds:
            refuse(["threshold"], "cannot serve both probabilities and logits. Save the models on one scale.")
        if not 0 <= settings.threshold <= 1:
            refuse(["threshold"], f"must lie between 0 and 1 for probabilities, not {settings.threshold:g}.")
