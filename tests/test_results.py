"""The shipped model must keep the figures that docs/results.md states."""

import json
import re
from pathlib import Path

import pytest
from commands import run

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.locator import DEMO_MAP

PAGE = (Path(__file__).parents[1] / "docs" / "results.md").read_text(encoding="utf-8")
ALLOWED_FALL = 0.5


def documented(row):
    """The first figure in the first table row with this heading."""
    return float(re.search(rf"^\| {row} \| (\d+(?:\.\d+)?)", PAGE, re.MULTILINE)[1])


@pytest.mark.parametrize(
    ("row", "data", "city", "options"),
    [
        ("Manhattan", "manhattan_dev", "manhattan", []),
        ("Pittsburgh", "pittsburgh", "pittsburgh", []),
        ("Manhattan, drift map", "manhattan_dev", "manhattan_drift", []),
        ("Pittsburgh, sparse map", "pittsburgh", "pittsburgh_sparse", []),
        ("Manhattan, no start", "manhattan_dev", "manhattan", ["--no-start"]),
    ],
)
def test_accuracy_is_as_documented(row, data, city, options, shared):
    paths = shared / "data" / "rvs" / f"{data}.json", shared / "data" / "maps" / f"{city}.osm.pbf"
    result = run("evaluate", paths[0], "--map", paths[1], "--format", "json", *options)
    assert result.json["accuracy_100m"] >= documented(row) - ALLOWED_FALL


def answers(shared, name):
    """For each case of a file: whether its answer is right."""
    locators = {}
    for case in map(json.loads, (shared / name).read_text("utf-8").splitlines()):
        if case["map"] not in locators:
            paths = shared / f"data/maps/{case['map']}.osm.pbf", shared / f"cases/towns/{case['map']}.osm"
            locators[case["map"]] = Locator.from_file(next(filter(Path.exists, paths), DEMO_MAP))
        answer = locators[case["map"]].locate(case["text"], case.get("start"), ask=False)
        if case["goal"] is None or answer.lat is None:
            yield case["goal"] is None and answer.status != "located"
        else:
            yield distance_m((answer.lat, answer.lon), case["goal"]) <= case["within_m"]


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("Field text", "data/field/field.jsonl"),
        ("Address cases", "cases/addresses.jsonl"),
        ("All five", "cases/languages.jsonl"),
    ],
)
def test_other_kinds_of_text_are_as_documented(row, name, shared):
    right = list(answers(shared, name))
    assert 100 * sum(right) / len(right) >= documented(row) - ALLOWED_FALL


def test_everyday_cases_are_as_documented(shared):
    right = 0
    for city in ("manhattan_drift", "monaco"):
        map_path = shared / "data" / "maps" / f"{city}.osm.pbf"
        summary = run(
            "evaluate", shared / "cases" / "everyday.jsonl", "--map", map_path, "--format", "json"
        ).json
        right += round(summary["case_accuracy"] * summary["count"] / 100)
    assert right >= documented("all")
