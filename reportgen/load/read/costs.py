"""Read the lines of a costs file."""

import math

from reportgen.errors import InputError
from reportgen.load import names
from reportgen.load.cost_entry import CostEntry
from reportgen.load.header import Header
from reportgen.load.labels import spelling
from reportgen.load.read.files import File
from reportgen.load.read.opening import open_shard
from reportgen.load.read.table import Table


def read_costs(files: list[File], encoding: str | None) -> list[CostEntry]:
    entries = []
    for file in files:
        table = Table([open_shard(file, names.COST_COLUMNS, encoding)])
        header = Header(table.name, table.columns)
        predicted, truth, cost = (header.named(name, "--costs") for name in names.COST_COLUMNS)
        table.fetch(labels=[predicted, truth], numbers=[cost])
        calls, truths = (table.coded(column, table.rows + 1) for column in (predicted, truth))
        for row, amount in enumerate(table.numbers(cost)[0].tolist()):
            if not math.isfinite(amount):
                raise InputError(f"{table.place(row)}: the cost is missing or infinite. Give a number.")
            call, true = (spelling(coded.cells[coded.codes[row]]) for coded in (calls, truths))
            entries.append(CostEntry(predicted=call, truth=true, cost=amount, place=table.name))
    return entries
