"""Write a report's files and their checksums to a folder, and touch nothing else in it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.archive.migration import is_same_run
from reportgen.archive.stored import decode, fingerprint_of
from reportgen.archive.swapping import finish_or_undo, locked, swap
from reportgen.checksums import CHECKSUMS, JSON, checksum_list, listed_checksums, sha256
from reportgen.errors import ReportgenError
from reportgen.evaluation import Provenance
from reportgen.paths import stem

LONGEST_NAME = 40


def default_folder(provenance: Provenance) -> Path:
    """reports/NAME-FINGERPRINT, after the first file of predictions."""
    files = [each.name for each in provenance.inputs if each.role == "predictions" and each.size is not None]
    name = _slug(stem(files[0])) if files else ""
    return Path("reports", f"{name or 'report'}-{_slug(provenance.fingerprint)}")


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text)[:LONGEST_NAME].strip("-")


def write_report(folder: Path, files: Mapping[str, bytes], *, force: bool = False) -> None:
    """Write all of `files`, report.json among them, or change nothing."""
    if folder.exists() and not folder.is_dir():
        raise ReportgenError(f"{folder} is a file, and a report needs a folder. Name another with -o.")
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            finish_or_undo(folder)
            _replace_report(folder, files, force)
    except OSError as error:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise ReportgenError(
            f"Cannot write the report to {folder}: {error.strerror or error}. "
            "Put that right, or name another folder with -o."
        ) from error


def _replace_report(folder: Path, files: Mapping[str, bytes], force: bool) -> None:
    listed = listed_checksums(folder) or {}
    earlier = {name: (folder / name).read_bytes() for name in listed if _is_plain_file(folder / name)}
    changed = [name for name, content in earlier.items() if sha256(content) != listed[name]]
    if earlier.get(JSON) == files[JSON] and not changed:
        files = {**earlier, **files}  # more pages of the very same report: the others still belong
    new = {**files, CHECKSUMS: checksum_list(files)}
    old = {*earlier, CHECKSUMS} if listed else set()

    for name in new.keys() - old:
        path = folder / name
        if _is_plain_file(path) and path.read_bytes() == new[name]:
            del new[name]  # as when a lone report.json is rendered where it lies
        elif os.path.lexists(path):
            raise ReportgenError(
                f"{path} is in the way, and reportgen has no record of writing it. It is never replaced, "
                "even with --force. Move it, or name another folder with -o."
            )
    if not force:
        _refuse_to_lose(folder, earlier, changed, files[JSON])
    swap(folder, old, new)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _refuse_to_lose(folder: Path, earlier: Mapping[str, bytes], changed: list[str], new: bytes) -> None:
    way_out = "Name another folder with -o, or replace the report with --force."
    if changed:
        raise ReportgenError(f"{folder / changed[0]} was changed after reportgen wrote it. {way_out}")
    if earlier and not _is_same_run(earlier.get(JSON, b""), new):
        raise ReportgenError(f"{folder} holds a report of other data or settings. {way_out}")


def _is_same_run(old: bytes, new: bytes) -> bool:
    if fingerprint_of(old) == fingerprint_of(new):
        return True
    try:
        return is_same_run(decode(old), decode(new))
    except ReportgenError:
        return False
