"""A folder to work in, with a table of two models' scores that tests cut into files."""

import shlex

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.cli import run


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table():
    random, rows = np.random.default_rng(5), 900
    truth = (random.random(rows) < 0.3).astype(int)
    scores = {
        name: (1 / (1 + np.exp(1.5 - strength * truth - random.normal(size=rows)))).round(5)
        for name, strength in (("old", 1.0), ("new", 2.0))
    }
    return pd.DataFrame(
        {
            "id": [f"r{at}" for at in range(rows)],
            "y_true": truth,
            **scores,
            "site": random.choice(["east", "west", "north"], rows, p=[0.49, 0.49, 0.02]),
        }
    )


@pytest.fixture
def piece(table):
    """The sample of each row."""
    return pd.Series(np.random.default_rng(6).choice(["train", "validation", "test"], len(table)))


@pytest.fixture
def run_of(table):
    """One model's file, as its training run would write it."""

    def run_of(model, rows=None, keep=("id", "y_true")):
        rows = table if rows is None else rows
        return rows[list(keep)].assign(y_score=rows[model])

    return run_of


@pytest.fixture
def command(capsys):
    """Runs a command line. Gives its report, or for a refusal its message."""

    def command(line, status=0):
        words = shlex.split(line.removeprefix("reportgen "))
        extra = [] if "-o" in words or words[0] == "verify" else ["-o", "out", "--format", "json", "--force"]
        capsys.readouterr()
        ended, said = run([*words, *extra]), capsys.readouterr()
        assert ended == status, said
        if words[0] == "verify":
            return said.out + said.err
        every = [*words, *extra]
        return said.err if status == 2 else reportgen.read_report(every[every.index("-o") + 1])

    return command
