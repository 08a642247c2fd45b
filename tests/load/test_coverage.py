"""What each model made of the rows that have a true class."""

from dataclasses import astuple

import pytest


def sums(predictions, model=0):
    """Total, unscored, skipped and counted as wrong."""
    return [own.tolist() for own in astuple(predictions.outputs[model].coverage)[:4]]


def test_a_model_that_answers_every_labelled_row_has_none(read):
    assert read("truth,pred,prob / 1,1,0.75 / 0,0,0.25 / ,,").outputs[0].coverage is None


@pytest.mark.parametrize("unanswered", ["wrong", "skip"])
def test_each_model_has_its_own_and_a_row_counts_once(read, unanswered):
    text = (
        "truth,w,n,s,a,t,b / 1,1,1,0.75,1,0.75,1 / 0,2,1,0.25,0,0.25,0 / 1,2,2,,,0.75,1 / "
        "0,4,2,,0,0.25,eh / 0,8,2,0.25,,0.25,0 / ,32,1,,,,"
    )
    predictions = read(text, score=["s", "t"], pred=["a", "b"], weight="w", count="n", unanswered=unanswered)
    for model, unscored, lost in ((0, [8, 4, 0], [16, 0, 0]), (1, [0, 0, 0], [8, 0, 0])):
        rest = [lost, [0, 0, 0]] if unanswered == "skip" else [[0, 0, 0], lost]
        assert sums(predictions, model) == [[26, 5, 0], unscored, *rest]


def test_a_class_without_a_scored_row_shows_as_lost(read):
    assert sums(read("truth,prob / 0,0.25 / 1, / 1,"))[:2] == [[1, 2, 0], [0, 2, 0]]
    text = "truth,p_a,p_b,p_c / a,1,0,0 / b,0,1,0 / c,,, / d,,,"
    assert sums(read(text))[:2] == [[1, 1, 1, 1], [0, 0, 1, 1]]


@pytest.mark.parametrize(
    ("weight", "total", "unscored"),
    [(None, [3, 3, 1], [1, 2, 1]), ("own", [9, 18, 4], [3, 12, 4]), ("theirs", [13, 18, 7], [10, 14, 7])],
)
def test_labels_without_a_prediction_are_unscored(read, write, weight, total, unscored):
    labels = write("id,truth,theirs / 1,0,1 / 2,0,2 / 3,1,4 / 4,0,10 / 5,1,10 / 6,1, / 7,,5 / 8,x,7", "t.csv")
    text = "id,prob,own / 1,0.25,2 / 2,0.5,4 / 3,0.75,6 / 9,0.5,100"
    assert sums(read(text, labels=labels, id="id", weight=weight))[:2] == [total, unscored]
