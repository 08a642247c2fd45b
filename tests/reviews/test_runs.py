"""Models that come in a file each, or stacked in one table, give what their columns side by side give."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen import InputError, compare, evaluate
from reportgen.load.read.runs import name_runs


def save(frame, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(name, index=False)


def numbers(report):
    return [(model.name, model.metrics, model.slices) for model in report.models], report.comparisons


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 99), lacking=st.sampled_from([0, 7, 200]), stacked=st.booleans())
def test_any_order_and_any_gaps_give_the_numbers_of_one_table(table, run_of, seed, lacking, stacked):
    new = run_of("new", keep=("id", "y_true", "site")).sample(len(table) - lacking, random_state=seed)
    old = run_of("old", keep=("id", "y_true", "site"))
    wide = table.assign(new=table.new.where(table.id.isin(new.id)))
    expected = evaluate(wide, score=["old", "new"], by="site")
    if stacked:
        found = compare(pd.concat([old.assign(run="old"), new.assign(run="new")]), model="run", by="site")
    else:
        found = compare({"old": old, "new": new}, by="site")
    assert numbers(found) == numbers(expected)
    assert found.answers == expected.answers


def test_rows_that_the_baseline_lacks_count_against_it(table, run_of):
    report = compare({"old": run_of("old")[100:], "new": run_of("new")}, require="roc_auc>=0.5")
    assert [model.metrics["coverage"].value for model in report.models] == pytest.approx([800 / 900, 1])
    assert (report.rows.read, report.rows.used, report.passed) == (900, 800, False)


def test_a_row_that_a_model_of_labels_lacks_is_left_out_and_not_wrong(table):
    perfect = table[["id", "y_true"]].assign(y_pred=table.y_true)
    report = compare({"old": perfect, "new": perfect[:600]})
    assert [model.metrics["accuracy"].value for model in report.models] == [1, 1]
    assert report.models[1].metrics["coverage"].value == pytest.approx(2 / 3)


def test_each_file_may_name_and_order_its_columns_in_its_own_way():
    random = np.random.default_rng(1)
    truth, scores = random.choice(list("abc"), 90), random.dirichlet([1, 1, 1], 90)
    one = pd.DataFrame(scores, columns=["proba_a", "proba_b", "proba_c"]).assign(y_true=truth)
    other = pd.DataFrame(scores[:, ::-1], columns=["p_c", "p_b", "p_a"]).assign(label=truth)
    first, second = compare({"one": one, "other": other}).models
    assert (first.metrics, first.per_class) == (second.metrics, second.per_class)


def test_a_challenger_needs_only_its_ids_and_scores(table, run_of):
    old = run_of("old", keep=("id", "y_true", "site"))
    report = compare({"old": old, "new": run_of("new", keep=("id",))[::-1]}, where="site=east")
    east = table[table.site == "east"]
    assert report.models[1].metrics["roc_auc"].value == pytest.approx(roc_auc_score(east.y_true, east.new))
    assert [model.metrics["coverage"].value for model in report.models] == [1, 1]


def test_repeats_of_cross_validation_pair_up_and_stay_clusters(table, run_of):
    twice = pd.concat([table, table.assign(new=table.new / 2)])
    report = compare(
        {"old": run_of("old", twice), "new": run_of("new", twice).sort_values("id", kind="stable")}
    )
    assert numbers(report) == numbers(evaluate(twice, score=["old", "new"]))
    assert report.rows.clusters == 900


@pytest.mark.parametrize(
    ("spoil", "keep", "words"),
    [
        (lambda new: new[::-1].reset_index(drop=True), ("y_true",), "another order.*--id"),
        (lambda new: new[1:], ("y_true",), "by position"),
        (lambda new: new.drop(columns="y_true"), ("y_true",), "neither the true class nor an id"),
        (lambda new: new.assign(y_true=new.y_true.mask(new.id == "r3", 1 - new.y_true)), None, "of 1 of 900"),
        (lambda new: new.assign(id="x" + new.id), None, 'No "id" of new'),
        (lambda new: pd.concat([new, new[:1]]), None, "not as often"),
        (lambda new: new.assign(id=new.id.mask(new.id == "r3")), None, "is empty"),
    ],
)
def test_rows_that_cannot_be_paired_are_refused(run_of, spoil, keep, words):
    old, new = (run_of(name, keep=keep or ("id", "y_true")) for name in ("old", "new"))
    with pytest.raises(InputError, match=words):
        compare({"old": old, "new": spoil(new)})


def test_files_sorted_by_class_are_not_paired_by_position_against_their_ids(table, run_of, command):
    rows = table.rename(columns={"id": "loan_id"})
    for name, order in (("old", 1), ("new", -1)):
        save(
            run_of(name, rows[::order].sort_values("y_true", kind="stable"), ("loan_id", "y_true")),
            f"{name}.csv",
        )
    offered = command("compare old.csv new.csv", status=2).splitlines()[-1].removeprefix("Try: ")
    value = command(offered).comparisons[0]
    assert value.p_value == pytest.approx(evaluate(table, score=["old", "new"]).comparisons[0].p_value)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["a.csv", "b.csv.gz"], ["a", "b"]),
        (["a.csv", "a.parquet"], ["a.csv", "a.parquet"]),
        (["a.csv", "runs/*/out/p.csv"], ["a", "lr=0.1", "lr=0.2"]),
        (["prod=runs/lr=0.2/out/p.csv", "runs/*/out/p.csv"], ["prod", "p"]),
        (["x=a.csv", "lr=1=b.csv.gz", "x=a.parquet"], ["x", "lr=1"]),
    ],
)
def test_a_model_is_named_by_what_tells_its_path_apart(table, given, names):
    for name in ("a.csv", "b.csv.gz", "a.parquet", "runs/lr=0.1/out/p.csv", "runs/lr=0.2/out/p.csv"):
        save(table[:1], name)
    assert list(name_runs(given)) == names


def test_the_record_of_a_comparison_repeats_and_verifies(run_of, command):
    for name, model in (("live.csv", "old"), ("runs/1/p.csv", "new"), ("runs/2/p.csv", "old")):
        save(run_of(model), name)
    first = command("compare prod=live.csv runs/*/p.csv")
    assert [(each.name, each.part) for each in first.provenance.inputs] == [
        ("live.csv", "prod"),
        ("runs/1/p.csv", "1"),
        ("runs/2/p.csv", "2"),
    ]
    assert command(first.provenance.command).provenance.fingerprint == first.provenance.fingerprint
    assert "Verified." in command("verify out --data runs live.csv")
    assert command("compare prod=runs/1/p.csv 1=live.csv 2=runs/2/p.csv").provenance.fingerprint != (
        first.provenance.fingerprint
    )


def test_frames_verify_against_exports_of_their_names(run_of):
    runs = {name: run_of(name) for name in ("old", "new")}
    folder = compare(runs).save("out", format="json")
    for name, frame in runs.items():
        frame.to_parquet(f"{name}.parquet")
    assert reportgen.verify(folder, data=["new.parquet", "old.parquet"]).differences == []
    runs["old"].to_parquet("new.parquet")
    assert not reportgen.verify(folder, data=["new.parquet", "old.parquet"])


@pytest.mark.parametrize("keep", [("id", "y_true"), ("y_true",)])
def test_runs_are_not_taken_for_shards(run_of, command, keep):
    save(run_of("old", keep=keep), "a.csv")
    save(run_of("new", keep=keep)[:: -1 if "id" in keep else 1], "b.csv")
    assert "--pool" in command("build a.csv b.csv", status=2)
    assert command("build a.csv b.csv --pool").rows.used == 1800


def test_shards_that_agree_by_chance_or_count_anew_are_shards(table, run_of, command):
    halves = run_of("old")[:450], run_of("old")[450:]
    for at, half in enumerate(halves):
        save(half.assign(id=range(450)), f"counted/{at}.csv")
        save(half.drop(columns="id").assign(y_true=0), f"rare/{at}.csv")
    save(halves[0].drop(columns="id"), "rare/2.csv")
    assert (command("build counted").rows.used, command("build rare").rows.used) == (900, 1350)


@pytest.mark.parametrize(
    ("row", "column", "refused"),
    [
        ("id", "model", True),
        (None, "learner", True),
        ("rowIndex", "fL", True),
        ("id", "alpha", True),
        ("rowIndex", "Resample", False),
        ("id", "visit", False),
    ],
)
def test_stacked_models_are_not_pooled_but_repeats_are(run_of, command, row, column, refused):
    stacked = pd.concat([run_of(name).assign(**{column: name}) for name in ("old", "new")])
    save(stacked.rename(columns={"id": row}) if row else stacked.drop(columns="id"), "p.csv")
    if refused:
        offered = command("build p.csv", status=2).splitlines()[-1].removeprefix("Try: ")
        assert [model.name for model in command(offered).models] == ["old", "new"]
    else:
        assert command("build p.csv").rows.clusters == 900


def test_a_where_on_the_column_of_models_sets_the_baseline(run_of):
    stacked = pd.concat([run_of(name).assign(run=name) for name in ("old", "new")])
    assert [each.name for each in compare(stacked, model="run", where="run=new,old").models] == ["new", "old"]


def test_a_column_with_an_equals_sign_in_its_name_is_no_named_model(table):
    frame = table.rename(columns={"old": "lr=0.1"})
    assert [each.name for each in evaluate(frame, score=["lr=0.1", "trial=new"]).models] == [
        "lr=0.1",
        "trial",
    ]


def test_labels_pair_on_a_shared_id_before_they_pair_by_position(table, run_of, command):
    save(run_of("old", keep=("id",)), "p.csv")
    save(table[["id", "y_true"]][::-1], "reversed.csv")
    save(table[["y_true"]], "plain.csv")
    save(table[["y_true"]][1:], "short.csv")
    for labels in ("reversed.csv", "plain.csv"):
        auc = command(f"build p.csv --labels {labels}").metrics["roc_auc"].value
        assert auc == pytest.approx(roc_auc_score(table.y_true, table.old))
    assert "--id" in command("build p.csv --labels short.csv", status=2)


def test_a_pipelines_label_is_a_prediction_once_it_is_named_so(table, run_of):
    new = table[["id"]].assign(label=(table.new > 0.5).astype(int))
    with pytest.raises(InputError, match="--pred MODEL=label"):
        compare({"old": run_of("old"), "new": new})
    report = compare({"old": run_of("old"), "new": new}, pred="new=label")
    assert report.models[1].metrics["accuracy"].value == pytest.approx((new.label == table.y_true).mean())


def test_named_files_after_build_are_sent_to_compare(run_of, command):
    for name in ("old", "new"):
        save(run_of(name), f"{name}.csv")
    assert "Try: reportgen compare a=old.csv b=new.csv" in command("build a=old.csv b=new.csv", status=2)


def test_a_second_tuning_value_is_not_pooled_within_the_first(run_of):
    grid = [run_of(name).assign(mtry=mtry, splitrule=name) for mtry in (2, 8) for name in ("old", "new")]
    with pytest.raises(InputError, match='"splitrule"'):
        compare(pd.concat(grid).rename(columns={"id": "rowIndex"}), model="mtry")


@pytest.mark.parametrize("saved", [False, True])
def test_tables_sorted_by_their_own_scores_pair_on_their_index_or_not_at_all(table, run_of, saved):
    runs = {
        name: run_of(name, keep=("y_true",)).sort_values(["y_true", "y_score"]) for name in ("old", "new")
    }
    for name, frame in runs.items():
        frame.to_csv(f"{name}.csv")
    report = compare(["old.csv", "new.csv"] if saved else runs)
    assert report.comparisons[0].low == pytest.approx(
        evaluate(table, score=["old", "new"]).comparisons[0].low
    )
    with pytest.raises(InputError, match="each sorted"):
        compare({name: frame.reset_index(drop=True) for name, frame in runs.items()})


def test_tables_that_differ_in_their_slices_are_not_paired_by_position(table, run_of):
    old, new = (
        run_of(name, table[::order].sort_values("y_true", kind="stable"), ("y_true", "site")).to_dict("list")
        for name, order in (("old", 1), ("new", -1))
    )
    with pytest.raises(InputError, match='in "site" row for row'):
        compare({"old": old, "new": new}, by="site")


def test_clusters_are_found_in_any_models_table(run_of):
    report = compare({"old": run_of("old"), "new": run_of("new").assign(patient_id=np.arange(900) // 3)})
    assert report.rows.clusters == 300


def test_a_challengers_prediction_may_have_the_name_of_the_baselines_truth(table, run_of):
    new = table[["id"]].assign(label=(table.new > 0.5).astype(int))
    report = compare({"old": run_of("old").rename(columns={"y_true": "label"}), "new": new}, pred="new=label")
    assert report.models[1].metrics["accuracy"].value == pytest.approx((new.label == table.y_true).mean())


def test_a_probability_of_the_other_class_is_not_read_upside_down(table, run_of):
    new = run_of("new").assign(y_score=1 - table.new, y_pred=(table.new > 0.5).astype(int))
    with pytest.raises(InputError, match="seems to score the other class"):
        compare({"old": run_of("old"), "new": new})


def test_an_index_that_was_counted_anew_in_one_table_is_passed_over(table, run_of):
    shuffled = table.sample(frac=1, random_state=0)
    old, new = (run_of(name, shuffled, ("y_true",)) for name in ("old", "new"))
    assert "by position" in compare({"old": old, "new": new.reset_index(drop=True)}).reading[0]


def test_an_id_of_any_name_is_offered_and_a_reordered_index_of_labels_is_refused(table, run_of, command):
    rows = table.rename(columns={"id": "case"})
    save(run_of("old", rows, ("case", "y_true")), "old.csv")
    save(run_of("new", rows[::-1], ("case", "y_true")), "new.csv")
    assert command("compare old.csv new.csv", status=2).endswith("--id case\n")
    run_of("old", keep=()).to_csv("p.csv")
    table[["y_true"]][::-1].to_csv("labels.csv")
    assert "another order" in command("build p.csv --labels labels.csv", status=2)


def test_two_series_that_pandas_saved_pair_up(table, command):
    table.old.rename("y_score").to_csv("p.csv")
    table.y_true.to_csv("labels.csv")
    auc = command("build p.csv --labels labels.csv").metrics["roc_auc"].value
    assert auc == pytest.approx(roc_auc_score(table.y_true, table.old))
