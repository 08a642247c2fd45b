"""Print how often each test-based finding is raised on a sound model, and on one with its fault planted."""

import argparse
from collections import Counter
from typing import Any

import numpy as np
from populations import COMMON, FOUR, RARE, Population, print_table, probabilities

import reportgen

SLICES = 6
RULES = (
    "accuracy_not_above_baseline",
    "scores_inverted",
    "too_good",
    "miscalibrated",
    "better_threshold",
    "confused_classes",
    "slice_underperforms",
    "slice_disparity",
    "skill_between_slices",
    "models_differ",
)


def clustered(clusters: int, rng: np.random.Generator) -> dict[str, Any]:
    """Two equally good models of unequal clusters, each of which lies in one slice drawn at random."""
    truth, logits, cluster = COMMON.draw_clustered(clusters, rng, unequal=True)
    twin = COMMON.logits_of_clusters(truth, cluster, rng)
    return {
        "truth": truth,
        "score": {"first": probabilities(logits), "twin": probabilities(twin)},
        "by": rng.integers(SLICES, size=clusters)[cluster],
        "cluster": cluster,
    }


def sound(population: Population, rows: int, rng: np.random.Generator, *, weighted: bool) -> dict[str, Any]:
    """Two equally good models, and slices drawn at random."""
    truth, logits = population.draw(rows, rng)
    twin = logits.copy()
    for label in range(len(population.shares)):
        twin[truth == label] = rng.permutation(logits[truth == label])
    return {
        "truth": truth,
        "score": {"first": probabilities(logits), "twin": probabilities(twin)},
        "by": rng.integers(SLICES, size=rows),
        "weight": rng.lognormal(size=rows) if weighted else None,
    }


def planted(rule: str, rows: int, rng: np.random.Generator) -> dict[str, Any]:
    truth, logits = (FOUR if rule == "confused_classes" else COMMON).draw(rows, rng)
    scores, group, chance = probabilities(logits), rng.integers(SLICES, size=rows), rng.random(rows)
    shuffled, site = rng.permutation(scores), rng.binomial(SLICES - 1, np.where(truth == 1, 0.65, 0.35))
    if rule == "confused_classes":
        return {"truth": truth, "pred": np.where((truth == 1) & (chance < 0.3), 2, logits.argmax(axis=1))}
    faults: dict[str, dict[str, Any]] = {
        "accuracy_not_above_baseline": {"score": shuffled},
        "scores_inverted": {"score": 1 - scores},
        "too_good": {"score": 0.5 * scores + 0.5 * truth},
        "miscalibrated": {"score": probabilities(1.5 * logits)},
        "better_threshold": {"score": probabilities(logits - [0, 2.5])},
        "slice_underperforms": {"score": np.where(group == 0, shuffled, scores), "by": group},
        "slice_disparity": {"score": scores, "pred": scores > np.where(group == 0, 0.15, 0.5), "by": group},
        "skill_between_slices": {"score": 0.1 * shuffled + 0.8 * site / (SLICES - 1), "by": site},
        "models_differ": {"score": {"first": scores, "noisy": np.where(chance < 0.2, shuffled, scores)}},
    }
    return {"truth": truth, **faults[rule]}


def raised(options: dict[str, Any]) -> list[str]:
    return [finding.rule for finding in reportgen.evaluate(**options).findings if finding.status == "raised"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=400, help="at 1,000 rows")
    parser.add_argument("--large-repeats", type=int, default=20, help="at 500,000 rows")
    arguments = parser.parse_args()
    repeats = arguments.repeats
    cases = [
        *((population, 1000, repeats, False) for population in (COMMON, RARE, FOUR)),
        (COMMON, 1000, repeats, True),
        *((population, 500_000, arguments.large_repeats, False) for population in (COMMON, RARE, FOUR)),
    ]
    rng = np.random.default_rng(3)
    header, columns = ["Rule"], []
    for population, rows, times, weighted in cases:
        if times:
            samples = (sound(population, rows, rng, weighted=weighted) for _ in range(times))
            alarms = Counter(rule for sample in samples for rule in raised(sample))
            header.append(f"{population.name}, {rows:,} rows{', weighted' * weighted}")
            columns.append([alarms[rule] / times for rule in RULES])
    alarms = Counter(rule for _ in range(repeats) for rule in raised(clustered(300, rng)))
    header.append(f"{COMMON.name}, 300 unequal clusters")
    columns.append([alarms[rule] / repeats for rule in RULES])
    header.append("Fault planted, 1,000 rows")
    columns.append(
        [
            float(np.mean([rule in raised(planted(rule, 1000, rng)) for _ in range(repeats // 5)]))
            for rule in RULES
        ]
    )
    print_table(
        header,
        [
            [f"`{rule}`", *(f"{100 * share:.1f}" for share in shares)]
            for rule, *shares in zip(RULES, *columns, strict=True)
        ],
    )


if __name__ == "__main__":
    main()
