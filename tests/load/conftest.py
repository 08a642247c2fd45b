"""Fixtures that write a small file and load it."""

import pytest

from reportgen.errors import InputError
from reportgen.load import load, split_options
from reportgen.settings import make_settings


@pytest.fixture
def write(tmp_path):
    """In text, " / " stands for a line break."""

    def write(content, name="preds.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.replace(" / ", "\n").encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Text or bytes are saved first; any other source is passed on."""

    def read(source=None, **options):
        plain, arrays = split_options(options)
        source = write(source) if isinstance(source, str | bytes) else source
        return load(source, make_settings(plain), arrays=arrays).predictions

    return read


@pytest.fixture
def refusal(read):
    def refusal(source=None, **options):
        with pytest.raises(InputError) as raised:
            read(source, **options)
        return str(raised.value)

    return refusal
