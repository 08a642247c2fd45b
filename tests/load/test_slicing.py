"""Slices by period, their kinds, and the pooling that keeps single rows out of a report."""

import datetime

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import reportgen

POOL = "(small slices)"


def table(values, name="g", **others):
    truth = np.arange(len(values)) % 2
    return {
        "truth": truth,
        "score": 0.2 + 0.3 * truth + np.arange(len(values)) % 5 / 10,
        name: values,
        **others,
    }


def repeated(**rows):
    return [value for value, times in rows.items() for _ in range(times)]


def sizes(predictions):
    (slicing,), (positions,) = predictions.problem.slicings, predictions.slices
    return dict(zip(slicing.values, np.bincount(positions, predictions.count).tolist(), strict=True))


def test_small_slices_are_pooled_without_their_names(read):
    assert sizes(read(table(repeated(a=9, b=5, ann=3, bob=2)), by="g")) == {"a": 9, "b": 5, POOL: 5}


def test_a_pool_that_is_still_small_gives_its_size_alone(tmp_path):
    report = reportgen.evaluate(table(repeated(a=30, b=20, zelda=1)), by="g")
    *named, pool = report.models[0].slices
    assert [(each.value, each.rows) for each in (*named, pool)] == [("a", 30), ("b", 20), (POOL, 1)]
    assert ({each.value for each in pool.metrics.values()}, pool.events, pool.ratios) == ({None}, None, {})
    assert "zelda" not in (report.save(tmp_path, format="html") / "report.html").read_text()


def test_size_counts_the_rows_that_are_used(read):
    values = repeated(a=6, b=6, c=6)
    without = table(values) | {"score": [0.5, 0.25] * 6 + [0.5] + [None] * 5}
    assert sizes(read(without, by="g")) == {"a": 6, "b": 6, POOL: 1}
    assert POOL in sizes(read(table(values, w=[1] * 13 + [0] * 5), by="g", weight="w"))
    assert sizes(read(table(["a", "b", "c"], n=[5, 4, 3]), by="g", count="n")) == {"a": 5, POOL: 7}


def test_rows_that_another_model_lacks_do_not_count():
    full = table(repeated(a=10, b=12, c=6), id=np.arange(28))
    part = {name: values[:23] for name, values in full.items()}
    report = reportgen.compare({"old": full, "new": part}, id="id", by="g").evaluation
    assert [each.value for each in report.models[0].slices] == ["a", "b", POOL]


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([None, *range(4)]) | st.floats(0, 1), min_size=5, max_size=60))
def test_no_named_slice_has_under_five_rows(read, values):
    try:
        found = sizes(read(table([None if v is None else float(v) for v in values]), by="g"))
    except reportgen.InputError as error:
        assert "like an id" in str(error)
    else:
        assert all(rows >= 5 for value, rows in found.items() if value != POOL)
        assert sum(found.values()) == len(values)


def test_a_column_of_people_is_refused_though_one_repeats(refusal, read):
    people = [f"p{at}@example.org" for at in range(20)]
    assert "like an id" in refusal(table([*people, people[0]]), by="g")
    assert sizes(read(table([*people[:6], *repeated(a=100, b=100)]), by="g"))[POOL] == 6


DAYS = [datetime.date(2026, 12, 21) + datetime.timedelta(at) for at in range(28)] * 5
SERIALS = [(day - datetime.date(1899, 12, 30)).days + at % 3 / 3 for at, day in enumerate(DAYS)]


@pytest.mark.parametrize("values", [DAYS, [f"{day:%d/%m/%Y}" for day in DAYS], SERIALS])
@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("week", {"2026-W52": 35, "2026-W53": 35, "2027-W01": 35, "2027-W02": 35}),
        ("month", {"2026-12": 55, "2027-01": 85}),
        ("quarter", {"2026 Q4": 55, "2027 Q1": 85}),
        ("year", {"2026": 55, "2027": 85}),
        ("day", {str(day): 5 for day in DAYS}),
    ],
)
def test_a_period_may_be_asked_for(read, values, period, expected):
    found = read(table(values[::-1]), by=f"g:{period}")
    assert list(sizes(found).items()) == list(expected.items())
    assert found.problem.slicings[0].kind == "date"


def test_a_column_of_that_very_name_wins_and_others_need_dates(read, refusal):
    assert sizes(read(table(DAYS, **{"g:month": ["a"] * len(DAYS)}), by="g:month")) == {"a": len(DAYS)}
    assert "no dates" in refusal(table(repeated(a=5, b=5)), by="g:month")


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("opened_date", SERIALS, "date"),
        ("salary", SERIALS, "band"),
        ("cohort", ["2026-11", "2026-12"] * 5, "date"),
        ("kfold", [0, 1] * 5, "fold"),
        ("part", ["Fold01", "Fold02"] * 5, "fold"),
        ("split", ["a1", "a2"] * 5, "group"),
    ],
)
def test_the_kind_of_a_slicing(read, name, values, kind):
    assert read(table(values, name), by=name).problem.slicings[0].kind == kind
