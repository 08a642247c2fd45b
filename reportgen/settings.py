"""Check flags, keywords and configuration values, and hold them as typed `Settings`."""

import csv
import io
import math
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import msgspec

from reportgen.errors import InputError, listing, near_miss, quoted

ScoreType = Literal["probability", "logit", "raw", "confidence"]
Engine = Literal["duckdb", "spark"]
Unanswered = Literal["wrong", "skip"]
OUTCOMES = ("tp", "fp", "fn", "tn")


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Everything that decides what a report says. Each field is the flag of the same name."""

    truth: str | None = None
    score: tuple[str, ...] = ()
    pred: tuple[str, ...] = ()
    positive: str | None = None
    classes: tuple[str, ...] = ()
    ordered: bool = False
    score_type: ScoreType | None = None
    threshold: float | None = None
    weight: str | None = None
    count: str | None = None
    by: tuple[str, ...] = ()
    id: str | None = None
    cluster: str | None = None
    unanswered: Unanswered | None = None
    labels: str | None = None
    cost: dict[str, float] = {}
    costs: str | None = None
    prevalence: float | None = None
    equivocal: float | None = None
    primary: str | None = None
    require: tuple[str, ...] = ()
    title: str | None = None
    meta: dict[str, str] = {}
    encoding: str | None = None
    engine: Engine | None = None


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def split_list(text: str) -> list[str]:
    """A comma list as typed. An item that holds a comma goes in double quotes, as in CSV."""
    lines = csv.reader(io.StringIO(text), skipinitialspace=True)
    return [item.strip() for line in lines for item in line]


def join_list(items: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(items)
    return text.getvalue()


def make_settings(options: Mapping[str, Any]) -> Settings:
    """Accept each option as the command line spells it or as Python and TOML would."""
    fields: dict[str, Any] = {}
    for name, value in options.items():
        if name not in Settings.__struct_fields__:
            hint = near_miss(name, Settings.__struct_fields__)
            raise InputError(f"There is no setting called {quoted(name)}.{hint}")
        if value is not None:
            parse: Callable[[str, Any], Any] = _PARSERS.get(name) or _text
            fields[name] = parse(name, value)
    settings = Settings(**fields)
    _check(settings)
    return settings


def _text(name: str, value: Any) -> str:
    if getattr(value, "ndim", None) == 0:  # a NumPy scalar, or a tensor of one number
        value = value.item()
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise InputError(f"{flag(name)} takes one value, not a {type(value).__name__}.")
    return str(value)


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _texts(name: str, value: Any) -> tuple[str, ...]:
    return tuple(_text(name, item) for item in _items(value))


def _score_specs(name: str, value: Any) -> tuple[str, ...]:
    return tuple(
        join_list(_texts(name, spec)) if isinstance(spec, list | tuple) else _text(name, spec)
        for spec in _items(value)
    )


def _classes(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        return tuple(split_list(value))
    return _texts(name, value.tolist() if hasattr(value, "tolist") else value)


def _switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise InputError(f"{flag(name)} is true or false, not {quoted(value)}.")
    return bool(value)


def _number(name: str, value: Any) -> float:
    try:
        number = float(str(value))  # through text, so that a float32 0.7 stays 0.7
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{flag(name)} needs a number such as 0.25, not {quoted(value)}.")
    return number


def _choice(*choices: str) -> Callable[[str, Any], str]:
    def parse(name: str, value: Any) -> str:
        text = str(value).strip().lower()
        if text not in choices:
            hint = near_miss(text, choices)
            raise InputError(f"{flag(name)} is one of {listing(choices)}, not {quoted(value)}.{hint}")
        return text

    return parse


def _pairs(name: str, value: Any, example: str) -> list[tuple[str, str]]:
    if isinstance(value, Mapping):
        return [(str(key), str(item)) for key, item in value.items()]
    pairs = []
    for item in _texts(name, value):
        key, equals, text = item.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{flag(name)} takes the form {example}, not {quoted(item)}.")
        pairs.append((key.strip(), text.strip()))
    return pairs


def _meta(name: str, value: Any) -> dict[str, str]:
    return dict(_pairs(name, value, "owner=Risk"))


def _cost(name: str, value: Any) -> dict[str, float]:
    cost: dict[str, float] = {}
    for key, amount in _pairs(name, split_list(value) if isinstance(value, str) else value, "fp=1,fn=5"):
        if key.lower() not in OUTCOMES:
            raise InputError(f"--cost prices {listing(OUTCOMES)}, not {quoted(key)}.")
        if key.lower() in cost:
            raise InputError(f"--cost prices {quoted(key)} twice. Give it once.")
        cost[key.lower()] = _number(name, amount)
    return {outcome: cost[outcome] for outcome in OUTCOMES if outcome in cost}


_PARSERS: dict[str, Callable[[str, Any], Any]] = {
    "score": _score_specs,
    "pred": _texts,
    "by": _texts,
    "require": _texts,
    "classes": _classes,
    "ordered": _switch,
    "threshold": _number,
    "prevalence": _number,
    "equivocal": _number,
    "score_type": _choice("probability", "logit", "raw", "confidence"),
    "unanswered": _choice("wrong", "skip"),
    "engine": _choice("duckdb", "spark"),
    "cost": _cost,
    "meta": _meta,
}


def _check(settings: Settings) -> None:
    if settings.prevalence is not None and not 0 < settings.prevalence < 1:
        raise InputError(
            f"--prevalence is a share between 0 and 1 (0.05 for 5%), not {settings.prevalence:g}."
        )
    if settings.equivocal is not None and settings.equivocal < 0:
        raise InputError(f"--equivocal is a distance, such as 0.1, not {settings.equivocal:g}.")
    if settings.cost and settings.costs:
        raise InputError("--cost and --costs both price the errors. Give one of them.")
    if settings.labels and not settings.id:
        raise InputError("--labels needs --id, the column on which the two files are joined.")
    for name in ("score", "by"):
        given = getattr(settings, name)
        if len(set(given)) < len(given):
            raise InputError(f"{flag(name)} names the same thing twice: {listing(given)}.")
