"""Find the files behind paths, globs and folders."""

import errno
import glob
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError, near_miss
from reportgen.load.labels import natural_order
from reportgen.load.read.formats import (
    Content,
)

STANDARD_INPUT = "-"
MARKER = re.compile(r"_(SUCCESS|(common_)?metadata|(started|committed)_\w+)")
"""What Spark leaves beside its parts, and a shell's * takes in."""


@dataclass(frozen=True)
class File:
    name: str
    content: Content
    """The bytes of what can be read only once, such as a pipe."""

    @property
    def size(self) -> int:
        return _size(self.content)


def _size(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


def find_files(patterns: Sequence[str | os.PathLike[str]]) -> list[File]:
    files: list[File] = []
    seen: set[Path] = set()
    for pattern in [os.fspath(each) for each in patterns]:
        if pattern == STANDARD_INPUT:
            files.append(File("standard input", sys.stdin.buffer.read()))
            continue
        for path in _expand(pattern):
            if path.resolve() in seen:
                raise InputError(f"{path} is given twice, which would count its rows twice. Give it once.")
            seen.add(path.resolve())
            files.append(File(path.name, path if path.is_file() else path.read_bytes()))
    return [file for file in files if not MARKER.fullmatch(file.name)] or files


def _expand(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    matches = [path] if path.exists() else list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    paths = list(dict.fromkeys(file for match in matches for file in _files_in(match)))
    if not paths:
        if matches:
            raise InputError(f"{pattern} holds no files.")
        siblings = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"{pattern}: {os.strerror(errno.ENOENT).lower()}.{near_miss(path.name, siblings)}")
    return sorted(paths, key=lambda found: natural_order(str(found)))


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Spark leaves _SUCCESS and .crc files beside its shards.
    return [file for entry in path.iterdir() if entry.name[0] not in "._" for file in _files_in(entry)]
