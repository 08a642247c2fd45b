"""What --require accepts, which value it reads, and what it adds."""

import numpy as np
import pytest
from generated import binary, finding
from pytest import approx
from scipy import stats

from reportgen import InputError, evaluate

TABLE = {"truth": [1, 0, 1, 0], "pred": [1, 1, 0, 0], "count": [24, 10, 36, 130]}


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("accuracy>=0.77", True),
        ("accuracy>0.77", False),
        ("accuracy.low >= 75%", False),
        ("Sensitivity>=0.4", True),
        ("recall[0]>0.9", True),
        ("recall[0].low>0.9", False),
        ("fpr<=0.1", True),
    ],
)
def test_requirements(text, passes):
    assert (
        evaluate(truth=[1, 0, 1, 0], pred=[1, 1, 0, 0], count=[24, 10, 36, 130], require=text).passed
        is passes
    )


@pytest.mark.parametrize("text", ["precision>=0", "precision<=1"])
def test_an_undefined_value_meets_no_requirement(text):
    (requirement,) = evaluate(truth=[1, 0], pred=[0, 0], require=text).requirements
    assert (requirement.passed, requirement.reason) == (False, "no row was predicted positive")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("acuracy>0.5", 'Did you mean "accuracy"'),
        ("accuracy", "not of the form"),
        ("accuracy>80", "% sign"),
        ("recall>0.5", "recall_macro"),
        ("recall[z]>0.5", "no class"),
        ("log_loss<1", "not available"),
    ],
)
def test_a_requirement_that_cannot_be_checked_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        evaluate(truth=list("abc"), pred=list("abb"), require=text)


@pytest.mark.parametrize(
    ("text", "passed", "close"),
    [
        ("accuracy>=0.70", True, False),
        ("accuracy>=0.71", True, True),
        ("accuracy>=0.82", False, True),
        ("accuracy>=0.83", False, False),
        ("error_rate<=0.25", True, True),
        ("accuracy.low>=0.75", False, False),
    ],
)
def test_a_limit_inside_the_interval_is_too_close_to_call(text, passed, close):
    (requirement,) = evaluate(**TABLE, require=text).requirements
    assert (requirement.passed, requirement.close) == (passed, close)
    hits = 154 if text.startswith("accuracy") else 46
    assert (requirement.low, requirement.high) == approx(tuple(stats.binomtest(hits, 200).proportion_ci()))


@pytest.mark.parametrize(
    ("text", "value", "worst", "passed"),
    [
        ("recall[*]>=0.65", 0.6, "b", False),
        ("recall[*]>=0.6", 0.6, "b", True),
        ("fpr[*]<=0.1", 40 / 105, "a", False),
        ("recall[*].low>=0.5", stats.binomtest(4, 5).proportion_ci().low, "c", False),
    ],
)
def test_a_requirement_on_every_class_reads_the_worst(text, value, worst, passed):
    options = {"truth": list("aabbcc"), "pred": list("abbacb"), "count": [90, 10, 60, 40, 4, 1]}
    (requirement,) = evaluate(**options, require=text).requirements
    assert (requirement.value, requirement.passed) == (approx(value), passed)
    assert f"“{worst}”" in requirement.note


def with_blank_positives(blanks, **options):
    """Of 200 positives, among 2,000 rows."""
    truth, scores = (np.arange(2000) < 200) * 1, binary(2000)[1]
    return evaluate(truth=truth, score=np.where(np.arange(2000) < blanks, np.nan, scores), **options)


def test_losing_over_a_hundredth_of_a_class_implies_a_requirement():
    report = with_blank_positives(3, require="accuracy>=0.1")
    assert [(each.text, each.implied, each.passed) for each in report.requirements] == [
        ("accuracy>=0.1", False, True),
        ("coverage[*]>=0.99", True, False),
    ]
    assert report.requirements[1].value == approx(197 / 200)
    assert report.metrics["coverage"].value == approx(1997 / 2000)
    assert finding(report, "rows_left_out").serious
    assert "“1”" in finding(report, "rows_left_out").text


@pytest.mark.parametrize(
    ("blanks", "required"), [(2, ["accuracy>=0.1"]), (30, []), (30, ["accuracy>=0.1", "coverage>=0.9"])]
)
def test_no_requirement_is_implied_by_a_small_loss_or_beside_none_or_one_on_coverage(blanks, required):
    report = with_blank_positives(blanks, require=required)
    assert [each.text for each in report.requirements] == required
    assert report.passed
    assert finding(report, "rows_left_out").serious is (blanks > 2)


def test_the_implied_requirement_fails_only_the_model_that_left_rows_unscored():
    truth, scores = binary(1000)
    silent = np.where((truth == 1) & (scores < 0.2), np.nan, scores)
    report = evaluate(truth=truth, score={"old": scores, "new": silent}, require="roc_auc>=0.6")
    assert {each.model: each.passed for each in report.requirements if each.implied} == {
        "old": True,
        "new": False,
    }
    assert finding(report, "rows_left_out").models == ["new"]
