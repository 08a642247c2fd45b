"""Check flags, keywords and configuration values, and hold them as typed `Settings`."""

import csv
import io
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Literal

import msgspec

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.model_options import (
    ScoreType,
    ThresholdRule,
    parse_score_type,
    parse_threshold,
    scope,
    scoped,
    value_for,
)

Engine = Literal["duckdb", "spark"]
Unanswered = Literal["wrong", "skip"]
OUTCOMES = ("tp", "fp", "fn", "tn")
TRAINING = re.compile(
    r"(?i)(?<![a-z])(train(ing|val)?(set|data)?|trn|in[ _-]?sample)(?![a-z])"
    r"|^(fit(ting)?|development)([ _-]?(sample|set|[0-9]+))?$"
)
HELD_OUT = re.compile(r"(?i)(?<![a-z])(oof|out[ _-]?of|not|non)(?![a-z])")


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Everything that decides what a report says. Each field is the flag of the same name."""

    truth: str | None = None
    score: tuple[str, ...] = ()
    pred: tuple[str, ...] = ()
    positive: str | None = None
    classes: tuple[str, ...] = ()
    ordered: bool = False
    score_type: ScoreType | tuple[str, ...] | None = None
    threshold: float | tuple[str, ...] | None = None
    """Like `score_type`, a plain value for every model, or else the texts of the flag."""
    weight: str | None = None
    count: str | None = None
    by: tuple[str, ...] = ()
    id: str | None = None
    cluster: str | None = None
    unanswered: Unanswered | None = None
    labels: str | tuple[str, ...] | None = None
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
    compare: tuple[str, ...] = ()
    """The names of the models that came in a file each."""
    model: str | None = None
    where: tuple[str, ...] = ()
    pool: bool = False
    split: str | None = None
    sample: tuple[str, ...] = ()
    judge: str | None = None
    tune_on: str | None = None
    earlier: tuple[str, ...] = ()
    names: tuple[str, ...] = ()

    first_rules: ClassVar[bool] = False

    @property
    def label_files(self) -> tuple[str, ...]:
        return (self.labels,) if isinstance(self.labels, str) else self.labels or ()

    def score_type_of(self, model: str) -> ScoreType | None:
        if not isinstance(self.score_type, tuple):
            return self.score_type
        return None if (text := value_for(model, self.score_type)) is None else parse_score_type(text)

    def threshold_of(self, model: str) -> float | ThresholdRule | None:
        if not isinstance(self.threshold, tuple):
            return self.threshold
        return None if (text := value_for(model, self.threshold)) is None else parse_threshold(text)


class Format1Settings(Settings, frozen=True):
    """Those of a report in format 1, whose data is read without the rules that came later."""

    first_rules: ClassVar[bool] = True


def is_training(sample: str) -> bool:
    """Whether a sample's name says that the model was fitted on it. Dev is held out in some fields."""
    return bool(TRAINING.search(sample)) and not HELD_OUT.search(sample)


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
        if name not in Settings.__struct_fields__ or name == "compare":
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


def _by_model(parse: Callable[[str], object]) -> Callable[[str, Any], object]:
    def parse_all(name: str, value: Any) -> object:
        given = (
            [scoped(model, _text(name, own)) for model, own in value.items()]
            if isinstance(value, Mapping)
            else _texts(name, [value] if getattr(value, "ndim", None) == 0 else value)
        )
        values: dict[str | None, object] = {}
        for model, text in map(scope, given):
            if values.setdefault(model, parse(text)) != parse(text):
                whose = "" if model is None else f" for {quoted(model)}"
                raise InputError(
                    f'{flag(name)} is given twice{whose}. To give a model its own, write "MODEL: {text}".'
                )
        if list(values) == [None] and not isinstance(values[None], ThresholdRule):
            return values[None]
        return tuple(scoped(model, own) for model, own in values.items()) or None

    return parse_all


def _reports(name: str, value: Any) -> tuple[str, ...]:
    if not all(isinstance(each, str | os.PathLike) for each in _items(value)):
        raise InputError(f"{flag(name)} takes stored reports. Give the folder that report.save() returns.")
    return _texts(name, value)


def _label_files(name: str, value: Any) -> str | tuple[str, ...] | None:
    if hasattr(value, "shape"):
        raise InputError("labels= takes the path of a file. Give true classes that are in memory as truth=.")
    texts = _texts(name, value)
    return texts[0] if len(texts) == 1 else texts or None


def _samples(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{sample}={path}" for sample, own in value.items() for path in _texts(name, own))
    return _texts(name, value)


def _names(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{label}={shown}" for label, shown in value.items())
    return _classes(name, value)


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
    "pool": _switch,
    "where": _texts,
    "earlier": _reports,
    "labels": _label_files,
    "sample": _samples,
    "names": _names,
    "threshold": _by_model(parse_threshold),
    "prevalence": _number,
    "equivocal": _number,
    "score_type": _by_model(parse_score_type),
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
    for name in ("score", "by"):
        given = getattr(settings, name)
        if len(set(given)) < len(given):
            raise InputError(f"{flag(name)} names the same thing twice: {listing(given)}.")
