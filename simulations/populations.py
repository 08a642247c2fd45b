"""Models whose probabilities are calibrated by construction, to draw test sets from."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from reportgen.arrays import Floats, Integers


@dataclass(frozen=True)
class Population:
    name: str
    shares: tuple[float, ...]
    margin: float
    """How many standard deviations the true class's signal stands out by."""

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Integers, Floats]:
        """The truth, and the logits with a column for each class."""
        truth = rng.choice(len(self.shares), rows, p=self.shares)
        signal = rng.standard_normal((rows, len(self.shares)))
        signal[np.arange(rows), truth] += self.margin
        return truth, self.margin * signal + np.log(self.shares)

    def draw_clustered(
        self, clusters: int, rng: np.random.Generator, *, unequal: bool = False
    ) -> tuple[Integers, Floats, Integers]:
        """The same, and each row's cluster. Its rows share their class and half of their noise."""
        sizes = np.ceil(3 * rng.lognormal(size=clusters)).astype(int) if unequal else np.full(clusters, 4)
        cluster, classes = np.repeat(np.arange(clusters), sizes), len(self.shares)
        truth = rng.choice(classes, clusters, p=self.shares)[cluster]
        return truth, self.logits_of_clusters(truth, cluster, rng), cluster

    def logits_of_clusters(self, truth: Integers, cluster: Integers, rng: np.random.Generator) -> Floats:
        shared = rng.standard_normal((cluster.max() + 1, len(self.shares)))[cluster]
        signal = (shared + rng.standard_normal(shared.shape)) / np.sqrt(2)
        signal[np.arange(len(truth)), truth] += self.margin
        return self.margin * signal + np.log(self.shares)


def probabilities(logits: Floats) -> Floats:
    by_class: Floats = softmax(logits, axis=1)
    return by_class[:, 1] if by_class.shape[1] == 2 else by_class


COMMON = Population("30% positive", (0.7, 0.3), 1.0)
RARE = Population("2% positive", (0.98, 0.02), 1.3)
BALANCED = Population("Balanced", (0.5, 0.5), 1.0)
UNCOMMON = Population("10% positive", (0.9, 0.1), 1.0)
WEAK = Population("Weak", (0.7, 0.3), 0.35)
STRONG = Population("Strong", (0.7, 0.3), 2.0)
TEN = Population("Ten classes", (0.1,) * 10, 2.5)
FOUR = Population("Four classes", (0.4, 0.3, 0.2, 0.1), 2.0)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |")
