"""Chart what the decisions cost and gain, with the models overlaid."""

from reportgen.evaluation import BestThreshold, Curve, Evaluation, Model
from reportgen.formatting import amount, number
from reportgen.plots import theme
from reportgen.plots.chart import Chart, Dots, Line, Mark, axis, axis_over, probability_axis
from reportgen.plots.common import (
    by_model,
    candidate_first,
    decision_name,
    height_at,
    is_rare,
    label_of,
    pen_of,
    score_name,
    value_of,
)
from reportgen.plots.thresholds import own_threshold, threshold_axis


def cost_chart(evaluation: Evaluation) -> Chart | None:
    """Of the models whose thresholds are on the same scale as the candidate's."""
    with_costs = [
        (model, table, best, lowest)
        for model in evaluation.models
        for best in model.best_thresholds
        if best.measure == "expected_cost"
        and (table := model.threshold_table)
        and (lowest := best.measures.get("total_cost")) is not None
    ]
    if not with_costs:
        return None
    first = candidate_first(evaluation, (each[0] for each in with_costs))[0]
    several = len(evaluation.models) > 1
    marks: list[Line | Dots] = []
    drawn = []
    for model, table, best, lowest in with_costs:
        if score_name(model) != score_name(first):
            continue
        pen = pen_of(evaluation, model)
        label = label_of(evaluation, model, "Total cost")
        marks.append(Line(label, table.thresholds, table.measures["total_cost"], pen))
        cheapest = Dots(
            "" if several else "Cheapest on these rows",
            [best.threshold],
            [lowest],
            pen if several else theme.INK,
        )
        if best.threshold is not None:
            marks.append(cheapest)
        drawn.append((model, best))
    caption = _cost_caption(evaluation, drawn)
    x = threshold_axis(evaluation, first, [x for mark in marks for x in mark.x if x is not None])
    y = axis_over("Total cost; below 0 is a gain", [y for mark in marks for y in mark.y])
    return Chart("Cost against threshold", caption, x, y, [*marks, *own_threshold(first, y)])


def _cost_caption(evaluation: Evaluation, drawn: list[tuple[Model, BestThreshold]]) -> str:
    expected = [(model, phrase) for model, best in drawn if (phrase := _cost_elsewhere(best))]
    caption = "The threshold that is cheapest here would cost more on other rows."
    if expected:
        costs = by_model(evaluation, expected)
        caption = f"On as many other rows, the threshold that is cheapest here would cost {costs}."
    own = value_of(evaluation.metrics, "total_cost")
    if own is None or evaluation.models[1:]:
        return caption
    return f"{caption} The model’s own decisions cost {amount(own)}."


def _cost_elsewhere(best: BestThreshold) -> str:
    if (cost := best.cross_fitted.get("total_cost")) is None:
        return ""
    # Where cross-fitting happened to find no optimism, the lowest cost is only a floor.
    return f"at least {amount(cost)}" if cost == best.measures.get("total_cost") else f"about {amount(cost)}"


def cost_curve_chart(evaluation: Evaluation) -> Chart | None:
    curves = [(model, curve) for model in evaluation.models if (curve := model.cost_curve or model.cost_line)]
    if not curves:
        return None
    first = curves[0][0]
    alone = "Best threshold" if first.cost_curve else decision_name(first)
    marks: list[Line | Dots] = [
        Line(label_of(evaluation, model, alone), curve.x, curve.y, pen_of(evaluation, model))
        for model, curve in curves
    ]
    pcf, nec = value_of(first.metrics, "pcf"), value_of(first.metrics, "nec")
    at = 0.5 if pcf is None else pcf
    reached = [(model, number(height_at(model.cost_line, at))) for model, _ in curves if model.cost_line]
    caption = (
        "Where misses and false alarms weigh the same in all (PCF 0.5)"
        if pcf is None
        else f"At the stated costs (PCF {number(pcf)})"
    )
    caption += f", NEC is {number(min(at, 1 - at))} without a model."
    if reached:
        caption += f" As evaluated, it is {by_model(evaluation, reached)}."
    if any(model.cost_curve for model, _ in curves):
        caption += " Best thresholds flatter a curve."
    if len(evaluation.models) == 1:
        if first.cost_curve and (own := first.cost_line):
            marks.append(Line(decision_name(first), own.x, own.y, theme.ORANGE))
        if pcf is not None and nec is not None:
            marks.append(Dots("Stated costs", [pcf], [nec], theme.INK))
    marks.append(Line("Flag all or none", [0, 0.5, 1], [0, 0.5, 0], theme.REFERENCE))
    y = axis_over("Normalised expected cost (NEC)", [y for mark in marks for y in mark.y])
    return Chart("Cost curve", caption, axis("Probability cost (PCF)"), y, marks)


def decision_chart(evaluation: Evaluation) -> Chart | None:
    curves = [(m, own) for m in evaluation.models if (own := m.decision_curves.get("model")) and own.x]
    everyone = curves[0][0].decision_curves.get("flag_all") if curves else None
    if everyone is None:
        return None
    top = max(0, *everyone.y, *(y for _, own in curves for y in own.y)) or 1
    y = axis("Net benefit", -top / 5, top * 1.05, widen=False)
    marks: list[Mark] = [
        _above(label_of(evaluation, model, "Model"), own, y.low, pen_of(evaluation, model))
        for model, own in curves
    ]
    marks += [
        _above("Flag all", everyone, y.low, theme.SECOND_REFERENCE),
        Line("Flag none", [0, 1], [0, 0], theme.GREY),
    ]
    caption = "Acting pays above both reference lines."
    benefits = [
        (model, number(value))
        for model, _ in curves
        if (value := value_of(model.metrics, "net_benefit")) is not None
    ]
    if benefits:
        caption += f" Net benefit is {by_model(evaluation, benefits)}, as evaluated."
    x = probability_axis("Threshold probability", rare=is_rare(evaluation))
    return Chart("Decision curve", caption, x, y, marks)


def _above(label: str, curve: Curve, floor: float, pen: theme.Pen) -> Line:
    """Net benefit plunges near a threshold of 1; the line stops where it leaves the chart."""
    inside = [False, *(y >= floor for y in curve.y), False]
    return Line(label, curve.x, [y if any(inside[i : i + 3]) else None for i, y in enumerate(curve.y)], pen)
