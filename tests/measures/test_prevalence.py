"""--prevalence reweights the two classes for the whole report."""

import numpy as np
import pytest
from generated import binary, blurred, finding, numbers
from pytest import approx

from reportgen import InputError, evaluate

TRUTH, SCORES = binary(1000, prevalence=0.5)
NEC_BOUNDS = {("nec", "low"), ("nec", "high")}


@pytest.mark.parametrize(
    "more",
    [{}, {"positive": 0}, {"cluster": np.arange(1000) // 4}, {"weight": 1 + np.arange(1000) % 3}],
    ids=lambda more: "".join(more),
)
def test_it_gives_what_the_same_weights_would(more):
    is_positive, given = more.get("positive", 1) == TRUTH, more.get("weight", np.ones(1000))
    share = np.average(is_positive, weights=given)
    weight = given * np.where(is_positive, 0.05 / share, 0.95 / (1 - share))
    scores = SCORES if "positive" not in more else 1 - SCORES
    options = {"truth": TRUTH, "score": {"old": blurred(scores, 1), "new": scores}, **more}
    options |= {"cost": "fp=1,fn=8", "by": np.arange(1000) % 2}
    stated, weighted = evaluate(**options, prevalence=0.05), evaluate(**options | {"weight": weight})
    for own, other in zip(stated.models, weighted.models, strict=True):
        # The bounds of NEC take a stated prevalence as certain.
        expected = {name: value for name, value in numbers(other).items() if name[1:] not in NEC_BOUNDS}
        assert {name: value for name, value in numbers(own).items() if name in expected} == approx(expected)
        assert [each.threshold for each in own.best_thresholds] == [
            each.threshold for each in other.best_thresholds
        ]
    assert [each.p_value for each in stated.comparisons] == approx(
        [each.p_value for each in weighted.comparisons]
    )
    assert [each.verdict for each in stated.answers] == [each.verdict for each in weighted.answers]
    assert (stated.metrics["prevalence"].value, stated.rows.sample_prevalence) == approx((0.05, share))


def test_predictive_values_follow_bayes_rule():
    metrics = evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[90, 10, 10, 90], prevalence=0.02).metrics
    for key in ("precision", "ppv_at_prevalence"):
        assert metrics[key].value == approx(0.018 / (0.018 + 0.098))
    for key in ("npv", "npv_at_prevalence"):
        assert metrics[key].value == approx(0.882 / (0.882 + 0.002))


def test_it_is_refused_where_only_one_class_occurs():
    with pytest.raises(InputError, match='no row is of class "1"'):
        evaluate(truth=[0, 0, 0], score=[0.1, 0.6, 0.3], prevalence=0.1)


def test_an_effective_size_is_not_told_as_the_number_of_rows():
    report = evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[450, 5, 50, 45], prevalence=0.02)
    assert "only 52 effective rows" in finding(report, "few_examples").text
