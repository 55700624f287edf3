"""A point in words: what is said, that it is true, and that it leads back."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import osmium
import pytest
from commands import refusal, run
from hypothesis import given, settings
from hypothesis import strategies as st
from towns import draw_town
from truth import Checker

from rendezvous import InputError, Locator
from rendezvous.evaluation.datasets import read_rows
from rendezvous.geo import Plane, Point, distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.mapfile import MapFile

# The letters s, x and y mark bare points. Oak Street is the middle row, and the benches are b, c and d.
DRAWING = """
+-------------+-------------+-------------+
|             |  GGGGGGGGG  |             |
|             |  GGGGyGGGG  |      h      |
|      b      |  GGGGGGGGG  |   x         |
+-------------+-------------+-------------+
|      l      |k    c       |   p    nam  |
|             |             |             |
| s           |             |      d      |
+-------------+-------------+-------------+
"""
PLACES = {
    **{letter: {"amenity": "bench"} for letter in "bcd"},
    "l": {"amenity": "library"},
    "k": {"amenity": "cafe", "name": "Brewmont"},
    "p": {"amenity": "pharmacy", "name": "Halvard Pharmacy"},
    "a": {"amenity": "atm"},
    "n": {"shop": "gift", "name": "Nibwick"},
    "m": {"tourism": "museum", "name": "Vexillum Museum", "wikipedia": "en:Vexillum"},
    "h": {"addr:housenumber": "12", "addr:street": "Oak Street"},
    "G": {"leisure": "park", "name": "Tarragon Park"},
}
CHAIN, BENCH = {"amenity": "fast_food", "name": "Zorb's", "brand": "Zorb's"}, PLACES["b"]
# A country of more tiles than rows are written on at once.
NAMES = [
    head + tail
    for head in ("Zor", "Quil", "Vex", "Hal", "Nib", "Tarr", "Orl")
    for tail in ("wick", "mont", "by", "ford", "ham", "ley")
]
VILLAGES = [Point(50.005 + number // 7 / 5, 8.005 + number % 7 / 5) for number in range(len(NAMES))]


@pytest.fixture(scope="module")
def town(folder):
    return draw_town(folder / "town.osm", DRAWING, PLACES)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


@pytest.fixture(scope="module")
def checker(locator):
    return Checker(locator._map)


def untrue(checker, description, start=None):
    return [said.relation for said in checker.statements(description, start) if not said.is_true]


def check(locator, checker, point, start):
    """A description that is true and short, and whose status is what the locator makes of it."""
    description = locator.describe(point, start)
    answer = locator.locate(description.text, start)
    leads_back = answer.status == "located" and distance_m(point, (answer.lat, answer.lon)) <= 100
    assert untrue(checker, description, start) == [], description.text
    assert len(description.text.split()) <= 50
    assert description.status == ("located" if leads_back else "ambiguous")
    assert (description.message is None) == leads_back
    return description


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
    assert words in check(locator, Checker(locator._map), town.at("g"), None).text


def test_across_the_street_means_the_street_of_an_address(tmp_path):
    drawing = """
    +-----------+-----------+
    |           |           |
    |          h|m          |
    +-----------+-----------+
    """
    town = draw_town(tmp_path / "town.osm", drawing, {letter: PLACES[letter] for letter in "hm"})
    locator = Locator.from_file(town.path)
    text = check(locator, Checker(locator._map), town.at("h"), None).text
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
    description = check(locator, Checker(locator._map), town.at("x"), None)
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
    checker = Checker(locator._map)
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
    checker, draw = Checker(demo_locator._map), random.Random(0)
    points = [place.point for place in draw.sample(demo_locator._map.places(), 30)]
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


def test_a_map_with_no_names_has_no_description_and_no_rows(tmp_path):
    town = draw_town(tmp_path / "nameless.osm", "+----------+", rows=[{}])
    described = run("describe", "--at", "48,11", "--map", town.path, "--format", "json")
    assert (described.status, described.json["status"], described.json["text"]) == (0, "not_found", "")
    (tmp_path / "rows.jsonl").write_text("kept")
    assert "too few" in refusal("describe", "--rows", 3, "--map", town.path, "-o", tmp_path / "rows.jsonl")
    assert (tmp_path / "rows.jsonl").read_text() == "kept"


@pytest.fixture(scope="module")
def country(folder):
    return write_villages(folder / "country.osm", zip(VILLAGES, NAMES, strict=True))


class TestCountry:
    def test_only_the_surroundings_are_read(self, country, monkeypatch):
        locator, read, sheet = Locator.from_file(country), set(), MapFile.sheet
        monkeypatch.setattr(MapFile, "sheet", lambda self, tile: read.add(tile) or sheet(self, tile))
        description = locator.describe(bench_of(VILLAGES[9]))
        assert description.text.endswith("side of Quilford Road, across the street from Quilford Bakery.")
        assert description.status == "located"
        assert len(read) <= 4 < len(locator._map.tiles()) / 10

    def test_a_point_in_the_fields_is_told_from_afar(self, country):
        locator, point = Locator.from_file(country), Plane(VILLAGES[9]).point(1100 + 500j)
        description = check(locator, Checker(locator._map), point, None)
        assert "Quilford" in description.text
        assert description.error_m < 100

    def test_rows_come_from_all_over(self, country):
        rows = [json.loads(line) for line in run("describe", "--rows", 8, "--map", country).out.splitlines()]
        assert len(rows) == 8
        assert len({round(row["rvs_goal_point"][0], 1) for row in rows}) > 2


class TestCommand:
    def test_it_prints_the_text_or_all_the_fields(self, locator, town):
        expected = locator.describe(town.at("b"), town.at("s"))
        arguments = (
            "describe",
            "--map",
            town.path,
            "--at",
            "{},{}".format(*town.at("b")),
            "--start",
            "{},{}".format(*town.at("s")),
        )
        assert run(*arguments) == (0, f"{expected.text}\n", "")
        assert run(*arguments, "--format", "json").json == expected.to_dict()

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ([], "--at"),
            (["48,11"], "--at LAT,LON"),
            (["--at", "the bench"], "not a point"),
            (["--at", "-33.87,151.21"], "off the map"),
            (["--at", "48,11", "--rows", 2], "leave out --at"),
            (["--at", "48,11", "-o", "text.jsonl"], "--output is for --rows"),
            (["--rows", 0], "--rows"),
            (["--rows", 2, "-o", "rows.csv"], ".jsonl"),
            (["--rows", 2, "-o", "no/such/folder/rows.jsonl"], "cannot write"),
        ],
    )
    def test_bad_input_is_one_line(self, town, arguments, cause):
        assert cause in refusal("describe", "--map", town.path, *arguments)

    def test_a_seed_gives_the_same_rows_however_many_are_asked_for(self, town):
        def write(count, seed):
            return run("describe", "--map", town.path, "--rows", count, "--seed", seed).out.splitlines()

        assert write(3, 1) == write(6, 1)[:3] != write(3, 2)

    def test_rows_are_varied_and_read_by_evaluate(self, tmp_path):
        path = tmp_path / "rows.jsonl"
        assert run("describe", "--map", DEMO_MAP, "--rows", 30, "-o", path).status == 0
        lines, rows = path.read_text("utf-8").splitlines(), read_rows(path)
        assert list(json.loads(lines[0])) == ["content", "rvs_start_point", "rvs_goal_point", "key", "region"]
        assert len({row.text for row in rows}) == len({row.key for row in rows}) == 30
        assert len({row.text[:12] for row in rows}) > 12
        assert all(100 < distance_m(row.start, row.goal) < 2300 for row in rows)
        scores = run("evaluate", path, "--map", DEMO_MAP, "--format", "json").json
        assert scores["count"] == 30
        assert scores["accuracy_100m"] > 70
