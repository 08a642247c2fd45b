"""Prints how often the 95% intervals hold the true value, which a far larger sample stands in for."""

import argparse
from typing import Any, Literal, NamedTuple

import numpy as np
from populations import (
    BALANCED,
    COMMON,
    FOUR,
    RARE,
    STRONG,
    TEN,
    UNCOMMON,
    WEAK,
    Population,
    print_table,
    probabilities,
)

import reportgen
from reportgen.evaluation import Metrics

TRUTH_SCORES = 6_000_000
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


class Case(NamedTuple):
    population: Population
    rows: int = 300
    weights: Literal["lognormal", "downsampled"] | None = None

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.population.name, f"{self.rows:,} rows", self.weights]))


CASES = (
    *(Case(population) for population in (COMMON, BALANCED, UNCOMMON, WEAK, STRONG)),
    Case(COMMON, weights="lognormal"),
    Case(RARE, 3000),
    Case(RARE, 3000, "downsampled"),
    Case(FOUR),
    Case(TEN),
)


def measured(case: Case, rng: np.random.Generator) -> Metrics:
    truth, logits = case.population.draw(case.rows, rng)
    columns: dict[str, Any] = {"truth": truth, "score": probabilities(logits)}
    if case.weights == "lognormal":
        columns["weight"] = rng.lognormal(size=case.rows)
    elif case.weights == "downsampled":
        kept = (truth == 1) | (rng.random(case.rows) < KEPT_NEGATIVES)
        columns["weight"] = np.where(truth == 1, 1, 1 / KEPT_NEGATIVES)
        columns = {name: column[kept] for name, column in columns.items()}
    metrics = reportgen.evaluate(**columns).metrics
    return {key: found for key in MEASURES if (found := metrics.get(key) or metrics.get(f"{key}_macro"))}


def coverage(case: Case, repeats: int) -> dict[str, float]:
    rng = np.random.default_rng(2)
    truth = measured(Case(case.population, TRUTH_SCORES // len(case.population.shares)), rng)
    hits: dict[str, list[bool]] = {key: [] for key in truth}
    for _ in range(repeats):
        for key, estimate in measured(case, rng).items():
            if estimate.low is not None and estimate.high is not None:
                hits[key].append(estimate.low <= (truth[key].value or 0) <= estimate.high)
    return {key: float(np.mean(covered)) for key, covered in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    repeats = parser.parse_args().repeats
    found = [coverage(case, repeats) for case in CASES]
    print_table(
        ["Measure", *(case.title for case in CASES)],
        [
            [f"`{key}`", *(f"{100 * each[key]:.1f}" if key in each else "" for each in found)]
            for key in MEASURES
        ],
    )


if __name__ == "__main__":
    main()
