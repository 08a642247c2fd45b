"""Group an engine's rows by cluster, truth and every model's decision, for paired tests and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import narwhals as nw
import numpy as np

from reportgen.count.engine.rows import Scored
from reportgen.load.engines.expressions import AMOUNT, SQUARE, Frame, Sums, split_by
from reportgen.metrics.counts import DecidedRows, Losses, LossRows
from reportgen.metrics.variance import Design
from reportgen.metrics.weights import Weights

# Past this, the groups would be the rows over again. What needs them is then null, with its reason.
MOST_GROUPS = 4_000_000


@dataclass(frozen=True)
class Joint:
    sums: Sums
    design: Design

    @classmethod
    def of(cls, sums: Sums) -> "Joint":
        clusters = np.unique(sums["cluster"], return_inverse=True)[1] if "cluster" in sums else None
        return cls(sums, Design(Weights(sums["amount"], sums["square"]), len(sums["amount"]), clusters))

    def decided_rows(self, model: int) -> DecidedRows:
        truth, decision = (self.sums[name].astype(np.intp) for name in ("truth", f"decision{model}"))
        return DecidedRows(self.design, truth, decision)

    def loss_rows(self, model: int) -> "partial[LossRows] | None":
        """A cluster's sum of losses is all that its interval needs, so each group's mean will do."""
        if f"brier{model}" not in self.sums:
            return None
        means = (self.sums[f"{loss}{model}"] / self.sums["amount"] for loss in Losses._fields)
        return partial(LossRows, self.design, self.sums["truth"].astype(np.intp), *means)


def joints(frame: Frame, models: Sequence[Scored], *, by: str | None, clustered: bool) -> dict[int, Joint]:
    """For each value of the slice column `by`, or under 0 for all rows. Empty if the groups are too many."""
    keys = {"part": nw.col(by) if by else nw.lit(0), **({"cluster": nw.col("cluster")} if clustered else {})}
    keys["truth"] = nw.col("truth")
    keys |= {
        f"decision{at}": nw.col(own.decision) if own.decision else nw.lit(0) for at, own in enumerate(models)
    }
    terms = {"amount": AMOUNT, "square": SQUARE}
    for at, own in enumerate(models if clustered else ()):
        terms |= {
            f"{loss}{at}": AMOUNT * nw.col(own.values[loss]) for loss in Losses._fields if loss in own.values
        }
    groups = (
        frame.filter(AMOUNT > 0)
        .select(**keys, **terms)
        .group_by(*keys)
        .agg(*(nw.col(name).sum() for name in terms))
    )
    table = groups.head(MOST_GROUPS + 1).collect(backend="pyarrow")
    if len(table) > MOST_GROUPS:
        return {}
    if clustered:
        table = table.with_columns(nw.col("cluster").rank("dense"))
    columns = {name: table[name].cast(nw.Float64()).to_numpy() for name in table.columns}
    order = np.lexsort([columns[key] for key in reversed(keys)])
    ordered = {name: column[order] for name, column in columns.items()}
    return {value: Joint.of(own) for value, own in split_by(ordered, "part")}
