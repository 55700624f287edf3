"""Generated descriptions are true of the map, by geometry that the grammar has no part in."""

import math
import os
import re
import subprocess
import sys
from collections import Counter
from importlib.resources import files

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.describe.wordbook import load_wordbook
from rendezvous.errors import InputError, MapError
from rendezvous.geo import COMPASS, METRES_PER_DEGREE, distance_m
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.relations.clues import true_clues
from rendezvous.relations.geometry import Geometry
from rendezvous.relations.naming import Naming, Reference
from rendezvous.training.synth.generator import AGENCY_KINDS, KINDS, TextGenerator

DEMO_MAP = files("rendezvous") / "data" / "helsinki.rvmap"

# Both cafes are on Oak Street: c on its north side, d on its south. The letters w and e mark starts.
DRAWING = """
+---------+---------+---------+---------+---------+
|         |         |         |         |         |
|         |   h     |         |         |         |
|         |   cf    |    b    |         |         |
+---------+---------+---------+---------+---------+
| w       |   p     |         |   d     |       e |
|         |         |         |  GGGGG  |         |
|         |         |         |  GGGGG  |         |
+---------+---------+---------+---------+---------+
|         |         |         |         |         |
|         |         |         |         |         |
| s       |         |         |         |         |
+---------+---------+---------+---------+---------+
"""
PLACES = {
    "c": {"amenity": "cafe"},
    "d": {"amenity": "cafe"},
    "b": {"amenity": "bank", "name": "Zorbank"},
    "f": {"shop": "florist", "name": "Petalia"},
    "h": {"amenity": "library", "name": "Readwell"},
    "p": {"amenity": "pharmacy", "name": "Pillco"},
    "G": {"leisure": "park", "name": "Quillon Green"},
}


def open_town(folder, drawing, places):
    town = draw_town(folder / "town.osm", drawing, places)
    build_map(town.path, folder / "town.rvmap")
    map_file = MapFile(folder / "town.rvmap")
    return town, map_file, MapArea.from_map(map_file)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return open_town(tmp_path_factory.mktemp("town"), DRAWING, PLACES)


@pytest.fixture(scope="module")
def demo():
    map_file = MapFile(str(DEMO_MAP))
    return map_file, MapArea.from_map(map_file)


@pytest.fixture(scope="module")
def generator(demo):
    return TextGenerator(*demo)


def write(generator, kind, count):
    rng = np.random.default_rng(0)
    return [generator.write(rng, kind) for _ in range(count)]


def tidy(drawn, kind, count):
    return write(TextGenerator(*drawn[1:], sloppy=False), kind, count)


def east_north(origin, point):
    east = (point.lon - origin.lon) * math.cos(math.radians(origin.lat))
    return np.array([east, point.lat - origin.lat]) * METRES_PER_DEGREE


@pytest.mark.parametrize(
    ("relation", "goal", "landmarks", "start", "expected"),
    [
        ("on_street", "c", "", None, ["Oak Street"]),
        ("side", "c", "", None, ["north"]),
        ("side", "p", "", None, ["south"]),
        ("next_to", "c", "f", None, [""]),
        ("next_to", "c", "p", None, []),
        ("opposite", "c", "p", None, [""]),
        ("opposite", "c", "f", None, []),
        ("behind", "h", "c", None, [""]),
        ("behind", "c", "h", None, []),
        ("same_block", "c", "h", None, [""]),
        ("same_block", "c", "b", None, []),
        ("direction", "c", "b", None, ["west"]),
        ("direction", "b", "c", None, ["east"]),
        ("blocks_from", "b", "c", None, ["east 1"]),
        ("between", "f", "cb", None, []),
        ("between", "b", "fd", None, [""]),
        ("mid_block", "b", "", None, [""]),
        ("corner", "b", "", None, []),
        ("block_part", "d", "", None, ["north"]),
        ("from_start", "c", "", "e", ["west"]),
        ("start_blocks", "b", "", "e", ["west 2"]),
        ("hand", "c", "", "w", ["left"]),
        ("hand", "c", "", "e", ["right"]),
        ("before", "c", "b", "w", [""]),
        ("after", "c", "b", "w", []),
        ("before", "c", "b", "e", []),
        ("after", "c", "b", "e", [""]),
        ("pass_on_hand", "c", "b", "e", ["right"]),
        ("turn", "b", "", "s", ["north right Oak Street"]),
        ("route", "b", "", "s", ["north 2 2 right"]),
    ],
)
def test_the_clues_found_are_those_that_the_drawing_shows(drawn, relation, goal, landmarks, start, expected):
    town, map_file, area = drawn
    naming = Naming(Geometry(map_file, area))

    def place(letter):
        return Reference(naming.geometry.nearest_site(area.plane.position(town.at(letter))))

    def in_short(detail):
        direction = "" if detail.direction is None else COMPASS[detail.direction]
        parts = direction, detail.number, detail.second_number, detail.word
        return " ".join(str(part) for part in (*parts, area.street_labels.get(detail.street)) if part)

    start = start and area.plane.position(town.at(start))
    clues = true_clues(naming, relation, place(goal), start, *map(place, landmarks))
    assert [in_short(clue.detail) for clue in clues] == expected


def test_both_streets_of_an_intersection_pass_by_its_goal(drawn):
    ways = drawn[1].ways()
    for written in tidy(drawn, "intersection", 60):
        goal = shapely.Point(written.goal[::-1])
        passing = {
            way.name.split()[0] for way in ways if way.geometry.distance(goal) * METRES_PER_DEGREE < 30
        }
        assert passing == {way.name.split()[0] for way in ways if way.name.split()[0] in written.text}
        assert len(passing) == 2


def test_a_stated_distance_and_direction_lead_to_the_goal(drawn):
    town, metres = drawn[0], {"m": 1, "meters": 1, "metres": 1, "feet": 0.3048, "ft": 0.3048, "yards": 0.9144}
    letters = {tags["name"]: letter for letter, tags in PLACES.items() if "name" in tags}
    pattern = rf"\D*(\d+) ?({'|'.join(metres)}) ({'|'.join(COMPASS)}) of (?:the )?({'|'.join(letters)})\D*"
    checked = 0
    for written in tidy(drawn, "offset", 400):
        if (match := re.fullmatch(pattern, written.text)) and not re.search(
            r"\b(and|then|is)\b|,", written.text
        ):
            bearing = math.radians(45 * COMPASS.index(match[3]))
            stated = int(match[1]) * metres[match[2]] * np.array([math.sin(bearing), math.cos(bearing)])
            assert east_north(town.at(letters[match[4]]), written.goal) == pytest.approx(stated, abs=2), (
                written
            )
            checked += 1
    assert checked > 15


def test_too_far_and_left_and_right_are_true_from_the_start(drawn):
    town, seen = drawn[0], Counter()
    for written in tidy(drawn, "twins", 400):
        text, cafe = written.text.lower(), "c" if distance_m(written.goal, town.at("c")) < 2 else "d"
        assert distance_m(written.goal, town.at(cafe)) < 2
        if written.start is None:
            continue
        from_west = written.start.lon < written.goal.lon
        # The bank stands between the cafes.
        if re.search(r"bank[^.!]* too far", text) and not re.search("not too far|too far (off|from)", text):
            assert from_west == (cafe == "c"), written
            seen["too far"] += 1
        is_past = re.search(r"(past|beyond|after( you pass| passing)?) (the |a )?(zor)?bank", text)
        if is_past and not re.search(r"\b(if you|don't|do not|well past|way past)\b", text):
            assert from_west == (cafe == "d"), written
            seen["past"] += 1
        has_landmark = re.search(
            "bank|petalia|florist|flower|read|library|pill|pharm|chem|drug|park|quillon", text
        )
        if (match := re.search(r"on (?:the|your) (left|right)", text)) and not has_landmark:
            assert (match[1] == "left") == (from_west == (cafe == "c")), written
            seen[match[1]] += 1
    assert seen.keys() == {"too far", "past", "left", "right"}


def test_the_nearest_is_the_nearest(demo):
    map_file, area = demo
    places, checked = map_file.places(), 0
    for written in write(TextGenerator(map_file, area, sloppy=False), "nearest", 250):
        goal = map_file.place(int(area.sites["id"][written.goal_row]))
        is_named = (goal.name or "\0").lower() in written.text.lower()
        for word in ("bank", "pharmacy", "cafe", "bench", "pub", "library", "fountain"):
            if re.search(rf"\b{word}\b", written.text) and goal.tags.get("amenity") == word and not is_named:
                others = [place for place in places if place.tags.get("amenity") == word]
                assert goal == min(others, key=lambda place: distance_m(place.point, written.start))
                checked += 1
    assert checked > 5


def test_invented_texts_have_no_goal_and_no_name_of_the_map(drawn):
    real = {tags["name"] for tags in PLACES.values() if "name" in tags} | {
        way.name for way in drawn[1].ways()
    }
    for written in tidy(drawn, "invented", 80):
        assert written.goal is None
        assert not any(name in written.text for name in real)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "hundred_block"])
def test_every_kind_gives_finished_text_and_a_consistent_answer(generator, demo, kind):
    sites = demo[1].sites
    for written in write(generator, kind, 15):
        assert written.kind == kind
        assert written.text == written.text.strip() != ""
        assert not re.search(r"[{}<>|]|  ", written.text)
        assert (written.goal is None) == (
            kind in ("no_place", "invented", "false_corner", "impossible_address")
        )
        if written.goal_row >= 0:
            assert distance_m(written.goal, sites[["lat", "lon"]][written.goal_row].tolist()) < 1
        elif written.goal:
            assert written.tolerance_m > 0
        if kind == "start_in_text":
            assert written.start is None
        if kind in ("nearest", "chain", "offset_from_start"):
            assert written.start is not None


def test_the_default_mix(generator):
    mix = write(generator, None, 400)
    assert sum(KINDS.values()) == pytest.approx(1)
    assert 0.19 < np.mean([written.kind in ("survey", "twins") for written in mix]) < 0.32
    assert 0.1 < np.mean([written.kind in AGENCY_KINDS for written in mix]) < 0.2
    assert 0.04 < np.mean([written.goal is None for written in mix]) < 0.12
    assert len({written.text for written in mix}) > 390


def test_a_seed_gives_the_same_texts_whatever_the_hash_order(generator):
    script = f"""
import numpy as np
from rendezvous.training.synth.generator import TextGenerator
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
map_file, rng = MapFile({str(DEMO_MAP)!r}), np.random.default_rng(0)
generator = TextGenerator(map_file, MapArea.from_map(map_file))
print(ascii([generator.write(rng) for _ in range(80)]))
"""
    other = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert other.decode().strip() == ascii(write(generator, None, 80))


def test_a_map_of_one_street_falls_back_or_says_what_it_lacks(tmp_path):
    _, map_file, area = open_town(tmp_path, "+--------------------+", {})
    generator = TextGenerator(map_file, area)
    assert all(written.text for written in write(generator, None, 5))
    with pytest.raises(MapError, match="no case of 'address'"):
        write(generator, "address", 1)
    with pytest.raises(InputError, match="no kind of description"):
        write(generator, "haiku", 1)


@given(st.integers(1, 9999))
def test_numbers_in_words_add_up(number):
    small = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    values = dict(zip(f"{small} seventeen eighteen nineteen".split(), range(1, 20), strict=True))
    tens = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
    values |= dict(zip(tens, range(20, 100, 10), strict=True))
    parts = []
    for word in load_wordbook().spelt(number).split():
        parts.append(values.get(word) or parts.pop() * {"hundred": 100, "thousand": 1000}[word])
    assert sum(parts) == number
