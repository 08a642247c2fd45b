"""Give the classes the names of --names in an evaluation, and take them off again.

report.json keeps the data's own labels as its keys, for scripts and for later reports. Its sentences and the
pages use the names.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from reportgen import evaluation as records
from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.evaluation import Evaluation

LABELLED: dict[type, str] = {
    records.Evaluation: "classes positive class_counts class_effective",
    records.Model: "per_class unanswered featured_classes class_views",
    records.Sample: "class_counts",
    records.Cell: "predicted truth",
    records.Price: "predicted truth",
    records.Policy: "always",
    records.ClassMeans: "classes",
    records.ClassChange: "label",
}
"""The fields that are a class, a list of classes, or keyed by class."""
NESTING = ("models", "confusion", "costs", "prices", "policies", "class_means", "class_changes", "samples")


def class_names(classes: Sequence[str], given: Sequence[str]) -> dict[str, str]:
    """`given` has LABEL=NAME for some classes, or else a name for each of `classes` in turn."""
    if not any("=" in text for text in given):
        if all(label.isdecimal() and int(label) < len(given) for label in classes):
            names = {label: given[int(label)] for label in classes}
        elif len(given) == len(classes):
            names = dict(zip(classes, given, strict=True))
        else:
            raise InputError(
                f"--names has {len(given):,} names for the {len(classes):,} classes {listing(classes, 8)}. "
                f"Give one for each, or say which is which: {classes[0]}={given[0]}."
            )
    else:
        names = {}
        for label, _, name in (map(str.strip, text.partition("=")) for text in given):
            found = [label] if label in classes else [c for c in classes if c.casefold() == label.casefold()]
            if len(found) == 1:
                names[found[0]] = name
            elif len(classes) == 2 or not label.isdecimal():  # of many numbered classes, one may have no rows
                raise InputError(
                    f"--names: there is no class {quoted(label)}.{near_miss(label, classes)} The classes are "
                    f"{listing(classes, 8)}."
                )
    shown = [names.get(label, label) for label in classes]
    if not all(shown) or len(set(shown)) < len(shown):
        raise InputError(f"--names must give each class a name of its own, not {listing(shown, 8)}.")
    return {label: name for label, name in names.items() if label != name}


def as_shown(evaluation: Evaluation) -> Evaluation:
    return relabelled(evaluation, evaluation.names)


def as_stored(shown: Evaluation, names: Mapping[str, str]) -> Evaluation:
    return replace(relabelled(shown, {name: label for label, name in names.items()}), names=dict(names))


def relabelled(evaluation: Evaluation, names: Mapping[str, str]) -> Evaluation:
    renamed: Evaluation = _relabelled(evaluation, names) if names else evaluation
    return renamed


def _relabelled(part: Any, names: Mapping[str, str]) -> Any:
    if isinstance(part, list):
        return [_relabelled(each, names) for each in part]
    if not isinstance(part, msgspec.Struct):
        return part
    changes = {field: _relabelled(getattr(part, field), names) for field in NESTING if hasattr(part, field)}
    changes |= {
        field: _renamed(getattr(part, field), names) for field in LABELLED.get(type(part), "").split()
    }
    if isinstance(part, records.Model) and (guess := part.against_guessing):
        changes["against_guessing"] = replace(guess, baseline=_renamed(guess.baseline, names))
    return replace(part, **changes)


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(label, label): own for label, own in value.items()}
    return (
        [names.get(label, label) for label in value] if isinstance(value, list) else names.get(value, value)
    )
