"""Choose and order the earlier reports, and take from each what can be compared with today's numbers."""

import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from reportgen.errors import InputError, listing, quoted
from reportgen.evaluation import Evaluation, Input, Metrics, Model, Rows, ScoreBins
from reportgen.measure.results import Measured
from reportgen.metrics import stability
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.metrics.decisions import Decisions
from reportgen.metrics.equivocal import Zone
from reportgen.metrics.intervals import undefined
from reportgen.metrics.numerics import sigmoid
from reportgen.metrics.tables import OneClass
from reportgen.model_options import ThresholdRule
from reportgen.predictions import ModelSpec, Problem
from reportgen.settings import Settings

# These condition on the true class, so the class shares do not move them.
WITHIN_CLASSES = {
    *("roc_auc", "gini", "partial_auc", "ks", "roc_auc_hand_till", "youden_threshold", "youden_j", "g_mean"),
    *("recall", "specificity", "fpr", "fnr", "balanced_accuracy", "recall_macro", "prevalence_threshold"),
    *("lr_positive", "lr_negative", "diagnostic_odds_ratio"),
}
OF_TRUTH = frozenset({"prevalence", "no_information_rate", "pcf"})
PRICED = ("total_cost", "expected_cost", "pcf", "nec")
AT_PREVALENCE = ("ppv_at_prevalence", "npv_at_prevalence", "pcf", "nec")
REWEIGHTED = "the two reports do not reweight the classes to the same prevalence"


def in_order(
    earlier: Sequence[tuple[str, Evaluation]], problem: Problem, taken: Collection[str]
) -> Iterator[tuple[str, str, Evaluation]]:
    """Oldest first, each after a name that no sample or other report has, and its source."""
    names = set(taken)
    for source, report in sorted(earlier, key=lambda pair: (pair[1].provenance.created, pair[0])):
        _check(source, report, problem)
        name = plain = f"{report.provenance.created[:10]} {report.provenance.settings.title or source}"
        repeats = 1
        while name in names:
            name = f"{plain} ({(repeats := repeats + 1)})"
        names.add(name)
        yield name, source, report


def _check(source: str, report: Evaluation, problem: Problem) -> None:
    start, positive = f"--earlier {quoted(source)}", problem.positive
    # Format 1 made a class of a prediction that is off the list.
    listed, occurring = set(report.classes), {label for label, size in report.class_counts.items() if size}
    if not occurring <= set(problem.classes) <= listed or (report.positive is None) != (positive is None):
        raise InputError(
            f"{start} is about other classes: {listing(report.classes)}, where these rows have "
            f"{listing(problem.classes)}. Name a report of the same task or, if a class merely does not "
            "occur here, list them all with --classes."
        )
    if positive is not None and report.positive != problem.classes[positive]:
        raise InputError(
            f"{start} takes {quoted(report.positive)} as the positive class, and this run "
            f"{quoted(problem.classes[positive])}. Give the same --positive, or name another report."
        )


def is_of_the_same_rows(report: Evaluation, now: Measured, inputs: Sequence[Input]) -> bool:
    """With the same outputs, as an earlier build of this very report is, also if saved anew."""

    def selection(inputs: Sequence[Input], settings: Settings) -> tuple[object, ...]:
        hashes = {each.sha256 for each in inputs if each.role in ("predictions", "labels")}
        return hashes, set(settings.where), settings.truth, settings.judge

    def signs(model: Model) -> list[float]:
        """Values that other rows would hardly give to twelve digits."""
        keys = ("roc_auc", "log_loss") if model.metrics.keys() & {"roc_auc", "log_loss"} else ("kappa",)
        values = (model.metrics[key].value for key in keys if key in model.metrics)
        return [float(f"{value:.12g}") for value in values if value is not None and value not in (0, 0.5, 1)]

    def is_repeated(own: Model) -> bool:
        """Another model's report on a fixed test set is a yardstick like any other."""
        twins = [other for other in report.models if signs(other) == signs(own)]
        return bool(twins) and (same_selection or bool(signs(own)))

    then = report.provenance
    same_selection = selection(then.inputs, then.settings) == selection(inputs, now.problem.settings)
    return report.rows.used == now.rows.used and all(is_repeated(own.record) for own in now.models)


def counterpart(name: str, report: Evaluation) -> Model:
    """The model of this name, or else the one that the report was about."""
    by_name = {model.name: model for model in report.models}
    tones = {each.model: each.tone for each in report.answers if each.key == "replace"}
    if report.format == 1:  # it chose no candidate: its first model stayed unless a challenger earned a yes
        leader = next((model for model, tone in tones.items() if tone == "good"), report.candidate)
    else:  # a candidate that was turned down as worse would be too easy to match
        leader = report.models[0].name if tones.get(report.candidate) == "bad" else report.candidate
    return by_name.get(name) or by_name[leader]


def reweights_alike(report: Evaluation, now: Measured) -> bool:
    def target(rows: Rows, settings: Settings) -> float | None:
        return None if rows.sample_prevalence is None else settings.prevalence

    return target(report.rows, report.provenance.settings) == target(now.rows, now.problem.settings)


def comparable(then: Model, report: Evaluation, own: Model, now: Measured) -> Model:
    """With each measure that meant something else in that report undefined, and saying why."""
    before, after = report.provenance.settings, now.problem.settings
    reasons: dict[str, str] = {}
    if before.prevalence != after.prevalence:
        reasons |= dict.fromkeys(AT_PREVALENCE, "the two reports do not state the same prevalence")
    if before.equivocal != after.equivocal:
        reasons |= dict.fromkeys(_reading(Zone), "the two reports do not have the same equivocal zone")
    same_costs = set(report.costs.prices if report.costs else ()) == set(
        now.costs.prices if now.costs else ()
    )
    if not same_costs:
        reasons |= dict.fromkeys(PRICED, "the two reports do not have the same costs")
    if set(report.classes) != set(now.problem.classes):
        averages = [key for key in CATALOGUE if key.endswith("_macro") and key != "recall_macro"]
        reasons |= dict.fromkeys(averages, "the two reports do not list the same classes")
    if before.ordered and after.ordered and tuple(report.classes) != now.problem.classes:
        reasons |= dict.fromkeys(("kappa_linear", "kappa_quadratic"), "the classes are in another order")
    rule = after.threshold_of(own.name)
    # One rule is one operating point, though it finds another threshold each time.
    same_rule = isinstance(rule, ThresholdRule) and rule == before.threshold_of(then.name)
    same_point = same_rule and (same_costs or rule != ThresholdRule("cost"))
    if not (same_point or math.isclose(_threshold(then), _threshold(own))):
        decided = _reading(Decisions, OneClass, Zone) - OF_TRUTH
        reasons |= dict.fromkeys(decided, "the two reports do not decide at the same threshold")
    if not reweights_alike(report, now):
        reasons |= dict.fromkeys(CATALOGUE.keys() - WITHIN_CLASSES, REWEIGHTED)

    def kept(metrics: Metrics) -> Metrics:
        return {key: undefined(reasons[key]) if key in reasons else each for key, each in metrics.items()}

    per_class = {label: kept(metrics) for label, metrics in then.per_class.items()}
    slices = [replace(each, metrics=kept(each.metrics)) for each in then.slices]
    return replace(then, metrics=kept(then.metrics), per_class=per_class, slices=slices)


def _reading(*bases: type) -> set[str]:
    return {key for key, measure in CATALOGUE.items() if issubclass(measure.compute.reads, bases)}


def _threshold(model: Model) -> float:
    """As a probability where it can be. A model's own decisions stand for even odds."""
    if model.threshold is None:
        return 0.5
    return sigmoid(np.array([model.threshold])).item() if model.score_type == "logit" else model.threshold


def stored_bins(model: Model, rows: Rows, spec: ModelSpec) -> ScoreBins | None:
    """Format 1 holds no deciles with their shares, but exact counts at cuts that lie near them."""
    if table := model.threshold_table:
        passed = np.add(table.fn, table.tn)
        below = passed / (passed + np.add(table.tp, table.fp))
        return stability.near_deciles(spec.cuts(np.array(table.thresholds)), below, rows.effective)
    if model.top_label is None:
        return None
    histogram = model.top_label.histogram
    up_to = np.cumsum(np.add(histogram.positives, histogram.negatives))
    return stability.near_deciles(np.array(histogram.edges[1:]), up_to / up_to[-1], rows.effective)
