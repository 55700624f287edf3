"""Time suggestions on a city and on a map of many copies of it, for the same keystrokes.

Usage: python benchmarks/suggestions.py CITY.rvmap [BIG.rvmap]
Exits with 1 if the p95 on the city is 3 ms or more, or that on the big map is over 1.5 times as much.
"""

import random
import sys
import time

import numpy as np

from rendezvous.maps.mapfile import MapFile
from rendezvous.suggest.directory import Directory

NAMES, LONGEST_TYPED, LIMIT = 150, 12, 5
TARGET_MS, FLAT = 3, 1.5


def keystrokes(map_file):
    """Each beginning of some of the map's names, with a bias at that place or at another."""
    places = [place for place in map_file.places() if place.name]
    draw = random.Random(0)
    for place in draw.sample(places, NAMES):
        near = draw.choice([place.point, draw.choice(places).point, None])
        for length in range(1, min(len(place.name), LONGEST_TYPED) + 1):
            yield place.name[:length], near


def main(paths):
    maps = [MapFile(path) for path in paths]
    directories = []
    for map_file in maps:
        began = time.process_time()
        directories.append(Directory(map_file))
        spent_s = time.process_time() - began
        print(f"{map_file.path.name}: {map_file.info.counts['places']:,} places, ready in {spent_s:.1f} s")
    times_ms = [[] for _ in maps]
    # The maps take turns, so that a busy machine slows them alike.
    for text, near in keystrokes(maps[0]):
        for directory, own in zip(directories, times_ms, strict=True):
            began = time.process_time()
            directory.suggest(text, near, limit=LIMIT)
            own.append(1000 * (time.process_time() - began))
    for map_file, own in zip(maps, times_ms, strict=True):
        figures = np.percentile(own, [50, 95, 99]).round(2).tolist()
        print(f"{map_file.path.name}: median, p95 and p99 of {len(own):,} keystrokes, ms of CPU: {figures}")
    tails = np.percentile(times_ms, 95, axis=1)
    return tails[0] >= TARGET_MS or max(tails) > FLAT * tails[0]


if __name__ == "__main__":
    sys.exit(int(main(sys.argv[1:])))
