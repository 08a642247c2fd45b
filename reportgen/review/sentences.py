"""The sentences in which evidence is told. A finding, an answer and a caption quote the same one."""

from reportgen.evaluation import Comparison
from reportgen.formatting import amount, named, number, percent, score
from reportgen.measure.results import Contrast
from reportgen.metrics.bands import Band
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.review.evidence.calibration import Fault, Place
from reportgen.review.evidence.errors import Mistake
from reportgen.review.evidence.sample import Loss, Sample
from reportgen.review.evidence.slices import Confounding, Disparity, Weakness
from reportgen.review.known import Known


def measure(key: str) -> str:
    return CATALOGUE[key].in_a_sentence


def where(place: Place) -> str:
    return f"{place.column} is {named(place.value, 30)}"


def _span(band: Band) -> str:
    if band.lower == 0:
        return f"up to {score(band.upper)}"
    return (
        f"above {score(band.lower)}"
        if band.upper == 1
        else f"from {score(band.lower)} to {score(band.upper)}"
    )


def expected_and_observed(band: Band, label: str | None, sample: Sample) -> str:
    """A clause with the model as its subject."""
    if label is not None:
        return f"expects {percent(band.expected)} {named(label, 30)} and {percent(band.observed)} occur"
    if sample.is_binary:
        return f"expects {percent(band.expected)} positives and {percent(band.observed)} occur"
    return (
        f"expects to be wrong on {percent(1 - band.expected)} of the rows and is wrong on "
        f"{percent(1 - band.observed)}"
    )


def _shape(slope: Known) -> str:
    if slope.high < 0:
        return "run against the outcome"
    if slope.low <= 0:
        return "say nothing clear about the outcome"
    return "are too extreme" if slope.value < 1 else "are bunched too closely"


def of_fault(fault: Fault, sample: Sample) -> str:
    band, gap = fault.band, expected_and_observed(fault.band, fault.label, sample)
    if fault.slope is not None:
        slope = f"the calibration slope is {fault.slope.text(2)}, not 1"
        if fault.place is not None:
            return f"Where {where(fault.place)}, {slope}."
        return f"The {'' if sample.is_binary else 'top '}probabilities {_shape(fault.slope)}: {slope}."
    if fault.place is not None:
        return f"Where {where(fault.place)}, the model {gap}."
    if fault.kind == "band":
        whose = "probabilities" if fault.label or sample.is_binary else "top probabilities"
        rows = "" if sample.is_weighted else f" ({amount(band.rows)} rows)"
        return f"At {whose} {_span(band)}{rows}, the model {gap}."
    too_high = band.expected > band.observed
    if fault.label is not None or sample.is_binary:
        return f"The probabilities run too {'high' if too_high else 'low'}: the model {gap}."
    return f"The model is {'over' if too_high else 'under'}confident: it {gap}."


def of_contrast(place: Place, seen: Contrast) -> str:
    return (
        f"Where {where(place)}, {measure(seen.metric)} is {number(seen.value)}, against "
        f"{number(seen.against)} in the other slices."
    )


def of_weakness(weakness: Weakness, sample: Sample) -> str:
    seen = weakness.seen
    return of_fault(seen, sample) if isinstance(seen, Fault) else of_contrast(weakness.place, seen)


def of_disparity(disparity: Disparity) -> str:
    rates = disparity.rates
    ratio = "" if disparity.ratio is None else f", a ratio of {disparity.ratio.text(2)}"
    return (
        f"Where {where(disparity.place)}, {measure(rates.metric)} is {percent(rates.value)}, against "
        f"{percent(rates.against)} in the largest slice, {named(disparity.largest, 30)}{ratio}."
    )


def of_confounding(found: Confounding) -> str:
    return (
        f"AUC is {number(found.pooled.value)} over all rows, but {found.within.text()} on average "
        "within a value "
        f"of {found.column}."
    )


def of_mistake(mistake: Mistake) -> str:
    return (
        f"{percent(mistake.share, 0)} of {named(mistake.truth, 30)} is taken for "
        f"{named(mistake.predicted, 30)}"
    )


def of_loss(loss: Loss) -> str:
    rows = "the rows" if loss.label is None else f"the {named(loss.label, 30)} rows"
    if loss.slice is not None:
        rows += f" where {where(Place(loss.slice.column, loss.slice.value))}"
    return (
        f"It gave no {'score' if loss.unscored else 'answer'} for {percent(loss.share)} of {rows}, which "
        "are left out."
    )


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def change(comparison: Comparison) -> str:
    """The measure and its difference, as in "ROC AUC (+0.031)"."""
    assert comparison.value is not None
    return f"{measure(comparison.metric)} ({signed(comparison.value)})"
