"""Engines account for the rows as memory does."""

from dataclasses import astuple

import narwhals as nw
import numpy as np
import pandas as pd
import pytest

from reportgen.count.engine.accounting import account
from reportgen.count.engine.rows import USED, all_rows, with_model
from reportgen.load import load
from reportgen.load.engines import open_in_engine
from reportgen.load.engines.expressions import fetched
from reportgen.settings import make_settings

ROWS = 600


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rng = np.random.default_rng(0)

    def spoiled(values, *others):
        strays = rng.choice(np.array(others, object), ROWS)
        return np.where(rng.random(ROWS) < 0.15, strays, values.astype(object))

    sick, tree = rng.choice(["no", "yes"], ROWS), rng.choice(["ash", "elm", "oak"], ROWS)
    table = pd.DataFrame(
        {
            "key": np.arange(ROWS),
            "sick": spoiled(sick, None),
            "call": spoiled(rng.permutation(sick), None, "pass", "NA"),
            "plain": sick,
            "p": spoiled(rng.random(ROWS), None).astype(float),
            "q": rng.random(ROWS),
            "sure": rng.uniform(0.5, 1, ROWS),
            "tree": tree,
            "guess": spoiled(tree, None, "fir", "ASH"),
            "w": rng.lognormal(size=ROWS),
        }
    )
    folder = tmp_path_factory.mktemp("accounting")
    table.to_parquet(folder / "all.parquet")
    table[:500][["key", "p", "w"]].to_parquet(folder / "some.parquet")
    labels = table[50:][["key", "sick"]].assign(v=table.q.mask(table.key > 580))
    labels.assign(sick=labels.sick.mask(labels.key == 550, "moot")).to_parquet(folder / "labels.parquet")
    return folder


def assert_same(engine, path, **options):
    settings = make_settings(options)
    expected = load(path, settings).predictions
    with open_in_engine(engine, path, settings, {}, []) as table:
        plan, source = table.samples[table.judged]
        everything = all_rows(plan, source)
        rows, sums, coverages = account(everything, plan, source)
        frame, scored = with_model(everything.filter(nw.col("gap") == USED), 0, plan, source)
        found = fetched(frame)
    assert (rows, plan.problem.reading) == (expected.rows, expected.problem.reading)
    assert sums["rows"].tolist() == np.bincount(expected.truth).tolist()
    for coverage, outputs in zip(coverages, expected.outputs, strict=True):
        assert (coverage is None) == (outputs.coverage is None)
        if coverage:
            np.testing.assert_allclose(astuple(coverage)[:-1], astuple(outputs.coverage)[:-1])
            assert coverage.slices == outputs.coverage.slices
    first = expected.outputs[0]
    for name, values in ((scored.decision, first.predicted), (scored.confidence, first.scores)):
        if values is not None:
            pairs = zip(found["truth"], found[name], strict=True)
            assert sorted(pairs) == sorted(zip(expected.truth, values, strict=True))
    return expected, found


TWO = {"truth": "sick", "score": ["p", "q"], "pred": ["call", "plain"], "weight": "w", "by": ["tree", "sure"]}
CONFIDENCE = {"truth": "sick", "score": "sure", "score_type": "confidence", "pred": "call"}
CASES = {
    "two models": TWO,
    "skipped": TWO | {"unanswered": "skip"},
    "confidence": CONFIDENCE,
    "three classes": {"truth": "tree", "pred": "guess"},
}


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_unanswered_and_unscored_rows(engine, folder, options):
    expected, _ = assert_same(engine, folder / "all.parquet", **options)
    assert expected.outputs[0].coverage is not None


@pytest.mark.parametrize("weight", ["w", "v"])
def test_labels_without_a_prediction(engine, folder, weight):
    options = {"labels": folder / "labels.parquet", "id": "key", "truth": "sick", "score": "p"}
    expected, _ = assert_same(engine, folder / "some.parquet", weight=weight, **options)
    assert expected.outputs[0].coverage.unscored[-1] > 0


def test_thousands_of_different_answers(engine, tmp_path):
    truth = ["ash", "elm"] * 9000
    pred = [own if at % 3 else f"Tree {at}" for at, own in enumerate(truth)]
    pd.DataFrame({"truth": truth, "pred": pred}).to_csv(tmp_path / "a.csv", index=False)
    expected, _ = assert_same(engine, tmp_path / "a.csv")
    assert expected.outputs[0].coverage.counted_wrong.tolist() == [3000, 3000, 0]


AT = np.arange(90)
CLUSTERED = {
    "integers": ({"patient_id": AT // 3, "id": AT}, {}, 30),
    "the coarser": ({"rowIndex": AT % 45, "user": [f"u{at % 15}" for at in AT]}, {}, 15),
    "missing cells": ({"patient_id": [*map(str, AT[:84] // 3), "NA", "NA", "", None, None, "\\N"]}, {}, 34),
    "missing integers": ({"ward": pd.array([*AT[:88] // 4, None, None], "Int64")}, {"cluster": "ward"}, 24),
    "counts": ({"patient_id": AT, "n": 1 + AT % 2}, {"count": "n"}, 90),
    "restarts": ({"id": AT % 45}, {}, None),
    "no ids": (
        {"id": ["Fold1", "Fold2"] * 45, "subject": ["Art", "Law"] * 45, "user": [["a"]] * 90},
        {},
        None,
    ),
}


@pytest.mark.parametrize(("columns", "options", "clusters"), CLUSTERED.values(), ids=CLUSTERED)
def test_clusters(engine, tmp_path, columns, options, clusters):
    table = pd.DataFrame({"truth": AT % 2, "prob": AT / 128, **columns})
    table[:45].to_parquet(tmp_path / "a.parquet")
    table[45:].to_parquet(tmp_path / "b.parquet")
    expected, found = assert_same(engine, str(tmp_path / "*.parquet"), pool=True, **options)
    assert expected.rows.clusters == clusters
    if clusters:
        in_order = [
            cluster for _, cluster in sorted(zip(found["model0_given_0"], found["cluster"], strict=True))
        ]
        assert pd.factorize(np.array(in_order))[0].tolist() == pd.factorize(expected.clusters)[0].tolist()
    else:
        assert "cluster" not in found
