"""Locating on maps too large to be searched as one, and anywhere on the globe."""

import gc

import osmium
import pytest
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import Plane, Point, distance_m
from rendezvous.index.area_index import AreaIndex

TOWN = """
+-----------+-----------+-----------+
|S          |     c     |           |
|           |           |           |
+-----------+-----------+-----------+
|           |     b     |   c w     |
|     k     |           |           |
+-----------+-----------+-----------+
|     p     | GGGGGGGGG |     p     |
|           | GGGGGGGGG |           |
+-----------+-----------+-----------+
"""
EVERYWHERE = {
    "b": {"amenity": "bank", "name": "Harlow Savings"},
    "c": {"amenity": "cafe"},
    "w": {"amenity": "place_of_worship", "religion": "christian", "name": "Union Church"},
    "p": {"amenity": "pharmacy"},
    "G": {"leisure": "park", "name": "Market Green"},
}
BOOKS = {"k": {"shop": "books", "name": "Quillon Books"}}
HOME = Point(48, 11)


def country(folder, towns, origin=HOME):
    """A locator on several towns, given by their kilometres east of `origin`, and those towns."""
    drawn = [
        draw_town(folder / f"{km}.osm", TOWN, EVERYWHERE | own, origin=Plane(origin).point(km * 1000))
        for km, own in towns.items()
    ]
    with osmium.SimpleWriter(str(folder / "all.osm")) as writer:
        for kind in (osmium.osm.NODE, osmium.osm.WAY):
            for number, town in enumerate(drawn):
                shift = 10_000 * number
                for item in osmium.FileProcessor(town.path, kind):
                    nodes = {"nodes": [node.ref + shift for node in item.nodes]} if item.is_way() else {}
                    writer.add(item.replace(id=item.id + shift, **nodes))
    return Locator.from_file(folder / "all.osm"), drawn


def error_m(answer, goal):
    return distance_m((answer.lat, answer.lon), goal)


def open_windows():
    gc.collect()
    return sum(isinstance(thing, AreaIndex) for thing in gc.get_objects())


@pytest.fixture(scope="module")
def six_towns(folder):
    """All but the first and the last have one name of their own."""
    names = ["Quillon Books", "Union Market", "Fifth Element", "Lovely Things"]
    towns = {50 * number: {"k": {"shop": "books", "name": name}} for number, name in enumerate(names, 1)}
    return country(folder, {0: {}, **towns, 250: {}})


TEXTS = {
    "the cafe next to the church": (4, 28),
    "the cafe north of Harlow Savings": (1, 18),
    "the pharmacy east of Market Green": (7, 30),
    "corner of Oak Street and Clark Avenue": (3, 24),
    "two blocks east of Oak Street and Adams Avenue": (3, 24),
    "300 m east of Quillon Books": (5, 26),
}


@pytest.fixture(scope="module", params=[{0: BOOKS}, {0: BOOKS, 200: {}}], ids=["one town", "windows"])
def answers_at(request, tmp_path_factory):
    """For the town at some origin: each text's place, confidence and position in the town."""

    def answers_at(origin):
        locator, (town, *_) = country(tmp_path_factory.mktemp("globe"), request.param, origin)
        answers = [locator.locate(text, town.at("S")) for text in TEXTS]
        assert (
            max(error_m(a, town.point(*cell)) for a, cell in zip(answers, TEXTS.values(), strict=True)) < 30
        )
        answers.append(locator.locate("the cafe east of Quillon Books, next to the church"))
        return [(a.place, a.confidence, town.plane.position(Point(a.lat, a.lon))) for a in answers]

    return answers_at, answers_at(HOME)


@pytest.mark.parametrize(
    "origin",
    [Point(-16.8, 179.9972), Point(-33.87, 151.2), Point(70, 25)],
    ids=["antimeridian", "south", "70 north"],
)
def test_a_town_gives_the_same_answers_anywhere_on_earth(origin, answers_at):
    answers_at, expected = answers_at
    # The spots along streets, which are an answer's rivals, are laid out by tile.
    assert answers_at(origin) == [
        (place, pytest.approx(confidence, abs=0.15), pytest.approx(at, abs=2))
        for place, confidence, at in expected
    ]


@pytest.mark.parametrize("gap_km", [6, 200])
def test_names_that_match_only_far_from_the_start_are_found_there(gap_km, tmp_path):
    locator, (first, second) = country(tmp_path, {0: {}, gap_km: BOOKS})
    for start in (first.at("S"), None):
        assert error_m(locator.locate("outside Quillon Books", start), second.at("k")) < 30
    assert error_m(locator.locate("Harlow Savings", first.at("S")), first.at("b")) < 5
    assert locator.locate("Harlow Savings").status == "ambiguous"
    assert locator.locate("outside Quillon Books", first.at("S"), radius_m=2000).status != "located"


@pytest.mark.parametrize(
    ("text", "town"),
    [
        ("outside Quillon Books on Pine Street", 1),
        ("meet me at quillon books", 1),
        ("I am waiting at Union Market", 2),
        ("union market", 2),
        ("I am waiting at 5th Element", 3),
    ],
)
def test_a_rare_name_needs_no_start(text, town, six_towns):
    locator, towns = six_towns
    answer = locator.locate(text)
    assert answer.status == "located"
    assert error_m(answer, towns[town].at("k")) < 30


@pytest.mark.parametrize("common_tiles", [5, 1000])
@pytest.mark.parametrize(
    "text", ["a cafe", "Zorblax", "Harlow Savings", "the lovely cafe on Oak Street, north of Harlow Savings"]
)
def test_a_hopeless_description_asks_for_a_start_and_opens_nothing(
    text, common_tiles, six_towns, monkeypatch
):
    monkeypatch.setattr("rendezvous.index.region_finder.COMMON_TILES", common_tiles)
    monkeypatch.delattr("rendezvous.maps.mapfile.MapFile.tile_index")
    answer = Locator.from_file(six_towns[0].map.path).locate(text)
    assert answer.status == "not_found"
    assert answer.message.endswith("give a start")


def test_answers_in_two_towns_share_one_probability(tmp_path):
    locator, _ = country(tmp_path, {0: BOOKS, 60: BOOKS})
    answer = locator.locate("a pharmacy south of Quillon Books", top=9)
    assert (answer.status, answer.radius_m > 59_000) == ("ambiguous", True)
    assert answer.confidence + sum(other.confidence for other in answer.alternatives) <= 1


def test_a_stray_name_does_not_choose_the_town(six_towns):
    locator, towns = six_towns
    text = "This is Mr Quillon. I'm at the cafe next to Union Church, on Oak Street."
    answer = locator.locate(text)
    assert answer.confidence <= 0.4
    assert answer.message.endswith("give a start")
    assert error_m(locator.locate(text, towns[0].at("S")), towns[0].point(4, 28)) < 30


def test_a_weak_answer_stays_by_the_start_when_no_other_town_has_more_of_its_names(six_towns):
    locator, towns = six_towns
    fresh, before = Locator.from_file(locator.map.path), open_windows()
    assert fresh.locate("I'm not at Harlow Savings", towns[0].at("S")).confidence <= 0.4
    assert open_windows() == before + 1


def test_windows_are_let_go_and_answers_do_not_depend_on_which_are_open(six_towns, monkeypatch):
    locator, towns = six_towns
    questions = [("the cafe next to the church", town.at("S")) for town in towns * 2]
    expected = [locator.locate(*question) for question in questions]
    monkeypatch.setattr("rendezvous.index.windows.KEPT_SITES", locator.map.info.counts["sites"] * 0.45)
    fresh, before = Locator.from_file(locator.map.path), open_windows()
    assert [fresh.locate(*question) for question in questions] == expected
    assert open_windows() == before + 2
