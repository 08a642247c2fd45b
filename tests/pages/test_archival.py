"""What the PDF does with characters, colours and pictures that PDF/A cannot hold as they are."""

import io

import numpy as np
import pypdf
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

import reportgen
from reportgen.errors import ReportgenError
from reportgen.render.pdfa import archival_picture

NO_FONT_HAS = "\ufdd0"


@pytest.fixture
def report():
    return reportgen.evaluate(truth=["cat", "dog", "cat"], pred=["cat", "dog", "dog"], positive="cat")


def test_a_character_without_a_font_is_spelt_out_and_the_user_is_told(tmp_path, caplog):
    labels = ["cat", f"d{NO_FONT_HAS}g", "\ue000"] * 3
    folder = reportgen.evaluate(truth=labels, pred=labels).save(tmp_path)
    text = "".join(page.extract_text() for page in pypdf.PdfReader(folder / "report.pdf").pages)
    assert "d[U+FDD0]g" in text and "[U+E000]" in text and NO_FONT_HAS not in text
    assert "is the Unicode number" in text
    assert "[U+E000] and [U+FDD0]" in caplog.text and "fonts-noto" in caplog.text
    assert f"d{NO_FONT_HAS}g" in (folder / "report.html").read_text()


def test_a_colour_font_that_would_leave_a_blank_counts_as_none(tmp_path, monkeypatch):
    monkeypatch.setattr("weasyprint.text.ffi.harfbuzz_vector", None)
    font, names = FontBuilder(1000), [".notdef", "rune", "layer"]
    font.setupGlyphOrder(names)
    font.setupCharacterMap({0x16A0: "rune"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    font.setupHorizontalMetrics(dict.fromkeys(names, (800, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Layers", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.setupCOLR({"rune": [("layer", 0)]})
    font.setupCPAL([[(1, 0, 0, 1)]])
    font.save(tmp_path / "layers.ttf")
    css = "@font-face { font-family: Layers; src: url(layers.ttf) } h1 { font-family: Layers, serif }"
    (tmp_path / "custom.css").write_text(css)
    report = reportgen.evaluate(truth=[0, 1], pred=[0, 1], title="Aᚠ")
    folder = report.save(tmp_path / "out", format="pdf", template=tmp_path)
    assert "A[U+16A0]" in pypdf.PdfReader(folder / "report.pdf").pages[0].extract_text()


@pytest.mark.parametrize(
    ("css", "message"),
    [("h1 { color: device-cmyk(0 1 1 0) }", "RGB"), ('h1::after { content: "\\fdd0" }', r"U\+FDD0")],
)
def test_a_template_that_cannot_be_pdfa_is_refused(report, tmp_path, css, message):
    (tmp_path / "custom.css").write_text(css)
    with pytest.raises(ReportgenError, match=message):
        report.save(tmp_path / "out", format="pdf", template=tmp_path)


@pytest.mark.parametrize(
    ("picture", "kind", "colour"),
    [
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("I;16", (8, 8), 100 * 257), "PNG", (100, 100, 100)),
        (Image.new("RGBA", (8, 8), (0, 0, 255, 0)).quantize(), "PNG", (0, 0, 255, 0)),
    ],
)
def test_a_converted_picture_keeps_its_colour(picture, kind, colour):
    picture.save(file := io.BytesIO(), kind)
    converted = Image.open(io.BytesIO(archival_picture(file.getvalue())))
    np.testing.assert_allclose(converted.getpixel((0, 0)), colour, atol=2)
