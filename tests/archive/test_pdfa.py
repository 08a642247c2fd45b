"""veraPDF, which must be on the PATH, accepts the finished PDFs as PDF/A-3."""

import json
import subprocess

import numpy as np

import reportgen


def test_binary_multiclass_and_non_latin_reports_validate(tmp_path, visits):
    random = np.random.default_rng(0)
    labels = np.array(["猫", "собака", "حصان", "γάτα"])
    reports = {
        "binary": reportgen.evaluate(
            visits, truth="frequent", score=["logistic", "boosted"], by="health", cost="fp=1,fn=7"
        ),
        "multiclass": reportgen.evaluate(visits.with_name("digits.csv")),
        "non-latin": reportgen.evaluate(
            truth=random.choice(labels, 200),
            score=random.dirichlet(np.ones(4), 200),
            classes=labels,
            title="評価 Отчёт",
        ),
    }
    pdfs = [report.save(tmp_path / name, format="pdf") / "report.pdf" for name, report in reports.items()]
    done = subprocess.run(["verapdf", "--format", "json", *pdfs], capture_output=True, text=True)
    results = [job["validationResult"][0] for job in json.loads(done.stdout)["report"]["jobs"]]
    assert [result["compliant"] for result in results] == [True] * 3, done.stdout[:3000]
    assert all(result["profileName"].lower().startswith(("pdf/a-3u", "pdf/a-3a")) for result in results)
