"""Build the Comparison section, on the other models' answers and the paired differences between models."""

from reportgen.evaluation import Comparison, Evaluation, Model, Question
from reportgen.formatting import named
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.plots.common import by_model, candidate_first, is_format_1, value_of
from reportgen.plots.ranking import macro_charts, ranked_models
from reportgen.render.differences import DIFFERENCE_COLUMNS, difference_cells
from reportgen.render.measures import DASH, if_perfect, shown, title_of
from reportgen.render.parts import Column, Entry, Paragraph, Part, Section, Table
from reportgen.render.sections.summary import measure_title, role_of
from reportgen.render.standings import classes_gained_and_lost, ranked, standings
from reportgen.render.text import clipped

QUESTIONS: dict[Question, str] = {
    "skill": "Better than guessing?",
    "calibration": "Probabilities believable?",
    "weakness": "Where does it fail?",
    "replace": "Replace the baseline?",
}
MOST_ANSWERED_IN_FULL = 2
MOST_IN_FULL = 2
MOST_LOSSES = 20


def comparison_section(evaluation: Evaluation) -> Section | None:
    baseline, *others = evaluation.models
    if not others:
        return None
    challengers = candidate_first(evaluation, [each for each in ranked(evaluation) if each is not baseline])
    standing = standings(evaluation)
    parts: list[Part | None] = [Paragraph(_opening(evaluation)), standing]
    for model in challengers[:MOST_IN_FULL] if standing else challengers:
        parts += [_differences(evaluation, model, baseline), classes_gained_and_lost(evaluation, model)]
    parts += [_losses_in_slices(challengers, baseline), _other_answers(evaluation)]
    if evaluation.task == "multiclass" and len(ranked_models(evaluation)) > 1:
        parts += macro_charts(evaluation)
    return Section("comparison", "Comparison", parts)


def _opening(evaluation: Evaluation) -> str:
    baseline, *challengers = evaluation.models
    text = (
        f"A difference is a model’s measure less that of {named(baseline.name)}, on the same rows. Pairing "
        "can show one even where the two models’ own intervals overlap."
    )
    if is_format_1(evaluation):
        return (
            f"{text} An outcome allows for the number of tests, so it can be unclear even where p is below "
            "0.05."
        )
    if evaluation.primary is None:
        levels = "The models share no measure that can decide. A difference is clear where p is below 0.01."
    else:
        shared = f" divided by the {len(challengers)} challengers" if challengers[1:] else ""
        levels = (
            f"The primary measure decides. A difference in it is clear where p is below 0.05{shared}, and "
            "in any other where p is below 0.01."
        )
    return (
        f"{text} {levels} A clear difference is negligible unless it is large enough to matter: as a rule, "
        "2% of what the baseline still gets wrong."
    )


def _differences(evaluation: Evaluation, model: Model, baseline: Model) -> Table | None:
    own = [each for each in evaluation.comparisons if each.model == model.name]
    own.sort(key=lambda each: each.metric != evaluation.primary)
    rows = [
        [
            Entry(
                measure_title(evaluation, each.metric),
                _better_way(each),
                "value" if each.metric == evaluation.primary else "",
            ),
            *difference_cells(each),
        ]
        for each in own
    ]
    notes = []
    if any(each.joint_low is not None for each in own):
        notes.append("The joint intervals of all the challengers hold at once, at 95%.")
    if any(each.metric == "ece" for each in own):
        errors = [
            (each, f"{shown('ece', value_of(each.metrics, 'ece'))} ({perfect})")
            for each in (baseline, model)
            if (perfect := if_perfect("ece", each.metrics))
        ]
        notes += [f"ECE is {by_model(evaluation, errors)}."] if errors else []
    title = f"{named(model.name, 40)} against {named(baseline.name, 40)}"
    heads = [Column("Measure", 24, False), *DIFFERENCE_COLUMNS]
    return Table(title, heads, rows, " ".join(notes)) if rows else None


def _better_way(comparison: Comparison) -> str:
    return CATALOGUE[comparison.metric].direction.value if comparison.metric in CATALOGUE else ""


def _losses_in_slices(challengers: list[Model], baseline: Model) -> Part | None:
    tested = [(own, each) for model in challengers for own in model.slices for each in own.against_baseline]
    if all(each.outcome == "not tested" for _, each in tested):
        return None
    rows = [
        [
            Entry(clipped(each.model, 40)),
            Entry(f"{clipped(own.column, 30)} is {named(own.value, 40)}"),
            Entry(title_of(each.metric)),
            *difference_cells(each)[:-1],
        ]
        for own, each in tested
        if each.outcome == "worse"
    ]
    name = named(baseline.name, 40)
    if not rows:
        return Paragraph(f"No challenger is clearly worse than {name} in any slice that could be tested.")
    heads = [
        Column("Model", 16, False),
        Column("Slice", 24, False),
        Column("Measure", 18, False),
        *DIFFERENCE_COLUMNS[:-1],
    ]
    note = "These tests allow for the number of slices."
    if rows[MOST_LOSSES:]:
        note += f" These are the first {MOST_LOSSES} of {len(rows):,}; report.json has all."
    return Table(
        f"Slices in which a challenger is clearly worse than {name}", heads, rows[:MOST_LOSSES], note
    )


def _other_answers(evaluation: Evaluation) -> Table | None:
    if is_format_1(evaluation):
        return None
    others = [model for model in ranked(evaluation) if model.name != evaluation.candidate]
    answers = {(each.model, each.key): each for each in evaluation.answers}
    keys = [key for key in QUESTIONS if any((model.name, key) in answers for model in others)]
    in_full = len(others) <= MOST_ANSWERED_IN_FULL

    def cell(model: Model, key: Question) -> Entry:
        if (answer := answers.get((model.name, key))) is None:
            return Entry(DASH, tone="muted")
        grounds = answer.text if in_full or key == "replace" else ""
        return Entry(answer.verdict, grounds, "value" if answer.tone == "neutral" else answer.tone)

    rows = [
        [Entry(clipped(model.name, 40), role_of(evaluation, model)), *(cell(model, key) for key in keys)]
        for model in others
    ]
    shares = {key: 86 / len(keys) if in_full else 41 if key == "replace" else 15 for key in keys}
    heads = [Column("Model", 14, False), *(Column(QUESTIONS[key], shares[key], False) for key in keys)]
    note = "" if in_full else "The grounds of every answer are in report.json."
    return Table(
        "The answers for the other models" if others[1:] else "The answers for the baseline",
        heads,
        rows,
        note,
    )
