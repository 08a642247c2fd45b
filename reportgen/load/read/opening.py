"""Open a file as a shard, by what its first bytes say."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

import pyarrow as pa

from reportgen.errors import InputError, listing, quoted
from reportgen.load.read.capacity import check_fits
from reportgen.load.read.delimited import Delimited, EmptyFileError, not_utf8
from reportgen.load.read.files import File
from reportgen.load.read.formats import (
    Content,
    Parquet,
    decoding,
    read_arrow,
    read_npz,
    read_workbook,
    whole,
)
from reportgen.load.read.records import read_json
from reportgen.load.read.table import Shard

PART = re.compile(r"part[-.]([mr]-)?[0-9]+")
# Roughly the memory that each byte takes once unpacked, or once parsed as JSON.
UNPACKED = 4
PARSED = 8


def _by_arrow(codec: str) -> Callable[[bytes], bytes]:
    return lambda data: pa.CompressedInputStream(pa.BufferReader(data), codec).read()  # type: ignore[arg-type]


COMPRESSIONS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"\x28\xb5\x2f\xfd": _by_arrow("zstd"),
    b"\x04\x22\x4d\x18": _by_arrow("lz4"),
}
UNSUPPORTED = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a pickle, which could run code when opened",
    (b"\x93NUMPY",): "one array without a name; numpy.savez(path, y_true=…, y_score=…) names them",
    (b"\xd0\xcf\x11\xe0",): "an old or protected Excel workbook",
}


def open_shards(files: Sequence[File], expected: Collection[str], encoding: str | None) -> list[Shard]:
    """Spark and Dask write a part even for a partition without rows. Any other empty file is refused."""
    shards = []
    for file in files:
        part = PART.match(file.name.rpartition("/")[2])
        with suppress(*([EmptyFileError] if part else [])):
            shard = open_shard(file, expected, encoding)
            if not (part and _has_no_rows(shard)):
                shards.append(shard)
    return shards or [open_shard(files[0], expected, encoding)]


def _has_no_rows(shard: Shard) -> bool:
    if isinstance(shard, Delimited):
        return not shard.layout.sample and shard.layout.known > 0
    return isinstance(shard, Parquet) and not shard.rows_to_read


def open_shard(file: File, expected: Collection[str], encoding: str | None) -> Shard:
    """`expected` has the folded names by which a header is known."""
    name, content = file.name, file.content
    for magic, decompress in COMPRESSIONS.items():
        if _start(content).startswith(magic):
            check_fits(name, UNPACKED * _size(content))
            with decoding(name, "a compressed file"):
                content = decompress(whole(content))
    if _start(content).startswith(b"PK\x03\x04"):
        with decoding(name, "a zip archive"), zipfile.ZipFile(io.BytesIO(whole(content))) as archive:
            members = [
                m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")
            ]
            check_fits(name, 2 * sum(member.file_size for member in members))
            if any(member.filename.startswith("xl/") for member in members):
                return read_workbook(name, content, expected)
            if all(member.filename.endswith(".npy") for member in members):
                return read_npz(name, content)
            if len(members) > 1:
                held = listing((member.filename for member in members), 5)
                raise InputError(f"{name} holds several files ({held}). Unpack it and name the ones to read.")
            content = archive.read(members[0])
    start = _start(content)
    if start.startswith(b"PAR1"):
        return Parquet(name, content)
    if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        check_fits(name, _size(content))
        return read_arrow(name, content, stream=not start.startswith(b"ARROW1"))
    for magics, what in UNSUPPORTED.items():
        if start.startswith(magics):
            raise InputError(f"{name} is {what}. Save the predictions as CSV, Parquet, xlsx or npz.")
    return _open_text(name, content, expected, encoding)


def _open_text(name: str, content: Content, expected: Collection[str], encoding: str | None) -> Shard:
    if encoding:
        check_fits(name, UNPACKED * _size(content))
        content = _decoded(name, content, encoding).encode(errors="backslashreplace")
    if re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*([\[\]{]|$))', _start(content)):
        check_fits(name, PARSED * _size(content))
        text = _decoded(name, content, None)
        with decoding(name, "JSON"):
            return read_json(name, text)
    return Delimited(name, content, expected)


def _decoded(name: str, content: Content, encoding: str | None) -> str:
    try:
        return whole(content).decode(encoding or "utf-8-sig")
    except LookupError:
        raise InputError(
            f"--encoding {quoted(encoding)} is not known. Try cp1252, latin-1 or utf-16."
        ) from None
    except UnicodeError:
        if encoding is None:
            raise not_utf8(name) from None
        raise InputError(f"{name} is not {encoding} text. Name its encoding with --encoding.") from None


def _start(content: Content) -> bytes:
    if isinstance(content, bytes):
        return content[:256]
    with content.open("rb") as file:
        return file.read(256)


def _size(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size
