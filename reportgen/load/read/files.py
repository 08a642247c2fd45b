"""Find the files behind paths, globs and folders."""

import errno
import glob
import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen.checksums import is_report_file
from reportgen.errors import InputError, near_miss
from reportgen.load.labels import natural_order
from reportgen.load.read.content import Content
from reportgen.paths import STANDARD_INPUT

MARKER = re.compile(r"_(SUCCESS|(common_)?metadata|(started|committed)_\w+)")
"""What Spark leaves beside its parts, and a shell's * takes in."""


@dataclass(frozen=True)
class File:
    name: str
    """As the record gives it: without its folder, unless `told_apart` has added some."""
    content: Content
    """The bytes of what can be read only once, such as a pipe."""
    size: int
    path: Path | None = None
    """Absolute, with its links as they were given."""
    stamp: tuple[int, ...] = ()

    @classmethod
    def at(cls, path: Path) -> "File":
        if not path.is_file():
            content = path.read_bytes()
            return cls(path.name, content, len(content))
        # Through its links once and for all, as one of them may be turned to a newer file.
        target, absolute = path.resolve(), Path(os.path.abspath(path))  # noqa: PTH100
        return cls(path.name, target, target.stat().st_size, absolute, _stamp(target))

    def check_unchanged(self) -> None:
        """A file is opened several times, and its hash must be of the bytes that gave the numbers."""
        if isinstance(self.content, Path) and _stamp(self.content) != self.stamp:
            raise InputError(f"{self.name} changed while it was being read. Run again once it is written.")


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def find_files(patterns: Sequence[str | os.PathLike[str]]) -> list[File]:
    files: list[File] = []
    seen: set[Path] = set()
    for pattern in [os.fspath(each) for each in patterns]:
        if pattern == STANDARD_INPUT:
            content = sys.stdin.buffer.read()
            files.append(File("standard input", content, len(content)))
            continue
        for path in _expand(pattern):
            if path.resolve() in seen:
                raise InputError(f"{path} is given twice, which would count its rows twice. Give it once.")
            seen.add(path.resolve())
            files.append(File.at(path))
    return told_apart([file for file in files if not _is_by_product(file)] or files)


def _is_by_product(file: File) -> bool:
    """Spark's, or our own: a folder may hold both the predictions and their report."""
    return bool(MARKER.fullmatch(file.name)) or (file.path is not None and is_report_file(file.path))


def told_apart(files: Sequence[File]) -> list[File]:
    """Named from the folder that holds them all, where the repeat command then runs.

    The folders near the root may name people, so of those a name has only as many as it needs.
    """
    paths = {file.path for file in files if file.path}
    if (holder := _holder(paths)) is not None:
        names = {path: path.parts[len(holder.parts) :] for path in paths}
    else:
        names = {}
        for length in range(1, max((len(path.parts) for path in paths), default=0) + 1):
            ends = Counter(path.parts[-length:] for path in paths)
            names = {path: path.parts[-length:] for path in paths if ends[path.parts[-length:]] == 1} | names
    return [replace(file, name="/".join(names[file.path])) if file.path else file for file in files]


def _holder(paths: Collection[Path]) -> Path | None:
    if len({path.anchor for path in paths}) != 1:
        return None
    common = Path(os.path.commonpath([path.parent for path in paths]))
    is_deep = len(common.parts) > 2 or common.is_relative_to(Path.cwd())
    return common if is_deep and common not in Path("~").expanduser().parents else None


def matching(pattern: str) -> list[Path]:
    """The files and folders that a path or a glob names."""
    path = Path(pattern).expanduser()
    matches = [path] if path.exists() else list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        siblings = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"{pattern}: {os.strerror(errno.ENOENT).lower()}.{near_miss(path.name, siblings)}")
    return sorted(matches, key=lambda found: natural_order(str(found)))


def _expand(pattern: str) -> list[Path]:
    paths = list(dict.fromkeys(file for match in matching(pattern) for file in _files_in(match)))
    if not paths:
        raise InputError(f"{pattern} holds no files.")
    return sorted(paths, key=lambda found: natural_order(str(found)))


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Spark leaves _SUCCESS and .crc files beside its shards.
    return [file for entry in path.iterdir() if entry.name[0] not in "._" for file in _files_in(entry)]
