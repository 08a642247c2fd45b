"""Hash a file's bytes, or the values that were used, with SHA-256."""

import hashlib
import json
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from reportgen.load.decode.codes import code_type
from reportgen.load.labels import loose
from reportgen.predictions import Predictions
from reportgen.threads import in_background


def hash_in_background(contents: list[Path | bytes]) -> Future[list[str]]:
    return in_background(lambda: [_sha256(content) for content in contents])


def _sha256(content: Path | bytes) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_hash(predictions: Predictions) -> str:
    """The same for the same values, whatever the container, column names and storage types."""
    problem = predictions.problem
    small = code_type(len(problem.classes))
    arrays = [predictions.truth.astype(small, copy=False), predictions.weight, predictions.count]
    for outputs in predictions.outputs:
        arrays += [outputs.scores, None if outputs.predicted is None else outputs.predicted.astype(small)]
    for slicing, positions in zip(problem.slicings, predictions.slices, strict=True):
        arrays.append(positions.astype(code_type(len(slicing.values)), copy=False))
    if predictions.clusters is not None:
        arrays.append(predictions.clusters.astype(np.int32, copy=False))
    layout: dict[str, object] = {
        "classes": [loose(name) for name in problem.classes],
        "slices": [[loose(value) for value in slicing.values] for slicing in problem.slicings],
        "shapes": [None if array is None else array.shape for array in arrays],
    }
    # Of two classes, no answer looks just like the wrong one.
    wrong: list[list[float]] = [
        each.coverage.counted_wrong.tolist() if each.coverage else [] for each in predictions.outputs
    ]
    if any(map(any, wrong)):
        layout["unanswered"] = wrong
    digest = hashlib.sha256(json.dumps(layout).encode())
    for array in arrays:
        if array is not None:
            digest.update(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data)
    return digest.hexdigest()
