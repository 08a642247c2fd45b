"""Each piece of evidence about a model, worked out once. Findings, answers and captions all read it."""

from dataclasses import dataclass

from reportgen.evaluation import Model
from reportgen.measure.results import MeasuredModel
from reportgen.review.evidence.calibration import Calibrated
from reportgen.review.evidence.errors import Errors
from reportgen.review.evidence.sample import Loss, Sample
from reportgen.review.evidence.skill import Skill
from reportgen.review.evidence.slices import Sliced
from reportgen.review.evidence.stability import Stability


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    model: MeasuredModel
    sample: Sample
    skill: Skill
    errors: Errors
    calibration: Calibrated | None
    """Null without probabilities, and where one class occurs: such rows were picked by their outcome."""
    slices: Sliced
    loss: Loss | None
    stability: Stability

    @classmethod
    def of(cls, model: MeasuredModel, sample: Sample) -> "Evidence":
        skill = Skill(model, sample)
        calibration = Calibrated(model, sample) if model.calibration and not sample.has_one_class else None
        return cls(
            model=model,
            sample=sample,
            skill=skill,
            errors=Errors(model.record, sample, skill),
            calibration=calibration,
            slices=Sliced(model, sample, calibration),
            loss=sample.loss(model),
            stability=Stability(model.record, sample),
        )

    @property
    def record(self) -> Model:
        return self.model.record

    @property
    def name(self) -> str:
        return self.record.name
