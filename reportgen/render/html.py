"""Render the report as one self-contained HTML file, or as the HTML from which the PDF is made."""

import math
from pathlib import Path
from urllib.parse import quote

from reportgen.render.assets import Assets
from reportgen.render.explorer import explorers
from reportgen.render.gauges import gauges
from reportgen.render.page import Page
from reportgen.render.sections.summary import summary
from reportgen.render.templating import fill


def screen_html(page: Page, template: Path | None) -> str:
    return _html(page, template, None)


def print_html(page: Page, template: Path | None, summary_lines: int) -> str:
    return _html(page, template, summary_lines)


def _html(page: Page, template: Path | None, summary_lines: int | None) -> str:
    for_pdf = summary_lines is not None
    assets = Assets(template)

    def link(name: str) -> str:
        # The PDF's fetcher reads the file, which is quicker than parsing it as a data URI.
        assets.read(name)
        return quote(name)

    return fill(
        "report.html",
        template,
        evaluation=page.evaluation,
        summary=summary(page.evaluation, summary_lines or math.inf),
        sections=page.sections,
        record=page.record,
        explorers=[] if for_pdf else explorers(page.evaluation),
        gauges=gauges(page.evaluation),
        pdf=for_pdf,
        asset=link if for_pdf else assets.data_uri,
        logo=assets.logo(),
    )
