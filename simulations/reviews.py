"""Print how often page one gives the right answer in reviews whose right answer is known."""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from populations import COMMON, FOUR, RARE, Population, print_table, probabilities
from scipy.special import expit, logit, softmax

from reportgen import Report, evaluate
from reportgen.arrays import Floats, Integers


class Review(NamedTuple):
    title: str
    wanted: str
    is_right: Callable[[Generator], bool]


REVIEWS: list[Review] = []


def review(title: str, wanted: str) -> Callable[[Callable[[Generator], bool]], None]:
    return lambda is_right: REVIEWS.append(Review(title, wanted, is_right))


def tone(report: Report, key: str, model: str | None = None) -> str:
    return next(
        each.tone for each in report.answers if (each.key, each.model) == (key, model or report.candidate)
    )


def raised(report: Report) -> dict[str, bool]:
    """Whether each raised finding is serious."""
    return {each.rule: each.serious for each in report.findings if each.status == "raised"}


def sound(population: Population, rows: int, rng: Generator) -> tuple[Integers, Floats]:
    truth, logits = population.draw(rows, rng)
    return truth, probabilities(logits)


def outcomes(risk: Floats, rng: Generator) -> Integers:
    return (rng.random(len(risk)) < risk).astype(int)


def models(
    rows: int, rng: Generator, share: float = 0.25, **separations: float
) -> tuple[Integers, dict[str, Floats]]:
    """Calibrated models whose errors are three quarters the same."""
    truth, common = outcomes(np.full(rows, share), rng), rng.normal(size=rows)
    noises = {name: (3**0.5 * common + rng.normal(size=rows)) / 2 for name in separations}
    return truth, {
        name: expit(logit(share) + d * (d * (truth - 0.5) + noises[name])) for name, d in separations.items()
    }


@review("A calibrated challenger with an AUC of 0.86 against 0.80, 4,000 rows", "Replace: green")
def _(rng: Generator) -> bool:
    truth, scores = models(4000, rng, old=1.2, new=1.55)
    return tone(evaluate(truth=truth, score=scores, by=rng.integers(4, size=4000)), "replace") == "good"


@review("Eight challengers as good as the baseline, 800 rows", "Replace: not green")
def _(rng: Generator) -> bool:
    truth, scores = models(800, rng, **{f"run {at}": 1.3 for at in range(9)})
    return tone(evaluate(truth=truth, score=scores), "replace") != "good"


@review("A better ranker whose scores seldom reach the threshold", "Replace: not green")
def _(rng: Generator) -> bool:
    truth, scores = models(4000, rng, old=1.2, new=1.55)
    scores["new"] = expit(logit(scores["new"]) - 2)
    return tone(evaluate(truth=truth, score=scores, threshold=0.25), "replace") != "good"


@review("A better ranker that is at chance for one row in twelve", "Replace: not green")
def _(rng: Generator) -> bool:
    truth, scores = models(6000, rng, old=1.2, new=1.8)
    group = rng.integers(12, size=6000) == 0
    scores["new"][group] = rng.permutation(scores["new"][group])
    return tone(evaluate(truth=truth, score=scores, by=group), "replace") != "good"


@review("A better ranker whose decisions cost more", "Replace: not green")
def _(rng: Generator) -> bool:
    truth, scores = models(4000, rng, old=1.2, new=1.55)
    scores["new"] = expit(logit(scores["new"]) - 1.5)
    return tone(evaluate(truth=truth, score=scores, threshold=1 / 7, cost="fp=1,fn=6"), "replace") != "good"


@review("Less accurate labels that cost far less", "Replace: green")
def _(rng: Generator) -> bool:
    truth, risk = sound(COMMON, 3000, rng)
    labels = {"old": risk > 0.5, "new": risk > 1 / 9}
    return tone(evaluate(truth=truth, pred=labels, cost="fp=1,fn=8"), "replace") == "good"


@review("A worse model that leaves its hardest 12% unscored", "Replace: not green; the gate fails")
def _(rng: Generator) -> bool:
    truth, scores = models(3000, rng, old=1.4, new=1.3)
    error = abs(scores["new"] - truth)
    scores["new"][error > np.quantile(error, 0.88)] = np.nan
    report = evaluate(truth=truth, score=scores, require="roc_auc>=0.85")
    return tone(report, "replace") != "good" and not report.passed


@review("Equal models on 200 clusters of unequal size, in four slices", "Not green; nothing serious")
def _(rng: Generator) -> bool:
    truth, logits, cluster = COMMON.draw_clustered(200, rng, unequal=True)
    shifts = [rng.normal(0, 0.3, (200, 2))[cluster] for _ in range(2)]
    scores = {name: probabilities(logits + shift) for name, shift in zip(("old", "new"), shifts, strict=True)}
    report = evaluate(truth=truth, score=scores, cluster=cluster, by=cluster % 4)
    return tone(report, "replace") != "good" and not raised(report).get("slice_underperforms")


@review("True probabilities, 4,000 rows in four slices", "Believable: green")
def _(rng: Generator) -> bool:
    truth, risk = sound(COMMON, 4000, rng)
    return tone(evaluate(truth=truth, score=risk, by=rng.integers(4, size=4000)), "calibration") == "good"


@review("True probabilities of four classes, 8,000 rows", "Believable: green")
def _(rng: Generator) -> bool:
    truth, risk = sound(FOUR, 8000, rng)
    return tone(evaluate(truth=truth, score=risk), "calibration") == "good"


@review("True probabilities, 200 rows", "Believable: not red")
def _(rng: Generator) -> bool:
    truth, risk = sound(COMMON, 200, rng)
    return tone(evaluate(truth=truth, score=risk), "calibration") != "bad"


@review("True probabilities on 200 clusters of unequal size", "Believable: not red")
def _(rng: Generator) -> bool:
    truth, logits, cluster = COMMON.draw_clustered(200, rng, unequal=True)
    return tone(evaluate(truth=truth, score=probabilities(logits), cluster=cluster), "calibration") != "bad"


@review("Odds overstated 1.5 times, about 40 positives", "Believable: not green")
def _(rng: Generator) -> bool:
    truth, risk = sound(RARE, 2000, rng)
    return tone(evaluate(truth=truth, score=expit(logit(risk) + np.log(1.5))), "calibration") != "good"


@review("A 2% event whose true risk stops at 35%, 40,000 rows", "Believable: red")
def _(rng: Generator) -> bool:
    _, risk = sound(RARE, 40_000, rng)
    return tone(evaluate(truth=outcomes(np.minimum(risk, 0.35), rng), score=risk), "calibration") == "bad"


@review("One of four classes stated twice as often as it occurs", "Believable: red")
def _(rng: Generator) -> bool:
    truth, logits = FOUR.draw(8000, rng)
    return (
        tone(evaluate(truth=truth, score=softmax(logits + np.array([0, 0, 0, 2]), axis=1)), "calibration")
        == "bad"
    )


@review("Right on average, and off both ways at two sites", "Believable: not green; a serious slice")
def _(rng: Generator) -> bool:
    odds, site = rng.normal(-1.8, 1.2, 6000), rng.integers(2, size=6000)
    report = evaluate(
        truth=outcomes(expit(odds + np.where(site, 0.5, -0.6)), rng), score=expit(odds), by=site
    )
    return tone(report, "calibration") != "good" and raised(report).get("slice_underperforms", False)


@review("True probabilities in groups with other base rates", "A disparity; nothing serious")
def _(rng: Generator) -> bool:
    group = rng.integers(2, size=5000)
    risk = expit(rng.normal(np.where(group, -0.5, -2), 1.4))
    found = raised(evaluate(truth=outcomes(risk, rng), score=risk, by=group))
    return "slice_disparity" in found and not any(found.values())


@review("True probabilities, sliced into grades cut from them", "Nothing serious")
def _(rng: Generator) -> bool:
    truth, risk = sound(RARE, 20_000, rng)
    grade = np.searchsorted([0.001, 0.003, 0.01, 0.03, 0.1], risk)
    return not any(raised(evaluate(truth=truth, score=risk, by=grade)).values())


@review("A score that knows only the site", "Better than guessing: not green")
def _(rng: Generator) -> bool:
    site = rng.integers(5, size=6000)
    risk = np.array([0.05, 0.1, 0.3, 0.6, 0.8])[site]
    stated = expit(logit(risk) + rng.normal(0, 0.2, 6000))
    return tone(evaluate(truth=outcomes(risk, rng), score=stated, by=site), "skill") != "good"


@review("A sound model cut at 0.1 on purpose", "Better than guessing: green; no other threshold")
def _(rng: Generator) -> bool:
    truth, scores = models(4000, rng, share=0.12, only=1.2)
    report = evaluate(truth=truth, score=scores, threshold=0.1)
    return tone(report, "skill") == "good" and "better_threshold" not in raised(report)


@review("Random scores, 500 rows", "Better than guessing: not green")
def _(rng: Generator) -> bool:
    return tone(evaluate(truth=outcomes(np.full(500, 0.5), rng), score=rng.random(500)), "skill") != "good"


@review("A balanced sample of a 2% event, with `--prevalence`", "Believable: not red; no other threshold")
def _(rng: Generator) -> bool:
    truth, risk = sound(RARE, 50_000, rng)
    kept = (truth == 1) | (rng.random(50_000) < 1 / 49)
    report = evaluate(truth=truth[kept], score=risk[kept], prevalence=0.02, threshold=0.1, cost="fp=1,fn=9")
    return tone(report, "calibration") != "bad" and "better_threshold" not in raised(report)


def share_right(each: Review, repeats: int) -> float:
    return float(np.mean([each.is_right(np.random.default_rng([5, run])) for run in range(repeats)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    repeats = parser.parse_args().repeats
    rows = [[each.title, each.wanted, f"{100 * share_right(each, repeats):.1f}"] for each in REVIEWS]
    print_table(["Review", "The right answer", "Given, %"], rows)


if __name__ == "__main__":
    main()
