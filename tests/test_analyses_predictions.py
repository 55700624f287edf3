"""The paper's analyses of predictions: Tables 6 and 7."""

import cmath
import math

import pytest
from analysis_town import DRAWING, PLACES, built, city, data, paper, predictions, printed, town, write
from hypothesis import given, settings
from hypothesis import strategies as st
from towns import COLUMN_M, ROW_M, Town, draw_town

from rendezvous.evaluation.datasets import Row
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.research.paper.analyses.city import City
from rendezvous.research.paper.analyses.relations import satisfied_relations

# Fixtures, which pytest finds by name.
__all__ = ["built", "city", "data", "paper", "predictions", "town", "write"]


# Table 6


@pytest.mark.parametrize(
    ("text", "kind", "goal", "right", "wrong"),
    [
        ("Head north", "from_start", "c", "b", "z"),
        ("It is northeast of you", "from_start", "x", "k", "s"),
        ("It is south of Quokka Savings", "direction", "c", "m", "x"),
        ("The museum is to my south", "direction", "c", "b", "s"),
        ("West of the cafe is a library", "direction", "c", "p", "d"),
        ("There is a pharmacy just east of it", "direction", "c", "l", "k"),
        ("It is on Oak Street", "on_street", "c", "d", "m"),
        ("It is on the south side of the street", "side_of_street", "c", "z", "b"),
        ("It is on the corner", "corner", "k", "k", "c"),
        ("It is in the middle of the block", "mid_block", "c", "x", "k"),
        ("It is on the same block as the museum", "same_block", "c", "l", "k"),
        ("It is across the street from Quokka Savings", "across_street", "c", "l", "m"),
        ("A bank is across the street", "across_street", "c", "p", "b"),
        ("It is next to Wombat", "near", "c", "k", "x"),
        ("It is between the library and Wombat", "between", "c", "c", "k"),
    ],
)
def test_each_relation(city, town, text, kind, goal, right, wrong):
    row = Row("1", text, town.at("s"), town.at(goal))
    for letter, satisfied in ((right, 1), (wrong, 0)):
        found = satisfied_relations([row], [town.at(letter)], city)
        assert (found["read"], found["kinds"][kind]["judged"], found["satisfied"]) == (1, 1, satisfied), (
            letter
        )


def relations_judged(town, text, goal, start=None):
    built = town.path.with_name("town.rvmap")
    build_map(town.path, built)
    row = Row("1", text, start, goal)
    found = satisfied_relations([row], [goal], City(MapFile(built), [row]))
    return {kind: part["judged"] for kind, part in found["kinds"].items() if part["read"]}


def test_a_direction_may_follow_the_street_grid(tmp_path, monkeypatch):
    def turned(town, row, column):
        return town.plane.point(complex(column * COLUMN_M, -row * ROW_M) * cmath.rect(1, math.radians(-30)))

    monkeypatch.setattr(Town, "point", turned)
    town = draw_town(tmp_path / "town.osm.pbf", DRAWING, PLACES)
    # From s, p is 27° off the line of the avenues and 57° off north. It is not west by either.
    judged = relations_judged(town, "Head north, then head west", town.at("p"), town.at("s"))
    assert judged == {"from_start": 1}


def test_the_middle_of_a_wide_park_is_in_it(tmp_path):
    drawing = "\n".join(["+" + "-" * 24 + "+", *["  " + "g" * 22] * 11])
    town = draw_town(tmp_path / "town.osm.pbf", drawing, {"g": {"leisure": "park", "name": "Numbat Park"}})
    assert relations_judged(town, "I am in Numbat Park", town.at("g")) == {"near": 1}


def test_relations_are_judged_only_where_the_goal_satisfies_them(paper, data, predictions, built):
    path = data(
        ("The cafe on Oak Street, north of you, next to Wombat. It is on Oak St, south of the museum.",),
        ("The cafe on Oak Street, next to Zorblax",),
        ("Running late", None),
    )
    arguments = ("table6", path, "--predictions", predictions("d", None, "c"))
    found = paper(*arguments)
    assert [found[name] for name in ("count", "read", "judged", "satisfied", "per_cent")] == [2, 6, 4, 1, 25]
    assert found["judged_per_row"] == {"min": 1, "max": 3, "mean": 2}
    assert found["satisfied_per_row"] == {"min": 0, "max": 1, "mean": 0.5}
    assert "on street 2 2 1 50.0" in printed(*arguments, "--map", built)


PHRASES = [
    "north of",
    "the cafe",
    "on Oak Street",
    "Wombat",
    "between",
    "and",
    "you",
    ",",
    "to my west",
    "<name9>",
]
PHRASES += [
    "next to",
    "a library",
    "Zorblax",
    "two blocks",
    "Oak and Baker",
    "48.0, 11.0",
    "across from",
    ".",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PHRASES), max_size=12), st.sampled_from("cdkxz"))
def test_the_goal_itself_satisfies_every_relation_that_is_judged(city, town, phrases, goal):
    row = Row("1", " ".join(phrases), town.at("s"), town.at(goal))
    found = satisfied_relations([row], [row.goal], city)
    assert found["read"] >= found["judged"] == found["satisfied"]


# Table 7


def test_what_predictions_share_with_their_goals(paper, data, predictions, built):
    path = data(*[("The cafe on Oak Street",)] * 2, ("The cafe",), ("The cafe",), ("A spot", "y", None))
    arguments = ("table7", path, "--predictions", predictions("c", "d", "z", None, None))
    found = paper(*arguments)
    assert {name: (part["count"], part["of"]) for name, part in found["all"]["types"].items()} == {
        "same_cell": (1, 5),
        "same_direction": (1, 4),
        "same_street": (2, 5),
        "same_named_street": (2, 2),
        "same_type": (2, 4),
    }
    assert found["misses"]["count"] == 4
    assert found["misses"]["types"]["same_type"] == {"count": 1, "of": 3, "per_cent": pytest.approx(100 / 3)}
    assert "same type 2 of 4 50.0 1 of 3 33.3" in printed(*arguments, "--map", built)
