"""A drawn town, and made-up rows and predictions on it, for the paper's analyses."""

import pytest
from commands import run
from json_lines import write_lines
from towns import draw_town

from rendezvous.evaluation.datasets import Row
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.paper.analyses.city import City

# A column is 15 m and a row 30 m. Elm, Oak and Pine Street run across, and Adams to Dover Avenue down.
DRAWING = """
    +---------------+---------------+---------------+
    |               |               |               |
    |               |               |       y       |
    |       b       |     x         |          d    |
    +---------------+---------------+---------------+
    |    l  c  p    |k              |               |
    |               |               |               |
    |       m       |               |               |
    +---------------+---------------+---------------+
           s                                 z
"""
PLACES = {
    "c": {"amenity": "cafe"},
    "d": {"amenity": "cafe"},
    "b": {"amenity": "bank", "name": "Quokka Savings"},
    "l": {"amenity": "library"},
    "p": {"amenity": "pharmacy", "name": "Wombat"},
    "m": {"tourism": "museum"},
    "k": {"amenity": "bench"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES)


@pytest.fixture(scope="module")
def built(town):
    path = town.path.with_name("town.rvmap")
    build_map(town.path, path)
    return path


@pytest.fixture(scope="module")
def city(town, built):
    return City(MapFile(built), [Row("1", "", town.at("s"), town.at("c"))])


@pytest.fixture
def write(tmp_path):
    return lambda name, records: write_lines(tmp_path / name, records)


@pytest.fixture
def data(town, write):
    """Write (text, goal, start) as RVS rows, with points given by their letters."""

    def record(key, text, goal="c", start="s"):
        points = {"rvs_goal_point": goal and town.at(goal), "rvs_start_point": start and town.at(start)}
        return {"key": key, "content": text, **points}

    def data(*rows, name="data.json"):
        return write(name, [record(key, *row) for key, row in enumerate(rows, 1)])

    return data


@pytest.fixture
def predictions(town, write):
    def predictions(*letters):
        points = [town.at(letter) if letter else (None, None) for letter in letters]
        records = [{"key": key, "lat": lat, "lon": lon} for key, (lat, lon) in enumerate(points, 1)]
        return write("predictions.jsonl", records)

    return predictions


@pytest.fixture
def paper(built):
    return lambda *arguments: run("paper", *arguments, "--map", built, "--format", "json").json


def printed(*arguments):
    result = run("paper", *arguments)
    assert result.status == 0, result.err
    return [" ".join(line.split()) for line in result.out.splitlines()]
