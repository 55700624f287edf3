"""Locating everyday text on a drawn town, through `Locator`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous import InputError, Locator
from rendezvous.geo import distance_m

# Letters that are not in PLACES mark starts and bare goals.
TOWN = """
+-----------+-----------+-----------+-----------+
|           |           |           |           |
|  p        |           |           |           |
|           |     c     |           |     z     |
+-----------+-----------+-----------+-----------+
|S          |     b     |           |   c w     |
|           |           |           |           |
|           |     f     |           |           |
+-----------+-----------+-----------+-----------+
|           |           | GGGGGGGGG |           |
|     k     |     m     | GGGGtGGGG |     p     |
|           |           | GGGGGGGGG |           |
+-----------+-----------+-----------+-----------+
| 4   x   8 |           |     t     |        E  |
|           |           |           |           |
|           |           |           |           |
+-----------+-----------+-----------+-----------+
"""
ROWS = ["West 23rd Street", "Oak Street", "Saint Marks Place", "S Street", "Cedar Street"]
COLUMNS = ["Adams Avenue", "5th Avenue", "Clark Avenue", "Dover Avenue", "Essex Avenue"]
PLACES = {
    "b": {"amenity": "bank", "name": "Harlow Savings"},
    "c": {"amenity": "cafe"},
    "w": {"amenity": "place_of_worship", "religion": "christian"},
    "p": {"amenity": "pharmacy"},
    "k": {"shop": "books", "name": "Quillon Books"},
    "z": {"amenity": "theatre", "name": "Théâtre Zéphyr", "name:ru": "Театр Зефир", "name:ja": "西風劇場"},
    "G": {"leisure": "park", "name": "Wexford Park"},
    "f": {"shop": "florist", "name": "Werner"},
    "t": {"amenity": "toilets"},
    "4": {"building": "yes", "addr:housenumber": "14", "addr:street": "S Street"},
    "8": {"building": "yes", "addr:housenumber": "22", "addr:street": "S Street"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm", TOWN, PLACES, rows=ROWS, columns=COLUMNS)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


def error_m(answer, goal):
    return distance_m((answer.lat, answer.lon), goal)


@pytest.mark.parametrize(
    ("text", "row", "column"),
    [
        ("corner of Oak Street and Clark Avenue", 4, 24),
        ("W 23rd St & 5th Ave", 0, 12),
        ("west twenty third and fifth", 0, 12),
        ("St Marks / Dover", 8, 36),
        ("S St at Clark Ave", 12, 24),
        ("where dovr avenue meets cedar stret", 16, 36),
        ("Quillon Books", 10, 6),
        ("hi sorry im late, im at quilon books, blue coat, call me", 10, 6),
        ("theatre zephyr", 3, 42),
        ("Театр Зефир", 3, 42),
        ("西風劇場", 3, 42),
        ("14 S Street", 13, 2),
        ("18 S Street", 13, 6),
        ("S Street n. 22", 13, 10),
        ("the cafe opp. Harlow Savings", 3, 18),
        ("the cafe next to the church", 5, 40),
        ("the florist behind Harlow Savings", 7, 18),
        ("the loos inside Wexford Park", 10, 30),
        ("the chemist nearest to Wexford Park", 10, 42),
        ("180 m east of Quillon Books", 10, 18),
        ("590 feet east of Quillon Books", 10, 18),
        ("a 3 minute walk north of Quillon Books", 2, 6),
        ("two blocks east of Oak Street and 5th Avenue", 4, 36),
        ("halfway between Harlow Savings and Quillon Books", 7.5, 12),
        ("on Cedar Street between Clark Avenue and Dover Avenue", 16, 30),
        ("from Quillon Books, go 180 metres east", 10, 18),
    ],
)
def test_everyday_text_needs_no_start(text, row, column, town, locator):
    assert error_m(locator.locate(text), town.point(row, column)) < 30


def test_an_offset_from_typed_coordinates_is_a_bare_point(town, locator):
    answer = locator.locate("180 m east of {}, {}".format(*town.at("k")))
    assert error_m(answer, town.at("m")) < 2
    assert answer.place is None


def test_nearest_depends_on_the_start(town, locator):
    assert error_m(locator.locate("the nearest pharmacy", town.at("S")), town.point(2, 3)) < 2
    assert error_m(locator.locate("the nearest pharmacy", town.at("E")), town.point(10, 42)) < 2


def test_a_start_in_the_text_overrules_the_given_one(town, locator):
    answer = locator.locate("From Wexford Park, the nearest pharmacy", town.at("S"))
    assert error_m(answer, town.point(10, 42)) < 2


def test_an_answer_says_what_and_why(town, locator):
    text = "Meet me at the cafe on Oak Street, across from Harlow Savings and the Zorblax Hotel."
    answer = locator.locate(text, town.at("S"))
    assert (answer.place.category, answer.street) == ("amenity=cafe", "Oak Street")
    assert all(text[slice(*item.span)] == item.phrase for item in answer.evidence)
    evidence = {item.phrase: item for item in answer.evidence}
    bank = evidence["Harlow Savings"]
    assert (bank.matched, bank.relation, bank.supports) == ("Harlow Savings", "60 m south", True)
    assert (evidence["Zorblax"].kind, evidence["Zorblax"].supports) == ("unmatched", False)


def test_a_goal_that_is_not_mapped_is_a_spot_by_its_landmark(town, locator):
    answer = locator.locate(
        "Meet me at the bakery on Oak Street, right next to Harlow Savings.", town.at("S")
    )
    assert error_m(answer, town.at("b")) < 60


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Empire Harlow Savings", "ambiguous"),
        ("I am at Zorblax Wexford Park", "ambiguous"),
        ("Outside Harlow Savings", "located"),
        ("I'm At The Harlow Savings", "located"),
        ("WAITING HARLOW SAVINGS", "located"),
    ],
)
def test_the_end_of_a_longer_name_is_only_a_guess(text, status, town, locator):
    assert locator.locate(text, town.at("S")).status == status


def test_an_exact_name_beats_a_near_one(tmp_path):
    places = {"b": {"tourism": "hotel", "name": "Zoma"}, "z": {"name": "Quillon Hall", "short_name": "Xoma"}}
    places["z"]["amenity"] = "theatre"
    town = draw_town(tmp_path / "town.osm", TOWN, places)
    locator = Locator.from_file(town.path)
    assert locator.locate("Xoma", town.at("b")).place.label == "Quillon Hall"
    assert locator.locate("Xoma", town.at("b"), radius_m=150).reason == "outside_radius"
    assert locator.locate("Voma", town.at("b"), radius_m=150).status == "located"


def test_two_equally_good_places_are_ambiguous(town, locator):
    answer = locator.locate("the cafe on Oak Street")
    cafes = {town.point(3, 18), town.point(5, 40)}
    assert answer.status == "ambiguous"
    assert {(spot.lat, spot.lon) for spot in (answer, answer.alternatives[0])} == cafes


@pytest.mark.parametrize(
    "text",
    [
        "are you there yet?",
        "I'll be five minutes late, sorry",
        "Zorblax",
        "the Zorblax Cafe",
        "the florist on Zorblax Street",
        "corner of Vexley Road and Drumple Lane",
        "200 m north of the Vexley Tower",
        "thanks, talk to Werner tomorrow",
        "Hi this is Werner, I need an ambulance",
        "I'm not at Quillon Books",
        "nowhere near Quillon Books",
        "Werner airport",
    ],
)
def test_text_that_gives_no_mapped_place_is_never_located(text, town, locator):
    for start in (None, town.at("S")):
        answer = locator.locate(text, start)
        assert answer.status != "located"
        assert answer.message


@pytest.mark.parametrize("text", ["Werner", "I'm at Werner now", "take me to Werner", "close to Werner"])
def test_a_name_given_as_a_place_is_located(text, town, locator):
    answer = locator.locate(text, town.at("S"))
    assert answer.status == "located"
    assert error_m(answer, town.at("f")) < 100


def test_not_far_from_a_place_is_no_denial_of_it(town, locator):
    answer = locator.locate("not far from Werner", town.at("S"))
    assert error_m(answer, town.at("f")) < 100
    # A denied name is at most 0.4.
    assert answer.confidence > 0.5


@pytest.mark.parametrize("text", ["Quillon Books", "14 S Street"])
@pytest.mark.parametrize("radius_m", [50, 100])
def test_a_match_outside_the_radius_is_not_found(text, radius_m, town, locator):
    answer = locator.locate(text, town.at("E"), radius_m=radius_m)
    assert (answer.status, answer.message) == ("not_found", "nothing within the radius fits the description")


def test_a_street_is_known_by_its_surname(tmp_path):
    town = draw_town(
        tmp_path / "town.osm",
        TOWN,
        rows=["Via Ugo Brambilla", *ROWS],
        columns=["Viale Ada Zanetti", *COLUMNS],
    )
    assert error_m(Locator.from_file(town.path).locate("Brambilla/Zanetti"), town.point(0, 0)) < 5


def test_a_missing_street_lowers_confidence_and_shows(town, locator):
    known, missing = (
        locator.locate(f"the cafe on {street} Street across from Harlow Savings", town.at("S"))
        for street in ("Oak", "Vexley")
    )
    assert missing.confidence < known.confidence
    assert [item.phrase for item in missing.evidence if item.matched is None] == ["Vexley Street"]


def test_a_radius_is_a_hard_limit(town, locator):
    assert error_m(locator.locate("the cafe next to the church", town.at("S")), town.at("S")) > 500
    answer = locator.locate("the cafe next to the church", town.at("S"), radius_m=300)
    spots = [spot for spot in (answer, *answer.alternatives) if spot.lat is not None]
    assert all(error_m(spot, town.at("S")) <= 301 for spot in spots)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({"text": "a" * 5001}, "limit is 5,000"),
        ({"text": None}, "must be text"),
        ({"text": "cafe", "start": (10, 10)}, "off the map, which lies within latitudes 47.99"),
        ({"text": "cafe", "start": (11, 48)}, "swapped"),
        ({"text": "cafe", "radius_m": 100}, "needs a start"),
        ({"text": "cafe", "start": (48, 11), "radius_m": float("nan")}, "positive"),
        ({"text": "cafe", "top": -1}, "negative"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause, locator):
    with pytest.raises(InputError, match=cause):
        locator.locate(**arguments)


WORDS = "cafe Oak Street 5th north of between and 200 m 3 blocks Quillon from 14 , . / half a mile 48.0,11.0"


@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=8), min_size=1, max_size=30)
    .map(" ".join)
    .filter(str.strip),
    st.booleans(),
)
def test_any_text_gets_a_whole_answer(town, locator, text, has_start):
    answer = locator.locate(text, town.at("S") if has_start else None)
    json.dumps(answer.to_dict(), allow_nan=False)
    assert (answer.lat is None) == (answer.status == "not_found")
    assert (answer.message is None) == (answer.status == "located")
    assert 0 <= answer.confidence + sum(other.confidence for other in answer.alternatives) <= 1.005
    assert all(text[slice(*item.span)] == item.phrase for item in answer.evidence)


@pytest.mark.parametrize("piece", ["Oak Street and 5th Avenue, ", "14 S Street, ", "cafe "])
def test_the_longest_texts_are_read_as_far_as_the_limit_on_landmarks(piece, town, locator):
    text = (piece * 5000)[:5000]
    landmarks = locator.read(text, town.at("S")).mentions
    assert 16 <= len(landmarks) <= 32 + 16
    assert all(item.span[0] < 1500 for item in locator.locate(text, town.at("S")).evidence)


@pytest.mark.parametrize("piece", ["2 blocks north ", "1 m ", "not at ", "in Rome, ", "1, "])
def test_the_longest_texts_that_name_nothing_are_not_located(piece, town, locator):
    assert locator.locate(piece * (5000 // len(piece)), town.at("S")).status != "located"


def test_threads_that_meet_a_phrase_at_once_get_the_same_answers(town, locator, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)
    texts = [
        "the cafe by a church or a cafe",
        "Quillon Books, Quillon Books",
        "Oak and Clark",
        "a pharmacy",
    ] * 6
    texts.sort()
    expected = [locator.locate(text) for text in texts]
    with ThreadPoolExecutor(6) as pool:
        for _ in range(20):
            assert list(pool.map(Locator.from_file(town.path).locate, texts)) == expected
