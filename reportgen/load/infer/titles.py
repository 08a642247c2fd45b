"""Take the models' names out of --score NAME=SPEC and --pred NAME=COL."""

import fnmatch
from itertools import zip_longest

from msgspec.structs import replace

from reportgen.errors import InputError, quoted
from reportgen.load.header import Header
from reportgen.settings import Settings, split_list


def titled(text: str, header: Header) -> tuple[str | None, str]:
    """The name and the rest. Columns that have an = in their own names win."""

    def names_columns(item: str) -> bool:
        return bool(header.matching(item)) or any(
            "=" in column.name and fnmatch.fnmatchcase(column.name, item) for column in header.columns
        )

    title, _, rest = (part.strip() for part in text.partition("="))
    if not (title and rest) or names_columns(text) or all(map(names_columns, split_list(text))):
        return None, text
    return title, rest


def without_titles(settings: Settings, header: Header) -> tuple[Settings, list[str | None]]:
    """The settings with columns alone, and the name of each model that has one."""
    scores, predictions = ([titled(text, header) for text in own] for own in (settings.score, settings.pred))
    titles = []
    for (one, _), (other, _) in zip_longest(scores, predictions, fillvalue=(None, "")):
        if one and other and one != other:
            raise InputError(
                f"--score and --pred pair up in order, but one names the model {quoted(one)} and the other "
                f"{quoted(other)}. Give them in the same order."
            )
        titles.append(one or other)
    plain = replace(settings, score=tuple(s for _, s in scores), pred=tuple(p for _, p in predictions))
    return plain, titles
