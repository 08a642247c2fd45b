"""Merge reportgen.toml with the command-line flags, which take precedence."""

import glob
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, near_miss, quoted
from reportgen.paths import named_path
from reportgen.settings import Settings, make_settings

DEFAULT_CONFIG = Path("reportgen.toml")
SETTINGS = tuple(name for name in Settings.__struct_fields__ if name != "compare")
DATA_KEYS = ("files", "compare")
KEYS = (*DATA_KEYS, "output", "format", "template", "force", *SETTINGS)
PATH_KEYS = ("output", "template", "costs")
PATTERN_KEYS = ("files", "labels", "earlier")


def build_options(flags: Mapping[str, Any], config: Path | None) -> dict[str, Any]:
    """`flags` holds only those that were given, and the data under `files` or `compare`."""
    configured = read_config(config) if config else {}
    for ways in (("cost", "costs"), DATA_KEYS):  # to give one setting
        if flags.keys() & set(ways):
            configured = {key: value for key, value in configured.items() if key not in ways}
    options = {**configured, **flags}
    if "meta" in configured and "meta" in flags:
        options["meta"] = _meta(configured) | _meta(flags)
    if not any(options.get(key) for key in DATA_KEYS):
        raise InputError(
            f'{config} names no data. Name a file, or add a line such as: files = ["predictions.csv"]'
            if config
            else "Name a file of predictions, as in `reportgen build predictions.csv`, "
            f"or list it under `files` in {DEFAULT_CONFIG}."
        )
    return options


def read_config(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from error
    options: dict[str, Any] = {}
    for spelling, value in table.items():
        key = spelling.replace("-", "_")
        if key not in KEYS:
            hint = near_miss(key, KEYS) or " The keys are `files` and the flags of `reportgen build`."
            raise InputError(f"{path} has an unknown key, {quoted(spelling)}.{hint}")
        if key in options:
            raise InputError(f"{path} gives {quoted(key)} twice. Give it once.")
        if expected := _wrong_type(key, value):
            raise InputError(f"{path}: {quoted(spelling)} must be {expected}, not {quoted(value)}.")
        options[key] = value
    for key in options.keys() & PATH_KEYS:
        options[key] = str(path.parent / Path(options[key]).expanduser())
    for key in options.keys() & PATTERN_KEYS:
        options[key] = [_data_path(path.parent, name) for name in _as_list(options[key])]
    for key in options.keys() & ("compare", "sample"):
        options[key] = _named_paths(path.parent, options[key])
    if all(key in options for key in DATA_KEYS):
        raise InputError(
            f"{path} has both `files` and `compare`. Keep one: `compare` takes a file for each model."
        )
    return options


def _named_paths(folder: Path, value: Any) -> list[str]:
    """Of a table of names, or of texts such as NAME=FILE."""
    if isinstance(value, dict):
        pairs = [(name, path) for name, own in value.items() for path in _as_list(own)]
    else:
        pairs = [named_path(text, folder) for text in _as_list(value)]
    return [("" if name is None else f"{name}=") + _data_path(folder, path) for name, path in pairs]


def _wrong_type(key: str, value: Any) -> str | None:
    """What the value should have been. The values of settings are left to `make_settings`."""
    named = key in ("compare", "sample")
    listed = value.values() if named and isinstance(value, dict) else [value]
    texts = (item for own in listed for item in _as_list(own))
    if (named or key in (*PATTERN_KEYS, "format")) and not all(isinstance(item, str) for item in texts):
        return "a string or a list of strings"
    if key in PATH_KEYS and not isinstance(value, str):
        return "a path in quotes"
    if key == "force" and not isinstance(value, bool):
        return "true or false"
    if isinstance(value, dict) and key not in (
        "cost",
        "meta",
        "threshold",
        "score_type",
        "compare",
        "sample",
        "names",
    ):
        return "a value or a list"
    return None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _data_path(folder: Path, name: str) -> str:
    if name == "-":
        return name
    path = Path(name).expanduser()
    is_pattern = glob.escape(name) != name and not (folder / path).exists()
    # Only the name is a pattern: brackets in the folder's own name are meant literally.
    return str(Path(glob.escape(str(folder)) if is_pattern else folder, path))


def _meta(options: Mapping[str, Any]) -> dict[str, str]:
    return make_settings({"meta": options["meta"]}).meta
