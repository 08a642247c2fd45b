"""Odd tables go through memory and DuckDB: the same result, a null with its reason, or a refusal."""

import csv
import datetime
import io
import os
import random
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from alike import assert_same

from reportgen import InputError, evaluate

NAN = float("nan")
CLASSES = [
    [[0], [1]],
    [[0.0], [1.0]],
    [[False], [True]],
    [["0", "0.0", " 0"], ["1", "1.0", "TRUE"]],
    [["no", "No", "no "], ["yes", "YES"]],
    [["négatif"], ["a,b", "a,b "], ['say "x"']],
    [[0], [1], [2]],
    [["cat", "Cat"], ["dog"], ["None"]],
]
BLANKS = {str: [None, "", " ", "NA", "nan", "null"], float: [None, NAN]}
SPELLINGS = [
    repr,
    lambda number: f"{number:.2e}",
    lambda number: f" {number} ",
    lambda number: f"{100 * number:.1f}%",
    lambda number: repr(number).replace(".", ","),
]
STRAYS = [
    "high",
    "1_0",
    "0x1",
    "1d",
    "inf",
    "-0.0",
    "−0.1",
    "+.5",
    "1e-400",
    "0.5\t",
    "50 %",
    "1,000",
    "-nan",
]
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%m/%d/%Y %H:%M", "%Y-%m-%dT%H:%M:%S+02:00", "%B %d, %Y"]
ZONES = [None, "UTC", "America/Los_Angeles", "+05:30", "-03:30"]


class Maker:
    def __init__(self, rng):
        self.rng, self.rows = rng, rng.choice([6, 30, 80, 260])
        self.classes, self.as_text, self.options = rng.choice(CLASSES), self.sometimes(0.5), {}
        self.are_logits = self.sometimes(0.2)
        self.truth = [rng.randrange(len(self.classes)) for _ in range(self.rows)]

    def sometimes(self, share=0.3):
        return self.rng.random() < share

    def with_blanks(self, cells):
        blanks = BLANKS.get(type(cells[0]), [None])
        share = self.rng.choice([0, 0, 0.1])
        return [self.rng.choice(blanks) if self.sometimes(share) else cell for cell in cells]

    def drawn(self, values):
        return self.with_blanks(self.rng.choices(values, k=self.rows))

    def labels(self, wrong):
        chosen = [
            self.rng.choice(self.classes) if self.sometimes(wrong) else self.classes[at] for at in self.truth
        ]
        return self.with_blanks([self.rng.choice(spellings) for spellings in chosen])

    def numbers(self, cells):
        if self.sometimes(0.7):
            return pa.array(self.with_blanks(cells), self.rng.choice([pa.float64(), pa.float32()]))
        texts = self.with_blanks(list(map(self.rng.choice(SPELLINGS), cells)))
        if self.sometimes():
            texts[-1] = self.rng.choice(STRAYS)
        return texts

    def scores(self, name):
        """The columns, and what --score calls them."""
        rng, size, digits = self.rng, len(self.classes), self.rng.choice([1, 3, 12])
        odds = [[rng.random() ** 3 + 0.3 * (at == true) for at in range(size)] for true in self.truth]
        shares = [[each / sum(row) for each in row] for row in odds]
        if self.sometimes(0.03 if self.as_text else 0.3):
            self.options["classes"] = [str(own[0]) for own in self.classes]
            lists = [[NAN, *row[1:]] if self.sometimes(0.03) else row for row in shares]
            return {name: self.with_blanks(lists)}, name
        if size > 2:
            return {
                f"{name}_{own[0]}": self.with_blanks([row[at] for row in shares])
                for at, own in enumerate(self.classes)
            }, f"{name}_*"
        shape = (
            (lambda share: 8 * share - 4) if self.are_logits else rng.choice([float] * 9 + [lambda _: 0.4])
        )
        self.options |= {"score_type": rng.choice(["logit", "raw"])} if self.are_logits else {}
        return {name: self.numbers([round(shape(row[1]), digits) for row in shares])}, name

    def group(self):
        rng, hours = self.rng, self.rng.choice([50, 2000])
        times = [
            datetime.datetime(2026, 1, 30) + datetime.timedelta(hours=rng.randrange(hours)) for _ in range(40)
        ]
        form = rng.choice(DAYS)
        return rng.choice(
            [
                lambda: self.drawn(["north", "North ", "two\nlines", "it's"]),
                lambda: self.drawn([1, 2, 10]),
                lambda: self.drawn([True, False]),
                lambda: self.drawn([0.1, -0.0, 0.0, 2.0]),
                lambda: self.numbers([round(rng.gauss(40, 9), 1) for _ in self.truth]),
                lambda: self.drawn([time.strftime(form) for time in times]),
                lambda: self.drawn([time.date() for time in times]),
                lambda: pa.array(
                    self.drawn(times), pa.timestamp(rng.choice(["ms", "ns"]), rng.choice(ZONES))
                ),
            ]
        )()

    def table(self):
        rng, columns, options = self.rng, {"y_true": self.labels(0)}, self.options
        for name in ["old", "new"][: rng.choice([0, 1, 1, 2, 2])]:
            own, spec = self.scores(name)
            columns |= own
            options.setdefault("score", []).append(spec)
        if not options or (len(options["score"]) == 1 and self.sometimes()):
            columns["y_pred"] = self.labels(0.4)
        if self.sometimes():
            columns["w"], options["weight"] = (
                self.numbers(rng.choices([0.0, 0.5, 1.0, 3.25], k=self.rows)),
                "w",
            )
        if self.sometimes(0.15):
            columns["n"], options["count"] = rng.choices([0, 1, 2, 1000], k=self.rows), "n"
        if self.sometimes(0.6):
            columns["group"], options["by"] = self.group(), "group"
        if self.sometimes(0.2):
            columns["patient"] = self.drawn(list(map(rng.choice([int, float, str]), range(self.rows // 2))))
        if self.sometimes(0.2):
            columns[rng.choice(["a\nnote", "Old"])] = self.drawn(["x", 'a "b"', "c\nd", "e;f,g"])
        if self.sometimes(0.15):
            columns["split"] = self.drawn(["train", "test", "Test"])
        if len(self.classes) == 2 and "score" in options and self.sometimes():
            options["threshold"] = rng.choice([0.3, "f1", "recall=0.8", "fpr=0.2"])
        if self.sometimes(0.25):
            columns["kept"], options["where"] = rng.choice(
                [
                    (
                        self.numbers(rng.choices([0.1, 0.3, 0.7], k=self.rows)),
                        rng.choice(["kept>0.1", "kept<=0.3"]),
                    ),
                    (self.drawn([0.1, 0.3, 1.0]), rng.choice(["kept=0.1,1", "kept!=0.3"])),
                    (self.drawn(["a", "A ", "b'"]), rng.choice(["kept=a", "kept!=b'", "kept!="])),
                    (
                        self.drawn([datetime.date(2026, 1, day) for day in (1, 2, 3)]),
                        rng.choice(["kept>=2026-01-02", "kept!=2026-01-02"]),
                    ),
                ]
            )
        return pa.table(columns), options

    def write(self, table, folder):
        rng = self.rng
        separator, ending = rng.choice(",,;\t"), rng.choice(["\n", "\r\n"])
        above = rng.choice(["", "", "", "\ufeff", f"A title{ending}{ending}"])
        half = self.rows // 2
        for at, shard in enumerate([table[:half], table[half:]] if self.sometimes() else [table]):
            if not self.as_text:
                pq.write_table(shard, folder / f"{at}.parquet", row_group_size=rng.choice([4, 1000]))
                continue
            rows = [list(row.values()) for row in shard.to_pylist()]
            for stray in ([], [""] * shard.num_columns, shard.column_names):
                if self.sometimes(0.1):
                    rows.insert(rng.randrange(1, len(rows)), stray)
            text = io.StringIO()
            writer = csv.writer(
                text, delimiter=separator, lineterminator=ending, quoting=rng.choice([0, 0, 1])
            )
            writer.writerows([shard.column_names, *rows])
            (folder / f"{at}.csv").write_bytes((above + text.getvalue()).encode())


def report_or_refusal(folder, **options):
    try:
        return evaluate(folder, **options)
    except InputError as refusal:
        return refusal


STRAY_IN_TRAINING_ROWS = 3788489


@pytest.mark.parametrize("number", [*range(int(os.environ.get("ODD_TABLES", "30"))), STRAY_IN_TRAINING_ROWS])
def test_duckdb_agrees_with_memory_or_refuses(number):
    maker = Maker(random.Random(number))
    table, options = maker.table()
    with tempfile.TemporaryDirectory() as folder:
        maker.write(table, Path(folder))
        found, expected = (report_or_refusal(folder, engine=name, **options) for name in ("duckdb", None))
        as_text = maker.as_text or pa.string() in table.schema.types
    if isinstance(found, InputError):
        assert isinstance(expected, InputError) or as_text, "only text has forms that DuckDB cannot read"
    elif isinstance(expected, InputError):
        # Memory reads a column whole. An engine reads each sample, and names one that it cannot read.
        assert "is not a number" in str(expected)
        assert any(line.startswith("Left out, as their rows") for line in found.reading), expected
    else:
        assert_same(found, expected)
