"""How often "I'm outside a ..." is located at the right branch of a chain, by the error of the start.

Usage: python benchmarks/start_accuracy.py MAP [--truth MAP]

The caller stands by a branch of the `--truth` map, which is by default the map that is searched. The start is
drawn evenly from the circle of the error around them. It fails if a target is missed.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.maps.area import MapArea
from rendezvous.maps.cache import open_map
from rendezvous.maps.tags import OWN_NAME
from rendezvous.maps.tile_index import PLACE
from rendezvous.resolve.choice import RIGHT_M

WORDINGS = ["I'm outside a {}", "im outside a {}", "We're in front of the {}.", "uh im at a {} please hurry"]
LEAST_BRANCHES, CALLS, STANDING_M = 4, 300, 10
# The error of the start, whether it is stated, and the least shares that are located and, of those, right.
TRIALS = [(15, True, 0.9, 0.95), (100, True, 0, 0.95), (500, True, 0, 0.95), (2000, True, 0, 0.95)]
TRIALS += [(0, False, 0.9, 0.95), (500, False, 0, 0)]


def branches(area):
    """The name and position of each place that is one of a chain."""
    rows = defaultdict(set)
    for row, folded, sort in area.names:
        if sort == OWN_NAME and area.sites["kind"][row] == PLACE and area.sites["size_m"][row] < 40:
            rows[folded].add(row)
    chains = [sorted(chain) for chain in rows.values() if len(chain) >= LEAST_BRANCHES]
    spread = [chain for chain in chains if np.abs(area.at[chain] - area.at[chain[0]]).max() > 2000]
    places = [(area.place_label(row), area.at.item(row)) for chain in spread for row in chain]
    return [
        (place.label, at) for place, at in places if (place.category or "").startswith(("shop", "amenity"))
    ]


def within(radius_m, rng):
    return radius_m * rng.random() ** 0.5 * np.exp(2j * np.pi * rng.random())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", type=Path)
    parser.add_argument("--truth", type=Path)
    options = parser.parse_args()
    locator, area = Locator.from_file(options.map), MapArea.from_map(open_map(options.truth or options.map))
    places, is_met = branches(area), True
    print("| Start is out by | Stated | Calls | Right, % | Located, % | Of those, right, % |")
    print("|--:|---|--:|--:|--:|--:|")
    for error_m, is_stated, least_located, least_right in TRIALS:
        rng, outcomes = np.random.default_rng(0), []
        for number in range(CALLS):
            name, at = places[rng.integers(len(places))]
            at += within(STANDING_M, rng)
            wording = WORDINGS[number % len(WORDINGS)]
            text = wording.format(name.lower().replace("'", "") if wording.islower() else name)
            if locator.map.covers(start := area.plane.point(at + within(error_m, rng))):
                answer = locator.locate(
                    text, start, start_accuracy_m=error_m if is_stated else None, ask=False
                )
                is_right = (
                    answer.lat and distance_m((answer.lat, answer.lon), area.plane.point(at)) <= RIGHT_M
                )
                outcomes.append((answer.status == "located", bool(is_right)))
        located, right = np.array(outcomes).T
        precision = right[located].mean() if located.any() else np.nan
        is_met &= not precision < least_right and (bool(options.truth) or located.mean() >= least_located)
        print(
            f"| {error_m:,} m | {'yes' if is_stated else 'no'} | {len(outcomes)} | {100 * right.mean():.1f} "
            f"| {100 * located.mean():.1f} | {100 * precision:.1f} |".replace("nan", "-")
        )
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
