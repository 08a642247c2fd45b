"""Define the colours, dashes and dot shapes of the figures.

The colours are Okabe and Ito's, which colour-blind readers can tell apart. Two of like
lightness never share a dash, and dots differ in shape, so that they survive a grey printer.
"""

from dataclasses import dataclass, replace
from typing import Literal

Dash = Literal["solid", "dashed", "dotted"]
Shape = Literal["circle", "square", "diamond", "ring"]


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: Dash = "solid"
    width: float = 1.4
    shape: Shape = "circle"
    """Of its dots."""


INK = Pen("#1b2430")
BLUE = Pen("#0072b2")
ORANGE = Pen("#d55e00", "dashed", shape="square")
GREY = Pen("#7b8794", width=0.9)
REFERENCE = Pen("#7b8794", "dashed", 0.7)
SECOND_REFERENCE = Pen("#1b2430", "dotted", 0.8)
BACKGROUND = Pen("#c3cad2", width=0.6)
ALARM = Pen("#1b2430", shape="ring")
GRID = Pen("#e4e8ec", width=0.5)
MACRO = Pen("#1b2430", width=2)
MICRO = Pen("#1b2430", "dotted", 1.4)

SERIES = (
    BLUE,
    ORANGE,
    Pen("#009e73", "dotted", 1.6, "diamond"),
    Pen("#e69f00", shape="ring"),
    Pen("#56b4e9", "dashed"),
    Pen("#cc79a7", "dotted", 2.2),
    Pen("#1b2430", "dashed"),
)
DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")


def series_pen(index: int) -> Pen:
    """Once the colours run out they come round again with another dash."""
    lap, place = divmod(index, len(SERIES))
    pen = SERIES[place]
    return replace(pen, dash=DASHES[(DASHES.index(pen.dash) + lap) % len(DASHES)])
