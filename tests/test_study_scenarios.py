"""Stocking a study with scenarios and examples."""

import re
from collections import Counter
from itertools import combinations

from commands import refusal
from studies import done, original, query, scenarios_of, status, study, town
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import Point, distance_m
from rendezvous.locator import DEMO_MAP

# Fixtures, which pytest finds by name.
__all__ = ["original", "study", "town"]


def at(place):
    return Point(place["lat"], place["lon"])


def test_scenarios_on_a_real_map_are_as_the_paper_has_them(tmp_path):
    path = tmp_path / "helsinki.study"
    done("study", "create", path, "--map", DEMO_MAP, "--scenarios", 15, "--examples", 0, "--seed", 0)
    scenarios, zones = scenarios_of(path), Counter()
    assert len({at(shown["goal"]) for _, shown in scenarios}) == 15
    for walk_m, shown in scenarios:
        start, goal = at(shown["start"]), at(shown["goal"])
        assert 200 < distance_m(start, goal) <= walk_m + 1 <= 2001
        assert len(shown["landmarks"]) == 40
        assert min(distance_m(at(a), at(b)) for a, b in combinations(shown["landmarks"], 2)) > 25
        for place in (shown["goal"], shown["start"], *shown["landmarks"]):
            assert "name" not in place or distance_m(at(place), goal) > 200
            assert place.get("zone") != "beyond" or distance_m(at(place), start) > distance_m(goal, start)
        zones.update(place["zone"] for place in shown["landmarks"])
    assert zones.keys() == {"near", "route", "beyond", "area"}
    far = [place for _, shown in scenarios for place in shown["landmarks"] if place["zone"] == "area"]
    assert sum("name" in place for place in far) > 0.9 * len(far)


def test_a_goal_is_small_and_of_a_plain_type_and_its_start_is_a_walk_away(tmp_path):
    drawing = """
    +-----------------------------------------+
    | c  GGGGGGGGGGGGGGGG  o               v  |
    |    GGGGGGGGGGGGGGGG                   b |
    +-----------------------------------------+
    """
    places = {"c": {"amenity": "cafe"}, "b": {"amenity": "bank"}, "G": {"leisure": "park"}}
    places |= {"o": {"office": "company", "name": "Zentro"}, "v": {"shop": "vacant"}}
    town = draw_town(tmp_path / "town.osm", drawing, places)
    made = done("study", "create", tmp_path / "a.study", "--map", town.path, "--examples", 0)
    assert sorted(shown["goal"]["type"] for _, shown in scenarios_of(tmp_path / "a.study")) == [
        "bank",
        "cafe",
    ]
    assert "only 2 of the 200 scenarios" in made.err

    # The two are 300 m apart, but the only bridge is over a kilometre away.
    river = ["+" + "-" * 80 + "+", "  c" + " " * 78 + "|", *[" " * 81 + "|"] * 9, "  b" + " " * 78 + "|"]
    town = draw_town(tmp_path / "river.osm", "\n".join([*river, river[0]]), places)
    assert "no scenario" in refusal("study", "create", tmp_path / "b.study", "--map", town.path)
    assert [path.name for path in tmp_path.iterdir() if "study" in path.name] == ["a.study"]


def test_a_zones_most_prominent_landmark_comes_first(study, town):
    done("study", "add-scenarios", study, "--seed", 2)
    scenarios = [shown for _, shown in scenarios_of(study)]
    assert len({at(shown["goal"]) for shown in scenarios}) == len(scenarios) > 25
    beside_library = [
        shown
        for shown in scenarios
        if 30 < distance_m(at(shown["goal"]), town.at("l")) < 200 and at(shown["start"]) != town.at("l")
    ]
    assert {shown["landmarks"][0]["type"] for shown in beside_library} == {"library"}


def test_a_seed_repeats_the_scenarios_and_a_box_confines_them(original, tmp_path):
    def drawn(name, seed):
        options = ["--bbox", "10.99,47.99,11.006,48.01", "--seed", seed, "--examples", 0]
        done("study", "create", tmp_path / name, "--map", original.with_suffix(".rvmap"), *options)
        return scenarios_of(tmp_path / name)

    first = drawn("a.study", 1)
    assert first == drawn("b.study", 1) != drawn("c.study", 2)
    assert max(shown[end]["lon"] for _, shown in first for end in ("start", "goal")) < 11.006


def test_generated_examples_keep_the_rules_and_lead_back(study):
    assert "Examples added: 3." in done("study", "add-examples", study, "--generate", 3, "--seed", 0).err
    sql = """SELECT text, start_lat, start_lon, goal_lat, goal_lon FROM descriptions
        JOIN scenarios s ON s.id = scenario WHERE origin = 'generated'"""
    locator, rows = Locator.from_file(study.with_suffix(".rvmap")), query(study, sql)
    assert (len(rows), status(study)["examples"]) == (3, 6)
    for text, *ends in rows:
        answer = locator.locate(text, start=ends[:2])
        assert distance_m((answer.lat, answer.lon), ends[2:]) <= 100
        assert text.count("Street") + text.count("Avenue") <= 1
        assert all(distance_m((e.lat, e.lon), ends[2:]) > 200 for e in answer.evidence if e.kind == "name"), (
            text
        )


def test_a_generated_example_says_a_type_once_and_names_no_corner(tmp_path):
    drawing = """
    +-----------------------------+-----------------------------+
    |c           b p              |d           a q             e|
    |                             |                             |
    +-----------------------------+-----------------------------+
    """
    places = {"b": {"amenity": "bench"}, "a": {"amenity": "bench"}}
    places |= {"p": {"amenity": "pub", "name": "Quillon"}, "q": {"shop": "books", "name": "Halvard"}}
    places |= {letter: {"amenity": "cafe"} for letter in "cde"}
    town, path = draw_town(tmp_path / "town.osm", drawing, places), tmp_path / "town.study"
    done("study", "create", path, "--map", town.path, "--scenarios", 1, "--examples", 4, "--seed", 0)
    texts = " ".join(text for (text,) in query(path, "SELECT text FROM descriptions"))
    assert re.search(r"the (pub|bookstore)[.,]", texts)
    assert not re.search(r"Quillon|Halvard|pub pub|book\w+ book|corner of \w+ \w+ and", texts)


def test_a_table_of_examples_is_added_whole_and_once(study, town, tmp_path):
    table, (lat, lon) = tmp_path / "examples.csv", town.at("c")

    def write(*rows):
        table.write_text("\n".join(["Description;Start;Goal", *rows]))
        return table

    good = f"Meet me at the cafe north of you;47.998, 11.002;{lat}, {lon}"
    for bad, cause in [
        (
            f"Meet me on Elm Street by Adams Avenue;47.998, 11.002;{lat}, {lon}",
            "row 2: name at most one street",
        ),
        (f"Meet me at the cafe over there;;{lat}, {lon}", "row 2: an example needs a start"),
        (f"Meet me at the cafe over there;47.998, 11.002;{lon}, {lat}", "row 2: the goal is off"),
    ]:
        assert cause in refusal("study", "add-examples", study, write(good, bad))
    assert status(study)["examples"] == 3
    done("study", "add-examples", study, write(good))
    assert "Already there: 1" in done("study", "add-examples", study, table).err
    assert status(study)["examples"] == 4
