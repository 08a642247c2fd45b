"""Match the names of --names to the classes."""

import dataclasses
from collections.abc import Mapping, Sequence

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.formatting import series
from reportgen.load.labels import loose, natural_order
from reportgen.predictions import Problem


def names_of_classes(problem: Problem) -> dict[str, str]:
    """A bare list follows --classes or the sorted labels, never the order of the score columns."""
    settings = problem.settings
    in_turn = problem.classes if settings.classes else sorted(problem.classes, key=natural_order)
    return _matched(in_turn, settings.names) if settings.names else {}


def as_labelled(then: Sequence[str], now: Sequence[str], names: Mapping[str, str]) -> dict[str, str]:
    """Today's names for an earlier report's classes, which it may have spelled True and False for 1 and 0."""
    alike = {loose(label): label for label in now} if len(set(map(loose, then))) == len(then) else {}
    labels = {old: old if old in now else alike.get(loose(old), old) for old in then}
    return {old: shown for old, new in labels.items() if (shown := names.get(new, new)) != old}


def with_names(problem: Problem, names: Mapping[str, str]) -> Problem:
    if not names:
        return problem
    pairs = [f"{quoted(label)} as {quoted(name)}" for label, name in names.items()]
    return dataclasses.replace(
        problem,
        classes=tuple(names.get(label, label) for label in problem.classes),
        reading=(*problem.reading, f"The pages show {series(pairs, 6)}."),
    )


def _matched(classes: Sequence[str], given: Sequence[str]) -> dict[str, str]:
    """`given` has LABEL=NAME for some classes, or else a name for each of `classes` in turn."""
    if not any("=" in text for text in given):
        if all(label.isdecimal() and int(label) < len(given) for label in classes):
            names = {label: given[int(label)] for label in classes}
        elif len(given) == len(classes):
            names = dict(zip(classes, given, strict=True))
        else:
            raise InputError(
                f"--names has {len(given):,} names for the {len(classes):,} classes {listing(classes, 8)}. "
                f"Give one for each, or say which is which: {classes[0]}={given[0]}."
            )
    else:
        names = {}
        for label, _, name in (map(str.strip, text.partition("=")) for text in given):
            found = [label] if label in classes else [c for c in classes if c.casefold() == label.casefold()]
            if len(found) == 1:
                names[found[0]] = name
            elif len(classes) == 2 or not label.isdecimal():  # of many numbered classes, one may have no rows
                raise InputError(
                    f"--names: there is no class {quoted(label)}.{near_miss(label, classes)} The classes are "
                    f"{listing(classes, 8)}."
                )
    shown = [names.get(label, label) for label in classes]
    if not all(shown) or len(set(shown)) < len(shown):
        raise InputError(f"--names must give each class a name of its own, not {listing(shown, 8)}.")
    return {label: name for label, name in names.items() if label != name}
