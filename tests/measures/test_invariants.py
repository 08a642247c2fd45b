"""What must hold for every measure in the catalogue, on any data."""

import json
import math

import msgspec
import numpy as np
import pytest
from generated import binary, multiclass, numbers, values
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pytest import approx

from reportgen import evaluate
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.measure import Direction

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
EXTRAS = {"cost": "fp=1,fn=3", "prevalence": 0.2, "equivocal": 0.1}


@st.composite
def two_classes(draw):
    """Small and often degenerate: one class, constant scores, exact 0 and 1."""
    score = st.sampled_from([0.0, 0.1, 0.5, 0.7, 1.0]) | st.floats(0, 1)
    truth, scores = zip(
        *draw(st.lists(st.tuples(st.integers(0, 1), score), min_size=2, max_size=25)), strict=True
    )
    # Only rows of both classes can be reweighted.
    prevalence = draw(st.sampled_from([None, 0.2])) if len(set(truth)) == 2 else None
    return {"truth": np.array(truth), "score": np.array(scores)}, EXTRAS | {"prevalence": prevalence}


@st.composite
def three_classes(draw):
    odds = st.lists(st.integers(0, 4), min_size=3, max_size=3).filter(any)
    truth, scores = map(
        np.array,
        zip(*draw(st.lists(st.tuples(st.integers(0, 2), odds), min_size=2, max_size=25)), strict=True),
    )
    return {"truth": truth, "score": scores / scores.sum(axis=1, keepdims=True)}, {
        "classes": [0, 1, 2],
        "ordered": True,
        "equivocal": 0.1,
    }


any_data = two_classes() | three_classes()


def first_model(columns, options, rows=slice(None), **more):
    return evaluate(**{name: column[rows] for name, column in columns.items()}, **options, **more).models[0]


def test_every_measure_of_the_catalogue_is_reported_and_no_other():
    truth, scores = binary(200)
    many, wide = multiclass(200, shares=[1 / 6] * 6)
    reported = {
        *evaluate(truth=truth, score=scores, **EXTRAS).metrics,
        *evaluate(truth=many, score=wide, ordered=True).metrics,
        *evaluate({"y": truth, "p": scores, "split": ["train", "test"] * 100}, truth="y", score="p").metrics,
    }
    assert reported == set(CATALOGUE)


@quick
@given(any_data)
def test_a_value_is_in_range_and_in_its_interval_or_says_why_not(data):
    model = first_model(*data)
    for table in (model.metrics, *model.per_class.values()):
        for key, estimate in table.items():
            if estimate.value is None:
                assert estimate.reason, key
                continue
            low, high = CATALOGUE[key].range
            assert math.isfinite(estimate.value) and low - 1e-9 <= estimate.value <= high + 1e-9, key
            assert estimate.low is None or (estimate.low <= estimate.value and estimate.method), key
            assert estimate.high is None or estimate.high >= estimate.value, key
    # A NaN anywhere would be written as null and fail to read back.
    assert msgspec.convert(json.loads(msgspec.json.encode(model)), type(model)) == model


@quick
@given(any_data, st.randoms())
def test_row_order_does_not_matter(data, random):
    order = random.sample(range(len(data[0]["truth"])), len(data[0]["truth"]))
    assert numbers(first_model(*data, order)) == approx(numbers(first_model(*data)), rel=1e-6, abs=1e-7)


@quick
@given(any_data, st.integers(0, 99))
def test_a_count_repeats_its_row(data, seed):
    count = np.random.default_rng(seed).integers(1, 4, len(data[0]["truth"]))
    repeated = first_model(*data, np.repeat(np.arange(len(count)), count))
    assert numbers(first_model(*data, count=count)) == approx(numbers(repeated), rel=1e-6, abs=1e-7)


@quick
@given(any_data, st.integers(0, 99))
def test_the_scale_of_the_weights_changes_only_the_total_cost(data, seed):
    weight = np.random.default_rng(seed).lognormal(size=len(data[0]["truth"]))
    small, large = (
        {
            name: value
            for name, value in numbers(first_model(*data, weight=weight * scale)).items()
            if name[1] != "total_cost"
        }
        for scale in (1, 1000)
    )
    assert large == approx(small, rel=1e-6, abs=1e-7)


def test_rows_of_no_weight_change_nothing():
    truth, scores = binary(80)
    columns = {"truth": truth, "score": scores, "weight": np.r_[np.ones(60), np.zeros(20)]}
    assert numbers(first_model(columns, EXTRAS)) == approx(numbers(first_model(columns, EXTRAS, slice(60))))


@pytest.mark.parametrize("classes", [2, 6])
def test_flawless_predictions_score_best(classes):
    truth = np.arange(120) % classes
    found = values(evaluate(truth=truth, score=np.eye(classes)[truth], ordered=True).metrics)
    # These depend on the prevalence or on the number of rows.
    relative = {"top_decile_lift", "brier_discrimination", "net_benefit", "accuracy_p_value"}
    for key, value in found.items():
        measure = CATALOGUE[key]
        if (
            value is not None
            and key not in relative
            and measure.direction in (Direction.HIGHER, Direction.LOWER)
        ):
            assert value == approx(measure.range[measure.direction is Direction.HIGHER], abs=1e-9), key


def test_the_report_does_not_grow_with_the_rows():
    sizes = [
        len(msgspec.json.encode(evaluate(truth=truth, score=scores).models))
        for truth, scores in (binary(5_000), binary(200_000))
    ]
    assert sizes[1] < 1.3 * sizes[0]
