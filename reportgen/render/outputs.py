"""Render the report's files in the formats that were asked for.

The heavy libraries are imported only by the formats that need them.
"""

import contextlib
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from reportgen.environment import pinned_time
from reportgen.errors import ReportgenError
from reportgen.evaluation import Evaluation


def render_files(
    evaluation: Evaluation, report_json: bytes, formats: Collection[str], template: Path | None = None
) -> dict[str, bytes]:
    pinned_time()
    files = {}
    if "html" in formats or "pdf" in formats:
        from reportgen.render.html import screen_html
        from reportgen.render.page import page

        content = page(evaluation)
        if "html" in formats:
            files["report.html"] = screen_html(content, template).encode()
        if "pdf" in formats:
            from reportgen.render.pdf import pdf_bytes

            files["report.pdf"] = pdf_bytes(content, report_json, template)
    if "md" in formats:
        from reportgen.render.sections.summary import summary
        from reportgen.render.templating import fill

        files["report.md"] = fill(
            "report.md", template, evaluation=evaluation, summary=summary(evaluation)
        ).encode()
    return files


def warm_up(formats: Collection[str]) -> None:
    """Import and compile ahead what these formats need, so that it can overlap with reading the data."""
    if "html" in formats or "pdf" in formats:
        from reportgen.render.templating import bundled_environment

        import_module("reportgen.render.html")
        environment = bundled_environment()
        for name in environment.list_templates(["html"]):
            if name != "notebook.html":
                environment.get_template(name)
    if "pdf" in formats:
        from reportgen.render.pdf import load_weasyprint

        with contextlib.suppress(ReportgenError):  # rendering meets it again, and reports it
            load_weasyprint()
