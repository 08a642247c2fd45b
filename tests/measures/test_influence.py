"""The standard error behind every paired test and clustered interval agrees with resampling the rows."""

from functools import cache

import numpy as np
import pytest
from generated import blurred, measured, patients
from pytest import approx
from sklearn import metrics as sk

from reportgen.measure.comparison import difference
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.paired import Difference

# The jackknife is unsound for a measure that jumps as one row moves.
ROUGH = {"ks", "top_decile_lift", "partial_auc", "ece"}
# It is a rescaled cost per row, whose error holds the number of rows fixed.
NOT_RESAMPLED = {"total_cost"}
UNITS = 50
every_design = pytest.mark.parametrize(
    ("classes", "weighted"), [(2, False), (2, True), (4, False), (4, True)], ids=str
)


def options_of(classes, weighted, *, clustered):
    """Independent rows come as few distinct ones with counts, so that the jackknife has few to delete."""
    truth, scores, patient = patients(UNITS, 3, classes=classes, sizes=(12, 28) if clustered else (1, 1))
    options = {"truth": truth, "score": {"old": blurred(scores, 0.9), "new": scores}, "ordered": True}
    options |= {"cluster": patient} if clustered else {}
    options |= {"count": np.full(len(truth), 1 if clustered else 40), "equivocal": 0.12}
    if weighted:
        options["weight"] = np.random.default_rng(2).lognormal(0, 0.5, len(truth)) * (1 + (truth == 0))
    return options | ({"cost": "fp=1,fn=3", "threshold": 0.4} if classes == 2 else {}), patient


def estimates(model):
    tables = {"": model.metrics, **model.record.per_class}
    return {
        (key, label): estimate
        for label, table in tables.items()
        for key, estimate in table.items()
        if estimate.value is not None and key not in NOT_RESAMPLED
    }


def values_at(options, count, names):
    """As [model, measure]."""
    models = map(estimates, measured(**options | {"count": count, "cluster": None}))
    return np.array([[own[name].value for name in names] for own in models])


@cache
def jackknifed(classes, weighted, clustered):
    """The models, and by measure the errors of the challenger and of its difference from the baseline."""
    options, unit = options_of(classes, weighted, clustered=clustered)
    models, count = measured(**options), options["count"]
    names = [name for name in estimates(models[1]) if name in estimates(models[0])]
    whole = values_at(options, count, names)
    moves = np.array([values_at(options, count - (unit == each), names) - whole for each in range(UNITS)])
    own, gap = (
        np.sqrt(count[0] * (part**2).sum(axis=0)) for part in (moves[:, 1], np.diff(moves, axis=1)[:, 0])
    )
    return models, dict(zip(names, own, strict=True)), dict(zip(names, gap, strict=True))


def paired_errors(models):
    found = {key: difference(key, models[1], models[0]) for key in CATALOGUE.keys() - NOT_RESAMPLED}
    return {key: each.se for key, each in found.items() if isinstance(each, Difference) and each.se}


def far_from_one(ratios, tolerance):
    return {name: round(float(ratio), 3) for name, ratio in ratios.items() if not abs(ratio - 1) <= tolerance}


@every_design
def test_a_clustered_interval_has_the_error_of_the_jackknife(classes, weighted):
    models, expected, _ = jackknifed(classes, weighted, True)
    ratios = {
        name: estimate.se / expected[name]
        for name, estimate in estimates(models[1]).items()
        if estimate.low is not None and name[0] not in ROUGH
    }
    assert len(ratios) > 60
    assert far_from_one(ratios, 0.08) == {}


@every_design
@pytest.mark.parametrize("clustered", [False, True], ids=["rows", "clusters"])
def test_a_paired_difference_has_the_error_of_the_jackknife(classes, weighted, clustered):
    models, _, expected = jackknifed(classes, weighted, clustered)
    ratios = {
        key: se / expected[key, ""]
        for key, se in paired_errors(models).items()
        # A measure of the truth alone cannot differ between models.
        if key not in ROUGH and expected[key, ""] > 1e-12
    }
    assert len(ratios) > 30
    assert far_from_one(ratios, 0.08) == {}


@pytest.mark.parametrize("weighted", [False, True])
def test_measures_that_are_not_smooth_have_about_the_error_of_a_bootstrap(weighted):
    truth, scores, patient = patients(300, 4)
    # Miscalibrated, since the ECE of a calibrated model sits at the kink of its absolute values.
    options = {"truth": truth, "score": {"old": blurred(scores, 0.9) ** 2, "new": scores**0.5}}
    rng, names = np.random.default_rng(0), [(key, "") for key in sorted(ROUGH)]
    options |= {"weight": rng.lognormal(0, 0.5, len(truth))} if weighted else {}
    draws = np.array([values_at(options, rng.poisson(1, 300)[patient], names) for _ in range(60)])
    models = measured(**options, cluster=patient)
    own = {key: models[1].metrics[key].se for key, _ in names}
    gaps = {key: paired_errors(models)[key] for key, _ in names}
    assert own == approx(dict(zip(own, draws[:, 1].std(axis=0), strict=True)), rel=0.35)
    assert gaps == approx(dict(zip(own, (draws[:, 1] - draws[:, 0]).std(axis=0), strict=True)), rel=0.35)


def test_the_total_cost_has_the_error_of_the_cost_per_row_times_the_rows():
    options, patient = options_of(2, False, clustered=True)
    old, new = measured(**options)
    assert new.metrics["total_cost"].se == approx(len(patient) * new.metrics["expected_cost"].se)
    total, per_row = (difference(key, new, old).se for key in ("total_cost", "expected_cost"))
    assert total == approx(len(patient) * per_row)


def test_many_small_classes_do_not_blunt_the_paired_test_of_balanced_accuracy():
    # With equal classes it is the accuracy, and 60 rows gained against 35 lost is p = 0.01.
    truth, order = np.arange(1000) % 200, np.random.default_rng(0).permutation(1000)
    old, new = (order < 700), (order >= 35) & (order < 760)
    wrong = (truth + 1) % 200
    models = measured(
        truth=truth, pred={"old": np.where(old, truth, wrong), "new": np.where(new, truth, wrong)}
    )
    expected = np.std(1.0 * new - old, ddof=1) / np.sqrt(1000)
    assert difference("balanced_accuracy", models[1], models[0]).se == approx(expected, rel=0.2)


@pytest.mark.parametrize("score", [sk.roc_auc_score, sk.average_precision_score])
def test_an_average_by_class_size_allows_for_the_noise_of_the_sizes(score):
    truth, scores, patient = patients(60, 3, classes=3)
    # The first class is easy, and the other two are not told apart.
    first = np.where(truth == 0, 0.6 + 0.4 * scores[:, 0], 0.6 * scores[:, 0])
    split = np.random.default_rng(0).random(len(truth))
    scores = np.column_stack([first, (1 - first) * split, (1 - first) * (1 - split)])

    def without(cluster):
        return score(np.eye(3)[truth[patient != cluster]], scores[patient != cluster], average="weighted")

    (model,) = measured(truth=truth, score=scores, cluster=patient)
    expected = np.hypot.reduce(np.array([without(each) for each in range(60)]) - without(None))
    assert model.metrics[score.__name__.replace("_score", "_weighted")].se == approx(expected, rel=0.08)
