"""Build confusion matrices and heat maps, which the page shows as shaded tables."""

from dataclasses import dataclass

from reportgen.evaluation import Cell, ClassMeans, Evaluation, Model
from reportgen.formatting import amount, named, percent
from reportgen.plots.common import of_model, reweighted_note, value_of

MOST_CLASSES = 20
MOST_CLASSES_WITH_SHARES = 6
OUTCOMES = {
    (True, True): ("Found", "TP"),
    (False, True): ("Missed", "FN"),
    (True, False): ("False alarms", "FP"),
    (False, False): ("Cleared", "TN"),
}
"""By whether a row is predicted positive, and whether it truly is."""


@dataclass(frozen=True)
class Square:
    text: str
    note: str
    share: float
    """From 0 to 1: how deep the shade is."""
    on_diagonal: bool
    outcome: str = ""
    """What this cell is called, where there are two classes."""


@dataclass(frozen=True)
class Matrix:
    title: str
    caption: str
    rows_title: str
    columns_title: str
    classes: list[str]
    squares: list[list[Square]]
    elsewhere: list[Square] | None = None
    """Where classes are left out: a last row, of the rows predicted as any of those."""
    unanswered: list[Square] | None = None
    """Where there are any: a row of the rows that got no answer."""


def shown_classes(evaluation: Evaluation, model: Model) -> list[str]:
    """Every class; where they are too many, the featured ones or else those with the lowest recall."""
    if evaluation.task == "binary":
        return sorted(evaluation.classes, key=lambda label: label != evaluation.positive)
    if len(evaluation.classes) <= MOST_CLASSES:
        return evaluation.classes
    recalls = {label: value_of(metrics, "recall") for label, metrics in model.per_class.items()}
    known = {label: recall for label, recall in recalls.items() if recall is not None}
    return (model.featured_classes or sorted(known, key=known.__getitem__))[:MOST_CLASSES]


def commonest_errors(model: Model) -> list[Cell]:
    errors = [cell for cell in model.confusion if cell.predicted != cell.truth]
    return sorted(errors, key=lambda cell: -cell.count)


def confusion_matrix(evaluation: Evaluation, model: Model) -> Matrix:
    classes = shown_classes(evaluation, model)
    counts = {(cell.predicted, cell.truth): cell.count for cell in model.confusion}
    roomy = len(classes) <= MOST_CLASSES_WITH_SHARES
    longest = max(len(amount(count)) for count in (*counts.values(), *model.unanswered.values()))
    as_shares = longest * len(classes) > 90

    def square(predicted: str | None, truth: str, count: float) -> Square:
        size = evaluation.class_counts.get(truth, 0)
        share = count / size if size else 0
        text = percent(share, 0) if as_shares else amount(count)
        note = percent(share) if roomy and size and not as_shares else ""
        name, letters = OUTCOMES[predicted == evaluation.positive, truth == evaluation.positive]
        outcome = f"{name} ({letters})" if evaluation.task == "binary" else ""
        return Square(text if count or roomy else "", note, share, predicted == truth, outcome)

    caption = model.captions.get("confusion", "Right decisions lie on the diagonal.")
    caption += (
        f" {'Shades and percentages are' if roomy or as_shares else 'Shades are'} shares of the true class."
    )
    squares = [[square(row, truth, counts.get((row, truth), 0)) for truth in classes] for row in classes]
    elsewhere = None
    if len(classes) < len(evaluation.classes):
        # Without it, the weakest classes would seem to have no errors.
        lost = dict.fromkeys(classes, 0.0)
        for (predicted, truth), count in counts.items():
            if truth in lost and predicted not in lost:
                lost[truth] += count
        elsewhere = [square(None, truth, count) for truth, count in lost.items()]
    unanswered = None
    if model.unanswered:
        unanswered = [square(None, truth, model.unanswered.get(truth, 0)) for truth in classes]
        caption += " No answer counts as wrong."
    caption += reweighted_note(evaluation) + _left_out(evaluation, classes)
    title = of_model("Confusion matrix", evaluation, model)
    return Matrix(title, caption, "Predicted", "True class", classes, squares, elsewhere, unanswered)


def mean_probability_matrix(evaluation: Evaluation, model: Model, means: ClassMeans) -> Matrix:
    """Turned so that truth is in the columns, as in the confusion matrix."""
    classes = means.classes[:MOST_CLASSES]
    places = range(len(classes))

    def square(scored: int, truth: int) -> Square:
        mean = means.values[truth][scored]
        if mean is None:
            return Square("–", "", 0, False)
        return Square(f"{mean:.0%}" if mean >= 0.005 else "", "", mean, scored == truth)

    own = [(mean, classes[i]) for i in places if (mean := means.values[i][i]) is not None]
    caption = "Blank is under 0.5%." + (" A dash is a class without rows." if len(own) < len(classes) else "")
    if own:
        (low, lowest), (high, highest) = min(own), max(own)
        caption = (
            f"The true class gets between {percent(low)} ({named(lowest, 30)}) and {percent(high)} "
            f"({named(highest, 30)}) of the probability on average. {caption}"
        )
    squares = [[square(scored, truth) for truth in places] for scored in places]
    caption += _left_out(evaluation, classes)
    return Matrix(
        of_model("Mean probability by true class", evaluation, model),
        caption,
        "Probability of",
        "True class",
        classes,
        squares,
    )


def _left_out(evaluation: Evaluation, classes: list[str]) -> str:
    if len(classes) >= len(evaluation.classes):
        return ""
    return f" Only the {len(classes)} weakest of {len(evaluation.classes):,} classes are shown."
