"""Print how intervals and answers fare when a rule chooses the threshold on the rows that judge it."""

import argparse
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from populations import COMMON, UNCOMMON, Population, print_table
from scipy.special import ndtr

import reportgen
from reportgen.arrays import Floats

RULES = ("fpr=0.05", "recall=0.8", "precision=0.5", "flagged=0.1", "cost", "f1", "youden")
MISS = 4
"""What a miss costs, in false alarms."""


class Case(NamedTuple):
    population: Population
    size: int
    design: str = "rows"

    @property
    def title(self) -> str:
        return f"{self.population.name}, {self.size:,} {self.design}"

    def draw(self, rng: np.random.Generator) -> dict[str, Any]:
        """Two equally good models, which share half of their noise."""
        clustered = self.design == "unequal clusters"
        sizes = np.ceil(3 * rng.lognormal(size=self.size)).astype(int) if clustered else 1
        cluster = np.repeat(np.arange(self.size), sizes)
        truth = rng.choice(2, self.size, p=self.population.shares)[cluster]
        noise = (rng.standard_normal((3, self.size))[:, cluster] + rng.standard_normal((3, len(truth)))) / 2
        first, twin = noise[0] + noise[1:] + truth * _gap(self.population)
        return {
            "truth": truth,
            "score": {"first": first, "twin": twin},
            "cluster": cluster if clustered else None,
            "weight": rng.lognormal(sigma=0.7, size=len(truth)) if self.design == "weighted rows" else None,
        }


CASES = (
    Case(COMMON, 300),
    Case(UNCOMMON, 3000),
    Case(COMMON, 1000, "weighted rows"),
    Case(COMMON, 200, "unequal clusters"),
)


def _gap(population: Population) -> float:
    """Between the two classes' mean scores, in standard deviations."""
    return population.margin * 2**0.5


def true_values(population: Population, thresholds: Floats) -> dict[str, Floats]:
    negatives, positives = population.shares
    recall, fpr = ndtr(_gap(population) - thresholds), ndtr(-thresholds)
    tp, fp = positives * recall, negatives * fpr
    return {
        "recall": recall,
        "fpr": fpr,
        "precision": tp / (tp + fp),
        "detection_prevalence": tp + fp,
        "f1": 2 * tp / (tp + fp + positives),
        "youden_j": recall - fpr,
        "accuracy": tp + negatives - fp,
        "expected_cost": fp + MISS * (positives - tp),
    }


def operating_point(population: Population, rule: str) -> dict[str, float]:
    values = true_values(population, np.linspace(-4, 6, 100_001))
    kind, _, target = rule.partition("=")
    if target:
        loss = abs(values["detection_prevalence" if kind == "flagged" else kind] - float(target))
    else:
        loss = {"cost": values["expected_cost"], "f1": -values["f1"], "youden": -values["youden_j"]}[kind]
    return {key: float(column[loss.argmin()]) for key, column in values.items()}


def shares(case: Case, rule: str, repeats: int) -> dict[tuple[str, str], float]:
    """How often each measure's interval holds each kind of truth, and how often equal models earn a yes."""
    rng, ideal, seen = np.random.default_rng(5), operating_point(case.population, rule), defaultdict(list)
    # Without costs, the measure that the rule holds or seeks decides: the hardest test of the allowance.
    primary = {"f1": "f1", "youden": "youden_j"}.get(rule)
    cost = f"fp=1,fn={MISS}" if rule == "cost" else None
    for _ in range(repeats):
        try:
            report = reportgen.evaluate(
                **case.draw(rng), score_type="raw", threshold=rule, cost=cost, primary=primary
            ).evaluation
        except reportgen.InputError:  # no threshold reaches that precision
            continue
        for model in report.models:
            for key, reached in true_values(case.population, np.array(model.threshold)).items():
                if (found := model.metrics.get(key)) and found.low is not None and found.high is not None:
                    seen["point", key].append(found.low <= ideal[key] <= found.high)
                    seen["new rows", key].append(found.low <= reached <= found.high)
        change = report.comparisons[0]
        seen["change", ""].append(change.low is None or change.high is None or change.low <= 0 <= change.high)
        seen["yes", ""].append(any(each.key == "replace" and each.tone == "good" for each in report.answers))
    return {place: float(np.mean(held)) for place, held in seen.items()}


def tuned_tones(rule: str, repeats: int, *, gain: float) -> list[str]:
    """The answers on replacing, with thresholds from a small sample. `gain` is the challenger's lead."""
    rng = np.random.default_rng(6)

    def table(rows: int) -> pa.Table:
        drawn = Case(COMMON, rows).draw(rng)
        truth, scores = drawn["truth"], drawn["score"]
        return pa.table({"y": truth, "old": scores["first"], "new": scores["twin"] + gain * truth})

    options: dict[str, Any] = {"truth": "y", "score": ["old", "new"], "score_type": "raw", "threshold": rule}
    reports = (
        reportgen.evaluate(table(3000), sample={"tuning": table(1000)}, tune_on="tuning", **options)
        for _ in range(repeats)
    )
    return [each.tone for report in reports for each in report.evaluation.answers if each.key == "replace"]


def summary(found: dict[tuple[str, str], float], kind: str) -> str:
    values = sorted(100 * share for (own, _), share in found.items() if own == kind)
    return f"{values[0]:.0f}–{values[-1]:.0f}" if values[1:] else f"{values[0]:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    repeats = parser.parse_args().repeats
    rows = []
    for case in CASES:
        for rule in RULES:
            found = shares(case, rule, repeats)
            cells = [summary(found, kind) for kind in ("point", "new rows", "change", "yes")]
            rows.append([case.title, f"`{rule}`", *cells])
    print_table(["Test set", "Rule", "At the true point", "On new rows", "Paired", "False “Yes”"], rows)
    rows = []
    for rule in RULES[:2]:
        equal, better = (tuned_tones(rule, repeats, gain=gain) for gain in (0, 0.4))
        counts = equal.count("good"), equal.count("bad"), better.count("good")
        rows.append([f"`{rule}`", *(f"{100 * count / repeats:.1f}" for count in counts)])
    print()
    print_table(["Rule, with --tune-on", "False “Yes”", "False “No”", "“Yes” for a better model"], rows)


if __name__ == "__main__":
    main()
