"""Requirements on one model, on a change, on every class and on slices."""

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from reportgen import InputError, evaluate

BOTH = ["old", "new"]


def test_a_change_binds_the_challengers_with_the_paired_interval(table):
    report = evaluate(table, score=BOTH, require=["auc.change>=0", "roc_auc.change.low>=0.5"])
    value, low = report.requirements
    assert (value.model, value.passed, low.passed) == ("new", True, False)
    assert value.value == pytest.approx(
        roc_auc_score(table.y_true, table.new) - roc_auc_score(table.y_true, table.old)
    )
    assert low.value == report.comparisons[0].low


def test_a_model_is_no_worse_than_itself(table):
    texts = [f"{key}.change.low>=-0.02" for key in ("roc_auc", "average_precision", "brier", "accuracy")]
    assert evaluate(table.assign(new=table.old), score=BOTH, require=texts).passed


def test_a_named_model_alone_is_bound(table):
    report = evaluate(table, score=["a: b=old", "new"], require=["new: roc_auc>=0.85", "a: b: roc_auc<0.85"])
    assert [(each.model, each.passed) for each in report.requirements] == [("a: b", True), ("new", True)]


def test_the_worst_slice_that_is_not_small_decides(table):
    table.loc[table.site == "north", "old"] = 0
    every, north = evaluate(
        table, score="old", by="site", require=["recall[site=*]>0", "recall[Site=north]>0"]
    ).requirements
    recalls = [recall_score(rows.y_true, rows.old >= 0.5) for _, rows in table.groupby("site")]
    assert (every.value, every.passed) == (pytest.approx(min(recalls[0], recalls[2])), True)
    assert "leaving out 1 small slice" in every.note
    assert (north.value, north.passed) == (0, False)


def test_slices_that_are_all_small_meet_nothing(table):
    assert not evaluate(
        table[:40].query("site != 'north'"), score="new", by="site", require="recall[site=*]>=0"
    ).passed


def test_a_change_in_a_slice_is_that_of_its_rows_alone(table):
    (found,) = evaluate(table, score=BOTH, by="site", require="recall[site=east].change.low>=0").requirements
    (alone,) = evaluate(table[table.site == "east"], score=BOTH, require="recall.change.low>=0").requirements
    assert (found.value, found.high) == pytest.approx((alone.value, alone.high))


def test_a_change_in_every_class_finds_the_one_that_is_lost():
    truth = np.repeat(list("abc"), 100)
    new = np.where((truth == "b") & (np.arange(300) % 2 == 0), "c", truth)
    (found,) = evaluate(
        truth=truth, pred={"old": truth, "new": new}, require="recall[*].change>=-0.1"
    ).requirements
    assert (found.value, found.passed) == (-0.5, False)
    assert found.low < -0.5 < found.high < -0.3
    assert "“b”" in found.note


def test_coverage_of_another_model_excuses_no_unscored_rows(table):
    table.loc[table.new < 0.2, "new"] = np.nan
    assert not evaluate(table, score=BOTH, require="old: coverage>=0.5").passed
    assert evaluate(table, score=BOTH, require="new: coverage>=0.5").passed


@pytest.mark.parametrize(
    ("text", "score", "words"),
    [
        ("roc_auc.change>=0", "old", "needs a baseline"),
        ("old: roc_auc.change>=0", BOTH, "is the baseline"),
        ("nwe: roc_auc>=0.5", BOTH, 'Did you mean "new"'),
        ("roc_auc.low.change>=0", BOTH, r"\.change, and then"),
        ("roc_auc.change>=-5", BOTH, "from -1 to 1"),
        ("recall[piece=*]>=0.5", "old", "Add --by piece"),
        ("recall[site=wset]>=0.5", "old", 'Did you mean "west"'),
        ("ks[site=*]>=0.5", "old", "in slices"),
    ],
)
def test_a_requirement_that_cannot_be_checked_is_refused(table, text, score, words):
    with pytest.raises(InputError, match=words):
        evaluate(table, score=score, by="site", require=text)


def test_outputs_that_have_not_changed_pass_against_their_own_last_report(run_of, command):
    run_of("old").to_csv("p.csv", index=False)
    command("build p.csv -o last --format json")
    report = command("build p.csv --earlier last --require roc_auc.change.low>=0 --require psi<=0")
    assert [each.value for each in report.requirements] == [0, 0]
    assert "Verified." in command("verify out --data p.csv last")


def test_a_change_in_a_slice_since_the_last_report(table):
    evaluate(table[:450], score="m=new", by="site").save("last", format="json")
    now = table[450:].assign(new=table.new.mask(table.site == "west", table.old))
    (found,) = evaluate(
        now, score="m=new", by="site", earlier="last", require="auc[site=*].change>=-0.1"
    ).requirements
    then, since = (rows[rows.site == "west"] for rows in (table[:450], now))
    drop = roc_auc_score(since.y_true, since.new) - roc_auc_score(then.y_true, then.new)
    assert (found.value, found.passed) == (pytest.approx(drop), False)


def test_a_gain_over_a_baseline_that_runs_backwards_meets_nothing(table):
    table = table.assign(old=1 - table.old)
    evaluate(table[:450], score="old").save("last", format="json")
    for options in ({"score": BOTH}, {"score": "new", "earlier": "last"}):
        (found,) = evaluate(table[450:], require="roc_auc.change>=0", **options).requirements
        assert (found.passed, "backwards" in found.reason) == (False, True)


def test_another_models_report_on_the_same_rows_is_the_yardstick(table, monkeypatch):
    table.to_csv("p.csv", index=False)
    for day, (data, score) in enumerate(
        [(table[:450].assign(y_true=table.y_true == 1), "old"), ("p.csv", "new")]
    ):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * day))
        evaluate(data, score=score).save(f"archive/{day}", format="json")
    (found,) = evaluate("p.csv", score="old", earlier="archive/*", require="auc.change>=-0.05").requirements
    assert (found.passed, found.note) == (False, "against “1970-01-02 1”")
