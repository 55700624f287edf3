"""Accuracy on translated descriptions, beside their English originals. The language is not given.

Usage: python benchmarks/languages.py ../shared [--map pittsburgh_sparse] [--unaccented] [es fr ...]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from anyascii import anyascii

from rendezvous import Locator
from rendezvous.geo import Point, distance_m


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def outcome(locator, text, case):
    answer = locator.locate(text, tuple(case["start"]), ask=False)
    is_right = (
        answer.lat is not None and distance_m(Point(answer.lat, answer.lon), Point(*case["goal"])) <= 100
    )
    return is_right, answer.status == "located", answer.language == case["kind"]


def per_cent(values):
    return f"{100 * sum(values) / max(len(values), 1):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("codes", nargs="*")
    parser.add_argument("--map", default="pittsburgh")
    parser.add_argument("--unaccented", action="store_true", help="leave the accents out of the translations")
    options = parser.parse_intermixed_args()
    locator = Locator.from_file(options.shared / "data" / "maps" / f"{options.map}.osm.pbf")
    english = {row["key"]: row["content"] for row in read_lines(options.shared / "data/rvs/pittsburgh.json")}
    results = defaultdict(list)
    for case in read_lines(options.shared / "cases" / "languages.jsonl"):
        if case["kind"] in (options.codes or [case["kind"]]):
            text = anyascii(case["text"]) if options.unaccented else case["text"]
            results[case["kind"]].append(
                (*outcome(locator, text, case), outcome(locator, english[case["key"]], case)[0])
            )
    results["all"] = [row for rows in results.values() for row in rows]
    print("| Language | Texts | Within 100 m | In English | `located` | Of those, right | Language found |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for code, rows in results.items():
        right, located, found, original = zip(*rows, strict=True)
        sure = [row[0] for row in rows if row[1]]
        print(
            f"| {code} | {len(rows)} | {' | '.join(map(per_cent, (right, original, located, sure, found)))} |"
        )


if __name__ == "__main__":
    main()
