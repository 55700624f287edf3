"""The paths that the models learn to write: the start, prominent landmarks, and the goal."""

from __future__ import annotations

import numpy as np
import shapely

from rendezvous.geo import Point, as_xy, bearing_deg
from rendezvous.maps.prominence import prominence_rank
from rendezvous.research.graph.graph import MapGraph

BESIDE_WALK_M = 50
# A landmark this near the start or the goal is that very place.
SAME_PLACE_M = 5


class Paths:
    def __init__(self, graph: MapGraph) -> None:
        ranks = np.array([prominence_rank(landmark.tags) for landmark in graph.landmarks], int)
        self._graph, self._ranks, self._at = graph, ranks[ranks > 0], graph.landmark_at[ranks > 0]
        self._tree = shapely.STRtree(shapely.points(as_xy(self._at)))

    def between(self, start: Point, goal: Point, most_landmarks: int) -> list[Point]:
        """The landmarks are the most prominent beside the walk, and among equals those nearest the goal.

        They are ordered by their bearing from the goal, clockwise from north. Where no streets join the two
        ends, the straight line stands for the walk.
        """
        plane, walk = self._graph.plane, self._graph.walk(start, goal)
        line = plane.project(*np.transpose(walk.points if walk else (start, goal)))
        beside = self._tree.query(shapely.linestrings(as_xy(line)), "dwithin", BESIDE_WALK_M)
        beside = np.sort(beside[np.abs(self._at[beside, None] - line[[0, -1]]).min(1) > SAME_PLACE_M])
        offsets = self._at[beside] - line[-1]
        chosen = offsets[np.lexsort((np.abs(offsets), -self._ranks[beside]))[:most_landmarks]]
        return [start, *(plane.point(line[-1] + offset) for offset in sorted(chosen, key=bearing_deg)), goal]
