"""Threshold rules, samples and pooled slices are in DuckDB what they are in memory."""

import datetime
import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from reportgen import InputError, evaluate


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    truth = (random.random(2000) < 0.2).astype(int)
    logits = 1.5 * truth + random.normal(size=2000) - 2
    return pd.DataFrame(
        {"y_true": truth, "first": 1 / (1 + np.exp(-logits)), "points": (600 - 40 * logits).round()}
    )


@pytest.fixture
def both(tmp_path):
    def both(table, **options):
        table.to_parquet(tmp_path / "rows.parquet")
        return [evaluate(tmp_path / "rows.parquet", engine=each, **options) for each in (None, "duckdb")]

    return both


def test_the_record_keeps_the_rule_and_an_engine_picks_the_same(table, both):
    memory, engine = both(table, score=["first", "points"], score_type="points: reversed", threshold="fpr=5%")
    assert {"fpr=0.05", "points: reversed"} <= set(shlex.split(memory.provenance.command))
    for own, other in zip(memory.models, engine.models, strict=True):
        assert (own.threshold, own.confusion) == (other.threshold, other.confusion)
        assert own.cut_offs == other.cut_offs
        assert own.metrics["recall"].low == approx(other.metrics["recall"].low)
    assert memory.comparisons[0].p_value == approx(engine.comparisons[0].p_value)


def test_an_engine_refuses_a_rule_on_binned_scores(table, both, monkeypatch):
    monkeypatch.setattr("reportgen.count.engine.tallies.MOST_EXACT_SCORES", 100)
    with pytest.raises(InputError, match="too many distinct scores"):
        both(table, score="first", threshold="f1")


@pytest.mark.parametrize(
    ("values", "by"),
    [
        (
            [datetime.date(2026, 1, 5)] * 20
            + [datetime.date(2026, 3, 5)] * 18
            + [datetime.date(2026, 6, 1)] * 3,
            "g",
        ),
        (list(range(46023, 46046)), "g:week"),
        ([*np.arange(40) / 7, None], "g"),
        (["a"] * 9 + ["b"] * 7 + ["c"], "g"),
    ],
)
def test_small_slices_are_pooled_alike(table, both, values, by):
    reports = both(table[: len(values)].assign(g=values), score="first", by=by)
    memory, engine = ([(each.value, each.rows) for each in own.models[0].slices] for own in reports)
    assert engine == memory
    assert memory[-1][0] == "(small slices)"


def test_training_rows_in_the_labels_file_are_missed_by_neither(table, both, tmp_path):
    table = table.assign(id=table.index, split=np.where(table.index % 2, "train", "test"))
    table[["id", "y_true", "split"]].to_parquet(tmp_path / "labels.parquet")
    scored = table.query("split == 'test'")[["id", "first"]][10:]
    memory, engine = both(scored, score="first", id="id", labels=tmp_path / "labels.parquet")
    assert memory.metrics["coverage"].value == engine.metrics["coverage"].value == approx(0.99)
    assert memory.reading == engine.reading
