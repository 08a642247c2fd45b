"""Runs array work side by side. numpy releases the interpreter lock, so threads are enough."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_A_THREAD = 40_000
MOST_THREADS = 8


def each(work: Callable[[Item], Result], items: Iterable[Item], *, size: int) -> list[Result]:
    """`work` of each item, in order. `size` is about how many numbers one item goes through."""
    if size < WORTH_A_THREAD:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the queue


def both(first: Callable[[], Item], second: Callable[[], Result], *, size: int) -> tuple[Item, Result]:
    if size < WORTH_A_THREAD:
        return first(), second()
    pool = ThreadPoolExecutor(1)
    try:
        pending = pool.submit(second)
        return first(), pending.result()
    finally:
        pool.shutdown(wait=False)
