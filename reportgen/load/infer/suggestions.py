"""Add the likely reading to a refusal about a model's scores or labels."""

from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.errors import InputError, quoted
from reportgen.load import hints
from reportgen.load.columns import Column, width
from reportgen.load.hints import may_hold_classes
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.classes import FEW_CLASSES
from reportgen.load.infer.probe import Probe
from reportgen.load.infer.roles import Roles
from reportgen.load.infer.settling import likely
from reportgen.load.labels import customary_pair, natural_order, rough
from reportgen.load.profile import Extent
from reportgen.settings import Settings, join_list

SHARES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)


@contextmanager
def suggesting_type(
    probe: Probe, roles: Roles, model: Candidate, extent: Extent, classes: int, settings: Settings
) -> Iterator[None]:
    """Around the checks of a model's scores."""
    try:
        yield
    except InputError as error:
        if error.suggestion or settings.score_type:
            raise
        unusable = model.lone and not model.confidence and classes > 2
        if not unusable and _are_no_probabilities(probe, model, extent):
            ranks = not model.lone or _ranks(probe, roles, model, settings)
            if not ranks and model.prediction and _flags_low_end(probe, roles, model, settings):
                raise InputError(str(error), suggestion={"score_type": "reversed"}) from None
            if ranks or not model.decides:
                raise likely(str(error), {"score_type": "raw"}, if_=ranks) from None
            unusable = True
        if unusable and model.prediction and not (settings.score or settings.pred):
            raise InputError(str(error), suggestion={"pred": (model.prediction.name,)}) from None
        raise


def _are_no_probabilities(probe: Probe, model: Candidate, extent: Extent) -> bool:
    """More than a stray cell or a code for missing lies outside 0 to 1."""
    if not model.lone:
        return extent.low < -0.01 and extent.highest_sum != extent.lowest_sum and extent.low not in (-1, -999)
    return len({q for q in probe.source.quantiles(model.scores[0], SHARES, None) if not 0 <= q <= 1}) > 1


def _flags_low_end(probe: Probe, roles: Roles, model: Candidate, settings: Settings) -> bool:
    assert model.prediction is not None
    upper, pair = probe.upper(model.scores[0], model.prediction), customary_pair(probe.labels(roles.truth))
    positive = rough(settings.positive) if settings.positive is not None else pair[1] if pair else upper
    return upper is not None and upper != positive


def _ranks(probe: Probe, roles: Roles, model: Candidate, settings: Settings) -> bool:
    """The score rises with the positive class, which a confidence in percent does not."""
    (score,) = model.scores
    if hints.hint(score.name).words & hints.CONFIDENCE:
        return False
    upper = probe.upper(score, model.prediction) if model.prediction else probe.higher(score, roles.truth)
    pair = customary_pair(probe.labels(roles.truth))
    positive = rough(settings.positive) if settings.positive is not None else pair[1] if pair else upper
    return upper is not None and upper == positive


@contextmanager
def suggesting_order(probe: Probe, truth: Column, model: Candidate, settings: Settings) -> Iterator[None]:
    """Around matching scores to classes. Each column must be clearly highest in a class of its own."""
    try:
        yield
    except InputError as error:
        if settings.classes or len(model.scores) != width(model.scores) or len(model.scores) > FEW_CLASSES:
            raise
        order = [probe.higher(score, truth) for score in model.scores]
        if order != sorted(probe.labels(truth), key=natural_order):
            raise
        classes = join_list(spelled(probe, truth, label) for label in order if label)
        raise InputError(str(error), suggestion={"classes": classes}) from None


def spelled(probe: Probe, column: Column, label: str) -> str:
    return next(text for text in probe.levels([column])[column].commonest_first() if rough(text) == label)


def check_no_coded_twin(probe: Probe, roles: Roles, settings: Settings) -> None:
    """The predictions are in other labels than the truth, and another column has the truth in those."""
    truth, predictions = roles.truth, roles.predictions or roles.found_predictions
    if settings.classes or len(predictions) != 1 or not probe.labels(prediction := predictions[0]):
        return
    if probe.labels(prediction).keys() & probe.labels(truth).keys():
        return
    others = [c for c in roles.spare.columns if may_hold_classes(c) and not hints.hint(c.name).is_output]
    named = [column for column in others if hints.hint(column.name).role == "truth"] or others[:FEW_CLASSES]
    twins = [c for c in named if probe.answers_in(prediction, c) and probe.determines(truth, c)]
    if twins := [column for column in twins if probe.holds_classes(column)]:
        raise likely(
            f"{probe.source.name}: {quoted(prediction.name)} is in other labels than {quoted(truth.name)}, "
            f"but {quoted(twins[0].name)} has the truth in the same ones. Name it with --truth.",
            {"truth": twins[0].name},
            if_=probe.agree(twins[0], prediction),
        )
