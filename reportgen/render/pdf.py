"""Render the report as a tagged PDF/A-3 file with report.json attached."""

import io
import threading
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from reportgen.errors import ReportgenError
from reportgen.render.assets import Assets, media_type
from reportgen.render.html import print_html
from reportgen.render.page import Page
from reportgen.render.sections.summary import PAGE_LINES, summary

# No such folder exists: the fetcher maps it to the template folder, whose real path stays out of the PDF.
TEMPLATE_URL = "file:///reportgen-template/"
SMALLER_ROOMS = (PAGE_LINES - 5, PAGE_LINES - 12, PAGE_LINES - 24)
NO_PANGO = (
    "The PDF needs the Pango library, which was not found. Install it with "
    "`sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu), "
    "`brew install pango` (macOS) or `conda install -c conda-forge pango`. --format html works without it."
)
_ONE_AT_A_TIME = threading.Lock()


def load_weasyprint() -> ModuleType:
    try:
        import weasyprint
    except OSError as error:
        raise ReportgenError(NO_PANGO) from error
    module: ModuleType = weasyprint
    return module


def pdf_bytes(page: Page, report_json: bytes, template: Path | None) -> bytes:
    weasyprint = load_weasyprint()
    created = _created(page.evaluation.provenance.created)
    attachment = weasyprint.Attachment(
        file_obj=io.BytesIO(report_json),
        name="report.json",
        description="Every number in this report",
        created=created,
        modified=created,
        relationship="Source",
    )
    options = {"pdf_variant": "pdf/a-3a", "attachments": [attachment]}

    def lay_out(content: Page, room: int) -> Any:
        html = print_html(content, template, room)
        source = weasyprint.HTML(string=html, base_url=TEMPLATE_URL, url_fetcher=_fetcher(Assets(template)))
        return source.render(**options)

    def fits(document: Any, room: int) -> bool:
        last = "summary-end" if summary(page.evaluation, room).setting == "crowded" else "contents"
        return not any(last in later.anchors for later in document.pages[1:])

    with _ONE_AT_A_TIME:
        document = lay_out(page, PAGE_LINES)
        if not fits(document, PAGE_LINES):
            # The summary is cut by an estimate of its height. Less room is tried with the sections empty.
            bare = replace(
                page, sections={name: replace(each, rows=[]) for name, each in page.sections.items()}
            )
            room = next((room for room in SMALLER_ROOMS if fits(lay_out(bare, room), room)), 1)
            document = lay_out(page, room)
        return bytes(document.write_pdf(finisher=_undate_fonts, **options))


def _fetcher(assets: Assets) -> Any:
    urls = load_weasyprint().urls

    class TemplateOnly(urls.URLFetcher):  # type: ignore[misc, name-defined]
        def fetch(self, url: str, headers: object = None) -> Any:
            if url.startswith("data:"):
                return super().fetch(url, headers)
            if not url.startswith(TEMPLATE_URL):
                raise PermissionError("only embedded data and the template folder may be read")
            name = unquote(url.removeprefix(TEMPLATE_URL))
            return urls.URLFetcherResponse(url, assets.read(name), {"Content-Type": media_type(name)})

    return TemplateOnly()


def _created(text: str) -> datetime:
    try:
        return datetime.strptime(text, "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC)
    except ValueError as error:
        raise ReportgenError(
            "The report’s date is damaged: it should read like 2027-01-31T09:30:00Z."
        ) from error


def _undate_fonts(_document: object, pdf: Any) -> None:
    """Fonts that pass through fontTools carry the time: emoji, variable fonts, or any without HarfBuzz."""
    from fontTools.ttLib import TTFont  # comes with WeasyPrint, and is as slow to import

    for item in pdf.objects:
        stream_dict = getattr(item, "extra", {})
        if "Length1" in stream_dict or stream_dict.get("Subtype") == "/OpenType":
            font = TTFont(io.BytesIO(item.stream[0]), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)
            font["head"].modified = font["head"].created
            undated = io.BytesIO()
            font.save(undated)
            item.stream = [undated.getvalue()]
            if "Length1" in stream_dict:
                stream_dict["Length1"] = len(item.stream[0])
