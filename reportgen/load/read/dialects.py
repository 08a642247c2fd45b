"""Rewrite as standard CSV the text that is aligned with spaces, or escapes quotes with a backslash.

Every line keeps its number.
"""

import csv
import io
import re
from itertools import pairwise

import numpy as np

from reportgen.load.read.capacity import check_fits
from reportgen.load.read.content import Content, size_of, stream_of, whole
from reportgen.load.read.delimited import Delimited

REWRITTEN = 12
"""Roughly the memory that each byte takes while it is rewritten."""

_CELL = rb'(?<![^,;\t| \r\n\xbf])"%b"(?![^,;\t| \r\n])'
_DOUBLING = _CELL % rb'[^"]*+(?:""[^"]*+)*+'
_ESCAPING = _CELL % rb'[^"\\]*+(?:\\[\s\S][^"\\]*+)*+'


def as_standard_csv(shard: Delimited, content: Content) -> bytes | None:
    """Null if it can be read as it is."""
    escapes = shard.has_quotes and _escapes_quotes(shard, content)
    if not (escapes or shard.layout.separator == " "):
        return None
    check_fits(shard.name, REWRITTEN * size_of(content))
    if escapes:
        return re.sub(_ESCAPING, lambda cell: _with_doubled_quotes(cell[0]), whole(content))
    lines = [line.decode(errors="surrogateescape") for line in whole(content).splitlines()]
    above = shard.layout.header_end - 1
    lines = [line.lstrip("\ufeff") for line in lines[above:]]
    rows = _singly_spaced(lines) or _aligned(lines)
    if rows is None:
        return None
    text = io.StringIO()
    csv.writer(text).writerows([[]] * above + rows)
    return text.getvalue().encode(errors="surrogateescape")


def _escapes_quotes(shard: Delimited, content: Content) -> bool:
    """Only if the standard reading leaves a stray quote and this one none: a path may end in a backslash."""
    if not any(b'\\"' in block or block.endswith(b"\\") for block in shard.blocks()):
        return False
    with stream_of(content) as stream:
        # A doubled quote settles it for most standard files, without their being loaded.
        if re.search(rb'[^\\,;\t| \r\n"]""[^"]', stream.read(2**20)):
            return False
    data = whole(content)
    escaping, doubling = (rb'(?:[^"]++|%b)*+' % cell for cell in (_ESCAPING, _DOUBLING))
    return bool(re.fullmatch(escaping, data)) and not re.fullmatch(doubling, data)


def _with_doubled_quotes(cell: bytes) -> bytes:
    return re.sub(rb'\\([\\"])', lambda pair: b'""' if pair[1] == b'"' else b"\\", cell)


def _singly_spaced(lines: list[str]) -> list[list[str]] | None:
    """If one space parts any two cells, two spaces enclose a blank one."""
    rows = list(csv.reader(lines, delimiter=" "))
    regular = len(rows) == len(lines) and all(len(row) in (0, len(rows[0])) for row in rows)
    return rows if regular and all(rows[0][1:]) and any("" in row for row in rows[1:]) else None


def _aligned(lines: list[str]) -> list[list[str]] | None:
    """Cut where every line has a space. Null unless that leaves each name of the header a column."""
    lines = ["" if re.fullmatch(r"[-= ]+", line) else line for line in lines]
    filled = np.zeros(max(map(len, lines)) + 2, np.bool_)
    for line in lines:
        filled[1 : len(line) + 1] |= np.frombuffer(line.encode("utf-32-le", "surrogatepass"), "<u4") != ord(
            " "
        )
    starts = np.flatnonzero(filled[1:] & ~filled[:-1]).tolist()
    spans = list(pairwise([*starts, None]))
    rows = [[line[start:end].strip() for start, end in spans] if line else [] for line in lines]
    names, body = rows[0], list(filter(None, rows[1:]))
    # Only the row names may lack a header.
    if not (body and all(names[1:])) or list(filter(None, names)) != lines[0].split():
        return None
    padded = any(line.startswith(" ") or "  " in line.rstrip() for line in lines)
    # Short rows under long names can line up by chance, two cells under one name and none under the next.
    by_chance = any(" " in cell for row in body for cell in row) and (
        not all(map(any, zip(*body, strict=True))) or len({len(line.split()) for line in lines if line}) == 1
    )
    if by_chance or not padded:
        return None
    return [[re.sub(r'^"(.*)"$', r"\1", cell) for cell in row] for row in rows]
