"""Make a record fit for JSON when a file name or a flag held bytes that are not UTF-8."""

import json
import re
from typing import TypeVar

import msgspec

Record = TypeVar("Record", bound=msgspec.Struct)


def in_unicode(record: Record) -> Record:
    """Python holds such a byte as a lone surrogate. It is spelt out, as \\xe9."""
    try:
        msgspec.json.encode(record)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(record), ensure_ascii=False)
        return msgspec.convert(json.loads(re.sub("[\ud800-\udfff]", _spelt_out, text)), type(record))
    return record


def _spelt_out(surrogate: re.Match[str]) -> str:
    code = ord(surrogate[0])
    return rf"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else rf"\\u{code:04x}"
