"""Build the Slices section, with forest plots and tables for each column."""

from reportgen.evaluation import Evaluation, Model, Slice, SlicedBy
from reportgen.formatting import named
from reportgen.plots.common import candidate_first, detailed_models, is_format_1
from reportgen.plots.forests import forest_chart
from reportgen.plots.periods import period_chart
from reportgen.render.parts import Heading, Paragraph, Part, Section
from reportgen.render.slice_tables import (
    calibration_table,
    folds_table,
    gaps_table,
    measures_table,
    ratios_table,
)

PLOTTED = {
    "binary": ("roc_auc", "observed_expected_ratio", "recall", "fpr", "accuracy"),
    "multiclass": ("accuracy", "kappa"),
}
OVER_TIME = {
    "binary": ("roc_auc", "observed_expected_ratio", "prevalence", "detection_prevalence", "recall", "fpr"),
    "multiclass": ("accuracy", "balanced_accuracy"),
}
PLOTTED_IN_FORMAT_1 = PLOTTED | {"binary": ("roc_auc", "recall", "fpr", "detection_prevalence", "accuracy")}
MOST_SLICES = 40
MOST_PLOTTED, MOST_OVERLAID = 18, 12
SMALL = "A slice marked small has too few rows, or too few of a class, to say much."


def slices_section(evaluation: Evaluation) -> Section | None:
    if not any(model.slices for model in evaluation.models):
        return None
    parts: list[Part | None] = [Paragraph(_opening(evaluation))]
    for column in dict.fromkeys(each.column for model in evaluation.models for each in model.slices):
        parts += [Heading(f"By {named(column)}"), *_column(evaluation, column)]
    return Section("slices", "Slices", parts)


def _opening(evaluation: Evaluation) -> str:
    if is_format_1(evaluation):
        return (
            f"Each slice is tested against the rest of the rows. A value marked ▼ is clearly worse. {SMALL}"
        )
    slices = [each for model in evaluation.models for each in model.slices]
    measured = {key for each in slices for key in each.metrics}
    ranked = [bool({"roc_auc", "roc_auc_macro"} & model.metrics.keys()) for model in evaluation.models]
    tested = (
        "AUC"
        if all(ranked)
        else "AUC, or without scores its balanced accuracy,"
        if any(ranked)
        else "balanced accuracy"
    )
    sentences = [f"A slice is weak (▼) where its {tested} is lower than in the other slices."]
    if "observed_expected_ratio" in measured:
        sentences.append(
            "It is also weak where its observed / expected or its slope is away from 1, unless it only "
            "shares a fault of the whole model (*)."
        )
    if any(each.ratios for each in slices):
        sentences.append(
            "Its rates are tested against the largest slice’s. One that differs (†) is a disparity, which a "
            "sound model also shows where base rates differ."
        )
    sentences.append(
        "A mark needs a gap that is clear, allowing for the number of tests, and large enough to matter."
    )
    if "observed_expected_ratio" in measured:
        sentences.append("Grades cut from the score are tested for calibration alone.")
    return " ".join([*sentences, SMALL])


def _column(evaluation: Evaluation, column: str) -> list[Part | None]:
    slices = {
        model.name: own
        for model in evaluation.models
        if (own := [each for each in model.slices if each.column == column])
    }
    models = [model for model in evaluation.models if model.name in slices]
    every = [each for own in slices.values() for each in own]
    worse, marked = (
        {each.value for each in every if each.worse_on},
        {each.value for each in every if _is_marked(each)},
    )
    leading = slices[candidate_first(evaluation, models)[0].name]
    plotted = _most_telling(leading, worse, MOST_OVERLAID if models[1:] else MOST_PLOTTED)
    # Format 1 has no table of ratios, so its rates need their plots.
    keys, most = (PLOTTED_IN_FORMAT_1, 4) if is_format_1(evaluation) else (PLOTTED, 2)
    forests = [forest_chart(evaluation, plotted, key) for key in keys[evaluation.task]]
    by = next((each for each in evaluation.sliced_by if each.column == column), None)
    over_time = _timelines(evaluation, by) if by and by.kind == "date" else []
    parts: list[Part | None] = over_time or [*[forest for forest in forests if forest][:most]]
    parts.append(folds_table(evaluation, column))
    if not over_time and (left_out := len(leading) - len(plotted)):
        text = f"The plots show the worse and the largest slices, and leave out {left_out:,}."
        parts.append(Paragraph(text, muted=True))
    tabled = {name: _most_telling(own, marked, max(MOST_SLICES, len(marked))) for name, own in slices.items()}
    parts += [measures_table(evaluation, model, tabled[model.name]) for model in models]
    if is_format_1(evaluation):
        parts.append(gaps_table(evaluation, column))
    else:
        closer = _worth_a_closer_look(evaluation, models, slices)
        parts += [calibration_table(evaluation, model, tabled[model.name]) for model in closer]
        parts += [ratios_table(evaluation, model, tabled[model.name]) for model in closer]
    if len(leading) > max(MOST_SLICES, len(marked)):
        text = f"The tables show the marked and the largest of {len(leading):,} slices; report.json has all."
        parts.append(Paragraph(text, muted=True))
    return parts


def _timelines(evaluation: Evaluation, by: SlicedBy) -> list[Part | None]:
    charts = [chart for key in OVER_TIME[evaluation.task] if (chart := period_chart(evaluation, by, key))]
    return [*charts[:4]]


def _is_marked(each: Slice) -> bool:
    return bool(each.worse_on or each.miscalibrated_on or each.disparate_on)


def _worth_a_closer_look(
    evaluation: Evaluation, models: list[Model], slices: dict[str, list[Slice]]
) -> list[Model]:
    detailed = {model.name for model in detailed_models(evaluation, models)}
    return [model for model in models if model.name in detailed or any(map(_is_marked, slices[model.name]))]


def _most_telling(slices: list[Slice], first: set[str], most: int) -> list[Slice]:
    ranked = sorted(range(len(slices)), key=lambda i: (slices[i].value not in first, -slices[i].rows))
    return [slices[i] for i in sorted(ranked[:most])]
