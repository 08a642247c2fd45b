"""A report that an earlier release counted in DuckDB verifies through today's engine."""

import tarfile
from pathlib import Path

import pytest

import reportgen

STORED = sorted((Path(__file__).parents[1] / "archive" / "released").glob("*/duckdb.tar.xz"))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.parent.name)
def test_it_verifies_against_its_data_and_no_other(stored, tmp_path):
    with tarfile.open(stored) as archive:
        archive.extractall(tmp_path, filter="data")
    data = tmp_path / "data" / "p.csv"
    assert reportgen.verify(tmp_path / "report", data=data).differences == []
    data.write_text(data.read_text().replace("\nno,", "\nyes,", 1))
    assert not reportgen.verify(tmp_path / "report", data=data)
