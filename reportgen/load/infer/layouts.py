"""Refuse two layouts that would pass for a plain table: a confusion table, and scores in order of rank."""

import re
from collections.abc import Sequence

from reportgen.errors import InputError, quoted
from reportgen.load import names
from reportgen.load.infer.candidates import Candidate
from reportgen.load.infer.probe import Probe
from reportgen.load.infer.roles import Roles
from reportgen.settings import Settings

COUNTS = ("n", "freq", "frequency", "count", "counts")
RANKED_CLASS = re.compile(r"(top_?)?(index|idx|label|class|pred)[_.]?[0-9]+")


def check_layout(probe: Probe, roles: Roles, models: Sequence[Candidate], settings: Settings) -> None:
    if not settings.first_rules:
        for model in models:
            _check_no_counts(probe, roles, model)
            _check_not_ranked(probe, roles, model)


def _check_no_counts(probe: Probe, roles: Roles, model: Candidate) -> None:
    counts = [column for column in roles.spare.customary(COUNTS) if (column.largest_whole or 0) > 1]
    if roles.amounts or model.scores or not (counts and model.prediction):
        return
    if all(set(beside.values()) == {1} for beside in probe.joint(roles.truth, model.prediction).values()):
        raise InputError(
            f"{probe.source.name} has each pair of classes once, as a confusion table does, and "
            f"{quoted(counts[0].name)} seems to say how often it occurred. Name it with --count.",
            suggestion={"count": counts[0].name},
        )


def _check_not_ranked(probe: Probe, roles: Roles, model: Candidate) -> None:
    ranked = [column for column in roles.spare.columns if RANKED_CLASS.fullmatch(names.fold(column.name))]
    if len(ranked) != len(model.scores) or len(ranked) < 2:
        return
    best, second = (probe.extent((column,)) for column in model.scores[:2])
    if best and second and best.low >= 1 / len(ranked) - 0.01 and second.high <= 0.5:
        raise InputError(
            f"{probe.source.name}: the scores {quoted(model.name)} stand in order of rank, and "
            f"{quoted(ranked[0].name)} seems to name the best class. Give that as --pred, with its score and "
            "--score-type confidence.",
            suggestion={
                "pred": (ranked[0].name,),
                "score": (model.scores[0].name,),
                "score_type": "confidence",
            },
        )
