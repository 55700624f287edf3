"""The paper's map graph: its links, its walks and its GraphML."""

from itertools import combinations, pairwise

import networkx as nx
import pytest
from commands import refusal, run
from hypothesis import given
from hypothesis import strategies as st
from towns import draw_town

from rendezvous.geo import Point, distance_m
from rendezvous.maps.cache import open_map
from rendezvous.maps.prominence import prominence_rank
from rendezvous.research.graph.graph import MapGraph

# A column is 15 m and a row is 30 m. The lane at the right joins no other street.
DRAWING = """
    +---------------+---------------+
    |       s       | k             |
    |       m       |           b   |    +--+
    |       g       |  a            |
    +---------------+---------------+     i
    |               |  c   d        |
    +---------------+---------------+
"""
ODD_NAME = 'Smith & <Sons> "Café"\x01'
PLACES = {
    "m": {"shop": "mall", "name": "Mall"},
    "k": {"shop": "kiosk", "name": "Kiosk"},
    "b": {"amenity": "bank", "name": ODD_NAME, "wikidata": "Q1"},
    "c": {"amenity": "cafe", "name": "Cafe"},
    "d": {"amenity": "bench"},
    "i": {"amenity": "toilets", "name": "Island"},
    "a": {"addr:housenumber": "7"},
}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    rows = ["Elm Street", "Lost Lane", "Oak Street", "Pine Street"]
    return draw_town(tmp_path_factory.mktemp("town") / "town.osm.pbf", DRAWING, PLACES, rows=rows)


@pytest.fixture(scope="module")
def graph(town):
    return MapGraph(open_map(town.path))


@pytest.fixture(scope="module")
def exported(town):
    path = town.path.with_name("town.graphml")
    assert run("map", "graph", town.path, "-o", path).status == 0
    return nx.read_graphml(path)


def graph_of(path, drawing, **options):
    town = draw_town(path / "town.osm.pbf", drawing, **options)
    return town, MapGraph(open_map(town.path))


def landmarks(exported):
    return {node: data for node, data in exported.nodes(data=True) if data["kind"] == "landmark"}


def links_m(exported, name):
    """The length of each of a landmark's links, by the street that it leads to."""
    (node,) = (node for node, data in landmarks(exported).items() if data.get("name") == name)
    return {
        next(edge["name"] for edge in exported[foot].values() if edge["kind"] == "street"): link["length_m"]
        for foot, link in exported[node].items()
    }


def test_a_landmark_is_projected_onto_its_four_nearest_streets(exported):
    expected = {"Elm Street": 60, "Oak Street": 60, "Adams Avenue": 120, "Baker Avenue": 120}
    assert links_m(exported, "Mall") == pytest.approx(expected, abs=0.5)


def test_no_link_crosses_a_street_or_leads_to_a_stray_one(exported):
    # Pine Street is among the kiosk's nearest four, but lies behind Oak Street.
    assert set(links_m(exported, "Kiosk")) == {"Elm Street", "Oak Street", "Baker Avenue"}
    assert "Lost Lane" not in links_m(exported, "Island")
    assert links_m(exported, "Island")["Clark Avenue"] == pytest.approx(90, abs=0.5)


def test_graphml_holds_the_landmarks_the_streets_and_the_credit(town, exported):
    (bank,) = (data for data in landmarks(exported).values() if data["category"] == "amenity=bank")
    assert (bank["name"], bank["prominence"]) == ('Smith & <Sons> "Café" ', 5)
    assert distance_m((bank["lat"], bank["lon"]), town.at("b")) < 0.1
    assert len(landmarks(exported)) == 6, "a bare address is no landmark"
    streets_m = sum(data["length_m"] for *_, data in exported.edges(data=True) if data["kind"] == "street")
    assert streets_m == pytest.approx(3 * 480 + 3 * 180 + 45, abs=1)
    assert exported.graph["format_version"] == 1
    assert "OpenStreetMap" in exported.graph["attribution"]


def test_a_walk_goes_round_the_block_and_not_through_the_mall(town, graph):
    north, south = town.point(0, 12), town.point(4, 12)
    walk = graph.walk(north, south)
    assert walk.length_m == pytest.approx(120 + 120 + 120, abs=1)
    assert (walk.points[0], walk.points[-1]) == (north, south)


def test_a_walk_along_one_street_does_not_go_to_the_corner_and_back(town, graph):
    assert graph.walk(town.at("c"), town.at("d")).length_m == pytest.approx(30 + 60 + 30, abs=1)
    assert graph.walk(town.at("c"), town.at("c")).length_m == 0


def test_walks_are_networkxs_shortest_paths_that_pass_no_other_landmark(graph, exported):
    places = landmarks(exported)
    for ends in combinations(places, 2):
        view = nx.restricted_view(exported, set(places) - set(ends), [])
        walk = graph.walk(*(Point(places[end]["lat"], places[end]["lon"]) for end in ends))
        assert walk.length_m == pytest.approx(nx.shortest_path_length(view, *ends, "length_m"), abs=0.1)


cells = st.tuples(st.floats(-2, 8), st.floats(0, 44))


@given(cells, cells)
def test_a_walk_is_as_long_as_its_points_say_and_the_same_either_way(town, graph, one, other):
    start, goal = town.point(*one), town.point(*other)
    walk = graph.walk(start, goal)
    assert walk.length_m == pytest.approx(sum(distance_m(*step) for step in pairwise(walk.points)), abs=0.5)
    assert walk.length_m == pytest.approx(graph.walk(goal, start).length_m, abs=0.01)


def test_there_is_no_walk_from_far_away(town, graph):
    assert graph.walk(town.point(40, 0), town.at("m")) is None


def test_a_long_detour_is_found_and_a_motorway_is_not_taken(tmp_path):
    side = "-" * 70
    drawing = f"+{side}+\n" + f"|{' ' * 70}|\n" * 5 + f"+{side}+"
    town, graph = graph_of(tmp_path, drawing, columns=[{"highway": "motorway"}, "Far Avenue"])
    walk = graph.walk(town.point(0, 0), town.point(6, 0))
    assert walk.length_m == pytest.approx(2 * 71 * 15 + 180, abs=3)


def test_there_is_no_walk_between_streets_that_do_not_meet(tmp_path):
    street = f"+{'-' * 70}+\n"
    town, graph = graph_of(tmp_path, street + ".\n" * 8 + street)
    assert graph.walk(town.point(0, 5), town.point(9, 5)) is None


def test_a_walk_crosses_the_antimeridian(tmp_path):
    town, graph = graph_of(tmp_path, f"+{'-' * 9}+{'-' * 9}+", origin=(-16.8, 179.999))
    assert graph.walk(town.point(0, 0), town.point(0, 20)).length_m == pytest.approx(300, abs=1)


def test_a_map_with_no_streets_has_no_walks(tmp_path):
    town, graph = graph_of(tmp_path, "c   d", places=PLACES)
    assert graph.walk(town.at("c"), town.at("d")) is None
    assert len(graph.landmark_links.source) == 0


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("town.rvmap", [], "ends in .graphml"),
        ("absent/town.graphml", [], "cannot write"),
        ("town.graphml", ["--bbox", "1,1,1.1,1.1"], "no streets to walk on inside"),
        ("town.graphml", ["--bbox", "5,45,15,50"], "at most 200"),
    ],
)
def test_a_bad_export_is_refused_and_writes_nothing(town, tmp_path, name, options, cause):
    assert cause in refusal("map", "graph", town.path, "-o", tmp_path / name, *options)
    assert list(tmp_path.iterdir()) == []


def test_prominence_follows_the_papers_order():
    keys = ["wikipedia", "wikidata", "brand", "tourism", "amenity", "shop", "name"]
    assert [prominence_rank(dict.fromkeys(keys[first:], "x")) for first in range(7)] == [6, 5, 4, 3, 2, 1, 0]
    assert prominence_rank({"tourism": "no"}) == 0
