"""Find and open the stored reports that --earlier names."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reportgen.archive.provenance import fingerprint
from reportgen.archive.stored import decode, find_report, is_pdf, stored_json
from reportgen.checksums import JSON, PDF, listed_checksums, seal_fault, sha256
from reportgen.errors import InputError, quoted
from reportgen.evaluation import Evaluation, Input
from reportgen.settings import Settings

MOST_EARLIER = 200


class Earlier(NamedTuple):
    file: Path
    sha256: str
    evaluation: Evaluation

    @property
    def name(self) -> str:
        return self.file.absolute().parent.name if self.file.name in (JSON, PDF) else self.file.stem

    def is_build_of(self, inputs: Sequence[Input], settings: Settings) -> bool:
        """A glob over an archive takes in this very report, once it has been built there."""

        def apart_from_earlier(own: Sequence[Input], stated: Settings) -> str:
            return fingerprint([each for each in own if each.role != "earlier"], replace(stated, earlier=()))

        record = self.evaluation.provenance
        return apart_from_earlier(record.inputs, record.settings) == apart_from_earlier(inputs, settings)


def read_earlier(patterns: Sequence[str]) -> list[Earlier]:
    files = {file.resolve(): file for pattern in patterns for file in _reports(pattern)}
    if len(files) > MOST_EARLIER:
        raise InputError(f"--earlier names {len(files):,} reports. Give at most {MOST_EARLIER}.")
    distinct: dict[str, Earlier] = {}
    for each in map(_read, files.values()):  # a folder's PDF and its JSON are one report
        record = each.evaluation.provenance
        distinct.setdefault(record.fingerprint + record.created, each)
    return list(distinct.values())


def _reports(pattern: str) -> list[Path]:
    """A glob passes over what is no report, such as a README."""
    path = Path(pattern).expanduser()
    if path.exists() or glob.escape(pattern) == pattern:
        return [find_report(path)]
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    reports = [
        find_report(match)
        for match in matches
        if (match / JSON).is_file() or (match / PDF).is_file() or match.suffix.lower() in (".json", ".pdf")
    ]
    if not reports:
        raise InputError(
            f"--earlier {quoted(pattern)} matches no report. Name a report's folder or its {JSON}."
        )
    return reports


def _read(file: Path) -> Earlier:
    content = file.read_bytes()
    digest = sha256(content)
    listed = (listed_checksums(file.parent) or {}).get(file.name, digest)
    if listed != digest or (is_pdf(file) and seal_fault(content)):
        raise InputError(f"{file} has changed since it was written, so it is no yardstick. Restore it.")
    return Earlier(file, digest, decode(stored_json(file), file))
