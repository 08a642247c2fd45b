"""Format a paired difference as table cells."""

from reportgen.evaluation import Comparison
from reportgen.formatting import p_value
from reportgen.render.measures import DASH, interval, shown
from reportgen.render.parts import Column, Entry

TONES = {"better": "good", "worse": "bad"}
DIFFERENCE_COLUMNS = (
    Column("Difference", 11),
    Column("95% interval", 22),
    Column("p", 9),
    Column("Outcome", 34, False),
)


def difference_cells(comparison: Comparison) -> list[Entry]:
    key, value = comparison.metric, comparison.value
    joint = interval(key, comparison.joint_low, comparison.joint_high)
    return [
        Entry(("+" if value is not None and value > 0 else "") + shown(key, value), tone="value"),
        Entry(interval(key, comparison.low, comparison.high) or DASH, joint and f"joint: {joint}", "muted"),
        Entry(DASH if comparison.p_value is None else p_value(comparison.p_value)),
        Entry(
            comparison.outcome.capitalize(),
            comparison.reason or comparison.method or "",
            TONES.get(comparison.outcome, ""),
        ),
    ]
