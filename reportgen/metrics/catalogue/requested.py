"""Measures that need --prevalence, costs or --equivocal."""

from functools import partial
from math import inf

from reportgen.metrics import costs, equivocal, rates
from reportgen.metrics.decisions import BinaryDecisions, Decisions, OfMatrix
from reportgen.metrics.equivocal import Zone
from reportgen.metrics.measure import AnyMeasure, Direction, Measure, Of

MEASURES: tuple[AnyMeasure, ...] = (
    Measure(
        key="ppv_at_prevalence",
        title="Precision at the stated prevalence",
        formula="recall·p / (recall·p + FPR·(1 − p))",
        meaning="How often a flag would be right where positives are as common as stated.",
        compute=OfMatrix(BinaryDecisions, partial(costs.at_stated_prevalence, rate=rates.PRECISION)),
        no_skill=lambda basis: basis.prevalence,
    ),
    Measure(
        key="npv_at_prevalence",
        title="NPV at the stated prevalence",
        formula="specificity·(1 − p) / (specificity·(1 − p) + FNR·p)",
        meaning="How often clearing a row would be right where positives are as common as stated.",
        compute=OfMatrix(BinaryDecisions, partial(costs.at_stated_prevalence, rate=rates.NPV)),
        no_skill=lambda basis: 1 - basis.prevalence,
        phrase="NPV at the stated prevalence",
    ),
    Measure(
        key="total_cost",
        title="Total cost",
        formula="Σ cell × its cost",
        range=(-inf, inf),
        direction=Direction.LOWER,
        unit="amount",
        meaning="What the decisions on these rows cost in all; below 0 it is a gain.",
        compute=OfMatrix(Decisions, partial(costs.cost, per_row=False)),
        no_skill=partial(costs.cheapest_guess, per_row=False),
    ),
    Measure(
        key="expected_cost",
        title="Cost per row",
        formula="total cost / all",
        range=(-inf, inf),
        direction=Direction.LOWER,
        meaning="What a decision costs on average; below 0 it is a gain.",
        compute=OfMatrix(Decisions, partial(costs.cost, per_row=True)),
        no_skill=partial(costs.cheapest_guess, per_row=True),
    ),
    Measure(
        key="pcf",
        title="Probability cost (PCF)",
        formula="p·C_FN / (p·C_FN + (1 − p)·C_FP)",
        direction=Direction.NONE,
        meaning="The share of all possible loss that lies in missing positives.",
        compute=Of(BinaryDecisions, costs.pcf),
        no_skill=None,
    ),
    Measure(
        key="nec",
        title="Normalised expected cost",
        formula="FNR·PCF + FPR·(1 − PCF)",
        direction=Direction.LOWER,
        meaning="Cost on a scale from 0, always right, to 1, always wrong.",
        compute=OfMatrix(BinaryDecisions, costs.nec),
        no_skill=costs.nec_of_guessing,
    ),
    Measure(
        key="reportable_rate",
        title="Reportable rate",
        formula="rows outside the equivocal zone / all",
        meaning="The share of rows on which the model is sure enough to decide.",
        compute=Of(Zone, equivocal.reportable_rate, equivocal.reportable_rate_errors, is_proportion=True),
        no_skill=None,
    ),
    Measure(
        key="reportable_accuracy",
        title="Reportable accuracy",
        formula="accuracy outside the equivocal zone",
        meaning="The accuracy on the rows that are decided.",
        compute=Of(
            Zone, equivocal.reportable_accuracy, equivocal.reportable_accuracy_errors, is_proportion=True
        ),
        no_skill=None,
    ),
)
