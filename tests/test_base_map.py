"""What the server sends for the web map to draw, and the examples that it writes."""

import osmium
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from servers import refused, serving

from rendezvous.geo import Point, distance_m
from rendezvous.server.coverage import MOST_FULL_TILES, MOST_OUTLINE_TILES

VILLAGES = [(50 + row / 10, 8 + column / 10) for row in range(15) for column in range(15)]


def write_country(path):
    """A street in each of many tiles, far apart."""
    with osmium.SimpleWriter(str(path)) as writer:
        for number, (lat, lon) in enumerate(VILLAGES):
            for end in (1, 2):
                writer.add_node(
                    osmium.osm.mutable.Node(id=2 * number + end, location=(lon + end / 1e3, lat + 0.01))
                )
        for number in range(len(VILLAGES)):
            tags = {"highway": "residential", "name": f"Lane {number}"}
            writer.add_way(
                osmium.osm.mutable.Way(id=number + 1, nodes=[2 * number + 1, 2 * number + 2], tags=tags)
            )
    return path


@pytest.fixture(scope="module")
def server(folder, town, far_town):
    paths = town.path, far_town.path, write_country(folder / "country.osm")
    with serving(folder, *(f"--map={path}" for path in paths)) as server:
        yield server


def tiles(server, name, *box):
    view = dict(zip(("west", "south", "east", "north"), box, strict=True))
    return server.get(f"/web/maps/{name}/view", params=view).raise_for_status().json()


def drawn(server, name, *box):
    """Each (properties, geometry) in a view."""
    return [
        (feature["properties"], shapely.geometry.shape(feature["geometry"]))
        for path in tiles(server, name, *box)
        for feature in server.get(f"/web/maps/{name}/{path}").json()
    ]


def test_a_town_is_drawn_with_its_streets_blocks_park_and_names(server, town):
    features = drawn(server, "exton", 10.99, 47.99, 11.02, 48.01)

    def names(layer):
        return {properties.get("name") for properties, _ in features if properties["layer"] == layer}

    def layers_at(letter):
        spot = shapely.Point(town.at(letter)[::-1])
        return {properties["layer"] for properties, shape in features if shape.area and shape.contains(spot)}

    assert len(names("road")) == 7
    assert names("road") >= {"Elm Street", "Dover Avenue"}
    assert names("place") >= {"Quillon Library", "Tarragon Park"}
    assert (layers_at("G"), layers_at("s")) == ({"block", "green"}, {"block"})


@pytest.mark.parametrize("west", [179.99, -180.01])
def test_a_view_may_span_the_antimeridian(server, west):
    places = {one.get("name") for one, _ in drawn(server, "farville", west, -16.81, west + 0.02, -16.79)}
    assert places >= {"Adams Avenue", "Dover Avenue"}
    assert tiles(server, "farville", 0, -17, 1, -16) == []


def test_a_country_gives_less_detail_the_wider_the_view(server):
    def details(*box):
        return {path.split("/")[0] for path in tiles(server, "country", *box)}

    assert {one["name"] for one, _ in drawn(server, "country", 7.99, 49.99, 8.02, 50.02)} == {"Lane 0"}
    assert details(7.9, 49.9, 8.15, 50.15) == {"full"}
    assert details(7.9, 49.9, 8.65, 50.65) == {"outline"}
    assert details(7, 49, 10, 52) == set()


def test_a_country_has_an_outline_and_opens_on_a_street(server):
    (country,) = (one for one in server.get("/web/maps").json() if one["name"] == "country")
    outline = shapely.geometry.shape(country["outline"])
    assert all(outline.intersects(shapely.Point(lon + 0.001, lat + 0.01)) for lat, lon in VILLAGES)
    assert min(distance_m(Point(**country["centre"]), (lat + 0.01, lon)) for lat, lon in VILLAGES) < 200


@given(st.tuples(*[st.floats() | st.floats(7, 10), st.floats() | st.floats(49, 52)] * 2))
def test_no_view_asks_for_unbounded_work(server, box):
    paths = tiles(server, "country", *box)
    assert len(paths) <= MOST_OUTLINE_TILES
    assert sum(path.startswith("full") for path in paths) <= MOST_FULL_TILES


def test_an_unknown_map_or_tile_is_not_found(server):
    assert "no map" in refused(server.get("/web/maps/atlantis/examples"), 404)
    for tile in (7, 10**30):
        assert "no such tile" in refused(server.get(f"/web/maps/exton/full/{tile}"), 404)


@pytest.mark.parametrize(("name", "word"), [("exton", "Street"), ("farville", "Avenue")])
def test_examples_use_the_maps_own_names_and_can_be_located(server, name, word):
    examples = server.get(f"/web/maps/{name}/examples").json()
    assert any(word in example["text"] for example in examples)
    assert {server.locate(**example)["status"] for example in examples} == {"located"}


def test_a_map_with_nothing_to_describe_has_no_examples(server):
    assert server.get("/web/maps/country/examples").json() == []
