from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import osmium
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.geo import Point, as_xy
from rendezvous.index.extents import Outline
from rendezvous.index.named_areas import NamedAreas
from rendezvous.locator import DEMO_MAP
from rendezvous.maps.area import MapArea
from rendezvous.maps.build import build_map
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.words import fold

OPEN_SEA, CHICAGO_LOOP = (-45.0, -120.0), (41.886, -87.64)
# W and E are bare spots. The two ends of the town are a kilometre apart.
STREET = """
+-----------------------+---------------------------------------------+-----------------------+
| a a a a a a a a a a a |                                             | b b b b b b b b b b b |
| a a a x W x a n a x a |                                             | b b b b E b b m b b b |
| a a a a a a a a a a a |                                             | b b b b b b b b b b b |
+-----------------------+---------------------------------------------+-----------------------+
""".replace("\n|", "\n|                       |" + " " * 45 + "|                       |\n|")


class Lookup:
    def __init__(self, path):
        self.area = MapArea.from_map(MapFile(path))
        self.areas = NamedAreas(self.area)

    def find(self, text):
        is_code = any(char.isdigit() for char in text)
        return (self.areas.postcode if is_code else self.areas.named)(fold(text))

    def holds(self, text, *points):
        positions = np.array([self.area.plane.position(Point(*point)) for point in points])
        return [round(share, 1) for share in self.find(text).holds(positions).tolist()]

    def at(self, point):
        return self.areas.at(self.area.plane.position(Point(*point)))


def built(source, folder):
    build_map(source, folder / "map.rvmap")
    return Lookup(folder / "map.rvmap")


def house(**address):
    return {"addr:housenumber": "1", "addr:street": "Elm Street"} | {
        f"addr:{k}": v for k, v in address.items()
    }


def drawn(folder, places, origin=OPEN_SEA, drawing=STREET):
    town = draw_town(folder / "town.osm", drawing, places, origin=origin)
    return built(town.path, folder), town.at("W"), town.at("E")


@pytest.fixture(scope="module")
def two_towns(tmp_path_factory):
    places = {
        "a": house(city="Ashwick", postcode="50110", state="Upland"),
        "b": house(city="Boston", postcode="61220-1234", state="Upland"),
        "x": house(city="Chicago", postcode="60601", state="CA", suburb="Brooklyn"),
    }
    return drawn(tmp_path_factory.mktemp("towns"), places)


def test_the_tags_of_addresses_part_two_towns(two_towns):
    lookup, west, east = two_towns
    assert lookup.holds("Ashwick", west, east) == lookup.holds("50110", west, east) == [1, 0]
    assert lookup.holds("61220", west, east) == lookup.holds("61220-9999", west, east) == [0, 1]
    assert lookup.holds("Upland", west, east) == [1, 1]
    assert lookup.at(east) == ("Boston", "61220-1234")


def test_the_maps_own_town_beats_a_famous_one(two_towns):
    lookup, west, east = two_towns
    boston = lookup.find("Boston")
    assert (boston.presence, boston.is_mapped, boston.population) == ("here", True, 0)
    assert lookup.holds("Boston", west, east) == [0, 1]
    assert abs(boston.centre - lookup.area.plane.position(east)) < boston.radius_m < 300


@pytest.mark.parametrize("text", ["Chicago", "Brooklyn", "California", "94102"])
def test_a_few_mistaken_tags_bring_no_area_onto_the_map(two_towns, text):
    lookup, west, _ = two_towns
    assert lookup.find(text).presence == "elsewhere"
    assert lookup.holds(text, west) == [0]


def test_a_code_that_the_map_lacks_is_among_those_that_begin_alike(two_towns):
    lookup, west, east = two_towns
    assert lookup.holds("50199", west, east) == [1, 0]
    assert lookup.find("50199").centre is None


def test_a_code_like_all_the_others_rules_nothing_out(tmp_path):
    places = {"a": house(postcode="50110"), "b": house(postcode="50120"), "n": house(postcode="50130")}
    lookup, west, east = drawn(tmp_path, places)
    for code in ("50130", "50140"):
        assert lookup.find(code).presence == "unknown"
        assert lookup.holds(code, west, east) == [1, 1]


@pytest.mark.parametrize("place", ["village", "neighbourhood"])
def test_place_nodes_share_the_map_between_them(tmp_path, place):
    places = {"n": {"place": place, "name": "Norton"}, "m": {"place": place, "name": "Milton"}}
    lookup, west, east = drawn(tmp_path, places)
    near, far = lookup.holds("Norton", west, east)
    assert near == 1
    # People are looser about a district.
    assert far == 0 if place == "village" else 0 < far < 1
    assert lookup.at(west) == (None, None)


def test_a_boundary_beats_a_nearer_node(tmp_path):
    town = draw_town(tmp_path / "town.osm", STREET, {"m": {"place": "village", "name": "Milton"}})
    ids, corners = count(1000), [(-9, -9), (-9, 60), (19, 60), (19, -9)]
    with osmium.SimpleWriter(str(tmp_path / "all.osm")) as writer:
        for node in osmium.FileProcessor(town.path, osmium.osm.NODE):
            writer.add(node)
        for corner in corners:
            writer.add_node(osmium.osm.mutable.Node(id=next(ids), location=town.point(*corner)[::-1]))
        for way in osmium.FileProcessor(town.path, osmium.osm.WAY):
            writer.add(way)
        tags = {"boundary": "administrative", "admin_level": "8", "place": "town", "name": "Norton"}
        ring = [1000, 1001, 1002, 1003, 1000]
        writer.add_way(osmium.osm.mutable.Way(id=1000, nodes=ring, tags=tags | {"name:fr": "Nortonne"}))
    lookup = built(tmp_path / "all.osm", tmp_path)
    inside, just_outside, outside = town.point(4, 58), town.point(4, 70), town.point(4, 94)
    assert lookup.holds("Nortonne", inside, just_outside, outside) == [1, 0.6, 0]
    assert [lookup.at(point)[0] for point in (inside, just_outside)] == ["Norton", None]


@pytest.fixture(scope="module")
def bare_chicago(tmp_path_factory):
    return drawn(tmp_path_factory.mktemp("bare"), {"a": {"amenity": "cafe"}}, CHICAGO_LOOP)


@pytest.mark.parametrize("text", ["Chicago", "Illinois", "IL", "USA", "U.S.A.", "United States"])
def test_the_world_list_says_where_a_bare_map_is(bare_chicago, text):
    lookup, west, east = bare_chicago
    assert (lookup.find(text).presence, lookup.find(text).is_mapped) == ("here", False)
    assert lookup.holds(text, west, east) == [1, 1]
    assert lookup.at(west) == (None, None)


@pytest.mark.parametrize(
    ("text", "label", "kind"),
    [
        ("Evanston", "Evanston", "town"),
        ("NYC", "New York City", "town"),
        ("Roma", "Rome", "town"),
        ("Helsingfors", "Helsinki", "town"),
        ("São Bernardo do Campo", "São Bernardo do Campo", "town"),
        ("Ft Worth", "Fort Worth", "town"),
        ("NJ", "New Jersey", "state"),
        ("CA", "California", "state"),
        ("Italia", "Italy", "country"),
    ],
)
def test_the_world_list_knows_what_is_elsewhere(bare_chicago, text, label, kind):
    found = bare_chicago[0].find(text)
    assert (found.label, found.kind, found.presence, found.centre) == (label, kind, "elsewhere", None)
    assert found.population > 50_000


@pytest.mark.parametrize("text", ["", "the pharmacy", "LAX", "HEL", "Big Apple", "to", "Downtown", "West"])
def test_other_words_name_no_area(bare_chicago, text):
    assert bare_chicago[0].areas.named(fold(text)) is None


def test_a_map_without_postcodes_cannot_tell(bare_chicago):
    assert bare_chicago[0].find("94102").presence == "unknown"


def test_a_few_tags_do_not_shrink_a_borough_whose_addresses_give_the_city(tmp_path):
    places = {"a": house(city="New York"), "b": house(city="New York"), "x": house(city="Manhattan")}
    lookup, west, east = drawn(tmp_path, places, (40.75, -73.995))
    for text in ("Manhattan", "New York", "NYC", "NY"):
        assert lookup.holds(text, west, east) == [1, 1]
    assert {lookup.find(text).presence for text in ("Brooklyn", "Queens", "Newark")} == {"elsewhere"}


def test_a_state_that_is_one_town_is_no_wider_than_the_town(tmp_path):
    lookup, west, east = drawn(tmp_path, {"a": house(city="Vaduz"), "b": house(city="Milton")}, (47.14, 9.52))
    assert lookup.holds("Vaduz", west, east) == [1, 0]


@pytest.mark.parametrize("origin", [OPEN_SEA, (-16.8, 179.995), (78.2, 15.6), (0.0, 0.0)])
def test_any_text_on_a_town_anywhere_gives_likelihoods(tmp_path, origin):
    lookup, _, _ = drawn(tmp_path, {"a": house(city="Suva", postcode="1", country="?")}, origin)
    positions = np.array([0, 500j, 1e7])

    @given(st.text(max_size=12) | st.sampled_from(["Fiji", "Suva", "NJ", "Paris", "1", "Norway"]))
    def check(text):
        for found in filter(None, (lookup.areas.named(fold(text)), lookup.areas.postcode(fold(text)))):
            holds = found.holds(positions)
            assert holds.shape == (3,)
            assert ((holds >= 0) & (holds <= 1)).all()
            assert found.presence != "unknown" or (holds == 1).all()

    check()


@given(st.integers(0, 10_000))
def test_an_outline_holds_what_its_polygon_contains(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, random.integers(8, 60), endpoint=False)
    shell = random.uniform(400, 1000, len(angles)) * np.exp(1j * angles)
    rings = [np.append(shell, shell[0]), np.array([0, 200, 200 + 200j, 200j, 0])]
    polygon, outline = shapely.Polygon(as_xy(rings[0]), [as_xy(rings[1])]), Outline(rings, 100)
    positions = random.uniform(-1200, 1200, 200) + 1j * random.uniform(-1200, 1200, 200)
    away_m = shapely.distance(polygon, shapely.points(as_xy(positions)))
    assert [outline.contains(position) for position in positions.tolist()] == (away_m == 0).tolist()
    assert (outline(positions) == 1).tolist() == (away_m == 0).tolist()
    assert outline(positions) == pytest.approx(np.exp(-0.5 * (away_m / 100) ** 2), abs=0.04)


def test_helsinki_by_its_names_and_from_several_threads():
    lookup, centre = Lookup(DEMO_MAP), (60.169, 24.943)
    texts = ["Helsinki", "Helsingfors", "Finland", "Suomi", "00100", "FI-00100"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: lookup.holds(text, centre), texts)) == [[1]] * len(texts)
    assert lookup.at(centre) == ("Helsinki", "00100")
    assert {lookup.find(text).presence for text in ("Espoo", "Sweden", "33100")} == {"elsewhere"}
    # In "Milano MI" it is a province.
    assert lookup.find("MI") is None


def test_two_villages(shared, tmp_path):
    lookup = built(shared / "cases" / "towns" / "two_villages.osm", tmp_path)
    for text in ("Brockley", "ZZ4 7CD", "zz47cd", "ZZ4"):
        assert lookup.holds(text, (52.2019, -1.4508), (52.2019, -1.4985)) == [1, 0]
