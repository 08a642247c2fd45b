"""Unpack a released report, and edit a report as someone would who knows how checksums work."""

import json
import tarfile
from pathlib import Path

from reportgen.checksums import CHECKSUMS, REPORT_FILES, checksum_list

RELEASED = Path(__file__).with_name("released")


def unpacked(name, folder):
    """The report, a folder or a PDF, and its data files. `name` is as "0.1.0/weights"."""
    with tarfile.open(RELEASED / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return next(folder.glob("report*")), sorted((folder / "data").iterdir())


def forge(folder, *edits):
    """Edit report.json, and cover the traces in the checksums."""
    report = json.loads((folder / "report.json").read_bytes())
    for edit in edits:
        edit(report)
    content = json.dumps(report).encode()
    for name in REPORT_FILES:
        (folder / name).unlink(missing_ok=True)
    (folder / "report.json").write_bytes(content)
    (folder / CHECKSUMS).write_bytes(checksum_list({"report.json": content}))


def holds(part, whole):
    """Whether `whole` has everything in `part`. A later release may have added keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(holds, part, whole))
    return part == whole
