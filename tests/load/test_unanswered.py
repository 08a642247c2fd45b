"""A predicted class that is missing or off the list is no answer."""

import numpy as np
import pytest

from reportgen.load import content_hash

PAIR = "truth,pred / 1,1 / 0,0 / 1,pass / 0, / 0,pass / 1,NA / 0,0 / 1,1 / 0,1"
TREES = ["ash", "elm", "oak"]


def decisions(predictions, model=0):
    return predictions.outputs[model].predicted.tolist()


def test_of_two_classes_no_answer_is_the_other_one(read):
    predictions = read(PAIR)
    assert predictions.problem.classes == ("0", "1")
    assert decisions(predictions) == [1, 0, 0, 1, 1, 0, 0, 1, 1]
    assert predictions.rows.left_out == {}
    assert predictions.problem.settings.unanswered is None
    assert predictions.problem.reading[-1] == (
        '"pred" gives no answer in 4 rows (2 missing; 2 not among the classes). '
        "Such rows count as wrong; --unanswered skip leaves them out."
    )


@pytest.mark.parametrize("size", [3, 127, 128, 200])
def test_among_more_it_is_the_position_after_the_last(read, size):
    truth = [f"c{at}" for at in range(size)] * 2
    predictions = read(truth=truth, pred={"m": ["c0"] * (2 * size - 2) + ["hm", None]})
    assert len(predictions.problem.classes) == size
    assert decisions(predictions)[-3:] == [0, size, size]


def test_skip_leaves_the_rows_out_for_every_model(read):
    text = "truth,a,b / 1,1,1 / 0,,0 / 0,0,eh / 0,0,0 / 1,eh,"
    predictions = read(text, pred=["a", "b"], unanswered="skip")
    assert predictions.rows.left_out == {"no predicted class": 2, "a prediction that is no class": 1}
    assert decisions(predictions, 0) == decisions(predictions, 1) == [1, 0]
    assert content_hash(predictions) == content_hash(read("truth,a,b / 1,1,1 / 0,0,0", pred=["a", "b"]))


def test_the_hash_tells_no_answer_from_the_wrong_one(read):
    start = "truth,pred / 1,1 / 0,0 / 1,"
    assert content_hash(read(start + "0")) != content_hash(read(start)) == content_hash(read(start + "eh"))


@pytest.mark.parametrize(
    ("text", "options", "classes", "predicted"),
    [
        ("truth,pred / 1,True / 0,False / NA,True / 0,eh", {}, ("0", "1"), [1, 0, 1]),
        ("truth,pred / 1,LABEL_1 / 0,LABEL_0 / 0,eh", {}, ("0", "1"), [1, 0, 1]),
        ("truth,pred / ash,Ash / ash,ash / elm,ELM / elm,Eh / elm,eh", {}, ("ash", "elm"), [0, 0, 1, 0, 0]),
        ("truth,pred / ash,ash / elm,elm / elm,oak / elm,eh", {"classes": TREES}, (*TREES,), [0, 1, 2, 3]),
        ("truth,pred,p_ash,p_elm,p_oak / ash,oak,0,0,1 / elm,eh,0,1,0", {}, (*TREES,), [2, 3]),
        ("truth,pred / 0,0 / 1,1 / 2,2 / 2,-1", {}, ("0", "1", "2"), [0, 1, 2, 3]),
        ("truth,pred / ash,ash / elm,elm / oak,", {}, (*TREES,), [0, 1, 3]),
        ("truth,pred / 0,0 / 1,1 / 0,0.5 / 1,eh / 1,hm / 0,0", {}, ("0", "1"), [0, 1, 1, 0, 0, 0]),
    ],
)
def test_the_list_of_classes(read, text, options, classes, predicted):
    predictions = read(text, **options)
    assert (predictions.problem.classes, decisions(predictions)) == (classes, predicted)


@pytest.mark.parametrize(
    ("only", "answers", "options", "classes"),
    [
        ("ash", "ash elm", {}, ("ash", "elm")),
        ("ash", "ash oak elm elm", {}, ("ash", "elm")),
        ("ash", "ash oak elm elm", {"positive": "oak"}, ("ash", "oak")),
        ("yes", "yes yes eh eh no", {}, ("no", "yes")),
        ("yes", "yes eh", {}, ("no", "yes")),
        ("1", "1 eh", {}, ("0", "1")),
        ("1", "1 2", {}, ("1", "2")),
    ],
)
def test_the_predictions_supply_the_second_class(read, only, answers, options, classes):
    text = "truth,pred" + "".join(f" / {only},{answer}" for answer in answers.split())
    assert read(text, **options).problem.classes == classes


@pytest.mark.parametrize("others", ["ash,elm / ash,oak", "ash,There is no tree in this picture"])
def test_an_unclear_second_class_is_refused(refusal, others):
    assert "--classes" in refusal(f"truth,pred / ash,ash / {others}")


@pytest.mark.parametrize("unanswered", [None, "wrong", "skip"])
@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        ([0, 1], ["no", "yes"]),
        ([0, 1], [-1, 1]),
        ([1, 2, 3, 3], [0, 1, 2, "eh"]),
        ([1, 2, 3, 4], [0, 1, 2, 2]),
        ([0, 1, 2], [-1, 0, 1]),
        ([0, 1] * 5, [0, 1, 0, 1, 0, 1, 0, 4, 7, 9]),
        ([0, 1, 2] * 40, [0, 1, 2] * 30 + list(range(10, 40))),
    ],
)
def test_another_coding_is_refused(refusal, truth, pred, unanswered):
    options = {"truth": truth, "pred": {"m": pred}, "unanswered": unanswered}
    assert "same labels" in refusal(**options)
    assert "same labels" in refusal(**options, classes=sorted(set(truth)))


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        (["ash", "elm"], ["ash", "eh"]),
        (TREES * 3, ["ash", "elm", "quercus"] * 3),
        (TREES * 3, [*TREES, *"abcdef"]),
    ],
)
def test_what_may_be_another_coding_needs_the_flag(read, refusal, truth, pred):
    assert "--unanswered" in refusal(truth=truth, pred={"m": pred})
    assert read(truth=truth, pred={"m": pred}, unanswered="wrong").rows.used == len(truth)


def test_a_model_may_decline_most_rows_with_one_word(read):
    assert decisions(read(truth=TREES * 3, pred={"m": TREES + ["pass"] * 6})) == [0, 1, 2] + [3] * 6


def test_a_blank_prediction_column_is_refused(refusal):
    assert '"b": no row has a predicted class' in refusal("truth,a,b / 1,1, / 0,0,", pred=["a", "b"])


def test_free_text_does_not_meet_the_limit_of_classes_and_is_not_quoted(read):
    truth = np.arange(30_000) % 2
    pred = [f"Row {at} is odd" if at % 3 == 0 else str(own) for at, own in enumerate(truth)]
    pred[:12:3] = ["n/k"] * 4
    pred[12:30:3] = ["It concerns the account of Mr Ash"] * 6
    scores = np.where(truth, 0.75, 0.25)
    predictions = read({"truth": truth, "pred": pred, "score": scores})
    assert predictions.outputs[0].coverage.counted_wrong.tolist() == [5000, 5000, 0]
    assert np.array_equal(predictions.outputs[0].scores, scores)
    assert '(10,000 not among the classes, such as "n/k").' in predictions.problem.reading[-1]


def test_a_confidence_without_its_class_says_nothing(read):
    text = "truth,pred,confidence / 1,1,0.75 / 0,0,0.875 / 1,,0 / 0,eh,1"
    outputs = read(text).outputs[0]
    assert (outputs.scores.tolist(), outputs.predicted.tolist()) == ([0.75, 0.125, 0.5, 0.5], [1, 0, 0, 1])
    cut = read(text, threshold=0.5)
    assert cut.rows.left_out == {"no score": 2}
    assert cut.outputs[0].coverage.unscored.tolist() == [1, 1, 0]
