"""Refuse a flag that a model would ignore, so that nobody believes that it took effect."""

from collections.abc import Mapping, Sequence

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.load.infer.classes import Classes
from reportgen.model_options import scope, scoped
from reportgen.predictions import ModelSpec
from reportgen.settings import Settings, flag

BY_MODEL = ("score_type", "threshold")
SCALES = {"probability": "probabilities", "confidence": "probabilities", "logit": "logits"}


def values_by_model(settings: Settings, field: str) -> dict[str | None, str]:
    """The value for all models stands under null."""
    given = getattr(settings, field)
    return {} if given is None else dict(map(scope, given if isinstance(given, tuple) else [str(given)]))


def with_score_types(own: Mapping[str, str], models: Sequence[str], settings: Settings) -> tuple[str, ...]:
    """The values of --score-type that give these models their own, and leave the others as they are."""
    values = values_by_model(settings, "score_type") | {**own}
    if set(models) <= set(values):
        values.pop(None, None)
    return tuple(scoped(*each) for each in values.items())


def check_model_names(models: Sequence[str], settings: Settings) -> None:
    """Before the scores are read, since a misspelt name leaves its model with the wrong type."""
    if len(set(models)) < len(models):
        raise InputError(f"Two models have the same name: {listing(models)}. Give each column once.")
    for field in BY_MODEL:
        values = values_by_model(settings, field)
        for name in values:
            if name is not None and name not in models:
                raise InputError(
                    f"{flag(field)}: there is no model called {quoted(name)}.{near_miss(name, models)} "
                    f"The models are {listing(models)}."
                )
        if set(values) == {None, *models}:
            raise InputError(
                f"{flag(field)} {values[None]} applies to no model, as each has its own. Leave it out."
            )


def check_flags_apply(specs: Sequence[ModelSpec], classes: Classes, settings: Settings) -> None:
    def refuse(fields: Sequence[str], why: str) -> None:
        for field in fields:
            if getattr(settings, field) not in (None, {}):
                raise InputError(f"{flag(field)} {why}")

    binary = len(classes.names) == 2
    if not binary:
        many = f"is for two classes, but there are {len(classes.names):,}: {listing(classes.names, 8)}."
        refuse(["cost"], f"{many} Price each error in a file, with --costs.")
        refuse(["positive", "threshold", "prevalence"], f"{many} Leave it out.")
    for spec in specs:
        whose = f" for {quoted(spec.name)}" if specs[1:] else ""
        if spec.score_type is None:
            _check_labels_alone(spec, specs, settings)
            refuse(["equivocal"], f"needs scores{whose}. Name them with --score.")
        if spec.decided_by is None:
            refuse(["cost", "costs"], f"needs decisions, and raw scores make none. Give --threshold{whose}.")
        if spec.score_type == "raw" and spec.threshold is None and spec.rule is None:
            needs = "a --threshold for raw scores" if binary else "probabilities or logits, not raw scores"
            refuse(["equivocal"], f"needs {needs}{whose}.")
        if spec.rule and spec.rule.kind == "cost" and not (settings.cost or settings.costs):
            refuse(["threshold"], "cost needs the price of each error. Give it, as in --cost fp=1,fn=5.")
    check_numbers(specs, settings)


def _check_labels_alone(spec: ModelSpec, specs: Sequence[ModelSpec], settings: Settings) -> None:
    scored = [each.name for each in specs if each.score_type]
    for field in reversed(BY_MODEL):
        values = values_by_model(settings, field)
        if (value := values.get(spec.name, values.get(None))) is None:
            continue
        if not scored:
            raise InputError(f"{flag(field)} needs scores. Name them with --score.")
        raise InputError(
            f"{flag(field)} needs scores, and {quoted(spec.name)} has none. Name them with --score, or "
            f"limit the flag to a model that has some, as in {quoted(scoped(scored[0], value))}."
        )


def check_numbers(specs: Sequence[ModelSpec], settings: Settings) -> None:
    """A threshold must lie on the scale of every model that it serves."""
    stated = [spec for spec in specs if isinstance(settings.threshold_of(spec.name), float)]
    own = values_by_model(settings, "threshold")
    scales = {
        SCALES.get(spec.given_as or "", f"{spec.given_as} scores"): spec.name
        for spec in stated
        if spec.name not in own
    }
    if len(scales) > 1:
        first, second, *_ = sorted(scales, key=lambda scale: scale != "probabilities")
        raise InputError(
            f"--threshold cannot serve both {first} and {second}. Give each model its own, as in "
            f"{quoted(scoped(scales[second], own[None]))}."
        )
    for spec in stated:
        assert spec.threshold is not None
        if SCALES.get(spec.score_type or "") == "probabilities" and not 0 <= spec.threshold <= 1:
            whose = f" ({quoted(spec.name)})" if specs[1:] else ""
            raise InputError(
                f"--threshold must lie between 0 and 1 for probabilities, not {spec.threshold:g}{whose}."
            )
