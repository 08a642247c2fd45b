"""Rows of several models or samples are not pooled, whatever their columns are called. Shards are."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError, compare, evaluate
from reportgen.settings import is_training


def save(frame, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(name, index=False)


@pytest.mark.parametrize("name", ["image", "sample_id", "uid"])
def test_runs_in_another_order_are_found_by_any_id(run_of, command, name):
    save(run_of("old").rename(columns={"id": name}), "old.csv")
    save(run_of("new").rename(columns={"id": name}).sample(frac=1, random_state=1), "new.csv")
    report = command(command("build old.csv new.csv", 2).splitlines()[-1].removeprefix("Try: "))
    assert ([model.name for model in report.models], report.rows.used) == (["old", "new"], 900)


def test_tables_that_are_shuffled_within_their_classes_are_not_paired_by_position(table, run_of):
    rows = table.rename(columns={"id": "image"})
    tables = {
        model: run_of(model, rows.sample(frac=1, random_state=seed), ("image", "y_true"))
        .sort_values("y_true")
        .reset_index(drop=True)
        for seed, model in enumerate(["old", "new"])
    }
    with pytest.raises(InputError) as raised:
        compare(tables)
    assert raised.value.suggestion == {"id": "image"}


def test_folders_partitioned_by_model_are_refused_and_those_by_day_are_not(run_of, command):
    for seed, model in enumerate(["old", "new"]):
        rows = run_of(model, keep=["y_true"]).sample(frac=1, random_state=seed)
        save(rows, f"runs/model={model}/part-0.csv")
        save(rows, f"days/day={seed}/part-0.csv")
    assert "model=new and model=old" in command("build runs", 2)
    assert command("build days").rows.used == 1800


@pytest.mark.parametrize("is_sorted", [True, False])
def test_stratified_folds_with_the_same_truth_are_shards(command, is_sorted):
    truth = np.arange(100) % 2
    for fold in range(3):
        rows = pd.DataFrame({"y_true": np.sort(truth) if is_sorted else truth})
        rows["y_score"] = np.random.default_rng(fold).random(100)
        save(
            rows if is_sorted else rows.assign(image=[f"{fold}-{at}.png" for at in range(100)]),
            f"fold{fold}.csv",
        )
    assert command("build fold0.csv fold1.csv fold2.csv").rows.used == 300


@pytest.mark.parametrize(
    ("column", "values", "keep"),
    [("version", ("v1", "v2"), ("id", "y_true")), ("max_depth", (3, 8), ("y_true",))],
)
def test_stacked_variants_are_refused(run_of, column, values, keep):
    runs = [
        run_of(model, keep=keep).assign(**{column: at})
        for model, at in zip(("old", "new"), values, strict=True)
    ]
    with pytest.raises(InputError) as raised:
        evaluate(pd.concat(runs, ignore_index=True))
    assert raised.value.suggestion == {"model": column}


@pytest.mark.parametrize("column", ["fold", "group", "mode"])
def test_any_column_of_sample_names_is_a_split(table, piece, run_of, column):
    assert evaluate(run_of("new").assign(**{column: piece})).rows.used == (piece == "test").sum()


def test_dev_beside_an_out_of_time_sample_is_not_pooled_with_it(table, piece, run_of):
    rows = run_of("new").assign(sample=np.where(piece == "test", "OOT", "DEV"))
    assert evaluate(rows, judge="OOT").rows.used == (piece == "test").sum()
    with pytest.raises(InputError, match="--judge"):
        evaluate(rows)


def test_a_train_among_other_vehicles_is_no_sample(table, piece, run_of):
    assert evaluate(run_of("new").assign(mode=piece.replace({"test": "bus"}))).rows.used == 900


@pytest.mark.parametrize(("column", "kind"), [("is_train", int), ("is_test", bool)])
def test_a_flag_for_training_rows_asks_for_the_others(table, piece, run_of, column, kind):
    held_out = piece == "test"
    rows = run_of("new").assign(**{column: (held_out == (column == "is_test")).astype(kind)})
    with pytest.raises(InputError) as raised:
        evaluate(rows)
    assert evaluate(rows, **raised.value.suggestion).rows.used == held_out.sum()
    assert evaluate(rows, split="none").rows.used == 900


def test_only_a_whole_name_makes_fit_or_development_a_training_sample():
    assert all(map(is_training, ["trainval", "fit", "Development sample", "train_2024"]))
    assert not any(map(is_training, ["software development", "good fit", "restraint"]))
