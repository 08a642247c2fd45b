"""Which columns are scores, of which class, and of what type."""

import numpy as np
import pytest

from reportgen.load import content_hash, load

PYCARET = "y,prediction_label,prediction_score / 1,1,0.75 / 0,0,0.875 / 1,0,0.625"

READINGS = {
    "scikit-learn": ("y_true,proba_0,proba_1 / 1,0.25,0.75 / 0,0.875,0.125", {}, [0.75, 0.125]),
    "tidymodels": ("truth,.pred_class,.pred_yes,.pred_no / yes,no,0.25,0.75", {}, [0.25]),
    "caret": (
        "obs,pred,ill,well,mtry / ill,ill,0.75,0.25,2 / well,ill,1,0,2",
        {"positive": "ill"},
        [0.75, 1],
    ),
    "H2O": ("predict,p0,p1,target / 1,0.75,0.25,0", {}, [0.25]),
    "AutoGluon": (",1,0,label / 5,0.75,0.25,1 / 6,0.5,0.5,0", {}, [0.75, 0.5]),
    "Spark": ('label,probability,prediction / 1.0,"[0.25,0.75]",1.0', {}, [0.75]),
    "printed arrays": ("label,probs / 1,[0.25 0.75] / 0,[1.   0.  ]", {}, [0.75, 0]),
    "PyCaret": (PYCARET, {"truth": "y"}, [0.75, 0.125, 0.375]),
    "PyCaret, raw": (
        "target,prediction_label,prediction_score_0,prediction_score_1 / 1,0,0.75,0.25",
        {},
        [0.25],
    ),
    "confidence by flag": (PYCARET, {"truth": "y", "score": "prediction_score"}, [0.75, 0.125, 0.375]),
    "confidence in one class": ("truth,pred,confidence / 1,0,0.75 / 0,0,1", {}, [0.25, 0]),
    "pipeline": ("y,label,score / yes,yes,0.75 / no,no,0.875 / no,yes,1", {"truth": "y"}, [0.75, 0.125, 1]),
    "high but ordered": ("truth,pred,score / 1,1,0.875 / 0,0,0.625 / 0,1,0.75", {}, [0.875, 0.625, 0.75]),
    "complement": ("truth,proba_0 / 1,0.25 / 0,0.875", {}, [0.75, 0.125]),
    "negated logit": ("truth,logit_no / yes,-2 / no,0", {}, [2, 0]),
    "two logits": ("truth,logit_1,logit_0 / 1,3,1 / 0,-inf,0", {}, [2, -np.inf]),
    "a number that is no class": ("truth,model_0 / 1,0.75", {"score": "model_0"}, [0.75]),
    "fractional prediction": ("y_true,y_pred / 1,0.75 / 0,0", {}, [0.75, 0]),
    "clipped": ("truth,prob / 1,1.00005 / 0,-0.00005", {}, [1, 0]),
    "suffixes": ("truth,c_prob,a_prob,b_prob / a,0.5,0.2,0.3", {"classes": "a,b,c"}, [[0.2], [0.3], [0.5]]),
    "by position": (
        "truth,o2,o0,o1 / x,0.5,0.2,0.3",
        {"score": "o*", "classes": "x,y,z"},
        [[0.2], [0.3], [0.5]],
    ),
    "numbered from 0": (
        "truth,o0,o1 / 1,0.25,0.75",
        {"score": "o*", "classes": "1,2", "positive": 1},
        [0.25],
    ),
    "rounded": ("truth,p_a,p_b,p_c / a,0.33,0.33,0.33", {}, [[0.33], [0.33], [0.33]]),
    "top label": ("truth,pred,score / a,a,0.4 / b,c,0.9 / c,c,0.35", {}, [0.4, 0.9, 0.35]),
}


@pytest.mark.parametrize("name", READINGS)
def test_scores_as_read(read, name):
    text, options, scores = READINGS[name]
    assert read(text, **options).outputs[0].scores.tolist() == scores


@pytest.mark.parametrize("name", READINGS)
def test_resolved_settings_settle_the_same_problem(read, write, name):
    text, options, _ = READINGS[name]
    first = read(text, **options)
    again = load(write(text), first.problem.settings).predictions
    assert (again.problem.models, again.problem.settings) == (first.problem.models, first.problem.settings)
    assert content_hash(again) == content_hash(first)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("truth,prob,score / 1,0.2,0.3", {}, ['"prob", "score"', "--score"]),
        ("truth,label,prob / 1,1,0.3", {}, ["--truth"]),
        ("outcome,prob / 1,0.3", {"truth": "outcom"}, ['Did you mean "outcome"', '"prob"']),
        ("truth,risk / 1,0.3", {}, ['"risk"', "--score"]),
        ("truth,prob / 1,0.3", {"score": "truth"}, ["both"]),
        ("truth,prob / 1,2.5 / 0,0.1", {}, ["line 2", "--score-type"]),
        ("truth,logit / 1,0.9 / 0,0.1", {}, ["--score-type"]),
        ("truth,logprob / 1,-0.1 / 0,-2", {"score": "logprob"}, ["--score-type"]),
        ("truth,s / 1,inf / 0,2", {"score": "s", "score_type": "raw"}, ["line 2"]),
        ("truth,logit_a,logit_b / a,1,2 / b,-inf,-inf", {}, ["line 3"]),
        ("truth,p_a,p_b,p_c / a,0.5,0.25,0.25 / b,0.51,0.25,0.26", {}, ["line 3", "1.02"]),
        ("truth,p_a,p_b,p_c,p_d / a,1,1,0,0", {}, ["sum to 2"]),
        ("truth,p_a,p_b,p_c / a,1,0,0 / d,0,1,0", {}, ['"d"']),
        ("truth,pred,proba_0,proba_1 / elk,fox,0.5,0.5 / fox,fox,0,1", {}, ["--classes"]),
        ('truth,probs / elk,"[0.5,0.5]"', {}, ["--classes"]),
        ('truth,probs / 0,"[0.5,0.5]" / 1,"[0.5,0.5]" / 1,[1]', {}, ["line 4"]),
        ("truth,p_b,p_x / a,0.5,0.5", {"score": "p_*", "classes": "a,b"}, ["By its name"]),
        ("label,score / yes,0.6 / no,0.9 / yes,0.95", {}, ["--truth"]),
        ("truth,pred,score / 1,0,0.6 / 0,0,0.9", {}, ["--score-type"]),
        ("truth,prob / 1,0.6", {"score_type": "confidence"}, ["--pred"]),
        ("truth,prob / a,0.1 / b,0.2 / c,0.3", {}, ["3 classes"]),
        ("truth,a,b,c / 1,0.1,0.2,1", {"score": ["a", "b"], "pred": "c"}, ["pair up"]),
        ("truth,a / 1,1", {"pred": ["a", "a"]}, ["same name"]),
    ],
)
def test_a_doubtful_reading_is_refused(refusal, text, options, words):
    message = refusal(text, **options)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("options", "decided_by"),
    [
        ({}, "column"),
        ({"score": "prob"}, "threshold"),
        ({"threshold": 0.4}, "threshold"),
        ({"score": "prob", "pred": "pred"}, "column"),
        ({"score": "prob", "score_type": "raw"}, None),
    ],
)
def test_what_decides(read, options, decided_by):
    predictions = read("truth,prob,pred / 1,0.3,1 / 0,0.1,0", **options)
    assert predictions.problem.models[0].decided_by == decided_by
    assert (predictions.outputs[0].predicted is not None) == (decided_by == "column")


def test_a_float32_score_meets_its_own_threshold(read):
    predictions = read(truth=[0, 1], score=np.float32([0.1, 0.7]), threshold=0.7)
    assert predictions.outputs[0].scores[1] < 0.7
    assert predictions.outputs[0].scores[1] >= predictions.problem.models[0].cut


def test_negative_zero_ties_with_zero(read):
    assert not np.signbit(read(truth=[0, 1], score=[-0.0, 0.0]).outputs[0].scores).any()
