"""Refuse a table that holds several models' predictions for the same rows as if they were one model's."""

import re

from reportgen.errors import InputError, listing, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.plan import Among, Plan
from reportgen.load.profile import Source

MODEL = re.compile(
    r"\.config|wflow_id|(model|learner|algo(rithm)?|method|estimator|classifier|run|trial|checkpoint)"
    r"(_?(name|id|version|type))?"
)
TUNING = re.compile(
    r"(param_)?(mtry|k|c|cp|cost|sigma|gamma|alpha|lambda|eta|decay|size|degree|penalty|mixture|seed|epoch"
    r"|(n[._]?)?(trees?|rounds|iter|estimators|neighbors|comp)|min_n|(max|tree|interaction)[._]depth"
    r"|learn(ing)?_rate|lr|shrinkage)"
)
VARIANT = re.compile(r"version|variant|clf|arch(itecture)?|prompt|experiment|config|system|llm")
"""These may tell models apart only where an id repeats."""
FEATURES = ("size", "cost", "degree", "seed")
REPEAT = re.compile(r"(?i)(?<![a-z])(fold|rep|repeat|part|shard)[ _.=-]?[0-9]")
FOLDS = re.compile(r"resample|id[0-9]?|(cv_?)?(fold|rep(eat|etition)?|iter(ation)?)s?(_id)?")
MOST_MODELS = 500
MOST_TRIED = 12
SAME_ROWS = 0.9


def check_not_stacked(source: Source, plan: Plan) -> None:
    if plan.problem.settings.pool:
        return
    outputs = [c for model in plan.models for c in (model.scoring.group if model.scoring else ())]
    outputs += [model.predicted.column for model in plan.models if model.predicted]
    used = {plan.truth.column, *plan.amounts, *outputs}
    spare = [c for c in source.columns if c not in used and c.width == 1 and not (c.repeated or c.joined)]
    key = _repeating_id(source, plan, spare)
    for column in _suspects(spare, key)[:MOST_TRIED]:
        (levels,) = source.levels([column], MOST_MODELS)
        if not (levels.complete and len(levels.rows) > 1):
            continue
        largest = sorted(levels.rows, key=lambda cell: -levels.rows[cell])[:2]
        if levels.rows[largest[1]] < SAME_ROWS * levels.rows[largest[0]]:
            continue
        if not (key or MODEL.fullmatch(names.fold(column.name))) and len(set(levels.rows.values())) > 1:
            continue
        parts = [source.only([Among(column, frozenset([cell]))]) for cell in largest]
        if _share_ids(source, parts, plan, key) if key else _share_truth(parts, plan):
            values = levels.commonest_first()
            raise InputError(
                f"{source.name} has several predictions for each row, one for each value of "
                f"{quoted(column.name)} ({listing(values, 5)}). Pooled, they are no model at all. Compare "
                f'them with --model {column.name}, or keep one with --where "{column.name}={values[0]}". If '
                "they are different rows after all, give --pool.",
                suggestion={"model": column.name} if len(values) <= 20 and _alone(spare, key) else None,
            )


def _repeating_id(source: Source, plan: Plan, spare: list[Column]) -> Column | None:
    settings = plan.problem.settings
    wanted = [names.fold(settings.id)] if settings.id else names.ROW_ID
    key = next((c for name in wanted for c in source.columns if names.fold(c.name) == name), None)
    if key is None or plan.repeated_ids:
        return key
    # Only where no clusters were looked for may it repeat unnoticed.
    if settings.cluster != "none" or not (_suspects(spare, key) and source.can_be_ids(key)):
        return None
    repeats = source.repeats(key, plan.gaps, None)
    return key if repeats.lines > repeats.distinct else None


def _suspects(spare: list[Column], key: Column | None) -> list[Column]:
    """Without ids, only a name says enough. Beside caret's row number, any column but a fold may."""
    found = [column for column in spare if MODEL.fullmatch(names.fold(column.name))]
    if key is None:
        numbers = (c for c in spare if c.kind == "number" and not (c.continuous or c.distinct))
        return found + [
            c for c in numbers if TUNING.fullmatch(name := names.fold(c.name)) and name not in FEATURES
        ]
    found += [column for column in spare if VARIANT.fullmatch(names.fold(column.name))]
    from_tuning = names.fold(key.name) in ("rowindex", ".row", "row_ids")
    others = [column for column in spare if column not in (key, *found)]
    return found + [
        column
        for column in others
        if TUNING.fullmatch(names.fold(column.name))
        or (from_tuning and not column.continuous and not FOLDS.fullmatch(names.fold(column.name)))
    ]


def _alone(spare: list[Column], key: Column | None) -> bool:
    """Of two tuning values, either would still leave models pooled."""
    suspects = _suspects(spare, key)
    return len(suspects) == 1 or names.fold(suspects[0].name) == ".config"


def _share_ids(source: Source, parts: list[Source], plan: Plan, key: Column) -> bool:
    ids = source.repeats(key, plan.gaps, None).distinct
    whole = all(part.repeats(key, plan.gaps, None).distinct >= SAME_ROWS * ids for part in parts)
    if not whole:
        return False
    return not source.truth_varies(key, plan.gaps, plan.truth) or _share_truth(parts, plan)


def _share_truth(parts: list[Source], plan: Plan) -> bool:
    truth = plan.truth.column
    first, second = (
        part.totals_by_level(plan.amounts, truth) if plan.amounts else part.levels([truth], 10**6)[0].rows
        for part in parts
    )
    return len(first) > 1 and dict(first) == dict(second)


def check_not_partitioned_by_model(first: str, second: str) -> None:
    for one, other in zip(first.split("/")[:-1], second.split("/")[:-1], strict=False):
        if one != other and "=" in one and MODEL.fullmatch(names.fold(one.partition("=")[0])):
            raise InputError(
                f"The folders {one} and {other} seem to hold two models' predictions. Give each folder to "
                "`reportgen compare`. If they are shards of one table after all, give --pool."
            )


def runs_as_shards(first: str, second: str, *, by_id: str | None) -> InputError:
    """`by_id` is the column on which their truth agrees."""
    are_runs = by_id and not (REPEAT.search(first) and REPEAT.search(second))
    key = {} if names.fold(by_id or "") in names.ROW_ID else {"id": by_id}
    return InputError(
        f"{first} and {second} have the same truth {'id for id' if by_id else 'row for row'}, so they are "
        "likely two models' predictions. Set them side by side with `reportgen compare`. If they are shards "
        "of one table after all, or repeats of one model, give --pool.",
        suggestion={"compare": True, **key} if are_runs else None,
    )
