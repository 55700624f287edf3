"""The streets, intersections, blocks and walking network that a map holds."""

import pytest
from small_maps import BLOCK_M2, FOUR_BLOCKS, block_areas, draw, intersections, walking_parts

from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile

# Fixtures, which pytest finds by name.
__all__ = ["draw"]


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
