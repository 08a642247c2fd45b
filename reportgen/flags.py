"""The command line's flags, grouped by job, and a command line made from their values."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from reportgen.settings import flag

Groups = Mapping[str, Sequence[click.Option]]


def _only_value(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[-1]} takes one value but was given twice. Give it once.")
    return values[0] if values else None


def _comma_joined(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


def repeatable(usage: str, help: str, callback: Callable[..., Any] | None = None) -> click.Option:
    *names, metavar = usage.split()
    return click.Option(names, metavar=metavar, help=help, multiple=True, callback=callback)


def single(usage: str, help: str) -> click.Option:
    """An option with one value. Left to itself, click would keep the last of several without a word."""
    return repeatable(usage, help, _only_value)


def comma_list(usage: str, help: str) -> click.Option:
    return repeatable(usage, help, _comma_joined)


def switch(name: str, help: str) -> click.Option:
    return click.Option([name], is_flag=True, default=None, help=help)


OUTPUT: Groups = {
    "Output": [
        single("-o --output DIR", "Where to write. [default: reports/NAME-FINGERPRINT]"),
        comma_list("--format LIST", "Any of html, pdf, md, json. [default: html,pdf]"),
        single("--template DIR", "Templates and CSS that override the built-in ones."),
        switch("--force", "Replace a report of other data or settings."),
    ]
}
REVIEW: Groups = {
    "Columns, where their names do not tell": [
        single("--truth COL", "The true class."),
        repeatable("--score [NAME=]SPEC", "A column, comma list or glob of scores. Repeat for more models."),
        repeatable("--pred [NAME=]COL", "The predicted class. Repeat for more models."),
        repeatable("--score-type TYPE", "probability, logit, raw, reversed or confidence."),
        single("--positive CLASS", "The class that counts as the event."),
        single("--classes A,B,C", "The order of the classes, and of unnamed score columns."),
        switch("--ordered/--no-ordered", "The classes are grades: add weighted kappas."),
        single("--model COL", "Tells the models of one table apart."),
    ],
    "Rows": [
        repeatable("--where COL=A,B", 'Keep these rows. Also "COL!=A" and "COL>=X". Repeatable.'),
        repeatable("--by COL[:month]", "Slice by a group, a number or a date. Repeatable."),
        single("--id COL", "Identifies a row: joins files, and finds repeats."),
        single("--cluster COL", "Rows that share a value are not independent. Or: none."),
        single("--weight COL", "Sampling weights."),
        single("--count COL", "How many times each row occurred."),
        single("--prevalence P", "Reweight the classes to this share of positives."),
        single("--unanswered HOW", "A missing or off-list prediction is: wrong (default), or skip."),
    ],
    "Samples and time": [
        single("--split COL", "Tells samples such as train and test apart. Or: none."),
        repeatable("--sample NAME=FILE", "Another sample, in a file of its own. Repeatable."),
        single("--judge NAME", "The sample that the report is about. [default: test]"),
        single("--tune-on NAME", "The sample on which thresholds and recalibration are fitted."),
        repeatable("--earlier REPORT", "A stored report to compare with, or a glob. Repeatable."),
    ],
    "Decisions": [
        repeatable(
            "--threshold T|RULE",
            "A score of T or more is positive; or fpr=F, recall=R, precision=P, flagged=S, top=N, cost, f1, "
            "youden. [default: 0.5; logits 0]",
        ),
        comma_list("--cost fp=1,fn=5", "The cost of tp, fp, fn and tn. A gain is negative."),
        single("--costs FILE", "A table of costs with columns predicted, truth, cost."),
        single("--equivocal Z", "Make no call within Z of the threshold."),
    ],
    "Judgement": [
        repeatable("--require RULE", 'Exit 1 unless it holds, as in "roc_auc.low>=0.8". Repeatable.'),
        single("--primary KEY", "The measure that decides between models."),
    ],
    "Pages": [
        single("--title TEXT", "The report's title."),
        repeatable("--meta KEY=VALUE", "Owner, version, intended use and the like. Repeatable."),
        comma_list("--names 0=cat,1=dog", "What the pages call the classes."),
    ],
    "Files": [
        repeatable("--labels FILE", "A second file that holds the truth."),
        switch("--pool", "Take everything as one model's rows, whatever it looks like."),
        single("--encoding NAME", "The encoding of text files. [default: UTF-8]"),
        single("--engine NAME", "Count in duckdb or spark, not in memory."),
        single("--config FILE", "Read settings from this file. Flags win. [default: reportgen.toml]"),
        switch("--no-config", "Read no reportgen.toml."),
    ],
    **OUTPUT,
}


def options_of(groups: Groups) -> list[click.Parameter]:
    return [option for own in groups.values() for option in own]


class Grouped(click.Command):
    """Lists its flags under the headings of `REVIEW`."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in REVIEW.items():
            with formatter.section(heading):
                formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])


def command_line(command: str, files: Sequence[str], flags: Mapping[str, Any]) -> str:
    words = ["reportgen", command, *files]
    for name, value in flags.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            values = value if isinstance(value, tuple | list) else [value]
            words += [word for own in values for word in (flag(name), str(own))]
    return shlex.join(words)
