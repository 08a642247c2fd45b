import shutil
from pathlib import Path

import pytest

import reportgen

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture(scope="session")
def visits():
    return SAMPLES / "frequent_visits.csv"


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, visits):
    report = reportgen.evaluate(visits, truth="frequent", score="logistic", threshold=0.125)
    return report.save(tmp_path_factory.mktemp("built"), format="html,pdf,md")


@pytest.fixture
def built(built_once, tmp_path):
    """A report's folder that the test may damage."""
    return Path(shutil.copytree(built_once, tmp_path / "built"))
