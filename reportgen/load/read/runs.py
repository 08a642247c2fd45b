"""Name the models that come in a file each: by NAME=FILE, or else by what tells their paths apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from reportgen.errors import InputError, listing
from reportgen.load.read.files import matching
from reportgen.paths import STANDARD_INPUT, named_path, stem


def name_runs(runs: object) -> dict[str, object]:
    """Each model's paths, or its table. A name that is given again adds shards to that model."""
    if isinstance(runs, Mapping):
        return {str(name): source for name, source in runs.items()}
    given = [runs] if isinstance(runs, str | PathLike) else runs
    if not (isinstance(given, list | tuple) and all(isinstance(each, str | PathLike) for each in given)):
        raise InputError(
            'compare takes paths, or a dict such as {"prod": frame, "new": frame}. For one table, name the '
            "column that tells its models apart with --model."
        )
    entries = [named_path(each) if isinstance(each, str) else (None, fspath(each)) for each in given]
    named = {Path(path).resolve() for name, path in entries if name is not None}
    found: list[tuple[str | None, Path]] = []
    for name, pattern in entries:
        if name is not None or pattern == STANDARD_INPUT:
            found.append((name, Path(pattern)))
        else:  # a glob over all runs takes in the one that was named as the baseline too
            found += [(None, path) for path in matching(pattern) if path.resolve() not in named]
    taken = {name for name, _ in found if name is not None}
    names = iter(_names([path for name, path in found if name is None], taken))
    models: dict[str, list[Path]] = {}
    for name, path in found:
        models.setdefault(next(names) if name is None else name, []).append(path)
    return dict(models)


def _names(paths: Sequence[Path], taken: set[str]) -> list[str]:
    parts = [(*path.resolve().parent.parts, stem(path.name), path.name) for path in paths]
    stems = Counter(own[-2] for own in parts)
    names = []
    for own in parts:
        alike = [other for other in parts if other[-2] == own[-2]]
        names.append(own[-2] if stems[own[-2]] == 1 else _differing(own, alike))
    if twice := [name for name, times in Counter([*names, *taken]).items() if times > 1 or not name]:
        raise InputError(
            f"Two models would both be called {listing(twice)}. Give each file once, and name it: "
            "old=FILE new=FILE."
        )
    return names


def _differing(own: Sequence[str], alike: Sequence[Sequence[str]]) -> str:
    def shared(sequences: Sequence[Sequence[str]]) -> int:
        same = [len(set(column)) == 1 for column in zip(*sequences, strict=False)]
        return same.index(False) if False in same else len(same)

    folders = [each[:-2] for each in alike]
    if len(set(map(tuple, folders))) == 1:
        return own[-1]
    start, end = shared(folders), shared([each[::-1] for each in folders])
    return "/".join(own[:-2][start : len(own) - 2 - end]) or own[-3]
