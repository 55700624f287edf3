"""What the importer keeps, works out and leaves out."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import SubElement

import pytest
from commands import run
from hypothesis import given
from hypothesis import strategies as st
from osm_files import OsmFile, square
from small_maps import CAFE, intersections

from rendezvous.errors import MapError
from rendezvous.geo import Bounds, distance_m
from rendezvous.index.windows import is_city
from rendezvous.maps.address_tags import house_numbers, numbers_between
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tile_index import PLACE

RELEASED = Path(__file__).parent / "data" / "town-v1.rvmap"
ON_ELM = {"addr:housenumber": "4", "addr:street": "Elm Street"}


@pytest.fixture
def osm(tmp_path):
    osm = OsmFile(tmp_path / "town.osm")
    osm.elm = osm.street("Elm Street", 0, 200, 240, 400)
    return osm


def names(area):
    return {name for _, name, _ in area.names} - {"elm street"}


def house(number, street=None):
    return {"addr:housenumber": number} | ({"addr:street": street} if street else {})


@pytest.mark.parametrize(
    ("tags", "kinds", "is_named"),
    [
        ({"amenity": "fuel", "disused": "yes"}, [], False),
        ({"amenity": "fuel", "abandoned": "yes", "wikidata": "Q1"}, [], False),
        ({"disused:amenity": "pharmacy", "building": "yes"}, [], False),
        ({"was:shop": "books", **ON_ELM}, ["addr=housenumber"], False),
        ({"disused:amenity": "school", "building": "school", **ON_ELM}, ["building=yes"], False),
        ({"building": "church", "demolished": "yes", "wikidata": "Q1", **ON_ELM}, [], False),
        ({"demolished:building": "yes", "wikidata": "Q1"}, [], False),
        ({"highway": "proposed"}, [], False),
        ({"railway": "abandoned"}, [], False),
        ({"shop": "vacant", "old_name": "Zenith"}, ["shop=vacant"], False),
        ({"disused:amenity": "bank", **CAFE}, ["amenity=cafe"], True),
        ({"man_made": "lighthouse", "disused": "yes"}, ["man_made=lighthouse"], True),
        ({"disused:amenity": "place_of_worship", "building": "church"}, ["building=church"], True),
        ({"historic": "ruins", "amenity": "prison", "abandoned": "yes"}, ["historic=ruins"], True),
        ({"disused:amenity": "theatre", "building": "yes", "wikidata": "Q1"}, ["building=yes"], True),
        ({"disused": "no", "opening_hours": "closed", **CAFE}, ["amenity=cafe"], True),
        ({"access": "private", **CAFE}, ["access=private", "amenity=cafe"], True),
        ({"access": "no", "foot": "yes", **CAFE}, ["amenity=cafe"], True),
    ],
)
def test_only_what_stands_is_a_place(osm, tags, kinds, is_named):
    osm.node(50 + 20j, tags | {"name": "Zenith"})
    area = osm.build()
    assert (sorted(area.kinds), names(area)) == (kinds, {"zenith"} if is_named else set())
    assert len(osm.map.places()) == osm.map.info.counts["places"] == bool(kinds)


def test_a_road_that_is_gone_is_no_street_and_a_path_on_an_old_railway_is(osm):
    osm.way(square(0, 100), {"highway": "proposed", "name": "Ghost Loop"})
    osm.way([200, 200 + 99j], {"highway": "primary", "abandoned": "yes", "bridge": "yes", "name": "Old Road"})
    osm.way([400, 400 + 99j], {"highway": "cycleway", "railway": "abandoned", "name": "Rail Trail"})
    area = osm.build()
    assert (names(area), area.kinds) == ({"rail trail"}, {})


def test_what_a_released_map_stored_and_is_gone_vanishes(tmp_path):
    path = shutil.copyfile(RELEASED, tmp_path / "old.rvmap")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("UPDATE places SET tags = json_set(tags, '$.disused', 'yes')")
    map_file = MapFile(path)
    assert [place.label for place in map_file.places()] == ["3 Elm Street"]
    assert {"amenity=cafe", "leisure=park"}.isdisjoint(MapArea.from_map(map_file).kinds)
    assert map_file.tiles_with(["orsted", "mill"], most=9) == set()


def test_map_info_says_what_a_rebuild_would_add(osm):
    osm.build()
    old, new = (run("map", "info", path).out for path in (RELEASED, osm.map.path))
    for words in ("would add: town and postcode boundaries", "upgrade"):
        assert (words in " ".join(old.split()), words in " ".join(new.split())) == (True, False)
    assert json.loads(run("map", "info", RELEASED, "--format", "json").out)["lacks"]


def test_things_named_only_in_another_key_are_kept(osm):
    osm.way(square(20 + 20j, 20), {"building": "yes", "name:ja": "Hasu"})
    osm.way([0, 99j], {"highway": "residential", "name:ja": "Matsu", "name:en": "Pine Road"})
    osm.way(
        [400, 400 + 99j], {"highway": "residential", "name:left": "Border Lane", "name:right": "Grenzweg"}
    )
    assert names(osm.build()) == {"hasu", "matsu", "pine road", "border lane", "grenzweg"}
    assert intersections(osm.map) == [("Border Lane", "Elm Street"), ("Elm Street", "Pine Road")]


@pytest.mark.parametrize("is_relation", [False, True])
def test_a_square_is_a_place_and_a_street_with_corners_and_addresses(osm, is_relation):
    tags, ring = {"highway": "pedestrian", "name": "Market Square"}, square(200, 40)
    if is_relation:
        osm.relation(tags | {"type": "multipolygon"}, outer=[osm.way(ring)])
    else:
        osm.way(ring, tags | {"area": "yes"})
    osm.node(220 + 50j, house("3", "Market Square"))
    area = osm.build()
    assert len(area.kinds["highway=pedestrian"]) == 1
    assert intersections(osm.map) == [("Elm Street", "Market Square")]
    assert area.street_labels[area.sites["address_street"][area.addresses[0].row]] == "Market Square"


def test_the_pavement_of_a_street_adds_no_corner(osm):
    osm.street("Oak Street", 50 + 90j, 50 + 200j)
    osm.way(square(50 + 10j, 80), {"highway": "pedestrian", "area": "yes", "name": "Elm Street"})
    osm.build()
    assert intersections(osm.map) == []


@pytest.mark.parametrize("bounds", [None, Bounds(11.0, 48.0, 11.01, 48.02)])
def test_boundaries_that_hold_the_whole_map_are_kept_and_are_no_sites(osm, bounds):
    def boundary(tags, corner, side_m, **members):
        tags = {"type": "boundary", "boundary": "administrative"} | tags
        osm.relation(tags, outer=[osm.way(square(corner, side_m))], **members)

    boundary({"admin_level": "2", "name": "Ruritania"}, -300_000 - 300_000j, 600_000)
    boundary({"admin_level": "8", "name": "Ash"}, -1000 - 1000j, 9000, inner=[osm.way(square(300 + 50j, 99))])
    boundary({"admin_level": "8", "name": "Farton"}, 50_000, 5000)
    boundary({"admin_level": "10", "name": "Kreuz", "alt_name": "Cross"}, 10j, 100)
    boundary({"boundary": "postal_code", "postal_code": "8010", "name": "8010 Ash"}, -500 - 500j, 2000)
    boundary({"boundary": "national_park", "name": "High Fells"}, -9000 - 9000j, 40_000)
    osm.node(30 + 30j, {"place": "state", "name": "Upper Ruritania"})
    area = osm.build(bounds=bounds)
    found = {boundary.names: boundary for boundary in area.boundaries}
    assert {names: boundary.kind for names, boundary in found.items()} == {
        ("Ruritania",): "country",
        ("Upper Ruritania",): "state",
        ("Ash",): "town",
        ("Kreuz", "Cross"): "district",
        ("High Fells",): "district",
        ("8010",): "postcode",
    }
    assert [found["Ash",].contains(osm.in_area(at)) for at in (0, 350 + 99j, -1100)] == [True, False, False]
    assert found["Ruritania",].contains(0)
    assert not (area.sites["kind"] == PLACE).any()
    assert distance_m(*osm.map.areas_named("cross"), osm.plane.point(50 + 60j)) < 1
    assert osm.map.covers(*osm.map.areas_named("ash"))
    assert osm.map.areas_named("farton") == []


def test_a_town_is_centred_on_its_node(osm):
    osm.way(square(-1000 - 1000j, 5000), {"boundary": "administrative", "admin_level": "8", "name": "Ash"})
    osm.node(100 + 20j, {"place": "village", "name": "Ash"})
    assert [abs(found.centre - osm.in_area(100 + 20j)) < 1 for found in osm.build().boundaries] == [
        True,
        True,
    ]
    assert len(osm.map.areas_named("ash")) == 1


def test_a_small_reserve_that_is_only_a_boundary_is_a_place(osm):
    tags = {"boundary": "protected_area", "name": "Heron Preserve"}
    ring = square(20j, 300)
    osm.relation(tags | {"type": "boundary"}, outer=[osm.way(ring[:3], tags), osm.way(ring[2:])])
    assert names(osm.build()) == {"heron preserve"}
    assert [place.geometry.geom_type for place in osm.map.places()] == ["MultiPolygon"]


def test_a_great_lake_keeps_the_shore_beside_the_town(osm):
    shore = osm.way(square(-100_000 + 100j, 200_000))
    osm.relation({"type": "multipolygon", "natural": "water", "name": "Great Lake"}, outer=[shore])
    area = osm.build()
    edges = area.edge_at[area.edges_of(area.kinds["natural=water"])]
    assert names(area) == {"great lake"}
    assert abs(edges - osm.in_area(200 + 100j)).min() < 25
    assert abs(edges).max() < 4000
    assert is_city(osm.map)


@pytest.mark.parametrize(
    ("first", "last", "scheme", "numbers"),
    [
        ("2", "10", "even", "4 6 8"),
        ("9", "1", "odd", "3 5 7"),
        ("2", "7", "odd", "3 5"),
        ("8", "11", "all", "9 10"),
        ("100", "112", "4", "104 108"),
        ("37-06", "37-12", "even", "37-08 37-10"),
        ("7", "7C", "alphabetic", "7A 7B"),
        ("37-06", "38-12", "even", ""),
        ("2", "2", "even", ""),
        ("2", "999999998", "even", ""),
        ("2", "ten", "even", ""),
        ("2", "10", "yes", ""),
    ],
)
def test_the_numbers_between_two(first, last, scheme, numbers):
    assert [number for number, _ in numbers_between(first, last, scheme)] == numbers.split()


@given(
    st.text("0189aZ -²", max_size=5),
    st.text("0189aZ -²", max_size=5),
    st.sampled_from(["odd", "all", "alphabetic", "0"]),
)
def test_interpolated_numbers_lie_between_the_ends_whichever_way_the_line_runs(first, last, scheme):
    shares, back = (
        [share for _, share in numbers_between(*ends, scheme)] for ends in ((first, last), (last, first))
    )
    assert all(0 < share < 1 for share in shares)
    assert shares == pytest.approx([1 - share for share in back])


def test_a_range_on_one_house_is_spelt_out_only_if_it_is_tagged_as_one():
    assert house_numbers(house("40-44") | {"addr:interpolation": "even"}) == ["40-44", "40", "42", "44"]
    assert house_numbers(house("40-44")) == ["40-44"]


def test_an_interpolation_line_gives_houses_along_it(osm):
    osm.node(20j, house("2", "Elm Street") | {"addr:postcode": "8010"})
    osm.node(100 + 120j, house("10", "Elm Street"))
    osm.node(100 + 220j, house("14"))
    osm.node(45 + 10j, ON_ELM)
    osm.way([20j, 100 + 20j, 100 + 120j, 100 + 220j], {"addr:interpolation": "even"})
    area = osm.build()
    made = area.kinds["addr=interpolated"]
    found = {address[1:3]: osm.position(address.row) for address in area.addresses if address.row in made}
    expected = {"6": 100 + 20j, "8": 100 + 70j, "12": 100 + 170j}
    assert found == pytest.approx({(number, "elm street"): at for number, at in expected.items()}, abs=0.5)
    assert len(area.localities["postcode", "8010"]) == 3


def test_a_long_run_of_numbers_is_thinned_and_takes_the_street_of_its_line(osm):
    osm.node(20j, house("1")), osm.node(400 + 20j, house("4001"))
    osm.way([20j, 400 + 20j], {"addr:interpolation": "odd", "addr:street": "Oak Street"})
    addresses = osm.build().addresses
    assert 40 < len(addresses) < 60
    for row, number, street, _ in addresses:
        assert (osm.position(row), street) == (
            pytest.approx((int(number) - 1) / 10 + 20j, abs=0.5),
            "oak street",
        )


@pytest.mark.parametrize("tags", [{"name": "Oak Street"}, {}])
def test_a_street_relation_gives_its_houses_their_street(osm, tags):
    houses = [
        osm.node(50 + 10j, house("1")),
        osm.way(square(80 + 10j, 10), house("2") | {"building": "yes", "addr:place": "Ash"}),
        osm.relation(house("3") | {"type": "multipolygon"}, outer=[osm.way(square(120 + 10j, 10))]),
        osm.node(150 + 10j, ON_ELM),
    ]
    osm.relation(
        tags | {"type": "associatedStreet"}, house=houses, street=[osm.street("Oak Street", 99j, 300j)]
    )
    found = {address[1:] for address in osm.build().addresses}
    assert found == {*((number, "oak street", False) for number in "123"), ("4", "elm street", False)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_what_an_editor_has_deleted_is_left_out(osm, encoding):
    osm.node(20j, CAFE | {"name": "Gone"}).set("action", "delete")
    osm.street("Lost Lane", 0, -99j).set("action", "delete")
    osm.node(40j, CAFE | {"name": "Café"}).set("action", "modify")
    source = osm.path.with_suffix(".osm.gz")
    source.write_bytes(gzip.compress(osm.save(encoding).read_bytes()))
    build_map(source, osm.path.with_suffix(".rvmap"))
    assert names(MapArea.from_map(MapFile(osm.path.with_suffix(".rvmap")))) == {"cafe"}


@pytest.mark.parametrize("has_refs", [True, False])
def test_an_overpass_file_with_inline_geometry_builds_whole(osm, has_refs):
    osm.street("Oak Street", 200, 200 + 99j)
    ring = square(20 + 20j, 50)
    halves = [osm.way(ring[:3]), osm.way(ring[2:])]
    osm.relation({"type": "multipolygon", "leisure": "park", "name": "Mill Park"}, outer=halves)
    whole = osm.build().names, osm.map.info.counts, [place.geometry for place in osm.map.places()]

    by_id = {element.get("id"): element for element in osm.root}
    for point in list(osm.root.iter("nd")):
        node = by_id[point.get("ref")]
        point.attrib = {"lat": node.get("lat"), "lon": node.get("lon")} | (point.attrib if has_refs else {})
    for member in list(osm.root.iter("member")):
        for point in by_id[member.get("ref")]:
            SubElement(member, "nd", lat=point.get("lat"), lon=point.get("lon"))
    osm.root[:] = [element for element in osm.root if element.find("tag") is not None]
    for element in osm.root:
        SubElement(element, "bounds", minlat="48", minlon="11", maxlat="49", maxlon="12")
    assert (osm.build().names, osm.map.info.counts, [place.geometry for place in osm.map.places()]) == whole


def test_a_saved_reply_that_timed_out_is_refused(osm):
    SubElement(osm.root, "remark").text = ' runtime error: Query timed out in "print"\n after 26 seconds. '
    with pytest.raises(MapError, match=r"town\.osm is incomplete.*timed out.* after 26 seconds"):
        osm.build()
    assert not osm.path.with_suffix(".rvmap").exists()
