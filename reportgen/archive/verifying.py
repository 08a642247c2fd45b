"""A report's folder or lone PDF, and perhaps its data, in; what holds and what differs out."""

import glob
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import msgspec

from reportgen.archive.checksums import (
    CHECKSUMS,
    JSON,
    PDF,
    REPORT_FILES,
    file_sha256,
    listed_checksums,
    seal_fault,
)
from reportgen.archive.provenance import fingerprint
from reportgen.archive.stored import DamagedReportError, decode, find_report, is_pdf, stored_json
from reportgen.errors import InputError, ReportgenError, quoted
from reportgen.evaluation import Evaluation, Input

MOST_DIFFERENCES_SHOWN = 10
# Another processor or numpy sums in another order, and an iterative fit magnifies the last bits.
RELATIVE_TOLERANCE = 1e-7
ABSOLUTE_TOLERANCE = 1e-10
PROSE = frozenset({"text", "title", "reason", "method", "question", "verdict", "averages_text"})


class Recompute(Protocol):
    def __call__(
        self, stored: Evaluation, files: Sequence[str], *, labels: str | None, costs: str | None
    ) -> Evaluation: ...


@dataclass
class Verification:
    """What was checked, a sentence each. It is true if nothing differs."""

    confirmed: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.passed

    def expect(self, holds: bool, confirmation: str, difference: str) -> None:
        if holds:
            self.confirmed.append(confirmation)
        else:
            self.differences.append(difference)


def check_files(path: Path, result: Verification) -> Evaluation | None:
    """Check that the files are as written, and return the report in them if it can be read."""
    file = path / JSON if path.is_dir() and (path / CHECKSUMS).exists() else find_report(path)
    try:
        if file.name != JSON and is_pdf(file):
            _check_seal(file, result)
        elif file.name in (*REPORT_FILES, CHECKSUMS):
            file = file.with_name(JSON)
            _check_folder(file.parent, result)
        else:
            raise ReportgenError(f"{file} carries no checksum. Name a report's folder or its PDF.")
        stored = decode(stored_json(file), file.name) if file.is_file() else None
    except DamagedReportError as error:
        result.differences.append(error.finding)
        return None
    if stored is not None:
        record = stored.provenance
        result.expect(
            fingerprint(record.inputs, record.settings) == record.fingerprint,
            f"Fingerprint {record.fingerprint} matches the recorded inputs and settings ({record.created}).",
            f"Fingerprint {record.fingerprint} is not that of the recorded inputs and settings.",
        )
    return stored


def _check_seal(pdf: Path, result: Verification) -> None:
    fault = seal_fault(pdf.read_bytes())
    result.expect(fault is None, f"{pdf.name} matches the checksum inside it.", f"{pdf.name} {fault}.")


def _check_folder(folder: Path, result: Verification) -> None:
    listed = listed_checksums(folder)
    if listed is None:
        result.differences.append(f"{CHECKSUMS} is missing or damaged, so the files cannot be checked.")
        return
    for name, digest in listed.items():
        if (folder / name).is_file():
            unchanged = file_sha256(folder / name) == digest
            result.expect(unchanged, f"{name} is unchanged.", f"{name} has changed since it was written.")
        else:
            result.differences.append(f"{name} is missing.")
    for name in REPORT_FILES:
        if name not in listed and (folder / name).exists():
            result.differences.append(f"{name} is not listed in {CHECKSUMS}: it is no part of this report.")
    if PDF in listed and result.passed:
        _check_seal(folder / PDF, result)
        result.expect(
            stored_json(folder / PDF) == (folder / JSON).read_bytes(),
            f"{PDF} carries the same {JSON}.",
            f"The {JSON} attached to {PDF} is not the one in the folder.",
        )


def check_data(stored: Evaluation, data: Sequence[str], recompute: Recompute, result: Verification) -> None:
    """Check that `data` is what the report was made from, and that it gives the same numbers."""
    recorded = stored.provenance.inputs
    files = _by_role(recorded, data)
    try:
        fresh = recompute(
            stored,
            files["predictions"],
            labels=next(iter(files["labels"]), None),
            costs=next(iter(files["costs"]), None),
        )
    except InputError as error:
        result.differences.append(f"The data cannot be evaluated with the report's settings. {error}")
        return
    _compare_inputs(recorded, fresh.provenance.inputs, result)
    _compare_results(stored, fresh, result)


def _by_role(recorded: list[Input], data: Sequence[str]) -> dict[str, list[str]]:
    """Tell the labels and costs files from the predictions: by content, else by name."""
    paths = [path for pattern in data for path in _matching(pattern)]
    files: dict[str, list[str]] = {"predictions": paths, "labels": [], "costs": []}
    for wanted in recorded:
        if wanted.role == "predictions" or wanted.size is None:
            continue
        same_size = [path for path in paths if Path(path).stat().st_size == wanted.size]
        found = [path for path in same_size if file_sha256(Path(path)) == wanted.sha256]
        found += [path for path in paths if Path(path).name == wanted.name]
        if not found or len(paths) == 1:
            raise ReportgenError(
                f"The report was made from predictions and the {wanted.role} file {quoted(wanted.name)}. "
                "Give them all after --data."
            )
        paths.remove(found[0])
        files[wanted.role].append(found[0])
    return files


def _matching(pattern: str) -> list[str]:
    paths = [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if not paths:
        raise ReportgenError(f"There is no file {quoted(pattern)}. Check the path after --data.")
    return paths


def _compare_inputs(recorded: list[Input], given: list[Input], result: Verification) -> None:
    unmatched = list(given)
    for wanted in recorded:
        twin = next((each for each in unmatched if each.sha256 == wanted.sha256), None)
        result.expect(
            twin is not None,
            f"The data matches the recorded input {quoted(wanted.name)}.",
            f"No file given matches the recorded input {quoted(wanted.name)} (SHA-256 {wanted.sha256}).",
        )
        if twin is not None:
            unmatched.remove(twin)
    for each in unmatched:
        result.differences.append(
            f"{quoted(each.name)} (SHA-256 {each.sha256}) is not data that the report was made from."
        )


def _compare_results(stored: Evaluation, fresh: Evaluation, result: Verification) -> None:
    # `reading` tells what was inferred, and a recomputation is given all of it.
    ignored = frozenset({"provenance", "reading", "format"})
    if stored.provenance.versions.get("reportgen") != fresh.provenance.versions["reportgen"]:
        ignored |= PROSE  # another release may word the same numbers otherwise
    then, now = (
        {key: value for key, value in msgspec.to_builtins(each).items() if key not in ignored}
        for each in (stored, fresh)
    )
    differences = list(_differences(then, now, "", ignored & PROSE))
    differences.sort(key=lambda text: ".value " not in text)  # measures before the points of curves
    result.differences += differences[:MOST_DIFFERENCES_SHOWN]
    if len(differences) > MOST_DIFFERENCES_SHOWN:
        result.differences.append(f"{len(differences) - MOST_DIFFERENCES_SHOWN:,} more values differ.")
    if not differences:
        result.confirmed.append("Every number recomputes from the data.")


def _differences(then: Any, now: Any, path: str, ignored: frozenset[str]) -> Iterator[str]:
    if then == now:
        return
    if isinstance(then, dict) and isinstance(now, dict):
        # A later release may add measures, but within one release a missing key is a difference too.
        for key in then if ignored else {**then, **now}:
            if not (key in ignored and isinstance(then[key], str)):
                yield from _differences(then.get(key), now.get(key), f"{path}.{key}".lstrip("."), ignored)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from _differences(pair[0], pair[1], f"{path}[{index}]", ignored)
    elif not _close(then, now):
        yield f"{path} is {_described(then)} in the report, but {_described(now)} from the data."


def _close(then: object, now: object) -> bool:
    if isinstance(then, int) and isinstance(now, int):
        return then == now
    if isinstance(then, int | float) and isinstance(now, int | float):
        return math.isclose(then, now, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
    return False


def _described(value: object) -> str:
    if isinstance(value, list | dict):
        return f"{len(value):,} entries"
    return "absent" if value is None else quoted(value) if isinstance(value, str) else str(value)
