"""Read a one-hot truth, a row of zeros and a one, as the class itself."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, quoted
from reportgen.load import names
from reportgen.load.columns import Column
from reportgen.load.decode.cells import Cells
from reportgen.load.decode.numbers import BadCellError, to_numbers
from reportgen.load.read.table import Shard
from reportgen.settings import Settings


def with_plain_truth(shard: Shard, settings: Settings) -> Shard:
    customs = names.TRUTH if settings.truth is None else (names.fold(settings.truth),)
    found = [at for at, column in enumerate(shard.columns) if names.fold(column.name) in customs]
    if len(found) == 1 and shard.columns[found[0]].width > 1:
        return OneHot(shard, found[0], settings.classes)
    return shard


@dataclass
class OneHot:
    shard: Shard
    at: int
    classes: tuple[str, ...]

    def __post_init__(self) -> None:
        self.name, self.decimal_mark = self.shard.name, self.shard.decimal_mark
        self.rows_to_read = self.shard.rows_to_read
        self.columns = list(self.shard.columns)
        self.columns[self.at] = Column(self.columns[self.at].name, "text")

    def read(
        self, labels: Collection[int], numbers: Collection[int], ids: Collection[int]
    ) -> Mapping[int, Cells]:
        cells = dict(self.shard.read(labels, numbers, ids))
        if self.at in labels:
            cells[self.at] = self._decoded(cells[self.at])
        return cells

    def _decoded(self, cells: Cells) -> Cells:
        column = self.shard.columns[self.at]
        classes = column.items or self.classes or tuple(map(str, range(column.width)))
        try:
            flags = to_numbers(cells, column, self.decimal_mark)
        except BadCellError as bad:
            raise self._not_one_hot(bad.row) from None
        missing = np.isnan(flags).all(axis=0)
        sound = missing | ((np.count_nonzero(flags, axis=0) == 1) & (flags.max(axis=0) == 1))
        if not sound.all():
            raise self._not_one_hot(int(sound.argmin()))
        if len(classes) != column.width:
            raise InputError(
                f"--classes lists {len(classes)} classes, but {quoted(column.name)} has {column.width} "
                "values a row. List one class for each, in their order."
            )
        return np.array([*classes, ""])[np.where(missing, -1, flags.argmax(axis=0))]

    def _not_one_hot(self, row: int) -> InputError:
        return InputError(
            f"{self.place(row)}: {quoted(self.columns[self.at].name)} has several values, and they are not "
            "zeros and a single 1. Each row needs one true class; name the column that has it with --truth. "
            "For multilabel data, with several labels a row, evaluate each label on its own."
        )

    def place(self, row: int) -> str:
        return self.shard.place(row)
