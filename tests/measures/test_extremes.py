"""Very many classes, very large and small numbers, and values that are 0 but for rounding."""

import re
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import reportgen
from reportgen.metrics import bootstrap
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.weights import Weights


def scattered(classes, rows):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=rows)
    return truth, np.where(random.random(rows) < 0.5, truth, random.integers(classes, size=rows))


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=200)
    scores, weights = (random.random(200) + truth / 2) / 1.5, random.uniform(0.5, 2, 200)
    return {"y_true": truth, "y_score": scores, "w": weights, "group": random.choice(list("abc"), 200)}


def numbers(report):
    model = report.models[0]
    estimates = [model.metrics, *(part for own in model.slices for part in (own.metrics, own.ratios))]
    return [number for part in estimates for each in part.values() for number in (each.value, each.low)]


def test_the_draws_of_many_cells_are_not_all_held():
    truth, predicted = scattered(200, 60_000)
    cells = Confusion.of(predicted, truth, 200, Weights())
    tracemalloc.start()
    bootstrap.Draws(cells).of_tables(lambda tables: tables.tp.sum(axis=-1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(cells.truth) * bootstrap.DRAWS * 8 / 5


@pytest.mark.parametrize("kept", [0, 10**6])
def test_draws_in_blocks_are_those_of_one_seeded_call(monkeypatch, kept):
    monkeypatch.setattr(bootstrap, "MOST_CELLS_KEPT", kept)
    truth, predicted = scattered(20, 2000)
    cells = Confusion.of(predicted, truth, 20, Weights())
    whole = np.random.default_rng(11).multinomial(2000, cells.sum_w / 2000, size=1000)
    draws = bootstrap.Draws(cells)
    assert (draws.of_cells(lambda drawn: drawn.sum_w) == whole).all()
    assert (draws.of_tables(lambda tables: tables.tp) == whole[:, cells.is_right]).all()


@pytest.mark.parametrize("cluster", [None, np.arange(300) // 2])
def test_leaving_out_the_classes_that_a_slice_lacks_changes_no_number(monkeypatch, cluster):
    def involved(cells):
        return np.arange(cells.classes)

    truth, predicted = scattered(60, 300)
    answers = np.where(np.arange(300) % 40, predicted, np.nan)
    options = {"truth": truth, "pred": answers, "by": np.repeat(list("abcdefghij"), 30), "cluster": cluster}
    quick = numbers(reportgen.evaluate(**options))
    monkeypatch.setattr(vars(Confusion)["involved"], "_compute", involved)
    assert quick == approx(numbers(reportgen.evaluate(**options)), abs=1e-6)


@pytest.mark.parametrize("unit", [1e-310, 1e-200, 1e-20, 1e59, 1e200])
def test_the_unit_of_the_weights_changes_no_measure(table, unit):
    plain = reportgen.evaluate(table, weight="w", by="group")
    scaled = reportgen.evaluate(table | {"w": table["w"] * unit}, weight="w", by="group")
    assert numbers(scaled) == approx(numbers(plain), abs=1e-6)
    stated = re.search(r'"w" times (\S+),', " ".join(scaled.reading))
    assert scaled.rows.total / plain.rows.total / (unit * float(stated[1] if stated else 1)) == approx(1)


def test_a_weight_too_small_to_square_counts_as_0(table):
    tiny, zero = (
        reportgen.evaluate(table, weight=np.where(table["group"] == "a", least, 1), by="group")
        for least in (1e-200, 0.0)
    )
    assert numbers(tiny) == numbers(zero)


def test_weights_of_every_size_give_a_report_that_reads_back_the_same(table, tmp_path):
    report = reportgen.evaluate(table, weight=10 ** np.random.default_rng(1).uniform(-200, 200, 200))
    assert reportgen.read_report(report.save(tmp_path, format="json")).evaluation == report.evaluation


def test_more_rows_than_an_integer_holds_are_still_bootstrapped():
    truth, predicted = scattered(3, 20_000)
    once, often = (
        reportgen.evaluate(truth=truth, pred=predicted, count=np.full(20_000, count)).metrics["kappa"]
        for count in (1, 1e15)
    )
    assert [often.low, often.value, often.high] == approx([once.value] * 3)


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({"count": np.full(200, 1e17)}, "1e+16"),
        ({"cost": "fn=1e307"}, "1e+60"),
        ({"cost": "fn=1e-20"}, "1e-09"),
        ({"prevalence": 1e-300}, "1e-15"),
    ],
)
def test_counts_costs_and_prevalences_past_their_limits_are_refused(table, options, limit):
    with pytest.raises(reportgen.InputError, match=re.escape(limit)):
        reportgen.evaluate(table, **options)


@pytest.mark.parametrize("seed", range(8))
def test_a_constant_model_has_no_skill_and_not_nearly_none(seed):
    random, classes = np.random.default_rng(seed), 2 + seed % 2 * 3
    truth, weight = random.integers(classes, size=100), random.uniform(0.1, 3, 100)
    shares = np.bincount(truth, weight) / weight.sum()
    scores = np.tile(shares, (100, 1))
    report = reportgen.evaluate(
        truth=truth, score={"old": scores, "new": 1 - (1 - scores)}, weight=weight, require="kappa>0"
    )
    assert report.metrics["kappa"].value == report.metrics["brier_skill"].value == 0
    assert {each.value for each in report.comparisons} <= {0, None}
    assert not any(each.passed for each in report.requirements)
    assert not re.search(r"\de[-−]1\d", str(report) + report._repr_html_())


def test_a_vast_count_of_guesses_is_an_even_chance():
    rows = {"y_true": [0, 1, 0, 1] * 100, "y_pred": [0, 0, 1, 1] * 100}
    report = reportgen.evaluate(rows, count=np.full(400, 1e15))
    assert report.metrics["accuracy_p_value"].value == approx(0.5)


def test_flawless_slices_of_a_vast_count_do_not_differ():
    truth = [0, 1] * 20
    report = reportgen.evaluate(truth=truth, pred=truth, by=list("aabb") * 10, count=np.full(40, 1e16))
    assert [each.worse_on for each in report.models[0].slices] == [[], []]
