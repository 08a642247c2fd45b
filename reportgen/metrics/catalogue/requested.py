"""Measures that need --prevalence, costs or --equivocal."""

from math import inf

from reportgen.metrics.measure import Direction, Measure

MEASURES = (
    Measure(
        key="ppv_at_prevalence",
        title="Precision at the stated prevalence",
        formula="recall·p / (recall·p + FPR·(1 − p))",
        meaning="How often a flag would be right where positives are as common as stated.",
    ),
    Measure(
        key="npv_at_prevalence",
        title="NPV at the stated prevalence",
        formula="specificity·(1 − p) / (specificity·(1 − p) + FNR·p)",
        meaning="How often clearing a row would be right where positives are as common as stated.",
    ),
    Measure(
        key="total_cost",
        title="Total cost",
        formula="Σ cell × its cost",
        range=(-inf, inf),
        direction=Direction.LOWER,
        unit="amount",
        meaning="What the decisions on these rows cost in all; below 0 it is a gain.",
    ),
    Measure(
        key="expected_cost",
        title="Cost per row",
        formula="total cost / all",
        range=(-inf, inf),
        direction=Direction.LOWER,
        meaning="What a decision costs on average; below 0 it is a gain.",
    ),
    Measure(
        key="pcf",
        title="Probability cost (PCF)",
        formula="p·C_FN / (p·C_FN + (1 − p)·C_FP)",
        direction=Direction.NONE,
        meaning="The share of all possible loss that lies in missing positives.",
    ),
    Measure(
        key="nec",
        title="Normalised expected cost",
        formula="FNR·PCF + FPR·(1 − PCF)",
        direction=Direction.LOWER,
        meaning="Cost on a scale from 0, always right, to 1, always wrong.",
    ),
    Measure(
        key="reportable_rate",
        title="Reportable rate",
        formula="rows outside the equivocal zone / all",
        meaning="The share of rows on which the model is sure enough to decide.",
    ),
    Measure(
        key="reportable_accuracy",
        title="Reportable accuracy",
        formula="accuracy outside the equivocal zone",
        meaning="The accuracy on the rows that are decided.",
    ),
)
