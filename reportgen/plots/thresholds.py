"""An evaluation in; charts of what the threshold, the costs and the prevalence change out."""

from reportgen.evaluation import Curve, Evaluation, Model
from reportgen.formatting import amount, number, percent, score
from reportgen.plots import theme
from reportgen.plots.chart import Axis, Chart, Dots, Line, Mark, axis, axis_over, upright
from reportgen.plots.reading import decision_name, height_at, positive_share, score_name, value_of

PLOTTED_MEASURES = {"recall": "Recall", "precision": "Precision", "specificity": "Specificity", "f1": "F1"}


def measures_chart(model: Model) -> Chart | None:
    table = model.threshold_table
    if table is None or not table.thresholds:
        return None
    y = axis("Value of the measure")
    marks: list[Mark] = [
        Line(title, table.thresholds, table.measures[key], theme.series_pen(index))
        for index, (key, title) in enumerate(PLOTTED_MEASURES.items())
    ]
    caption = "A higher threshold gives up recall for specificity."
    best = next((best for best in model.best_thresholds if best.measure == "f1"), None)
    if best and best.threshold is not None and (peak := best.measures.get("f1")) is not None:
        caption = f"F1 peaks at {number(peak)}, at a threshold of {score(best.threshold)}"
        own = value_of(model.metrics, "f1")
        caption += "." if own is None else f"; the model’s own decisions give {number(own)}."
    x = _threshold_axis(model, table.thresholds)
    return Chart("Measures against threshold", caption, x, y, [*marks, *_own_threshold(model, y)])


def cost_chart(model: Model) -> Chart | None:
    table = model.threshold_table
    best = next((best for best in model.best_thresholds if best.measure == "expected_cost"), None)
    if table is None or best is None or (lowest := best.measures.get("total_cost")) is None:
        return None
    costs = table.measures["total_cost"]
    y = axis_over("Total cost; below 0 is a gain", [lowest, *costs])
    marks: list[Mark] = [Line("Total cost", table.thresholds, costs, theme.BLUE), *_own_threshold(model, y)]
    where = "when no row is flagged"
    if best.threshold is not None:
        where = f"at a threshold of {score(best.threshold)}"
        marks.append(Dots("Cheapest", [best.threshold], [lowest], theme.INK))
    caption = f"The cost is lowest, {amount(lowest)}, {where}"
    own = value_of(model.metrics, "total_cost")
    caption += "." if own is None else f"; the model’s own decisions cost {amount(own)}."
    return Chart("Cost against threshold", caption, _threshold_axis(model, table.thresholds), y, marks)


def cost_curve_chart(model: Model) -> Chart | None:
    best = model.cost_curve
    lines = (("Best threshold", best, theme.BLUE), (decision_name(model), model.cost_line, theme.ORANGE))
    marks: list[Mark] = [Line(label, curve.x, curve.y, pen) for label, curve, pen in lines if curve]
    if not marks:
        return None
    y = axis_over("Normalised expected cost (NEC)", [0.5, 0, *(model.cost_line.y if model.cost_line else [])])
    marks.append(Line("Flag all or none", [0, 0.5, 1], [0, 0.5, 0], theme.REFERENCE))
    pcf, nec = value_of(model.metrics, "pcf"), value_of(model.metrics, "nec")
    if pcf is not None and nec is not None:
        marks.append(Dots("Stated costs", [pcf], [nec], theme.INK))
        caption = (
            f"At the stated costs (PCF {number(pcf)}) the model’s decisions have an NEC of {number(nec)}"
        )
        caption += f"; the best threshold reaches {number(height_at(best, pcf))}." if best else "."
    else:
        reached = height_at(best or model.cost_line or Curve(x=[0], y=[0]), 0.5)
        caption = (
            f"Where misses and false alarms weigh the same in all (PCF 0.5), "
            f"{'the best threshold has' if best else 'the decisions have'} an NEC of {number(reached)}, "
            "against 0.5 without a model."
        )
    return Chart("Cost curve", caption, axis("Probability cost (PCF)"), y, marks)


def decision_chart(model: Model) -> Chart | None:
    own, everyone = model.decision_curves.get("model"), model.decision_curves.get("flag_all")
    if not own or not everyone or not own.x:
        return None
    top = max(*own.y, *everyone.y, 0) or 1
    y = axis("Net benefit", -top / 5, top * 1.05, widen=False)
    ahead = [
        x for x, benefit in zip(own.x, own.y, strict=True) if benefit > max(height_at(everyone, x), 0) + 1e-12
    ]
    caption = "At no threshold does the model do better than flagging every row or none."
    if ahead:
        gaps = sum(ahead[0] <= x <= ahead[-1] for x in own.x) > len(ahead)
        caption = (
            f"The model does better than flagging every row or none at {'some ' if gaps else ''}thresholds "
            f"from {score(ahead[0])} to {score(ahead[-1])}{', though not all' if gaps else ''}."
        )
    marks = [
        _above("Model", own, y.low, theme.BLUE),
        _above("Flag all", everyone, y.low, theme.ORANGE),
        Line("Flag none", [0, 1], [0, 0], theme.GREY),
    ]
    return Chart("Decision curve", caption, axis("Threshold probability"), y, marks)


def prevalence_chart(evaluation: Evaluation, model: Model) -> Chart | None:
    names = {"ppv": "precision (PPV)", "npv": "NPV"}
    curves = {key: curve for key, curve in model.prevalence_curves.items() if curve.x}
    if not curves:
        return None
    stated = evaluation.provenance.settings.prevalence
    at = positive_share(evaluation) if stated is None else stated
    keys = {"ppv": "precision", "npv": "npv"} if stated is None else {k: f"{k}_at_prevalence" for k in names}
    facts = [
        f"{names[key]} is {percent(value)}"
        for key in curves
        if (value := value_of(model.metrics, keys[key])) is not None
    ]
    caption = f"At the {'sample’s' if stated is None else 'stated'} prevalence of {percent(at)}, "
    caption += f"{' and '.join(facts) or 'neither is defined'}. Rarer positives make a flag less trustworthy."
    y = axis("Predictive value", percent=True)
    marks = [
        Line(key.upper(), curve.x, curve.y, theme.BLUE if key == "ppv" else theme.ORANGE)
        for key, curve in curves.items()
    ]
    marks.append(upright("This sample", positive_share(evaluation), y, theme.REFERENCE))
    if stated is not None:
        marks.append(upright("Stated", stated, y, theme.SECOND_REFERENCE))
    return Chart("Predictive values against prevalence", caption, axis("Prevalence", percent=True), y, marks)


def equivocal_chart(model: Model) -> Chart | None:
    curve = model.equivocal_curve
    if curve is None or not curve.x:
        return None
    marks: list[Mark] = [Line("As the zone widens", curve.x, curve.y, theme.BLUE)]
    rate, accuracy = (
        value_of(model.metrics, "reportable_rate"),
        value_of(model.metrics, "reportable_accuracy"),
    )
    points = list(zip(curve.x, curve.y, strict=True))
    if rate is not None and accuracy is not None:
        marks.append(Dots("Stated zone", [rate], [accuracy], theme.INK))
        caption = f"The stated zone decides {percent(rate)} of rows with an accuracy of {percent(accuracy)}"
    else:
        rate, accuracy = min(points, key=lambda point: abs(point[0] - 0.8))
        caption = f"Deciding only the surest {percent(rate)} of rows gives an accuracy of {percent(accuracy)}"
    widest, overall = max(points)
    caption += f", against {percent(overall)} on {'all' if widest == 1 else percent(widest)}."
    y = axis_over("Accuracy on those rows", [*curve.y, accuracy, 1, min(curve.y) * 0.99], percent=True)
    return Chart("Equivocal zone", caption, axis("Share of rows decided", percent=True), y, marks)


def _threshold_axis(model: Model, thresholds: list[float]) -> Axis:
    scale = score_name(model)
    return (
        axis("Threshold") if scale == "Probability" else axis_over(f"Threshold ({scale.lower()})", thresholds)
    )


def _own_threshold(model: Model, across: Axis) -> list[Line]:
    if model.threshold is None:
        return []
    return [upright(decision_name(model), model.threshold, across, theme.SECOND_REFERENCE)]


def _above(label: str, curve: Curve, floor: float, pen: theme.Pen) -> Line:
    """Net benefit plunges near a threshold of 1; the line stops where it leaves the chart."""
    inside = [False, *(y >= floor for y in curve.y), False]
    return Line(label, curve.x, [y if any(inside[i : i + 3]) else None for i, y in enumerate(curve.y)], pen)
