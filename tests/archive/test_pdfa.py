"""veraPDF, which must be on the PATH, accepts the finished PDFs as PDF/A-3."""

import base64
import json
import subprocess

import numpy as np
from PIL import Image

import reportgen

PICTURES = {
    "png": ("1", "L", "LA", "P", "RGB", "RGBA", "I;16"),
    "jpg": ("L", "RGB", "CMYK"),
    "gif": ("P",),
    "webp": ("RGBA",),
}


def of_labels(*labels, **options):
    random = np.random.default_rng(0)
    scores = random.dirichlet(np.ones(len(labels)), 200)
    return reportgen.evaluate(truth=random.choice(labels, 200), score=scores, classes=labels, **options)


def with_every_kind_of_picture(folder):
    folder.mkdir()
    for ending, modes in PICTURES.items():
        for at, mode in enumerate(modes):
            Image.linear_gradient("L").resize((20, 20)).convert(mode).save(folder / f"{at}.{ending}")
    sources = [f"{{{{ asset('{path.name}') }}}}" for path in sorted(folder.iterdir())]
    sources.append("data:image/jpeg;base64," + base64.b64encode((folder / "2.jpg").read_bytes()).decode())
    tags = "".join(f'<img alt="A picture" src="{source}">' for source in sources)
    (folder / "report.html").write_text(
        f'{{% extends "base.html" %}}{{% block introduction %}}{tags}{{% endblock %}}'
    )
    Image.new("RGB", (60, 20), "navy").save(folder / "logo.png")
    return folder


def test_reports_validate_whatever_their_labels_and_pictures(tmp_path, visits):
    reports = {
        "binary": reportgen.evaluate(
            visits, truth="frequent", score=["logistic", "boosted"], by="health", cost="fp=1,fn=7"
        ),
        "multiclass": reportgen.evaluate(visits.with_name("digits.csv")),
        "non-latin": of_labels("猫", "собака", "حصان", "γάτα", "हिन्दी", title="評価 Отчёт"),
        "emoji": of_labels("😀", "👍🏽", "🇫🇷", title="Mood 🦊"),
        "no font": of_labels("\ue000", "\ufdd0", "a\ufeffb\u200dc"),
        "pictures": of_labels("a", "b", "c"),
    }
    templates = {"pictures": with_every_kind_of_picture(tmp_path / "theme")}
    pdfs = [
        report.save(tmp_path / name, format="pdf", template=templates.get(name)) / "report.pdf"
        for name, report in reports.items()
    ]
    done = subprocess.run(["verapdf", "--format", "json", *pdfs], capture_output=True, text=True)
    results = [job["validationResult"][0] for job in json.loads(done.stdout)["report"]["jobs"]]
    assert [result["compliant"] for result in results] == [True] * len(pdfs), done.stdout[:3000]
    assert all(result["profileName"].lower().startswith(("pdf/a-3u", "pdf/a-3a")) for result in results)
