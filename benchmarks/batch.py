"""Measure how `batch` scales: peak memory as rows grow, and two workers against one.

Usage: python benchmarks/batch.py MAP DESCRIPTIONS.jsonl [--rows N]
Both are ratios within this run. The speed-up needs two idle cores; the ratio of processor time does not.
Needs Linux.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from rendezvous.evaluation.datasets import read_rows
from rendezvous.maps.cache import open_map
from rendezvous.tables import write_table

FORMATS = [(".csv", ".geojson"), (".jsonl", ".jsonl"), (".json", ".csv"), (".parquet",) * 2, (".xlsx",) * 2]
TYPES = {"id": int, "text": str, "start_lat": float, "start_lon": float, "note": str}
GROWTH = 10
# The memory runs locate one row in this many. The rest are bad rows, which take the same path
# through reading, the journal and writing in a hundredth of the time.
LOCATED_ONE_IN = 200
MEMORY_TARGET = 1.15
SPEEDUP_TARGET = 1.6
# A child's peak counts its parent's memory at the fork, so a small process stands in between.
PEAK_OF_CHILD = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def write_input(path, rows, count, located_one_in=1):
    located = cycle(rows)
    chosen = (rows[0] if number % located_one_in else next(located) for number in range(count))
    records = (
        {
            "id": number,
            "text": row.text,
            "start_lat": row.start.lat,
            "start_lon": None if number % located_one_in else row.start.lon,
            "note": f"call {number}",
        }
        for number, row in enumerate(chosen)
    )
    write_table(path, TYPES, records)


def run_batch(source, target, map_path, workers=1):
    """What one run in a new process costs."""
    command = ["-m", "rendezvous", "batch", source, "-o", target, "--map", map_path, f"--workers={workers}"]
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", PEAK_OF_CHILD, sys.executable, *command], capture_output=True
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    cpu_seconds, peak_kib = map(float, done.stdout.split())
    return Cost(time.perf_counter() - began, cpu_seconds, peak_kib * 1024 / 1e6)


def measure_memory(folder, map_path, rows, count):
    print(f"peak memory at {count:,} and {GROWTH * count:,} rows (target: ratio under {MEMORY_TARGET})")
    for read, written in FORMATS:
        peaks = []
        for size in (count, GROWTH * count):
            # Both sizes locate the same descriptions, so that both read the same parts of the map.
            write_input(folder / f"in{read}", rows[: max(count // LOCATED_ONE_IN, 1)], size, LOCATED_ONE_IN)
            peaks.append(run_batch(folder / f"in{read}", folder / f"out{written}", map_path).peak_mb)
        small, large = peaks
        print(
            f"  {read:>8} to {written:<8} {small:6.0f} MB {large:6.0f} MB  ratio {large / small:.2f}",
            flush=True,
        )


def measure_workers(folder, map_path, rows, count):
    write_input(folder / "in.csv", rows, count)
    one, two = (run_batch(folder / "in.csv", folder / f"{n}.csv", map_path, n) for n in (1, 2))
    if (folder / "1.csv").read_bytes() != (folder / "2.csv").read_bytes():
        sys.exit("two workers gave other answers than one")
    print(f"2 workers against 1, on {count:,} rows and {len(os.sched_getaffinity(0))} cores")
    print(f"  speed-up {one.seconds / two.seconds:.2f} (target: over {SPEEDUP_TARGET})")
    print(f"  processor time, ratio {two.cpu_seconds / one.cpu_seconds:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map")
    parser.add_argument("data", help="descriptions with starts, as `rendezvous evaluate` reads them")
    parser.add_argument("--rows", type=int, default=10_000, help="the smaller size for memory")
    parser.add_argument("--timed-rows", type=int, default=3000, help="the size for workers")
    parser.add_argument("--only", choices=["memory", "workers"])
    options = parser.parse_args()
    rows = [row for row in read_rows(options.data) if row.start]
    # Built here if it is an OSM file, so that no run below pays for that.
    map_path = open_map(options.map).path
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "workers":
            measure_memory(Path(folder), map_path, rows, options.rows)
        if options.only != "memory":
            measure_workers(Path(folder), map_path, rows, options.timed_rows)


if __name__ == "__main__":
    main()
