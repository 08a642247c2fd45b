"""Refuse an input that would not fit in the memory of this machine."""

import os
import re
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError

# Peak use of a whole run, which sorts and tallies the scores after they are read.
BYTES_PER_ROW = 40
BYTES_PER_NUMBER = 24

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_memory() -> int | None:
    """Null where the system does not say."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError):
        limits += [
            int(kb) * 1024 for kb in re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())
        ]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits, default=None)


def check_fits(name: str, needed: int, *, packed: bool = False) -> None:
    available = available_memory()
    if available is not None and needed > available:
        fix = "Unpack it and count it" if packed else "Count it"
        raise InputError(
            f"{name} needs about {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is free. "
            f"{fix} out of memory with --engine duckdb, or on a cluster with --engine spark."
        )


def check_rows_fit(name: str, rows: int, numbers: int) -> None:
    check_fits(name, rows * (BYTES_PER_ROW + BYTES_PER_NUMBER * numbers))
