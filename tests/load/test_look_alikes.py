"""Columns and labels that look like what they are not."""

import numpy as np
import pandas as pd
import pytest

from reportgen.load import load

UNUSABLE_SCORES = {
    "one logit for three classes": "truth,guess,logit / a,a,2.5 / b,c,-1 / c,c,0.5",
    "points": "truth,guess,score / 1,1,710 / 0,1,640 / 0,0,320",
    "two candidates": "truth,guess,score,prob / 1,1,0.9,0.8 / 0,1,0.6,0.7 / 0,0,0.1,0.2",
    "of an unknown class": "truth,guess,score / bad,bad,0.9 / ok,bad,0.1 / ok,ok,0.3",
    "empty": "truth,guess,score / 1,1, / 0,1, / 0,0,",
}


@pytest.mark.parametrize("text", UNUSABLE_SCORES.values(), ids=UNUSABLE_SCORES)
def test_a_named_prediction_outlives_a_found_score_also_when_repeated(read, write, text):
    first = read(text, pred="guess")
    assert (first.outputs[0].predicted == first.truth).tolist() == [True, False, True]
    assert first.outputs[0].scores is None
    assert "could not be used" in first.problem.reading[-1]
    assert load(write(text), first.problem.settings).predictions.problem == first.problem


def test_a_found_score_goes_by_its_own_name(read, refusal):
    problem = read("truth,guess,prob / 1,1,0.9 / 0,0,0.2", pred="guess").problem
    assert problem.models[0].name == "guess"
    assert 'Column "prob" is the probability of "1".' in problem.reading
    text = UNUSABLE_SCORES["one logit for three classes"]
    assert '"logit" is a single score' in refusal(text, pred="guess", score_type="logit")


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("truth,score / 0,0.25 / unknown, / 1,0.75", {"no score": 1}),
        ("truth,pred / 0,0 / ,error / 1,1", {"no true class": 1}),
        ("truth,pred / 0,0 / 7, / 1,1", {"no predicted class": 1}),
        ("truth,score / 0,0.25 / unknown, / NA,0.5 / 1,0.75", {"no true class": 1, "no score": 1}),
        ('truth,probs / 0,"[0.75,0.25]" / 9, / 1,"[0.5,0.5]"', {"no score": 1}),
    ],
)
def test_a_label_only_in_rows_left_out_is_no_class(read, text, left_out):
    predictions = read(text, unanswered="skip")
    assert predictions.problem.classes == ("0", "1")
    assert predictions.truth.tolist() == [0, 1]
    assert predictions.rows.left_out == left_out


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("No,truth,score / 1,yes,0.75 / 2,no,0.25", [0.75, 0.25]),
        ("n,truth,pred / 4,y,y / 2,n,y / 3,y,y", None),
        ("cat,truth,pred / 1,cat,cat / 0,dog,cat", None),
        ("page,truth,pred / 0.5,age,age / 0.25,sex,job / 0.5,job,job", None),
        ("0,1,2,label,proba_1 / 0,255,17,1,0.75 / 0,3,0,0,0.25", [0.75, 0.25]),
        ("spam,truth / 0.75,spam / 0.25,ham", [0.75, 0.25]),
    ],
)
def test_a_feature_named_like_a_class_is_no_score(read, text, scores):
    found = read(text).outputs[0].scores
    assert (found if found is None else found.tolist()) == scores


@pytest.mark.parametrize(
    ("truth", "column", "score"),
    [("yes", "proba_0", 0.75), ("1", "prob_negative", 0.75), ("yes", "p1", 0.25), ("1", "score_f", 0.25)],
)
def test_a_score_may_be_named_after_another_customary_pair(read, truth, column, score):
    assert read(f"truth,{column} / {truth},0.25", score=column).outputs[0].scores.tolist() == [score]


def test_models_numbered_like_the_classes_are_refused(refusal):
    text = "truth,score_0,score_1 / 1,0.75,0.5 / 0,0.25,0.125"
    assert "rename" in refusal(text, score=["score_0", "score_1"])


def test_points_are_not_predicted_classes(refusal):
    assert "scores" in refusal("truth,pred / 0,0 / 0,1 / 1,7 / 0,3 / 1,9")


def test_scores_sorted_in_each_row_are_not_matched_by_position(read, refusal):
    table = {"y": ["a", "b"], "labels": [["a", "b"], ["b", "a"]], "scores": [[0.9, 0.1], [0.8, 0.2]]}
    assert read(table, truth="y", score="scores", positive="a").outputs[0].scores.tolist() == [0.9, 0.2]


def test_a_series_named_after_the_negative_class_is_doubted(read, refusal):
    scores = pd.Series([0.25, 0.875], name="proba_0")
    assert "to_frame" in refusal(truth=[1, 0], score=scores)
    assert read(truth=[1, 0], score=scores.to_frame()).outputs[0].scores.tolist() == [0.75, 0.125]
    assert read(truth=[1, 0], score=scores.rename("proba_1")).outputs[0].scores.tolist() == [0.25, 0.875]


def test_a_short_list_of_words_is_data_beside_truth_as_long(read):
    predictions = read(truth=["a", "b"], pred=["b", "a"], by=["x", "x"], positive="a", count=[3, 3])
    assert predictions.outputs[0].predicted.tolist() == [1, 0]
    assert predictions.problem.slicings[0].values == ("x",)


def test_a_quote_in_unquoted_tabbed_text_swallows_no_row(read):
    text = 'text\ttruth\tscore / "Good\t1\t0.5 / fine\t"0"\t0.25 / bad"\t1\t1 / "So" so\t0\t0 / '
    predictions = read(text)
    assert predictions.truth.tolist() == [1, 0, 1, 0]
    assert np.array_equal(predictions.outputs[0].scores, [0.5, 0.25, 1, 0])
