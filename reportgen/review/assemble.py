"""Review the measured models, and put the whole evaluation together."""

import math
from collections.abc import Mapping, Sequence

from reportgen.evaluation import FORMAT, Answer, Evaluation, Provenance, Question
from reportgen.formatting import named
from reportgen.measure.results import Measured
from reportgen.metrics.curves import amounts
from reportgen.review import requirements
from reportgen.review.answers import Reply
from reportgen.review.answers.calibration import believable
from reportgen.review.answers.replace import should_replace
from reportgen.review.answers.skill import beats_guessing
from reportgen.review.answers.weakness import weak_spot
from reportgen.review.comparisons import Rivalry, primary_of
from reportgen.review.evidence import Evidence
from reportgen.review.evidence.differences import gain
from reportgen.review.evidence.sample import Sample
from reportgen.review.findings import findings, outcomes_of
from reportgen.review.headlines import headlines
from reportgen.review.known import known
from reportgen.review.marks import marked


def review(measured: Measured, gates: Sequence[requirements.Gate], provenance: Provenance) -> Evaluation:
    problem = measured.problem
    is_stated = problem.settings.threshold is not None and "threshold" not in provenance.defaulted
    sample, primary = Sample(measured, threshold_stated=is_stated), primary_of(measured)
    baseline, *challengers = every = [Evidence.of(model, sample) for model in measured.models]
    required = requirements.check(gates, every)
    outcomes = {each.name: outcomes_of(each) for each in every}
    rivalries = {each.name: Rivalry(each, baseline, primary, len(challengers)) for each in challengers}
    replacing = {
        name: should_replace(rivalry, outcomes[name], outcomes[baseline.name], required)
        for name, rivalry in rivalries.items()
    }
    candidate = _candidate(challengers, replacing, primary) or baseline
    shown = headlines(candidate, primary if challengers or problem.settings.primary else None)
    return Evaluation(
        format=FORMAT,
        task="binary" if sample.is_binary else "multiclass",
        classes=list(problem.classes),
        positive=sample.positive,
        rows=measured.rows,
        class_counts=dict(zip(problem.classes, amounts(measured.class_sizes), strict=True)),
        class_effective=dict(sample.effective),
        reading=list(problem.reading),
        models=[marked(each, rivalries.get(each.name)) for each in every],
        comparisons=[
            each
            for rivalry in rivalries.values()
            for each in rivalry.comparisons([own.metric for own in shown])
        ],
        costs=measured.costs,
        requirements=required,
        headlines=shown,
        answers=[
            answer
            for each in sorted(every, key=lambda each: each is not candidate)
            for answer in _answers(each, baseline.name if challengers else None, replacing.get(each.name))
        ],
        findings=findings(outcomes, list(rivalries.values()), candidate.name),
        provenance=provenance,
        candidate=candidate.name,
        primary=primary,
        rare_event=sample.is_rare,
    )


def _candidate(
    challengers: Sequence[Evidence], replacing: Mapping[str, Reply], primary: str | None
) -> Evidence | None:
    """The best challenger among those that earn a yes; else the best challenger."""

    def standing(each: Evidence) -> tuple[bool, float]:
        found = None if primary is None else known(each.model.metrics, primary)
        merit = -math.inf if primary is None or found is None else gain(primary, found.value, 0)
        return replacing[each.name].tone == "good", round(merit, 12)

    return max(challengers, key=standing, default=None)


def _answers(evidence: Evidence, baseline: str | None, replacing: Reply | None) -> list[Answer]:
    """`baseline` is null for a lone model, which needs no name."""
    subject = "it" if baseline is None else named(evidence.name, 30)
    replies: list[tuple[Question, str, Reply]] = [
        ("skill", f"Is {subject} better than guessing?", beats_guessing(evidence)),
        ("calibration", "Can its probabilities be believed?", believable(evidence)),
        ("weakness", "Where does it fail?", weak_spot(evidence)),
    ]
    if replacing is not None and baseline is not None:
        replies.append(("replace", f"Should it replace {named(baseline, 30)}?", replacing))
    return [
        Answer(
            key=key,
            model=evidence.name,
            question=question,
            verdict=reply.verdict,
            tone=reply.tone,
            text=reply.text,
        )
        for key, question, reply in replies
    ]
