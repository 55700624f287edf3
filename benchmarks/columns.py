"""A sheet of street, cross street, borough, zip and notes, against its two streets joined by hand.

Usage: python benchmarks/columns.py ../shared
The corners are those of New York's tables. The zip is the nearest mapped one, and the notes are made up.
"""

import argparse
import json
import random
import re
from math import inf
from pathlib import Path

import numpy as np
from accuracy import print_table
from field import figures, read

from rendezvous import Locator
from rendezvous.geo import Plane, Point, distance_m
from rendezvous.maps.cache import open_map

KINDS = ("nyc_emergency_incidents", "nyc_bus_shelters", "nyc_collisions")
NOTES = (
    "caller works at Chase",
    "taken to Bellevue Hospital",
    "driver lives at 350 West 42nd Street",
    "was walking home from Times Square",
    "second call, see Broadway and Canal Street report",
    "",
)


def sheet_of(cases, map_file):
    tagged = [
        place for place in map_file.places() if re.fullmatch(r"\d{5}", place.tags.get("addr:postcode", ""))
    ]
    plane, draw = Plane(Point(*cases[0]["goal"])), random.Random(0)
    at = plane.project(*np.array([place.point for place in tagged]).T)
    return [
        dict(zip(("Street", "Cross Street"), case["streets"], strict=True))
        | {
            "Borough": "MANHATTAN",
            "Zip": tagged[np.argmin(np.abs(at - plane.project(*case["goal"])))].tags["addr:postcode"],
            "Notes": draw.choice(NOTES),
        }
        for case in cases
    ]


def outcome(case, answer):
    error_m = inf if answer.lat is None else distance_m((answer.lat, answer.lon), case["goal"])
    marks = {"is_right": error_m <= case["within_m"], "is_located": answer.status == "located"}
    return marks | {"error_m": error_m, "confidence": answer.confidence}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    data = parser.parse_args().shared / "data"
    cases = [
        case | {"streets": streets}
        for case in read(data / "field" / "field.jsonl")
        if case["kind"] in KINDS and len(streets := re.split(r"\s*[&,]\s*", case["text"])) == 2
    ]
    path = data / "maps" / "manhattan_drift.osm.pbf"
    locator, sheet = Locator.from_file(path), sheet_of(cases, open_map(path))
    ways = {
        "Five columns, no option": sheet,
        "Joined by hand": [" & ".join(case["streets"]) for case in cases],
    }
    results = {name: list(map(outcome, cases, locator.locate_many(rows))) for name, rows in ways.items()}
    header = [
        "",
        "Rows",
        "Right, %",
        "Within 25 m, %",
        "`located`, %",
        "Of those, right, %",
        "Stated, %",
        "Wrong",
    ]
    print_table(header, [figures(name, outcomes) for name, outcomes in results.items()])
    for row, ours, joined in zip(sheet, *results.values(), strict=True):
        if ours["is_right"] != joined["is_right"]:
            print("better:" if ours["is_right"] else "worse:", json.dumps(row))


if __name__ == "__main__":
    main()
