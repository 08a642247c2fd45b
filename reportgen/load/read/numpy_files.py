"""Read the arrays of an npy or npz file. Nothing is unpickled, and an unused array is not loaded."""

import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from reportgen.errors import InputError, quoted
from reportgen.load.columns import Column
from reportgen.load.decode.cells import SAMPLE_ROWS
from reportgen.load.read.capacity import check_fits
from reportgen.load.read.content import Content, decoding, stream_of
from reportgen.load.read.packing import zip_members
from reportgen.load.read.values import Deferred, Held, describe_held, table_columns

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def read_npy(name: str, content: Content, *, truth: bool) -> Held:
    return _lone(name, partial(stream_of, content), truth=truth)


def read_npz(name: str, content: Content, *, truth: bool) -> Held:
    @contextmanager
    def opened(member: str) -> Iterator[IO[bytes]]:
        with stream_of(content) as source, zipfile.ZipFile(source) as archive, archive.open(member) as stream:
            yield stream

    with decoding(name, "npz"), stream_of(content) as source, zipfile.ZipFile(source) as archive:
        members = zip_members(archive)
    if members == ["arr_0.npy"]:
        return _lone(name, partial(opened, members[0]), truth=truth)
    keys = [PurePosixPath(member).stem for member in members]
    arrays = [
        _deferred(name, key, partial(opened, member)) for key, member in zip(keys, members, strict=True)
    ]
    return Held(name, list(zip(keys, arrays, strict=True)))


def _lone(name: str, opened: Opener, *, truth: bool) -> Held:
    """An array without a name gets the customary one for what it holds."""
    array = _load(name, "it", opened)
    if (fields := table_columns(array)) is not None:
        return Held(name, fields)
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(
            f"{name} needs a value or a list of scores for each row, but has shape {array.shape}."
        )
    scored = array.size > len(array) or (array.dtype.kind == "f" and (np.floor(array) < array).any())
    score = "logits" if "logit" in name.casefold() else "y_score"
    return Held(
        name, [("y_true" if truth else score if scored else "y_pred", array)], rows_to_read=len(array)
    )


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(stream)
    return shape, dtype


def _deferred(name: str, key: str, opened: Opener) -> Deferred:
    load = partial(_load, name, quoted(key), opened)
    with decoding(name, "npz"), opened() as stream:
        shape, dtype = _header(stream)
        if dtype.hasobject or len(shape) not in (1, 2) or not dtype.itemsize:
            return Deferred(Column(key, "text"), load)
        if math.prod(shape) > shape[0]:
            return Deferred(Column(key, "list", width=shape[1]), load)
        head = np.frombuffer(stream.read(SAMPLE_ROWS * dtype.itemsize), dtype)
    return Deferred(describe_held(key.strip(), head), load)


def _load(name: str, called: str, opened: Opener) -> Any:
    with decoding(name, "a NumPy array"), opened() as stream:
        shape, dtype = _header(stream)
        if dtype.hasobject:
            raise InputError(
                f"{name}: {called} is an array of Python objects, and unpickling it could run code. "
                "Save it as numbers or text, such as with .astype(str)."
            )
        check_fits(name, 2 * math.prod(shape) * dtype.itemsize)
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
