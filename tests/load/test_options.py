"""Weights, counts, costs and slices, and flags that cannot apply."""

import numpy as np
import pandas as pd
import pytest

THREE = "truth,p_a,p_b,p_c / a,1,0,0 / b,0,1,0"
LABELS = "truth,pred / 1,1 / 0,1"
LONE = "truth,prob / 1,0.75 / 0,0.25"


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (THREE, {"threshold": 0.5}, "--threshold is for two classes"),
        (THREE, {"prevalence": 0.5}, "--prevalence is for two classes"),
        (THREE, {"positive": "a"}, "--positive is for two classes"),
        (THREE, {"cost": "fp=1"}, "--costs"),
        (THREE, {"score_type": "raw", "equivocal": 0.1}, "--equivocal needs probabilities"),
        (LABELS, {"threshold": 0.5}, "--threshold needs scores"),
        (LABELS, {"equivocal": 0.1}, "--equivocal needs scores"),
        (LONE, {"score_type": "raw", "cost": "fp=1"}, "Give --threshold"),
        (LONE, {"threshold": 50}, "between 0 and 1"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(refusal, text, options, words):
    assert words in refusal(text, **options)


@pytest.mark.parametrize(
    ("cell", "flag"), [("-1", "weight"), ("inf", "weight"), ("", "weight"), ("x", "count"), ("1.5", "count")]
)
def test_a_bad_amount_is_refused_with_its_line(refusal, cell, flag):
    assert 'line 3, column "w"' in refusal(f"truth,pred,w / 1,1,2 / 0,1,{cell}", **{flag: "w"})


def test_some_usable_row_must_have_weight(refusal):
    assert "is 0" in refusal("truth,pred,w / 1,1,0 / 0,1,0", weight="w")
    assert "of 0" in refusal("truth,pred,w / 1,1,0 / ,1,3", weight="w")


def test_prices_are_by_predicted_then_true_class(read, refusal, write):
    assert read(LONE, cost="fp=2,fn=9,tp=-1").problem.cost_matrix.tolist() == [[0, 9], [2, -1]]
    assert read(LONE, cost="fp=2,fn=9,tp=-1", positive=0).problem.cost_matrix.tolist() == [[-1, 2], [9, 0]]

    def costs(rows):
        return write(f"truth,predicted,cost / {rows}", "costs.csv")

    assert read(LONE, costs=costs("1,0,9 / 0,1,2")).problem.cost_matrix.tolist() == [[0, 9], [2, 0]]
    assert "List every error" in refusal(LONE, costs=costs("1,0,9"))
    assert "already" in refusal(LONE, costs=costs("1,0,9 / 0,1,2 / 1,0,3"))
    assert '"2" is not among' in refusal(LONE, costs=costs("2,0,9"))


@pytest.fixture
def slices(read):
    """The rows of each slice. Each counts five times, so that none is pooled."""

    def slices(values, count=1):
        options = {"count": np.full(len(values), 5) * count}
        truth = np.arange(len(values)) % 2
        predictions = read({"truth": truth, "pred": truth, "g": values}, by="g", **options)
        rows = np.bincount(predictions.slices[0]).tolist()
        return list(zip(predictions.problem.slicings[0].values, rows, strict=True))

    return slices


def test_values_are_sorted_naturally_with_missing_last(slices):
    assert slices(["f10", None, "f2 ", "f2", "NA"]) == [("f2", 2), ("f10", 1), ("NA", 1), ("(missing)", 1)]
    assert slices([2.0, np.nan, 10.0]) == [("2", 1), ("10", 1), ("(missing)", 1)]
    assert slices(pd.cut(pd.Series([1, 7, 8]), [0, 5, 10])) == [("(0, 5]", 1), ("(5, 10]", 2)]
    assert len(slices(np.arange(400) % 40)) == 40


def test_a_quantity_is_cut_at_its_quartiles(slices):
    values = [*np.arange(1, 101) / 2, None]
    bands = ["≤ 12.5", "> 12.5, ≤ 25", "> 25, ≤ 37.5", "> 37.5"]
    assert slices(values) == [*((band, 25) for band in bands), ("(missing)", 1)]


def test_quartiles_count_a_line_as_its_rows(slices):
    values, counts = np.arange(60) / 2, np.arange(60) + 1
    assert dict(slices(values, count=counts)).keys() == dict(slices(np.repeat(values, counts))).keys()


@pytest.mark.parametrize(
    ("values", "periods"),
    [
        (["2026-03-01", "2026-03-02T23:00:00+09:00"], ["2026-03-01", "2026-03-02"]),
        (
            pd.to_datetime(["2025-12-31 23:30", "2026-02-01 00:30"]).tz_localize("Asia/Tokyo"),
            ["2025-12", "2026-02"],
        ),
        (pd.date_range("2020-01-01", "2022-03-01"), [f"{2020 + n // 4} Q{n % 4 + 1}" for n in range(9)]),
        (pd.date_range("2010-01-01", "2019-03-01").to_numpy(), [str(year) for year in range(2010, 2020)]),
        (["13.01.2026", "01.03.2026", "NA"], ["2026-01", "2026-03", "(missing)"]),
        (["1/13/2026 9:00", "3/1/2026 9:00"], ["2026-01", "2026-03"]),
        (["5 Jan 2026", "5 Mar 2026"], ["2026-01", "2026-03"]),
    ],
)
def test_dates_are_cut_into_periods(slices, values, periods):
    assert [value for value, _ in slices(values)] == periods


def test_a_date_that_reads_both_ways_is_refused(refusal):
    assert "month first" in refusal("truth,pred,d / 1,1,01/02/2026 / 0,1,03/04/2026", by="d")


@pytest.mark.parametrize("ids", [np.arange(1000), np.arange(1000).astype(str).astype(object) + "x"])
def test_an_id_is_no_slice(refusal, ids):
    assert "--id" in refusal(truth=np.arange(1000) % 2, pred=np.ones(1000), by=ids)
