"""Add class positions, scores and per-row losses to an engine's table, as lazy columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw

from reportgen.arrays import Floats
from reportgen.load.engines.expressions import (
    AMOUNT,
    SQUARE,
    Frame,
    combined,
    first_of,
    greatest,
    least,
    one_if,
    real,
    sigmoid,
)
from reportgen.load.engines.ids import with_cluster
from reportgen.load.engines.profile import EngineSource
from reportgen.load.plan import LEAST_WEIGHT, NO_OPINION, ModelPlan, Plan
from reportgen.metrics.counts import TOP_K
from reportgen.metrics.numerics import EPSILON
from reportgen.predictions import ModelSpec, Problem

USED = -1


def all_rows(plan: Plan, source: EngineSource) -> Frame:
    """Adds `gap` (the first cause for leaving the row out, or `USED`), `truth`, `amount`, `square`,
    `slice0`, …, and `cluster` if the rows are clustered.

    A row without an id is a cluster of its own, whose value may differ from one query to the next.
    """
    frame = source.frame
    if clustering := plan.clustering:
        frame = with_cluster(
            frame, source.fields[clustering.column], source.backend, some_missing=clustering.missing > 0
        )
    gaps = [(test, at) for at, gap in enumerate(plan.gaps) if (test := source.has_gap(gap)) is not None]
    weight, count = (
        source.numbers((column,))[0] if column else real(1) for column in (plan.weight, plan.count)
    )
    if plan.weight:
        weight = weight * real(plan.weight_scale)
        weight = nw.when(weight < real(LEAST_WEIGHT)).then(real(0)).otherwise(weight)
    return frame.with_columns(
        gap=first_of(gaps, USED),
        truth=source.positions(plan.truth),
        amount=weight * count,
        square=weight * count * weight,
        **{f"slice{at}": source.slices(how).cast(nw.Int32()) for at, how in enumerate(plan.slices)},
    )


@dataclass(frozen=True)
class Scored:
    """The names of one model's columns in the frame. A name is null where the model has no such thing."""

    given: tuple[str, ...]
    ranked: tuple[str, ...]
    """The scores that rank the positive class, or each of three or more classes."""
    decision: str | None
    top_class: str | None
    confidence: str | None
    """The binary score, or the top probability."""
    values: dict[str, str]
    """Measures that are a mean over rows, each with its column."""


def _given(model: ModelPlan, positive: int | None, source: EngineSource) -> list[nw.Expr]:
    if model.scoring is None:
        return []
    numbers = source.numbers(model.scoring.group)
    scores = [numbers[pick] for pick in model.scoring.picks]
    if model.scoring.clip:
        scores = [score.clip(real(0), real(1)) for score in scores]
    match model.scoring.step:
        case "complement":
            return [real(1) - scores[0]]
        case "negate":
            return [real(0) - scores[0]]
        case "subtract":
            return [scores[0] - scores[1]]
        case "confidence":
            assert model.predicted is not None
            predicted = source.positions(model.predicted)
            answered = nw.when(predicted == positive).then(scores[0]).otherwise(real(1) - scores[0])
            return [nw.when(predicted < 0).then(real(NO_OPINION)).otherwise(answered)]
    return scores


class _Columns:
    """Names each intermediate result, so that an engine computes it once."""

    def __init__(self, frame: Frame, prefix: str) -> None:
        self.frame, self._prefix = frame, prefix

    def add(self, name: str, value: nw.Expr) -> str:
        return self.add_all(name, [value])[0]

    def add_all(self, name: str, values: list[nw.Expr]) -> tuple[str, ...]:
        named = {f"{self._prefix}{name}_{at}": value for at, value in enumerate(values)}
        self.frame = self.frame.with_columns(**named) if named else self.frame
        return tuple(named)


def _row_log_loss(of_truth: nw.Expr) -> nw.Expr:
    return real(0) - of_truth.clip(real(EPSILON), real(1 - EPSILON)).log()


def _no_answer_as_wrong(predicted: nw.Expr, classes: int) -> nw.Expr:
    wrong = nw.lit(1) - nw.col("truth") if classes == 2 else nw.lit(classes)
    return nw.when(predicted < 0).then(wrong).otherwise(predicted)


def with_model(frame: Frame, index: int, plan: Plan, source: EngineSource) -> tuple[Frame, Scored]:
    problem, model, spec = plan.problem, plan.models[index], plan.problem.models[index]
    columns = _Columns(frame, f"model{index}_")
    given = columns.add_all("given", _given(model, problem.positive, source))
    if len(given) > 1:
        ranked, top_class, confidence, values = _of_many(columns, given, spec)
    else:
        ranked, confidence = (given if problem.positive is not None else ()), next(iter(given), None)
        top_class, values = _of_two(columns, ranked[0], problem, spec) if ranked else (None, {})
    decision = top_class
    if spec.decided_by == "column" and model.predicted:
        decision = columns.add("decision", source.positions(model.predicted))
        if model.unanswered.lacking:
            decision = columns.add("answer", _no_answer_as_wrong(nw.col(decision), len(problem.classes)))
    if decision:
        values["accuracy"] = one_if(nw.col(decision) == nw.col("truth"))
    if top_class and decision and decision != top_class:
        values["disagreement"] = one_if(nw.col(decision) != nw.col(top_class))
    named = dict(zip(values, columns.add_all("value", list(values.values())), strict=True))
    return columns.frame, Scored(given, ranked, decision, top_class, confidence, named)


def _of_two(
    columns: _Columns, name: str, problem: Problem, spec: ModelSpec
) -> tuple[str | None, dict[str, nw.Expr]]:
    assert problem.positive is not None
    score, top_class = nw.col(name), None
    if spec.cut is not None:
        top_class = columns.add(
            "top",
            nw.when(score >= real(spec.cut))
            .then(nw.lit(problem.positive))
            .otherwise(nw.lit(1 - problem.positive)),
        )
    if spec.score_type == "raw":
        return top_class, {}
    probability = nw.col(columns.add("probability", sigmoid(score))) if spec.score_type == "logit" else score
    is_positive = nw.col("truth") == problem.positive
    gap = probability - one_if(is_positive)
    of_truth = nw.when(is_positive).then(probability).otherwise(real(1) - probability)
    return top_class, {"brier": gap * gap, "log_loss": _row_log_loss(of_truth)}


def _of_many(
    columns: _Columns, given: tuple[str, ...], spec: ModelSpec
) -> tuple[tuple[str, ...], str | None, str | None, dict[str, nw.Expr]]:
    truth, scores = nw.col("truth"), [nw.col(name) for name in given]

    def of_truth(name: str, among: list[nw.Expr]) -> nw.Expr:
        return nw.col(
            columns.add(
                name, nw.coalesce(*(nw.when(truth == at).then(each) for at, each in enumerate(among)))
            )
        )

    highest = nw.col(columns.add("highest", greatest(scores)))
    top_class = columns.add(
        "top", least([nw.when(score == highest).then(nw.lit(at)) for at, score in enumerate(scores)])
    )
    own = of_truth("own", scores)
    rivals = nw.col(
        columns.add(
            "rivals",
            combined(
                one_if((score > own) | ((score == own) & (truth > at))) for at, score in enumerate(scores)
            ),
        )
    )
    values = {f"top_{k}": one_if(rivals < k) for k in TOP_K if k < len(given)}
    if spec.score_type == "raw":
        return given, top_class, None, values
    ranked = given
    if spec.score_type == "logit":
        odds = [
            nw.col(name) for name in columns.add_all("odds", [(score - highest).exp() for score in scores])
        ]
        total = nw.col(columns.add("total", combined(odds)))
        ranked = columns.add_all("probability", [each / total for each in odds])
    shares = [nw.col(name) for name in ranked]
    right = of_truth("right", shares)
    values |= {
        "brier": (combined(share * share for share in shares) - right * 2 + 1).clip(real(0)),
        "log_loss": _row_log_loss(right),
    }
    return ranked, top_class, columns.add("confidence", greatest(shares)), values


def class_against_rest(
    frame: Frame, scored: Scored, positive: int | None, sizes: Floats, slices: Sequence[str]
) -> Frame:
    """A row for each row and ranked class, with that class's `label` and `score`, and `side` 1 if it is true.

    For three or more classes, `balanced` is an amount by which every true class weighs 1.
    """
    truth, kept = nw.col("truth"), ["truth", "amount", "square", *slices]
    if positive is not None:
        long = frame.select(*kept, score=nw.col(scored.ranked[0]), label=nw.lit(positive))
    else:
        factors = [nw.when(truth == at).then(real(1 / size)) for at, size in enumerate(sizes) if size]
        scores = {str(at): nw.col(name) for at, name in enumerate(scored.ranked)}
        wide = frame.select(*kept, factor=nw.coalesce(*factors, real(0)), **scores)
        long = wide.unpivot(index=[*kept, "factor"], variable_name="label", value_name="score")
        factor = nw.col("factor")
        long = long.with_columns(
            nw.col("label").cast(nw.Int32()),
            balanced=AMOUNT * factor,
            balanced_square=SQUARE * factor * factor,
        )
    return long.with_columns(side=(truth == nw.col("label")).cast(nw.Int32()))


def correct_against_wrong(frame: Frame, confidence: str, decision: str, slices: Sequence[str]) -> Frame:
    """In the same form, with `side` 1 for the correct decisions."""
    is_correct = nw.col("truth") == nw.col(decision)
    return frame.select(
        "amount",
        "square",
        *slices,
        score=nw.col(confidence),
        side=is_correct.cast(nw.Int32()),
        label=nw.lit(0),
    )
