"""Measure building, opening and answering on maps 10 and 100 times a city, against the city itself.

Usage: python benchmarks/big_maps.py CITY.osm.pbf DESCRIPTIONS.jsonl FOLDER [--only PART...] [--plot FILE]
FOLDER keeps the made extracts, their maps and each part's figures, so that a part can be run again alone.
Exits with 1 if a target is missed. Needs Linux and the `dev` extra; for Manhattan, 3 GB of disk.
"""

import argparse
import gc
import json
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np
import psutil
from copies import City
from costs import command_cost
from growth import plot_growth, print_growth

from rendezvous import Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import distance_m
from rendezvous.maps.tiles import tile_at

OPENINGS, QUERIES, RARE, HOPELESS = 11, 1000, 60, 300
SERVED_AREAS, QUERIES_IN_AN_AREA = 80, 4
# The maps take turns, so that a busy machine slows them alike.
TURN = 20
RIGHT_M = 100
OUTCOME = np.dtype(
    [("wall", float), ("cpu", float), ("is_right", bool), ("is_located", bool), ("is_refused", bool)]
)

_kept_locator = cache(Locator.from_file)


def answer_rows(map_path, rows, is_cold):
    """Each row's OUTCOME. A cold one opens the map for itself."""
    outcomes = []
    for row in rows:
        if is_cold:
            gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        answer = (Locator.from_file if is_cold else _kept_locator)(map_path).locate(row.text, row.start)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        is_right = answer.lat is not None and distance_m((answer.lat, answer.lon), row.goal) <= RIGHT_M
        is_refused = answer.status == "not_found" and "give a start" in answer.message
        outcomes.append((wall, cpu, is_right, answer.status == "located", is_refused))
    return outcomes


class Maps:
    """A map of each size, and a process for each, so that its caches and garbage are its own."""

    def __init__(self, city, folder, sizes, stack):
        self.city, self.paths = city, {size: folder / f"{size}x.rvmap" for size in sizes}
        spawn = get_context("spawn")
        self._workers = {size: stack.enter_context(ProcessPoolExecutor(1, spawn)) for size in sizes}

    def answer(self, rows, *, is_cold=False, is_scattered=False):
        """By size, the outcomes of the rows, moved to a copy among others or each to a copy of its own."""
        outcomes, step = {size: [] for size in self.paths}, 1 if is_cold else TURN
        for first in range(0, len(rows), step):
            for size, path in self.paths.items():
                turn = [
                    self.city.moved(row, random.Random(row.key).randrange(size), size)
                    if is_scattered
                    else self.city.moved(row, self.city.inner_copy(size), size)
                    for row in rows[first : first + step]
                ]
                outcomes[size] += self._workers[size].submit(answer_rows, path, turn, is_cold).result()
        return {size: np.array(own, OUTCOME) for size, own in outcomes.items()}


def in_ms(name, outcomes, summary):
    return {f"{name}, {clock} ms": 1000 * summary(outcomes[clock]) for clock in ("cpu", "wall")}


def shares(name, outcomes):
    return {
        f"{name}, % within 100 m": 100 * outcomes["is_right"].mean(),
        f"{name}, % located wrongly": 100 * (outcomes["is_located"] & ~outcomes["is_right"]).mean(),
        f"{name}, % not asked for a start": 100 * (~outcomes["is_refused"]).mean(),
    }


def measure_build(maps, _):
    for size, path in maps.paths.items():
        source = path.with_suffix(".osm.pbf")
        if not source.exists():
            maps.city.write(source, size)
        cost = command_cost("map", "build", source, "-o", path)
        yield {
            "build, cpu s a copy": cost.cpu_s / size,
            "build, wall s a copy": cost.wall_s / size,
            "build, peak MB": cost.peak_mb,
            "extract, MB": source.stat().st_size / 1e6,
            "map file, MB": path.stat().st_size / 1e6,
        }


def measure_start(maps, rows):
    opening = maps.answer(rows[:OPENINGS], is_cold=True)
    first, later = maps.answer(rows[:QUERIES]), maps.answer(rows[QUERIES : 2 * QUERIES])
    for size in maps.paths:
        yield (
            in_ms("opening and one answer", opening[size], np.median)
            | in_ms("query, median", later[size], np.median)
            | in_ms("query, 95th percentile", later[size], lambda times: np.quantile(times, 0.95))
            | in_ms("query, mean", later[size], np.mean)
            | in_ms("first queries with their openings, mean", first[size], np.mean)
            | shares("with a start", np.concatenate([first[size], later[size]]))
        )


def measure_no_start(maps, rows):
    """A row with a respelt word fits one copy. Any other fits them all alike, and so is hopeless."""
    rows = [replace(row, start=None) for row in rows]
    rare = [row for row in rows if maps.city.respelt(row.text, 0) != row.text][:RARE]
    hopeless = [row for row in rows if maps.city.respelt(row.text, 0) == row.text][:HOPELESS]
    rare, hopeless = maps.answer(rare, is_cold=True, is_scattered=True), maps.answer(hopeless)
    for size in maps.paths:
        yield (
            in_ms("rare name, with opening", rare[size], np.median)
            | shares("rare name", rare[size])
            | in_ms("no rare name, median", hopeless[size], np.median)
            | in_ms("no rare name, mean", hopeless[size], np.mean)
            | shares("no rare name", hopeless[size])
        )


def measure_server(maps, rows):
    """One client asks a few descriptions in an area, then in another anywhere on the map, and so on."""
    for size, path in maps.paths.items():
        command = [sys.executable, "-m", "rendezvous", "serve", "--map", path, "--port", "0"]
        with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http://\S+", server.stderr.readline())[0]
                with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
                    megabytes = []
                    for area in _areas(maps.city, rows, size):
                        for row in area:
                            body = {"text": row.text, "start": row.start}
                            client.post("/v1/locate", json=body).raise_for_status()
                        megabytes.append(server.memory_info().rss / 1e6)
            finally:
                server.terminate()
        yield {
            "server, peak MB": max(megabytes),
            "server, peak over that of the first half": max(megabytes) / max(megabytes[: SERVED_AREAS // 2]),
            "server, MB after each area": megabytes,
        }


def _areas(city, rows, size):
    chance = random.Random(0)
    for _ in range(SERVED_AREAS):
        copy, tile = chance.randrange(size), tile_at(chance.choice(rows).start)
        near = [row for row in rows if tile_at(row.start) == tile]
        area = [city.moved(row, copy, size) for row in chance.choices(near, k=QUERIES_IN_AN_AREA)]
        yield [replace(row, start=area[0].start) for row in area]


PARTS = {
    "build": measure_build,
    "start": measure_start,
    "no-start": measure_no_start,
    "server": measure_server,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", help="a city's OpenStreetMap file")
    parser.add_argument("data", help="descriptions with starts there, as `rendezvous evaluate` reads them")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 100], help="in copies of the city")
    parser.add_argument("--plot", type=Path, help="draw the latest figures of every part")
    options = parser.parse_args()

    rows = [row for row in read_rows(options.data) if row.start]
    random.Random(0).shuffle(rows)
    options.folder.mkdir(parents=True, exist_ok=True)
    city, sizes, is_met = City(options.source), sorted({1, *options.sizes}), True
    for part in (part for part in PARTS if part in options.only):
        with ExitStack() as stack:
            maps = Maps(city, options.folder, sizes, stack)
            if part != "build" and not all(path.exists() for path in maps.paths.values()):
                sys.exit(f"{options.folder} lacks a map: run the part 'build' first")
            figures = dict(zip(sizes, PARTS[part](maps, rows), strict=True))
        (options.folder / f"{part}.json").write_text(json.dumps(figures))
        is_met &= print_growth(figures)
    if options.plot:
        plot_growth(
            {part: json.loads((options.folder / f"{part}.json").read_text()) for part in PARTS}, options.plot
        )
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
