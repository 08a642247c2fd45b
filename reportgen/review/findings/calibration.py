"""The rule about whether the probabilities can be believed."""

from reportgen.formatting import percent
from reportgen.review import sentences
from reportgen.review.evidence import Evidence
from reportgen.review.findings.rule import Outcome, not_applicable, passed, raised

MOST_FAULTS_TOLD = 3


def miscalibrated(evidence: Evidence) -> Outcome:
    if not evidence.model.calibration:
        return not_applicable("It needs probabilities or logits.")
    if (found := evidence.calibration) is None:
        return not_applicable("Only one class occurs.")
    if found.whole.effective is None:
        return not_applicable("An engine cannot test it where rows are clustered.")
    if not found.faults:
        gap = sentences.expected_and_observed(found.whole, None, evidence.sample)
        doubt = "" if found.is_shown_sound else " That does not rule out a gap that matters."
        return passed(f"No gap is both clear and large: the model {gap}.{doubt}")
    told = [sentences.of_fault(fault, evidence.sample) for fault in found.faults[:MOST_FAULTS_TOLD]]
    gain = evidence.model.recalibration_gain
    if found.is_grave:
        told.append("Recalibrate before using the scores as probabilities.")
    elif found.differs_by_slice:
        told.append("The fault differs by slice, so one recalibration of all the rows would not mend it.")
    elif found.overall and gain is not None:
        saved = percent(gain) if gain >= 0.001 else "next to none"
        loss = "log loss" if evidence.sample.is_binary else "top probabilities’ log loss"
        told.append(f"The fault is small: recalibrating would save {saved} of the {loss}.")
    else:
        told.append("The fault is small. Recalibrate if those rows matter.")
    return raised(" ".join(told))
