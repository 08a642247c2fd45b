"""The folder of Source Sans 3's TTF files in (npm: source-sans); the bundled subsets out.

The licence reserves the name "Source" for unmodified fonts, so the subsets are renamed.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

FAMILY = "Reportgen Sans"
LATIN = "20-7e,a0-17f,1a0-1a1,1af-1b0,218-21b,300-30c,1ea0-1ef9"
GREEK_AND_CYRILLIC = "384-3ce,400-45f,490-491"
SYMBOLS = "2009-2015,2018-2026,202f,2030,2039-203a,20ac,2122,2190-2193,2211-221e,2248,2260-2265,25bc"


def make(source: Path, weight: str) -> None:
    font = TTFont(source / f"SourceSans3-{weight}.ttf", recalcTimestamp=False)
    # Without ligatures, text copied from the PDF is the text that was typed. Digits are tabular by default.
    options = subset.Options(layout_features=["kern", "mark"], hinting=False, name_IDs=[0, 1, 2, 4, 6, 13])
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(f"{LATIN},{GREEK_AND_CYRILLIC},{SYMBOLS}"))
    subsetter.subset(font)
    stem = f"{FAMILY.replace(' ', '')}-{weight}"
    for record in font["name"].names:
        record.string = {1: FAMILY, 4: f"{FAMILY} {weight}", 6: stem}.get(record.nameID, record.toUnicode())
    font.save(Path(__file__).with_name(f"{stem}.ttf"))
    font.flavor = "woff2"
    font.save(Path(__file__).with_name(f"{stem}.woff2"))


if __name__ == "__main__":
    for weight in ("Regular", "Semibold"):
        make(Path(sys.argv[1]), weight)
