"""Infer a `Plan` from the settings and the profile of a table."""

import dataclasses
import math
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from reportgen.errors import InputError, listing, quoted
from reportgen.load.columns import Column, Group, width
from reportgen.load.cost_entry import CostEntry
from reportgen.load.header import Header
from reportgen.load.infer.candidates import Candidate, find_candidates, inferred_scores
from reportgen.load.infer.classes import Classes, check_truth, find_labels, infer_classes
from reportgen.load.infer.clusters import infer_clusters
from reportgen.load.infer.confidence import ConfidenceTest
from reportgen.load.infer.costs import cost_matrix
from reportgen.load.infer.direction import check_directions
from reportgen.load.infer.gaps import NO_PREDICTION, all_gaps, presence, remaining, score_gap, truth_gaps
from reportgen.load.infer.layouts import check_layout
from reportgen.load.infer.magnitudes import check_magnitudes, weight_scale
from reportgen.load.infer.matching import match_scores
from reportgen.load.infer.model_flags import check_flags_apply, check_model_names
from reportgen.load.infer.models import (
    Model,
    Scores,
    binary_model,
    check_lone_score,
    multiclass_model,
)
from reportgen.load.infer.odd_truth import check_no_unlabelled_code, check_one_label_a_row, negative_codes
from reportgen.load.infer.outputs import unused_sentences, with_outputs
from reportgen.load.infer.positive import infer_positive
from reportgen.load.infer.probe import Probe
from reportgen.load.infer.roles import Roles, find_roles
from reportgen.load.infer.score_type import check_weights, score_type
from reportgen.load.infer.settling import settled
from reportgen.load.infer.slices import with_slices
from reportgen.load.infer.suggestions import check_no_coded_twin, suggesting_order, suggesting_type
from reportgen.load.infer.titles import without_titles
from reportgen.load.infer.truth import find_truth
from reportgen.load.infer.unanswered import unanswered_sentences
from reportgen.load.infer.where import narrowed, parse_where
from reportgen.load.labels import akin, naming_for, spelling
from reportgen.load.plan import Gap, Plan
from reportgen.load.profile import Extent, Levels, Source
from reportgen.predictions import Problem
from reportgen.settings import Settings


def infer_plan(source: Source, settings: Settings, costs: Sequence[CostEntry] = ()) -> Plan:
    """`costs` are the lines of the --costs file."""
    probe = Probe(source)

    def attempt(tried: Settings) -> Plan:
        header = Header(source.name, source.columns)
        wheres = [parse_where(text, header) for text in tried.where if text not in settings.where]
        return _titled_plan(Probe(narrowed(source, wheres)) if wheres else probe, tried, costs)

    try:
        return _titled_plan(probe, settings, costs)
    except InputError as error:
        raise settled(error, attempt, settings) from None


def _titled_plan(probe: Probe, settings: Settings, costs: Sequence[CostEntry]) -> Plan:
    plain, titles = without_titles(settings, Header(probe.source.name, probe.source.columns))
    plan = _infer(probe, plain, titles, costs)
    if not any(titles):
        return plan
    resolved = replace(plan.problem.settings, score=settings.score, pred=settings.pred)
    return dataclasses.replace(plan, problem=dataclasses.replace(plan.problem, settings=resolved))


def settle_roles(probe: Probe, settings: Settings) -> Roles:
    """Those of `find_roles`, with what the values show of the truth and the model's columns."""
    source = probe.source
    header = Header(source.name, source.columns)
    roles = find_roles(header, settings)
    if not probe.levels(roles.labels)[roles.truth].rows:
        raise InputError(f"{source.name} has no rows. Check the step that wrote it.")
    if settings.truth is None:
        roles = find_roles(header, replace(settings, truth=find_truth(probe, header, settings).name))
    true = probe.levels(roles.labels)[roles.truth]
    check_one_label_a_row(source.name, roles.truth, true, settings)
    check_truth(source.name, roles.truth, true, settings)
    probe.with_answers((*roles.predictions, *roles.found_predictions, *roles.worded_predictions))
    roles = with_outputs(probe, roles, settings)
    check_no_coded_twin(probe, roles, settings)
    return roles


def _infer(
    probe: Probe, settings: Settings, titles: Sequence[str | None], costs: Sequence[CostEntry]
) -> Plan:
    def titled(candidates: Sequence[Candidate]) -> list[Candidate]:
        pairs = zip_longest(candidates, titles)
        return [dataclasses.replace(each, title=title) if title else each for each, title in pairs]

    roles = settle_roles(probe, settings)
    levels = probe.levels(roles.labels)
    try:
        return _plan(probe, roles, levels, titled(find_candidates(roles, levels, settings)), settings, costs)
    except InputError:
        if not (unasked := inferred_scores(roles, levels, settings)):
            raise
    # Scores that nobody asked for must not stand in the way of the prediction that was named.
    (column,) = roles.predictions
    alone = Candidate(name=settings.pred[0], prediction=column, decides=True)
    plan = _plan(probe, roles, levels, titled([alone]), settings, costs)
    note = f"{listing(unasked)} could not be used as scores. Name the scores with --score to see why."
    # Were a guessed positive class recorded as given, repeating the run might take the scores after all.
    resolved = replace(plan.problem.settings, positive=settings.positive)
    problem = dataclasses.replace(plan.problem, reading=(*plan.problem.reading, note), settings=resolved)
    return dataclasses.replace(plan, problem=problem)


def _plan(
    probe: Probe,
    roles: Roles,
    levels: Mapping[Column, Levels],
    candidates: Sequence[Candidate],
    settings: Settings,
    costs: Sequence[CostEntry],
) -> Plan:
    source = probe.source
    check_model_names([each.model for each in candidates], settings)
    extents = _extents(source, roles, candidates)
    check_layout(probe, roles, candidates, settings)
    no_score = score_gap((each.scores for each in candidates if each.scores), extents)
    with_score = remaining(source, levels, [no_score])
    test = ConfidenceTest(source, roles, with_score, settings)
    candidates = [test.apply(each, extents[each.scores]) if each.scores else each for each in candidates]

    cells = with_score[roles.truth].rows
    true = {akin(key) for key in naming_for(cells).keys(cells)}
    scored: dict[str, list[str]] = {}
    for each in candidates:
        if width(each.scores) > 1:
            with suggesting_order(probe, roles.truth, each, settings):
                scored[each.name] = match_scores(
                    each, true - set(negative_codes(true)), roles.spare, settings
                )
    used = {c: levels[c] for c in (roles.truth, *(each.prediction for each in candidates)) if c}
    answers = [spelling(cell) for c in used if c != roles.truth for cell in used[c].rows]
    check_no_unlabelled_code(source.name, roles.truth, true, answers, scored, settings)
    classes, answerable, kept = _classes(source, roles.truth, used, with_score, no_score, scored, settings)
    reading = [
        "The truth is in column "
        f"{quoted(roles.truth.name)}{' of the labels file' if settings.labels else ''}."
    ]

    scores: dict[str, Scores] = {}
    for each in candidates:
        if each.scores:
            with suggesting_type(probe, roles, each, extents[each.scores], len(classes.names), settings):
                check_lone_score(source.name, each, classes)
                kind = score_type(source, each, extents[each.scores], settings)
            scores[each.name] = Scores(kind, extents[each.scores], scored.get(each.name, ()))
    positive = None
    if len(classes.names) == 2:
        positive, why = infer_positive(probe, roles, kept[roles.truth], classes, candidates, settings)
        reading.append(f"The positive class is {quoted(classes.names[positive])}{why}.")
        models = [
            binary_model(each, scores.get(each.name), classes, positive, levels, settings)
            for each in candidates
        ]
        check_directions(source, candidates, models, classes, positive, settings)
    else:
        models = [multiclass_model(each, scores.get(each.name), classes, levels) for each in candidates]
    check_flags_apply([model.spec for model in models], classes, settings)
    truth, plans = classes.coding(roles.truth, levels[roles.truth]), tuple(model.plan for model in models)
    gaps = all_gaps(truth, plans, skip=settings.unanswered == "skip")

    for model in models:
        reading += model.reading + unanswered_sentences(model.plan, answerable, settings)
    taken = {
        *roles.amounts,
        *roles.by,
        *roles.keys,
        roles.id,
        *used,
        *(c for m in candidates for c in m.scores),
    }
    reading += unused_sentences(source.columns, taken, scored=bool(scores))
    scale = weight_scale(extents[roles.weight,].high) if roles.weight else 1
    reading += _amount_sentences(roles, scale)
    clusters = infer_clusters(source, roles, truth, gaps, {c for each in candidates for c in each.scores})
    reading += clusters.reading
    resolved = _resolved(settings, roles, models, None if positive is None else classes.names[positive])
    if clusters.clustering and not roles.cluster:
        name = clusters.clustering.column.name
        resolved = replace(resolved, cluster="None" if name == "none" else name)
    problem = Problem(
        classes=classes.names,
        positive=positive,
        models=tuple(model.spec for model in models),
        slicings=(),
        cost_matrix=cost_matrix(classes, positive, costs, settings),
        reading=tuple(reading),
        settings=resolved,
    )
    check_magnitudes(problem)
    plan = Plan(
        problem=problem,
        truth=truth,
        class_position=classes.code,
        models=plans,
        weight=roles.weight,
        weight_scale=scale,
        count=roles.count,
        repeated_ids=clusters.repeated_ids,
        clustering=clusters.clustering,
        slices=(),
        gaps=gaps,
    )
    return with_slices(plan, source, roles)


def _classes(
    source: Source,
    truth: Column,
    used: Mapping[Column, Levels],
    with_score: Mapping[Column, Levels],
    no_score: Gap,
    scored: Mapping[str, Sequence[str]],
    settings: Settings,
) -> tuple[Classes, dict[Column, Levels], dict[Column, Levels]]:
    """Also the levels of the rows with a true class and a score, and those of the rows that name classes."""
    scored_rows = {column: with_score[column] for column in used}
    naming = find_labels(truth, scored_rows, used[truth], scored, settings).naming
    gaps = [*truth_gaps(presence(truth, used[truth], naming)), no_score]
    kept = answerable = remaining(source, used, gaps)
    if settings.unanswered == "skip":
        blank = Gap(
            cause=NO_PREDICTION, codings=tuple(presence(c, used[c], naming) for c in used if c != truth)
        )
        kept = remaining(source, used, [*gaps, blank]) if blank.lacking else answerable
    return infer_classes(source.name, truth, kept, used[truth], scored, settings), answerable, kept


def _extents(source: Source, roles: Roles, candidates: Sequence[Candidate]) -> dict[Group, Extent]:
    groups = [each.scores for each in candidates if each.scores] + [(column,) for column in roles.amounts]
    extents = dict(zip(groups, source.extents(groups), strict=True)) if groups else {}
    for column in roles.amounts:
        check_weights(source, (column,), extents[column,], whole=column == roles.count)
    for each in candidates:
        if each.title and each.scores and math.isnan(extents[each.scores].low):
            raise InputError(f"{source.name}: {quoted(each.name)} is empty. Name the scores with --score.")
    return extents


def _amount_sentences(roles: Roles, scale: float) -> list[str]:
    times = "" if scale == 1 else f" times {scale:g}, which changes only the totals"
    weight = [f"Rows are weighted by {quoted(roles.weight.name)}{times}."] if roles.weight else []
    return weight + ([f"Each line stands for {quoted(roles.count.name)} rows."] if roles.count else [])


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

    def alike(values: Collection[object], given: object) -> bool:
        return len(values) == 1 and not isinstance(given, tuple)

    kinds = {model.spec.given_as for model in models}
    thresholds = {model.spec.threshold for model in models}
    return replace(
        settings,
        truth=roles.truth.name,
        positive=positive,
        score_type=kinds.pop() if alike(kinds, settings.score_type) else settings.score_type,
        threshold=thresholds.pop() if alike(thresholds, settings.threshold) else settings.threshold,
    )
