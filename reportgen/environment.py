"""Read the time that the environment pins, for builds that repeat byte for byte."""

import os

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
