"""Find the column whose repeated values make rows dependent: a patient, a customer or a repeated id."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.errors import quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.infer.roles import Roles
from reportgen.load.plan import Clustering, Coding, Gap
from reportgen.load.profile import Repeats, Source

# Arrow, DuckDB and Spark all match these, so they keep to what RE2 and Java share.
FOLD = (
    r"(?i)^((fold|repeat|rep|resample|bootstrap|boot|slice|split|cv)[ _.-]*[0-9].*"
    r"|apparent|train(ing)?|test(ing)?|val(id(ation)?)?|train/test split)$"
)
QUANTITY = r"^(-?[0-9]*[.,][0-9]+|[0-9]{4}-[0-9]{2}-[0-9]{2}([T ].*)?)$"
CODE = r"^([^ ]{1,20} )?[^ ]{0,64}[0-9][^ ]{0,64}$"
NAME = r"^[^ ]{1,64}( [^ ]{1,30}){0,3}$"
MOST = 0.9
FEW_WORDS = 20
"""So few words are kinds of people, such as new and returning, sooner than people."""


@dataclass(frozen=True)
class Clusters:
    clustering: Clustering | None
    repeated_ids: int | None
    reading: list[str]


@dataclass(frozen=True)
class Key:
    """A column that may tell clusters apart, in the rows that are used."""

    source: Source
    column: Column
    gaps: Sequence[Gap]
    count: Column | None

    @cached_property
    def repeats(self) -> Repeats:
        return self.source.repeats(self.column, self.gaps, self.count)

    @property
    def repeated_lines(self) -> int:
        return self.repeats.lines - self.repeats.distinct

    def share(self, pattern: str) -> float:
        return self.source.share_matching(self.column, self.gaps, pattern)

    def varies_like_an_id(self) -> bool:
        return self.repeats.distinct > 1 and (self.repeats.whole_numbers or self.share(QUANTITY) < 0.5)


def infer_clusters(
    source: Source, roles: Roles, truth: Coding, gaps: Sequence[Gap], scores: Collection[Column]
) -> Clusters:
    """`scores` are the columns in use as scores: among classes of objects, one may be called person."""

    def key(column: Column) -> Key:
        return Key(source, column, gaps, roles.count)

    def found(columns: Sequence[Column | None]) -> list[Key]:
        return [key(c) for c in columns if c and c not in scores and source.can_be_ids(c)]

    keys, doubted, repeated_ids = [], [], None
    if roles.id:
        given = key(roles.id)
        repeated_ids = given.repeats.repeated_texts
        # Lines with counts have ids of their own, so only a line that repeats says anything.
        keys += (
            [given]
            if given.repeated_lines or (names.person(roles.id.name) and given.repeats.largest > 1)
            else []
        )
    if roles.independent:
        return Clusters(None, repeated_ids, [])
    for each in found([roles.found_id]):
        if each.repeated_lines and each.varies_like_an_id() and not _names_folds(each):
            if _restarts(each, truth):
                doubted.append(_passed_over(each.column, "seems to start again in each file"))
            else:
                keys.append(each)
                repeated_ids = each.repeated_lines
    if roles.cluster:
        named = next((each for each in keys if each.column == roles.cluster), None) or key(roles.cluster)
        if named.repeated_lines or named.repeats.largest > 1:
            return _taken(named, repeated_ids)
        sentence = f"No value of {quoted(named.column.name)} repeats, so the rows are taken as independent."
        return Clusters(None, repeated_ids, [sentence])
    for each in found(roles.found_clusters):
        if each.repeats.largest > 1 and each.varies_like_an_id():
            if _identifies_people(each, roles):
                keys.append(each)
            else:
                doubted.append(_passed_over(each.column, "repeats but does not look like an id"))
    if not keys:
        return Clusters(None, repeated_ids, doubted)
    # The coarsest leaves the fewest independent units, and holds the finer ones where they nest.
    return _taken(max(keys, key=lambda each: each.repeats.pairs + each.repeats.missing), repeated_ids)


def _names_folds(key: Key) -> bool:
    return not key.repeats.whole_numbers and key.share(FOLD) >= 0.5


def _restarts(key: Key, truth: Coding) -> bool:
    """Row numbers that each shard counts anew. Were they the same rows, the truth would agree."""
    repeats, source = key.repeats, key.source
    if not (source.shards > 1 and repeats.whole_numbers and repeats.has_first):
        return False
    lines = source.repeats(key.column, key.gaps, None) if key.count else repeats
    return lines.largest <= source.shards and source.truth_varies(key.column, key.gaps, truth)


def _identifies_people(key: Key, roles: Roles) -> bool:
    """Without "id" in its name, it may hold a flag, a school subject, a subject line or what a user wrote."""
    word, distinct = names.person(key.column.name), key.repeats.distinct
    if word != names.fold(key.column.name):
        return True
    if key.repeats.whole_numbers or key.share(CODE) >= MOST:
        return distinct > 2
    topic = word == "subject" or key.column in roles.by
    return distinct > FEW_WORDS and not topic and key.share(NAME) >= MOST


def _passed_over(column: Column, why: str) -> str:
    return (
        f"{quoted(column.name)} {why}, so the rows are taken as independent. "
        "If rows that share it belong together, name it with --cluster."
    )


def _taken(key: Key, repeated_ids: int | None) -> Clusters:
    missing = key.repeats.missing
    clusters = key.repeats.distinct + missing
    alone = f", {missing:,} of them a row without a value" if missing else ""
    sentence = (
        f"Rows that share {quoted(key.column.name)} are not taken as independent: the intervals allow for "
        f"{clusters:,} {'cluster' if clusters == 1 else 'clusters'}{alone}. --cluster none turns this off."
    )
    return Clusters(
        Clustering(column=key.column, clusters=clusters, missing=missing), repeated_ids, [sentence]
    )
