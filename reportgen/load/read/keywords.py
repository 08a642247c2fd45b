"""Turn keywords that hold data into columns, with settings that name those columns."""

from collections.abc import Collection, Iterable, Mapping
from os import PathLike
from typing import Any

from msgspec.structs import replace

from reportgen.errors import InputError, quoted
from reportgen.load.labels import loose
from reportgen.load.names import classes_named, fold
from reportgen.load.read.values import is_pandas, table_columns
from reportgen.predictions import Problem
from reportgen.settings import Settings

SINGLE = ("truth", "weight", "count", "id", "cluster")
SEVERAL = ("score", "pred", "by")


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that are settings, and those that were given as data and not as column names."""
    options = _with_pipeline_split(options)
    rows = len(options["truth"]) if _is_data("truth", options.get("truth"), None) else None
    arrays = {
        key: value for key, value in options.items() if key in SINGLE + SEVERAL and _is_data(key, value, rows)
    }
    if isinstance(samples := options.get("sample"), Mapping) and not all(map(_is_path, samples.values())):
        arrays["sample"] = samples
    return {key: value for key, value in options.items() if key not in arrays}, arrays


def _is_path(value: object) -> bool:
    return isinstance(value, str | PathLike)


def _with_pipeline_split(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A Hugging Face pipeline returns the predicted class and its confidence, in a dict for each row."""
    for key, other in (("score", "pred"), ("pred", "score")):
        rows = options.get(key)
        if not (isinstance(rows, list) and rows and options.get(other) is None):
            continue
        if all(isinstance(row, dict) and row.keys() == {"label", "score"} for row in rows):
            return {
                **options,
                "pred": {"label": [row["label"] for row in rows]},
                "score": [row["score"] for row in rows],
                "score_type": options.get("score_type") or "confidence",
            }
    return options


def _is_data(key: str, value: Any, rows: int | None) -> bool:
    """`rows` is the length of the truth, if that is data."""
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return False
    if key in SINGLE or not isinstance(value, list | tuple):
        return True
    if len(value) == rows or not all(map(_is_name, value)):
        return True
    # No column is named twice, while predicted classes and slice values recur.
    return key != "score" and len(set(map(str, value))) < len(value) > 2


def _is_name(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, str) for item in value)
    return isinstance(value, str)


def name_arrays(
    arrays: Mapping[str, Any], settings: Settings, taken: Collection[str]
) -> tuple[list[tuple[str, Any]], Settings]:
    """`taken` has the names of the table that the arrays stand beside."""
    columns: dict[str, Any] = {}
    changes: dict[str, Any] = {}
    used = {fold(name) for name in taken}
    for key, value in arrays.items():
        _check_not_side_by_side(key, value, arrays.get("truth"))
        own = []
        for wish, values in _members(key, value):
            name = wish.strip()
            while fold(name) in used:
                name += " (array)"
            used.add(fold(name))
            columns[name] = values
            own.append(name)
        changes[key] = tuple(own) if key in SEVERAL else own[0]
    return list(columns.items()), replace(settings, **changes)


def _check_not_side_by_side(key: str, value: Any, truth: Any) -> None:
    """[first, second] could be two models or two classes."""
    if key not in ("score", "pred") or truth is None or not isinstance(value, list | tuple) or not value:
        return
    if len(value) != len(truth) and getattr(value[0], "shape", ())[:1] == (len(truth),):
        raise InputError(
            f"{key}= is a list of whole columns. Give a dict to compare models, or one 2-D array with "
            "a column for each class."
        )


def _members(key: str, value: Any) -> list[tuple[str, Any]]:
    table = table_columns(value)
    if key in SEVERAL and table is not None and (key != "score" or isinstance(value, Mapping)):
        return table
    if table is not None and len(table) == 1 and key != "score":
        return [(key, table[0][1])]
    if key == "by" and isinstance(value, list | tuple) and all(getattr(item, "shape", ()) for item in value):
        return [(_own_name(item) or f"by {at}", item) for at, item in enumerate(value, 1)]
    # A score's own name is not trusted: 1 - frame["proba_0"] is still called proba_0.
    return [((_own_name(value) if key == "by" else None) or key, value)]


def _own_name(values: Any) -> str | None:
    name = getattr(values, "name", None)
    return name if isinstance(name, str) else None


def check_series_names(score: Any, problem: Problem) -> None:
    """An array scores the positive class. A Series named after the other may or may not."""
    name = _own_name(score)
    if name is None or problem.positive is None or problem.models[0].score_type == "confidence":
        return
    other = problem.classes[1 - problem.positive]
    if loose(other) in map(loose, classes_named(name)):
        raise InputError(
            f"score= is a Series called {quoted(name)}, but the positive class is "
            f"{quoted(problem.classes[problem.positive])}. If it scores {quoted(other)}, pass .to_frame(); "
            "if it scores the positive class, pass .to_numpy()."
        )


def check_aligned(columns: Iterable[tuple[str, Any]]) -> None:
    """Rows are matched by position, which is wrong if their indexes say that they differ."""
    indexes = [(name, values.index) for name, values in columns if is_pandas(values)]
    # A default index, as on DataFrame(model.predict_proba(X)), says nothing against an unrelated one.
    telling = [(name, index) for name, index in indexes if not _is_default(index)]
    for name, index in indexes:
        for other_name, other in telling[:1]:
            if len(index) != len(other) or index.equals(other):
                continue
            if not _is_default(index) or (other.is_unique and other.isin(index).all()):
                raise InputError(
                    f"{quoted(name)} and {quoted(other_name)} have different indexes, so their rows may not "
                    "match. Align them with .loc, or pass .to_numpy() if they are in the same order."
                )


def _is_default(index: Any) -> bool:
    whole = index.dtype.kind in "iu" and len(index) and index[0] == 0 and index[-1] == len(index) - 1
    return bool(whole and index.is_monotonic_increasing and index.is_unique)
