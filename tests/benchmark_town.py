"""A benchmark folder of one drawn street and three rows, and ways to score them."""

import pytest
from commands import run
from json_lines import write_lines
from towns import draw_town

from rendezvous.maps.build import build_map

METRICS = ("accuracy_100m", "accuracy_250m", "mean_m", "median_m", "max_m", "auc")
# s to c is 150 m, s to b is 600 m, and s to w is 1,200 m. The places' extent is centred on x.
DRAWING = """
    +-----------------------------------------------------------------------------------+
    | s         c                             b    x                                  w |
    +-----------------------------------------------------------------------------------+
"""
PLACES = {
    "c": {"amenity": "cafe", "name": "Cafe Quokka"},
    "b": {"amenity": "bank", "brand": "Wombank"},
    "w": {"tourism": "museum", "name": "Numbat Museum", "wikipedia": "en:Numbat"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES)


@pytest.fixture(scope="module")
def folder(town):
    """The town, standing in for one city of a benchmark folder."""
    folder = town.path.parent
    for name in ("rvs", "maps"):
        (folder / name).mkdir()
    build_map(town.path, folder / "maps" / "pittsburgh.rvmap")
    goals = {"Cafe Quokka": "c", "=Numbat Museum": "w", "see you soon": "b"}
    records = [
        {"key": key, "content": text, "rvs_start_point": town.at("s"), "rvs_goal_point": town.at(letter)}
        for key, (text, letter) in enumerate(goals.items(), 70)
    ]
    write_lines(folder / "rvs" / "pittsburgh.json", records)
    pins = [(70, "c"), (70, "s"), (71, "w"), (99, "s")]
    write_lines(folder / "rvs" / "follower_pins.json", [{"key": k, "pin": town.at(at)} for k, at in pins])
    return folder


@pytest.fixture(scope="module")
def data(folder):
    return folder / "rvs" / "pittsburgh.json"


@pytest.fixture(scope="module")
def built(folder):
    return folder / "maps" / "pittsburgh.rvmap"


def authors_text(rows, answers):
    cells = ((row.key, *row.goal, *answer, *row.start) for row, answer in zip(rows, answers, strict=True))
    return "".join("\t".join(map(str, line)) + "\n" for line in cells)


def summary_of(*arguments):
    result = run("evaluate", *arguments, "--format", "json")
    assert result.status == 0, result.err
    return result.json
