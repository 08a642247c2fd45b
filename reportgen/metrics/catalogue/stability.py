"""Measures that need another sample or an earlier report."""

from math import inf

from reportgen.metrics import stability
from reportgen.metrics.measure import AnyMeasure, Direction, Measure, Of
from reportgen.metrics.stability import Shifted

MEASURES: tuple[AnyMeasure, ...] = (
    Measure(
        key="psi",
        title="Population stability index",
        formula="Σ (a − e) × ln(a / e) over the reference’s deciles",
        range=(0, inf),
        direction=Direction.LOWER,
        meaning="How far the scores have moved from the reference’s: under 0.1 is little, over 0.25 much.",
        compute=Of(Shifted, stability.psi),
        no_skill=None,
        in_slices=False,
    ),
)
