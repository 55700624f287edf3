import os
import pty
import re
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from importlib.metadata import version

import pytest
from commands import refusal, run
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m

DRAWING = """
    +-----------+-----------+-----------+
    |  s        |       c   |        m  |
    |           |           |           |
    |           |           |           |
    +-----------+-----------+-----------+
    |           |           |           |
    |           |           |           |
    |  b        |           |           |
    +-----------+-----------+-----------+
"""
MARKUP = "[red]Zanzibar[/bold] :smile:"
PLACES = {
    "c": {"amenity": "cafe", "name": "Café Quokka"},
    "b": {"amenity": "bank", "name": "Wombat Savings"},
    "m": {"tourism": "museum", "name": MARKUP, "alt_name": "Zanzibar"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return draw_town(
        tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES, origin=(-33.87, 151.21)
    )


@pytest.fixture(scope="module")
def built(town):
    path = town.path.with_name("town.rvmap")
    assert run("map", "build", town.path, "-o", path).status == 0
    return path


def typed(point):
    return f"{point.lat},{point.lon}"


def on_a_terminal(*arguments):
    """What the command writes when both of its outputs are a terminal."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "rendezvous", *arguments]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_version_and_help():
    assert run("--version") == (0, f"rendezvous {version('rendezvous-geo')}\n", "")
    assert "locate" in run().out
    assert "build" in run("map").out


def test_json_is_the_librarys_answer_and_a_negative_start_needs_no_equals_sign(town, built):
    result = run("locate", "Cafe Quokka", "--map", built, "--start", typed(town.at("s")), "--format", "json")
    assert (result.status, result.err) == (0, "")
    assert result.json == Locator.from_file(built).locate("Cafe Quokka", start=town.at("s")).to_dict()
    assert distance_m((result.json["lat"], result.json["lon"]), town.at("c")) < 5


def test_text_gives_the_place_its_coordinates_and_the_evidence(town, built):
    lines = run("locate", "Cafe Quokka", "--map", built).out.splitlines()
    assert lines[0].startswith("Located: Café Quokka, Elm Street")
    assert lines[1] == "  {:.6f}, {:.6f}".format(*town.at("c"))
    assert lines[lines.index("Evidence") + 1].startswith('  + "Cafe Quokka": Café Quokka')


def test_geojson_is_longitude_first_with_the_answer_before_its_landmarks(town, built):
    text = "the cafe on Elm Street, northeast of Wombat Savings"
    answer, *others = run("locate", text, "--map", built, "--format", "GeoJSON").json["features"]
    assert answer["properties"]["role"] == "answer"
    assert answer["geometry"]["coordinates"] == pytest.approx(town.at("c")[::-1], abs=1e-5)
    (bank,) = (other for other in others if other["properties"].get("matched") == "Wombat Savings")
    assert bank["properties"]["role"] == "landmark"
    assert bank["geometry"]["coordinates"] == pytest.approx(town.at("b")[::-1], abs=1e-5)


def test_finding_nothing_exits_1_in_every_format(built):
    text, as_json, geojson = (
        run("locate", "see you soon", "--map", built, "--format", form)
        for form in ("text", "json", "geojson")
    )
    assert (text.status, as_json.status, geojson.status) == (1, 1, 1)
    assert text.out.startswith(f"Not found\n  {as_json.json['message']}")
    assert geojson.json == {"type": "FeatureCollection", "features": []}
    assert as_json.json["message"] in geojson.err


def test_the_map_may_be_an_osm_file_or_come_from_the_environment(town, built, monkeypatch):
    expected = run("locate", "Wombat Savings", "--map", built)
    assert run("locate", "Wombat Savings", "--map", town.path) == expected
    monkeypatch.setenv("RENDEZVOUS_MAP", str(built))
    assert run("locate", "Wombat Savings") == expected
    assert "town.osm.pbf" in run("map", "info").out


def test_top_limits_the_alternatives(demo_locator):
    ask = (
        "locate",
        "a pharmacy",
        "--map",
        demo_locator.map.path,
        "--start",
        "60.17,24.94",
        "--format",
        "json",
    )
    assert [len(run(*ask, "--top", top).json["alternatives"]) for top in (0, 1)] == [0, 1]


def test_radius_is_a_hard_limit(town, built):
    ask = ("locate", "Zanzibar", "--map", built, "--start", typed(town.at("s")), "--format", "json")
    assert run(*ask, "--radius", 1000).json["place"]["label"] == MARKUP
    assert (run(*ask, "--radius", 100).json["place"] or {}).get("label") != MARKUP


def test_plot_draws_the_answer_as_well_as_printing_it(built, tmp_path):
    result = run("locate", "Cafe Quokka", "--map", built, "--plot", tmp_path / "answer.png")
    assert result.out.startswith("Located")
    assert (tmp_path / "answer.png").read_bytes().startswith(b"\x89PNG")


def test_names_and_descriptions_are_neither_markup_nor_escapes(tmp_path):
    name = f"{MARKUP}\x1b]0;title\x07\x9b2J\nLocated: elsewhere\u202e"
    town = draw_town(tmp_path / "odd.osm.pbf", DRAWING, {"m": PLACES["m"] | {"name": name}})
    shown = on_a_terminal("locate", "Zanzibar \x1b[2J", "--map", town.path)
    assert "Indexing" in shown
    assert f"Located: {MARKUP} ]0;title 2J Located: elsewhere" in shown
    assert not re.search("\x1b]|\x1b\\[2J|[\x07\x9b\u202e]", shown)
    assert "\x1b" not in refusal("map", "info", "\x1b]0;title\x07\n.rvmap")


def test_a_name_that_the_output_cannot_encode_is_spelt_out(built):
    command = [sys.executable, "-m", "rendezvous", "locate", "Cafe Quokka", "--map", built]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "koi8-r"})
    assert done.stdout.startswith(b"Located: Caf\\xe9 Quokka")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["cafe " * 1001], "5,000"),
        (["cafe", "--start", "48.1,11.5"], r"-33\.8.*151\.2"),
        (["cafe", "--start", "151.21,-33.87"], "swapped"),
        (["cafe", "--start", "home"], "'home' is not a point"),
        (["cafe", "--start", "-33.87,151.21", "--radius", "nan"], "radius"),
        (["cafe", "--start", "-33.87,151.21", "--radius", "-5"], "radius"),
        (["cafe", "--top", "-1"], "--top"),
        (["cafe", "--format", "xml"], "xml"),
        (["cafe", "--model", "absent.rvmodel"], "absent.rvmodel"),
        (["cafe", "--plot", "answer.doc"], r"\.png"),
        (["cafe", "--fetch"], "--start"),
        (["cafe", "--colour"], "--colour"),
        (["-33.8712, 151.2112"], "after --"),
        (["the", "cafe"], "quotes"),
        ([], "TEXT"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_locate_refuses_bad_input_in_one_line(built, arguments, cause):
    assert re.search(cause, refusal("locate", *arguments, "--map", built))


def test_with_no_map_the_error_suggests_fetching_one():
    assert "--fetch" in refusal("locate", "cafe", "--start", "60.17,24.94")


def test_a_bad_map_file_is_refused_in_one_line(town, built, tmp_path):
    newer, cut, notes = (tmp_path / name for name in ("newer.rvmap", "cut.osm.pbf", "notes.txt"))
    newer.write_bytes(built.read_bytes())
    with closing(sqlite3.connect(newer)) as db:
        db.execute("PRAGMA user_version = 999")
    cut.write_bytes(town.path.read_bytes()[:-40])
    notes.write_text("Meet at noon\n" * 50)
    causes = {
        newer: "newer release",
        cut: "truncated",
        notes: "not a",
        tmp_path / "absent.rvmap": "no such file",
    }
    for path, cause in causes.items():
        assert cause in refusal("locate", "cafe", "--map", path)
        assert cause in refusal("map", "info", path)


def test_info_says_what_a_map_holds(built):
    info = run("map", "info", built, "--format", "json").json
    assert (info["source"], info["counts"]["places"], info["counts"]["blocks"]) == ("town.osm.pbf", 3, 6)
    text = run("map", "info", built).out
    assert re.search(r"^  blocks +6$", text, re.MULTILINE)
    assert "OpenStreetMap contributors" in text


def test_build_keeps_what_is_in_the_box_and_adds_local_places(town, tmp_path):
    lat, lon = town.at("s")
    (tmp_path / "ours.csv").write_text(f"name,lat,lon\nGate Numbat,{lat},{lon}\n")
    box = f"{lon - 0.001},{lat - 0.003},{lon + 0.001},{lat + 0.001}"
    path = tmp_path / "west.rvmap"
    assert (
        run("map", "build", town.path, "-o", path, "--bbox", box, "--places", tmp_path / "ours.csv").status
        == 0
    )
    assert run("locate", "Gate Numbat", "--map", path).out.startswith("Located: Gate Numbat")
    assert "Located" not in run("locate", "Zanzibar", "--map", path).out


def test_a_failed_build_leaves_the_old_map(town, built, tmp_path):
    path = tmp_path / "kept.rvmap"
    path.write_bytes(built.read_bytes())
    assert "not a box" in refusal("map", "build", town.path, "-o", path, "--bbox", "1,2,3")
    assert "bounding box" in refusal("map", "build", town.path, "-o", path, "--bbox", "-2,-2,-1,-1")
    assert path.read_bytes() == built.read_bytes()


def test_the_demo_shows_answers_with_evidence_and_credits_the_map():
    result = run("demo")
    assert (result.status, result.err) == (0, "")
    assert "Located: Kluuvin Apteekki" in result.out
    assert '+ "Stockmann"' in result.out
    assert "Not found" not in result.out
    assert "© OpenStreetMap contributors, ODbL" in result.out
