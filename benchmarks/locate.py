"""Time building a map and locating on it, beside the targets.

Usage: python benchmarks/locate.py MAP.osm.pbf DESCRIPTIONS.jsonl
The targets are for Manhattan and its development set. A ratio under 1 meets its target. Needs Linux.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILD_TARGET_S = 30
MEDIAN_TARGET_MS = 25
COLD_TARGET_S = 2
COLD_TARGET_MB = 500
COLD_RUNS = 5


def run_command(*arguments):
    """The seconds and peak megabytes of one `rendezvous` command in a new process."""
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "rendezvous", *arguments], stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != 0:
        sys.exit(f"rendezvous {arguments[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def time_each_ms(map_path, rows):
    """Each description once, in the file's order, so that reading the map's tiles is counted."""
    from rendezvous import Locator

    locator = Locator.from_file(map_path)
    times = []
    for row in rows:
        began = time.perf_counter()
        locator.locate(row.text, start=row.start)
        times.append(1000 * (time.perf_counter() - began))
    return times


def show(name, value, unit, target=None):
    verdict = f"  target {target} {unit}, ratio {value / target:.2f}" if target else ""
    print(f"{name:<34}{value:>8.2f} {unit:<2}{verdict}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", help="an OpenStreetMap file")
    parser.add_argument("data", help="descriptions on that map, as `rendezvous evaluate` reads them")
    options = parser.parse_args()

    # Before any library starts its threads. The commands below inherit it.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    from rendezvous.evaluation.datasets import read_rows

    rows = read_rows(options.data)
    print(f"{len(rows):,} descriptions on {Path(options.source).name}, on one core")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "city.rvmap"
        show("map build", run_command("map", "build", options.source, "-o", built)[0], "s", BUILD_TARGET_S)

        cold = []
        for row in rows[:COLD_RUNS]:
            start = [f"--start={row.start.lat},{row.start.lon}"] if row.start else []
            cold.append(run_command("locate", row.text, "--map", built, *start))
        seconds, megabytes = zip(*cold, strict=True)
        show(f"cold locate, median of {len(cold)}", statistics.median(seconds), "s", COLD_TARGET_S)
        show("cold locate, peak memory", max(megabytes), "MB", COLD_TARGET_MB)

        times = time_each_ms(built, rows)
        show("a description, median", statistics.median(times), "ms", MEDIAN_TARGET_MS)
        show("a description, 95th percentile", statistics.quantiles(times, n=20)[-1], "ms")


if __name__ == "__main__":
    main()
