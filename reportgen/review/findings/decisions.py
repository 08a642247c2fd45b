"""Rules about the decisions."""

from reportgen.evaluation import BestThreshold, Cell, Evaluation, Model
from reportgen.formatting import counted, named, number, p_clause, percent, score, series
from reportgen.metrics.paired import share_above
from reportgen.review.findings.rule import (
    ALPHA,
    LOW_RECALL,
    Outcome,
    agrees_beyond_chance,
    not_applicable,
    passed,
    pays_off,
    raised,
    ranks_rare_event_at_even_odds,
    ranks_well,
    threshold_misses_rare_event,
    value_of,
)

NO_DECISIONS = not_applicable("There are no decisions: raw scores need --threshold.")
ACCURACY_GAIN = 0.02
YOUDEN_GAIN = 0.15
COST_SAVING = 0.1
CONFUSED_SHARE = 0.2
VERY_RARE_SHARE = 0.1


def accuracy_not_above_baseline(evaluation: Evaluation, model: Model) -> Outcome:
    accuracy, baseline, p_value = (
        value_of(model, key) for key in ("accuracy", "no_information_rate", "accuracy_p_value")
    )
    if accuracy is None or baseline is None or p_value is None:
        return NO_DECISIONS
    if baseline == 1:
        return not_applicable("Only one class occurs.")
    commonest = max(evaluation.class_counts, key=evaluation.class_counts.__getitem__)
    guess = f"the {percent(baseline)} of always predicting {named(commonest)}"
    # With enough rows any sliver is significant, so the model must also remove 1% of the guess's errors.
    if p_value < ALPHA and accuracy - baseline >= 0.01 * (1 - baseline):
        return passed(f"Accuracy of {percent(accuracy)} is above {guess} ({p_clause(p_value)}).")
    # At even odds a sound model of a rare event can do little better than the guess, but no worse.
    if threshold_misses_rare_event(evaluation, model) or (
        ranks_rare_event_at_even_odds(evaluation, model, below=VERY_RARE_SHARE)
        and (model.metrics["accuracy"].high or 0) >= baseline
    ):
        return not_applicable(
            f"Accuracy is {percent(accuracy)} against {guess}. For so rare an event at even odds, that "
            "says little about the model."
        )
    if abs(accuracy - baseline) < 1e-12:
        seen = f"only equals {guess}"
    elif accuracy < baseline:
        seen = f"is below {guess}"
    else:
        seen = f"is {'barely' if p_value < ALPHA else 'not clearly'} above {guess} ({p_clause(p_value)})"
    advice, serious = _if_no_more_accurate(evaluation, model)
    return raised(f"Accuracy of {percent(accuracy)} {seen}. {advice}", serious=serious)


def _if_no_more_accurate(evaluation: Evaluation, model: Model) -> tuple[str, bool]:
    """What to do, and whether it is serious."""
    if pays_off(evaluation, model):
        return "At the given costs the model still beats any fixed guess, so go by cost.", False
    if agrees_beyond_chance(model):
        return "The model does tell the classes apart; judge it by what each kind of error costs.", False
    if ranks_well(model):
        return "The scores do rank the classes; check how they are turned into decisions.", False
    if (model.metrics["kappa"].high or 0) < -0.05:
        return "The decisions are worse than chance: check that the classes are not swapped.", True
    return "Do not use these decisions until the model beats that guess.", True


def class_never_predicted(evaluation: Evaluation, model: Model) -> Outcome:
    if model.decided_by is None:
        return NO_DECISIONS
    predicted = {cell.predicted for cell in model.confusion}
    missed = [label for label, size in evaluation.class_counts.items() if size and label not in predicted]
    if not missed:
        return passed("Every class that occurs is predicted at least once.")
    if threshold_misses_rare_event(evaluation, model):
        return not_applicable(
            "No row reaches even odds, as is usual for a rare event. The choice of threshold is "
            "judged instead."
        )
    share = sum(evaluation.class_counts[label] for label in missed) / evaluation.rows.total
    fix = (
        "Move the threshold"
        if model.decided_by == "threshold" and model.distinct_scores != 1
        else "Check the class names and the training data"
    )
    return raised(
        f"The model never predicts {series([named(label) for label in missed])} ({percent(share)} of "
        f"the rows), so every such row is an error. {fix}.",
        serious=True,
    )


def worst_confusions(evaluation: Evaluation, model: Model) -> list[tuple[float, Cell]]:
    """The errors, each with its share of the true class, largest share first."""
    errors = [
        (cell.count / evaluation.class_counts[cell.truth], cell)
        for cell in model.confusion
        if cell.predicted != cell.truth
    ]
    return sorted(errors, key=lambda error: -error[0])


def confused_classes(evaluation: Evaluation, model: Model) -> Outcome:
    if evaluation.task == "binary":
        return not_applicable("It needs more than two classes.")
    classes = len(evaluation.classes)
    level = ALPHA / (classes * (classes - 1) * len(evaluation.models))

    def stands_out(share: float, cell: Cell) -> bool:
        """Against the errors that the same class would leave here if they fell evenly."""
        rows = evaluation.class_effective[cell.truth]
        lost = 1 - (model.per_class[cell.truth]["recall"].value or 0)
        elsewhere = max(lost - share, 0) / (classes - 2)
        return share >= 1.5 * elsewhere and share_above(share * rows, lost * rows, 1 / (classes - 1)) < level

    found = [
        (share, cell)
        for share, cell in worst_confusions(evaluation, model)
        if share >= CONFUSED_SHARE and stands_out(share, cell)
    ]
    if not found:
        return passed(
            f"No class clearly loses {percent(CONFUSED_SHARE, 0)} or more of its rows to one other "
            "class in particular."
        )
    pairs = [
        f"{percent(share, 0)} of {named(cell.truth)} is taken for {named(cell.predicted)}"
        for share, cell in found[:2]
    ]
    more = (
        f"; {counted(len(found) - 2, 'more pair stands', 'more pairs stand')} out" if len(found) > 2 else ""
    )
    return raised(
        f"{', and '.join(pairs)}{more}. Check those labels, or add features that tell the classes apart."
    )


def _suggestion(best: BestThreshold) -> str:
    if best.threshold is None:
        return "Flagging nothing"
    recall, precision = (percent(best.measures[key] or 0, 0) for key in ("recall", "precision"))
    return f"A threshold of {score(best.threshold)} (recall {recall}, precision {precision})"


def _cheaper_threshold(evaluation: Evaluation, model: Model, best: BestThreshold) -> Outcome:
    assert evaluation.costs is not None
    cost, lowest = model.metrics["expected_cost"], best.measures["expected_cost"] or 0
    flawless = (
        sum(
            price.cost * evaluation.class_counts[price.truth]
            for price in evaluation.costs.prices
            if price.predicted == price.truth
        )
        / evaluation.rows.total
    )
    current = cost.value or 0
    if lowest < (cost.low or 0) and current - lowest >= COST_SAVING * (current - flawless):
        return raised(
            f"{_suggestion(best)} would cut the cost per row from {number(current)} to "
            f"{number(lowest)}. It was chosen on these rows, so confirm it on others."
        )
    return passed(
        f"No threshold is clearly cheaper: the lowest cost per row is {number(lowest)}, against "
        f"{number(current)} now."
    )


def better_threshold(evaluation: Evaluation, model: Model) -> Outcome:
    best = {choice.measure: choice for choice in model.best_thresholds}
    if model.decided_by is None:
        return NO_DECISIONS
    if "youden_j" not in best or model.threshold_table is None:
        return not_applicable("It needs scores and rows of exactly two classes.")
    if "expected_cost" in best:
        return _cheaper_threshold(evaluation, model, best["expected_cost"])

    if not ranks_well(model):
        return not_applicable("The scores do not clearly rank the classes, so no threshold can help.")

    confirm = "Choose one from the costs of the errors (--cost), and confirm it on other rows."
    recall, specificity, youden = (
        value_of(model, "recall") or 0,
        value_of(model, "specificity") or 0,
        model.metrics["youden_j"],
    )
    best_youden = best["youden_j"].measures["youden_j"] or 0
    gains = best_youden > (youden.high or 0) and best_youden - (youden.value or 0) >= YOUDEN_GAIN
    if threshold_misses_rare_event(evaluation, model) or (min(recall, specificity) < LOW_RECALL and gains):
        seen = (
            f"find {percent(recall, 0)} of the positives"
            if recall < specificity
            else f"clear {percent(specificity, 0)} of the negatives"
        )
        return raised(
            f"The decisions {seen}. {_suggestion(best['youden_j'])} balances the two errors. {confirm}"
        )

    table, accuracy = model.threshold_table, model.metrics["accuracy"]
    highest, threshold = max(
        zip((value or 0 for value in table.measures["accuracy"]), table.thresholds, strict=True)
    )
    # A threshold that only moves towards guessing the commonest class is no improvement.
    also_fairer = (table.measures["youden_j"][table.thresholds.index(threshold)] or 0) >= (youden.value or 0)
    if also_fairer and highest > (accuracy.high or 0) and highest - (accuracy.value or 0) >= ACCURACY_GAIN:
        return raised(
            f"A threshold of {score(threshold)} would raise accuracy from "
            f"{percent(accuracy.value or 0)} to {percent(highest)}. {confirm}"
        )
    return passed("No other threshold is clearly better on both kinds of error taken together.")
