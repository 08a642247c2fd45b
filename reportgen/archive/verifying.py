"""Check that a report is unchanged and, given its data, that it recomputes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from reportgen.archive.data import Datum, assign
from reportgen.archive.provenance import (
    NO_CONFIG,
    as_hashed,
    fingerprint,
    identity,
    is_later_release,
    repeat_command,
)
from reportgen.archive.stored import (
    DamagedReportError,
    NewerReportError,
    decode,
    find_report,
    is_pdf,
    stored_json,
)
from reportgen.checksums import (
    CHECKSUMS,
    JSON,
    PDF,
    REPORT_FILES,
    file_sha256,
    listed_checksums,
    seal_fault,
)
from reportgen.errors import InputError, ReportgenError, listing, quoted
from reportgen.evaluation import FORMAT, Evaluation, Input
from reportgen.formatting import counted, series
from reportgen.version import __version__

MOST_SHOWN = 10
TONES = {"good": "favourable", "bad": "unfavourable", "neutral": "neutral"}


Recompute = Callable[[Evaluation, Sequence[Datum]], Evaluation]


@dataclass
class Verification:
    """What was checked, a sentence each. It is true if nothing differs."""

    confirmed: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    """What the data could neither confirm nor refute."""
    notes: list[str] = field(default_factory=list)
    """What an auditor will want to know, although it is no fault of the report."""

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
    except ReportgenError:
        if result.passed:
            raise
        return None  # a changed file that claims to be from a newer reportgen is still a changed file
    if stored is not None:
        _check_record(stored, result)
    return stored


def _check_record(stored: Evaluation, result: Verification) -> None:
    record = stored.provenance
    result.expect(
        fingerprint(record.inputs, record.settings) == record.fingerprint,
        f"Fingerprint {record.fingerprint} matches the recorded inputs and settings ({record.created}).",
        f"Fingerprint {record.fingerprint} is not that of the recorded inputs and settings.",
    )
    command = repeat_command(record.inputs, record.settings, record.defaulted if stored.format > 1 else ())
    if command and stored.format == 1:  # which spelt out a default threshold, and read no configuration
        command = command.removesuffix(f" {NO_CONFIG}")
    if command is not None or record.command is not None:
        result.expect(
            command == record.command,
            "The repeat command matches the recorded inputs and settings.",
            f"The repeat command differs from what the recorded inputs and settings give: {command}",
        )
    settings = record.settings
    named = {
        "labels": settings.label_files,
        "costs": (settings.costs,) if settings.costs else (),
        "earlier": settings.earlier,
    }
    for role, stated in named.items():
        names = [each.name for each in record.inputs if each.role == role]
        if bool(names) != bool(stated):
            result.differences.append(f"The recorded inputs and settings disagree on a {role} file.")
        elif not all(name in stated or fnmatchcase(name, stated[0]) for name in names):
            # No difference, since the setting may name a folder or standard input.
            result.notes.append(f"--{role} is {listing(stated)}, but the record lists {listing(names, 3)}.")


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
    recorded, assigned = stored.provenance.inputs, assign(stored.provenance, data)
    try:
        fresh = recompute(stored, assigned)
    except InputError as error:
        result.differences.append(f"The data cannot be evaluated with the report's settings. {error}")
        return
    _compare_inputs(as_hashed(recorded), as_hashed(fresh.provenance.inputs), result)
    _compare_results(stored, fresh, result)
    if result.passed and stored.format < FORMAT:
        _note_todays_rules(stored, fresh, result)


def _compare_inputs(recorded: list[Input], given: list[Input], result: Verification) -> None:
    unmatched = list(given)
    for wanted in recorded:
        twins = [each for each in unmatched if identity(each) == identity(wanted)]
        twin = min(twins, key=lambda each: each.name != wanted.name, default=None)
        result.expect(
            twin is not None,
            f"The data matches the recorded input {quoted(wanted.name)}.",
            f"No file given matches the recorded input {quoted(wanted.name)} (SHA-256 {wanted.sha256}).",
        )
        if twin is not None:
            unmatched.remove(twin)
            _compare_twins(wanted, twin, result)
    for each in unmatched:
        result.differences.append(
            f"{quoted(each.name)} (SHA-256 {each.sha256}) is not data that the report was made from."
        )


def _compare_twins(wanted: Input, given: Input, result: Verification) -> None:
    name = quoted(wanted.name)
    if Path(given.name).name != Path(wanted.name).name:
        result.notes.append(f"The input recorded as {name} was given as {quoted(given.name)}.")
    if given.hashed == wanted.hashed == "counts":  # which stay the same when a file is saved in another form
        if given.size != wanted.size:
            result.notes.append(f"The data given for {name} counts the same, but has another size.")
    elif (given.hashed, given.size) != (wanted.hashed, wanted.size):
        result.differences.append(f"The record misstates the size of {name}, or what its hash covers.")


def _compare_results(stored: Evaluation, fresh: Evaluation, result: Verification) -> None:
    from reportgen.archive.comparing import Compared  # which needs numpy, unlike `import reportgen`

    found, versions = Compared(stored, fresh), stored.provenance.versions
    differences = sorted(found.differences, key=lambda text: ".value " not in text)  # measures before curves
    if found.unknown and found.unknown == found.differences and result.passed and is_later_release(versions):
        raise NewerReportError("The report", versions, found.unknown[0].rstrip("."))

    reading = _reading_differences(stored.reading, fresh.reading)
    # All that the version decides is whether other words are a fault. They are reported either way.
    if stored.format == FORMAT and versions.get("reportgen") == __version__:
        differences += [f"The wording of {path} is not what the data gives." for path in found.reworded]
        differences += reading
    else:
        result.not_compared += reading
        if found.reworded:
            result.not_compared.append(
                f"The wording in {counted(len(found.reworded), 'place')}, which differs from this release's: "
                f"{series(found.reworded, MOST_SHOWN // 2)}."
            )
    if found.redefined:
        result.not_compared.append(
            f"What has been defined anew since report format {stored.format}: {'; '.join(found.redefined)}."
        )
    if found.new:
        new = "; ".join(f"{kind} ({', '.join(names)})" for kind, names in found.new.items())
        result.not_compared.append(f"What this release computes and the report does not hold: {new}.")

    result.differences += differences[:MOST_SHOWN]
    if len(differences) > MOST_SHOWN:
        result.differences.append(f"{len(differences) - MOST_SHOWN:,} more values differ.")
    if not differences:
        which = "value that was compared" if result.not_compared else "number"
        result.confirmed.append(f"Every {which} recomputes from the data.")


def _reading_differences(then: list[str], now: list[str]) -> list[str]:
    return [
        *(f"The report's reading says, and the data does not: {line}" for line in then if line not in now),
        *(f"The data gives, and the report's reading lacks: {line}" for line in now if line not in then),
    ]


def _note_todays_rules(stored: Evaluation, fresh: Evaluation, result: Verification) -> None:
    today = {(answer.key, answer.model): answer for answer in fresh.answers}
    for then in stored.answers:
        if (now := today.get((then.key, then.model))) and now.tone != then.tone:
            result.notes.append(
                f"{then.question} The report says {quoted(then.verdict)} ({TONES[then.tone]}), but today's "
                f"rules say {quoted(now.verdict)} ({TONES[now.tone]}): {now.text}"
            )
    result.notes += [
        f"Today's rules add the requirement {quoted(each.text)}, which {quoted(each.model)} fails."
        for each in fresh.requirements
        if each.implied and not each.passed
    ]
