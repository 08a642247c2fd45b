"""A `Source` and the settings in; a `Plan` out. Only aggregate facts are consulted, never rows."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from msgspec.structs import replace

from reportgen.errors import InputError, quoted
from reportgen.load.labels import loose, naming_for
from reportgen.load.plan import Coding, Gap, Plan
from reportgen.load.settle.candidates import Candidate, find_candidates
from reportgen.load.settle.classes import MOST_CLASSES, check_truth, settle_classes
from reportgen.load.settle.confidence import ConfidenceTest
from reportgen.load.settle.matching import match_scores
from reportgen.load.settle.models import Model, Scores, check_flags_apply, check_lone_score, settle_model
from reportgen.load.settle.positive import settle_positive
from reportgen.load.settle.prices import Price, settle_prices
from reportgen.load.settle.roles import Header, Roles, find_roles
from reportgen.load.settle.scale import check_amounts, score_type
from reportgen.load.settle.slices import settle_slices
from reportgen.load.source import Extent, Group, Source, width
from reportgen.predictions import Problem
from reportgen.settings import Settings


def settle(source: Source, settings: Settings, prices: Sequence[Price] = ()) -> Plan:
    """`prices` are the lines of the --costs file."""
    roles = find_roles(Header(source.name, source.columns), settings)
    # Twice the limit leaves room for several spellings of a class.
    levels = dict(zip(roles.labels, source.levels(roles.labels, 2 * MOST_CLASSES), strict=True))
    truth = levels[roles.truth]
    if not truth.rows:
        raise InputError(f"{source.name} has no rows. Check the step that wrote it.")
    check_truth(source.name, roles.truth, truth, settings)

    candidates = find_candidates(roles, levels, settings)
    extents = _measure(source, roles, candidates)
    test = ConfidenceTest(source, roles, levels, settings)
    candidates = [test.apply(each, extents[each.scores]) if each.scores else each for each in candidates]

    true = {loose(key) for key in naming_for(truth.rows).keys(truth.rows)}
    scored = {each.name: match_scores(each, true, settings) for each in candidates if width(each.scores) > 1}
    used = {c: levels[c] for c in (roles.truth, *(each.prediction for each in candidates)) if c}
    classes = settle_classes(source.name, roles.truth, used, scored, settings)
    reading = [
        f"The true class is {quoted(roles.truth.name)}{' in the labels file' if settings.labels else ''}."
    ]

    scores: dict[str, Scores] = {}
    for each in candidates:
        check_lone_score(source.name, each, classes)
        if each.scores:
            kind = score_type(source, each, extents[each.scores], settings)
            scores[each.name] = Scores(kind, extents[each.scores], scored.get(each.name, ()))
    positive = None
    if len(classes.names) == 2:
        positive, why = settle_positive(source, roles, truth, classes, candidates, settings)
        reading.append(f"The positive class is {quoted(classes.names[positive])}{why}.")
    models = [
        settle_model(each, scores.get(each.name), classes, positive, levels, settings) for each in candidates
    ]
    check_flags_apply([model.spec for model in models], classes, settings)
    cuts = settle_slices(source, roles, sum(truth.rows.values()))

    reading += [sentence for model in models for sentence in model.reading]
    reading += _amount_sentences(roles) + [sentence for cut in cuts for sentence in cut.reading]
    problem = Problem(
        classes=classes.names,
        positive=positive,
        models=tuple(model.spec for model in models),
        slicings=tuple(cut.slicing for cut in cuts),
        prices=settle_prices(classes, positive, prices, settings),
        reading=tuple(reading),
        settings=_resolved(settings, roles, models, None if positive is None else classes.names[positive]),
    )
    coding = classes.coding(roles.truth, truth)
    return Plan(
        problem=problem,
        truth=coding,
        models=tuple(model.plan for model in models),
        weight=roles.weight,
        count=roles.count,
        id=roles.id,
        slices=tuple(cut.plan for cut in cuts),
        gaps=_gaps(coding, models, extents, settings),
    )


def _measure(source: Source, roles: Roles, candidates: Sequence[Candidate]) -> dict[Group, Extent]:
    groups = [each.scores for each in candidates if each.scores] + [(column,) for column in roles.amounts]
    extents = dict(zip(groups, source.extents(groups), strict=True)) if groups else {}
    for column in roles.amounts:
        check_amounts(source, (column,), extents[column,], whole=column == roles.count)
    return extents


def _amount_sentences(roles: Roles) -> list[str]:
    weight = [f"Rows are weighted by {quoted(roles.weight.name)}."] if roles.weight else []
    return weight + ([f"Each line stands for {quoted(roles.count.name)} rows."] if roles.count else [])


def _gaps(
    truth: Coding, models: Sequence[Model], extents: Mapping[Group, Extent], settings: Settings
) -> tuple[Gap, ...]:
    scores = [model.plan.scoring.group for model in models if model.plan.scoring]
    predictions = tuple(model.plan.predicted for model in models if model.plan.predicted)
    return (
        *([Gap(cause="no partner in the labels file", unmatched=True)] if settings.labels else []),
        Gap(cause="no true class", codings=(truth,)),
        Gap(cause="no score", numbers=tuple(group for group in scores if extents[group].missing)),
        Gap(cause="no predicted class", codings=predictions),
    )


def _resolved(settings: Settings, roles: Roles, models: Sequence[Model], positive: str | None) -> Settings:
    if not settings.score and not settings.pred:
        (only,) = models
        column = (
            only.plan.predicted.column if only.plan.predicted and only.spec.decided_by == "column" else None
        )
        settings = replace(
            settings,
            score=(only.spec.name,) if only.plan.scoring else (),
            pred=(column.name,) if column else (),
        )
    kinds = {model.spec.score_type for model in models}
    thresholds = {model.spec.threshold for model in models}
    return replace(
        settings,
        truth=roles.truth.name,
        positive=positive,
        score_type=kinds.pop() if len(kinds) == 1 else None,
        threshold=thresholds.pop() if len(thresholds) == 1 else None,
        labels=settings.labels and PurePath(settings.labels).name,
        costs=settings.costs and PurePath(settings.costs).name,
    )
