"""Find the columns of each model, by their names where no flag gives them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from reportgen.errors import InputError, quoted
from reportgen.load import names
from reportgen.load.columns import Column, Group, width
from reportgen.load.header import Header
from reportgen.load.infer.roles import Roles, glob
from reportgen.load.infer.settling import UndecidedError
from reportgen.load.labels import MISSING_WORDS, akin, is_blank, is_fraction, number, spelling
from reportgen.load.profile import Levels
from reportgen.settings import Settings, join_list

WEAK_FORMS = ("*", "p*")
"""Of column names, where * is a class."""
LONGEST_LIST = 10
"""Of numbered columns, as a model's name."""


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A model's columns, before it is known what its scores mean."""

    name: str
    """What a message calls its scores, or else its prediction."""
    title: str | None = None
    """The model's name, where one was given, or is that of a --pred beside scores that were found."""
    scores: Group = ()
    prediction: Column | None = None
    decides: bool = False
    """The prediction column is the decision."""
    consulted: tuple[Column, ...] = ()
    """Predictions that a lone score could be the confidence of."""
    confidence: bool = False

    @property
    def model(self) -> str:
        return self.title or self.name

    @property
    def lone(self) -> bool:
        return width(self.scores) == 1


def holds_scores(column: Column, true: set[str], levels: Mapping[Column, Levels]) -> bool:
    if column not in levels:
        return not column.repeated
    texts = set(map(spelling, levels[column].rows))
    if column.kind == "list":  # a sigmoid layer's [0.83] or tensor(0.83)
        texts = {re.sub(r"^\w*[\[( ]+|[\]) ]+$", "", text) for text in texts - true}
    fractions = set(filter(is_fraction, texts))
    if fractions and column.kind != "list" and _is_free_text(levels[column], fractions):
        return False
    return bool(fractions) and (not any(map(is_fraction, true)) or len(fractions - true) > len(true))


def _is_free_text(levels: Levels, fractions: Collection[str]) -> bool:
    """A language model may answer "0.5" now and then."""
    rows = levels.by_spelling()
    words = sum(count for text, count in rows.items() if number(text) is None and not is_blank(text))
    return words > sum(rows[text] for text in fractions)


def true_labels(roles: Roles, levels: Mapping[Column, Levels], settings: Settings) -> set[str]:
    return {spelling(cell) for cell in levels[roles.truth].rows} | set(settings.classes)


def found_scores(roles: Roles, levels: Mapping[Column, Levels], true: set[str]) -> list[Group]:
    fractional = [column for column in roles.found_predictions if holds_scores(column, true, levels)]
    labels = [
        c for c in (*roles.found_predictions, *roles.predictions) if c in levels and c not in fractional
    ]
    seen = true.union(*(map(spelling, levels[column].rows) for column in labels))
    groups = _score_groups(roles.spare, {akin(text) for text in seen} - {""})
    return groups + [(column,) for column in fractional] or _numbered_probabilities(roles.spare)


def inferred_scores(roles: Roles, levels: Mapping[Column, Levels], settings: Settings) -> list[str]:
    """The scores that were found beside a lone --pred, if no flag speaks of scores."""
    true = true_labels(roles, levels, settings)
    wanted = settings.score or settings.score_type or (settings.threshold, settings.equivocal) != (None, None)
    if wanted or len(roles.predictions) != 1 or holds_scores(roles.predictions[0], true, levels):
        return []
    return [spec_of(group, roles.spare) for group in roles.found_scores]


def find_candidates(roles: Roles, levels: Mapping[Column, Levels], settings: Settings) -> list[Candidate]:
    true = true_labels(roles, levels, settings)
    is_score = partial(holds_scores, true=true, levels=levels)
    found = roles.found_predictions
    labels = dict.fromkeys((*found, roles.pipeline_label))
    consulted = tuple(c for c in labels if c and c in levels and levels[c].complete)
    if roles.scores:
        if fractional := [column.name for column in roles.predictions if is_score(column)]:
            raise InputError(f"--pred {quoted(fractional[0])} holds scores, not classes. Give it as --score.")
        return [
            _candidate(name, group, prediction, (prediction,) if prediction else consulted)
            for name, group, prediction in zip_longest(settings.score, roles.scores, roles.predictions)
        ]
    if len(roles.predictions) > 1 or any(map(is_score, roles.predictions)):
        return [
            _candidate(name, (column,), None, ()) if is_score(column) else _candidate(name, (), column, ())
            for name, column in zip(settings.pred, roles.predictions, strict=True)
        ]

    groups = roles.found_scores
    if len(groups) > 1:
        raise roles.spare.two_candidates([spec_of(group, roles.spare) for group in groups], "--score")
    scores = tuple(map(roles.spare.single, groups[0])) if groups else ()
    if roles.predictions:
        model = _candidate(settings.pred[0], scores, roles.predictions[0], roles.predictions)
        return [replace(model, name=spec_of(scores, roles.spare), title=model.name) if scores else model]
    if scores and settings.threshold is not None:
        return [_candidate(spec_of(scores, roles.spare), scores, None, consulted)]
    if len(found) > 1:
        message = str(roles.spare.two_candidates([column.name for column in found], "--pred"))
        raise UndecidedError(message, trial={"pred": found[0].name})
    prediction = roles.spare.single(found[0]) if found else None
    if scores:
        return [_candidate(spec_of(scores, roles.spare), scores, prediction, consulted)]
    if prediction is None:
        raise InputError(
            f"{roles.spare.source}: name the scores with --score, or the prediction with --pred."
        )
    return [_candidate(prediction.name, (), prediction, ())]


def _candidate(name: str, scores: Group, prediction: Column | None, consulted: Group) -> Candidate:
    decides = prediction is not None
    return Candidate(name=name, scores=scores, prediction=prediction, decides=decides, consulted=consulted)


def _score_groups(spare: Header, classes: Collection[str]) -> list[Group]:
    """Each customary score column, and each set of columns named alike after the classes."""
    customary = spare.customary(names.SCORE)
    numbered = all(name.isdecimal() for name in classes)
    members: dict[str, list[Column]] = defaultdict(list)
    anchored: set[str] = set()
    for column in spare.without(*customary).columns:
        readings = names.classes_named(column.name)
        own = next((reading for reading in readings if akin(reading) in classes), None)
        if own is None and column.kind == "number":
            # A class that no row has still has its column.
            if parts := names.family(column.name):
                own = parts[1]
            elif numbered:
                own = next((reading for reading in readings if reading.isdecimal()), None)
        if own is not None:
            before, after = names.around(column.name, own)
            form = f"{before}*{after}".casefold()
            members[form].append(column)
            if akin(own) in classes and (before or after or column.kind == "number"):
                anchored.add(form)
    rivals = bool(customary or anchored - set(WEAK_FORMS))
    for form in anchored & set(WEAK_FORMS):
        if _are_features(members[form], classes, rivals=rivals):
            anchored.remove(form)
    families = [tuple(columns) for form, columns in members.items() if form in anchored]
    return [*((column,) for column in customary), *families]


def _are_features(columns: list[Column], classes: Collection[str], *, rivals: bool) -> bool:
    """Names can match classes by chance: row numbers under "No", or pixels called 0 to 783."""
    if len(columns) > 1:
        return any(map(_exceeds_one, columns))
    many_classes = len(set(classes) - MISSING_WORDS) > 2
    (only,) = columns
    if re.fullmatch(r"[pP][0-9]", only.name):  # H2O's name, and so more than chance
        return _exceeds_one(only)
    return rivals or many_classes or only.largest_whole is not None


def _exceeds_one(column: Column) -> bool:
    return column.largest_whole is not None and column.largest_whole > 1


def _numbered_probabilities(spare: Header) -> list[Group]:
    """proba_0, proba_1, … beside classes of other names are scores too, and need --classes."""
    numbered = [c for c in spare.columns if re.fullmatch(r"(prob[a-z]*|logits?)_[0-9]+", names.fold(c.name))]
    return [tuple(numbered)] if len(numbered) > 1 else []


def spec_of(group: Group, spare: Header) -> str:
    """The --score text that names just these columns."""
    columns = [column.name for column in group]
    if len(columns) == 1:
        return columns[0]
    parts = names.family(columns[0])
    patterns = [(parts[0] if parts else names.common_start(columns)) + "*"]
    if len(columns) > LONGEST_LIST:
        patterns.append("[0-9]*")
    for pattern in patterns:
        plain = pattern != "*" and join_list([pattern]) == pattern and not spare.matching(pattern)
        if plain and tuple(glob(pattern, spare)) == group:
            return pattern
    return join_list(columns)
