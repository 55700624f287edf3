"""Accuracy on location text from public tables, on address cases, and on text about another city.

Usage: python benchmarks/field.py ../shared [--model FILE]
"""

import argparse
import json
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import inf
from pathlib import Path

from accuracy import print_table

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.locator import DEMO_MAP

# The first rows of a development set, with no start, on another city's map.
OTHER_CITY = [("manhattan_dev", "philadelphia"), ("manhattan_dev", "pittsburgh")]
OTHER_CITY += [("pittsburgh", "manhattan"), ("pittsburgh", "philadelphia")]
OTHER_CITY_ROWS = 300


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def outcomes(shared, model, cases):
    """For cases on one map: each with its error in metres, its confidence, and whether it is `located`."""
    name = cases[0]["map"]
    paths = shared / "data" / "maps" / f"{name}.osm.pbf", shared / "cases" / "towns" / f"{name}.osm"
    locator = Locator.from_file(next((path for path in paths if path.exists()), DEMO_MAP), model=model)
    for case in cases:
        answer = locator.locate(case["text"], case.get("start"))
        has_error = case["goal"] and answer.lat is not None
        case["error_m"] = distance_m((answer.lat, answer.lon), case["goal"]) if has_error else inf
        case["is_located"], case["confidence"] = answer.status == "located", answer.confidence
        case["is_right"] = case["error_m"] <= case["within_m"] if case["goal"] else not case["is_located"]
    return cases


def figures(name, cases):
    located = [case for case in cases if case["is_located"]]
    wrong = sum(not case["is_right"] for case in located)
    shares = (
        sum(case["is_right"] for case in cases) / len(cases),
        sum(case["error_m"] <= 25 for case in cases) / len(cases),
        len(located) / len(cases),
        1 - wrong / max(len(located), 1),
        sum(case["confidence"] for case in located) / max(len(located), 1),
    )
    return [name, f"{len(cases):,}", *(f"{100 * share:.1f}" for share in shares), wrong]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    cases = [case | {"set": "field"} for case in read(options.shared / "data" / "field" / "field.jsonl")]
    cases += [case | {"set": "addresses"} for case in read(options.shared / "cases" / "addresses.jsonl")]
    for texts, city in OTHER_CITY:
        rows = read(options.shared / "data" / "rvs" / f"{texts}.json")[:OTHER_CITY_ROWS]
        cases += [{"set": (texts, city), "map": city, "text": row["content"], "goal": None} for row in rows]
    by_map, by_set, by_kind = defaultdict(list), defaultdict(list), defaultdict(list)
    for case in cases:
        by_map[case["map"]].append(case)
    with ProcessPoolExecutor(2) as pool:
        for done in pool.map(partial(outcomes, options.shared, options.model), by_map.values()):
            for case in done:
                by_set[case["set"]].append(case)
    for case in by_set["field"]:
        by_kind[case["kind"]].append(case)

    header = [
        "",
        "Texts",
        "Right, %",
        "Within 25 m, %",
        "`located`, %",
        "Of those, right, %",
        "Stated, %",
        "Wrong",
    ]
    rows = [figures(f"`{kind}`", some) for kind, some in sorted(by_kind.items())]
    rows += [figures("All field text", by_set["field"]), figures("Address cases", by_set["addresses"])]
    print_table(header, rows)
    counts = [[*pair, sum(case["is_located"] for case in by_set[pair])] for pair in OTHER_CITY]
    print_table(["Texts", "Map", f"`located`, of {OTHER_CITY_ROWS}"], counts)


if __name__ == "__main__":
    main()
