"""Read the environment variables on which a library would otherwise fail."""

import os
import sys
from contextlib import suppress

from reportgen.errors import InputError, quoted

LAST_SECOND_OF_YEAR_9999 = 253_402_300_799


def pinned_time() -> int | None:
    """The time that https://reproducible-builds.org/specs/source-date-epoch/ pins, if any.

    Call it before SciPy or fontTools is at work: both fail on a value that is no number, even an empty one.
    """
    pinned = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    if not pinned:
        os.environ.pop("SOURCE_DATE_EPOCH", None)
        return None
    if not (pinned.isdecimal() and int(pinned) <= LAST_SECOND_OF_YEAR_9999):
        raise InputError(
            f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {quoted(pinned)}. Correct or unset it."
        )
    return int(pinned)


def import_matplotlib() -> None:
    """Its import fails if MPLBACKEND names a backend that is not installed, as Jupyter's may not be."""
    if "matplotlib" in sys.modules or not (backend := os.environ.pop("MPLBACKEND", None)):
        return
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend  # for the caller's own figures: ours need none
