"""Choose the column of the true class where no flag names it, and never one that the model wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from reportgen.errors import InputError, listing, quoted
from reportgen.load import hints, names
from reportgen.load.columns import Column
from reportgen.load.header import Header
from reportgen.load.hints import hint, may_hold_classes, may_hold_scores
from reportgen.load.infer.matching import class_in
from reportgen.load.infer.probe import Probe
from reportgen.load.infer.roles import customary_truths, free_columns
from reportgen.load.infer.settling import likely
from reportgen.load.labels import number, rough
from reportgen.settings import Settings, split_list

EITHER_SIDE = ("label", "labels")
"""Pipelines and scoring jobs call their decision so too."""
MOST_SEARCHED = 40
NO_OUTCOME = frozenset(
    ("sex", "gender", "male", "female", "fold", "split", "group", "correct", "match", "hit")
)


def find_truth(probe: Probe, header: Header, settings: Settings) -> Column:
    search, exact = TruthSearch(probe, header, settings), customary_truths(header, settings)
    if len(exact) > 1:
        return search.among(exact)
    found = exact[0] if exact else search.by_words()
    if names.fold(found.name) in (*EITHER_SIDE, "target", "y") and not settings.labels:
        search.check_no_decision(found)
    return header.single(found) if exact else found


@dataclass(frozen=True)
class TruthSearch:
    probe: Probe
    header: Header
    settings: Settings

    @cached_property
    def free(self) -> list[Column]:
        """The columns that could be the truth, as far as flags and names tell."""
        columns = free_columns(self.header, self.settings)
        columns = [c for c in columns if not names.looks_like_id(c.name) or hint(c.name).role == "truth"]
        return [c for c in columns if c.name and may_hold_classes(c) and not self._is_named_output(c)]

    def _is_named_output(self, column: Column) -> bool:
        named = hint(column.name).words & (hints.PREDICTION | hints.PROBABILITY)
        return not column.joined and bool(hint(column.name).is_output or named)

    def _named(self, specs: Sequence[str]) -> list[Column]:
        return [c for spec in specs for item in (spec, *split_list(spec)) for c in self.header.matching(item)]

    @cached_property
    def _outputs(self) -> list[Column]:
        own = [column for column in self.header.columns if not column.joined]
        named = [c for c in own if hint(c.name).is_output or names.family(c.name)]
        exact = [c for c in named if names.fold(c.name) in names.SCORE + names.PREDICTION]
        flagged = self._named([*self.settings.score, *self.settings.pred])
        return list(dict.fromkeys([*flagged, *exact, *named]))[:MOST_SEARCHED]

    @cached_property
    def predictions(self) -> list[Column]:
        named = self._named(self.settings.pred)
        found = named or [column for column in self._outputs if hint(column.name).role == "prediction"]
        return [column for column in found if self.probe.labels(column)]

    @cached_property
    def scores(self) -> list[Column]:
        numbers = [c for c in self._outputs if c.kind in ("number", "list") and c not in self.predictions]
        found = [column for column in numbers if may_hold_scores(column)] or numbers
        if found or self.predictions:
            return found
        numbers = [c for c in self.header.columns if may_hold_scores(c)][:MOST_SEARCHED]
        return [c for c in numbers if not self.probe.labels(c) and self.probe.in_unit_range((c,))]

    def _scored(self, column: Column) -> dict[str, Column]:
        """The score column of each of its labels that has one."""
        labels = self.probe.labels(column)
        numbers = [c for c in self.header.columns if c.kind == "number" and c != column]
        return {own: c for c in numbers if (own := class_in(c.name, labels)) and may_hold_scores(c)}

    def _is_answered(self, column: Column) -> bool:
        """The predictions, or the names of the scores, are in its labels."""
        labels = self.probe.labels(column)
        predicted = (each for each in self.predictions if 2 * len(self.probe.labels(each)) >= len(labels))
        named = self._scored(column).keys() | {rough(item) for c in self.scores for item in c.items}
        return any(self.probe.answers_in(each, column) for each in predicted) or named >= labels.keys()

    def fits(self, column: Column) -> bool:
        if not self.probe.holds_classes(column):
            return False
        sizes = {len(self.scores), *(max(2, score.width) for score in self.scores)}
        return self._is_answered(column) or (not self.predictions and len(self.probe.labels(column)) in sizes)

    def is_decision(self, column: Column) -> bool:
        """In every row it is what the model decided."""
        probe = self.probe
        if any(probe.same(column, prediction) for prediction in self.predictions):
            return True
        if any(probe.answers_in(prediction, column) for prediction in self.predictions):
            return False
        if len(scored := self._scored(column)) > 2:
            return all(self._tops(score, label, column) for label, score in scored.items())
        lone = [*scored.values()] or [s for s in self.scores if not hint(s.name).weak] or self.scores
        return any(probe.upper(score, column) for score in lone) or self._has_confidence(column)

    def _tops(self, score: Column, label: str, column: Column) -> bool:
        """As a top probability must, it reaches 1/K in the label's rows and stays within half in others."""
        bounds = self.probe.bounds(score, column)
        others = [high for key, (_, high) in bounds.items() if key != label]
        return label in bounds and bounds[label][0] >= 1 / len(bounds) and max(others, default=1) <= 0.5

    def is_predicted(self, column: Column) -> bool:
        """The model's output clearly goes with it."""
        if self.predictions:
            return any(self.probe.agree(column, prediction) for prediction in self.predictions)
        return any(
            self.probe.higher(score, column) for score in [*self._scored(column).values()] or self.scores
        )

    def _distinct(self, columns: Sequence[Column]) -> list[Column]:
        """Of twins, the one in whose labels the model answers."""
        kept: list[Column] = []
        for column in sorted(columns, key=lambda c: (len(self._scored(c)) < 2, not self._is_answered(c))):
            if not any(self.probe.twins(column, other) for other in kept):
                kept.append(column)
        return kept

    def _is_subject(self, column: Column) -> bool:
        """Its name is what the model's columns say they predict, as churn beside churn_prob."""
        own = hint(column.name).subject - hints.TRUTH_IF_ALONE
        named = (hint(output.name) for output in self._outputs)
        return any(map(str.isalpha, own)) and any(each.is_output and own <= each.subject for each in named)

    @cached_property
    def _worded(self) -> list[Column]:
        return [c for c in self.free if hint(c.name).role == "truth" or self._is_subject(c)][:MOST_SEARCHED]

    def _is_sure(self, column: Column) -> bool:
        return hint(column.name).role == "truth" and not hint(column.name).weak

    def _likely(self, columns: Sequence[Column]) -> Column | None:
        """The one that its name sets above the others, or else the only one that the model predicts."""
        columns = self._distinct(columns)
        sure = [column for column in columns if self._is_sure(column)]
        predicted = sure or [column for column in columns if self.is_predicted(column)]
        best = [column for column in predicted if column in self._worded] or predicted
        return best[0] if len(best) == 1 else None

    def _unnamed(self) -> list[Column]:
        columns = [c for c in self.free if not hint(c.name).words & NO_OUTCOME][:MOST_SEARCHED]
        self.probe.levels(columns)
        return [column for column in columns if self.fits(column) and not self.is_decision(column)]

    def _refusal(self, message: str, columns: Sequence[Column], best: Column | None) -> InputError:
        if not columns:
            return InputError(message + self._also_no_output())
        return likely(message, {"truth": (best or columns[0]).name}, if_=best)

    def _also_no_output(self) -> str:
        named = "\nAlso: name the scores with --score, or the predicted class with --pred."
        return "" if self._outputs or self.settings.score else named

    def among(self, exact: Sequence[Column]) -> Column:
        """Of several columns with a customary name."""
        usable = [column for column in exact if self.probe.holds_classes(column)]
        if len(usable) == len(exact) and len(distinct := self._distinct(usable)) == 1:
            return distinct[0]
        usable = [column for column in usable if self.fits(column)] or usable
        left = [c for c in usable if names.fold(c.name) not in EITHER_SIDE or not self.is_decision(c)]
        if len(left) == 2 and any(map(self._is_sure, left)):
            left = [column for column in left if names.fold(column.name) not in EITHER_SIDE] or left
        message = str(self.header.two_candidates([column.name for column in exact], "--truth"))
        raise self._refusal(message, left, left[0] if len(left) == 1 else None)

    def check_no_decision(self, label: Column) -> None:
        probe, others = self.probe, [column for column in self.free if column != label]
        sure = [column for column in others if self._is_sure(column)]
        is_label = names.fold(label.name) in EITHER_SIDE
        if not others or not probe.holds_classes(label):
            return
        search = TruthSearch(probe, self.header, replace(self.settings, pred=(label.name,)))
        if repeats := self.is_decision(label):
            # The truth may be coded otherwise, as No and Yes beside a decision of 0 and 1.
            named = [c for c in others if not hint(c.name).words & NO_OUTCOME][:MOST_SEARCHED]
            alike = [c for c in named if len(probe.labels(c)) == len(probe.labels(label))]
            rivals = [*sure, *(search._unnamed() if is_label else ())]
            rivals += [column for column in alike if probe.are_associated(label, column)]
            why = "seems to repeat the model's decision"
        else:
            # A list of scores does not show whose decision it is, so the names must suffice.
            rivals = [c for c in sure if not hint(c.name).subject and probe.answers_in(label, c)]
            why = "may be the model's decision"
        rivals = [c for c in dict.fromkeys(rivals) if probe.holds_classes(c) and not probe.twins(c, label)]
        if rivals:
            best = search._likely(rivals) if repeats or not self.predictions else None
            # A confidence is high beside the truth and the decision alike, but is written next to its label.
            after = [b for a, b in pairwise(self.header.columns) if a == label]
            if best not in self._worded and not set(after) & set(self.scores) and self._has_confidence(label):
                best = None
            message = (
                f"{self.header.source}: {quoted(label.name)} {why}, and the true class may be in "
                f"{listing((column.name for column in rivals), 5)}. Name it with --truth."
            )
            raise self._refusal(message, rivals, best)

    def _has_confidence(self, column: Column) -> bool:
        """bert_conf is that of another column."""
        if len(self.scores) != 1 or not hint(self.scores[0].name).subject <= hint(column.name).words:
            return False
        return self.probe.could_be_confidence(self.scores[0], column)

    def by_words(self) -> Column:
        self.probe.levels(self._worded)
        usable = [column for column in self._worded if self.probe.holds_classes(column)]
        fitting = [c for c in usable if (self.fits(c) if self._is_sure(c) else self._fits_a_weak_name(c))]
        # One that does not fit is refused later, with the labels of both sides.
        distinct = self._distinct(fitting or [column for column in usable if self._is_sure(column)])
        if len(distinct) == 1 and not (rivals := self._rivals_of(distinct[0])):
            return distinct[0]
        source = "The labels file" if self.settings.labels else self.header.source
        shown = Header(source, [c for c in self.header.columns if c.joined or not self.settings.labels])
        if distinct:
            columns, best = (
                (distinct, self._likely(distinct)) if distinct[1:] else ([*distinct, *rivals], None)
            )
            raise self._refusal(
                str(shown.two_candidates([c.name for c in columns], "--truth")), columns, best
            )
        _check_header(shown)
        message = f"{source} has no column with a customary name for the true class. Name it with --truth."
        unnamed = self._unnamed()
        raise self._refusal(message + shown.found(), unnamed, self._likely(unnamed))

    def _rivals_of(self, column: Column) -> list[Column]:
        """actual_plan and target_group may be features, beside a truth that has a name of its own."""
        if self._is_subject(column):
            return []
        if not hint(column.name).subject and (self._is_sure(column) or self.is_predicted(column)):
            return []
        if self._is_sure(column) and self.fits(column) and self.is_predicted(column):
            return []
        others = (other for other in self._unnamed() if not self.probe.twins(other, column))
        return [other for other in others if self.is_predicted(other)]

    def _fits_a_weak_name(self, column: Column) -> bool:
        if not (self.fits(column) or not (self.scores or self.predictions)):
            return False
        if names.fold(column.name) == "y":
            return True
        return not self.is_decision(column) and (not hint(column.name).subject or self.is_predicted(column))


def _check_header(header: Header) -> None:
    if any(number(column.name) is not None and "." in column.name for column in header.columns):
        raise InputError(
            f"{header.source} seems to have no header: its first line holds numbers. "
            "Add a line that names the columns, such as y_true,y_score."
        )
    # The first is often the index that pandas or R wrote.
    if any(not column.name and (at or column.repeated) for at, column in enumerate(header.columns)):
        raise InputError(
            f"{header.source} has a column with no name, and none with a customary name for the true class. "
            f"Fill in the header, with y_true over the true class.{header.found()}"
        )
