"""How near turn-by-turn directions are followed, and how long they take beside plain descriptions.

Usage: python benchmarks/routes.py MAP PLAIN ROUTES...

Each table has a description, a start and a goal, and may have `heading_deg`. A table of routes is held to the
targets for its `kind`. It fails if a target is missed.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from rendezvous import Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import distance_m
from rendezvous.locator import LONGEST_TEXT

# The least shares within 100 m and within 25 m.
TARGETS = {"map2seq": (0.85, 0.65), "run": (0.88, 0.60)}
LEAST_RIGHT_IF_LOCATED, MOST_TIMES_PLAIN = 0.95, 4


def timed(locator, text, row):
    began = time.process_time()
    answer = locator.locate(text, row.start, heading_deg=row.heading_deg)
    return answer, time.process_time() - began


def measure(locator, routes, plain):
    """Print one table's figures, and return whether they meet its targets."""
    errors_m, is_located, seconds = [], [], []
    for row in routes:
        answer, taken = timed(locator, row.text, row)
        errors_m.append(np.inf if answer.lat is None else distance_m((answer.lat, answer.lon), row.goal))
        is_located.append(answer.status == "located")
        # By turns, so that a busy machine slows both alike.
        other = plain.pop()
        seconds.append((taken, timed(locator, other.text, other)[1]))
    errors_m, (route_s, plain_s) = np.array(errors_m), np.median(seconds, axis=0)
    within = [np.mean(errors_m <= reach_m) for reach_m in (100, 25)]
    right = np.mean(errors_m[is_located] <= 100)
    print(
        f"{routes[0].kind}, {len(routes)} routes: {within[0]:.1%} within 100 m, {within[1]:.1%} within 25 m; "
        f"{np.mean(is_located):.1%} located, of which {right:.1%} right; "
        f"{route_s / plain_s:.1f} times a plain description ({1000 * plain_s:.1f} ms)"
    )
    is_near = all(np.greater_equal(within, TARGETS.get(routes[0].kind, 0)))
    return is_near and right >= LEAST_RIGHT_IF_LOCATED and route_s <= MOST_TIMES_PLAIN * plain_s


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map", type=Path)
    parser.add_argument("plain", type=Path)
    parser.add_argument("routes", type=Path, nargs="+")
    arguments = parser.parse_args()
    locator, plain = Locator.from_file(arguments.map), read_rows(arguments.plain)
    tables = [read_rows(path) for path in arguments.routes]
    if len(plain) < sum(map(len, tables)):
        parser.error("there must be as many plain descriptions as routes")
    first = tables[0][0]
    timed(locator, plain[0].text, plain[0])
    print(f"the first route, which builds the street graph: {timed(locator, first.text, first)[1]:.2f} s")
    met = [measure(locator, routes, plain) for routes in tables]
    longest = " ".join(row.text for row in tables[0])[:LONGEST_TEXT]
    print(f"the longest text allowed: {1000 * timed(locator, longest, first)[1]:.0f} ms")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
