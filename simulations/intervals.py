"""Prints how often the 95% intervals hold the true value, which a far larger sample stands in for."""

import argparse
from typing import Any

import numpy as np
from populations import COMMON, FOUR, RARE, Population, print_table, probabilities

import reportgen
from reportgen.evaluation import Metrics

TRUTH_ROWS = 3_000_000
KEPT_NEGATIVES = 0.1
MEASURES = (
    "accuracy",
    "recall",
    "precision",
    "f1",
    "kappa",
    "mcc",
    "roc_auc",
    "average_precision",
    "brier",
    "log_loss",
    "calibration_slope",
    "partial_auc",
    "ks",
    "top_decile_lift",
    "brier_skill",
    "temperature",
)


def measured(
    population: Population, rows: int, rng: np.random.Generator, *, downsampled: bool = False
) -> Metrics:
    truth, logits = population.draw(rows, rng)
    columns: dict[str, Any] = {"truth": truth, "score": probabilities(logits)}
    if downsampled:
        kept = (truth == 1) | (rng.random(rows) < KEPT_NEGATIVES)
        columns["weight"] = np.where(truth == 1, 1, 1 / KEPT_NEGATIVES)
        columns = {name: column[kept] for name, column in columns.items()}
    metrics = reportgen.evaluate(**columns).metrics
    return {key: found for key in MEASURES if (found := metrics.get(key) or metrics.get(f"{key}_macro"))}


def coverage(population: Population, rows: int, repeats: int, *, downsampled: bool) -> dict[str, float]:
    rng = np.random.default_rng(2)
    truth = measured(population, TRUTH_ROWS, rng)
    hits: dict[str, list[bool]] = {key: [] for key in truth}
    for _ in range(repeats):
        for key, estimate in measured(population, rows, rng, downsampled=downsampled).items():
            if estimate.low is not None and estimate.high is not None:
                hits[key].append(estimate.low <= (truth[key].value or 0) <= estimate.high)
    return {key: float(np.mean(covered)) for key, covered in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2000)
    repeats = parser.parse_args().repeats
    cases = [(COMMON, 300, False), (RARE, 3000, False), (RARE, 3000, True), (FOUR, 300, False)]
    found = [coverage(population, rows, repeats, downsampled=thinned) for population, rows, thinned in cases]
    print_table(
        [
            "Measure",
            *(f"{each.name}, {rows:,} rows{', weighted' * thinned}" for each, rows, thinned in cases),
        ],
        [
            [f"`{key}`", *(f"{100 * each[key]:.1f}" if key in each else "" for each in found)]
            for key in MEASURES
        ],
    )


if __name__ == "__main__":
    main()
