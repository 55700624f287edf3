"""What a map holds, on towns small enough to read."""

import numpy as np
import osmium
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from towns import COLUMN_M, ROW_M, draw_town

from rendezvous.geo import Bounds, Plane, Point, distance_m, heading
from rendezvous.maps.area import Area
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.segments import to_plane
from rendezvous.maps.sheet import INTERSECTION, PLACE
from rendezvous.maps.tags import NAMING_KEYS, PLACE_KEYS, PLACE_VALUES, PLAIN_BUILDINGS, category
from rendezvous.maps.tiles import neighbours, tile_at, tile_bounds, tiles_at, tiles_in

FOUR_BLOCKS = """
    +-------+-------+
    |  a    |       |
    |       | b   c |
    +-------+-------+
    | PPP   |  WW   |
    | PPP d |  WW   |
    +-------+-------+
"""
BLOCK_M2 = 8 * COLUMN_M * 3 * ROW_M
CAFE = {"amenity": "cafe"}


def built(town, **options):
    target = town.path.with_name("town.rvmap")
    build_map(town.path, target, **options)
    return MapFile(target)


@pytest.fixture
def draw(tmp_path):
    def draw(drawing, places=None, **options):
        town = draw_town(tmp_path / "town.osm", drawing, places, **options)
        return town, built(town)

    return draw


def site_at(area, point):
    places = np.flatnonzero(area.sites["kind"] == PLACE)
    away_m = np.abs(area.at[places] - area.plane.position(point))
    assert away_m.min() < 1
    return places[away_m.argmin()]


def block_areas(town, map_file):
    return sorted(shapely.area(to_plane(np.array(map_file.blocks(), dtype=object), town.plane)))


def intersections(map_file):
    area = Area.from_map(map_file)
    return sorted(
        tuple(sorted(area.street_labels[site[field]] for field in ("street", "cross_street")))
        for site in area.sites[area.sites["kind"] == INTERSECTION]
    )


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
    area = Area.from_map(map_file)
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
    area = Area.from_map(map_file)
    door, house = site_at(area, town.at("b")), site_at(area, town.at("P"))
    assert set(area.addresses) == {
        (door, "12", "oak street"),
        (door, "14", "oak street"),
        (house, "7", "oak street"),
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
    site_at(Area.from_map(map_file), lake.point)
    assert lake.osm_id == "relation/5"
    assert lake.geometry.area == pytest.approx((81 - 25) / 1e6)
    assert lake.geometry.contains(shapely.Point(lake.point.lon, lake.point.lat))


def test_a_place_knows_its_street_corner_and_block(draw):
    town, map_file = draw(FOUR_BLOCKS, dict.fromkeys("abcd", CAFE))
    area = Area.from_map(map_file)
    a, b, c, d = (area.sites[site_at(area, town.at(letter))] for letter in "abcd")
    assert (area.street_labels[a["street"]], area.street_labels[a["cross_street"]]) == (
        "Elm Street",
        "Adams Avenue",
    )
    assert a["to_street"] == pytest.approx(ROW_M * 1j, abs=0.5)
    assert b["block"] == c["block"]
    assert len({0, a["block"], b["block"], d["block"]}) == 4


def test_named_paths_are_streets_and_sidewalks_are_not(draw):
    _, map_file = draw(
        FOUR_BLOCKS,
        rows=[
            "Elm Street",
            {"highway": "cycleway", "name": "Mill Trail"},
            {"highway": "footway", "footway": "sidewalk", "name": "Pine Street"},
        ],
    )
    assert {street for pair in intersections(map_file) for street in pair if "Avenue" not in street} == {
        "Elm Street",
        "Mill Trail",
    }


@pytest.mark.parametrize(
    ("middle", "blocks"),
    [
        ({"name": "Oak Street"}, 4),
        ({}, 4),
        ({"highway": "pedestrian", "name": "Oak Street"}, 4),
        ({"highway": "steps", "name": "Oak Stairs"}, 4),
        ({"name": "Oak Street", "bridge": "yes"}, 4),
        ({"highway": "footway"}, 2),
        ({"highway": "footway", "footway": "sidewalk", "name": "Oak Street"}, 2),
        ({"highway": "footway", "name": "Oak Arcade", "indoor": "yes"}, 2),
        ({"highway": "service"}, 2),
        ({"name": "Harbour Tunnel", "tunnel": "yes"}, 2),
        ({"highway": "motorway", "name": "Skyway", "bridge": "viaduct"}, 2),
    ],
    ids=str,
)
def test_what_parts_two_blocks(draw, middle, blocks):
    town, map_file = draw(FOUR_BLOCKS, rows=["Elm Street", middle, "Pine Street"])
    assert block_areas(town, map_file) == pytest.approx([4 * BLOCK_M2 / blocks] * blocks, rel=0.01)


def test_a_street_that_ducks_under_a_building_still_parts_blocks(draw):
    drawing = """
        +-------+-------+
        |       |       |
        |       +-------+
        |       |       |
        +-------+       |
        |       |       |
        +-------+-------+
    """
    _, map_file = draw(drawing, rows=["Elm", "Oak", {"name": "Oak", "tunnel": "yes"}, "Pine"])
    assert len(map_file.blocks()) == 4


def test_a_dual_carriageway_has_no_block_inside_and_one_intersection(draw):
    drawing = """
        +-------+-+-------+
        |       | |       |
        |       | |       |
        +-------+-+-------+
    """
    town, map_file = draw(drawing, columns=["Adams", "Grand", "Grand", "Clark"], rows=["Elm", "Oak"])
    assert block_areas(town, map_file) == pytest.approx([BLOCK_M2] * 2, rel=0.01)
    assert intersections(map_file).count(("Elm", "Grand")) == 1
    assert len(intersections(map_file)) == 6


def test_a_small_block_ringed_by_one_street_is_no_median(draw):
    drawing = """
        +---+
        |   |
        +---+
    """
    _, map_file = draw(drawing, rows=["Crescent"] * 2, columns=["Crescent"] * 2)
    assert len(map_file.blocks()) == 1


def walking_parts(map_file):
    """The names in each connected part of the walking network."""
    ways = [way for way in map_file.ways() if way.is_walkable]
    pairs = np.array([(way.nodes[0], node) for way in ways for node in way.nodes])
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(pairs.max() + 1,) * 2)
    part = connected_components(links, directed=False)[1]
    return {
        frozenset(way.name for way in ways if part[way.nodes[0]] == part[first.nodes[0]]) for first in ways
    }


@pytest.mark.parametrize(
    ("link", "is_joined"),
    [
        ({"highway": "footway"}, True),
        ({"highway": "steps"}, True),
        ({"highway": "service", "access": "private", "foot": "yes"}, True),
        ({"highway": "motorway"}, False),
        ({"highway": "service", "access": "private"}, False),
        ({"highway": "primary", "foot": "no"}, False),
    ],
    ids=str,
)
def test_the_walking_network_joins_ways_that_people_may_walk(draw, link, is_joined):
    drawing = """
        +---+---+
            |
        +---+---+
    """
    _, map_file = draw(drawing, rows=["Elm", "Oak"], columns=[link | {"name": "Link"}])
    assert sorted(map(sorted, walking_parts(map_file))) == (
        [["Elm", "Link", "Oak"]] if is_joined else [["Elm"], ["Oak"]]
    )


def test_ways_that_cross_without_a_node_do_not_meet(tmp_path):
    source = tmp_path / "flyover.osm"
    source.write_text(
        """<osm version="0.6">
        <node id="1" lat="48.001" lon="11"/><node id="2" lat="48.001" lon="11.002"/>
        <node id="3" lat="48" lon="11.001"/><node id="4" lat="48.002" lon="11.001"/>
        <way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/><tag k="name" v="Low"/></way>
        <way id="2"><nd ref="3"/><nd ref="4"/><tag k="highway" v="primary"/><tag k="name" v="High"/>
          <tag k="bridge" v="yes"/><tag k="bridge:name" v="Iron Bridge"/></way></osm>"""
    )
    build_map(source, tmp_path / "flyover.rvmap")
    map_file = MapFile(tmp_path / "flyover.rvmap")
    assert sorted(map(sorted, walking_parts(map_file))) == [["High"], ["Low"]]
    assert intersections(map_file) == []
    assert [(place.name, place.category) for place in map_file.places()] == [
        ("Iron Bridge", "man_made=bridge")
    ]


@pytest.mark.parametrize(
    "origin",
    [(-33.87, 151.2), (70.0, 25.0), (-54.8, -68.3), (0.0005, -0.001), (-16.8, 179.9987), (66.0, 179.9963)],
    ids=["south", "70 north", "far south", "four hemispheres", "antimeridian", "arctic antimeridian"],
)
def test_a_town_is_the_same_anywhere_on_earth(draw, origin):
    town, map_file = draw(FOUR_BLOCKS, dict.fromkeys("abcdPW", CAFE), origin=origin)
    assert block_areas(town, map_file) == pytest.approx([BLOCK_M2] * 4, rel=0.01)
    assert max(block.bounds[2] - block.bounds[0] for block in map_file.blocks()) < 0.01
    assert len(intersections(map_file)) == 9
    assert len(walking_parts(map_file)) == 1
    assert map_file.info.bounds.width_deg < 0.01
    area = Area.from_map(map_file)
    assert area.sites[site_at(area, town.at("a"))]["to_street"] == pytest.approx(ROW_M * 1j, abs=0.5)
    for letter in "abcdPW":
        assert map_file.covers(town.at(letter))
        near = map_file.places(Bounds.around(town.at(letter), 5))
        assert any(place.point == pytest.approx(town.at(letter), abs=1e-6) for place in near)
    assert not map_file.covers(Point(origin[0], origin[1] - 1))


def test_a_town_on_four_tiles_has_each_thing_once(tmp_path):
    corner = tile_bounds(tile_at(Point(48, 11)))
    origin = corner.north + 0.0005, corner.east - 0.002
    town = draw_town(tmp_path / "town.osm", FOUR_BLOCKS, dict.fromkeys("abcdPW", CAFE), origin=origin)
    map_file = built(town)
    assert len(map_file.tiles()) >= 3
    counts = map_file.info.counts
    assert [counts[key] for key in ("places", "streets", "intersections", "blocks")] == [6, 6, 9, 4]
    assert np.sum(Area.from_map(map_file).sites["kind"] == PLACE) == 6


def test_places_on_the_very_edge_of_a_tile_are_kept(tmp_path):
    points = [(lat / 50, lon) for lat in range(-4000, 4000, 373) for lon in (-180, 0, 180)]
    source = tmp_path / "edges.osm"
    nodes = (
        f'<node id="{n}" lat="{lat}" lon="{lon}"><tag k="shop" v="toys"/><tag k="name" v="{n}"/></node>'
        for n, (lat, lon) in enumerate(points, 1)
    )
    source.write_text(f'<osm version="0.6">{"".join(nodes)}</osm>')
    build_map(source, tmp_path / "edges.rvmap")
    area = Area.from_map(MapFile(tmp_path / "edges.rvmap"))
    assert len(area.names) == len(area.standing) == len(points)


def test_a_bounding_box_leaves_out_the_rest(tmp_path):
    town = draw_town(tmp_path / "town.osm", FOUR_BLOCKS, {key: CAFE | {"name": key} for key in "abcd"})
    map_file = built(town, bounds=Bounds.around(town.at("a"), 40))
    assert [place.name for place in map_file.places()] == ["a"]
    assert {way.name for way in map_file.ways()} == {"Elm Street"}


@given(st.floats(-89, 89), st.floats(-180, 180), st.floats(1, 5000))
def test_the_tiles_around_a_point_include_its_own(lat, lon, radius_m):
    tiles = tiles_in(Bounds.around(Point(lat, lon), radius_m))
    assert tile_at(Point(lat, lon)) in tiles
    assert tiles_at(np.array([lat]), np.array([lon])).tolist() == [tile_at(Point(lat, lon))]
    assert len(tiles) == len(set(tiles)) <= 49


@given(st.floats(-85, 85), st.floats(-180, 180) | st.floats(179.99, 180), st.floats(0, 360))
def test_a_tile_neighbours_those_within_a_kilometre(lat, lon, bearing_deg):
    (around,) = neighbours(np.array([tile_at(Point(lat, lon))]))
    assert tile_at(Plane(Point(lat, lon)).point(1000 * heading(bearing_deg))) in around
    assert max(distance_m(tile_bounds(tile).centre, (lat, lon)) for tile in around.tolist()) < 6000
