"""Print the time and peak memory of a full HTML report through an engine, as the rows grow."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import measure, print_table

SHARD_ROWS = 10_000_000


def write_shard(folder: Path, index: int) -> Path:
    rng = np.random.default_rng(index)
    logits = rng.normal(-2, 1.5, SHARD_ROWS)
    truth = (rng.logistic(size=SHARD_ROWS) < logits).astype(np.int8)
    path = folder / f"part-{index:03}.parquet"
    pq.write_table(
        pa.table({"y_true": truth, "y_score": 1 / (1 + np.exp(-1.1 * logits))}),
        path,
        use_dictionary=["y_true"],
    )
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["duckdb", "spark"])
    parser.add_argument("millions", type=int, nargs="+", help="rows, in multiples of 10 million: 10 50 200")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shards = [write_shard(folder, index) for index in range(max(options.millions) // 10)]
        for millions in options.millions:
            out = folder / f"report-{millions}"
            files = shards[: millions // 10]
            usage = measure(
                [
                    sys.executable,
                    "-m",
                    "reportgen",
                    "build",
                    *files,
                    "--engine",
                    options.engine,
                    "--format",
                    "html",
                    "-o",
                    out,
                ]
            )
            binning = json.loads((out / "report.json").read_bytes())["models"][0]["binning"]
            results.append(
                [
                    f"{millions}M",
                    f"{usage.seconds:.1f}",
                    f"{usage.seconds / millions:.2f}",
                    f"{usage.megabytes:,.0f}",
                    f"{binning['bins']:,}",
                    f"{binning['auc_error_bound']:.0e}",
                ]
            )
    print_table(["Rows", "Seconds", "Per million", "Peak MB", "Bins", "AUC error bound"], results)


if __name__ == "__main__":
    main()
