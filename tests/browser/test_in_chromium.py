"""The HTML report in a real browser. AXE_JS is the path of axe.min.js, from npm's axe-core."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import reportgen
from reportgen.formatting import amount, number
from reportgen.model_options import threshold_text

DESKTOP, PHONE = 1280, 375
RANDOM = np.random.default_rng(11)
SCORES = RANDOM.beta(2, 3, 800).round(3)
TRUTH = RANDOM.random(800) < SCORES


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Without a Chromium on the PATH, Playwright uses the one that it installed.
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser")
        )


@pytest.fixture(scope="module")
def reports():
    rows = {"y": TRUTH, "p": SCORES, "q": SCORES[::-1], "site": RANDOM.choice(["a", "b", "c"], 800)}
    kinds = np.arange(800) % 12
    odds = np.exp(RANDOM.normal(size=(800, 12)) + 2 * np.eye(12)[kinds])
    return {
        "binary": reportgen.evaluate(
            rows, truth="y", score=["p", "q"], by="site", cost="fp=1,fn=4", require="roc_auc>=0.9"
        ),
        "multiclass": reportgen.evaluate(truth=kinds, score=odds / odds.sum(axis=1, keepdims=True)),
    }


@pytest.fixture
def open_report(browser, reports, tmp_path):
    def opened(kind="binary", width=DESKTOP, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("requestfailed", lambda request: problems.append(request.url))
        page.goto((reports[kind].save(tmp_path / kind, format="html") / "report.html").as_uri())
        return page

    problems = []
    yield opened
    for context in browser.contexts:
        context.close()
    assert problems == []


def field(page, name):
    return page.locator(f".panel:visible [data-field={name}]").inner_text()


def test_the_explorer_opens_on_the_candidate_and_agrees_with_counting_its_rows(open_report, reports):
    page = open_report()
    thresholds = reports["binary"].models[1].threshold_table.thresholds
    for stop in range(0, len(thresholds), len(thresholds) // 8):
        page.locator("#threshold-1").fill(str(stop))
        flagged = thresholds[stop] <= SCORES[::-1]
        tp, fp, fn, tn = (int((a & b).sum()) for a in (flagged, ~flagged) for b in (TRUTH, ~TRUTH))
        assert field(page, "threshold") == threshold_text(thresholds[stop])
        assert [field(page, name) for name in ("tp", "fp", "fn", "tn")] == [
            amount(n) for n in (tp, fp, fn, tn)
        ]
        assert field(page, "recall") == number(tp / (tp + fn))
        assert field(page, "total_cost") == amount(fp + 4 * fn)


def test_the_explorer_shows_the_chosen_model(open_report, reports):
    page = open_report()
    for model in reversed(reports["binary"].models):
        page.locator("#explorer select").select_option(model.name)
        assert field(page, "recall") == number(model.metrics["recall"].value)


def test_the_dot_on_the_roc_curve_stands_over_its_false_positive_rate(open_report):
    page = open_report()
    page.locator("#threshold-1").fill("40")
    roc = page.locator("#explorer figure").nth(1)
    zero, one, dot = (
        (box := each.bounding_box())["x"] + box["width"] / 2
        for each in (roc.locator(".x").first, roc.locator(".x").last, roc.locator(".marker"))
    )
    assert (dot - zero) / (one - zero) == pytest.approx(float(field(page, "fpr")), abs=0.01)


def test_the_explorer_works_by_keyboard(open_report):
    page = open_report()
    assert field(page, "threshold") == "0.5"
    page.locator("#threshold-1").focus()
    page.keyboard.press("ArrowRight")
    assert float(field(page, "threshold")) > 0.5
    page.keyboard.press("Home")
    assert field(page, "fn") == "0"
    assert "recall 1.000" in page.locator("#threshold-1").get_attribute("aria-valuetext")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert field(page, "threshold") == "0.5"


def test_without_javascript_only_the_explorer_is_missing(open_report):
    page = open_report(java_script_enabled=False)
    hidden = [each.get_attribute("id") for each in page.locator("section").all() if not each.is_visible()]
    assert hidden == ["explorer"]
    assert page.locator("#ranking img").first.bounding_box()["height"] > 100


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("kind", ["binary", "multiclass"])
def test_the_page_fits_its_window_and_axe_finds_nothing_serious(open_report, kind, width):
    page = open_report(kind, width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.evaluate(Path(os.environ["AXE_JS"]).read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then(result => result.violations)")
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
