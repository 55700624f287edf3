"""Give Rendezvous and Nominatim the field text as it stands, and print their accuracy and speed.

Usage: python benchmarks/field_geocoders.py ../shared [--maps NAME...] [--every N] [--work FOLDER]

It needs what geocoders.py does. Each system has only the text and the same extract: no start and no box.
Nominatim's first result is its answer. Helsinki's texts are left out, since its extract is not at hand.
"""

import argparse
import os
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from accuracy import print_table
from field import read
from geocoders import WORK, Contestant, take_turns
from local_nominatim import LocalNominatim
from questions import Question

from rendezvous.maps.cache import open_map

MAPS = ("manhattan_drift", "philadelphia_2025", "pittsburgh")
SYSTEMS = ("Rendezvous", "Nominatim")


def race(source, cases, work):
    """The two contestants, once they have answered the cases of one map."""
    database, built, cores = LocalNominatim(work), open_map(source).path, os.sched_getaffinity(0)
    with database.running():
        database.imported(source)
    os.sched_setaffinity(0, {max(cores)})
    with database.running(), ExitStack() as stack:
        database.warm()
        ours = [Question((case["text"], None), case["goal"]) for case in cases]
        theirs = [Question(([case["text"]], None), case["goal"]) for case in cases]
        contestants = [
            Contestant(ours, "rendezvous", built, warm_up=1),
            Contestant(theirs, "nominatim", database.dsn, warm_up=1, database=database),
        ]
        take_turns(contestants, stack)
    os.sched_setaffinity(0, cores)
    return contestants


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--maps", nargs="+", choices=MAPS, default=MAPS)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one text in so many")
    parser.add_argument("--work", type=Path, default=WORK, help="as for geocoders.py")
    options = parser.parse_args()
    every = read(options.shared / "data" / "field" / "field.jsonl")[:: options.every]

    # By kind of text: for each, whether each system is right, and whether it stands by an answer.
    outcomes, times_s = defaultdict(list), defaultdict(list)
    for name in options.maps:
        cases = [case for case in every if case["map"] == name]
        contestants = race(options.shared / "data" / "maps" / f"{name}.osm.pbf", cases, options.work / name)
        for row, case in enumerate(cases):
            outcomes[case["kind"]].append([(one.hits[row], one.claims[row]) for one in contestants])
        for system, contestant in zip(SYSTEMS, contestants, strict=True):
            times_s[system] += [cpu_s for _, cpu_s in contestant.times_s]

    kinds = {f"`{kind}`": np.array(some) for kind, some in sorted(outcomes.items())}
    rows = [
        [kind, f"{len(some):,}", *(f"{share:.1f}" for share in 100 * some[..., 0].mean(0))]
        for kind, some in kinds.items()
    ]
    print_table(["Within 100 m, %", "Texts", *SYSTEMS], rows)
    rows = []
    for system, (hits, claims) in zip(
        SYSTEMS, np.concatenate([*kinds.values()]).transpose(1, 2, 0), strict=True
    ):
        figures = 100 * hits.mean(), 100 * claims.mean(), 100 * hits[claims].mean()
        figures += tuple(1000 * np.percentile(times_s[system], (50, 95)))
        rows.append([system, f"{len(hits):,}", *(f"{figure:.1f}" for figure in figures)])
    header = [
        "System",
        "Texts",
        "Within 100 m, %",
        "Answered, %",
        "Of those, right, %",
        "Median, ms",
        "p95, ms",
    ]
    print_table(header, rows)
    print("Answered is `located`, or any result of Nominatim's. Times are processor time, with PostgreSQL's.")


if __name__ == "__main__":
    main()
