"""Replace a folder's files so that a reader sees all of the old ones or all of the new ones.

A rename replaces one file at once, but a report is several, in a folder that may hold other things
and may be someone's working directory. So for the moment of the swap each file becomes a link:

    report.pdf -> .reportgen-swap/current/report.pdf        current -> old, then current -> new

Turning `current` is the one step that changes what a reader sees. A process killed at any point leaves
one whole report, and the next `finish_or_undo` turns any links that are left into plain files again.
"""

import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from reportgen.checksums import CHECKSUMS, JSON, REPORT_FILES
from reportgen.errors import ReportgenError

WORK = ".reportgen-swap"
LOCK = ".reportgen-lock"
# Seconds that a reader waits for swaps to end. One that was killed never does.
PATIENCE = 5
Result = TypeVar("Result")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One process at a time. The system drops the lock of a process that dies."""
    from filelock import FileLock  # which reading or verifying a report need not wait for

    with FileLock(folder / LOCK):
        try:
            yield
        finally:
            # On Unix, filelock leaves its file behind. It is safe to remove only while we hold it: a
            # waiter that then locks the removed file sees that it is gone, and starts again.
            # On Windows this fails, and filelock removes the file itself.
            with suppress(OSError):
                (folder / LOCK).unlink()


def between_swaps(path: Path, read: Callable[[], Result]) -> Result:
    """`read` of a report's folder or file, done again if a build replaced the report meanwhile.

    It takes no lock, since a reader may have no right to write there.
    """
    folder = path if path.is_dir() else path.parent
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if (before := _state(folder)) is not None:
            try:
                result = read()
            except (OSError, ReportgenError):
                if _state(folder) == before:
                    raise
            else:
                if _state(folder) == before:
                    return result
        time.sleep(0.01)
    return read()


def _state(folder: Path) -> list[tuple[int, int]] | None:
    """It differs after any swap, and is null during one."""
    state = []
    for name in (*REPORT_FILES, CHECKSUMS):
        with suppress(OSError):
            status = (folder / name).lstat()
            state.append((status.st_ino, status.st_ctime_ns))
    return None if os.path.lexists(folder / WORK) else state


def swap(folder: Path, old: Collection[str], new: Mapping[str, bytes]) -> None:
    """Put the `new` files in place of those named in `old`. The caller holds the lock."""
    work = folder / WORK
    try:
        (work / "old").mkdir(parents=True)
        (work / "new").mkdir()
        for name, content in new.items():
            _write_to_disk(work / "new" / name, content, like=folder / (name if name in old else JSON))
        if _can_link(work):
            _swap_by_links(folder, old, new)
        else:
            _swap_by_moves(folder, old)
    finally:
        finish_or_undo(folder)


def finish_or_undo(folder: Path) -> None:
    """Finish a swap that got past its turning point, and undo one that did not."""
    work = folder / WORK
    if work.is_symlink() or not work.is_dir():
        return
    for path in list(folder.iterdir()):
        if path.is_symlink() and path.readlink() == Path(WORK, "current", path.name):
            if path.exists():
                (work / "current" / path.name).replace(path)
            else:
                path.unlink()
    for path in list((work / ("redo" if (work / "redo").exists() else "undo")).glob("*")):
        path.replace(folder / path.name)
    # Or a kill during the removal could leave `undo` without `redo`, and old files would come back.
    shutil.rmtree(work / "undo", ignore_errors=True)
    shutil.rmtree(work)


def _write_to_disk(path: Path, content: bytes, *, like: Path) -> None:
    """With the group and mode of `like`, if that exists, so that a rebuild lets no one else read."""
    earlier = like.stat() if like.exists() else None
    with open(path, "xb", opener=partial(os.open, mode=0o600 if earlier else 0o666)) as file:
        if earlier and sys.platform != "win32":
            with suppress(OSError):  # as for a group that we are not in, or a disk without modes
                os.fchown(file.fileno(), -1, earlier.st_gid)
            with suppress(OSError):
                os.fchmod(file.fileno(), stat.S_IMODE(earlier.st_mode))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # a full disk may only show here, and must before the old report goes


def _can_link(work: Path) -> bool:
    if sys.platform == "win32":  # which cannot rename over a link to a folder
        return False
    try:
        (work / "current").symlink_to("old")
    except OSError:
        return False
    return True


def _swap_by_links(folder: Path, old: Collection[str], new: Collection[str]) -> None:
    work = folder / WORK

    def point(link: Path, target: Path) -> None:
        (work / "link").symlink_to(target)
        (work / "link").replace(link)

    for name in old:
        _write_to_disk(work / "old" / name, (folder / name).read_bytes(), like=folder / name)
    for name in sorted({*old, *new}):
        point(folder / name, Path(WORK, "current", name))
    point(work / "current", Path("new"))


def _swap_by_moves(folder: Path, old: Collection[str]) -> None:
    """Without links, every old file leaves before a new one arrives: a kill can leave a gap, never a mix."""
    work = folder / WORK
    (work / "undo").mkdir()
    for name in old:
        (folder / name).replace(work / "undo" / name)
    (work / "new").replace(work / "redo")
