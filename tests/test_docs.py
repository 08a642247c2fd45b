"""The documents are current: generated pages, links, flags, and the list of packages."""

import re
import runpy
import tomllib
from pathlib import Path

import pytest

from reportgen import cli
from reportgen.config import read_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "samples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
USAGE = (ROOT / "docs" / "usage.md").read_text("utf-8")


def test_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "generate_docs.py"))["generated"]().items():
        assert path.read_text("utf-8") == text, f"{path.name} is stale: run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


def test_every_flag_is_documented():
    options = [option for command in cli.commands.commands.values() for option in command.params]
    flags = {name for option in options for name in option.opts if name.startswith("--")}
    assert flags - set(re.findall(r"--[a-z-]+", USAGE)) == set()


def test_the_example_configuration_is_accepted(tmp_path):
    (tmp_path / "example.toml").write_text(re.search(r"```toml\n(.*?)```", USAGE, re.S)[1], "utf-8")
    assert "files" in read_config(tmp_path / "example.toml")


def test_every_subpackage_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.relative_to(ROOT).parent.parts) for path in (ROOT / "reportgen").rglob("*.py")}
    assert set(listed) == {*found, "reportgen_templates"}
