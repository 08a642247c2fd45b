"""Show the whole report in a notebook's cell."""

from reportgen.evaluation import Evaluation
from reportgen.render.html import screen_html
from reportgen.render.page import page
from reportgen.render.templating import fill


def notebook_html(evaluation: Evaluation) -> str:
    """In a sandboxed frame, so that the report's styles and the notebook's leave each other alone."""
    return fill("notebook.html", None, document=screen_html(page(evaluation), None))
