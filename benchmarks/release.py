"""Processor time of this checkout over another's, side by side.

Each runs in a process of its own, and they take turns on the same texts, so a busy machine slows both alike.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median, quantiles

from costs import command_cost

OURS = Path(__file__).parents[1] / "src"
TEXTS_IN_A_TURN = 10


def work(map_path):
    """Answer each line of texts and starts with the time that each took."""
    from rendezvous import InputError, Locator

    locator = Locator.from_file(map_path)
    for line in sys.stdin:
        times = []
        for text, start in json.loads(line):
            began = time.process_time()
            try:
                locator.locate(text, start and tuple(start))
            except InputError:
                continue
            times.append(time.process_time() - began)
        print(json.dumps(times), flush=True)


def side_by_side(environments, map_path, questions):
    """For each checkout, the times of the questions."""
    command = [sys.executable, "-c", "import sys, release; release.work(sys.argv[1])", map_path.resolve()]
    options = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
        "cwd": Path(__file__).parent,
    }
    workers = [subprocess.Popen(command, env=environment, **options) for environment in environments]
    times = [[] for _ in workers]
    for first in range(0, len(questions), TEXTS_IN_A_TURN):
        for worker, own in zip(workers, times, strict=True):
            print(json.dumps(questions[first : first + TEXTS_IN_A_TURN]), file=worker.stdin, flush=True)
            own += json.loads(worker.stdout.readline())
    for worker in workers:
        worker.communicate()
    return times


def cold_times(environments, map_path, question, runs):
    text, (lat, lon) = question
    costs = [
        [
            command_cost(
                "locate", text, "--map", map_path, f"--start={lat},{lon}", environment=environment
            ).cpu_s
            for environment in environments
        ]
        for _ in range(runs)
    ]
    return list(zip(*costs, strict=True))


def report_builds(environments, source, runs):
    """The checkouts build at the same time, so that they meet the same load."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        paths = [Path(folder, f"{number}.rvmap") for number in range(len(environments))]

        def build_s(path, environment):
            path.unlink(missing_ok=True)
            return command_cost("map", "build", source, "-o", path, environment=environment).cpu_s

        report(
            "A map's build",
            *zip(*[list(pool.map(build_s, paths, environments)) for _ in range(runs)], strict=True),
        )
        new, old = (path.stat().st_size / 1e6 for path in paths)
    print(f"Its size: {new:.1f} / {old:.1f} MB = {new / old:.2f}")


def report(name, ours, theirs):
    measures = {"median": median, "mean": mean, "p95": lambda times: quantiles(times, n=20)[-1]}
    for measure in measures if len(ours) >= 100 else ["median"]:
        new, old = measures[measure](ours), measures[measure](theirs)
        print(f"{name}, {measure} of {len(ours)}: {1000 * new:.2f} / {1000 * old:.2f} ms = {new / old:.2f}")


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other checkout's src folder, with its kernels built")
    parser.add_argument("map", type=Path, help="an OpenStreetMap file")
    parser.add_argument("descriptions", type=Path, help="RVS rows on that map")
    parser.add_argument("--other-cache", type=Path, help="where the other checkout keeps its maps")
    parser.add_argument("--field", type=Path, nargs=2, metavar=("MAP", "ROWS"), help="rows of field text")
    parser.add_argument("--rows", type=int, default=1000, help="the most rows of each kind")
    parser.add_argument("--cold", type=int, default=7, help="how many cold runs of `locate`")
    parser.add_argument("--builds", type=int, default=3, help="how many builds of the map")
    options = parser.parse_args()

    theirs = {"PYTHONPATH": str(options.other.resolve())}
    if options.other_cache:
        theirs["RENDEZVOUS_CACHE"] = str(options.other_cache.resolve())
    environments = [os.environ | {"PYTHONPATH": str(OURS.resolve())}, os.environ | theirs]

    questions = [(row["content"], row["rvs_start_point"]) for row in read_rows(options.descriptions)]
    report("Descriptions", *side_by_side(environments, options.map, questions[: options.rows]))
    if options.field:
        map_path, rows = options.field
        name = map_path.name.partition(".")[0]
        texts = [(row["text"], row["start"]) for row in read_rows(rows) if row["map"] == name]
        # The file is sorted by kind.
        spread = texts[:: max(len(texts) // options.rows, 1)][: options.rows]
        report("Field text", *side_by_side(environments, map_path, spread))
    if options.cold:
        report("A cold locate", *cold_times(environments, options.map, questions[0], options.cold))
    if options.builds:
        report_builds(environments, options.map, options.builds)


if __name__ == "__main__":
    main()
