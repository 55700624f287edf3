"""Locate generated short texts in a language, beside English ones with the same goals and starts.

Usage: python benchmarks/generated_text.py MAP --language CODE [--count 1000] [--seed 0] [--show]
The texts have the slips, short forms and chat of the training text. The locator is not told their language.
A pair is dropped if its goals differ: a language may lack the word for a kind, or round a distance otherwise.
"""

import argparse
from collections import Counter, defaultdict
from itertools import count, islice

import numpy as np

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.maps.area import MapArea
from rendezvous.training.synth.generator import AGENCY_KINDS, KINDS, TextGenerator

RIGHT_M, SAME_GOAL_M, TARGET_POINTS = 100, 30, 3
SHORT_KINDS = [
    kind for kind in KINDS if kind not in (*AGENCY_KINDS, "survey", "twins", "no_place", "invented")
]


def pairs(generator, language, seed):
    for number in count():
        english, other = (
            generator.write(np.random.default_rng([seed, number]), SHORT_KINDS, code, wording_seed=number)
            for code in ("en", language)
        )
        is_same = english.kind == other.kind and english.goal_row == other.goal_row
        if is_same and distance_m(english.goal, other.goal) <= SAME_GOAL_M:
            yield english, other


def verdict(locator, written):
    """Whether the answer is right, and whether it is `located`."""
    answer = locator.locate(written.text, written.start, ask=False)
    is_right = answer.lat is not None and distance_m(written.goal, (answer.lat, answer.lon)) <= RIGHT_M
    return is_right, answer.status == "located"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map", help="a map file or an OpenStreetMap file, of a city at most")
    parser.add_argument("--language", required=True)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the pairs that only English gets right")
    options = parser.parse_args()
    locator = Locator.from_file(options.map)
    generator = TextGenerator(locator.map, MapArea.from_map(locator.map))
    verdicts, gaps = ([], []), defaultdict(Counter)
    for pair in islice(pairs(generator, options.language, options.seed), options.count):
        for own, written in zip(verdicts, pair, strict=True):
            own.append(verdict(locator, written))
        gap = verdicts[1][-1][0] - verdicts[0][-1][0]
        gaps[pair[0].kind].update(pairs=1, gap=gap)
        if options.show and gap < 0:
            print(f"  {pair[1].kind}: {pair[1].text}\n      {pair[0].text}")
    (english, _), (other, _) = columns = [np.array(own).T for own in verdicts]
    for code, (is_right, is_located) in zip(("en", options.language), columns, strict=True):
        print(
            f"{code}: {is_right.mean():.1%} within {RIGHT_M} m; {is_located.mean():.1%} located, "
            f"and {is_right[is_located].mean():.1%} of those right"
        )
    points = 100 * (other.astype(int) - english)
    margin = 1.96 * points.std() / len(points) ** 0.5
    print(f"difference {points.mean():+.1f} ± {margin:.1f} on {len(points)} pairs (target -{TARGET_POINTS})")
    print("by kind: " + ", ".join(f"{kind} {n['gap']:+}/{n['pairs']}" for kind, n in sorted(gaps.items())))


if __name__ == "__main__":
    main()
