"""Time each feature against the plain case, through the API or the command line."""

import argparse
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from inputs import predictions, write_csv
from scipy.special import logit
from timing import measure, print_table

import reportgen

Cases = Iterator[tuple[str, Callable[[], object]]]


def api_cases(rows: int, _: Path) -> Cases:
    random = np.random.default_rng(1)
    plain = predictions(rows, seed=1)
    score = plain["y_score"]
    variants = {
        f"plain, {rows:,} rows": ({}, {}),
        "heavy ties": ({"y_score": score.round(2)}, {}),
        "text labels": ({"y_true": np.where(plain["y_true"], "yes", "no")}, {}),
        "logits": ({"y_score": logit(score.clip(1e-9, 1 - 1e-9))}, {"score_type": "logit"}),
        "weights": ({"w": random.uniform(0.5, 2, rows)}, {"weight": "w"}),
        "40 slices": ({"site": np.char.add("s", random.integers(0, 40, rows).astype(str))}, {"by": "site"}),
        "two models": ({"other": score ** random.uniform(0.7, 1.4, rows)}, {"score": ["y_score", "other"]}),
        "ids": ({"key": random.permutation(rows)}, {"id": "key"}),
        "clusters of five rows": ({"case": random.integers(0, rows // 5, rows)}, {"cluster": "case"}),
        "costs, prevalence, equivocal": ({}, {"cost": "fp=1,fn=5", "prevalence": 0.01, "equivocal": 0.1}),
    }
    for name, (columns, options) in variants.items():
        yield name, partial(reportgen.evaluate, plain.assign(**columns), **options)
    for size, classes in (
        (1000, 2),
        (rows // 10, 2),
        (rows // 5, 10),
        (rows // 50, 100),
        (rows // 500, 1000),
    ):
        yield (
            f"{size:,} rows, {classes:,} classes",
            partial(reportgen.evaluate, predictions(size, classes, 1)),
        )


def cli_cases(rows: int, scratch: Path) -> Cases:
    def command(*arguments: object) -> Callable[[], object]:
        return partial(measure, [Path(sys.executable).with_name("reportgen"), *arguments])

    def build(file: Path) -> Callable[[], object]:
        return command("build", file, "-o", scratch / file.stem, "--format", "html", "--force")

    plain = predictions(rows, seed=1)
    unused = {f"feature_{index}": plain["y_score"].round(2) for index in range(30)}
    write_csv(plain, scratch / "plain.csv")
    yield f"plain CSV, {rows:,} rows", build(scratch / "plain.csv")
    yield "render", command("render", scratch / "plain", "-o", scratch / "again", "--format", "html")
    yield "verify", command("verify", scratch / "plain")
    yield "verify --data", command("verify", scratch / "plain", "--data", scratch / "plain.csv")
    yield "--help", command("--help")
    yield "--version", command("--version")
    plain.to_parquet(scratch / "other.parquet")
    yield "Parquet", build(scratch / "other.parquet")
    tables = {
        "semicolons": lambda: (plain, ";"),
        "30 unused columns": lambda: (plain.assign(**unused), ","),
        f"{rows // 50:,} rows, 100 classes": lambda: (predictions(rows // 50, 100, 1), ","),
        f"{rows // 500:,} rows, 1,000 classes": lambda: (predictions(rows // 500, 1000, 1), ","),
    }
    for name, make in tables.items():
        frame, separator = make()
        write_csv(frame, scratch / "other.csv", separator)
        yield name, build(scratch / "other.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=["api", "cli"])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cases = api_cases if options.way == "api" else cli_cases
    with tempfile.TemporaryDirectory() as scratch:
        seconds = {
            name: statistics.median(timeit.repeat(case, number=1, repeat=options.repeats + 1)[1:])
            for name, case in cases(options.rows, Path(scratch))
        }
    plain = next(iter(seconds.values()))
    rows = [[name, f"{taken:.3f}", f"{taken / plain:.2f}×"] for name, taken in seconds.items()]
    print_table([f"Case ({options.way.upper()})", "Seconds", "÷ plain"], rows)


if __name__ == "__main__":
    main()
