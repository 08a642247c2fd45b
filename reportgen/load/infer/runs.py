"""Plan models that each have a table of their own: the settings of each, and their plans made one."""

import dataclasses
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from reportgen.errors import InputError, listing, quoted
from reportgen.load.header import Header
from reportgen.load.infer.clusters import infer_clusters
from reportgen.load.infer.gaps import all_gaps
from reportgen.load.infer.model_flags import check_model_names, check_numbers
from reportgen.load.infer.roles import MOST_MODELS, find_roles
from reportgen.load.infer.samples import with_both_classes
from reportgen.load.infer.slices import with_slices
from reportgen.load.labels import loose, spelling
from reportgen.load.plan import Among, ModelPlan, Plan
from reportgen.load.profile import Source
from reportgen.model_options import ThresholdRule
from reportgen.predictions import Problem
from reportgen.settings import Settings, split_list


def check_models(models: Sequence[str], settings: Settings) -> None:
    if len(models) > MOST_MODELS:
        raise InputError(
            f"At most {MOST_MODELS} models can be compared, and there are {len(models):,}. Leave some out"
            + (f', as with --where "{settings.model}=A,B".' if settings.model else ".")
        )
    if len(models) < 2:
        fix = "Leave out --model." if settings.model else "Give a file for each, or --model for one table."
        raise InputError(f"compare needs two models or more, and there is only {listing(models)}. {fix}")
    check_model_names(models, settings)


def models_in_column(source: Source, settings: Settings) -> dict[str, Among]:
    """In the order of their first rows, or of a --where that lists them."""
    assert settings.model is not None
    column = Header(source.name, source.columns).named(settings.model, "--model")
    (levels,) = source.levels([column], 50 * MOST_MODELS)
    if any(not spelling(cell) for cell in levels.rows):
        raise InputError(
            f"{source.name}: {quoted(column.name)} is empty in some rows. Drop them with "
            f'--where "{column.name}!=".'
        )
    names = list(dict.fromkeys(map(spelling, levels.rows)))
    return {name: Among(column, frozenset(c for c in levels.rows if spelling(c) == name)) for name in names}


def in_stated_order(models: Sequence[str], settings: Settings) -> list[str]:
    """--where "COL=B,A" on the column of --model makes B the baseline."""
    lists = (text.partition("=") for text in settings.where)
    stated = [
        loose(v)
        for name, _, values in lists
        if loose(name) == loose(settings.model)
        for v in split_list(values)
    ]
    return sorted(models, key=lambda name: stated.index(loose(name)) if loose(name) in stated else 0)


def settings_of_run(
    settings: Settings, models: Sequence[str], at: int, baseline: Problem | None = None
) -> Settings:
    """What reads one model's table alone. Clusters wait until the rows of all models are known."""
    threshold = settings.threshold_of(models[at])
    own = replace(
        settings,
        score=_own_columns(settings.score, models, at, "--score"),
        pred=_own_columns(settings.pred, models, at, "--pred"),
        score_type=settings.score_type_of(models[at]),
        threshold=(str(threshold),) if isinstance(threshold, ThresholdRule) else threshold,
        cluster="none",
    )
    if baseline is None:
        return own
    resolved = baseline.settings
    own = replace(own, truth=resolved.truth, positive=resolved.positive, id=None, by=())
    return with_both_classes(own, baseline)


def _own_columns(texts: Sequence[str], models: Sequence[str], at: int, option: str) -> tuple[str, ...]:
    """NAME=SPEC is for that model. Without a name, one is for every model, and one each pair up in order."""
    named = {name: text[len(name) + 1 :] for text in texts for name in models if text.startswith(f"{name}=")}
    bare = [text for text in texts if not any(text.startswith(f"{name}=") for name in models)]
    if len(bare) > 1 and len(bare) != len(models):
        raise InputError(
            f"{option} is given {len(bare)} times for {len(models)} models. Give it once for all, or name "
            f"each model's own, as in {option} {models[-1]}=COL."
        )
    return (named[models[at]],) if models[at] in named else tuple(bare[at : at + 1] if bare[1:] else bare)


def merged_plan(
    plans: Mapping[str, Plan], base: Source, merged: Source, settings: Settings, how: str
) -> Plan:
    """`base` has the baseline's columns, `merged` every model's, and `how` says how they were paired."""
    first = next(iter(plans.values()))
    models = tuple(_in_order_of(first.problem, name, plan) for name, plan in plans.items())
    gaps = all_gaps(first.truth, models, skip=settings.unanswered == "skip")
    own = replace(first.problem.settings, cluster=settings.cluster)
    scores = first.models[0].scoring.group if first.models[0].scoring else ()
    roles = find_roles(Header(base.name, base.columns), own)
    clusters = infer_clusters(merged, roles, first.truth, gaps, scores)
    resolved = replace(settings, truth=own.truth, positive=own.positive)
    if clusters.clustering and settings.cluster is None:
        resolved = replace(resolved, cluster=clusters.clustering.column.name)
    problem = dataclasses.replace(
        first.problem,
        models=tuple(dataclasses.replace(plan.problem.models[0], name=name) for name, plan in plans.items()),
        reading=(f"The models' rows are paired {how}.", *_reading(plans), *clusters.reading),
        settings=resolved,
    )
    check_numbers(problem.models, settings)
    plan = dataclasses.replace(
        first,
        problem=problem,
        models=models,
        gaps=gaps,
        repeated_ids=clusters.repeated_ids,
        clustering=clusters.clustering,
    )
    return with_slices(plan, merged, roles)


def _in_order_of(baseline: Problem, name: str, plan: Plan) -> ModelPlan:
    """Each model lists the classes in the order of its own score columns."""
    own, wanted = ([loose(label) for label in each.classes] for each in (plan.problem, baseline))
    if plan.problem.classes == baseline.classes:
        return plan.models[0]
    if sorted(own) != sorted(wanted) or len(set(own)) < len(own):
        raise InputError(
            f"The model {quoted(name)} has the classes {listing(plan.problem.classes, 8)}, and the baseline "
            f"{listing(baseline.classes, 8)}. Give every model a score for each, or list them with --classes."
        )
    (model,), moved = plan.models, [wanted.index(label) for label in own]
    if model.scoring and len(model.scoring.picks) > 2:
        picks = tuple(model.scoring.picks[own.index(label)] for label in wanted)
        model = dataclasses.replace(model, scoring=dataclasses.replace(model.scoring, picks=picks))
    if model.predicted:
        positions = {cell: moved[at] if at >= 0 else at for cell, at in model.predicted.positions.items()}
        model = dataclasses.replace(
            model, predicted=dataclasses.replace(model.predicted, positions=positions)
        )
    return model


def _reading(plans: Mapping[str, Plan]) -> list[str]:
    """A sentence that holds for every model stands once, as does one of the baseline's on the rows."""
    (baseline, first), *others = ((name, plan.problem.reading) for name, plan in plans.items())

    def is_about_a_model(sentence: str) -> bool:
        return (
            not sentence.startswith(("The truth is", "The positive class is"))
            and " is sliced " not in sentence
        )

    shared = [text for text in first if all(text in own for _, own in others) or not is_about_a_model(text)]
    return shared + [
        f"{quoted(name)}: {text}"
        for name, own in [(baseline, first), *others]
        for text in own
        if text not in shared and is_about_a_model(text)
    ]
