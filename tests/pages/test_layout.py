"""Check where things land on the PDF's pages."""

import html
import re

import pytest

from reportgen.plots.chart import Chart, axis
from reportgen.render.figures import figure
from reportgen.render.page import page


def test_the_pdf_has_its_figures_and_tables_in_the_order_of_the_html(review):
    titles = []
    for name in page(review.report.evaluation).sections:
        section = re.search(f'<section id="{name}">.*?</section>', review.html.source, re.DOTALL)[0]
        titles += map(html.unescape, re.findall("<h3>(.*?)</h3>", section))
    assert {"ROC curve", "Measures of ranking"} <= set(titles)
    # The summary's headline measures share words with these titles, so page one is left out.
    lines = [line.strip() for each in review.pdf.pages[1:] for line in each.extract_text().splitlines()]
    unread = iter(lines)
    assert [title for title in titles if title in unread] == titles


@pytest.mark.parametrize("crowded", [True, False])
def test_data_starts_on_page_two(render, review, worked, crowded):
    pages = (review if crowded else render(worked)).pages
    assert ["What was read" in text for text in pages[:2]] == [False, True]


def test_a_figure_without_a_partner_takes_the_whole_width(many_classes):
    (_, lone), *others = page(many_classes(["a", "b", "c"]).evaluation).sections["thresholds"].rows[0]
    assert not others
    assert lone.frame.width > 2 * figure(Chart("", "", axis("x"), axis("y"), [])).frame.width
