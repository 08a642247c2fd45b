"""A file's bytes, on disk or in memory, and the refusal of damaged ones."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from reportgen.errors import InputError, ReportgenError

Content = Path | bytes


def size_of(content: Content) -> int:
    return len(content) if isinstance(content, bytes) else content.stat().st_size


def stream_of(content: Content) -> BinaryIO:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def start_of(content: Content) -> bytes:
    with stream_of(content) as stream:
        return stream.read(512)


def whole(content: Content) -> bytes:
    return content if isinstance(content, bytes) else content.read_bytes()


@contextmanager
def decoding(name: str, form: str) -> Iterator[None]:
    """Each library has its own errors for damaged bytes, and none lists them all."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} cannot be read as {form}: {str(error).strip().rstrip('.')[:200] or 'damaged'}. "
            "It may be cut off or damaged; write it again."
        ) from error


def arrow_file(content: Content, *, mapped: bool = False) -> Any:
    if isinstance(content, bytes):
        return pa.BufferReader(content)
    path: Any = bytes(content)  # Arrow takes a path in text for UTF-8, which it need not be
    return pa.memory_map(path) if mapped else pa.OSFile(path, "r")
