"""Parse the command line, run the command and set the exit status."""

import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import click

from reportgen import report as api
from reportgen.checksums import JSON
from reportgen.config import DEFAULT_CONFIG, SETTINGS, build_options
from reportgen.errors import InputError, ReportgenError
from reportgen.flags import OUTPUT, REVIEW, Grouped, command_line, options_of
from reportgen.settings import make_settings
from reportgen.threads import ctrl_c_deferred
from reportgen.version import __version__

DONE, FAILED, REFUSED, CRASHED, INTERRUPTED = 0, 1, 2, 3, 130
SCOPES = '"MODEL: " before the value of --threshold, --score-type or --require limits it to that model.'


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit status: 0 done; 1 a requirement or a verification failed; 2 bad input or usage.",
)
@click.version_option(__version__, message="reportgen %(version)s")
def commands() -> None:
    """Turn a classifier's saved outputs into an evaluation report that can be checked years later."""


@commands.command(
    cls=Grouped,
    params=options_of(REVIEW),
    epilog=SCOPES,
    short_help="Evaluate predictions and write the report.",
)
@click.argument("files", nargs=-1, metavar="[FILE]...")
def build(files: tuple[str, ...], **flags: Any) -> None:
    """Evaluate the predictions in FILE and write report.html, report.pdf and report.json.

    FILE is CSV, TSV, Parquet, Feather, JSON, JSON Lines, xlsx, npy or npz, or - for standard input. Several
    files are parts of one table. Columns with customary names need no flag. reportgen.toml is read if it is
    there, and may name the files.

    \b
      reportgen build predictions.csv
      reportgen build test.parquet --truth churned --score old --score new --by region
      reportgen build test.csv --sample validation=val.csv --threshold fpr=0.01 --tune-on validation
      reportgen build predictions.csv --earlier 'archive/*' --require "psi<=0.1"
    """
    _review("build", files, _given(flags))


@commands.command(
    cls=Grouped, params=options_of(REVIEW), epilog=SCOPES, short_help="Compare models that have a file each."
)
@click.argument("files", nargs=-1, metavar="[[NAME=]FILE]...")
def compare(files: tuple[str, ...], **flags: Any) -> None:
    """Compare models on the same rows, the baseline first, and write the report as build does.

    The files are joined on their id, or else by position if the truth agrees row for row. A model is named
    after its file, or after the part of the path that differs.

    \b
      reportgen compare old.csv new.csv
      reportgen compare prod=live.csv runs/*/predictions.csv --require "roc_auc.change.low>=-0.01"
      reportgen compare tuning.csv --model learner
    """
    _review("compare", files, _given(flags))


def _review(command: str, files: tuple[str, ...], flags: dict[str, Any]) -> None:
    config = _config(flags)
    given = {name: value for name, value in flags.items() if name not in ("config", "no_config")}
    options = build_options(given | _given({"compare" if command == "compare" else "files": files}), config)
    formats = api.page_formats(options.get("format", api.DEFAULT_FORMAT))
    api.template_folder(options.get("template"))
    data = list(options.get("compare") or options["files"])
    with _progress("Starting") as show_stage:
        with ctrl_c_deferred():
            from reportgen import pipeline

        try:
            evaluation = pipeline.run(
                data[0] if len(data) == 1 else data,
                {name: value for name, value in options.items() if name in SETTINGS},
                compare=command == "compare" or "compare" in options,
                while_waiting=(lambda: _warm_up(formats)) if formats else None,
                on_stage=show_stage,
            )
        except InputError as error:
            notes = [f"Settings were also read from {config}."] if files and config == DEFAULT_CONFIG else []
            # To compare, a folder is one model's shards.
            if error.suggestion and not (
                "compare" in error.suggestion and any(Path(f).is_dir() for f in data)
            ):
                notes.append(_suggested(command, files or data, flags, options, dict(error.suggestion)))
            raise InputError("\n".join([str(error), *notes])) from error
        report = api.Report(evaluation)
        show_stage("Writing the report")
        written = _save(report, options)
    read = f"Read {config}\n" if config and "config" not in flags else ""
    _say(f"{str(report).rstrip()}\n\n{read}{written}")
    sys.exit(DONE if report.passed else FAILED)


def _config(flags: dict[str, Any]) -> Path | None:
    if "config" in flags and "no_config" in flags:
        raise click.UsageError("--config names a file, and --no-config asks for none. Give one of them.")
    if "config" in flags:
        return Path(flags["config"])
    return DEFAULT_CONFIG if "no_config" not in flags and DEFAULT_CONFIG.exists() else None


def _suggested(
    command: str,
    files: Sequence[str],
    flags: dict[str, Any],
    options: dict[str, Any],
    suggestion: dict[str, Any],
) -> str:
    """A condition adds to the others. Any other flag takes the place of what was given."""
    if "where" in suggestion:
        earlier = make_settings({"where": options.get("where")}).where
        suggestion["where"] = tuple(
            dict.fromkeys((*earlier, *make_settings({"where": suggestion["where"]}).where))
        )
    compares = suggestion.pop("compare", False) or "model" in suggestion or "compare" in options
    if compares:  # which no engine can do
        flags = {name: value for name, value in flags.items() if name != "engine"}
    return "Try: " + command_line("compare" if compares else command, files, _given(flags | suggestion))


@commands.command(params=options_of(OUTPUT), short_help="Make the pages again from a stored report.")
@click.argument("report")
def render(report: str, **flags: Any) -> None:
    """Make the same pages again, without the data. REPORT is a report.json, a report.pdf or their folder."""
    with _progress("Writing the report"):
        written = _save(api.read_report(report), _given(flags))
    _say(written)


@commands.command(short_help="Check that a report is unchanged and matches its data.")
@click.argument("report")
@click.argument("more_data", nargs=-1, metavar="[--data FILE...]")
@click.option(
    "--data", metavar="FILE...", multiple=True, help="The inputs: check that they give the same numbers."
)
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

    try:
        click.echo(safe(text), err=err)
    except OSError as error:
        if not err and not isinstance(error, BrokenPipeError):  # `| head` must not change the exit status
            raise ReportgenError(f"Cannot write to standard output: {error.strerror}.") from error


def run(arguments: list[str] | None = None) -> int:
    """Carry out one command line and return its exit status."""
    try:
        commands.main(arguments, prog_name="reportgen", standalone_mode=False, windows_expand_args=False)
    except SystemExit as end:
        return int(end.code or DONE)
    except click.ClickException as error:
        with suppress(OSError):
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
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed, as by `>&-`
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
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
