"""Say how each model's threshold was chosen, and on which rows."""

from reportgen.evaluation import Evaluation, Model
from reportgen.formatting import amount, named
from reportgen.model_options import ThresholdRule, parse_threshold, threshold_text
from reportgen.plots.common import candidate_first

MOST_ON_PAGE_ONE = 2


def flagged_scores(model: Model) -> str:
    assert model.threshold is not None
    return f"{threshold_text(model.threshold)} or {'less' if model.is_reversed else 'more'}"


def _aim(text: str) -> str:
    rule = parse_threshold(text)
    assert isinstance(rule, ThresholdRule)
    share = f"{100 * (rule.target or 0):.10g}%"
    return {
        "fpr": f"for a false-positive rate of at most {share}",
        "recall": f"for a recall of at least {share}",
        "precision": f"for a precision of at least {share}",
        "flagged": f"to flag at most {share} of the rows",
        "top": f"to flag at most {amount(rule.target or 0)} of the rows",
        "cost": "for the lowest cost",
        "f1": "for the best F1",
        "youden": "for the best Youden’s J",
    }[rule.kind]


def choosing(
    evaluation: Evaluation, longest_name: int = 40, most: int | None = MOST_ON_PAGE_ONE
) -> list[str]:
    """A sentence for each rule, with the thresholds of the candidate and the baseline first."""
    by_choice: dict[tuple[str, str | None], list[str]] = {}
    for model in candidate_first(evaluation)[:most]:
        if model.chosen is not None:
            whose = f" for {named(model.name, longest_name)}" if evaluation.models[1:] else ""
            by_choice.setdefault((model.chosen.rule, model.chosen.sample), []).append(
                flagged_scores(model) + whose
            )
    sentences = []
    for (rule, sample), cuts in by_choice.items():
        subject = f"thresholds ({'; '.join(cuts)}) were" if cuts[1:] else f"threshold ({cuts[0]}) was"
        sentences.append(
            f"The {subject} chosen {_aim(rule)} on these same rows, which the intervals and tests allow for."
            if sample is None
            else f"The {subject} chosen on the sample {named(sample, longest_name)}, {_aim(rule)} there."
        )
    return sentences
