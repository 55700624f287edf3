"""Addresses, corners, areas and denials on a drawn town, through `Locator`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.text.phrasebook import phrasebook

# Houses 1 to 4 are on Elm Street and 5 to 8 on Oak Street. Norris Street has none.
TOWN = """
+-----------+-----------+-----------+-----------+
| 1         | 2         | 3         | 4         |
|           |           |           |           |
| 5   P     | 6         | 7       a | 8       b |
+-----------+-----------+-----------+-----------+
|           |           |           |           |
|           |     h     |           |           |
|           |           |           |           |
+-----------+-----------+-----------+-----------+
|           |           | GGGGGGGGG |           |
|           |           | GGGGtGGGG |           |
|  t        |           | GGGGGGGGG |     P     |
+-----------+-----------+-----------+-----------+
|  v        |           |           |           |
|           |           |           |     w     |
|           |           |           |           |
+-----------+-----------+-----------+-----------+
"""
ROWS = ["Elm Street", "Oak Street", "West Norris Street", "Morris Street", "South Street"]
COLUMNS = [
    "Front Street",
    "Park Avenue",
    {"name": "6th Avenue", "alt_name": "Avenue of the Allies"},
    "7th Avenue",
    "Avenue A",
]


def house(number, street, **tags):
    return {"building": "yes", "addr:housenumber": number, "addr:street": street} | tags


PLACES = {
    **{str(n): house(f"{n}04", "Elm Street") for n in (1, 2, 3, 4)},
    **{str(n + 4): house(f"{n}05", "Oak Street") for n in (1, 2, 3, 4)},
    "a": house("341B", "Oak Street", **{"addr:postcode": "80331", "addr:city": "Exton"}),
    "b": house("441-49", "Oak Street"),
    "P": {"amenity": "cafe", "name": "Brewmont"},
    "h": {"amenity": "theatre", "name": "Quillon Square Theatre"},
    "G": {"leisure": "park", "name": "Wexford Park"},
    "t": {"amenity": "toilets"},
    "v": {"leisure": "swimming_pool", "access": "private"},
    "w": {"amenity": "bar", "name": "Not Just Beer"},
}


@pytest.fixture(scope="module")
def town(folder):
    return draw_town(folder / "town.osm", TOWN, PLACES, rows=ROWS, columns=COLUMNS)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


def error_m(answer, goal):
    return distance_m((answer.lat, answer.lon), goal)


@pytest.mark.parametrize(
    ("text", "row", "column", "precision"),
    [
        ("204 Elm Street", 1, 14, "address"),
        ("ELM ST 204, APT 4B", 1, 14, "address"),
        ("204 Elm St, incident 20431", 1, 14, "address"),
        ("204 Elm St, attn Sofia", 1, 14, "address"),
        ("Oak St b/w 6th Ave and 7th Ave", 4, 30, "block"),
        ("341 b Oak St", 3, 34, "address"),
        ("445 Oak Street", 3, 46, "address"),
        ("200 block of Elm St", 0, 14, "block"),
        ("Oak and Park", 4, 12, "corner"),
        ("Front St & Oak St - FS", 4, 0, "corner"),
        ("7th and South", 16, 36, "corner"),
        ("7th and South SE", 16.3, 36.6, "corner"),
        ("South b/n 6th & 7th", 16, 30, "block"),
        ("OAK ST, AV A", 4, 48, "corner"),
        ("Oak St & 7th Ave - A, C, E", 4, 36, "corner"),
        ("Avenue of the Allies at Elm", 0, 24, "corner"),
        ("Norris St & 7th Ave", 8, 36, "corner"),
        ("Oak Street bet 6th & 7th Aves", 4, 30, "block"),
        ("Oak St, Park Ave & 6th Ave", 4, 18, "block"),
        ("N/S OAK ST 200 FT W/O 7TH AVE", 3.7, 32, "point"),
        ("200 feet west of 7th Ave on Oak St", 4, 32, "point"),
        ("90 m SSE of Quillon Square Theatre", 8.8, 20.3, "point"),
        ("Brewmont, Morris St & Avenue A", 11, 42, "place"),
        ("toilets, Wexford Park", 10, 30, "place"),
        ("Not Just Beer", 14, 42, "place"),
    ],
)
def test_a_frame_gives_its_spot(text, row, column, precision, town, locator):
    answer = locator.locate(text)
    assert error_m(answer, town.point(row, column)) < 12
    assert answer.precision == precision


@pytest.mark.parametrize(
    ("text", "north", "east"),
    [("Oak & 6th, NE", 1, 1), ("SW 6th Ave & Oak St", -1, -1), ("NWC OAK/6TH", 1, -1)],
)
def test_a_named_corner_is_that_corner(text, north, east, town, locator):
    answer, crossing = locator.locate(text), town.point(4, 24)
    assert north * (answer.lat - crossing.lat) > 0 < east * (answer.lon - crossing.lon)
    assert error_m(answer, crossing) < 20


def test_a_number_that_is_not_mapped_lies_between_its_neighbours(town, locator):
    answer = locator.locate("254 Elm Street")
    assert error_m(answer, town.point(0.5, 20)) < 20
    assert (answer.precision, answer.place) == ("address", None)


def test_a_street_with_no_numbers_takes_them_from_those_beside_it(town, locator):
    answer, mapped = locator.locate("305 W Norris St"), locator.locate("305 Oak St")
    assert error_m(answer, town.point(8, 26)) < 30
    assert (answer.street, answer.house_number) == ("West Norris Street", None)
    assert answer.radius_m > mapped.radius_m
    assert answer.confidence < mapped.confidence


def test_an_answer_gives_the_address_that_the_map_has(locator):
    answer = locator.locate("341B Oak St")
    assert (answer.house_number, answer.street, answer.postcode, answer.city) == (
        "341B",
        "Oak Street",
        "80331",
        "Exton",
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("9999 Elm Street", "no_number"),
        ("corner of Elm Street and Oak Street", "no_corner"),
        ("Quillon Square", "partial_name"),
        ("204 Elm Street, Chicago", "outside_map"),
        ("Oak and Park, San Francisco, CA 94102", "outside_map"),
        ("the Quillon Square Theatre in Boston", "outside_map"),
        ("quillon square theatre chicago", "outside_map"),
        ("204 Elm Street, Zorbleigh", "unknown_area"),
        ("204 Elm Street, Garden City", "unknown_area"),
        ("Wexford Park, Bay Ridge", "unknown_area"),
        ("do NOT send units to Wexford Park", "denied"),
        ("im not @ wexford park", "denied"),
        ("no sign of him at Wexford Park", "denied"),
        ("suspect fled Wexford Park 20 min ago", "denied"),
        ("we checked Wexford Park, nobody there", "denied"),
        ("wrong address: 204 Elm St", "denied"),
        ("I'm not at Oak and Park", "denied"),
        ("not 204 Elm St", "denied"),
        ("don't go to Quillon Square Theatre", "denied"),
        ("anywhere but Wexford Park", "denied"),
        ("avoid Oak Street", "denied"),
        ("we never made it to Wexford Park", "denied"),
        ("I left Wexford Park an hour ago", "denied"),
        ("I am not at 47.9989, 11.0024", "denied"),
        ("POINT(2.3522 48.8566)", "off_map"),
        ("2 km north of Wexford Park", "map_ends"),
    ],
)
def test_what_the_map_refutes_is_not_located_and_says_why(text, reason, locator):
    answer = locator.locate(text)
    assert (answer.status != "located", answer.reason) == (True, reason)


def test_a_private_place_is_not_the_public_one(town, locator):
    assert locator.locate("the nearest swimming pool", town.at("v")).place.category == "leisure=swimming_pool"
    assert locator.locate("the public swimming pool", town.at("v")).status == "not_found"


def test_a_denial_rules_a_branch_out(town, locator):
    start = town.point(4, 8)
    assert error_m(locator.locate("Brewmont", start), town.point(3, 6)) < 5
    answer = locator.locate("Brewmont, not on Oak Street", start)
    assert error_m(answer, town.point(11, 42)) < 5
    assert [(item.phrase, item.supports) for item in answer.evidence if item.kind == "denied"] == [
        ("Oak Street", True)
    ]


def test_the_edge_of_the_map_is_no_answer(town, locator):
    for text in ("the cafe 200 m north of you", "the nearest toilets"):
        assert locator.locate(text, town.point(-19, 24)).reason == "map_ends"


@pytest.mark.parametrize("place", ["Ateneum", "Keskuskatu 3", "Bulevardi and Yrjönkatu"])
def test_the_right_town_leaves_an_answer_as_it_is(place, demo_locator):
    plain = demo_locator.locate(place)
    for area in ("Helsinki", "00100 Helsinki, Finland", "Helsingfors"):
        answer = demo_locator.locate(f"{place}, {area}")
        assert (answer.lat, answer.lon) == (plain.lat, plain.lon)
        assert answer.confidence >= plain.confidence - 0.005


@pytest.mark.parametrize("area", ["Ashwick", "Brockley"])
def test_a_town_chooses_between_equal_addresses(area, shared):
    locator = Locator.from_file(shared / "cases" / "towns" / "two_villages.osm")
    assert locator.locate("10 High Street").reason == "several_matches"
    answer = locator.locate(f"10 High Street, {area}")
    assert (answer.status, answer.city) == ("located", area)
    assert (locator.locate(area).precision, locator.locate(area).reason) == ("area", "only_area")


def test_evidence_shows_the_distance_that_was_read(locator):
    answer = locator.locate("1/8 mile south of Quillon Square Theatre")
    assert [(item.phrase, item.matched) for item in answer.evidence if item.kind == "distance"] == [
        ("1/8 mile", "201 m")
    ]


def test_prose_with_no_start_must_show_that_it_is_of_this_town(town, locator):
    text = "Meet me at the toilets inside the park, which is a block east and a bit south of the theatre."
    assert locator.locate(text, town.point(0, 0)).status == "located"
    assert locator.locate(text).status == "ambiguous"


PIECES = "not at in 204 B 1/2 - / , & Elm Oak St Park 6th N/S W/O bet 200 block of 100 ft NE Brewmont Rome"


@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=12).map(" ".join), st.booleans())
def test_any_mix_of_frames_gets_a_whole_answer(town, locator, text, has_start):
    answer = locator.locate(text, town.point(4, 8) if has_start else None)
    json.dumps(answer.to_dict(), allow_nan=False)
    assert (answer.reason is None) == (answer.status == "located") == (answer.confidence >= 0.8)
    assert (answer.precision is None) == (answer.status == "not_found")
    assert answer.reason is None or answer.reason in phrasebook("en").reasons
