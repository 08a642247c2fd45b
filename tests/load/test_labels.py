"""Labels with stray marks, and true labels that are no classes."""

from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.load import load
from reportgen.load.labels import akin
from reportgen.settings import Format1Settings

WRAPPINGS = ("{}.", '"{}"', "'{}'", "[{}]", "['{}']", "({})", '"{}."', "“{}”.")


@settings(derandomize=True, max_examples=60)
@given(st.from_regex(r"[a-zA-Z]{1,6}|[0-9]", fullmatch=True), st.sampled_from(WRAPPINGS))
def test_marks_around_a_label_do_not_make_another(label, wrapping):
    assert akin(wrapping.format(label)) == akin(label)


@pytest.mark.parametrize(
    "classes", [("hail", "rain", "sun"), ("0", "1", "2"), ("no", "yes"), ("U.K.", "U.S.")]
)
@pytest.mark.parametrize("wrapping", ["[{}]", "['{}']", '"{}"'])
def test_a_wrapped_prediction_is_its_class(read, classes, wrapping):
    found = read({"truth": list(classes), "pred": [wrapping.format(name) for name in classes[::-1]]})
    assert found.problem.classes == classes
    assert found.outputs[0].predicted.tolist() == list(range(len(classes)))[::-1]


def test_marks_tell_classes_apart_where_both_columns_have_both(read):
    labels = ["no", "no.", "maybe"]
    assert len(read({"truth": labels, "pred": labels}).problem.classes) == 3
    assert len(read({"truth": labels, "pred": ["no", "no", "maybe"]}).problem.classes) == 2


def test_a_decimal_truth_is_zero_and_one(read):
    truth = pa.array([Decimal(0), Decimal(1)], pa.decimal128(38, 18))
    assert read(pa.table({"y_true": truth, "y_score": [0.25, 0.75]})).problem.classes == ("0", "1")


@pytest.mark.parametrize(
    "truth",
    [
        [["a"], ["a", "b"], ["b"]],
        [["a", "b"], ["a"], ["b"]],
        ["['a']", "['a', 'b']", "['b']"],
        ["['a']", "['a' 'b']", "['b']"],
        ["[1]", "[1, 2]", "[2]"],
        ["a", "b", "c", "a|b", "b|c"],
    ],
)
def test_several_labels_a_row_are_refused(refusal, truth):
    assert "several labels" in refusal({"y_true": truth, "y_pred": truth})


@pytest.mark.parametrize(
    "truth", [["[0, 10]", "(10, 20]"], ["Korea, South", "Korea, North"], ["(no answer)", "a"]]
)
def test_a_class_may_look_like_a_list(read, truth):
    assert len(read({"y_true": truth, "y_pred": truth}).problem.classes) == 2


@pytest.mark.parametrize(
    "model",
    [{"pred": [0, 1, 1, 0]}, {"score": [0.5, 0.75, 0.25, 0.5]}, {"probs": [[0.25, 0.75]] * 4}],
)
def test_a_code_for_no_label_is_refused_with_the_rows_to_keep(read, model):
    table = {"label": [-100, 1, 0, -100], **model}
    with pytest.raises(InputError, match="--where") as raised:
        read(table)
    assert raised.value.suggestion == {"where": ("label!=-100",)}
    assert read(table, **raised.value.suggestion).truth.tolist() == [1, 0]


def test_a_negative_class_is_a_class(read):
    assert len(read("truth,pred / -1,-1 / 0,0 / 1,0").problem.classes) == 3
    assert read("truth,pred / -1,1 / 1,1").problem.classes == ("-1", "1")
    text = "truth,pred / -1,0 / 0,0 / 1,1"
    assert len(read(text, classes="-1,0,1").problem.classes) == 3
    with pytest.raises(InputError, match="--classes") as raised:
        read(text)
    assert not raised.value.suggestion


def test_the_data_of_a_format_1_report_is_read_as_it_was():
    table = {"truth": ["-1", "a", "a.", "b"], "pred": ["a", "a", "b", "b"], "pred_conf": [0.5, 0.6, 0.7, 0.8]}
    old = Format1Settings(truth="truth", pred=("pred",), by=("pred_conf",))
    problem = load(table, old).predictions.problem
    assert problem.classes == ("-1", "a", "a.", "b")
    assert problem.slicings[0].values == ("0.5", "0.6", "0.7", "0.8")
