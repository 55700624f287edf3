"""The places that a map holds, with their names, addresses and outlines."""

import osmium
import pytest
import shapely
from small_maps import CAFE, FOUR_BLOCKS, draw, site_at
from towns import ROW_M

from rendezvous.geo import Bounds, distance_m
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.segments import to_plane
from rendezvous.maps.tags import NAMING_KEYS, PLACE_KEYS, PLACE_VALUES, PLAIN_BUILDINGS, category
from rendezvous.maps.tiles import tile_at

# Fixtures, which pytest finds by name.
__all__ = ["draw"]


def test_a_place_keeps_its_position_and_every_tag(draw):
    tags = CAFE | {"name": "Café <Ørsted> & Sons", "opening_hours": "24/7"}
    town, map_file = draw(FOUR_BLOCKS, {"a": tags})
    (place,) = map_file.places()
    assert (place.tags, place.category, place.point) == (tags, "amenity=cafe", town.at("a"))
    assert place.osm_id.startswith("node/")


def test_every_sort_of_name_is_indexed(draw):
    names = {
        "name": "Kahvila Sävy",
        "name:ru": "Оттенок",
        "alt_name": "Shade;Tint",
        "old_name": "Kulma",
        "official_name:sv": "Nyans",
        "brand": "Roastery",
        "name:etymology": "Colour",
    }
    town, map_file = draw(FOUR_BLOCKS, {"a": CAFE | names})
    area = MapArea.from_map(map_file)
    found = {name for row, name, _ in area.names if row == site_at(area, town.at("a"))}
    assert found == {"kahvila savy", "ottenok", "shade", "tint", "kulma", "nyans", "roastery"}


def test_the_name_index_says_which_tiles_have_a_word(draw):
    town, map_file = draw("a" + " " * 500 + "b", {key: CAFE | {"name": f"Café {key * 3}"} for key in "ab"})
    west, east = tile_at(town.at("a")), tile_at(town.at("b"))
    assert west != east
    assert map_file.tiles_with(["bbb"], most=9) == {east}
    assert map_file.tiles_with(["cafe"], most=9) == {west, east}
    assert map_file.tiles_with(["cafe aaa", "bbb cafe"], most=9) == {west}
    assert map_file.tiles_with(["nowhere"], most=9) == set()
    assert [place.name for place in map_file.places(Bounds.around(town.at("a"), 100))] == ["Café aaa"]


def test_addresses_come_from_points_and_outlines(draw):
    on_oak = {"addr:street": "Oak Street"}
    town, map_file = draw(
        FOUR_BLOCKS,
        {
            "b": on_oak | {"addr:housenumber": "12;14"},
            "P": on_oak | {"addr:housenumber": "7", "building": "yes"},
        },
    )
    area = MapArea.from_map(map_file)
    door, house = site_at(area, town.at("b")), site_at(area, town.at("P"))
    assert set(area.addresses) == {
        (door, "12", "oak street", False),
        (door, "14", "oak street", False),
        (house, "7", "oak street", False),
    }
    assert area.street_labels[area.sites["address_street"][house]] == "Oak Street"


@pytest.mark.parametrize(
    ("tags", "category"),
    [
        ({"highway": "bus_stop"}, "highway=bus_stop"),
        ({"railway": "tram_stop"}, "railway=tram_stop"),
        ({"railway": "subway_entrance"}, "railway=subway_entrance"),
        ({"railway": "station", "name": "Central"}, "railway=station"),
        ({"amenity": "ferry_terminal"}, "amenity=ferry_terminal"),
        ({"building": "church"}, "building=church"),
        ({"building": "yes", "name": "Flat Iron"}, "building=yes"),
        ({"building": "yes"}, None),
        ({"public_transport": "stop_position"}, None),
        ({"natural": "tree"}, None),
    ],
)
def test_which_things_are_places(draw, tags, category):
    _, map_file = draw(FOUR_BLOCKS, {"a": tags})
    assert [place.category for place in map_file.places()] == [category] * bool(category)


def test_whatever_has_a_category_is_read(tmp_path):
    """Osmium filters the objects first, by rules that must not be stricter than `category`."""
    pairs = [(key, value) for key in (*PLACE_KEYS, *NAMING_KEYS, "source") for value in ("yes", "no")]
    pairs += [(key, value) for key, values in PLACE_VALUES.items() for value in (*values, "other")]
    pairs += [("building", value) for value in (*sorted(PLAIN_BUILDINGS), "church")]
    tag_sets = [
        {key: value} | more for key, value in pairs for more in ({}, {"building": "yes"}, {"name": "A"})
    ]
    with osmium.SimpleWriter(str(tmp_path / "all.osm")) as writer:
        for number, tags in enumerate(tag_sets, 1):
            writer.add_node(osmium.osm.mutable.Node(id=number, location=(11, 48), tags=tags))
    build_map(tmp_path / "all.osm", tmp_path / "all.rvmap")
    assert [place.tags for place in MapFile(tmp_path / "all.rvmap").places()] == list(
        filter(category, tag_sets)
    )


def test_parks_and_water_are_areas(draw):
    town, map_file = draw(FOUR_BLOCKS, {"P": {"leisure": "park"}, "W": {"natural": "water"}})
    park, pond = sorted(map_file.places(), key=lambda place: place.category)
    assert (park.is_green, park.is_water, pond.is_green, pond.is_water) == (True, False, False, True)
    assert to_plane(park.geometry, town.plane).item().area == pytest.approx(2.8 * 1.8 * 450, rel=0.01)
    assert distance_m(pond.point, town.at("W")) < 1


def test_a_multipolygon_keeps_its_hole_and_its_point_lies_on_it(tmp_path):
    corners = [(0, 0), (9, 0), (9, 9), (0, 9), (2, 2), (7, 2), (7, 7), (2, 7)]
    source = tmp_path / "lake.osm"
    source.write_text(
        '<osm version="0.6">'
        + "".join(
            f'<node id="{n}" lon="{x / 1000}" lat="{y / 1000}"/>' for n, (x, y) in enumerate(corners, 1)
        )
        + "".join(
            f'<way id="{n}">' + "".join(f'<nd ref="{ref}"/>' for ref in refs) + "</way>"
            for n, refs in enumerate(["123", "341", "56785"], 1)
        )
        + '<relation id="5"><member type="way" ref="1" role="outer"/>'
        '<member type="way" ref="2" role="outer"/><member type="way" ref="3" role="inner"/>'
        '<tag k="type" v="multipolygon"/><tag k="natural" v="water"/></relation></osm>'
    )
    build_map(source, tmp_path / "lake.rvmap")
    map_file = MapFile(tmp_path / "lake.rvmap")
    (lake,) = map_file.places()
    site_at(MapArea.from_map(map_file), lake.point)
    assert lake.osm_id == "relation/5"
    assert lake.geometry.area == pytest.approx((81 - 25) / 1e6)
    assert lake.geometry.contains(shapely.Point(lake.point.lon, lake.point.lat))


def test_a_place_knows_its_street_corner_and_block(draw):
    town, map_file = draw(FOUR_BLOCKS, dict.fromkeys("abcd", CAFE))
    area = MapArea.from_map(map_file)
    a, b, c, d = (area.sites[site_at(area, town.at(letter))] for letter in "abcd")
    assert (area.street_labels[a["street"]], area.street_labels[a["cross_street"]]) == (
        "Elm Street",
        "Adams Avenue",
    )
    assert a["to_street"] == pytest.approx(ROW_M * 1j, abs=0.5)
    assert b["block"] == c["block"]
    assert len({0, a["block"], b["block"], d["block"]}) == 4
