"""Write an `Evaluation` as report.json, and read one back without trusting the file."""

import io
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from reportgen.archive.consistency import contradictions, unknown_measures
from reportgen.archive.migration import from_format_1
from reportgen.archive.provenance import is_later_release
from reportgen.checksums import JSON, PDF
from reportgen.errors import ReportgenError, quoted
from reportgen.evaluation import FORMAT, Evaluation
from reportgen.version import __version__


class DamagedReportError(ReportgenError):
    def __init__(self, name: object, fault: object) -> None:
        self.finding = f"{name} is damaged, or is not a report of reportgen's: {fault}."
        super().__init__(f"{self.finding} Use an untouched copy, or build the report again.")


class NewerReportError(ReportgenError):
    def __init__(self, name: object, versions: Mapping[str, str], novelty: object) -> None:
        super().__init__(
            f"{name} was made by reportgen {quoted(versions['reportgen'])}, and holds what this one, "
            f"{__version__}, does not know ({novelty}). Upgrade to a newer reportgen."
        )


class _Software(msgspec.Struct):
    versions: dict[str, str] = {}


class _Versioned(msgspec.Struct):
    format: int


class _Made(msgspec.Struct):
    provenance: _Software


class _Fingerprinted(msgspec.Struct):
    fingerprint: str


class _Traced(msgspec.Struct):
    provenance: _Fingerprinted


def encode(evaluation: Evaluation) -> bytes:
    return msgspec.json.format(msgspec.json.encode(evaluation), indent=1) + b"\n"


def decode(content: bytes, name: object = JSON) -> Evaluation:
    try:
        version = msgspec.json.decode(content, type=_Versioned).format
        if version > FORMAT:
            raise ReportgenError(
                f"{name} is in report format {version}, and this reportgen reads up to format {FORMAT}. "
                "Upgrade to a newer reportgen."
            )
        if version < 1:
            raise DamagedReportError(name, f"there is no report format {version}")
        evaluation = from_format_1(content) if version == 1 else _current(content, name)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DamagedReportError(name, error) from error
    if fault := next(contradictions(evaluation), None):
        raise DamagedReportError(name, fault)
    return evaluation


def _current(content: bytes, name: object) -> Evaluation:
    """A later release may add fields and measures without a new format."""
    versions = msgspec.json.decode(content, type=_Made).provenance.versions
    if not is_later_release(versions):
        return msgspec.json.decode(content, type=Evaluation)
    try:
        evaluation = msgspec.json.decode(content, type=Evaluation)
    except msgspec.ValidationError as error:
        raise NewerReportError(name, versions, error) from error
    if novelty := next(unknown_measures(evaluation), None):
        raise NewerReportError(name, versions, novelty)
    return evaluation


def fingerprint_of(content: bytes) -> str | None:
    """The fingerprint in a report.json of any format; None if it has none."""
    try:
        return msgspec.json.decode(content, type=_Traced).provenance.fingerprint
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"reportgen's report.json, format {FORMAT}",
        **msgspec.json.schema(Evaluation),
    }


def find_report(path: Path) -> Path:
    """The file that holds the numbers, given that file or its folder."""
    if not path.exists():
        raise ReportgenError(f"{path} does not exist. Name a report's folder, its {JSON} or its {PDF}.")
    if not path.is_dir():
        return path
    for name in (JSON, PDF):
        if (path / name).is_file():
            return path / name
    raise ReportgenError(f"{path} holds no {JSON} or {PDF}. Name the folder that a build wrote.")


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".pdf" or file.read(5) == b"%PDF-"


def stored_json(file: Path) -> bytes:
    """The bytes of report.json, from that file or from a PDF's attachment."""
    if not is_pdf(file):
        return file.read_bytes()
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its notes on repairs would bury our message
    pdf = file.read_bytes()
    try:
        attached = PdfReader(io.BytesIO(pdf)).attachments
        content = attached[JSON][0] if JSON in attached else None
    except Exception as error:  # a broken PDF fails in the parser with nearly any type of error
        raise DamagedReportError(file, "it cannot be read as a PDF") from error
    if content is None:
        raise DamagedReportError(file, f"it has no {JSON} attached")
    return content
