"""--where, --split and --sample: which rows a report is about."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reportgen import InputError, compare, evaluate
from reportgen.settings import is_training


def auc(rows, model="old"):
    return pytest.approx(roc_auc_score(rows.y_true, rows[model]))


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("site=east,north", "site != 'west'"),
        ("Site == EAST", "site == 'east'"),
        (["site!=east", "new>=0.2"], "site != 'east' and new >= 0.2"),
        ("new<20%", "new < 0.2"),
        ("day>=2026-02-01", "day >= '2026-02-01'"),
        ("grade=1,2.0", "grade in (1, 2)"),
        ("grade!=", "grade == grade"),
        ("grade!=-100", "y_true >= 0"),
        ("age>65=True", "`age>65`"),
    ],
)
def test_where_keeps_what_pandas_keeps(table, where, query):
    at = np.arange(len(table))
    table = table.assign(
        day=pd.Timestamp("2026-01-01") + pd.to_timedelta(at % 60, "D"), **{"age>65": at % 3 == 0}
    )
    table["grade"] = np.where(at % 5, at % 5, np.nan)
    report, kept = evaluate(table, score="old", where=where), table.query(query)
    assert (report.rows.used, report.metrics["roc_auc"].value) == (len(kept), auc(kept))
    assert f"{len(kept)} of 900 rows" in report.reading[0]


def test_a_limit_is_met_in_the_precision_of_its_column(table):
    scores = np.where(table.y_true, 0.7, 0.9).astype(np.float32)
    assert evaluate(table.assign(gate=scores), score="old", where="gate>=0.7").rows.used == 900


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("site=nowhere", 'has "nowhere"'),
        ("piece!=trian", 'Did you mean "train"'),
        ("site=east,wets", 'Did you mean "west"'),
        ("old>2", "No row"),
        ("old>high", "needs a number"),
        ("town=east", "no column"),
        ("east", "not of the form"),
    ],
)
def test_a_mistyped_where_is_refused(table, piece, where, words):
    with pytest.raises(InputError, match=words):
        evaluate(table.assign(piece=piece), score="old", where=where)


@pytest.mark.parametrize("column", ["split", "Sample", "SET", "subset", "partition"])
def test_training_rows_are_never_pooled(table, piece, column):
    report = evaluate(table.assign(**{column: piece}), score="old", by="site")
    test = table[piece == "test"]
    assert (report.rows.used, report.metrics["roc_auc"].value) == (len(test), auc(test))
    assert sum(each.rows for each in report.models[0].slices) == len(test)


def test_a_column_of_that_name_without_training_rows_is_no_split(table, piece):
    assert evaluate(table.assign(sample=table.site), score="old").rows.used == 900
    assert evaluate(table.assign(split=piece), score="old", split="none").rows.used == 900


def test_what_names_a_training_sample():
    names = ["train", "Training", "train_2024", "TRAIN set", "in-sample", "development"]
    others = ["test", "dev", "restrained", "trainee", "train_oof", "out-of-sample", "benefit"]
    assert list(filter(is_training, names + others)) == names


def test_ids_that_count_anew_in_each_sample_make_no_clusters(table, piece):
    table = table.assign(split=piece, id=table.groupby(piece).cumcount())
    assert evaluate(table, score="old").rows.clusters is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"split": "site"}, "--judge"),
        ({"split": "piece", "judge": "tets"}, 'Did you mean "test"'),
        ({"split": "piece", "tune_on": "test"}, "is the judged sample"),
        ({"tune_on": "validation"}, "needs samples"),
        ({"split": "id"}, "use --by"),
        ({"sample": "other.csv"}, "Give the sample a name"),
    ],
)
def test_samples_that_are_not_settled_are_refused(table, piece, options, words):
    table = table.assign(piece=piece) if "split" in options else table
    with pytest.raises(InputError, match=words):
        evaluate(table, score="old", **options)


def test_a_file_cannot_be_two_samples(run_of, command):
    run_of("old").to_csv("p.csv", index=False)
    assert "given twice" in command("build p.csv --sample validation=p.csv", status=2)


def test_one_labels_file_serves_every_sample(table, piece, run_of, command):
    for name, rows in table.groupby(piece):
        run_of("old", rows, ("id",)).to_csv(f"{name}.csv", index=False)
    table[["id", "y_true"]].to_csv("labels.csv", index=False)
    samples = "--sample train=train.csv --sample validation=validation.csv"
    report = command(f"build test.csv {samples} --labels labels.csv --require coverage>=1")
    assert report.metrics["roc_auc"].value == auc(table[piece == "test"])
    assert command(report.provenance.command).provenance.fingerprint == report.provenance.fingerprint
    assert "Verified." in command("verify out --data labels.csv train.csv test.csv validation.csv")
    assert '"train.csv"' in command("verify out --data labels.csv test.csv validation.csv", status=2)


def test_each_models_file_is_split(table, piece, run_of):
    runs = {name: run_of(name).assign(split=piece) for name in ("old", "new")}
    report = compare(runs | {"new": runs["new"][::-1]})
    assert report.models[1].metrics["roc_auc"].value == auc(table[piece == "test"], "new")


def test_page_one_states_the_conditions_and_training_rows_earn_no_green(table, piece):
    report = evaluate(table.assign(split=piece), score="new", where="split=train")
    assert "good" not in {answer.tone for answer in report.answers}
    assert "split=train" in (report.save("out", format="md") / "report.md").read_text()


@pytest.mark.parametrize("baseline_has", ["every row", "the test rows", "the test rows, so marked"])
def test_a_challengers_own_training_rows_are_not_judged(table, piece, run_of, baseline_has):
    is_test = piece == "test"
    leaky = run_of("old").assign(y_score=table.old.where(is_test, table.new), split=piece)
    old = run_of("old") if baseline_has == "every row" else run_of("old")[is_test]
    report = compare({"old": old.assign(split="test") if "marked" in baseline_has else old, "new": leaky})
    assert [model.metrics["roc_auc"].value for model in report.models] == [auc(table[is_test])] * 2
    assert [model.metrics["coverage"].value for model in report.models] == [1, 1]
    assert len(report.samples) == (3 if baseline_has == "every row" else 1)


@pytest.mark.parametrize("column", ["data_split", "dataset", "SplitName", "phase"])
def test_a_looser_name_splits_where_the_values_leave_no_doubt(table, piece, column):
    assert evaluate(table.assign(**{column: piece}), score="old").rows.used == sum(piece == "test")
    courses = piece.map({"train": "training", "test": "onboarding", "validation": "alumni"})
    assert evaluate(table.assign(**{column: courses}), score="old").rows.used == 900


@pytest.mark.parametrize("path", ["data/{}.csv", "data/split={}/part-0.csv"])
def test_files_of_training_rows_are_no_shards(table, piece, run_of, command, path):
    for name, rows in table.groupby(piece):
        Path(path.format(name)).parent.mkdir(parents=True, exist_ok=True)
        run_of("old", rows).to_csv(path.format(name), index=False)
    assert "--sample train=FILE" in command("build data", status=2)
    assert command("build data --pool").rows.used == 900


def test_a_samples_file_gives_only_that_sample_under_its_own_column_names(table, piece, run_of):
    test, everything = (
        run_of("old", table[piece == "test"]),
        table[["y_true"]].assign(prob=table.old, split=piece),
    )
    report = evaluate(test, sample={"validation": everything}, tune_on="validation", threshold="f1")
    assert report.samples[0].rows == sum(piece == "validation")
    with pytest.raises(InputError, match="several samples itself"):
        evaluate(test, sample={"other": everything})
    with pytest.raises(InputError, match="a copy of the judged rows"):
        evaluate(test, sample={"validation": test[::-1]}, tune_on="validation", threshold="f1")


def test_a_sample_without_labels_is_left_out_unless_it_is_needed(table, piece):
    table = table.assign(y_true=table.y_true.mask(piece == "test"), split=piece)
    report = evaluate(table, score="old", judge="validation")
    assert [each.name for each in report.samples] == ["train", "validation"]
    assert any('cannot be evaluated: "test"' in line for line in report.reading)
    with pytest.raises(InputError, match='The sample "test"'):
        evaluate(table, score="old", judge="validation", tune_on="test")


def test_training_rows_in_the_labels_file_are_not_missed(table, piece, run_of, command):
    run_of("old", table[piece == "test"][5:], ("id",)).to_csv("p.csv", index=False)
    table[["id", "y_true"]].assign(split=piece).to_csv("labels.csv", index=False)
    report = command("build p.csv --labels labels.csv")
    assert report.metrics["coverage"].value == pytest.approx(1 - 5 / sum(piece == "test"))
