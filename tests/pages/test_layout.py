"""Where things land on the PDF's pages."""

import pytest

from reportgen.plots.chart import Chart, axis
from reportgen.render.figures import figure
from reportgen.render.flow import flowed
from reportgen.render.page import Chapter, page
from reportgen.render.parts import Heading, Table, columns, entries

PAIR = [("figure", figure(Chart("A figure", "Its caption.", axis("x"), axis("y"), [])))] * 2
HEADING = [("heading", Heading("Another subject"))]


def table(rows):
    return [("table", Table("A table", columns("Name", 50, "Value"), [entries("a", "1")] * rows))]


def order(*rows):
    placed = flowed({"one": Chapter("one", "One", list(rows))}, after_contents=False)["one"].rows
    return [rows.index(row) for row in placed]


def test_a_table_moves_up_where_figures_would_leave_a_hole():
    assert order(table(31), PAIR, table(20)) == [0, 2, 1]


def test_the_order_stays_where_the_figures_fit():
    assert order(table(10), PAIR, table(20)) == [0, 1, 2]


def test_a_table_does_not_leave_its_heading():
    assert order(table(31), PAIR, HEADING, table(20)) == [0, 1, 2, 3]


def test_no_page_is_a_quarter_empty_before_the_closing_ones(review):
    # Fails when report.css and the estimates in heights.py drift apart.
    for each in review.pdf.pages[:-2]:
        assert lowest_text(each) < 0.28 * float(each.mediabox.height)


def lowest_text(pdf_page):
    """In points from the foot of the sheet, the footer aside."""
    heights = []

    def visit(text, outer, inner, *_):
        if text.strip():
            heights.append(inner[5] * outer[3] + outer[5])

    pdf_page.extract_text(visitor_text=visit)
    return min(height for height in heights if height > 50)


@pytest.mark.parametrize("crowded", [True, False])
def test_data_starts_on_page_two(render, review, worked, crowded):
    pages = (review if crowded else render(worked)).pages
    assert ["What was read" in text for text in pages[:2]] == [False, True]


def test_a_figure_without_a_partner_takes_the_whole_width(many_classes):
    (_, lone), *others = page(many_classes(["a", "b", "c"]).evaluation).sections["thresholds"].rows[0]
    assert not others
    assert lone.frame.width > 2 * PAIR[0][1].frame.width
