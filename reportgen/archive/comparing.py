"""Compare a stored evaluation with a recomputed one, entry by entry, and keep account of what is left out."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import msgspec

from reportgen import evaluation as records
from reportgen.archive.formats import FORMATS
from reportgen.errors import quoted
from reportgen.evaluation import Evaluation, Model, Record, Requirement
from reportgen.metrics.catalogue import CATALOGUE

# Another processor or numpy sums in another order, and an iterative fit magnifies the last bits.
RELATIVE_TOLERANCE = 1e-7
ABSOLUTE_TOLERANCE = 1e-10
# A logistic fit takes its variance from its last step but one, so another path to the fit moves that further.
FITTED_BOUNDS = re.compile(r"calibration_(slope|intercept)\.(low|high|se)$")
FITTED_TOLERANCE = 1e-4
WORDING = frozenset({"text", "title", "reason", "method", "question", "note", "captions", "averages_text"})
CHECKED_ELSEWHERE = frozenset({"format", "provenance", "reading"})
KEYED_BY_DATA = frozenset(
    {"class_counts", "class_effective", "per_class", "class_views", "unanswered", "names"}
)


class Identity(NamedTuple):
    """How to tell the entries of a list apart."""

    fields: tuple[str, ...]
    name: str | None = None
    """The field that holds a measure, rule or question: a later release may have more of those."""
    plural: str = ""


IDENTITIES: dict[type, Identity] = {
    records.Model: Identity(("name",)),
    records.Sample: Identity(("name",)),
    records.SampleModel: Identity(("name",)),
    records.ClassChange: Identity(("label",)),
    records.FoldSpread: Identity(("column", "metric"), "metric", "spreads over folds"),
    records.Cell: Identity(("predicted", "truth")),
    records.Price: Identity(("predicted", "truth")),
    records.Slice: Identity(("column", "value")),
    records.Requirement: Identity(("model", "text")),
    records.Finding: Identity(("rule",), "rule", "findings"),
    records.Answer: Identity(("key", "model"), "key", "answers"),
    records.Headline: Identity(("metric",), "metric", "headlines"),
    records.Comparison: Identity(("model", "metric"), "metric", "comparisons"),
    records.SliceGap: Identity(("column", "metric"), "metric", "gaps between slices"),
    records.BestThreshold: Identity(("measure",), "measure", "best thresholds"),
}


class Place(NamedTuple):
    path: str
    """As a message shows it."""
    general: str
    """Without the names of models, classes and slices, as the formats' tables give it."""
    model: Model

    def field(self, name: str) -> "Place":
        return Place(f"{self.path}.{name}".lstrip("."), f"{self.general}.{name}".lstrip("."), self.model)

    def entry(self, label: object) -> "Place":
        return Place(f"{self.path}[{label}]", self.general, self.model)


class Compared:
    def __init__(self, stored: Evaluation, fresh: Evaluation) -> None:
        self.differences: list[str] = []
        self.unknown: list[str] = []
        """Those of the differences that are entries which the format did not start with."""
        self.reworded: list[str] = []
        """The paths of the sentences that differ, and of the lists that are in another order."""
        self.redefined: dict[str, None] = {}
        self.new: dict[str, dict[str, None]] = defaultdict(dict)
        """By kind, the names of what the recomputation has and the report's format need not."""
        self._stored, self._format = stored, FORMATS[stored.format]
        self._values(stored, fresh, Place("", "", stored.models[0]))

    def _values(self, then: Any, now: Any, place: Place) -> None:
        if self._is_redefined(place) or (not self._format.redefined and then == now):
            return
        if isinstance(then, Record) and isinstance(now, Record):
            self._records(then, now, place)
        elif isinstance(then, dict) and isinstance(now, dict):
            self._tables(then, now, place)
        elif isinstance(then, list) and isinstance(now, list):
            self._lists(then, now, place)
        elif not _close(then, now, fitted=bool(FITTED_BOUNDS.search(place.general))):
            self._differ(then, now, place)

    def _records(self, then: Record, now: Record, place: Place) -> None:
        for field in then.__struct_fields__:
            if field in CHECKED_ELSEWHERE:
                continue
            own, other, at = getattr(then, field), getattr(now, field), place.field(field)
            if not self._format.has_field(type(then), field):
                if self._stored.format == 1 or own == other:  # there, the migration filled it in
                    continue
                if own == _defaults(type(then)).get(field, msgspec.NODEFAULT):
                    self.new["fields"][field] = None
                    continue
            if field not in WORDING or isinstance(then, records.Recalibration):  # whose method is no prose
                self._values(own, other, at)
            elif own != other and not self._is_redefined(at):
                self.reworded.append(at.path)

    def _tables(self, then: Mapping[str, Any], now: Mapping[str, Any], place: Place) -> None:
        by_data = place.path.rpartition(".")[2] in KEYED_BY_DATA
        for key in {**then, **now}:
            at = place.entry(key) if by_data else place.field(key)
            if key in then and key in now:
                self._values(then[key], now[key], at)
            elif key in now and not by_data and key in CATALOGUE and not self._always_had(place, key):
                self.new["measures of slices" if ".slices." in place.general else "measures"][key] = None
            elif not self._is_redefined(at):
                self._differ(then.get(key, _ABSENT), now.get(key, _ABSENT), at)

    def _lists(self, then: list[Any], now: list[Any], place: Place) -> None:
        if then == now and not (then and isinstance(then[0], Record)):
            return
        if identity := IDENTITIES.get(type((then or now)[0])):
            self._entries(_by_identity(then, identity), _by_identity(now, identity), identity, place)
        elif len(then) != len(now):
            self._differ(then, now, place)
        else:
            for index, (own, other) in enumerate(zip(then, now, strict=True)):
                self._values(own, other, place.entry(index))

    def _entries(
        self, then: Mapping[Any, Any], now: Mapping[Any, Any], identity: Identity, place: Place
    ) -> None:
        for key in {**then, **now}:
            entry = then[key] if key in then else now[key]
            at = self._place_of(entry, place.entry(", ".join(key[:-1])))
            name = identity.name and getattr(entry, identity.name)
            added = bool(name) and not self._always_had(place, name or "")
            if key in then and key in now:
                self._values(entry, now[key], at)
            elif key in then:
                if not self._is_redefined(at):
                    self._differ(entry, _ABSENT, at)
                    self.unknown += self.differences[-1:] if added else []
            elif name and added:
                self.new[identity.plural][name] = None
            elif getattr(entry, "implied", False) and not self._format.has_field(Requirement, "implied"):
                self.new["requirements"][entry.text] = None
            else:
                self._differ(_ABSENT, entry, at)
        if [key for key in then if key in now] != [key for key in now if key in then]:
            if place.general == "models":  # the first is the baseline
                self.differences.append("The models are in another order than the settings give them.")
            elif self._stored.format == records.FORMAT:
                self.reworded.append(f"the order of {place.path}")

    def _place_of(self, entry: Record, place: Place) -> Place:
        match entry:
            case Model():
                return place._replace(model=entry)
            case records.Finding():
                return place._replace(general=f"{place.general}.{entry.rule}")
            case Requirement():
                # It stands or falls with the value that it is about.
                model = next((each for each in self._stored.models if each.name == entry.model), place.model)
                return place._replace(general=f"{place.general}.{_subject(entry)}", model=model)
        return place

    def _always_had(self, place: Place, name: str) -> bool:
        return self._format.has_entry(place.general, name)

    def _is_redefined(self, place: Place) -> bool:
        for index in _redefined_at(self._stored.format, place.general):
            if (change := self._format.redefined[index]).applies(self._stored, place.model):
                self.redefined[change.what] = None
                return True
        return False

    def _differ(self, then: object, now: object, place: Place) -> None:
        self.differences.append(
            f"{place.path} is {_described(then)} in the report, but {_described(now)} from the data."
        )


_ABSENT = object()


@functools.lru_cache(maxsize=4096)
def _redefined_at(format: int, place: str) -> tuple[int, ...]:
    return tuple(
        index
        for index, change in enumerate(FORMATS[format].redefined)
        if any(fnmatchcase(place, pattern) for pattern in change.places.split())
    )


def _defaults(record: type[Record]) -> dict[str, object]:
    return {
        field.name: field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        for field in msgspec.structs.fields(record)
    }


def _by_identity(entries: Sequence[Record], identity: Identity) -> dict[tuple[Any, ...], Record]:
    """An entry that stands twice is told from its twin by a count."""
    seen: Counter[tuple[str, ...]] = Counter()
    found = {}
    for entry in entries:
        key = tuple(getattr(entry, field) for field in identity.fields)
        seen[key] += 1
        found[*key, seen[key]] = entry
    return found


def _subject(requirement: Requirement) -> str:
    """The measure and the bound, as in "roc_auc.low"."""
    text = re.sub(r"\[.*\]|\s", "", requirement.text.lower(), flags=re.DOTALL)
    name, _, bound = re.split("[<>≥≤]", text)[0].partition(".")
    key = next((key for key, measure in CATALOGUE.items() if name in measure.aliases), name)
    return f"{key}.{bound or 'value'}"


def _close(then: object, now: object, *, fitted: bool) -> bool:
    if isinstance(then, int | float) and isinstance(now, int | float) and float in (type(then), type(now)):
        if fitted:
            return math.isclose(then, now, rel_tol=FITTED_TOLERANCE, abs_tol=FITTED_TOLERANCE)
        return math.isclose(then, now, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return then == now


def _described(value: object) -> str:
    if value is _ABSENT:
        return "absent"
    if isinstance(value, list | dict):
        return f"{len(value):,} entries"
    if isinstance(value, Record):
        return "present"
    return quoted(value) if isinstance(value, str) else msgspec.json.encode(value).decode()
