"""Import matplotlib whatever backend the environment names."""

import os
import sys
from contextlib import suppress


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
