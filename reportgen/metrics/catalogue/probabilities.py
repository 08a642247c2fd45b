"""Measures of whether the probabilities can be believed."""

from math import inf

from reportgen.metrics.measure import Direction, Measure

MEASURES = (
    Measure(
        key="brier",
        title="Brier score",
        aliases=("brier_score",),
        range=(0, 2),
        direction=Direction.LOWER,
        formula="mean (p − y)²; summed over classes when there are more than two",
        meaning="The mean squared gap between probability and outcome: 0 is perfect.",
    ),
    Measure(
        key="brier_skill",
        title="Brier skill",
        formula="1 − Brier / Brier of always giving the class shares",
        range=(-inf, 1),
        meaning="The share of squared error saved against always giving the class shares.",
    ),
    Measure(
        key="log_loss",
        title="Log loss",
        aliases=("cross_entropy", "logloss"),
        range=(0, inf),
        direction=Direction.LOWER,
        formula="mean −ln(probability of the true class), clipped at float64 epsilon",
        meaning="A penalty for surprise that punishes confident mistakes hardest: 0 is perfect.",
    ),
    Measure(
        key="ece",
        title="Calibration error (ECE)",
        direction=Direction.LOWER,
        formula="mean |observed rate − mean probability| over 10 equal, right-closed bins",
        meaning="The typical gap between a stated probability and how often it comes true.",
    ),
    Measure(
        key="calibration_slope",
        title="Calibration slope",
        range=(-inf, inf),
        direction=Direction.ONE,
        formula="slope of a logistic regression of the outcome on the logit",
        meaning="Below 1 the probabilities are too extreme; above 1, too timid.",
    ),
    Measure(
        key="calibration_intercept",
        title="Calibration intercept",
        range=(-inf, inf),
        direction=Direction.ZERO,
        formula="intercept of that regression with the slope held at 1",
        meaning="Below 0 the probabilities run too high; above 0, too low.",
    ),
    Measure(
        key="observed_expected_ratio",
        title="Observed / expected",
        range=(0, inf),
        direction=Direction.ONE,
        formula="positives / Σ p",
        meaning="The positives that occurred for each one that the model expected.",
    ),
    Measure(
        key="spiegelhalter_z",
        title="Spiegelhalter’s z",
        range=(-inf, inf),
        direction=Direction.ZERO,
        formula="Σ (y − p)(1 − 2p) / √Σ (1 − 2p)² p (1 − p)",
        meaning="A test of calibration: beyond ±1.96, chance is an unlikely cause of the gap.",
    ),
    Measure(
        key="brier_miscalibration",
        title="Brier: miscalibration",
        direction=Direction.LOWER,
        formula="Brier − Brier after isotonic recalibration",
        meaning="The part of the Brier score that recalibration could remove.",
    ),
    Measure(
        key="brier_discrimination",
        title="Brier: discrimination",
        range=(0, 0.25),
        formula="uncertainty − Brier after isotonic recalibration",
        meaning="What telling rows apart takes off the Brier score.",
    ),
    Measure(
        key="brier_uncertainty",
        title="Brier: uncertainty",
        range=(0, 0.25),
        direction=Direction.NONE,
        formula="prevalence × (1 − prevalence)",
        meaning="The Brier score of always giving the prevalence.",
    ),
    Measure(
        key="net_benefit",
        title="Net benefit",
        range=(-inf, 1),
        formula="(TP − FP × t / (1 − t)) / all, at threshold t",
        meaning="True positives per row, less false positives at the price the threshold implies.",
    ),
    Measure(
        key="temperature",
        title="Temperature",
        range=(0, inf),
        direction=Direction.ONE,
        formula="the T that minimises the log loss of softmax(logits / T)",
        meaning="Above 1 the model is overconfident; below 1, underconfident.",
    ),
)
