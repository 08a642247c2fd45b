"""Do what PDF/A asks, and repeatable bytes need, where WeasyPrint leaves it undone."""

import io
import unicodedata
from typing import Any

from reportgen.errors import ReportgenError

# Pillow's modes that WeasyPrint writes as they are, in colours that the sRGB output intent covers.
PLAIN_MODES = ("1", "L", "LA", "RGB", "RGBA")


def archival_picture(content: bytes) -> bytes:
    """A CMYK, 16-bit or palette picture as an 8-bit PNG. Anything else is left as it is."""
    from PIL import Image, ImageOps, UnidentifiedImageError  # comes with WeasyPrint

    try:
        picture: Image.Image = Image.open(io.BytesIO(content))
    except UnidentifiedImageError:
        return content
    if picture.mode in PLAIN_MODES:
        return content
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):  # which Pillow would clip to 8 bits, not scale
        picture = picture.convert("I").point(lambda level: level / 257)
    converted = io.BytesIO()
    picture.convert("RGBA" if picture.has_transparency_data else "RGB").save(
        converted, "PNG", icc_profile=None
    )
    return converted.getvalue()


def unprintable(document: Any) -> set[str]:
    """The characters of a written document that show as a box or a blank, or that PDF/A forbids."""
    from weasyprint.text.ffi import harfbuzz_vector

    found = set()
    for font in document.fonts.values():
        used = set("".join(font.to_unicode.values()))
        found |= {chr(code) for code in font.missing}
        found |= {each for each in used if unicodedata.category(each) == "Co" or each == "\ufeff"}
        if "COLR" in font.tables and not harfbuzz_vector:  # without it, such a colour font is not drawn
            found |= {each for each in used if not each.isascii()}
    return found


def finish(_document: object, pdf: Any) -> None:
    for item in pdf.objects:
        entries = getattr(item, "extra", {})
        if "Interpolate" in entries:
            entries["Interpolate"] = "false"
        elif "Length1" in entries or entries.get("Subtype") == "/OpenType":
            _undate_font(item)
        elif any(step in (b"/DeviceCMYK cs", b"/DeviceCMYK CS") for step in getattr(item, "stream", ())):
            raise ReportgenError(
                "The template has a device-cmyk() colour, which this PDF/A file cannot hold. Give it in RGB."
            )


def _undate_font(stream: Any) -> None:
    """Fonts that pass through fontTools carry the time: emoji, variable fonts, or any without HarfBuzz."""
    from fontTools.ttLib import TTFont  # comes with WeasyPrint, and is as slow to import

    font = TTFont(io.BytesIO(stream.stream[0]), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)
    font["head"].modified = font["head"].created
    undated = io.BytesIO()
    font.save(undated)
    stream.stream = [undated.getvalue()]
    if "Length1" in stream.extra:
        stream.extra["Length1"] = len(stream.stream[0])
