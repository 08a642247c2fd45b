"""The record names the data that was evaluated, and its command reads the same."""

import os
from pathlib import Path

import pytest

from reportgen import InputError, evaluate
from reportgen.load.memory import samples


def test_shards_of_one_name_are_told_apart_and_repeat(run_of, command):
    for day in (0, 1):
        Path(f"data/day={day}").mkdir(parents=True)
        run_of("old")[day::2].to_csv(f"data/day={day}/part-0.csv", index=False)
    first = command("build data")
    assert first.provenance.command.startswith("reportgen build day=0/part-0.csv day=1/part-0.csv ")
    os.chdir("data")
    assert command(first.provenance.command).provenance.fingerprint == first.provenance.fingerprint


def test_a_home_folder_stays_out_of_the_record(table, run_of, command, monkeypatch):
    monkeypatch.setenv("HOME", str(Path("home/someone").absolute()))
    for folder in ("home/someone", "data", "work"):
        Path(folder).mkdir(parents=True)
    run_of("old", keep=("id",)).to_csv("data/p.csv", index=False)
    table[["id", "y_true"]].to_csv("home/someone/y.csv", index=False)
    os.chdir("work")
    assert b"someone" not in command("build ../data/p.csv --labels ../home/someone/y.csv").to_json()


@pytest.mark.parametrize("in_place", [True, False])
def test_a_file_that_is_replaced_during_a_build_is_refused(run_of, monkeypatch, in_place):
    run_of("old").to_csv("p.csv", index=False)
    fetch = samples.fetch_likely_columns

    def replace_and_fetch(*arguments):
        run_of("new").to_csv("p.csv" if in_place else "next.csv", index=False)
        if not in_place:
            Path("next.csv").replace("p.csv")
        fetch(*arguments)

    monkeypatch.setattr(samples, "fetch_likely_columns", replace_and_fetch)
    with pytest.raises(InputError, match="changed while it was being read"):
        evaluate("p.csv")


def test_the_configuration_gates_named_files_too(run_of, command):
    run_of("old").to_csv("p.csv", index=False)
    plain = command("build p.csv")
    Path("reportgen.toml").write_text('files = ["gone.csv"]\nrequire = ["roc_auc>=0.99"]')
    assert not command("build p.csv", status=1).passed
    assert command("build p.csv --no-config").requirements == []
    assert command(plain.provenance.command).provenance.fingerprint == plain.provenance.fingerprint


def test_a_report_among_its_own_earlier_ones_builds_again_and_verifies(table, run_of, command):
    for name, rows in (("then", table[:450]), ("now", table[450:])):
        for model in ("old", "new"):
            Path(name).mkdir(exist_ok=True)
            run_of(model, rows).to_csv(f"{name}/{model}.csv", index=False)
    command("compare then/old.csv then/new.csv -o archive/1 --format json")
    line = "compare now/old.csv now/new.csv --earlier archive/* -o archive/2 --format json"
    assert command(line).samples == command(line).samples
    assert "Verified." in command("verify archive/2 --data now archive")
