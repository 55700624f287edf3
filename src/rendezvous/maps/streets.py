"""The streets around one tile: their segments, intersections, ends and grid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import shapely

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, Plane, as_positions, unit
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.roles import Role
from rendezvous.maps.segments import Segments, nearest_on_segment, to_plane

SEGMENT_M = 25
# The carriageways of two divided streets cross at several nodes, which people take as one intersection.
SAME_INTERSECTION_M = 45
BRIEF_M = 250
GRID_SEGMENTS = 64
SPOT_SPACING_M = 20
SPOT_SETBACK_M = 9
# A house is clearly on a road this near, if every other road is so many times as far, and a little more.
FRONTAGE_M, RIVAL_RATIO, RIVAL_MARGIN_M = 50, 1.5, 10


class Streets:
    """A street is all the ways of one name. Streets are numbered as in `names`; -1 is none."""

    def __init__(self, ways: Sequence[Role], lines: Array, plane: Plane) -> None:
        # An area is a street only where no line has its name: otherwise it is that street's pavement.
        linear = {way.name for way in ways if not way.is_area}
        kept = [index for index, way in enumerate(ways) if not (way.is_area and way.name in linear)]
        ways, lines = [ways[index] for index in kept], lines[kept]
        self.ways = ways
        self.names = sorted({way.name for way in ways if way.name})
        number = {name: index for index, name in enumerate(self.names)}
        self.of_way = np.array([number[way.name] if way.name else -1 for way in ways], dtype=np.int32)
        self.importance = np.array([way.importance for way in ways])
        self.lines = to_plane(lines, plane)
        self.segments = Segments.cut(self.lines, longest_m=SEGMENT_M)

        is_road = np.array([way.is_road for way in self.ways], dtype=bool)
        is_bridge = np.array([way.is_bridge for way in self.ways], dtype=bool)
        is_open = np.array([not way.is_tunnel for way in self.ways], dtype=bool)
        is_fast = self.importance >= osm_tags.ROADS["trunk"]
        # Driveways, parking aisles and the paths of a square do not count as streets unless named.
        is_street = (self.of_way >= 0) | (self.importance >= osm_tags.ROADS["residential"])
        at_ground = is_open & ~(is_bridge & is_fast)
        # A street still parts two blocks where it briefly ducks under a building or spans a gap.
        surfaces = np.isin(self.of_way, self.of_way[is_open & (self.of_way >= 0)])
        is_brief = (shapely.length(self.lines) < BRIEF_M) & ~is_fast & (is_open | surfaces)
        # The named lanes and stairs of an old town are its streets. One named as a road is its sidewalk.
        is_lane = np.array([way.is_lane for way in self.ways], dtype=bool) & is_open & ~is_bridge
        is_lane &= ~np.isin(self.of_way, self.of_way[is_road])
        self.bounds_blocks = is_street & (is_road | is_lane) & ((is_open & ~is_bridge) | is_brief)
        is_area = np.array([way.is_area for way in self.ways], dtype=bool)
        self._has_spots = at_ground & (is_street | ~is_road) & ~is_area
        self._is_street = is_street & at_ground
        self._fronts = self.segments.select((self._is_street & is_road)[self.segments.line])
        self._front_tree = Nearest(self._fronts.middle)

    @property
    def has_roads(self) -> bool:
        return len(self._fronts.line) > 0

    def nearest(self, at: Array) -> tuple[Array, Array, Array]:
        """For each position: the nearest road's way, the foot on that road, and its direction there."""
        near = self._nearest_fronts(at, 6)
        feet = nearest_on_segment(at[:, None], self._fronts.middle[near], self._fronts.half[near])
        # A slip road or an unnamed lane is "the street" only when it is clearly the nearer.
        penalty_m = np.where(self.of_way[self._fronts.line[near]] < 0, 15, 0)
        best = np.arange(len(at)), np.argmin(np.abs(feet - at[:, None]) + penalty_m, axis=1)
        return self._fronts.line[near[best]], feet[best], unit(self._fronts.half[near[best]])

    def fronted_by(self, shapes: Array) -> list[str]:
        """For each shape, the name of the road that it clearly stands on, or else an empty one."""
        fronts = np.unique(self._fronts.line)
        roads = fronts[self.of_way[fronts] >= 0]
        reach_m = RIVAL_RATIO * FRONTAGE_M + RIVAL_MARGIN_M
        shape, road = shapely.STRtree(self.lines[roads]).query(shapes, "dwithin", reach_m)
        away_m = shapely.distance(shapes[shape], self.lines[roads[road]])
        nearest: list[dict[int, float]] = [{} for _ in shapes]
        for pair in np.argsort(away_m, kind="stable"):
            nearest[shape[pair]].setdefault(self.of_way[roads[road[pair]]], away_m[pair])
        names = []
        for streets in nearest:
            first_m, second_m, *_ = *streets.values(), np.inf, np.inf
            is_clear = first_m <= FRONTAGE_M and second_m >= RIVAL_RATIO * first_m + RIVAL_MARGIN_M
            names.append(self.names[next(iter(streets))] if is_clear else "")
        return names

    def grid(self, at: Array) -> Array:
        """The rotation of the street grid, within 45° of none. Its length is how regular the grid is."""
        fronts = self._fronts
        nearest, of_position = np.unique(self._nearest_fronts(at, 1)[:, 0], return_inverse=True)
        near = self._nearest_fronts(fronts.middle[nearest], GRID_SEGMENTS)
        # Raising a direction to the fourth power makes the four directions of a grid agree.
        mean = (unit(fronts.half) ** 4 * np.abs(fronts.half))[near].sum(1) / np.abs(fronts.half)[near].sum(1)
        return np.asarray((np.abs(mean) * np.exp(0.25j * np.angle(mean)))[of_position])

    def _nearest_fronts(self, at: Array, count: int) -> Array:
        return self._front_tree.to(at, min(count, len(self._fronts.line)))

    def intersections(self) -> tuple[Array, Array]:
        """Where two named streets share a node: the positions, and the pair of streets at each."""
        xy, way = shapely.get_coordinates(self.lines, return_index=True)
        keep = self.of_way[way] >= 0
        meeting: dict[complex, set[int]] = defaultdict(set)
        for at, street in zip(as_positions(xy[keep]).tolist(), self.of_way[way[keep]].tolist(), strict=True):
            meeting[at].add(street)
        clusters: dict[tuple[int, int], list[list[complex]]] = defaultdict(list)
        for at, streets in meeting.items():
            for pair in combinations(sorted(streets), 2):
                near = next((c for c in clusters[pair] if abs(c[0] - at) < SAME_INTERSECTION_M), None)
                if near:
                    near.append(at)
                else:
                    clusters[pair].append([at])
        found = [(sum(nodes) / len(nodes), pair) for pair, groups in clusters.items() for nodes in groups]
        positions = np.array([at for at, _ in found], dtype=complex)
        return positions, np.array([pair for _, pair in found], dtype=np.int32).reshape(-1, 2)

    def ends(self) -> tuple[Array, Array]:
        """Where named streets stop: the positions, and the street that stops at each."""
        named = np.flatnonzero(self.of_way >= 0)
        xy, line = shapely.get_coordinates(self.lines[named], return_index=True)
        at, street = as_positions(xy), self.of_way[named[line]]
        _, node = np.unique(at, return_inverse=True)
        _, touch, count = np.unique(node * len(self.names) + street, return_inverse=True, return_counts=True)
        is_tip = (np.diff(line, prepend=-1) != 0) | (np.diff(line, append=-1) != 0)
        is_end = is_tip & (count[touch] == 1)
        return at[is_end], street[is_end]

    def spots(self) -> Array:
        """Places to stand, on alternate sides of each street and along each path."""
        segments = self.segments.select(self._has_spots[self.segments.line])
        on_street = self._is_street[segments.line]
        side = np.where(np.arange(len(segments.line)) % 2, 1j, -1j)
        at = segments.middle + on_street * side * SPOT_SETBACK_M * unit(segments.half)
        # Curves and tangles of paths have many short segments: keep one spot in each small square.
        spacing = np.where(on_street, SPOT_SPACING_M, 2 * SPOT_SPACING_M)
        return np.asarray(at[np.unique(np.round(at / spacing) * spacing, return_index=True)[1]])
