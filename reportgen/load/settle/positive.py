"""Two classes and the models in; the positive class out, with the reason for it."""

from collections.abc import Sequence

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.labels import customary_pair
from reportgen.load.settle.candidates import Candidate
from reportgen.load.settle.classes import Classes
from reportgen.load.settle.roles import Roles
from reportgen.load.source import Levels, Source
from reportgen.settings import Settings, flag


def scored_class(model: Candidate, classes: Classes) -> int | None:
    """The class that a lone score column is named after."""
    if not model.lone or model.confidence:
        return None
    column = model.scores[0]
    readings = names.classes_named(column.items[0] if column.items else column.name)
    return next((at for reading in readings if (at := classes.position(reading)) is not None), None)


def settle_positive(
    source: Source,
    roles: Roles,
    truth: Levels,
    classes: Classes,
    models: Sequence[Candidate],
    settings: Settings,
) -> tuple[int, str]:
    if settings.positive is not None:
        return classes.named(settings.positive, "--positive"), ""
    if pair := customary_pair(classes.names):
        return classes.named(pair[1], source.name), ", by custom"
    choose = f"Say which of {listing(classes.names)} is the positive class with --positive."
    scored = {scored_class(model, classes) for model in models if model.lone and not model.confidence}
    if len(scored) == 1 and (only := next(iter(scored))) is not None:
        return only, ", after which the score column is named"
    if scored:
        lone = next(model.name for model in models if model.lone)
        raise InputError(f"{source.name}: it is not clear which class {quoted(lone)} scores. {choose}")
    for name in ("require", "cost", "threshold", "prevalence"):
        if getattr(settings, name) not in (None, (), {}):
            raise InputError(f"{flag(name)} depends on the positive class, which would be a guess. {choose}")
    amounts = source.totals_by_level(roles.amounts, roles.truth) if roles.amounts else truth.rows
    first, second = (sum(n for cell, n in amounts.items() if classes.position(cell) == at) for at in (0, 1))
    return (0 if first < second else 1), ", a guess: it is the rarer one. Set it with --positive"
