"""The result of an evaluation, as report.json stores it and as every page reads it.

Frozen, typed, and bounded in size whatever the number of rows. An amount of rows is a sum of
counts or weights where those were given; `Rows.read`, `Rows.used` and `Slice.rows` are lines of data.
"""

from typing import Literal

import msgspec

from reportgen.model_options import ScoreType
from reportgen.settings import Settings

FORMAT = 2

Amount = int | float
Role = Literal["predictions", "sample", "labels", "costs", "earlier"]
SlicingKind = Literal["group", "band", "date", "fold"]
Status = Literal["raised", "passed", "not_applicable"]
Tone = Literal["good", "bad", "neutral"]
Question = Literal["skill", "calibration", "weakness", "replace"]
Outcome = Literal["better", "worse", "no clear difference", "negligible difference", "not tested"]


class Record(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Estimate(Record, frozen=True):
    """A number with its 95% interval and the method behind it; or null, with the reason."""

    value: float | None
    low: float | None = None
    high: float | None = None
    se: float | None = None
    method: str | None = None
    reason: str | None = None
    """Why the value is undefined. Beside a value: what was left out of it or counted as 0."""


Metrics = dict[str, Estimate]


class Cell(Record, frozen=True):
    predicted: str
    truth: str
    count: Amount


class Curve(Record, frozen=True):
    """Points to join by straight lines, with a band from `low` to `high` where there is one."""

    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None


class Histogram(Record, frozen=True):
    """Rows between neighbouring edges. A bin holds its lower edge; the last holds both.

    For reversed scores it holds its upper edge, as a threshold does.
    """

    edges: list[float]
    positives: list[Amount]
    negatives: list[Amount]


class Decile(Record, frozen=True):
    """A tenth of the rows, from the top score down. `gain` and `cumulative_lift` include those above."""

    lowest_score: float
    """For reversed scores, which are flagged from the bottom up, the highest."""
    rows: float
    positives: float
    rate: float
    lift: float
    cumulative_lift: float
    gain: float


class Ranking(Record, frozen=True):
    roc: Curve
    """Recall against the false-positive rate."""
    precision_recall: Curve
    """Precision against recall."""
    gain: Curve
    """Recall against the share of rows flagged."""
    lift: Curve
    """Lift against the share of rows flagged."""
    deciles: list[Decile] = []


class ScoreBand(Record, frozen=True):
    """Rows with a probability above `lower` and up to `upper`. Empty bands are not listed."""

    lower: float
    upper: float
    rows: Amount
    mean_score: float
    observed: Estimate
    off: bool = False
    """A tested band that is clearly and materially off, alone or as part of a tail."""


class Reliability(Record, frozen=True):
    curve: Curve
    """The isotonic (CORP) fit of the observed rate against the probability, with its band."""
    bands: list[ScoreBand]
    """The ten equal bins of ECE."""
    histogram: Histogram
    """Of the probabilities. For top-label reliability, positives are the rows predicted rightly."""
    tested_bands: list[ScoreBand] = []
    """The bands by which calibration is judged. They follow the rows, and resolve both tails."""


class ScoreView(Record, frozen=True):
    """The figures of one score column: of the positive class, or of one class against the rest."""

    distribution: Histogram
    """On the scale of the thresholds: logits for a lone logit column."""
    ranking: Ranking | None
    """Null unless there are both positive and negative rows."""
    reliability: Reliability | None
    """Null for raw scores."""


class Recalibration(Record, frozen=True):
    """What a correction of the probabilities would give on these rows."""

    method: Literal["platt", "temperature"]
    log_loss: float
    brier: float
    slope: float | None = None
    intercept: float | None = None
    """Platt: the corrected probability is sigmoid(intercept + slope × logit)."""
    temperature: float | None = None
    log_loss_optimism: float | None = None
    brier_optimism: float | None = None
    """Add these to the two losses for what the correction would give on other rows."""
    fitted_on: str | None = None
    """The sample that it was fitted on, which leaves no optimism. Null for these same rows."""


class Chosen(Record, frozen=True):
    """How a threshold was chosen."""

    rule: str
    """As --threshold spells it, such as fpr=0.01."""
    sample: str | None
    """Null for these same rows: the intervals and tests then allow for the choice."""


class CutOff(Record, frozen=True):
    """The result of flagging the rows from one observed score on. The others are passed."""

    threshold: float
    rounded: float
    """The threshold as it is printed: to as many digits, from six up, as flag the same rows."""
    flagged: Amount
    share_passed: float
    rate_among_passed: float | None
    """The share of the passed rows that are positive."""
    recall: float | None
    precision: float | None
    fpr: float | None
    total_cost: float | None = None


class ThresholdTable(Record, frozen=True):
    """Exact results at ascending thresholds, the model's own and the best ones among them."""

    thresholds: list[float]
    tp: list[Amount]
    fp: list[Amount]
    fn: list[Amount]
    tn: list[Amount]
    measures: dict[str, list[float | None]]
    """By catalogue key: recall, specificity, fpr, precision, npv, f1, accuracy, youden_j, mcc,
    detection_prevalence and, with costs, total_cost and expected_cost."""


class BestThreshold(Record, frozen=True):
    """The threshold that is best on these rows by one measure."""

    measure: Literal["youden_j", "f1", "expected_cost"]
    threshold: float | None
    """Null when flagging nothing is best."""
    tp: Amount
    fp: Amount
    fn: Amount
    tn: Amount
    measures: dict[str, float | None]
    """The keys of `ThresholdTable.measures`."""
    cross_fitted: dict[str, float | None] = {}
    """The same measures with the optimism of the choice taken off: what to expect on other rows."""
    rounded: float | None = None
    """As for a cut-off."""

    @property
    def printed(self) -> float | None:
        return self.threshold if self.rounded is None else self.rounded


class Policy(Record, frozen=True):
    """The cost of predicting one class for every row."""

    always: str
    total_cost: float
    expected_cost: float


class Price(Record, frozen=True):
    predicted: str
    truth: str
    cost: float


class Costs(Record, frozen=True):
    prices: list[Price]
    """The cells that cost or gain something."""
    policies: list[Policy]
    """Cheapest first."""


class ClassMeans(Record, frozen=True):
    """`values[i][j]`: the mean probability of `classes[j]` among rows of true class `classes[i]`."""

    classes: list[str]
    values: list[list[float | None]]


class Comparison(Record, frozen=True):
    """`value` is the model's measure less the baseline's, on the same rows."""

    model: str
    baseline: str
    metric: str
    value: float | None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    method: str | None = None
    reason: str | None = None
    outcome: Outcome = "not tested"
    joint_low: float | None = None
    joint_high: float | None = None
    """For the primary measure among several challengers: intervals that all hold at once, at 95%."""


class ClassChange(Record, frozen=True):
    """A challenger's paired differences from the baseline in one class."""

    label: str
    recall: Comparison
    precision: Comparison


class Slice(Record, frozen=True):
    column: str
    value: str
    rows: int
    small: bool
    """Too few rows, or too few of a class, to say much."""
    metrics: Metrics
    worse_on: list[str] = []
    """Where it is clearly and materially weak: ranked worse than the other slices, or miscalibrated."""
    events: Amount | None = None
    """Two classes: its truly positive rows."""
    miscalibrated_on: list[str] = []
    """The measures of calibration that are clearly and materially off here, even if so everywhere."""
    ratios: Metrics = {}
    """Each rate of the decisions over that of the column's largest slice, which itself has none."""
    disparate_on: list[str] = []
    """The ratios that are clearly and materially other than 1."""
    against_baseline: list[Comparison] = []
    """A challenger's paired differences within this slice."""


class SlicedBy(Record, frozen=True):
    column: str
    kind: SlicingKind
    rest: list[str] = []
    """Its slices that are no single group, band, period or fold: missing or pooled rows."""


class FoldSpread(Record, frozen=True):
    """One measure over the folds in which it is defined, each counting once."""

    column: str
    metric: str
    folds: int
    mean: float
    sd: float
    lowest: float
    highest: float


class SliceGap(Record, frozen=True):
    """The spread of one measure across a column's slices that are not small."""

    column: str
    metric: str
    gap: float
    lowest: str
    highest: str


class Binning(Record, frozen=True):
    """How an engine grouped the scores when they were too many to count one by one."""

    method: str
    bins: int
    auc_error_bound: float


class ScoreBins(Record, frozen=True):
    """The share of the rows up to and including each edge from the one before, and last those above."""

    edges: list[float]
    """On the scale that the scores came in. Among more classes, of the top probability."""
    shares: list[float]
    rows: float
    """Effective, with the rows taken as independent."""


class Shift(Record, frozen=True):
    """The bands of `psi`: the reference's shares, the judged sample's, and each band's part of the sum."""

    reference: str
    """The name of one of the `samples`."""
    edges: list[float]
    expected: list[float]
    actual: list[float]
    terms: list[float]
    p_value: float


class SampleModel(Record, frozen=True):
    name: str
    metrics: Metrics
    """What an earlier report measured under other settings is null here, with the reason."""
    known_as: str | None = None
    """The earlier report's model that stands in, where it had none of this name."""
    roc: Curve | None = None
    reliability: Curve | None = None
    differences: list[Comparison] = []
    """The judged sample's measures less these, unpaired. `baseline` is this sample."""


class Sample(Record, frozen=True):
    """The judged rows, another sample or an earlier report."""

    name: str
    judged: bool
    rows: int
    models: list[SampleModel]
    class_counts: dict[str, Amount]
    training: bool = False
    balance_differs: bool = False
    """Its class shares are clearly not those of the judged sample."""
    created: str | None = None
    fingerprint: str | None = None
    source: str | None = None
    """Of an earlier report: when it was made, its fingerprint, and its file or folder. Null for a sample."""
    reason: str | None = None
    """Why an earlier report was set aside, and has no models."""


class Model(Record, frozen=True):
    name: str
    score_type: ScoreType | None
    """What the scores were given as; null for labels alone. A binary confidence has become P(positive)."""
    decided_by: Literal["threshold", "top_score", "column"] | None
    """Null for raw scores without a threshold: there are then no decisions."""
    threshold: float | None
    """Null unless the threshold decides. Scores of this or more are positive; reversed ones, this or less."""
    confusion: list[Cell]
    metrics: Metrics
    per_class: dict[str, Metrics] = {}
    unanswered: dict[str, Amount] = {}
    """More than two classes: by true class, the rows without an answer. They are wrong, and in no cell."""
    against_guessing: Comparison | None = None
    """Cost, or net benefit at a stated threshold, against the best fixed decision, which is `baseline`."""
    captions: dict[Literal["reliability", "class_reliability", "confusion"], str] = {}
    """What the review makes of these figures, in the words of its findings."""
    slices: list[Slice] = []
    slice_gaps: list[SliceGap] = []
    fold_spreads: list[FoldSpread] = []
    disagreement: float | None = None
    """The share of rows on which the prediction column differs from what the scores would decide."""
    distinct_scores: int | None = None
    """Null when there are more than a thousand."""
    recalibration: Recalibration | None = None
    equivocal_curve: Curve | None = None
    """Accuracy against the share of rows decided, as the equivocal zone widens."""
    binning: Binning | None = None
    deciles: ScoreBins | None = None
    """What a later report needs for its `psi` against this one."""
    shift: Shift | None = None

    # Two classes
    chosen: Chosen | None = None
    """Null unless a rule chose the threshold."""
    view: ScoreView | None = None
    cut_offs: list[CutOff] = []
    """From the top 0.1% of the rows down."""
    threshold_table: ThresholdTable | None = None
    best_thresholds: list[BestThreshold] = []
    cost_curve: Curve | None = None
    """The lowest NEC that any threshold reaches, against PCF."""
    cost_line: Curve | None = None
    """The NEC of the model's own decisions, against PCF."""
    decision_curves: dict[Literal["model", "flag_all"], Curve] = {}
    """Net benefit against the threshold probability."""
    prevalence_curves: dict[Literal["ppv", "npv"], Curve] = {}

    # More classes
    featured_classes: list[str] = []
    """The classes that figures show: all of them, or the worst where there are many."""
    class_views: dict[str, ScoreView] = {}
    """For the featured classes."""
    averaged_rankings: dict[Literal["macro", "micro"], Ranking] = {}
    top_label: Reliability | None = None
    top_label_metrics: Metrics = {}
    """Binary calibration measures of the top probability against being right."""
    class_means: ClassMeans | None = None
    class_changes: list[ClassChange] = []
    """Of a challenger, from the greatest loss of recall to the greatest gain; among many, only those ends."""
    averages_text: str | None = None
    """Why macro and micro differ for this model, in words."""

    @property
    def is_reversed(self) -> bool:
        return self.score_type == "reversed"


class Finding(Record, frozen=True):
    rule: str
    status: Status
    text: str
    title: str = ""
    serious: bool = False
    """Raised, and of a kind that should stop an approval until it is answered."""
    models: list[str] = []
    """Those that it is raised for."""


class Answer(Record, frozen=True, kw_only=True):
    """One of the questions that a review starts from, answered in a word and a sentence."""

    key: Question
    model: str
    question: str
    verdict: str
    tone: Tone
    text: str


class Headline(Record, frozen=True):
    metric: str
    baseline: float | None
    """What a model without skill would score."""


class Requirement(Record, frozen=True):
    text: str
    model: str
    value: float | None
    passed: bool
    reason: str | None = None
    """Why the value is undefined."""
    low: float | None = None
    high: float | None = None
    """The 95% interval of the measure."""
    close: bool = False
    """Too close to call: the requirement is on the value, and its limit lies inside the interval."""
    implied: bool = False
    """Added by reportgen, because the model left rows unscored."""
    note: str | None = None
    """What else the reader needs, such as the worst class, or what a perfect model would score."""


class Rows(Record, frozen=True):
    read: int
    used: int
    left_out: dict[str, int] = {}
    """By cause, such as "no true class"."""
    unmatched_labels: int = 0
    """Rows of the labels file that had no prediction. They are not among the rows read."""
    repeated_ids: int | None = None
    """Used rows whose id an earlier row has; null without an id column."""
    total: Amount = 0
    """The sum of counts or weights; without either, the rows used."""
    effective: float = 0
    """The effective sample size."""
    clusters: int | None = None
    """Null where the rows are taken as independent."""
    sample_prevalence: float | None = None
    """Where the classes were reweighted to a stated prevalence: the share of positives before that."""


class Input(Record, frozen=True):
    name: str
    """A file's path from the folder of the inputs."""
    role: Role
    size: int | None
    """In bytes; null unless it is a file."""
    sha256: str
    hashed: Literal["bytes", "content", "counts"] = "bytes"
    """What the hash covers: a file's bytes, the values used of in-memory data, or an engine's counts."""
    part: str | None = None
    """The model or the sample that it holds, where each has files of its own."""


class Provenance(Record, frozen=True):
    created: str
    """In UTC, as 2027-01-31T09:30:00Z."""
    fingerprint: str
    inputs: list[Input]
    settings: Settings
    """As resolved: what was inferred is filled in, and paths are reduced to file names."""
    command: str | None
    """Repeats the run from the folder of the inputs; null for in-memory data."""
    versions: dict[str, str]
    defaulted: list[str] = []
    """Settings that hold their default although stating it would mean more: only `threshold` so far."""


class Evaluation(Record, frozen=True):
    format: int
    task: Literal["binary", "multiclass"]
    classes: list[str]
    positive: str | None
    rows: Rows
    class_counts: dict[str, Amount]
    class_effective: dict[str, float]
    """The effective number of rows in each true class."""
    reading: list[str]
    """What was taken as truth, score, prediction and positive class, a sentence each."""
    models: list[Model]
    comparisons: list[Comparison]
    costs: Costs | None
    requirements: list[Requirement]
    headlines: list[Headline]
    answers: list[Answer]
    """The candidate's first."""
    findings: list[Finding]
    """Raised ones first, weightiest first."""
    provenance: Provenance
    candidate: str
    """The name of the model that page one is about."""
    primary: str | None = None
    """The key of the measure that decides between models."""
    names: dict[str, str] = {}
    """What the pages and the sentences call each class, where --names gave that."""
    rare_event: bool = False
    sliced_by: list[SlicedBy] = []
    samples: list[Sample] = []
    """Earlier reports, oldest first, then the samples. Empty for one table without a name."""

    @property
    def metrics(self) -> Metrics:
        """The first model's measures."""
        return self.models[0].metrics

    @property
    def passed(self) -> bool:
        """Whether every requirement is met."""
        return all(requirement.passed for requirement in self.requirements)
