"""A costs file in; its prices out."""

import math

from reportgen.errors import InputError
from reportgen.load import names
from reportgen.load.labels import spelling
from reportgen.load.memory.table import Table
from reportgen.load.read.files import File, open_shard
from reportgen.load.settle.prices import Price
from reportgen.load.settle.roles import Header


def read_prices(files: list[File], encoding: str | None) -> list[Price]:
    prices = []
    for file in files:
        table = Table([open_shard(file, names.PRICE, encoding)])
        header = Header(table.name, table.columns)
        predicted, truth, cost = (header.named(name, "--costs") for name in names.PRICE)
        table.fetch(labels=[predicted, truth], numbers=[cost])
        calls, truths = (table.coded(column, table.rows + 1) for column in (predicted, truth))
        for row, amount in enumerate(table.numbers(cost)[0].tolist()):
            if not math.isfinite(amount):
                raise InputError(f"{table.place(row)}: the cost is missing or infinite. Give a number.")
            call, true = (spelling(coded.cells[coded.codes[row]]) for coded in (calls, truths))
            prices.append(Price(predicted=call, truth=true, cost=amount, place=table.name))
    return prices
