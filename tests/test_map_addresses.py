"""The addresses, towns and postcodes that a map holds."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from small_maps import CAFE, FOUR_BLOCKS, draw, site_at

from rendezvous.geo import as_xy, distance_m
from rendezvous.maps.address_tags import house_numbers
from rendezvous.maps.area import MapArea
from rendezvous.maps.boundaries import Boundary

__all__ = ["draw"]


@pytest.mark.parametrize(
    ("tagged", "numbers"),
    [
        *[
            (whole, [whole])
            for whole in ("221B", "37-12", "5001-21", "63 ter", "7, Floors 1-3", "27/14", "0")
        ],
        ("3;5; 17;", ["3", "5", "17"]),
        ("3, 5,17", ["3", "5", "17"]),
        ("2a,2b;4-6", ["2a", "2b", "4-6"]),
    ],
)
def test_a_house_number_keeps_its_identity(tagged, numbers):
    assert house_numbers({"addr:housenumber": tagged}) == numbers


def test_a_house_with_no_street_takes_the_road_that_it_is_clearly_on(draw):
    drawing = """
        +-------------------+
        | c      a    h     |
        |                   |
        |                   |
        |         f         |
        |                   |
        |                   |
        |                   |
        +-------------------+
    """
    houses = {letter: {"addr:housenumber": f"7{letter}"} for letter in "acfh"}
    houses["h"]["addr:place"] = "Lindach"
    _, map_file = draw(drawing, houses)
    found = {address[1:] for address in MapArea.from_map(map_file).addresses}
    assert found == {("7a", "elm street", True), ("7h", "lindach", False)}


def test_a_place_has_its_own_address_and_localities(draw):
    address = {"addr:housenumber": "8 B", "addr:street": "Oak Street", "addr:postcode": "ZZ1 2AB"}
    town, map_file = draw(
        FOUR_BLOCKS,
        {
            "a": CAFE | address | {"addr:city": "Ashwick", "addr:suburb": "Überall", "addr:country": "GB"},
            "b": CAFE | {"addr:village": "Ashwick"},
        },
    )
    area = MapArea.from_map(map_file)
    a, b = (site_at(area, town.at(letter)) for letter in "ab")
    assert area.place_label(a)[3:] == ("8 B", "Oak Street", "ZZ1 2AB", "Ashwick")
    assert area.place_label(b)[3:] == ("", "", "", "Ashwick")
    assert {key: set(rows) for key, rows in area.localities.items()} == {
        ("city", "Ashwick"): {a, b},
        ("district", "Überall"): {a},
        ("postcode", "ZZ1 2AB"): {a},
        ("country", "GB"): {a},
    }
    for spelling in ("zz 1 2 ab", "zz 12 ab", "uberall"):
        (centre,) = map_file.areas_named(spelling)
        assert distance_m(centre, town.at("a")) < 1


@pytest.mark.parametrize("origin", [(48, 11), (-16.8, 179.9993)])
def test_place_nodes_and_polygons_are_boundaries(draw, origin):
    places = {
        "a": {"place": "village", "name:de": "Eschwick", "name": "Ashwick"},
        "P": {"place": "neighbourhood", "name": "Old Mill"},
        "b": {"place": "square", "name": "Market"},
    }
    town, map_file = draw(FOUR_BLOCKS, places, origin=origin)
    area = MapArea.from_map(map_file)
    village, quarter = sorted(area.boundaries, key=lambda boundary: boundary.names)
    assert (village.names, village.kind, village.radius_m, village.rings) == (
        ("Ashwick", "Eschwick"),
        "town",
        0,
        [],
    )
    assert abs(village.centre - area.plane.position(town.at("a"))) < 1
    assert (quarter.kind, quarter.radius_m) == ("district", pytest.approx(27, abs=1))
    assert [quarter.contains(area.plane.position(town.at(letter))) for letter in "Pd"] == [True, False]
    assert distance_m(*map_file.areas_named("eschwick"), town.at("a")) < 1
    assert map_file.areas_named("market") == []


def test_towns_of_one_name_are_found_apart_and_each_once(draw):
    drawing = "+" + "-" * 1000 + "+\n ab" + " " * 995 + "c"
    house = {"addr:housenumber": "1", "addr:city": "Newton"}
    town, map_file = draw(drawing, {"a": house, "b": {"place": "town", "name": "Newton"}, "c": house})
    centres = map_file.areas_named("newton")
    assert [round(distance_m(*pair)) for pair in zip(centres, map(town.at, "bc"), strict=True)] == [0, 0]


@given(st.floats(-12, 12), st.floats(-12, 12))
def test_a_boundary_contains_what_shapely_says(east, north):
    shell = np.array([-10 - 10j, 10 - 7j, 3 + 1j, 9 + 10j, -8 + 6j, -10 - 10j])
    hole = np.array([-5 - 5j, -5j, -3 + 3j, -5 - 5j])
    east, north = east + 0.0137, north + 0.0071
    expected = shapely.contains_xy(shapely.Polygon(as_xy(shell), [as_xy(hole)]), east, north)
    assert Boundary(("A",), "town", None, 0, 1, [shell, hole]).contains(complex(east, north)) == expected
