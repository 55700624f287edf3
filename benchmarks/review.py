"""Measure how reviewing and running again scale, on a located table that is repeated to any length.

Usage: python benchmarks/review.py MAP LOCATED.csv [--formats .csv .xlsx] [--parts open again]
  open   the time until `review` has its first row, against the time that it takes on the table itself
  again  peak memory of `batch` on its own output, at 100,000 rows against 10,000. One row in 200 is redone
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx
import psutil
from costs import command_cost

from rendezvous.batch.output import PLAIN_COLUMNS
from rendezvous.tables import parse_number, read_table, write_table

SIZES = (10_000, 100_000)
REDONE_ONE_IN = 200
MEMORY_TARGET = 1.15


def write_repeated(table, path, count, *, checked=False):
    numeric = [name for name, kind in PLAIN_COLUMNS.items() if kind is float]
    rows = [row.values | {name: parse_number(row.values[name]) for name in numeric} for row in table]
    records = (
        row
        | {"call": f"call {number}"}
        | ({"status": "checked"} if checked and number % REDONE_ONE_IN else {})
        for number, row in enumerate(islice(cycle(rows), count))
    )
    write_table(path, {"call": str, **table.types} | dict.fromkeys(numeric, float), records)


def opening_cost(path, map_path):
    """Seconds of processor time, seconds, and peak MB, until the page can show its first row."""
    command = [sys.executable, "-m", "rendezvous", "review", path, "--map", map_path, "--no-browser"]
    began = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[1] for line in process.stderr if (found := re.search(r"(http\S+) ", line)))
            httpx.get(f"{url}/rows/0", timeout=600, trust_env=False).raise_for_status()
            peak_kb = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
            cpu_s = sum(psutil.Process(process.pid).cpu_times()[:2])
            return cpu_s, time.perf_counter() - began, int(peak_kb) * 1024 / 1e6
        finally:
            process.terminate()


def measure_opening(table, path, map_path):
    # The first run may compile the package, or index the map.
    base_s = min(opening_cost(table.path, map_path)[0] for _ in range(2))
    for size in SIZES:
        write_repeated(table, path, size)
        cpu_s, wall_s, peak_mb = opening_cost(path, map_path)
        print(
            f"review {path.suffix} {size:,} rows: {cpu_s:.1f} s of CPU time ({cpu_s / base_s:.1f} times "
            f"that of {table.row_count:,} rows), {wall_s:.1f} s in all, {peak_mb:.0f} MB",
            flush=True,
        )
    return True


def measure_again(table, path, map_path):
    peaks = []
    for size in SIZES:
        write_repeated(table, path, size, checked=True)
        peaks.append(command_cost("batch", path, "-o", path.with_stem(str(size)), "--map", map_path).peak_mb)
    small, large = peaks
    print(f"again {path.suffix}: {small:.0f} MB, then {large:.0f} MB: ratio {large / small:.2f}", flush=True)
    return large / small <= MEMORY_TARGET


def main():
    parts = {"open": measure_opening, "again": measure_again}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map")
    parser.add_argument("located", help="a small table that `batch` wrote with this map")
    parser.add_argument("--formats", nargs="+", default=[".csv", ".xlsx", ".geojson", ".gpkg"])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    table = read_table(options.located)
    with tempfile.TemporaryDirectory() as folder:
        results = [
            parts[part](table, Path(folder) / f"located{ending}", options.map)
            for part in options.parts
            for ending in options.formats
        ]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
