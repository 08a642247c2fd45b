"""Generate docs/measures.md from the catalogue, and the JSON Schema from the stored report's types."""

import json
import math
from pathlib import Path
from typing import Any

from reportgen.archive.stored import schema
from reportgen.metrics.catalogue import FAMILIES
from reportgen.metrics.measure import AnyMeasure

DOCS = Path(__file__).parents[1] / "docs"
INTRODUCTION = """\
# Measures

<!-- Generated from the catalogue by `make docs`. -->

The key names a measure in report.json, in `report.metrics` and in `--require`. A measure that the input
cannot support is absent, and one that is undefined on the data is null, with the reason. With more than
two classes, the measures of one class are in `per_class`, each class against the rest.
[method.md](method.md) has the conventions and the intervals.
"""


def bound(value: float) -> str:
    return ("∞" if value == math.inf else "−∞" if value == -math.inf else f"{value:g}").replace("-", "−")


def row(measure: AnyMeasure) -> str:
    also = f" (also {', '.join(measure.aliases)})" if measure.aliases else ""
    low, high = map(bound, measure.range)
    cells = [
        f"`{measure.key}`",
        f"**{measure.title}**{also}. {measure.meaning}",
        measure.formula,
        f"{low} to {high}, {measure.direction.value}",
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def measures_page() -> str:
    heading = "| Key | Measure | Formula | Range |\n|---|---|---|---|\n"
    tables = (f"\n## {name}\n\n{heading}{''.join(map(row, family))}" for name, family in FAMILIES.items())
    return INTRODUCTION + "".join(tables)


def null_last(node: dict[str, Any]) -> dict[str, Any]:
    """Releases of msgspec list the alternatives in different orders."""
    if "anyOf" in node:
        node["anyOf"].sort(key=lambda alternative: alternative == {"type": "null"})
    return node


def schema_file() -> str:
    ordered = json.loads(json.dumps(schema()), object_hook=null_last)
    return json.dumps(ordered, indent=1, ensure_ascii=False) + "\n"


def generated() -> dict[Path, str]:
    return {
        DOCS / "measures.md": measures_page(),
        DOCS / "report.schema.json": schema_file(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
