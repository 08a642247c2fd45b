"""Parse the command line, run the command and set the exit status."""

import atexit
import gc
import io
import os
import shlex
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from reportgen import report as api
from reportgen.archive.checksums import JSON
from reportgen.config import SETTINGS, build_options
from reportgen.errors import InputError, ReportgenError
from reportgen.settings import flag
from reportgen.threads import ctrl_c_deferred
from reportgen.version import __version__

DONE, FAILED, REFUSED, CRASHED, INTERRUPTED = 0, 1, 2, 3, 130
Command = TypeVar("Command", bound=Callable[..., Any])


def _only_value(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[-1]} takes one value but was given twice. Give it once.")
    return values[0] if values else None


def _comma_joined(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


def single(*names: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """An option with one value. Left to itself, click would keep the last of several without a word."""
    return click.option(*names, metavar=metavar, help=help, multiple=True, callback=_only_value)


def comma_list(name: str, *, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, help=help, multiple=True, callback=_comma_joined)


def repeatable(name: str, *, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, metavar=metavar, help=help, multiple=True)


def output_options(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        single("-o", "--output", metavar="DIR", help="Where to write. [default: reports/NAME-FINGERPRINT]"),
        comma_list("--format", metavar="LIST", help="Any of html, pdf, md, json. [default: html,pdf]"),
        single("--template", metavar="DIR", help="Templates and CSS that override the built-in ones."),
        click.option(
            "--force", is_flag=True, default=None, help="Replace a report of other data or settings."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit status: 0 done; 1 a requirement or a verification failed; 2 bad input or usage.",
)
@click.version_option(__version__, message="reportgen %(version)s")
def commands() -> None:
    """Turn a classifier's saved outputs into an evaluation report that can be checked years later."""


@commands.command(short_help="Evaluate predictions and write the report.")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@single("--truth", metavar="COL", help="The true class.")
@repeatable(
    "--score", metavar="SPEC", help="A column, comma list or glob of scores. Repeat to compare models."
)
@repeatable("--pred", metavar="COL", help="The predicted class. Repeat to compare models.")
@single("--positive", metavar="CLASS", help="The class that counts as the event.")
@single("--classes", metavar="A,B,C", help="The order of the classes, and of unnamed score columns.")
@click.option("--ordered/--no-ordered", default=None, help="The classes are grades: add weighted kappas.")
@repeatable("--score-type", metavar="TYPE", help="probability, logit, raw, reversed or confidence.")
@repeatable("--threshold", metavar="T", help="A score of T or more is positive. [default: 0.5; logits 0]")
@single("--weight", metavar="COL", help="Sampling weights.")
@single("--count", metavar="COL", help="How many times each row occurred.")
@repeatable("--by", metavar="COL", help="Slice by a group, a number or a date. Repeatable.")
@single("--id", metavar="COL", help="Identifies a row: finds repeats, and joins --labels.")
@single("--cluster", metavar="COL", help="Rows that share a value are not independent. Or: none.")
@single("--unanswered", metavar="HOW", help="A missing or off-list prediction is: wrong (default), or skip.")
@single("--labels", metavar="FILE", help="A second file that holds the truth, joined on --id.")
@comma_list("--cost", metavar="fp=1,fn=5", help="The cost of tp, fp, fn and tn. A gain is negative.")
@single("--costs", metavar="FILE", help="A table of costs with columns predicted, truth, cost.")
@single("--prevalence", metavar="P", help="Reweight the classes to this share of positives.")
@single("--equivocal", metavar="Z", help="Make no call within Z of the threshold.")
@single("--primary", metavar="KEY", help="The measure that decides between models.")
@repeatable("--require", metavar="RULE", help='Exit 1 unless it holds, as in "roc_auc.low>=0.8". Repeatable.')
@single("--title", metavar="TEXT", help="The report's title.")
@repeatable("--meta", metavar="KEY=VALUE", help="Owner, version, intended use and the like. Repeatable.")
@single("--encoding", metavar="NAME", help="The encoding of text files. [default: UTF-8]")
@single("--engine", metavar="NAME", help="Count in duckdb or spark, not in memory.")
@single("--config", metavar="FILE", help="Read settings from this TOML file. Flags win.")
@output_options
def build(config: str | None, **flags: Any) -> None:
    """Evaluate the predictions in FILE and write report.html, report.pdf and report.json.

    FILE is CSV, TSV, Parquet, Feather, JSON, JSON Lines, xlsx or npz, or - for standard input. Several files
    are parts of one table. With no FILE, reportgen.toml is read. Columns with customary names need no flag.

    \b
      reportgen build predictions.csv
      reportgen build test.parquet --truth churned --score old --score new --by region
      reportgen build predictions.csv --cost fp=1,fn=20 --require "recall>=0.8"
    """
    options = build_options(_given(flags), None if config is None else Path(config))
    formats = api.page_formats(options.get("format", api.DEFAULT_FORMAT))
    api.template_folder(options.get("template"))
    files = list(options["files"])
    with _progress("Starting") as show_stage:
        with ctrl_c_deferred():
            from reportgen import pipeline

        try:
            evaluation = pipeline.run(
                files[0] if len(files) == 1 else files,
                {name: value for name, value in options.items() if name in SETTINGS},
                while_waiting=(lambda: _warm_up(formats)) if formats else None,
                on_stage=show_stage,
            )
        except InputError as error:
            if not error.suggestion:
                raise
            line = _command_line(_given(flags | {"config": config} | error.suggestion))
            raise InputError(f"{error}\nTry: {line}") from error
        report = api.Report(evaluation)
        show_stage("Writing the report")
        written = _save(report, options)
    _say(f"{str(report).rstrip()}\n\n{written}")
    sys.exit(DONE if report.passed else FAILED)


@commands.command(short_help="Make the pages again from a stored report.")
@click.argument("report")
@output_options
def render(report: str, **flags: Any) -> None:
    """Make the same pages again, without the data. REPORT is a report.json, a report.pdf or their folder."""
    with _progress("Writing the report"):
        written = _save(api.read_report(report), _given(flags))
    _say(written)


@commands.command(short_help="Check that a report is unchanged and matches its data.")
@click.argument("report")
@click.argument("more_data", nargs=-1, metavar="[--data FILE...]")
@repeatable("--data", metavar="FILE...", help="The input files: check that they give the same numbers.")
def verify(report: str, more_data: tuple[str, ...], data: tuple[str, ...]) -> None:
    """Check that REPORT, a folder or a lone PDF, is as it was written. Exit 1 and say what differs if not.

    This shows accidental change and a mismatch with the data. Proof against a forger needs a signature.
    """
    if more_data and not data:
        raise click.UsageError("verify checks one report at a time. Put data files after --data.")
    with _progress("Verifying"):
        result = api.verify(report, data=data + more_data)
    lines = [f"ok       {text}" for text in result.confirmed]
    lines += [f"SKIPPED  Not compared. {text}" for text in result.not_compared]
    lines += [f"NOTE     {text}" for text in result.notes]
    lines += [f"DIFFERS  {text}" for text in result.differences]
    if not result.passed:
        closing = "Verification failed."
    elif not data:
        closing = "Verified. The numbers were not recomputed: give --data for that."
    else:
        closing = "Verified, except for what was not compared." if result.not_compared else "Verified."
    _say("\n".join([*lines, "", closing]))
    sys.exit(DONE if result.passed else FAILED)


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


def _command_line(flags: dict[str, Any]) -> str:
    words = ["reportgen", "build", *flags.pop("files", ())]
    for name, value in flags.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        else:
            words += [
                word for own in (value if isinstance(value, tuple) else [value]) for word in (flag(name), own)
            ]
    return shlex.join(words)


def _warm_up(formats: tuple[str, ...]) -> None:
    from reportgen.render.outputs import warm_up

    warm_up(formats)


def _save(report: api.Report, options: dict[str, Any]) -> str:
    """Write the report, and say where."""
    format = options.get("format", api.DEFAULT_FORMAT)
    folder = report.save(
        options.get("output"),
        format=format,
        template=options.get("template"),
        force=bool(options.get("force")),
    )
    names = [*(f"report.{suffix}" for suffix in api.page_formats(format)), JSON]
    return "\n".join(f"Wrote {folder / name}" for name in names)


@contextmanager
def _progress(first_stage: str) -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        yield lambda stage: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(first_stage) as status:
        yield lambda stage: status.update(Text(stage))


def _say(text: str, *, err: bool = False) -> None:
    from reportgen.render.terminal import safe

    with suppress(BrokenPipeError):  # `| head` must not turn into a failed requirement
        click.echo(safe(text), err=err)


def run(arguments: list[str] | None = None) -> int:
    """Carry out one command line and return its exit status."""
    try:
        commands.main(arguments, prog_name="reportgen", standalone_mode=False)
    except SystemExit as end:
        return int(end.code or DONE)
    except click.ClickException as error:
        error.show()
        return REFUSED
    except click.Abort:
        _say("Interrupted.", err=True)
        return INTERRUPTED
    except ReportgenError as error:
        _say(f"Error: {error}", err=True)
        return REFUSED
    except OSError as error:
        _say(f"Error: {f'{error.filename}: {error.strerror}.' if error.filename else error}", err=True)
        return REFUSED
    except MemoryError:
        _say("Error: The data does not fit in memory. Count it on disk with --engine duckdb.", err=True)
        return REFUSED
    except Exception:  # Python's own status would be 1, which a pipeline reads as a failed requirement
        _say(f"{traceback.format_exc()}This is a bug in reportgen. Please report it.", err=True)
        return CRASHED
    return DONE


def main() -> NoReturn:
    """Run the command line in a process that is ours alone, and so can be tuned for one short job."""
    gc.disable()  # imports make many objects and next to no cycles
    for pool in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(pool, "1")  # idle BLAS threads spin on the cores that we draw with
    # Our arrays are short-lived, and on a virtual machine a fresh huge page costs more than it saves.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a label the terminal lacks is no failure
    status = run()
    # Leave without freeing every module one by one, or waiting for a reader that Ctrl-C abandoned.
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
