"""Sum, for each cell of the confusion matrix, what every mean over rows needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np

from reportgen.arrays import Floats
from reportgen.count.engine.rows import Scored
from reportgen.load.engines.expressions import AMOUNT, SQUARE, Frame, Sums, combined, real, split_by, summed
from reportgen.metrics.confusion import Confusion
from reportgen.metrics.counts import Losses
from reportgen.metrics.intervals import Moments
from reportgen.metrics.weights import Weights


def _checksum(numbers: Sequence[nw.Expr]) -> nw.Expr:
    """A whole number, so that it adds up the same in any order, which a change to the row would alter."""
    spread = combined(
        number.clip(real(-1e6), real(1e6)) * real(1234567.891 + 9876.543 * at)
        for at, number in enumerate(numbers)
    )
    return ((spread - spread.floor()) * real(2**24)).floor().cast(nw.Int64())


@dataclass(frozen=True)
class Cells:
    sums: Sums
    classes: int

    @classmethod
    def of(
        cls,
        frame: Frame,
        scored: Scored,
        classes: int,
        *,
        means: Mapping[str, nw.Expr],
        by: Sequence[str] = (),
    ) -> "Cells":
        """`means` are the values whose `moments` will be asked for."""
        terms = {
            "amount": AMOUNT,
            "square": SQUARE,
            "checksum": _checksum([nw.col("amount_read"), *map(nw.col, scored.given)]),
        }
        for key, value in means.items():
            terms |= {
                f"{key}_amount": AMOUNT * value,
                f"{key}_square": SQUARE * value,
                f"{key}_second": SQUARE * value * value,
            }
        if not by and len(scored.ranked) > 1:
            terms |= {f"class{at}": AMOUNT * nw.col(name) for at, name in enumerate(scored.ranked)}
        rows = frame.select(
            *by, "truth", decision=nw.col(scored.decision) if scored.decision else nw.lit(0), **terms
        )
        totals = {name: nw.col(name).sum() for name in terms}
        return cls(summed(rows, [*by, "truth", "decision"], rows=nw.len(), **totals), classes)

    def split_by(self, column: str) -> Iterator[tuple[int, "Cells"]]:
        return ((value, Cells(own, self.classes)) for value, own in split_by(self.sums, column))

    def identity(self) -> bytes:
        """Whole numbers only: the last digits of other sums depend on the order of adding."""
        return np.array(
            [self.sums[name] for name in ("truth", "decision", "rows", "checksum")], "<f8"
        ).tobytes()

    def by_truth(self, name: str) -> Floats:
        return np.bincount(self.sums["truth"].astype(np.intp), self.sums[name], self.classes).astype(
            np.float64
        )

    def moments(self, key: str) -> Moments | None:
        if f"{key}_amount" not in self.sums:
            return None
        return Moments(
            *map(self.by_truth, ("amount", "square", f"{key}_amount", f"{key}_square", f"{key}_second"))
        )

    def confusion(self) -> Confusion:
        decision, truth = (self.sums[name].astype(np.intp) for name in ("decision", "truth"))
        return Confusion.of(decision, truth, self.classes, Weights(self.sums["amount"], self.sums["square"]))

    def losses(self) -> Losses | None:
        brier, log_loss = self.moments("brier"), self.moments("log_loss")
        return Losses(brier, log_loss) if brier and log_loss else None

    def score_sums(self) -> Floats:
        return np.column_stack([self.by_truth(f"class{at}") for at in range(self.classes)])
