"""The record: its time, fingerprint, repeat command and versions."""

import shlex
from importlib import metadata
from pathlib import Path

import msgspec
import pytest

from reportgen import InputError, cli, evaluate, pipeline
from reportgen.archive.data import Datum
from reportgen.archive.provenance import LIBRARIES, fingerprint, record
from reportgen.archive.writing import default_folder
from reportgen.config import SETTINGS
from reportgen.evaluation import Input
from reportgen.settings import Settings, make_settings


def file(name="p.csv", sha256="1" * 64, role="predictions"):
    return Input(name=name, role=role, size=10, sha256=sha256)


def test_the_time_is_pinned_by_source_date_epoch(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86401")
    assert record([file()], Settings()).created == "1970-01-02T00:00:01Z"


@pytest.mark.parametrize("epoch", ["yesterday", "-1", "1.5", "9" * 30])
def test_a_malformed_epoch_is_refused(monkeypatch, epoch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
    with pytest.raises(InputError, match="SOURCE_DATE_EPOCH"):
        record([file()], Settings())


def test_the_fingerprint_follows_content_and_settings_but_not_names_or_order():
    one, two = file("a.csv", "1" * 64), file("b.csv", "2" * 64)
    plain = fingerprint([one, two], Settings())
    assert fingerprint([two, file("renamed.csv")], Settings()) == plain
    assert fingerprint([one], Settings()) != plain
    assert fingerprint([one, two], Settings(threshold=0.0)) != plain


def test_the_command_gives_back_every_setting():
    settings = Settings(
        truth="it's true",
        score=("a,b", "$(c)"),
        pred=("-x",),
        positive="-1",
        classes=("a, b", 'say "c"', "-1"),
        ordered=True,
        score_type="logit",
        threshold=0.1 + 0.2,
        weight="w",
        count="n",
        by=("region", "age band"),
        id="key",
        labels="truth.csv",
        cost={"tp": -26.4, "fn": 1e-7},
        prevalence=0.01,
        equivocal=0.0,
        require=("recall[a, b]>=0.8",),
        title="Q1; échec",
        meta={"use": "a=b, c", "owner": ""},
        encoding="cp1252",
        engine="duckdb",
    )
    inputs = [file("-my data.csv"), file("truth.csv", role="labels")]
    program, command, *arguments = shlex.split(record(inputs, settings).command)
    parsed = cli.build.make_context(command, arguments).params
    assert (program, parsed["files"]) == ("reportgen", ("./-my data.csv",))
    assert make_settings({name: parsed[name] for name in SETTINGS}) == settings


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_a_default_threshold_is_told_from_a_stated_one(visits, threshold):
    report = evaluate(visits, truth="frequent", score="logistic", threshold=threshold)
    assert report.provenance.settings.threshold == 0.5
    assert report.provenance.defaulted == ([] if threshold else ["threshold"])
    assert ("--threshold" in report.provenance.command) == bool(threshold)
    again = pipeline.recompute(report.evaluation, [Datum(str(visits), "predictions")]).provenance
    assert again.defaulted == report.provenance.defaulted


def test_data_in_memory_has_no_command():
    frame = Input(name="data frame", role="predictions", size=None, sha256="1" * 64, hashed="content")
    assert record([frame], Settings()).command is None


def test_versions_are_the_installed_ones():
    versions = record([file()], Settings()).versions
    assert {name: versions[name] for name in LIBRARIES} == {
        name: metadata.version(name) for name in LIBRARIES
    }


@pytest.mark.parametrize(
    ("name", "start"),
    [("test set.csv.gz", "test-set"), ("v1.2.parquet", "v1-2"), ("../../x.csv", "x"), ("...", "report")],
)
def test_the_default_folder_is_named_after_the_data(name, start):
    provenance = msgspec.structs.replace(record([file(name)], Settings()), fingerprint="0123456789ab")
    assert default_folder(provenance) == Path("reports", f"{start}-0123456789ab")
