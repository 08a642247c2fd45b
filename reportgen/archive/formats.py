"""What every report of each format holds, and which of its values have been defined anew since.

This is how verification tells what a later release has added from what was deleted from a report.
The lists describe released reports, so they do not follow the catalogue: a new measure, finding or
field needs no entry here.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from reportgen import evaluation as records
from reportgen.evaluation import Evaluation, Metrics, Model
from reportgen.settings import Settings

Names = frozenset[str]


def _names(text: str) -> Names:
    return frozenset(text.split())


@dataclass(frozen=True)
class Redefined:
    """Stored values that today's reportgen works out otherwise, and so cannot compare."""

    what: str
    places: str
    """Patterns for paths in report.json, without the names of models, classes and slices."""
    applies: Callable[[Evaluation, Model], bool] = lambda report, model: True


@dataclass(frozen=True, kw_only=True)
class Format:
    fields: Mapping[type, Names]
    names: Names
    """Its measures, findings and questions."""
    only: Mapping[str, Names]
    """Places that hold fewer of those names than they may today."""
    redefined: tuple[Redefined, ...] = ()

    def has_field(self, record: type, field: str) -> bool:
        return field in self.fields.get(record, ())

    def has_entry(self, place: str, name: str) -> bool:
        return name in self.only.get(place, self.names)


def _weighted(report: Evaluation, model: Model) -> bool:
    return report.provenance.settings.weight is not None


def _unfitted(metrics: Metrics, key: str) -> bool:
    return key in metrics and metrics[key].reason == "the logistic regression does not converge"


_FINDINGS_REDEFINED_SINCE_1 = (
    "accuracy_not_above_baseline",
    "class_never_predicted",
    "slice_underperforms",
    "miscalibrated",
    "models_differ",
    "better_threshold",
    "rows_left_out",
    "duplicate_ids",
)
_REDEFINED_SINCE_1 = (
    Redefined("the answers and the headlines on page one", "answers headlines"),
    Redefined("the measures on which a slice is called worse", "models.slices.worse_on"),
    Redefined("the outcome of each comparison between models", "comparisons.outcome comparisons.reason"),
    Redefined(
        f"the findings {', '.join(_FINDINGS_REDEFINED_SINCE_1)}",
        " ".join(f"findings.{rule}" for rule in _FINDINGS_REDEFINED_SINCE_1),
    ),
    Redefined(
        "the finding too_good, which now looks at slices too",
        "findings.too_good",
        lambda report, model: bool(model.slices),
    ),
    Redefined(
        "the intervals of the calibration slope, intercept and observed/expected ratio under weights",
        " ".join(
            f"*.{key}.{part}"
            for key in ("calibration_slope", "calibration_intercept", "observed_expected_ratio")
            for part in ("low", "high", "se", "method")
        ),
        _weighted,
    ),
    Redefined(
        "macro F1, which two classes did not have",
        "*.f1_macro",
        lambda report, model: report.task == "binary" and "f1_macro" not in model.metrics,
    ),
    Redefined(
        "the calibration of each slice’s top probability, which was not measured",
        "models.slices.metrics.observed_expected_ratio",
        lambda report, model: report.task == "multiclass",
    ),
    Redefined(
        "the paired tests between models, some of which an engine did not give",
        "comparisons.low comparisons.high comparisons.p_value comparisons.method",
        lambda report, model: (
            report.provenance.settings.engine is not None
            and any(each.p_value is None for each in report.comparisons)
        ),
    ),
    Redefined("Spiegelhalter’s z under weights", "*.spiegelhalter_z.*", _weighted),
    Redefined(
        "a calibration slope whose fit did not converge, and its recalibration",
        "models.metrics.calibration_slope models.recalibration requirements.calibration_slope.*",
        lambda report, model: _unfitted(model.metrics, "calibration_slope"),
    ),
    Redefined(
        "a top-label calibration slope whose fit did not converge",
        "models.top_label_metrics.calibration_slope",
        lambda report, model: _unfitted(model.top_label_metrics, "calibration_slope"),
    ),
    Redefined(
        "the count of repeated ids, which needed --id",
        "rows.repeated_ids",
        lambda report, model: report.provenance.settings.id is None and report.rows.repeated_ids is None,
    ),
)

_ONE_CLASS = _names("""
    recall specificity precision npv fpr fnr fdr false_omission_rate f1 f2 fowlkes_mallows g_mean jaccard
    youden_j markedness lr_positive lr_negative diagnostic_odds_ratio prevalence detection_rate
    detection_prevalence prevalence_threshold mcnemar_p_value roc_auc average_precision
    observed_expected_ratio""")
_RANKING = _names("gini partial_auc ks top_decile_lift youden_threshold")
_OF_SLICES = _ONE_CLASS | _names("""
    accuracy error_rate no_information_rate accuracy_p_value kappa kappa_linear kappa_quadratic mcc
    balanced_accuracy brier brier_skill log_loss net_benefit total_cost expected_cost pcf nec
    ppv_at_prevalence npv_at_prevalence precision_macro precision_micro precision_weighted recall_macro
    recall_micro recall_weighted specificity_macro specificity_micro specificity_weighted npv_macro npv_micro
    npv_weighted f1_macro f1_micro f1_weighted jaccard_macro jaccard_micro jaccard_weighted roc_auc_macro
    roc_auc_weighted average_precision_macro average_precision_weighted""")
_CALIBRATION = _names("ece calibration_slope calibration_intercept observed_expected_ratio spiegelhalter_z")
_OF_MODELS = _names("""
    brier_miscalibration brier_discrimination brier_uncertainty temperature roc_auc_micro
    average_precision_micro roc_auc_hand_till top_2_accuracy top_5_accuracy reportable_rate
    reportable_accuracy""")
_FINDINGS = _names("""
    scores_inverted too_good accuracy_not_above_baseline class_never_predicted slice_underperforms
    miscalibrated models_differ few_examples duplicate_ids rows_left_out better_threshold confused_classes
    decision_disagrees_with_score coarse_scores imbalanced_classes""")

_FIELDS_OF_1: dict[type, str] = {
    records.Evaluation: """format task classes positive rows class_counts class_effective reading models
        comparisons costs requirements headlines answers findings provenance""",
    records.Rows: "read used left_out unmatched_labels repeated_ids total effective",
    records.Model: """name score_type decided_by threshold confusion metrics per_class slices slice_gaps
        disagreement distinct_scores recalibration equivocal_curve binning view threshold_table
        best_thresholds cost_curve cost_line decision_curves prevalence_curves featured_classes class_views
        averaged_rankings top_label top_label_metrics class_means averages_text""",
    records.Estimate: "value low high se method reason",
    records.Cell: "predicted truth count",
    records.Curve: "x y low high",
    records.Histogram: "edges positives negatives",
    records.Decile: "lowest_score rows positives rate lift cumulative_lift gain",
    records.Ranking: "roc precision_recall gain lift deciles",
    records.ScoreBand: "lower upper rows mean_score observed",
    records.Reliability: "curve bands histogram",
    records.ScoreView: "distribution ranking reliability",
    records.Recalibration: "method log_loss brier slope intercept temperature",
    records.ThresholdTable: "thresholds tp fp fn tn measures",
    records.BestThreshold: "measure threshold tp fp fn tn measures",
    records.Policy: "always total_cost expected_cost",
    records.Price: "predicted truth cost",
    records.Costs: "prices policies",
    records.ClassMeans: "classes values",
    records.Slice: "column value rows small metrics worse_on",
    records.SliceGap: "column metric gap lowest highest",
    records.Binning: "method bins auc_error_bound",
    records.Comparison: "model baseline metric value low high p_value method reason outcome",
    records.Finding: "rule status text title serious",
    records.Answer: "question verdict tone text",
    records.Headline: "metric baseline",
    records.Requirement: "text model value passed reason",
    records.Provenance: "created fingerprint inputs settings command versions",
    records.Input: "name role size sha256 hashed",
    Settings: """truth score pred positive classes ordered score_type threshold weight count by id labels cost
        costs prevalence equivocal require title meta encoding engine""",
}
_FIELDS_NEW_IN_2: dict[type, str] = {
    records.Evaluation: "candidate primary names rare_event sliced_by samples",
    records.Rows: "clusters sample_prevalence",
    records.Model: """unanswered against_guessing captions fold_spreads class_changes deciles shift chosen
        cut_offs""",
    records.ScoreBins: "edges shares rows",
    records.Shift: "reference edges expected actual terms p_value",
    records.SampleModel: "name metrics known_as roc reliability differences",
    records.Sample: """name judged rows models class_counts training balance_differs created fingerprint
        source reason""",
    records.ScoreBand: "off",
    records.Reliability: "tested_bands",
    records.Recalibration: "log_loss_optimism brier_optimism fitted_on",
    records.Chosen: "rule sample",
    records.CutOff: """threshold rounded flagged share_passed rate_among_passed recall precision fpr
        total_cost""",
    records.BestThreshold: "cross_fitted rounded",
    records.Slice: "events miscalibrated_on ratios disparate_on against_baseline",
    records.Comparison: "joint_low joint_high",
    records.Finding: "models",
    records.Answer: "key model",
    records.Requirement: "low high close implied note",
    records.Provenance: "defaulted",
    records.Input: "part",
    records.SlicedBy: "column kind rest",
    records.FoldSpread: "column metric folds mean sd lowest highest",
    records.ClassChange: "label recall precision",
    Settings: "cluster unanswered primary compare model where pool split sample judge tune_on earlier names",
}
_NAMES_OF_1 = _OF_SLICES | _RANKING | _CALIBRATION | _OF_MODELS | _FINDINGS
_NAMES_NEW_IN_2 = _names("skill calibration weakness replace coverage ece_if_calibrated mean_score")
_NAMES_NEW_IN_2 |= _names("slice_disparity skill_between_slices unanswered")
_NAMES_NEW_IN_2 |= _names("psi overfitted performance_dropped scores_shifted")

FORMATS = {
    1: Format(
        fields={record: _names(fields) for record, fields in _FIELDS_OF_1.items()},
        names=_NAMES_OF_1,
        only={
            "models.per_class": _ONE_CLASS | _RANKING,
            "models.slices.metrics": _OF_SLICES,
            "models.slice_gaps": _names("detection_prevalence recall fpr accuracy"),
            "models.top_label_metrics": _CALIBRATION,
            "comparisons": _names("roc_auc roc_auc_macro accuracy brier log_loss"),
        },
        redefined=_REDEFINED_SINCE_1,
    ),
    2: Format(
        fields={
            record: _names(_FIELDS_OF_1.get(record, "")) | _names(_FIELDS_NEW_IN_2.get(record, ""))
            for record in _FIELDS_OF_1 | _FIELDS_NEW_IN_2
        },
        names=_NAMES_OF_1 | _NAMES_NEW_IN_2,
        only={},
    ),
}
