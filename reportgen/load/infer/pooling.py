"""Pool the slices that are so small that a row's class and score could be read from their measures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reportgen.errors import quoted
from reportgen.formatting import counted
from reportgen.load.plan import Bands, Coding
from reportgen.predictions import Slicing

FEWEST_ROWS = 5
POOL = "(small slices)"
POOLING = "is sliced so that no single row shows"


@dataclass(frozen=True)
class Cut:
    slicing: Slicing
    plan: Coding | Bands
    reading: tuple[str, ...] = ()


def pooled(cut: Cut, sizes: Mapping[int, float]) -> Cut:
    """`sizes` has the rows that count at each position."""
    values, column = cut.slicing.values, quoted(cut.slicing.column)
    members = [at for at, size in sizes.items() if 0 < size < FEWEST_ROWS]
    if not members:
        return cut
    name, small = POOL, counted(len(members), "slice")
    while name in values:
        name += "*"
    kept = [at for at in range(len(values)) if at not in members]
    place = {at: new for new, at in enumerate(kept)}
    plan: Coding | Bands
    if isinstance(cut.plan, Coding):
        plan = replace(
            cut.plan, positions={c: place.get(at, len(kept)) for c, at in cut.plan.positions.items()}
        )
    else:
        plan = replace(
            cut.plan, pooled=tuple(place.get(at, len(kept)) for at in range(len(cut.plan.edges) + 2))
        )
    shown = tuple(values[at] for at in kept)
    rest = (*(value for value in cut.slicing.rest if value in shown), name)
    withheld = name if sum(sizes[at] for at in members) < FEWEST_ROWS else None
    slicing = replace(cut.slicing, values=(*shown, name), rest=rest, withheld=withheld)
    sentence = f"{column} {POOLING}, by pooling {small} of under {FEWEST_ROWS} rows."
    return Cut(slicing, plan, (*cut.reading, sentence))
