"""`rendezvous map add`: a team's own names, put into a built map."""

from dataclasses import replace

import pytest
from commands import refusal, run
from servers import DRAWING, PLACES
from towns import draw_town

from rendezvous import Locator
from rendezvous.geo import distance_m
from rendezvous.maps.mapfile import MapFile


@pytest.fixture(scope="module")
def town(folder):
    return draw_town(folder / "town.osm", DRAWING, PLACES | {"d": {"amenity": "bar", "name": "The Yard"}})


@pytest.fixture
def built(town, tmp_path):
    run("map", "build", town.path, "-o", tmp_path / "town.rvmap")
    return tmp_path / "town.rvmap"


def add(path, *rows, options=()):
    table = path.with_name("ours.csv")
    table.write_text("\n".join(["name,nicknames,lat,lon,osm_id", *rows]))
    status, _, err = run("map", "add", path, "--places", table, *options)
    assert status == 0, err
    return err


def spot(town, letter):
    return "{},{}".format(*town.at(letter))


def osm_id(path, name):
    return next(one.osm_id for one in [*MapFile(path).places(), *MapFile(path).ways()] if one.name == name)


def leads_to(path, text, point):
    answer = Locator.from_file(path).locate(text)
    return answer.status == "located" and distance_m((answer.lat, answer.lon), point) < 30


@pytest.mark.parametrize("name", ["the yard", "The Yard", "the library", "Brewmont"])
def test_a_teams_name_outranks_the_maps(town, built, name):
    add(built, f"Depot 9,{name},{spot(town, 's')},")
    assert leads_to(built, name, town.at("s"))
    assert leads_to(built, f"I am at {name}", town.at("s"))
    assert leads_to(built, "Quillon Library", town.at("l"))


@pytest.mark.parametrize("renames_a_street", [False, True])
def test_adding_gives_the_map_that_a_build_would(town, built, renames_a_street):
    rows = [
        f"Gate 4,,{spot(town, 's')},",
        "Far Mast,,48.1,11.1,",
        f",the Vault,,,{osm_id(built, 'Zentro Bank')}",
    ]
    add(built, *rows, *[f",the Strip,,,{osm_id(built, 'Oak Street')}"] * renames_a_street)
    whole = built.with_name("whole.rvmap")
    run("map", "build", town.path, "-o", whole, "--places", built.with_name("ours.csv"))
    ours, theirs = MapFile(built), MapFile(whole)
    assert (ours.info.counts, ours.tiles()) == (theirs.info.counts, theirs.tiles())
    assert ours.info.bounds == pytest.approx(theirs.info.bounds)
    for tile in ours.tiles():
        added, made = ours.tile_index(tile), theirs.tile_index(tile)
        assert replace(added, kinds=made.kinds).to_bytes() == made.to_bytes()
        assert added.kinds == made.kinds
    assert leads_to(built, "the Vault", town.at("b"))


def test_a_landmark_is_moved_by_adding_it_again_and_replace_removes_the_rest(town, built):
    bare = MapFile(built).places()
    add(built, f"Gate 4,,{spot(town, 's')},", f",the Vault,,,{osm_id(built, 'Zentro Bank')}")
    add(built, f"gate 4,,{spot(town, 'e')},")
    assert leads_to(built, "Gate 4", town.at("e")) and leads_to(built, "the Vault", town.at("b"))
    add(built, f"Mast,,{spot(town, 's')},", options=["--replace"])
    assert [place for place in MapFile(built).places() if place.name != "Mast"] == bare


def test_an_id_that_has_left_the_map_is_a_warning(town, built):
    assert "warning: left out way/999 ('Shed')" in add(
        built, "Shed,,,,way/999", f"Gate 4,,{spot(town, 's')},"
    )
    status, _, err = run("map", "build", town.path, "-o", built, "--places", built.with_name("ours.csv"))
    assert (status, "way/999" in err, leads_to(built, "Gate 4", town.at("s"))) == (0, True, True)


def test_a_bad_row_leaves_the_map_as_it_was(built):
    before = built.read_bytes()
    built.with_name("ours.csv").write_text("name,lat,lon\nGate,48,11\nMast,11,48")
    assert "swapped" in refusal("map", "add", built, "--places", built.with_name("ours.csv"))
    assert built.read_bytes() == before
