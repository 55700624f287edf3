"""Finding names by their beginnings, and places by nearness."""

import pytest
import suggestion_town
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.geo import Bounds, distance_m
from rendezvous.maps.cache import open_map
from rendezvous.suggest.directory import Directory
from rendezvous.suggest.entries import EntryFilter
from rendezvous.suggest.localities import country_code


@pytest.fixture(scope="module", params=[(48.0, 11.0), (-16.8, 179.996)], ids=["inland", "antimeridian"])
def town(request, tmp_path_factory):
    return suggestion_town.draw(tmp_path_factory.mktemp("town"), request.param)


@pytest.fixture(scope="module")
def directory(town):
    return Directory(open_map(town.path))


def names(directory, *arguments, **options):
    return [found.entry.name for found in directory.suggest(*arguments, **options)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("rockef", ["Rockefeller Center", "Rockefeller Gifts"]),
        ("ROCKE", ["Rockefeller Center", "Rockefeller Gifts", "Johnny Rockets"]),
        ("rockefeller ctr", ["Rockefeller Center"]),
        ("libr", ["Quillon Library"]),
        ("quillon-büch", ["Quillon Library"]),
        ("w 42", ["West 42nd Street"]),
        ("42nd st", ["West 42nd Street"]),
        ("oak str", ["Oak Street"]),
        ("7 w 42nd s", ["Quillon Library"]),
        ("West 42nd Street 1", ["1 West 42nd Street"]),
        ("ext", ["Exton"]),
        ("rocke ", []),
        ("ockef", []),
        ("?", []),
    ],
)
def test_what_a_text_begins(directory, typed, expected):
    assert names(directory, typed) == expected


def test_of_equals_the_nearest_comes_first_and_fame_beats_a_short_walk(directory, town):
    for letter in "cde":
        assert distance_m(directory.suggest("cafe brew", town.at(letter))[0].entry.point, town.at(letter)) < 1
    assert names(directory, "rockef", town.at("x"))[0] == "Rockefeller Center"


def test_a_filter_acts_before_the_limit(directory, town):
    assert names(directory, "rock", limit=1, wanted=EntryFilter(tags=("shop",))) == ["Rockefeller Gifts"]
    box = Bounds.around(town.at("j"), 20)
    assert names(directory, "rock", limit=1, wanted=EntryFilter(box)) == ["Johnny Rockets"]


def test_an_area_lies_in_none_of_a_smaller_kind(tmp_path):
    drawing = "+---------+\n| DDDDDDD |\n| DDDDDDD |\n| DDDcDDD |\n| DDDDDDD |\n+---------+"
    district = {"boundary": "administrative", "admin_level": "10", "name": "Old Town"}
    town = draw_town(
        tmp_path / "town.osm", drawing, {"D": district, "c": {"place": "country", "name": "Ruritania"}}
    )
    directory = Directory(open_map(town.path))
    assert directory.suggest("old t")[0].entry.address["district"] == "Old Town"
    assert "district" not in directory.suggest("rurit")[0].entry.address


@given(st.data())
def test_every_beginning_of_a_name_finds_it(directory, data):
    name = data.draw(
        st.sampled_from([tags["name"] for tags in suggestion_town.PLACES.values() if "name" in tags])
    )
    assert name in names(directory, name[: data.draw(st.integers(1, len(name)))], limit=20)


@given(st.integers(0, 8), st.integers(0, 60), st.integers(10, 900))
def test_the_nearest_are_all_that_lie_within_the_radius(directory, town, row, column, radius_m):
    point = town.point(row, column)
    found = directory.nearest(point, radius_m, limit=9, wanted=EntryFilter(tags=(":cafe",)))
    distances_m = [distance_m(point, town.at(letter)) for letter in "cde"]
    surely, perhaps = (sum(one <= radius_m + slack for one in distances_m) for slack in (-2, 2))
    assert surely <= len(found) <= perhaps
    assert [distance_m(point, one.point) for one in found] == pytest.approx(
        sorted(distances_m)[: len(found)], abs=1
    )


@pytest.mark.parametrize(
    ("name", "code"), [("UK", "gb"), ("United States", "us"), ("Finland", "fi"), ("Oz!", None)]
)
def test_a_country_has_its_iso_code(name, code):
    assert country_code(name) == code
