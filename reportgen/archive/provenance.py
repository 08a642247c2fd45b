"""Hashed inputs and resolved settings in; the record of who made a report from what, and when, out."""

import functools
import hashlib
import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from reportgen.errors import InputError, quoted
from reportgen.evaluation import Input, Provenance
from reportgen.settings import Settings, flag, join_list
from reportgen.version import __version__

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
LAST_SECOND_OF_YEAR_9999 = 253_402_300_799
FINGERPRINT_DIGITS = 12
LIBRARIES = ("numpy", "scipy", "pyarrow", "msgspec", "matplotlib", "jinja2", "weasyprint")
ENGINE_LIBRARIES = {None: (), "duckdb": ("duckdb", "narwhals"), "spark": ("pyspark", "narwhals")}


def record(inputs: list[Input], settings: Settings) -> Provenance:
    return Provenance(
        created=_now(),
        fingerprint=fingerprint(inputs, settings),
        inputs=inputs,
        settings=settings,
        command=repeat_command(inputs, settings),
        versions=dict(_versions(LIBRARIES + ENGINE_LIBRARIES[settings.engine])),
    )


def fingerprint(inputs: list[Input], settings: Settings) -> str:
    """Stands for the data and the settings. Renaming or reordering prediction files does not change it."""
    data = sorted((each.role, each.sha256) for each in inputs)
    # Without the defaults, so that a setting added in a later release leaves old fingerprints alone.
    canonical = msgspec.json.encode([data, _given(settings)], order="sorted")
    return hashlib.sha256(canonical).hexdigest()[:FINGERPRINT_DIGITS]


def repeat_command(inputs: list[Input], settings: Settings) -> str | None:
    if any(each.size is None for each in inputs):
        return None
    files = [_file_argument(each.name) for each in inputs if each.role == "predictions"]
    return shlex.join(["reportgen", "build", *files, *_flags(settings)])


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
        for text in [join_list(values)] if name in ("classes", "cost") else values:
            yield from (flag(name), text)


def _now() -> str:
    """The time in UTC, or the one that https://reproducible-builds.org/specs/source-date-epoch/ pins."""
    pinned = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    if pinned and not (pinned.isdecimal() and int(pinned) <= LAST_SECOND_OF_YEAR_9999):
        raise InputError(
            f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {quoted(pinned)}. Correct or unset it."
        )
    return time.strftime(TIME_FORMAT, time.gmtime(int(pinned) if pinned else None))


@functools.cache
def _versions(libraries: tuple[str, ...]) -> dict[str, str]:
    installed = _installed()
    return {
        "reportgen": __version__,
        "python": sys.version.split()[0],
        **{name: installed.get(name) or _version_from_metadata(name) for name in libraries},
    }


def _installed() -> dict[str, str]:
    """Versions from the names of .dist-info folders: importlib.metadata would take longer than evaluating."""
    versions: dict[str, str] = {}
    for folder in sys.path:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(".dist-info"):
                    name, _, version = entry.name.removesuffix(".dist-info").partition("-")
                    versions.setdefault(name.lower(), version)
    return versions


def _version_from_metadata(name: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "not installed"
