"""Set the slices of one column against each other."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportgen.evaluation import Estimate, FoldSpread, Slice
from reportgen.measure.results import Column, Contrast, MeasuredSlice, Within
from reportgen.metrics.counts import Counts, Part
from reportgen.metrics.curves import as_amount
from reportgen.metrics.intervals import ratio_of_rates
from reportgen.metrics.numerics import dot, ratio
from reportgen.metrics.significance import on_few_clusters, rates_differ, two_sided
from reportgen.predictions import Slicing

# With fewer rows of a class, an AUC's standard error means little.
LEAST_RANKED = 5
RATIOS = ("detection_prevalence", "recall", "fpr", "accuracy")


def column(
    slicing: Slicing, parts: Mapping[int, Part], slices: Sequence[MeasuredSlice], counts: Counts
) -> Column:
    totals = np.array([own.class_sizes.sum() for own in slices])
    largest = int(np.argmax((totals / totals.max()).round(10)))
    reference, positive = slices[largest], counts.problem.positive
    records = [
        Slice(
            column=slicing.column,
            value=slicing.values[value],
            rows=part.rows,
            small=False,
            metrics=own.metrics,
            events=None if positive is None else as_amount(float(own.class_sizes[positive])),
            ratios={} if own is reference else _ratios(own, reference),
        )
        for (value, part), own in zip(parts.items(), slices, strict=True)
    ]
    key = next((key for key in ("roc_auc", "roc_auc_macro") if key in reference.metrics), None)
    rankings, within = _aucs(slices, key, counts.clustered) if key else (_balanced_accuracies(slices), None)
    rates = {at: _rates(own, reference) for at, own in enumerate(slices) if own is not reference}
    return Column(
        name=slicing.column,
        slices=slices,
        records=records,
        largest=largest,
        rankings=rankings,
        rates=rates,
        within=within,
    )


def _ratios(own: MeasuredSlice, reference: MeasuredSlice) -> dict[str, Estimate]:
    shared = [key for key in RATIOS if key in own.rates and key in reference.rates]
    return {key: ratio_of_rates(own.metrics[key], reference.metrics[key]) for key in shared}


def _rates(own: MeasuredSlice, reference: MeasuredSlice) -> list[Contrast]:
    return [
        Contrast(key, rate.value, other.value, rates_differ(rate.value, rate.rows, other.value, other.rows))
        for key, rate in own.rates.items()
        if (other := reference.rates.get(key)) and rate.rows and other.rows
    ]


def _aucs(
    slices: Sequence[MeasuredSlice], key: str, clustered: bool
) -> tuple[dict[int, Contrast], Within | None]:
    """Against the other slices' mean AUC: pooled, they would gain from the differences among them."""
    found = {}
    for at, own in enumerate(slices):
        auc, sizes = own.metrics[key], own.sizes.by_class[own.sizes.by_class > 0]
        typical = float(sizes.min() if len(sizes) == 2 else np.median(sizes))
        if auc.value is not None and auc.se is not None and round(typical, 6) >= LEAST_RANKED:
            found[at] = (
                auc.value,
                auc.se,
                len(sizes) ** 2 / (1 / sizes).sum(),
                typical - 1 if clustered else math.inf,
            )
    if len(found) < 2:
        return {}, None
    values, errors, sizes, dfs = np.array(list(found.values())).T
    # Under the hypothesis of no difference, a small slice is as noisy per row as the others.
    floor = np.sqrt((errors**2 * sizes**2).sum() / sizes.sum() / sizes)
    contrasts = {}
    for position, at in enumerate(found):
        shares = np.where(np.arange(len(found)) == position, 0, sizes)
        shares /= shares.sum()
        others = dot(shares, values)
        se = math.sqrt(max(errors[position], floor[position]) ** 2 + dot(shares, shares, errors, errors))
        p_value = on_few_clusters(two_sided((values[position] - others) / se), dfs[position]) if se else 1.0
        contrasts[at] = Contrast(key, float(values[position]), others, p_value)
    shares = sizes / sizes.sum()
    return contrasts, Within(key, dot(shares, values), math.sqrt(dot(shares, shares, errors, errors)))


def _balanced_accuracies(slices: Sequence[MeasuredSlice]) -> dict[int, Contrast]:
    """Against the other slices' recalls of the same classes, so that another mix of classes is no fault."""
    sizes = np.array([own.class_sizes for own in slices])
    hits = np.nan_to_num([own.recalls for own in slices]) * sizes
    rows = np.array([own.sizes.by_class for own in slices])
    squares = np.nan_to_num(ratio(sizes**2, rows))  # for the others' effective size, pooled (Kish 1965)
    other_recalls, other_rows = (
        ratio(hits.sum(axis=0) - hits, sizes.sum(axis=0) - sizes),
        np.nan_to_num(ratio((sizes.sum(axis=0) - sizes) ** 2, squares.sum(axis=0) - squares)),
    )
    contrasts = {}
    for at, own in enumerate(slices):
        shared = (rows[at] > 0) & (other_rows[at] > 1e-9)
        if shared.sum() < 2:
            continue
        recalls, others, size = own.recalls[shared], other_recalls[at, shared], rows[at, shared]
        # Half a row either way keeps a class of a few rows, all right or all wrong, from seeming certain.
        right, wrong = ((share * size + 0.5) / (size + 1) for share in (recalls, 1 - recalls))
        spread = np.maximum(others * (1 - others), right * wrong)
        se = math.sqrt(dot(spread, 1 / size + 1 / other_rows[at, shared]))
        excess = max(abs(float((recalls - others).sum())) - 0.5 / float(size.min()), 0)
        contrasts[at] = Contrast(
            "balanced_accuracy", float(recalls.mean()), float(others.mean()), two_sided(excess / se)
        )
    return contrasts


def fold_spreads(slicing: Slicing, records: Sequence[Slice]) -> Iterator[FoldSpread]:
    folds = [each.metrics for each in records if slicing.kind == "fold" and each.value not in slicing.rest]
    for key in folds[0] if folds else ():
        values = np.array([value for own in folds if (value := own[key].value) is not None])
        if len(values) > 1:
            mean, sd, lowest, highest = map(
                float, (values.mean(), values.std(ddof=1), values.min(), values.max())
            )
            yield FoldSpread(
                column=slicing.column,
                metric=key,
                folds=len(values),
                mean=mean,
                sd=sd,
                lowest=lowest,
                highest=highest,
            )
