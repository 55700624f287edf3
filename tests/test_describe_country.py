"""Describing a point among villages that lie far apart."""

import json

import osmium
import pytest
from commands import run
from describing import check
from truth import Checker

from rendezvous import Locator
from rendezvous.geo import Plane, Point, distance_m
from rendezvous.maps.mapfile import MapFile

# A country of more tiles than rows are written on at once.
NAMES = [
    head + tail
    for head in ("Zor", "Quil", "Vex", "Hal", "Nib", "Tarr", "Orl")
    for tail in ("wick", "mont", "by", "ford", "ham", "ley")
]
VILLAGES = [Point(50.005 + number // 7 / 5, 8.005 + number % 7 / 5) for number in range(len(NAMES))]


def write_villages(path, villages):
    """At each point, a crossroads with a bench and a bakery, all called after the village."""
    nodes, ways = [], []
    for point, name in villages:
        plane, first = Plane(point), len(nodes) + 1
        tags = [{}] * 5 + [{"amenity": "bench"}, {"shop": "bakery", "name": f"{name} Bakery"}]
        positions = 0, -200, 200, -200j, 200j, 90 + 10j, 100 - 12j
        nodes += [(plane.point(complex(at))[::-1], own) for at, own in zip(positions, tags, strict=True)]
        ways += [
            ([first + 1, first, first + 2], f"{name} Road"),
            ([first + 3, first, first + 4], "Mill Lane"),
        ]
    with osmium.SimpleWriter(str(path)) as writer:
        for number, (location, tags) in enumerate(nodes, 1):
            writer.add_node(osmium.osm.mutable.Node(id=number, location=location, tags=tags))
        for number, (refs, name) in enumerate(ways, 1):
            writer.add_way(
                osmium.osm.mutable.Way(id=number, nodes=refs, tags={"highway": "residential", "name": name})
            )
    return path


def bench_of(village):
    return Plane(village).point(90 + 10j)


def test_twin_villages_are_ambiguous_until_a_start_tells_them_apart(tmp_path):
    here, there = Point(48.005, 11.005), Point(48.105, 11.005)
    path = write_villages(tmp_path / "twins.osm", [(here, "Quillon"), (there, "Quillon")])
    locator = Locator.from_file(path)
    for village in (here, there):
        description = locator.describe(bench_of(village))
        assert description.status == "ambiguous"
        assert "no description" in description.message
        assert (
            distance_m(village, (description.alternatives[0].lat, description.alternatives[0].lon)) > 10_000
        )
    assert locator.describe(bench_of(here), Plane(here).point(-150j)).status == "located"

    status, out, err = run("describe", "--at", "{},{}".format(*bench_of(there)), "--map", path)
    assert (status, out, err) == (0, f"{description.text}\n", f"ambiguous: {description.message}\n")


@pytest.fixture(scope="module")
def country(folder):
    return write_villages(folder / "country.osm", zip(VILLAGES, NAMES, strict=True))


class TestCountry:
    def test_only_the_surroundings_are_read(self, country, monkeypatch):
        locator, read, tile_index = Locator.from_file(country), set(), MapFile.tile_index
        monkeypatch.setattr(
            MapFile, "tile_index", lambda self, tile: read.add(tile) or tile_index(self, tile)
        )
        description = locator.describe(bench_of(VILLAGES[9]))
        assert description.text.endswith("side of Quilford Road, across the street from Quilford Bakery.")
        assert description.status == "located"
        assert len(read) <= 4 < len(locator.map.tiles()) / 10

    def test_a_point_in_the_fields_is_told_from_afar(self, country):
        locator, point = Locator.from_file(country), Plane(VILLAGES[9]).point(1100 + 500j)
        description = check(locator, Checker(locator.map), point, None)
        assert "Quilford" in description.text
        assert description.error_m < 100

    def test_rows_come_from_all_over(self, country):
        rows = [json.loads(line) for line in run("describe", "--rows", 8, "--map", country).out.splitlines()]
        assert len(rows) == 8
        assert len({round(row["rvs_goal_point"][0], 1) for row in rows}) > 2
