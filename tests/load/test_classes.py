"""Which labels are one class, their order, and which is positive."""

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("rows", "classes", "truth"),
    [
        ("1.0,True / 0,False", ("0", "1"), [1, 0]),
        ("YES,yes / no,No / YES,Yes", ("no", "YES"), [1, 0, 1]),
        ("007,7 / 7,1.10 / 1.10,007", ("1.10", "007", "7"), [1, 2, 0]),
        ("Elk,elk / elk ,fox / elk,fox / fox,fox", ("elk", "fox"), [0, 0, 0, 1]),
        ("a,a / A,A / b,a / B,b", ("A", "a", "B", "b"), [1, 0, 3, 2]),
        ("NA,EU / EU,None / None,NA", ("EU", "NA", "None"), [1, 0, 2]),
        ("NA,1 / 0,null / 1,1 / 0,0", ("0", "1"), [0, 1, 0]),
        ("c10,c2 / c2,c1 / c1,c10", ("c1", "c2", "c10"), [2, 1, 0]),
        ("1,1 / 1,1", ("0", "1"), [1, 1]),
        ("No,No", ("No", "Yes"), [0]),
        ("0,LABEL_1 / 0,LABEL_0", ("0", "1"), [0, 0]),
        ("big\xa0elk,big elk / fox,fox", ("big elk", "fox"), [0, 1]),
    ],
)
def test_spellings(read, rows, classes, truth):
    predictions = read(f"truth,pred / {rows}")
    assert predictions.problem.classes == classes
    assert predictions.truth.tolist() == truth


@pytest.mark.parametrize(
    "rows", ["0,no / 1,yes", "-1,0 / 1,1", "1,0 / 2,1 / 3,2", "elk,0 / fox,1 / owl,2", "elk,elk"]
)
def test_labels_that_do_not_fit_together_need_the_classes(refusal, rows):
    assert "--classes" in refusal(f"truth,pred / {rows}")


@pytest.mark.parametrize(
    ("text", "options", "positive"),
    [
        ("truth,prob / -1,0.1 / 1,0.2 / 1,0.9", {}, "1"),
        ("truth,prob / TRUE,0.1 / FALSE,0.2", {"positive": 0}, "FALSE"),
        ("truth,prob_elk / elk,0.1 / elk,0.3 / fox,0.2", {}, "elk"),
        ("truth,pred / elk,elk / fox,elk / fox,fox", {}, "elk"),
        ("truth,pred / elk,elk / fox,elk", {}, "fox"),
        ("truth,pred,n / elk,elk,9 / fox,elk,1 / fox,fox,1", {"count": "n"}, "fox"),
    ],
)
def test_the_positive_class(read, text, options, positive):
    problem = read(text, **options).problem
    assert problem.classes[problem.positive] == positive


def test_a_guess_is_called_one(read):
    assert any("guess" in sentence for sentence in read("truth,pred / a,a / b,a").problem.reading)


@pytest.mark.parametrize(
    "options", [{"require": "recall>=0.5"}, {"cost": "fp=1,fn=2"}, {"threshold": 0}, {"prevalence": 0.1}]
)
def test_a_guess_is_not_enough_for(read, refusal, options):
    text = "truth,a,b / a,0.7,0.3 / b,0.4,0.6"
    assert "--positive" in refusal(text, **options)
    assert read(text, positive="a", **options).problem.positive == 0


def test_a_lone_score_needs_a_known_positive_class(refusal):
    assert "--positive" in refusal("truth,prob / 1,0.2 / 2,0.7")
    assert 'Did you mean "spam"' in refusal("truth,prob / ham,0.2 / spam,0.7", positive="spma")


def test_order(read, refusal):
    assert read("truth,p_3,p_1,p_2 / 1,0,1,0").problem.classes == ("3", "1", "2")
    assert read("truth,p_3,p_1,p_2 / 1,0,1,0", ordered=True).problem.classes == ("1", "2", "3")
    words = "truth,pred / low,mid / mid,top / top,low"
    assert read(words, classes="top,mid,low", ordered=True).truth.tolist() == [2, 1, 0]
    assert "--classes" in refusal(words, ordered=True)
    assert '"mid" is missing' in refusal(words, classes="top,low")


@pytest.mark.parametrize("rows", [40, 300_000])
def test_a_regression_and_an_id_are_no_classes(refusal, rows):
    values = np.random.default_rng(0).normal(size=rows)
    assert "regression" in refusal(truth=values, pred=values + 0.1)
    assert "--truth" in refusal(truth=np.arange(rows), pred=np.arange(rows))


def test_rows_are_left_out_by_their_first_cause(read, refusal):
    text = "id,truth,prob,pred / a,,,1 / b,1,NA, / c,0,0.2, / d,1,0.9,1 / e,0,0.1,0"
    predictions = read(text, unanswered="skip")
    assert predictions.rows.left_out == {"no true class": 1, "no score": 1, "no predicted class": 1}
    assert predictions.outputs[0].scores.tolist() == [0.9, 0.1]
    assert "no score: 2" in refusal("truth,prob / 1, / 0,")
