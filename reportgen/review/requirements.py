"""Check every model against the requirements that bind it."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.errors import listing, near_miss, quoted
from reportgen.evaluation import Estimate, Metrics, Model, Requirement
from reportgen.formatting import counted, named, number
from reportgen.measure.classes import of_class
from reportgen.measure.comparison import difference
from reportgen.measure.results import MeasuredPart
from reportgen.metrics.intervals import undefined
from reportgen.review import sentences
from reportgen.review.cutoffs import INVERTED_AUC, MOST_UNSCORED
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.calibration import Place
from reportgen.review.evidence.differences import recorded
from reportgen.review.gates import EVERY, Gate, parse
from reportgen.review.known import known

BACKWARDS = "the baseline’s outputs run backwards, so a gain over them shows nothing"


class Subject(NamedTuple):
    """A class, a slice, or with neither all the rows."""

    label: str | None = None
    place: Place | None = None

    def part(self, evidence: Evidence) -> MeasuredPart:
        if self.label is not None:
            return of_class(evidence.model, self.label)
        if self.place is None:
            return evidence.model
        column = next(each for each in evidence.model.columns if each.name == self.place.column)
        return column.slices[[each.value for each in column.records].index(self.place.value)]

    def metrics(self, evidence: Evidence) -> Metrics:
        return self.part(evidence).metrics if self.label is None else evidence.record.per_class[self.label]

    def stored(self, model: Model) -> Metrics:
        """Empty where a stored model lacks this class or slice."""
        if self.place is not None:
            return next((own.metrics for own in model.slices if (own.column, own.value) == self.place), {})
        return model.metrics if self.label is None else model.per_class.get(self.label, {})


def check(gates: Sequence[Gate], models: Sequence[Evidence]) -> list[Requirement]:
    for gate in gates:
        _check_model(gate, models)
    baseline, implied, requirements = models[0] if models[1:] else None, _implied(gates, models), []
    for model in models:
        requirements += [
            _checked(gate, model, baseline)
            for gate in gates
            if gate.model in (None, model.name) and not (gate.change and model is baseline)
        ]
        # Rows that count as wrong have lifted nobody, so they alone do not fail it.
        if implied and ((extra := _checked(implied, model, None)).passed or _lacks_cover(model, gates)):
            requirements.append(extra)
    return requirements


def _check_model(gate: Gate, models: Sequence[Evidence]) -> None:
    names = [each.name for each in models]
    if gate.model is not None and gate.model not in names:
        hint = near_miss(gate.model, names)
        raise gate.refusal(f"there is no model {quoted(gate.model)}.{hint} The models are {listing(names)}.")
    if gate.change and gate.model == names[0] and names[1:]:
        raise gate.refusal(
            f"{quoted(gate.model)} is the baseline, from which a change is measured. Name a challenger."
        )


def _implied(gates: Sequence[Gate], models: Sequence[Evidence]) -> Gate | None:
    """Leaving the hard rows unscored must not lift a model over a requirement, so that implies one more."""
    if not (gates and any(_lacks_cover(each, gates) for each in models)):
        return None
    return parse(f"coverage[{EVERY}]>={1 - MOST_UNSCORED:g}")._replace(implied=True)


def _lacks_cover(model: Evidence, gates: Sequence[Gate]) -> bool:
    """A requirement on the coverage of another class or model says nothing of the rows that are lost."""
    if model.loss is None or not model.loss.unscored:
        return False
    own = [gate for gate in gates if gate.key == "coverage" and gate.model in (None, model.name)]
    covered = {(gate.scope or EVERY).casefold() for gate in own if not gate.change}
    return covered.isdisjoint({EVERY, (model.loss.label or EVERY).casefold()})


def _checked(gate: Gate, evidence: Evidence, baseline: Evidence | None) -> Requirement:
    estimate, note = _worst(gate, evidence, baseline)
    value, reason = gate.read(estimate), None
    if value is None:
        reason = estimate.reason if estimate.value is None or estimate.method is None else None
    ends = [gate.holds(end) for end in (estimate.low, estimate.high) if end is not None]
    return Requirement(
        text=gate.text,
        model=evidence.name,
        value=value,
        passed=gate.holds(value),
        reason=(reason or "it has no such bound") if value is None else None,
        low=estimate.low,
        high=estimate.high,
        close=gate.bound == "value" and len({gate.holds(value), *ends}) > 1,
        implied=gate.implied,
        note=note,
    )


def _worst(gate: Gate, evidence: Evidence, baseline: Evidence | None) -> tuple[Estimate, str | None]:
    """With a note for the reader, if one is due."""
    subjects, small = _subjects(gate, evidence)
    _check_available(gate, evidence, (subjects or small)[0])
    if not subjects:
        return undefined("every slice is too small to judge"), None
    found = {
        each: _change(gate, each, evidence, baseline) if gate.change else each.metrics(evidence)[gate.key]
        for each in subjects
    }
    worst = min(found, key=lambda each: gate.margin(found[each]))
    notes = []
    if worst.label is not None and gate.scope == EVERY != worst.label:
        notes.append(f"the worst class is {named(worst.label, 30)}")
    if worst.place is not None and len(subjects) + len(small) > 1:
        passed_over = f", leaving out {counted(len(small), 'small slice')}" if small else ""
        notes.append(f"the worst is where {sentences.where(worst.place)}{passed_over}")
    if gate.change:
        report = evidence.stability.latest_report
        notes.append(
            f"against {named(baseline.name if baseline else report.other.record.name if report else '', 40)}"
        )
    elif gate.key == "ece" and (perfect := worst.metrics(evidence).get("ece_if_calibrated")):
        notes += (
            [] if perfect.value is None else [f"a perfect model would score about {number(perfect.value)}"]
        )
    return found[worst], "; ".join(notes) or None


def _subjects(gate: Gate, evidence: Evidence) -> tuple[list[Subject], list[Subject]]:
    """Also the small slices that are passed over."""
    record, classes = evidence.record, evidence.sample.classes
    if gate.scope is None:
        return [Subject()], []
    if gate.scope == EVERY and (gate.implied or EVERY not in classes):
        occurring = [
            Subject(label)
            for label, own in record.per_class.items()
            if gate.key in own and (label in evidence.sample.sizes or own[gate.key].value is not None)
        ]
        # A class whose rows were all left out may not be known as one.
        return [*occurring, *[Subject()] * (gate.key == "coverage")] or [Subject(classes[0])], []
    if (label := _one_of(gate.scope, classes)) is not None:
        return [Subject(label)], []
    if "=" in gate.scope:
        return _slices(gate, gate.scope, evidence)
    raise gate.refusal(
        f"there is no class {quoted(gate.scope)}.{near_miss(gate.scope, classes)} The classes are "
        f"{listing(classes)}. For a slice, write COL=VALUE."
    )


def _one_of(name: str, choices: Sequence[str]) -> str | None:
    """Exact spelling wins over another letter case."""
    matches = [each for each in choices if each == name]
    matches = matches or [each for each in choices if each.casefold() == name.casefold()]
    return matches[0] if len(matches) == 1 else None


def _slices(gate: Gate, scope: str, evidence: Evidence) -> tuple[list[Subject], list[Subject]]:
    columns = {each.name: [own.value for own in each.records] for each in evidence.model.columns}
    readings = [(scope[:at].strip(), scope[at + 1 :].strip()) for at, sign in enumerate(scope) if sign == "="]
    for name, wanted in readings:
        if (column := _one_of(name, list(columns))) is None:
            continue
        values = columns[column]
        if (value := _one_of(wanted, values)) is not None:
            return [Subject(place=Place(column, value))], []
        if wanted != EVERY:
            raise gate.refusal(
                f"{quoted(column)} has no slice {quoted(wanted)}.{near_miss(wanted, values)} Its slices are "
                f"{listing(values)}."
            )
        places = [Place(column, value) for value in values]
        small = [Subject(place=each) for each in places if evidence.slices.marks[each].small]
        return [each for place in places if (each := Subject(place=place)) not in small], small
    name = readings[0][0]
    by = (*evidence.sample.measured.problem.settings.by, name)
    hint = near_miss(name, columns)
    raise gate.refusal(
        f"the rows are not sliced by {quoted(name)}.{hint} Add --by {name}.", **({} if hint else {"by": by})
    )


def _check_available(gate: Gate, evidence: Evidence, subject: Subject) -> None:
    record, first = evidence.record, evidence.sample.classes[0]
    if gate.key in (metrics := subject.metrics(evidence)):
        return
    if gate.scope is None and not evidence.sample.is_binary and gate.key in record.per_class[first]:
        average = f", or an average such as {gate.key}_macro" if f"{gate.key}_macro" in metrics else ""
        raise gate.refusal(f"with more than two classes, name one, as in {gate.key}[{first}]{average}.")
    raise gate.refusal(
        f"{gate.key} is not available for model {quoted(record.name)} "
        f"{'in slices' if subject.place else 'on this input'}. Available: {listing(metrics, 100)}."
    )


def _change(gate: Gate, subject: Subject, evidence: Evidence, baseline: Evidence | None) -> Estimate:
    if baseline is None:
        if (report := evidence.stability.latest_report) is None:
            raise gate.refusal("a change needs a baseline: a second model, or another report in --earlier.")
        if (auc := known(report.then.metrics, "roc_auc")) and auc.high < INVERTED_AUC:
            return undefined(BACKWARDS)
        since = report.between(subject.metrics(evidence)[gate.key], subject.stored(report.then).get(gate.key))
        return since or undefined(f"{named(report.other.record.name)} does not have this value")
    _check_available(gate, baseline, subject)
    if baseline.skill.runs_backwards:
        return undefined(BACKWARDS)
    found = difference(gate.key, subject.part(evidence), subject.part(baseline))
    if found is None or isinstance(found, str):
        return undefined(found or "it is undefined")
    change = recorded(gate.key, found, evidence.name, baseline.name, "not tested")
    if found.se is None and found.p_value == 1:  # the two agree on every row
        return Estimate(value=0, low=0, high=0, method=change.method)
    return Estimate(
        value=change.value,
        low=change.low,
        high=change.high,
        method=None if change.low is None else change.method,
        reason=change.reason,
    )
