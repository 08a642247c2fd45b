"""Many models in a ranking, the classes that a challenger gains and loses, and names for the classes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import reportgen
from reportgen import InputError, evaluate
from reportgen.plots.periods import period_chart
from reportgen.render.standings import standings


def page(report):
    return (report.save("out", format="html", force=True) / "report.html").read_text()


def test_models_are_ranked_by_the_primary_measure_whichever_way_is_better(table):
    table = table.assign(mixed=(table.old + 3 * table.new) / 4, shrunk=table.new / 4)
    for primary in (None, "brier"):
        report = evaluate(table, score=["old", "shrunk", "new", "mixed"], primary=primary)
        key, rows = report.primary, standings(report.evaluation).rows
        values = {model.name: model.metrics[key].value for model in report.models}
        in_order = [values[row[0].text] for row in rows]
        assert in_order == sorted(values.values(), reverse=primary is None)
    assert "ranked by Brier" in page(report)


def test_the_lost_and_the_gained_class_stand_out_of_many():
    random, truth = np.random.default_rng(3), np.repeat(np.arange(30), 200)

    def predictions(weak):
        right = random.random(len(truth)) < np.where(truth == weak, 0.4, 0.8)
        return np.where(right, truth, random.integers(0, 30, len(truth)))

    models = {"old": predictions(weak=4), "new": predictions(weak=17)}
    report = evaluate(truth=truth, pred=models)
    changes = report.models[1].class_changes
    assert {
        each.label: each.recall.outcome for each in changes if each.recall.outcome in ("better", "worse")
    } == {
        "17": "worse",
        "4": "better",
    }
    old, new = (recall_score(truth, own, average=None)[17] for own in models.values())
    assert changes[0].recall.value == pytest.approx(new - old)
    assert "loses and gains" in page(report)


@pytest.mark.parametrize(("recall", "tone"), [(0.15, "neutral"), (0.45, "good")])
def test_a_gain_on_the_whole_does_not_hide_a_class_that_is_lost(recall, tone):
    random, truth = np.random.default_rng(4), np.repeat(np.arange(10), 500)
    old, new = (
        np.where(random.random(len(truth)) < share, truth, random.integers(0, 10, len(truth)))
        for share in (0.65, np.where(truth == 7, recall, 0.85))
    )
    report = evaluate(truth=truth, pred={"old": old, "new": new})
    answer = next(each for each in report.answers if each.key == "replace")
    assert (answer.tone, "“7”" in answer.text) == (tone, True)


@pytest.mark.parametrize("names", ["0=steady,1=troubled", "steady,troubled", {1: "troubled", 0: "steady"}])
def test_the_pages_use_the_names_and_the_keys_stay(table, names):
    frame = table.assign(proba_1=table.old, proba_0=1 - table.old)
    frame.to_csv("p.csv", index=False)
    options = {"cost": "fn=5,fp=1", "require": ["recall[1]>=0.1", "recall[troubled]>=0.1"]}
    report = evaluate("p.csv", names=names, **options)
    assert report.names == {"0": "steady", "1": "troubled"}
    plain = evaluate("p.csv", cost="fn=5,fp=1")
    assert (report.positive, report.class_counts, report.costs) == ("1", plain.class_counts, plain.costs)
    assert report.models[0].confusion == plain.models[0].confusion
    assert report.requirements[0].value == report.requirements[1].value == plain.metrics["recall"].value
    assert "“troubled”" in (shown := page(report))
    assert "“1”" not in shown
    assert reportgen.verify("out", data="p.csv").differences == []


@pytest.mark.parametrize(("names", "words"), [("a", "1 names"), ("2=x", "no class"), ("0=1", "of its own")])
def test_names_that_do_not_fit_are_refused(table, names, words):
    with pytest.raises(InputError, match=words):
        evaluate(table, score="old", names=names)


def test_folds_give_a_mean_and_spread_and_dates_a_timeline(table):
    at = np.arange(len(table))
    table = table.assign(fold=at % 5, day=pd.Timestamp("2026-01-01") + pd.to_timedelta(at // 5, "D"))
    report = evaluate(table, score="new", by=["fold", "day:month", "site"])
    aucs = [roc_auc_score(rows.y_true, rows.new) for _, rows in table.groupby("fold")]
    (spread,) = (each for each in report.models[0].fold_spreads if each.metric == "roc_auc")
    assert (spread.mean, spread.sd, spread.folds) == pytest.approx((np.mean(aucs), np.std(aucs, ddof=1), 5))
    assert [each.kind for each in report.sliced_by] == ["fold", "date", "group"]
    (line, *_) = period_chart(report.evaluation, report.sliced_by[1], "roc_auc").marks
    monthly = [roc_auc_score(rows.y_true, rows.new) for _, rows in table.groupby(table.day.dt.month)]
    assert line.y == pytest.approx(monthly)
    assert "Mean and spread over 5 folds" in page(report)
