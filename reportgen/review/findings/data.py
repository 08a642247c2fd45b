"""Rules about the rows themselves."""

from reportgen.formatting import amount, counted, named, percent, series
from reportgen.review import cutoffs, sentences
from reportgen.review.evidence import Evidence
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised


def few_examples(evidence: Evidence) -> Outcome:
    sample = evidence.sample
    if sample.has_one_class:
        return raised(
            f"Every row is of class {named(sample.commonest)}, so most measures are undefined. Check "
            "whether the "
            "rows were filtered by their outcome.",
            serious=True,
        )
    sizes, unit = {label: round(size) for label, size in sample.effective.items()}, sample.unit
    smallest = min(sizes, key=sizes.__getitem__)
    small = sum(size < cutoffs.FEW for size in sizes.values())
    more = "labelled rows" if sample.rows.clusters is None else "clusters"
    advice = f"Go by the intervals, and gather more {more} before deciding."
    if sample.rows.clusters is not None and sample.is_too_small:
        advice = "That is too few clusters to say anything: gather more before deciding."
    if small:
        others = (
            f", and {counted(small - 1, 'other class has', 'other classes have')} fewer than {cutoffs.FEW}"
        )
        size = f"only {counted(sizes[smallest], unit)}" if sizes[smallest] else "no true rows"
        text = f"Class {named(smallest)} has {size}{others if small > 1 else ''}. {advice}"
        return raised(text, serious=sample.is_too_small)
    if round(sample.rows.effective) < cutoffs.FEW_IN_ALL:
        return raised(f"There are only {counted(round(sample.rows.effective), unit)}. {advice}")
    return passed(f"The smallest class, {named(smallest)}, has {counted(sizes[smallest], unit)}.")


def imbalanced_classes(evidence: Evidence) -> Outcome:
    sample = evidence.sample
    if sample.has_one_class:
        return not_applicable("Only one class occurs.")
    least, most = percent(sample.shares[sample.rarest]), percent(sample.shares[sample.commonest])
    if not sample.is_imbalanced:
        return passed(f"Classes hold from {least} to {most} of the rows.")
    instead = "the per-class and macro measures"
    if sample.is_binary:
        instead = "precision and recall" if sample.rarest == sample.positive else "specificity and NPV"
    return raised(
        f"{named(sample.rarest)} is {least} of the rows and {named(sample.commonest)} {most}, so accuracy "
        f"flatters. Go by {instead}."
    )


def rows_left_out(evidence: Evidence) -> Outcome:
    rows, loss = evidence.sample.rows, evidence.loss
    lost, told = rows.read - rows.used, [sentences.of_loss(loss)] if loss else []
    if lost:
        causes = series([f"{cause}: {amount(size)}" for cause, size in rows.left_out.items() if size])
        told.append(
            f"{amount(lost)} of {counted(rows.read, 'row')} ({percent(lost / rows.read)}) could not "
            f"be used ({causes})."
        )
    if rows.unmatched_labels:
        told.append(f"{counted(rows.unmatched_labels, 'row')} of the labels file had no prediction.")
    if not told:
        return passed("Every row that was read was used.")
    if evidence.sample.is_selected and loss is None:
        return passed(f"It is not the model that left rows out. {' '.join(told)}")
    share = (lost + rows.unmatched_labels) / (rows.read + rows.unmatched_labels)
    return raised(
        " ".join([*told, "Find out why: if they are the hard cases, the results flatter the model."]),
        serious=loss is not None or share >= cutoffs.MANY_LEFT_OUT,
    )


def unanswered(evidence: Evidence) -> Outcome:
    if evidence.record.decided_by != "column":
        return not_applicable("It needs a column of predicted classes.")
    coverage = evidence.model.coverage
    if coverage is None or not coverage.counted_wrong.any():
        return passed("Every row that is judged has a predicted class on the list.")
    share = percent(float(coverage.counted_wrong.sum() / coverage.total.sum()))
    how = "as the wrong one of the two classes" if evidence.sample.is_binary else "as wrong"
    return raised(f"On {share} of the rows the predicted class is missing or off the list. They count {how}.")


def duplicate_ids(evidence: Evidence) -> Outcome:
    rows = evidence.sample.rows
    if rows.clusters is not None:
        return passed(
            f"The rows fall into {counted(rows.clusters, 'cluster')}, and intervals and tests allow for that."
        )
    if rows.repeated_ids is None:
        return not_applicable("No id column was given.")
    if not rows.repeated_ids:
        return passed("Every row has an id of its own.")
    return raised(
        f"{counted(rows.repeated_ids, 'row repeats', 'rows repeat')} an earlier id, yet the rows are "
        "taken as "
        "independent. Unless they are, the intervals are too narrow."
    )
