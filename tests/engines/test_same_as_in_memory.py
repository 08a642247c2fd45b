"""Real DuckDB and real Spark against the evaluation in memory."""

import numpy as np
import pandas as pd
import pytest
from alike import ENGINE_CANNOT, assert_same
from pytest import approx
from scipy.special import expit, softmax

from reportgen import InputError, evaluate
from reportgen.count.engine import joint


def two_classes(rows, *, shift=-1.0):
    rng = np.random.default_rng(rows)
    logit = rng.normal(shift, 1.5, rows)
    return pd.DataFrame(
        {"y": (rng.random(rows) < expit(logit)).astype(int), "p": expit(1.2 * logit), "logit": 1.2 * logit}
    )


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = two_classes(900)
    classes = rng.integers(3, size=900)
    logits = rng.normal(size=(900, 3)) + 2 * np.eye(3)[classes]
    names = np.array(["it's", 'a"b', "c; --"])
    table = table.assign(
        rival=(table.p + rng.normal(0, 0.1, 900)).clip(0, 1).round(2),
        called=(table.p > 0.3).astype(int),
        proba_0=(1 - table.p).astype("float32"),
        gappy=table.p.mask(rng.random(900) < 0.05),
        word=table.y.map({0: "no", 1: " Yes"}).mask(rng.random(900) < 0.03),
        w=rng.lognormal(size=900) * (rng.random(900) > 0.1),
        n=rng.integers(1, 10**9, 900),
        region=rng.choice(["north", "south", None], 900),
        age=rng.normal(40, 9, 900),
        day=pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(80, size=900), "D"),
        written_day=rng.choice(["2025-03-01", "2025-03-09", "2025-07-20"], 900),
        case=np.arange(900) // 2,
        kind=names[classes],
        guess=names[logits.argmax(axis=1)],
        other_guess=names[(logits + rng.normal(size=(900, 3))).argmax(axis=1)],
        sure=softmax(logits, axis=1).max(axis=1),
        listed=list(softmax(logits, axis=1)),
    )
    return table.join(pd.DataFrame(logits, columns=[f"z.{name}" for name in names]))


@pytest.fixture(scope="module")
def path(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    table[:400].to_parquet(folder / "part-0.parquet", coerce_timestamps="us")  # Spark reads no finer
    table[400:].to_parquet(folder / "part-1.parquet", coerce_timestamps="us")
    return str(folder / "*.parquet")


CASES = {
    "everything binary": {
        "truth": "y",
        "score": "p",
        "weight": "w",
        "count": "n",
        "by": ["region", "age", "day"],
        "cost": "fp=1,fn=4",
        "equivocal": 0.1,
        "id": "case",
        "cluster": "none",
    },
    "another prevalence": {
        "truth": "y",
        "score": "p",
        "prevalence": 0.02,
        "cost": "fp=1,fn=9",
        "by": "region",
    },
    "a stated threshold": {"truth": "word", "score": "p", "threshold": 0.2, "require": "recall>=0.5"},
    "logits and a decision": {"truth": "y", "score": "logit", "pred": "called", "equivocal": 0.1},
    "complemented float32": {"truth": "y", "score": "proba_0", "threshold": 0.4},
    "rows left out": {"truth": "word", "score": "gappy", "by": "written_day"},
    "raw": {"truth": "y", "score": "age", "score_type": "raw"},
    "multiclass logits": {
        "truth": "kind",
        "score": "z.*",
        "score_type": "logit",
        "pred": "other_guess",
        "weight": "w",
        "by": "region",
        "equivocal": 0.2,
    },
    "list": {"truth": "kind", "score": "listed", "classes": ["it's", 'a"b', "c; --"]},
    "confidence": {"truth": "kind", "score": "sure", "pred": "guess", "score_type": "confidence"},
    "two models": {"truth": "y", "score": ["p", "rival"], "weight": "w", "by": "region"},
    "two models of three classes": {
        "truth": "kind",
        "score": ["z.*", "listed"],
        "classes": ["it's", 'a"b', "c; --"],
        "score_type": "raw",
        "by": "region",
    },
    "clusters": {"truth": "y", "score": ["p", "rival"], "cluster": "case", "equivocal": 0.1, "by": "region"},
    "labels alone": {"truth": "kind", "pred": ["guess", "other_guess"], "count": "n"},
}


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_the_whole_evaluation_is_the_same(engine, path, options):
    found, expected = evaluate(path, engine=engine, **options), evaluate(path, **options)
    assert_same(found, expected)
    for key, estimate in expected.metrics.items():
        if estimate.value is not None and key not in ENGINE_CANNOT:
            assert found.metrics[key].value == approx(estimate.value, rel=1e-9), key


@pytest.mark.parametrize("shape", ["plain", "rare", "narrow", "logit", "raw with a sentinel"])
def test_binned_scores_stay_close(engine, tmp_path, shape):
    table, options = two_classes(250_000, shift=-7 if shape == "rare" else -1), {}
    if shape == "rare":
        table["p"] *= 0.0009 / table.p.max()
    elif shape == "narrow":
        table["p"] = 0.3 + table.logit * 1e-4
    elif shape == "logit":
        table["p"], options = table.logit, {"score_type": "logit"}
    elif shape != "plain":
        table["p"], options = (
            (1000 + table.logit).mask(table.index < 9, -9999),
            {"score_type": "raw", "threshold": 1000},
        )
    table.to_parquet(tmp_path / "large.parquet")
    found, expected = (
        evaluate(tmp_path / "large.parquet", truth="y", score="p", engine=name, **options).models[0]
        for name in (engine, None)
    )
    assert found.confusion == expected.confusion
    for keys, tolerance in (
        (("brier", "log_loss"), 1e-9),
        (("roc_auc", "average_precision", "ks", "calibration_slope", "ece"), 1e-4),
    ):
        for key in set(keys) & set(expected.metrics):
            assert found.metrics[key].value == approx(expected.metrics[key].value, abs=tolerance), key
    assert (
        abs(found.metrics["roc_auc"].value - expected.metrics["roc_auc"].value)
        <= found.binning.auc_error_bound
        < 1e-4
    )


def test_binned_classes_stay_close(engine, tmp_path):
    rng = np.random.default_rng(1)
    truth = rng.choice(4, 60_000, p=[0.6, 0.3, 0.09, 0.01])
    table = (
        pd.DataFrame(softmax(rng.normal(size=(60_000, 4)) + 2 * np.eye(4)[truth], axis=1))
        .add_prefix("proba_")
        .assign(y_true=truth)
    )
    table.to_parquet(tmp_path / "many.parquet")
    found, expected = (evaluate(tmp_path / "many.parquet", engine=name).models[0] for name in (engine, None))
    assert found.binning is not None
    for key in expected.metrics.keys() - set(ENGINE_CANNOT):
        assert found.metrics[key].value == approx(expected.metrics[key].value, abs=1e-4), key
    assert found.metrics["temperature"].value is None and found.metrics["temperature"].reason


def test_text_files_and_a_labels_file(engine, tmp_path):
    (tmp_path / "scores.csv").write_text("id;proba_007\n1;0,9\n2;20%\n3;NA\n;\nid;proba_007\n4;0,6\n5;0,3\n")
    (tmp_path / "truth.csv").write_text("id,truth\n4,010\n3,stray\n2,010\n1,007\n9,007\n")
    found, expected = (
        evaluate(tmp_path / "scores.csv", labels=tmp_path / "truth.csv", id="id", engine=name)
        for name in (engine, None)
    )
    assert_same(found, expected)
    assert (found.rows.used, found.rows.unmatched_labels) == (3, 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"truth": "age", "score": "p"}, "regression"),
        ({"truth": "y", "score": "age"}, "--score-type"),
        ({"truth": "y", "score": "region"}, '"north" is not a number'),
        ({"truth": "y", "score": "p", "weight": "logit"}, "negative"),
        ({"truth": "y", "score": "pp"}, "Did you mean"),
    ],
)
def test_the_refusals_are_the_same(engine, path, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(path, engine=engine, **options)


def test_a_cut_off_file_is_refused(engine, table, tmp_path):
    (tmp_path / "cut.parquet").write_bytes(table.to_parquet()[:5000])
    with pytest.raises(InputError, match=r"cut\.parquet cannot be read"):
        evaluate(tmp_path / "cut.parquet", truth="y", score="p", engine=engine)


def test_a_duckdb_relation_is_counted_in_its_own_connection(table):
    import duckdb

    with duckdb.connect() as connection:
        connection.from_df(table.drop(columns="listed")).create("scores")
        options = {"truth": "kind", "score": "z.*", "score_type": "logit"}
        report = evaluate(connection.table("scores"), **options)
        assert connection.sql("SELECT count(*) FROM scores").fetchall() == [(900,)]
    assert report.provenance.settings.engine == "duckdb"
    assert report.metrics["log_loss"].value == approx(evaluate(table, **options).metrics["log_loss"].value)


def test_a_spark_frame_with_ml_vectors_is_counted_in_its_own_session(spark, path):
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql.functions import array, col

    frame = spark.read.parquet(path).select(
        col("y").cast("double").alias("label"),
        array_to_vector(array(1 - col("p"), col("p"))).alias("probability"),
    )
    assert evaluate(frame).metrics["roc_auc"].value == approx(
        evaluate(path, truth="y", score="p").metrics["roc_auc"].value
    )
    assert frame.count() == 900


@pytest.mark.parametrize(
    "options",
    [
        {"truth": "y", "score": ["p", "rival"], "weight": "w", "cost": "fp=1,fn=4", "by": "region"},
        {"truth": "kind", "score": "z.*", "score_type": "logit", "pred": "other_guess", "by": "region"},
    ],
    ids=["binary", "multiclass"],
)
def test_a_clustered_interval_is_that_of_memory_or_is_null_with_its_reason(
    engine, path, table, options, monkeypatch
):
    monkeypatch.setattr(joint, "MOST_SCORES", 100)
    found, expected = (
        evaluate(path, cluster="case", engine=engine, **options),
        evaluate(table, cluster="case", **options),
    )
    assert (found.rows.clusters, found.class_effective) == (450, approx(expected.class_effective))
    for model, twin in zip(found.models, expected.models, strict=True):
        tables = zip(
            (model.metrics, *model.per_class.values(), *(each.metrics for each in model.slices)),
            (twin.metrics, *twin.per_class.values(), *(each.metrics for each in twin.slices)),
            strict=True,
        )
        for own, other in tables:
            for key, estimate in own.items():
                if estimate.low is None and other[key].low is not None:
                    assert estimate.reason, key
                elif estimate.low is not None and estimate.high is not None:
                    assert (estimate.low, estimate.high) == approx(
                        (other[key].low, other[key].high), rel=1e-5
                    ), key
        assert all(model.metrics[key].low is not None for key in ("accuracy", "kappa", "brier", "log_loss"))
    tested = {each.metric: each.p_value for each in found.comparisons if each.p_value is not None}
    assert tested == approx(
        {each.metric: each.p_value for each in expected.comparisons if each.metric in tested}, rel=1e-4
    )
    assert not any(answer.tone == "good" for answer in found.answers if answer.key == "calibration")


@pytest.mark.parametrize("by", ["site", "age"])
def test_a_small_slice_left_unscored_is_named(engine, tmp_path, by):
    table, small = two_classes(6000), np.arange(6000) < 30
    table.assign(
        p=table.p.mask(small), site=np.where(small, "annex", "main"), age=table.logit.mask(small)
    ).to_parquet(tmp_path / "p.parquet")
    found, expected = (
        evaluate(tmp_path / "p.parquet", truth="y", score="p", by=by, engine=each) for each in (engine, None)
    )
    assert found.findings[0] == expected.findings[0]
    assert found.findings[0].serious and f"100% of the rows where {by} is" in found.findings[0].text


@pytest.mark.parametrize(
    ("shift", "noise", "most_scores", "tolerance"),
    [(-1, 0.5, 10**6, 1e-3), (-1, 0.1, 10, 0.01), (-5, 0.5, 10, 0.02)],
    ids=["binned tallies", "joint bins of alike models", "joint bins of a rare event"],
)
def test_paired_tests_of_binned_scores_stay_close(
    engine, tmp_path, monkeypatch, shift, noise, most_scores, tolerance
):
    monkeypatch.setattr(joint, "MOST_SCORES", most_scores)
    table = two_classes(150_000, shift=shift)
    table["rival"] = expit(table.logit + np.random.default_rng(1).normal(0, noise, len(table)))
    table.to_parquet(tmp_path / "p.parquet")
    found, expected = (
        {
            each.metric: each
            for each in evaluate(
                tmp_path / "p.parquet", truth="y", score=["p", "rival"], engine=name
            ).comparisons
        }
        for name in (engine, None)
    )
    for key in ("roc_auc", "average_precision"):
        own, other = found[key], expected[key]
        assert own.high - own.low == approx(other.high - other.low, rel=tolerance), key
        assert own.outcome == other.outcome


def test_too_many_groups_leave_the_ranking_untested(path, monkeypatch):
    monkeypatch.setattr(joint, "MOST_SCORES", 10)
    monkeypatch.setattr(joint, "MOST_GROUPS", 10)
    report = evaluate(path, truth="y", score=["p", "rival"], engine="duckdb")
    found = {each.metric: each for each in report.comparisons}
    assert found["roc_auc"].p_value is None and "each row" in found["roc_auc"].reason
    assert found["accuracy"].p_value is not None
