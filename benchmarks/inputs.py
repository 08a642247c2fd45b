"""Make a synthetic table of predictions with a given number of rows and classes."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.special import expit, softmax


def predictions(rows: int, classes: int = 2, seed: int = 0) -> pd.DataFrame:
    """The truth is drawn from the probabilities, so the model is calibrated and nearly no scores tie."""
    random = np.random.default_rng(seed)
    if classes == 2:
        risk = expit(random.normal(-1.8, 1.7, rows))
        return pd.DataFrame({"y_true": (random.random(rows) < risk).astype(int), "y_score": risk.round(9)})
    logits = random.normal(0, 4, (rows, classes))
    names = np.array([f"c{index}" for index in range(classes)])
    truth = names[(logits + random.gumbel(size=logits.shape)).argmax(axis=1)]
    frame = pd.DataFrame(softmax(logits, axis=1).round(7), columns=[f"prob_{name}" for name in names])
    frame.insert(0, "y_true", truth)
    return frame


def write_csv(frame: pd.DataFrame, path: Path, separator: str = ",") -> None:
    with path.open("wb") as file:
        file.write(separator.join(frame.columns).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(frame), file, options)


if __name__ == "__main__":
    rows, classes, path = sys.argv[1:]
    write_csv(predictions(int(rows), int(classes)), Path(path))
