"""Measure `describe` on seeded random places of a map, beside the targets.

Usage: python benchmarks/describe.py MAP... [--count 500] [--seed 0] [--language en] [--bare] [--show]
Each place is described with no start, and from a start 200 m to 2 km away. tests/truth.py checks each
statement of an English text. The locator is not told the language.
Times are processor time, and include reading the surroundings.
"""

import argparse
import math
import random
import statistics
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

from rendezvous import Locator
from rendezvous.geo import Plane, distance_m

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from truth import Checker

LEADS_BACK_M, LEADS_BACK_TARGET, WORDS_TARGET, MEDIAN_TARGET_S = 100, 98, 50, 0.3
START_M = 200, 2000
BARE_M = 20, 150


def cases(map_file, count, seed, *, bare):
    """Each point and its start. Any place may be drawn, even a river, a tunnel or a district."""
    draw, points = random.Random(seed), [place.point for place in map_file.places()]
    for point in draw.sample(points, min(count, len(points))):
        if bare:
            turn = draw.uniform(0, math.tau)
            point = Plane(point).point(draw.uniform(*BARE_M) * complex(math.cos(turn), math.sin(turn)))
        others = draw.sample(points, min(500, len(points)))
        near = (other for other in others if START_M[0] <= distance_m(other, point) <= START_M[1])
        yield point, next(near, others[0])


def timed(call, *arguments):
    began = time.process_time()
    return call(*arguments), time.process_time() - began


def measure(path, checker, pairs, language, *, show):
    locator = Locator.from_file(path)
    counts, stated, false = Counter(), Counter(), Counter()
    words, errors, describing, locating = [], [], [], []
    for point, start in pairs:
        description, seconds = timed(partial(locator.describe, language=language), point, start)
        describing.append(seconds)
        if not description.text:
            continue
        answer, seconds = timed(locator.locate, description.text, start)
        locating.append(seconds)
        words.append(len(description.text.split()))
        errors.append(math.inf if answer.lat is None else distance_m(point, (answer.lat, answer.lon)))
        statements = checker.statements(description, start) if language == "en" else []
        untrue = [statement.relation for statement in statements if not statement.is_true]
        stated.update(statement.relation for statement in statements)
        false.update(untrue)
        leads_back = errors[-1] <= LEADS_BACK_M
        counts.update(back=leads_back, sure=leads_back and answer.status == "located", true=not untrue)
        if show or untrue or description.status != "located":
            print(f"    {point.lat},{point.lon} {description.status} {untrue or ''} {description.text}")

    def share(name):
        return f"{100 * counts[name] / len(pairs):.1f}%"

    median_s = statistics.median(describing)
    print(f"  lead back      {share('back')} (target {LEADS_BACK_TARGET}%); unambiguous {share('sure')}")
    usual_m, high_m = (sorted(errors)[len(errors) * tenths // 10] for tenths in (5, 9))
    print(f"  error          median {usual_m:.0f} m, 9 in 10 within {high_m:.0f} m")
    print(
        f"  words          median {statistics.median(words):.0f}, most {max(words)} (target {WORDS_TARGET})"
    )
    print(
        f"  time           median {median_s:.3f} s (target {MEDIAN_TARGET_S} s), "
        f"{median_s / statistics.median(locating):.1f} times one locate; "
        f"95th percentile {statistics.quantiles(describing, n=20)[-1]:.2f} s; first {describing[0]:.2f} s"
    )
    if not stated:
        return
    print(f"  wholly true    {share('true')}; {false.total()} of {stated.total():,} statements false")
    print(
        "  false / stated "
        + ", ".join(f"{name} {false[name]}/{count}" for name, count in stated.most_common()),
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("maps", nargs="+", help="map files or OpenStreetMap files")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--language", default="en")
    parser.add_argument("--bare", action="store_true", help="move each point 20 to 150 m off its place")
    parser.add_argument("--show", action="store_true", help="print every description, not only the faulty")
    options = parser.parse_args()
    for path in options.maps:
        map_file = Locator.from_file(path).map
        checker, pairs = (
            Checker(map_file),
            list(cases(map_file, options.count, options.seed, bare=options.bare)),
        )
        for title, asked in (("no start", [(point, None) for point, _ in pairs]), ("a start", pairs)):
            print(f"{Path(path).name}, {len(pairs)} points, {title}")
            measure(path, checker, asked, options.language, show=options.show)


if __name__ == "__main__":
    main()
