"""Say which sample is judged, and table the samples side by side, for every kind of output."""

from reportgen.evaluation import Evaluation, Model, Sample
from reportgen.formatting import amount, counted, named, percent, series
from reportgen.plots.common import of_model
from reportgen.plots.stability import earlier_reports, judged_sample, own_in, share_of, yardsticks
from reportgen.render.measures import footnote, stacked, title_of
from reportgen.render.parts import Column, Entry, Table
from reportgen.render.text import clipped

MOST_MEASURES = 4
MOST_ROWS = 24


def judging(evaluation: Evaluation, longest_name: int) -> list[str]:
    if not evaluation.samples or evaluation.provenance.settings.judge is None:
        return []
    present = [each for each in evaluation.samples if not each.created]
    others = [named(each.name, longest_name) for each in present if not each.judged]
    beside = f"; {series(others, 3)} {'are' if others[1:] else 'is'} only compared with it" if others else ""
    return [f"The sample {named(judged_sample(evaluation).name, longest_name)} is judged{beside}."]


def judges_training_rows(evaluation: Evaluation) -> bool:
    return any(each.judged and each.training for each in evaluation.samples)


def comparing(evaluation: Evaluation) -> list[str]:
    said, earlier = [], earlier_reports(evaluation)
    if judges_training_rows(evaluation):
        said.append("Training rows are judged, so the figures do not show how the model will do on new ones.")
    if earlier:
        which = f"{len(earlier)} earlier reports, the latest" if earlier[1:] else "an earlier report"
        said.append(f"These rows are compared with {which} of {(earlier[-1].created or '')[:10]}.")
    if aside := sum(each.reason is not None for each in evaluation.samples):
        reports = counted(aside, "earlier report")
        said.append(f"{reports} of these same rows {'are' if aside > 1 else 'is'} set aside.")
    return said


def candidate_of(evaluation: Evaluation) -> Model:
    return next(model for model in evaluation.models if model.name == evaluation.candidate)


def leading_measures(evaluation: Evaluation, model: Model) -> list[str]:
    """Those that some sample is compared on, with the ones that the judged sample is behind on first."""
    every = [
        each for sample in evaluation.samples if sample.models for each in own_in(sample, model).differences
    ]
    tested = [each for each in every if each.value is not None] or every
    keys = list(dict.fromkeys(each.metric for each in tested))
    behind = {each.metric for each in tested if each.outcome == "worse"}
    chosen = sorted(keys, key=lambda key: (key != keys[0], key not in behind))[:MOST_MEASURES]
    return [key for key in keys if key in chosen]


def side_by_side(evaluation: Evaluation, model: Model) -> Table | None:
    """A row for each sample and earlier report. Null if there is nothing beside the judged one."""
    every = [each for each in evaluation.samples if each.models]
    if len(every) < 2:
        return None
    needed = [judged_sample(evaluation), *yardsticks(evaluation, model)]
    needed += reversed(every) if model.name == evaluation.candidate else []
    names = list(dict.fromkeys(each.name for each in needed))[:MOST_ROWS]
    samples, keys = [each for each in every if each.name in names], leading_measures(evaluation, model)
    sizes = [Column("Rows", 8), *([] if evaluation.positive is None else [Column("Positive", 9.5)])]
    width = (73 - sum(each.share for each in sizes)) / max(len(keys), 1)
    heads = [Column("Sample", 27, False), *sizes, *(Column(title_of(key), width) for key in keys)]
    rows = [_row(evaluation, sample, model, keys) for sample in samples]
    notes = [footnote({each.name: own_in(each, model).metrics for each in samples}, keys)]
    if len(samples) < len(every):
        notes.append(f"These are {len(samples)} of {len(every):,}; report.json has all.")
    return Table(of_model("Side by side", evaluation, model), heads, rows, " ".join(filter(None, notes)))


def _row(evaluation: Evaluation, sample: Sample, model: Model, keys: list[str]) -> list[Entry]:
    own, tone = own_in(sample, model), "value" if sample.judged else ""
    roles = {"judged": sample.judged, "training": sample.training, "earlier report": sample.created}
    note = ", ".join(role for role, holds in roles.items() if holds)
    if own.known_as is not None:
        note += f", its model {named(own.known_as, 24)}"
    positives = [] if evaluation.positive is None else [Entry(percent(share_of(sample, evaluation.positive)))]
    return [
        Entry(clipped(sample.name, 48), note, tone),
        Entry(amount(sample.rows)),
        *positives,
        *(stacked(key, own.metrics.get(key), reason=False, tone=tone) for key in keys),
    ]
