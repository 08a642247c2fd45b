"""Rules about the scores as a ranking."""

from reportgen.formatting import counted, number, percent
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.review import cutoffs, sentences
from reportgen.review.evidence import Evidence
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised


def scores_inverted(evidence: Evidence) -> Outcome:
    if (auc := evidence.skill.auc) is None:
        return not_applicable("It needs scores and rows of at least two classes.")
    if not evidence.skill.ranks_backwards:
        return passed(f"ROC AUC is {auc.text()}, not clearly below chance.")
    check = (
        "which class the score is for, and --positive"
        if evidence.sample.is_binary
        else "which class each score column is for"
    )
    if evidence.record.is_reversed:
        check += ". If high scores mark the positive class, give --score-type raw in place of reversed"
    elif evidence.sample.is_binary:
        check += ". If low scores mark the positive class, give --score-type reversed"
    return raised(
        f"The scores run the wrong way: ROC AUC is {auc.text()}, where chance is 0.5. Check {check}.",
        serious=True,
    )


def too_good(evidence: Evidence) -> Outcome:
    if evidence.skill.separation is None:
        return not_applicable("It needs rows of at least two classes.")
    key, found = evidence.skill.separation
    advice = "Check that the outcome did not leak into the features and that these rows were not trained on."
    if evidence.skill.is_too_good:
        seen = f"{CATALOGUE[key].title} is {number(found.value)}, which real models seldom reach."
        return raised(f"{seen} {advice}", serious=True)
    if evidence.slices.too_good:
        return raised(f"{sentences.of_contrast(*evidence.slices.too_good[0])} {advice}", serious=True)
    return passed(f"{CATALOGUE[key].title} is {found.text()}, not clearly near perfect.")


def coarse_scores(evidence: Evidence) -> Outcome:
    rows, distinct = evidence.sample.rows, evidence.record.distinct_scores
    if evidence.record.view is None:
        return not_applicable("It needs scores for two classes.")
    if distinct is None:
        return passed("The scores take many distinct values.")
    if distinct > cutoffs.COARSE_SCORES or 2 * distinct > max(rows.used, rows.effective):
        return passed(f"The scores take {counted(distinct, 'distinct value')}.")
    if distinct == 1:
        return raised(
            "Every row has the same score, so nothing is ranked. Check the scoring job.", serious=True
        )
    return raised(
        f"The scores take only {distinct} distinct values, so the curves have few points and the "
        "threshold few settings. Save unrounded scores if the model has them."
    )


def decision_disagrees_with_score(evidence: Evidence) -> Outcome:
    if (share := evidence.record.disagreement) is None:
        return not_applicable("It needs both a prediction column and scores that imply a decision.")
    rule = "the threshold" if evidence.sample.is_binary else "the top score"
    seen = f"On {percent(share)} of the rows the prediction column differs from what {rule} would decide."
    if share < cutoffs.DISAGREEMENT:
        return passed(seen)
    return raised(
        f"{seen} Decisions here follow the column; check that both come from the same model and rule."
    )
