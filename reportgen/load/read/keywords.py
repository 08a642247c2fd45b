"""Keywords that hold data in; columns for them, and settings that name those columns, out."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from reportgen.errors import InputError, quoted
from reportgen.load.names import fold
from reportgen.load.read.values import is_pandas, table_columns
from reportgen.settings import Settings

SINGLE = ("truth", "weight", "count", "id")
SEVERAL = ("score", "pred", "by")


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that are settings, and those that were given as data and not as column names."""
    arrays = {
        key: value for key, value in options.items() if key in SINGLE + SEVERAL and _is_data(key, value)
    }
    return {key: value for key, value in options.items() if key not in arrays}, arrays


def _is_data(key: str, value: Any) -> bool:
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return False
    if key in SINGLE or not isinstance(value, list | tuple):
        return True
    if not all(map(_is_name, value)):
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
