"""Tell the reader what is approximate when an engine counted the scores in bins."""

from decimal import ROUND_UP, Context

from reportgen.evaluation import Evaluation, Model
from reportgen.formatting import amount, named
from reportgen.render.parts import Paragraph


def binning_notes(evaluation: Evaluation) -> list[Paragraph]:
    binned = [(model, model.binning) for model in evaluation.models if model.binning]
    if not binned:
        return []
    counts = [
        f"The scores{f' of {named(model.name)}' if evaluation.models[1:] else ''} were counted in "
        f"{amount(binning.bins)} bins, which moves ROC AUC by at most {_bound(binning.auc_error_bound)}."
        for model, binning in binned
    ]
    method = f"The bins: {binned[0][1].method}."
    effect = (
        "The confusion matrix at the chosen threshold is exact. Curves, and results at any other "
        "threshold, are approximate."
    )
    return [Paragraph(" ".join([*counts, effect, method]))]


def binning_clause(evaluation: Evaluation) -> str:
    """For page one."""
    bounds = [model.binning.auc_error_bound for model in evaluation.models if model.binning]
    return f" Scores were binned, which moves ROC AUC by at most {_bound(max(bounds))}." if bounds else ""


def threshold_caveat(model: Model) -> str:
    if model.binning is None:
        return ""
    return " The scores were binned, so results away from the evaluated threshold are approximate."


def _bound(value: float) -> str:
    """Rounded up, so that it is still a bound."""
    return f"{Context(prec=2, rounding=ROUND_UP).create_decimal(repr(value)).normalize():f}"
