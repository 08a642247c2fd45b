"""Store small reports of the installed reportgen, each with its data, in a folder named after its version.

Run it once for each release, with the released code. It never replaces a report that is there.
Each archive holds `data`, `report`, and in arguments.json what followed `reportgen build`.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

ROWS = 240
ANIMALS = np.array(["cat", "dog", "fox"])


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def patients(rng, *, centre=-0.8):
    risk = rng.normal(centre, 1.6, ROWS)
    return pd.DataFrame(
        {
            "y_true": np.where(rng.random(ROWS) < sigmoid(risk), "yes", "no"),
            "y_score": sigmoid(risk).round(2).clip(0.01, 0.99),
        }
    )


def challenged(rng):
    table = patients(rng).rename(columns={"y_score": "new"})
    table["old"] = sigmoid(2 * np.log(table.new / (1 - table.new)) + rng.normal(0, 3, ROWS)).round(2)
    table["coin"] = rng.random(ROWS).round(2)
    return table.assign(site=rng.choice(["north", "south"], ROWS), age=rng.integers(20, 90, ROWS))


def animals(rng):
    truth = rng.choice(3, ROWS, p=[0.5, 0.3, 0.2])
    odds = np.exp(rng.normal(0, 1, (ROWS, 3)) + 1.5 * np.eye(3)[truth])
    scores = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=[f"prob_{a}" for a in ANIMALS])
    return scores.round(3).assign(y_true=ANIMALS[truth], site=rng.choice(["north", "south"], ROWS))


def replies(rng):
    truth = rng.choice(ANIMALS, ROWS)
    given = np.where(rng.random(ROWS) < 0.7, truth, rng.choice([*ANIMALS, "", "unsure"], ROWS))
    return pd.DataFrame({"y_true": truth, "y_pred": given})


def two_class_replies(rng):
    table = patients(rng)
    given = np.where(table.y_score > 0.4, "yes", "no")
    odd = rng.choice(["maybe", ""], ROWS)
    return table[["y_true"]].assign(y_pred=np.where(rng.random(ROWS) < 0.1, odd, given))


def confident(rng):
    table = animals(rng)
    scores = table.filter(like="prob_").to_numpy()
    return pd.DataFrame(
        {"y_true": table.y_true, "y_pred": ANIMALS[scores.argmax(axis=1)], "confidence": scores.max(axis=1)}
    ).assign(w=rng.integers(1, 6, ROWS))


def unscored(rng):
    table = patients(rng)
    return table.assign(y_score=table.y_score.mask((table.y_true == "yes") & (table.y_score < 0.3)))


def heavy_tailed(rng):
    """A few logits lie far from the rest, and one of them is wrong."""
    logits, truth = rng.normal(-4, 1, 200), (rng.random(200) < 0.03).astype(int)
    logits[:2], truth[:2] = rng.normal(8, 3, 2), (0, 1)
    return pd.DataFrame({"y_true": truth, "logit": logits.round(2)})


def labelled_apart(rng):
    table = patients(rng).assign(key=np.arange(ROWS))
    prices = pd.DataFrame({"predicted": ["yes", "no"], "truth": ["no", "yes"], "cost": [1, 4]})
    return {
        "p.csv": table[["key", "y_score"]][3:],
        "truth.csv": table[["key", "y_true"]],
        "costs.csv": prices,
    }


def visits(rng):
    return patients(rng).assign(visit=np.arange(ROWS) // 2, patient_id=np.arange(ROWS) // 4)


def guessed_positive(rng):
    table = patients(rng)
    names = {True: "fraud", False: "honest"}
    return pd.DataFrame(
        {"y_true": (table.y_true == "yes").map(names), "y_pred": (table.y_score > 0.5).map(names)}
    )


# By name: the data, and the flags.
CASES = {
    "two-models": (
        challenged,
        "--score old --score new --by site --by age --threshold 0.3 --cost fp=1,fn=4 "
        "--require roc_auc.low>=0.6 --require recall[yes]>=0.99 --title Renewal --meta owner=Risk",
    ),
    "three-models": (challenged, "--score old --score coin --score new --equivocal 0.1"),
    "multiclass": (animals, "--by site --require recall[fox]>=0.3"),
    "labels-alone": (replies, "--require accuracy>=0.7"),
    "two-class-labels": (two_class_replies, ""),
    "guessed-positive": (guessed_positive, ""),
    "confidence": (confident, "--weight w"),
    "prevalence": (patients, "--prevalence 0.02 --cost fp=1,fn=20"),
    "weights": (
        lambda rng: challenged(rng).assign(w=rng.choice([1, 2.5, 8], ROWS)),
        "--score old --score new --weight w --by site --require calibration_slope.low>=0.5",
    ),
    "repeated-ids": (visits, "--id visit"),
    "unnamed-ids": (lambda rng: visits(rng).rename(columns={"visit": "id"}), ""),
    "clusters": (visits, "--cluster patient_id --require recall[*].low>=0.3"),
    "primary": (challenged, "--score old --score new --primary log_loss"),
    "skipped": (replies, "--unanswered skip --require coverage>=0.8"),
    "unscored": (unscored, "--require recall>=0.6"),
    "heavy-tailed": (heavy_tailed, ""),
    "labels-file": (labelled_apart, "--id key --labels truth.csv --costs costs.csv"),
    "lone-pdf": (lambda rng: patients(rng, centre=-4.5), ""),
    "frame": (patients, None),
    "duckdb": (challenged, "--score old --score new --by site --engine duckdb"),
}


def without_owner(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def store(name, work, archive):
    make, flags = CASES[name]
    made = make(np.random.default_rng(0))
    (work / "data").mkdir()
    if flags is None:
        made.to_parquet(work / "data" / "p.parquet")
        reportgen.evaluate(made).save(work / "report", format="json")
    else:
        for file, table in (made if isinstance(made, dict) else {"p.csv": made}).items():
            table.to_csv(work / "data" / file, index=False)
        arguments = ["p.csv", *shlex.split(flags)]
        (work / "arguments.json").write_text(json.dumps(arguments))
        output = ["-o", "../report", "--format", "pdf" if name == "lone-pdf" else "json"]
        command = [sys.executable, "-m", "reportgen", "build", *arguments, *output]
        assert subprocess.run(command, cwd=work / "data", stdout=subprocess.DEVNULL).returncode in (0, 1)
    if name == "lone-pdf":
        (work / "report" / "report.pdf").rename(work / "report.pdf")
        shutil.rmtree(work / "report")
    with tarfile.open(archive, "x:xz") as packed:
        for path in sorted(work.iterdir()):
            packed.add(path, path.name, filter=without_owner)


if __name__ == "__main__":
    folder = Path(__file__).with_name(reportgen.__version__)
    folder.mkdir(exist_ok=True)
    for name in CASES:
        if not (archive := folder / f"{name}.tar.xz").exists():
            with tempfile.TemporaryDirectory() as work:
                store(name, Path(work), archive)
