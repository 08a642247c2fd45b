"""Chart the ROC, precision–recall, gain and lift curves."""

from collections.abc import Callable, Iterable
from typing import Literal

from reportgen.evaluation import Curve, Evaluation, Model, Ranking
from reportgen.formatting import named, number, percent
from reportgen.plots import theme
from reportgen.plots.chart import Band, Chart, Dots, Line, Mark, axis, axis_over
from reportgen.plots.common import (
    by_model,
    coloured_classes,
    decision_name,
    height_at,
    label_of,
    pen_of,
    positive_share,
    value_of,
    weakest_classes,
    with_interval,
)

Kind = Literal["roc", "precision_recall", "gain", "lift"]
DIAGONAL = Line("Chance", [0, 1], [0, 1], theme.REFERENCE)
FLAGGED = axis("Share of rows flagged, highest scores first", percent=True)
FPR, RECALL, PRECISION = axis("False-positive rate"), axis("Recall"), axis("Precision")


def ranked_models(evaluation: Evaluation) -> list[tuple[Model, Ranking]]:
    """The models that have curves, each with its own: for more than two classes, the macro average."""
    rankings = (
        (model, model.view.ranking if model.view else model.averaged_rankings.get("macro"))
        for model in evaluation.models
    )
    return [(model, ranking) for model, ranking in rankings if ranking]


def roc_chart(evaluation: Evaluation) -> Chart:
    (model, ranking), *others = sorted(
        ranked_models(evaluation), key=lambda pair: pair[0].name != evaluation.candidate
    )
    marks: list[Mark] = [*_model_lines(evaluation, "roc"), DIAGONAL]
    if ranking.roc.low and ranking.roc.high:
        label = f"95% band of {model.name}" if others else "95% band"
        marks.insert(
            0, Band(label, ranking.roc.x, ranking.roc.low, ranking.roc.high, pen_of(evaluation, model))
        )
    caption = f"The area under the curve is {_measured(evaluation, 'roc_auc')}; chance gives 0.5."
    recall, fpr = value_of(model.metrics, "recall"), value_of(model.metrics, "fpr")
    dots = _operating_points(evaluation, "fpr", "recall")
    if len(evaluation.models) > 1:
        caption += " Dots mark each model’s decisions." if dots else ""
    elif recall is not None and fpr is not None:
        caption += (
            f" At the dot it finds {percent(recall)} of positives and flags {percent(fpr)} of negatives."
        )
    return Chart("ROC curve", caption, FPR, RECALL, [*marks, *dots])


def precision_recall_chart(evaluation: Evaluation) -> Chart:
    chance = positive_share(evaluation)
    caption = (
        f"Average precision is {_measured(evaluation, 'average_precision')}; chance gives {number(chance)}."
    )
    if len(evaluation.models) == 1 and (precision := value_of(evaluation.metrics, "precision")) is not None:
        caption += f" At the dot, {percent(precision)} of the flagged rows are truly positive."
    marks: list[Mark] = [
        *_model_lines(evaluation, "precision_recall"),
        Line("Chance", [0, 1], [chance, chance], theme.REFERENCE),
        *_operating_points(evaluation, "recall", "precision"),
    ]
    return Chart("Precision–recall curve", caption, RECALL, PRECISION, marks)


def gain_chart(evaluation: Evaluation) -> Chart:
    ranked = ranked_models(evaluation)
    fifths = by_model(evaluation, [(model, percent(_found_in(ranking, 2))) for model, ranking in ranked])
    caption = f"Of all positives, the top-scoring fifth of the rows holds {fifths}"
    caption += "." if evaluation.models[1:] else f", and the top half {percent(_found_in(ranked[0][1], 5))}."
    marks: list[Mark] = [
        *_model_lines(evaluation, "gain"),
        DIAGONAL,
        Line("Perfect", [0, positive_share(evaluation), 1], [0, 1, 1], theme.SECOND_REFERENCE),
        *_operating_points(evaluation, "detection_prevalence", "recall"),
    ]
    return Chart("Cumulative gain", caption, FLAGGED, axis("Share of positives found", percent=True), marks)


def lift_chart(evaluation: Evaluation) -> Chart:
    lifts = [(model, number(10 * _found_in(ranking, 1), 2)) for model, ranking in ranked_models(evaluation)]
    caption = f"In the top-scoring tenth, the lift is {by_model(evaluation, lifts)}."
    if len(evaluation.models) == 1:
        caption = f"Positives are {lifts[0][1]} times as common in the top-scoring tenth as in all rows."
    return _lift(caption, _model_lines(evaluation, "lift"))


def class_charts(model: Model) -> list[Chart]:
    """The four charts with a curve for each class against the rest, and for their averages."""
    rankings = {label: view.ranking for label, view in model.class_views.items() if view.ranking}
    if not rankings:
        return []
    fifth = {label: _found_in(ranking, 2) for label, ranking in rankings.items()}
    lift = {
        label: value
        for label in rankings
        if (value := value_of(model.per_class[label], "top_decile_lift")) is not None
    }
    held = _spread(fifth, lambda share: percent(share, 0))
    gain_caption = f"The fifth of the rows that scores highest for a class holds {held} of it."
    lift_caption = "A rare class has more room for lift."
    if lift:
        lift_caption = (
            f"In its top-scoring tenth a class is {_spread(lift, lambda times: number(times, 2))} times as "
            f"common as in all rows. {lift_caption}"
        )
    roc_caption = _class_caption(model, "roc_auc", "AUC")
    precision_caption = _class_caption(model, "average_precision", "Average precision")
    precision_lines = _class_lines(model, "precision_recall")
    found = axis("Share of the class found", percent=True)
    return [
        Chart("ROC curves by class", roc_caption, FPR, RECALL, [*_class_lines(model, "roc"), DIAGONAL]),
        Chart("Precision–recall curves by class", precision_caption, RECALL, PRECISION, precision_lines),
        Chart("Cumulative gain", gain_caption, FLAGGED, found, [*_class_lines(model, "gain"), DIAGONAL]),
        _lift(lift_caption, _class_lines(model, "lift")),
    ]


def macro_charts(evaluation: Evaluation) -> list[Chart]:
    """Several models of more than two classes, each as its macro-averaged curve."""

    def caption(key: str, title: str) -> str:
        defined = [
            (model, number(value))
            for model, _ in ranked_models(evaluation)
            if (value := value_of(model.metrics, key)) is not None
        ]
        if not defined:
            return f"The macro {title} is undefined for every model."
        return f"The macro {title} is {by_model(evaluation, defined)}."

    roc = [*_model_lines(evaluation, "roc"), DIAGONAL]
    precision = _model_lines(evaluation, "precision_recall")
    precision_caption = caption("average_precision_macro", "average precision")
    return [
        Chart("Macro ROC curves", caption("roc_auc_macro", "AUC"), FPR, RECALL, roc),
        Chart("Macro precision–recall curves", precision_caption, RECALL, PRECISION, precision),
    ]


def _measured(evaluation: Evaluation, key: str) -> str:
    if len(evaluation.models) == 1:
        return with_interval(evaluation.metrics, key)
    values = [(model, value_of(model.metrics, key)) for model, _ in ranked_models(evaluation)]
    return by_model(evaluation, [(model, "undefined" if v is None else number(v)) for model, v in values])


def _found_in(ranking: Ranking, tenths: int) -> float:
    """From the decile table where there is one: it is exact, and the curve has been thinned."""
    return (
        ranking.deciles[tenths - 1].gain
        if ranking.deciles[tenths - 1 :]
        else height_at(ranking.gain, tenths / 10)
    )


def _spread(by_class: dict[str, float], shown: Callable[[float], str]) -> str:
    least, most = min(by_class, key=by_class.__getitem__), max(by_class, key=by_class.__getitem__)
    low, high = shown(by_class[least]), shown(by_class[most])
    return low if low == high else f"between {low} ({named(least, 30)}) and {high} ({named(most, 30)})"


def _lift(caption: str, lines: list[Line]) -> Chart:
    height = axis_over("Times the overall rate", [0, 1, *(value for line in lines for value in line.y)])
    return Chart("Lift", caption, FLAGGED, height, [*lines, Line("Chance", [0, 1], [1, 1], theme.REFERENCE)])


def _line(label: str, rankings: Iterable[Ranking], kind: Kind, pen: theme.Pen) -> Line:
    curves: list[Curve] = [getattr(ranking, kind) for ranking in rankings]
    x = [value for curve in curves for value in (*curve.x, None)]
    y = [value for curve in curves for value in (*curve.y, None)]
    return Line(label, x[:-1], y[:-1], pen)


def _model_lines(evaluation: Evaluation, kind: Kind) -> list[Line]:
    return [
        _line(label_of(evaluation, model, "Model"), [ranking], kind, pen_of(evaluation, model))
        for model, ranking in ranked_models(evaluation)
    ]


def _operating_points(evaluation: Evaluation, x_key: str, y_key: str) -> list[Dots]:
    several = len(evaluation.models) > 1
    dots: list[Dots] = []
    for index, model in enumerate(evaluation.models):
        x, y = value_of(model.metrics, x_key), value_of(model.metrics, y_key)
        if x is not None and y is not None:
            # A model without scores has no line, so its dot has to carry its name.
            label = ("" if model.view else model.name) if several else decision_name(model)
            dots.append(Dots(label, [x], [y], theme.series_pen(index) if several else theme.INK))
    return dots


def _class_lines(model: Model, kind: Kind) -> list[Line]:
    rankings = {label: view.ranking for label, view in model.class_views.items() if view.ranking}
    coloured = [label for label in coloured_classes(model) if label in rankings]
    others = [ranking for label, ranking in rankings.items() if label not in coloured]
    lines = [_line("Other classes", others, kind, theme.BACKGROUND)] if others else []
    lines += [_line(label, [rankings[label]], kind, theme.series_pen(i)) for i, label in enumerate(coloured)]
    for way, ranking in model.averaged_rankings.items():
        lines.append(_line(way.title(), [ranking], kind, theme.MACRO if way == "macro" else theme.MICRO))
    return lines


def _class_caption(model: Model, key: str, title: str) -> str:
    weakest = weakest_classes(model, key)
    averages = [
        f"{number(value)} {way}"
        for way in ("macro", "micro")
        if (value := value_of(model.metrics, f"{key}_{way}")) is not None
    ]
    caption = f"{title} is {' and '.join(averages)}. " if averages else ""
    if weakest:
        lowest = with_interval(model.per_class[weakest[0]], key)
        caption += f"Of the curves shown, {named(weakest[0], 30)} has the lowest: {lowest}."
    return caption
