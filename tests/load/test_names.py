"""Columns found by the words in their names, and the one command that a refusal offers."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC
from tables import table, values

import reportgen
from reportgen.errors import InputError
from reportgen.load import load

BINARY, WORDS, CODES, ANIMALS = (0, 1), ("benign", "malignant"), (0, 1, 2), ("cat", "dog", "eel")

# The header, its classes, and the truth, score and prediction that must be taken.
AT_ONCE = [
    ("ID=id, tenure=amount, Actual_Churn=y, oof_prob=p", BINARY, "Actual_Churn", "oof_prob", None),
    ("fake=y, predicted_fake=d, shared=flag", BINARY, "fake", None, "predicted_fake"),
    ("groundtruth=y, pred_prob=p", BINARY, "groundtruth", "pred_prob", None),
    ("trueLabel=y, predictedLabel=d, predProba=p", BINARY, "trueLabel", "predProba", "predictedLabel"),
    ("true_positive=flag, y=y, prob=p", BINARY, "y", "prob", None),
    ("expected_intent=y, predicted_intent=d", ANIMALS, "expected_intent", None, "predicted_intent"),
    ("y=y, probs=list, baseline_pred=d2", CODES, "y", "probs", None),
    ("y=y, pred_prob=p, pred_kind=d, baseline_pred=d2", BINARY, "y", "pred_prob", "pred_kind"),
    ("y=y, yhat=p", BINARY, "y", "yhat", None),
    ("x=amount, y=unit, class=y, y_hat=d", ANIMALS, "class", None, "y_hat"),
    ("truth=y, response=tuned, prob.0=p[0], prob.1=p[1]", BINARY, "truth", "prob.*", "response"),
    ("response=y, prob=p", BINARY, "response", "prob", None),
    ("actual=y, prob_benign=1-p, prob_malignant=p", BINARY, "actual", "prob_malignant", None),
    ("actual=y, predicted=d, prob_benign=1-p", BINARY, "actual", None, "predicted"),
    ("actual=y, predicted=d, probability=p", WORDS, "actual", "probability", "predicted"),
    ("target=y, pred=d, quality_score=unit", BINARY, "target", None, "pred"),
    ("target=y, credit_score=points, default_prob=p", BINARY, "target", "default_prob", None),
    ("target=y, pred=d, max_prob=conf, true_class_prob=unit", CODES, "target", "max_prob", "pred"),
    ("target=y, score=p, other_pred=d2", BINARY, "target", "score", None),
    ("label=y, true_label=y, pred=d", BINARY, "label", None, "pred"),
    ("true_id=y#, true_name=y, pred_name=d", ANIMALS, "true_name", None, "pred_name"),
    ("true_label=y, pred=d#, pred_label=d", ANIMALS, "true_label", None, "pred_label"),
    ("label=y, pred=d, confidence=conf, p0=p[0], p1=p[1], p2=p[2]", CODES, "label", "p*", "pred"),
    ("true_label=y, predicted=d, confidence=words", BINARY, "true_label", None, "predicted"),
    ("label=y, prob=p, is_weekend=flag, real_estate=driver", BINARY, "label", "prob", None),
    ("ChurnFlag=y, pred_charges=amount, p_churn=p, p_value=unit", BINARY, "ChurnFlag", "p_churn", None),
    ("item.gold=y, output.prediction=d", ANIMALS, "item.gold", None, "output.prediction"),
    ("SampleId=id, RawFormulaVal=logit, Label=y", BINARY, "Label", "RawFormulaVal", None),
    ("SampleId=id, Probability=p, Class=d, Label=y", BINARY, "Label", "Probability", "Class"),
    ("SampleId=id, Class=d, Label=y", CODES, "Label", None, "Class"),
    (
        "Probability:Class=0=p[0], Probability:Class=1=p[1], Probability:Class=2=p[2], Label=y",
        *(CODES, "Label", "Probability:Class=*", None),
    ),
    (
        "RawFormulaVal:Class=0=logit[0], RawFormulaVal:Class=1=logit[1], "
        "RawFormulaVal:Class=2=logit[2], Label=y",
        *(CODES, "Label", "RawFormulaVal:Class=*", None),
    ),
    (
        "pet=y, pet_probabilities=list, pet_predictions=d, pet_probability=conf, pet_probabilities_cat=p[0], "
        "pet_probabilities_dog=p[1], pet_probabilities_eel=p[2]",
        *(ANIMALS, "pet", "pet_probabilities_*", "pet_predictions"),
    ),
    (
        "sold=y, sold_predictions=d, sold_probabilities_False=p[0], sold_probabilities_True=p[1], "
        "sold_probability=conf",
        *((False, True), "sold", "sold_probabilities_*", "sold_predictions"),
    ),
]


@pytest.mark.parametrize(
    ("header", "classes", "truth", "score", "pred"), AT_ONCE, ids=[c[0] for c in AT_ONCE]
)
def test_found_at_once_and_again_when_repeated(read, header, classes, truth, score, pred):
    problem = read(table(header, classes)).problem
    settings = problem.settings
    assert (settings.truth, *(next(iter(own), None) for own in (settings.score, settings.pred))) == (
        *(truth, score, pred),
    )
    again = load(table(header, classes), settings).predictions.problem
    assert (again.models, again.classes, again.positive) == (
        problem.models,
        problem.classes,
        problem.positive,
    )
    assert [s for s in again.reading if "positive" not in s] == [
        s for s in problem.reading if "positive" not in s
    ]


def test_the_scores_are_those_of_the_positive_class(read):
    for header, classes in [
        ("y=y, prob_good=1-p, prob_bad=p", BINARY),
        ("y=y, pred=d, max_prob=conf", BINARY),
    ]:
        assert read(table(header, classes)).outputs[0].scores == pytest.approx(values()["p"])
    problem = read(table("actual=y, predicted=d, probability=p", WORDS[::-1])).problem
    assert problem.classes[problem.positive] == "benign"


# The header, its classes, and the suggestion.
REFUSED = [
    ("label=d, probability=p, groundtruth=y", BINARY, {"truth": "groundtruth"}),
    ("label=tuned, probability=p, stolen=y", BINARY, {"truth": "stolen"}),
    ("label=d, probability=p, stolen=y, rural=driver", BINARY, {}),
    ("label=d, prediction=d, actual_kind=y", ANIMALS, {"truth": "actual_kind"}),
    ("label=d, p0=p[0], p1=p[1], p2=p[2], kind=y", CODES, {"truth": "kind"}),
    ("label=d, probs=list, gold_label=y", CODES, {"truth": "gold_label"}),
    ("Class=y, Label=d, Score=conf", BINARY, {"truth": "Class"}),
    ("sentiment=y, label=d, score=conf", ANIMALS, {"truth": "sentiment"}),
    ("label=y, bert=d, score=conf", ANIMALS, {}),
    ("label=y, svm=d2, bert=d, bert_conf=conf", ANIMALS, {"pred": ("svm", "bert")}),
    ("expected_intent=y, actual_intent=d", ANIMALS, {}),
    ("target=d, probability=p, actual_target=y", BINARY, {"truth": "actual_target"}),
    ("actual_weekend=flag, churn=y, prob=p", BINARY, {}),
    ("target_group=driver, churn=y, prob=p", BINARY, {}),
    ("label_id=y#, label=y, pred_id=d#", ANIMALS, {"truth": "label_id"}),
    ("y_true=y, out_0=p[0], out_1=p[1], out_2=p[2]", CODES, {"score": ("out_*",)}),
    ("y_true=y, old_score=p, new_score=p2", BINARY, {"score": ("old_score", "new_score")}),
    ("label=d, probs=list, svm_pred=d2, true_id=y", CODES, {}),
    ("y_true=y, oof_rf=p, oof_svm=p2", BINARY, {"score": ("oof_rf", "oof_svm")}),
    ("y_true=y, pred=d, confidence=unit", ANIMALS, {"score_type": "confidence"}),
    ("y_true=y, label=d, score=conf", ANIMALS, {"truth": "y_true"}),
    ("target=y, actual=d2, score=p", BINARY, {}),
    ("ripeness=y, pred_class=d, prob_0=p[0], prob_1=p[1], prob_2=p[2]", CODES, {"truth": "ripeness"}),
    ("id=id, pred_class=d, prob=p", BINARY, {}),
    ("id=id, churn_prob=p, churn=d", BINARY, {}),
    ("id=id, class=d, confidence=conf", ANIMALS, {}),
    ("id=id, Sex=driver, prediction=d", BINARY, {}),
    ("id=id, member=flag, prediction=d", BINARY, {}),
    ("target_group=flag, prob=p", BINARY, {}),
    (
        "diagnosis=y, score=points",
        WORDS,
        {"truth": "diagnosis", "score_type": "raw", "positive": "malignant"},
    ),
    ("churned=y, xgb=p", BINARY, {"truth": "churned", "score": ("xgb",)}),
    ("y_true=y, a=p, b=p2", BINARY, {}),
    ("y_true=y, bert=d, svm=d2", ANIMALS, {"pred": ("bert", "svm")}),
    ("y_true=y, prob_benign=1-p", BINARY, {}),
    ("y_true=y, score=1-p", WORDS, {"positive": "benign"}),
    ("y_true=y, score=unit", WORDS, {}),
    ("y_true=y, score=p, prob=p2", BINARY, {}),
    ("y_true=y, pred=d, logit=logit, prob=p", BINARY, {"score": ("prob",), "pred": ("pred",)}),
    ("y_true=y, mlp_prob=p, svm_prob=p2", BINARY, {"score": ("mlp_prob", "svm_prob")}),
    (
        "y=y, Prob_A=p, Pred_A=d, Prob_B=p2, Pred_B=tuned2",
        *(BINARY, {"score": ("Prob_A", "Prob_B"), "pred": ("Pred_A", "Pred_B")}),
    ),
    ("y_true=y, pred=tuned, score=tunedconf", BINARY, {"score_type": "confidence"}),
    ("y_true=y, pred=d, confidence=conf%", BINARY, {"pred": ("pred",)}),
    ("y_true=y, proba_0=p[0], proba_1=p[1], proba_2=p[2]", ANIMALS, {"classes": "cat,dog,eel"}),
    ("y_true=y, proba_0=p[1], proba_1=p[0], proba_2=p[2]", ANIMALS, {}),
    ("Label=y, label_numeric=y#, prediction=d#", ANIMALS, {"truth": "label_numeric"}),
]


@pytest.mark.parametrize(("header", "classes", "suggestion"), REFUSED, ids=[case[0] for case in REFUSED])
def test_a_refusal_offers_only_the_likely_reading_and_that_works(read, header, classes, suggestion):
    with pytest.raises(InputError) as raised:
        read(table(header, classes))
    assert raised.value.suggestion == suggestion
    if suggestion:
        assert read(table(header, classes), **suggestion).rows.used == len(values()["y"])


def test_one_refusal_names_every_open_role(refusal):
    message = refusal(table("target=y, actual=d2, score=points", WORDS))
    assert all(flag in message for flag in ("--truth", "--score-type", "--positive"))
    message = refusal(table("a=text, b=amount"))
    assert all(flag in message for flag in ("--truth", "--score", "--pred"))


def test_a_prediction_is_not_offered_for_a_mistyped_truth(refusal):
    assert "mean" not in refusal(table("outcome=y, true_pred=d, y_pred=d"), truth="y_tred")


def test_columns_passed_over_are_named(read):
    reading = read(table("label=y, predicted_scores=logits, predicted_label=d", CODES)).problem.reading
    assert 'Not used, though named like a score or a prediction: "predicted_scores".' in reading


def test_a_confidence_after_a_tuned_threshold_gives_the_probability_back(read):
    found = read(table("y_true=y, pred=tuned, score=tunedconf"), score_type="confidence")
    assert found.outputs[0].scores == pytest.approx(values()["p"])


@pytest.mark.parametrize("constant", [0.5, 0.75])
def test_a_constant_score_is_a_useless_model(read, constant):
    assert (
        read({"y_true": [0, 1, 1], "y_score": np.full(3, constant)}).outputs[0].scores.tolist()
        == [constant] * 3
    )


def test_empty_header_cells_are_given_as_the_cause(refusal):
    assert "no name" in refusal('"","fit","" / "1",0.25,0 / "2",0.75,1 / "3",0.5,1')


@pytest.mark.parametrize("positive", ["fraud", "ok"])
def test_the_documented_recipe_for_decision_function(tmp_path, monkeypatch, positive):
    page = (Path(__file__).parents[2] / "docs" / "frameworks.md").read_text("utf-8")
    (recipe,) = (
        code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "decision_function" in code
    )
    kinds = values(("ok", "fraud"))
    features, truth = np.c_[kinds["logit"], kinds["unit"]], kinds["y"]
    model = LinearSVC().fit(features, truth)
    monkeypatch.chdir(tmp_path)
    exec(recipe, {"pd": pd, "np": np, "model": model, "X_test": features, "y_test": truth})
    report = reportgen.evaluate("predictions.csv", score_type="raw", threshold=0, positive=positive)
    auc = roc_auc_score(truth == "ok", model.decision_function(features))
    assert report.metrics["roc_auc"].value == pytest.approx(auc)
    assert report.metrics["accuracy"].value == pytest.approx(model.score(features, truth))


def test_what_fits_one_model_is_not_offered_for_all():
    raw, plain = table("id=id, y_true=y, score=logit"), table("id=id, y_true=y, score=p")
    for runs, suggestion in [((raw, raw), {"score_type": "raw"}), ((plain, raw), {})]:
        with pytest.raises(InputError, match="--score-type") as raised:
            reportgen.compare(dict(zip("ab", runs, strict=True)))
        assert raised.value.suggestion == suggestion
