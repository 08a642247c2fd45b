"""The containers and number types that frameworks hand over."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SCORES = np.array([[0.25, 0.25, 0.5], [0.75, 0.125, 0.125]])
ONE_HOT = np.eye(3)[[2, 0]]


@pytest.mark.parametrize(
    ("truth", "classes", "expected"),
    [
        (ONE_HOT, None, ["2", "0"]),
        (ONE_HOT, "z,y,x", ["x", "z"]),
        (pd.DataFrame(ONE_HOT == 1, columns=["x", "y", "z"]), "z,y,x", ["z", "x"]),
    ],
)
def test_one_hot_truth(read, truth, classes, expected):
    predictions = read(truth=truth, score=SCORES, classes=classes)
    assert [predictions.problem.classes[at] for at in predictions.truth] == expected


def test_one_hot_truth_in_a_file_may_be_missing_but_not_several_labels(read, refusal):
    text = "y_true,y_pred / [0. 1.],[0.25 0.75] / ,[0.5 0.5] / [1. 0.],[0.5 0.5]"
    assert read(text).truth.tolist() == [1, 0]
    assert "line 4" in refusal(text.replace("[1. 0.]", "[1. 1.]"))


def test_spark_parts_may_be_empty_but_other_shards_may_not(read, refusal, write, tmp_path):
    table = pa.table({"label": [1.0, 0.0], "probability": [[0.25, 0.75], [0.5, 0.5]]})
    pq.write_table(table[:0], tmp_path / "part-00000.parquet")
    assert "no rows" in refusal(tmp_path)
    pq.write_table(table, tmp_path / "part-00001.parquet")
    write("", "part-00002.csv")
    write("label,probability / ", "part-00003.csv")
    write("", "_SUCCESS")
    assert read(tmp_path / "*").outputs[0].scores.tolist() == [0.75, 0.5]
    write("label,probability / ", "march.csv")
    assert "march.csv has no rows" in refusal(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        '{"label":1,"probability":{"type":1,"values":[0.25,0.75]}}',
        "y_true,y_pred / 1,[0.75]",
        "y_true,y_pred / 1,tensor(0.75)",
        "truth,scores / yes,\"[{'label': 'yes', 'score': 0.75}, {'label': 'no', 'score': 0.25}]\"",
        'truth,proba / 1,"{1: 0.75, 0: 0.25}"',
    ],
)
def test_printed_containers(read, text):
    assert read(text).outputs[0].scores.tolist() == [0.75]


def test_a_pipelines_result_is_a_confidence(read):
    result = [{"label": "POSITIVE", "score": 0.75}, {"label": "NEGATIVE", "score": 0.625}]
    assert read(truth=["positive", "negative"], score=result).outputs[0].scores.tolist() == [0.75, 0.375]


def test_a_lazy_frame_is_collected(read):
    assert read(pl.LazyFrame({"truth": [1, 0], "score": [0.75, 0.25]})).truth.tolist() == [1, 0]


@pytest.mark.parametrize("threshold", [0.1, 0.9])
def test_float16_meets_the_threshold_in_its_own_precision(read, threshold):
    at = np.float16(threshold)
    predictions = read(truth=[1, 0], score=np.array([at, np.nextafter(at, -at)]), threshold=threshold)
    assert (predictions.outputs[0].scores >= predictions.problem.models[0].cut).tolist() == [True, False]


def test_rows_may_miss_one_by_the_rounding_of_bfloat16(read, refusal):
    thirds = np.full((1, 3), 171 / 512, np.float32)
    assert read(truth=[0], score=thirds).outputs[0].scores.sum() == 513 / 512
    assert "sum to" in refusal(truth=[0], score=thirds + np.float32(1e-5))
