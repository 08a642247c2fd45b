"""Give the classes the names of --names in an evaluation, and take them off again.

report.json keeps the data's own labels as its keys, for scripts and for later reports. Its sentences and the
pages use the names.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from reportgen import evaluation as records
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
