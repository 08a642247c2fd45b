"""Open a file as a shard, by what its first bytes say."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from reportgen.errors import InputError, quoted
from reportgen.load.read.capacity import check_fits
from reportgen.load.read.columnar import Feather, Parquet
from reportgen.load.read.content import Content, decoding, size_of, start_of, whole
from reportgen.load.read.delimited import Delimited, EmptyFileError, not_utf8
from reportgen.load.read.dialects import as_standard_csv
from reportgen.load.read.files import File
from reportgen.load.read.numpy_files import read_npy, read_npz
from reportgen.load.read.packing import UNPACKED, ZIP, unpacked, zip_form
from reportgen.load.read.records import read_json
from reportgen.load.read.stored import Stored
from reportgen.load.read.workbook import read_workbook

PART = re.compile(r"part[-.]([mr]-)?[0-9]+")
PARSED = 8
"""Roughly the memory that each byte takes once it is parsed as JSON."""
UNSUPPORTED = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a pickle, which could run code when opened",
    (b"\xd0\xcf\x11\xe0",): "an old or protected Excel workbook",
}


def open_shards(
    files: Sequence[File], expected: Collection[str], encoding: str | None, *, truth: bool = False
) -> list[Stored]:
    """Spark and Dask write a part even for a partition without rows. Any other empty file is refused."""
    shards = []
    for file in files:
        part = PART.match(file.name.rpartition("/")[2])
        with suppress(*([EmptyFileError] if part else [])):
            shard = open_shard(file, expected, encoding, truth=truth)
            if not (part and _has_no_rows(shard)):
                shards.append(shard)
    return shards or [open_shard(files[0], expected, encoding, truth=truth)]


def _has_no_rows(shard: Stored) -> bool:
    if isinstance(shard, Delimited):
        return not shard.layout.sample and shard.layout.known > 0
    return isinstance(shard, Parquet) and not shard.rows_to_read


def open_shard(file: File, expected: Collection[str], encoding: str | None, *, truth: bool = False) -> Stored:
    """`expected` has the folded names by which a header is known. `truth` says what a lone array is."""
    name, content = file.name, unpacked(file.name, file.content)
    start = start_of(content)
    if start.startswith(ZIP):
        if zip_form(content) == "xlsx":
            return read_workbook(name, content, expected)
        return read_npz(name, content, truth=truth)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(name, content, truth=truth)
    if start.startswith(b"PAR1"):
        return Parquet(name, content)
    if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return Feather(name, content, expected, stream=not start.startswith(b"ARROW1"))
    for magics, what in UNSUPPORTED.items():
        if start.startswith(magics):
            raise InputError(f"{name} is {what}. Save the predictions as CSV, Parquet, xlsx or npz.")
    return _open_text(name, content, expected, encoding)


def _open_text(name: str, content: Content, expected: Collection[str], encoding: str | None) -> Stored:
    if encoding:
        check_fits(name, UNPACKED * size_of(content))
        content = _decoded(name, content, encoding).encode(errors="backslashreplace")
    if re.match(rb'(\xef\xbb\xbf)?(\s*(#|//|```).*\n)*\s*(\{\s*["}]|\[\s*([\[\]{]|$))', start_of(content)):
        check_fits(name, PARSED * size_of(content))
        text = _decoded(name, content, None)
        with decoding(name, "JSON"):
            return read_json(name, text)
    shard = Delimited(name, content, expected)
    standard = as_standard_csv(shard, content)
    return Delimited(name, standard, expected) if standard else shard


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
