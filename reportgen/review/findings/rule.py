"""What a rule answers."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from reportgen.evaluation import Status


class Outcome(NamedTuple):
    status: Status
    text: str
    serious: bool = False
    subjects: frozenset[Hashable] = frozenset()
    """The slices or classes at fault, by which two models' findings under one rule are told apart."""


def raised(text: str, *, serious: bool = False, subjects: Iterable[Hashable] = ()) -> Outcome:
    return Outcome("raised", text, serious, frozenset(subjects))


def passed(text: str) -> Outcome:
    return Outcome("passed", text)


def not_applicable(text: str) -> Outcome:
    return Outcome("not_applicable", text)
