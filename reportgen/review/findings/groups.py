"""Rules that set slices, or models, against each other."""

from reportgen.evaluation import Comparison, Evaluation, Model, Slice
from reportgen.formatting import counted, named, number, percent, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised


def in_a_sentence(key: str) -> str:
    title = CATALOGUE[key].title.replace("ROC AUC, macro", "macro ROC AUC")
    return title if title.startswith(("ROC", "Brier")) else title[0].lower() + title[1:]


def weak_slices(model: Model) -> list[tuple[Slice, str]]:
    """Each slice that is clearly worse off, with its worst measure; the widest gap first."""

    def gap(each: Slice, key: str) -> float:
        return abs((each.metrics[key].value or 0) - (model.metrics[key].value or 0))

    weak = [
        (each, max(each.worse_on, key=lambda key: gap(each, key))) for each in model.slices if each.worse_on
    ]
    return sorted(weak, key=lambda pair: (pair[0].small, -gap(*pair)))


def slice_clause(model: Model, each: Slice, key: str) -> str:
    own, overall = each.metrics[key].value or 0, model.metrics[key].value or 0
    shown = number if key == "roc_auc" else percent
    return (
        f"{in_a_sentence(key)} is {shown(own)} where {each.column} is {named(each.value)}, against "
        f"{shown(overall)} overall"
    )


def slice_underperforms(evaluation: Evaluation, model: Model) -> Outcome:
    if len(model.slices) < 2:
        return not_applicable("It needs --by with a column of two or more values.")
    weak = weak_slices(model)
    if not weak and all(each.small for each in model.slices):
        return not_applicable("Every slice is too small to show a weakness.")
    if not weak:
        return passed(
            f"None of the {len(model.slices)} slices is clearly and materially worse than the rest."
        )
    shown = [weak[0], *[pair for pair in weak if pair[1] != weak[0][1]][:1]]
    clauses = "; ".join(slice_clause(model, *pair) for pair in shown)
    return raised(
        f"{counted(len(weak), 'slice does', 'slices do')} worse than the rest: {clauses}. Find the "
        "cause before using the model there.",
        serious=True,
    )


def difference_clause(comparisons: list[Comparison], outcome: str) -> str:
    found = [
        f"{in_a_sentence(each.metric)} ({'+' if (each.value or 0) > 0 else ''}{number(each.value or 0)})"
        for each in comparisons
        if each.outcome == outcome
    ]
    return f"{outcome} on {series(found)}" if found else ""


def by_challenger(evaluation: Evaluation) -> dict[str, list[Comparison]]:
    return {
        model.name: [each for each in evaluation.comparisons if each.model == model.name]
        for model in evaluation.models[1:]
    }


def _choice(evaluation: Evaluation) -> str:
    outcomes = {each.outcome for each in evaluation.comparisons}
    if "better" not in outcomes:
        return "Keep the first model."
    if "worse" not in outcomes:
        return "Weigh that gain against the cost of a change."
    return "Choose by the measure that the use depends on."


def models_differ(evaluation: Evaluation) -> Outcome:
    if all(each.outcome == "not tested" for each in evaluation.comparisons):
        return not_applicable("It needs two or more models with a measure that can be tested.")
    baseline = named(evaluation.models[0].name)
    differing = []
    for name, comparisons in by_challenger(evaluation).items():
        clauses = [difference_clause(comparisons, outcome) for outcome in ("better", "worse")]
        if any(clauses):
            differing.append(f"{named(name)} is {' but '.join(filter(None, clauses))}")
    if not differing:
        return passed(f"Against {baseline}, there is no clear difference that matters.")
    if len(differing) > 2:
        differing[2:] = [counted(len(differing) - 2, "more model differs", "more models differ")]
    return raised(f"Against {baseline}, {'; '.join(differing)}. {_choice(evaluation)}")
