"""What it means for an engine's report to be the same as that of memory."""

import msgspec
from pytest import approx

ENGINE_CANNOT = ("temperature", "recalibration")


def leaves(value, path=""):
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in ENGINE_CANNOT:
                yield from leaves(item, f"{path}.{key}")
    elif value is not None:
        yield path, value


def results(report):
    parts = (report.classes, report.positive, report.rows, report.reading, report.costs, report.models)
    parts += (report.answers, report.findings, report.requirements, report.headlines, report.comparisons)
    return dict(leaves(msgspec.to_builtins(parts)))


def assert_same(found, expected):
    own = results(found)
    # An interval may be null where the engine's sums do not reach, and then says so.
    unknown = tuple(key.removesuffix("reason") for key, text in own.items() if "not at hand" in str(text))
    # Curves are stored to six digits, so the last of them may round either way.
    close = {
        key: value if isinstance(value, str | bool) else approx(value, rel=2e-5, abs=1e-9)
        for key, value in results(expected).items()
    }
    for side in (own, close):
        for key in [key for key in side if key.startswith(unknown) and not key.endswith(".value")]:
            del side[key]
    assert own == close
