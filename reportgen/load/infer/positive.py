"""Choose the positive one of two classes, and give the reason."""

import re
from collections.abc import Sequence
from itertools import combinations

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.classes import Classes
from reportgen.load.infer.probe import Probe
from reportgen.load.infer.roles import Roles
from reportgen.load.infer.settling import UndecidedError, likely
from reportgen.load.labels import PAIRS, customary_pair, rough
from reportgen.load.profile import Levels
from reportgen.settings import Settings, flag


def scored_class(model: Candidate, classes: Classes) -> int | None:
    """The class that a lone score column is named after."""
    if not model.lone or model.confidence:
        return None
    column = model.scores[0]
    readings = names.classes_named(column.items[0] if column.items else column.name)
    if pair := customary_pair(classes.names):
        # proba_0 beside no and yes scores "no". One letter is too little to go by.
        words = [other for other in PAIRS if not (len(other[0]) == 1 and other[0].isalpha())]
        folded = {reading.casefold() for reading in readings}
        readings += [pair[side] for other in words for side in (0, 1) if other[side] in folded]
    return next((at for reading in readings if (at := classes.position(reading)) is not None), None)


def _check_not_numbered_models(models: Sequence[Candidate], classes: Classes) -> None:
    """Of the models score_0 and score_1, the first would be taken from 1."""
    named = [model for model in models if scored_class(model, classes) is not None]
    for first, second in combinations(named, 2):
        alike = re.sub(r"[0-9]+$", "", first.name) == re.sub(r"[0-9]+$", "", second.name)
        if alike and scored_class(first, classes) != scored_class(second, classes):
            raise InputError(
                f"{quoted(first.name)} and {quoted(second.name)} are named after the two classes. If they "
                "are one model's, list both in one --score. If they are two models, rename them, such as "
                "to model_0 and model_1."
            )


def _may_be_reversed(models: Sequence[Candidate], settings: Settings) -> bool:
    return any(settings.score_type_of(model.model) == "reversed" for model in models)


def _given_to_high_scores(
    probe: Probe, models: Sequence[Candidate], classes: Classes, settings: Settings
) -> int | None:
    """The class that every model's own decision shows its probability to be of."""
    if settings.first_rules:
        return None
    uppers = set()
    for model in models:
        (score,) = model.scores
        extent, kind = probe.extent(model.scores), settings.score_type_of(model.model)
        # A few confidences could be parted by chance, but are never below half.
        if not (model.decides and model.prediction and extent and extent.low < 0.5):
            return None
        uppers.add(probe.upper(score, model.prediction) if kind not in ("raw", "reversed") else None)
    named = [at for at, name in enumerate(classes.names) if {rough(name)} == uppers]
    return named[0] if len(named) == 1 else None


def infer_positive(
    probe: Probe,
    roles: Roles,
    truth: Levels,
    classes: Classes,
    models: Sequence[Candidate],
    settings: Settings,
) -> tuple[int, str]:
    source = probe.source
    _check_not_numbered_models(models, classes)
    if settings.positive is not None:
        return classes.named(settings.positive, "--positive"), ""
    if pair := customary_pair(classes.names):
        return classes.named(pair[1], source.name), ", by custom"
    choose = f"Say which of {listing(classes.names)} is the positive class with --positive."
    scored = {scored_class(model, classes) for model in models if model.lone and not model.confidence}
    if len(scored) == 1 and (only := next(iter(scored))) is not None:
        return only, ", after which the score column is named"
    if scored:
        lone = [model for model in models if model.lone and not model.confidence]
        if (decided := _given_to_high_scores(probe, lone, classes, settings)) is not None:
            return decided, ", which is predicted where the score is high"
        higher = {probe.higher(model.scores[0], roles.truth) for model in lone}
        rising = [name for name in classes.names if {rough(name)} == higher]
        raise likely(
            f"{source.name}: it is not clear which class {quoted(lone[0].name)} scores. {choose}",
            {"positive": (rising or classes.names)[0]},
            if_=len(rising) == 1 and not _may_be_reversed(lone, settings),
        )
    for name in ("require", "cost", "threshold", "prevalence"):
        if getattr(settings, name) not in (None, (), {}):
            message = f"{flag(name)} depends on the positive class, which would be a guess. {choose}"
            raise UndecidedError(message, trial={"positive": classes.names[0]})
    amounts = source.totals_by_level(roles.amounts, roles.truth) if roles.amounts else truth.rows
    first, second = (sum(n for cell, n in amounts.items() if classes.position(cell) == at) for at in (0, 1))
    return (0 if first < second else 1), ", a guess: it is the rarer one. Set it with --positive"
