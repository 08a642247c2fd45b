"""Chart the judged sample beside the other samples and the earlier reports."""

from reportgen.evaluation import Evaluation, Model, Sample, SampleModel, Shift
from reportgen.formatting import named, number, percent, series
from reportgen.metrics.catalogue import CATALOGUE
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Bars, Chart, Dots, Line, Mark, axis_over, segments
from reportgen.plots.common import detailed_models, of_model, pen_of, value_of
from reportgen.plots.forests import MOST_BARS
from reportgen.plots.ranking import DIAGONAL, FPR, RECALL
from reportgen.plots.reliability import PERFECT, reliability_axes
from reportgen.plots.timeline import Series, timeline_chart

MOST_OVERLAID = 4


def own_in(sample: Sample, model: Model) -> SampleModel:
    return next(each for each in sample.models if each.name == model.name)


def judged_sample(evaluation: Evaluation) -> Sample:
    return next(each for each in evaluation.samples if each.judged)


def earlier_reports(evaluation: Evaluation) -> list[Sample]:
    """Without those that were set aside."""
    return [each for each in evaluation.samples if each.created and each.models]


def yardsticks(evaluation: Evaluation, model: Model) -> list[Sample]:
    """The few that there is room for, of the other samples and the latest report: first those ahead."""
    others = [each for each in evaluation.samples if not (each.judged or each.created)]
    every = [*earlier_reports(evaluation)[-1:], *others]

    def need(sample: Sample) -> tuple[bool, bool]:
        is_ahead = any(each.outcome == "worse" for each in own_in(sample, model).differences)
        return not is_ahead, not (sample.created or sample.training)

    chosen = sorted(every, key=need)[: MOST_OVERLAID - 1]
    return [each for each in every if any(each is own for own in chosen)]


def _overlaid(evaluation: Evaluation, model: Model) -> list[tuple[Sample, theme.Pen]]:
    """A sample keeps its pen in every chart of the section."""
    samples = [judged_sample(evaluation), *yardsticks(evaluation, model)]
    return [(sample, theme.series_pen(index)) for index, sample in enumerate(samples)]


def _lines(evaluation: Evaluation, model: Model, curve: str) -> list[Mark]:
    return [
        Line(sample.name, own.x, own.y, pen)
        for sample, pen in _overlaid(evaluation, model)
        if (own := getattr(own_in(sample, model), curve))
    ]


def _by_sample(evaluation: Evaluation, model: Model, key: str) -> str:
    values = [
        f"{number(value)} in {named(sample.name, 30)}"
        for sample, _ in _overlaid(evaluation, model)
        if (value := value_of(own_in(sample, model).metrics, key)) is not None
    ]
    return f"{CATALOGUE[key].title} is {series(values)}." if values else ""


def roc_by_sample(evaluation: Evaluation, model: Model) -> Chart | None:
    if len(lines := _lines(evaluation, model, "roc")) < 2:
        return None
    title, key = ("ROC", "roc_auc") if evaluation.positive is not None else ("Macro ROC", "roc_auc_macro")
    title = of_model(f"{title} by sample", evaluation, model)
    return Chart(title, _by_sample(evaluation, model, key), FPR, RECALL, [*lines, DIAGONAL])


def reliability_by_sample(evaluation: Evaluation, model: Model) -> Chart | None:
    if len(lines := _lines(evaluation, model, "reliability")) < 2:
        return None
    whose = "positive class’s" if evaluation.positive is not None else "top"
    caption = f"Isotonic fits of the {whose} probability. Below the diagonal, it runs too high."
    title = of_model("Reliability by sample", evaluation, model)
    return Chart(title, caption, *reliability_axes(evaluation), [*lines, PERFECT])


def share_of(sample: Sample, label: str) -> float:
    return sample.class_counts.get(label, 0) / sum(sample.class_counts.values())


def balance_by_sample(evaluation: Evaluation, model: Model) -> Chart:
    """A row for each class; among many, for those whose shares differ most."""
    overlaid = _overlaid(evaluation, model)
    labels = dict.fromkeys(label for sample, _ in overlaid for label in sample.class_counts)
    shares = {label: [share_of(sample, label) for sample, _ in overlaid] for label in labels}
    moved = sorted(shares, key=lambda label: min(shares[label]) - max(shares[label]))[:MOST_BARS]
    shown = [label for label in shares if label in moved]
    differing = [named(sample.name, 30) for sample, _ in overlaid if sample.balance_differs]
    caption = "No sample here clearly differs from the judged one."
    if differing:
        caption = f"The judged sample’s shares clearly differ from those of {series(differing)}."
    if len(shown) < len(shares):
        caption += f" Of {len(shares):,} classes, these differ most."
    marks: list[Mark] = []
    for index, (sample, pen) in enumerate(overlaid):
        offset = ((len(overlaid) - 1) / 2 - index) / (len(overlaid) + 1)
        x, y = [shares[label][index] for label in shown], [offset - at for at in range(len(shown))]
        stems = segments((0, share) for share in x), segments(zip(y, y, strict=True))
        marks += [Line("", *stems, theme.Pen(pen.colour, width=0.8)), Dots(sample.name, x, y, pen, 2.4)]
    across = axis_over("Share of rows", [0, *(max(shares[label]) for label in shown)], percent=True)
    names = Axis("", 0.5 - len(shown), 0.5, tuple((-at, label) for at, label in enumerate(shown)))
    height = max(12 + 4 * len(overlaid), 64 / len(shown))
    return Chart("Class balance by sample", caption, across, names, marks, named_rows=True, row_height=height)


def shift_chart(evaluation: Evaluation, model: Model, shift: Shift) -> Chart:
    bands, judged = range(1, len(shift.terms) + 1), judged_sample(evaluation).name
    edges = [band - 0.5 for band in (*bands, len(bands) + 1)]
    most = max(bands, key=lambda band: shift.terms[band - 1])
    caption = (
        f"Band {most} adds most to the index: it holds {percent(shift.actual[most - 1])} of the judged rows, "
        f"against {percent(shift.expected[most - 1])} of the reference’s."
    )
    return Chart(
        of_model("Rows by score band", evaluation, model),
        caption if shift.terms[most - 1] else "Every band holds the same share of both.",
        Axis(
            "Band, from the lowest scores up", edges[0], edges[-1], tuple((each, str(each)) for each in bands)
        ),
        axis_over("Share of rows", [0, *shift.expected, *shift.actual], percent=True),
        [
            Bars(judged, edges, shift.actual, theme.BLUE),
            Bars(shift.reference, edges, shift.expected, theme.ORANGE),
        ],
    )


def over_reports(evaluation: Evaluation, key: str) -> Chart | None:
    earlier, models = earlier_reports(evaluation), detailed_models(evaluation)
    lines = [
        Series(
            model.name if models[1:] else "",
            [*(own_in(each, model).metrics.get(key) for each in earlier), model.metrics.get(key)],
            pen_of(evaluation, model),
        )
        for model in models
    ]
    own = next(line for line, model in zip(lines, models, strict=True) if model.name == evaluation.candidate)
    *before, now = (each.value if each else None for each in own.estimates)
    known = [value for value in before if value is not None]
    if now is None or not known:
        return None
    span = " to ".join(dict.fromkeys(map(number, (min(known), max(known)))))
    whose = f" for {named(evaluation.candidate, 30)}" if models[1:] else ""
    title = CATALOGUE[key].title
    return timeline_chart(
        f"{title} over time",
        f"It is {number(now)} now{whose}, and was {span} before.",
        [*((each.created or "")[:10] for each in earlier), "Now"],
        lines,
        x_title="Reports, in order of their dates",
        y_title="Value, with 95% interval",
    )
