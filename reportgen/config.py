"""Merge reportgen.toml with the command-line flags, which take precedence."""

import glob
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, near_miss, quoted
from reportgen.settings import Settings, make_settings

DEFAULT_CONFIG = Path("reportgen.toml")
SETTINGS = Settings.__struct_fields__
KEYS = ("files", "output", "format", "template", "force", *SETTINGS)
PATH_KEYS = ("output", "template", "labels", "costs")


def build_options(flags: Mapping[str, Any], config: Path | None) -> dict[str, Any]:
    """The file is read when it is named, or when no data is. `flags` holds only those that were given."""
    if config is None and "files" in flags:
        return dict(flags)
    if config is None and not DEFAULT_CONFIG.exists():
        raise InputError(
            "Name a file of predictions, as in `reportgen build predictions.csv`, "
            f"or list it under `files` in {DEFAULT_CONFIG}."
        )
    path = config or DEFAULT_CONFIG
    configured = read_config(path)
    if "cost" in flags or "costs" in flags:  # two ways to give one setting
        configured = {key: value for key, value in configured.items() if key not in ("cost", "costs")}
    options = {**configured, **flags}
    if "meta" in configured and "meta" in flags:
        options["meta"] = _meta(configured) | _meta(flags)
    if not options.get("files"):
        raise InputError(f'{path} names no data. Add a line such as: files = ["predictions.csv"]')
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
    if "files" in options:
        options["files"] = [_data_path(path.parent, name) for name in _as_list(options["files"])]
    return options


def _wrong_type(key: str, value: Any) -> str | None:
    """What the value should have been. The values of settings are left to `make_settings`."""
    if key in ("files", "format") and not all(isinstance(item, str) for item in _as_list(value)):
        return "a string or a list of strings"
    if key in PATH_KEYS and not isinstance(value, str):
        return "a path in quotes"
    if key == "force" and not isinstance(value, bool):
        return "true or false"
    if isinstance(value, dict) and key not in ("cost", "meta", "threshold", "score_type", "sample", "names"):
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
