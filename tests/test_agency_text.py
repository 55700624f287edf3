"""Generated agency text is true of a drawn town."""

import re

import numpy as np
import pytest
from towns import COLUMN_M, EAST_WEST, NORTH_SOUTH, ROW_M, draw_town

from rendezvous.geo import distance_m
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.training.synth.generator import TextGenerator

# The digits are houses on Oak Street. Maple Street, at the bottom, stops short of the first two avenues.
DRAWING = """
+-----------+-----------+-----------+-----------+
|           |           |           |           |
|           |           |           |           |
|  1     2  |  3     4  |  5     6  |  7     8  |
+-----------+-----------+-----------+-----------+
|           |           |           |           |
|           |           |           |           |
|           |           |           |           |
+-----------+-----------+-----------+-----------+
                        |           |           |
                        |           |           |
                        |           |           |
                        +-----------+-----------+
"""
NUMBERS = dict(zip("12345678", (11, 81, 111, 181, 211, 281, 311, 381), strict=True))
BLOCK_M = complex(12 * COLUMN_M, -4 * ROW_M)
WAYS = {"n": 1j, "s": -1j, "e": 1, "w": -1}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    places = {
        letter: {"building": "yes", "addr:housenumber": str(number), "addr:street": "Oak Street"}
        for letter, number in NUMBERS.items()
    }
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm", DRAWING, places)


@pytest.fixture(scope="module")
def write(town):
    """Texts of a kind, each with its goal in metres from the north-west corner."""
    build_map(town.path, town.path.with_suffix(".rvmap"))
    map_file = MapFile(town.path.with_suffix(".rvmap"))
    generator = TextGenerator(map_file, MapArea.from_map(map_file), sloppy=False)

    def write(kind):
        rng = np.random.default_rng(0)
        texts = [generator.write(rng, kind) for _ in range(60)]
        return [(w.text, w.goal and town.plane.position(w.goal)) for w in texts]

    return write


def streets_in(text):
    return re.findall(rf"\b(?:{'|'.join(EAST_WEST[:4] + NORTH_SOUTH[:5])})\b", text)


def crossing(*names):
    (row,), (column,) = ([side.index(n) for n in names if n in side] for side in (EAST_WEST, NORTH_SOUTH))
    return complex(column * BLOCK_M.real, row * BLOCK_M.imag)


def test_a_corner_is_where_its_streets_meet_and_a_named_one_is_that_way_from_there(write):
    named = 0
    for text, goal in write("agency_corner"):
        offset = goal - crossing(*streets_in(text))
        if corner := re.search(r"\b([NS])([EW])C?\b", text):
            named += 1
            assert offset == pytest.approx(13 * sum(WAYS[part.lower()] for part in corner.groups()), abs=2)
        else:
            assert abs(offset) < 2
    assert 5 < named < 30


def test_a_segment_is_halfway_between_its_cross_streets(write):
    for text, goal in write("agency_segment"):
        street, *ends = streets_in(text)
        assert goal == pytest.approx(np.mean([crossing(street, end) for end in ends]), abs=2)


def test_a_side_and_an_offset_are_as_stated(write):
    pattern = r"(\d+)( ?f|')?[^/]*? ([NSEW])/O "
    stated = [(t, goal, m) for t, goal in write("agency_side") if (m := re.search(pattern, t)) and "/S" in t]
    assert len(stated) > 5
    for text, goal, match in stated:
        metres, side = int(match[1]) * (0.3048 if match[2] else 1), re.search("([NSEW])/S", text)[1]
        expected = crossing(*streets_in(text)) + metres * WAYS[match[3].lower()] + 9 * WAYS[side.lower()]
        assert goal == pytest.approx(expected, abs=2)


def test_an_address_is_at_its_house(town, write):
    for text, goal in write("agency_address"):
        (letter,) = (
            letter
            for letter, number in NUMBERS.items()
            if re.search(rf"\b{number},? Oak|Street,? {number}\b", text)
        )
        assert distance_m(town.plane.point(goal), town.at(letter)) < 1


def test_a_hundred_block_is_at_a_house_of_that_hundred(write):
    texts = write("hundred_block")
    hundreds = [int(re.search(r"\b(\d+)[ -]bl", text, re.IGNORECASE)[1]) for text, _ in texts]
    assert hundreds == [100 * (goal.real // BLOCK_M.real) for _, goal in texts]
    assert set(hundreds) == {0, 100, 200, 300}


def test_a_false_corner_has_streets_that_do_not_meet(write):
    for text, goal in write("false_corner"):
        names = set(streets_in(text))
        assert goal is None
        assert (
            names <= {*EAST_WEST}
            or names <= {*NORTH_SOUTH}
            or names == {"Maple", "Adams"}
            or names == {"Maple", "Baker"}
        )


def test_an_impossible_number_is_far_beyond_the_street(write):
    for text, goal in write("impossible_address"):
        assert goal is None
        assert int(re.search(r"\d+", text)[0]) > 4 * max(NUMBERS.values())
