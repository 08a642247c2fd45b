"""Installed outside the checkout, from a wheel and from a git URL, reportgen builds a report."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout's files as they are now, committed or not."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", repository, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_source_file_template_and_font(repository, wheel):
    sources = run("git", "ls-files", "reportgen", "templates", cwd=repository).splitlines()
    expected = {name if name.startswith("reportgen/") else f"reportgen_{name}" for name in sources}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_builds_and_verifies(source, repository, wheel, tmp_path):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs = tmp_path / "venv" / "bin"
    requirement = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    run(programs / "pip", "install", "-q", "--no-compile", requirement, cwd=tmp_path)
    shutil.copytree(ROOT / "samples", tmp_path / "review")
    run(programs / "reportgen", "build", "-o", "out", cwd=tmp_path / "review")
    verified = run(programs / "reportgen", "verify", "out", cwd=tmp_path / "review")
    assert "report.html is unchanged" in verified
    assert "report.pdf is unchanged" in verified
