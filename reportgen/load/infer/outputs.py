"""Find a model's columns by the words in their names and by their values, where no customary name fits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.errors import InputError, listing
from reportgen.load import hints, names
from reportgen.load.columns import Column, Group, width
from reportgen.load.hints import hint, may_hold_classes, may_hold_scores
from reportgen.load.infer.candidates import found_scores, holds_scores, spec_of, true_labels
from reportgen.load.infer.matching import splits
from reportgen.load.infer.probe import Probe
from reportgen.load.infer.roles import MOST_MODELS, Roles
from reportgen.load.infer.settling import likely
from reportgen.load.labels import customary_pair, is_blank, number, rough
from reportgen.settings import Settings

MOST_SEARCHED = 40
MOST_NAMED = 6


def with_outputs(probe: Probe, roles: Roles, settings: Settings) -> Roles:
    """Settles `found_predictions` and `found_scores`, or refuses."""
    levels = probe.levels(roles.labels)
    true = true_labels(roles, levels, settings)
    fractional = [column for column in roles.found_predictions if holds_scores(column, true, levels)]
    exact = [column for column in roles.found_predictions if column not in fractional]
    groups = [] if roles.scores else found_scores(roles, levels, true)
    if settings.first_rules or len(roles.predictions) > 1 or len(roles.scores) > 1:
        return replace(roles, found_predictions=tuple(exact), found_scores=tuple(groups))
    return OutputSearch(probe, roles, settings).settle(exact, groups)


@dataclass(frozen=True)
class OutputSearch:
    probe: Probe
    roles: Roles
    settings: Settings

    def settle(self, exact: list[Column], groups: list[Group]) -> Roles:
        roles = self.roles
        words: list[Group] = [group for group in groups if len(group) == 1 and self._holds_words(group[0])]
        groups = _without_top_score([group for group in groups if group not in words])
        found = exact if roles.predictions else self._predictions(exact, [*roles.scores, *groups])
        predictions = roles.predictions or found
        groups = [group for group in groups if not (predictions and self._marks_hits(group, predictions[0]))]
        if not (roles.scores or groups):
            groups = self._scores(predictions[0] if predictions else None)
        if not (roles.scores or groups or predictions):
            groups = words  # reading them says which cell is no number
            if not words:
                raise self._nothing_found()
        if len(groups) > 1 and not roles.predictions:
            raise self._several_scores(groups, found)
        if len(groups) == 1 and not predictions:
            found = self._decisions(groups[0])
        return replace(roles, found_predictions=tuple(found), found_scores=tuple(groups))

    @cached_property
    def classes(self) -> set[str]:
        return {*map(rough, self.settings.classes)} or set(self.probe.labels(self.roles.truth))

    @cached_property
    def positive(self) -> str | None:
        if self.settings.positive is not None:
            return rough(self.settings.positive)
        return pair[1] if (pair := customary_pair(self.classes)) else None

    def _holds_words(self, column: Column) -> bool:
        """Such as a confidence of low or high."""
        if column.kind != "text" or column.repeated:
            return False
        rows = self.probe.levels([column])[column].by_spelling()
        texts = [text for text in rows if not is_blank(text)]
        numbers = sum(rows[text] for text in texts if number(text.rstrip(" %")) is not None)
        return 2 * numbers < sum(rows[text] for text in texts)

    def _marks_hits(self, group: Group, prediction: Column) -> bool:
        """Evaluation harnesses write a score of 1 where the answer is right, and else 0."""
        (column, *more), probe = group, self.probe
        is_binary = not more and column.largest_whole == 1 and probe.labels(column).keys() == {"0", "1"}
        return is_binary and len(probe.labels(prediction)) > 1 and not probe.upper(column, prediction)

    def _answers(self, column: Column) -> bool:
        labels = self.probe.labels(column)
        return 2 * sum(rows for label, rows in labels.items() if label in self.classes) > labels.total()

    def _predictions(self, exact: list[Column], groups: Sequence[Group]) -> list[Column]:
        if answering := [column for column in exact if self._answers(column)]:
            return answering
        found = [column for column in self.roles.worded_predictions if self._answers(column)]
        own = _own(found)
        found = own if groups or (len(own) == 1 < len(found) and self._is_alone_in_scoring(own[0])) else found
        if len(groups) == 1 and width(groups[0]) == 1 and len(self.classes) == 2:
            found = [column for column in found if self._goes_with(groups[0][0], column)]
        found = [
            c for at, c in enumerate(found) if not any(self.probe.same(c, other) for other in found[:at])
        ]
        if len(found) > 1 and not groups:
            raise self._several_predictions(found)
        if not (found or exact or groups):
            # It is refused later, with the labels of both sides.
            found = [column for column in self.roles.worded_predictions if self.probe.holds_classes(column)]
            found = [column for column in found if not hint(column.name).subject]
        return found if len(found) == 1 else exact

    def _is_alone_in_scoring(self, prediction: Column) -> bool:
        scores = self.roles.worded_scores
        return len(_own(scores)) == len(scores) and bool(self._scores(prediction))

    def _goes_with(self, score: Column, prediction: Column) -> bool:
        probe = self.probe
        one_class = len(probe.labels(prediction)) == 1
        return one_class or bool(
            probe.upper(score, prediction) or probe.could_be_confidence(score, prediction)
        )

    def _decisions(self, scores: Group) -> list[Column]:
        """A column called label or class is the prediction if a threshold on the score gives it."""
        either = self.roles.spare.customary(("label", "class")) if width(scores) == 1 else []
        parted = [c for c in either if self._answers(c) and self.probe.upper(scores[0], c)]
        return [column for column in parted if not self.probe.same(column, self.roles.truth)][:1]

    def _scores(self, prediction: Column | None) -> list[Group]:
        columns = [c for c in self.roles.worded_scores if c.width > 1 or not self.probe.holds_classes(c)]
        columns = _own(columns) if prediction else columns
        lists = [(c,) for c in columns if c.width > 1 and self._has_every_class(c)]
        for groups in (self._families(columns), lists):
            probabilities = [group for group in groups if self.probe.sums_to_one(group)]
            if fitting := probabilities or [group for group in groups if self.probe.are_logits(group)]:
                return fitting if len(fitting) == 1 or not prediction else []
        plain = [column for column in columns if column.width == 1][:MOST_SEARCHED]
        if not prediction and len(plain) == len(self.classes) > 2 and self.probe.sums_to_one(tuple(plain)):
            return [tuple(plain)]
        lone = [column for column in plain if self._fits_alone(column, prediction)]
        if prediction and len(lone) > 1:
            # They all give the same decisions, so only the name can tell them apart.
            lone = [column for column in lone if hint(column.name).words & hints.PROBABILITY]
            return [(lone[0],)] if len(lone) == 1 else []
        return [(column,) for column in lone]

    def _has_every_class(self, column: Column) -> bool:
        return self.classes <= {*map(rough, column.items or range(column.width))} or (
            len(self.settings.classes) == column.width
        )

    def _families(self, columns: Sequence[Column]) -> list[Group]:
        """Columns whose names differ only in a class, with any others of that form."""
        forms: dict[tuple[str, str], set[str]] = defaultdict(set)
        for column in columns:
            for before, label, after in splits(column.name):
                if label in self.classes:
                    forms[before, after].add(label)
        numbers = [column for column in self.roles.spare.columns if column.kind == "number"]
        return [
            tuple(c for c in numbers if any((b, a) == form for b, _, a in splits(c.name)))
            for form, labels in forms.items()
            if labels == self.classes and len(labels) > 1
        ]

    def _fits_alone(self, score: Column, prediction: Column | None) -> bool:
        probe, named = self.probe, hint(score.name)
        if not (probe.in_unit_range((score,)) or probe.are_logits((score,))):
            return False
        of_any_class = not (named.weak or named.subject & self.classes)
        if prediction and of_any_class and probe.could_be_confidence(score, prediction):
            return True
        if len(self.classes) > 2:
            return False
        if prediction and len(probe.labels(prediction)) > 1:
            upper = probe.upper(score, prediction)
            return upper is not None and self.positive in (None, upper)
        if not named.subject:
            return True
        # The other words may name the other class, as in prob_benign, or make it a feature.
        higher = probe.higher(score, self.roles.truth)
        if higher is not None:
            return self.positive in (None, higher)
        others = [c for c in self.roles.spare.columns if may_hold_scores(c) and c.width == 1][:MOST_SEARCHED]
        return not (named.weak or any(probe.in_unit_range((c,)) and self._rises(c) for c in others))

    def _as_models(self, flag: str, candidates: Sequence[str], settings: dict[str, object]) -> InputError:
        message = f"{self.roles.spare.two_candidates(candidates, flag)} Repeat the flag to compare models."
        return likely(message, settings, if_=len(candidates) <= MOST_MODELS)

    def _several_predictions(self, found: Sequence[Column]) -> InputError:
        scores = [
            [
                score.name
                for score in self.roles.worded_scores
                if hint(score.name).subject == hint(column.name).subject and self._fits_alone(score, column)
            ]
            for column in found
        ]
        columns = tuple(column.name for column in found)
        paired = tuple(own[0] for own in scores if len(own) == 1)
        settings: dict[str, object] = {"score": paired} if len(set(paired)) == len(found) else {}
        return self._as_models("--pred", columns, settings | {"pred": columns})

    def _several_scores(self, groups: Sequence[Group], found: Sequence[Column]) -> InputError:
        specs = tuple(spec_of(group, self.roles.spare) for group in groups)
        named = [hint(group[0].name) for group in groups]
        if (
            all(own.subject for own in named)
            and len({own.weak for own in named}) == 1
            and all(width(g) == 1 for g in groups)
        ):
            return self._as_models("--score", specs, {"score": specs})
        usable = [at for at, group in enumerate(groups) if self.probe.in_unit_range(group)]
        every_class = [at for at in usable if width(groups[at]) > 1 and self.probe.sums_to_one(groups[at])]
        best = every_class or [at for at in usable if not named[at].weak] or usable
        settings: dict[str, object] = {"score": (specs[best[0] if best else 0],)}
        if len(found) == 1 and self.settings.threshold is None:
            settings["pred"] = (found[0].name,)
        return likely(str(self.roles.spare.two_candidates(specs, "--score")), settings, if_=len(best) == 1)

    def _nothing_found(self) -> InputError:
        probe, truth, spare = self.probe, self.roles.truth, self.roles.spare
        present = [column.name for column in spare.columns]
        message = (
            f"{spare.source} has no column with a customary name for a score or a prediction. Name the "
            "scores with --score, or the predicted class with --pred."
            + (f" The other columns are {listing(present, most=40)}." if present else "")
        )
        columns = [column for column in spare.columns if column.name and not column.repeated]
        # Beside "expected", "actual" is as often the answer as the truth.
        columns = [
            c for c in columns if not hint(c.name).words & (hints.ASIDE | hints.TRUTH | hints.TRUTH_IF_ALONE)
        ]
        labelled = [column for column in columns if may_hold_classes(column)][:MOST_SEARCHED]
        probe.levels(labelled)
        answering = [c for c in labelled if self._answers(c) and len(probe.labels(c)) > 1]
        numbers = [c for c in columns if may_hold_scores(c) and not probe.holds_classes(c)][:MOST_SEARCHED]
        if len(families := [group for group in self._families(numbers) if probe.sums_to_one(group)]) == 1:
            return InputError(message, suggestion={"score": (spec_of(families[0], spare),)})
        worded = [column for column in numbers if column in self.roles.worded_scores]
        worded = worded or [c for c in columns if c.kind == "number" and hint(c.name).role == "score"]
        scores = worded or [c for c in numbers if probe.in_unit_range((c,))] or numbers
        lists = [column for column in scores if column.width > 1 and self._has_every_class(column)]
        rising = [c for c in scores if len(self.classes) == 2 and self._rises(c)]
        if len(best := lists or rising) == 1 and (len(scores) == 1 or not lists):
            # Among many features, one that ranks the classes is nothing special.
            return likely(message, {"score": (best[0].name,)}, if_=worded or len(scores) == 1)
        agreeing = [c for c in answering if probe.agree(c, truth) and not probe.same(c, truth)]
        # Features of 0 and 1 agree with the truth too, while none is written in its own words.
        in_words = any(number(label) is None for label in self.classes) and not customary_pair(self.classes)
        if agreeing and not best:
            alone = in_words or (len(answering) == 1 and len(labelled) <= 3)
            return likely(message, {"pred": tuple(c.name for c in agreeing[:MOST_MODELS])}, if_=alone)
        return likely(message, {"score": (best[0].name,)}, if_=False) if best else InputError(message)

    def _rises(self, score: Column) -> bool:
        higher = self.probe.higher(score, self.roles.truth)
        return higher is not None and self.positive in (None, higher)


def _own(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if not hint(column.name).words & hints.ANOTHERS]


def _without_top_score(groups: list[Group]) -> list[Group]:
    """Beside a score for each class, a confidence says nothing more."""
    if not any(width(group) > 1 for group in groups):
        return groups
    return [g for g in groups if width(g) > 1 or names.fold(g[0].name) not in names.CONFIDENCE]


def unused_sentences(columns: Sequence[Column], used: set[Column | None], *, scored: bool) -> list[str]:
    """It goes by names alone, so that a run and its repeat with every flag say the same."""

    def is_likely(column: Column) -> bool:
        named = hint(column.name)
        if named.role == "prediction" or names.fold(column.name) in names.SCORE:
            return column.kind != "date"
        return named.role == "score" and may_hold_scores(column) and not (scored and named.weak)

    unused = [
        column.name for column in columns if not (column in used or column.joined) and is_likely(column)
    ]
    if not unused:
        return []
    return [f"Not used, though named like a score or a prediction: {listing(unused, MOST_NAMED)}."]
