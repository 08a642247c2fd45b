"""The questions that a review starts from. Green is a claim, and needs evidence; red needs a size too."""

from typing import NamedTuple

from reportgen.evaluation import Tone


class Reply(NamedTuple):
    verdict: str
    text: str
    tone: Tone = "neutral"


ONE_CLASS = Reply("Cannot tell", "Only one class occurs in these rows.")
