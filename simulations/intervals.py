"""Print how often the 95% intervals hold the true value, which a far larger sample stands in for."""

import argparse
from functools import cache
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
    size: int = 300
    """In rows, or in clusters."""
    design: Literal["lognormal", "downsampled", "equal clusters", "unequal clusters"] | None = None

    @property
    def is_clustered(self) -> bool:
        return self.design in ("equal clusters", "unequal clusters")

    @property
    def title(self) -> str:
        if self.is_clustered:
            return f"{self.population.name}, {self.size} {self.design}"
        return ", ".join(filter(None, [self.population.name, f"{self.size:,} rows", self.design]))


TABLES = {
    "independent": (
        *(Case(population) for population in (COMMON, BALANCED, UNCOMMON, WEAK, STRONG)),
        Case(COMMON, design="lognormal"),
        Case(RARE, 3000),
        Case(RARE, 3000, "downsampled"),
        Case(FOUR),
        Case(TEN),
    ),
    "clustered": (
        *(
            Case(COMMON, size, design)
            for design in ("equal clusters", "unequal clusters")
            for size in (30, 100, 500)
        ),
        Case(FOUR, 100, "equal clusters"),
        Case(FOUR, 500, "unequal clusters"),
    ),
}


def measured(case: Case, rng: np.random.Generator) -> Metrics:
    columns: dict[str, Any] = {}
    if case.is_clustered:
        unequal = case.design == "unequal clusters"
        truth, logits, columns["cluster"] = case.population.draw_clustered(case.size, rng, unequal=unequal)
    else:
        truth, logits = case.population.draw(case.size, rng)
    columns |= {"truth": truth, "score": probabilities(logits)}
    if case.design == "lognormal":
        columns["weight"] = rng.lognormal(size=case.size)
    elif case.design == "downsampled":
        kept = (truth == 1) | (rng.random(case.size) < KEPT_NEGATIVES)
        columns["weight"] = np.where(truth == 1, 1, 1 / KEPT_NEGATIVES)
        columns = {name: column[kept] for name, column in columns.items()}
    metrics = reportgen.evaluate(**columns).metrics
    return {key: found for key in MEASURES if (found := metrics.get(key) or metrics.get(f"{key}_macro"))}


@cache
def true_values(population: Population, scores: int) -> dict[str, float | None]:
    vast = measured(Case(population, scores // len(population.shares)), np.random.default_rng(1))
    return {key: estimate.value for key, estimate in vast.items()}


def coverage(case: Case, repeats: int, *, true_scores: int = TRUTH_SCORES) -> dict[str, float]:
    """Among the samples that give an interval."""
    rng, truth = np.random.default_rng(2), true_values(case.population, true_scores)
    hits: dict[str, list[bool]] = {key: [] for key in truth}
    for _ in range(repeats):
        for key, estimate in measured(case, rng).items():
            if estimate.low is not None and estimate.high is not None:
                hits[key].append(estimate.low <= truth[key] <= estimate.high)
    return {key: float(np.mean(covered)) for key, covered in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--repeats", type=int, default=1000)
    arguments = parser.parse_args()
    cases = TABLES[arguments.table]
    found = [coverage(case, arguments.repeats) for case in cases]
    print_table(
        ["Measure", *(case.title for case in cases)],
        [
            [f"`{key}`", *(f"{100 * each[key]:.1f}" if key in each else "" for each in found)]
            for key in MEASURES
        ],
    )


if __name__ == "__main__":
    main()
