"""Measure the wall time and peak memory of a command and all its child processes."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

SAMPLING_SECONDS = 0.1
BYTES_PER_MAXRSS = 1 if sys.platform == "darwin" else 1024
# Every side runs from compiled bytecode, as it does once installed.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Usage(NamedTuple):
    seconds: float
    megabytes: float


class CommandError(Exception):
    pass


def measure(command: Sequence[object]) -> Usage:
    """Memory is the larger of the kernel's peak for one process and the sampled sum over all of them."""
    sums = [0]
    ended = threading.Event()

    def sample(root: psutil.Process) -> None:
        while not ended.wait(SAMPLING_SECONDS):
            with suppress(psutil.Error):
                sums.append(sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))

    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=ENVIRONMENT)
        threading.Thread(target=sample, args=[psutil.Process(process.pid)], daemon=True).start()
        _, status, resources = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise CommandError(
                f"exit status {process.returncode}: {log.read()[-500:].decode(errors='replace')}"
            )
    return Usage(seconds, max(*sums, resources.ru_maxrss * BYTES_PER_MAXRSS) / 1e6)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print()
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(cells), "|", flush=True)
