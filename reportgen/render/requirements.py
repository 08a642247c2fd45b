"""Word the requirements and their verdict, alike for every page and the terminal."""

from reportgen.evaluation import Evaluation, Requirement
from reportgen.formatting import named, number
from reportgen.render.parts import Entry


def close_calls(evaluation: Evaluation) -> int:
    """The requirements that are met, but that another sample could fail."""
    return sum(each.passed and each.close for each in evaluation.requirements)


def verdict(evaluation: Evaluation) -> str:
    total, close = len(evaluation.requirements), close_calls(evaluation)
    failed = sum(not requirement.passed for requirement in evaluation.requirements)
    if not total:
        return ""
    if total == 1:
        met = "Met, but too close to call" if close else "The requirement is met"
        return "The requirement is not met" if failed else met
    if failed:
        return f"{failed} of {total} requirements {'is' if failed == 1 else 'are'} not met"
    met = "Both requirements are met" if total == 2 else f"All {total} requirements are met"
    return f"{met}, {close} too close to call" if close else met


def outcome(requirement: Requirement) -> Entry:
    if not requirement.passed:
        return Entry("Not met", tone="bad")
    return Entry("Met", tone="close" if requirement.close else "good")


def requirement_value(requirement: Requirement) -> str:
    if requirement.value is None:
        return f"undefined ({requirement.reason})" if requirement.reason else "undefined"
    return number(requirement.value, 4)


def requirement_interval(requirement: Requirement) -> str:
    if requirement.low is None or requirement.high is None:
        return ""
    return f"{number(requirement.low, 4)} to {number(requirement.high, 4)}"


def value_with_interval(requirement: Requirement) -> str:
    value, bounds = requirement_value(requirement), requirement_interval(requirement)
    return f"{value} ({bounds})" if bounds else value


def remarks(requirement: Requirement) -> list[str]:
    """Clauses to follow the value."""
    clauses = [
        "too close to call" if requirement.close else None,
        requirement.note,
        "implied, because rows left unscored could flatter a model" if requirement.implied else None,
    ]
    return [clause for clause in clauses if clause]


def whose(evaluation: Evaluation, requirement: Requirement, most: int = 200) -> str:
    return f" for {named(requirement.model, most)}" if len(evaluation.models) > 1 else ""
