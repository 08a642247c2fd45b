"""Write the report that one would make by hand with scikit-learn and matplotlib.

Usage: baseline.py IN.csv OUT_DIR [--pdf]. It has five figures, and no intervals, findings or record.
"""

import base64
import io
import sys
from pathlib import Path

import jinja2
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.calibration import calibration_curve

PAGE = """<!doctype html><meta charset="utf-8"><title>Evaluation</title><h1>Evaluation</h1>
{% for table in tables %}{{ table }}{% endfor %}
{% for image in images %}<img src="data:image/png;base64,{{ image }}">{% endfor %}"""


def as_png(figure: plt.Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return base64.b64encode(png.getvalue()).decode()


def main(source: str, out: Path, pdf: bool) -> None:
    plt.switch_backend("agg")
    frame = pd.read_csv(source)
    truth = frame.pop("y_true")
    if "y_score" in frame:
        scores = {1: frame["y_score"].to_numpy()}
        predicted = (scores[1] >= 0.5).astype(int)
        probabilities = scores[1]
    else:
        frame = frame.sort_index(axis="columns")
        scores = {name.removeprefix("prob_"): column.to_numpy() for name, column in frame.items()}
        truth = pd.Categorical(truth, categories=list(scores)).codes
        scores = dict(enumerate(scores.values()))
        probabilities = frame.div(frame.sum(axis="columns"), axis="index").to_numpy()
        predicted = probabilities.argmax(axis=1)

    titles = ("ROC", "Precision and recall", "Calibration", "Scores", "Confusion")
    roc, precision_recall, calibration, histogram, confusion = axes = [plt.subplots()[1] for _ in titles]
    ranking = {}
    for label, score in scores.items():
        actual = np.asarray(truth == label)
        fpr, tpr, _ = metrics.roc_curve(actual, score)
        precision, recall, _ = metrics.precision_recall_curve(actual, score)
        observed, expected = calibration_curve(actual, score, n_bins=10)
        roc.plot(fpr, tpr)
        precision_recall.plot(recall, precision)
        calibration.plot(expected, observed, marker="o")
        histogram.hist([score[actual], score[~actual]], bins=30, histtype="step")
        ranking[label] = {
            "ROC AUC": metrics.roc_auc_score(actual, score),
            "Average precision": metrics.average_precision_score(actual, score),
            "Brier": metrics.brier_score_loss(actual, score),
        }
    metrics.ConfusionMatrixDisplay.from_predictions(truth, predicted, ax=confusion)
    for each, title in zip(axes, titles, strict=True):
        each.set_title(title)

    overall = {
        "MCC": metrics.matthews_corrcoef(truth, predicted),
        "Log loss": metrics.log_loss(truth, probabilities),
    }
    tables = [{"All": overall}, ranking, metrics.classification_report(truth, predicted, output_dict=True)]
    page = jinja2.Template(PAGE).render(
        tables=[pd.DataFrame(table).T.round(3).to_html() for table in tables],
        images=[as_png(each.figure) for each in axes],
    )
    out.mkdir(parents=True, exist_ok=True)
    (out / "report.html").write_text(page, "utf-8")
    if pdf:
        import weasyprint

        weasyprint.HTML(string=page).write_pdf(out / "report.pdf")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), "--pdf" in sys.argv[3:])
