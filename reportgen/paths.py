"""Read a path that may have a name before it, as in prod=live.csv."""

import glob
import os
import re
from pathlib import Path

STANDARD_INPUT = "-"
_ENDINGS = re.compile(r"(?<=.)(\.[a-z]\w*)?(\.(gz|bz2|xz|zst|lz4|zip))?$", re.IGNORECASE)


def stem(name: str) -> str:
    return _ENDINGS.sub("", Path(name).name, count=1)


def named_path(text: str, folder: Path = Path()) -> tuple[str | None, str]:
    """Names and paths may both hold an =, as in runs/lr=0.1, so it is cut where the rest exists."""

    def exists(path: str) -> bool:
        own = str(Path(path).expanduser())
        return os.path.lexists(folder / own) or any(glob.iglob(own, root_dir=folder, recursive=True))  # noqa: PTH207

    readings = [(text[: cut.start()].strip(), text[cut.end() :]) for cut in re.finditer("(?<=.)=(?=.)", text)]
    if not readings or exists(text):
        return None, text
    found = [each for each in readings if each[1] == STANDARD_INPUT or exists(each[1])]
    return next(iter(found or [each for each in readings if "/" not in each[0]]), (None, text))
