"""Run Rendezvous, Nominatim and our T5 side by side, and hold the figures against the speed targets.

Usage: python benchmarks/geocoders.py MAP.osm.pbf DESCRIPTIONS.jsonl [--rows N] [--t5 FOLDER] [--work FOLDER]

Needs Linux, `pip install nominatim-db nominatim-api`, and PostgreSQL with PostGIS and osm2pgsql
(on Debian 12: `apt-get install postgresql-15-postgis-3 osm2pgsql libicu-dev pkg-config`).

Imports may use every core. Queries run on one, PostgreSQL included, and the systems take turns in a shuffled
order. Nominatim's database is in memory, it knows our words for kinds of place, and it searches only within
2 km of the start. No system is asked about a description or a name twice, and the first rows warm it up:
they are scored but not timed. A target is met when it holds in both wall time and processor time.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import questions
from costs import Cost, command_cost
from local_nominatim import LocalNominatim
from platformdirs import user_cache_path

from rendezvous.evaluation.datasets import read_rows
from rendezvous.evaluation.metrics import HIT_M
from rendezvous.geo import distance_m
from rendezvous.maps.mapfile import MapFile

WARM_UP_ROWS, T5_WARM_UP_ROWS = 50, 2
# Short enough that other load hits all systems alike, and long enough that each has the processor's caches.
TURN_ROWS = 10
COLD_RUNS = 5
WORK = user_cache_path("rendezvous") / "nominatim"
OURS, NO_START, NAME, CASCADE = (
    "Rendezvous",
    "Rendezvous, no start",
    "Nominatim, a name",
    "Nominatim, cascade",
)


class Contestant:
    """A process of contestant.py, its questions, and how it has done on them."""

    def __init__(self, asked, *arguments, warm_up=WARM_UP_ROWS, database=None):
        self.asked, self._warm_up, self._database = asked, warm_up, database
        # A claim is an answer that the system stands by. The times leave out the warm-up.
        self.hits, self.claims, self.times_s, self.peak_mb = [], [], [], 0.0
        command = [sys.executable, Path(__file__).with_name("contestant.py"), *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def answer_up_to(self, share):
        """Go on until this share of the questions is answered."""
        backends = self._database.backends() if self._database else []
        for question in self.asked[len(self.hits) : round(share * len(self.asked))]:
            before_s = _cpu_s(backends)
            print(json.dumps(question.arguments), file=self.process.stdin, flush=True)
            point, is_claim, wall_s, cpu_s, self.peak_mb = json.loads(
                self.process.stdout.readline() or sys.exit("a system stopped, for the reason above")
            )
            if len(self.hits) >= self._warm_up:
                self.times_s.append((wall_s, cpu_s + _cpu_s(backends) - before_s))
            self.claims.append(is_claim)
            self.hits.append(point is not None and distance_m(point, question.goal) <= HIT_M)

    def ms(self, percentile):
        """In wall time and in processor time."""
        return 1000 * np.percentile(self.times_s, percentile, axis=0)


def _cpu_s(processes):
    """To the nanosecond, where psutil counts in hundredths of a second."""
    return sum(int(Path(f"/proc/{each.pid}/schedstat").read_text().split()[0]) for each in processes) / 1e9


def take_turns(contestants, stack):
    """Have all their questions answered. Their processes end with the `stack`."""
    for contestant in contestants:
        stack.enter_context(contestant.process)
        # One answer each, so that nobody is still loading while another is timed.
        contestant.answer_up_to(1 / len(contestant.asked))
    turns, order = max(len(contestants[0].asked) // TURN_ROWS, 1), random.Random(0)
    for turn in range(1, turns + 1):
        for contestant in order.sample(contestants, len(contestants)):
            contestant.answer_up_to(turn / turns)


def race(rows, built, database, t5_folder, t5_rows):
    """The contestants by name, once they have answered, and PostgreSQL's memory with them connected."""
    cascades = questions.cascades(rows, built)
    names = questions.names(rows, MapFile(built), cascades)
    contestants = {
        OURS: Contestant(questions.descriptions(rows), "rendezvous", built),
        NO_START: Contestant(questions.descriptions(rows, with_start=False), "rendezvous", built),
        NAME: Contestant(names, "nominatim", database.dsn, database=database),
        CASCADE: Contestant(cascades, "nominatim", database.dsn, database=database),
    }
    if t5_folder:
        sample = questions.descriptions(rows[: T5_WARM_UP_ROWS + t5_rows])
        contestants["T5"] = Contestant(sample, "t5", t5_folder, built, warm_up=T5_WARM_UP_ROWS)
    with ExitStack() as stack:
        take_turns(list(contestants.values()), stack)
        return contestants, database.memory_mb()


def cold_locate(rows, built):
    return [
        command_cost("locate", "--map", built, f"--start={row.start.lat},{row.start.lon}", "--", row.text)
        for row in rows[:COLD_RUNS]
    ]


def training(folder):
    """What stands for T5's import: its training, which is recorded only in processor time."""
    from rendezvous.research.paper.t5 import runs

    folder = runs.find_run(folder)
    size_mb = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    return {"cpu_s": runs.Run.from_folder(folder).history.cpu_s, "size_mb": size_mb}


def print_figures(contestants, imports, server_mb):
    print("| System | Rows | Within 100 m | Median ms | p95 ms | Import s | Size MB | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, contestant in contestants.items():
        made = imports[name]
        cells = [
            name,
            f"{len(contestant.hits):,}",
            f"{np.mean(contestant.hits):.1%}",
            *("{:.1f} ({:.1f})".format(*contestant.ms(percentile)) for percentile in (50, 95)),
            (f"{made['wall_s']:.1f} " if "wall_s" in made else "") + f"({made['cpu_s']:.1f})",
            f"{made['size_mb']:.1f}",
            f"{contestant.peak_mb + (server_mb if name in (NAME, CASCADE) else 0):.0f}",
        ]
        print(f"| {' | '.join(cells)} |")
    print(
        f"\nProcessor time is in brackets. Nominatim's figures include PostgreSQL ({server_mb:.0f} MB)."
        "\nA name is an easier question than a description: it is scored against the place of that name."
    )


def print_targets(contestants, imports, cold):
    ours, no_start, name, cascade = (contestants[each] for each in (OURS, NO_START, NAME, CASCADE))
    build, theirs = (np.array([imports[each]["wall_s"], imports[each]["cpu_s"]]) for each in (OURS, NAME))
    usual = Cost(*np.median(cold, axis=0))
    targets = [
        ("Median, to Nominatim's for a name", ours.ms(50) / name.ms(50), 1 / 3),
        ("p95, to Nominatim's median for a name", ours.ms(95) / name.ms(50), 1),
        ("Median with no start, to the cascade's", no_start.ms(50) / cascade.ms(50), 1),
        ("p95 with no start, to the cascade's", no_start.ms(95) / cascade.ms(95), 1),
        ("Map build time, to Nominatim's", build / theirs, 1 / 10),
        ("Map size, to Nominatim's", [imports[OURS]["size_mb"] / imports[NAME]["size_mb"]], 1 / 5),
        ("First cold `locate`, to 1 s", cold[0][:2], 1),
        (f"Median of {len(cold)} cold `locate`s, to 1 s", usual[:2], 1),
        ("Cold `locate`'s peak, to 300 MB", [max(cost.peak_mb for cost in cold) / 300], 1),
    ]
    print("\n| Target | Ratio | At most | |\n|---|--:|--:|---|")
    for target, ratios, most in targets:
        shown = f"{ratios[0]:.3f}" + "".join(f" ({ratio:.3f})" for ratio in ratios[1:])
        print(f"| {target} | {shown} | {most:.3f} | {'met' if max(ratios) <= most else 'missed'} |")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="an OpenStreetMap file")
    parser.add_argument("data", help="descriptions on that map, as `rendezvous evaluate` reads them")
    parser.add_argument("--rows", type=int, help=f"how many rows to time after the first {WARM_UP_ROWS}")
    parser.add_argument("--t5", type=Path, metavar="FOLDER", help="a run of `rendezvous paper train`")
    parser.add_argument("--t5-rows", type=int, default=30, help="how many rows to time T5 on (default: 30)")
    parser.add_argument(
        "--work",
        type=Path,
        default=WORK,
        metavar="FOLDER",
        help="keeps Nominatim's database and its import figures for later runs.\n"
        "As root, name one that the user `postgres` can reach",
    )
    return parser.parse_args()


def main():
    options = parse_options()
    usable = {row.text: row for row in read_rows(options.data) if row.text and row.start and row.goal}
    rows = list(usable.values())[: None if options.rows is None else WARM_UP_ROWS + options.rows]
    if len(rows) <= WARM_UP_ROWS or options.t5_rows < 1:
        sys.exit("no rows are left to time after the warm-up")
    imports = {"T5": training(options.t5)} if options.t5 else {}
    database = LocalNominatim(options.work / options.source.name.partition(".")[0])
    with database.running():
        imports[NAME] = imports[CASCADE] = database.imported(options.source)
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "city.rvmap"
        build = command_cost("map", "build", options.source, "-o", built)
        imports[OURS] = imports[NO_START] = build._asdict() | {"size_mb": built.stat().st_size / 1e6}
        # Every process started from here on inherits this.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        cold = cold_locate(rows, built)
        with database.running():
            database.warm()
            contestants, server_mb = race(rows, built, database, options.t5, options.t5_rows)
    print_figures(contestants, imports, server_mb)
    print_targets(contestants, imports, cold)


if __name__ == "__main__":
    main()
