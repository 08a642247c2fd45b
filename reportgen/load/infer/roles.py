"""Assign columns to roles, as far as their names and the flags tell."""

import fnmatch
from collections.abc import Collection
from dataclasses import dataclass

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column, Group
from reportgen.load.header import Header
from reportgen.load.hints import hint, may_hold_classes, may_hold_scores
from reportgen.load.infer.titles import without_titles
from reportgen.settings import Settings, split_list

MOST_MODELS = 20


@dataclass(frozen=True, kw_only=True)
class Roles:
    truth: Column
    """Without --truth, only the likeliest by its name. The plan has the one that the values bear out."""
    scores: tuple[Group, ...]
    """Those named by --score."""
    predictions: tuple[Column, ...]
    """Those named by --pred."""
    found_predictions: tuple[Column, ...]
    """Other columns with a customary name for a prediction."""
    found_scores: tuple[Group, ...] = ()
    """Without --score, the candidates for it, once the values have been seen."""
    worded_predictions: tuple[Column, ...]
    """Without --pred, the columns with a customary word for a prediction in their names."""
    worded_scores: tuple[Column, ...]
    pipeline_label: Column | None
    """A column called label that is not the truth, as Hugging Face pipelines call the prediction."""
    weight: Column | None
    count: Column | None
    id: Column | None
    cluster: Column | None
    """That named by --cluster."""
    independent: bool
    """--cluster none was given."""
    found_id: Column | None
    """Without --id, a column with a customary name for one."""
    found_clusters: tuple[Column, ...]
    """Without --cluster, the columns with a customary name for one."""
    by: tuple[Column, ...]
    periods: tuple[str | None, ...]
    """For each of `by`, the period that was asked for."""
    spare: Header
    """Where scores may be looked for."""

    @property
    def amounts(self) -> Group:
        return tuple(column for column in (self.weight, self.count) if column)

    @property
    def keys(self) -> list[Column]:
        """Besides --id, the columns that may tell clusters apart."""
        return [column for column in (self.cluster, self.found_id, *self.found_clusters) if column]

    @property
    def labels(self) -> list[Column]:
        """The columns that may hold classes."""
        worded = () if self.found_predictions else self.worded_predictions
        others = (*self.predictions, *self.found_predictions, *worded, self.pipeline_label)
        return [self.truth, *(c for c in others if c and c.width == 1 and not (c.continuous or c.repeated))]


def find_roles(header: Header, settings: Settings) -> Roles:
    def optional(name: str | None, flag: str) -> Column | None:
        return None if name is None else _plain(header.named(name, flag), flag)

    settings, _ = without_titles(settings, header)
    _check_pairing(settings)
    truth = _truth_by_name(header, settings)
    weight, count = optional(settings.weight, "--weight"), optional(settings.count, "--count")
    id_column = optional(settings.id, "--id")
    cuts = [(spec, None) if header.matching(spec) else names.with_period(spec) for spec in settings.by]
    by = tuple(_plain(header.named(name, "--by"), "--by") for name, _ in cuts)
    own = Header(header.source, [column for column in header.columns if not column.joined])
    predictions = tuple(own.named(name, "--pred") for name in settings.pred)
    independent = _says_none(settings.cluster, header)
    cluster = None if independent else optional(settings.cluster, "--cluster")
    spare = own.without(truth, weight, count, id_column, cluster, *predictions)
    found = spare.customary(names.PREDICTION)
    scores = tuple(score_group(spec, own, spare.without(*found)) for spec in settings.score)
    scored = {column for group in scores for column in group}
    if truth in scored or truth in predictions:
        raise InputError(
            f"{quoted(truth.name)} would be both the truth and the model's output. Name the true class "
            f"with --truth, or give the file that has it with --labels.{header.found()}"
        )
    if weight and weight == count:
        raise InputError(f"{quoted(weight.name)} is given as both --weight and --count. Give one of them.")
    if len(set(by)) < len(by):
        raise InputError(f"--by names the same column twice: {listing(settings.by)}. Give it once.")
    if cluster == truth:
        raise InputError(
            f"{quoted(truth.name)} is both the truth and --cluster. "
            "Name what the rows share, such as a patient."
        )
    free = [] if independent else _could_be_ids(header, {truth, weight, count, *predictions, *scored})
    ids = (column for name in names.ROW_ID for column in free if names.fold(column.name) == name)
    rest = [column for column in spare.without(*found, *scored).columns if not column.repeated]
    # One model's prediction says nothing about the scores of several.
    worded = [] if predictions or len(scores) > 1 else [c for c in rest if _may_predict(c, truth, header)]
    return Roles(
        truth=truth,
        scores=scores,
        predictions=predictions,
        found_predictions=tuple(column for column in found if column not in scored),
        worded_predictions=tuple(column for column in worded if may_hold_classes(column)),
        worded_scores=tuple(c for c in rest if hint(c.name).is_output and may_hold_scores(c)),
        pipeline_label=next((c for c in spare.customary(["label"]) if c not in scored), None),
        weight=weight,
        count=count,
        id=id_column,
        cluster=cluster,
        independent=independent,
        found_id=None if id_column else next(ids, None),
        found_clusters=() if cluster else tuple(c for c in free if names.person(c.name) and c != id_column),
        by=by,
        periods=tuple(period for _, period in cuts),
        spare=spare.without(*found),
    )


def _may_predict(column: Column, truth: Column, header: Header) -> bool:
    if names.fold(column.name) == "response":  # mlr's
        return hint(truth.name).role == "truth" and not hint(truth.name).weak
    if column.name == "Class":  # CatBoost's
        return truth.name == "Label" and bool(header.customary(("sampleid", "docid")))
    return hint(column.name).role == "prediction"


def _says_none(cluster: str | None, header: Header) -> bool:
    """Any other letter case reaches a column that is called none."""
    return (
        cluster is not None
        and names.fold(cluster) == "none"
        and (cluster == "none" or not header.matching(cluster))
    )


def _could_be_ids(header: Header, taken: Collection[Column | None]) -> list[Column]:
    """Only columns that their own name would find again, as it does when the run is repeated."""
    customary = (c for c in header.columns if names.fold(c.name) in names.ROW_ID or names.person(c.name))
    plain = (c for c in customary if c.kind in ("text", "number") and not (c.repeated or c.continuous))
    return [column for column in plain if column not in taken and header.matching(column.name) == [column]]


def _check_pairing(settings: Settings) -> None:
    scores, predictions = len(settings.score), len(settings.pred)
    if scores and predictions and scores != predictions:
        raise InputError(
            f"--score and --pred pair up in order, but there are {scores} of --score and {predictions} "
            "of --pred. Give one of each for every model, or only one of the two flags."
        )
    if max(scores, predictions) > MOST_MODELS:
        raise InputError(
            f"At most {MOST_MODELS} models can be compared. The columns of one model go in one --score, "
            "as a comma list or a glob."
        )


def free_columns(header: Header, settings: Settings) -> list[Column]:
    """Those that no flag gives another role, of the table that holds the truth."""
    outputs = [item for spec in (*settings.pred, *settings.score) for item in (spec, *split_list(spec))]
    named = [*(() if settings.labels else outputs), settings.weight, settings.count, settings.id]
    taken = {column for name in (*named, settings.cluster) if name for column in header.matching(name)}
    return [column for column in _truth_table(header, settings).columns if column not in taken]


def _truth_table(header: Header, settings: Settings) -> Header:
    return Header("The labels file", [c for c in header.columns if c.joined]) if settings.labels else header


def customary_truths(header: Header, settings: Settings) -> list[Column]:
    free = Header(header.source, free_columns(header, settings))
    return free.customary(names.TRUTH) or _truth_table(header, settings).customary(names.TRUTH)


def _truth_by_name(header: Header, settings: Settings) -> Column:
    if settings.truth is not None:
        return _plain(_truth_table(header, settings).named(settings.truth, "--truth"), "--truth")
    if len(exact := customary_truths(header, settings)) == 1:
        return _plain(header.single(exact[0]), "--truth")
    free = [column for column in free_columns(header, settings) if column.width == 1]
    if not free:
        raise InputError(
            f"{header.source} has no column left for the true class. Name it with --truth, or give the file "
            f"that has it with --labels.{header.found()}"
        )

    def merit(column: Column) -> tuple[bool, ...]:
        named = hint(column.name)
        return (
            named.role == "truth",
            not named.weak,
            column in exact,
            not named.is_output,
            not column.continuous,
        )

    return max(free, key=merit)


def _plain(column: Column, flag: str) -> Column:
    if column.width > 1:
        advice = (
            " For one-hot rows, save their argmax. Several labels a row cannot be evaluated."
            if flag == "--truth"
            else ""
        )
        raise InputError(
            f"{flag} needs one value a row, but {quoted(column.name)} has {column.width}.{advice}"
        )
    return column


def score_group(spec: str, header: Header, globbed: Header) -> Group:
    """The columns of one --score. A glob passes over columns that have another role."""
    group: list[Column] = []
    for item in [spec] if header.matching(spec) else split_list(spec):
        matches = [] if header.matching(item) else glob(item, globbed)
        group += [header.single(column) for column in matches] or [header.named(item, "--score")]
    if not group:
        raise InputError(f"--score names no column.{header.found()}")
    if len(set(group)) < len(group):
        raise InputError(f"--score {quoted(spec)} names a column twice.")
    if len(group) > 1 and any(column.width > 1 for column in group):
        raise InputError(f"--score {quoted(spec)} takes in a column of lists and others. Name just one.")
    return tuple(group)


def glob(pattern: str, header: Header) -> list[Column]:
    exact = [column for column in header.columns if fnmatch.fnmatchcase(column.name, pattern)]
    return exact or [c for c in header.columns if fnmatch.fnmatchcase(c.name.casefold(), pattern.casefold())]


def likely_numbers(roles: Roles) -> list[Column]:
    """The columns that will probably be read as numbers, so that one pass over a file can fetch them."""
    scores = [column for group in roles.scores for column in group]
    if not scores:
        customary = roles.spare.customary(names.SCORE)
        scores = customary or [c for c in roles.spare.columns if c.kind == "number" and names.family(c.name)]
        scores = scores or [c for c in roles.worded_scores if c.continuous and not hint(c.name).weak]
        scores += [c for c in (*roles.predictions, *roles.found_predictions) if c.continuous or c.width > 1]
    return [*scores, *roles.amounts, *(column for column in roles.by if column.continuous)]
