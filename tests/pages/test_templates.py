"""Check what a user's template folder can change, and what it cannot reach."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reportgen.errors import ReportgenError


def picture(text):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="200" height="30"><text y="20">{text}</text></svg>'


def override(folder, block, content):
    folder.mkdir(exist_ok=True)
    template = f'{{% extends "base.html" %}}{{% block {block} %}}{content}{{% endblock %}}'
    (folder / "report.html").write_text(template)
    return folder


def test_a_folder_overrides_a_block_the_logo_and_the_paper(render, worked, tmp_path):
    override(tmp_path, "introduction", "<p>Committee copy of {{ evaluation.rows.used }} rows</p>")
    (tmp_path / "logo.svg").write_text(picture("ACME"))
    (tmp_path / "custom.css").write_text("@page { size: letter }")
    rendered = render(worked, tmp_path)
    assert "Committee copy of 8 rows" in rendered.html.text
    assert "Committee copy of 8 rows" in " ".join(rendered.pages)
    assert "ACME" in rendered.pages[0].replace(" ", "")
    assert rendered.pdf.pages[0].mediabox.width == 612
    logo = next(attributes for _, attributes in rendered.html.tags if attributes.get("class") == "logo")
    assert logo["src"].startswith("data:image/svg+xml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{% if %}", r'"report.html", line 1'),
        ("{{ nothing }}", "'nothing' is undefined"),
        ('{{ asset("../outside.svg") }}', 'no file "../outside.svg"'),
    ],
)
def test_a_broken_template_is_refused(render, worked, tmp_path, content, message):
    (tmp_path / "outside.svg").write_text(picture("OUTSIDE"))
    with pytest.raises(ReportgenError, match=message):
        render(worked, override(tmp_path / "theme", "introduction", content)).file("html")


def test_the_html_refers_to_nothing_outside_itself(review):
    links = [value for _, each in review.html.tags for name, value in each.items() if name in ("src", "href")]
    assert {link[:5] if link.startswith("data:") else link[0] for link in links} == {"data:", "#"}
    assert review.html.source.count("url(") == review.html.source.count('url("data:')


def test_the_pdf_fetches_only_from_the_template_folder(render, worked, tmp_path):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    outside = tmp_path / "outside.svg"
    outside.write_text(picture("OUTSIDE"))
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = ["inside.svg", "link.svg", "../outside.svg", "%2e%2e/outside.svg", outside.as_uri()]
        sources.append(f"http://127.0.0.1:{server.server_port}/logo.svg")
        folder = override(tmp_path / "theme", "logo", "".join(f'<img src="{each}">' for each in sources))
        (folder / "inside.svg").write_text(picture("INSIDE"))
        (folder / "link.svg").symlink_to(outside)
        text = "".join(render(worked, folder).pages).replace(" ", "")
        server.shutdown()
    assert "INSIDE" in text
    assert "OUTSIDE" not in text
    assert requests == []
