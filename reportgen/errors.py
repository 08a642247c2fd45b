"""The errors that users are meant to see, and the helpers that word them."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

LONGEST_QUOTE = 80
LONGEST_LISTING = 20


class ReportgenError(Exception):
    """A refusal whose message names the cause and the fix. The command exits 2 on it."""


class InputError(ReportgenError, ValueError):
    """The data or the settings cannot be evaluated as given.

    Where one reading is likely, `suggestion` has the settings that give it, in place of any of those names.
    """

    def __init__(self, message: str, *, suggestion: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.suggestion = dict(suggestion or {})


@contextmanager
def concerning(what: str, name: str) -> Iterator[None]:
    """Say which model or sample a refusal is about, if it has a name."""
    try:
        yield
    except InputError as error:
        if not name:
            raise
        raise InputError(f"{what} {quoted(name)}: {error}", suggestion=error.suggestion) from error


def quoted(text: object) -> str:
    """Users' text as it stands in a message: in quotes, and cut if long."""
    whole = str(text)
    return f'"{whole[:LONGEST_QUOTE]}…"' if len(whole) > LONGEST_QUOTE else f'"{whole}"'


def listing(items: Iterable[object], most: int = LONGEST_LISTING) -> str:
    every = list(items)
    shown = ", ".join(quoted(item) for item in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def near_miss(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that suggests the closest choice; empty if none is close."""
    folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), folded, n=1)
    return f" Did you mean {quoted(folded[close[0]])}?" if close else ""
