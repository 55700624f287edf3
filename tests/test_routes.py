"""Directions are followed over the streets, and settings choose among like places."""

import cmath
import json
import math
import random

import osmium
import pytest
from commands import run
from servers import serving
from towns import draw_town

from rendezvous import InputError, Locator
from rendezvous.geo import Plane, Point, distance_m
from rendezvous.locator import LONGEST_TEXT

# The streets are Elm, Oak and Pine from the top, and Adams to Essex from the left.
GRID = """
+-------+-------+-------+-------+
|       |       |       |       |
|       |       |c      |       |
|       |       |       |       |
+-------+-------+-------+-------+
|       |       |       |       |
|       |       |       |       |
|       |      k|       |b      |
+-------+-------+-------+-------+
"""
PLACES = {"c": {"amenity": "cafe"}, "b": {"amenity": "bank", "name": "Voma Bank"}}
PLACES |= {"k": {"shop": "books", "name": "Quillon Books"}}
EAST, WEST = 90, 270
JUMBLE = """
turn left right go straight take the second next light lights block halfway 2/3 stop at to until past before
after if too_far on your cafe Voma_Bank Oak_Street north start meet_me and , . 100_m roundabout exit around
end_of_the_road three third from corner narrow
"""
SECOND_LEFT = "Turn left at the second intersection and stop halfway down the block."


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(tmp_path_factory.mktemp("routes") / "town.osm", GRID, PLACES)


@pytest.fixture(scope="module")
def locator(town):
    return Locator.from_file(town.path)


def misses_by(answer, point):
    return distance_m((answer.lat, answer.lon), point)


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        (SECOND_LEFT, (6, 16)),
        ("Take the first left, then turn right at the next corner and stop after 60 m.", (4, 12)),
        ("Go to the end of the road and turn left. Stop at the next intersection.", (4, 32)),
        ("Turn left at Voma Bank. Go through one junction and stop half way down the block.", (2, 24)),
        ("Turn left onto Clark Avenue. The cafe will be on your right.", (2, 17)),
        ("Go straight for two blocks.", (8, 16)),
        ("Take the second on the left. Stop at the next corner.", (4, 16)),
        ("Go straight, then second on your left, and stop at the next corner.", (4, 16)),
        # A landmark that the map lacks, and a miscount.
        ("Pass Zorblax Deli and take the second left. Stop halfway down the block.", (6, 16)),
        ("Turn left at the first light, with Quillon Books on the corner. Stop mid block.", (6, 16)),
    ],
)
def test_a_route_is_followed(town, locator, text, goal):
    answer = locator.locate(text, town.point(8, 3), heading_deg=EAST)
    assert misses_by(answer, town.point(*goal)) < 20
    assert distance_m(answer.route[0], town.point(8, 3)) < 1
    assert misses_by(answer, answer.route[-1]) < 20


def test_a_turn_that_is_left_out_is_made(town, locator):
    text = "Pass Quillon Books and the cafe, walk until you reach Elm Street, and turn right. Stop midway."
    answer = locator.locate(text, town.point(8, 11), heading_deg=EAST)
    assert misses_by(answer, town.point(0, 20)) < 20


def test_left_is_the_walkers_own(town, locator):
    text, start = "Turn left at the next corner and stop halfway down the block.", town.point(4, 12)
    assert misses_by(locator.locate(text, start, heading_deg=EAST), town.point(2, 16)) < 15
    assert misses_by(locator.locate(text, start, heading_deg=WEST), town.point(6, 8)) < 15
    assert locator.locate(text, start).reason == "several_matches"


def test_the_text_may_give_the_start_and_the_heading(town, locator):
    text = "Start at Pine and Baker, facing Voma Bank. Take the first left and stop halfway down the block."
    answer = locator.locate(text)
    assert answer.status == "located"
    assert misses_by(answer, town.point(6, 16)) < 15


def test_a_route_that_cannot_be_followed_names_its_step(town, locator):
    text = "Take the first left. Turn right at the ninth light. Stop at the next corner."
    answer = locator.locate(text, town.point(8, 3), heading_deg=EAST)
    assert (answer.status, answer.reason) == ("ambiguous", "route_broken")
    assert "Turn right at the ninth light" in answer.message


def test_a_plain_description_has_no_route(town, locator):
    assert locator.locate("Voma Bank", town.point(8, 3), heading_deg=EAST).route is None


def test_every_way_in_takes_a_heading(town, locator, tmp_path):
    start = town.point(8, 3)
    expected = locator.locate(SECOND_LEFT, start, heading_deg=EAST).to_dict()
    assert expected != locator.locate(SECOND_LEFT, start).to_dict()
    where = ["--map", town.path, "--start", f"{start.lat},{start.lon}"]
    assert run("locate", SECOND_LEFT, *where, "--heading", EAST, "--format", "json").json == expected
    row = {"text": SECOND_LEFT, "start": list(start), "heading_deg": EAST}
    assert locator.locate_many([row | {"heading_deg": "90°"}])[0].to_dict() == expected
    with serving(tmp_path, "--map", town.path) as client:
        assert client.post("/v1/locate", json=row).json() == expected
    table = tmp_path / "routes.jsonl"
    table.write_text(json.dumps(row | {"goal": list(town.point(6, 16)), "heading_deg": 400}))
    assert "heading" in run("evaluate", table, "--map", town.path).err


@pytest.mark.parametrize("heading_deg", [-1, 361, math.nan, "east", True])
def test_a_bad_heading_is_refused(town, locator, heading_deg):
    with pytest.raises(InputError, match="heading"):
        locator.locate(SECOND_LEFT, town.point(8, 3), heading_deg=heading_deg)


def test_any_jumble_of_steps_gets_an_answer(town, locator):
    words = JUMBLE.split()
    rng = random.Random(0)
    texts = [" ".join(rng.choices(words, k=rng.randint(2, 30))).replace("_", " ") for _ in range(200)]
    for text in [*texts, ("Turn left at Voma Bank. " * 300)[:LONGEST_TEXT]]:
        start, heading_deg = rng.choice([town.point(8, 3), None]), rng.choice([None, 0, EAST])
        assert 0 <= locator.locate(text, start, heading_deg=heading_deg).confidence <= 1, text


class Streets:
    """A town that is no grid. Positions are metres east + 1j * metres north."""

    def __init__(self, path, ways, nodes=()):
        self.plane, ids = Plane(Point(48, 11)), {}
        for at in [at for _, *line in ways for at in line] + [at for _, at in nodes]:
            ids.setdefault(at, len(ids) + 1)
        tagged = {at: tags for tags, at in nodes}
        with osmium.SimpleWriter(str(path)) as writer:
            for at, number in ids.items():
                where = self.plane.point(at)[::-1]
                writer.add_node(osmium.osm.mutable.Node(id=number, location=where, tags=tagged.get(at, {})))
            for number, (tags, *line) in enumerate(ways, 1):
                tags = {"highway": "residential"} | tags
                writer.add_way(osmium.osm.mutable.Way(id=number, nodes=[ids[at] for at in line], tags=tags))
        self.locator = Locator.from_file(path)

    def end_of(self, text, start=0j):
        answer = self.locator.locate(text, self.plane.point(start), heading_deg=EAST)
        assert answer.status == "located", text
        return self.plane.position(Point(answer.lat, answer.lon))


def test_junctions_count_as_a_walker_counts_them(tmp_path):
    divided = {"name": "Grand Avenue", "oneway": "yes"}
    ways = [({"name": "Main Street"}, -50, 100, 200, 225, 400, 600, 700)]
    crossing = [
        ({"highway": "footway"}, 100),
        (divided, 200),
        (divided, 225),
        ({}, 400),
        ({"name": "Mill Lane"}, 600),
    ]
    ways += [(tags, x - 200j, x, x + 200j) for tags, x in crossing]
    signals = [({"highway": "traffic_signals"}, x) for x in (200, 225, 600)]
    streets = Streets(tmp_path / "town.osm", ways, signals)
    assert abs(streets.end_of("Turn left at the second intersection and stop after 80 m.") - (400 + 80j)) < 15
    assert abs(streets.end_of("Turn left at the second light and stop after 80 m.") - (600 + 80j)) < 15


@pytest.mark.parametrize(("circulation", "first_exit"), [(1, -1j), (-1, 1j)])
def test_a_roundabouts_exits_go_with_its_traffic(tmp_path, circulation, first_exit):
    ring = [200 + cmath.rect(25, circulation * step * math.pi / 4) for step in range(8)]
    ways = [({"junction": "roundabout"}, *ring, ring[0])]
    ways += [
        ({"name": f"Road {name}"}, at, 200 + 10 * (at - 200))
        for name, at in zip("ABCD", ring[::2], strict=True)
    ]
    streets = Streets(tmp_path / "town.osm", ways)
    for nth, way in (("first", first_exit), ("second", 1), ("third", -first_exit)):
        end = streets.end_of(f"At the roundabout take the {nth} exit and stop after 150 m.")
        assert abs(end - (200 + 150 * way)) < 20, nth


def test_a_rank_and_a_count_choose_among_like_places(tmp_path):
    drawing = """
+-----------------------------+
| 1   2   3          nm4o     |
|                             |
|                             |
+-----------------------------+
"""
    places = {name: {"amenity": "cafe"} for name in "1234"} | {name: {"amenity": "bench"} for name in "nmo"}
    town = draw_town(tmp_path / "town.osm", drawing, places)
    locator = Locator.from_file(town.path)
    for text, cafe in [
        ("Meet me at the second cafe from the corner of Elm Street and Adams Avenue.", "2"),
        ("the third cafe from the corner", "3"),
        ("Meet me at a cafe, the one with three benches beside it.", "4"),
    ]:
        assert misses_by(locator.locate(text, town.point(4, 15)), town.at(cafe)) < 5, text


def test_the_triangular_block(tmp_path):
    ways = [
        ({"name": "Elm Street"}, 0, 200, 400, 600),
        ({"name": "Oak Street"}, 200j, 200 + 200j, 400 + 200j),
    ]
    ways += [
        ({"name": f"{name} Avenue"}, x, x + 200j)
        for name, x in (("Adams", 0), ("Baker", 200), ("Clark", 400))
    ]
    ways += [({"name": "Slant Road"}, 400 + 200j, 600)]
    streets = Streets(tmp_path / "town.osm", ways, [({"amenity": "cafe"}, x + 15j) for x in (100, 500)])
    assert abs(streets.end_of("Meet me at the cafe on the triangular block.", 300) - (500 + 15j)) < 5
    assert abs(streets.end_of("Meet me at the cafe on the square block.", 300) - (100 + 15j)) < 5


@pytest.mark.parametrize("column", [16, 17, 17.3])
def test_the_corner_that_one_stands_on_is_not_the_first(town, locator, column):
    text = "Go straight and stop at the first intersection."
    answer = locator.locate(text, town.point(4, column), heading_deg=WEST)
    assert misses_by(answer, town.point(4, 8)) < 20


@pytest.mark.parametrize(
    "turn", ["Don't turn left, turn right", "Turn left, sorry, right", "Turn left I mean turn right"]
)
def test_a_turn_that_is_denied_or_taken_back_is_not_made(town, locator, turn):
    text = f"{turn} at the next corner and stop halfway down the block."
    assert misses_by(locator.locate(text, town.point(4, 12), heading_deg=EAST), town.point(6, 16)) < 15


@pytest.mark.parametrize(
    ("text", "accuracy_m", "status"),
    [
        ("Go straight for 200 m and stop.", 10, "located"),
        ("Go straight for 200 m and stop.", 500, "ambiguous"),
        ("Turn left onto Clark Avenue. The cafe will be on your right.", 500, "located"),
    ],
)
def test_bare_steps_are_as_rough_as_their_start(town, locator, text, accuracy_m, status):
    answer = locator.locate(text, town.point(8, 3), heading_deg=EAST, start_accuracy_m=accuracy_m)
    assert answer.status == status


@pytest.mark.parametrize("accuracy_m", [10, 50, 100])
def test_an_accuracy_does_not_draw_a_route_back_to_its_start(town, locator, accuracy_m):
    answer = locator.locate(SECOND_LEFT, town.point(8, 3), heading_deg=EAST, start_accuracy_m=accuracy_m)
    assert misses_by(answer, town.point(6, 16)) < 20
