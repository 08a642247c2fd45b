"""Provide small evaluations, and readers that turn a finished report back into text."""

import io
from dataclasses import dataclass, field
from functools import cached_property
from html.parser import HTMLParser

import numpy as np
import pytest
from pypdf import PdfReader

import reportgen
from reportgen.render.outputs import render_files


class Html(HTMLParser):
    """The text that a reader sees, and the elements around it."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.pieces, self.hidden = source, [], [], False
        self.feed(source)
        self.text = " ".join(" ".join(self.pieces).replace("\u200e", "").split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self.hidden = tag in ("script", "style")

    def handle_endtag(self, tag):
        self.hidden = False

    def handle_data(self, data):
        if not self.hidden:
            self.pieces.append(data)


@dataclass
class Rendered:
    report: reportgen.Report
    template: object = None
    files: dict = field(default_factory=dict)

    def file(self, format):
        if format not in self.files:
            made = render_files(self.report.evaluation, self.report.to_json(), [format], self.template)
            self.files[format] = made[f"report.{format}"]
        return self.files[format]

    @cached_property
    def html(self):
        return Html(self.file("html").decode())

    @cached_property
    def pdf(self):
        return PdfReader(io.BytesIO(self.file("pdf")))

    @cached_property
    def pages(self):
        return [" ".join(page.extract_text().split()) for page in self.pdf.pages]


@pytest.fixture(scope="session")
def render():
    return Rendered


@pytest.fixture(scope="session")
def loans():
    """A sound model, a noisier one, and a column to slice by."""
    random = np.random.default_rng(3)
    logit = random.normal(-1, 1.5, 600)
    return {
        "default": (random.random(600) < 1 / (1 + np.exp(-logit))).astype(int),
        "champion": 1 / (1 + np.exp(-logit)),
        "challenger": 1 / (1 + np.exp(-logit - random.normal(0, 2, 600))),
        "region": random.choice(["north", "south", "east"], 600),
    }


@pytest.fixture(scope="session")
def review(loans):
    """A binary report with everything that can be asked for."""
    report = reportgen.evaluate(
        loans,
        truth="default",
        score=["champion", "challenger"],
        by="region",
        cost={"fp": 1, "fn": 5},
        prevalence=0.1,
        equivocal=0.1,
        require=["roc_auc>=0.99"],
        title="Loan review",
        meta={"owner": "Credit risk"},
    )
    return Rendered(report)


@pytest.fixture(scope="session")
def worked():
    """Eight rows: 3 found, 1 missed, 2 false alarms, 2 cleared; 13 of the 16 pairs are in order."""
    return reportgen.evaluate(truth=[1, 1, 1, 1, 0, 0, 0, 0], score=[0.9, 0.8, 0.6, 0.4, 0.7, 0.5, 0.2, 0.1])


@pytest.fixture(scope="session")
def many_classes():
    def evaluate(classes, rows=600, **settings):
        random = np.random.default_rng(5)
        truth = np.arange(rows) % len(classes)
        odds = np.exp(random.normal(size=(rows, len(classes))) + 2 * np.eye(len(classes))[truth])
        score = odds / odds.sum(axis=1, keepdims=True)
        return reportgen.evaluate(truth=np.array(classes)[truth], score=score, classes=classes, **settings)

    return evaluate
