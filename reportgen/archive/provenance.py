"""Record when a report was made, from what data, and with what settings and software."""

import functools
import hashlib
import re
import shlex
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

import msgspec

from reportgen.archive.unicode import in_unicode
from reportgen.environment import pinned_time
from reportgen.evaluation import Input, Provenance
from reportgen.settings import Engine, Settings, flag, join_list
from reportgen.version import __version__

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
FINGERPRINT_DIGITS = 12
MEAN_MORE_IF_STATED = ("threshold",)
NO_CONFIG = "--no-config"
LIBRARIES = ("numpy", "scipy", "pyarrow", "msgspec", "matplotlib", "jinja2", "weasyprint")
ENGINE_LIBRARIES = {None: (), "duckdb": ("duckdb", "narwhals"), "spark": ("pyspark", "narwhals")}


def record(
    inputs: list[Input],
    settings: Settings,
    *,
    defaulted: Sequence[str] = (),
    versions: Mapping[str, str] | None = None,
) -> Provenance:
    """`settings` are as resolved, and `defaulted` names those of them that the command must leave out."""
    inputs, settings = [in_unicode(each) for each in inputs], in_unicode(settings)
    return Provenance(
        created=time.strftime(TIME_FORMAT, time.gmtime(pinned_time())),
        fingerprint=fingerprint(inputs, settings),
        inputs=inputs,
        settings=settings,
        command=repeat_command(inputs, settings, defaulted),
        versions=dict(versions or software_versions(settings.engine)),
        defaulted=list(defaulted),
    )


def left_to_default(given: Settings) -> list[str]:
    """Of the settings that mean more when stated, those that were not."""
    return [name for name in MEAN_MORE_IF_STATED if getattr(given, name) is None]


def as_hashed(inputs: list[Input]) -> list[Input]:
    """An engine's hash covers all the files of a role together, however the rows are split among them."""
    groups: dict[object, list[Input]] = {}
    for at, each in enumerate(inputs):
        groups.setdefault(identity(each) if each.hashed == "counts" else at, []).append(each)
    return [
        msgspec.structs.replace(
            own[0],
            name=own[0].name + (f" and {len(own) - 1:,} more" if own[1:] else ""),
            size=own[0].size and sum(each.size or 0 for each in own),
        )
        for own in groups.values()
    ]


def identity(each: Input) -> tuple[str, ...]:
    return (each.role, each.sha256) if each.part is None else (each.role, each.sha256, each.part)


def fingerprint(inputs: list[Input], settings: Settings) -> str:
    """Stands for the data and the settings. Moving, renaming or reordering its files changes nothing."""
    labels = tuple(PurePath(name).name for name in settings.label_files)
    settings = msgspec.structs.replace(
        settings,
        labels=labels[0] if len(labels) == 1 else labels or None,
        costs=settings.costs and PurePath(settings.costs).name,
        sample=(),
        earlier=(),
    )
    # Without the defaults, so that a setting added in a later release leaves old fingerprints alone.
    canonical = msgspec.json.encode(
        [sorted(map(identity, as_hashed(inputs))), _given(settings)], order="sorted"
    )
    return hashlib.sha256(canonical).hexdigest()[:FINGERPRINT_DIGITS]


def repeat_command(inputs: list[Input], settings: Settings, defaulted: Sequence[str]) -> str | None:
    if any(each.size is None for each in inputs):
        return None
    files = [
        _file_argument(each.name) if each.part is None else f"{each.part}={_file_argument(each.name)}"
        for each in inputs
        if each.role == "predictions"
    ]
    stated = msgspec.structs.replace(settings, compare=(), **dict.fromkeys(defaulted))
    command = "compare" if settings.compare or settings.model else "build"
    # A reportgen.toml beside the inputs must add nothing.
    return shlex.join(["reportgen", command, *files, *_flags(stated), NO_CONFIG])


def _file_argument(name: str) -> str:
    if name == "standard input":
        return "-"
    return f"./{name}" if name.startswith("-") else name


def _given(settings: Settings) -> dict[str, object]:
    defaults = msgspec.structs.asdict(Settings())
    return {
        name: value for name, value in msgspec.structs.asdict(settings).items() if value != defaults[name]
    }


def _flags(settings: Settings) -> Iterator[str]:
    for name, value in _given(settings).items():
        if value is True:
            yield flag(name)
            continue
        if isinstance(value, dict):
            value = tuple(f"{key}={item}" for key, item in value.items())
        values = value if isinstance(value, tuple) else (str(value),)
        for text in [join_list(values)] if name in ("classes", "cost", "names") else values:
            yield from (flag(name), text)


@functools.cache
def software_versions(engine: Engine | None) -> Mapping[str, str]:
    from importlib import metadata  # which reading or verifying a report need not wait for

    def installed(name: str) -> str:
        try:
            return metadata.version(name)
        except metadata.PackageNotFoundError:
            return "not installed"

    return {
        "reportgen": __version__,
        "python": sys.version.split()[0],
        **{name: installed(name) for name in LIBRARIES + ENGINE_LIBRARIES[engine]},
    }


def is_later_release(versions: Mapping[str, str]) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"[0-9]{1,9}", version)]

    return numbers(versions.get("reportgen", "")) > numbers(__version__)
