"""Put the review's marks and captions on a model's record, for the pages to show."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from reportgen.evaluation import Model, Reliability, ScoreView, Slice, SliceGap
from reportgen.formatting import named, number, percent
from reportgen.metrics.intervals import undefined
from reportgen.review import cutoffs, sentences
from reportgen.review.comparisons import Rivalry
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.calibration import Fault, Place
from reportgen.review.known import known

GAP_KEYS = {True: ("detection_prevalence", "recall", "fpr"), False: ("accuracy",)}
# Macro and micro recall are said to agree within this.
AGREEING = 0.005


def marked(evidence: Evidence, rivalry: Rivalry | None) -> Model:
    record, calibration, trade = evidence.record, evidence.calibration, evidence.skill.trade
    in_bands = [] if calibration is None else [*calibration.in_bands, *calibration.in_classes]
    columns = [
        [_slice(evidence, rivalry, each) for each in column.records] for column in evidence.model.columns
    ]
    return replace(
        record,
        slices=[each for column in columns for each in column],
        slice_gaps=[gap for column in columns for gap in _gaps(column, GAP_KEYS[evidence.sample.is_binary])],
        view=record.view and _view(record.view, in_bands, None),
        top_label=record.top_label and _bands(record.top_label, in_bands, None),
        class_views={label: _view(view, in_bands, label) for label, view in record.class_views.items()},
        against_guessing=trade.comparison if trade else None,
        class_changes=rivalry.in_classes if rivalry else [],
        captions=_captions(evidence),
        averages_text=None if evidence.sample.is_binary else _averages(evidence),
    )


def _view(view: ScoreView, faults: Sequence[Fault], label: str | None) -> ScoreView:
    return replace(view, reliability=view.reliability and _bands(view.reliability, faults, label))


def _bands(reliability: Reliability, faults: Sequence[Fault], label: str | None) -> Reliability:
    spans = [each.band for each in faults if each.kind == "band" and each.label == label]
    # A tail is marked only where none of its own bands is off by itself.
    narrowest = [
        a for a in spans if not any(a.lower <= b.lower and b.upper <= a.upper and a is not b for b in spans)
    ]
    bands = [
        replace(band, off=any(span.lower <= band.lower and band.upper <= span.upper for span in narrowest))
        for band in reliability.tested_bands
    ]
    return replace(reliability, tested_bands=bands)


def _slice(evidence: Evidence, rivalry: Rivalry | None, record: Slice) -> Slice:
    place = Place(record.column, record.value)
    if any((each.column, each.withheld) == place for each in evidence.sample.measured.problem.slicings):
        hidden = dict.fromkeys(record.metrics, undefined("it would show single rows"))
        return Slice(column=record.column, value=record.value, rows=record.rows, small=True, metrics=hidden)
    found = evidence.slices.marks[place]
    return replace(
        record,
        small=found.small,
        worse_on=found.worse_on,
        miscalibrated_on=found.miscalibrated_on,
        disparate_on=found.disparate_on,
        against_baseline=[each.comparison for each in rivalry.in_slices.get(place, [])] if rivalry else [],
    )


def _gaps(slices: Sequence[Slice], keys: Sequence[str]) -> Iterator[SliceGap]:
    for key in keys:
        values = {
            each.value: found.value
            for each in slices
            if not each.small and (found := known(each.metrics, key))
        }
        if len(values) > 1:
            lowest, *_, highest = sorted(values, key=values.__getitem__)
            gap = values[highest] - values[lowest]
            yield SliceGap(column=slices[0].column, metric=key, gap=gap, lowest=lowest, highest=highest)


def _captions(evidence: Evidence) -> dict[Literal["reliability", "class_reliability", "confusion"], str]:
    captions: dict[Literal["reliability", "class_reliability", "confusion"], str] = {}
    found, sample = evidence.calibration, evidence.sample
    if found is not None and found.whole.effective is not None:
        told = [sentences.of_fault(each, sample) for each in (*found.overall, *found.in_bands[:1])]
        captions["reliability"] = (
            " ".join(told[:2]) or "No score band is clearly and materially off the diagonal."
        )
        if evidence.model.calibration[1:]:
            told = [sentences.of_fault(each, sample) for each in found.in_classes[:1]]
            captions["class_reliability"] = (
                " ".join(told) or "No class is clearly and materially off the diagonal."
            )
    if not sample.is_binary and (mistake := evidence.errors.telling_mistake):
        captions["confusion"] = f"{sentences.of_mistake(mistake)}."
    return captions


def _averages(evidence: Evidence) -> str:
    recalls, shares = evidence.errors.recalls, evidence.sample.shares
    macro, micro = (
        sum(recalls.values()) / len(recalls),
        sum(shares[label] * recalls[label] for label in recalls),
    )
    opening = (
        f"Macro recall ({number(macro)}) gives every class one vote; micro recall ({number(micro)}), which "
        "is the accuracy, gives every row one."
    )
    if abs(macro - micro) >= AGREEING:
        return f"{opening} {_why_averages_differ(recalls, shares, macro, micro)}"
    if max(shares.values()) < cutoffs.ALIKE * min(shares.values()):
        return f"{opening} They agree here because the classes are about the same size."
    return (
        f"{opening} They agree here, with recalls from {number(min(recalls.values()))} to "
        f"{number(max(recalls.values()))}."
    )


def _why_averages_differ(
    recalls: Mapping[str, float], shares: Mapping[str, float], macro: float, micro: float
) -> str:
    even = 1 / len(shares)
    # Each class's part in the gap between the two.
    pulls = {label: (shares[label] - even) * (recalls[label] - macro) * (micro - macro) for label in shares}

    def example(*, large: bool) -> str:
        label = max((each for each in pulls if (shares[each] > even) == large), key=pulls.__getitem__)
        return (
            f"{named(label)} has {percent(shares[label])} of the rows and a recall of "
            f"{number(recalls[label])}"
        )

    examples = f"{example(large=True)}, while {example(large=False)}"
    if macro < micro:
        return f"Macro is lower because the model does better, on the whole, on large classes: {examples}."
    return f"Macro is higher because the model does better, on the whole, on small classes: {examples}."
