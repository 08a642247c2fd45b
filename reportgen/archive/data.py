"""Tell which recorded input each file after --data stands for."""

import glob
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reportgen.checksums import JSON, PDF, file_sha256, is_report_file
from reportgen.errors import ReportgenError, listing, quoted
from reportgen.evaluation import Input, Provenance, Role

NOUNS = {"predictions": "model's", "earlier": "earlier report's"}


class Datum(NamedTuple):
    path: str
    role: Role
    part: str | None = None


def assign(record: Provenance, data: Sequence[str]) -> list[Datum]:
    """By content, else by name. What is left over holds the predictions."""
    paths = list(dict.fromkeys(path for pattern in data for path in _matching(pattern)))
    wanted = [
        each for each in record.inputs if each.size is not None and (each.role != "predictions" or each.part)
    ]
    if wanted:
        paths = list(dict.fromkeys(file for path in paths for file in _files_in(path, record.inputs)))
    digest = cache(lambda path: file_sha256(Path(path)))

    def same_bytes(path: str, each: Input) -> bool:
        return Path(path).stat().st_size == each.size and digest(path) == each.sha256

    def same_name(path: str, each: Input) -> bool:
        return f"/{Path(path).absolute().as_posix()}".endswith(f"/{each.name}")

    found: dict[int, str] = {}
    for tests in ([same_bytes, same_name], [same_bytes], [same_name]):
        for at, each in enumerate(wanted):
            fitting = (path for path in paths if at not in found and all(test(path, each) for test in tests))
            if (path := next(fitting, None)) is not None:
                found[at] = path
                paths.remove(path)
    assigned = [Datum(found[at], each.role, each.part) for at, each in enumerate(wanted) if at in found]
    assigned += _held_in_memory(record, paths)
    lacking = [each for at, each in enumerate(wanted) if at not in found]
    if lacking or not any(each.role == "predictions" for each in assigned):
        if not wanted:
            raise ReportgenError("After --data, name the predictions that the report was made from.")
        each = (lacking or wanted)[0]
        raise ReportgenError(
            f"The report was made from predictions and the {NOUNS.get(each.role, each.role)} file "
            f"{quoted(each.name)}. Give them all after --data."
        )
    return assigned


def _held_in_memory(record: Provenance, paths: list[str]) -> list[Datum]:
    """A frame has no name or bytes on record, so its export is named after its model or its sample."""
    settings, in_files = record.settings, {each.part for each in record.inputs}
    parts: list[tuple[Role, str]] = [("predictions", name) for name in settings.compare]
    parts += [("sample", text[:-1]) for text in settings.sample if text.endswith("=")]
    by_stem, assigned = {Path(path).stem: path for path in paths}, []
    for role, part in parts:
        if part not in in_files:
            if part not in by_stem:
                raise ReportgenError(
                    f"{quoted(part)} was in memory. Export it under that name, such as {part}.parquet, "
                    "and give it after --data."
                )
            assigned.append(Datum(by_stem[part], role, part))
    # An archive also holds this report, and later ones.
    taken = {each.path for each in assigned}
    rest = [path for path in paths if path not in taken and not is_report_file(Path(path))]
    if rest and settings.compare:
        raise ReportgenError(f"The report has no input that {listing(rest, 3)} could be. Check --data.")
    return assigned + [Datum(path, "predictions") for path in rest]


def _matching(pattern: str) -> list[str]:
    paths = [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if not paths:
        raise ReportgenError(f"There is no file {quoted(pattern)}. Check the path after --data.")
    return paths


def _files_in(path: str, recorded: Sequence[Input]) -> list[str]:
    """Of a stored report's folder, the file that was read. Of any other, those that a build reads."""
    folder = Path(path)
    if not folder.is_dir():
        return [path]
    if pages := [folder / name for name in (JSON, PDF) if (folder / name).is_file()]:
        hashes = {each.sha256 for each in recorded}
        return [str(next((page for page in pages if file_sha256(page) in hashes), pages[0]))]
    entries = sorted(entry for entry in folder.iterdir() if entry.name[0] not in "._")
    return [file for entry in entries for file in _files_in(str(entry), recorded)]
