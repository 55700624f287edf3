"""The shipped model must keep the figures that docs/results.md states."""

import re
from pathlib import Path

import pytest
from commands import run

PAGE = (Path(__file__).parents[1] / "docs" / "results.md").read_text(encoding="utf-8")
ALLOWED_FALL = 0.5


def documented(row):
    """The first figure in the first table row with this heading."""
    return float(re.search(rf"^\| {row} \| ([\d.]+)", PAGE, re.MULTILINE)[1])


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


def test_everyday_cases_are_as_documented(shared):
    right = 0
    for city in ("manhattan_drift", "monaco"):
        map_path = shared / "data" / "maps" / f"{city}.osm.pbf"
        summary = run(
            "evaluate", shared / "cases" / "everyday.jsonl", "--map", map_path, "--format", "json"
        ).json
        right += round(summary["case_accuracy"] * summary["count"] / 100)
    assert right >= documented("all")
