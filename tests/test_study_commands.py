"""`rendezvous study`: making, stocking, moving and exporting a study, and the format of its file."""

import json
import shutil
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from commands import refusal, run
from fastapi.testclient import TestClient
from studies import DRAWING, PLACES, Person, Site, done, lines_of, make_study, query, studyton, token_in
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import Point, distance_m
from rendezvous.locator import DEMO_MAP
from rendezvous.study.routes.app import create_app
from rendezvous.study.storage.studyfile import StudyFile

VERSION_1 = Path(__file__).parent / "data" / "studyton-v1.study"


@pytest.fixture(scope="module")
def town(folder):
    return studyton(folder)


@pytest.fixture(scope="module")
def original(folder, town):
    return make_study(folder, town, scenarios=5)[0]


@pytest.fixture
def study(original, tmp_path):
    shutil.copy(original.with_suffix(".rvmap"), tmp_path)
    return Path(shutil.copy(original, tmp_path))


def scenarios_of(path):
    return [
        (walk_m, json.loads(shown))
        for walk_m, shown in query(path, "SELECT walk_m, shown FROM scenarios")
        if shown
    ]


def at(place):
    return Point(place["lat"], place["lon"])


def status(path):
    return done("study", "status", path, "--format", "json").json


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


def test_a_street_counts_though_a_stop_has_its_name_and_ordinary_words_do_not(tmp_path):
    places = PLACES | {
        "b": {"highway": "bus_stop", "name": "Torvikatu"},
        "x": {"railway": "station", "name": "Oak Street"},
        "e": {"tourism": "hotel", "name": "The Marlowe"},
    }
    rows = ["Torvikatu", "Oak Street", "Main Street"]
    columns = ["2nd Street", "3rd Street", "Marlowe", "Broadway"]
    town = draw_town(tmp_path / "town.osm", DRAWING, places, rows=rows, columns=columns)
    path, table = tmp_path / "town.study", tmp_path / "example.jsonl"
    done("study", "create", path, "--map", town.path, "--scenarios", 1, "--examples", 0)

    def adding(text):
        table.write_text(json.dumps({"text": text, "start": town.at("s"), "goal": town.at("p")}))
        return "study", "add-examples", path, table

    for text, named in [
        ("The pharmacy on 3rd Street, south of Torvikatu.", "“3rd Street”, “Torvikatu”"),
        ("The pharmacy on Oak Street, west of Broadway.", "“Oak Street”, “Broadway”"),
        ("The pharmacy is between 2nd and 3rd Streets.", "“2nd”, “3rd Streets”"),
    ]:
        assert f"this names {named}" in refusal(*adding(text))
    for text in [
        "The pharmacy on Broadway, near the Oak Street station.",
        "The pharmacy on Oak Street, west of the Marlowe.",
        "It is the 3rd door on Oak Street, off the main street.",
        "Take your second street, which is Oak Street, a divided roadway.",
    ]:
        done(*adding(text))


def test_a_moved_study_finds_its_map_or_asks_for_it(study, tmp_path):
    def add_one(path, *options):
        return run("study", "add-scenarios", path, "--count", 1, *options)

    (tmp_path / "elsewhere").mkdir()
    moved = study.rename(tmp_path / "elsewhere" / "renamed.study")
    assert "town.rvmap, is missing" in add_one(moved).err
    assert add_one(moved, "--map", tmp_path / "town.rvmap").status == 0
    assert add_one(moved).status == 0
    (tmp_path / "town.rvmap").rename(moved.with_name("town.rvmap"))
    assert add_one(moved).status == 0
    assert status(moved)["scenarios_left"] == 8


def test_another_map_is_refused_until_the_study_changes_over(study, tmp_path):
    newer = draw_town(tmp_path / "newer.osm", DRAWING, PLACES | {"s": {"shop": "bakery"}}).path
    assert "study use-map" in refusal("study", "serve", study, "--port", 0, "--map", newer)
    assert "8 of the study's 8 scenarios are off" in refusal("study", "use-map", study, DEMO_MAP)
    done("study", "use-map", study, newer)
    done("study", "add-scenarios", study)
    assert "bakery" in {shown["goal"]["type"] for _, shown in scenarios_of(study)}


def test_bad_input_is_refused_and_harms_no_file(study, tmp_path):
    map_path, rows, before = study.with_suffix(".rvmap"), tmp_path / "rows.jsonl", study.read_bytes()
    (tmp_path / "cut.study").write_bytes(before[: len(before) // 2])
    (tmp_path / "notes.study").write_text("Some notes. " * 20)
    for arguments, cause in [
        (["create", study, "--map", map_path], "never overwritten"),
        (["create", tmp_path / "no" / "a.study", "--map", map_path], "no folder"),
        (["create", tmp_path / "a.study", "--map", map_path, "--bbox", "1,1,2,2"], "off the map"),
        (["status", tmp_path / "a.study"], "no such file"),
        (["status", map_path], "not a Rendezvous study"),
        (["status", tmp_path / "notes.study"], "not a Rendezvous study"),
        (["status", tmp_path / "cut.study"], "damaged"),
        (["invite", study, "--url", "study.example.org"], "not an address"),
        (["relink", study, "P-NONE"], "nobody"),
        (["relink", study, "organiser"], "study secret"),
        (["revoke", study, "organiser"], "study secret"),
        (["add-examples", study], "either"),
        (["export", study, "-o", study], "of their own"),
        (["export", study, "-o", rows, "--pins", rows], "of their own"),
        (["export", study, "-o", rows, "--pins", map_path], "ends in .jsonl"),
    ]:
        assert cause in refusal("study", *arguments)
    assert study.read_bytes() == before
    assert not rows.exists()


def test_links_are_long_and_distinct_and_use_the_public_address(study):
    lines = done(
        "study", "invite", study, "--count", 20, "--url", "https://example.org/study"
    ).out.splitlines()
    pseudonyms, links = zip(*map(str.split, lines), strict=True)
    assert len(set(pseudonyms)) == len(set(links)) == 20
    assert all(link.startswith("https://example.org/study/#") and len(token_in(link)) >= 48 for link in links)
    assert done("study", "status", study).out.count("practising") == 20


def test_a_study_from_a_newer_release_is_refused(study):
    query(study, "PRAGMA user_version = 2")
    assert "newer release" in refusal("study", "invite", study)


def test_a_study_of_version_1_opens_whole_and_goes_on(original, tmp_path):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    summary = status(path)
    assert summary["descriptions"] == {
        "review": 1,
        "following": 1,
        "validated": 2,
        "missed": 1,
        "discarded": 1,
    }
    assert (summary["examples"], summary["scenarios_left"], summary["agreement"]["pins"]) == (5, 4, 4)
    assert [each["stage"] for each in summary["participants"]] == ["qualified", "follower", "follower"]
    done("study", "export", path, "-o", tmp_path / "rows.jsonl", "--pins", tmp_path / "pins.jsonl")
    assert lines_of(tmp_path / "rows.jsonl") == [
        {
            "content": "Meet me at the cafe, number 1 of mine.",
            "rvs_goal_point": [47.9997302, 11.0004032],
            "key": 4,
            "region": "Studyton",
            "rvs_start_point": [47.998651, 11.0044352],
        },
        {
            "content": "Meet me at the bench, number 2 of mine.",
            "rvs_goal_point": [47.9997302, 11.0070561],
            "key": 5,
            "region": "Studyton",
            "rvs_start_point": [47.9991906, 11.0016128],
        },
    ]
    assert lines_of(tmp_path / "pins.jsonl") == [
        {"key": 4, "pin": [47.9997302, 11.0004032]},
        {"key": 5, "pin": [47.9997302, 11.0063841]},
        {"key": 5, "pin": [47.9997302, 11.0067873]},
    ]

    map_path = original.with_suffix(".rvmap")
    done("study", "use-map", path, map_path)
    with StudyFile(path) as study, TestClient(create_app(study, Locator.from_file(map_path))) as client:
        site = Site(client, path, "the secret")
        flagged = site.description()
        assert (flagged["reasons"], flagged["follows"][0]["comment"]) == (["flagged"], "Which bench?")
        writer = Person(site, "", "the writer's token")
        assert writer.visit()["verdicts"][0]["feedback"] == "Too vague."
        assert writer.write()["landmarks"][0].keys() >= {"type", "group", "tags", "zone", "lat", "lon"}
        assert site.latest()["reasons"][0] == "after_failure"
