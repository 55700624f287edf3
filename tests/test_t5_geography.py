"""What T5 and T5+Graph are told of a map: the grid, the paths, and the graph of cells."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import Point as Spot
from shapely import box
from towns import draw_town

from rendezvous import InputError
from rendezvous.geo import Bounds, Plane, Point, distance_m
from rendezvous.maps.cache import open_map
from rendezvous.maps.records import MapPlace
from rendezvous.research.graph.graph import MapGraph

pytest.importorskip("s2geometry", reason="T5 needs the paper extra")

from s2geometry import S2CellId

from rendezvous.research.paper.t5.cell_graph import CellGraph
from rendezvous.research.paper.t5.grid import Grid, cell_at, centre_of, neighbours_of
from rendezvous.research.paper.t5.node2vec import Walks, embed
from rendezvous.research.paper.t5.paths import Paths
from rendezvous.research.paper.t5.quantising import Quantisers
from rendezvous.research.paper.t5.settings import Settings
from rendezvous.research.paper.t5.splitting import hold_out

# On two edges between S2's cube faces, and on the antimeridian.
SEAMS = [Point(45, 0), Point(10, 45), Point(-17, 180)]
centres = st.sampled_from(SEAMS) | st.builds(Point, st.floats(-70, 70), st.floats(-180, 180))


@settings(max_examples=30)
@given(centres, st.complex_numbers(max_magnitude=300))
def test_cells_that_touch_are_one_step_apart_and_lead_back_to_their_points(centre, offset):
    grid, point = Grid(Bounds.around(centre, 300), 16), Plane(centre).point(offset)
    x, y = grid.position(point)
    assert distance_m(grid.point((x, y)), point) < 130
    around = {grid.position(centre_of(cell)) for cell in neighbours_of(cell_at(point, 16))}
    assert around == {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}


@pytest.mark.parametrize("centre", [*SEAMS, Point(40.7, -74), Point(-34, 151), Point(60, 25)])
def test_x_runs_east_and_y_north_on_every_face(centre):
    grid, plane = Grid(Bounds.around(centre, 1000), 16), Plane(centre)
    west, east, south, north = (grid.position(plane.point(1000 * way)) for way in (-1, 1, -1j, 1j))
    assert east[0] - west[0] > 8
    assert north[1] - south[1] > 8
    assert grid.position(plane.point(2000)) is None


def test_a_map_too_large_for_the_tokens_is_refused():
    with pytest.raises(InputError, match="cut one city out"):
        Grid(Bounds(10, 48, 15, 48.001), 16)


def test_a_path_holds_the_most_prominent_landmarks_beside_the_walk_by_their_bearing(tmp_path):
    town = draw_town(
        tmp_path / "town.osm",
        """
        +-------------------------------+-----------+
          S    w    s     n       a     |     f
                                        |
                                        |
                   x                    |  b
                                        |
                                        |
                                        |G
                                        +
        """,
        {
            "w": {"amenity": "school", "wikipedia": "en:School"},
            "s": {"shop": "bakery"},
            "n": {"leisure": "playground"},
            "a": {"amenity": "cafe"},
            "b": {"amenity": "bank"},
            "x": {"tourism": "museum", "wikipedia": "en:Away from the walk"},
            "f": {"tourism": "museum", "wikipedia": "en:Past the turn"},
            "G": {"tourism": "museum", "wikipedia": "en:The goal"},
        },
    )
    paths = Paths(MapGraph(open_map(town.path)))

    def letters(most):
        path = paths.between(town.at("S"), town.at("G"), most)
        return "".join(min("SGwsnabxf", key=lambda one: distance_m(town.at(one), point)) for point in path)

    assert [letters(most) for most in (0, 1, 2, 3, 9)] == ["SG", "SwG", "SbwG", "SbwaG", "SbwsaG"]


@pytest.fixture(scope="module")
def places():
    lat, lon = centre_of(cell_at(Point(48, 11), 16))
    shapes = [
        Spot(lon + 0.0003, lat + 0.0003),
        *(box(lon - half, lat - half, lon + half, lat + half) for half in (0.0001, 0.01)),
    ]
    return [MapPlace(None, {}, shape) for shape in shapes]


@pytest.fixture(scope="module")
def graph(places):
    return CellGraph.from_places(places)


def test_the_graph_has_the_papers_edges_and_no_others(graph, places):
    cells = [S2CellId(cell) for cell in graph.cells]
    assert sorted(cell.level() for cell in cells) == [15] * 5 + [16] * 20 + [17] * 80
    joined = graph.adjacency.toarray()
    assert (joined == joined.T).all()
    assert not joined.diagonal().any()
    for (i, one), (j, other) in combinations(enumerate(cells), 2):
        levels = sorted((one.level(), other.level()))
        touch = other.id() in neighbours_of(one.id())
        are_of_four = levels == [16, 16] and one.parent(15).id() == other.parent(15).id()
        is_parent = levels[1] - levels[0] == 1 and one.intersects(other)
        assert joined[i, j] == (touch or are_of_four or is_parent)
    for place, links, level in zip(places, joined[len(cells) :], (17, 16, 15), strict=True):
        assert [graph.cells[node] for node in np.flatnonzero(links)] == [cell_at(place.point, level)]


def test_walks_leave_every_node_and_follow_edges(graph):
    walks, joined = Walks(graph.adjacency, 3, 7, seed=0), graph.adjacency.toarray()
    assert sorted(walk[0] for walk in walks) == sorted(3 * list(range(len(joined))))
    assert all(len(walk) == 7 and all(joined[step] for step in pairwise(walk)) for walk in walks)
    assert list(walks) == list(walks)


def test_joined_nodes_get_like_vectors(graph):
    few = Settings.from_preset("small", ["embedding=16", "walks=30", "graph_epochs=2"])
    vectors = embed(graph.adjacency, few, seed=0, workers=1, report=lambda *_: None)
    likeness, joined = np.corrcoef(vectors - vectors.mean(0)), graph.adjacency.toarray()
    assert likeness[joined].mean() > likeness[~joined].mean() + 0.5


def test_quantisers_group_by_direction_and_not_by_length():
    rng = np.random.default_rng(0)
    sides = np.repeat([1, -1], 30)
    vectors = (sides[:, None] + rng.normal(0, 0.05, (60, 12))) * rng.uniform(0.01, 100, (60, 1))
    codes = Quantisers.fit(vectors, count=2, clusters=2, width=6, seed=0).codes(vectors)
    assert codes.shape == (60, 2)
    assert ((codes == codes[0]) == (sides == 1)[:, None]).all()


@given(st.lists(st.integers(0, 19), max_size=30), st.integers(0, 9))
def test_no_goal_is_both_trained_on_and_held_out(repeats, seed):
    goals = [Point(48 + number / 1000, 11) for number in [*range(20), *repeats]]
    held = hold_out(goals, 0.25, seed)
    out, kept = ({g for g, is_held in zip(goals, held, strict=True) if is_held == side} for side in (1, 0))
    assert (len(out), len(kept)) == (5, 15)


def test_the_default_preset_is_the_papers():
    paper = Settings.from_preset("paper")
    assert (paper.base, paper.rate, paper.level, paper.seeds) == ("google-t5/t5-base", 1e-4, 16, 3)
    assert (paper.embedding, paper.walks, paper.walk_length, paper.window) == (1024, 200, 20, 10)
    assert (paper.word_batch, paper.graph_epochs, paper.quantisers, paper.clusters) == (4, 5, 2, 150)
    assert (paper.layers, paper.fast_start) == (0, False)
