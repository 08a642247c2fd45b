"""reportgen.toml: where its paths point, what wins, and what is refused."""

import glob
from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.config import build_options


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="reportgen.toml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
        return Path(name)

    return write


def test_named_files_take_the_place_of_the_configured_data(configure):
    config = configure('\ufeffcompare = ["old=p.csv", "new.csv"]\nscore-type = "logit"')
    assert build_options({}, config) == {"compare": ["old=p.csv", "new.csv"], "score_type": "logit"}
    assert build_options({"files": ["q.csv"]}, config) == {"files": ["q.csv"], "score_type": "logit"}


def test_named_paths_start_from_its_folder_too(configure):
    text = 'compare = {old = "a.csv"}\nsample = ["val=v.csv"]\nearlier = "archive/*"'
    assert build_options({}, configure(text, "review/q1.toml")) == {
        "compare": ["old=review/a.csv"],
        "sample": ["val=review/v.csv"],
        "earlier": ["review/archive/*"],
    }


def test_paths_in_the_file_start_from_its_folder_and_flags_from_here(configure):
    text = 'files = ["p.csv"]\nlabels = "../y.csv"\ncosts = "c.csv"\ntemplate = "t"\noutput = "/out"'
    assert build_options({"costs": "mine.csv"}, configure(text, "review/q1.toml")) == {
        "files": ["review/p.csv"],
        "labels": ["review/../y.csv"],
        "costs": "mine.csv",
        "template": "review/t",
        "output": "/out",
    }


def test_only_the_name_is_a_pattern(configure):
    config = configure('files = ["part-*.csv"]', "run[1]/reportgen.toml")
    Path("run[1]/part-0.csv").touch()
    (pattern,) = build_options({}, config)["files"]
    assert glob.glob(pattern) == ["run[1]/part-0.csv"]  # noqa: PTH207


def test_flags_win(configure):
    config = configure(
        'files = "p.csv"\nby = ["a", "b"]\nordered = true\ncosts = "c.csv"\nmeta = {v = 1, owner = "Risk"}'
    )
    flags = {"by": ("c",), "ordered": False, "cost": "fn=5", "meta": ("v=2",)}
    assert build_options(flags, config) == {**flags, "files": ["p.csv"], "meta": {"v": "2", "owner": "Risk"}}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("treshold = 0.3", 'Did you mean "threshold"'),
        ("[build]\ntruth = 'y'", 'unknown key, "build"'),
        ("files = [", "not valid TOML"),
        ("files = [1]", "list of strings"),
        ("output = 3", "a path"),
        ("force = 'no'", "true or false"),
        ("require = {roc_auc = 0.8}", "a value or a list"),
        ("score-type = 'raw'\nscore_type = 'logit'", "twice"),
        ("files = 'a'\ncompare = ['b', 'c']", "Keep one"),
        ("truth = 'y'", "names no data"),
    ],
)
def test_a_faulty_file_is_refused(configure, text, words):
    with pytest.raises(InputError, match=words):
        build_options({}, configure(text))


def test_with_neither_data_nor_file_both_ways_are_offered(configure):
    with pytest.raises(InputError, match=r"predictions\.csv.*reportgen\.toml"):
        build_options({}, None)
