"""Measure how `batch` scales. Each figure is a ratio within this run, of whole commands. Needs Linux.

Usage: python benchmarks/batch.py PART MAP DESCRIPTIONS.jsonl [--rows N]
  workers  the speed of two workers against one's. It needs two idle cores
  memory   peak memory at N rows against N/10, with every row located. The cores may be busy
  formats  the same for each format, with one row in 200 located and the rest bad, which is far quicker
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path

from costs import command_cost

from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import Plane
from rendezvous.maps.cache import open_map
from rendezvous.tables import read_table, write_table

FORMATS = [(".csv", ".geojson"), (".jsonl", ".jsonl"), (".json", ".csv"), (".parquet",) * 2, (".xlsx",) * 2]
TYPES = {"id": int, "text": str, "start_lat": float, "start_lon": float, "note": str}
GROWTH = 10
LOCATED_ONE_IN = 200
# Starts are moved by about this much, so that no two rows ask the same.
SCATTER_M = 10
MEMORY_TARGET, SPEEDUP_TARGET = 1.15, 1.7


def write_input(path, rows, count, located_one_in=1):
    located, rng = cycle(rows), random.Random(0)

    def record(number):
        is_bad = number % located_one_in
        row = rows[0] if is_bad else next(located)
        lat, lon = Plane(row.start).point(complex(rng.gauss(0, SCATTER_M), rng.gauss(0, SCATTER_M)))
        return dict(
            zip(TYPES, (number, row.text, lat, None if is_bad else lon, f"call {number}"), strict=True)
        )

    write_table(path, TYPES, map(record, range(count)))


def run_batch(source, target, map_path, workers=1):
    return command_cost("batch", source, "-o", target, "--map", map_path, f"--workers={workers}")


def check_answered(path, count):
    """A row that is refused costs next to nothing, and would flatter the figure."""
    statuses = Counter(row.values["status"] for row in read_table(path))
    if statuses.total() != count or statuses["error"]:
        sys.exit(f"of {count:,} rows, not all were answered: {dict(statuses)}")


def measure_workers(folder, map_path, rows, count):
    write_input(folder / "in.csv", rows, count)
    one, two = (run_batch(folder / "in.csv", folder / f"{n}.csv", map_path, n) for n in (1, 2))
    check_answered(folder / "1.csv", count)
    if (folder / "1.csv").read_bytes() != (folder / "2.csv").read_bytes():
        sys.exit("two workers gave other answers than one")
    print(f"{count:,} rows on {len(os.sched_getaffinity(0))} cores")
    for name, cost in (("1 worker ", one), ("2 workers", two)):
        print(f"  {name} {cost.wall_s:7.1f} s, with {cost.cpu_s:.1f} s of processor time")
    speedup = one.wall_s / two.wall_s
    print(f"  speed-up {speedup:.2f} (target at least {SPEEDUP_TARGET})")
    return speedup >= SPEEDUP_TARGET


def peaks_are_flat(source, target, map_path, rows, count, located_one_in):
    sizes, peaks = (count // GROWTH, count), []
    # Both sizes locate the same descriptions, so that both read the same parts of the map.
    rows = rows[: max(sizes[0] // located_one_in, 1)]
    for size in sizes:
        write_input(source, rows, size, located_one_in)
        peaks.append(run_batch(source, target, map_path).peak_mb)
    small, large = peaks
    print(
        f"{source.suffix:>8} to {target.suffix:<8} {small:.0f} MB at {sizes[0]:,} rows, {large:.0f} MB at "
        f"{count:,}: ratio {large / small:.2f} (target at most {MEMORY_TARGET})",
        flush=True,
    )
    return large / small <= MEMORY_TARGET


def measure_memory(folder, map_path, rows, count):
    is_flat = peaks_are_flat(folder / "in.csv", folder / "out.csv", map_path, rows, count, 1)
    check_answered(folder / "out.csv", count)
    return is_flat


def measure_formats(folder, map_path, rows, count):
    results = [
        peaks_are_flat(folder / f"in{read}", folder / f"out{written}", map_path, rows, count, LOCATED_ONE_IN)
        for read, written in FORMATS
    ]
    return all(results)


PARTS = {
    "workers": (measure_workers, 10_000),
    "memory": (measure_memory, 100_000),
    "formats": (measure_formats, 100_000),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("map")
    parser.add_argument("data", help="descriptions with starts, as `rendezvous evaluate` reads them")
    parser.add_argument("--rows", type=int, help="10,000 for workers, and otherwise 100,000")
    options = parser.parse_args()
    measure, count = PARTS[options.part]
    rows = [row for row in read_rows(options.data) if row.start]
    # Built here if it is an OSM file, so that no run below pays for that.
    map_path = open_map(options.map).path
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(Path(folder), map_path, rows, options.rows or count))


if __name__ == "__main__":
    main()
