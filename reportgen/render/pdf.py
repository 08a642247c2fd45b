"""Render the report as a tagged PDF/A-3 file with report.json attached."""

import io
import logging
import threading
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from reportgen.errors import ReportgenError
from reportgen.formatting import series
from reportgen.render import pdfa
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
FONTS_TO_INSTALL = (
    "On Debian and Ubuntu, fonts-noto-core, fonts-noto-cjk and fonts-noto-color-emoji cover most."
)
SPELT_OUT_NOTE = 'footer::after { content: " · [U+…] is the Unicode number of a character that had no font" }'
_ONE_AT_A_TIME = threading.Lock()


def load_weasyprint() -> ModuleType:
    try:
        import weasyprint
    except OSError as error:
        raise ReportgenError(NO_PANGO) from error
    module: ModuleType = weasyprint
    return module


def pdf_bytes(page: Page, report_json: bytes, template: Path | None) -> bytes:
    """Characters that cannot be printed are spelt out, since a box is neither readable nor PDF/A."""
    with _ONE_AT_A_TIME:
        pdf, unprintable = _written(page, report_json, template, ())
        if not unprintable:
            return pdf
        pdf, left = _written(page, report_json, template, unprintable)
    if left:
        raise ReportgenError(
            f"The PDF has no font for {_listed(left)} in the template's own text or pictures. "
            f"Remove that, or install a font. {FONTS_TO_INSTALL}"
        )
    logging.getLogger("reportgen").warning(
        "Note: the PDF shows Unicode numbers, such as %s, for characters that it has no font for. "
        "Install one and run `reportgen render` on the report. %s",
        _listed(unprintable),
        FONTS_TO_INSTALL,
    )
    return pdf


def _code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def _listed(characters: Collection[str]) -> str:
    return series([_code_point(each) for each in sorted(characters)])


def _written(
    page: Page, report_json: bytes, template: Path | None, spelt_out: Collection[str]
) -> tuple[bytes, set[str]]:
    """The PDF, and the characters that it fails to print."""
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
    if spelt_out:
        options["stylesheets"] = [weasyprint.CSS(string=SPELT_OUT_NOTE)]

    def lay_out(content: Page, room: int) -> Any:
        html = print_html(content, template, room)
        for character in spelt_out:
            html = html.replace(character, _code_point(character))
        source = weasyprint.HTML(string=html, base_url=TEMPLATE_URL, url_fetcher=_fetcher(Assets(template)))
        return source.render(**options)

    def fits(document: Any, room: int) -> bool:
        last = "summary-end" if summary(page.evaluation, room).setting == "crowded" else "contents"
        return not any(last in later.anchors for later in document.pages[1:])

    document = lay_out(page, PAGE_LINES)
    if not fits(document, PAGE_LINES):
        # The summary is cut by an estimate of its height. Less room is tried with the sections empty.
        bare = replace(page, sections={name: replace(each, rows=[]) for name, each in page.sections.items()})
        room = next((room for room in SMALLER_ROOMS if fits(lay_out(bare, room), room)), 1)
        document = lay_out(page, room)
    return bytes(document.write_pdf(finisher=pdfa.finish, **options)), pdfa.unprintable(document)


def _fetcher(assets: Assets) -> Any:
    urls = load_weasyprint().urls

    class TemplateOnly(urls.URLFetcher):  # type: ignore[misc, name-defined]
        def fetch(self, url: str, headers: object = None) -> Any:
            if url.startswith("data:"):
                embedded = super().fetch(url, headers)
                content, kind = embedded.read(), embedded.headers["Content-Type"]
            elif url.startswith(TEMPLATE_URL):
                name = unquote(url.removeprefix(TEMPLATE_URL))
                content, kind = assets.read(name), media_type(name)
            else:
                raise PermissionError("only embedded data and the template folder may be read")
            if not kind.startswith(("image/svg", "font/", "text/css")):
                content = pdfa.archival_picture(content)
            return urls.URLFetcherResponse(url, content, {"Content-Type": kind})

    return TemplateOnly()


def _created(text: str) -> datetime:
    try:
        return datetime.strptime(text, "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC)
    except ValueError as error:
        raise ReportgenError(
            "The report’s date is damaged: it should read like 2027-01-31T09:30:00Z."
        ) from error
