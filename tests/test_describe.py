"""A point in words: what is said, that it is true, and that it leads back."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from describing import PLACES, check, checker, locator, town, untrue
from hypothesis import given, settings
from hypothesis import strategies as st
from towns import draw_town
from truth import Checker

from rendezvous import InputError, Locator

# Fixtures, which pytest finds by name.
__all__ = ["checker", "locator", "town"]

CHAIN, BENCH = {"amenity": "fast_food", "name": "Zorb's", "brand": "Zorb's"}, PLACES["b"]


@pytest.mark.parametrize(
    ("letter", "text"),
    [
        ("b", "Meet me at the bench on the north side of Oak Street, "),
        ("k", "Meet me at Brewmont, a cafe on "),
        ("p", "Meet me at Halvard Pharmacy on Oak Street"),
        ("h", "Meet me at 12 Oak Street"),
        ("y", "in the middle of Tarragon Park"),
        ("a", "Meet me at the ATM on the south side of Oak Street, next to the Vexillum Museum."),
    ],
    ids=["kind", "name", "name that tells the kind", "address", "area", "the more prominent neighbour"],
)
def test_it_says_what_a_person_would(locator, checker, town, letter, text):
    description = check(locator, checker, town.at(letter), None)
    assert text in description.text
    assert description.status == "located"


@pytest.mark.parametrize(
    ("goal", "neighbour", "words"),
    [
        (CHAIN, BENCH, "at the Zorb's on Oak Street"),
        ({"amenity": "restaurant", "name": "Quillon Cafe"}, BENCH, "at Quillon Cafe on Oak Street"),
        ({"shop": "candles", "name": "Nibwick"}, BENCH, "at Nibwick, a candle shop on"),
        ({"shop": "travel_agency", "name": "Nibwick"}, BENCH, "at Nibwick, a travel agency on"),
        (BENCH, {"amenity": "restaurant", "name": "Green Door"}, "next to the Green Door restaurant."),
        (BENCH, {"tourism": "hotel", "name": "Orlop", "brand": "Orlop"}, "next to the Orlop."),
        ({"amenity": "bank"}, {"amenity": "bank", "name": "Zentro"}, "north side of Oak Street, just south"),
    ],
    ids=["chain", "name of a like kind", "wares", "trade", "small business", "hotel", "mapped twice"],
)
def test_places_are_called_as_people_call_them(tmp_path, goal, neighbour, words):
    drawing = """
    +-----------+-----------+
    |           |         z |
    |     l     |           |
    |     gn    |           |
    +-----------+-----------+
    """
    places = {"g": goal, "n": neighbour, "l": PLACES["l"], "z": CHAIN}
    town = draw_town(tmp_path / "town.osm", drawing, places)
    locator = Locator.from_file(town.path)
    assert words in check(locator, Checker(locator.map), town.at("g"), None).text


def test_across_the_street_means_the_street_of_an_address(tmp_path):
    drawing = """
    +-----------+-----------+
    |           |           |
    |          h|m          |
    +-----------+-----------+
    """
    town = draw_town(tmp_path / "town.osm", drawing, {letter: PLACES[letter] for letter in "hm"})
    locator = Locator.from_file(town.path)
    text = check(locator, Checker(locator.map), town.at("h"), None).text
    assert text == "Meet me at 12 Oak Street, just west of the Vexillum Museum."


def test_with_no_landmark_a_corner_serves(tmp_path):
    drawing = """
    +-------------------+
    |                   |
    |                   |
    |     x             |
    |                   |
    |                   |
    |                   |
    |                   |
    +-------------------+
    """
    town = draw_town(tmp_path / "town.osm", drawing)
    locator = Locator.from_file(town.path)
    description = check(locator, Checker(locator.map), town.at("x"), None)
    assert description.text.startswith("Meet me about 130 meters southeast of the corner of ")
    assert description.status == "located"


def test_a_park_that_is_mapped_twice_is_named_once(tmp_path):
    drawing = """
    +-------------+
    |  GGGGGGGGG  |
    |  GGyGGGgGG  |
    |  GGGGGGGGG  |
    +-------------+
    """
    town = draw_town(tmp_path / "town.osm", drawing, {"G": PLACES["G"], "g": PLACES["G"], "y": BENCH})
    assert Locator.from_file(town.path).describe(town.at("y")).text.count("Tarragon Park") == 1


def test_a_street_in_a_tunnel_has_no_side_and_no_corner(shared):
    locator = Locator.from_file(shared / "data" / "maps" / "monaco.osm.pbf")
    checker = Checker(locator.map)
    for point in ((43.7309395, 7.4150447), (43.7321384, 7.4206149)):
        check(locator, checker, point, None)


def test_the_fields_are_those_of_the_point(locator, town):
    description = locator.describe("{}, {}".format(*town.at("p")))
    assert (description.lat, description.lon) == town.at("p")
    assert (description.place.label, description.street) == ("Halvard Pharmacy", "Oak Street")
    assert description.cross_street == "Clark Avenue"
    assert description.error_m < 5
    assert [description.text[slice(*item.span)] for item in description.evidence][:2] == [
        "Halvard Pharmacy",
        "Oak Street",
    ]
    assert locator.describe(town.at("x")).place is None


def test_only_a_start_brings_you_into_it(locator, town):
    assert "you" not in locator.describe(town.at("p")).text
    assert locator.describe(town.at("p"), town.at("s")).text.endswith(". It's about 450 meters east of you.")


@settings(max_examples=20)
@given(st.floats(-4, 12), st.floats(-8, 50), st.booleans())
def test_any_point_in_town_gets_a_true_description(locator, checker, town, row, column, has_start):
    check(locator, checker, town.point(row, column), town.at("s") if has_start else None)


def test_places_of_a_real_city_get_true_descriptions_that_lead_back(demo_locator):
    checker, draw = Checker(demo_locator.map), random.Random(0)
    points = [place.point for place in draw.sample(demo_locator.map.places(), 30)]
    starts = [None, *points[:-1]]
    descriptions = [
        check(demo_locator, checker, point, starts[number] if number % 2 else None)
        for number, point in enumerate(points)
    ]
    assert sum(description.status == "located" for description in descriptions) >= 28


@pytest.mark.parametrize(
    ("true", "false", "relation"),
    [
        ("the south side", "the north side", "side"),
        ("next to the", "east of the", "direction"),
        ("next to the", "outwith the", "unread"),
        ("ATM", "pub", "category"),
        ("Oak Street", "Elm Street", "side"),
        ("meters east", "meters west", "start_distance"),
        ("550 meters", "250 meters", "start_distance"),
    ],
)
def test_the_check_of_truth_catches_a_falsehood(locator, checker, town, true, false, relation):
    description = locator.describe(town.at("a"), town.at("s"))
    falsified = replace(description, text=description.text.replace(true, false))
    (found,) = untrue(checker, falsified, town.at("s"))
    assert found.startswith(relation)


def test_threads_share_a_locator(locator, town):
    points = [town.at(letter) for letter in "bcdkpxy"]
    with ThreadPoolExecutor(4) as threads:
        described = list(threads.map(Locator.from_file(town.path).describe, points))
    assert described == [locator.describe(point) for point in points]


def test_a_point_off_the_map_is_refused(locator, town):
    with pytest.raises(InputError, match=r"the point .* look swapped"):
        locator.describe(town.at("b")[::-1])
    with pytest.raises(InputError, match="the start"):
        locator.describe(town.at("b"), (0, 0))
