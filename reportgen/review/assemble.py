"""Review the measured models, and put the whole evaluation together."""

import math
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from reportgen.evaluation import FORMAT, Answer, Evaluation, Provenance, Question, SlicedBy
from reportgen.evaluation import Sample as SampleRecord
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
from reportgen.review.gates import Gate
from reportgen.review.headlines import headlines
from reportgen.review.known import known
from reportgen.review.marks import marked

Replies = dict[Question, Reply]


def review(measured: Measured, gates: Sequence[Gate], provenance: Provenance) -> Evaluation:
    problem = measured.problem
    is_stated = problem.settings.threshold is not None and "threshold" not in provenance.defaulted
    sample, primary = Sample(measured, threshold_stated=is_stated), primary_of(measured)
    baseline, *challengers = every = [Evidence.of(model, sample) for model in measured.models]
    _refuse_without_reference(gates, baseline)
    required = requirements.check(gates, every)
    outcomes = {each.name: outcomes_of(each) for each in every}
    rivalries = {each.name: Rivalry(each, baseline, primary, len(challengers)) for each in challengers}
    replies = {each.name: _own_replies(each) for each in every}
    for name, rivalry in rivalries.items():
        own, tone = outcomes[name], replies[name]["skill"].tone
        replies[name]["replace"] = should_replace(
            rivalry, own, outcomes[baseline.name], required, skill_tone=tone
        )
    candidate = _candidate(challengers, replies, primary) or baseline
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
            _answer(key, _on_unseen_rows(reply, each), each.name, baseline.name if challengers else None)
            for each in sorted(every, key=lambda each: each is not candidate)
            for key, reply in replies[each.name].items()
        ],
        findings=findings(outcomes, list(rivalries.values()), candidate.name),
        provenance=provenance,
        candidate=candidate.name,
        primary=primary,
        sliced_by=[
            SlicedBy(column=own.column, kind=own.kind, rest=list(own.rest)) for own in problem.slicings
        ],
        rare_event=sample.is_rare,
        samples=[_compared(each.record, every, [own.metric for own in shown]) for each in measured.samples],
    )


def _refuse_without_reference(gates: Sequence[Gate], model: Evidence) -> None:
    for gate in gates:
        if gate.key == "psi" and "psi" not in model.record.metrics:
            raise gate.refusal(
                "psi compares the scores with a reference, and there is none. Give one with --split, "
                "--sample or --earlier."
            )


def _compared(sample: SampleRecord, every: Sequence[Evidence], keys: Sequence[str]) -> SampleRecord:
    if sample.judged or not sample.models:
        return sample
    against = [each.stability.against[sample.name] for each in every]
    models = [
        replace(model, differences=own.comparisons(keys))
        for model, own in zip(sample.models, against, strict=True)
    ]
    return replace(sample, models=models, balance_differs=against[0].balance_differs)


def _on_unseen_rows(reply: Reply, evidence: Evidence) -> Reply:
    """A model can know its training rows by heart, so they earn no green."""
    if reply.tone != "good" or not evidence.stability.judges_training_rows:
        return reply
    return Reply("On training rows", reply.text)


def _candidate(
    challengers: Sequence[Evidence], replies: Mapping[str, Replies], primary: str | None
) -> Evidence | None:
    """The best challenger among those that earn a yes; else the best challenger."""

    def standing(each: Evidence) -> tuple[bool, float]:
        found = None if primary is None else known(each.model.metrics, primary)
        merit = -math.inf if primary is None or found is None else gain(primary, found.value, 0)
        return replies[each.name]["replace"].tone == "good", round(merit, 12)

    return max(challengers, key=standing, default=None)


def _own_replies(evidence: Evidence) -> Replies:
    return {
        "skill": beats_guessing(evidence),
        "calibration": believable(evidence),
        "weakness": weak_spot(evidence),
    }


def _answer(key: Question, reply: Reply, model: str, baseline: str | None) -> Answer:
    """`baseline` is null for a lone model, which needs no name."""
    questions: dict[Question, str] = {
        "skill": f"Is {'it' if baseline is None else named(model, 30)} better than guessing?",
        "calibration": "Can its probabilities be believed?",
        "weakness": "Where does it fail?",
        "replace": f"Should it replace {named(baseline or '', 30)}?",
    }
    return Answer(
        key=key, model=model, question=questions[key], verdict=reply.verdict, tone=reply.tone, text=reply.text
    )
