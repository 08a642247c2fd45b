"""Take a table out of its compression and its archive, unless it would not fit in memory."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import pyarrow as pa

from reportgen.errors import InputError, listing
from reportgen.load.read.capacity import check_fits
from reportgen.load.read.content import Content, decoding, size_of, start_of, stream_of

UNPACKED = 4
"""Roughly the memory that each byte takes once it is unpacked."""
STEP = 2**26
MOST_LAYERS = 4
ZIP = b"PK\x03\x04"

_by_arrow: Any = pa.CompressedInputStream
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(_by_arrow, compression="zstd"),
    b"\x04\x22\x4d\x18": partial(_by_arrow, compression="lz4"),
}
_NO_TABLE = re.compile(r"(.*/)?(__MACOSX/.*|\.[^/]*|_SUCCESS|(?i:readme|licen[cs]e)(\.\w+)?)")
"""What macOS, Spark and people put in an archive beside the table."""

Packed = tuple[IO[bytes], Callable[[int], int]]
"""The unpacked stream, and what its size is likely to be, given how much of it has been read."""


def unpacked(name: str, content: Content) -> Content:
    """A workbook and an npz file are zip archives too, and stay as they are."""
    for _ in range(MOST_LAYERS):
        with decoding(name, "a packed file"), _outer_layer(name, content) as packed:
            if packed is None:
                return content
            content = _read_within_memory(name, *packed)
    raise InputError(f"{name} is packed {MOST_LAYERS} times or more. Unpack it.")


def _read_within_memory(name: str, stream: IO[bytes], likely_size: Callable[[int], int]) -> bytes:
    read = io.BytesIO()
    while read.write(stream.read(STEP)):
        check_fits(name, UNPACKED * likely_size(read.tell()), packed=True)
    return read.getvalue()


@contextmanager
def _outer_layer(name: str, content: Content) -> Iterator[Packed | None]:
    start, size = start_of(content), size_of(content)
    decompress = next((own for magic, own in COMPRESSIONS.items() if start.startswith(magic)), None)
    with stream_of(content) as source:
        if decompress:
            # No codec need state its size, so the rest is taken to unpack as the start did.
            with decompress(source) as stream:
                yield stream, lambda read: read * size // source.tell()
        elif start[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=source, mode="r:") as tar:
                entry = tar.getmember(_only(name, (each.name for each in tar if each.isfile())))
                yield tar.extractfile(entry) or io.BytesIO(), lambda _: entry.size
        elif start.startswith(ZIP) and zip_form(content) is None:
            with zipfile.ZipFile(source) as archive:
                member = archive.getinfo(_only(name, zip_members(archive)))
                yield archive.open(member), lambda _: member.file_size
        else:
            yield None


def zip_members(archive: zipfile.ZipFile) -> list[str]:
    return [path for path in archive.namelist() if not (path.endswith("/") or _NO_TABLE.fullmatch(path))]


def zip_form(content: Content) -> str | None:
    """Null for an ordinary archive."""
    with stream_of(content) as source, zipfile.ZipFile(source) as archive:
        members = zip_members(archive)
    if any(path.startswith("xl/") for path in members):
        return "xlsx"
    return "npz" if members and all(path.endswith(".npy") for path in members) else None


def _only(name: str, members: Iterable[str]) -> str:
    tables = [path for path in members if not _NO_TABLE.fullmatch(path)]
    if not tables:
        raise InputError(f"{name} holds no table. Check the step that wrote it.")
    if len(tables) > 1:
        raise InputError(
            f"{name} holds several files ({listing(tables, 5)}). Unpack it and name the ones to read."
        )
    return tables[0]
