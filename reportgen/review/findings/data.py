"""Rules about the rows themselves."""

from reportgen.evaluation import Evaluation
from reportgen.formatting import amount, counted, named, percent, series
from reportgen.review.findings.rule import Outcome, classes_seen, not_applicable, passed, raised

FEW_ROWS = 100
FEW_IN_A_CLASS = 30
IMBALANCE = 4
MANY_LEFT_OUT = 0.1


def few_examples(evaluation: Evaluation) -> Outcome:
    if len(seen := classes_seen(evaluation)) == 1:
        return raised(
            f"Every row is of class {named(seen[0])}, so most measures are undefined. Check whether the "
            "rows were filtered by their outcome.",
            serious=True,
        )
    sizes = {label: round(size) for label, size in evaluation.class_effective.items()}
    smallest = min(sizes, key=sizes.__getitem__)
    small = sum(size < FEW_IN_A_CLASS for size in sizes.values())
    row = "row" if evaluation.provenance.settings.weight is None else "effective row"
    advice = "Go by the intervals, and gather more labelled rows before deciding."
    if small:
        others = (
            f", and {counted(small - 1, 'other class has', 'other classes have')} fewer than {FEW_IN_A_CLASS}"
            if small > 1
            else ""
        )
        size = f"only {counted(sizes[smallest], row)}" if sizes[smallest] else "no true rows"
        return raised(
            f"Class {named(smallest)} has {size}{others}. {advice}",
            serious=evaluation.task == "binary" and sizes[smallest] < 10,
        )
    if round(evaluation.rows.effective) < FEW_ROWS:
        return raised(f"There are only {counted(round(evaluation.rows.effective), row)}. {advice}")
    return passed(f"The smallest class, {named(smallest)}, has {counted(sizes[smallest], row)}.")


def imbalanced_classes(evaluation: Evaluation) -> Outcome:
    shares = {label: size / evaluation.rows.total for label, size in evaluation.class_counts.items() if size}
    if len(shares) < 2:
        return not_applicable("Only one class occurs.")
    largest, smallest = max(shares, key=shares.__getitem__), min(shares, key=shares.__getitem__)
    if shares[largest] <= IMBALANCE * shares[smallest] * (1 + 1e-9):
        return passed(
            f"Classes hold from {percent(shares[smallest])} to {percent(shares[largest])} of the rows."
        )
    if evaluation.task != "binary":
        instead = "the per-class and macro measures"
    else:
        instead = "precision and recall" if smallest == evaluation.positive else "specificity and NPV"
    return raised(
        f"{named(smallest)} is {percent(shares[smallest])} of the rows and {named(largest)} "
        f"{percent(shares[largest])}, so accuracy flatters. Go by {instead}."
    )


def rows_left_out(evaluation: Evaluation) -> Outcome:
    rows = evaluation.rows
    lost = rows.read - rows.used
    sentences = []
    if lost:
        causes = series([f"{cause}: {amount(size)}" for cause, size in rows.left_out.items() if size])
        sentences.append(
            f"{amount(lost)} of {counted(rows.read, 'row')} ({percent(lost / rows.read)}) could not be "
            f"used ({causes})."
        )
    if rows.unmatched_labels:
        sentences.append(f"{counted(rows.unmatched_labels, 'row')} of the labels file had no prediction.")
    if not sentences:
        return passed("Every row that was read was used.")
    share = (lost + rows.unmatched_labels) / (rows.read + rows.unmatched_labels)
    return raised(
        " ".join([*sentences, "Find out why: if they are the hard cases, the results flatter the model."]),
        serious=share >= MANY_LEFT_OUT,
    )


def duplicate_ids(evaluation: Evaluation) -> Outcome:
    repeated = evaluation.rows.repeated_ids
    if repeated is None:
        return not_applicable("No id column was given.")
    if not repeated:
        return passed("Every row has an id of its own.")
    return raised(
        f"{counted(repeated, 'row repeats', 'rows repeat')} an earlier id, so the rows are not "
        "independent and the intervals are too narrow. Keep one row for each id, or allow for it."
    )
