"""Other samples and earlier reports: psi, unpaired differences, and the findings that rest on them."""

import json
import shutil
from collections import Counter
from pathlib import Path

import drift
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from populations import COMMON, FOUR, STRONG, WEAK, probabilities
from pytest import approx
from scipy.special import expit, logit

import reportgen
from reportgen.errors import InputError
from reportgen.evaluation import Estimate
from reportgen.metrics import stability
from reportgen.metrics.tally import Tally
from reportgen.metrics.weights import Weights

FORMAT_1 = Path(__file__).parents[1] / "archive" / "format-1"


def rows(seed, population=COMMON, size=1500, **columns):
    truth, logits = population.draw(size, np.random.default_rng(seed))
    scores = probabilities(logits)
    named = {"y_score": scores} if scores.ndim == 1 else {f"p_{at}": own for at, own in enumerate(scores.T)}
    return pd.DataFrame({"y_true": truth, **named}).assign(**columns)


def split(judge=None, options=None, **samples):
    table = pd.concat([own.assign(split=name) for name, own in samples.items()], ignore_index=True)
    return reportgen.evaluate(table, split="split", judge=judge, **(options or {}))


def finding(report, rule):
    return next(each for each in report.findings if each.rule == rule)


def psi_of(reference, judged, weights=(None, None)):
    tenths = np.arange(1, 10) / 10
    edges = np.unique(np.quantile(reference, tenths, method="inverted_cdf", weights=weights[0]))
    e, a = (
        np.bincount(np.searchsorted(edges, own), w, len(edges) + 1) / (len(own) if w is None else w.sum())
        for own, w in zip((reference, judged), weights, strict=True)
    )
    e, a = np.where(e, e, 0.5 / len(reference)), np.where(a, a, 0.5 / len(judged))
    return ((a - e) * np.log(a / e)).sum()


@pytest.fixture
def store(tmp_path, monkeypatch):
    def stored(name, data, day=1, **options):
        with monkeypatch.context() as pinned:
            pinned.setenv("SOURCE_DATE_EPOCH", str(1_767_225_600 + 86_400 * (day - 1)))
            return reportgen.evaluate(data, **options).save(tmp_path / name, format="json")

    return stored


SCORES = st.lists(st.integers(-8, 8), min_size=1, max_size=60).map(lambda own: np.array(own, float))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(SCORES, SCORES, st.booleans())
def test_psi_is_as_defined_with_ties_empty_bins_and_reversed_scores(reference, judged, negated):
    first, second = (
        Tally.of(-own if negated else own, np.arange(len(own)) % 3 == 0, Weights.of(None, None))
        for own in (reference, judged)
    )
    expected = stability.deciles(first, negated=negated)
    actual = stability.binned(second, np.array(expected.edges), negated=negated)
    reached = np.sort(reference)[(np.arange(1, 10) * len(reference) + 9) // 10 - 1]
    assert expected.edges == np.unique(reached).tolist()
    assert stability.terms(expected, actual).sum() == approx(psi_of(reference, judged), abs=1e-12)


def test_psi_is_weighted_and_against_the_training_sample():
    weights = np.random.default_rng(0).lognormal(size=(2, 1500))
    train, test = rows(1, STRONG, w=weights[0]), rows(2, w=weights[1])
    report = split(options={"weight": "w"}, validation=rows(3, w=1), train=train, test=test)
    assert report.metrics["psi"].value == approx(psi_of(train.y_score, test.y_score, weights))
    assert report.models[0].shift.reference == "train"
    assert sum(report.models[0].shift.terms) == approx(report.metrics["psi"].value)
    assert finding(report, "scores_shifted").status == "raised"


def test_psi_of_many_classes_is_of_the_top_probability():
    train, test = rows(1, FOUR), rows(2, FOUR)
    top = [own.drop(columns="y_true").max(axis=1) for own in (train, test)]
    assert split(train=train, test=test).metrics["psi"].value == approx(psi_of(*top))


def test_psi_needs_a_reference():
    report = reportgen.evaluate(rows(1))
    assert "psi" not in report.metrics
    assert report.samples == []
    assert {finding(report, rule).status for rule in drift.RULES} == {"not_applicable"}
    with pytest.raises(InputError, match="--split, --sample or --earlier"):
        reportgen.evaluate(rows(1), require="psi<=0.1")


def test_labels_alone_fail_a_requirement_on_psi_and_are_judged_on_their_decisions():
    before, now = (own.assign(y_pred=own.pop("y_score").round()) for own in (rows(1, STRONG), rows(2)))
    report = split(options={"require": "psi<=0.1"}, validation=before, test=now)
    assert not report.passed
    assert "balanced accuracy" in finding(report, "performance_dropped").text
    assert finding(report, "performance_dropped").serious


def test_an_unpaired_difference_is_newcombes():
    """Newcombe (1998) combines the Wilson intervals of 56/70 and 48/80 into 0.0524 to 0.3339."""
    change = stability.unpaired([Estimate(0.8, 0.6918, 0.8770)], [Estimate(0.6, 0.4905, 0.7004)])
    assert (change.value, change.low, change.high) == approx((0.2, 0.0524, 0.3339), abs=2e-4)
    assert stability.p_value(Estimate(-0.1, -0.3, 0.0)) == approx(0.05)


def test_a_drop_is_serious_and_red_and_overfitting_is_neither():
    dropped, overfitted = (
        split(validation=rows(1), test=rows(2, WEAK)),
        split(train=rows(1), test=rows(2, WEAK)),
    )
    assert (dropped.findings[0].rule, dropped.findings[0].serious) == ("performance_dropped", True)
    assert [each.tone for each in dropped.answers if each.key == "weakness"] == ["bad"]
    assert (finding(overfitted, "overfitted").status, overfitted.findings[0].serious) == ("raised", False)
    assert finding(overfitted, "performance_dropped").status == "not_applicable"
    assert finding(split(validation=rows(2, WEAK), test=rows(1)), "performance_dropped").status == "passed"


def test_a_challenger_that_alone_has_dropped_earns_no_yes():
    def two(seed, population):
        own = rows(seed, population)
        noise = np.random.default_rng(seed).normal(size=len(own))
        return own.assign(old=expit(0.5 * own.y_true - 1.1 + 0.7 * noise[::-1]))

    report = split(options={"score": ["old", "y_score"]}, validation=two(1, STRONG), test=two(2, COMMON))
    assert finding(report, "performance_dropped").models == ["y_score"]
    assert [each.verdict for each in report.answers if each.key == "replace"] == ["It depends"]


def test_another_class_balance_is_no_drop():
    now = rows(2, size=30_000)
    thinned = now[(now.y_true == 0) | (np.arange(len(now)) % 5 == 0)]
    report = split(validation=rows(1, size=30_000), test=thinned)
    outcomes = {each.metric: each.outcome for each in report.samples[0].models[0].differences}
    assert (report.samples[0].balance_differs, outcomes["average_precision"]) == (True, "worse")
    assert finding(report, "performance_dropped").status == "passed"


def test_a_class_that_one_sample_lacks_neither_raises_nor_hides_a_drop():
    def labels(seed, right):
        own = rows(seed, FOUR)[["y_true"]]
        is_right = (np.random.default_rng(seed + 9).random(len(own)) < right) & (own.y_true != 3)
        return own.assign(y_pred=np.where(is_right, own.y_true, (own.y_true + 1) % 3))

    easier = labels(1, 0.9).query("y_true != 3")
    assert finding(split(validation=easier, test=labels(2, 0.9)), "performance_dropped").status == "passed"
    assert finding(split(validation=easier, test=labels(2, 0.7)), "performance_dropped").status == "raised"


def test_training_rows_earn_no_green():
    samples = {"train": rows(1, size=4000), "test": rows(1, size=4000)}
    assert "good" in {each.tone for each in split(**samples).answers}
    report = split("train", **samples)
    assert "good" not in {each.tone for each in report.answers}
    assert "Training rows are judged" in str(report)


@pytest.mark.parametrize(("before", "now"), [(False, False), (True, True), (True, False), (False, True)])
def test_psi_against_a_stored_report_is_exact_also_between_logits_and_probabilities(store, before, now):
    def given_as(own, as_logits):
        data = own.assign(y_score=logit(own.y_score)) if as_logits else own
        return {"data": data, "score_type": "logit" if as_logits else "probability"}

    report = reportgen.evaluate(
        **given_as(rows(2, WEAK), now), earlier=store("q1", **given_as(rows(1), before))
    )
    assert report.metrics["psi"] == Estimate(approx(psi_of(rows(1).y_score, rows(2, WEAK).y_score)))


def test_raw_scores_have_no_psi_against_probabilities(store):
    report = reportgen.evaluate(rows(2), score_type="raw", earlier=store("q1", rows(1)))
    assert report.metrics["psi"].value is None
    assert finding(report, "performance_dropped").status == "passed"


def test_format_1_gives_psi_on_the_cuts_that_it_holds():
    old = reportgen.read_report(FORMAT_1)
    table, own = old.models[0].threshold_table, rows(2)
    negative = next(label for label in old.classes if label != old.positive)
    own["y_true"] = np.where(own.y_true, old.positive, negative)
    report = reportgen.evaluate(own, positive=old.positive, earlier=FORMAT_1)
    shift = report.models[0].shift
    cuts = np.nextafter(shift.edges, np.inf)
    below = {cut: fn + tn for cut, fn, tn in zip(table.thresholds, table.fn, table.tn, strict=True)}
    assert np.cumsum(shift.expected)[:-1] == approx([below[cut] / old.rows.total for cut in cuts])
    assert np.cumsum(shift.expected) == approx(np.arange(1, 11) / 10, abs=0.04)
    assert np.cumsum(shift.actual)[:-1] == approx([(own.y_score < cut).mean() for cut in cuts])
    assert "does not hold its deciles" in report.metrics["psi"].reason


def test_the_latest_report_is_the_yardstick_whatever_the_order_and_names_are_unique(store):
    earlier = [
        store("a", rows(1, WEAK), day=9),
        store("b", rows(2, STRONG), title="Review"),
        store("c", rows(3, STRONG), title="Review"),
    ]
    report = reportgen.evaluate(rows(4), earlier=earlier)
    names = ["2026-01-01 Review", "2026-01-01 Review (2)", "2026-01-09 a", "this report"]
    assert [each.name for each in report.samples] == names
    assert finding(report, "performance_dropped").status == "passed"
    assert report.models[0].shift.reference == names[2]


@pytest.mark.parametrize("own_build", [{"title": "First try"}, {"threshold": 0.3}, {"by": "site"}])
def test_an_earlier_build_of_the_same_rows_hides_no_drop(store, own_build):
    now = rows(2, WEAK, site=np.arange(1500) % 2)
    earlier = [store("q1", rows(1)), store("q2", now, day=2, **own_build)]
    report = reportgen.evaluate(now[::-1], earlier=earlier)
    assert finding(report, "performance_dropped").status == "raised"
    assert (report.samples[1].models, bool(report.samples[1].reason)) == ([], True)
    alone = reportgen.evaluate(now, earlier=earlier[1], require="psi<=0.1")
    assert (alone.passed, finding(alone, "performance_dropped").status) == (True, "passed")


def test_other_rows_of_the_same_file_are_a_yardstick(store, tmp_path):
    pd.concat([rows(1, year=2025), rows(2, WEAK, year=2026)]).to_csv(
        file := tmp_path / "all.csv", index=False
    )
    report = reportgen.evaluate(file, where="year=2026", earlier=store("2025", file, where="year=2025"))
    assert finding(report, "performance_dropped").status == "raised"


@pytest.mark.parametrize(
    ("before", "left_out", "kept"),
    [
        ({"threshold": 0.2}, "recall", "log_loss"),
        ({"prevalence": 0.05}, "precision", "recall"),
        ({"cost": "fp=1,fn=9"}, "expected_cost", "precision"),
    ],
)
def test_measures_that_meant_something_else_are_left_out(store, before, left_out, kept):
    report = reportgen.evaluate(rows(2), cost="fp=1,fn=2", earlier=store("q1", rows(1), **before))
    metrics = report.samples[0].models[0].metrics
    assert metrics[left_out].value is None
    assert metrics[left_out].reason.startswith("the two reports do not")
    assert metrics[kept].value is not None


@pytest.mark.parametrize("then", [["old", "new"], ["new", "old"]])
def test_models_are_matched_by_name_and_else_with_the_one_that_won(store, then):
    def table(seed):
        return rows(seed).assign(old=lambda own: own.y_score[::-1].to_numpy(), new=lambda own: own.y_score)

    earlier = store("q1", table(1), score=then)
    models = reportgen.evaluate(table(2), score=["old", "y_score"], earlier=earlier).samples[0].models
    assert [(each.name, each.known_as) for each in models] == [("old", None), ("y_score", "new")]


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [(rows(1, FOUR), {}, "other classes"), (rows(1), {"positive": 0}, "as the positive class")],
)
def test_a_report_of_another_task_is_refused(store, data, options, words):
    with pytest.raises(InputError, match=words):
        reportgen.evaluate(rows(2), earlier=store("q1", data, **options))


def test_a_listed_class_without_rows_is_no_other_task(store):
    def labels(seed):
        return rows(seed, FOUR)[["y_true"]].assign(y_pred=lambda own: own.y_true.where(own.index % 4 > 0, 0))

    report = reportgen.evaluate(labels(2), earlier=store("q1", labels(1), classes=range(5)))
    assert finding(report, "performance_dropped").status == "passed"
    assert report.samples[0].models[0].metrics["f1_macro"].value is None


def test_a_requirement_on_a_change_is_against_the_latest_report(store):
    earlier = [store("new", rows(1), day=2, threshold=0.3), store("old", rows(2, STRONG))]
    report = reportgen.evaluate(
        rows(3), earlier=earlier, require=["auc.change.low>=-0.1", "recall[0].change>-1"]
    )
    ranking, recall = report.requirements
    change = report.metrics["roc_auc"].value - reportgen.read_report(earlier[0]).metrics["roc_auc"].value
    assert (ranking.passed, (ranking.low + ranking.high) / 2) == (True, approx(change, abs=0.002))
    assert (recall.passed, recall.reason) == (False, "the two reports do not decide at the same threshold")


def test_names_for_the_classes_do_not_make_another_task(store):
    report = split(
        options={"names": "good,bad", "earlier": store("q1", rows(1))}, train=rows(2), test=rows(3)
    )
    assert [list(each.class_counts) for each in report.samples] == [["0", "1"]] * 3
    assert f"{rows(1).y_true.mean():.1%}" in str(report)


def test_it_verifies_after_the_earlier_report_has_moved_and_an_edit_shows(store, tmp_path):
    pd.concat([rows(2, split="train"), rows(3, split="test")]).to_csv(
        file := tmp_path / "now.csv", index=False
    )
    folder = store("now", file, day=2, earlier=store("q1", rows(1)))
    data = [file, shutil.move(tmp_path / "q1", tmp_path / "moved")]
    assert reportgen.verify(folder, data=data).passed
    content = json.loads((folder / "report.json").read_text())
    content["samples"][1]["models"][0]["metrics"]["roc_auc"]["value"] = 0.6
    (folder / "report.json").write_text(json.dumps(content))
    assert "samples[train]" in str(reportgen.verify(folder, data=data))


def test_unchanged_samples_seldom_raise_a_finding():
    rng, same = np.random.default_rng(6), drift.drawn(COMMON, 100)
    raised = Counter(rule for _ in range(60) for rule in drift.raised(same, same, rng))
    assert max(raised.values(), default=0) <= 7, raised
