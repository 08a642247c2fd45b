"""Make untrusted text safe to show, and cut it to fit."""

import re
import unicodedata

# Controls, overrides of the writing direction, lone surrogates and non-characters.
_UNSHOWABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_QUOTED = re.compile('“[^“”]*”|"[^"]*"')
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&#$!@]|:(?=[a-z/+-])|(?<=www)\.")


def visible(text: str) -> str:
    """Characters that would act instead of showing are spelt out, as \\x1b. Line feeds stay."""
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n")


def for_page(text: str) -> str:
    """A left-to-right mark follows a quoted Arabic or Hebrew label, or it would pull in the next number."""
    return _QUOTED.sub(_anchored, visible(text))


def _anchored(quoted: re.Match[str]) -> str:
    return quoted[0] + ("\N{LEFT-TO-RIGHT MARK}" if _RIGHT_TO_LEFT.search(quoted[0]) else "")


def for_markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))


def width(text: str) -> int:
    """In columns, where an East Asian character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def clipped(text: str, most: int) -> str:
    if len(text) <= most and width(text) <= most:
        return text
    text = text[: most - 1]
    while width(text) >= most:
        text = text[:-1]
    return text + "…"
