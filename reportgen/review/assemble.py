"""`Counts` in, the whole `Evaluation` out."""

from collections.abc import Sequence

from msgspec.structs import replace

from reportgen.arrays import Floats
from reportgen.evaluation import FORMAT, Costs, Evaluation, Policy, Price, Provenance
from reportgen.measure.binary import assess_binary
from reportgen.measure.comparison import compare
from reportgen.measure.multiclass import assess_multiclass
from reportgen.measure.slices import with_slices
from reportgen.metrics.counts import Counts
from reportgen.metrics.curves import amounts, as_amount
from reportgen.review import requirements as gates
from reportgen.review.answers import answers
from reportgen.review.findings import find
from reportgen.review.headlines import headlines


def _costs(prices: Floats, sizes: Floats, classes: Sequence[str]) -> Costs:
    totals = (prices * sizes).sum(axis=1).tolist()
    policies = [
        Policy(always=label, total_cost=total, expected_cost=total / float(sizes.sum()))
        for label, total in zip(classes, totals, strict=True)
    ]
    return Costs(
        prices=[
            Price(predicted=classes[predicted], truth=classes[truth], cost=float(prices[predicted, truth]))
            for predicted, truth in zip(*prices.nonzero(), strict=True)
        ],
        policies=sorted(policies, key=lambda policy: policy.total_cost),
    )


def assess(counts: Counts, required: Sequence[gates.Gate], provenance: Provenance) -> Evaluation:
    problem = counts.problem
    assess_model = assess_multiclass if problem.positive is None else assess_binary
    models = [
        with_slices(assess_model(counted, problem, spec), counted, spec, counts)
        for counted, spec in zip(counts.models, problem.models, strict=True)
    ]
    positive = None if problem.positive is None else problem.classes[problem.positive]
    total = float(counts.class_amounts.sum())
    evaluation = Evaluation(
        format=FORMAT,
        task="multiclass" if positive is None else "binary",
        classes=list(problem.classes),
        positive=positive,
        rows=replace(
            counts.rows, total=as_amount(total), effective=total**2 / float(counts.class_squares.sum())
        ),
        class_counts=dict(zip(problem.classes, amounts(counts.class_amounts), strict=True)),
        class_effective={
            label: size**2 / squares if size else 0.0
            for label, size, squares in zip(
                problem.classes, counts.class_amounts.tolist(), counts.class_squares.tolist(), strict=True
            )
        },
        reading=list(problem.reading),
        models=models,
        comparisons=compare(models, counts.pairs),
        costs=None
        if problem.prices is None
        else _costs(problem.prices, counts.class_amounts, problem.classes),
        requirements=gates.check(required, models, problem.classes, positive),
        headlines=[],
        answers=[],
        findings=[],
        provenance=provenance,
        candidate=models[0].name,
    )
    evaluation = replace(evaluation, findings=find(evaluation))
    return replace(evaluation, headlines=headlines(evaluation), answers=answers(evaluation))
