"""Read a cell that holds a record or a list, also a printed one, and the scores that it names."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

CLASS_FIELD = re.compile(
    r"(?i)((display|class|label|category|tag)_?name|label|class|category|name|key|token|class_?id|intent)(e?s)?"
)
SCORE_FIELD = re.compile(r"(?i)(score|prob|proba|probabilit(y|ie)|confidence|logit|log_?prob|value|p)s?")

_NUMPY_WRAPPER = re.compile(r"\b(?:np\.\w+|array)\(([^()]*?)(?:,\s*dtype=[^()]*)?\)")
_BARE_WORDS = re.compile(r"\[([^\[\]{}]+)\]")
"""[cat, dog], as Spark and Java print a list."""


def parsed(cell: Any) -> Any:
    """A record as a dict and a list as a list, be it JSON or printed by Python. Other cells are kept."""
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    if not (isinstance(cell, str) and cell.lstrip().startswith(("{", "[", "("))):
        return list(cell) if isinstance(cell, tuple) else cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        text = _NUMPY_WRAPPER.sub(r"\1", cell.strip())
    # NumPy prints no commas between the items of an array.
    if text.startswith("[{"):
        text = re.sub(r"\}\s+\{", "}, {", text)
    elif text.startswith("[") and "," not in re.sub(r"'[^']*'", "", text):
        text = "[" + ",".join(re.findall(r"'[^']*'|[^\s\[\]]+", text)) + "]"
    try:
        with warnings.catch_warnings(action="ignore"):  # of backslashes that escape nothing
            value = ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        words = _BARE_WORDS.fullmatch(cell.strip())
        return words[1].split(", ") if words else cell
    return list(value) if isinstance(value, tuple) else value


def named_scores(cell: Any) -> dict[str, float]:
    """Empty unless the cell has one of these forms. A class whose score is null is not named.

    {"cat": 0.2, …}   [("cat", 0.2), …]   [{"label": "cat", "score": 0.2}, …]   {"labels": […], "scores": […]}
    """
    try:
        pairs = [(str(name), float(score)) for name, score in _pairs(parsed(cell)) if score is not None]
    except (ValueError, TypeError, KeyError, OverflowError):
        return {}
    scores = dict(pairs)
    return scores if len(scores) == len(pairs) else {}


def _pairs(value: Any) -> Any:
    if isinstance(value, Mapping):
        if any(isinstance(field, list | np.ndarray) for field in value.values()):
            name, score = _fields(value)
            return zip(value[name], value[score], strict=True)
        return value.items()
    if not isinstance(value, list) or not value:
        return ()
    if len(value) == 1 and isinstance(row := parsed(value[0]), list) and row and isinstance(row[0], Mapping):
        value = row  # a batch of one
    if isinstance(value[0], Mapping):
        name, score = _fields(value[0])
        return ((item[name], item[score]) for item in value)
    # [[0.2, 0.8]] is a batch of one row, not a class and its score.
    return (
        value
        if isinstance(value[0], list | tuple) and value[0] and not isinstance(value[0][0], float)
        else ()
    )


def _fields(record: Mapping[Any, Any]) -> tuple[str, str]:
    """The one field that names the class, and the one that scores it. Raises ValueError otherwise."""
    if len(record) == 2 and {type(value) for value in record.values()} == {str, float}:
        name, score = sorted(record, key=lambda field: isinstance(record[field], float))
        return name, score
    (name,), (score,) = (list(filter(form.fullmatch, record)) for form in (CLASS_FIELD, SCORE_FIELD))
    return name, score
