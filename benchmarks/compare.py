"""Compare reportgen's time and memory with those of other tools."""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import CommandError, Usage, measure, print_table

HERE = Path(__file__).parent
CACHE = HERE.parent / "build" / "bench"


class Row(NamedTuple):
    title: str
    rows: int
    classes: int = 2
    pdf: bool = False


ROWS = {
    "1k": Row("1,000 rows, binary", 1000),
    "1k-pdf": Row("1,000 rows, binary, with PDF", 1000, pdf=True),
    "1m": Row("1M rows, binary", 1_000_000),
    "1m-10": Row("1M rows, 10 classes", 1_000_000, classes=10),
    "10m": Row("10M rows, binary", 10_000_000),
}
WIDE = ("api", "cli")


def input_file(rows: int, classes: int) -> Path:
    path = CACHE / f"{rows}x{classes}.csv"
    if not path.exists():
        # In another process, because a child's peak memory starts from its parent's.
        partial = path.with_suffix(".partial")
        subprocess.run([sys.executable, HERE / "inputs.py", str(rows), str(classes), partial], check=True)
        partial.replace(path)
    return path


def peer_python(script: Path, venvs: Path) -> Path:
    """The Python of the script's own environment, which is made from NAME.txt if it is missing."""
    python = venvs / f".venv-{script.stem}" / "bin" / "python"
    if python.exists():
        return python
    print(f"Installing the requirements of {script.name}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    if subprocess.run([python, "-m", "pip", "install", "-qr", script.with_suffix(".txt")]).returncode:
        python.unlink()  # so that the next run does not take it for complete
        sys.exit(f"Could not install {script.with_suffix('.txt')}.")
    return python


def run_once(starter: list[Path] | None, source: Path, pdf: bool) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        if starter is None:
            reportgen = Path(sys.executable).with_name("reportgen")
            usage = measure(
                [reportgen, "build", source, "-o", out, "--format", "html,pdf" if pdf else "html"]
            )
        else:
            usage = measure([*starter, source, out, *["--pdf"] * pdf])
        if not (out / ("report.pdf" if pdf else "report.html")).exists():
            raise CommandError("wrote no report")
    return usage


def compare(row: Row, others: dict[str, list[Path]], repeats: int) -> list[list[str]]:
    able = {name: starter for name, starter in others.items() if not row.pdf or writes_pdf(starter[1])}
    tools = {"reportgen": None, **able}
    source = input_file(row.rows, row.classes)
    runs: dict[str, list[Usage]] = {name: [] for name in tools}
    # A first round on a small file compiles and caches. Tools take turns, so drift falls on all alike.
    for file in [input_file(1000, row.classes), *[source] * repeats]:
        for name in list(runs):
            try:
                runs[name].append(run_once(tools[name], file, row.pdf))
            except CommandError as error:
                if name == "reportgen":
                    raise
                print(f"{name} failed on {file.name}: {error}", file=sys.stderr)
                del runs[name]
    medians = {
        name: Usage(*map(statistics.median, zip(*each[1:], strict=True))) for name, each in runs.items()
    }
    ours = medians["reportgen"]
    return [
        [
            row.title,
            name,
            f"{usage.seconds:.2f}",
            f"{usage.seconds / ours.seconds:.2f}×",
            f"{usage.megabytes:,.0f}",
            f"{usage.megabytes / ours.megabytes:.2f}×",
        ]
        for name, usage in medians.items()
    ] + [[row.title, name, "failed", "", "", ""] for name in tools if name not in runs]


def writes_pdf(script: Path) -> bool:
    return "--pdf" in script.read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join([*ROWS, *WIDE])}; by default all")
    parser.add_argument("--peers", type=Path, help="a folder of NAME.py (IN.csv OUT_DIR), each with NAME.txt")
    parser.add_argument("--peer-venvs", type=Path, default=CACHE, help="where their .venv-NAME are kept")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    chosen = options.rows or [*ROWS, *WIDE]
    if unknown := set(chosen) - {*ROWS, *WIDE}:
        parser.error(f"there is no row {', '.join(sorted(unknown))}")
    scripts = sorted(options.peers.glob("*.py")) if options.peers else []
    if options.peers and not scripts:
        parser.error(f"{options.peers} holds no script")

    CACHE.mkdir(parents=True, exist_ok=True)
    others = {"baseline": [Path(sys.executable), HERE / "baseline.py"]}
    others |= {script.stem: [peer_python(script, options.peer_venvs), script] for script in scripts}
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in chosen:
        if name in WIDE:
            subprocess.run(
                [sys.executable, HERE / "wide.py", name, f"--repeats={options.repeats}"], check=True
            )
        else:
            header = ["Input", "Tool", "Seconds", "÷ ours", "Peak MB", "÷ ours"]
            print_table(header, compare(ROWS[name], others, options.repeats))


if __name__ == "__main__":
    main()
