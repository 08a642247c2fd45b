"""Rules about the scores as a ranking."""

from reportgen.evaluation import Evaluation, Model
from reportgen.formatting import counted, number, percent
from reportgen.review.findings.rule import (
    Outcome,
    auc_of,
    classes_seen,
    not_applicable,
    passed,
    raised,
    with_interval,
)

INVERTED_AUC = 0.47
TOO_GOOD = 0.995
COARSE = 10
DISAGREEMENT = 0.01


def scores_inverted(evaluation: Evaluation, model: Model) -> Outcome:
    auc = auc_of(model)
    if auc is None:
        return not_applicable("It needs scores and rows of at least two classes.")
    if (auc.high or 0) < 0.5 and (auc.value or 0) <= INVERTED_AUC:
        check = (
            "which class the score is for, and --positive"
            if evaluation.task == "binary"
            else "which class each score column is for"
        )
        return raised(
            f"The scores run the wrong way: ROC AUC is {with_interval(auc)}, where chance is 0.5. "
            f"Check {check}.",
            serious=True,
        )
    return passed(f"ROC AUC is {with_interval(auc)}, not clearly below chance.")


def too_good(evaluation: Evaluation, model: Model) -> Outcome:
    # With many classes a macro AUC near 1 is ordinary, so there the decisions are judged.
    key = "roc_auc" if "roc_auc" in model.metrics else "balanced_accuracy"
    title, estimate = "ROC AUC" if key == "roc_auc" else "Balanced accuracy", model.metrics[key]
    if estimate.value is None or len(classes_seen(evaluation)) < 2:
        return not_applicable("It needs rows of at least two classes.")
    if estimate.value >= TOO_GOOD and (estimate.low or 0) > 0.75:
        return raised(
            f"{title} is {number(estimate.value)}, which real models seldom reach. Check that the "
            "outcome did not leak into the features and that these rows were not trained on.",
            serious=True,
        )
    return passed(f"{title} is {with_interval(estimate)}, not clearly near perfect.")


def coarse_scores(evaluation: Evaluation, model: Model) -> Outcome:
    if model.view is None:
        return not_applicable("It needs scores for two classes.")
    distinct = model.distinct_scores
    if distinct is None:
        return passed("The scores take many distinct values.")
    if distinct > COARSE or 2 * distinct > max(evaluation.rows.used, evaluation.rows.effective):
        return passed(f"The scores take {counted(distinct, 'distinct value')}.")
    if distinct == 1:
        return raised(
            "Every row has the same score, so nothing is ranked. Check the scoring job.", serious=True
        )
    return raised(
        f"The scores take only {distinct} distinct values, so the curves have few points and the "
        "threshold few settings. Save unrounded scores if the model has them."
    )


def decision_disagrees_with_score(evaluation: Evaluation, model: Model) -> Outcome:
    if model.disagreement is None:
        return not_applicable("It needs both a prediction column and scores that imply a decision.")
    rule = "the threshold" if evaluation.task == "binary" else "the top score"
    share = percent(model.disagreement)
    seen = f"On {share} of the rows the prediction column differs from what {rule} would decide."
    if model.disagreement < DISAGREEMENT:
        return passed(seen)
    return raised(
        f"{seen} Decisions here follow the column; check that both come from the same model and rule."
    )
