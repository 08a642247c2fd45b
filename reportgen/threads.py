"""Run array work side by side. numpy releases the interpreter lock, so threads are enough."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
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


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's thread, this daemon holds up neither a refusal nor Ctrl-C."""
    pending: Future[Result] = Future()

    def finish() -> None:
        try:
            pending.set_result(work())
        except BaseException as error:
            pending.set_exception(error)

    threading.Thread(target=finish, daemon=True).start()
    return pending


def both(first: Callable[[], Item], second: Callable[[], Result], *, size: int) -> tuple[Item, Result]:
    if size < WORTH_A_THREAD:
        return first(), second()
    pending = in_background(second)
    return first(), pending.result()


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """For imports beside other threads: Python can swallow an interrupt there, and keep its import lock."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, frame: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)
