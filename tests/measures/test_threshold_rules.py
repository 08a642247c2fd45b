"""Threshold rules, reversed scores, settings for one model and the cut-off table."""

import html

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit, logit, softmax
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from reportgen import InputError, compare, evaluate
from reportgen.load import load
from reportgen.model_options import parse_threshold, threshold_text
from reportgen.settings import Format1Settings

RULES = ("fpr=0.1", "recall=0.8", "precision=0.6", "flagged=0.2", "top=7", "cost", "f1", "youden")
COST = "fp=1,fn=4"


def drawn(rows=2000, seed=0, gap=1.5, share=0.2):
    """The truth, and the calibrated probabilities of two equally good models."""
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < share).astype(int)
    return truth, *expit(gap * (rng.standard_normal((2, rows)) + gap * (truth - 0.5)) + logit(share))


TRUTH, FIRST, SECOND = drawn()
POINTS = np.round(600 - 40 * logit(FIRST))


def by_hand(rule, truth, scores, weight):
    kind, _, target = rule.partition("=")
    values = {}
    for cut in sorted(set(scores[weight > 0]), reverse=True):
        tp, fp = (weight[(scores >= cut) & (truth == side)].sum() for side in (1, 0))
        positives, negatives = (weight[truth == side].sum() for side in (1, 0))
        values[cut] = round(
            {
                "fpr": fp / negatives,
                "recall": tp / positives,
                "precision": tp / (tp + fp),
                "flagged": (tp + fp) / weight.sum(),
                "top": tp + fp,
                "cost": -fp - 4 * (positives - tp),
                "f1": 2 * tp / (tp + fp + positives),
                "youden": tp / positives - fp / negatives,
            }[kind],
            11,
        )
    if not target:
        return max(values, key=values.get)
    sign = 1 if kind in ("recall", "precision") else -1
    meeting = [cut for cut, value in values.items() if sign * value >= sign * float(target)]
    return (max if kind == "recall" else min)(meeting, default=None)


def answer(report, key):
    return next(each for each in report.answers if each.key == key)


def finding(report, rule):
    return next(each for each in report.findings if each.rule == rule)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.sampled_from(RULES),
    st.integers(0, 10**6),
    st.sampled_from(["plain", "weight", "count", "prevalence"]),
    st.sampled_from(["probability", "float32", "logit", "reversed"]),
)
def test_a_rule_picks_what_a_search_by_hand_picks(rule, seed, design, kind):
    rng = np.random.default_rng(seed)
    truth = np.append([0, 1], rng.integers(2, size=rng.integers(3, 40)))
    scores = np.round(expit(rng.standard_normal(len(truth)) + truth), rng.integers(1, 3))
    weight, options = np.ones(len(truth)), {"cost": COST, "threshold": rule}
    if design == "prevalence":
        weight, options["prevalence"] = np.where(truth, 0.3 / truth.mean(), 0.7 / (1 - truth.mean())), 0.3
    elif design != "plain":
        weight = np.append([1, 2], rng.integers(4, size=len(truth) - 2)) / (10 if design == "weight" else 1)
        options[design] = weight
    sign = -1 if kind == "reversed" else 1
    given_scores = scores.astype(np.float32) if kind == "float32" else sign * scores
    options["score_type"] = kind.replace("float32", "probability")
    if (expected := by_hand(rule, truth, scores, weight)) is None:
        with pytest.raises(InputError, match=r"cannot be met.*nearest") as refusal:
            evaluate(truth=truth, score=given_scores, **options)
        nearest = str(refusal.value).split()[-1].rstrip(".")
        evaluate(truth=truth, score=given_scores, **options | {"threshold": nearest})
        return
    (model,) = evaluate(truth=truth, score=given_scores, **options).evaluation.models
    assert model.threshold == sign * expected
    assert model.metrics["recall"].value == approx(
        sk.recall_score(truth, scores >= expected, sample_weight=weight)
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("column", ["proba_1", "proba_0"])
def test_every_printed_threshold_flags_the_same_rows_again(dtype, column):
    table = pa.table({"y": TRUTH, column: (FIRST if column == "proba_1" else 1 - FIRST).astype(dtype)})

    def flagged(threshold):
        (model,) = evaluate(table, truth="y", score=column, threshold=threshold).evaluation.models
        return model, sum(cell.count for cell in model.confusion if cell.predicted == "1")

    model, rows = flagged("top=100")
    assert 97 <= rows <= 100 and flagged(threshold_text(model.threshold))[1] == rows
    for each in model.cut_offs[::3]:
        for threshold in (each.threshold, each.rounded):
            assert flagged(threshold_text(threshold))[1] == each.flagged
    assert parse_threshold(threshold_text(-1e-7)) == -1e-7


def test_the_cut_off_table_is_right_and_repeats_no_row_under_ties():
    scores = np.round(FIRST, 1)
    cut_offs = evaluate(truth=TRUTH, score=scores, cost=COST).evaluation.models[0].cut_offs
    assert [each.flagged for each in cut_offs] == sorted({each.flagged for each in cut_offs})
    assert len(cut_offs) >= 5 and cut_offs[-1].rate_among_passed is None
    for each in cut_offs[:-1]:
        tn, fp, fn, tp = sk.confusion_matrix(TRUTH, scores >= each.threshold).ravel()
        assert each.threshold in scores
        assert (each.flagged, each.total_cost) == (tp + fp, fp + 4 * fn)
        assert (each.share_passed, each.rate_among_passed, each.recall, each.precision, each.fpr) == approx(
            ((tn + fn) / len(TRUTH), fn / (tn + fn), tp / (tp + fn), tp / (tp + fp), fp / (fp + tn))
        )


def test_reversed_scores_stay_on_their_own_scale(tmp_path):
    report = evaluate(truth=TRUTH, score=POINTS, score_type="reversed", threshold=620, equivocal=5, cost=COST)
    (model,) = report.evaluation.models
    assert (model.score_type, model.threshold) == ("reversed", 620)
    assert model.metrics["roc_auc"].value == approx(sk.roc_auc_score(TRUTH, -POINTS))
    assert model.metrics["recall"].value == approx(sk.recall_score(TRUTH, POINTS <= 620))
    assert model.metrics["reportable_rate"].value == approx(np.mean(abs(POINTS - 620) > 5))
    table, histogram = model.threshold_table, model.view.distribution
    assert table.thresholds == sorted(table.thresholds)
    assert table.tp == [TRUTH[cut >= POINTS].sum() for cut in table.thresholds]
    assert list(np.cumsum(histogram.positives)) == [
        TRUTH[edge >= POINTS].sum() for edge in histogram.edges[1:]
    ]
    observed = [each.threshold for each in (*model.best_thresholds, *model.cut_offs)]
    observed += [each.lowest_score for each in model.view.ranking.deciles]
    assert {*observed, model.metrics["youden_threshold"].value} <= set(POINTS)
    report.save(tmp_path / "out", format="html")
    assert "620 or less" in html.unescape((tmp_path / "out/report.html").read_text())


@pytest.mark.parametrize(("said", "flagged", "meant"), [("raw", -1, "reversed"), ("reversed", 1, "raw")])
def test_a_prediction_column_shows_which_way_a_raw_score_runs(said, flagged, meant):
    table = pa.table({"y": TRUTH, "pred": (flagged * (POINTS - 620.5) > 0).astype(int), "score": POINTS})
    with pytest.raises(InputError, match=f"--score-type {meant}") as refusal:
        evaluate(table, truth="y", score_type=said)
    assert evaluate(table, truth="y", **refusal.value.suggestion).evaluation.models[0].score_type == meant


def test_a_report_of_format_1_is_read_again_whichever_way_its_scores_run():
    table = pa.table({"y": TRUTH, "pred": (POINTS <= 620) * 1, "score": POINTS})
    recorded = Format1Settings(truth="y", score=("score",), pred=("pred",), score_type="raw")
    assert not load(table, recorded).predictions.problem.models[0].is_reversed


def test_backward_scores_are_told_the_flag():
    report = evaluate(truth=TRUTH, score=POINTS, score_type="raw").evaluation
    assert "--score-type reversed" in finding(report, "scores_inverted").text


TABLE = pa.table({"y": TRUTH, "first": FIRST, "second": SECOND, "points": POINTS, "call": (FIRST > 0.5) * 1})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": "secnd: 0.3"}, 'Did you mean "second"'),
        ({"score": ["first", "points"], "score_type": "point: reversed"}, 'Did you mean "points"'),
        ({"threshold": ["0.2", "first: 0.3", "second: 0.4"]}, "applies to no model"),
        ({"threshold": "second: 3"}, "between 0 and 1"),
        ({"threshold": "cost"}, "price of each error"),
        (
            {"score": ["first", "points"], "score_type": "points: reversed", "threshold": 0.3},
            "cannot serve both",
        ),
        ({"score": ["first", "points"], "score_type": "points: reversed", "cost": COST}, 'for "points"'),
        ({"score": None, "pred": ["call", "first"], "threshold": "call: 0.3"}, '"call" has none'),
        ({"score": "first,second", "classes": "0,1", "score_type": "reversed"}, "one score column"),
    ],
)
def test_a_setting_that_would_not_take_effect_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(TABLE, **{"truth": "y", "score": ["first", "second"]} | options)


def test_a_threshold_is_stated_for_its_own_model_alone():
    report = evaluate(TABLE, truth="y", score=["first", "second"], threshold="second: 0.2").evaluation
    assert [bool(model.against_guessing) for model in report.models] == [False, True]
    benefit = next(each for each in report.comparisons if each.metric == "net_benefit")
    assert benefit.value is None and "different prices" in benefit.reason


def test_a_rule_decides_in_place_of_a_prediction_column():
    (model,) = evaluate(TABLE, truth="y", score="first", pred="call", threshold="top=50").evaluation.models
    assert model.decided_by == "threshold" and model.metrics["detection_prevalence"].value == 50 / len(TRUTH)


@pytest.mark.parametrize(
    ("threshold", "primary"),
    [
        ("recall=0.8", "precision"),
        ("top=99", "recall"),
        ("f1", "roc_auc"),
        (["first: fpr=0.01", "second: fpr=0.2"], "roc_auc"),
    ],
)
def test_the_primary_measure_is_what_a_shared_rule_leaves_free(threshold, primary):
    assert (
        evaluate(TABLE, truth="y", score=["first", "second"], threshold=threshold).evaluation.primary
        == primary
    )


@pytest.mark.parametrize("rule", ["fpr=0.002", "recall=0.99", "top=30", "youden"])
def test_a_rule_is_a_deliberate_trade(rule):
    report = evaluate(truth=TRUTH, score=FIRST, threshold=rule).evaluation
    assert answer(report, "skill").tone == "good" and "net_benefit" not in report.metrics
    assert "raised" not in {
        finding(report, each).status for each in ("better_threshold", "accuracy_not_above_baseline")
    }


@pytest.mark.parametrize("rule", ["cost", "f1", "youden", "flagged=0.3"])
def test_a_rule_finds_no_skill_in_noise(rule):
    rng, cost = np.random.default_rng(1), COST if rule == "cost" else None
    reports = (
        evaluate(truth=rng.random(400) < 0.2, score=rng.random(400), threshold=rule, cost=cost).evaluation
        for _ in range(40)
    )
    assert sum(answer(report, "skill").tone == "good" for report in reports) <= 2


def test_the_allowance_for_a_fixed_false_positive_rate_matches_the_formula():
    """Greenhouse and Mantel's variance, with the slope of the binormal ROC curve."""
    truth, scores, _ = drawn(200_000, share=0.5)
    recall = evaluate(truth=truth, score=scores, threshold="fpr=0.05").metrics["recall"]
    slope = np.exp(1.5 * 1.645 - 1.5**2 / 2)
    se = np.sqrt((recall.value * (1 - recall.value) + slope**2 * 0.05 * 0.95) / 100_000)
    assert recall.high - recall.low == approx(2 * 1.96 * se, rel=0.08)


def tuned(validation, test, **options):
    samples = {"validation": pa.table(validation)}
    return evaluate(pa.table(test), truth="y", sample=samples, tune_on="validation", **options).evaluation


def test_tuning_needs_something_to_tune():
    with pytest.raises(InputError, match="nothing to tune"):
        tuned({"y": TRUTH, "s": FIRST}, {"y": TRUTH, "s": SECOND}, score="s", score_type="raw")


def test_models_in_tables_of_their_own_get_their_own_settings():
    runs = {
        "new": pa.table({"y": TRUTH, "score": FIRST}),
        "card": pa.table({"y": TRUTH, "score": POINTS, "pred": (POINTS <= 620) * 1}),
    }
    with pytest.raises(InputError, match="read backwards"):
        compare(runs, truth="y", score_type="card: raw")
    models = compare(runs, truth="y", threshold="top=99", score_type="card: reversed").evaluation.models
    assert [model.score_type for model in models] == ["probability", "reversed"]
    with pytest.raises(InputError, match="cannot serve both"):
        compare(runs, truth="y", threshold=0.3, score_type="card: reversed")


def test_what_is_tuned_on_one_sample_is_judged_on_the_other():
    truth, scores, _ = drawn(seed=1)
    report = tuned(
        {"y": truth, "p": scores**2}, {"y": TRUTH, "p": FIRST**2}, score="p", threshold="recall=0.8"
    )
    (model,) = report.models
    assert model.threshold == by_hand("recall=0.8", truth, scores**2, np.ones(len(truth)))
    assert (
        model.metrics["recall"]
        == evaluate(truth=TRUTH, score=FIRST**2, threshold=model.threshold).metrics["recall"]
    )
    assert model.chosen.sample == model.recalibration.fitted_on == "validation"
    platt = LogisticRegression(C=1e12, tol=1e-10).fit(logit(scores**2)[:, None], truth)
    corrected = platt.predict_proba(logit(FIRST**2)[:, None])
    assert model.recalibration.log_loss == approx(sk.log_loss(TRUTH, corrected), rel=1e-5)
    assert model.recalibration.log_loss_optimism is None


def test_a_temperature_is_judged_on_the_other_sample():
    rng = np.random.default_rng(2)
    truth = rng.integers(3, size=(2, 500))
    logits = 3 * (rng.standard_normal((2, 500, 3)) + np.eye(3)[truth])
    samples = [{"y": truth[at], **{f"z{k}": logits[at, :, k] for k in range(3)}} for at in (0, 1)]
    options = {"score": "z0,z1,z2", "classes": "0,1,2", "score_type": "logit"}
    fit = tuned(*samples, **options).models[0].recalibration
    assert (
        fit.temperature == evaluate(pa.table(samples[0]), truth="y", **options).metrics["temperature"].value
    )
    assert fit.log_loss == approx(sk.log_loss(truth[1], softmax(logits[1] / fit.temperature, axis=1)))


def test_a_threshold_that_lands_looser_is_no_gain():
    validation = {"y": TRUTH, "old": FIRST, "new": FIRST}
    truth, scores, _ = drawn(20_000, seed=3)
    test = {"y": truth, "old": scores, "new": expit(logit(scores) + 0.5)}
    report = tuned(validation, test, score=["old", "new"], threshold="fpr=0.05")
    assert report.comparisons[0].low > 0.05 and answer(report, "replace").tone == "neutral"
    assert finding(report, "better_threshold").models == ["new"]
