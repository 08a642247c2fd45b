"""Print how often the findings on samples are raised, where nothing has changed and where something has."""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from populations import COMMON, FOUR, RARE, Population, print_table, probabilities

import reportgen

RULES = ("overfitted", "performance_dropped", "scores_shifted")
Columns = dict[str, Any]
Draw = Callable[[np.random.Generator], Columns]


def drawn(
    population: Population, rows: int, *, trained_on: Population | None = None, shift: float = 0
) -> Draw:
    """`trained_on` gives the class shares that the model expects, and `shift` is added to its log odds."""

    def draw(rng: np.random.Generator) -> Columns:
        truth, logits = population.draw(rows, rng)
        logits += np.log((trained_on or population).shares) - np.log(population.shares)
        logits[:, 1] += shift
        return {"truth": truth, "score": probabilities(logits)}

    return draw


def weighted(rng: np.random.Generator) -> Columns:
    return drawn(COMMON, 1000)(rng) | {"weight": rng.lognormal(size=1000)}


def clustered(rng: np.random.Generator) -> Columns:
    truth, logits, cluster = COMMON.draw_clustered(300, rng, unequal=True)
    return {"truth": truth, "score": probabilities(logits), "cluster": cluster + rng.integers(2**40)}


def shares(population: Population, *values: float) -> Population:
    return replace(population, shares=values)


# How the training and validation samples are drawn, and how the judged one is.
CASES: dict[str, tuple[Draw, Draw]] = {
    "No change: 30% positive, 1,000 rows": (drawn(COMMON, 1000),) * 2,
    "… 100 rows": (drawn(COMMON, 100),) * 2,
    "… weighted": (weighted, weighted),
    "… 300 unequal clusters": (clustered, clustered),
    "No change: 2% positive, 1,000 rows": (drawn(RARE, 1000),) * 2,
    "No change: four classes, 1,000 rows": (drawn(FOUR, 1000),) * 2,
    "Positives go from 30% to 34%, 2,000 rows": (
        drawn(COMMON, 2000),
        drawn(shares(COMMON, 0.66, 0.34), 2000, trained_on=COMMON),
    ),
    "… to 10%, with probabilities that follow": (drawn(COMMON, 2000), drawn(shares(COMMON, 0.9, 0.1), 2000)),
    "The shares of four classes are reversed, 2,000 rows": (
        drawn(FOUR, 2000),
        drawn(shares(FOUR, 0.1, 0.2, 0.3, 0.4), 2000, trained_on=FOUR),
    ),
    "AUC falls from 0.84 to 0.79, 1,000 rows": (
        drawn(COMMON, 1000),
        drawn(replace(COMMON, margin=0.8), 1000),
    ),
    "… 4,000 rows": (drawn(COMMON, 4000), drawn(replace(COMMON, margin=0.8), 4000)),
    "The log odds rise by 1, 1,000 rows": (drawn(COMMON, 1000), drawn(COMMON, 1000, shift=1)),
}


def raised(before: Draw, now: Draw, rng: np.random.Generator) -> list[str]:
    samples = {"train": before(rng), "validation": before(rng), "test": now(rng)}
    columns = {key: np.concatenate([each[key] for each in samples.values()]) for key in samples["test"]}
    table = {"split": np.repeat(list(samples), [len(each["truth"]) for each in samples.values()])}
    findings = reportgen.evaluate(table, **columns).findings
    return [each.rule for each in findings if each.status == "raised" and each.rule in RULES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    repeats, rng, rows = parser.parse_args().repeats, np.random.default_rng(5), []
    for title, draws in CASES.items():
        alarms = Counter(rule for _ in range(repeats) for rule in raised(*draws, rng))
        rows.append([title, *(f"{100 * alarms[rule] / repeats:.1f}" for rule in RULES)])
    print_table(["Case", *(f"`{rule}`" for rule in RULES)], rows)


if __name__ == "__main__":
    main()
