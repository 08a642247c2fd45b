"""Compute the checksums that later show a change: a list for a folder, and a seal for a lone PDF."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

CHECKSUMS = "report.sha256"
JSON = "report.json"
PDF = "report.pdf"
REPORT_FILES = ("report.html", PDF, "report.md", JSON)

_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")
_SEAL_PREFIX = b"%reportgen-sha256 "
_SEAL = re.compile(_SEAL_PREFIX + rb"([0-9a-f]{64})\n(startxref\s+\d+\s+%%EOF\n?)")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_list(files: Mapping[str, bytes]) -> bytes:
    """In the form that `sha256sum -c` reads."""
    return "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode()


def listed_checksums(folder: Path) -> dict[str, str] | None:
    """The folder's checksums by file name; None unless it has a list as reportgen writes them."""
    if not (folder / CHECKSUMS).is_file():
        return None
    lines = (folder / CHECKSUMS).read_text("ascii", errors="replace").splitlines()
    listed = {match[2]: match[1] for match in map(_LINE.fullmatch, lines) if match}
    is_ours = len(listed) == len(lines) and JSON in listed and set(listed) <= set(REPORT_FILES)
    return listed if is_ours else None


def is_report_file(path: Path) -> bool:
    """Whether reportgen wrote it, as the checksums beside it say."""
    if path.name not in (*REPORT_FILES, CHECKSUMS):
        return False
    listed = listed_checksums(path.parent)
    return listed is not None and path.name in (*listed, CHECKSUMS)


def sealed(pdf: bytes) -> bytes:
    """The PDF with a comment line that holds the SHA-256 of all its other bytes.

    The line goes before the closing `startxref`: there it moves no object, and PDF/A allows nothing
    after the end-of-file marker.
    """
    body, keyword, end = pdf.rpartition(b"startxref")
    return b"".join([body, _SEAL_PREFIX, sha256(pdf).encode(), b"\n", keyword, end])


def seal_fault(pdf: bytes) -> str | None:
    """How the PDF differs from the one that was sealed; None if it does not."""
    seal = _SEAL.match(pdf, max(0, pdf.rfind(_SEAL_PREFIX)))
    if seal is None:
        return "has lost its checksum: it was cut short, or saved again by another program"
    if sha256(pdf[: seal.start()] + seal[2]) != seal[1].decode():
        return "has changed since it was written"
    if added := len(pdf) - seal.end():
        return f"has {added:,} bytes added after its end, as an edit, a comment or a signature leaves"
    return None
